"""How a policy chooses.

The cells of a position and of a move each add a vector to the hidden units. The position's cells also add up to a
*gate*. A move's logit is the product of the gate with those units that are above 0.
"""

import math
from collections.abc import Iterator
from functools import cache

from simcards.compiler import unsafe
from simcards.compiler import vectors as v
from simcards.compiler.abreast import each_with
from simcards.compiler.singly import in_each_lane
from simcards.compiler.unsafe import for_players, given, run, struct_at
from simcards.compiler.vectors import BYTES, SHORT, Vector
from simcards.engine.job import Job, Lane
from simcards.engine.playing import luck_for
from simcards.engine.policy_state import (
    CHANCE_BITS,
    CHOICE_BYTES,
    LARGEST_CHOICE_BYTES,
    LOGIT_BITS,
    PATIENCE,
    POSITION_EFFORT,
    WEIGHED_BYTES,
    Choice,
    PolicyState,
    Weighed,
)
from simcards.engine.watching import bots_view
from simcards.learning.policy.cells import between, numbered
from simcards.learning.policy.glance import (
    Effect,
    Glance,
    effect_of,
    no_effect,
    no_standings,
    remembered_by,
    standings_of,
)
from simcards.learning.policy.move_features import move_class, move_features
from simcards.learning.policy.plan import CRITIC, GATE, LAYERS, UNITS, Network
from simcards.learning.policy.position_features import Features, held_card_features, position_features, surveys_hand
from simcards.learning.policy.sight import Scene, Sight
from simcards.model import rng
from simcards.model.bits import count, each, lowest, shift_down
from simcards.model.decisions import Moves
from simcards.model.game import Game
from simcards.model.strategy import GameDefinition

STEP_BITS = 6  # the table of powers has 2 ** STEP_BITS entries for each power of e
POWERS_OF_E = 14  # and a move that trails by more is never made
TOP_ODDS = 1 << 20
STUMBLED = -1  # as a lane's `fault`

Place = tuple[int, int]  # of a vector, in bytes: where its feature's table starts, which is a constant, and how far in
Places = tuple[Place, ...]


class Learner(Lane):
    """The constants that the compiler is given along with a lane."""

    sight: Sight
    networks: tuple[Network, ...]
    learns: bool


@cache
def odds_table() -> tuple[int, ...]:
    """By how far a logit trails the best. It is made by square roots, which every machine rounds alike."""
    step = math.e
    for _ in range(STEP_BITS):
        step = math.sqrt(step)
    odds, table = float(TOP_ODDS), []
    for _ in range(POWERS_OF_E << STEP_BITS):
        table.append(round(odds))
        odds /= step
    return (*table, 0)


def weights_at(mind: PolicyState, vector: int) -> Vector:
    return v.read(mind.weights + BYTES[SHORT] * vector, SHORT)


def sum_at(table: int, places: Places, start: Vector) -> Vector:
    for feature, cell in places:
        start = v.plus(start, v.read(table + cell, SHORT, feature))
    return start


def vector_at(place: Place) -> int:
    return sum(place) // BYTES[SHORT]


def weighed_at(choice: int, number: int) -> Weighed:
    return struct_at(Weighed, choice + CHOICE_BYTES + WEIGHED_BYTES * number)


def choice_address(mind: PolicyState) -> int:
    """Each lane has a `Choice` of its own."""
    return mind.choice + LARGEST_CHOICE_BYTES * unsafe.lane()


def places_of(features: Features, first: int, vectors_a_cell: int = 1) -> Places:
    """For features whose tables lie one after another from vector `first`."""
    starts = numbered(tuple([(0, size) for _, size in features]), 0)
    step = BYTES[SHORT] * vectors_a_cell
    return tuple([(BYTES[SHORT] * first + step * start, step * cell) for start, (cell, _) in zip(starts, features)])  # noqa: B905


def layer_sum(mind: PolicyState, places: Places, layer: int, so_far: list[int], is_first: bool) -> None:
    start = v.filled(0, SHORT) if is_first else v.read(so_far, SHORT)
    v.write(so_far, sum_at(mind.weights + BYTES[SHORT] * layer, places, start))


