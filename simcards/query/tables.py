"""The columns that an expression may read, with all that is known of them."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import polars as pl

from simcards.catalog.description import describe
from simcards.catalog.setup import Setup
from simcards.engine.job import WHOLE_WIN
from simcards.model.columns import facts
from simcards.model.game import Game
from simcards.model.roles import SITTING_OUT, name_for
from simcards.model.tricks import TrickGame
from simcards.query.evaluation import Expression
from simcards.query.tree import DEAL, ColumnType, Kind
from simcards.runner.hands import Dealing
from simcards.runner.jobs import table_columns
from simcards.stats.estimates import UNLIMITED, Limits

FLAG: Limits = (0, 1)
COUNT: Limits = (0, math.inf)
WIN_SHARE = ColumnType(Kind.FRACTION, limits=(0, 1), denominator=WHOLE_WIN)
_OF_MATCHES = {"deals": (1, math.inf), "lead_changes": COUNT, "decided_at": COUNT, "comeback": FLAG, "tied": FLAG}


def frame_columns(
    frame: pl.DataFrame,
    words: Mapping[str, Sequence[str]],
    *,
    may_hold_others: bool = False,
    dealt_by: Callable[[], Dealing] | None = None,
) -> dict[str, ColumnType]:
    """Returns the columns of a stored table.

    `words` has those that each column can hold, where that is known. `dealt_by` returns the cards that were dealt.
    """
    found = {}
    for name, dtype in frame.schema.items():
        if dtype == pl.String:
            held = tuple(words[name]) if name in words else None
            found[name] = ColumnType(Kind.WORD, held, may_hold_others=may_hold_others)
        elif dtype.is_float():
            found[name] = WIN_SHARE if name.startswith("win_") else ColumnType(Kind.ROUNDED)
        else:
            found[name] = ColumnType(Kind.WHOLE)
    if DEAL in frame.columns[:2]:
        found[DEAL] = ColumnType(Kind.WHOLE, dealt_by=dealt_by)
    return found


def setup_columns(setup: Setup) -> dict[str, ColumnType]:
    """Returns the columns of the table that a set-up's games make."""
    limits = _known_limits(setup)
    found: dict[str, ColumnType] = {setup.unit: ColumnType(Kind.WHOLE, limits=COUNT)}
    for column in table_columns(setup):
        if column.labels:
            found[column.name] = ColumnType(Kind.WORD, column.labels)
        else:
            found[column.name] = ColumnType(Kind.WHOLE, limits=limits.get(column.name, UNLIMITED))
    if setup.row_unit == "deal":
        found[DEAL] = ColumnType(Kind.WHOLE, limits=COUNT, dealt_by=partial(Dealing.of, setup))
    return found | dict.fromkeys(of_each_seat("win", setup), WIN_SHARE)


def of_each_seat(name: str, setup: Setup) -> list[str]:
    return [f"{name}_{seat}" for seat in range(setup.players)]


def _known_limits(setup: Setup) -> dict[str, Limits]:
    game, of_matches = setup.definition.game, setup.row_unit == "match"
    scores = describe(setup).score_limits
    limits = {"moves": COUNT} | dict.fromkeys(of_each_seat("score", setup), scores)
    for name, spec in facts(game, of_matches):
        if _is_declared_bool(game, name):
            limits |= dict.fromkeys(of_each_seat(name, setup) if spec.by_seat else [name], FLAG)
    if of_matches:
        return limits | _OF_MATCHES
    if setup.per_deal:
        limits |= {"dealer": (0, setup.players - 1), "ends_match": FLAG}
    if issubclass(game, TrickGame):
        fewest_in_a_trick = 1 if name_for(game, SITTING_OUT) else setup.players
        most_tricks = setup.new_game().cards.bit_count() // fewest_in_a_trick
        limits |= dict.fromkeys(of_each_seat("tricks", setup), (0, most_tricks))
    return limits


def _is_declared_bool(game: type[Game], fact: str) -> bool:
    owner = next(base for base in game.__mro__ if fact in vars(base))
    return getattr(owner, "__annotations__", {}).get(fact) in (bool, list[bool], "bool", "list[bool]")


# An expression about a hero has further columns: `hero`, `score_hero` and so on.

HERO = "hero"  # the column that holds the hero's seat

Stems = dict[str, str]  # for each column's name, that of the columns by seat that it picks from; `hero` has none


def _stems(setup: Setup) -> Stems:
    """Returns the hero's columns. A game's own column of the same name comes first."""
    own = setup_columns(setup)
    stems = [name.removesuffix("_0") for name in own if name.endswith("_0")]
    by_seat = [stem for stem in stems if all(f"{stem}_{seat}" in own for seat in range(setup.players))]
    named = {HERO: ""} | {f"{stem}_{HERO}": stem for stem in by_seat}
    return {name: stem for name, stem in named.items() if name not in own}


def columns_with_hero(setup: Setup) -> dict[str, ColumnType]:
    own, seat = setup_columns(setup), ColumnType(Kind.WHOLE, limits=(0, setup.players - 1))
    return own | {name: own[f"{stem}_0"] if stem else seat for name, stem in _stems(setup).items()}


def hero_columns_in(expression: Expression, setup: Setup) -> Stems:
    return {name: stem for name, stem in _stems(setup).items() if name in expression.columns}


def seen_from(seat: int, rows: pl.DataFrame, stems: Stems) -> pl.DataFrame:
    """Returns the rows with these columns added, for a hero in this seat."""
    added = {name: pl.col(f"{stem}_{seat}") if stem else pl.lit(seat) for name, stem in stems.items()}
    return rows.with_columns(**added)
