"""The policy network, and how a policy chooses by it. Every kind of decision has a network of its own.

    hidden = relu(sum of the position's embeddings + sum of the move's embeddings)
    logit  = hidden . (sum of the position's gate embeddings + the embedding of the move's class)
    value  = relu(sum of the position's critic embeddings) . the critic's head

The first layer is that of NNUE (Nasu, 2018): sparse categorical inputs, whose 16-bit embeddings are summed. It departs
in being summed afresh for each position, and in its output weights, which depend on the position. All of it is in
fixed point, so every CPU makes the same moves.

This one forward pass serves play, training and the playouts of `expert`, with any number of lanes. The features are
worked out for all lanes at once, and the embeddings are then summed for one lane at a time.
"""

import math
from collections.abc import Iterator
from functools import cache

from simcards.compiler.frontend import intrinsics, vectors
from simcards.compiler.frontend.intrinsics import (
    anywhere,
    for_players,
    given,
    in_first_lane,
    run,
    seldom,
    store,
    struct_at,
)
from simcards.compiler.frontend.vector_map import each_with, in_each_lane
from simcards.compiler.frontend.vectors import BYTES, INT16, Vector
from simcards.engine.bot_play import for_chooser
from simcards.engine.job import JOB, MUTE, Job, Lane
from simcards.engine.move_helpers import bots_view, random_bits_for
from simcards.engine.policy_state import (
    CHOICE_BYTES,
    COEFFICIENT_BITS,
    LOGIT_BITS,
    MOST_POLICY_MOVES,
    PROBABILITY_BITS,
    SCORED_MOVE_BYTES,
    Choice,
    PolicyState,
    ScoredMove,
)
from simcards.learning.policy.categorical import Categorical, Features, between
from simcards.learning.policy.layout import CRITIC, GATE, HIDDEN, LAYERS, Network
from simcards.learning.policy.move_features import move_class, move_features, number_features
from simcards.learning.policy.observation import (
    DecisionSpec,
    Effect,
    FeatureSpec,
    Observation,
    effect_of,
    lead_if_ended,
    no_effect,
    remembered_by,
    rivals_hands,
    standings_of,
)
from simcards.learning.policy.position_features import (
    critic_features,
    held_card_features,
    match_features,
    owner_features,
    position_features,
    surveys_hand,
)
from simcards.model import rng
from simcards.model.bits import each, lowest, shift_down
from simcards.model.decisions import Moves, Seat
from simcards.model.fields import layout
from simcards.model.game import Game, decision_named
from simcards.model.roles import pack_of
from simcards.model.sides import has_secret_sides
from simcards.model.steps import HEARD_SLOTS
from simcards.model.strategy import GameDefinition

STEP_BITS = 6  # the table of powers has 2 ** STEP_BITS entries for each power of e
POWERS_OF_E = 14  # and a move that trails by more is never made
TOP_ODDS = 1 << 20
LEAST_PLAYED_ODDS = TOP_ODDS // 150  # a move with less is beyond `training.BARRIER`, which alone holds it up
LOWEST_LOGIT = -(1 << 62)

Offset = tuple[int, int]  # of an embedding, in bytes: the constant start of its feature's table, and how far in
Offsets = tuple[Offset, ...]


class PolicyLane(Lane):
    """A lane with the constants that a policy needs."""

    feature_spec: FeatureSpec
    networks: tuple[Network, ...]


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
    return state.choice[intrinsics.lane()]


def offsets_of(features: Features, first: int, embeddings_a_row: int = 1) -> Offsets:
    """Finds the embeddings of features whose tables lie one after another from index `first`."""
    offsets: Offsets = ()
    start, step = BYTES[INT16] * first, BYTES[INT16] * embeddings_a_row
    for row, rows in features:
        offsets += ((start, step * row),)
        start += step * rows
    return offsets


def own_features(definition: GameDefinition, obs: Observation, move: Moves) -> Features:
    return tuple([between(one.rule(obs.view, obs.hand, move), 0, one.values - 1) for one in definition.features])


