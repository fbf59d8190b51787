"""Imports plugins and their helpers with importlib, afresh for each request.

A *helper* is a module of the user's own that a plugin imports; any other module is a *library*, which Python imports
as usual. Helpers are in `sys.modules` only while a plugin imports them. So two folders can each have a `util.py`, the
user's program can have a third, and an edited one is simply read again.
"""

import builtins
import contextlib
import importlib
import os
import sys
import sysconfig
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.metadata import entry_points
from importlib.util import decode_source, spec_from_file_location
from pathlib import Path
from types import ModuleType

from simcards.support.errors import SOURCE, InputError
from simcards.support.files import PathLike, open_bytes

MAX_SOURCE_BYTES = 1 << 24
ENTRY_POINTS = "simcards.plugins"

_compile = lru_cache(maxsize=64)(compile)  # by its text, so never stale

lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)


@dataclass(frozen=True)
class Source:
    """A module as it was read. This text is what runs, here or on a cluster's worker."""

    path: str  # for messages
    file: str  # absolute, with links followed
    text: str

    @staticmethod
    def read(path: PathLike) -> "Source":
        with open_bytes(path) as file:
            data = file.read(MAX_SOURCE_BYTES + 1)
        if len(data) > MAX_SOURCE_BYTES:
            raise InputError(f"{path} is too long: the limit is {MAX_SOURCE_BYTES:,} bytes.")
        try:
            text = decode_source(data)
        except (UnicodeError, SyntaxError, LookupError) as error:
            raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
        if "\0" in text:
            raise InputError(f"{path} is not Python source: it holds a null character. Save it as UTF-8.")
        return Source(os.fsdecode(path), os.path.realpath(os.path.expanduser(path)), text)


Helpers = dict[str, Source | None]  # by module name; None is a folder without `__init__.py`


@cache
def _installed_packages() -> frozenset[str]:
    """Returns the packages of installed plugins, which may be editable and so lie anywhere."""
    return frozenset(point.module.partition(".")[0] for point in entry_points(group=ENTRY_POINTS))


@cache
def _is_installation(folder: str) -> bool:
    """Says whether a folder is filled by an installer, and not by hand."""
    place = Path(folder).resolve()
    is_standard = place.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())
    return is_standard or place.name in ("site-packages", "dist-packages") or any(place.glob("*.dist-info"))


def _installations() -> list[str]:
    return [os.path.join(folder, "") for folder in map(os.path.abspath, sys.path) if _is_installation(folder)]


def _is_library(name: str) -> bool:
    top = name.partition(".")[0]
    if top in sys.stdlib_module_names or top in ("simcards", "__main__", "__mp_main__") or top in _installed_packages():
        return True
    return PathFinder.find_spec(top, _installations()) is not None


@cache
def _is_users(name: str, file: str) -> bool:
    """Says whether a module that was imported from this file is the user's. It stays so, whatever is installed."""
    return not _is_library(name)


def _users_modules() -> list[str]:
    """Lists the names in `sys.modules` that are not those of libraries."""
    installations = tuple(_installations())
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in sys.modules.copy().items()}
    elsewhere = [name for name, file in files.items() if isinstance(file, str) and not file.startswith(installations)]
    return [name for name in elsewhere if _is_users(name, files[name])]


class Importer:
    """Runs the plugins of one request. Each file runs once, under whatever names it is imported."""

    def __init__(self, plugins: Sequence[Source], helpers: dict[str, Helpers]) -> None:
        """Takes the `helpers` that have been read so far for each folder, and adds whatever else is imported."""
        importlib.invalidate_caches()
        self.plugins, self.helpers = {plugin.file: plugin for plugin in plugins}, helpers
        self.modules: dict[str, ModuleType] = {}  # by file
        folders = map(os.path.dirname, self.plugins)
        self.finders = {folder: _Finder(self, folder, helpers.setdefault(folder, {})) for folder in folders}

    def run(self, plugin: Source) -> ModuleType:
        if plugin.file not in self.modules:
            finder = self.finders[os.path.dirname(plugin.file)]
            with finder.active(), contextlib.redirect_stdout(sys.stderr):
                name = f"{Path(plugin.file).stem.replace('.', '-')}-plugin"  # which hides no other module
                finder.helpers[name] = plugin
                importlib.import_module(name)
        return self.modules[plugin.file]


