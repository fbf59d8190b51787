"""Quicker instructions for numbers that are known to be small or not negative.

AVX2 multiplies, finds the lesser of two numbers and shifts with a sign only in the 32-bit halves of a lane. On whole
lanes each of those takes several instructions.
"""

from simcards.compiler import avx2, bit_tricks, ir
from simcards.compiler.lanes import I32, Lanes, is_varying
from simcards.compiler.values import Number
from simcards.model.bits import QUARTER_ONES

_HALF_BITS = 32
_EXACT_IN_SINGLES = 1 << 23
_LOW_HALF = (1 << _HALF_BITS) - 1


def _would_gain(lanes: Lanes, *numbers: Number) -> bool:
    is_exact = all(number.wrapped is False for number in numbers)
    return lanes.target.is_avx2 and is_exact and any(is_varying(number.raw) for number in numbers)


def _is_signed_half(number: Number) -> bool:
    """Its upper half then only repeats its sign."""
    return number.low >= -(1 << _HALF_BITS - 1) and number.high < 1 << _HALF_BITS - 1


def _is_unsigned_half(number: Number) -> bool:
    return number.low >= 0 and number.high <= _LOW_HALF


def _as_halves(lanes: Lanes, whole: ir.Value) -> ir.Value:
    return lanes.builder.bitcast(whole, ir.VectorType(I32, 2 * lanes.width))


def product(lanes: Lanes, left: Number, right: Number) -> ir.Value:
    if not _would_gain(lanes, left, right) or any(_is_near_a_power_of_two(factor) for factor in (left, right)):
        return lanes.binary("*", left.raw, right.raw)
    factors = lanes.integers(left.raw, right.raw)
    if right.low == right.high == QUARTER_ONES and left.low >= 0 and left.high < 1 << 16:
        return bit_tricks.in_each_quarter(lanes, factors[0])
    if _is_signed_half(left) and _is_signed_half(right):
        return lanes.builder.call(avx2.PRODUCT_OF_HALVES, lanes.varying, factors, is_pure=True)
    # Cutting a factor to its lower half changes nothing, but shows LLVM that it can leave the upper one out.
    cut = (lanes.binary("&", one.raw, _LOW_HALF) if _is_unsigned_half(one) else one.raw for one in (left, right))
    return lanes.binary("*", *cut)


def _is_near_a_power_of_two(number: Number) -> bool:
    """LLVM multiplies by such a constant with a shift, and perhaps a sum."""
    return isinstance(number.raw, int) and any((number.raw + step).bit_count() == 1 for step in (-1, 0, 1))


def quotient(lanes: Lanes, top: Number, bottom: Number) -> ir.Value | None:
    """`top // bottom`, if single floats can divide them exactly. On any CPU that is quicker than with doubles.

    The upper half of `top` is 0 or -1. It is divided by 1, and so gives the upper half of the result.
    """
    fit = max(-top.low, top.high, bottom.high) < _EXACT_IN_SINGLES and bottom.low >= 0
    if not (fit and (is_varying(top.raw) or is_varying(bottom.raw))):
        return None
    build, singles = lanes.builder, ir.VectorType(ir.FloatType(), 2 * lanes.width)
    wholes = lanes.integers(top.raw, lanes.binary("|", bottom.raw, 1 << _HALF_BITS))
    ratio = build.fdiv(*(build.sitofp(_as_halves(lanes, whole), singles) for whole in wholes))
    ratio = ratio if top.low >= 0 else lanes.intrinsic("floor", ratio)
    result = build.bitcast(build.fptosi(ratio, ir.VectorType(I32, 2 * lanes.width)), lanes.varying)
    return build.emit(result.type, f"freeze {result.typed}")  # a lane that is off may divide by 0


def shifted_right(lanes: Lanes, number: Number, places: Number) -> ir.Value:
    if _would_gain(lanes, number, places):
        build, (whole, by) = lanes.builder, lanes.integers(number.raw, places.raw)
        if number.low >= 0:
            return lanes.select(lanes.within(by, 64), build.lshr(whole, by), 0)
        if _is_signed_half(number) and isinstance(places.raw, int) and 0 <= places.raw < _HALF_BITS:
            by = _as_halves(lanes, lanes.spread(lanes.integer(places.raw << _HALF_BITS | places.raw)))
            return build.bitcast(build.ashr(_as_halves(lanes, whole), by), lanes.varying)
    return lanes.binary(">>", number.raw, places.raw)


def extreme(lanes: Lanes, which: str, first: Number, second: Number) -> ir.Value:
    """`min` or `max`, as `which` says."""
    wholes = lanes.integers(first.raw, second.raw)
    if not (_would_gain(lanes, first, second) and _is_signed_half(first) and _is_signed_half(second)):
        return lanes.intrinsic(f"s{which}", *wholes)
    chosen = lanes.intrinsic(f"s{which}", *(_as_halves(lanes, whole) for whole in wholes))
    return lanes.builder.bitcast(chosen, lanes.varying)
