"""A list of tips, and how the bot `tips` plays by it.

It is a lexicographic rule, as in Tversky's elimination by aspects (1972) but in a fixed order: each tip that applies
narrows the moves that those before it have left. One of the moves that remain is made at random.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from simcards.catalog.setup import Setup
from simcards.compiler.frontend.intrinsics import for_players, struct_at
from simcards.engine.blocks import Block
from simcards.engine.job import Job, Lane
from simcards.engine.kernel import Kernel
from simcards.engine.move_helpers import random_bits_for
from simcards.engine.policy_state import MOST_POLICY_MOVES, Choice, PolicyBuffers, PolicyState
from simcards.learning.policy.network import PolicyLane, observe, run_with_fallback, scored_move_at, try_move, view_at
from simcards.learning.policy.observation import DecisionSpec, FeatureSpec, Observation
from simcards.learning.policy.trained import load_kernel
from simcards.learning.tip_phrases import (
    ENDLESS,
    NO_SUCH,
    Circumstance,
    Trait,
    circumstances_for,
    suits_are_idle,
    traits_for,
)
from simcards.model import rng
from simcards.model.bits import each
from simcards.model.decisions import Moves
from simcards.model.fields import field, layout
from simcards.model.game import Game
from simcards.runner.jobs import settings_for

MOST, LEAST, SEEK, SHUN = WISHES = range(4)  # what a tip wants of a trait; the last two are about one of its values


@dataclass(frozen=True)
class Phrasebook:
    """All that tips can say about one kind of decision."""

    spec: DecisionSpec
    circumstances: tuple[Circumstance, ...]
    traits: tuple[Trait, ...]


class Condition(NamedTuple):
    """A range in which a circumstance must lie. That is given by its number in the phrasebook."""

    circumstance: int
    low: int
    high: int


ALWAYS = Condition(0, -ENDLESS, ENDLESS)


class Wish(NamedTuple):
    trait: int
    way: int  # one of WISHES
    value: int = 0


class Tip(NamedTuple):
    kind: int  # the number of its decision spec
    wish: Wish
    first: Condition = ALWAYS
    second: Condition = ALWAYS


class TipSlots:
    """A tip as compiled code reads it. A list of them ends with one whose kind is negative."""

    kind: int = field()
    trait: int = field()
    way: int = field()
    value: int = field()
    first: int = field()
    first_low: int = field()
    first_high: int = field()
    second: int = field()
    second_low: int = field()
    second_high: int = field()


TIP_BYTES = 8 * layout(TipSlots).size


class TipsLane(PolicyLane):
    """A lane with the constants that tips need."""

    phrasebooks: tuple[Phrasebook, ...]


def describe_each_move(state: PolicyState, lane: Lane, game: Game, phrasebook: Phrasebook, obs: Observation) -> None:
    choice, moves = struct_at(Choice, state.choice[0]), 0
    for place, circumstance in enumerate(phrasebook.circumstances):
        choice.indices[place] = circumstance.measure(obs)
    for move in each(obs.legal):
        scored, effect = scored_move_at(state.choice[0], moves), try_move(lane, game, obs, move)
        scored.move = move
        for place, trait in enumerate(phrasebook.traits):
            scored.indices[place] = trait.measure(obs, move, effect)
        moves += 1
    choice.moves = moves


def describe_moves(job: Job, lane: TipsLane, game: Game) -> None:
    """Records a `Choice` whose `indices` are the circumstances, and for each move the traits."""
    state, game = struct_at(PolicyState, lane.policy_state), for_players(game, lane.feature_spec.players)
    for number, phrasebook in enumerate(lane.phrasebooks):
        if lane.asks_policy and game.decision == phrasebook.spec.decision:
            obs = observe(lane, game, view_at(game, phrasebook.spec), phrasebook.spec)
            describe_each_move(state, lane, game, phrasebook, obs)
            struct_at(Choice, state.choice[0]).kind = number


def narrowed(address: int, tip: TipSlots, moves: Moves) -> Moves:
    """Gives those of the moves that meet the tip's wish best."""
    kept, top = 0, -ENDLESS
    for number in range(struct_at(Choice, address).moves):
        scored = scored_move_at(address, number)
        liked = scored.indices[tip.trait]
        if tip.way >= SEEK:
            liked = (liked == tip.value) == (tip.way == SEEK)
        elif tip.way == LEAST and liked != NO_SUCH:
            liked = -liked
        if scored.move & moves and liked >= top:
            kept, top = (kept if liked == top else 0) | scored.move, liked
    return kept


