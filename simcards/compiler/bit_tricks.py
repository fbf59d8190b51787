"""Instructions for the sets of `model.bits`. Here every int64 is read as 64 members, whatever its sign."""

from collections.abc import Callable
from functools import partial

from simcards.compiler import ir
from simcards.compiler.lanes import I1, I8, I16, I64, Lanes, Operand, is_varying

_BYTE_ONES = 0x0101_0101_0101_0101
_BYTE_TOPS = _BYTE_ONES << 7
_BYTE_PREFIXES = 0xFF7F_3F1F_0F07_0301  # byte j has its lowest j + 1 bits
_LANES_A_TURN = 8  # of the loop that applies a scalar instruction to each lane


def count(lanes: Lanes, members: Operand) -> ir.Value:
    return lanes.intrinsic("ctpop", lanes.integer(members))


def position(lanes: Lanes, members: Operand) -> ir.Value:
    return lanes.intrinsic("cttz", lanes.integer(members), I1(False))


def highest(lanes: Lanes, members: Operand) -> ir.Value:
    zeros = lanes.intrinsic("ctlz", lanes.integer(members), I1(False))
    return lanes.binary("<<", 1, lanes.binary("-", 63, zeros))


def _in_parts(lanes: Lanes, part: ir.Type, value: Operand, operation: Callable[[ir.Value], ir.Value]) -> ir.Value:
    """An operation on each 8-bit or 16-bit part of an int64."""
    whole = lanes.integer(value)
    parts = ir.VectorType(part, 64 // part.width * (lanes.width if is_varying(whole) else 1))
    return lanes.builder.bitcast(operation(lanes.builder.bitcast(whole, parts)), whole.type)


def fill_quarters(lanes: Lanes, members: Operand) -> ir.Value:
    def fill(quarters: ir.Value) -> ir.Value:
        return lanes.builder.sext(lanes.builder.icmp_unsigned("!=", quarters, quarters.type(None)), quarters.type)

    return _in_parts(lanes, I16, members, fill)


def count_parts(lanes: Lanes, part: ir.Type, members: Operand) -> ir.Value:
    return _in_parts(lanes, part, members, partial(lanes.intrinsic, "ctpop"))


def nth(lanes: Lanes, members: Operand, index: Operand) -> ir.Value:
    """There must be such a member."""
    if isinstance(members, int) and not members & members + 1:  # the lowest so many bits
        return _bit(lanes, index)
    members, index = lanes.integers(members, index)
    if not lanes.target.fast_pdep:
        return _nth_by_counting(lanes, members, index)
    deposit, bit = partial(lanes.call, "llvm.x86.bmi.pdep.64", I64), _bit(lanes, index)
    if is_varying(members):
        return lanes.lane_by_lane(deposit, bit, members, batch=_LANES_A_TURN)
    return deposit(bit, members)


def _nth_by_counting(lanes: Lanes, members: ir.Value, index: ir.Value) -> ir.Value:
    """Finds the member's byte, and then its bit, each by eight comparisons in one subtraction.

    Byte j of `margins` is 128 + index - (the members up to byte j), so its top bit is set if the member lies beyond.
    """
    op = lanes.binary

    def byte_at(value: ir.Value, place: ir.Value) -> ir.Value:
        return op("&", lanes.intrinsic("fshr", value, value, place), 0xFF)

    raised = op("|", index, 128)
    margins = op("*", op("-", raised, count_parts(lanes, I8, members)), _BYTE_ONES)
    skipped = op("<<", count(lanes, op("&", margins, _BYTE_TOPS)), 3)
    raised = byte_at(op("|", op("<<", margins, 8), raised), skipped)
    prefixes = op("&", op("*", byte_at(members, skipped), _BYTE_ONES), _BYTE_PREFIXES)
    margins = op("-", op("*", raised, _BYTE_ONES), count_parts(lanes, I8, prefixes))
    return _bit(lanes, op("+", skipped, count(lanes, op("&", margins, _BYTE_TOPS))))


def _bit(lanes: Lanes, place: Operand) -> ir.Value:
    """`1 << place % 64`, as a rotation, which needs no check on the place."""
    return lanes.intrinsic("fshl", *lanes.integers(1, 1, place))
