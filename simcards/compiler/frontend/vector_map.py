"""Intrinsics that change the number of lanes within a routine.

`each_with` is a vector map: it works on several members of a set at once, even on the scalar path. `in_each_lane`
scalarises: it works on the games in lanes one at a time. Results pass between the two widths through a table.
"""

from collections.abc import Callable, Iterator
from types import FunctionType
from typing import TypeAlias, cast

from simcards.compiler.backend import bit_operations, ir
from simcards.compiler.backend.int128 import Wide, bits_of, is_wide
from simcards.compiler.backend.ir import I32, I64
from simcards.compiler.backend.simd import Lanes, Operand, is_varying
from simcards.compiler.frontend import coercion, loops
from simcards.compiler.frontend.context import Context
from simcards.compiler.frontend.if_conversion import JUMPS
from simcards.compiler.frontend.intrinsics import Result, intrinsic
from simcards.compiler.frontend.loops import Body
from simcards.compiler.frontend.values import Number, Value

Reader: TypeAlias = Callable[[ir.Value], Value]  # loads the value that has this index in a table


def _operands_in(result: Value) -> list[Operand]:
    """Lists what a table must keep of a number, or of tuples of them. Constants need no keeping."""
    if isinstance(result, tuple):
        return [operand for part in result for operand in _operands_in(part)]
    if isinstance(result, int):
        return []
    assert isinstance(result, Number) and result.wrapped is False
    return list(result.raw.halves) if is_wide(result.raw) else [result.raw]


def _loaded(lanes: Lanes, result: Value, cells: Iterator[ir.Value], kind: ir.Type = I64) -> Value:
    """Gives the result with what these addresses hold in place of its `_operands_in`."""
    if isinstance(result, tuple):
        return tuple([_loaded(lanes, part, cells) for part in result])
    if isinstance(result, Number):
        halves = [lanes.load(next(cells), kind) for _ in _operands_in(result)]
        return Number(Wide(*halves) if halves[1:] else halves[0], result.low, result.high)
    return result


def _without_lowest(lanes: Lanes, members: ir.Value) -> ir.Value:
    return lanes.binary("&", members, lanes.binary("-", members, 1))


def _next_members(lanes: Lanes, members: ir.Value) -> tuple[ir.Value, ir.Value]:
    """Gives one member in each lane, and the rest. Spare lanes repeat the first, and so do nothing new."""
    batch, first = lanes.varying(None), bit_operations.lowest(lanes, members)
    for lane in range(lanes.width):
        batch = lanes.insert_element(batch, members, I32(lane))
        members = _without_lowest(lanes, members)
    batch = bit_operations.lowest(lanes, batch)
    return lanes.integer(lanes.select(batch, batch, first)), members


