"""Fills the workspace in which one thread searches a set-up's positions."""

from collections.abc import Callable
from typing import cast

import numpy as np

from simcards.catalog.setup import Setup
from simcards.catalog.views import decoder_of
from simcards.compiler.frontend.values import code_of
from simcards.engine import job as codes
from simcards.engine.blocks import Block, Memory, address_of
from simcards.engine.bot_play import next_move
from simcards.engine.history import FULL_ROOM
from simcards.engine.job import EVENT_ROOM, REPLAY, STAGES, Lane, Replay
from simcards.engine.kernel import ROUTINE_TYPE, Kernel
from simcards.engine.replaying import replay_world, retrace
from simcards.engine.searching import enter, play_out, step, weigh
from simcards.engine.secrecy import is_replayed, secret_fields
from simcards.model.bits import each
from simcards.model.cards import Cards
from simcards.model.fields import MAX_SEATS, join_halves, layout, wide_row
from simcards.model.game import Game, decision_named, has_chance
from simcards.model.places import FIRST_PILE, hidden_places
from simcards.model.roles import pack_of
from simcards.model.steps import WORD_SLOTS
from simcards.runner.builds import Build
from simcards.runner.jobs import choosers_of, new_card_events, new_histories, new_job, new_snapshots, settings_for
from simcards.runner.secrets import refuse_lasting_secrets
from simcards.search.loading import search_addresses
from simcards.search.workspace import (
    ABSENT,
    LATEST,
    MAX_WAYS,
    MOST_CLUES,
    MOST_MISFITS,
    NODE_SLOTS,
    WORKSPACE,
    Workspace,
)
from simcards.support.arrays import Int64s, StopFlag


def _public_slots(game: type[Game]) -> Int64s:
    """Gives a mask for the game's memory, with all ones in each slot that everyone may see."""
    shape = layout(game)
    return np.array(
        [0 if spec.secret else -1 for name, spec in shape.fields.items() for _ in shape.span(name)], np.int64
    )


