"""Which attributes a game's methods use, found without running them."""

from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _members(owner: type, name: str) -> Iterator[object]:
    """Every class's own version, since a method may call that of its parent."""
    for base in owner.__mro__:
        member = vars(base).get(name)
        yield member.fget if isinstance(member, property) else member


def _globals_used(function: FunctionType) -> list[object]:
    """The module-level objects that it names, directly or as attributes of a module."""
    names = set(_names_in(function.__code__))
    found = [function.__globals__[name] for name in names if name in function.__globals__]
    modules = [value for value in found if isinstance(value, ModuleType)]
    return found + [vars(module)[name] for module in modules for name in names if name in vars(module)]


def functions_reached(owner: type, *methods: str) -> list[FunctionType]:
    """These methods of a class, and every method and function that they may call."""
    waiting, reached = [member for name in methods for member in _members(owner, name)], list[FunctionType]()
    while waiting:
        function = waiting.pop()
        if isinstance(function, FunctionType) and function not in reached:
            reached.append(function)
            waiting += _globals_used(function)
            waiting += [member for name in _names_in(function.__code__) for member in _members(owner, name)]
    return reached


def names_used(function: FunctionType) -> set[str]:
    """Of attributes and of module-level objects."""
    return set(_names_in(function.__code__))


def uses(function: FunctionType, value: object) -> bool:
    """Whether it names this very module-level object."""
    return any(used is value for used in _globals_used(function))
