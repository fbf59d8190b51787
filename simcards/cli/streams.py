"""Standard output and error, whatever state they are in: redirected, closed, full, or in a small character set."""

import codecs
import contextlib
import errno
import io
import os
import stat
import sys
import unicodedata
from typing import TextIO

from simcards.support import environment

_SPELL_OUT = "simcards-spell-out"
_PLAIN = {
    "♣": "C", "♦": "D", "♥": "H", "♠": "S", "“": '"', "”": '"', "‘": "'", "’": "'",
    "–": "-", "—": "-", "−": "-", "×": "x", "±": "+/-", "→": "->", "≤": "<=", "≥": ">=",
}  # fmt: skip


def _in_ascii(character: str) -> str:
    unaccented = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return _PLAIN.get(character) or unaccented or character.encode("ascii", "backslashreplace").decode()


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    """Stands in for the characters that a stream's encoding lacks."""
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(map(_in_ascii, error.object[error.start : error.end])), error.end


def _nowhere(descriptor: int) -> None:
    null = os.open(os.devnull, os.O_RDWR)
    if null != descriptor:
        os.dup2(null, descriptor)
        os.close(null)


def _fill_closed_descriptors() -> None:
    """Otherwise the next file to be opened would take one's number, and get whatever is printed."""
    for descriptor in (0, 1, 2):
        try:
            os.fstat(descriptor)
        except OSError:
            _nowhere(descriptor)


def _prepared(stream: TextIO | None) -> TextIO:
    if stream is None:
        return open(os.devnull, "w", encoding="utf-8", errors=_SPELL_OUT)
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors=_SPELL_OUT)
    return stream


def prepare() -> None:
    """Makes both streams safe to print to. A terminal keeps its encoding, and a file or a pipe gets UTF-8."""
    codecs.register_error(_SPELL_OUT, _spell_out)
    _fill_closed_descriptors()
    output_is_closed = sys.stdout is None
    sys.stdout, sys.stderr = _prepared(sys.stdout), _prepared(sys.stderr)
    if output_is_closed:
        tell("Standard output is closed, so no result will be printed.")


def prepare_input() -> None:
    """For reading what a person types. No byte is an error, and a file or a pipe is taken to be UTF-8."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        with contextlib.suppress(io.UnsupportedOperation):  # something has been read from it already
            sys.stdin.reconfigure(encoding=sys.stdin.encoding if sys.stdin.isatty() else "utf-8", errors="replace")


def tell(message: str) -> None:
    """Prints to standard error. If that is broken, there is nobody left to tell."""
    with contextlib.suppress(OSError, ValueError):
        print(message, file=sys.stderr, flush=True)


def is_closed_pipe(error: BaseException) -> bool:
    """Whether the reader of standard output has seen all that it wants. Windows calls that an invalid argument."""
    if environment.IS_WINDOWS and isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename:
        return stat.S_ISFIFO(os.fstat(1).st_mode)
    return isinstance(error, BrokenPipeError)


def print_result(text: str) -> None:
    """If standard output fails, the result goes to standard error, so that the work is not lost."""
    try:
        print(text, flush=True)
    except OSError as error:
        if not is_closed_pipe(error):
            tell(text)
        raise


def finish() -> None:
    """Flushes both streams. What one cannot take is dropped, or Python would fail at it again on the way out."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except (OSError, ValueError):
            with contextlib.suppress(OSError, ValueError):
                _nowhere(stream.fileno())
