"""Compiles Python's arithmetic on numbers that are known only at run time, with interval analysis.

Each number carries limits, from which most checks can be seen to be needless, and 32-bit operations to be enough. Where
a plugin's result might not fit it also carries a flag, which is checked only if the lost bits matter.

In a game with a big pack, an operation has 128 bits if an operand has, and its result goes back to 64 if its limits
allow. A plugin's operation on two int64s gets 128 bits too, if it may be making a set; see `_may_outgrow`.
"""

import operator
from collections.abc import Callable
from dataclasses import replace

from simcards.compiler.backend import avx2, bit_operations, ir
from simcards.compiler.backend.int128 import WideLanes, bits_of, is_wide, signed_limits
from simcards.compiler.backend.ir import F32, I32
from simcards.compiler.backend.simd import EXACT_IN_DOUBLES, INT64_MAX, INT64_MIN, Flag, Lanes, Operand, is_varying
from simcards.compiler.frontend.context import Context
from simcards.compiler.frontend.values import Number, any_number, as_number
from simcards.model.bits import QUARTER_ONES
from simcards.model.fields import MAX_SEATS

TOO_LARGE = "a number here does not fit in"
_HALF_BITS, _LOW_HALF = 32, 0xFFFF_FFFF
_EXACT_IN_SINGLES = 1 << 23  # numbers below this can be divided as single floats
_HALF_WIDTH = 1 << 31  # no product of two numbers within this can overflow
_RING = {"+": operator.add, "-": operator.sub, "*": operator.mul}

Limits = tuple[int, int]


def exact(context: Context, number: Number) -> Number:
    """Gives the number for a use in which all its bits matter."""
    if number.wrapped is False:
        return number
    if isinstance(number.raw, int) and not context.checked:  # our own constants past 64 bits are meant to wrap
        return as_number(number.raw)
    context.forbid(number.wrapped, f"{TOO_LARGE} {bits_of(number.raw)} bits")
    return Number(number.raw, number.low, number.high)


def narrowed(lanes: WideLanes, number: Number) -> Number:
    """Gives a number in 64 bits. Where it needs more, it has overflowed."""
    if not is_wide(number.raw):
        return number
    lower, upper = number.raw.halves
    low, high = (min(max(limit, INT64_MIN), INT64_MAX) for limit in (number.low, number.high))
    wrapped = number.wrapped
    if isinstance(lower, int) and isinstance(upper, int) and upper != lower >> 63:
        return Number(lower, wrapped=True, right_bits=64)
    if (low, high) != (number.low, number.high):
        wrapped = lanes.either(wrapped, lanes.compare("!=", upper, lanes.halves(lower)[1]))
    right_bits = number.right_bits if wrapped is False else min(number.right_bits, 64)
    return replace(number, raw=lower, low=low, high=high, wrapped=wrapped, right_bits=right_bits)


def _fits_int64(low: int, high: int) -> bool:
    return low >= INT64_MIN and high <= INT64_MAX


def _fitted(lanes: WideLanes, number: Number) -> Number:
    """Keeps 128 bits only for a result whose limits need them."""
    return narrowed(lanes, number) if _fits_int64(number.low, number.high) else number


def _may_outgrow(context: Context, corners: list[int], *operands: Number) -> bool:
    """Says whether a plugin's result should have 128 bits. An operand of unknown size is taken for a count or a score,
    since otherwise every sum would be wide."""
    if not (context.program.is_wide and context.exact) or _fits_int64(min(corners), max(corners)):
        return False
    return all(operand.low > INT64_MIN and operand.high < INT64_MAX for operand in operands)


def widened(lanes: WideLanes, number: Number) -> Number:
    return replace(number, raw=lanes.widened(number.raw))


def binary(context: Context, sign: str, left: Number, right: Number) -> Number:
    result = _fitted(context.lanes, _binary(context, sign, left, right))
    if sign in ("&", "|", "^") and (left.is_enum_flag or right.is_enum_flag):
        if result.low < 0:
            cause = "an `IntFlag` is combined with a negative number here; apply `int` to it first"
            context.forbid(context.lanes.compare("<", result.raw, 0), cause)
        result = replace(result, is_enum_flag=True)
    return result


