"""Decides what a plugin's import means: a helper, which we read ourselves, or a library, which Python imports."""

import contextlib
import os
import sys
import sysconfig
from collections.abc import Iterable, Mapping
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
from importlib.util import find_spec
from pathlib import Path

from simcards.catalog.plugins.sources import MAX_HELPER_SIZE, Import, Location, PluginFile, read_source
from simcards.support.errors import InputError

_NEVER_HELPERS = ("simcards", "__future__", "__main__", "builtins", "sys")
_COMPILED = tuple(EXTENSION_SUFFIXES)


def _listing(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def is_library_path(path: str) -> bool:
    """Whether a path lies among the standard modules, or in one of Python's own folders for packages."""
    real = Path(os.path.realpath(path))
    standard = os.path.realpath(sysconfig.get_path("stdlib"))
    return real.is_relative_to(standard) or not {"site-packages", "dist-packages"}.isdisjoint(real.parts)


def is_installation(folder: str) -> bool:
    """Whether a folder on Python's path is filled by an installer, and not by hand."""
    return is_library_path(folder) or any(name.endswith(".dist-info") for name in _listing(folder))


def _location_on_disk(wanted: Import) -> Location | None:
    *parents, last = wanted.name.split(".")
    folder = os.path.join(wanted.root, *parents)
    listed = _listing(folder)  # which keeps the letter case, even where the file system ignores it
    package = os.path.join(folder, last)
    is_folder = last in listed and os.path.isdir(package)
    if is_folder and "__init__.py" in _listing(package):
        return Location(os.path.realpath(os.path.join(package, "__init__.py")), is_package=True)
    if f"{last}.py" in listed:
        return Location(os.path.realpath(f"{package}.py"), is_package=False)
    return Location("", is_package=True) if is_folder else None


def _folder_on_path(name: str) -> str | None:
    """The entry of `sys.path` from which Python would import a name."""
    spec = None if name in sys.builtin_module_names else PathFinder.find_spec(name)
    if spec is None:
        return None
    location = next(iter(spec.submodule_search_locations or ()), spec.origin)
    return os.path.realpath(os.path.dirname(location)) if location else None


def _holds_compiled_code(package: str) -> bool:
    return any(name.endswith(_COMPILED) for _, _, names in os.walk(package) for name in names)


def _is_importable(name: str) -> bool:
    try:
        return find_spec(name) is not None
    except (ImportError, ValueError):
        return False


class Finder:
    """Finds the helpers of one request's plugins. It notes every answer, and never changes one."""

    def __init__(self, plugins: tuple[PluginFile, ...], shared: Mapping[str, str]) -> None:
        """`shared` has the file of each module that an installed plugin brought in. Those must not be run twice."""
        self.helpers = plugins[0].helpers.copy()
        self._plugins, self._shared = plugins, shared
        self._nearby: dict[str, list[str]] = {}  # for each root, the further roots that its modules may import from

    def add_nearby(self, root: str, others: Iterable[str]) -> None:
        self._nearby.setdefault(root, []).extend(others)

    def location(self, wanted: Import) -> Location | None:
        if wanted not in self.helpers.locations:
            self.helpers.locations[wanted] = _location_on_disk(wanted)
        return self.helpers.locations[wanted]

    def text(self, file: str) -> str:
        if file not in self.helpers.texts:
            given = next((plugin.text for plugin in self._plugins if plugin.real_file == file), None)
            if given is not None:
                return given
            self.helpers.texts[file] = read_source(file, MAX_HELPER_SIZE)
        return self.helpers.texts[file]

    def root_for(self, wanted: Import) -> str | None:
        """The folder that supplies a top-level name to the modules of `wanted.root`; None if it is a library's."""
        if wanted not in self.helpers.roots:
            root = self._search(wanted)
            if root is not None and self._file(root, wanted.name) == self._shared.get(wanted.name):
                root = None
            if root not in (None, wanted.root):
                self.add_nearby(str(root), [wanted.root])
            self.helpers.roots[wanted] = root
        return self.helpers.roots[wanted]

    def _file(self, root: str, name: str) -> str:
        location = self.location(Import(root, name))
        return location.file if location else ""

    def _search(self, wanted: Import) -> str | None:
        root, name = wanted
        if name in _NEVER_HELPERS:
            return None
        on_path = _folder_on_path(name)
        if on_path == root and is_installation(root):
            return None
        if self._is_neighbour(wanted):
            return root
        if on_path is not None:
            return on_path if self._is_helper_on_path(Import(on_path, name)) else None
        return self._further_off(wanted) or (None if _is_importable(name) else self._last_resort(wanted))

    def _is_neighbour(self, wanted: Import) -> bool:
        """A neighbour comes before a library, as it does for a script. But `random.py` does not import itself."""
        file = self._file(*wanted)
        if any(plugin.real_file == file for plugin in self._plugins):
            on_path = _folder_on_path(wanted.name)
            is_installed = on_path is not None and is_installation(on_path)
            return not is_installed and wanted.name not in sys.stdlib_module_names
        return bool(file)

    def _is_helper_on_path(self, wanted: Import) -> bool:
        location = None if is_installation(wanted.root) else self.location(wanted)
        if location is None:
            return False
        return not (location.is_package and location.file and _holds_compiled_code(os.path.dirname(location.file)))

    def _further_off(self, wanted: Import) -> str | None:
        """A module in a nearby root, or another of the request's plugins."""
        nearby = [root for root in self._nearby.get(wanted.root, ()) if self._file(root, wanted.name)]
        plugins = [other.root for other in self._plugins if self._file(other.root, wanted.name) == other.real_file]
        return next(iter(nearby + plugins), None)

    def _last_resort(self, wanted: Import) -> str | None:
        """A plain folder or a compiled module close by."""
        for root in (wanted.root, *self._nearby.get(wanted.root, ())):
            is_compiled = any(os.path.isfile(os.path.join(root, wanted.name + suffix)) for suffix in _COMPILED)
            if self.location(Import(root, wanted.name)) or is_compiled:
                return root
        return None

    def is_current(self) -> bool:
        """Whether the disk would still give the same answers."""
        known = self.helpers.copy()
        if any(_location_on_disk(wanted) != location for wanted, location in known.locations.items()):
            return False
        with contextlib.suppress(InputError):
            return all(read_source(file, MAX_HELPER_SIZE) == text for file, text in known.texts.items())
        return False