def choose_by_tips(job: Job, lane: TipsLane, game: Game) -> None:
    """Leaves the list's move in `lane.move`."""
    state, moves = struct_at(PolicyState, lane.policy_state), lane.legal
    run_with_fallback(describe_moves, job, lane, game)
    choice, address = struct_at(Choice, state.choice[0]), state.weights
    state.preferred = 0
    while struct_at(TipSlots, address).kind >= 0 and lane.moves < MOST_POLICY_MOVES and not job.failed_check:
        tip = struct_at(TipSlots, address)
        applies = tip.first_low <= choice.indices[tip.first] <= tip.first_high
        if tip.kind == choice.kind and applies and tip.second_low <= choice.indices[tip.second] <= tip.second_high:
            moves = narrowed(state.choice[0], tip, moves)
            if not state.preferred and moves != lane.legal:
                state.preferred, state.deciding_tip = moves, (address - state.weights) // TIP_BYTES
        address += TIP_BYTES
    lane.move, lane.asks_policy = rng.pick(moves, random_bits_for(lane, game, lane.moves)), False


def sentence(tip: Tip, phrasebooks: tuple[Phrasebook, ...], earlier: tuple[Tip, ...] = ()) -> str:
    """Words a tip, as in "When you cannot follow suit, play the highest card.". `earlier` are the tips before it in
    the list."""
    book, (number, way, value) = phrasebooks[tip.kind], tip.wish
    trait, decision = book.traits[number], book.spec.decision
    wanted = (trait.most, trait.least)[way] if way < SEEK else dict(trait.values)[value]
    verb = "avoid" if way == SHUN else "play" if decision == "play" else "choose"
    conditions = [one for one in (tip.first, tip.second) if one != ALWAYS]
    clauses = " and ".join(book.circumstances[one.circumstance].clause(one.low, one.high) for one in conditions)
    text = f"when {clauses}, {verb} {wanted}." if clauses else f"{verb} {wanted}."
    if any(one.kind == tip.kind and one.wish.way == SEEK and book.traits[one.wish.trait].settles for one in earlier):
        text = f"otherwise, {text}"
    text = text if decision == "play" else f"{decision}: {text}"
    return text[0].upper() + text[1:]


_END = Tip(kind=-1, wish=Wish(0, 0))


@lru_cache(maxsize=64)
def phrasebooks_of(setup: Setup, feature_spec: FeatureSpec) -> tuple[Phrasebook, ...]:
    """Gives a phrasebook for each kind of decision. Where suits are idle, a phrase about them is left out, since it
    could only stand in for one about ranks.
    """
    game, idle_suits = setup.new_game(), suits_are_idle(setup)
    return tuple(
        Phrasebook(spec, circumstances_for(game, spec, idle_suits), traits_for(game, spec, idle_suits))
        for spec in feature_spec.decisions
    )


@lru_cache(maxsize=64)
def _kernel_of(setup: Setup, feature_spec: FeatureSpec) -> Kernel:
    constants = {"feature_spec": feature_spec, "phrasebooks": phrasebooks_of(setup, feature_spec)}
    key = feature_spec, settings_for(setup, recording=False).tolist()  # the phrasebooks follow from these
    return load_kernel(setup, (describe_moves, choose_by_tips), constants, key)


@dataclass(frozen=True)
class TipList:
    setup: Setup  # that its words are for
    feature_spec: FeatureSpec
    tips: tuple[Tip, ...] = ()

    def with_tips(self, tips: tuple[Tip, ...]) -> "TipList":
        return replace(self, tips=tips)

    def without(self, place: int) -> "TipList":
        return self.with_tips(self.tips[:place] + self.tips[place + 1 :])

    def by_decision(self) -> "TipList":
        """Gives a list that plays the same but is easier to read: the tips on each kind of decision stand together,
        and those on cards last."""
        decisions = self.feature_spec.decisions
        in_order = sorted(self.tips, key=lambda tip: (decisions[tip.kind].decision == "play", tip.kind))
        return self.with_tips(tuple(in_order))

    @property
    def sentences(self) -> list[str]:
        books = phrasebooks_of(self.setup, self.feature_spec)
        return [sentence(tip, books, self.tips[:place]) for place, tip in enumerate(self.tips)]

    def deciding_tip(self, buffers: Block) -> tuple[str, Moves] | None:
        """Gives the first tip that preferred some moves to others in the buffers' latest choice, and those moves."""
        tip, preferred = buffers.take("deciding_tip"), buffers.take("preferred")
        books = phrasebooks_of(self.setup, self.feature_spec)
        return (sentence(self.tips[tip], books), preferred) if preferred else None

    def buffers(self, setup: Setup) -> PolicyBuffers:
        if setup.lanes:
            raise AssertionError("tips have only scalar code")
        slots = [[tip.kind, *tip.wish, *tip.first, *tip.second] for tip in (*self.tips, _END)]
        kernel = _kernel_of(self.setup, self.feature_spec)
        return PolicyBuffers(kernel, choose_by_tips, np.array(slots, dtype=np.int64))
