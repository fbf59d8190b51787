"""The policy network, and how a policy chooses by it. Every kind of decision has a network of its own.

    hidden = relu(sum of the position's embeddings + sum of the move's embeddings)
    logit  = hidden . (sum of the position's gate embeddings + the embedding of the move's class)
    value  = relu(sum of the position's critic embeddings) . the critic's head

The first layer is that of NNUE (Nasu, 2018): sparse categorical inputs, whose 16-bit embeddings are summed. It departs
in being summed afresh for each position, and in its output weights, which depend on the position. All of it is in
fixed point, so every CPU makes the same moves.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

from simcards.compiler.frontend import intrinsics, vectors
from simcards.compiler.frontend.intrinsics import for_players, given, run, single, struct_at
from simcards.compiler.frontend.vector_map import each_with, in_each_lane
from simcards.compiler.frontend.vectors import BYTES, INT16, Vector
from simcards.engine.job import Job, Lane
from simcards.engine.move_helpers import bots_view, random_bits_for
from simcards.engine.policy_state import (
    CHOICE_BYTES,
    LARGEST_CHOICE_BYTES,
    LOGIT_BITS,
    MOST_MOVE_FEATURES,
    MOST_POLICY_MOVES,
    POSITION_EFFORT,
    PROBABILITY_BITS,
    SCORED_MOVE_BYTES,
    Choice,
    PolicyState,
    ScoredMove,
)
from simcards.learning.policy.features import (
    Features,
    between,
    held_card_features,
    move_class,
    move_features,
    position_features,
    size_of,
    surveys_hand,
)
from simcards.learning.policy.observation import (
    DecisionSpec,
    Effect,
    FeatureSpec,
    Observation,
    effect_of,
    no_effect,
    remembered_by,
    standings_of,
)
from simcards.model import rng
from simcards.model.bits import count, each, lowest, shift_down
from simcards.model.decisions import Moves
from simcards.model.game import Game, decision_named
from simcards.model.roles import SITTING_OUT, name_for, pack_of
from simcards.model.strategy import GameDefinition
from simcards.support.errors import InputError

# A row of a position's feature has an embedding for each of these. That of a move's has only the first.
HIDDEN, GATE, CRITIC = range(3)
LAYERS = 3


@dataclass(frozen=True)
class Network:
    """The layout of one decision's network: the index of the first embedding of each of its parts."""

    spec: DecisionSpec
    mixed: bool  # its moves are words, or are sealed, so that it may pay to be unpredictable
    move_indices: int  # how many features a move has
    critic_head: int
    position: int
    held_cards: int
    classes: int
    moves: int
    own_features: int
    end: int


def _network(game: Game, feature_spec: FeatureSpec, spec: DecisionSpec, first: int) -> Network:
    """Lays out a network from index `first`. Features have the same sizes in every position, so a game that is not
    yet dealt will do."""
    kind = decision_named(type(game), spec.decision)
    obs = Observation(feature_spec, spec, kind, pack_of(type(game)), game, 0, 0, 0, 0, 0, (0,))
    effect = no_effect(obs)
    cards = held_card_features(obs, 1) if surveys_hand(spec) else ()
    moves, own = move_features(obs, 1, effect), feature_spec.features
    if len(own) > (room := MOST_MOVE_FEATURES - len(moves)):
        raise InputError(f"{game.name} has {len(own)} features, and there is room for {room}.")
    sizes = [1, LAYERS * size_of(position_features(obs)), LAYERS * size_of(cards), move_class(obs, 1, effect)[1]]
    sizes += [size_of(moves), sum(values for _, values in own)]
    return Network(spec, bool(kind.words) or kind.sealed, len(moves) + len(own), *accumulate(sizes, initial=first))


def networks_for(game: Game, feature_spec: FeatureSpec) -> tuple[Network, ...]:
    networks: list[Network] = []
    for spec in feature_spec.decisions:
        networks.append(_network(game, feature_spec, spec, networks[-1].end if networks else 0))
    return tuple(networks)


STEP_BITS = 6  # the table of powers has 2 ** STEP_BITS entries for each power of e
POWERS_OF_E = 14  # and a move that trails by more is never made
TOP_ODDS = 1 << 20
LOWEST_LOGIT = -(1 << 62)
FAILED = -1  # as a lane's `fault`

