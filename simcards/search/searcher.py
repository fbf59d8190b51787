"""Sets up the memory of a search for one game, and loads its code."""

import contextlib
import ctypes
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib.metadata import version
from typing import cast

import numpy as np

from simcards.compiler.backend import native
from simcards.compiler.driver import without_collection
from simcards.compiler.frontend.intrinsics import slot_of
from simcards.compiler.frontend.values import code_of
from simcards.engine.job import EXPERT, ISMCTS, JOB, LANE, MAX_SNAPSHOTS, SNAPSHOT_GAME, Job, Lane, score_limits
from simcards.engine.kernel import Kernel, settings_of
from simcards.engine.policy_state import PolicyBuffers
from simcards.engine.searching import enter, play_out, step, suggest, weigh
from simcards.model.bits import each, position
from simcards.model.fields import as_int64, layout
from simcards.model.game import Game, has_chance
from simcards.model.places import EVENT_SLOTS, FIRST_PILE, MAX_EVENTS, hidden_places
from simcards.model.roles import pack_of
from simcards.model.strategy import GameDefinition
from simcards.search.secrets import refusal, secret_fields
from simcards.search.workspace import (
    ABSENT,
    LOST_SECRET,
    MAX_WAYS,
    MOST_CLUES,
    NODE_SLOTS,
    WORKSPACE,
    Address,
    Workspace,
)
from simcards.support import cache as disk
from simcards.support.arrays import Int64s, StopFlag

DEEP_SEARCHES = (ISMCTS, EXPERT)  # they play out one world at a time; the others are *flat*

_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * 3)
_DEBUGGING_SWITCHES = ("DISABLE_JIT", "BOUNDSCHECK", "DEBUGINFO_DEFAULT", "JIT_COVERAGE")


@contextlib.contextmanager
def _plain_numba() -> Iterator[None]:
    """Sets aside the switches with which people debug their own numba code. The search runs only compiled."""
    from numba import config  # numba is imported only when there is something to compile

    switches = {name: getattr(config, name) for name in _DEBUGGING_SWITCHES}
    vars(config).update(dict.fromkeys(switches, 0))
    try:
        yield
    finally:
        vars(config).update(switches)


def _generate(names: tuple[str, ...]) -> native.Source:
    with _plain_numba(), without_collection():
        from simcards.search import entry
        from simcards.search.jitting import llvm_text

        return llvm_text([getattr(entry, name) for name in names]), ()


@cache
def _library(*names: str) -> tuple[dict[str, Address], native.Library]:
    """Loads these functions of entry.py."""
    key = repr((names, disk.source_digest(*disk.SEARCH_SOURCES), version("numba")))
    library = native.link([native.object_file(key, "the search", names, partial(_generate, names))], {})
    return {name: library.address(name) for name in names}, library


def search_addresses(searches: frozenset[int]) -> dict[str, Address]:
    """Gives the addresses of the functions that these searches need, by name."""
    with native.lock:
        addresses = _library("search", "sample_world")[0]
        return addresses if searches.isdisjoint(DEEP_SEARCHES) else addresses | _library("deep_search")[0]


def _zeros(slots: int) -> Int64s:
    return np.zeros(slots, dtype=np.int64)


def _public_slots(game: type[Game]) -> Int64s:
    shape = layout(game)
    public = _zeros(shape.size)
    for name, spec in shape.fields.items():
        public[shape.span(name)] = 0 if spec.secret else -1
    return public


