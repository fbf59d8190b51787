"""A checked expression, and what it gives for the rows of a frame."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from simcards.query import arithmetic, operators
from simcards.query.arithmetic import Array, Mask
from simcards.query.evaluation import Values, evaluate
from simcards.query.limits import limits_of
from simcards.query.parser import parse_tree
from simcards.query.tree import ColumnType, Kind, Node, column_of, columns_in, reads_cards
from simcards.stats.estimates import Limits
from simcards.support.errors import InputError, brief
from simcards.support.parsing import plain_name

MAX_LENGTH = 4000  # characters


@dataclass(frozen=True, eq=False)
class Selection:
    """What a condition says of each row. A null keeps no row, as in SQL."""

    kept: Mask
    faults: Mask  # rows for which it has no answer, as after a division by zero


@dataclass(frozen=True)
class Expression:
    """It can be pickled, and used from many threads."""

    what: str  # where it was given, such as "--where"
    text: str  # as the user wrote it
    tree: Node

    @property
    def kind(self) -> Kind:
        return self.tree.kind

    @property
    def columns(self) -> dict[str, ColumnType]:
        """Those that it reads."""
        return {read.name: read.type for read in columns_in(self.tree)}

    @property
    def reads_cards(self) -> bool:
        return reads_cards(self.tree)

    def limits(self, assumed: Mapping[str, Limits] | None = None) -> Limits:
        """The least and the most that it could be. `assumed` replaces the limits of some columns."""
        return limits_of(self.tree, assumed or {})

    def _values(self, frame: pl.DataFrame) -> Values:
        return evaluate(self.tree, frame if frame.height else frame.clear(1))

    def select(self, frame: pl.DataFrame) -> Selection:
        values = self._values(frame)
        return Selection(_spread(values.rows_that_are(True), frame), _spread(values.fault, frame))

    def _faultless(self, frame: pl.DataFrame) -> Values:
        """A fault is an error, which names the row by its first column."""
        values = self._values(frame)
        if frame.height and values.fault.any():
            row = f"{frame.columns[0]} {frame[int(values.fault.argmax()), 0]}"
            raise InputError(
                f"{self.what} {brief(self.text)} has no value in {row}: it divides by zero, or gives no real number"
                f"{' or seat' if self.reads_cards else ''}. Leave such rows out, as in `x > 0 AND 1 / x < 2`."
            )
        return values

    def matching(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The rows for which a condition is true. A fault is an error."""
        return frame.filter(pl.Series(_spread(self._faultless(frame).rows_that_are(True), frame)))

    def cells(self, frame: pl.DataFrame, *, strict: bool = True) -> pl.Series:
        """A value of any kind for each row. A fault is an error if `strict`, and otherwise a null."""
        values = self._faultless(frame) if strict else self._values(frame)
        top = values.numbers.top
        if self.kind is Kind.WORD:
            cells = pl.Series(values.words, dtype=pl.String).gather(_spread(top, frame))
        elif self.kind in (Kind.TRUTH, Kind.WHOLE):
            if top.dtype == object:
                raise InputError(f"{self.what} {brief(self.text)} gives whole numbers of more than 18 digits.")
            cells = pl.Series(_spread(top, frame))
        else:
            cells = pl.Series(_spread(arithmetic.as_floats(values.numbers) + 0.0, frame))
        return cells.scatter(np.flatnonzero(_spread(values.missing, frame)), None)

    def numbers(self, frame: pl.DataFrame, *, strict: bool = False) -> Array:
        """A number for each row: int64s if all are small whole numbers, and otherwise floats, with NaN for no value.
        If `strict`, a fault is an error."""
        values = self._faultless(frame) if strict else self._values(frame)
        top, missing = values.numbers.top, values.missing
        all_whole = self.kind in (Kind.TRUTH, Kind.WHOLE) and not missing.any()
        if all_whole and arithmetic.size_of(top) <= arithmetic.FLOAT_END:
            return _spread(top.astype(np.int64, copy=False), frame)
        return _spread(np.where(missing, np.nan, arithmetic.as_floats(values.numbers)), frame)


def _spread(values: Array, frame: pl.DataFrame) -> Array:
    return values if len(values) == frame.height else np.repeat(values, frame.height)


def parse_expression(what: str, text: object, columns: Mapping[str, ColumnType]) -> Expression:
    """An expression of any kind over rows with these columns. A message about it starts with `what`."""
    try:
        if not isinstance(text, str) or not text.strip() or len(text) > MAX_LENGTH:
            raise InputError(f"it must be a SQL expression of up to {MAX_LENGTH:,} characters.")
        return Expression(what, text, parse_tree(text, columns))
    except InputError as error:
        raise InputError(f"{what} {brief(text)}: {error}") from None


def parse_condition(what: str, text: object, columns: Mapping[str, ColumnType]) -> Expression:
    """An expression that gives true or false."""
    found = parse_expression(what, text, columns)
    return Expression(what, found.text, operators.as_truth(found.tree, f"{what} {brief(text)}"))


def parse_number(what: str, text: object, columns: Mapping[str, ColumnType]) -> Expression:
    """An expression that gives a number. True counts as 1, and false as 0."""
    found = parse_expression(what, text, columns)
    return Expression(what, found.text, operators.as_number(found.tree, f"{what} {brief(text)}", at_least=Kind.TRUTH))


def parse_grouping(what: str, text: object, columns: Mapping[str, ColumnType]) -> Expression:
    """An expression of any kind, or the name of a column, however loosely it is typed."""
    for name, known in columns.items():
        if plain_name(name) == plain_name(text):
            return Expression(what, name, column_of(name, known))
    return parse_expression(what, text, columns)
