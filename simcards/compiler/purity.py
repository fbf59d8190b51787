"""Tells whether a call may run once, while compiling, in place of every time that a game reaches it.

It may if it changes nothing that existed before it, and reads no clock and no source of chance. A `Survey` finds the
state that the call could reach, so that it can be compared before and after. `watching` hears the clock being read.
"""

import collections
import contextlib
import dis
import functools
import gc
import inspect
import pickle
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import TypeAlias

from simcards.compiler.values import ATOMS, plain

Fingerprint: TypeAlias = object  # equal only for objects that hold the same

_LIBRARIES = sys.stdlib_module_names | {"simcards", "numpy", "scipy", "polars", "pandas", "numba"}
_CALM_LIBRARIES = {"simcards", "builtins", "math", "itertools", "functools", "operator", "collections", "typing"}
_UNSTEADY_MODULES = {"time", "secrets"}
_UNSTEADY_NAMES = {
    *("urandom", "getrandom", "getpid", "getppid", "times", "getloadavg", "getrusage", "get_ident", "get_native_id"),
    *("uuid1", "uuid4", "id", "hash", "input", "SystemRandom", "datetime.now", "datetime.utcnow"),
    *("datetime.today", "date.today"),
}
_HARMLESS_IN_LIBRARIES = {"id", "hash", "get_ident"}  # libraries use these for their own bookkeeping
_UNSTEADY_BUILTINS = ("id", "hash", "input")
_HARMLESS_NAMES = {"sleep", "strptime"}
_WAYS_ROUND = {"getattr", "__import__", "eval", "exec", "globals", "vars"}
_USES_ATTRIBUTE = ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR", "DELETE_ATTR", "IMPORT_FROM")
_SEQUENCES = (list, collections.deque)
_CACHE_WRAPPER = type(functools.cache(len))


def _package(module: object) -> str:
    return module.partition(".")[0] if isinstance(module, str) else "builtins"


