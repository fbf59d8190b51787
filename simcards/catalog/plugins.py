"""Loads the plugins of a request, and those that installed packages declare."""

import contextlib
import hashlib
import importlib
import io
import logging
import marshal
import os
import pickle
import sys
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import entry_points
from pathlib import Path
from types import FunctionType, GetSetDescriptorType, MappingProxyType, ModuleType
from typing import Any
from weakref import WeakValueDictionary

from simcards.catalog.importing import ENTRY_POINTS, Helpers, Importer, Source, lock
from simcards.compiler.frontend.purity import Snapshot
from simcards.model.game import Game
from simcards.model.strategy import PythonBot, Strategy
from simcards.support.errors import SOURCE, blame, first_line
from simcards.support.files import PathLike

LOADS_KEPT = 32  # sets of plugins whose classes, and so whose compiled code, a later request may take over
_MARSHAL_WITHOUT_REFERENCES = 2  # later versions of the format depend on reference counts

log = logging.getLogger("simcards")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


class _StatePickler(pickle.Pickler):
    """Writes all that some modules hold, with their own functions and classes by value, to be compared."""

    # Python fills these in, some of them only on first use.
    _MACHINERY = frozenset(("__builtins__", "__loader__", "__spec__", "__slotnames__", "__annotations__"))

    def __init__(self, file: io.BytesIO, modules: Iterable[ModuleType]) -> None:
        super().__init__(file)
        self._own = {module.__name__ for module in modules}

    def reducer_override(self, value: object) -> Any:
        state = self._state_of(value)
        return NotImplemented if state is None else (list, (), state)

    def _members(self, owner: object) -> dict[str, object]:
        return {name: member for name, member in vars(owner).items() if name not in self._MACHINERY}

    def _state_of(self, value: Any) -> object:
        """Returns what to write for a value, or None for one that `pickle` writes as usual."""
        home = getattr(value, "__module__", None)
        match value:
            case ModuleType():
                return value.__name__, self._members(value) if value.__name__ in self._own else None
            case type():
                return (value.__name__, value.__bases__, self._members(value)) if home in self._own else None
            case FunctionType():
                cells = [cell.cell_contents for cell in value.__closure__ or ()]
                code = marshal.dumps(value.__code__, _MARSHAL_WITHOUT_REFERENCES)
                return code, value.__defaults__, value.__kwdefaults__, cells, vars(value)
            case property():
                return value.fget, value.fset
            case classmethod() | staticmethod():
                return type(value).__name__, value.__func__
            case GetSetDescriptorType():
                return value.__name__
            case MappingProxyType():
                return dict(value)
        if home in self._own and isinstance(value.__reduce_ex__(pickle.HIGHEST_PROTOCOL), str):
            raise pickle.PicklingError("it is known only by its name, as a function with a cache is")
        return None


def _state(importer: Importer) -> object:
    """Returns a value that is equal for two runs of some plugins only if nothing could tell their modules apart."""
    file, modules = io.BytesIO(), list(importer.modules.values())
    try:
        _StatePickler(file, modules).dump(modules)
    except Exception:  # they hold something opaque, such as an open file
        return object()
    return file.getvalue()


@lru_cache(maxsize=LOADS_KEPT)
def _latest_run(sources: tuple[Source, ...]) -> list[Importer]:
    """Holds the latest run of these plugins, if there has been one."""
    return []


def _reads_outside(importer: Importer) -> bool:
    """Says whether a game or a compiled strategy could read a file, a variable or another library's state."""
    values = [value for module in importer.modules.values() for value in vars(module).values()]
    games = [value for value in values if isinstance(value, type) and issubclass(value, Game)]
    rules = [value.rule for value in values if isinstance(value, Strategy) and not isinstance(value, PythonBot)]
    members = [name for game in games for name in dir(game) if not name.startswith("_")]
    own_packages = [module.__name__.partition(".")[0] for module in importer.modules.values()]
    return Snapshot([games, rules], ["__init__", *members]).reads_outside(own_packages)


def _is_interchangeable(old: Importer, fresh: Importer) -> bool:
    return old.helpers == fresh.helpers and _state(old) == _state(fresh) and not _reads_outside(fresh)


