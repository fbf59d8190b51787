"""`claims` tells whether a statement about a game is true."""

import os
from collections.abc import Mapping, Sequence
from typing import Unpack

from simcards.analyses.claims.judging import Judge
from simcards.analyses.claims.output import Verdicts
from simcards.analyses.claims.parsing import Context, Table
from simcards.analyses.claims.plans import SCALE_GAMES
from simcards.analyses.claims.sources import choose_claims
from simcards.analyses.counts import MAX_COUNT
from simcards.catalog.callables import Callables
from simcards.catalog.plugins import PluginFile
from simcards.catalog.setup import MAX_NUMBER, parse_aim
from simcards.commands.request import (
    Number,
    RunFlags,
    check_flags,
    count_of,
    plugins_of,
    policies_of,
    schedule_of,
    start_of,
)
from simcards.present.result import check_plot
from simcards.support.errors import InputError, brief
from simcards.support.files import PathLike
from simcards.support.parsing import whole_number


def _flattened(wanted: Sequence[object]) -> list[str | Table]:
    """Lists the claims that are wanted. Each argument is an id, a path, a dictionary, or a list of those."""
    found: list[str | Table] = []
    for argument in wanted:
        for one in argument if isinstance(argument, list | tuple) else [argument]:
            if not isinstance(one, str | os.PathLike | Mapping):
                raise InputError(f"a claim is given by its id, its file or a dictionary, not as {brief(one)}.")
            found.append(one if isinstance(one, Mapping) else os.fspath(one))
    if any(isinstance(one, str) and not one.strip() for one in found):
        raise InputError("a claim's id or file cannot be empty.")
    return found


def _repeating_flags(given: Mapping[str, int | str | None], plugins: Sequence[PluginFile]) -> list[str]:
    pairs = [*given.items(), *(("--plugin", plugin.path) for plugin in plugins)]
    return [word for flag, value in pairs if value for word in (flag, str(value))]


def claims(
    *wanted: PathLike | Table | Sequence[PathLike | Table],
    deals: Number | None = None,
    matches: Number | None = None,
    policies: Number | None = None,
    plot: PathLike | None = None,
    **flags: Unpack[RunFlags],
) -> Verdicts:
    """Tries the claims with these ids, in these files or in these dictionaries, or else all the built-in ones.
    `deals` and `matches` are budgets, and `aim` is for the claims that name none."""
    check_flags(flags, RunFlags)
    plugins, schedule = plugins_of(flags), schedule_of(flags)
    seed = whole_number("--seed", flags.get("seed", 0), 0, MAX_NUMBER)
    start = start_of(flags, room=SCALE_GAMES.start + MAX_COUNT)
    budgets = {"deal": count_of({"deals": deals}, "deal"), "match": count_of({"matches": matches}, "match")}
    aim, judge = parse_aim(flags.get("aim")), Judge(schedule, start, budgets, policies_of(policies))
    chosen = choose_claims(_flattened(wanted), Context(seed, plugins, Callables(), aim))
    check_plot(plot)
    judgements = judge.run(chosen)
    numbers = {"--deals": budgets["deal"], "--matches": budgets["match"], "--seed": seed, "--start": start}
    given = {"--policies": None if policies is None else judge.policies, "--aim": flags.get("aim") and aim}
    return Verdicts(judgements, _repeating_flags(numbers | given, plugins)).plot(plot)
