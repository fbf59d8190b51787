"""Turns a rule of the engine into a function of machine code, and calls such functions."""

import ctypes
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from simcards.compiler.backend import native
from simcards.compiler.backend.simd import Lanes, Target
from simcards.compiler.driver import Builder, Code, call_rule
from simcards.compiler.frontend.context import Alarm, Context
from simcards.compiler.frontend.source import place_of
from simcards.compiler.frontend.structs import Seats, Struct
from simcards.compiler.frontend.values import FieldName, Number
from simcards.engine.blocks import Memory, address_of
from simcards.engine.job import JOB, LANE, Job, Lane
from simcards.engine.settings import load_settings
from simcards.model.fields import MAX_SEATS, layout
from simcards.model.game import Game
from simcards.model.packs import MAX_SMALL
from simcards.model.roles import pack_of
from simcards.model.strategy import GameDefinition
from simcards.support.stack import with_roomy_stack

ADDRESSES = 4  # that a routine takes: of a job, a lane, a game and its settings
ROUTINE_TYPE = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * ADDRESSES)
# What our own rules keep these fields within. Small numbers get quicker instructions.
_LIMITS = {"laid": (0, MAX_SEATS), "tricks": (0, MAX_SMALL), "tricks_done": (0, MAX_SMALL)}


def alarm(lanes: Lanes) -> Alarm:
    """Says where to report a failure. A failed run-time check leaves its key in the job, and marks the `fault` of the
    lane whose game caused it."""
    job, lane, _, _ = lanes.function.args
    key = lanes.address(job, JOB.failed_check)
    return Alarm(key, culprits=lanes.address(lane, LANE.fault * lanes.width))


@dataclass(frozen=True)
class Routine:
    """A rule that takes a job, a lane and a game, and is compiled by itself."""

    rule: Callable[..., None]
    constants: Mapping[str, object] = field(default_factory=dict, compare=False, repr=False)  # attributes of its lane
    key: str = ""  # all that those depend on
    plain: bool | None = None  # what `Job.plain` is taken to be; None if it is read
    alarm: Callable[[Lanes], Alarm] = alarm

    @property
    def name(self) -> str:
        return self.rule.__name__

    def write(self, builder: Builder, definition: GameDefinition, target: Target) -> Code:
        emit = partial(self._emit, definition)
        return with_roomy_stack(partial(builder.write, self.name, ADDRESSES, self.alarm, emit, target))

    def _emit(self, definition: GameDefinition, context: Context) -> None:
        job, lane, state, settings = context.lanes.function.args
        game = definition.game
        known = load_settings(context.lanes, settings, game)
        fewest, most = min(game.player_counts), max(game.player_counts)
        players = most if fewest == most else known["players"]
        assert isinstance(players, int | Number)
        seats = Seats(fewest, most, players)
        known |= {"players": players, "seats": seats, "__class__": game}
        constants = {
            "definition": definition,
            "is_checked": definition.checked,
            "is_optimised": not context.lanes.target.is_unoptimised,
            **self.constants,
        }
        structs = [
            Struct(Job, job, seats, uniform=True, known={} if self.plain is None else {"plain": self.plain}),
            Struct(Lane, lane, seats, known=constants),
            Struct(game, state, seats, known=known, limits=_LIMITS if definition.hints_hold else {}),
        ]
        call_rule(context, self.rule, structs)


def _likely_words(game: type[Game]) -> dict[FieldName, list[str]]:
    """Gives the words that the game's declaration shows its fields to hold. Knowing them saves compiling it twice."""
    words = {name: list(spec.labels) for name, spec in layout(game).fields.items()}
    words["decision"] = [kind.name for kind in game.decisions]
    return {(game, name): [word for word in listed if isinstance(word, str)] for name, listed in words.items()}


def builder_for(definition: GameDefinition) -> Builder:
    game = definition.game
    return Builder(None if definition.built_in else place_of(game), _likely_words(game), pack_of(game).is_big)


@dataclass(frozen=True)
class Kernel:
    """Some routines as loaded machine code, for `width` games at once."""

    width: int
    library: native.Library
    routines: dict[str, Callable[..., int]]

    def call(self, routine: Callable[..., None], *memory: Memory) -> None:
        """Runs a routine on a job, a lane, a game and its settings, with the interpreter's lock released."""
        self.routines[routine.__name__](*map(address_of, memory))

    def bound(self, routine: Callable[..., None], *memory: Memory) -> Callable[[], int]:
        """Gives a quicker way to `call` many times over. The caller must keep the memory alive."""
        return partial(self.routines[routine.__name__], *(ctypes.c_void_p(address_of(block)) for block in memory))

    def address(self, routine: Callable[..., None]) -> int:
        return self.library.address(routine.__name__)
