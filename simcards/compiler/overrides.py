"""Honours the operators that a subclass of `int`, `str`, `tuple`, `dict` and the like defines for itself.

The rest of the compiler knows only what the plain types do. So each operation asks here first, and the subclass's own
method is written out in place, or else the line is refused.
"""

import collections
import enum
import functools
from collections.abc import Mapping
from types import FunctionType

from simcards.compiler.context import Context
from simcards.compiler.values import ANYTHING, Either, Number, Value, plain

_PLAIN = (int, str, bytes, tuple, list, dict, set, frozenset, collections.deque)
_UNDERSTOOD = {*_PLAIN, object, bool, enum.Enum, enum.Flag, enum.IntFlag, enum.IntEnum, enum.StrEnum, enum.ReprEnum}
_UNDERSTOOD |= {collections.Counter, collections.defaultdict, collections.OrderedDict}
_ARITHMETIC = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "//": "floordiv",
    "%": "mod",
    "/": "truediv",
    "**": "pow",
    "@": "matmul",
    "<<": "lshift",
    ">>": "rshift",
    "&": "and",
    "|": "or",
    "^": "xor",
}
_METHODS_BY_SIGN = {  # of the left operand, and of the right
    **{sign: (f"__{name}__", f"__r{name}__") for sign, name in _ARITHMETIC.items()},
    "==": ("__eq__", "__eq__"),
    "!=": ("__ne__", "__ne__"),
    "<": ("__lt__", "__gt__"),
    ">": ("__gt__", "__lt__"),
    "<=": ("__le__", "__ge__"),
    ">=": ("__ge__", "__le__"),
}
_HARMLESS = {  # these only make, copy or show a value
    *("__new__", "__init__", "__init_subclass__", "__class_getitem__", "__new_member__", "__annotate_func__"),
    *("__repr__", "__str__", "__format__", "__dir__", "__getnewargs__", "__reduce__", "__reduce_ex__"),
    *("__copy__", "__deepcopy__", "__replace__", "__getstate__", "__setstate__"),
}
_OF_FLAGS = [getattr(enum.Flag, name) for name in ("__or__", "__and__", "__xor__", "__invert__")]  # copied to each
ITEMS = ("__iter__", "__len__", "__getitem__", "__reversed__")


@functools.lru_cache(maxsize=1024)
def _own_methods(kind: type) -> Mapping[str, object]:
    if kind in _UNDERSTOOD or not issubclass(kind, _PLAIN):
        return {}
    found = {}
    for base in reversed(kind.__mro__):
        for name, member in vars(base).items():
            found[name] = None if base in _UNDERSTOOD or any(member is known for known in _OF_FLAGS) else member
    return {name: member for name, member in found.items() if callable(member) and name not in _HARMLESS}


def has(value: Value, *names: str) -> bool:
    """Whether a value's class has its own method of one of these names, or with no names, any operator of its own."""
    own = _own_methods(type(value))  # type: ignore[arg-type]
    return any(name in own for name in names) if names else any(name.startswith("__") for name in own)


def refuse_any(context: Context, value: Value, *names: str) -> None:
    """For an operation that is compiled only as the plain type does it. With no names, every operator counts."""
    if isinstance(value, Either):
        for case in value.cases:
            refuse_any(context, case.value, *names)
    for name in _own_methods(type(value)):  # type: ignore[arg-type]
        if name in names or (not names and name.startswith("__")):
            cause = f"`{type(value).__name__}` has its own `{name}`, which cannot be compiled here"
            context.refuse(f"{cause}; use a plain value, and a function in place of that method")


def refuse_as_key(context: Context, key: Value) -> None:
    """For the keys of dictionaries and the members of sets, which are compiled without their hashes."""
    refuse_any(context, key, "__eq__", "__hash__")
    if isinstance(key, Either):
        for case in key.cases:
            refuse_as_key(context, case.value)
    elif isinstance(key, tuple):
        for member in plain(key):
            refuse_as_key(context, member)


def call(context: Context, name: str, owner: Value, *arguments: Value) -> Value:
    """What the owner's own method gives, or ANYTHING if it has none of that name."""
    method = _own_methods(type(owner)).get(name)  # type: ignore[arg-type]
    if method is None:
        return ANYTHING
    if isinstance(method, FunctionType):
        result = context.inline(context, method, [owner, *arguments], {})
        outcomes = [case.value for case in result.cases] if isinstance(result, Either) else [result]
        if not any(outcome is NotImplemented for outcome in outcomes):
            return result
    refuse_any(context, owner, name)
    raise AssertionError(name)


def operate(context: Context, sign: str, left: Value, right: Value) -> Value:
    """An operator or comparison by either side's own method, or ANYTHING if the plain types' rules hold."""
    if isinstance(left, Either) or isinstance(right, Either):  # each case comes here by itself
        return ANYTHING
    forward, reflected = _METHODS_BY_SIGN[sign]
    is_comparison = sign not in _ARITHMETIC
    if not has(right, reflected) or (type(left) is type(right) and (is_comparison or has(left, forward))):
        return call(context, forward, left, right)
    is_number = isinstance(left, Number) or type(left) is int
    if (is_number or type(left) is tuple) and isinstance(right, tuple):  # the right side surely has the say
        return call(context, reflected, right, left)
    if not has(left, forward) or isinstance(right, type(left)):
        refuse_any(context, right, reflected)
    return call(context, forward, left, right)
