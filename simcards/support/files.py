"""Users' files: their paths, reading their text, and writing outputs so that nothing is lost.

Every output is written through its `FileKind`, which replaces only a file of the same kind, and only by renaming a
finished file over it.
"""

import contextlib
import errno
import io
import json
import os
import re
import shutil
import time
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TextIO

from simcards.support import environment
from simcards.support.errors import InputError, RunError, brief

PathLike = str | os.PathLike[str]

UNFINISHED = ".unfinished"  # the suffix of a file while it is being written
STANDARD_INPUT = "-"

_SIGNATURE_BYTES = 1 << 16  # how much of a file is read to tell its kind
_NO_ROOM = (errno.ENOSPC, errno.EFBIG, getattr(errno, "EDQUOT", errno.ENOSPC))
_CANNOT_SYNC = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP)
_RETRY_SECONDS = (0.01, 0.03, 0.1, 0.3, 1)


# Paths.


def as_path(given: PathLike) -> Path:
    """Returns the path that a user means, with `~` as the home folder. Every path from outside goes through here."""
    if not isinstance(given, str | os.PathLike) or not _is_spellable(given):
        raise InputError(f"{brief(given)} is not the name of a file or folder.")
    name = os.fspath(given)
    if not name.strip():
        raise InputError("the name of a file or folder is empty.")
    path = Path(os.path.expanduser(name))
    if str(path).startswith("~"):  # it came from `./~/x`, and a second call must not expand it
        return path.absolute()
    return path


def _is_spellable(name: PathLike) -> bool:
    try:
        return b"\0" not in os.fsencode(name)
    except UnicodeError:
        return False


def is_same_file(one: Path, other: Path) -> bool:
    """Says whether two paths lead to one place, by whatever links. Neither has to exist."""
    try:
        return one.samefile(other)
    except OSError:
        return os.path.normcase(os.path.realpath(one)) == os.path.normcase(os.path.realpath(other))


def is_stream(path: Path) -> bool:
    """Says whether a path is a device, a pipe or standard output, which can be written to but not replaced."""
    is_special = os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)
    return is_special or _is_standard_output(path)


def _is_standard_output(path: Path) -> bool:
    try:
        status = path.stat()
        return bool(status.st_ino) and os.path.samestat(status, os.fstat(1))  # Windows numbers no device or pipe
    except OSError:
        return False


def check_distinct(outputs: Mapping[str, PathLike | None], inputs: Mapping[str, PathLike] | None = None) -> None:
    """Refuses an output that would replace another output, or an input. The keys name the paths in the message."""
    taken = {role: as_path(given) for role, given in (inputs or {}).items()}
    for role, given in outputs.items():
        if given is None or is_stream(as_path(given)):
            continue
        path = as_path(given)
        for name, other in taken.items():
            if is_same_file(path, other):
                raise InputError(f"{role} {given} is the same file as {name}. Give it a name of its own.")
        taken[role] = path


def is_out_of_room(error: OSError) -> bool:
    """Says whether a disk or a quota is full, as against any other failure to write."""
    return error.errno in _NO_ROOM


def cause_of(error: OSError) -> str:
    return error.strerror or str(error) or type(error).__name__


# Reading.


@contextlib.contextmanager
def open_bytes(path: PathLike) -> Iterator[io.BufferedReader]:
    """Opens a file, or standard input for `-`."""
    try:
        with open(0, "rb", closefd=False) if path == STANDARD_INPUT else as_path(path).open("rb") as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {cause_of(error)}.") from error


