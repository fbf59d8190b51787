"""Finds out what plain Python code can reach, and whether any of that changes.

Compiled code takes everything outside the game's fields for constant. So one rule holds for the plain Python that runs
on its behalf: that code may change nothing that existed before it, and may use only libraries that are deterministic.
"""

import builtins
import contextlib
import dis
import functools
import itertools
import pickle
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from enum import Enum
from functools import partial
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import NamedTuple, TypeAlias

from simcards.compiler.frontend import source
from simcards.compiler.frontend.values import ATOMS
from simcards.model.game import Game

Fingerprint: TypeAlias = object  # equal only for objects that hold the same

_LIBRARIES = sys.stdlib_module_names | {"simcards", "numpy", "scipy", "polars", "pandas", "numba"}
_COMPUTING = (  # modules, with those inside them
    *("simcards", "builtins", "abc", "array", "bisect", "cmath", "collections", "contextlib", "copy", "dataclasses"),
    *("decimal", "enum", "fractions", "functools", "heapq", "itertools", "math", "numbers", "operator", "types"),
    *("typing", "statistics", "string", "re", "textwrap", "struct", "hashlib", "zlib", "thread", "logging"),
    *("warnings", "csv", "json", "tomllib", "reprlib", "scipy.special"),
)
_READING = ("io", "os", "posix", "nt", "posixpath", "ntpath", "genericpath", "pathlib", "numpy", "polars")  # files too
_EXCEPTIONS = {  # the names of what varies within those, or hides what it uses
    *("id", "hash", "input", "eval", "exec", "globals", "__import__", "os", "numpy"),
    *("urandom", "getrandom", "getpid", "getppid", "times", "getloadavg"),
}
_SAMPLING_METHODS = {"polars": {"sample", "shuffle"}, "statistics": {"samples"}}
_SEEDABLE = ("Random", "default_rng", "RandomState")
_ATTRIBUTE_OPCODES = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "STORE_ATTR", "DELETE_ATTR")
_LEAVES = {int, str, bytes, CodeType}
_LINKS = (  # the attributes by which Python's own objects refer to others
    *("__qualname__", "__func__", "__self__", "__code__", "__defaults__", "__kwdefaults__", "__closure__"),
    *("cell_contents", "func", "args", "keywords", "fget", "fset", "default_factory"),
)
_NOT_OPERATORS = {  # these only make, copy or show a value
    *("__new__", "__init__", "__init_subclass__", "__class_getitem__", "__new_member__", "__annotate_func__"),
    *("__repr__", "__str__", "__format__", "__dir__", "__getnewargs__", "__reduce__", "__reduce_ex__"),
    *("__copy__", "__deepcopy__", "__replace__", "__getstate__", "__setstate__"),
}
_CachedFunction = type(functools.cache(len))


def _module_of(thing: object) -> str:
    if isinstance(thing, ModuleType):
        return thing.__name__
    if isinstance(thing, FunctionType):
        return thing.__globals__.get("__name__", "?")
    return getattr(thing, "__module__", None) or type(thing).__module__


def is_from_library(thing: object) -> bool:
    """Says whether a function, class or module is Python's, ours or a well-known library's, and so not the user's."""
    return _module_of(thing).partition(".")[0] in _LIBRARIES


def is_random(thing: object) -> bool:
    """Says whether an object belongs to a library of random numbers."""
    return is_from_library(thing) and "random" in _module_of(thing)


def _lies_in(module: str, packages: Iterable[str]) -> bool:
    public = module.lstrip("_") + "."  # a module written in C has its public name after an underscore
    return any(public.startswith(f"{name}.") for name in packages)


def _may_vary(thing: object) -> bool:
    if isinstance(thing, Iterator) or is_random(thing):
        return True
    if not is_from_library(thing):
        return False
    is_listed = _lies_in(_module_of(thing), _COMPUTING + _READING)
    return not is_listed or getattr(thing, "__name__", None) in _EXCEPTIONS


def own_operator(kind: type) -> str | None:
    """Gives the name of an operator that a user's subclass of `int`, `tuple` or the like defines for itself."""
    if kind in ATOMS or not issubclass(kind, int | str | bytes | tuple | list | dict | set | frozenset | deque):
        return None
    for base in kind.__mro__:
        for name, member in () if is_from_library(base) else vars(base).items():
            is_copied = isinstance(member, FunctionType) and is_from_library(member)  # as each `IntFlag` gets `|`
            if name.startswith("__") and callable(member) and name not in _NOT_OPERATORS and not is_copied:
                return name
    return None


