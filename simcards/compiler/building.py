"""Compiles routines into one LLVM module. This is the compiler's entrance."""

import contextlib
import logging
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import FunctionType

from simcards.compiler import ir
from simcards.compiler.context import Alarm, Context, DeadEnd, Program
from simcards.compiler.lanes import Lanes, Target
from simcards.compiler.outside import Reads
from simcards.compiler.statements import inline
from simcards.compiler.values import Value
from simcards.compiler.words import FieldName
from simcards.support.errors import InputError, is_ours

log = logging.getLogger("simcards")

PATIENCE = 4.0  # seconds until a slow compilation says where it is; each later notice waits three times as long
_MAX_PASSES = 16
_DEEPEST_STACK = 12_000  # frames of Python; each early return of a rule nests the rest of it a few frames deeper


@dataclass(frozen=True)
class Routine:
    """A function of machine code. It takes addresses, and gives 0."""

    name: str
    addresses: int  # how many it takes
    alarm: Callable[[Lanes], Alarm]
    emit: Callable[[Context], None]  # compiles its body, usually by `call_rule`


@dataclass(frozen=True)
class Code:
    text: str  # for LLVM
    complaints: dict[int, str]  # by the keys that the code leaves in its alarm
    reads: Reads  # what it takes for constant


def call_rule(context: Context, rule: Callable[..., object], arguments: Sequence[Value]) -> Value:
    assert isinstance(rule, FunctionType)
    return inline(context, rule, arguments, {})


def build(
    routines: Sequence[Routine],
    target: Target,
    *,
    game_place: str | None,
    likely_words: Mapping[FieldName, Sequence[str]],
) -> Code:
    """`game_place` is the `file:line` to blame where no line of a plugin is at hand, or None if no plugin takes part.

    The routines are compiled again whenever a field turns out to hold words other than its `likely_words`.
    """
    program = Program(game_place)
    for field, words in likely_words.items():
        program.learn_words(field, words)
    with _deep_stack(), _telling_if_slow(program):
        for _ in range(_MAX_PASSES):
            module = _one_pass(program, routines, target)
            if not program.vocabulary.stale:
                break
        else:
            raise InputError(f"{program.last_new_word}: this field's words are made from each other without end")
        refusal = next(iter(program.refusals), None) or program.constants.unsound_memo()
    if refusal:
        raise InputError(refusal)
    return Code(str(module), program.complaints, program.constants.reads)


def _one_pass(program: Program, routines: Sequence[Routine], target: Target) -> ir.Module:
    module = ir.Module()
    program.start_again()
    for routine in routines:
        lanes = Lanes(ir.Function(module, routine.name, routine.addresses), target)
        context = Context(program, lanes, routine.alarm(lanes), inline)
        with contextlib.suppress(DeadEnd):
            routine.emit(context)
        context.finish()
        if program.vocabulary.stale:
            break
    return module


@contextlib.contextmanager
def _deep_stack() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _DEEPEST_STACK))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def _plugins_function_running(thread: int) -> str | None:
    """The name of the plugin's function that a compiling thread is running on constants, if there is one."""
    innermost, name = sys._current_frames().get(thread), None
    if innermost is None:
        return None
    for frame, _ in traceback.walk_stack(innermost):
        code = frame.f_code
        if code is Context.compute.__code__:
            return name
        is_library = frame.f_globals.get("__name__", "").partition(".")[0] in sys.stdlib_module_names
        if not is_library and not is_ours(code.co_filename) and not code.co_filename.startswith("<"):
            name = code.co_name
    return None


@contextlib.contextmanager
def _telling_if_slow(program: Program) -> Iterator[None]:
    """Says now and then which line of a plugin is being compiled, so that a slow or endless call on constants shows."""
    done, compiling = threading.Event(), threading.get_ident()

    def watch() -> None:
        wait = PATIENCE
        while not done.wait(wait):
            if program.running and (running := _plugins_function_running(compiling)):
                log.warning("%s: still running `%s`, once, as its arguments are constants.", program.place, running)
                wait *= 3
            elif any(site.is_plugin for site in list(program.sites)):
                log.info("Compiling %s is taking a while.", program.place)
                wait *= 3

    if program.game_place is not None:
        threading.Thread(target=watch, name="simcards-compile-watch", daemon=True).start()
    try:
        yield
    finally:
        done.set()
