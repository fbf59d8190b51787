"""Finds the least and the most that an expression could be, from the limits of its columns, by interval arithmetic.

The method is that of Moore (1966), with exact fractions in place of rounded ends wherever they stay short.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from simcards.query.arithmetic import LOGARITHMS, ROUNDING
from simcards.query.tree import Column, Constant, Held, Kind, Node, Operation, walk
from simcards.query.words import possible_words
from simcards.stats.estimates import Limits

HUGE = 10**300  # an end beyond this counts as unlimited
MAX_EXACT_EXPONENT = 64

End = Fraction | float  # a float is infinite


class Span(NamedTuple):
    low: End
    high: End


ANY = Span(-math.inf, math.inf)
ZERO, ONE = Fraction(0), Fraction(1)


def limits_of(node: Node, assumed: Mapping[str, Limits]) -> Limits:
    """Returns the limits over the rows in which it has a value. `assumed` replaces the limits of some columns."""
    span = _span(node, assumed)
    return float(span.low), float(span.high)


def _span(node: Node, assumed: Mapping[str, Limits]) -> Span:
    if node.kind is Kind.TRUTH:
        return Span(ZERO, ONE)
    if isinstance(node, Constant):
        return _tidy(Span(node.value, node.value)) if isinstance(node.value, Fraction) else ANY
    if isinstance(node, Column):
        return _around(assumed.get(node.name, node.type.limits))
    if isinstance(node, Held):
        low, high = _span(node.operands[0], assumed)
        seats = [seat for seat in range(len(node.dealing.sizes)) if low <= seat <= high]
        return _around(end for seat in seats for end in node.dealing.limits(node.cards, seat))
    span = _tidy(_of_operation(node, assumed))
    if node.kind is Kind.ROUNDED:
        return _around(end * (1 + slack) for end in span for slack in (-ROUNDING, ROUNDING))
    return span


def _of_operation(node: Operation, assumed: Mapping[str, Limits]) -> Span:
    operands = node.operands[len(node.operands) // 2 :] if node.name == "case" else node.operands
    spans = [_span(operand, assumed) for operand in operands]
    first = spans[0]
    match node.name:
        case "length" | "read":
            return _of_words(node)
        case "least" | "greatest" if not any(map(_may_be_null, walk(node))):
            pick = min if node.name == "least" else max
            return Span(*map(pick, zip(*spans, strict=True)))
        case "case" | "coalesce" | "least" | "greatest":
            return _around(end for one, span in zip(operands, spans, strict=True) if not _is_null(one) for end in span)
        case "+":
            return Span(*map(sum, zip(*spans, strict=True)))
        case "*":
            return reduce(_product, spans)
        case "reciprocal":
            return _reciprocal(first, _smallest_size(operands[0]))
        case "sqrt":
            return _around(math.sqrt(max(end, 0)) for end in first)
        case name if name in LOGARITHMS:
            ends = max(first.low, _smallest_size(operands[0])), first.high
            return _around(LOGARITHMS[name](end) if end else -math.inf for end in ends) if first.high > 0 else ANY
        case name if name in _ROUNDINGS:
            return _around(end if abs(end) == math.inf else _ROUNDINGS[name](end) for end in first)
    return _RULES[node.name](*spans) if node.name in _RULES else ANY


def _may_be_null(leaf: Node) -> bool:
    return _is_null(leaf) or (isinstance(leaf, Column) and leaf.kind is Kind.WORD)


def _is_null(node: Node) -> bool:
    return isinstance(node, Constant) and node.value is None


def _smallest_size(node: Node) -> Fraction:
    """Returns the least size of a value that is not 0."""
    if isinstance(node, Operation) and node.name == "widen":
        return _smallest_size(node.operands[0])
    if isinstance(node, Column) and node.kind is Kind.FRACTION:
        return Fraction(1, node.type.denominator)
    return ONE if node.kind in (Kind.WHOLE, Kind.TRUTH) else ZERO


def _around(values: Iterable[End]) -> Span:
    ends = [value if abs(value) == math.inf else Fraction(value) for value in values]
    return Span(min(ends), max(ends)) if ends else ANY


def _tidy(span: Span) -> Span:
    """Widens a span where need be, so that neither end outgrows a float or gathers ever more digits."""
    return Span(-_raised(-span.low), _raised(span.high))


def _raised(end: End) -> End:
    if not -HUGE <= end <= HUGE:
        return math.inf if end > 0 else Fraction(-HUGE)
    return Fraction(math.nextafter(end, math.inf)) if Fraction(end).denominator > HUGE else end


def _of_words(node: Operation) -> Span:
    words = possible_words(node.operands[0])
    if node.name == "length":
        return Span(ZERO, math.inf) if words is None else _around(map(len, words))
    if words is None or not all(word.isascii() and word.isdigit() and len(word) < 100 for word in words):
        return ANY
    return _around(map(int, words))


def _product(left: Span, right: Span) -> Span:
    return _tidy(_around(ours * theirs if ours and theirs else ZERO for ours in left for theirs in right))


def _absolute(span: Span) -> Span:
    return Span(max(span.low, -span.high, ZERO), max(-span.low, span.high))


def _reciprocal(span: Span, smallest: Fraction) -> Span:
    ends: list[End] = []
    for sign, side in ((1, span), (-1, Span(-span.high, -span.low))):
        if side.high > 0:
            nearest = max(side.low, smallest)
            ends += [sign / side.high, sign / nearest if nearest else sign * math.inf]
    return _around(ends)


def _remainder(left: Span, right: Span) -> Span:
    most = _absolute(right).high
    return Span(max(min(left.low, ZERO), -most), min(max(left.high, ZERO), most))


def _power(base: Span, exponent: Span) -> Span:
    sizes = _absolute(base)
    span = _around(_corner(size, end) for size in sizes for end in exponent)
    always_even = exponent.low == exponent.high and exponent.low % 2 == 0
    return span if base.low >= 0 or always_even else Span(-span.high, span.high)


def _corner(size: End, exponent: End) -> End:
    if isinstance(size, Fraction) and size and exponent in range(-MAX_EXACT_EXPONENT, MAX_EXACT_EXPONENT):
        return size ** int(exponent)
    try:
        return math.pow(size, exponent)
    except (OverflowError, ValueError):
        return math.inf


_RULES: dict[str, Callable[..., Span]] = {
    "widen": lambda span: span,
    "negative": lambda span: Span(-span.high, -span.low),
    "abs": _absolute,
    "sign": lambda span: _around((end > 0) - (end < 0) for end in span),
    "mod": _remainder,
    "exp": lambda span: _around(math.exp(end) if end < math.log(HUGE) else math.inf for end in span),
    "pow": _power,
}
_ROUNDINGS: dict[str, Callable[[End], int]] = {
    "floor": math.floor,
    "ceil": math.ceil,
    "round": round,
    "truncate": math.trunc,
}