def _map_over_members(context: Context, members: ir.Value, result_for: Callable[[Number], Value]) -> Reader:
    """Tabulates the results for all members, on the scalar path, with one member in each borrowed lane."""
    lanes = context.lanes
    rest, done = lanes.alloca(I64), lanes.alloca(I64)
    lanes.store(lanes.opaque(members), rest)
    lanes.store(I64(0), done)
    turn, test, after = lanes.new_block(), lanes.new_block(), lanes.new_block()
    # The loop has two ways in, so LLVM hoists nothing out of it. For a turn or two, that would only add spills.
    lanes.cbranch(lanes.flag(members), turn, test)
    lanes.start(turn)
    try:
        with lanes.switched_to(lanes.target.spare_lanes):
            batch, following = _next_members(lanes, lanes.load(rest, I64))
            result, first = result_for(Number(batch)), lanes.load(done, I64)
            tables = []
            for operand in _operands_in(result):
                tables.append(table := lanes.alloca(lanes.varying, bits_of(members) // lanes.width))
                lanes.store(lanes.vector(operand), lanes.address(table, first))
            lanes.store(following, rest)
            lanes.store(lanes.binary("+", first, lanes.width), done)
    finally:  # the loop must be closed even if its body is a dead end
        lanes.branch(test)
        lanes.start(test)
        lanes.cbranch(lanes.flag(lanes.load(rest, I64)), turn, after)
        lanes.start(after)
    return lambda row: _loaded(lanes, result, (lanes.address(table, row) for table in tables))


def _map_over_games(context: Context, members: Number, result_for: Callable[[Value], Value]) -> Callable[[Body], None]:
    """Tabulates the results for all members, with one game in each lane. Gives a loop over one lane's own results."""
    lanes = context.lanes
    rows_filled, totals = lanes.alloca(I64), lanes.alloca(lanes.varying)
    width, most_members = lanes.width, bits_of(members.raw)
    result: Value = None

    def cells(row: ir.Value) -> list[ir.Value]:
        columns = len(_operands_in(result))
        table = lanes.shared_local(most_members * columns)
        start = lanes.binary("+", lanes.binary("*", row, columns * width), lanes.lane_number)
        first = lanes.address(table, start)
        return [lanes.address(first, column * width) for column in range(columns)]

    def fill_row(member: Value) -> None:
        nonlocal result
        result, row = result_for(member), lanes.load(rows_filled, I64)
        for operand, cell in zip(_operands_in(result), cells(row), strict=True):
            lanes.store(lanes.vector(operand), cell)
        lanes.store(lanes.binary("+", row, 1), rows_filled)

    def in_one_lane(body: Body) -> None:
        total = lanes.load(lanes.address(totals, lanes.lane_number), I64)
        loops.count_to(context, body, total, lambda row: _loaded(lanes, result, iter(cells(row))), most_members)

    lanes.store(I64(0), rows_filled)
    lanes.store(lanes.spread(bit_operations.count(lanes, members.raw)), totals)
    loops.each_member(context, members, Body(dict.fromkeys(JUMPS, True), frozenset(), fill_row))
    return in_one_lane


@intrinsic
def each_with(
    context: Context, members: int, are_many: bool, rule: Callable[..., Result], *arguments: object
) -> Iterator[tuple[int, Result]]:
    """Gives `(member, rule(member, *arguments))` for each member, lowest first. A result is made of numbers and tuples.

    Where the members usually `are_many`, the rule may be run for all before the first is given. So it must change
    nothing but its own `sketch`. In lanes it always is, and the pairs can be gone through only by `in_each_lane`,
    before `each_with` is next called.
    """
    lanes, among = context.lanes, coercion.exact_number(context, members)

    def with_result(member: Value) -> Value:
        return member, context.inline(context, cast(FunctionType, rule), [member, *arguments], {})

    def on_scalar_path(body: Body) -> None:
        if is_wide(among.raw) or not (are_many and lanes.target.spare_lanes):
            loops.each_member(context, among, loops.mapped(body, with_result))
            return
        wanted = lanes.integer(lanes.select(lanes.mask, among.raw, 0))
        read = _map_over_members(context, wanted, with_result)
        loops.count_to(context, body, bit_operations.count(lanes, wanted), read, bits_of(wanted))

    loop = _map_over_games(context, among, with_result) if lanes.width > 1 else on_scalar_path
    return cast("Iterator[tuple[int, Result]]", loops.stream(context, loop))


def _spilled(lanes: Lanes, value: Value) -> Reader:
    """Stores what differs between the lanes, so that the value can be read by the number of a lane."""
    if type(value) is tuple:
        members = [_spilled(lanes, member) for member in value]
        return lambda lane: tuple(member(lane) for member in members)
    if not (isinstance(value, Number) and is_varying(value.raw)):
        return lambda lane: value
    cells = []
    for operand in _operands_in(value):
        cells.append(lanes.alloca(lanes.varying))
        lanes.store(lanes.vector(operand), cells[-1])
    return lambda lane: _loaded(lanes, value, (lanes.address(cell, lane) for cell in cells))


@intrinsic
def in_each_lane(context: Context, rule: Callable[..., int], *arguments: object) -> Number:
    """Gives `rule(*arguments)`, from the scalar path, in turn for each lane that is on. It can hold no run-time check.

    An argument that differs between lanes must be a number, a tuple of them, or what `each_with` gives.
    `intrinsics.lane` says whose turn it is.
    """
    lanes = context.lanes
    assert isinstance(rule, FunctionType)
    if lanes.width == 1:
        return cast(Number, context.inline(context, rule, arguments, {}))
    readers = [_spilled(lanes, argument) for argument in arguments]
    results = [lanes.alloca(lanes.varying) for _ in range(1 + context.program.is_wide)]  # for each half
    for cell in results:
        lanes.store(lanes.varying(None), cell)
    switched_on, before = lanes.zext(lanes.lane_bits(lanes.mask), I64), lanes.block
    turn, after = lanes.new_block(), lanes.new_block()
    lanes.cbranch(lanes.flag(switched_on), turn, after)
    lanes.start(turn)
    waiting = lanes.phi({before: switched_on})
    lane = bit_operations.position(lanes, waiting)
    with lanes.switched_to(1, lane):
        result = coercion.exact_number(context, context.inline(context, rule, [read(lane) for read in readers], {}))
    for operand, cell in zip(_operands_in(result), results, strict=False):
        lanes.store(lanes.integer(operand), lanes.address(cell, lane))
    rest = waiting.incoming[lanes.block] = _without_lowest(lanes, waiting)
    lanes.cbranch(lanes.flag(rest), turn, after)
    lanes.start(after)
    return cast(Number, _loaded(lanes, result, iter(results), lanes.varying))
