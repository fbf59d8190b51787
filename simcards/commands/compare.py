"""`compare` tells what a change of rules does."""

import logging
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Unpack, cast

from simcards.analyses.compare import findings, output
from simcards.analyses.compare.comparison import Comparison, run_comparison
from simcards.analyses.compare.variants import Goal, Plan, Settings
from simcards.analyses.counts import FRESH, usual_count
from simcards.analyses.simulate.questions import Texts, parse_means
from simcards.catalog import registry, specs
from simcards.catalog.callables import Callables
from simcards.catalog.setup import Bots, Pairs, Setup, listed, listed_bots, pairs, parse_players
from simcards.commands.request import MAX_COUNT, Flags, Number, Request, either, plugins_of, real_number, request
from simcards.model.game import Game, options_of
from simcards.model.options import Value
from simcards.present import text
from simcards.present.blocks import Block
from simcards.present.charts import AnyChart
from simcards.present.result import Plottable, check_plot, frame
from simcards.query import Kind, parse_number, setup_columns
from simcards.support.errors import InputError, brief
from simcards.support.files import PathLike
from simcards.support.json_types import JsonObject
from simcards.support.parsing import named, plain_name, whole_number

if TYPE_CHECKING:
    import polars as pl

MAX_VARIANTS = 64
USUAL_DEALS = 200_000  # for fast bots
_RANGE = re.compile(r"([^.:]+)\.\.([^.:]+)(?::(.*))?")
_NEARLY_A_RANGE = re.compile(r"(\d{1,9}) ?(?:-|\.\.\.|…|to) ?(\d{1,9})")

log = logging.getLogger("simcards")


@dataclass(frozen=True, repr=False)
class CompareResult(Plottable):
    _comparison: Comparison

    @property
    def variants(self) -> "pl.DataFrame":
        """The frame has a row for each variant and seat."""
        return frame(output.seat_rows(self._comparison))

    @property
    def means(self) -> "pl.DataFrame":
        """The frame has a row for each variant and each expression of `mean` and `goal`."""
        return frame(output.mean_rows(self._comparison))

    @property
    def best(self) -> dict[str, Value] | None:
        """These are the rules of the variant that comes nearest to the `goal`, if there is one."""
        nearest = self._comparison.nearest
        return output.best_rules(self._comparison, nearest) if nearest else None

    def to_dict(self) -> JsonObject:
        return output.as_json(self._comparison)

    def _blocks(self) -> list[Block]:
        return output.as_blocks(self._comparison)

    def _caption(self) -> str:
        return output.caption(self._comparison)

    def _charts(self) -> list[AnyChart]:
        return findings.charts(self._comparison, with_seats=len(self._comparison.variants) <= output.MOST_COLUMNS)


def _spelled_out(name: str, typed: object) -> list[object]:
    """Gives the numbers of a range such as 1..5 or 10..50:10. Anything else stands for itself."""
    found = _RANGE.fullmatch(typed) if isinstance(typed, str) else None
    if not found:
        if isinstance(typed, str) and (near := _NEARLY_A_RANGE.fullmatch(typed.strip())):
            raise InputError(f"a range is written with two dots: --vary {name}={near[1]}..{near[2]}.")
        return [typed]
    first, last = (
        whole_number(f"an end of the range of {name}", end, -MAX_COUNT, MAX_COUNT) for end in found.group(1, 2)
    )
    step = 1 if found[3] is None else whole_number(f"the step of {name}", found[3], 1, MAX_COUNT)
    numbers = range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    if len(numbers) > MAX_VARIANTS:
        raise InputError(f"--vary must make 2 to {MAX_VARIANTS} variants. Give the range a step, like 10..200:10.")
    return list(numbers)


