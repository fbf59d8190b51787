"""The entry point: whatever goes wrong becomes a line or two and an exit status."""

import contextlib
import io
import logging
import os
import sys
from typing import NoReturn

from simcards.support.errors import InputError, SimcardsError

DONE, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130


def _fail(status: int, message: object) -> int:
    print(f"simcards: {message}", file=sys.stderr)
    return status


def _discard_output() -> None:
    """So that Python does not fail again as it flushes on the way out."""
    with contextlib.suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def run(arguments: list[str]) -> int:
    """Runs a command line, and gives its exit status."""
    import typer

    from simcards.cli.commands import app

    try:
        status = app(arguments, prog_name="simcards", standalone_mode=False)
        sys.stdout.flush()
        return int(status or DONE)
    except typer.Abort:
        return INTERRUPTED
    except SimcardsError as error:
        return _fail(BAD_INPUT if isinstance(error, InputError) else FAILED, error)
    except BrokenPipeError:
        _discard_output()
        return FAILED
    except OSError as error:
        _discard_output()
        return _fail(FAILED, f"{error.strerror or error}. Free some space, or send the output elsewhere.")
    except MemoryError:
        return _fail(FAILED, "out of memory. Ask for fewer games, or fewer --threads.")
    except Exception as error:
        if hasattr(error, "format_message"):  # the parser's own errors, whose class typer does not export
            command = getattr(getattr(error, "ctx", None), "command_path", "simcards")
            return _fail(BAD_INPUT, f"{error.format_message()} See `{command} --help`.")
        if os.environ.get("SIMCARDS_DEBUG"):
            raise
        cause = str(error).partition("\n")[0]
        return _fail(FAILED, f"a bug in simcards: {type(error).__name__}: {cause}. SIMCARDS_DEBUG=1 shows where.")


def main() -> NoReturn:
    try:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin on the cores that play
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        log = logging.getLogger("simcards")
        log.addHandler(logging.StreamHandler())
        log.setLevel(logging.INFO)
        logging.getLogger("matplotlib").setLevel(logging.ERROR)
        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = INTERRUPTED
    if status == INTERRUPTED:
        _fail(
            status,
            "interrupted."
            + " Add --resume to finish the stored run." * (sys.argv[1:2] == ["simulate"] and "--out" in sys.argv),
        )
        with contextlib.suppress(OSError):
            sys.stdout.flush()
        os._exit(status)  # without waiting for a compiler that is still at work
    sys.exit(status)
