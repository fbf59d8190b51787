"""Lends the scalar path to the lanes, for work that is better done on one game at a time."""

from collections.abc import Callable
from types import FunctionType

from simcards.compiler import bit_tricks, flow, ir, iteration, kinds
from simcards.compiler.bit_tricks import MOST_MEMBERS
from simcards.compiler.context import Context
from simcards.compiler.iteration import Body
from simcards.compiler.lanes import I64, Lanes, is_varying
from simcards.compiler.unsafe import compiled_only
from simcards.compiler.values import Names, Number, Value, numbers_in, with_numbers
from simcards.model.fields import primitive

Reader = Callable[[ir.Value], Value]  # gives a value as it is in the lane of this number


@primitive
def in_each_lane(rule: Callable[..., int], *arguments: object) -> int:
    """`rule(*arguments)` on the scalar path, in turn for each lane that is on. It cannot complain.

    An argument that differs between lanes must be a number, a tuple of them, or what `each_with` gives.
    `unsafe.lane` says whose turn it is.
    """
    compiled_only()


def _laid_out(lanes: Lanes, value: Value) -> Reader:
    if isinstance(value, tuple) and type(value) is tuple:
        members = [_laid_out(lanes, member) for member in value]
        return lambda lane: tuple(member(lane) for member in members)
    if not (isinstance(value, Number) and is_varying(value.raw)):
        return lambda lane: value
    memory = lanes.local(lanes.varying)
    lanes.builder.store(lanes.integer(value.raw), memory)
    return lambda lane: Number(lanes.builder.load(lanes.address(memory, lane), typ=I64), value.low, value.high)


def _in_each_lane(context: Context, rule: FunctionType, *arguments: Value) -> Value:
    lanes, build = context.lanes, context.lanes.builder
    if lanes.width == 1:
        return context.inline(context, rule, arguments, {})
    readers, results = [_laid_out(lanes, argument) for argument in arguments], lanes.local(lanes.varying)
    build.store(lanes.varying(None), results)
    switched_on, before = build.zext(lanes.lane_bits(lanes.mask), I64), build.block
    turn, after = build.append_basic_block(), ir.Block(lanes.function)
    build.cbranch(lanes.flag(switched_on), turn, after)
    build.position_at_end(turn)
    waiting = build.phi(I64)
    lane = bit_tricks.position(lanes, waiting)
    with context.switched_to(lanes.only(lane)):
        result = kinds.exact_number(context, context.inline(context, rule, [read(lane) for read in readers], {}))
    build.store(lanes.integer(result.raw), lanes.address(results, lane))
    waiting.add_incoming(switched_on, before)
    waiting.add_incoming(rest := lanes.binary("&", waiting, lanes.binary("-", waiting, 1)), build.block)
    build.cbranch(lanes.flag(rest), turn, after)
    lanes.function.blocks.append(after)
    build.position_at_end(after)
    return Number(build.load(results, typ=lanes.varying), result.low, result.high)


def _cells(lanes: Lanes, width: int, row: ir.Value, result: Value) -> list[ir.Value]:
    """The addresses of the vectors in one row of the table for such results."""
    columns = len(numbers_in(result))
    table = lanes.shared_local(ir.ArrayType(ir.VectorType(I64, width), MOST_MEMBERS * columns))
    start = lanes.address(table, lanes.binary("+", lanes.binary("*", row, columns * width), lanes.lane_number))
    return [lanes.address(start, column * width) for column in range(columns)]


def tabulated(context: Context, members: Number, result_for: Callable[[Value], Value]) -> Value:
    """Works out a result for each member in all lanes at once. Gives an iterator over one lane's own results."""
    lanes, build = context.lanes, context.lanes.builder
    rows_filled, totals = lanes.local(I64), lanes.local(lanes.varying)
    result: Value = None

    def fill_row(member: Value) -> None:
        nonlocal result
        result, row = result_for(member), build.load(rows_filled, typ=I64)
        for number, cell in zip(numbers_in(result), _cells(lanes, lanes.width, row, result), strict=True):
            build.store(lanes.spread(lanes.integer(number.raw)), cell)
        build.store(lanes.binary("+", row, 1), rows_filled)

    def in_one_lane(body: Body) -> None:
        scalar = context.lanes
        total = build.load(scalar.address(totals, scalar.lane_number), typ=I64)

        def read(row: ir.Value) -> Value:
            return with_numbers(
                result, (build.load(cell, typ=I64) for cell in _cells(scalar, lanes.width, row, result))
            )

        iteration.run_loop(context, body, lambda row: scalar.compare("<", row, total), read, MOST_MEMBERS)

    build.store(I64(0), rows_filled)
    build.store(lanes.spread(bit_tricks.count(lanes, members.raw)), totals)
    names: Names = {}
    flow.go_on(names)
    iteration.each_member(context, members, Body(names, frozenset(), fill_row))
    return iteration.stream(context, in_one_lane)


EMITTERS: dict[object, Callable[..., Value]] = {in_each_lane: _in_each_lane}
