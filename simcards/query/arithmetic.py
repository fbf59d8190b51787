"""Exact arithmetic on a column of numbers.

A number is a numerator over a denominator. They are int64s while every result is sure to fit, and Python's unlimited
integers beyond that, so a row's value never depends on the rows beside it.
"""

import math
import sys
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]  # of bools, int64s, Python integers or floats; NumPy's types cannot follow the changes
Mask = NDArray[np.bool_]

MAX_BITS = 4096  # of a numerator or denominator; a larger number has no value
INT64_END = 2**63
FLOAT_END = 2**53  # every whole number up to this is a float
ROUNDING = 1e-13  # floats that differ by less than this part of their size count as equal
LOGARITHMS = {"ln": math.log, "log2": math.log2, "log10": math.log10}

_ONE = np.ones(1, np.int64)


class Numbers(NamedTuple):
    """A column of numbers, as numerators over denominators.

    An array of length 1 stands for every row. Truths are bools over 1, and rounded numbers are floats over 1. A
    denominator is positive, except that 0 marks a result with no value until `settled` takes it out.
    """

    top: Array
    bottom: Array

    @property
    def is_rounded(self) -> bool:
        return self.top.dtype == np.float64


def over_one(top: Array) -> Numbers:
    return Numbers(top, _ONE)


def from_fractions(values: Sequence[Fraction | int | None]) -> Numbers:
    """Makes a column of fractions, in which None stands for a result with no value."""
    tops, bottoms = np.array([(0, 0) if value is None else value.as_integer_ratio() for value in values], object).T
    return Numbers(_narrowed(tops), _ONE if (bottoms == 1).all() else _narrowed(bottoms))


def gathered(numbers: Numbers, places: Array) -> Numbers:
    return Numbers(numbers.top[places], numbers.bottom if _is_one(numbers.bottom) else numbers.bottom[places])


def size_of(values: Array) -> int:
    return max(int(values.max(initial=0)), -int(values.min(initial=0)))


def _narrowed(values: Array) -> Array:
    return values.astype(np.int64) if size_of(values) < INT64_END else values


def _is_one(values: Array) -> bool:
    return len(values) == 1 and values[0] == 1


def _times(left: Array, right: Array) -> Array:
    if _is_one(right):
        return left
    if left.dtype == np.float64 or size_of(left) * size_of(right) < INT64_END:
        return left * right
    return left.astype(object) * right


def _plus(left: Array, right: Array) -> Array:
    if left.dtype == np.float64 or size_of(left) + size_of(right) < INT64_END:
        return left + right
    return left.astype(object) + right


def _aligned(left: Numbers, right: Numbers) -> tuple[Array, Array, Array]:
    """Returns both numerators over one denominator, and then that denominator."""
    if left.bottom is right.bottom:
        return left.top, right.top, left.bottom
    for_left, for_right = right.bottom, left.bottom
    if len(for_left) == len(for_right) == 1:
        shared = np.gcd(for_left, for_right)
        for_left, for_right = for_left // shared, for_right // shared
    return _times(left.top, for_left), _times(right.top, for_right), _times(left.bottom, for_left)


def settled(numbers: Numbers) -> tuple[Numbers, Mask]:
    """Returns the numbers with 0 in each row that has no value, and a mask of those rows."""
    top, bottom = numbers
    broken = ~np.isfinite(top) if numbers.is_rounded else bottom == 0
    is_long = object in (top.dtype, bottom.dtype)
    if is_long:
        top, bottom = top.astype(object), bottom.astype(object)
        if not _is_one(bottom):
            shared = np.maximum(np.gcd(top, bottom), 1)
            top, bottom = top // shared, bottom // shared
        broken = broken | (np.maximum(np.abs(top), bottom) >> MAX_BITS != 0)
    if broken.any():
        top, bottom = np.where(broken, 0, top), _ONE if numbers.is_rounded else np.where(broken, 1, bottom)
    return Numbers(_narrowed(top), _narrowed(bottom)) if is_long else Numbers(top, bottom), broken


def add(left: Numbers, right: Numbers) -> Numbers:
    ours, theirs, bottom = _aligned(left, right)
    total = _plus(ours, theirs)
    if left.is_rounded:
        total = np.where(_is_close(ours, -theirs), 0.0, total)  # what is left of two equal numbers is only rounding
    return Numbers(total, bottom)


def multiply(left: Numbers, right: Numbers) -> Numbers:
    top = _times(left.top, right.top)
    if left.is_rounded:
        top = np.where((top == 0) & (left.top != 0) & (right.top != 0), math.nan, top)  # too small for a float
    return Numbers(top, _times(left.bottom, right.bottom))


def negative(numbers: Numbers) -> Numbers:
    return Numbers(_times(numbers.top, -_ONE), numbers.bottom)


def absolute(numbers: Numbers) -> Numbers:
    return Numbers(_times(numbers.top, sign(numbers).top), numbers.bottom)