class _Loader(SourceFileLoader):
    """Runs a module from its text. A `.pyc` file could be stale, since it goes by size and by time to the second."""

    def __init__(self, name: str, source: Source, finder: "_Finder") -> None:
        super().__init__(name, source.file)
        self._source, self._finder = source, finder

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return self._finder.importer.modules.get(self._source.file)

    def exec_module(self, module: ModuleType) -> None:
        source, modules = self._source, self._finder.importer.modules
        if source.file in modules:
            return
        try:
            code = _compile(source.text, source.path, "exec", dont_inherit=True)
        except SyntaxError as error:
            raise InputError(f"{source.path}:{error.lineno or 1}: {error.msg}") from error
        scope = vars(module)
        scope[SOURCE] = source.text
        scope["__builtins__"] = vars(builtins) | {"__import__": self._finder.import_statement}
        modules[source.file] = module
        try:
            exec(code, scope)
        except BaseException:
            del modules[source.file]
            raise


class _Finder:
    """Finds the helpers of one folder's plugins: in the folder, along `sys.path`, or beside the other plugins."""

    def __init__(self, importer: Importer, folder: str, helpers: Helpers) -> None:
        self.importer, self.helpers, self._folder = importer, helpers, folder
        self._modules: dict[str, ModuleType] = {}  # by name, while they are out of `sys.modules`
        self._imported: dict[object, ModuleType] = {}  # by import statement
        self._active_thread: int | None = None

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        top = name.partition(".")[0]
        is_helper = top in self.helpers or (name == top and not _is_library(name))
        if self._active_thread != threading.get_ident() or not is_helper:
            return None
        plain_folder = os.path.join(self._folder, *name.split("."))
        if name not in self.helpers:
            found = PathFinder.find_spec(name, path or [self._folder, *sys.path, *self.importer.finders])
            if found and found.origin and found.origin.endswith(".py"):
                self.helpers[name] = self._read(found.origin)
            elif found and not found.origin and os.path.isdir(plain_folder):
                self.helpers[name] = None
            else:
                return found if found and found.origin else None  # an extension module, or nothing of the user's
        if source := self.helpers[name]:
            if source.file in self.importer.plugins and os.path.dirname(source.file) != self._folder:
                self.importer.run(source)  # with the helpers of its own folder
            return spec_from_file_location(name, source.file, loader=_Loader(name, source, self))
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [plain_folder]
        return spec

    def _read(self, file: str) -> Source:
        return self.importer.plugins.get(os.path.realpath(file)) or Source.read(file)

    def import_statement(
        self,
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        """Calls Python's `__import__` with the helpers in place, even from a function that runs after the loading."""
        statement = name, tuple(fromlist or ()), level, globals and globals.get("__package__")
        if statement not in self._imported:
            with self.active():
                module = builtins.__import__(name, globals, locals, fromlist, level)
            if not level:
                self._refuse_namesake(name.partition(".")[0])
            self._imported[statement] = module
        return self._imported[statement]

    def _refuse_namesake(self, name: str) -> None:
        """Refuses a helper with a library's name, since a script would import the one and a plugin the other."""
        neighbour = PathFinder.find_spec(name, [self._folder])
        library_file = getattr(sys.modules.get(name), "__file__", None)
        if neighbour and neighbour.origin not in (None, library_file, *self.importer.plugins) and _is_library(name):
            raise InputError(f"{neighbour.origin} has the name of the library `{name}`. Rename it.")

    @contextlib.contextmanager
    def active(self) -> Iterator[None]:
        """Puts the folder's helpers in place of the user's own modules, for the length of a `with` block."""
        with lock:
            if self._active_thread:
                yield
                return
            path = list(sys.path)
            hidden = {name: sys.modules.pop(name) for name in _users_modules()}
            sys.modules.update(self._modules)
            sys.meta_path.insert(0, self)
            self._active_thread = threading.get_ident()
            try:
                yield
            finally:
                self._active_thread = None
                sys.meta_path.remove(self)
                self._modules = {name: sys.modules.pop(name) for name in sys.modules.keys() & self.helpers}
                sys.modules.update(hidden)
                sys.path[:] = [folder for folder in sys.path if folder in path or _is_installation(folder)]
