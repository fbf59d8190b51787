"""Runs plugins and their helpers from their text, apart from every other module of the process.

Each folder that helpers come from becomes a package with a private name, so `import util` loads something like
`simcards_plugin_3.util`. Two plugins can then each have a `util.py`, and an edited one is simply loaded afresh.
"""

import builtins
import contextlib
import importlib
import itertools
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

from simcards.catalog.plugins.aliases import aliases
from simcards.catalog.plugins.data import DATA_READ, file_digest, watch_reading
from simcards.catalog.plugins.finding import Finder, is_installation
from simcards.catalog.plugins.sources import Import, PluginFile, imported_names
from simcards.support.errors import PRIVATE_PACKAGE, SOURCE, InputError

_numbers = itertools.count(1)
_owners: dict[str, tuple["PluginSet", str]] = {}  # the set and the root of each private package


class _PrivateModules:
    """Lets Python's import system find the modules of the private packages."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, _, inner = name.partition(".")
        if package not in _owners or not inner:
            return None
        plugin_set, root = _owners[package]
        return plugin_set.spec(name, Import(root, inner))


class _TextLoader(SourceFileLoader):
    """Runs a module from its text, with no `.pyc` file. Its parent class serves `importlib.resources`."""

    def __init__(self, name: str, file: str, execute: Callable[[ModuleType], None]) -> None:
        super().__init__(name, file)
        self._execute = execute

    def exec_module(self, module: ModuleType) -> None:
        self._execute(module)


class PluginSet:
    """The modules of one request's plugins."""

    def __init__(self, plugins: tuple[PluginFile, ...], shared: Mapping[str, str]) -> None:
        self.plugins, self.finder = plugins, Finder(plugins, shared)
        self.modules: dict[str, ModuleType] = {}  # by real file, in the order in which they began to run
        self.data: dict[str, str] = {}  # the digest of each data file that has been read
        self._packages: dict[str, str] = {}  # by root
        self._scanned: set[Import] = set()

    def run(self) -> list[ModuleType]:
        """The module of each plugin. One that another has already imported is not run again."""
        watch_reading()
        if _PrivateModules not in sys.meta_path:
            sys.meta_path.insert(0, _PrivateModules)
        for plugin in self.plugins:
            neighbours = aliases(partial(self._neighbour, plugin.root))
            with self._own_path(plugin.root), neighbours, contextlib.redirect_stdout(sys.stderr):
                if plugin.real_file not in self.modules:
                    self._run_plugin(plugin)
                self._read_ahead(plugin.root, plugin.text, self._package(plugin.root))
        return [self.modules[plugin.real_file] for plugin in self.plugins]

    def is_current(self) -> bool:
        """Whether every helper and data file is still as it was read."""
        return self.finder.is_current() and all(file_digest(path) == seen for path, seen in dict(self.data).items())

    def spec(self, name: str, wanted: Import) -> ModuleSpec | None:
        location = self.finder.location(wanted)
        if location is None:
            return None
        execute = partial(self.execute, root=wanted.root, file=location.file)
        loader = _TextLoader(name, location.file, execute) if location.file else None
        spec = ModuleSpec(name, loader, origin=location.file or None)
        spec.has_location = bool(location.file)
        if location.is_package:
            spec.submodule_search_locations = [os.path.join(wanted.root, *wanted.name.split("."))]
        return spec

    def execute(self, module: ModuleType, root: str, file: str) -> None:
        """Fills a new module from its text. A file that has already run under another name is not run again."""
        if file in self.modules:
            sys.modules[module.__name__] = self.modules[file]
            return
        plugin = next((plugin for plugin in self.plugins if plugin.real_file == file), None)
        text = self.finder.text(file)
        scope = vars(module)
        scope["__file__"] = plugin.file if plugin else file
        scope["__builtins__"] = vars(builtins) | {"__import__": partial(self._import, root)}
        scope[SOURCE], scope[DATA_READ] = text, self.data
        self.modules[file] = module
        try:
            exec(compile(text, plugin.path if plugin else file, "exec", dont_inherit=True), scope)
        except BaseException:
            del self.modules[file]
            raise
        self._read_ahead(root, text, module.__package__ or "")

    def _run_plugin(self, plugin: PluginFile) -> None:
        stem = Path(plugin.real_file).name.removesuffix(".py").replace(".", "-")
        name = f"{self._package(plugin.root)}.{stem}-plugin"  # which no import can name
        module = sys.modules[name] = module_from_spec(ModuleSpec(name, None))
        self.execute(module, plugin.root, plugin.real_file)

    @contextlib.contextmanager
    def _own_path(self, root: str) -> Iterator[None]:
        """A folder that a plugin adds to `sys.path` serves that plugin alone, unless it holds installed packages."""
        before = list(sys.path)
        try:
            yield
        finally:
            added = [entry for entry in sys.path if entry not in before and not is_installation(str(entry))]
            sys.path[:] = [entry for entry in sys.path if entry not in added]
            self.finder.add_nearby(root, map(os.path.realpath, added))

    def _package(self, root: str) -> str:
        if root not in self._packages:
            name = self._packages[root] = f"{PRIVATE_PACKAGE}{next(_numbers)}"
            spec = ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = [root]
            sys.modules[name], _owners[name] = module_from_spec(spec), (self, root)
        return self._packages[root]

    def _private_name(self, root: str, name: str) -> str:
        """The name under which a module of `root` gets what it calls `name`."""
        top = name.partition(".")[0]
        home = None if top in _owners or not top else self.finder.root_for(Import(root, top))
        return name if home is None else f"{self._package(home)}.{name}"

    def _neighbour(self, root: str, name: str) -> str | None:
        """The private name of a module that lies in `root`, if there is one."""
        top, wanted = self.finder.location(Import(root, name.partition(".")[0])), Import(root, name)
        if top is None or not top.file or self.finder.location(wanted) is None:
            return None
        return f"{self._package(root)}.{name}"

    def _import(
        self,
        root: str,
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        """What `__import__` is in the modules of `root`."""
        is_from_c = fromlist == []  # compiled code then looks for the plain name in `sys.modules`
        private = name if level or is_from_c else self._private_name(root, name)
        try:
            module = builtins.__import__(private, globals, locals, fromlist, level)
        except ModuleNotFoundError as error:
            package, _, inner = (error.name or "").partition(".")
            if package in _owners:
                error.name, error.msg = inner, f"No module named {inner!r}"
            raise
        if private != name and not fromlist:
            return sys.modules[self._private_name(root, name.partition(".")[0])]
        return self._importlib(root) if module is importlib else module

    def _importlib(self, root: str) -> ModuleType:
        """A stand-in for `importlib`, whose `import_module` finds helpers as an `import` statement does."""

        def import_module(name: str, package: str | None = None) -> ModuleType:
            return importlib.import_module(
                self._private_name(root, name), package and self._private_name(root, package)
            )

        stand_in = ModuleType(importlib.__name__)
        vars(stand_in).update(import_module=import_module, __getattr__=partial(getattr, importlib))
        return stand_in

    def _read_ahead(self, root: str, text: str, package: str) -> None:
        """Reads the helpers that a module may import later, so that they are as old as it is, and travel with it."""
        for name in imported_names(text, package):
            private, *parts = self._private_name(root, name).split(".")
            if private in _owners:
                for depth in range(1, len(parts) + 1):
                    self._read_helper(Import(_owners[private][1], ".".join(parts[:depth])))

    def _read_helper(self, wanted: Import) -> None:
        location = self.finder.location(wanted)
        if wanted in self._scanned or location is None or not location.file:
            return
        self._scanned.add(wanted)
        name = f"{self._package(wanted.root)}.{wanted.name}"
        with contextlib.suppress(InputError):  # it is reported if the helper is ever imported
            text = self.finder.text(location.file)
            self._read_ahead(wanted.root, text, name if location.is_package else name.rpartition(".")[0])