def is_cached_property(owner: object, name: str) -> bool:
    return isinstance(getattr(type(owner), name, None), functools.cached_property)


def _parts(thing: object) -> list[object]:
    """Lists what an object holds. What a cache has stored is left out, and so are the members of a class."""
    if type(thing) in ATOMS or isinstance(thing, Enum | type):
        return [repr(thing)]
    if is_random(thing) or _module_of(thing) == "logging":
        return []
    if isinstance(thing, ModuleType | FunctionType) and is_from_library(thing):
        return [thing.__name__, vars(thing).get("__wrapped__")]
    attributes = getattr(thing, "__dict__", {})
    parts = [
        member
        for name, member in attributes.items()
        if name not in ("__builtins__", "__loader__", "__spec__") and not is_cached_property(thing, name)
    ]
    if isinstance(thing, dict | MappingProxyType):
        parts += [*thing.keys(), *thing.values()]
    elif isinstance(thing, set | frozenset):
        parts += sorted(thing, key=repr)
    elif isinstance(thing, tuple | list | deque):
        parts += thing
    elif not attributes and not callable(thing):  # an array, say
        with contextlib.suppress(Exception):
            parts.append(pickle.dumps(thing))
    if type(thing) not in (tuple, list):
        for name in _LINKS if is_from_library(type(thing)) else getattr(thing, "__slots__", ()):
            with contextlib.suppress(AttributeError, ValueError):  # the second comes from an empty cell
                parts.append(getattr(thing, name))
    return parts


def fingerprint(thing: object, meet: Callable[[object], object] = id, path: tuple[int, ...] = ()) -> Fingerprint:
    """Copies all that an object holds into a form that can be compared. `meet` is told of each object on the way."""
    if type(thing) in _LEAVES:
        return thing
    if id(thing) in path:
        return path.index(id(thing))
    meet(thing)
    parts = _parts(thing)
    if not _LEAVES.issuperset(map(type, parts)):
        parts = [fingerprint(part, meet, (*path, id(thing))) for part in parts]
    return type(thing).__qualname__, parts


@functools.lru_cache(maxsize=1024)
def _instructions(code: CodeType) -> list[dis.Instruction]:
    """Gives the bytecode of a function and of the functions inside it, less the instructions that are only padding."""
    steps = itertools.chain.from_iterable(map(dis.get_instructions, source.nested_code(code)))
    return [step for step in steps if step.opname not in ("EXTENDED_ARG", "PUSH_NULL")]


def _is_watched_unnamed(name: str, member: object) -> bool:
    """Says whether code can use a member of a class without naming it, as an operator or through `setattr`."""
    if name.startswith("_") and name.endswith("_"):
        return isinstance(member, FunctionType) and name not in ("__hash__", "__annotate_func__")
    return not hasattr(member, "__get__") and not isinstance(member, ModuleType)


class _Variable(NamedTuple):
    name: str
    read: Callable[[], object]
    before: Fingerprint


