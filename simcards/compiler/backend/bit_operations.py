"""Writes instructions for the sets of `model.bits`: population count, bit scans and select.

Here every int64 is read as 64 members, whatever its sign, and every wide number as 128.
"""

from collections.abc import Callable, Sequence
from functools import partial

from simcards.compiler.backend import ir
from simcards.compiler.backend.int128 import Wide, is_wide
from simcards.compiler.backend.ir import I1, I8, I16, I64
from simcards.compiler.backend.simd import LANES_A_TURN, Lanes, Operand, is_varying
from simcards.model.bits import FRACTION_BITS

_I128 = ir.IntType(128)
_BYTE_ONES = 0x0101_0101_0101_0101
_BYTE_TOPS = _BYTE_ONES << 7
_BYTE_PREFIXES = 0xFF7F_3F1F_0F07_0301  # byte j has its lowest j + 1 bits
_AVX2_BYTES, _AVX512_BYTES = 32, 64  # in a register


def count(lanes: Lanes, members: Operand) -> ir.Value:
    if is_wide(members):
        return lanes.binary("+", *(count(lanes, half) for half in members.halves))
    return lanes.intrinsic("ctpop", lanes.integer(members))


def count_in_bytes(lanes: Lanes, members: Operand, whole_bytes: Operand) -> ir.Value:
    """Counts `members & whole_bytes` on AVX2. Most of the work is on `members` alone, and can stay out of a loop."""
    counts = lanes.binary("&", count_parts(lanes, I8, members), whole_bytes)
    as_bytes, register = lanes.bitcast(counts, ir.VectorType(I8, 8 * lanes.width)), ir.VectorType(I8, _AVX2_BYTES)
    sums = []
    for first in range(0, 8 * lanes.width, _AVX2_BYTES):
        part = lanes.shuffle_vector(as_bytes, range(first, first + _AVX2_BYTES))
        sums.append(lanes.call("llvm.x86.avx2.psad.bw", ir.VectorType(I64, _AVX2_BYTES // 8), part, register(None)))
    return lanes.shuffle_vector(sums[0], range(lanes.width), sums[-1])  # one register or two


def in_each_quarter(lanes: Lanes, quarter: ir.Value) -> ir.Value:
    """Repeats the lowest 16 bits of each lane four times over."""
    places = [place // 4 * 4 for place in range(4 * lanes.width)]
    return _in_parts(lanes, I16, quarter, lambda parts: lanes.shuffle_vector(parts, places))


def lowest(lanes: Lanes, members: Operand) -> ir.Value:
    """Isolates the lowest member, in the form in which LLVM sees that the result is one bit."""
    return lanes.binary("&", members, lanes.binary("-", 0, members))


def position(lanes: Lanes, members: Operand) -> ir.Value:
    if is_wide(members):
        lower, upper = members.halves
        in_upper = lanes.binary("|", position(lanes, upper), 64)  # which is 64 for the empty set too
        return lanes.integer(lanes.select(lower, position(lanes, lower), in_upper))
    return lanes.intrinsic("cttz", lanes.integer(members), I1(False))


def _in_one_half(lanes: Lanes, is_upper: Operand, members: Wide, find: Callable[[Operand], ir.Value]) -> Wide:
    """Finds a member in just one half of a wide set."""
    lower, upper = members.halves
    member = find(lanes.select(is_upper, upper, lower))
    return Wide(lanes.select(is_upper, 0, member), lanes.select(is_upper, member, 0))


def highest(lanes: Lanes, members: Operand) -> ir.Value:
    if is_wide(members):
        return _in_one_half(lanes, lanes.truth(members.halves[1]), members, partial(highest, lanes))
    if lanes.target.is_avx2 and is_varying(members):
        return _highest_by_smearing(lanes, lanes.integer(members))
    zeros = lanes.intrinsic("ctlz", lanes.integer(members), I1(False))
    return lanes.binary("<<", 1, lanes.binary("-", 63, zeros))


def _highest_by_smearing(lanes: Lanes, members: ir.Value) -> ir.Value:
    for places in (1, 2, 4, 8, 16, 32):
        members = lanes.binary("|", members, lanes.shift("lshr", members, places))
    return lanes.binary("^", members, lanes.shift("lshr", members, 1))


def _in_parts(lanes: Lanes, part: ir.Type, value: Operand, operation: Callable[[ir.Value], ir.Value]) -> ir.Value:
    """Applies an operation to each 8-bit or 16-bit part of an int64."""
    whole = lanes.integer(value)
    parts = ir.VectorType(part, 64 // part.width * (lanes.width if is_varying(whole) else 1))
    return lanes.bitcast(operation(lanes.bitcast(whole, parts)), whole.type)


def fill_quarters(lanes: Lanes, members: Operand) -> ir.Value:
    def fill(quarters: ir.Value) -> ir.Value:
        return lanes.sext(lanes.compare("!=", quarters, quarters.type(None)), quarters.type)

    return _in_parts(lanes, I16, members, fill)


def count_parts(lanes: Lanes, part: ir.Type, members: Operand) -> ir.Value:
    return _in_parts(lanes, part, members, partial(lanes.intrinsic, "ctpop"))


def nth(lanes: Lanes, members: Operand, index: Operand) -> ir.Value:
    """Selects the member that has `index` lower ones, which must exist."""
    if is_wide(members):
        in_upper = lanes.binary("-", index, count(lanes, members.halves[0]))
        is_upper = lanes.compare(">=", in_upper, 0)
        in_half = lanes.select(is_upper, in_upper, index)
        return _in_one_half(lanes, is_upper, members, lambda half: nth(lanes, half, in_half))
    if isinstance(members, int) and not members & members + 1:  # the lowest so many bits
        return _bit(lanes, index)  # `position` of this folds away
    members, index = lanes.integers(members, index)
    if lanes.target.has_gfni and is_varying(members):
        return _nth_by_sieving(lanes, members, index)
    if not lanes.target.fast_pdep:
        return _nth_by_counting(lanes, members, index)
    deposit, bit = partial(lanes.call, "llvm.x86.bmi.pdep.64", I64), _bit(lanes, index)
    return (
        lanes.lane_by_lane(deposit, bit, members, batch=LANES_A_TURN) if is_varying(members) else deposit(bit, members)
    )


def share_of(lanes: Lanes, members: Operand, fraction: Operand) -> ir.Value:
    """Scales the number of members by a fraction, as in Lemire's multiply-and-shift mapping to a range."""
    op, number = lanes.binary, count(lanes, members)
    if not is_wide(members):
        return lanes.shift("lshr", op("*", fraction, number), FRACTION_BITS)
    odd_part = lanes.select(op("&", fraction, 1), op(">>", number, 1), 0)
    half_product = op("+", op("*", op(">>", fraction, 1), number), odd_part)  # the whole would need 65 bits
    return lanes.shift("lshr", half_product, FRACTION_BITS - 1)


def at_fraction(lanes: Lanes, members: Operand, fraction: Operand) -> ir.Value:
    """Gives the member that is so far through a set, which must not be empty. AVX2 is slow at every step of that."""
    if is_wide(members) or not (lanes.target.is_avx2 and lanes.target.fast_pdep and is_varying(members)):
        return nth(lanes, members, share_of(lanes, members, fraction))

    def in_one_lane(among: ir.Value, share: ir.Value) -> ir.Value:
        product = lanes.operate("mul", lanes.zext(share, _I128), lanes.zext(count(lanes, among), _I128))
        return nth(lanes, among, lanes.trunc(lanes.operate("lshr", product, _I128(64)), I64))

    return lanes.on_scalar_units(
        in_one_lane, *lanes.integers(members, lanes.binary("<<", fraction, 64 - FRACTION_BITS))
    )


def _nth_by_counting(lanes: Lanes, members: ir.Value, index: ir.Value) -> ir.Value:
    """Finds the member's byte, and then its bit, each by eight comparisons in one subtraction.

    This is Vigna's broadword select (2008), with the bytes counted by an instruction.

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


def _parities(lanes: Lanes, whole: ir.Value, chosen_bits: Sequence[int]) -> ir.Value:
    """Sets bit j of each byte to the parity of its `chosen_bits[j]`, by one instruction of GFNI."""
    size = 8 * lanes.width
    register, as_bytes = ir.VectorType(I8, _AVX512_BYTES), lanes.bitcast(whole, ir.VectorType(I8, size))
    matrix = register(list(reversed(chosen_bits)) * (_AVX512_BYTES // 8))
    insert = f"llvm.vector.insert.{as_bytes.type.mangled}.{register.mangled}"
    result = as_bytes.type(None)
    for first in range(0, size, _AVX512_BYTES):
        part = lanes.shuffle_vector(as_bytes, range(first, first + _AVX512_BYTES))
        part = lanes.call("llvm.x86.vgf2p8affineqb.512", register, part, matrix, I8(0))
        result = lanes.call(insert, result.type, result, part, I64(first))
    return lanes.bitcast(result, lanes.varying)


def _nth_by_sieving(lanes: Lanes, members: ir.Value, index: ir.Value) -> ir.Value:
    """Selects a member without leaving the vector registers.

    Each byte works out which of its own members is wanted, if any. Then each bit of that number sieves out every second
    member that is left.
    """
    op = lanes.binary
    as_bytes = ir.VectorType(I8, 8 * lanes.width)
    lower = op("<<", count_parts(lanes, I8, members), 8)
    wanted = op("*", op("+", index, op("-", 128, lower)), _BYTE_ONES)  # 128 + index - (the members in lower bytes)
    is_here = lanes.compare("<", lanes.bitcast(wanted, as_bytes), as_bytes([-128 + 8] * as_bytes.count))
    for bit in (1, 2, 4):
        is_odd = _parities(lanes, members, [(1 << place) - 1 for place in range(8)])
        members = op("&", members, op("^", op("^", is_odd, -1), _parities(lanes, wanted, [bit] * 8)))
    return lanes.bitcast(lanes.select(is_here, lanes.bitcast(members, as_bytes), as_bytes(None)), lanes.varying)


def _bit(lanes: Lanes, place: Operand) -> ir.Value:
    return lanes.shift("shl", 1, lanes.binary("&", place, 63))
