"""The failures that users are told about in a line or two."""

import difflib
import os
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import FrameType

PACKAGE = Path(__file__).resolve().parents[1]
SOURCE = "__source__"  # the global in which a module of a plugin keeps the text that it was made from
_LONGEST_QUOTE = 60  # characters of a user's text, in a message

# What a plugin may call. A failure in there comes of what the plugin passed, and one anywhere else of a fault of ours.
_SERVING_PLUGINS = ("model", "rulebook", "support", "plugin.py", "__init__.py")


class SimcardsError(Exception):
    """A failure that `simcards` explains itself."""

    result: object = None  # a finished result, if all that failed was to save it


class InputError(SimcardsError, ValueError):
    """A flag, file or plugin is at fault. The command line exits with 2."""


class RunError(SimcardsError):
    """The run could not be finished. The command line exits with 1."""


def brief(value: object) -> str:
    """Returns a user's text, quoted and cut short enough for a message."""
    text = repr(value)
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"


def unknown(what: str, given: object, choices: Iterable[str]) -> InputError:
    """Returns the error for a name that is not among `choices`, with the nearest one."""
    names = list(choices)
    spelled = {name.lower(): name for name in names}
    near = difflib.get_close_matches(str(given)[:_LONGEST_QUOTE].lower(), spelled, n=1)
    hint = f" Did you mean '{spelled[near[0]]}'?" if near else ""
    listing = f"Choose from: {', '.join(names)}." if names else "There are none."
    return InputError(f"unknown {what} {brief(given)}.{hint} {listing}")


def first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0]


def _lies_in(filename: str, place: Path) -> bool:
    return os.path.isabs(filename) and Path(os.path.realpath(filename)).is_relative_to(place)


def is_ours(filename: str) -> bool:
    """Says whether a source file belongs to this package, as against a plugin."""
    return _lies_in(filename, PACKAGE)


def _is_machinery(frame: FrameType) -> bool:
    filename = frame.f_code.co_filename
    return is_ours(filename) and not any(_lies_in(filename, PACKAGE / part) for part in _SERVING_PLUGINS)


def blame(error: BaseException) -> InputError | None:
    """Returns the error as `file:line: cause`, if a plugin or a helper is to blame."""
    if isinstance(error, RunError | BrokenPipeError):
        return None
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        filename = frame.f_code.co_filename
        if SOURCE in frame.f_globals and not filename.startswith("<"):
            kind = [] if isinstance(error, SimcardsError) else [type(error).__name__]
            return InputError(": ".join(filter(None, [f"{filename}:{line}", *kind, first_line(error)])))
        if _is_machinery(frame) and not isinstance(error, InputError | ImportError | SyntaxError):
            return None
    return None
