"""How a policy chooses.

The cells of a position and of a move each add a vector to the hidden units. The position's cells also add up to a
*gate*. A move's logit is the product of the gate with those units that are above 0.
"""

import math
from functools import cache

from simcards.compiler import vectors as v
from simcards.compiler.unsafe import for_players, given, run, struct_at
from simcards.compiler.vectors import BYTES, SHORT, Vector
from simcards.engine.job import Job, Lane
from simcards.engine.playing import luck_for
from simcards.engine.watching import bots_view
from simcards.learner.cells import between, numbered
from simcards.learner.glance import Effect, Glance, effect_of, no_effect, no_standings, remembered_by, standings_of
from simcards.learner.mind import (
    CHANCE_BITS,
    CHOICE_BYTES,
    LOGIT_BITS,
    PATIENCE,
    POSITION_EFFORT,
    WEIGHED_BYTES,
    Choice,
    Mind,
    Weighed,
)
from simcards.learner.move_features import move_class, move_features
from simcards.learner.plan import CRITIC, GATE, LAYERS, UNITS, Network
from simcards.learner.position_features import Features, held_card_features, position_features, surveys_hand
from simcards.learner.sight import Scene, Sight
from simcards.model import rng
from simcards.model.bits import each, lowest, shift_down
from simcards.model.decisions import Moves
from simcards.model.game import Game
from simcards.model.strategy import Edition

STEP_BITS = 6  # the table of powers has 2 ** STEP_BITS entries for each power of e
POWERS_OF_E = 14  # and a move that trails by more is never made
TOP_ODDS = 1 << 20
STUMBLED = -1  # as a lane's `fault`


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


def weights_at(mind: Mind, vector: int) -> Vector:
    return v.read(mind.weights + BYTES[SHORT] * vector, SHORT)


def sum_of(table: int, vectors: tuple[int, ...], start: Vector) -> Vector:
    for vector in vectors:
        start = v.plus(start, v.read(table + BYTES[SHORT] * vector, SHORT))
    return start


def weighed_at(choice: int, number: int) -> Weighed:
    return struct_at(Weighed, choice + CHOICE_BYTES + WEIGHED_BYTES * number)


def add_position_cells(mind: Mind, features: Features, first: int) -> None:
    """The first move's `units` serve to hold the position's."""
    choice, first_move, table = struct_at(Choice, mind.choice), weighed_at(mind.choice, 0), mind.weights
    cells = tuple([first + LAYERS * cell for cell in numbered(features, 0)])
    units = sum_of(table + BYTES[SHORT] * UNITS, cells, v.read(first_move.units, SHORT))
    gate = sum_of(table + BYTES[SHORT] * GATE, cells, v.read(choice.gate, SHORT))
    v.write(first_move.units, units)
    v.write(choice.gate, gate)
    if mind.learns:
        v.write(choice.critic_units, sum_of(table + BYTES[SHORT] * CRITIC, cells, v.read(choice.critic_units, SHORT)))
        noted = choice.cell_count
        for place, cell in enumerate(cells):
            choice.cells[noted + place] = cell
        choice.cell_count = noted + len(cells)


def weigh_position(mind: Mind, sight: Sight, network: Network, glance: Glance) -> None:
    choice, scene = struct_at(Choice, mind.choice), network.scene
    for vector in (weighed_at(mind.choice, 0).units, choice.gate, choice.critic_units):
        v.write(vector, v.filled(0, SHORT))
    choice.cell_count = 0
    add_position_cells(mind, position_features(glance, sight, scene), network.position)
    if surveys_hand(glance.view.__class__, scene):
        for card in each(glance.hand | glance.remembered):
            add_position_cells(mind, held_card_features(glance, scene, card), network.held_cards)
    if mind.learns:
        choice.value = v.dot(v.at_least(v.read(choice.critic_units, SHORT), 0), weights_at(mind, network.critic_head))


def own_features(edition: Edition, glance: Glance, move: Moves) -> Features:
    return tuple([between(one.rule(glance.view, glance.hand, move), 0, one.values - 1) for one in edition.features])


def try_move(mind: Mind, lane: Lane, game: Game, glance: Glance, scene: Scene, move: Moves) -> Effect:
    if not lane.edition.checked or mind.imagines:
        return effect_of(game, glance, scene, move)
    return no_effect(glance.view, scene)


def weigh_each_move(mind: Mind, lane: Learner, game: Game, network: Network, glance: Glance) -> None:
    choice, scene, table, address = struct_at(Choice, mind.choice), network.scene, mind.weights, mind.choice
    position_units, gate = v.read(weighed_at(address, 0).units, SHORT), v.read(choice.gate, SHORT)
    number, chosen, top = 0, 0, -(1 << 62)
    for move in each(glance.legal):
        effect = try_move(mind, lane, game, glance, scene, move)
        cells = numbered(move_features(glance, lane.sight, scene, move, effect), network.moves)
        cells += numbered(own_features(lane.edition, glance, move), network.own_features)
        head = network.classes + move_class(glance, scene, move, effect)[0]
        units = v.at_least(sum_of(table, cells, position_units), 0)
        logit = v.dot(units, sum_of(table, (head,), gate))
        weighed = weighed_at(address, number)
        weighed.move, weighed.logit = move, logit
        if mind.learns:
            v.write(weighed.units, units)
            weighed.head = head
            for place, cell in enumerate(cells):
                weighed.cells[place] = cell
        if logit > top:
            chosen, top = number, logit
        number += 1
    choice.moves, choice.chosen, choice.move_cell_count = number, chosen, network.move_cells
    mind.effort += POSITION_EFFORT + number


def glance_at(mind: Mind, lane: Lane, game: Game, scene: Scene) -> Glance:
    """The only place where the true game is read: for the view, and for the hand of the seat to move."""
    view, hand = given(bots_view(game, True), "decision", scene.decision), game.hands[game.turn]
    standings = no_standings(view)
    if not lane.edition.checked or mind.imagines:
        standings = standings_of(game, view, hand)
    return Glance(view, hand, view.unseen(hand), remembered_by(view, hand, scene), lane.legal, lane.recent, standings)


def weigh_moves(job: Job, lane: Learner, game: Game) -> None:
    """Notes a `Choice` with the logit of each legal move, and with the best of them as the one chosen."""
    mind, game = given(struct_at(Mind, lane.mind), "learns", lane.learns), for_players(game, lane.sight.players)
    for number, network in enumerate(lane.networks):
        if game.decision == network.scene.decision:
            glance = glance_at(mind, lane, game, network.scene)
            weigh_position(mind, lane.sight, network, glance)
            weigh_each_move(mind, lane, game, network, glance)
            struct_at(Choice, mind.choice).scene = number


def with_care(routine: object, job: Job, lane: Lane, game: Game) -> None:
    """A plugin's rules may fail on a copy without the hidden cards. The routine is then run without trying moves."""
    mind = struct_at(Mind, lane.mind)
    mind.imagines, lane.stumbled = True, 0
    run(routine, job, lane, game)  # type: ignore[arg-type]
    if lane.edition.checked and lane.stumbled:
        mind.imagines, lane.stumbled = False, 0
        run(routine, job, lane, game)  # type: ignore[arg-type]
        if lane.stumbled:
            mind.complaint, lane.fault = lane.stumbled, STUMBLED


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
    mind = given(struct_at(Mind, lane.mind), "learns", lane.learns)
    if lane.moves >= PATIENCE:
        lane.move = rng.pick(lane.legal, luck_for(lane, game, lane.moves))
        return
    with_care(weigh_moves, job, lane, game)
    if lane.edition.checked and lane.stumbled:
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
