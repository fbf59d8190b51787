"""Compiles `owner.name` and `items[index]` by Python's rules.

An index or a key may be known only at run time.
"""

import difflib
import inspect
import operator
from array import array
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import BuiltinFunctionType, FunctionType, MappingProxyType, MethodDescriptorType, MethodType, ModuleType

from simcards.compiler.backend import ir
from simcards.compiler.backend.ir import I64
from simcards.compiler.backend.simd import INT64_MAX, INT64_MIN, LANES_A_TURN, Flag, Operand, is_varying
from simcards.compiler.frontend import coercion, if_conversion, shapes
from simcards.compiler.frontend.constant_folding import name_of
from simcards.compiler.frontend.context import Context
from simcards.compiler.frontend.operators import equal, on_cases
from simcards.compiler.frontend.purity import is_cached_property
from simcards.compiler.frontend.structs import OUT_OF_RANGE, Row, Seats, Struct, by_bits, checked_index
from simcards.compiler.frontend.values import (
    ANYTHING,
    Either,
    ListOfValues,
    Number,
    Runtime,
    Transient,
    Value,
    Word,
    as_list,
    as_number,
    is_constant,
    noun_of,
)
from simcards.model.fields import Field, layout

_ABSENT = object()
_METHODS_OF_COLLECTIONS = ("get", "index", "count", "keys", "values", "items")
_SEQUENCES = (tuple, list, str, bytes, range, array, deque)
_LONGEST_RANGE = 1 << 20  # that is written out as a table
_SHORT = 16  # items; up to so many are chosen among without touching memory


@dataclass(frozen=True, eq=False)
class Parent(Runtime):
    """The value of `super()`."""

    struct: Struct
    after: type


@dataclass(frozen=True, eq=False)
class Method(Transient):
    """A method of a row, or of a tuple, list or dictionary that holds values of the game."""

    owner: Value
    name: str


def attribute(context: Context, owner: Value, name: str) -> Value:
    if isinstance(owner, Struct):
        return _of_struct(context, owner, name)
    if isinstance(owner, Parent):
        bases = owner.struct.kind.__mro__
        return _of_class(context, owner.struct, bases[bases.index(owner.after) + 1 :], name)
    if isinstance(owner, Either) and all(_has_method(case.value, name) for case in owner.cases):
        return Method(owner, name)
    if isinstance(owner, Either | Word):
        return coercion.split(context, owner, lambda case: attribute(context, case, name))
    if is_constant(owner) and owner is not None:
        return _of_constant(context, owner, name)
    if isinstance(owner, tuple) and name in getattr(owner, "_fields", ()):
        return getattr(owner, name)
    if _has_method(owner, name):
        return Method(owner, name)
    if isinstance(owner, tuple) and type(owner) is not tuple:
        return _of_class(context, owner, type(owner).__mro__[:-2], name)
    context.refuse(f"a rule cannot use `.{name}` on {noun_of(owner)}")


def _has_method(owner: Value, name: str) -> bool:
    """Says whether this is a method of a plain collection, as against a named tuple's own method or field."""
    is_plain = isinstance(getattr(type(owner), name, None), MethodDescriptorType | None)
    return isinstance(owner, tuple | list | dict | Row | Seats) and name in _METHODS_OF_COLLECTIONS and is_plain


def _of_constant(context: Context, owner: object, name: str) -> Value:
    if isinstance(owner, ModuleType) and name in vars(owner):
        return vars(owner)[name]
    stored = inspect.getattr_static(owner, name, _ABSENT)
    if stored is _ABSENT and isinstance(owner, Iterator):
        context.refuse(f"a rule can only loop over an open file or other iterator; move the `.{name}` into a helper")
    if stored is _ABSENT and not hasattr(owner, "__getattr__"):
        advice = "".join(f"; did you mean `{word}`?" for word in difflib.get_close_matches(name, dir(owner), n=1))
        context.fail(f"{name_of(owner)} has no `{name}`{advice}")
    runs_code = hasattr(stored, "__get__") and not isinstance(stored, FunctionType | BuiltinFunctionType)
    if stored is _ABSENT or is_cached_property(owner, name) or (runs_code and type(owner).__module__ != "builtins"):
        return context.compute(getattr, owner, name)
    return getattr(owner, name)


def _of_struct(context: Context, struct: Struct, name: str) -> Value:
    if struct.kind.__getattribute__ is not object.__getattribute__:
        context.refuse("a game cannot have its own `__getattribute__`")
    if name in struct.known:
        return coercion.when_set(context, struct.known[name], name)
    if name in layout(struct.kind).fields:
        return struct.get(context, name)
    return _of_class(context, struct, struct.kind.__mro__, name)


