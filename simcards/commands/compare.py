"""`compare` tells what a change of rules does."""

import logging
from collections.abc import Mapping
from typing import Unpack

from simcards.analyses.compare.comparison import Goal, run_comparison
from simcards.analyses.compare.grid import grid_of, plan_of
from simcards.analyses.compare.output import CompareResult
from simcards.analyses.compare.playing import Settings
from simcards.analyses.counts import FRESH, usual_count
from simcards.analyses.simulate.questions import Texts
from simcards.catalog import registry, specs
from simcards.catalog.callables import Callables
from simcards.catalog.setup import Bots, Pairs, pairs
from simcards.commands.request import Flags, Number, Request, either, plugins_of, policies_of, real_number, request
from simcards.model.game import options_of
from simcards.present import text
from simcards.present.result import check_plot
from simcards.support.errors import InputError, brief
from simcards.support.files import PathLike
from simcards.support.parsing import plain_name

USUAL_DEALS = 200_000  # for fast bots

log = logging.getLogger("simcards")


def _fixed_rules(flags: Flags, varied: list[str]) -> dict[str, object]:
    """Returns the rules that all variants share."""
    rules = {str(key): value for key, value in pairs("--rule", "KEY=VALUE", either(flags, "rules"))}
    fixed = {plain_name(key).replace("-", "_") for key in rules}
    if flags.get("players"):
        fixed.add("players")
    clashes = [name for name in varied if name in fixed]
    if clashes:
        raise InputError(f"{clashes[0]} is both fixed and varied; give it only to --vary.")
    return rules


def _goal(given: object) -> Goal:
    """Parses `--goal`. The last `=` is the one before the target, since the expression may have others."""
    if isinstance(given, Mapping) and len(given) == 1:
        ((expression, target),) = given.items()
    else:
        expression, _, target = given.rpartition("=") if isinstance(given, str) else ("", "", "")
    if not isinstance(expression, str) or not expression.strip() or expression.rstrip()[-1] in "<>!=":
        raise InputError(
            f'--goal takes SQL=X, where X is the mean to aim at, like "score_0 > 0 = 60%", not {brief(given)}.'
        )
    return Goal(expression.strip(), real_number("the target of --goal", target))


def compare(
    game: str,
    *,
    vary: Pairs,
    bots: Bots | None = None,
    mean: Texts = None,
    goal: str | Mapping[str, Number] | None = None,
    per: str | None = None,
    precision: Number | None = None,
    measures: bool = False,
    policies: Number | None = None,
    plot: PathLike | None = None,
    **flags: Unpack[Flags],
) -> CompareResult:
    """Plays each variant on the same deals. `measures` adds the report's measures of skill, choice and excitement."""
    definition = registry.definition(game, plugins_of(flags))
    callables = Callables()
    grid, options = grid_of(definition.game, vary, callables), options_of(definition.game)
    varied, wanted = list(grid[0]), None if goal is None else _goal(goal)
    rules = _fixed_rules(flags, varied)
    no_rules = [name for name in varied if name not in options or name == "players"]  # not for `rules`
    if "bots" in no_rules and bots is not None:
        raise InputError("bots is both fixed and varied; give it only to --vary.")
    for_matches = [name for name in varied if name in options and options[name].only == "match"]
    if for_matches and flags.get("deals") is not None:
        names = text.listing(for_matches)
        log.warning("Only matches feel %s, so single deals will show no change from it. Use --matches.", names)
        no_rules += [name for name in for_matches if options[name].strict]

    def request_for(settings: Settings) -> Request:
        line_up = specs.sensible(definition) if bots is None else bots
        if "bots" in no_rules:
            line_up = [str(settings["bots"])]
        own_rules = rules | {name: value for name, value in settings.items() if name not in no_rules}
        players = settings.get("players", flags.get("players"))
        own_flags: Flags = {**flags, "rule": None, "rules": own_rules, "players": players}
        return request(game, own_flags, line_up, "match" if for_matches else "deal", callables)

    requests = list(map(request_for, grid))
    listed_means = mean if mean is None or isinstance(mean, str) else list(mean)
    plans = [
        plan_of(settings, asked.setup.with_rows_per(per), listed_means, wanted)
        for settings, asked in zip(grid, requests, strict=True)
    ]
    setups = [plan.setup for plan in plans]
    size = requests[0].size(setups, usual_count(setups, USUAL_DEALS), precision, room=FRESH)
    check_plot(plot)
    schedule = requests[0].schedule
    comparison = run_comparison(plans, size, schedule, policies_of(policies), with_headlines=measures, goal=wanted)
    return CompareResult(comparison).plot(plot)