Offset = tuple[int, int]  # of an embedding, in bytes: the constant start of its feature's table, and how far in
Offsets = tuple[Offset, ...]


class PolicyLane(Lane):
    """A lane with the constants that a policy needs."""

    feature_spec: FeatureSpec
    networks: tuple[Network, ...]
    learns: bool


@cache
def odds_table() -> tuple[int, ...]:
    """Tabulates exp(-x) for the softmax. It is made by square roots, which every machine rounds alike."""
    step = math.e
    for _ in range(STEP_BITS):
        step = math.sqrt(step)
    odds, table = float(TOP_ODDS), []
    for _ in range(POWERS_OF_E << STEP_BITS):
        table.append(round(odds))
        odds /= step
    return (*table, 0)


def embedding_at(state: PolicyState, index: int) -> Vector:
    return vectors.read(state.weights + BYTES[INT16] * index, INT16)


def sum_at(table: int, offsets: Offsets, start: Vector) -> Vector:
    for feature, row in offsets:
        start = vectors.add(start, vectors.read(table + row, INT16, feature))
    return start


def index_at(offset: Offset) -> int:
    return sum(offset) // BYTES[INT16]


def scored_move_at(choice: int, number: int) -> ScoredMove:
    return struct_at(ScoredMove, choice + CHOICE_BYTES + SCORED_MOVE_BYTES * number)


def choice_address(state: PolicyState) -> int:
    """Gives the address of this lane's own `Choice`."""
    return state.choice + LARGEST_CHOICE_BYTES * intrinsics.lane()


def offsets_of(features: Features, first: int, embeddings_a_row: int = 1) -> Offsets:
    """Finds the embeddings of features whose tables lie one after another from index `first`."""
    offsets: Offsets = ()
    start, step = BYTES[INT16] * first, BYTES[INT16] * embeddings_a_row
    for row, rows in features:
        offsets += ((start, step * row),)
        start += step * rows
    return offsets


def layer_sum(state: PolicyState, offsets: Offsets, layer: int, so_far: list[int], is_first: bool) -> None:
    start = vectors.full(0, INT16) if is_first else vectors.read(so_far, INT16)
    vectors.write(so_far, sum_at(state.weights + BYTES[INT16] * layer, offsets, start))


def add_position_embeddings(state: PolicyState, offsets: Offsets, is_first: bool) -> int:
    choice = struct_at(Choice, choice_address(state))
    layer_sum(state, offsets, HIDDEN, choice.hidden, is_first)
    layer_sum(state, offsets, GATE, choice.gate, is_first)
    if state.learns:
        layer_sum(state, offsets, CRITIC, choice.critic_hidden, is_first)
        recorded = 0 if is_first else choice.index_count
        for slot, offset in enumerate(offsets):
            choice.indices[recorded + slot] = index_at(offset)
        choice.index_count = recorded + len(offsets)
    return 0


def embed_position(state: PolicyState, network: Network, obs: Observation) -> None:
    offsets = offsets_of(position_features(obs), network.position, LAYERS)
    in_each_lane(add_position_embeddings, state, offsets, True)
    if surveys_hand(obs.spec):
        for card in each(obs.hand | obs.remembered):
            offsets = offsets_of(held_card_features(obs, card), network.held_cards, LAYERS)
            in_each_lane(add_position_embeddings, state, offsets, False)
    if state.learns:
        choice = struct_at(Choice, state.choice)
        hidden = vectors.maximum(vectors.read(choice.critic_hidden, INT16), 0)
        choice.value = vectors.dot(hidden, embedding_at(state, network.critic_head))


def own_features(definition: GameDefinition, obs: Observation, move: Moves) -> Features:
    return tuple([between(one.rule(obs.view, obs.hand, move), 0, one.values - 1) for one in definition.features])


def try_move(state: PolicyState, lane: Lane, game: Game, obs: Observation, move: Moves) -> Effect:
    if not lane.definition.checked or state.tries_moves:
        return effect_of(game, obs, move)
    return no_effect(obs)


def move_offsets(
    move: Moves, state: PolicyState, lane: PolicyLane, game: Game, network: Network, obs: Observation
) -> Offsets:
    """Finds the embedding of a move's class, and then those of its features."""
    effect = try_move(state, lane, game, obs, move)
    offsets = offsets_of((move_class(obs, move, effect),), network.classes)
    offsets += offsets_of(move_features(obs, move, effect), network.moves)
    return offsets + offsets_of(own_features(lane.definition, obs, move), network.own_features)


