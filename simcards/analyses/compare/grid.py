"""Reads `--vary` into a grid of variants, and plans the means to measure in each."""

import math
import re
from itertools import product
from typing import cast

from simcards.analyses.compare.comparison import Goal
from simcards.analyses.compare.playing import Plan, Settings
from simcards.analyses.counts import MAX_COUNT
from simcards.analyses.simulate.questions import Texts, parse_means
from simcards.catalog.callables import Callables
from simcards.catalog.setup import Bots, Pairs, Setup, listed, listed_bots, pairs, parse_players
from simcards.model.game import Game, options_of
from simcards.model.options import Value
from simcards.query import Kind, parse_number, setup_columns
from simcards.support.errors import InputError
from simcards.support.parsing import named, whole_number

MAX_VARIANTS = 64
_RANGE = re.compile(r"([^.:]+)\.\.([^.:]+)(?::(.*))?")


def _spelled_out(name: str, typed: object) -> list[object]:
    """Returns the numbers of a range such as 1..5 or 10..50:10. Anything else stands for itself."""
    found = _RANGE.fullmatch(typed) if isinstance(typed, str) else None
    if not found:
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


def grid_of(game: type[Game], vary: Pairs, callables: Callables) -> list[Settings]:
    """Returns every combination of the varied values."""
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


def plan_of(settings: Settings, setup: Setup, mean: Texts, goal: Goal | None) -> Plan:
    if mean in (None, (), []) and goal is None:
        return Plan(settings, setup)
    columns = setup_columns(setup)
    aimed_at = [parse_number("--goal", goal.text, columns)] if goal else []
    if goal and aimed_at[0].kind is Kind.TRUTH and not 0 <= goal.target <= 1:
        raise InputError(f"the --goal is a share, so it cannot be {goal.target:g}. Give one from 0 to 1, or with a %.")
    means = {one.text: one for one in (*aimed_at, *parse_means(mean, columns))}
    return Plan(settings, setup, tuple(means.values()))
