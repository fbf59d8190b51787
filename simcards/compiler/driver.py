"""The compiler's driver, which compiles routines into modules of LLVM IR."""

import contextlib
import gc
import logging
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import FunctionType
from typing import TypeVar

from simcards.compiler.backend import ir
from simcards.compiler.backend.int128 import WideLanes
from simcards.compiler.backend.simd import Lanes, Target
from simcards.compiler.frontend.context import Alarm, Context, DeadEnd, Program
from simcards.compiler.frontend.statements import inline
from simcards.compiler.frontend.values import FieldName, UnsupportedError, Value
from simcards.support.errors import InputError

log = logging.getLogger("simcards")

Written = TypeVar("Written")

PATIENCE = 4.0  # seconds until a slow compilation says where it is; each later notice waits three times as long
_MAX_PASSES = 16  # to find the words of all fields
_DEEPEST_STACK = 12_000  # frames of Python; each early return of a rule nests the rest of it a few frames deeper


@dataclass(frozen=True)
class Code:
    """One routine, as a module of LLVM IR."""

    text: str
    checks: dict[int, str]  # the messages of its run-time checks, by the keys that it leaves in its alarm
    calls: tuple[str, ...]  # the other routines that it needs


def call_rule(context: Context, rule: Callable[..., object], arguments: Sequence[Value]) -> Value:
    assert isinstance(rule, FunctionType)
    return inline(context, rule, arguments, {})


class _Stale(Exception):
    """A field holds a word, or a kind of number, that the code so far does not know of."""


class Builder(Program):
    """Writes routines that share what is learned about the fields, and the results of calls on constants.

    `game_place` is the `file:line` to blame where no line of a plugin is at hand, or None if no plugin takes part.
    """

    def __init__(
        self, game_place: str | None, likely_words: Mapping[FieldName, Sequence[str]], is_wide: bool = False
    ) -> None:
        super().__init__(game_place, is_wide)
        try:
            for field, words in likely_words.items():
                self.vocabulary.add(field, words)
        except UnsupportedError as error:
            raise InputError(f"{game_place}: {error}") from None

    def settle(self, attempt: Callable[[], Written], forget: Callable[[], object] = lambda: None) -> Written:
        """Runs `attempt`, which calls `write`, to a fixed point: until no field turns out to hold further words.

        Each time that one does, all that has ever been written is out of date, and `forget` is called.
        """
        with _deep_stack(), without_collection(), _telling_if_slow(self):
            for _ in range(_MAX_PASSES):
                self.steps = 0
                try:
                    written = attempt()
                    break
                except _Stale:
                    forget()
                    self.vocabulary.start_again()
                    self.refusals.clear()
            else:
                raise InputError(f"{self.last_new_word}: this field's words are made from each other without end")
            refusal = next(iter(self.refusals), None) or self.folder.refusal()
        if refusal:
            raise InputError(refusal)
        return written

    def write(
        self,
        name: str,
        addresses: int,
        alarm: Callable[[Lanes], Alarm],
        emit: Callable[[Context], None],
        target: Target,
    ) -> Code:
        """Writes a *routine*: a function that takes so many addresses, and whose body `emit` compiles by `call_rule`.

        Its text does not depend on what was written before it.
        """
        self.checks, self.last_returned = {}, None
        lanes = WideLanes(ir.Function(name, addresses), target)
        context = Context(self, lanes, alarm(lanes), inline)
        with contextlib.suppress(DeadEnd):
            emit(context)
        context.finish()
        if self.vocabulary.stale:
            raise _Stale
        return Code(str(lanes.function), self.checks, tuple(filter(str.isidentifier, lanes.function.declarations)))


@contextlib.contextmanager
def without_collection() -> Iterator[None]:
    """Pauses the garbage collector, since compiling makes many objects and little garbage."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextlib.contextmanager
def _deep_stack() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _DEEPEST_STACK))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


@contextlib.contextmanager
def _telling_if_slow(program: Program) -> Iterator[None]:
    """Says now and then which line of a plugin is being compiled, so that a slow or endless call on constants shows."""
    done = threading.Event()

    def watch() -> None:
        wait = PATIENCE
        while program.game_place is not None and not done.wait(wait):
            if running := program.running:
                log.warning("%s: still running `%s`, once, as its arguments are constants.", program.place, running)
            else:
                log.info("Compiling %s is taking a while.", program.place)
            wait *= 3

    watcher = threading.Thread(target=watch, name="simcards-compile-watch", daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()  # until it ends, it keeps the plugin's objects alive