def move_logit(state: PolicyState, is_recorded: bool, number: int, move: Moves, offsets: Offsets) -> int:
    """Gives the logit of the legal move that has `number` lower ones."""
    address, table = choice_address(state), state.weights
    choice = struct_at(Choice, address)
    hidden = vectors.maximum(sum_at(table, offsets[1:], vectors.read(choice.hidden, INT16)), 0)
    logit = vectors.dot(hidden, sum_at(table, offsets[:1], vectors.read(choice.gate, INT16)))
    if is_recorded:
        scored = scored_move_at(address, number)
        scored.move, scored.logit = move, logit
        if state.learns:
            vectors.write(scored.hidden, hidden)
            scored.head = index_at(offsets[0])
            for slot, offset in enumerate(offsets[1:]):
                scored.indices[slot] = index_at(offset)
    return logit


def score_each(
    state: PolicyState, network: Network, is_recorded: bool, described: Iterator[tuple[Moves, Offsets]]
) -> Moves:
    """Gives the best move, or the lowest of several."""
    number = best = chosen = 0
    top = LOWEST_LOGIT
    for move, offsets in described:
        logit = move_logit(state, is_recorded, number, move, offsets)
        if logit > top:
            best, top, chosen = move, logit, number
        number += 1
    if is_recorded:
        choice = struct_at(Choice, choice_address(state))
        choice.moves, choice.chosen, choice.move_index_count = number, chosen, network.move_indices
    return best


def best_move(
    state: PolicyState, lane: PolicyLane, game: Game, view: Game, network: Network, is_recorded: bool
) -> Moves:
    """Gives the move with the highest logit. If `is_recorded`, it also leaves a `Choice` with all the logits."""
    obs = observe(state, lane, game, view, network.spec)
    embed_position(state, network, obs)
    described = each_with(obs.legal, network.spec.tricks, move_offsets, state, lane, game, network, obs)
    return in_each_lane(score_each, state, network, is_recorded, described)


def view_at(game: Game, spec: DecisionSpec) -> Game:
    return given(bots_view(game, True), "decision", spec.decision)


def observe(state: PolicyState, lane: PolicyLane, game: Game, view: Game, spec: DecisionSpec) -> Observation:
    """Gives what the seat to move sees. Only here is the true game read, for the hand of that seat."""
    hand, standings = game.hands[game.turn], (0,) * view.players
    if not lane.definition.checked or state.tries_moves:
        standings = standings_of(game, view, hand)
    constants = lane.feature_spec, spec, decision_named(view.__class__, spec.decision), pack_of(view.__class__)
    cards = hand, view.unseen(hand), remembered_by(view, hand, spec)
    return Observation(*constants, view, *cards, lane.legal, lane.recent, standings)


def forward_pass(job: Job, lane: PolicyLane, game: Game) -> None:
    """Records a `Choice` with the logit of each legal move, and with the best of them as the one chosen."""
    state = given(struct_at(PolicyState, lane.policy_state), "learns", lane.learns)
    game = for_players(game, lane.feature_spec.players)
    for number, network in enumerate(lane.networks):
        if game.decision == network.spec.decision:
            best_move(state, lane, game, view_at(game, network.spec), network, True)
            state.effort += POSITION_EFFORT + count(lane.legal)
            struct_at(Choice, state.choice).kind = number


def run_with_fallback(routine: object, job: Job, lane: Lane, game: Game) -> None:
    """Runs a routine, and runs it again without trying moves if a plugin's rules fail on a copy without the hidden
    cards.
    """
    state = struct_at(PolicyState, lane.policy_state)
    state.tries_moves, lane.failed = True, 0
    run(routine, job, lane, game)  # type: ignore[arg-type]
    if lane.definition.checked and lane.failed:
        state.tries_moves, lane.failed = False, 0
        run(routine, job, lane, game)  # type: ignore[arg-type]
        if lane.failed:
            state.failed_check, lane.fault = lane.failed, FAILED


def find_odds(address: int) -> int:
    """Leaves each move's odds against the best in its `probability`, and gives their sum."""
    choice = struct_at(Choice, address)
    top, total = scored_move_at(address, choice.chosen).logit, 0
    for number in range(choice.moves):
        scored = scored_move_at(address, number)
        scored.probability = odds_table()[min(top - scored.logit >> LOGIT_BITS - STEP_BITS, len(odds_table()) - 1)]
        total += scored.probability
    return total


