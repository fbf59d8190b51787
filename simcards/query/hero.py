"""The columns that an expression about a hero has besides a set-up's own: `hero`, `score_hero` and so on."""

import polars as pl

from simcards.catalog.setup import Setup
from simcards.query.expression import Expression
from simcards.query.tables import setup_columns
from simcards.query.tree import ColumnType, Kind

HERO = "hero"  # the column that holds the hero's seat

Stems = dict[str, str]  # for each column's name, that of the columns by seat that it picks from; `hero` has none


def _stems(setup: Setup) -> Stems:
    """A game's own names come first."""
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
    """The rows with these columns added, for a hero in this seat."""
    added = {name: pl.col(f"{stem}_{seat}") if stem else pl.lit(seat) for name, stem in stems.items()}
    return rows.with_columns(**added)