def add_position_cells(mind: PolicyState, places: Places, is_first: bool) -> int:
    choice = struct_at(Choice, choice_address(mind))
    layer_sum(mind, places, UNITS, choice.units, is_first)
    layer_sum(mind, places, GATE, choice.gate, is_first)
    if mind.learns:
        layer_sum(mind, places, CRITIC, choice.critic_units, is_first)
        noted = 0 if is_first else choice.cell_count
        for slot, place in enumerate(places):
            choice.cells[noted + slot] = vector_at(place)
        choice.cell_count = noted + len(places)
    return 0


def weigh_position(mind: PolicyState, sight: Sight, network: Network, glance: Glance) -> None:
    scene = network.scene
    places = places_of(position_features(glance, sight, scene), network.position, LAYERS)
    in_each_lane(add_position_cells, mind, places, True)
    if surveys_hand(glance.view.__class__, scene):
        for card in each(glance.hand | glance.remembered):
            places = places_of(held_card_features(glance, scene, card), network.held_cards, LAYERS)
            in_each_lane(add_position_cells, mind, places, False)
    if mind.learns:
        choice = struct_at(Choice, mind.choice)
        choice.value = v.dot(v.at_least(v.read(choice.critic_units, SHORT), 0), weights_at(mind, network.critic_head))


def own_features(definition: GameDefinition, glance: Glance, move: Moves) -> Features:
    return tuple([between(one.rule(glance.view, glance.hand, move), 0, one.values - 1) for one in definition.features])


def try_move(mind: PolicyState, lane: Lane, game: Game, glance: Glance, scene: Scene, move: Moves) -> Effect:
    if not lane.definition.checked or mind.imagines:
        return effect_of(game, glance, scene, move)
    return no_effect(glance.view, scene)


def places_for(move: Moves, mind: PolicyState, lane: Learner, game: Game, network: Network, glance: Glance) -> Places:
    """Of the cell of a move's class, and then of each of its other cells."""
    scene = network.scene
    effect = try_move(mind, lane, game, glance, scene, move)
    places = places_of((move_class(glance, scene, move, effect),), network.classes)
    places += places_of(move_features(glance, lane.sight, scene, move, effect), network.moves)
    return places + places_of(own_features(lane.definition, glance, move), network.own_features)


def weigh_move(mind: PolicyState, is_noted: bool, number: int, move: Moves, places: Places) -> int:
    """Gives its logit. It has `number` lower legal moves."""
    address, table = choice_address(mind), mind.weights
    choice = struct_at(Choice, address)
    units = v.at_least(sum_at(table, places[1:], v.read(choice.units, SHORT)), 0)
    logit = v.dot(units, sum_at(table, places[:1], v.read(choice.gate, SHORT)))
    if is_noted:
        weighed = weighed_at(address, number)
        weighed.move, weighed.logit = move, logit
        if mind.learns:
            v.write(weighed.units, units)
            weighed.head = vector_at(places[0])
            for slot, place in enumerate(places[1:]):
                weighed.cells[slot] = vector_at(place)
    return logit


def weigh_each(mind: PolicyState, network: Network, is_noted: bool, described: Iterator[tuple[Moves, Places]]) -> Moves:
    """Gives the best move, or the lowest of several."""
    number, best, top, chosen = 0, 0, -(1 << 62), 0
    for move, places in described:
        logit = weigh_move(mind, is_noted, number, move, places)
        if logit > top:
            best, top, chosen = move, logit, number
        number += 1
    if is_noted:
        choice = struct_at(Choice, choice_address(mind))
        choice.moves, choice.chosen, choice.move_cell_count = number, chosen, network.move_cells
    return best


def best_move(mind: PolicyState, lane: Learner, game: Game, view: Game, network: Network, is_noted: bool) -> Moves:
    """If `is_noted`, it leaves a `Choice` with the logit of each legal move, and with the best as the one chosen."""
    glance = glance_at(mind, lane, game, view, network.scene)
    weigh_position(mind, lane.sight, network, glance)
    described = each_with(glance.legal, network.scene.tricks, places_for, mind, lane, game, network, glance)
    return in_each_lane(weigh_each, mind, network, is_noted, described)


