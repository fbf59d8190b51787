"""`learn`: trains a policy."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from simcards.analyses.counts import DEALS_IN_A_MATCH
from simcards.analyses.learn import learning as show
from simcards.analyses.learn.learning import MEASURED_DEALS, TrainingRun, config_for, train_and_measure
from simcards.catalog.callables import Spec
from simcards.catalog.specs import policy_path
from simcards.commands.request import Flags, count_of, either, request, start_of
from simcards.learning.policy_file import as_file
from simcards.present.blocks import Block
from simcards.present.charts import Chart
from simcards.present.result import Plottable, check_plot, frame, keeping
from simcards.stats.estimates import Estimate
from simcards.support.errors import InputError
from simcards.support.files import POLICY, PathLike, check_distinct
from simcards.support.json_types import JsonObject

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, repr=False)
class LearnResult(Plottable):
    _run: TrainingRun
    _out: str | None = None

    @property
    def count(self) -> int:
        """This is the number of deals of training."""
        return self._run.policy.deals

    @property
    def edge(self) -> Estimate:
        """The edge is measured on fresh games, among `random` players or those that it learned against."""
        return self._run.edge

    @property
    def curve(self) -> "pl.DataFrame":
        """The curve has the edge after each part of the training."""
        return frame(show.curve_rows(self._run))

    @property
    def still_improving(self) -> bool:
        return self._run.still_improving

    def save(self, path: PathLike) -> "LearnResult":
        """Stores the policy, for the bot `learned:FILE`."""
        config = self._run.config
        with keeping(self):
            POLICY.save(path, as_file(config.setup, self._run.policy, config.seed, config.against))
        return LearnResult(self._run, os.fspath(path))

    def to_dict(self) -> JsonObject:
        return show.as_json(self._run, self._out)

    def _blocks(self) -> list[Block]:
        return show.as_blocks(self._run, self._out)

    def _caption(self) -> str:
        return show.heading(self._run)

    def _charts(self) -> list[Chart]:
        return [show.chart(self._run)]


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
    setup, games = asked.setup, count_of(flags, asked.setup.unit)
    deals = games * DEALS_IN_A_MATCH if games and setup.in_match else games
    field, start = None if against is None else setup.bot_name(against), start_of(flags, MEASURED_DEALS)
    check_plot(plot)
    if out is not None:
        POLICY.check(out)
    paths = filter(None, map(policy_path, setup.with_bots([field or "random"]).policies))
    check_distinct({"--out": out, "--plot": plot}, {f"the policy {path}": path for path in paths})
    result = LearnResult(train_and_measure(setup, config_for(setup, deals, field), start, asked.schedule))
    return (result if out is None else result.save(out)).plot(plot)
