"""`compare`: what does this rule change do?"""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Unpack

from simcards.commands.request import Flags, check_plot, either, plugins_of, request
from simcards.commands.result import Plottable, frame
from simcards.experiments.comparison import Comparison, Plan, Settings, run_comparison
from simcards.experiments.counts import FRESH, usual_count
from simcards.model.game import Game, options_of
from simcards.model.options import Value
from simcards.present import comparison as show
from simcards.present import text
from simcards.present.charts import Chart
from simcards.run import catalog, specs
from simcards.run.setup import Pairs, listed, pairs, parse_players
from simcards.support.errors import InputError
from simcards.support.files import PathLike
from simcards.support.json_types import JsonObject
from simcards.support.parsing import named, plain_name

if TYPE_CHECKING:
    import polars as pl

MAX_VARIANTS = 64
USUAL_DEALS = 200_000  # for fast bots
log = logging.getLogger("simcards")


@dataclass(frozen=True, repr=False)
class CompareResult(Plottable):
    _comparison: Comparison

    @property
    def variants(self) -> "pl.DataFrame":
        """A row for each variant and seat."""
        return frame(show.seat_rows(self._comparison))

    def to_dict(self) -> JsonObject:
        return show.as_json(self._comparison)

    def __str__(self) -> str:
        return show.as_text(self._comparison)

    def _caption(self) -> str:
        return show.caption(self._comparison)

    def _charts(self) -> list[Chart]:
        return show.charts(self._comparison)


def _values(game: type[Game], name: str, given: object) -> list[Value]:
    """What `--vary` gives for one option, or for `players`."""
    typed = listed(given) if isinstance(given, str | list | tuple | range) else [given]
    if name == "players":
        return [parse_players(game, value) for value in typed]
    return [options_of(game)[name].parse(name, value) for value in typed]


def _grid(game: type[Game], vary: Pairs) -> list[Settings]:
    """Every combination of the varied values."""
    axes: dict[str, list[Value]] = {}
    for key, given in pairs("--vary", "KEY=A,B,…", vary):
        name = named(f"{game.name} option", key, [*options_of(game), "players"])
        values = _values(game, name, given)
        if name in axes or len(set(values)) < len(values):
            raise InputError(f"--vary gives {name}, or one of its values, twice.")
        axes[name] = values
    if not 2 <= math.prod(map(len, axes.values())) <= MAX_VARIANTS:
        raise InputError(f"--vary must make 2 to {MAX_VARIANTS} variants, like --vary rank_pair=10,20.")
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _fixed_rules(flags: Flags, varied: list[str]) -> dict[str, object]:
    """The rules that all variants share."""
    rules = {str(key): value for key, value in pairs("--rule", "KEY=VALUE", either(flags, "rules"))}
    fixed = {plain_name(key).replace("-", "_") for key in rules}
    if flags.get("players"):
        fixed.add("players")
    clashes = [name for name in varied if name in fixed]
    if clashes:
        raise InputError(f"{clashes[0]} is both fixed and varied; give it only to --vary.")
    return rules


def _variant_flags(flags: Flags, rules: dict[str, object], settings: Settings, unfelt: list[str]) -> Flags:
    """The flags of one variant. `unfelt` names the options that its games would refuse."""
    varied_rules = {name: value for name, value in settings.items() if name != "players" and name not in unfelt}
    players = settings.get("players", flags.get("players"))
    return {**flags, "rule": None, "rules": rules | varied_rules, "players": players}


def compare(
    game: str,
    *,
    vary: Pairs,
    bots: str | Sequence[str] | None = None,
    measures: bool = False,
    plot: PathLike | None = None,
    **flags: Unpack[Flags],
) -> CompareResult:
    """Plays each variant on the same deals. `measures` adds the report's measures of skill, choice and excitement."""
    edition = catalog.edition(game, plugins_of(flags))
    grid, options = _grid(edition.game, vary), options_of(edition.game)
    varied = list(grid[0])
    rules = _fixed_rules(flags, varied)
    for_matches = [name for name in varied if name in options and options[name].only == "match"]
    unfelt = []
    if for_matches and flags.get("deals") is not None:
        names = text.listing(for_matches)
        log.warning("Only matches feel %s, so single deals will show no change from it. Use --matches.", names)
        unfelt = [name for name in for_matches if options[name].strict]

    line_up = specs.sensible(edition) if bots is None else bots
    requests = [
        request(game, _variant_flags(flags, rules, settings, unfelt), line_up, "match" if for_matches else "deal")
        for settings in grid
    ]
    plans = [Plan(settings, asked.setup) for settings, asked in zip(grid, requests, strict=True)]
    numbers = requests[0].numbers(usual_count([plan.setup for plan in plans], USUAL_DEALS), room=FRESH)
    check_plot(plot)
    return CompareResult(run_comparison(plans, numbers, requests[0].schedule, with_headlines=measures)).plot(plot)