def view_at(game: Game, scene: Scene) -> Game:
    return given(bots_view(game, True), "decision", scene.decision)


def glance_at(mind: PolicyState, lane: Lane, game: Game, view: Game, scene: Scene) -> Glance:
    """The only place where the true game is read: for the hand of the seat to move."""
    hand, standings = game.hands[game.turn], no_standings(view)
    if not lane.definition.checked or mind.imagines:
        standings = standings_of(game, view, hand)
    return Glance(view, hand, view.unseen(hand), remembered_by(view, hand, scene), lane.legal, lane.recent, standings)


def weigh_moves(job: Job, lane: Learner, game: Game) -> None:
    """Notes a `Choice` with the logit of each legal move, and with the best of them as the one chosen."""
    mind, game = (
        given(struct_at(PolicyState, lane.policy_state), "learns", lane.learns),
        for_players(game, lane.sight.players),
    )
    for number, network in enumerate(lane.networks):
        if game.decision == network.scene.decision:
            best_move(mind, lane, game, view_at(game, network.scene), network, True)
            mind.effort += POSITION_EFFORT + count(lane.legal)
            struct_at(Choice, mind.choice).scene = number


def with_care(routine: object, job: Job, lane: Lane, game: Game) -> None:
    """A plugin's rules may fail on a copy without the hidden cards. The routine is then run without trying moves."""
    mind = struct_at(PolicyState, lane.policy_state)
    mind.imagines, lane.failed = True, 0
    run(routine, job, lane, game)  # type: ignore[arg-type]
    if lane.definition.checked and lane.failed:
        mind.imagines, lane.failed = False, 0
        run(routine, job, lane, game)  # type: ignore[arg-type]
        if lane.failed:
            mind.failed_check, lane.fault = lane.failed, STUMBLED


def find_odds(address: int) -> int:
    """Leaves each move's odds against the best in its `chance`, and gives their sum."""
    choice = struct_at(Choice, address)
    top, total = weighed_at(address, choice.chosen).logit, 0
    for number in range(choice.moves):
        weighed = weighed_at(address, number)
        weighed.chance = odds_table()[min(top - weighed.logit >> LOGIT_BITS - STEP_BITS, len(odds_table()) - 1)]
        total += weighed.chance
    return total


def choose_by_chance(address: int, luck: int) -> None:
    choice, total = struct_at(Choice, address), find_odds(address)
    point, inverse, chosen = shift_down(luck, 32) * total >> 32, (1 << 32 + CHANCE_BITS) // total, 0
    for number in range(choice.moves):
        weighed = weighed_at(address, number)
        point -= weighed.chance
        chosen += point >= 0
        weighed.chance = weighed.chance * inverse >> 32
    choice.chosen = chosen


def is_mixed(lane: Learner, scene: int) -> bool:
    return any(scene == number for number, network in enumerate(lane.networks) if network.mixed)


def choose_by_policy(job: Job, lane: Learner, game: Game) -> None:
    """Leaves its move in `lane.move`."""
    mind = given(struct_at(PolicyState, lane.policy_state), "learns", lane.learns)
    if lane.moves >= PATIENCE:
        lane.move = rng.pick(lane.legal, luck_for(lane, game, lane.moves))
        return
    with_care(weigh_moves, job, lane, game)
    if lane.definition.checked and lane.failed:
        lane.move = lowest(lane.legal)
        return
    address = mind.choice
    choice = struct_at(Choice, address)
    if mind.learns or (mind.mixes and is_mixed(lane, choice.scene)):
        choose_by_chance(address, luck_for(lane, game, lane.moves))
    lane.move = weighed_at(address, choice.chosen).move
    if mind.learns:
        choice.seat, choice.earlier = game.turn, mind.latest
        mind.latest, mind.choice = address, address + CHOICE_BYTES + WEIGHED_BYTES * choice.moves