def _run(sources: tuple[Source, ...], helpers: dict[str, Helpers]) -> Importer:
    """Runs the plugins afresh.

    The last run's modules are returned in place of the new ones if nothing could tell them apart, so that a loop of
    calls does not compile the same rules again and again.
    """
    fresh, latest = Importer(sources, helpers), _latest_run(sources)
    for source in sources:
        fresh.run(source)
    if not latest or not _is_interchangeable(latest[0], fresh):
        latest[:] = [fresh]
    return latest[0]


_loads: "WeakValueDictionary[str, Load]" = WeakValueDictionary()


class Load:
    """The plugins of one request. It pickles as their text, with that of the helpers that they have imported.

    Two loads are equal if they came to the same modules, so that what was worked out for one serves the other.
    """

    def __init__(self, sources: tuple[Source, ...], helpers: dict[str, Helpers], key: str) -> None:
        with lock, blaming():
            self._importer = _run(sources, helpers)
        self.modules = tuple(self._importer.modules[source.file] for source in sources)
        self.helper_modules = tuple(module for module in self._importer.modules.values() if module not in self.modules)
        self._sources, self.key = sources, key  # which is the request's own
        _loads[key] = self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Load) and self._importer is other._importer

    def __hash__(self) -> int:
        return id(self._importer)

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickled_load, (self._sources, self._importer.helpers, self.key)

    def helper_digests(self) -> dict[str, str]:
        """Returns the digest of each helper, by its path from the first plugin."""
        folder, digests = os.path.dirname(self._sources[0].file), {}
        for module in self.helper_modules:
            path = str(module.__file__)
            with contextlib.suppress(ValueError):  # it lies on another drive
                path = os.path.relpath(path, folder)
            digests[Path(path).as_posix()] = _digest(vars(module)[SOURCE])
        return dict(sorted(digests.items()))


def _unpickled_load(sources: tuple[Source, ...], helpers: dict[str, Helpers], key: str) -> Load:
    return _loads.get(key) or Load(sources, helpers, key)


@dataclass(frozen=True)
class PluginFile:
    """One `--plugin` of a request."""

    path: str  # as the user typed it
    digest: str  # of its text
    load: Load  # shared by all the request's plugins


Plugins = tuple[PluginFile, ...]


def read_plugins(paths: PathLike | Iterable[PathLike] | None) -> Plugins:
    """Runs the plugins at these paths as they are now. A file that is given twice counts once."""
    if paths is None:
        return ()
    listed = [paths] if isinstance(paths, str | bytes) or not isinstance(paths, Iterable) else paths
    sources = tuple({source.file: source for source in map(Source.read, listed)}.values())
    if not sources:
        return ()
    load = Load(sources, {}, uuid.uuid4().hex)
    return tuple(PluginFile(source.path, _digest(source.text), load) for source in sources)


@contextlib.contextmanager
def blaming() -> Iterator[None]:
    """Reports a mistake in the Python of a plugin or helper by its file and line. Other errors pass unchanged."""
    try:
        yield
    except (Exception, SystemExit) as error:
        explained = blame(error)
        if explained is None:
            raise
        raise explained from error


@dataclass(frozen=True)
class Installed:
    """A plugin that a package declares. Python imports it once in a process."""

    module: ModuleType
    digests: dict[str, str]  # of each Python file of its package, by a name for messages


def _import_installed(name: str) -> Installed:
    with contextlib.redirect_stdout(sys.stderr):
        module = importlib.import_module(name)
    package = sys.modules[name.partition(".")[0]]
    for member_name, member in sys.modules.copy().items():
        file = getattr(member, "__file__", None) if member_name.partition(".")[0] == package.__name__ else None
        if file and file.endswith(".py") and os.path.isfile(file):
            vars(member).setdefault(SOURCE, Source.read(file).text)
    homes = [Path(home) for home in getattr(package, "__path__", [package.__file__])]
    files = {file.relative_to(home.parent): file for home in homes for file in (home, *sorted(home.rglob("*.py")))}
    texts = {inner.as_posix(): file.read_bytes() for inner, file in files.items() if file.is_file()}
    return Installed(
        module, {f"{inner} (installed)": hashlib.sha256(text).hexdigest() for inner, text in texts.items()}
    )


@cache
def installed() -> tuple[Installed, ...]:
    found = []
    for point in sorted(entry_points(group=ENTRY_POINTS), key=lambda point: point.name):
        try:
            found.append(_import_installed(point.module))
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {first_line(error)}"
            log.warning("The installed plugin %s is left out: %s", point.name, cause)
    return tuple(found)
