"""Which attributes a game's methods use, found without running them."""

import dis
from collections.abc import Callable, Iterator
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType


def _codes(code: CodeType) -> Iterator[CodeType]:
    """Gives a function's own code, and that of its comprehensions and lambdas."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _members(owner: type, name: str) -> Iterator[object]:
    """Gives every class's own version, since a method may call that of its parent."""
    for base in owner.__mro__:
        member = vars(base).get(name)
        yield member.fget if isinstance(member, property) else member


@lru_cache(maxsize=4096)
def _paths_from_globals(code: CodeType) -> list[list[str]]:
    """Gives each global name that it loads, with the attributes that follow: `sc.cards` gives ["sc", "cards"]."""
    paths, in_path = list[list[str]](), False
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL":
            paths.append([step.argval])
            in_path = True
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and in_path:
            paths[-1].append(step.argval)
        elif step.opname != "EXTENDED_ARG":
            in_path = False
    return paths


def globals_used(function: FunctionType) -> dict[str, object]:
    """Gives the module-level objects that it names, directly or as attributes of a module, by the last part of the
    name."""
    found = {}
    for code in _codes(function.__code__):
        for path in _paths_from_globals(code):
            scope = function.__globals__
            for name in path:
                found[name] = value = scope.get(name)
                if not isinstance(value, ModuleType):
                    break
                scope = vars(value)
    return found


def functions_reached(owner: type, *starts: str | Callable[..., object]) -> list[FunctionType]:
    """Gives these functions, or methods of a class by name, and every method and function that they may call."""
    waiting, reached = list[object](), list[FunctionType]()
    for start in starts:
        waiting += _members(owner, start) if isinstance(start, str) else [start]
    while waiting:
        function = waiting.pop()
        if isinstance(function, FunctionType) and function not in reached:
            reached.append(function)
            waiting += globals_used(function).values()
            waiting += [member for name in sorted(names_used(function)) for member in _members(owner, name)]
    return reached


def names_used(function: FunctionType) -> set[str]:
    """Gives the names of the attributes and module-level objects that a function uses."""
    return {name for code in _codes(function.__code__) for name in code.co_names}


def _words_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, tuple | list | set | frozenset | dict):
        for member in value.items() if isinstance(value, dict) else value:
            yield from _words_in(member)


def words_used(owner: type, *starts: str) -> set[str]:
    """Gives the constant words of these methods of a class, and of all that they may call."""
    words = set[str]()
    for function in functions_reached(owner, *starts):
        constants = [code.co_consts for code in _codes(function.__code__)]
        words.update(
            word for word in _words_in([constants, list(globals_used(function).values())]) if word != function.__doc__
        )
    return words
