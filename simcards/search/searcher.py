"""Sets up the memory of a search for one game, and loads its code."""

import contextlib
import ctypes
from collections.abc import Iterator
from functools import cache, partial
from importlib.metadata import version
from typing import cast

import numpy as np

from simcards.compiler import native
from simcards.compiler.building import without_collection
from simcards.compiler.unsafe import slot_of
from simcards.compiler.words import code_of
from simcards.engine import searching
from simcards.engine.job import EXPERT, ISMCTS, JOB, LANE, MAX_SNAPSHOTS, PAGE_GAME, Job, Lane, score_limits
from simcards.engine.kernel import Kernel, settings_of
from simcards.engine.policy_state import PolicyBuffers
from simcards.model.bits import each, position
from simcards.model.fields import as_int64, layout
from simcards.model.game import Game, has_chance
from simcards.model.places import EVENT_SLOTS, FIRST_PILE, MAX_EVENTS, MAX_PLACES, hidden_places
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


def _generate(names: tuple[str, ...]) -> tuple[str, None]:
    with _plain_numba(), without_collection():
        from simcards.search import entry
        from simcards.search.jitting import llvm_text

        return llvm_text([getattr(entry, name) for name in names]), None


@cache
def _library(*names: str) -> tuple[dict[str, Address], native.Library]:
    """Loads these functions of entry.py."""
    key = repr((names, disk.source_digest(*disk.SEARCH_SOURCES), version("numba")))
    library = native.load(key, "the search", names, partial(_generate, names))
    return {name: library.address(name) for name in names}, library


def search_addresses(searches: frozenset[int]) -> dict[str, Address]:
    """Gives the addresses of the functions that these searches need, by name."""
    with native.lock:
        addresses = _library("search", "sample_world")[0]
        return addresses if searches.isdisjoint(DEEP_SEARCHES) else addresses | _library("deep_search")[0]