def try_move(lane: Lane, game: Game, obs: Observation, move: Moves) -> Effect:
    if not lane.is_checked or lane.tries_moves:
        return effect_of(game, obs, move)
    return no_effect(obs)


def move_offsets(move: Moves, lane: PolicyLane, game: Game, network: Network, obs: Observation) -> Offsets:
    """Finds the embedding of a move's class, and then those of its features."""
    effect = try_move(lane, game, obs, move)
    offsets = offsets_of((move_class(obs, move, effect),), network.classes)
    offsets += offsets_of(move_features(obs, move, effect), network.moves)
    offsets += offsets_of(number_features(obs, move), network.numbers)
    return offsets + offsets_of(own_features(lane.definition, obs, move), network.own_features)


def is_deaf(lane: Lane, game: Game, spec: DecisionSpec) -> int:
    """A policy hears table talk only if it has learned to read it, and is not `mute`."""
    reads_talk = any(layout(game.__class__).fields[field.name].talk for field in spec.match_fields)
    return for_chooser(lane.choosers, game) & MUTE if reads_talk else 1


def view_at(game: Game, spec: DecisionSpec, deaf: int = 1) -> Game:
    return given(bots_view(game, deaf), "decision", spec.decision)


def observe(lane: PolicyLane, game: Game, view: Game, spec: DecisionSpec) -> Observation:
    """Gives what the seat to move sees. Of the secrets, it reads only the hand and the sealed words of that seat."""
    hand, standings = game.hands[game.turn], (0,) * view.players
    if not lane.is_checked or lane.tries_moves:
        standings = standings_of(game, view, hand)
    constants = lane.feature_spec, spec, decision_named(view.__class__, spec.decision), pack_of(view.__class__)
    cards = hand, view.unseen(hand), remembered_by(view, hand, spec)
    heard = tuple([lane.words[slot] for slot in range(HEARD_SLOTS)])
    sealed = sum(lane.words[HEARD_SLOTS + seat] for seat in view.seats if seat == view.turn)
    return Observation(*constants, view, *cards, lane.legal, heard, sealed, standings)


# The forward pass, which takes the lanes one at a time.


def layer_sum(state: PolicyState, offsets: Offsets, layer: int, so_far: list[int], is_first: bool) -> None:
    start = vectors.full(0, INT16) if is_first else vectors.read(so_far, INT16)
    vectors.write(so_far, sum_at(state.weights + BYTES[INT16] * layer, offsets, start))


def embed_position(state_address: int, offsets: Offsets, is_first: bool) -> int:
    state = struct_at(PolicyState, state_address)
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


def embed_for_critic(state_address: int, offsets: Offsets) -> int:
    state = struct_at(PolicyState, state_address)
    choice = struct_at(Choice, choice_address(state))
    if state.learns:
        layer_sum(state, offsets, HIDDEN, choice.critic_hidden, False)
        for slot, offset in enumerate(offsets):
            choice.critic_indices[slot] = index_at(offset)
    return 0


def score_moves(state: PolicyState, address: int, described: Iterator[tuple[Moves, Offsets]]) -> None:
    """Records each legal move with its logit. The one chosen is the best, or the lowest of several."""
    choice, table, learns = struct_at(Choice, address), state.weights, state.learns
    from_position, gate = vectors.read(choice.hidden, INT16), vectors.read(choice.gate, INT16)
    number = chosen = 0
    top = LOWEST_LOGIT
    for move, offsets in described:
        scored = scored_move_at(address, number)
        hidden = vectors.maximum(sum_at(table, offsets[1:], from_position), 0)
        scored.move = move
        scored.logit = logit = vectors.dot(hidden, sum_at(table, offsets[:1], gate))
        if learns:
            vectors.write(scored.hidden, hidden)
            scored.head = index_at(offsets[0])
            for slot, offset in enumerate(offsets[1:]):
                scored.indices[slot] = index_at(offset)
        if logit > top:
            top, chosen = logit, number
        number += 1
    choice.moves, choice.chosen = number, chosen


