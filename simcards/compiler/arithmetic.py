"""Python's arithmetic on numbers that are known only at run time.

Each number carries limits, from which most checks can be seen to be needless. Where a plugin's result might not fit in
64 bits it also carries a flag, and that draws a complaint only if the lost bits come to matter.
"""

import operator
from dataclasses import replace

from simcards.compiler import halves
from simcards.compiler.context import Context
from simcards.compiler.lanes import EXACT_IN_DOUBLES, INT64_MAX, INT64_MIN, Flag, Lanes, Operand, is_varying
from simcards.compiler.values import Number, as_number
from simcards.model.fields import MAX_SEATS

TOO_LARGE = "a number here does not fit in 64 bits"
_HALF_WIDTH = 1 << 31  # no product of two numbers within this can overflow
_RING = {"+": operator.add, "-": operator.sub, "*": operator.mul}

Limits = tuple[int, int]


def exact(context: Context, number: Number) -> Number:
    """The number, for a use in which all its bits matter."""
    if number.wrapped is False:
        return number
    if isinstance(number.raw, int) and not context.checked:  # our own constants past 64 bits are meant to wrap
        return as_number(number.raw)
    context.forbid(number.wrapped, TOO_LARGE)
    return Number(number.raw, number.low, number.high)


def all_bits(context: Context, number: Number) -> Number:
    """The number, for a use that needs only its bits, so that the 64th may be among them."""
    lanes = context.lanes
    if number.unsigned is False or not context.checked:
        return exact(context, number)
    context.forbid(lanes.both(number.wrapped, lanes.negation(number.unsigned)), TOO_LARGE)
    return Number(number.raw)


def _is_unsigned(lanes: Lanes, number: Number) -> Flag:
    """Where Python's value is `raw` read without a sign."""
    if number.wrapped is True:
        return number.unsigned
    has_no_sign = number.low >= 0 or lanes.compare(">=", number.raw, 0)
    return lanes.either(number.unsigned, lanes.both(lanes.negation(number.wrapped), has_no_sign))


def binary(context: Context, sign: str, left: Number, right: Number) -> Number:
    result = _binary(context, sign, left, right)
    if sign not in ("&", "|", "^"):
        return result
    lanes = context.lanes
    if result.wrapped is not False and result.right_bits == 64:
        sides = _is_unsigned(lanes, left), _is_unsigned(lanes, right)
        result = replace(result, unsigned=lanes.either(*sides) if sign == "&" else lanes.both(*sides))
    if left.is_enum_flag or right.is_enum_flag:
        if result.low < 0:
            cause = "an `IntFlag` is combined with a negative number here; apply `int` to it first"
            context.forbid(lanes.compare("<", result.raw, 0), cause)
        result = replace(result, is_enum_flag=True)
    return result


def _binary(context: Context, sign: str, left: Number, right: Number) -> Number:
    if not context.exact:
        left, right = exact(context, left), exact(context, right)
    if sign in ("//", "%"):
        return _divide(context, sign, left, exact(context, right))
    if sign in ("<<", ">>"):
        places = exact(context, right)
        if context.checked and places.low < 0:
            context.forbid(context.lanes.compare("<", places.raw, 0), "negative shift count")
        places = replace(places, low=max(places.low, 0), high=max(places.high, 0))
        return _shift_left(context, left, places) if sign == "<<" else _shift_right(context.lanes, left, places)
    if sign == "&":
        return _with_factors(context.lanes, _intersect(context.lanes, left, right), left, right)
    raw = halves.product(context.lanes, left, right) if sign == "*" else context.lanes.binary(sign, left.raw, right.raw)
    if sign in ("|", "^"):
        return _inherit(context.lanes, Number(raw, *_bit_limits(left, right)), left, right)
    corners = [_RING[sign](one, other) for one in (left.low, left.high) for other in (right.low, right.high)]
    limits = min(corners), max(corners)
    if _fits(limits) or not context.exact:
        return _inherit(context.lanes, _unchecked(raw, limits), left, right)
    overflows = _overflows(context.lanes, sign, left, right, raw)
    return _inherit(context.lanes, _clipped(raw, limits, overflows), left, right)


