"""Tiered execution of single games: they run as Python until a process has played enough to repay compiling.

Work is counted, and never timed. No result depends on the tier, since Python takes over wherever compiled code objects.
"""

import logging
import math
from array import array
from collections.abc import Callable, Collection
from copy import deepcopy
from ctypes import PYFUNCTYPE, addressof, byref, c_char
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import TypeAlias

import numpy as np

from simcards.catalog.callables import CALLER
from simcards.catalog.setup import Setup
from simcards.catalog.views import decoder_of
from simcards.compiler.backend.native import UNOPTIMISED
from simcards.engine import parts
from simcards.engine.blocks import address_of
from simcards.engine.history import History
from simcards.engine.job import JOB, LANE, Job, Lane
from simcards.engine.kernel import Kernel
from simcards.engine.outside_moves import Rule, outside_moves_kernel, outside_moves_part
from simcards.learning.library import policies_for
from simcards.model.fields import layout
from simcards.model.strategy import GameDefinition
from simcards.runner.builds import Build
from simcards.runner.jobs import new_histories
from simcards.runner.runner import Runner, Trained
from simcards.support.errors import InputError

# Work is the moves that a bare `Referee` could make in the same time. A built-in game's code must only be loaded, once
# it has been compiled on this machine. A plugin's is written out by every process, to find its key in the cache.
CACHED_THRESHOLD, THRESHOLD, PLUGIN_THRESHOLD = 10_000, 50_000, 100_000
PLUGIN_CHECKED = 4_000  # the work in which a plugin's compiled code must agree with Python, before it runs alone

HISTORY_ROOM = 256  # moves; the referee gives the views of a longer deal

# A game's memory is one array of slots. It starts with the job, and these follow.
LANE_AT = layout(Job).size
HISTORY_AT = LANE_AT + layout(Lane).size
GAME_AT = HISTORY_AT + layout(History).slots["entries"] + HISTORY_ROOM
_HISTORY_ADDRESS = LANE_AT + LANE.history

Memory: TypeAlias = "array[int]"

log = logging.getLogger("simcards")


class FaultError(Exception):
    """Compiled code objects to the rules or to a record. It is for Python to say why."""


class Machine:
    """A set-up's compiled routines, which run on any copy of the `blank` memory."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner  # it keeps alive all that the memory points to
        self.game, self.decoder = runner.setup.new_game(), decoder_of(runner.setup)
        history = new_histories(runner.setup, 1, HISTORY_ROOM)
        blocks = runner.job.memory, runner.lanes.memory, history, runner.game.memory
        self.blank = array("q", b"".join(block.tobytes() for block in blocks))
        self._settings = byref(c_char.from_address(address_of(runner.settings)))
        # Such calls keep the interpreter's lock. That is quicker, and lets threads share the runner's scratch space.
        function_at, engine = PYFUNCTYPE(None), runner.engine
        self._routines = {name: function_at(engine.library.address(name)) for name in engine.routines}

    def bound(self, routine: Rule, memory: Memory) -> Callable[[], None]:
        """Gives a call of a routine on some memory, and points that memory's lane at its own history."""
        start = c_char.from_buffer(memory)
        memory[_HISTORY_ADDRESS] = addressof(start) + 8 * HISTORY_AT
        addresses = byref(start), byref(start, 8 * LANE_AT), byref(start, 8 * GAME_AT), self._settings
        return partial(self._routines[routine.__name__], *addresses)

    def by_seat(self, memory: Memory, start: int) -> list[int]:
        return memory[start : start + self.game.players].tolist()

    def check(self, memory: Memory) -> None:
        if memory[LANE_AT + LANE.fault] or memory[JOB.failed_check]:
            raise FaultError


@dataclass
class _Ledger:
    """One kind of use of a game's rules in this process. Threads may lose a count, which does no harm."""

    until_compiled: float  # work
    until_trusted: int


@lru_cache(maxsize=256)
def _ledger(definition: GameDefinition, rules: tuple[Rule, ...], *key: object) -> _Ledger:
    if definition.checked:
        return _Ledger(PLUGIN_THRESHOLD, PLUGIN_CHECKED)
    is_compiled = parts.is_compiled(definition, outside_moves_part(rules), UNOPTIMISED)
    return _Ledger(CACHED_THRESHOLD if is_compiled else THRESHOLD, 0)


class Tiers:
    """The choice between Python and compiled code, for a line-up whose `own_seats` have no bot."""

    def __init__(self, line_up: Setup, own_seats: Collection[int], *rules: Rule) -> None:
        """Takes any `rules` that are to be compiled besides those that step through a game."""
        self.line_up, self.own_seats, self._rules = line_up, own_seats, rules
        self.loaded: Machine | None = None

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_ledger"} | {"loaded": None}

    def __deepcopy__(self, memo: dict[int, object]) -> "Tiers":
        """Shares the loaded code. Only a Python bot has state to copy."""
        return Tiers(deepcopy(self.line_up, memo), self.own_seats) if self.line_up.python_bots else self

    @cached_property
    def policies(self) -> dict[str, Trained]:
        return policies_for(self.line_up)

    @cached_property
    def _ledger(self) -> _Ledger:
        setup, definition = self.line_up, self.line_up.definition
        # A search must be stoppable, and a Python bot needs a host.
        if setup.searches or setup.python_bots:
            return _Ledger(math.inf, 0)
        return _ledger(definition, self._rules, setup.players, setup.rules, setup.unit)

    @property
    def is_trusted(self) -> bool:
        return self._ledger.until_trusted <= 0

    def machine(self) -> Machine | None:
        """Gives the compiled code, if that is due. Unless it `is_trusted`, Python must confirm its results."""
        ledger = self._ledger
        if ledger.until_compiled > 0:
            return None
        if not self.loaded:
            try:
                self.loaded = self._load()
            except InputError:  # these rules run only as Python
                ledger.until_compiled = math.inf
                return None
        return self.loaded

    def _load(self) -> Machine:
        """Loads unoptimised code, since the calls from Python take far longer than even that."""

        def engine(build: Build) -> Kernel:
            return outside_moves_kernel(build.definition, UNOPTIMISED, self._rules)

        setup = self.line_up.with_seats(dict.fromkeys(self.own_seats, CALLER))
        stop = np.ones(1, np.int64)  # so that the engine returns after each deal
        return Machine(Runner(setup, self.policies, stop, engine=engine))

    def count(self, work: int) -> None:
        """Notes work that Python has done."""
        self._ledger.until_compiled -= work

    def confirm(self, work: int, agrees: bool) -> None:
        """Notes whether compiled code gave what Python did. If it did not, it is never used again."""
        self._ledger.until_trusted -= work
        if not agrees:
            self._ledger.until_compiled = math.inf
            log.warning("%s plays differently compiled than as Python, so it stays in Python.", self.line_up.game)
