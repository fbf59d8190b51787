"""Reading text as people save it, and writing files so that no reader meets half of one."""

import codecs
import contextlib
import errno
import io
import os
import shutil
import stat
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from simcards.support import environment
from simcards.support.errors import InputError, RunError
from simcards.support.paths import PathLike as PathLike
from simcards.support.paths import as_path, cause_of, is_out_of_room, is_stream

UNFINISHED = ".unfinished"
STANDARD_INPUT = "-"

_BYTE_ORDER_MARKS = {  # the longer first, since that of UTF-32 begins with that of UTF-16
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CANNOT_SYNC = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP)
_WAITS_FOR_A_READER = (0.01, 0.03, 0.1, 0.3, 1)  # seconds


def _scratch_in(folder: Path) -> Path:
    return folder / f".{uuid.uuid4().hex}{UNFINISHED}"


def _sync(file: BinaryIO) -> None:
    file.flush()
    try:
        os.fsync(file.fileno())
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise


def _copy_access(old: Path, new: Path) -> None:
    """Gives a new file the owner and mode of the one that it replaces, as far as the system allows."""
    with contextlib.suppress(OSError):
        status = old.stat()
        if hasattr(os, "chown"):
            with contextlib.suppress(OSError):
                os.chown(new, status.st_uid, status.st_gid)
        new.chmod(stat.S_IMODE(status.st_mode))


def _replace(path: Path, new: Path) -> None:
    """Windows refuses while either file is open, as it is for a moment to another simcards or a virus scanner."""
    for seconds in _WAITS_FOR_A_READER if environment.IS_WINDOWS else ():
        with contextlib.suppress(PermissionError):
            new.replace(path)
            return
        time.sleep(seconds)
    new.replace(path)


@contextlib.contextmanager
def _atomically(path: Path) -> Iterator[BinaryIO]:
    scratch = _scratch_in(path.parent)
    try:
        with scratch.open("xb") as file:
            _copy_access(path, scratch)
            yield file
            _sync(file)
        try:
            _replace(path, scratch)
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
            shutil.copyfile(scratch, path)  # a file that is mounted by itself, as in a container
    finally:
        with contextlib.suppress(OSError):
            scratch.unlink()


def write_atomically(path: Path, data: bytes) -> None:
    """Writes one of our own files. A failure is an OSError, for the caller to explain."""
    with _atomically(path) as file:
        file.write(data)


@contextlib.contextmanager
def _in_place(path: Path) -> Iterator[BinaryIO]:
    """Overwrites a file without making a new one. Its old contents stay until all of the new are ready."""
    with tempfile.TemporaryFile() as draft:
        yield cast(BinaryIO, draft)
        draft.seek(0)
        with path.open("wb") as file:
            shutil.copyfileobj(draft, file)


def _standard_stream_at(path: Path) -> int | None:
    """The descriptor of standard output or error, if that is where a path leads."""
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            status = path.stat()
            if status.st_ino and os.path.samestat(status, os.fstat(descriptor)):  # Windows numbers no device or pipe
                return descriptor
    return None


def _writer(path: Path) -> contextlib.AbstractContextManager[BinaryIO]:
    """The safest way to write to a path that leaves it what it is: a link, a pipe, or a file with several names."""
    if descriptor := _standard_stream_at(path):
        return open(descriptor, "wb", closefd=False)
    if is_stream(path):
        return path.open("wb")
    target = Path(os.path.realpath(path))
    if target.is_file() and (target.stat().st_nlink > 1 or not os.access(target.parent, os.W_OK)):
        return _in_place(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    return _atomically(target)


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """One of the user's files, which takes the place of any old one only once it is whole."""
    try:
        with _writer(as_path(path)) as file:
            yield file
    except OSError as error:
        advice = "Free some space, or choose another place." if is_out_of_room(error) else "Choose another place."
        raise RunError(f"could not write {path}: {cause_of(error)}. {advice}") from error


def save(path: PathLike, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def _try_writing(path: Path) -> None:
    """Raises the OSError that writing would, and leaves nothing behind."""
    try:
        path.stat()
    except FileNotFoundError:
        nearest = next(folder for folder in Path(os.path.realpath(path)).parents if folder.exists())
        probe = _scratch_in(nearest)
        probe.touch()
        probe.unlink()
        return
    if not os.access(path, os.W_OK) and not _standard_stream_at(path):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))


def check_writable(path: PathLike, *suffixes: str) -> None:
    """Refuses, before any work, a file that could not be written after it. A device or pipe needs no suffix."""
    target = as_path(path)
    if os.path.isdir(target):
        raise InputError(f"{path} is a folder; name a file.")
    is_misnamed = suffixes and target.suffix.lower() not in suffixes
    if is_misnamed and not is_stream(target) and not _standard_stream_at(target):
        raise InputError(f"{path} must end in {' or '.join(suffixes)}.")
    try:
        _try_writing(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {cause_of(error)}. Choose another place.") from error


def encoding_of(start: bytes) -> str:
    """The encoding of a text that begins with these four bytes."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if start.startswith(mark):
            return encoding
    if len(start) > 1 and start[:2].count(0) == 1:
        return "utf-16-be" if start[0] == 0 else "utf-16-le"
    return "utf-8-sig"


def _standard_input() -> io.BufferedReader:
    if sys.stdin is None or sys.stdin.closed:
        raise InputError("standard input is closed, so there is nothing to read. Name a file.")
    raw = getattr(sys.stdin, "buffer", None)
    if isinstance(raw, io.BufferedReader):
        return raw
    data = sys.stdin.read().encode() if raw is None else raw.read()  # a stand-in, as in a notebook
    return io.BufferedReader(io.BytesIO(data))


@contextlib.contextmanager
def open_bytes(path: PathLike) -> Iterator[io.BufferedReader]:
    """A file, or standard input for `-`."""
    try:
        if path == STANDARD_INPUT:
            yield _standard_input()
        else:
            with as_path(path).open("rb") as file:
                yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {cause_of(error)}.") from error


@contextlib.contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    """A file, or standard input for `-`, in UTF-8, UTF-16 or UTF-32, with any line ending."""
    with open_bytes(path) as raw:
        text = io.TextIOWrapper(raw, encoding=encoding_of(raw.peek(4)[:4]))
        try:
            yield text
        except UnicodeError as error:
            raise InputError(f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from error
        finally:
            text.detach()  # so that standard input stays open


def read_text(path: PathLike, limit: int) -> str:
    """The whole of a file of at most `limit` characters."""
    with open_text(path) as file:
        text = file.read(limit + 1)
    if len(text) > limit:
        raise InputError(f"{path} is too long: the limit is {limit:,} characters.")
    return text
