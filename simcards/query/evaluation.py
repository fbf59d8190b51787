"""Parses an `Expression`, and works it out for every row of a frame.

A row may lack a value in two ways. A *null* is SQL's: the writer asked for it, and COALESCE or IS NULL can see it.
A *fault*, such as a division by zero, spoils whatever depends on it, and nothing can turn it back into a value.
"""

import math
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from simcards.query import arithmetic, operators
from simcards.query.arithmetic import Array, Mask, Numbers, over_one
from simcards.query.limits import limits_of
from simcards.query.parser import parse_tree
from simcards.query.tree import (
    DEAL,
    TOO_DEEP,
    Column,
    ColumnType,
    Constant,
    Held,
    Kind,
    Node,
    Operation,
    column_of,
    columns_in,
    walk,
)
from simcards.query.words import MATCHERS
from simcards.stats.estimates import Limits
from simcards.support.errors import InputError, brief
from simcards.support.parsing import plain_name

MAX_LENGTH = 4000  # characters

_NOWHERE, _EVERYWHERE = np.zeros(1, np.bool_), np.ones(1, np.bool_)
_DTYPES = {Kind.TRUTH: np.bool_, Kind.WHOLE: np.int64, Kind.ROUNDED: np.float64}
_WRITTEN_NUMBER = re.compile(r"[+-]?(\d{1,100}(\.\d{0,100})?|\.\d{1,100})(e[+-]?\d{1,3})?", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Values:
    """A value for each row, or one for all. Where `null` or `fault` is set, the value means nothing."""

    numbers: Numbers  # for words, their places in `words`
    null: Mask
    fault: Mask  # never set together with `null`
    words: tuple[str, ...] = ()

    @property
    def missing(self) -> Mask:
        return _either(self.null, self.fault)

    def rows_that_are(self, truth: bool) -> Mask:
        rows = self.numbers.top if truth else ~self.numbers.top
        return rows & ~self.missing if self.missing.any() else rows


def _either(first: Mask, second: Mask) -> Mask:
    """Joins two masks, skipping an empty one. Most are empty, and NumPy is slow to spread one bool over many."""
    if not first.any():
        return second
    return first | second if second.any() else first


def evaluate(node: Node, frame: pl.DataFrame) -> Values:
    if isinstance(node, Constant):
        return _constant(node)
    if isinstance(node, Column):
        return _column(node, frame[node.name]) if node.name in frame else _unknown(node)
    if isinstance(node, Held):
        return _held(node, frame) if DEAL in frame else _unknown(node)
    if node.name in ("=", "<>") and (tested := _word_test(node, frame)):
        return tested
    operands = (evaluate(operand, frame) for operand in node.operands)  # one at a time, so that few are held
    with np.errstate(all="ignore"):
        if node.name in _FOLDS:
            return reduce(_FOLDS[node.name], operands)
        return _operation(node, list(operands))


def _operation(node: Operation, operands: list[Values]) -> Values:
    first = operands[0]
    match node.name:
        case "case":
            return _case(operands)
        case "is_null":
            return Values(over_one(first.null), _NOWHERE, first.fault)
        case "widen":
            return _result(_widened(first.numbers, node.kind), first)
        case name if name in _COMPARISONS:
            return _compared(_COMPARISONS[name], *operands)
        case name if name in _OF_SCALARS:
            return _value_by_value(node, operands)
    return _applied(_OF_NUMBERS[node.name], *operands)


def _nulls(series: pl.Series) -> Mask:
    return series.is_null().to_numpy() if series.null_count() else _NOWHERE


def _constant(node: Constant) -> Values:
    null = _EVERYWHERE if node.value is None else _NOWHERE
    if node.kind is Kind.WORD:
        return Values(over_one(np.zeros(1, np.int64)), null, _NOWHERE, (str(node.value),))
    numbers = arithmetic.from_fractions([Fraction(node.value or 0)])
    if node.kind in (Kind.TRUTH, Kind.ROUNDED):
        numbers = over_one(numbers.top.astype(_DTYPES[node.kind]))
    return Values(numbers, null, _NOWHERE)


def _unknown(node: Node) -> Values:
    """Stands for a column that the frame lacks. As a fault, it spoils just the rows whose value depends on it."""
    return _spoiled(_constant(Constant(node.kind, None)), _EVERYWHERE)


def _word_test(node: Operation, frame: pl.DataFrame) -> Values | None:
    """Takes a short cut for a column against a written word, the commonest use of words."""
    column, word = node.operands
    if not (
        isinstance(column, Column)
        and column.name in frame
        and isinstance(word, Constant)
        and isinstance(word.value, str)
    ):
        return None
    series = frame[column.name]
    truths = series == word.value if node.name == "=" else series != word.value
    return Values(over_one(truths.fill_null(value=False).to_numpy()), _nulls(series), _NOWHERE)


def _column(node: Column, series: pl.Series) -> Values:
    null = _nulls(series)
    if node.kind is Kind.WORD:
        words = tuple(series.drop_nulls().unique().cast(pl.String)) or ("",)
        places = series.cast(pl.Enum(words)).to_physical().fill_null(0).to_numpy()
        return Values(over_one(places.astype(np.int64)), null, _NOWHERE, words)
    cells = (series.fill_null(strategy="zero") if series.null_count() else series).to_numpy()
    if node.kind is Kind.FRACTION:
        tops = np.rint(cells * node.type.denominator).astype(np.int64)
        return Values(Numbers(tops, np.array([node.type.denominator])), null, _NOWHERE)
    numbers, broken = arithmetic.settled(over_one(cells.astype(_DTYPES[node.kind], copy=False)))
    return Values(numbers, null, broken)


def _held(node: Held, frame: pl.DataFrame) -> Values:
    """Evaluates `held()`. A seat that is not at the table is a fault."""
    seat = evaluate(node.operands[0], frame)
    setup = node.dealing.setup
    numbers, deals = (frame[name].fill_null(0).to_numpy() for name in (setup.unit, DEAL))
    by_seat = node.dealing.held(node.cards, numbers, deals if setup.per_deal else np.zeros_like(numbers))
    is_seated = (seat.numbers.top >= 0) & (seat.numbers.top < len(by_seat))
    seats = np.where(is_seated, seat.numbers.top, 0).astype(np.int64)
    counts = by_seat[seats, np.arange(frame.height)]
    return _spoiled(_result(over_one(counts), seat), ~is_seated)


# Operations whose result is missing if any operand is.


def _result(numbers: Numbers, *operands: Values, words: tuple[str, ...] = ()) -> Values:
    numbers, broken = arithmetic.settled(numbers)
    null = reduce(_either, (operand.null for operand in operands))
    fault = reduce(_either, (operand.fault for operand in operands), broken & ~null if null.any() else broken)
    return Values(numbers, null & ~fault if null.any() else null, fault, words)


def _applied(function: Callable[..., Numbers], *operands: Values) -> Values:
    return _result(function(*(operand.numbers for operand in operands)), *operands)


_COMPARISONS = {"=": operator.eq, "<>": operator.ne, "<": operator.lt, "<=": operator.le}
_COMPARISONS |= {">": operator.gt, ">=": operator.ge}

_OF_NUMBERS: dict[str, Callable[..., Numbers]] = {
    "not": lambda truths: over_one(~truths.top),
    "negative": arithmetic.negative,
    "reciprocal": arithmetic.reciprocal,
    "mod": arithmetic.remainder,
    "abs": arithmetic.absolute,
    "sign": arithmetic.sign,
    "floor": arithmetic.floor,
    "ceil": arithmetic.ceil,
    "round": arithmetic.nearest,
    "truncate": arithmetic.truncate,
    "sqrt": lambda numbers: over_one(np.sqrt(numbers.top)),
}

# A function that returns None, or raises, gives a fault.
_OF_SCALARS: dict[str, Callable[..., object]] = {
    "pow": arithmetic.power,
    "exp": lambda exponent: math.exp(exponent) or None,  # it is never truly 0
    "upper": str.upper,
    "lower": str.lower,
    "length": len,
    "join": operator.add,
    "read": lambda word: Fraction(word) if _WRITTEN_NUMBER.fullmatch(word) else None,
    "spell": lambda value: str(value if isinstance(value, int) else value + 0.0).lower(),
    **arithmetic.LOGARITHMS,
    **MATCHERS,
}


def _widened(numbers: Numbers, kind: Kind) -> Numbers:
    if kind is Kind.ROUNDED:
        return over_one(arithmetic.as_floats(numbers))
    return over_one(numbers.top.astype(np.int64)) if numbers.top.dtype == np.bool_ else numbers


def _compared(compare: Callable[[Array, Array], Array], left: Values, right: Values) -> Values:
    left, right = _in_one_alphabet(left, right)
    return _result(over_one(compare(*arithmetic.comparable(left.numbers, right.numbers))), left, right)


def _in_one_alphabet(left: Values, right: Values) -> tuple[Values, Values]:
    """Renumbers two columns of words, so that their numbers compare as the words do. Numbers pass unchanged."""
    if not left.words:
        return left, right
    words = tuple(sorted({*left.words, *right.words}))
    place_of = {word: place for place, word in enumerate(words)}

    def renumbered(values: Values) -> Values:
        places = np.array([place_of[word] for word in values.words])
        return replace(values, numbers=over_one(places[values.numbers.top]), words=words)

    return renumbered(left), renumbered(right)


def _scalars(values: Values, kind: Kind, tops: Array, bottoms: Array) -> list[object]:
    if kind is Kind.WORD:
        return [values.words[code] for code in tops]
    return list(map(Fraction, tops.tolist(), bottoms.tolist())) if kind is Kind.FRACTION else tops.tolist()


def _value_by_value(node: Operation, operands: list[Values]) -> Values:
    """Calls a Python function once for each combination of its operands' values, and not for each row.

    Python's functions give the same digits on every processor, which NumPy's do not.
    """

    def result(*arguments: object) -> Any:
        try:
            return _OF_SCALARS[node.name](*arguments)
        except (ArithmeticError, ValueError):
            return None

    distinct, places = arithmetic.distinct_rows(*(array for operand in operands for array in operand.numbers))
    kinds = [operand.kind for operand in node.operands]
    results = list(map(result, *map(_scalars, operands, kinds, distinct[::2], distinct[1::2])))
    if node.kind is Kind.WORD:
        failed = np.array([word is None for word in results])
        return _spoiled(_result(over_one(places), *operands, words=tuple(map(str, results))), failed[places])
    if node.kind in (Kind.TRUTH, Kind.ROUNDED):
        return _result(over_one(np.array(results, _DTYPES[node.kind])[places]), *operands)  # None becomes NaN
    return _result(arithmetic.gathered(arithmetic.from_fractions(results), places), *operands)


# Operations that can have a value though an operand has none.


def _chosen(mask: Mask, chosen: Values, otherwise: Values) -> Values:
    chosen, otherwise = _in_one_alphabet(chosen, otherwise)
    return Values(
        arithmetic.choose(mask, chosen.numbers, otherwise.numbers),
        np.where(mask, chosen.null, otherwise.null),
        np.where(mask, chosen.fault, otherwise.fault),
        chosen.words,
    )


def _spoiled(values: Values, fault: Mask) -> Values:
    return replace(values, null=values.null & ~fault, fault=values.fault | fault) if fault.any() else values


def _logic(left: Values, right: Values, *, decisive: bool) -> Values:
    """Evaluates AND or OR. One side that is `decisive` settles it, whatever the other might have been."""
    decided = left.rows_that_are(decisive) | right.rows_that_are(decisive)
    result = _result(over_one(decided if decisive else ~decided), left, right)
    if not result.missing.any():
        return result
    return replace(result, null=result.null & ~decided, fault=result.fault & ~decided)


def _coalesce(left: Values, right: Values) -> Values:
    return _chosen(left.null, right, left)


def _extreme(beats: Callable[[Array, Array], Array], left: Values, right: Values) -> Values:
    """Evaluates LEAST or GREATEST, which pass over nulls."""
    takes_right = left.null | _compared(beats, right, left).rows_that_are(True)
    return _spoiled(_chosen(takes_right, right, left), _either(left.fault, right.fault))


def _case(operands: list[Values]) -> Values:
    count = len(operands) // 2
    conditions, results, result = operands[:count], operands[count:-1], operands[-1]
    for condition, chosen in zip(reversed(conditions), reversed(results), strict=True):
        result = _spoiled(_chosen(condition.rows_that_are(True), chosen, result), condition.fault)
    return result


_FOLDS: dict[str, Callable[[Values, Values], Values]] = {
    "+": partial(_applied, arithmetic.add),
    "*": partial(_applied, arithmetic.multiply),
    "and": partial(_logic, decisive=False),
    "or": partial(_logic, decisive=True),
    "coalesce": _coalesce,
    "least": partial(_extreme, operator.lt),
    "greatest": partial(_extreme, operator.gt),
}


# Expressions


class Selection(NamedTuple):
    """What a condition says of each row. A null keeps no row, as in SQL."""

    kept: Mask
    faults: Mask  # rows for which it has no answer, as after a division by zero


@dataclass(frozen=True)
class Expression:
    """A parsed and checked expression. It can be pickled, and used from many threads."""

    what: str  # where it was given, such as "--where"
    text: str  # as the user wrote it
    tree: Node

    @property
    def kind(self) -> Kind:
        return self.tree.kind

    @property
    def columns(self) -> dict[str, ColumnType]:
        """The columns that the expression reads."""
        return {read.name: read.type for read in columns_in(self.tree)}

    @property
    def reads_cards(self) -> bool:
        return any(isinstance(node, Held) for node in walk(self.tree))

    def limits(self, assumed: Mapping[str, Limits] | None = None) -> Limits:
        """Returns the least and the most that it could be. `assumed` replaces the limits of some columns."""
        return limits_of(self.tree, assumed or {})

    @property
    def unit(self) -> float:
        """How far the value can move as its columns go from 0 to 1. That shows its scale if it never varies."""
        least, most = self.limits(dict.fromkeys(self.columns, (0, 1)))
        return most - least if 0 < most - least < math.inf else 1.0

    def _values(self, frame: pl.DataFrame, *, strict: bool) -> Values:
        """Evaluates the expression for each row. If `strict`, a fault is an error."""
        values = evaluate(self.tree, frame if frame.height else frame.clear(1))
        if strict:
            cause = "it divides by zero, or gives no real number"
            self._refuse(frame, values.fault, f"{cause} or seat" if self.reads_cards else cause)
        return values

    def _refuse(self, frame: pl.DataFrame, faults: Mask, cause: str) -> None:
        """Raises an error if there are any faults, naming the first faulty row by its first column."""
        if frame.height and faults.any():
            raise InputError(
                f"{self.what} {brief(self.text)} has no value in {frame.columns[0]} {frame[int(faults.argmax()), 0]}: "
                f"{cause}. Leave such rows out, as in `x > 0 AND 1 / x < 2`."
            )

    def select(self, frame: pl.DataFrame, *, strict: bool = False) -> Selection:
        values = self._values(frame, strict=strict)
        return Selection(_spread(values.rows_that_are(True), frame), _spread(values.fault, frame))

    def matching(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Returns the rows for which a condition is true. A fault is an error."""
        return frame.filter(self.select(frame, strict=True).kept)

    def cells(self, frame: pl.DataFrame) -> pl.Series:
        """Returns a value of any kind for each row. A fault is an error."""
        if self.kind in (Kind.FRACTION, Kind.ROUNDED):
            return pl.Series(self.numbers(frame, strict=True) + 0.0, nan_to_null=True)
        values = self._values(frame, strict=True)
        top = _spread(values.numbers.top, frame)
        if top.dtype == object:
            raise InputError(f"{self.what} {brief(self.text)} gives whole numbers of more than 18 digits.")
        cells = pl.Series(values.words).gather(top) if values.words else pl.Series(top)
        return cells.scatter(np.flatnonzero(_spread(values.null, frame)), None)

    def numbers(self, frame: pl.DataFrame, *, strict: bool = False) -> Array:
        """Returns a number for each row: int64s if all are small whole numbers, and otherwise floats.

        A row without a value gets NaN. If `strict`, only a null does, and a fault is an error.
        """
        values = self._values(frame, strict=strict)
        top, missing = values.numbers.top, values.missing
        all_whole = self.kind in (Kind.TRUTH, Kind.WHOLE) and not missing.any()
        if all_whole and arithmetic.size_of(top) <= arithmetic.FLOAT_END:
            return _spread(top.astype(np.int64, copy=False), frame)
        floats = arithmetic.as_floats(values.numbers)
        if strict:
            self._refuse(frame, np.isnan(floats) & ~missing, "it is too large or too small for a float")
        return _spread(np.where(missing, np.nan, floats), frame)


def _spread(values: Array, frame: pl.DataFrame) -> Array:
    return values if len(values) == frame.height else np.repeat(values, frame.height)


def _parsed(what: str, text: object, columns: Mapping[str, ColumnType], convert: Callable[[Node], Node]) -> Expression:
    """Parses an expression over rows with these columns. A message about it starts with `what`."""
    try:
        if not isinstance(text, str) or not text.strip() or len(text) > MAX_LENGTH:
            raise InputError(f"it must be a SQL expression of up to {MAX_LENGTH:,} characters.")
        return Expression(what, text, convert(parse_tree(text, columns)))
    except InputError as error:
        raise InputError(f"{what} {brief(text)}: {error}") from None
    except RecursionError:
        raise InputError(f"{what} {brief(text)}: {TOO_DEEP}") from None


def parse_condition(what: str, text: object, columns: Mapping[str, ColumnType]) -> Expression:
    """Parses an expression that gives true or false."""
    return _parsed(what, text, columns, lambda tree: operators.as_truth(tree, "it"))


def parse_number(what: str, text: object, columns: Mapping[str, ColumnType]) -> Expression:
    """Parses an expression that gives a number. True counts as 1, and false as 0."""
    return _parsed(what, text, columns, lambda tree: operators.as_number(tree, "it", at_least=Kind.TRUTH))


def parse_grouping(what: str, text: object, columns: Mapping[str, ColumnType]) -> Expression:
    """Parses an expression of any kind, or the name of a column, however loosely it is typed."""
    for name, known in columns.items():
        if plain_name(name) == plain_name(text):
            return Expression(what, name, column_of(name, known))
    return _parsed(what, text, columns, lambda tree: tree)