def _fits(limits: Limits) -> bool:
    return limits[0] >= INT64_MIN and limits[1] <= INT64_MAX


def _unchecked(raw: Operand, limits: Limits) -> Number:
    return Number(raw, *limits) if _fits(limits) else Number(raw)


def _clipped(raw: Operand, limits: Limits, overflows: Flag) -> Number:
    low, high = (min(max(limit, INT64_MIN), INT64_MAX) for limit in limits)
    return Number(raw, low, high, overflows)


def _inherit(lanes: Lanes, result: Number, *operands: Number) -> Number:
    """For operations whose low bits depend only on the low bits of their operands."""
    for operand in operands:
        if operand.wrapped is not False:
            wrapped = lanes.either(result.wrapped, operand.wrapped)
            result = replace(result, wrapped=wrapped, right_bits=min(result.right_bits, operand.right_bits))
    return result


def _bit_limits(left: Number, right: Number) -> Limits:
    """Limits that hold for `&`, `|` and `^` alike."""
    low = min(left.low, right.low)
    bits = max(max(left.high, right.high, 0).bit_length(), (~low).bit_length() if low < 0 else 0)
    return -(1 << bits) if low < 0 else 0, (1 << bits) - 1


def _overflows(lanes: Lanes, sign: str, left: Number, right: Number, raw: Operand) -> Flag:
    if sign != "-" and left.low == left.high:
        left, right = right, left
    if sign == "*":
        return _product_overflows(lanes, left, right)
    if right.low == right.high:
        step = right.low if sign == "+" else -right.low
        if step > 0:
            return lanes.compare(">", left.raw, INT64_MAX - step)
        return lanes.compare("<", left.raw, INT64_MIN - step)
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
    """`&`. An operand that is exact and not negative clears the bits that the other has lost."""
    raw = lanes.binary("&", left.raw, right.raw)
    masks = [side for side in (left, right) if side.wrapped is False and side.low >= 0]
    limits = (0, min(mask.high for mask in masks)) if masks else _bit_limits(left, right)
    if left.wrapped is False and right.wrapped is False:
        sizes = (mask.raw.bit_count() if isinstance(mask.raw, int) else mask.most_members for mask in masks)
        return Number(raw, *limits, most_members=min(sizes, default=64))
    right_bits = min(side.right_bits for side in (left, right) if side.wrapped is not False)
    if masks and limits[1].bit_length() <= right_bits:
        return Number(raw, *limits)
    wrapped = lanes.either(left.wrapped, right.wrapped)
    for side in (left, right):
        if side.wrapped is not True and right_bits > 0:
            clears = lanes.both(lanes.negation(side.wrapped), lanes.within(side.raw, 1 << min(right_bits, 63)))
            wrapped = lanes.both(wrapped, lanes.negation(clears))
    return Number(raw, *limits, wrapped, right_bits)


def _with_factors(lanes: Lanes, both: Number, left: Number, right: Number) -> Number:
    """Keeps track of whole bytes through `&`, which makes counting the cards of a suit quicker."""
    for one, other in ((left, right), (right, left)):
        if one.factors:
            return replace(both, factors=(lanes.binary("&", one.factors[0], other.raw), one.factors[1]))
    return both


def _shift_left(context: Context, number: Number, places: Number) -> Number:
    lanes = context.lanes
    raw = lanes.binary("<<", number.raw, places.raw)
    corners = [end << min(count, 64) for end in (number.low, number.high) for count in (places.low, places.high)]
    limits = min(corners), max(corners)
    if _fits(limits) or not context.exact:
        return _inherit(lanes, _unchecked(raw, limits), number)
    if number.low == number.high > 0:
        overflows = lanes.compare(">", places.raw, 63 - number.low.bit_length())
        fills_top_bit = number.wrapped is False and lanes.compare("==", places.raw, 64 - number.low.bit_length())
        return _inherit(lanes, replace(_clipped(raw, limits, overflows), unsigned=fills_top_bit), number)
    overflows = lanes.compare("!=", lanes.binary(">>", raw, places.raw), number.raw)
    return _inherit(lanes, _clipped(raw, limits, overflows), number)


