"""Fills the workspace in which one thread searches a set-up's positions."""

from collections.abc import Callable

import numpy as np

from simcards.catalog.views import decoder_of
from simcards.compiler.frontend.values import code_of
from simcards.engine import job as codes
from simcards.engine.blocks import Block, address_of
from simcards.engine.bot_play import next_move
from simcards.engine.history import FULL_ROOM
from simcards.engine.job import STAGES, Lane
from simcards.engine.kernel import ROUTINE_TYPE, Kernel
from simcards.engine.replaying import replay_world, retrace
from simcards.engine.searching import enter, play_out, step, weigh
from simcards.engine.secrecy import is_replayed, secret_fields
from simcards.model.bits import each
from simcards.model.fields import MAX_SEATS, layout
from simcards.model.game import Game, decision_named, has_chance
from simcards.model.places import FIRST_PILE, hidden_places
from simcards.runner.builds import Build
from simcards.runner.jobs import choosers_of, new_card_events, new_histories, new_job, new_snapshots, settings_for
from simcards.runner.secrets import refuse_lasting_secrets
from simcards.search.loading import search_addresses
from simcards.search.workspace import (
    ABSENT,
    BIG_PACK_WAYS,
    LATEST,
    MAX_WAYS,
    MOST_CLUES,
    MOST_MISFITS,
    NODE_BYTES,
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
    """A workspace, with the code that one kind of search needs."""

    def __init__(self, build: Build, bot: int, stop: StopFlag) -> None:
        self._setup = setup = build.setup
        self._game = game = setup.definition.game
        self.job = new_job(setup)
        self.job.set(address=self.job.address, stop=stop, seen=Block(game), plain=bot != codes.EXPERT)
        self.work = work = Block(Workspace, bot=bot, job=self.job, settings=settings_for(setup, recording=False))
        most_nodes = max((chooser.budget for chooser in choosers_of(setup) if chooser.bot == codes.ISMCTS), default=0)
        work.set(ways=np.empty(MAX_WAYS, np.int64), nodes=np.empty((most_nodes + 1, NODE_BYTES), np.uint8))

        addresses = search_addresses(bot, setup.pack.bits)
        self.address = addresses["search"]
        work.set(sample_world=addresses["sample_world"], deep_search=addresses.get("deep_search", 0))
        scalar, wide, replaying = self._kernels = build.for_searching(bot)  # they must outlive the workspace
        self._lane = Block(Lane, active=True)
        work.set(lane=self._lane, game=Block(game))
        self._connect("", scalar, enter, weigh, step, play_out)
        if wide:
            lanes = Block(Lane, wide.width, active=True, choosers=[codes.LEARNED] * codes.CHOOSERS)
            work.set(width=wide.width, wide_lane=lanes, wide_game=Block(game, wide.width))
            work.set(loaded_worlds=list(range(wide.width)))
            self._connect("wide_", wide, enter, step, play_out, next_move)
        self._describe_rules()
        self._describe_places(setup.new_game())
        if replaying:
            self._connect("", replaying, retrace, replay_world)
            self._prepare_replays()

    def _connect(self, prefix: str, kernel: Kernel, *routines: Callable[..., None]) -> None:
        """Gives the workspace those of these routines that the kernel has, under names with this prefix."""
        self.work.set(
            **{prefix + one.__name__: kernel.address(one) for one in routines if one.__name__ in kernel.routines}
        )

    def _describe_rules(self) -> None:
        game, decoder = self._game, decoder_of(self._setup)
        heard = [
            code_of(kind.name) if kind.words and not (kind.chance or decoder.kept_kinds >> number & 1) else ABSENT
            for number, kind in enumerate(game.decisions)
        ]
        self.work.set(
            game_slots=layout(game).size,
            public=_public_slots(game),
            most_states=MAX_WAYS if self._setup.pack.int64s == 1 else BIG_PACK_WAYS,
            has_chance=has_chance(game),
            tests_worlds=game.fits is not Game.fits,
            infers=self._setup.definition.adviser("plausibility") is not None,
            play_word=ABSENT if decision_named(game, "play").sealed else code_of("play"),
            heard_words=heard,
            sealed=[kind.sealed for kind in game.decisions],
            trusts_lacks=not is_replayed(game) or decoder.has_true_lacks,
        )

    def _describe_places(self, game: Game) -> None:
        work, shape, pack = self.work, layout(self._game), self._setup.pack
        work.set(players=game.players, memory_slot=shape.slots.get("_seen", ABSENT), stop=pack.stop, pack=game.cards)
        for place in hidden_places(self._game):
            for seat in place.owners(game):
                number = place.number + seat
                work.slots("place_slot")[number] = shape.slots[place.name] + seat
                work.slots("place_cells")[number] = len(shape.cells(place.name))
                work.slots("place_owner")[number] = seat if place.private else ABSENT
                work.set(place_count=max(FIRST_PILE, number + 1))
        if pack.has_copies and not is_replayed(self._game):  # a replay follows each copy of a card by itself
            copies = {card: pack.read(pack.name(card)) & game.cards for card in each(game.cards)}
            work.set(copied=sum(card for card, alike in copies.items() if alike != card))
            work.set(copies=[copies.get(1 << bit, 0) for bit in range(pack.bits)])

    def _prepare_replays(self) -> None:
        work, shape = self.work, layout(self._game)
        refuse_lasting_secrets(self._setup)
        history = new_histories(self._setup, 1, FULL_ROOM)
        self._lane.set(replay=work.address, history=history, card_events=new_card_events(self._game))
        work.set(replays=True, most_misfits=MOST_MISFITS, stages=np.empty((STAGES, shape.size), np.int64))
        slots = [slot for name in secret_fields(self._game) for slot in shape.span(name)]
        work.set(secret_count=len(slots), secret_slots=np.array(slots, np.int64))
        work.set(secrets=np.empty((LATEST + 1, len(slots) + MAX_SEATS), np.int64))

    def guide_by(self, policy_state: Block) -> None:
        """Gives the expert its policy, which has as many lanes as the workspace."""
        self.work.set(policy_state=policy_state, clues=new_snapshots(self._game, MOST_CLUES))
        self.job.set(has_policies=True, bot_states=[policy_state.address] * codes.CHOOSERS)
        self.job.set(policy_routines=[policy_state["routine"]] * codes.CHOOSERS)

    def ask(self, lane: Block, game: Int64s) -> None:
        """Runs the search that `lane` asks for, outside any deal of the engine's."""
        lane.set(workspace=self.work)
        ROUTINE_TYPE(self.address)(self.job.address, lane.address, address_of(game), 0)
