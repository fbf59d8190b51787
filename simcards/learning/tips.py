"""A list of tips, and how the bot `tips` plays by it.

It is a lexicographic rule, as in Tversky's elimination by aspects (1972) but in a fixed order: each tip that applies
narrows the moves that those before it have left. One of the moves that remain is made at random.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from simcards.catalog.setup import Setup
from simcards.compiler.frontend.intrinsics import for_players, struct_at
from simcards.compiler.frontend.vector_map import each_with, in_each_lane
from simcards.engine.blocks import Block
from simcards.engine.job import Job, Lane
from simcards.engine.kernel import Kernel
from simcards.engine.move_helpers import random_bits_for
from simcards.engine.policy_state import SCORED_MOVE, Choice, PolicyBuffers, PolicyState, ScoredMove, moves_of
from simcards.learning.policy.network import (
    PolicyLane,
    choice_address,
    observe,
    run_with_fallback,
    scored_move_at,
    try_move,
    view_at,
)
from simcards.learning.policy.observation import DecisionSpec, FeatureSpec, Observation
from simcards.learning.policy.trained import load_kernel
from simcards.learning.tip_phrases import (
    MOST_TRAITS,
    NO_SUCH,
    UNLESS,
    Circumstance,
    Trait,
    circumstances_for,
    traits_for,
)
from simcards.learning.tip_survey import landmarks_of
from simcards.learning.tip_words import ENDLESS, spaced
from simcards.model import rng
from simcards.model.decisions import Moves
from simcards.model.fields import Record, layout
from simcards.model.game import Game
from simcards.runner.jobs import settings_for

MOST, LEAST, SEEK, SHUN = range(4)  # what a tip wants of a trait; the last two are about one of its values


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
    way: int  # MOST, LEAST, SEEK or SHUN
    value: int = 0


class Tip(NamedTuple):
    kind: int  # the number of its decision spec
    wish: Wish
    first: Condition = ALWAYS
    second: Condition = ALWAYS

    @property
    def conditions(self) -> list[Condition]:
        return [one for one in (self.first, self.second) if one != ALWAYS]


class TipSlots(Record):
    """A tip as compiled code reads it. A list of them ends with one whose kind is negative."""

    kind: int
    trait: int
    way: int
    value: int
    first: int
    first_low: int
    first_high: int
    second: int
    second_low: int
    second_high: int


TIP_BYTES = 8 * layout(TipSlots).size
RULED_OUT_BY = MOST_TRAITS  # after a move's traits comes the number, from 1, of the tip that ruled it out, or 0

Described = Iterator[tuple[Moves, tuple[int, ...]]]  # each legal move with its traits


class TipsLane(PolicyLane):
    """A lane with the constants that tips need."""

    phrasebooks: tuple[Phrasebook, ...]


def _traits_of(move: Moves, lane: Lane, game: Game, phrasebook: Phrasebook, obs: Observation) -> tuple[int, ...]:
    effect = try_move(lane, game, obs, move)
    return tuple([trait.measure(obs, move, effect) + 0 for trait in phrasebook.traits])


def _liking(tip: TipSlots, scored: ScoredMove) -> int:
    trait = scored.indices[tip.trait]
    if tip.way >= SEEK:
        return (trait == tip.value) == (tip.way == SEEK)
    return -trait if tip.way == LEAST and trait != NO_SUCH else trait


def _narrow(address: int, tip: TipSlots, number: int) -> int:
    """Rules out, of the moves that are left, those that meet the tip's wish less well than another. Counts them."""
    moves, top, ruled_out = struct_at(Choice, address).moves, -ENDLESS, 0
    for place in range(moves):
        rival = scored_move_at(address, place)
        top = top if rival.indices[RULED_OUT_BY] else max(top, _liking(tip, rival))
    for place in range(moves):
        scored = scored_move_at(address, place)
        if not scored.indices[RULED_OUT_BY] and _liking(tip, scored) < top:
            scored.indices[RULED_OUT_BY] = number
            ruled_out += 1
    return ruled_out


def _record(address: int, circumstances: tuple[int, ...], described: Described) -> None:
    """Records a `Choice` whose `indices` are the circumstances, and for each move the traits."""
    choice, moves = struct_at(Choice, address), 0
    for place, circumstance in enumerate(circumstances):
        choice.indices[place] = circumstance
    for move, traits in described:
        scored = scored_move_at(address, moves)
        scored.move, scored.indices[RULED_OUT_BY] = move, 0
        for place, trait in enumerate(traits):
            scored.indices[place] = trait
        moves += 1
    choice.moves = moves


def _follow(
    state_address: int, kind: int, random_bits: int, circumstances: tuple[int, ...], described: Described
) -> Moves:
    """Gives the list's move in one lane."""
    state = struct_at(PolicyState, state_address)
    address = choice_address(state)
    _record(address, circumstances, described)
    choice = struct_at(Choice, address)
    choice.kind, left, number = kind, choice.moves, 0
    while left > 1 and struct_at(TipSlots, state.weights + TIP_BYTES * number).kind >= 0:
        tip = struct_at(TipSlots, state.weights + TIP_BYTES * number)
        number += 1
        applies = tip.kind == kind and tip.first_low <= choice.indices[tip.first] <= tip.first_high
        if applies and tip.second_low <= choice.indices[tip.second] <= tip.second_high:
            left -= _narrow(address, tip, number)
    to_skip, chosen = rng.draw(random_bits, left), 0
    for place in range(choice.moves):
        to_skip -= not scored_move_at(address, place).indices[RULED_OUT_BY]
        chosen += to_skip >= 0
    return scored_move_at(address, chosen).move