def _values(game: type[Game], name: str, given: object, callables: Callables) -> list[Value]:
    """Parses what `--vary` gives for one option, for `players` or for `bots`."""
    if name not in options_of(game) and name == "bots":
        return list(map(callables.spec_of, listed_bots(cast(Bots, given))))
    typed = listed(given) if isinstance(given, str | list | tuple | range) else [given]
    words = options_of(game)[name].choices if name in options_of(game) else ()
    values = [value for item in typed for value in ([item] if item in words else _spelled_out(name, item))]
    if name == "players":
        return [parse_players(game, value) for value in values]
    return [options_of(game)[name].parse(name, value) for value in values]


def _grid(game: type[Game], vary: Pairs, callables: Callables) -> list[Settings]:
    """Gives every combination of the varied values."""
    axes: dict[str, list[Value]] = {}
    for key, given in pairs("--vary", "KEY=A,B,…", vary):
        name = named(f"{game.name} option", key, [*options_of(game), "players", "bots"])
        values = _values(game, name, given, callables)
        if name in axes or len(set(values)) < len(values):
            raise InputError(f"--vary gives {name}, or one of its values, twice.")
        axes[name] = values
    if not 2 <= math.prod(map(len, axes.values())) <= MAX_VARIANTS:
        raise InputError(f"--vary must make 2 to {MAX_VARIANTS} variants, like --vary rank_pair=10,20.")
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _fixed_rules(flags: Flags, varied: list[str]) -> dict[str, object]:
    """Gives the rules that all variants share."""
    rules = {str(key): value for key, value in pairs("--rule", "KEY=VALUE", either(flags, "rules"))}
    fixed = {plain_name(key).replace("-", "_") for key in rules}
    if flags.get("players"):
        fixed.add("players")
    clashes = [name for name in varied if name in fixed]
    if clashes:
        raise InputError(f"{clashes[0]} is both fixed and varied; give it only to --vary.")
    return rules


def _goal(given: object) -> Goal:
    """The last `=` is the one before the target, since the expression may have others."""
    if isinstance(given, Mapping) and len(given) == 1:
        ((expression, target),) = given.items()
    else:
        expression, _, target = given.rpartition("=") if isinstance(given, str) else ("", "", "")
    if not isinstance(expression, str) or not expression.strip() or expression.rstrip()[-1] in "<>!=":
        raise InputError(
            f'--goal takes SQL=X, where X is the mean to aim at, like "score_0 > 0 = 60%", not {brief(given)}.'
        )
    return Goal(expression.strip(), real_number("the target of --goal", target))


def _plan(settings: Settings, setup: Setup, mean: Texts, goal: Goal | None) -> Plan:
    if mean in (None, (), []) and goal is None:
        return Plan(settings, setup)
    columns = setup_columns(setup)
    aimed_at = [parse_number("--goal", goal.text, columns)] if goal else []
    if goal and aimed_at[0].kind is Kind.TRUTH and not 0 <= goal.target <= 1:
        raise InputError(f"the --goal is a share, so it cannot be {goal.target:g}. Give one from 0 to 1, or with a %.")
    means = {one.text: one for one in (*aimed_at, *parse_means(mean, columns))}
    return Plan(settings, setup, tuple(means.values()))


def compare(
    game: str,
    *,
    vary: Pairs,
    bots: Bots | None = None,
    mean: Texts = None,
    goal: str | Mapping[str, Number] | None = None,
    precision: Number | None = None,
    measures: bool = False,
    plot: PathLike | None = None,
    **flags: Unpack[Flags],
) -> CompareResult:
    """Plays each variant on the same deals. `measures` adds the report's measures of skill, choice and excitement."""
    definition = registry.definition(game, plugins_of(flags))
    callables = Callables()
    grid, options = _grid(definition.game, vary, callables), options_of(definition.game)
    varied, aim = list(grid[0]), None if goal is None else _goal(goal)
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
    plans = [_plan(settings, asked.setup, listed_means, aim) for settings, asked in zip(grid, requests, strict=True)]
    setups = [plan.setup for plan in plans]
    size = requests[0].size(setups, usual_count(setups, USUAL_DEALS), precision, room=FRESH)
    check_plot(plot)
    comparison = run_comparison(plans, size, requests[0].schedule, with_headlines=measures, goal=aim)
    return CompareResult(comparison).plot(plot)