def _shift_right(lanes: Lanes, number: Number, places: Number) -> Number:
    corners = [end >> min(count, 64) for end in (number.low, number.high) for count in (places.low, places.high)]
    raw = halves.shifted_right(lanes, number, places)
    if number.wrapped is False:
        return Number(raw, min(corners), max(corners))
    return Number(raw, min(corners), max(corners), number.wrapped, max(number.right_bits - places.high, 0))


def _divide(context: Context, sign: str, top: Number, bottom: Number) -> Number:
    lanes = context.lanes
    if isinstance(bottom.raw, int) and bottom.raw > 0 and bottom.raw.bit_count() == 1:
        if sign == "%":
            return _intersect(lanes, top, as_number(bottom.raw - 1))
        return _shift_right(lanes, top, as_number(bottom.raw.bit_length() - 1))
    top = exact(context, top)
    if context.checked and bottom.low <= 0 <= bottom.high:
        context.require(lanes.truth(bottom.raw), "division by zero")
    reach = max(-top.low, top.high)
    small = not context.exact or max(reach, -bottom.low, bottom.high) < EXACT_IN_DOUBLES
    if sign == "%":
        return Number(_remainder(lanes, top, bottom, small=small), min(bottom.low + 1, 0), max(bottom.high - 1, 0))
    raw = halves.quotient(lanes, top, bottom) or lanes.floor_divide(top.raw, bottom.raw, small=small)
    if bottom.low >= 0:
        divisor = max(bottom.low, 1)
        return Number(raw, min(top.low // divisor, 0), max(top.high // divisor, 0))
    if reach <= INT64_MAX or not context.exact:
        return _unchecked(raw, (-reach, reach))
    return Number(raw, wrapped=lanes.both(lanes.compare("==", top.raw, INT64_MIN), lanes.compare("==", bottom.raw, -1)))


def _remainder(lanes: Lanes, top: Number, bottom: Number, *, small: bool) -> Operand:
    """Counting round the seats, as in `(seat + 1) % players`, seldom needs a division."""
    is_shared_by_lanes = lanes.width > 1 and not is_varying(top.raw)
    if is_shared_by_lanes or not 1 <= bottom.low <= bottom.high <= MAX_SEATS:
        return lanes.remainder(top.raw, bottom.raw, small=small)
    is_past = lanes.compare(">=", top.raw, bottom.raw)
    near = lanes.select(is_past, lanes.binary("-", top.raw, bottom.raw), top.raw)
    if top.low >= 0 and top.high < 2 * bottom.low:
        return near
    is_far = lanes.negation(lanes.within(near, bottom.raw))
    return lanes.mostly(near, is_far, lambda: lanes.remainder(top.raw, bottom.raw, small=small))


def extreme(context: Context, which: str, first: Number, second: Number) -> Number:
    """`min` or `max`, as `which` says."""
    lanes, choose = context.lanes, min if which == "min" else max
    first, second = exact(context, first), exact(context, second)
    raw = halves.extreme(lanes, which, first, second)
    limits = choose(first.low, second.low), choose(first.high, second.high)
    return Number(raw, *limits, is_enum_flag=first.is_enum_flag or second.is_enum_flag)


def magnitude(context: Context, number: Number) -> Number:
    """`abs`."""
    lanes, number = context.lanes, exact(context, number)
    if number.low >= 0:
        return number
    raw = lanes.intrinsic("smax", *lanes.integers(number.raw, lanes.binary("-", 0, number.raw)))
    limits = 0, max(-number.low, number.high)
    if _fits(limits) or not context.exact:
        return _unchecked(raw, limits)
    return _clipped(raw, limits, lanes.compare("<", raw, 0))
