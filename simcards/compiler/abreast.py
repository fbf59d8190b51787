"""Lends the lanes of a vector to the scalar path, to work on several members of a set at once."""

from collections.abc import Callable, Iterator
from types import FunctionType
from typing import TypeVar

from simcards.compiler import bit_tricks, ir, iteration, kinds, singly
from simcards.compiler.bit_tricks import MOST_MEMBERS
from simcards.compiler.context import Context
from simcards.compiler.iteration import Body
from simcards.compiler.lanes import I32, I64, Lanes
from simcards.compiler.unsafe import compiled_only
from simcards.compiler.values import Number, Value, numbers_in, with_numbers
from simcards.model.fields import primitive

Result = TypeVar("Result")
Reader = Callable[[ir.Value], Value]  # gives the result of the member that has so many lower ones


@primitive
def each_with(
    members: int, are_many: bool, rule: Callable[..., Result], *arguments: object
) -> Iterator[tuple[int, Result]]:
    """`(member, rule(member, *arguments))` for each member, lowest first. A result is a number, or tuples of them.

    Where the members usually `are_many`, the rule may be run for all before the first is given. So it must change
    nothing but its own `sketch`. In lanes it always is, and the pairs can be gone through only by `in_each_lane`,
    before `each_with` is next called.
    """
    compiled_only()


def _next_members(lanes: Lanes, members: ir.Value) -> tuple[ir.Value, ir.Value]:
    """One in each lane, and the rest. Spare lanes repeat the first, and so do nothing that it would not."""
    batch, first = lanes.varying(None), lanes.binary("&", members, lanes.binary("-", 0, members))
    for lane in range(lanes.width):
        batch = lanes.builder.insert_element(batch, members, I32(lane))
        members = lanes.binary("&", members, lanes.binary("-", members, 1))
    batch = lanes.binary("&", batch, lanes.binary("-", 0, batch))
    return lanes.integer(lanes.select(batch, batch, first)), members


def _tabulated(lanes: Lanes, result: Value, first: ir.Value) -> Reader:
    """Stores a result for each of the members from number `first` on."""
    tables = []
    for number in numbers_in(result):
        tables.append(table := lanes.local(ir.ArrayType(lanes.varying, MOST_MEMBERS // lanes.width)))
        lanes.builder.store(lanes.spread(lanes.integer(number.raw)), lanes.address(table, first))
    return lambda row: with_numbers(result, (lanes.builder.load(lanes.address(one, row), typ=I64) for one in tables))


def _tabulate(context: Context, members: ir.Value, result_for: Callable[[Number], Value]) -> Reader:
    """Works out the results for all members."""
    scalar, build = context.lanes, context.lanes.builder
    rest, done = scalar.local(I64), scalar.local(I64)
    build.store(scalar.hidden(members), rest)
    build.store(I64(0), done)
    turn, test, after = build.append_basic_block(), ir.Block(scalar.function), ir.Block(scalar.function)
    # The loop has two ways in, so LLVM hoists nothing out of it. For a turn or two, that would only add spills.
    build.cbranch(scalar.flag(members), turn, test)
    build.position_at_end(turn)
    with context.switched_to(scalar.borrowing()) as lanes:
        batch, following = _next_members(lanes, build.load(rest, typ=I64))
        result, first = result_for(Number(batch)), build.load(done, typ=I64)
        read = _tabulated(lanes, result, first)
        build.store(following, rest)
        build.store(lanes.binary("+", first, lanes.width), done)
    build.branch(test)
    scalar.function.blocks += [test, after]
    build.position_at_end(test)
    build.cbranch(scalar.flag(build.load(rest, typ=I64)), turn, after)
    build.position_at_end(after)
    return read


def _each_with(context: Context, members: Value, are_many: bool, rule: FunctionType, *arguments: Value) -> Value:
    lanes, among = context.lanes, kinds.exact_number(context, members)

    def with_result(member: Value) -> Value:
        return member, context.inline(context, rule, [member, *arguments], {})

    if lanes.width > 1:
        return singly.tabulated(context, among, with_result)

    def one_by_one(body: Body) -> None:
        iteration.each_member(context, among, iteration.mapped(body, with_result))

    def abreast(body: Body) -> None:
        wanted = lanes.integer(lanes.select(lanes.mask, among.raw, 0))
        read, total = _tabulate(context, wanted, with_result), bit_tricks.count(lanes, wanted)
        iteration.run_loop(context, body, lambda turn: lanes.compare("<", turn, total), read, MOST_MEMBERS)

    return iteration.stream(context, abreast if are_many and lanes.target.spare_lanes else one_by_one)


EMITTERS: dict[object, Callable[..., Value]] = {each_with: _each_with}
