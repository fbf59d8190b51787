"""Finds what `owner.name` means, by Python's rules."""

import difflib
import inspect
from dataclasses import dataclass
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType

from simcards.compiler import kinds, overrides
from simcards.compiler.constants import attribute_key
from simcards.compiler.context import Context
from simcards.compiler.memory import Row, Seats, Struct
from simcards.compiler.values import Either, Fleeting, Runtime, Value, Word, is_constant, noun_of
from simcards.model.fields import Field, layout

_ABSENT = object()
_METHODS_OF_COLLECTIONS = ("get", "index", "count", "keys", "values", "items")


@dataclass(frozen=True, eq=False)
class Parent(Runtime):
    """`super()`."""

    struct: Struct
    after: type


@dataclass(frozen=True, eq=False)
class Method(Fleeting):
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
        return kinds.split(context, owner, lambda case: attribute(context, case, name))
    if is_constant(owner) and owner is not None:
        return _of_constant(context, owner, name)
    overrides.refuse_any(context, owner, "__getattribute__")
    if isinstance(owner, tuple) and name in getattr(owner, "_fields", ()):
        return getattr(owner, name)
    if _has_method(owner, name):
        return Method(owner, name)
    if isinstance(owner, tuple) and type(owner) is not tuple:
        return _of_class(context, owner, type(owner).__mro__[:-2], name)
    context.refuse(f"a rule cannot use `.{name}` on {noun_of(owner)}")


def _has_method(owner: Value, name: str) -> bool:
    is_collection = isinstance(owner, tuple | list | dict | Row | Seats)
    if overrides.has(owner, name):
        return False
    return is_collection and name in _METHODS_OF_COLLECTIONS and name not in getattr(owner, "_fields", ())


def _of_constant(context: Context, owner: object, name: str) -> Value:
    constants, place = context.program.constants, context.program.place
    constants.reads.note_attribute(owner, name, place)
    if isinstance(owner, ModuleType) and name in vars(owner):
        constants.note_reader((id(vars(owner)), name), place, place)
        return vars(owner)[name]
    constants.note_reader(attribute_key(name), place, place)
    stored = inspect.getattr_static(owner, name, _ABSENT)
    if stored is _ABSENT and not hasattr(type(owner), "__getattr__") and not isinstance(owner, ModuleType):
        context.refuse(f"{getattr(owner, '__name__', type(owner).__name__)} has no `{name}`")
    if stored is _ABSENT and isinstance(owner, ModuleType) and "__getattr__" not in vars(owner):
        near = difflib.get_close_matches(name, vars(owner), n=1)
        context.fail(f"{owner.__name__} has no `{name}`" + "".join(f"; did you mean `{word}`?" for word in near))
    runs_code = hasattr(stored, "__get__") and not isinstance(stored, FunctionType | BuiltinFunctionType)
    if stored is _ABSENT or (runs_code and type(owner).__module__ != "builtins"):
        return context.compute(getattr, owner, name)
    return getattr(owner, name)


def _of_struct(context: Context, struct: Struct, name: str) -> Value:
    if struct.kind.__getattribute__ is not object.__getattribute__:
        context.refuse("a game cannot have its own `__getattribute__`")
    if name in struct.known:
        return kinds.when_set(context, struct.known[name], name)
    if name in layout(struct.kind).fields:
        return struct.get(context, name)
    return _of_class(context, struct, struct.kind.__mro__, name)


def _of_class(context: Context, instance: Value, bases: tuple[type, ...], name: str) -> Value:
    """An attribute that an instance gets from the first of these classes that has it."""
    kind = instance.kind if isinstance(instance, Struct) else type(instance)
    if context.program.game_place is not None:
        context.program.constants.reads.note_attribute(kind, name, context.program.place)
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


def has_attribute(struct: Struct, name: str) -> bool:
    return name in struct.known or hasattr(struct.kind, name)