def sign(numbers: Numbers) -> Numbers:
    return over_one(np.sign(numbers.top).astype(np.int64))


def reciprocal(numbers: Numbers) -> Numbers:
    if numbers.is_rounded:
        return over_one(1 / numbers.top)
    return Numbers(_times(numbers.bottom, sign(numbers).top), absolute(numbers).top)


def remainder(left: Numbers, right: Numbers) -> Numbers:
    """Returns the remainder with the sign of `left`, as in SQL."""
    if left.is_rounded:
        return over_one(np.fmod(left.top, right.top))
    ours, theirs, bottom = _aligned(absolute(left), absolute(right))
    by_zero = theirs == 0
    top = ours % np.where(by_zero, 1, theirs) * sign(left).top
    return Numbers(top, np.where(by_zero, 0, bottom) if by_zero.any() else bottom)


def _is_close(left: Array, right: Array) -> Mask:
    return np.abs(left - right) <= ROUNDING * np.maximum(np.abs(left), np.abs(right))


def comparable(left: Numbers, right: Numbers) -> tuple[Array, Array]:
    """Returns two arrays that compare as the numbers do."""
    ours, theirs, _ = _aligned(left, right)
    return (np.where(_is_close(ours, theirs), theirs, ours) if left.is_rounded else ours), theirs


def choose(mask: Mask, chosen: Numbers, otherwise: Numbers) -> Numbers:
    top = np.where(mask, chosen.top, otherwise.top)
    if len(chosen.bottom) == len(otherwise.bottom) == 1 and chosen.bottom[0] == otherwise.bottom[0]:
        return Numbers(top, chosen.bottom)
    return Numbers(top, np.where(mask, chosen.bottom, otherwise.bottom))


def floor(numbers: Numbers) -> Numbers:
    if not numbers.is_rounded:
        return over_one(numbers.top // numbers.bottom)
    nearest = np.rint(numbers.top)
    wholes = np.where(_is_close(numbers.top, nearest), nearest, np.floor(numbers.top))
    if size_of(wholes) < INT64_END:
        return over_one(wholes.astype(np.int64))
    return over_one(np.array([int(value) for value in wholes], dtype=object))


def ceil(numbers: Numbers) -> Numbers:
    return negative(floor(negative(numbers)))


def truncate(numbers: Numbers) -> Numbers:
    return multiply(floor(absolute(numbers)), sign(numbers))


def nearest(numbers: Numbers) -> Numbers:
    """Rounds to the nearest whole number. A half goes to the even one."""
    if numbers.is_rounded:
        return floor(over_one(np.rint(numbers.top)))
    raised = add(numbers, Numbers(_ONE, 2 * _ONE))
    up = raised.top // raised.bottom
    was_half = raised.top % raised.bottom == 0
    return over_one(np.where(was_half, up - up % 2, up))


def as_floats(numbers: Numbers) -> Array:
    """Returns the nearest floats, and NaN for numbers that are too large or too small for one."""
    if numbers.is_rounded:
        return numbers.top
    if max(map(size_of, numbers)) <= FLOAT_END:
        return (numbers.top / numbers.bottom).astype(np.float64)
    return np.array(np.frompyfunc(_as_float, 2, 1)(*numbers), np.float64)


def _as_float(top: int, bottom: int) -> float:
    value = Fraction(top, bottom)
    return float(value) if not value or sys.float_info.min <= abs(value) <= sys.float_info.max else math.nan


def _coded(array: Array) -> tuple[Array, Array]:
    """Dictionary-encodes an array: returns a short list with all its values, and each row's place in that.

    Small whole numbers need no sort.
    """
    if array.dtype != object and size_of(array) < len(array):
        wholes = array.astype(np.int64, copy=False)
        if array.dtype == np.int64 or (wholes == array).all():
            least = wholes.min()
            return np.arange(least, wholes.max() + 1).astype(array.dtype), wholes - least
    values, places = np.unique(array, return_inverse=True)
    return values, places


def distinct_rows(first: Array, *others: Array) -> tuple[list[Array], Array]:
    """Returns short arrays that hold every combination of values that these do, and each row's place in them."""
    values, places = _coded(first)
    distinct = [values]
    for array in others:
        values, codes = _coded(array)
        pairs = np.arange(len(distinct[0]))
        if len(values) > 1:
            pairs, places = _coded(places * len(values) + codes)
        distinct = [*(earlier[pairs // len(values)] for earlier in distinct), values[pairs % len(values)]]
    return distinct, places


def power(base: Fraction | float, exponent: int | float) -> Fraction | float:
    """Raises to a power. That of a fraction is exact unless it has too many digits, like 0.999 to the 5,000th."""
    if isinstance(base, float):
        return math.pow(base, exponent) or (math.nan if base else 0.0)
    bits = max(abs(base.numerator), base.denominator).bit_length() - 1
    if bits * abs(exponent) * (1 if base.denominator == 1 else 2) <= MAX_BITS:
        return Fraction(base) ** int(exponent)
    return Fraction(power(float(base), exponent))