def follow_tips(job: Job, lane: TipsLane, game: Game) -> None:
    """Leaves the list's move in `lane.move`, and a `Choice` that describes the position."""
    game = for_players(game, lane.feature_spec.players)
    for kind, book in enumerate(lane.phrasebooks):
        if lane.asks_policy and game.decision == book.spec.decision:
            obs, random_bits = (
                observe(lane, game, view_at(game, book.spec), book.spec),
                random_bits_for(lane, game, lane.moves),
            )
            circumstances = tuple([one.measure(obs) + 0 for one in book.circumstances])
            described = each_with(obs.legal, False, _traits_of, lane, game, book, obs)
            lane.move = in_each_lane(_follow, lane.policy_state, kind, random_bits, circumstances, described)
            lane.asks_policy = False


def choose_by_tips(job: Job, lane: TipsLane, game: Game) -> None:
    run_with_fallback(follow_tips, job, lane, game)


def is_default(tip: Tip, phrasebooks: tuple[Phrasebook, ...]) -> bool:
    """Says whether a tip names one word, whatever the position."""
    return not tip.conditions and tip.wish.way == SEEK and phrasebooks[tip.kind].traits[tip.wish.trait].settles


def _opening(clauses: list[str]) -> str:
    """Joins a tip's conditions, as in "when you hold no ace and at most two trumps, "."""
    exceptions = [clause.removeprefix(UNLESS) for clause in clauses if clause.startswith(UNLESS)]
    plain = [clause for clause in clauses if not clause.startswith(UNLESS)]
    if len(plain) == 2 and all(clause.startswith("you hold ") for clause in plain):
        plain[1] = plain[1].removeprefix("you hold ")
    return f"when {' and '.join(plain)}, " * bool(plain) + f"{UNLESS}{' or '.join(exceptions)}, " * bool(exceptions)


def sentence(tip: Tip, phrasebooks: tuple[Phrasebook, ...], earlier: tuple[Tip, ...] = ()) -> str:
    """Words a tip, as in "When you cannot follow suit, play your highest card.". `earlier` are the tips before it in
    the list."""
    book, (number, way, value) = phrasebooks[tip.kind], tip.wish
    trait, decision = book.traits[number], book.spec.decision
    verb = "play" if decision == "play" else "choose"
    if way < SEEK:
        text = f"{verb} {(trait.most, trait.least)[way]}."
    else:
        name = dict(trait.values)[value]
        text = f"{verb} {name.a}." if way == SEEK else f"avoid {name.many}."
    text = _opening([book.circumstances[one.circumstance].clause(one.low, one.high) for one in tip.conditions]) + text
    before = [one.wish for one in earlier if one.kind == tip.kind]
    if any((wish.way == SEEK and book.traits[wish.trait].settles) or is_default(tip, phrasebooks) for wish in before):
        text = f"otherwise, {text}"
    text = text if decision == "play" else f"{spaced(decision)}: {text}"
    return text[0].upper() + text[1:]


_END = Tip(kind=-1, wish=Wish(0, 0))


@lru_cache(maxsize=64)
def phrasebooks_of(setup: Setup, feature_spec: FeatureSpec) -> tuple[Phrasebook, ...]:
    """Gives a phrasebook for each kind of decision."""
    game, landmarks = setup.new_game(), landmarks_of(setup)
    return tuple(
        Phrasebook(spec, circumstances_for(game, spec, landmarks), traits_for(game, spec, landmarks))
        for spec in feature_spec.decisions
    )


@lru_cache(maxsize=64)
def _kernel_of(setup: Setup, feature_spec: FeatureSpec, lanes: bool) -> Kernel:
    constants = {"feature_spec": feature_spec, "phrasebooks": phrasebooks_of(setup, feature_spec)}
    key = feature_spec, settings_for(setup, recording=False).tolist()  # the phrasebooks follow from these
    return load_kernel(replace(setup, lanes=lanes), (follow_tips, choose_by_tips), constants, key)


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
        assert isinstance(buffers, PolicyBuffers)
        _, described = buffers.latest_choice()
        ruled_out_by = dict(
            zip(moves_of(described), described[:, SCORED_MOVE.indices + RULED_OUT_BY].tolist(), strict=True)
        )
        if not (first := min(filter(None, ruled_out_by.values()), default=0)):
            return None
        preferred = sum(move for move, number in ruled_out_by.items() if number != first)
        return sentence(self.tips[first - 1], phrasebooks_of(self.setup, self.feature_spec)), preferred

    def buffers(self, setup: Setup) -> PolicyBuffers:
        slots = [[tip.kind, *tip.wish, *tip.first, *tip.second] for tip in (*self.tips, _END)]
        kernel = _kernel_of(self.setup, self.feature_spec, bool(setup.lanes))
        return PolicyBuffers(kernel, choose_by_tips, np.array(slots, np.int64))
