"""Runs a command line. Whatever goes wrong becomes a line or two and an exit status."""

import codecs
import contextlib
import errno
import gc
import io
import json
import logging
import os
import sys
import unicodedata
from functools import partial
from inspect import Parameter, Signature
from typing import TYPE_CHECKING, Any, NoReturn, cast

import typer
from typer.core import TyperCommand

from simcards.cli.commands import COMMANDS, Command
from simcards.commands import public_function
from simcards.support import environment
from simcards.support.errors import InputError, SimcardsError, blame, first_line
from simcards.support.files import cause_of, check_distinct, is_out_of_room
from simcards.support.version import __version__

if TYPE_CHECKING:
    from simcards.commands.request import Flags
    from simcards.present.result import Result

DONE, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130
OBJECTS_BETWEEN_COLLECTIONS = 100_000  # with Python's 700, a tenth of start-up goes into looking for garbage
OUTPUT_FLAGS = ("out", "plot", "csv", "rows_csv")
# Python and Polars say only in prose that the system has no more memory or threads to give.
SIGNS_OF_EXHAUSTION = (
    "can't start new thread",
    "could not spawn threads",
    "failed to spawn thread",
    "failed to map segment",
)
SPELL_OUT = "simcards-spell-out"  # the name of an error handler for codecs
ASCII_SPELLINGS = {
    "♣": "C", "♦": "D", "♥": "H", "♠": "S", "“": '"', "”": '"', "‘": "'", "’": "'",
    "–": "-", "—": "-", "−": "-", "×": "x", "±": "+/-", "→": "->", "≤": "<=", "≥": ">=",
}  # fmt: skip

Keywords = dict[str, Any]


# The standard streams.


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    """Returns ASCII in place of a character that a terminal's encoding lacks."""
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    unaccented = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return ASCII_SPELLINGS.get(character) or unaccented or ascii(character).strip("'"), error.start + 1


def prepare_streams() -> None:
    """Sets up the standard streams.

    A terminal keeps its encoding, a file or a pipe gets UTF-8, and no character is an error.

    A stream that is closed is opened on the null device, or the next file to be opened would take its descriptor.
    """
    codecs.register_error(SPELL_OUT, _spell_out)
    for name, errors in (("stdin", "replace"), ("stdout", SPELL_OUT), ("stderr", SPELL_OUT)):
        stream = getattr(sys, name) or open(os.devnull, "r+")  # noqa: SIM115
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors=errors)
        setattr(sys, name, stream)


def _close_streams() -> None:
    """Drops what a stream cannot take, or Python would fail at it again on the way out."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _tell(message: object) -> None:
    """Prints to standard error. If that is broken, there is nobody left to tell."""
    with contextlib.suppress(OSError):
        print(message, file=sys.stderr, flush=True)


def _is_closed_pipe(error: BaseException) -> bool:
    """Whether the reader of standard output has seen all that it wants. Windows calls that an invalid argument."""
    if environment.IS_WINDOWS and isinstance(error, OSError):
        return error.errno in (errno.EINVAL, errno.EPIPE) and not error.filename
    return isinstance(error, BrokenPipeError)


def _print_result(result: "Result", as_json: bool) -> None:
    """Prints a result. If standard output fails, the result goes to standard error, so that the work is not lost."""
    text = result.to_json() if as_json else str(result)
    try:
        print(text, flush=True)
    except OSError as error:
        if not _is_closed_pipe(error):
            _tell(text)
        raise


# Calling the public functions. Each of these gives the exit status.


def _call(name: str, keywords: Keywords, as_json: bool) -> int:
    """Prints the result of a function, even if the function then failed to save it."""
    try:
        with environment.heartbeat():
            result = public_function(name)(*keywords.pop("wanted", ()), **keywords)
    except SimcardsError as error:
        if error.result is not None:
            with contextlib.suppress(OSError):
                _print_result(cast("Result", error.result), as_json)
        raise
    _print_result(result, as_json)
    return FAILED if name == "verify" and not result.passed else DONE


def _replay(keywords: Keywords, as_json: bool) -> int:
    """Prints each game as soon as it is played, so that there may be any number."""
    from simcards.analyses.replay.replay import ReplayResult
    from simcards.commands.replay import replayed

    game, bots, where = keywords.pop("game"), keywords.pop("bots", "random"), keywords.pop("where", None)
    for index, played in enumerate(replayed(game, bots, where, cast("Flags", keywords))):
        if index and not as_json:
            print()
        result = ReplayResult([played])
        print(result.to_json() if as_json else result)
    return DONE


def _check(keywords: Keywords, as_json: bool) -> int:
    """Prints each ruling as soon as its record is read, and repeats the first fault on standard error."""
    from simcards.commands.replay import check_each

    status = DONE
    for result in check_each(keywords["source"], keywords.get("plugin")):
        print(json.dumps(result.to_dict()[0]) if as_json else result)
        if status == DONE and not result.legal:
            status = _fail(FAILED, result)
    return status


def _play(keywords: Keywords, as_json: bool) -> int:
    with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout):
        result = public_function("play")(**keywords)
        if closing := str(result):
            print(f"\n{closing}")
    if as_json:
        _print_result(result, as_json)
    return INTERRUPTED if result.interrupted else DONE


def _as_one_value(flag: str, values: list[str]) -> str:
    """Joins the values of a flag whose function takes one. None may be dropped, as if it had not been given."""
    if flag == "moves":
        return " ".join(values)
    first, *others = dict.fromkeys(values)
    if not others:
        return first
    if flag != "where":
        raise InputError(f"--{flag} can be given only once.")
    return " AND ".join(f"({condition})" for condition in (first, *others))


def _run_command(context: typer.Context) -> int:
    name = str(context.info_name)
    keywords = {flag: value for flag, value in context.params.items() if value not in (None, (), [])}
    as_json = keywords.pop("json")
    for flag in keywords.keys() & {"moves", "where", "by", "goal"}:
        keywords[flag] = _as_one_value(flag, keywords[flag])
    check_distinct({f"--{flag.replace('_', '-')}": keywords.get(flag) for flag in OUTPUT_FLAGS})
    if "plot" in context.params:  # the commands that can take long
        keywords["progress"] = True
    streaming = {"replay": _replay, "check": _check, "play": _play}
    with environment.heartbeat(shown=name in ("replay", "check") and sys.stdout.seekable()):  # they print to a file
        return streaming.get(name, partial(_call, name))(keywords, as_json)


# The parser.


class _PlainUsage(TyperCommand):
    """Typer would put braces around a required argument."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [piece.strip("{}") for piece in super().collect_usage_pieces(ctx)]


