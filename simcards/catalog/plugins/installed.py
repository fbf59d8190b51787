"""The plugins that installed packages declare. Python imports them, once in a process."""

import contextlib
import importlib
import inspect
import logging
import os
import sys
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from simcards.catalog.plugins.data import file_digest
from simcards.catalog.plugins.finding import is_library_path
from simcards.catalog.plugins.sources import MAX_HELPER_SIZE, read_source
from simcards.support.errors import SOURCE, InputError, first_line, is_ours

ENTRY_POINTS = "simcards.plugins"
_MAX_HASHED = 1 << 20  # bytes; a larger file of a package would slow every start, and goes by its size

log = logging.getLogger("simcards")


@dataclass(frozen=True)
class Installed:
    name: str
    module: ModuleType
    files: dict[str, str]  # the real file of each module of its own, by the module's name
    digests: dict[str, str]  # of its code and data as they were when it was imported, by a name for messages


def _file_of(module: object) -> str:
    file = inspect.getattr_static(module, "__file__", None)
    return os.path.realpath(file) if isinstance(file, str) else ""


def _own_modules(top: str, imported_before: set[str]) -> dict[str, str]:
    """The modules of a plugin's package, and those outside any library that came in with it."""
    own = {}
    for name, module in list(sys.modules.items()):
        in_package = name.partition(".")[0] == top
        if not in_package and name in imported_before:
            continue
        file = _file_of(module)
        if file.endswith(".py") and not is_ours(file) and (in_package or not is_library_path(file)):
            own[name] = file
    return own


def _package_digests(top: ModuleType) -> dict[str, str]:
    digests = {}
    for folder in map(Path, getattr(top, "__path__", ())):
        for path in sorted(folder.rglob("*")):
            inner = path.relative_to(folder.parent)
            if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in inner.parts):
                size = path.stat().st_size
                digests[inner.as_posix()] = file_digest(str(path)) if size <= _MAX_HASHED else f"{size} bytes"
    return digests


def _import(name: str, module_name: str) -> Installed:
    imported_before, top = set(sys.modules), module_name.partition(".")[0]
    with contextlib.redirect_stdout(sys.stderr):
        module = importlib.import_module(module_name)
    files, digests = _own_modules(top, imported_before), _package_digests(sys.modules[top])
    for own, file in files.items():
        with contextlib.suppress(InputError):  # as for a module in a zip file, which the compiler reads by its loader
            vars(sys.modules[own]).setdefault(SOURCE, read_source(file, MAX_HELPER_SIZE))
        if not own.startswith(f"{top}.") and not (own == top and digests):
            digests[f"{own}.py"] = file_digest(file)
    return Installed(name, module, files, {f"{file} (installed)": digest for file, digest in digests.items()})


@cache
def installed() -> tuple[Installed, ...]:
    found = []
    for point in sorted(entry_points(group=ENTRY_POINTS), key=lambda point: point.name):
        try:
            found.append(_import(point.name, point.module))
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {first_line(error)}"
            log.warning("The installed plugin %s is left out: %s", point.name, cause)
    return tuple(found)
