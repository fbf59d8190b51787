"""Reading text as people save it, and writing files so that no reader meets half of one."""

import codecs
import contextlib
import io
import os
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from simcards.support.errors import InputError, RunError

PathLike = str | os.PathLike[str]
UNFINISHED = ".unfinished"


@contextlib.contextmanager
def _atomically(path: Path) -> Iterator[BinaryIO]:
    scratch = path.with_name(f".{uuid.uuid4().hex}{UNFINISHED}")
    try:
        with scratch.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    with _atomically(path) as file:
        file.write(data)


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """One of the user's files, which takes the place of any old one only once it is whole."""
    try:
        with _atomically(Path(path)) as file:
            yield file
    except OSError as error:
        raise RunError(f"could not write {path}: {error.strerror}. Free some space or choose another place.") from error


def save(path: PathLike, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def check_writable(path: PathLike, *suffixes: str) -> None:
    """Refuses, before any work, a file that could not be written after it. Makes the folder if it is missing."""
    target = Path(path)
    if target.suffix.lower() not in suffixes:
        raise InputError(f"{path} must end in {' or '.join(suffixes)}.")
    try:
        if target.is_dir():
            raise InputError(f"{path} is a folder; name a file.")
        target.parent.mkdir(parents=True, exist_ok=True)
        probe = target.with_name(f".{uuid.uuid4().hex}{UNFINISHED}")
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. Choose another place.") from error


def _encoding(start: bytes) -> str:
    marks = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF32_BE: "utf-32"}
    marks |= {codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
    for mark, encoding in marks.items():
        if start.startswith(mark):
            return encoding
    if len(start) > 1 and start[:2].count(0) == 1:
        return "utf-16-be" if start[0] == 0 else "utf-16-le"
    return "utf-8-sig"


@contextlib.contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    """A file, or standard input for `-`, in UTF-8, UTF-16 or UTF-32, with any line ending."""
    try:
        with contextlib.ExitStack() as stack:
            raw: Any = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
            text = io.TextIOWrapper(raw, encoding=_encoding(raw.peek(4)[:4]))
            stack.callback(text.detach)
            yield text
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from error
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from error


def read_text(path: PathLike, limit: int) -> str:
    with open_text(path) as file:
        text = file.read(limit + 1)
    if len(text) > limit:
        raise InputError(f"{path} is too long: the limit is {limit:,} characters.")
    return text
