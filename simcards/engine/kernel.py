"""Turns a rule of the engine into a function of machine code, and calls such functions."""

import ctypes
import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np

from simcards.compiler import building, native
from simcards.compiler.building import Builder, Code
from simcards.compiler.context import Alarm, Context
from simcards.compiler.lanes import Lanes, Target
from simcards.compiler.memory import Seats, Struct
from simcards.compiler.source import place_of
from simcards.compiler.values import Number
from simcards.compiler.words import FieldName
from simcards.engine.job import Job, Lane
from simcards.engine.settings import hold_constant, load_settings
from simcards.engine.settings import settings_of as settings_of
from simcards.model.fields import MAX_SEATS, layout
from simcards.model.game import Game
from simcards.model.packs import MAX_CARDS
from simcards.model.strategy import GameDefinition
from simcards.support.arrays import Int64s, aligned_zeros

ADDRESSES = 4  # that a routine takes: of a job, a lane, a game and its settings
_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * ADDRESSES)
# What our own rules keep these fields within. Small numbers get quicker instructions.
_LIMITS = {"laid": (0, MAX_SEATS), "tricks": (0, MAX_CARDS), "tricks_done": (0, MAX_CARDS)}


def alarm(lanes: Lanes) -> Alarm:
    """Says where to report a failure. A failed run-time check leaves its key in the job, and marks the `fault` of the
    lane whose game caused it."""
    job, lane, _, _ = lanes.function.args
    key = lanes.address(job, layout(Job).slots["failed_check"])
    return Alarm(key, culprits=lanes.address(lane, layout(Lane).slots["fault"] * lanes.width))


@dataclass(frozen=True)
class Routine:
    """A routine is a rule that takes a job, a lane and a game, and is compiled by itself."""

    rule: Callable[..., None]
    constants: Mapping[str, object] = field(default_factory=dict, compare=False, repr=False)  # attributes of its lane
    key: str = ""  # all that those depend on
    plain: bool | None = None  # what `Job.plain` is taken to be; None if it is read
    alarm: Callable[[Lanes], Alarm] = alarm

    @property
    def name(self) -> str:
        return self.rule.__name__

    def write(self, builder: Builder, definition: GameDefinition, target: Target) -> Code:
        constants = {"is_optimised": not target.is_draft, **self.constants}
        body = partial(emit, self.rule, definition, constants, plain=self.plain)
        return builder.write([building.Routine(self.name, ADDRESSES, self.alarm, body)], target)


def emit(
    routine: Callable[..., None],
    definition: GameDefinition,
    constants: Mapping[str, object],
    context: Context,
    plain: bool | None = None,
) -> None:
    job, lane, state, settings = context.lanes.function.args
    game = definition.game
    known = load_settings(context.lanes, settings, game)
    fewest, most = min(game.player_counts), max(game.player_counts)
    players = most if fewest == most else known["players"]
    assert isinstance(players, int | Number)
    seats = Seats(fewest, most, players)
    known |= {"players": players, "seats": seats, "__class__": game}
    structs = [
        Struct(Job, job, seats, uniform=True, known={} if plain is None else {"plain": plain}),
        Struct(Lane, lane, seats, known={"definition": definition, **constants}),
        Struct(game, state, seats, known=known, limits=_LIMITS if definition.hints_hold else {}),
    ]
    building.call_rule(context, routine, structs)


def _likely_words(game: type[Game]) -> dict[FieldName, list[str]]:
    """Gives the words that the game's declaration shows its fields to hold. Knowing them saves compiling it twice."""
    words = {name: list(spec.labels) for name, spec in layout(game).fields.items()}
    words["decision"] = [kind.name for kind in game.decisions]
    return {(game, name): [word for word in listed if isinstance(word, str)] for name, listed in words.items()}


def builder_for(definition: GameDefinition) -> Builder:
    return Builder(None if definition.built_in else place_of(definition.game), _likely_words(definition.game))


def build(definition: GameDefinition, routines: Sequence[building.Routine], target: Target) -> Code:  # SHIM
    """One module that stands by itself."""
    builder = builder_for(definition)
    code = builder.settle(lambda: builder.write(routines, target))
    hold_constant(definition.game, builder.folder)
    return code


@dataclass(frozen=True)
class Kernel:
    width: int
    library: native.Library
    routines: dict[str, Callable[..., int]]

    def allocate(self, kind: type) -> Int64s:
        """Gives zeroed memory for a class with fields: a row a slot, a column a lane, on a cache line's boundary."""
        return aligned_zeros((layout(kind).size, self.width), np.int64)

    def call(self, routine: Callable[..., None], *memory: Int64s) -> None:
        """Runs a routine on a job, a lane, a game and its settings, with the interpreter's lock released."""
        self.routines[routine.__name__](*(block.ctypes.data for block in memory))

    def bound(self, routine: Callable[..., None], *memory: Int64s) -> Callable[[], int]:
        """Gives a quicker way to `call` many times over. The caller must keep the memory alive."""
        return partial(self.routines[routine.__name__], *(ctypes.c_void_p(block.ctypes.data) for block in memory))

    def address(self, routine: Callable[..., None]) -> int:
        return self.library.address(routine.__name__)


def linked(library: native.Library, width: int, names: Iterable[str]) -> Kernel:
    return Kernel(width, library, {name: _SIGNATURE(library.address(name)) for name in names})


def load(  # SHIM
    definition: GameDefinition, title: str, target: Target, names: Sequence[str], code: Callable[[], Code], key: object
) -> Kernel:
    """From the cache, or else by compiling `code()`. For a built-in edition, `key` must say all that it depends on."""

    @cache
    def text_and_notes() -> tuple[str, dict[int, str]]:
        generated = code()
        return generated.text, generated.complaints

    if not definition.built_in:  # whatever a plugin imports or computes, this text says all that its code will do
        key = hashlib.sha256(repr(text_and_notes()).encode()).hexdigest()
    library = native.load(
        repr((title, key, target)), definition.game.name, tuple(names), text_and_notes, target.is_draft
    )
    return linked(library, target.width, names)
