"""Looks a value up in a tuple or a dictionary, by an index or key that is known only at run time."""

from array import array
from collections.abc import Sequence

from llvmlite import ir

from simcards.compiler import flow, shapes
from simcards.compiler.context import Context
from simcards.compiler.lanes import I8, I64, INT64_MAX, INT64_MIN, POINTER, Operand, is_varying
from simcards.compiler.memory import by_bits
from simcards.compiler.shapes import Blank, Leaf
from simcards.compiler.values import Number, Value, is_constant

_SHORT = 16  # items; up to so many are chosen among without touching memory
_LANES_A_TURN = 8  # of the loop that loads for each lane


def look_up(context: Context, items: Sequence[Value], index: Operand) -> Value:
    """`items[index]`, for an index that is in range in the lanes that are on."""
    if isinstance(index, int):
        return items[min(max(index, 0), len(items) - 1)]
    if len(items) <= _SHORT or not is_constant(tuple(items)):
        context.count_steps(len(items))
        return by_bits(context.lanes, list(items), index, lambda *choice: flow.select(context, *choice))
    if {int}.issuperset(map(type, items)):
        numbers: Sequence[int] = items  # type: ignore[assignment]
        low, high = min(numbers), max(numbers)
        if low >= INT64_MIN and high <= INT64_MAX:
            return Number(_load(context, numbers, index), low, high)
    shape = flow.common_shape(context, *map(shapes.shape_of, items))
    context.count_steps(sum(1 for _ in shapes.forms_in(shape)))
    columns = zip(*(shapes.leaves_of(item, shape, int) for item in items), strict=True)
    return shapes.build(shape, iter([_load_column(context, column, index) for column in columns]))


def _load_column(context: Context, column: Sequence[Leaf], index: ir.Value) -> Operand:
    numbers = [leaf.zero if isinstance(leaf, Blank) else leaf for leaf in column]
    if len(set(numbers)) == 1:
        return numbers[0]
    loaded = _load(context, numbers, index)
    return context.lanes.truth(loaded) if isinstance(numbers[0], bool) else loaded


def _load(context: Context, numbers: Sequence[int], index: ir.Value) -> ir.Value:
    lanes, table = context.lanes, _in_memory(context, numbers)

    def load(place: ir.Value) -> ir.Value:
        return lanes.builder.load(lanes.address(lanes.builder.bitcast(table, POINTER), place), typ=I64)

    safe = lanes.select(lanes.within(index, len(numbers)), index, 0)
    return lanes.lane_by_lane(load, safe, batch=min(_LANES_A_TURN, lanes.width)) if is_varying(safe) else load(safe)


def _in_memory(context: Context, numbers: Sequence[int]) -> ir.GlobalVariable:
    """One copy of a table for the whole kernel."""
    data, tables = array("q", numbers).tobytes(), context.program.tables
    if data not in tables:
        kind = ir.ArrayType(I8, len(data))
        table = tables[data] = ir.GlobalVariable(context.lanes.function.module, kind, f"table{len(tables)}")
        table.initializer = kind(bytearray(data))
        table.global_constant, table.linkage, table.align = True, "private", 8
    return tables[data]
