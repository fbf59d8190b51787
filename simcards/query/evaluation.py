"""Works out an expression for every row of a frame.

A row may lack a value in two ways. A *null* is SQL's: the writer asked for it, and COALESCE or IS NULL can see it.
A *fault*, such as a division by zero, spoils whatever depends on it, and nothing can turn it back into a value.
"""

import math
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial, reduce

import numpy as np
import polars as pl

from simcards.query import arithmetic
from simcards.query.arithmetic import Array, Mask, Numbers, over_one
from simcards.query.tree import DEAL, Column, Constant, Held, Kind, Node, Operation
from simcards.query.words import MATCHERS

_NOWHERE, _EVERYWHERE = np.zeros(1, dtype=np.bool_), np.ones(1, dtype=np.bool_)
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
    """NumPy is slow to spread one bool over many, and most masks are empty."""
    if not first.any():
        return second
    return first | second if second.any() else first


def evaluate(node: Node, frame: pl.DataFrame) -> Values:
    if isinstance(node, Constant):
        return _constant(node)
    if isinstance(node, Column):
        return _column(node, frame[node.name])
    if isinstance(node, Held):
        return _held(node, frame)
    if node.name in ("=", "<>") and (tested := _word_test(node, frame)):
        return tested
    operands = (evaluate(operand, frame) for operand in node.operands)  # one at a time, so that few are held
    with np.errstate(all="ignore"):
        if node.name in _FOLDS:
            return reduce(_FOLDS[node.name], operands)
        if node.name == "case":
            return _case(list(operands))
        if node.name == "is_null":
            tested = next(operands)
            return Values(over_one(tested.null), _NOWHERE, tested.fault)
        return _strict(node, operands)


def _constant(node: Constant) -> Values:
    null = _EVERYWHERE if node.value is None else _NOWHERE
    if node.kind is Kind.WORD:
        return Values(over_one(np.zeros(1, dtype=np.int64)), null, _NOWHERE, (str(node.value),))
    numbers = arithmetic.from_fractions([Fraction(node.value or 0)])
    if node.kind in (Kind.TRUTH, Kind.ROUNDED):
        numbers = over_one(numbers.top.astype(np.bool_ if node.kind is Kind.TRUTH else np.float64))
    return Values(numbers, null, _NOWHERE)


def _word_test(node: Operation, frame: pl.DataFrame) -> Values | None:
    """A short cut for a column against a written word, the commonest use of words."""
    column, word = node.operands
    if not (isinstance(column, Column) and isinstance(word, Constant) and isinstance(word.value, str)):
        return None
    series = frame[column.name]
    truths = series == word.value if node.name == "=" else series != word.value
    return Values(over_one(truths.fill_null(value=False).to_numpy()), _nulls(series), _NOWHERE)


def _nulls(series: pl.Series) -> Mask:
    return series.is_null().to_numpy() if series.null_count() else _NOWHERE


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
    dtype = {Kind.TRUTH: np.bool_, Kind.WHOLE: np.int64, Kind.ROUNDED: np.float64}[node.kind]
    numbers, broken = arithmetic.settled(over_one(cells.astype(dtype, copy=False)))
    return Values(numbers, null, broken)


def _held(node: Held, frame: pl.DataFrame) -> Values:
    """A seat that is not at the table is a fault."""
    seat = evaluate(node.operands[0], frame)
    by_seat = node.dealing.held(node.cards, frame[DEAL].fill_null(0).to_numpy())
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
    "%": arithmetic.remainder,
    "abs": arithmetic.absolute,
    "sign": arithmetic.sign,
    "floor": arithmetic.floor,
    "ceil": arithmetic.ceil,
    "round": arithmetic.nearest,
    "truncate": arithmetic.truncate,
    "pow": arithmetic.power,
    "sqrt": lambda numbers: over_one(np.sqrt(numbers.top)),
    "exp": partial(arithmetic.by_float_function, arithmetic.float_exp),
    "ln": partial(arithmetic.by_float_function, math.log),
    "log2": partial(arithmetic.by_float_function, math.log2),
    "log10": partial(arithmetic.by_float_function, math.log10),
}


def _read(word: str) -> Fraction | None:
    return Fraction(word) if _WRITTEN_NUMBER.fullmatch(word) else None


_OF_WORDS: dict[str, Callable[..., str | int | Fraction | None]] = {
    "upper": str.upper,
    "lower": str.lower,
    "length": len,
    "join": operator.add,
    "read": _read,
    **MATCHERS,
}


def _strict(node: Operation, pending: Iterator[Values]) -> Values:
    operands = list(pending)
    if node.name in _COMPARISONS:
        return _compared(_COMPARISONS[node.name], *operands)
    if node.name in _OF_WORDS:
        return _word_by_word(node, operands)
    if node.name == "widen":
        return _applied(partial(_widened, kind=node.kind), *operands)
    if node.name == "spell":
        return _spelled(operands[0], node.operands[0].kind)
    return _applied(_OF_NUMBERS[node.name], *operands)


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


def _word_by_word(node: Operation, operands: list[Values]) -> Values:
    """Calls the function once for each word, or pair of words, and not for each row."""
    first, *others = operands
    if all(len(other.words) == 1 for other in others):
        cases, places = [(word, *(other.words[0] for other in others)) for word in first.words], first.numbers.top
    else:
        (starts, ends), places = arithmetic.distinct_rows(first.numbers.top, others[0].numbers.top)
        cases = [(first.words[start], others[0].words[end]) for start, end in zip(starts, ends, strict=True)]
    results = [_OF_WORDS[node.name](*case) for case in cases]
    if node.kind is Kind.WORD:
        return _result(over_one(places), *operands, words=tuple(map(str, results)))
    numbers = arithmetic.from_fractions([None if result is None else Fraction(result) for result in results])
    if node.kind is Kind.FRACTION:
        return _result(Numbers(numbers.top[places], numbers.bottom[places]), *operands)
    return _result(over_one(numbers.top.astype(np.bool_ if node.kind is Kind.TRUTH else np.int64)[places]), *operands)


def _spelled(values: Values, kind: Kind) -> Values:
    exact = kind in (Kind.TRUTH, Kind.WHOLE)
    cells = values.numbers.top if exact else arithmetic.as_floats(values.numbers) + 0.0
    distinct, places = np.unique(cells, return_inverse=True)
    return _result(over_one(places), values, words=tuple(str(cell).lower() for cell in distinct.tolist()))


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
    """One true side settles an OR, and one false side an AND, whatever the other might have been."""
    decided = left.rows_that_are(decisive) | right.rows_that_are(decisive)
    result = _result(over_one(decided if decisive else ~decided), left, right)
    if not result.missing.any():
        return result
    return replace(result, null=result.null & ~decided, fault=result.fault & ~decided)


def _coalesce(left: Values, right: Values) -> Values:
    return _chosen(left.null, right, left)


def _extreme(beats: Callable[[Array, Array], Array], left: Values, right: Values) -> Values:
    """LEAST and GREATEST pass over nulls."""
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
