"""Looks a value up in a row, a tuple or a dictionary, by an index or key that may be known only at run time."""

import operator
from array import array
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from types import MappingProxyType

from simcards.compiler import flow, ir, overrides, shapes
from simcards.compiler.comparisons import equal
from simcards.compiler.context import Context
from simcards.compiler.lanes import I64, INT64_MAX, INT64_MIN, Flag, Operand, is_varying
from simcards.compiler.memory import OUT_OF_RANGE, Row, by_bits, checked_index
from simcards.compiler.operators import on_cases
from simcards.compiler.values import (
    ANYTHING,
    ListOfValues,
    NoResult,
    Number,
    Value,
    as_list,
    as_number,
    is_constant,
    noun_of,
    plain,
)

_SEQUENCES = (tuple, list, str, bytes, range, array, deque)
_PLAIN_GETTERS = [kind.__getitem__ for kind in _SEQUENCES]
_LONGEST_RANGE = 1 << 20  # that is written out as a table
_SHORT = 16  # items; up to so many are chosen among without touching memory
_LANES_A_TURN = 8  # of the loop that loads for each lane


def subscript(context: Context, items: Value, index: Value) -> Value:
    """`items[index]`."""
    if isinstance(items, Row) and not isinstance(index, slice):
        return items.read(context, items.checked_index(context, index))
    if isinstance(items, tuple | list) and isinstance(index, int) and type(items).__getitem__ in _PLAIN_GETTERS:
        try:
            return items[index]
        except IndexError:
            context.fail(OUT_OF_RANGE)
    if is_constant(items) and is_constant(index):
        if type(items) is defaultdict and isinstance(index, Hashable) and index not in items:
            return _missing_key(context, items, index)
        return context.compute(operator.getitem, items, index)
    if (result := overrides.call(context, "__getitem__", items, index)) is not ANYTHING:
        return result
    if isinstance(items, tuple):
        items = plain(items)
    result = on_cases(context, lambda *operands: subscript(context, *operands), items, index)
    if result is not ANYTHING:
        return result
    if isinstance(items, dict | MappingProxyType):
        return by_key(context, items, index, lambda: _missing_key(context, items, index))
    if isinstance(items, tuple | ListOfValues) and isinstance(index, slice):
        places = context.compute(operator.getitem, range(len(items)), index)
        assert isinstance(places, range)
        members = [items[place] for place in places]
        return tuple(members) if isinstance(items, tuple) else as_list(members)
    if isinstance(items, Number | NoResult) or items is None:
        context.fail(f"only a row, a tuple or a dictionary can be indexed, and this is {noun_of(items)}")
    is_too_long = isinstance(items, range) and items[_LONGEST_RANGE:]
    if not isinstance(items, _SEQUENCES) or type(items).__getitem__ not in _PLAIN_GETTERS or is_too_long:
        context.refuse("only a row, a tuple or a dictionary can be indexed by a value of the game")
    overrides.refuse_any(context, items, *overrides.ITEMS, "__bool__")
    if not items:
        context.fail(OUT_OF_RANGE)
    return look_up(context, tuple(items), checked_index(context, index, as_number(len(items))).raw)


def _missing_key(context: Context, items: Value, key: Value) -> Value:
    if (result := overrides.call(context, "__missing__", items, key)) is not ANYTHING:
        return result
    if isinstance(items, Counter):
        return 0
    if factory := getattr(items, "default_factory", None):
        context.program.constants.note_growth(items)
        return context.compute(factory)
    context.fail("the dictionary has no such key")


def by_key(context: Context, items: Mapping[object, Value], key: Value, missing: Callable[[], Value]) -> Value:
    """What a dictionary holds under a key, or else `missing()`."""
    if type(items).__getitem__ not in (dict.__getitem__, MappingProxyType.__getitem__):
        context.refuse("only a plain dictionary can be indexed by a value of the game")
    overrides.refuse_any(context, items, "items")
    overrides.refuse_as_key(context, (key, *(candidate for candidate, _ in items.items())))
    found: Flag = False
    value: Value = ANYTHING
    for candidate, member in items.items():
        context.count_steps()
        matches = equal(context, key, candidate)
        if matches is True:
            return member
        if matches is not False:
            found, value = context.lanes.either(found, matches), flow.select(context, matches, member, value)
    return flow.conditional(context, {}, found, lambda: value, missing)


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
    columns = zip(*(shapes.numbers_of(item, shape) for item in items), strict=True)
    return shapes.build(shape, iter([_load_column(context, column, index) for column in columns]))


def _load_column(context: Context, numbers: Sequence[int], index: ir.Value) -> Operand:
    if len(set(numbers)) == 1:
        return numbers[0]
    loaded = _load(context, numbers, index)
    return context.lanes.truth(loaded) if isinstance(numbers[0], bool) else loaded


def _load(context: Context, numbers: Sequence[int], index: ir.Value) -> ir.Value:
    lanes = context.lanes
    table = lanes.function.module.table(array("q", numbers).tobytes())

    def load(place: Operand) -> ir.Value:
        return lanes.builder.load(lanes.address(table, place), typ=I64)

    safe = lanes.select(lanes.within(index, len(numbers)), index, 0)
    if lanes.target.is_avx2 and is_varying(safe):
        return lanes.on_scalar_units(load, safe)
    return lanes.lane_by_lane(load, safe, batch=min(_LANES_A_TURN, lanes.width)) if is_varying(safe) else load(safe)