def _add_command(app: typer.Typer, command: Command) -> None:
    def callback(context: typer.Context, **_: object) -> int:
        return _run_command(context)

    context = Parameter("context", Parameter.KEYWORD_ONLY, annotation=typer.Context)
    callback.__signature__ = Signature([context, *command.parameters])  # type: ignore[attr-defined]
    epilog = f"\b\nExample:\n  simcards {command.example}"
    app.command(command.name, cls=_PlainUsage, help=command.summary, epilog=epilog)(callback)


def _without_command(
    context: typer.Context, version: bool = typer.Option(False, "--version", help="Print the version.")
) -> None:
    if version or context.invoked_subcommand is None:
        print(f"simcards {__version__}" if version else context.get_help())
        raise typer.Exit


def _parser() -> typer.Typer:
    app = typer.Typer(
        help="A laboratory for card games: is it fair, does it reward skill, what does this rule change?",
        epilog="Example: simcards simulate hearts --deals 1M",
        callback=_without_command,
        invoke_without_command=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for command in COMMANDS:
        _add_command(app, command)
    return app


# Errors and exit statuses.


def _fail(status: int, message: object) -> int:
    _tell(f"simcards: {message}")
    return status


def _system_failure(error: OSError) -> str:
    if error.filename:
        return f"cannot use {error.filename}: {cause_of(error)}."
    if is_out_of_room(error):
        return f"{cause_of(error)}. Free some space, or send the output elsewhere."
    return f"the system reports: {cause_of(error)}."


def _report(error: BaseException) -> int:
    """Tells the user what went wrong, and gives the exit status."""
    if isinstance(error, SimcardsError):
        return _fail(BAD_INPUT if isinstance(error, InputError) else FAILED, error)
    if _is_closed_pipe(error):
        return FAILED
    if hasattr(error, "format_message"):  # the parser's own errors, whose class Typer does not export
        command = getattr(getattr(error, "ctx", None), "command_path", "simcards")
        return _fail(BAD_INPUT, f"{error.format_message()} See `{command} --help`.")
    if mistake := blame(error):
        return _fail(BAD_INPUT, mistake)
    if isinstance(error, MemoryError) or any(sign in str(error) for sign in SIGNS_OF_EXHAUSTION):
        return _fail(FAILED, "out of memory or threads. Ask for fewer games, or fewer --threads.")
    if isinstance(error, OSError):
        return _fail(FAILED, _system_failure(error))
    if os.environ.get("SIMCARDS_DEBUG"):
        raise error
    cause = f"{type(error).__name__}: {first_line(error)}"
    return _fail(FAILED, f"a bug in simcards: {cause}. SIMCARDS_DEBUG=1 shows where.")


def run(arguments: list[str]) -> int:
    """Runs a command line, and gives its exit status."""
    try:
        status = _parser()(arguments, prog_name="simcards", standalone_mode=False)
        sys.stdout.flush()
    except (typer.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except SystemExit:
        raise
    except BaseException as error:  # a panic in Polars is no Exception
        return _report(error)
    return status or DONE


def _show_notices() -> None:
    log = logging.getLogger("simcards")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    logging.getLogger("matplotlib").setLevel(logging.ERROR)


def main() -> NoReturn:
    arguments = sys.argv[1:]
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    prepare_streams()
    environment.drop_library_switches()
    _show_notices()
    status = run(arguments)
    if status == INTERRUPTED:
        is_storing = arguments[:1] == ["simulate"] and any(word.startswith("--out") for word in arguments)
        _fail(status, "interrupted. Add --resume to finish the stored run." if is_storing else "interrupted.")
    _close_streams()
    if status == INTERRUPTED:
        os._exit(status)  # without waiting for a compiler that is still at work
    gc.freeze()  # or Python would look through every object once more as it leaves
    sys.exit(status)