def _of_class(context: Context, instance: Value, bases: tuple[type, ...], name: str) -> Value:
    """Finds the attribute that an instance gets from the first of these classes that has it."""
    kind = instance.kind if isinstance(instance, Struct) else type(instance)
    member = next((vars(base)[name] for base in bases if name in vars(base)), _ABSENT)
    if member is _ABSENT:
        context.refuse(f"{kind.__name__} has no `{name}`")
    if isinstance(member, FunctionType):
        return MethodType(member, instance)
    if isinstance(member, staticmethod):
        return member.__func__
    if isinstance(member, classmethod):
        return MethodType(member.__func__, kind)
    if type(member) is property and isinstance(member.fget, FunctionType):
        return context.inline(context, member.fget, [instance], {})
    if hasattr(member, "__get__") or isinstance(member, Field):
        context.refuse(f"a rule cannot use `{name}`, which is a {type(member).__name__}; use a method or a property")
    return member


def subscript(context: Context, items: Value, index: Value) -> Value:
    """Compiles `items[index]`."""
    if isinstance(items, Row) and not isinstance(index, slice):
        return items.read(context, items.checked_index(context, index))
    if isinstance(items, tuple | list) and isinstance(index, int):
        try:
            return items[index]
        except IndexError:
            context.fail(OUT_OF_RANGE)
    if is_constant(items) and is_constant(index):
        if isinstance(items, defaultdict) and isinstance(index, Hashable):
            return items[index] if index in items else _missing_key(context, items)
        return context.compute(operator.getitem, items, index)
    result = on_cases(context, lambda *operands: subscript(context, *operands), items, index)
    if result is not ANYTHING:
        return result
    if isinstance(items, dict | MappingProxyType):
        return by_key(context, items, index, lambda: _missing_key(context, items))
    if isinstance(items, tuple | ListOfValues) and isinstance(index, slice):
        context.compute(operator.getitem, (), index)  # as Python objects to some slices
        return items[index] if isinstance(items, tuple) else as_list(items[index])
    if isinstance(items, Number | None):
        context.fail(f"only a row, a tuple or a dictionary can be indexed, and this is {noun_of(items)}")
    is_too_long = isinstance(items, range) and items[_LONGEST_RANGE:]
    if not isinstance(items, _SEQUENCES) or is_too_long:
        context.refuse("only a row, a tuple or a dictionary can be indexed by a value of the game")
    if not items:
        context.fail(OUT_OF_RANGE)
    return look_up(context, tuple(items), checked_index(context, index, as_number(len(items))).raw)


def _missing_key(context: Context, items: Value) -> Value:
    if isinstance(items, Counter):
        return 0
    if factory := getattr(items, "default_factory", None):
        context.program.folder.note_growth(items)
        return context.compute(factory)
    context.fail("the dictionary has no such key")


def by_key(context: Context, items: Mapping[object, Value], key: Value, missing: Callable[[], Value]) -> Value:
    """Gives what a dictionary holds under a key, or else `missing()`."""
    found: Flag = False
    value: Value = ANYTHING
    for candidate in items:
        context.count_steps()
        member, matches = items[candidate], equal(context, key, candidate)
        if matches is True:
            return member
        if matches is not False:
            found, value = context.lanes.either(found, matches), if_conversion.select(context, matches, member, value)
    return if_conversion.conditional(context, {}, found, lambda: value, missing)


def look_up(context: Context, items: Sequence[Value], index: Operand) -> Value:
    """Compiles `items[index]`, for an index that is in range in the lanes that are on."""
    if isinstance(index, int):
        return items[min(max(index, 0), len(items) - 1)]
    if len(items) <= _SHORT or not is_constant(tuple(items)):
        context.count_steps(len(items))
        return by_bits(context.lanes, list(items), index, lambda *choice: if_conversion.select(context, *choice))
    if {int}.issuperset(map(type, items)):
        numbers: Sequence[int] = items  # type: ignore[assignment]
        low, high = min(numbers), max(numbers)
        if low >= INT64_MIN and high <= INT64_MAX:
            return Number(_load(context, numbers, index), low, high)
    shape = if_conversion.common_shape(context, *items)
    context.count_steps(sum(1 for _ in shapes.forms_in(shape)))
    columns = zip(*(shapes.numbers_of(item, shape) for item in items), strict=True)
    return shapes.build(shape, (_load_column(context, column, index) for column in columns))


def _load_column(context: Context, numbers: Sequence[int], index: ir.Value) -> Operand:
    if len(set(numbers)) == 1:
        return numbers[0]
    loaded = _load(context, numbers, index)
    return context.lanes.truth(loaded) if isinstance(numbers[0], bool) else loaded


def _load(context: Context, numbers: Sequence[int], index: ir.Value) -> ir.Value:
    lanes = context.lanes
    table = lanes.function.table(array("q", numbers).tobytes())

    def load(place: Operand) -> ir.Value:
        return lanes.load(lanes.address(table, place), I64)

    safe = lanes.select(lanes.within(index, len(numbers)), index, 0)
    if lanes.target.is_avx2 and is_varying(safe):
        return lanes.on_scalar_units(load, safe)
    return lanes.lane_by_lane(load, safe, batch=LANES_A_TURN) if is_varying(safe) else load(safe)