def _public_slots(game: type[Game]) -> Int64s:
    shape = layout(game)
    public = np.zeros(shape.size, dtype=np.int64)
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
        self._blocks: list[object] = []  # keeps alive all memory that the workspace points to
        self._memory = np.zeros(1, dtype=WORKSPACE).view(np.recarray)
        self.work = work = cast(Workspace, self._memory[0])
        self.job = np.zeros(layout(Job).size, dtype=np.int64)
        game.recording = False
        work.sample_world, work.deep_search = addresses["sample_world"], addresses.get("deep_search", 0)
        work.job, work.settings = self._keep(self.job), self._keep(settings_of(game))
        work.ways, work.most_states = self._keep(np.empty(MAX_WAYS, dtype=np.int64)), MAX_WAYS
        work.nodes = self._keep(np.empty((tree_size + 1) * NODE_SLOTS, dtype=np.int64))
        self._describe(definition)
        self._describe_places(game)
        self._describe_copies(game)
        self._connect_scalar(definition, scalar)
        if wide:
            self._connect_wide(definition, wide)
        self.job[JOB.lowest_score], self.job[JOB.highest_score] = score_limits(game)
        self.job[JOB.stop], self.job[JOB.seen] = self._keep(stop), work.seen
        self._describe_secrets(game)

    def _keep(self, block: Int64s) -> Address:
        self._blocks.append(block)
        return block.ctypes.data

    def _describe(self, definition: GameDefinition) -> None:
        work, game = self.work, definition.game
        work.game_slots, work.public = layout(game).size, self._keep(_public_slots(game))
        work.has_chance = has_chance(game)
        work.tests_worlds = game.fits is not Game.fits
        work.infers = definition.adviser("plausibility") is not None
        work.play_code = code_of("play")
        for number, kind in enumerate(game.decisions):
            is_heard = bool(kind.words) and not kind.chance
            work.heard_codes[number], work.sealed[number] = code_of(kind.name) if is_heard else ABSENT, kind.sealed

    def _describe_places(self, game: Game) -> None:
        work, slots = self.work, layout(type(game)).slots
        work.players, work.memory_slot, work.place_count = game.players, slots.get("_seen", ABSENT), FIRST_PILE
        for number in range(MAX_PLACES):
            work.place_slot[number] = work.place_owner[number] = ABSENT
        for place in hidden_places(type(game)):
            for seat in game.seats if place.by_seat else (0,):
                work.place_slot[place.number + seat] = slots[place.name] + seat
                work.place_owner[place.number + seat] = seat if place.private else ABSENT
                work.place_count = max(work.place_count, place.number + seat + 1)

    def _describe_copies(self, game: Game) -> None:
        pack = pack_of(type(game))
        for card in each(game.cards if pack.has_copies else 0):
            copies = pack.read(pack.name(card)) & game.cards
            if copies != card:
                self.work.copied |= card
                self.work.copies[position(card)] = copies

    def _describe_secrets(self, game: Game) -> None:
        shape, rows = layout(type(game)), []
        examples = np.zeros(shape.size, dtype=np.int64)
        for name, secret in secret_fields(game).items():
            span = shape.span(name)
            rows.append((span.start, span.stop, code_of(secret.sealed_by)))
            values = secret.example if isinstance(secret.example, list) else [secret.example]
            examples[span[: len(values)]] = [as_int64(slot_of(value)) for value in values]
            self.notes[str(LOST_SECRET)] = refusal(type(game))
        self.work.secret_count, self.work.secrets = len(rows), self._keep(np.array(rows, dtype=np.int64))
        self.work.secret_examples = self._keep(examples)

    def _connect_scalar(self, definition: GameDefinition, scalar: Kernel) -> None:
        work, lane = self.work, scalar.allocate(Lane)
        lane[LANE.active] = True
        work.seen = self._keep(scalar.allocate(definition.game))
        work.game, work.lane = self._keep(scalar.allocate(definition.game)), self._keep(lane)
        work.enter, work.weigh = scalar.address(searching.enter), scalar.address(searching.weigh)
        if not self.searches.isdisjoint(DEEP_SEARCHES):
            work.step, work.play_out = scalar.address(searching.step), scalar.address(searching.play_out)
            work.suggest = scalar.address(searching.suggest)

    def _connect_wide(self, definition: GameDefinition, wide: Kernel) -> None:
        work, wide_lane = self.work, wide.allocate(Lane)
        wide_lane[LANE.active], work.width = True, wide.width
        work.wide_game, work.wide_lane = self._keep(wide.allocate(definition.game)), self._keep(wide_lane)
        work.wide_enter, work.wide_step = wide.address(searching.enter), wide.address(searching.step)
        work.wide_play_out = wide.address(searching.play_out)

    def new_card_events(self) -> Address:
        """Allocates room for the card events of the true deal."""
        return self._keep(np.empty(MAX_EVENTS * EVENT_SLOTS, dtype=np.int64))

    def new_snapshots(self) -> Address:
        return self._keep(self._pages(MAX_SNAPSHOTS))

    def _pages(self, count: int) -> Int64s:
        return np.zeros((count, PAGE_GAME + self.work.game_slots), dtype=np.int64)

    def guide_by(self, buffers: PolicyBuffers) -> None:
        """Gives the expert its policy."""
        self.work.policy_state, self.work.clues = buffers.address, self._keep(self._pages(MOST_CLUES))
        self.job[layout(Job).span("policy_states")] = buffers.address

    def attach(self, job: Int64s) -> None:
        job[JOB.search], job[JOB.workspace] = self._address, self._memory.ctypes.data

    def ask(self, job: Int64s, lane: Int64s, game: Int64s) -> None:
        """Runs the search that `lane` asks for, outside any deal of the engine's."""
        _SIGNATURE(self._address)(job.ctypes.data, lane.ctypes.data, game.ctypes.data)
