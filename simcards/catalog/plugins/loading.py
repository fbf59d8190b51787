"""From the paths of `--plugin` to running modules, which are kept until any of their files changes."""

import contextlib
import importlib
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from simcards.catalog.plugins.data import MISSING, file_digest
from simcards.catalog.plugins.installed import installed
from simcards.catalog.plugins.running import PluginSet
from simcards.catalog.plugins.sources import MAX_PLUGIN_SIZE, PluginFile, imported_names, read_source, text_digest
from simcards.support.errors import blame
from simcards.support.paths import PathLike, as_path

Plugins = tuple[PluginFile, ...]

lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)


@dataclass(frozen=True)
class _Asked:
    """All that decides which files a request's plugins would run and read."""

    plugins: Plugins
    python_path: tuple[str, ...]
    working_folder: str


_latest: dict[_Asked, Plugins] = {}
_sets: dict[Plugins, PluginSet] = {}


def _filenames(plugins: Iterable[PluginFile]) -> list[str]:
    return [name for plugin in plugins for name in (plugin.path, *plugin.helpers.texts)]


@contextlib.contextmanager
def blaming(sources: Iterable[PluginFile]) -> Iterator[None]:
    """Reports a mistake in the Python of a plugin or helper by its file and line. Other errors pass unchanged."""
    try:
        yield
    except (Exception, SystemExit) as error:
        explained = blame(error, _filenames(sources))
        if explained is None:
            raise
        raise explained from error


def _new_set(plugins: Plugins) -> PluginSet:
    shared = {name: file for found in installed() for name, file in found.files.items()}
    return PluginSet(plugins, shared)


def plugin_set(plugins: Plugins) -> PluginSet:
    """The modules of these plugins. In a process that did not read them, such as a worker, they have yet to run."""
    with lock:
        if plugins not in _sets:
            _sets[plugins] = _new_set(plugins)
        return _sets[plugins]


def _read_plugin(path: PathLike) -> PluginFile:
    text, file = read_source(path, MAX_PLUGIN_SIZE), as_path(path)
    return PluginFile(os.fsdecode(path), text, os.path.abspath(file), os.path.realpath(file))


def _working_folder() -> str:
    try:
        return os.getcwd()
    except OSError:
        return ""


def _run_afresh(plugins: Plugins) -> Plugins:
    """Runs plugins from the files as they are now, and gives them with all that another process needs to do so."""
    importlib.invalidate_caches()
    fresh = _new_set(plugins)
    with blaming(replace(plugin, helpers=fresh.finder.helpers) for plugin in plugins):
        fresh.run()
    helpers = fresh.finder.helpers.copy()
    stamp = text_digest(repr((helpers, fresh.data, _working_folder())))
    stamped = tuple(replace(plugin, stamp=stamp, helpers=helpers) for plugin in plugins)
    while _sets.setdefault(stamped, fresh) is not fresh and not _sets[stamped].is_current():
        # What changed is a file that is read only in play, and so is not in the stamp.
        stamped = tuple(replace(plugin, stamp=text_digest(plugin.stamp)) for plugin in stamped)
    return stamped


def _is_copy(plugin: PluginFile, other: PluginFile) -> bool:
    """Whether two plugins are one file, or have the same text and no helpers that could tell them apart."""
    if plugin.text != other.text:
        return False
    if plugin.root == other.root:
        return True
    names = {name.partition(".")[0] for name in imported_names(plugin.text, package="")}
    neighbours = (Path(root, name) for root in (plugin.root, other.root) for name in names - {"simcards"})
    has_helper = any(path.is_dir() or path.with_suffix(".py").exists() for path in neighbours)
    return not has_helper and "__file__" not in plugin.text


def read_plugins(paths: PathLike | Iterable[PathLike] | None) -> Plugins:
    """The plugins at these paths, with their helpers, as they are now. One that is given twice counts once."""
    if paths is None:
        return ()
    listed = [paths] if isinstance(paths, str | bytes | os.PathLike) or not isinstance(paths, Iterable) else paths
    plugins: list[PluginFile] = []
    for plugin in map(_read_plugin, listed):
        if not any(_is_copy(plugin, other) for other in plugins):
            plugins.append(plugin)
    if not plugins:
        return ()
    asked = _Asked(tuple(plugins), tuple(map(str, sys.path)), _working_folder())
    with lock:
        known = _latest.get(asked)
        if known is None or not _sets[known].is_current():
            _latest[asked] = _run_afresh(asked.plugins)
        return _latest[asked]


def _portable(path: str, root: str) -> str:
    try:
        return os.path.relpath(os.path.realpath(path), root).replace(os.sep, "/")
    except ValueError:  # on another drive
        return os.path.basename(path)


def helper_digests(plugins: Plugins) -> dict[str, str]:
    """The digest of each helper and data file that has been read so far, by its path from the first plugin."""
    if not plugins:
        return {}
    running = plugin_set(plugins)
    digests = {file: text_digest(text) for file, text in running.finder.helpers.copy().texts.items()}
    digests |= {path: digest for path, digest in dict(running.data).items() if digest != MISSING}
    return dict(sorted((_portable(path, plugins[0].root), digest) for path, digest in digests.items()))


def changed_data(data: dict[str, str]) -> str | None:
    """The first of the data files that another process read which is not the same here."""
    return next((path for path, digest in data.items() if file_digest(path) != digest), None)
