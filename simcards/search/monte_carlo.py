"""The searches with random playouts: flat Monte Carlo for `mc` and `peek`, and tree search for `ismcts`.

Flat Monte Carlo is determinization, or perfect-information Monte Carlo, as in Ginsberg's GIB (2001). It values a world
by one random playout of each move where GIB solves it, and it plays many worlds out at once, in SIMD lanes.

The tree search is single-observer ISMCTS (Cowling, Powley and Whitehouse, 2012), with UCB1 over availability counts.
It departs in three ways. The exploration constant follows the standard deviation of the scores. Chance moves have
nodes, so that later moves can depend on the outcomes that the observer would see. And in games with chance, every
child gets a least number of visits, and the final choice goes by the mean.
"""

from simcards.engine.job import LANE
from simcards.model.decisions import Moves
from simcards.search.jitting import (
    call_sample,
    get_in_lane,
    halted,
    next_random_bits,
    pointer_to,
    random_below,
    random_member,
    run_scalar,
    run_wide,
    set_playout,
    square_root,
    wide_worlds,
)
from simcards.search.sampler import enter_world, sample
from simcards.search.secrets import copy_secrets, give_secrets
from simcards.search.sets import count
from simcards.search.workspace import LATEST, MAX_DEPTH, NODE_BYTES, Address, Node, Workspace


def count_playout(work: Workspace, choice: int, value: int, points: int) -> None:
    work.tries[choice] += 1
    work.sums[choice] += value
    work.squares[choice] += value * value
    work.points[choice] += points
    work.point_squares[choice] += points * points


def enter_worlds(work: Workspace) -> None:
    """Sets each lane's game to the world that it was given."""
    run_wide(work, work.wide_enter)
    for lane in range(work.width if work.secret_count else 0):
        give_secrets(work, work.loaded_worlds[lane], work.wide_game, work.wide_lane, work.width, lane)


def play_lanes(work: Workspace) -> None:
    """In each lane, enters the world, makes the move, and plays on to the end."""
    enter_worlds(work)
    run_wide(work, work.wide_step)
    run_wide(work, work.wide_play_out)
    for lane in range(work.width):
        work.fault = max(work.fault, get_in_lane(work, LANE.fault, lane))


def load_lane(work: Workspace, lane: int, choice: int, a: int, b: int) -> None:
    """Gives a lane the latest world, a move to make in it, and a stream of random bits."""
    worlds, width = wide_worlds(work), work.width
    for number in range(work.filled):
        place = work.filled_place[number]
        worlds[place * width + lane] = work.world[place]
    set_playout(work, lane, choice, a, b)
    work.lane_moves[lane] = choice
    copy_secrets(work, LATEST, lane)


def play_loaded_lanes(work: Workspace, loaded: int) -> None:
    for lane in range(loaded, work.width):  # every lane must have something sound to play
        load_lane(work, lane, 0, 0, 0)
    play_lanes(work)
    for lane in range(loaded):
        value, points = get_in_lane(work, LANE.value, lane), get_in_lane(work, LANE.points, lane)
        count_playout(work, work.lane_moves[lane], value, points)


def best_total(work: Workspace, choices: int) -> int:
    """Gives the move with the best total, or a random one of several."""
    chosen, equals = 0, 1
    for choice in range(1, choices):
        if work.sums[choice] > work.sums[chosen]:
            chosen, equals = choice, 1
        elif work.sums[choice] == work.sums[chosen]:
            equals += 1
            if random_below(work, equals) == 0:
                chosen = choice
    return chosen


def flat_search(work: Workspace, choices: int, worlds: int) -> int:
    """Plays each move out once in each of so many worlds."""
    loaded, to_load = 0, worlds * choices
    for _ in range(worlds):
        sample(work, 0)
        for choice in range(choices):
            load_lane(work, loaded, choice, next_random_bits(work), next_random_bits(work))
            loaded += 1
            to_load -= 1
            if loaded == work.width or to_load == 0:
                if halted(work):
                    return 0
                play_loaded_lanes(work, loaded)
                loaded = 0
    return best_total(work, choices)


# ISMCTS. A node is known by its address.

EXPLORATION = 1.2  # in standard deviations of the observer's score
RANGE_EXPLORATION = 1 / 3  # where chance moves, it is at least this part of the range of the scores met so far
WELL_TRIED = 8  # a move is, if no other was tried more than this many times as often
OVERDUE = 1e200  # above every bound
LN_2 = 0.693
CHANCE = -1  # in place of a node's seat

node_at = pointer_to(Node)


def logarithm(number: int) -> float:
    """Approximates the natural logarithm. Unlike the C library's, the result is the same on every machine."""
    smeared = number
    for places in (1, 2, 4, 8, 16):
        smeared |= smeared >> places
    whole = count(smeared) - 1
    return LN_2 * (whole + number / (1 << whole) - 1)


