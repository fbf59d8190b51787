"""The failures that users are told about in a line or two."""

import difflib
import traceback
from collections.abc import Iterable
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


class SimcardsError(Exception):
    """Anything that `simcards` explains itself."""

    result: object = None  # a finished result, if all that failed was to save it


class InputError(SimcardsError, ValueError):
    """A flag, file or plugin is at fault. The command line exits with 2."""


class RunError(SimcardsError):
    """The run could not be finished. The command line exits with 1."""


def brief(value: object, limit: int = 60) -> str:
    """Users' text, quoted and cut short enough for a message."""
    text = repr(value)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def unknown(what: str, given: object, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, with the nearest one."""
    names = list(choices)
    near = difflib.get_close_matches(str(given)[:60].lower(), names, n=1)
    hint = f" Did you mean '{near[0]}'?" if near else ""
    listing = f"Choose from: {', '.join(names)}." if names else "There are none."
    return InputError(f"unknown {what} {brief(given)}.{hint} {listing}")


def is_ours(filename: str) -> bool:
    """Whether a source file belongs to this package, as against a plugin."""
    return Path(filename).resolve().is_relative_to(PACKAGE)


def blame(error: BaseException, filenames: Iterable[str]) -> InputError | None:
    """The error as `file:line: cause`, if it passed through one of these files."""
    names = set(filenames)
    if isinstance(error, SyntaxError) and error.filename in names:
        return InputError(f"{error.filename}:{error.lineno}: {error.msg}")
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in names]
    if not frames:
        return None
    kind = "" if isinstance(error, SimcardsError) else f"{type(error).__name__}: "
    return InputError(f"{frames[-1].filename}:{frames[-1].lineno}: {kind}{str(error).partition(chr(10))[0]}")
