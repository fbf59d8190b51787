"""Notes the data files that plugins read, since an edit to one changes the rules as surely as an edit to the code."""

import contextlib
import hashlib
import inspect
import os
import sys
from functools import cache

from simcards.catalog.plugins.finding import is_library_path
from simcards.support.errors import is_ours

DATA_READ = "__data_read__"  # the global, in each module of a plugin, that holds the digests of what has been read
MISSING = "missing"
_WRITING = os.O_WRONLY | os.O_RDWR


def file_digest(path: str) -> str:
    with contextlib.suppress(OSError, ValueError):
        if os.path.isfile(path):
            if not os.path.getsize(path):  # as with the system's own files, which may differ at every reading
                return hashlib.sha256().hexdigest()
            with open(path, "rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return MISSING


def _reader_notes() -> dict[str, str] | None:
    """The notes of the plugin on whose behalf a file is being opened. Imports, and what we open, are not its doing."""
    frame = inspect.currentframe()
    while frame is not None and frame.f_code is not _on_event.__code__:
        frame = frame.f_back
    while frame is not None and (frame := frame.f_back) is not None:
        if DATA_READ in frame.f_globals:
            return frame.f_globals[DATA_READ]
        filename = frame.f_code.co_filename
        is_import = frame.f_code.co_name == "_find_and_load"
        if is_import or frame.f_globals.get("__name__") == "linecache" or is_ours(filename):
            return None
    return None


def _on_event(event: str, arguments: tuple[object, ...]) -> None:
    if event != "open":
        return
    given, _, flags = arguments
    if not isinstance(given, str | bytes | os.PathLike) or not isinstance(flags, int) or flags & _WRITING:
        return
    notes, path = _reader_notes(), os.fsdecode(given)
    if notes is not None and notes.get(path, MISSING) == MISSING:
        with contextlib.suppress(OSError, ValueError):
            if not is_library_path(path):
                notes[path] = file_digest(path)


@cache
def watch_reading() -> None:
    """From now on, notes each file that a plugin's Python opens to read, by the name that it gives."""
    sys.addaudithook(_on_event)
