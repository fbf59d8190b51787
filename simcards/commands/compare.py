"""What does this rule change do?"""

import logging
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any, Unpack

from simcards.commands.request import Flags, check_plot, either, plugins_of, request
from simcards.experiments.balance import WIN, Balance, balances
from simcards.experiments.counts import FRESH, usual_count
from simcards.model.game import Game, options_of
from simcards.model.options import Value
from simcards.present import text
from simcards.present.comparison import Comparison, Variant
from simcards.run import catalog, specs
from simcards.run.setup import Pairs, listed, pairs, parse_players
from simcards.stats.estimates import Estimate
from simcards.support.errors import InputError
from simcards.support.files import PathLike
from simcards.support.parsing import named, plain_name

MAX_VARIANTS = 64
log = logging.getLogger("simcards")


def _grid(game: type[Game], vary: Pairs) -> list[dict[str, Value]]:
    options, axes = options_of(game), dict[str, list[Value]]()
    for key, given in pairs("--vary", "KEY=A,B,…", vary):
        name = named(f"{game.name} option", key, [*options, "players"])
        words = listed(given) if isinstance(given, str | list | tuple | range) else [given]
        values = [parse_players(game, word) if name == "players" else options[name].parse(name, word) for word in words]
        if name in axes or len(set(values)) < len(values):
            raise InputError(f"--vary gives {name}, or one of its values, twice.")
        axes[name] = values
    if not 2 <= math.prod(map(len, axes.values())) <= MAX_VARIANTS:
        raise InputError(f"--vary must make 2 to {MAX_VARIANTS} variants, like --vary rank_pair=10,20.")
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def compare(
    game: str,
    *,
    vary: Pairs,
    bots: str | Sequence[str] | None = None,
    measures: bool = False,
    plot: PathLike | None = None,
    **flags: Unpack[Flags],
) -> Comparison:
    """Plays each variant on the same deals. `measures` adds the report's measures of skill, choice and excitement."""
    edition = catalog.edition(game, plugins_of(flags))
    grid, options = _grid(edition.game, vary), options_of(edition.game)
    rules = dict(pairs("--rule", "KEY=VALUE", either(flags, "rules")))
    for name in set(grid[0]) & {
        *(plain_name(key).replace("-", "_") for key in rules),
        "players" if flags.get("players") else "",
    }:
        raise InputError(f"{name} is both fixed and varied; give it only to --vary.")
    for_matches = [name for name in grid[0] if name in options and options[name].only == "match"]
    if for_matches and flags.get("deals") is not None:
        log.warning(
            "Only matches feel %s, so single deals will show no change from it. Use --matches.",
            text.listing(for_matches),
        )
    asked = []
    for changes in grid:
        felt = {
            name: value
            for name, value in changes.items()
            if name != "players"
            and not (name in for_matches and options[name].strict and flags.get("deals") is not None)
        }
        own: Any = {
            **flags,
            "rule": None,
            "rules": rules | felt,
            "players": changes.get("players", flags.get("players")),
        }
        asked.append(
            request(game, own, specs.sensible(edition) if bots is None else bots, "match" if for_matches else "deal")
        )
    setups, schedule = [one.setup for one in asked], asked[0].schedule
    numbers = asked[0].numbers(usual_count(setups, 200_000), FRESH)
    check_plot(plot)

    played = balances(setups, numbers, schedule)
    matches: Sequence[Balance | None] = played if setups[0].in_match else [None] * len(setups)
    if not setups[0].in_match and all(setup.suits("match") for setup in setups):
        matches = balances(
            [replace(setup, unit="match") for setup in setups],
            numbers[: min(max(len(numbers) // 20, 2), 20_000)],
            schedule,
        )
    extra: list[dict[str, tuple[Estimate, bool]]] = [{} for _ in setups]
    if measures:
        from simcards.experiments.report.study import other_measures

        extra = [other_measures(setup, schedule, numbers.start + (place << 40)) for place, setup in enumerate(setups)]
    variants = list(map(Variant, grid, played, matches, extra))
    fairest = min(variants, key=lambda variant: variant.balance.gap(WIN).mean)
    again = balances(
        list(dict.fromkeys([setups[0], fairest.balance.setup])),
        range(numbers.start + FRESH, numbers.stop + FRESH),
        schedule,
    )
    return Comparison(variants, numbers, fairest, (again[0], again[-1])).plot(plot)