def find_odds(address: int, least: int) -> int:
    """Leaves each move's odds against the best in its `probability`, and gives their sum. Odds below `least` count
    as 0."""
    choice = struct_at(Choice, address)
    top, total = scored_move_at(address, choice.chosen).logit, 0
    for number in range(choice.moves):
        scored = scored_move_at(address, number)
        odds = odds_table()[min(top - scored.logit >> LOGIT_BITS - STEP_BITS, len(odds_table()) - 1)]
        scored.probability = odds if odds >= least else 0
        total += scored.probability
    return total


def sample_move(address: int, random_bits: int, least_odds: int) -> None:
    """Chooses a move from the softmax of the logits, and leaves each move its probability."""
    choice, total = struct_at(Choice, address), find_odds(address, least_odds)
    threshold = shift_down(random_bits, 32) * total >> 32  # uniform below the total, from the top 32 random bits
    inverse, chosen = (1 << 32 + PROBABILITY_BITS) // total, 0
    for number in range(choice.moves):
        scored = scored_move_at(address, number)
        threshold -= scored.probability
        chosen += threshold >= 0
        scored.probability = scored.probability * inverse >> 32
    choice.chosen = chosen


def chance_if_exploring(address: int, network: Network) -> int:
    """Gives the probability that `explore` makes the chosen move."""
    choice = struct_at(Choice, address)
    uniform = (1 << PROBABILITY_BITS) // choice.moves
    if not network.numeric:
        return uniform
    below = scored_move_at(address, max(choice.chosen - 1, 0))
    above = scored_move_at(address, min(choice.chosen + 1, choice.moves - 1))
    return uniform // 2 + (below.probability + above.probability) // 4


def explore(address: int, network: Network, epsilon: int, random_bits: int) -> None:
    """With a chance of `epsilon`, swaps the sampled move for a uniformly random one. Among numbers, half of those
    swaps are for a neighbour instead. This takes the 32 random bits that `sample_move` leaves."""
    choice, mask = struct_at(Choice, address), (1 << COEFFICIENT_BITS) - 1
    draw, fraction = random_bits & mask, random_bits >> COEFFICIENT_BITS & mask
    choice.is_exploring = draw < epsilon
    if network.numeric and draw < epsilon // 2:
        choice.chosen = min(max(choice.chosen + (1 if fraction & 1 else -1), 0), choice.moves - 1)
    elif choice.is_exploring:
        choice.chosen = fraction * choice.moves >> COEFFICIENT_BITS
    by_policy = scored_move_at(address, choice.chosen).probability
    in_all = by_policy + ((chance_if_exploring(address, network) - by_policy) * epsilon >> COEFFICIENT_BITS)
    choice.importance = (by_policy << PROBABILITY_BITS) // max(in_all, 1)


def record(state: PolicyState, address: int, network: Network, seat: Seat) -> None:
    """Keeps a learner's choice in the rollout buffer, with the critic's value of the position."""
    choice, own_lane = struct_at(Choice, address), intrinsics.lane()
    hidden = vectors.maximum(vectors.read(choice.critic_hidden, INT16), 0)
    choice.value = vectors.dot(hidden, embedding_at(state, network.critic_head))
    choice.seat, choice.earlier = seat, state.latest[own_lane]
    state.latest[own_lane] = address
    state.choice[own_lane] = address + CHOICE_BYTES + SCORED_MOVE_BYTES * choice.moves


