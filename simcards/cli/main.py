"""The entry point: whatever goes wrong becomes a line or two and an exit status."""

import errno
import gc
import logging
import os
import sys
from typing import NoReturn

from simcards.cli import streams
from simcards.support.environment import drop_library_switches
from simcards.support.errors import InputError, SimcardsError, blame, first_line
from simcards.support.paths import cause_of, is_out_of_room

DONE, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130
OBJECTS_BETWEEN_COLLECTIONS = 100_000  # with Python's 700, a tenth of start-up goes into looking for garbage


def _fail(status: int, message: object) -> int:
    streams.tell(f"simcards: {message}")
    return status


def _system_failure(error: OSError) -> str:
    if error.filename:
        return f"cannot use {error.filename}: {cause_of(error)}."
    if is_out_of_room(error):
        return f"{cause_of(error)}. Free some space, or send the output elsewhere."
    if error.errno == errno.EBADF:
        return "standard output is not open for writing. Send the output elsewhere."
    return f"the system reports: {cause_of(error)}."


def _is_exhaustion(error: BaseException) -> bool:
    """Whether the system had no more memory or threads to give. Python and Polars say so only in prose."""
    signs = ("can't start new thread", "could not spawn threads", "failed to spawn thread", "failed to map segment")
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)


def _report(error: BaseException) -> int:
    """Tells the user what went wrong, and gives the exit status."""
    if isinstance(error, SimcardsError):
        return _fail(BAD_INPUT if isinstance(error, InputError) else FAILED, error)
    if streams.is_closed_pipe(error):
        return FAILED
    if hasattr(error, "format_message"):  # the parser's own errors, whose class typer does not export
        command = getattr(getattr(error, "ctx", None), "command_path", "simcards")
        return _fail(BAD_INPUT, f"{error.format_message()} See `{command} --help`.")
    if mistake := blame(error):
        return _fail(BAD_INPUT, mistake)
    if _is_exhaustion(error):
        return _fail(FAILED, "out of memory or threads. Ask for fewer games, or fewer --threads.")
    if isinstance(error, OSError):
        return _fail(FAILED, _system_failure(error))
    if os.environ.get("SIMCARDS_DEBUG"):
        raise error
    cause = f"{type(error).__name__}: {first_line(error)}"
    return _fail(FAILED, f"a bug in simcards: {cause}. SIMCARDS_DEBUG=1 shows where.")


def run(arguments: list[str]) -> int:
    """Runs a command line, and gives its exit status."""
    import typer

    from simcards.cli.commands import app

    try:
        status = app(arguments, prog_name="simcards", standalone_mode=False)
        sys.stdout.flush()
    except typer.Abort:
        return INTERRUPTED
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in Polars is no Exception
        return _report(error)
    return int(status or DONE)


def _show_notices() -> None:
    log = logging.getLogger("simcards")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    logging.getLogger("matplotlib").setLevel(logging.ERROR)


def _leave_interrupted(arguments: list[str]) -> NoReturn:
    is_storing = arguments[:1] == ["simulate"] and any(flag.partition("=")[0] == "--out" for flag in arguments)
    _fail(INTERRUPTED, "interrupted. Add --resume to finish the stored run." if is_storing else "interrupted.")
    streams.finish()
    os._exit(INTERRUPTED)  # without waiting for a compiler that is still at work


def main() -> NoReturn:
    arguments = sys.argv[1:]
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        streams.prepare()
        drop_library_switches()
        _show_notices()
        status = run(arguments)
    except KeyboardInterrupt:
        status = INTERRUPTED
    if status == INTERRUPTED:
        _leave_interrupted(arguments)
    streams.finish()
    gc.freeze()  # or Python would look through every object once more as it leaves
    sys.exit(status)