class Searcher:
    """A workspace, with the code that some kinds of search need. Any searcher can also sample worlds."""

    def __init__(self, build: Build, searches: frozenset[int], stop: StopFlag) -> None:
        setup, addresses = build.setup, search_addresses(searches, build.setup.pack.bits)
        self.searches, self.address = searches, addresses["search"]
        self._game = game = setup.definition.game
        self._targets: list[Memory | Kernel] = []  # keeps alive all that the workspace points to
        self.workspace = np.zeros(1, dtype=WORKSPACE).view(np.recarray)
        self.work = work = cast(Workspace, self.workspace[0])

        self.job, seen = new_job(setup), Block(game)
        self.job.set(address=self.job.address, stop=stop, seen=seen)
        self._point(job=self.job, settings=settings_for(setup, recording=False), seen=seen, public=_public_slots(game))
        most_nodes = max((chooser.budget for chooser in choosers_of(setup) if chooser.bot == codes.ISMCTS), default=0)
        self._point(ways=np.empty(MAX_WAYS, np.int64), nodes=np.empty((most_nodes + 1) * NODE_SLOTS, np.int64))

        work.sample_world, work.deep_search = addresses["sample_world"], addresses.get("deep_search", 0)
        scalar, wide = build.for_searching(searches)
        deep_steps = (step, play_out) if work.deep_search else ()
        self._lane = self._connect("", scalar, enter, weigh, *deep_steps)
        if wide:
            self._connect("wide_", wide, enter, step, play_out)
            work.width = wide.width
        self._describe_rules(setup)
        self._describe_places(setup.new_game())
        if is_replayed(game):
            self._prepare_replays(setup, build.for_replaying())

    def _point(self, **targets: Memory) -> None:
        for name, target in targets.items():
            self._targets.append(target)
            self.workspace[name] = address_of(target)

    def _fill(self, name: str, *sets: Cards) -> None:
        """Fills a field of the workspace that holds a set, or a row of them."""
        slots = self.workspace[name][0]
        slots.flat = wide_row(sets, slots.shape[1])

    @property
    def world(self) -> list[Cards]:
        """The cards of each place in the latest sample."""
        return list(map(join_halves, *self.workspace["world"][0].tolist()))

    def _connect(self, prefix: str, kernel: Kernel, *routines: Callable[..., None], **fields: list[int]) -> Block:
        """Gives the workspace a kernel's routines, and a lane and a game for them, under names with this prefix.
        Returns the lane."""
        self._targets.append(kernel)
        lane, game = Block(Lane, kernel.width, active=True, **fields), Block(self._game, kernel.width)
        self._point(**{f"{prefix}lane": lane, f"{prefix}game": game})
        for routine in routines:
            self.workspace[prefix + routine.__name__] = kernel.address(routine)
        return lane

    def _describe_rules(self, setup: Setup) -> None:
        work, game = self.work, self._game
        work.game_slots, work.most_states = layout(game).size, MAX_WAYS
        work.has_chance = has_chance(game)
        work.tests_worlds = game.fits is not Game.fits
        work.infers = setup.definition.adviser("plausibility") is not None
        work.play_code = ABSENT if decision_named(game, "play").sealed else code_of("play")
        work.trusts_lacks, kept = True, decoder_of(setup).kept_kinds
        for number, kind in enumerate(game.decisions):
            is_heard = kind.words and not (kind.chance or kept >> number & 1)
            work.heard_codes[number] = code_of(kind.name) if is_heard else ABSENT
            work.sealed[number] = kind.sealed

    def _describe_places(self, game: Game) -> None:
        work, slots, pack = self.work, layout(self._game).slots, pack_of(self._game)
        work.players, work.memory_slot, work.place_count = game.players, slots.get("_seen", ABSENT), FIRST_PILE
        self.workspace["place_slot"] = self.workspace["place_owner"] = ABSENT
        for place in hidden_places(self._game):
            for seat in place.owners(game):
                number = place.number + seat
                work.place_slot[number] = slots[place.name] + seat
                work.place_cells[number] = len(layout(self._game).cells(place.name))
                work.place_owner[number] = seat if place.private else ABSENT
                work.place_count = max(work.place_count, number + 1)
        self._fill("stop", pack.stop)
        self._fill("pack", game.cards)
        if pack.has_copies and not is_replayed(self._game):  # a replay follows each copy of a card by itself
            copies = {card: pack.read(pack.name(card)) & game.cards for card in each(game.cards)}
            self._fill("copied", sum(card for card, alike in copies.items() if alike != card))
            self._fill("copies", *(copies.get(1 << bit, 0) for bit in range(pack.bits)))

    def _prepare_replays(self, setup: Setup, kernel: Kernel) -> None:
        work, shape = self.work, layout(self._game)
        refuse_lasting_secrets(setup)
        work.replays, work.trusts_lacks = True, decoder_of(setup).has_true_lacks
        work.most_misfits = MOST_MISFITS
        work.retrace, work.replay_world = kernel.address(retrace), kernel.address(replay_world)
        self._targets.append(kernel)
        self.replay = Block(Replay, stages=np.empty((STAGES, shape.size), np.int64))
        history = new_histories(setup, 1, FULL_ROOM)
        self._lane.set(replay=self.replay, history=history, card_events=new_card_events(self._game))
        self._point(replay=self.replay)
        for name in ("sources", "targets", "sizes", "is_seen", "event_cards", "luck"):
            self.workspace[name] = self.replay.address + 8 * getattr(REPLAY, name)
        self._point(**{name: np.empty(2 * EVENT_ROOM, np.int64) for name in ("settled", "kept_cards", "kept_luck")})
        for name in ("event_cards", "settled", "kept_cards"):
            self.workspace[name][0, 1] = EVENT_ROOM  # the length of each of these rows of sets
        slots = [slot for name in secret_fields(self._game) for slot in shape.span(name)]
        work.secret_count = len(slots)
        self._point(secret_slots=np.array(slots, np.int64))
        self._point(secrets=np.empty((LATEST + 1, len(slots) + MAX_SEATS), np.int64))

    def guide_by(self, kernel: Kernel, policy_state: Block) -> None:
        """Gives the expert its policy, which has as many lanes as the kernel."""
        everywhere = codes.CHOOSERS
        self._connect("guided_", kernel, enter, step, play_out, next_move, choosers=[codes.LEARNED] * everywhere)
        self.work.guided_width = kernel.width
        self._point(policy_state=policy_state, clues=new_snapshots(self._game, MOST_CLUES))
        self._point(known_words=np.zeros(WORD_SLOTS, np.int64))
        self.job.set(has_policies=True, policy_states=[policy_state.address] * everywhere)
        self.job.set(policy_routines=[policy_state["routine"]] * everywhere)

    def ask(self, job: Block, lane: Block, game: Int64s) -> None:
        """Runs the search that `lane` asks for, outside any deal of the engine's."""
        ROUTINE_TYPE(self.address)(job.address, lane.address, address_of(game), 0)
