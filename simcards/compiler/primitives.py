"""Machine code for the functions marked `@primitive`: the bit tricks, and the engine's access to raw memory."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from llvmlite import ir

from simcards.compiler import unsafe
from simcards.compiler.lanes import I1, I8, I16, I32, I64, POINTER, Lanes, is_varying, mangled
from simcards.compiler.memory import Record, Scratch
from simcards.model import bits
from simcards.model.fields import layout

_BYTE_ONES = 0x0101_0101_0101_0101
_BYTE_TOPS = _BYTE_ONES << 7


def _count(lanes: Lanes, members: Any) -> ir.Value:
    return lanes.intrinsic("ctpop", lanes.integer(members))


def _position(lanes: Lanes, members: Any) -> ir.Value:
    return lanes.intrinsic("cttz", lanes.integer(members), I1(False))


def _highest(lanes: Lanes, members: Any) -> ir.Value:
    zeros = lanes.intrinsic("ctlz", lanes.integer(members), I1(False))
    return lanes.binary("<<", 1, lanes.binary("-", 63, zeros))


def _in_parts(lanes: Lanes, part: ir.IntType, value: Any, operation: Callable[[ir.Value], ir.Value]) -> ir.Value:
    """An operation on each 8-bit or 16-bit part of a word."""
    value = lanes.integer(value)
    parts = ir.VectorType(part, 64 // part.width * (lanes.width if is_varying(value) else 1))
    return lanes.builder.bitcast(operation(lanes.builder.bitcast(value, parts)), value.type)


def _fill_quarters(lanes: Lanes, members: Any) -> ir.Value:
    build = lanes.builder
    return _in_parts(lanes, I16, members, lambda q: build.sext(build.icmp_unsigned("!=", q, q.type(None)), q.type))


def _count_parts(part: ir.IntType, lanes: Lanes, members: Any) -> ir.Value:
    return _in_parts(lanes, part, members, partial(lanes.intrinsic, "ctpop"))


def _nth(lanes: Lanes, members: Any, index: Any) -> ir.Value:
    if isinstance(members, int) and not members & members + 1:  # the lowest so many bits
        return _bit(lanes, index)
    members, index = lanes.integers(members, index)
    if not lanes.target.fast_pdep:
        return _nth_by_counting(lanes, members, index)
    deposit, bit = partial(lanes.call, "llvm.x86.bmi.pdep.64", I64), _bit(lanes, index)
    return lanes.lane_by_lane(deposit, bit, members, batch=8) if is_varying(members) else deposit(bit, members)


def _nth_by_counting(lanes: Lanes, members: ir.Value, index: ir.Value) -> ir.Value:
    """Finds the member's byte, and then its bit, each by eight comparisons in one subtraction.

    Byte j of `margins` is 128 + index - (the members up to byte j), so its top bit is set if the member lies beyond.
    """
    op = lanes.binary

    def byte_at(word: ir.Value, place: ir.Value) -> ir.Value:
        return op("&", lanes.intrinsic("fshr", word, word, place), 0xFF)

    raised = op("|", index, 128)
    margins = op("*", op("-", raised, _count_parts(I8, lanes, members)), _BYTE_ONES)
    skipped = op("<<", _count(lanes, op("&", margins, _BYTE_TOPS)), 3)
    raised = byte_at(op("|", op("<<", margins, 8), raised), skipped)
    prefixes = op("&", op("*", byte_at(members, skipped), _BYTE_ONES), 0xFF7F_3F1F_0F07_0301)
    margins = op("-", op("*", raised, _BYTE_ONES), _count_parts(I8, lanes, prefixes))
    return _bit(lanes, op("+", skipped, _count(lanes, op("&", margins, _BYTE_TOPS))))


def _bit(lanes: Lanes, place: ir.Value) -> ir.Value:
    """`1 << place % 64`, as a rotation, which needs no check on the place."""
    return lanes.intrinsic("fshl", *lanes.integers(1, 1, place))


def _lane(lanes: Lanes) -> Any:
    return lanes.varying([I64(lane) for lane in range(lanes.width)]) if lanes.width > 1 else 0


def _anywhere(lanes: Lanes, condition: Any) -> ir.Value:
    return lanes.anywhere(lanes.both(lanes.mask, lanes.truth(condition)))


def _lanes_with(lanes: Lanes, condition: Any) -> ir.Value:
    flags = lanes.spread(lanes.flag(lanes.both(lanes.mask, lanes.truth(condition))))
    return _count(lanes, lanes.builder.zext(lanes.builder.bitcast(flags, ir.IntType(lanes.width)), I64))


def _load(lanes: Lanes, address: Any) -> ir.Value:
    return lanes.builder.load_atomic(lanes.builder.inttoptr(address, POINTER), "monotonic", 8, typ=I64)


def _store(lanes: Lanes, address: Any, index: Any, value: Any, *, adjacent: bool = False) -> None:
    build, value = lanes.builder, lanes.spread(lanes.integer(value))
    place = lanes.binary("+", address, lanes.binary("*", index, 8))
    if lanes.width == 1:
        with build.if_then(lanes.flag(lanes.mask)):
            build.store(value, build.inttoptr(place, POINTER))
        return
    if adjacent:
        name, pointers = "store", build.inttoptr(build.extract_element(place, I32(0)), POINTER)
    else:
        name, pointers = "scatter", build.inttoptr(lanes.spread(place), ir.VectorType(POINTER, lanes.width))
    name = f"llvm.masked.{name}.{mangled(value.type)}.{mangled(pointers.type)}"
    lanes.call(name, ir.VoidType(), value, pointers, I32(8), lanes.spread(lanes.flag(lanes.mask)))


def _call(lanes: Lanes, address: Any, *records: Any) -> ir.Value:
    signature = ir.FunctionType(I64, [POINTER] * len(records))
    build, result = lanes.builder, lanes.local(I64)
    build.store(I64(0), result)
    with build.if_then(lanes.flag(lanes.mask)):
        build.store(build.call(build.inttoptr(address, signature.as_pointer()), [r.base for r in records]), result)
    return build.load(result, typ=I64)


def _run(lanes: Lanes, routine: Any, *records: Any) -> None:
    with lanes.builder.if_then(lanes.anywhere(lanes.mask)):
        lanes.call(routine.__name__, I64, *(record.base for record in records), lanes.function.args[-1])


def _scratch(lanes: Lanes, record: Record) -> Record:
    memory = lanes.local(ir.ArrayType(lanes.varying, layout(record.kind).size))
    return replace(record, base=memory, scratch=Scratch(lanes.mask))


_EMITTERS: dict[Any, Callable[..., Any]] = {
    bits.count: _count,
    bits.position: _position,
    bits.highest: _highest,
    bits.nth: _nth,
    bits.fill_quarters: _fill_quarters,
    bits.count_quarters: partial(_count_parts, I16),
    unsafe.lane: _lane,
    unsafe.width: lambda lanes: lanes.width,
    unsafe.anywhere: _anywhere,
    unsafe.lanes_with: _lanes_with,
    unsafe.load: _load,
    unsafe.store: _store,
    unsafe.store_adjacent: partial(_store, adjacent=True),
    unsafe.call: _call,
    unsafe.run: _run,
    unsafe.scratch: _scratch,
    unsafe.single: lambda lanes, like, at: replace(like, base=lanes.builder.inttoptr(at, POINTER), uniform=True),
    unsafe.view_of: lambda lanes, game, deaf: game.seen_by_bot(lanes.truth(deaf)),
    unsafe.for_players: lambda lanes, game, players: game.for_players(players),
    unsafe.given: lambda lanes, game, name, value: game.knowing(**{name: value}),
}


def emit(lanes: Lanes, function: Any, arguments: list[Any]) -> Any:
    if function.__module__ == bits.__name__ and all(isinstance(value, int) and value >= 0 for value in arguments):
        return function(*arguments)
    return _EMITTERS[function](lanes, *arguments)