@contextlib.contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    """Opens a file, or standard input for `-`, as Unicode text with any line ending. Its start shows the encoding."""
    with open_bytes(path) as raw, io.TextIOWrapper(raw, json.detect_encoding(raw.peek())) as text:
        try:
            yield text
        except UnicodeError as error:
            raise InputError(f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from error


def read_text(path: PathLike, limit: int) -> str:
    """Returns the whole of a file of at most `limit` characters."""
    with open_text(path) as file:
        text = file.read(limit + 1)
    if len(text) > limit:
        raise InputError(f"{path} is too long: the limit is {limit:,} characters.")
    return text


# Writing.


def _scratch_in(folder: Path) -> Path:
    return folder / f".{uuid.uuid4().hex}{UNFINISHED}"


def _sync(file: BinaryIO) -> None:
    file.flush()
    try:
        os.fsync(file.fileno())
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise


def _rename(scratch: Path, path: Path) -> None:
    """Retries on Windows, which refuses while either file is open, as it is for a moment to a virus scanner."""
    for seconds in _RETRY_SECONDS if environment.IS_WINDOWS else ():
        with contextlib.suppress(PermissionError):
            scratch.replace(path)
            return
        time.sleep(seconds)
    scratch.replace(path)


@contextlib.contextmanager
def _atomically(path: Path) -> Iterator[BinaryIO]:
    scratch = _scratch_in(path.parent)
    try:
        with scratch.open("xb") as file:
            with contextlib.suppress(OSError):
                shutil.copymode(path, scratch)
            yield file
            _sync(file)
        _rename(scratch, path)
    finally:
        with contextlib.suppress(OSError):
            scratch.unlink()


def write_atomically(path: Path, data: bytes) -> None:
    """Writes a file in a folder of our own, such as the cache. A failure is an OSError, for the caller to explain."""
    with _atomically(path) as file:
        file.write(data)


def _writer(path: Path) -> contextlib.AbstractContextManager[BinaryIO]:
    if _is_standard_output(path):
        return open(1, "wb", closefd=False)
    if is_stream(path):
        return path.open("wb")
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    return _atomically(target)


def _try_writing_beside(path: Path) -> None:
    """Raises the OSError that making the file would, and leaves nothing behind."""
    nearest = next(folder for folder in Path(os.path.realpath(path)).parents if folder.exists())
    probe = _scratch_in(nearest)
    probe.touch()
    probe.unlink()


@dataclass(frozen=True)
class FileKind:
    """A kind of output. A file is of this kind if `signature`, a regular expression, matches the start of its text."""

    name: str
    signature: str
    suffixes: tuple[str, ...] = ()  # one of which its name must have, if there are any

    def check(self, path: PathLike) -> None:
        """Refuses a path to which this output cannot go. A command calls this before it does any work."""
        target = as_path(path)
        if os.path.isdir(target):
            raise InputError(f"{path} is a folder; name a file.")
        if is_stream(target):
            return
        if self.suffixes and target.suffix.lower() not in self.suffixes:
            raise InputError(f"{path} must end in {' or '.join(self.suffixes)}.")
        try:
            if not self._may_replace(target):
                raise InputError(f"{path} exists and is not {self.name}, so it would be lost. Choose another name.")
            _try_writing_beside(target)
        except OSError as error:
            raise InputError(f"cannot write {path}: {cause_of(error)}. Choose another place.") from error

    def _may_replace(self, path: Path) -> bool:
        try:
            with path.open("r+b") as file:  # which fails if the file is read-only
                start = file.read(_SIGNATURE_BYTES)
        except FileNotFoundError:
            return True
        text = start.decode(json.detect_encoding(start), errors="ignore").lstrip()
        return not start or re.match(self.signature, text, re.IGNORECASE | re.DOTALL) is not None

    @contextlib.contextmanager
    def writing(self, path: PathLike) -> Iterator[BinaryIO]:
        """Opens a new file, which takes the place of any old one only once it is whole."""
        self.check(path)
        try:
            with _writer(as_path(path)) as file:
                yield file
        except OSError as error:
            advice = "Free some space, or choose another place." if is_out_of_room(error) else "Choose another place."
            raise RunError(f"could not write {path}: {cause_of(error)}. {advice}") from error

    def save(self, path: PathLike, data: bytes) -> None:
        with self.writing(path) as file:
            file.write(data)


PLOT = FileKind("a plot", r"PNG\r\n|<\?xml.*<svg", (".png", ".svg"))
REPORT = FileKind("a report", r"<!doctype html>.*default-src 'none'", (".html", ".htm"))
TABLE = FileKind("a table of simcards", r"(deal|match),score_0,|[^\n]*count,seat,bot,", (".csv",))
POLICY = FileKind("a policy", r'\{.*"kind":\s*"simcards policy"')
RECORD = FileKind("a game's record", r'[\[{].*"hands"\s*:')