def _binary(context: Context, sign: str, left: Number, right: Number) -> Number:
    lanes = context.lanes
    if not context.exact:
        left, right = exact(context, left), exact(context, right)
    if sign in ("//", "%"):
        return _divide(context, sign, left, exact(context, right))
    if sign in ("<<", ">>"):
        places = exact(context, narrowed(lanes, right))
        if context.checked and places.low < 0:
            context.forbid(lanes.compare("<", places.raw, 0), "negative shift count")
        places = replace(places, low=max(places.low, 0), high=max(places.high, 0))
        return _shift_left(context, left, places) if sign == "<<" else _shift_right(lanes, left, places)
    if sign == "&":
        return _with_factors(lanes, _intersect(lanes, left, right), left, right)
    if sign in ("|", "^"):
        return _inherit(lanes, Number(lanes.binary(sign, left.raw, right.raw), *_bit_limits(left, right)), left, right)
    corners = [_RING[sign](one, other) for one in (left.low, left.high) for other in (right.low, right.high)]
    if _may_outgrow(context, corners, left, right):
        left = widened(lanes, left)
    raw = _product_32(lanes, left, right) if sign == "*" else lanes.binary(sign, left.raw, right.raw)
    result = _limited(context, raw, min(corners), max(corners), lambda: _overflows(lanes, sign, left, right, raw))
    return _inherit(lanes, result, left, right)


def _limited(context: Context, raw: Operand, low: int, high: int, overflows: Callable[[], Flag]) -> Number:
    """Gives a result that lies within these limits in Python. If they go past its bits, a plugin's gets a flag."""
    least, most = signed_limits(bits_of(raw))
    if low >= least and high <= most:
        return Number(raw, low, high)
    if not context.exact:
        return any_number(raw)
    low, high = (min(max(limit, least), most) for limit in (low, high))
    return Number(raw, low, high, overflows(), bits_of(raw))


def _inherit(lanes: Lanes, result: Number, *operands: Number) -> Number:
    """Passes on the overflow of the operands, for an operation whose low bits depend only on theirs."""
    for operand in operands:
        if operand.wrapped is not False:
            wrapped = lanes.either(result.wrapped, operand.wrapped)
            result = replace(result, wrapped=wrapped, right_bits=min(result.right_bits, operand.right_bits))
    return result


def _bit_limits(left: Number, right: Number) -> Limits:
    """Gives limits that hold for `&`, `|` and `^` alike."""
    low = min(left.low, right.low)
    bits = max(max(left.high, right.high, 0).bit_length(), (~low).bit_length() if low < 0 else 0)
    return -(1 << bits) if low < 0 else 0, (1 << bits) - 1


def _overflows(lanes: WideLanes, sign: str, left: Number, right: Number, raw: Operand) -> Flag:
    if sign != "-" and left.low == left.high:
        left, right = right, left
    if sign == "*" and is_wide(raw):
        return lanes.wide_product_overflows(left.raw, right.raw)
    if sign == "*":
        return _product_overflows(lanes, left, right)
    went_down = lanes.compare("<" if sign == "+" else ">", raw, left.raw)  # as it should only for a negative `right`
    return went_down if right.low >= 0 else lanes.binary("^", went_down, lanes.compare("<", right.raw, 0))