def select_child(work: Workspace, parent: Address, seat: int, legal: Moves, exploration: float) -> tuple[int, Moves]:
    """Gives the child with the best upper confidence bound among those that are legal in this world, and the untried
    moves.

    A gamble can look worthless for a long run of tries. So where chance moves, every child is tried about as often
    as the square root of the times that it was available, whatever it has brought.
    """
    chosen, top, address = 0, -1e300, node_at(parent).child
    while address:
        child = node_at(address)
        if child.seat == seat and child.move & legal:
            legal ^= child.move
            child.available += 1
            uncertainty = square_root(logarithm(child.available) / child.visits)
            bound = child.total / child.visits + exploration * uncertainty
            if work.has_chance and child.visits * child.visits < child.available:
                bound = OVERDUE / child.visits
            if bound > top:
                chosen, top = address, bound
        address = child.sibling
    return chosen, legal


def add_child(parent: Node, address: Address, seat: int, move: Moves) -> None:
    child = node_at(address)
    child.move, child.seat, child.available = move, seat, 1
    child.child = child.visits = child.total = 0
    child.sibling, parent.child = parent.child, address


def select_or_expand(
    work: Workspace, parent: Address, fresh: Address, seat: int, moves: Moves, exploration: float
) -> Address:
    """Adds the node `fresh` for one of the moves that has none yet, or else selects a child. Gives the node."""
    child, untried = select_child(work, parent, seat, moves, exploration)
    if not untried:
        return child
    add_child(node_at(parent), fresh, seat, random_member(work, untried))
    return fresh


def step(work: Workspace, move: Moves) -> None:
    work.lane.move = move
    run_scalar(work, work.step)


def descend(work: Workspace, legal: Moves, fresh: Address, exploration: float) -> int:
    """Plays down the tree until it adds the node `fresh` or the deal ends. Gives the length of `work.path`."""
    game, lane = work.game, work.lane
    node, depth, seat = work.nodes, 0, work.observer
    while node != fresh and not game.over and depth < MAX_DEPTH:
        if seat == CHANCE:
            move = random_member(work, legal)
            step(work, move)
            outcome = work.stop if lane.move_unseen else move  # `stop` is no card, and stands for any unseen one
            node = select_or_expand(work, node, fresh, CHANCE, outcome, exploration)
        else:
            node = select_or_expand(work, node, fresh, seat, legal, exploration)
            step(work, node_at(node).move)
        work.path[depth] = node
        depth += 1
        legal, seat = lane.legal, CHANCE if lane.by_chance else game.turn
    return depth


def backpropagate(work: Workspace, depth: int) -> None:
    """Credits each node of the path with what the seat that made its move aims at."""
    for place in range(depth):
        node = node_at(work.path[place])
        node.visits += 1
        if node.seat != CHANCE:
            node.total += work.lane.aims[node.seat]


def most_tried(work: Workspace, choices: int) -> int:
    """Gives the move that was tried most. Of equals, it is the one that did best."""
    chosen = 0
    for choice in range(1, choices):
        more = work.tries[choice] - work.tries[chosen]
        if more > 0 or (more == 0 and work.sums[choice] > work.sums[chosen]):
            chosen = choice
    return chosen


def best_of_the_well_tried(work: Workspace, choices: int) -> int:
    """Gives the well-tried move with the best mean. A gamble whose worth was found late cannot catch up in tries."""
    chosen = most_tried(work, choices)
    most = work.tries[chosen]
    for choice in range(choices):
        well_tried = work.tries[choice] * WELL_TRIED >= most
        if well_tried and work.sums[choice] / work.tries[choice] > work.sums[chosen] / work.tries[chosen]:
            chosen = choice
    return chosen


def tree_search(work: Workspace, legal: Moves, choices: int, iterations: int) -> int:
    lane = work.lane
    node_at(work.nodes).child = 0
    total = squares = 0.0
    least = most = 0
    for iteration in range(1, iterations + 1):
        call_sample(work, 0)
        if halted(work):
            return 0
        enter_world(work)
        variance = squares / iteration - total * total / iteration / iteration
        exploration = EXPLORATION * square_root(max(variance, 1.0))
        if work.has_chance:
            exploration = max(exploration, RANGE_EXPLORATION * (most - least))
        depth = descend(work, legal, work.nodes + iteration * NODE_BYTES, exploration)
        lane.a, lane.b = next_random_bits(work), next_random_bits(work)
        run_scalar(work, work.play_out)
        work.fault = max(work.fault, lane.fault)
        backpropagate(work, depth)
        value = lane.value
        total, squares = total + value, squares + value * value
        least, most = (value, value) if iteration == 1 else (min(least, value), max(most, value))
        lower_moves = legal & (node_at(work.path[0]).move - 1)
        count_playout(work, count(lower_moves), value, lane.points)
    return best_of_the_well_tried(work, choices) if work.has_chance else most_tried(work, choices)