def is_from_library(thing: object) -> bool:
    """Whether a function, class or module is Python's, ours or a well-known library's, as against the user's."""
    if isinstance(thing, FunctionType):
        return _package(thing.__globals__.get("__name__", "?")) in _LIBRARIES
    return _package(thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", "")) in _LIBRARIES


def is_unsteady(function: object) -> bool:
    """Whether this is a library's function that gives something else on each call, or in each run."""
    name = getattr(function, "__qualname__", None)
    if not isinstance(name, str) or name in _HARMLESS_NAMES or not is_from_library(function):
        return False
    return name in _UNSTEADY_NAMES or getattr(function, "__module__", None) in _UNSTEADY_MODULES


@dataclass
class Root:
    """A variable that a call can reach, with all that it holds."""

    name: str
    read: Callable[[], object]
    readers: set[object] = field(default_factory=set)  # the code that names it
    before: Fingerprint = None


class Kept:
    """The results that `functools.cache` and `cached_property` keep. They may become more, but none may change."""

    def __init__(self) -> None:
        self.makers: dict[CodeType, object] = {}  # the key of the root that leads to each
        self._waiting: list[tuple[object, object]] = []  # keys of roots, with results
        self._results: dict[int, tuple[object, object, Fingerprint]] = {}

    def add(self, root: object, maker: object, results: list[object]) -> None:
        maker = inspect.unwrap(maker) if callable(maker) else maker
        if isinstance(maker, FunctionType) and not is_from_library(maker):
            self.makers.setdefault(maker.__code__, root)
            self._waiting += [(root, result) for result in results if type(result) not in ATOMS]

    def results(self) -> list[object]:
        self.remember()
        return [result for _, result, _ in self._results.values()]

    def remember(self) -> None:
        """Notes what the results found so far hold now."""
        while self._waiting:
            self.note(*self._waiting.pop())

    def note(self, root: object, result: object) -> None:
        if type(result) not in ATOMS and id(result) not in self._results:
            self._results[id(result)] = root, result, Survey().fingerprint(result)

    def changed(self) -> list[object]:
        """The keys of the roots that lead to results which hold something else than when last looked at."""
        found = []
        for root, result, before in list(self._results.values()):
            if (now := Survey().fingerprint(result)) != before:
                found.append(root)
                self._results[id(result)] = root, result, now
        return found


def _results_in(cache: object) -> list[object]:
    """What a function under `functools.cache` or `lru_cache` is keeping. Only the garbage collector can tell."""
    parts = gc.get_referents(cache)
    stores = [place for place, part in enumerate(parts) if type(part) is dict and part is not vars(cache)]
    if not stores:
        return []
    is_bounded = cache.cache_info().maxsize is not None  # type: ignore[attr-defined]
    found = parts[: stores[-1]] if is_bounded else parts[stores[-1]].values()
    return [part for part in found if not isinstance(part, type)]


class Survey:
    """What a function and its arguments can reach. It follows the user's code, and stops at libraries."""

    def __init__(self) -> None:
        self.roots: dict[object, Root] = {}
        self.unsteady: list[str] = []  # the names of clocks, iterators and the like that it met
        self.uses_libraries = False  # other than those that are known to keep no state
        self.attributes: set[str] = set()  # the names of all that the code uses
        self.namers: set[tuple[str, CodeType]] = set()  # the same, each with the code that uses it
        self.may_seed = False  # whether the code mentions `seed`
        self.things: dict[int, object] = {}  # all the objects met, by their ids
        self.storers: set[object] = set()  # the code that may keep its results in a dictionary
        self.kept = Kept()
        self._root: object = None  # the key of the one being looked at
        self._functions: set[FunctionType] = set()
        self._modules: dict[ModuleType, CodeType | None] = {}
        self._code: CodeType | None = None

    def add(self, key: object, name: str, read: Callable[[], object]) -> None:
        is_new = key not in self.roots
        root = self.roots.setdefault(key, Root(name, read))
        root.readers.add(self._code)
        if is_new:
            outer, self._root = self._root, key
            root.before = self.fingerprint(read())
            self._root = outer

    def follow_modules(self) -> None:
        """Adds those attributes of the modules met so far that the code names, until that leads no further."""
        done: set[tuple[ModuleType, str]] = set()
        while left := {(module, name) for module in self._modules for name in self.attributes} - done:
            done |= left
            for module, name in left:
                self._code = self._modules[module]
                if not is_from_library(module):
                    self._add_global(vars(module), name)
                elif name in vars(module) or (module.__name__, name) == ("numpy", "random"):
                    self._meet(getattr(module, name))

    def changed(self) -> list[object]:
        """The keys of the roots that hold something else than when they were last looked at."""
        found = self.kept.changed()
        for key, root in list(self.roots.items()):
            self._root = key
            now = self.fingerprint(root.read())
            if now != root.before:
                found.append(key)
            root.before = now
        return found

    def fingerprint(self, thing: object, seen: dict[int, object] | None = None) -> Fingerprint:
        if type(thing) in ATOMS:
            return repr(thing) if isinstance(thing, float) else thing
        seen = {} if seen is None else seen
        if id(thing) in seen:
            return "again"
        seen[id(thing)] = self.things[id(thing)] = thing
        self._meet(thing)
        parts = self.parts(thing)
        if not {int, str}.issuperset(map(type, parts)):
            parts = [self.fingerprint(part, seen) for part in parts]
        del seen[id(thing)]
        return type(thing).__qualname__, parts

    def _meet(self, thing: object) -> None:
        if isinstance(thing, ModuleType):
            self._modules.setdefault(thing, self._code)
            self.uses_libraries |= _package(thing.__name__) not in _CALM_LIBRARIES
        elif is_unsteady(thing) or isinstance(thing, random.SystemRandom):
            self.unsteady.append(getattr(thing, "__name__", type(thing).__name__))
        elif isinstance(thing, FunctionType) and not is_from_library(thing):
            self._follow(thing)
        elif callable(thing) and is_from_library(thing):
            owner = getattr(thing, "__module__", None) or type(getattr(thing, "__self__", None)).__module__
            self.uses_libraries |= _package(owner).lstrip("_") not in _CALM_LIBRARIES

    def parts(self, thing: object) -> list[object]:
        """What an object holds."""
        if isinstance(thing, ModuleType | FunctionType | Enum):
            return [getattr(thing, "__name__", None) or repr(thing)]
        if isinstance(thing, type):
            return self._class_parts(thing)
        if isinstance(thing, MethodType):
            return [thing.__func__, thing.__self__]
        if isinstance(thing, BuiltinFunctionType) or type(thing).__name__ == "method-wrapper":
            owner = getattr(thing, "__self__", None)
            return [getattr(thing, "__name__", ""), None if isinstance(owner, ModuleType) else owner]
        if isinstance(thing, functools.partial):
            return [thing.func, thing.args, thing.keywords]
        if isinstance(thing, property):
            return [thing.fget, thing.fset]
        if isinstance(thing, functools.cached_property):
            self.kept.add(self._root, thing.func, [])
            return [thing.func]
        if isinstance(thing, _CACHE_WRAPPER):
            self.kept.add(self._root, thing.__wrapped__, _results_in(thing))
        if isinstance(thing, _CACHE_WRAPPER | staticmethod | classmethod):
            return [thing.__wrapped__]
        if isinstance(thing, Iterator):
            self.unsteady.append(type(thing).__name__)
            return []
        return self._data_parts(thing)

    def _class_parts(self, kind: type) -> list[object]:
        if is_from_library(kind):
            return [kind.__qualname__]
        wanted = [member for name, member in vars(kind).items() if not name.startswith("__") or callable(member)]
        return [*kind.__bases__, *wanted]

    def _data_parts(self, thing: object) -> list[object]:
        parts: list[object] = []
        if isinstance(thing, dict):
            parts += [*dict.keys(thing), *dict.values(thing), getattr(thing, "default_factory", None) or 0]
        elif isinstance(thing, set | frozenset):
            parts += sorted(thing, key=repr)
        elif isinstance(thing, tuple):
            parts += plain(thing)
        elif isinstance(thing, _SEQUENCES):
            parts += thing
        elif isinstance(thing, random.Random):
            with contextlib.suppress(NotImplementedError):
                parts.append(thing.getstate())
        elif is_from_library(type(thing)) and not hasattr(thing, "__dict__"):  # an array, say
            with contextlib.suppress(Exception):
                return [pickle.dumps(thing)]
        if not is_from_library(type(thing)):
            parts.append(type(thing))
            parts += [getattr(thing, name, None) for name in getattr(thing, "__slots__", ())]
        if _package(type(thing).__module__) != "logging":
            for name, member in getattr(thing, "__dict__", {}).items():
                if isinstance(maker := getattr(type(thing), name, None), functools.cached_property):
                    self.kept.add(self._root, maker.func, [member])
                else:
                    parts.append(member)
        return parts

    def _follow(self, function: FunctionType) -> None:
        if function in self._functions:
            return
        self._functions.add(function)
        outer, self._code = self._code, function.__code__
        attributes, used_globals, imports = _names_in(function.__code__)
        self.attributes |= attributes
        if function.__name__ not in ("__init__", "__post_init__"):
            self.namers |= {(name, function.__code__) for name in attributes}
        if _keeps_results(function.__code__):
            self.storers.add(function.__code__)
        self.may_seed |= "seed" in attributes or "seed" in used_globals
        self.uses_libraries |= not _WAYS_ROUND.isdisjoint(used_globals)
        for name in imports:
            self.uses_libraries = True
            with contextlib.suppress(Exception):  # the call itself will meet the same error, if it gets there
                own_builtins = getattr(function, "__builtins__")  # noqa: B009  # not all stubs know of it
                import_module = own_builtins["__import__"]  # a plugin's own
                self._meet(import_module(name, function.__globals__, None, ("_",), 0))
        for name in list(function.__globals__) if "globals" in used_globals else used_globals:
            self._add_global(function.__globals__, name)
            if name in _UNSTEADY_BUILTINS and name not in function.__globals__ and function.__name__ != "__hash__":
                self.unsteady.append(name)
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            self.add(id(cell), name, functools.partial(_contents, cell))
        own = (function.__defaults__, function.__kwdefaults__, vars(function))
        self.add(id(function), function.__name__, lambda: own)
        self._code = outer

    def _add_global(self, scope: dict[str, object], name: str) -> None:
        if not name.startswith("__"):
            self.add((id(scope), name), name, lambda: scope.get(name))


def _contents(cell: object) -> object:
    with contextlib.suppress(ValueError):  # the cell is empty
        return getattr(cell, "cell_contents", None)
    return None


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Those of the functions inside it too."""
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


@functools.lru_cache(maxsize=1024)
def _names_in(code: CodeType) -> tuple[set[str], list[str], list[str]]:
    """The attributes and the globals that some code uses, and the modules that it imports."""
    steps = list(_instructions(code))
    return (
        {step.argval for step in steps if step.opname in _USES_ATTRIBUTE},
        [step.argval for step in steps if step.opname.endswith("_GLOBAL")],
        [step.argval for step in steps if step.opname == "IMPORT_NAME"],
    )


@functools.lru_cache(maxsize=1024)
def _keeps_results(code: CodeType) -> bool:
    return any(step.opname == "STORE_SUBSCR" or step.argval == "setdefault" for step in _instructions(code))


def shared_chance() -> Fingerprint:
    """The state of the generators that `random` and `numpy.random` keep for everybody."""
    numpy_random = sys.modules.get("numpy.random")
    return random.getstate(), pickle.dumps(numpy_random.get_state(legacy=False)) if numpy_random else None


@contextlib.contextmanager
def watching(survey: Survey) -> Iterator[None]:
    """Tells a survey of the clocks and unseeded chance that this thread uses, and of the results that get cached."""
    heard, kept = survey.unsteady, survey.kept
    kept.remember()
    if not survey.uses_libraries and not kept.makers:
        yield
        return

    def listen(frame: FrameType, event: str, function: object) -> None:
        if event == "c_call":
            name, caller = getattr(function, "__name__", ""), _package(frame.f_globals.get("__name__"))
            if is_unsteady(function) and name not in _HARMLESS_IN_LIBRARIES and caller != "logging":
                heard.append(name)
        elif event == "call" and frame.f_code is random.Random.seed.__code__ and frame.f_locals["a"] is None:
            heard.append("Random()")
        elif event == "return" and frame.f_code in kept.makers:
            kept.note(kept.makers[frame.f_code], function)  # for this event it is the result

    earlier = sys.getprofile()
    sys.setprofile(listen)
    try:
        yield
    finally:
        sys.setprofile(earlier if callable(earlier) else None)