def choose_move(
    state_address: int,
    network: Network,
    seat: Categorical,
    random_bits: int,
    described: Iterator[tuple[Moves, Offsets]],
) -> Moves:
    state = struct_at(PolicyState, state_address)
    address = choice_address(state)
    choice = struct_at(Choice, address)
    if network.spec.extended and state.allies:  # their line-up is fixed, so a seat's number tells where they sit
        embed_position(state_address, offsets_of((seat,), network.allied_seats, LAYERS), False)
    score_moves(state, address, described)
    choice.kind = network.number
    if state.learns or (network.mixed and state.mixes):
        sample_move(address, random_bits, LEAST_PLAYED_ODDS if network.spec.extended and not state.learns else 0)
    if state.learns:
        if network.mixed:
            explore(address, network, state.epsilon, random_bits)
        record(state, address, network, seat[0])
    return scored_move_at(address, choice.chosen).move


# Choosing, in all the lanes that ask.


def show_critic(lane: PolicyLane, game: Game, network: Network, obs: Observation) -> None:
    """Adds what the critic alone may see. That has no part in any logit."""
    lead = lead_if_ended(game) if not lane.is_checked or lane.tries_moves else 0
    offsets = offsets_of(critic_features(obs, rivals_hands(game), lead), network.critic_features)
    in_each_lane(embed_for_critic, lane.policy_state, offsets)


def decide(job: Job, lane: PolicyLane, game: Game, network: Network) -> None:
    view = view_at(game, network.spec, is_deaf(lane, game, network.spec))
    obs, state = observe(lane, game, view, network.spec), lane.policy_state
    offsets = offsets_of(position_features(obs), network.position, LAYERS)
    in_each_lane(embed_position, state, offsets + offsets_of(match_features(obs), network.match, LAYERS), True)
    if surveys_hand(obs.spec):
        for card in each(obs.hand | obs.remembered):
            offsets = offsets_of(held_card_features(obs, card), network.held_cards, LAYERS)
            in_each_lane(embed_position, state, offsets, False)
    if has_secret_sides(game.__class__):
        for card in each(obs.hand | view.played):
            in_each_lane(embed_position, state, offsets_of(owner_features(obs, card), network.owners, LAYERS), False)
    if network.critic_indices and job.learner:
        seldom()
        show_critic(lane, game, network, obs)
    described = each_with(obs.legal, network.spec.tricks, move_offsets, lane, game, network, obs)
    seat, random_bits = between(game.turn, 0, game.players - 1), random_bits_for(lane, game, lane.moves)
    lane.move = in_each_lane(choose_move, state, network, seat, random_bits, described)
    lane.asks_policy = False


def forward_pass(job: Job, lane: PolicyLane, game: Game) -> None:
    """Leaves the policy's move in `lane.move`, and a `Choice` with the logit of each legal move."""
    game = for_players(game, lane.feature_spec.players)
    for network in lane.networks:
        if lane.asks_policy and game.decision == network.spec.decision:
            decide(job, lane, game, network)


def run_with_fallback(routine: object, job: Job, lane: Lane, game: Game) -> None:
    """Runs a routine. Where a plugin's rules fail on the copy without the hidden cards, it runs again without trying
    moves in that lane. A second failure there ends the run. In a deal that has gone on too long, it moves at random."""
    if lane.asks_policy and lane.moves >= MOST_POLICY_MOVES:
        seldom()
        lane.move, lane.asks_policy = rng.pick(lane.legal, random_bits_for(lane, game, lane.moves)), False
    lane.tries_moves = True
    run(routine, job, lane, game)  # type: ignore[arg-type]
    while lane.is_checked and anywhere(lane.tried_check):
        if anywhere(lane.failure_mark and not lane.tries_moves):
            store(job.address, JOB.failed_check, in_first_lane(lane.tried_check))
            lane.fault = lane.fault or lane.failure_mark
            if lane.asks_policy:
                lane.move, lane.asks_policy = lowest(lane.legal), False
        lane.tries_moves = lane.tries_moves and not lane.failure_mark
        lane.tried_check = lane.failure_mark = 0
        run(routine, job, lane, game)  # type: ignore[arg-type]


def choose_by_policy(job: Job, lane: PolicyLane, game: Game) -> None:
    """Leaves the policy's move in `lane.move`."""
    run_with_fallback(forward_pass, job, lane, game)