def _product_overflows(lanes: Lanes, left: Number, right: Number) -> Flag:
    if right.low == right.high > 1:
        least, most = -(-INT64_MIN // right.low), INT64_MAX // right.low
        return lanes.negation(lanes.within(lanes.binary("-", left.raw, least), min(most - least + 1, INT64_MAX + 1)))
    factors = lanes.integers(left.raw, right.raw)
    if not is_varying(factors[0]):
        return lanes.product_overflows(*factors)
    small: Flag = True  # vector units cannot tell overflow, so rule it out for the usual numbers first
    for factor in (left, right):
        if factor.low < -_HALF_WIDTH or factor.high > _HALF_WIDTH:
            small = lanes.both(small, lanes.near_zero(factor.raw, _HALF_WIDTH))

    def lane_by_lane() -> Flag:
        return lanes.truth(lanes.lane_by_lane(lambda *pair: lanes.integer(lanes.product_overflows(*pair)), *factors))

    return lanes.mostly(False, lanes.negation(small), lane_by_lane)


def _intersect(lanes: Lanes, left: Number, right: Number) -> Number:
    """Compiles `&`. An operand that is exact and not negative clears the bits that the other has lost."""
    raw = lanes.binary("&", left.raw, right.raw)
    masks = [side for side in (left, right) if side.wrapped is False and side.low >= 0]
    limits = (0, min(mask.high for mask in masks)) if masks else _bit_limits(left, right)
    if left.wrapped is False and right.wrapped is False:
        sizes = (mask.low.bit_count() if mask.low == mask.high else mask.most_members for mask in masks)
        return Number(raw, *limits, most_members=min(sizes, default=Number.most_members))
    right_bits = min(side.right_bits for side in (left, right) if side.wrapped is not False)
    if masks and limits[1].bit_length() <= right_bits:
        return Number(raw, *limits)
    wrapped = lanes.either(left.wrapped, right.wrapped)
    for side in (left, right):
        if side.wrapped is not True and right_bits > 0:
            is_short = lanes.within(side.raw, 1 << min(right_bits, bits_of(side.raw) - 1))
            clears = lanes.both(lanes.negation(side.wrapped), is_short)
            wrapped = lanes.both(wrapped, lanes.negation(clears))
    return Number(raw, *limits, wrapped, right_bits)


def _with_factors(lanes: Lanes, both: Number, left: Number, right: Number) -> Number:
    """Keeps track of whole bytes through `&`, which makes counting the cards of a suit quicker."""
    for one, other in ((left, right), (right, left)):
        if one.factors and not is_wide(other.raw):
            return replace(both, factors=(lanes.binary("&", one.factors[0], other.raw), one.factors[1]))
    return both


def _shift_left(context: Context, number: Number, places: Number) -> Number:
    lanes = context.lanes
    corners = [end << min(count, 128) for end in (number.low, number.high) for count in (places.low, places.high)]
    if _may_outgrow(context, corners):
        number = widened(lanes, number)
    raw = lanes.binary("<<", number.raw, places.raw)

    def overflows() -> Flag:
        if number.low == number.high > 0:
            return lanes.compare(">", places.raw, bits_of(raw) - 1 - number.low.bit_length())
        return lanes.compare("!=", lanes.binary(">>", raw, places.raw), number.raw)

    return _inherit(lanes, _limited(context, raw, min(corners), max(corners), overflows), number)


def _shift_right(lanes: Lanes, number: Number, places: Number) -> Number:
    corners = [end >> min(count, 128) for end in (number.low, number.high) for count in (places.low, places.high)]
    raw = _shifted_right_32(lanes, number, places)
    right_bits = Number.right_bits if number.wrapped is False else max(number.right_bits - places.high, 0)
    return Number(raw, min(corners), max(corners), number.wrapped, right_bits)


def _divide(context: Context, sign: str, top: Number, bottom: Number) -> Number:
    lanes = context.lanes
    if bottom.low == bottom.high > 0 and bottom.low.bit_count() == 1:
        if sign == "%":
            return _intersect(lanes, top, as_number(bottom.low - 1))
        return _shift_right(lanes, top, as_number(bottom.low.bit_length() - 1))
    top = exact(context, top)
    if context.checked and bottom.low <= 0 <= bottom.high:
        context.require(lanes.truth(bottom.raw), "division by zero")
    reach = max(-top.low, top.high)
    small = not context.exact or max(reach, -bottom.low, bottom.high) < EXACT_IN_DOUBLES
    if sign == "%":
        return Number(_remainder(lanes, top, bottom, small=small), min(bottom.low + 1, 0), max(bottom.high - 1, 0))
    raw = _quotient_32(lanes, top, bottom) or lanes.floor_divide(top.raw, bottom.raw, small=small)
    if bottom.low >= 0:
        divisor = max(bottom.low, 1)
        return Number(raw, min(top.low // divisor, 0), max(top.high // divisor, 0))

    def overflows() -> Flag:
        least, _ = signed_limits(bits_of(raw))
        return top.low == least and lanes.both(lanes.compare("==", top.raw, least), lanes.compare("==", bottom.raw, -1))

    return _limited(context, raw, -reach, reach, overflows)


def _remainder(lanes: Lanes, top: Number, bottom: Number, *, small: bool) -> Operand:
    """Compiles `%`. Counting round the seats, as in `(seat + 1) % players`, seldom needs a division."""
    is_shared_by_lanes = lanes.width > 1 and not is_varying(top.raw)
    if is_shared_by_lanes or is_wide(top.raw) or not 1 <= bottom.low <= bottom.high <= MAX_SEATS:
        return lanes.remainder(top.raw, bottom.raw, small=small)
    is_past = lanes.compare(">=", top.raw, bottom.raw)
    near = lanes.select(is_past, lanes.binary("-", top.raw, bottom.raw), top.raw)
    if top.low >= 0 and top.high < 2 * bottom.low:
        return near
    is_far = lanes.negation(lanes.within(near, bottom.raw))
    return lanes.mostly(near, is_far, lambda: lanes.remainder(top.raw, bottom.raw, small=small))


def _extreme_of(lanes: Lanes, which: str, first: Operand, second: Operand) -> Operand:
    if is_wide(first) or is_wide(second):
        return lanes.select(lanes.compare("<" if which == "min" else ">", first, second), first, second)
    return lanes.intrinsic(f"s{which}", *lanes.integers(first, second))


def extreme(context: Context, which: str, first: Number, second: Number) -> Number:
    """Compiles `min` or `max`, as `which` says."""
    lanes, choose = context.lanes, min if which == "min" else max
    first, second = exact(context, first), exact(context, second)
    raw: Operand
    if _would_gain(lanes, first, second) and _is_signed_half(first) and _is_signed_half(second):
        halves = (_as_halves(lanes, whole) for whole in lanes.integers(first.raw, second.raw))
        raw = lanes.bitcast(lanes.intrinsic(f"s{which}", *halves), lanes.varying)
    else:
        raw = _extreme_of(lanes, which, first.raw, second.raw)
    limits = choose(first.low, second.low), choose(first.high, second.high)
    return _fitted(lanes, Number(raw, *limits, is_enum_flag=first.is_enum_flag or second.is_enum_flag))


def magnitude(context: Context, number: Number) -> Number:
    """Compiles `abs`."""
    lanes, number = context.lanes, exact(context, number)
    if number.low >= 0:
        return number
    raw = _extreme_of(lanes, "max", number.raw, lanes.binary("-", 0, number.raw))
    return _limited(context, raw, 0, max(-number.low, number.high), lambda: lanes.compare("<", raw, 0))


# 32-bit operations. AVX2 multiplies, takes the lesser of two numbers and shifts with a sign only in the halves of a
# lane. On whole lanes each of those takes several instructions.


def _would_gain(lanes: Lanes, *numbers: Number) -> bool:
    is_exact = all(number.wrapped is False and not is_wide(number.raw) for number in numbers)
    return lanes.target.is_avx2 and is_exact and any(is_varying(number.raw) for number in numbers)


def _is_signed_half(number: Number) -> bool:
    """Says whether a number's upper half only repeats its sign."""
    return number.low >= -_HALF_WIDTH and number.high < _HALF_WIDTH


def _is_unsigned_half(number: Number) -> bool:
    return number.low >= 0 and number.high <= _LOW_HALF


def _as_halves(lanes: Lanes, whole: ir.Value) -> ir.Value:
    return lanes.bitcast(whole, ir.VectorType(I32, 2 * lanes.width))


def _product_32(lanes: Lanes, left: Number, right: Number) -> ir.Value:
    if not _would_gain(lanes, left, right) or any(_is_near_a_power_of_two(factor) for factor in (left, right)):
        return lanes.binary("*", left.raw, right.raw)
    factors = lanes.integers(left.raw, right.raw)
    if right.low == right.high == QUARTER_ONES and left.low >= 0 and left.high < 1 << 16:
        return bit_operations.in_each_quarter(lanes, factors[0])
    if _is_signed_half(left) and _is_signed_half(right):
        return lanes.call(avx2.PRODUCT_OF_HALVES, lanes.varying, *factors, is_pure=True)
    # Cutting a factor to its lower half changes nothing, but shows LLVM that it can leave the upper one out.
    cut = (lanes.binary("&", one.raw, _LOW_HALF) if _is_unsigned_half(one) else one.raw for one in (left, right))
    return lanes.binary("*", *cut)


def _is_near_a_power_of_two(number: Number) -> bool:
    """Says whether this is a constant that LLVM multiplies by with a shift, and perhaps a sum."""
    return isinstance(number.raw, int) and any((number.raw + step).bit_count() == 1 for step in (-1, 0, 1))


def _quotient_32(lanes: Lanes, top: Number, bottom: Number) -> ir.Value | None:
    """Compiles `top // bottom` if single floats can divide them exactly, which on any CPU is quicker than doubles.

    The upper half of `top` is 0 or -1. It is divided by 1, and so gives the upper half of the result.
    """
    fit = max(-top.low, top.high, bottom.high) < _EXACT_IN_SINGLES and bottom.low >= 0
    if not (fit and (is_varying(top.raw) or is_varying(bottom.raw))):
        return None
    singles = ir.VectorType(F32, 2 * lanes.width)
    wholes = lanes.integers(top.raw, lanes.binary("|", bottom.raw, 1 << _HALF_BITS))
    ratio = lanes.operate("fdiv", *(lanes.sitofp(_as_halves(lanes, whole), singles) for whole in wholes))
    ratio = ratio if top.low >= 0 else lanes.intrinsic("floor", ratio)
    result = lanes.bitcast(lanes.fptosi(ratio, ir.VectorType(I32, 2 * lanes.width)), lanes.varying)
    return lanes.emit(result.type, f"freeze {result.typed}")  # a lane that is off may divide by 0


def _shifted_right_32(lanes: Lanes, number: Number, places: Number) -> ir.Value:
    if _would_gain(lanes, number, places):
        whole, by = lanes.integers(number.raw, places.raw)
        if number.low >= 0:
            return lanes.select(lanes.within(by, 64), lanes.operate("lshr", whole, by), 0)
        if _is_signed_half(number) and isinstance(places.raw, int) and 0 <= places.raw < _HALF_BITS:
            by = _as_halves(lanes, lanes.vector(places.raw << _HALF_BITS | places.raw))
            return lanes.bitcast(lanes.operate("ashr", _as_halves(lanes, whole), by), lanes.varying)
    return lanes.binary(">>", number.raw, places.raw)