def sample_move(address: int, random_bits: int) -> None:
    """Chooses a move from the softmax of the logits, and leaves each move its probability."""
    choice, total = struct_at(Choice, address), find_odds(address)
    threshold = shift_down(random_bits, 32) * total >> 32  # uniform below the total, from the top 32 random bits
    inverse, chosen = (1 << 32 + PROBABILITY_BITS) // total, 0
    for number in range(choice.moves):
        scored = scored_move_at(address, number)
        threshold -= scored.probability
        chosen += threshold >= 0
        scored.probability = scored.probability * inverse >> 32
    choice.chosen = chosen


def is_mixed(lane: PolicyLane, kind: int) -> bool:
    return any(kind == number for number, network in enumerate(lane.networks) if network.mixed)


def choose_by_policy(job: Job, lane: PolicyLane, game: Game) -> None:
    """Leaves the policy's move in `lane.move`."""
    state = given(struct_at(PolicyState, lane.policy_state), "learns", lane.learns)
    if lane.moves >= MOST_POLICY_MOVES:
        lane.move = rng.pick(lane.legal, random_bits_for(lane, game, lane.moves))
        return
    run_with_fallback(forward_pass, job, lane, game)
    if lane.definition.checked and lane.failed:
        lane.move = lowest(lane.legal)
        return
    address = state.choice
    choice = struct_at(Choice, address)
    if state.learns or (state.mixes and is_mixed(lane, choice.kind)):
        sample_move(address, random_bits_for(lane, game, lane.moves))
    lane.move = scored_move_at(address, choice.chosen).move
    if state.learns:
        choice.seat, choice.earlier = game.turn, state.latest
        state.latest, state.choice = address, address + CHOICE_BYTES + SCORED_MOVE_BYTES * choice.moves


# Choosing in SIMD lanes, for many games at once.

EMPTY_BEFORE_A_LEAD = ("trick", "led", "top")
MOST_PLACES = 4  # with more, compiling for each takes longer than most runs save


def sampled_move(state: PolicyState, random_bits: int) -> Moves:
    address = choice_address(state)
    sample_move(address, random_bits)
    return scored_move_at(address, struct_at(Choice, address).chosen).move


def after_laying(view: Game, cards: int) -> Game:
    """Gives the view, with the compiler told how many cards of the trick have been laid."""
    for name in () if cards else EMPTY_BEFORE_A_LEAD:
        view = given(view, name, 0)
    return given(view, "laid", cards)


def gains_by_place(game: Game, spec: DecisionSpec) -> bool:
    """Says whether to compile for each place in a trick, where much of trying a move folds away. That pays only
    while the lanes are in step, which they are not if seats sit out."""
    is_in_step = spec.tricks and spec.decision == "play" and not name_for(game.__class__, SITTING_OUT)
    return is_in_step and game.players <= MOST_PLACES


def best_in_lanes(state: PolicyState, lane: PolicyLane, game: Game, network: Network) -> Moves:
    view = view_at(game, network.spec)
    if not gains_by_place(game, network.spec):
        return best_move(state, lane, game, view, network, network.mixed)
    best = 0
    for cards in game.seats:
        if game.laid == cards:  # type: ignore[attr-defined]
            best = best_move(state, lane, game, after_laying(view, cards), network, network.mixed)
    return best


def choose_in_lanes(job: Job, lane: PolicyLane, game: Game) -> None:
    """Does what `choose_by_policy` does, for a built-in game and a policy that is not learning."""
    state = given(single(struct_at(PolicyState, job.policy), job.policy), "learns", False)
    game = for_players(game, lane.feature_spec.players)
    if lane.asks_policy and lane.moves >= MOST_POLICY_MOVES:
        lane.move = rng.pick(lane.legal, random_bits_for(lane, game, lane.moves))
    elif lane.asks_policy:
        for network in lane.networks:
            if game.decision == network.spec.decision:
                lane.move = best_in_lanes(state, lane, game, network)
                if network.mixed and state.mixes:
                    lane.move = in_each_lane(sampled_move, state, random_bits_for(lane, game, lane.moves))
    lane.asks_policy = False