class Searcher:
    """A searcher holds all that one thread needs to search in one game. It serves a job by `attach`."""

    def __init__(
        self,
        definition: GameDefinition,
        game: Game,
        searches: frozenset[int],
        tree_size: int,
        stop: StopFlag,
        scalar: Kernel,
        wide: Kernel | None,
    ) -> None:
        """The searcher can run those `searches`, and sample worlds. It may change `game`."""
        addresses = search_addresses(searches)
        self.searches, self._address = searches, addresses["search"]
        self.notes = {**scalar.library.notes, **(wide.library.notes if wide else {})}
        self._blocks: list[Int64s] = []  # keeps alive all memory that the workspace points to
        self._memory = np.zeros(1, dtype=WORKSPACE).view(np.recarray)
        self.work = cast(Workspace, self._memory[0])
        self.job, seen = _zeros(layout(Job).size), scalar.allocate(type(game))
        self.job[JOB.lowest_score], self.job[JOB.highest_score] = score_limits(game)
        self.job[JOB.stop], self.job[JOB.seen] = self._keep(stop), seen.ctypes.data
        game.recording = False
        self._point(job=self.job, settings=settings_of(game), seen=seen, public=_public_slots(type(game)))
        self._point(ways=np.empty(MAX_WAYS, np.int64), nodes=np.empty((tree_size + 1) * NODE_SLOTS, np.int64))
        self.work.sample_world, self.work.deep_search = addresses["sample_world"], addresses.get("deep_search", 0)
        deep_steps = () if searches.isdisjoint(DEEP_SEARCHES) else (step, play_out, suggest)
        self._connect("", type(game), scalar, enter, weigh, *deep_steps)
        if wide:
            self._connect("wide_", type(game), wide, enter, step, play_out)
            self.work.width = wide.width
        self._describe(definition)
        self._describe_places(game)
        self._describe_secrets(game)

    def _keep(self, block: Int64s) -> Address:
        self._blocks.append(block)
        return block.ctypes.data

    def _point(self, **blocks: Int64s) -> None:
        for name, block in blocks.items():
            self._memory[name] = self._keep(block)

    def _connect(self, prefix: str, game: type[Game], kernel: Kernel, *routines: Callable[..., None]) -> None:
        """Gives the workspace a kernel's routines, and a lane and a game for them, under names with this prefix."""
        lane = kernel.allocate(Lane)
        lane[LANE.active] = True
        self._point(**{f"{prefix}lane": lane, f"{prefix}game": kernel.allocate(game)})
        for routine in routines:
            self._memory[prefix + routine.__name__] = kernel.address(routine)

    def _describe(self, definition: GameDefinition) -> None:
        work, game = self.work, definition.game
        work.game_slots, work.most_states = layout(game).size, MAX_WAYS
        work.has_chance = has_chance(game)
        work.tests_worlds = game.fits is not Game.fits
        work.infers = definition.adviser("plausibility") is not None
        work.play_code = code_of("play")
        for number, kind in enumerate(game.decisions):
            is_heard = bool(kind.words) and not kind.chance
            work.heard_codes[number], work.sealed[number] = code_of(kind.name) if is_heard else ABSENT, kind.sealed

    def _describe_places(self, game: Game) -> None:
        work, slots, pack = self.work, layout(type(game)).slots, pack_of(type(game))
        work.players, work.memory_slot, work.place_count = game.players, slots.get("_seen", ABSENT), FIRST_PILE
        self._memory["place_slot"] = self._memory["place_owner"] = ABSENT
        for place in hidden_places(type(game)):
            for seat in game.seats if place.by_seat else (0,):
                work.place_slot[place.number + seat] = slots[place.name] + seat
                work.place_owner[place.number + seat] = seat if place.private else ABSENT
                work.place_count = max(work.place_count, place.number + seat + 1)
        for card in each(game.cards if pack.has_copies else 0):
            copies = pack.read(pack.name(card)) & game.cards
            if copies != card:
                work.copied |= card
                work.copies[position(card)] = copies

    def _describe_secrets(self, game: Game) -> None:
        shape, rows = layout(type(game)), []
        examples = _zeros(shape.size)
        for name, secret in secret_fields(game).items():
            span = shape.span(name)
            rows.append((span.start, span.stop, code_of(secret.sealed_by)))
            values = secret.example if isinstance(secret.example, list) else [secret.example]
            examples[span[: len(values)]] = [as_int64(slot_of(value)) for value in values]
            self.notes[str(LOST_SECRET)] = refusal(type(game))
        self.work.secret_count = len(rows)
        self._point(secrets=np.array(rows, dtype=np.int64), secret_examples=examples)

    def new_card_events(self) -> Address:
        """Allocates room for the card events of the true deal."""
        return self._keep(_zeros(MAX_EVENTS * EVENT_SLOTS))

    def new_snapshots(self) -> Address:
        return self._keep(self._snapshots(MAX_SNAPSHOTS))

    def _snapshots(self, count: int) -> Int64s:
        return _zeros(count * (SNAPSHOT_GAME + self.work.game_slots))

    def guide_by(self, buffers: PolicyBuffers) -> None:
        """Gives the expert its policy."""
        self._point(policy_state=buffers.memory, clues=self._snapshots(MOST_CLUES))
        self.job[layout(Job).span("policy_states")] = buffers.address

    def attach(self, job: Int64s) -> None:
        job[JOB.search], job[JOB.workspace] = self._address, self._memory.ctypes.data

    def ask(self, job: Int64s, lane: Int64s, game: Int64s) -> None:
        """Runs the search that `lane` asks for, outside any deal of the engine's."""
        _SIGNATURE(self._address)(job.ctypes.data, lane.ctypes.data, game.ctypes.data)