class Snapshot:
    """The state that is reachable from an object.

    The search follows the user's code, and stops at libraries. Of a class it follows only those methods that are among
    the `attributes`, or that the code which it finds names.
    """

    def __init__(self, root: object, attributes: Iterable[str]) -> None:
        self.varying: list[str] = []  # the names of the clocks, random generators and the like that are in reach
        self.cache_clearers: list[Callable[[], object]] = []
        self.default_dicts: list[object] = []
        self.dicts: list[tuple[dict[object, object], int]] = []  # each plain one, which may be a memo, with its size
        self.places: dict[str, str] = {}  # the `file:line` at which the code first uses each name
        self._root, self._attributes = root, set(attributes)
        self._classes: dict[type, None] = {}  # an ordered set
        self._modules: set[str] = set()  # to which the things in reach belong
        self._met: dict[int, object] = {}
        self._variables: dict[Hashable, _Variable | None] = {}
        self._watch(None, "", lambda: root)
        while unwatched := self._unwatched_members():
            for kind, name in unwatched:
                self._watch(kind, name, partial(vars(kind).get, name))
        for thing in self._met.values():
            sampling = _SAMPLING_METHODS.get(_module_of(thing).partition(".")[0], ())
            self.varying += self._attributes.intersection(sampling)

    def changed(self) -> str | None:
        """Gives the name of a variable that holds something else than it did. The root's name is empty."""
        for name, read, before in filter(None, reversed(self._variables.values())):
            if fingerprint(read()) != before:
                return name
        return None

    def reads_outside(self, own_packages: Iterable[str]) -> bool:
        """Says whether the code reaches anything but these packages and the libraries that only compute."""
        allowed = *_COMPUTING, *own_packages
        return bool(self.varying) or not all(_lies_in(module, allowed) for module in self._modules)

    def undo_growth(self) -> list[object]:
        """Removes the entries that plain dictionaries have gained, and returns those dictionaries."""
        grown: list[object] = [table for table, size in self.dicts if len(table) > size]
        for table, size in self.dicts:
            while len(table) > size:
                table.popitem()
        return grown

    def _unwatched_members(self) -> list[tuple[type, str]]:
        members = itertools.product(self._classes, sorted(self._attributes))
        return [(kind, name) for kind, name in members if (id(kind), name) not in self._variables]

    def _watch(self, holder: object, name: str, read: Callable[[], object]) -> None:
        key = id(holder), name
        if key not in self._variables:
            self._variables[key] = None  # a function may lead back to itself
            self._variables[key] = _Variable(name, read, fingerprint(read(), self._meet))

    def _meet(self, thing: object) -> None:
        if type(thing) in ATOMS or id(thing) in self._met:
            return
        self._met[id(thing)] = thing
        if type(thing) in (tuple, list):
            return
        self._modules.add(_module_of(thing))
        if _may_vary(thing):
            self.varying.append(getattr(thing, "__name__", type(thing).__name__))
        elif isinstance(thing, _CachedFunction) and not is_from_library(thing):
            self.cache_clearers.append(thing.cache_clear)
        elif isinstance(thing, defaultdict):
            self.default_dicts.append(thing)
        elif type(thing) is dict:
            self.dicts.append((thing, len(thing)))
        elif isinstance(thing, FunctionType) and not is_from_library(thing):
            self._follow(thing)
        kind = thing if isinstance(thing, type) else type(thing)
        for base in kind.__mro__:
            if not is_from_library(base):
                self._classes[base] = None
                if thing is self._root or not issubclass(kind, Game):  # no rule makes a game, or operates on one
                    self._meet_members(thing, base)

    def _meet_members(self, thing: object, kind: type) -> None:
        for name, member in list(vars(kind).items()):
            if is_cached_property(thing, name):
                self.cache_clearers.append(partial(vars(thing).pop, name, None))
            elif _is_watched_unnamed(name, member):
                self._watch(kind, name, partial(vars(kind).get, name))

    def _follow(self, function: FunctionType) -> None:
        """Watches the variables that a function names. Of `module.name` it takes only that one member."""
        scope, module = function.__globals__, None
        for step, following in itertools.pairwise(_instructions(function.__code__)):
            name, holder, module = step.argval, module, None
            if not isinstance(name, str):
                continue
            self.places.setdefault(name, f"{function.__code__.co_filename}:{step.positions and step.positions.lineno}")
            if holder:
                read = partial(getattr, holder, name, None)
            elif step.opname.endswith("_GLOBAL"):
                read = partial(scope.get, name, vars(builtins).get(name))
            else:
                self._meet_name(function, step)
                continue
            seed = scope.get(following.argval, following.argval) if following.opname.startswith("LOAD_") else None
            if isinstance(value := read(), ModuleType) and following.opname in _ATTRIBUTE_OPCODES:
                module = value
                self._modules.add(value.__name__)
            elif not (name in _SEEDABLE and isinstance(seed, int)):
                self._watch(holder or scope, name, read)

    def _meet_name(self, function: FunctionType, step: dis.Instruction) -> None:
        if step.opname == "IMPORT_NAME":
            import_module = getattr(function, "__builtins__")["__import__"]  # noqa: B009  # a plugin has its own
            with contextlib.suppress(Exception):  # the call itself will meet the same error, if it gets there
                fingerprint(import_module(step.argval, function.__globals__, None, ("_",)), self._meet)
        elif step.opname in (*_ATTRIBUTE_OPCODES, "LOAD_CONST"):
            self._attributes.add(step.argval)
