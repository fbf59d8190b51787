"""`learn` trains a policy, and `strategy` sums good play up in tips."""

from typing import Unpack

from simcards.analyses.counts import DEALS_IN_A_MATCH, FRESH, usual_count
from simcards.analyses.learn.learning import MEASURED_DEALS, LearnResult, train_and_measure
from simcards.analyses.learn.strategy import StrategyResult, find_strategy
from simcards.catalog.callables import Spec
from simcards.catalog.specs import policy_path
from simcards.commands.request import Flags, count_of, either, request, start_of
from simcards.present.result import check_plot
from simcards.support.errors import InputError
from simcards.support.files import POLICY, PathLike, check_distinct


def learn(
    game: str,
    *,
    against: Spec | None = None,
    out: PathLike | None = None,
    plot: PathLike | None = None,
    **flags: Unpack[Flags],
) -> LearnResult:
    """Trains a policy, by self-play or among the bots `against`. `deals` or `matches` is how much it may play."""
    asked = request(game, flags)
    if either(flags, "hands"):
        raise InputError("a policy learns every hand, so `learn` takes no --hand.")
    if against is not None and asked.setup.is_cooperative:
        raise InputError("--against names a rival, and this game has none. Leave it out, and all seats learn together.")
    setup, games = asked.setup, count_of(flags, asked.setup.unit)
    deals = games * DEALS_IN_A_MATCH if games and setup.in_match else games
    field, start = None if against is None else setup.bot_name(against), start_of(flags, FRESH + MEASURED_DEALS)
    check_plot(plot)
    if out is not None:
        POLICY.check(out)
    paths = filter(None, map(policy_path, setup.with_bots([field or "random"]).policies))
    check_distinct({"--out": out, "--plot": plot}, {f"the policy {path}": path for path in paths})
    result = train_and_measure(setup, deals, field, start, asked.schedule)
    return (result if out is None else result.save(out)).plot(plot)


def strategy(game: str, *, plot: PathLike | None = None, **flags: Unpack[Flags]) -> StrategyResult:
    """Finds the tips that the bot `tips` follows, and measures them on games that did not choose them."""
    asked = request(game, flags)
    numbers = asked.numbers(usual_count([asked.setup], MEASURED_DEALS))
    check_plot(plot)
    return find_strategy(asked.setup, numbers, asked.schedule).plot(plot)
