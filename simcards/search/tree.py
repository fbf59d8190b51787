"""Single-observer information-set Monte Carlo tree search (Cowling, Powley and Whitehouse, 2012).

A node is known by the number of its first slot, and node 0 is the root. A seat's move is chosen by its upper bound. A
chance move is drawn at random, and has a node only so that the moves after it can depend on how it came out.
All the outcomes that the asker would not see share one node.
"""

from simcards.engine.job import GAME, LANE
from simcards.search.jitting import jitted
from simcards.search.playouts import count_playout
from simcards.search.raw import (
    count,
    halted,
    next_luck,
    number_among,
    random_member,
    run_scalar,
    sample_from_afar,
    slots_at,
    square_root,
)
from simcards.search.sampler import enter_world
from simcards.search.workspace import (
    CHILD,
    MAX_DEPTH,
    MOVE,
    NODE_SLOTS,
    OFFERS,
    SEAT,
    SIBLING,
    TOTAL,
    VISITS,
    Slots,
    Workspace,
)

EXPLORATION = 1.2  # in standard deviations of the asker's score
RANGE_EXPLORATION = 1 / 3  # where chance moves, it is at least this part of the range of the scores met so far
WELL_TRIED = 8  # a move is, if no other was tried more than this many times as often
OVERDUE = 1e200  # above every bound
LN_2 = 0.693
CHANCE = -1  # in place of a node's seat
UNSEEN = 1 << 61  # in place of a chance node's move; no card has this bit


@jitted
def logarithm(number: int) -> float:
    """Close to the natural one, and unlike the C library's the same on every machine."""
    smeared = number
    for places in (1, 2, 4, 8, 16):
        smeared |= smeared >> places
    whole = count(smeared) - 1
    return LN_2 * (whole + number / (1 << whole) - 1)


@jitted
def most_promising(work: Workspace, parent: int, seat: int, legal: int, exploration: float) -> tuple[int, int]:
    """Among the children that are legal in this world, the one with the best upper bound; and the untried moves.

    A gamble can look worthless for a long run of tries. So where chance moves, every child is tried about as often as
    the square root of the times that it was legal, whatever it has brought.
    """
    nodes = slots_at(work.nodes)
    chosen, top, child = 0, -1e300, nodes[parent + CHILD]
    while child:
        if nodes[child + SEAT] == seat and nodes[child + MOVE] & legal:
            legal ^= nodes[child + MOVE]
            nodes[child + OFFERS] += 1
            visits = nodes[child + VISITS]
            bound = nodes[child + TOTAL] / visits + exploration * square_root(logarithm(nodes[child + OFFERS]) / visits)
            if work.has_chance and visits * visits < nodes[child + OFFERS]:
                bound = OVERDUE / visits
            if bound > top:
                chosen, top = child, bound
        child = nodes[child + SIBLING]
    return chosen, legal


@jitted
def add_child(nodes: Slots, parent: int, child: int, seat: int, move: int) -> None:
    nodes[child + MOVE], nodes[child + SEAT], nodes[child + OFFERS] = move, seat, 1
    nodes[child + CHILD] = nodes[child + VISITS] = nodes[child + TOTAL] = 0
    nodes[child + SIBLING], nodes[parent + CHILD] = nodes[parent + CHILD], child


@jitted
def child_for(work: Workspace, parent: int, fresh: int, seat: int, moves: int, exploration: float) -> int:
    """The node `fresh` for one of the moves that has none yet, or else the most promising child."""
    child, untried = most_promising(work, parent, seat, moves, exploration)
    if not untried:
        return child
    add_child(slots_at(work.nodes), parent, fresh, seat, random_member(work, untried))
    return fresh


@jitted
def step(work: Workspace, move: int) -> None:
    slots_at(work.lane)[LANE.move] = move
    run_scalar(work, work.step)


@jitted
def descend(work: Workspace, legal: int, fresh: int, exploration: float) -> int:
    """Plays down the tree until it adds the node `fresh` or the deal ends. Gives the length of `work.path`."""
    nodes, game, lane = slots_at(work.nodes), slots_at(work.game), slots_at(work.lane)
    node = depth = 0
    seat = work.asker
    while node != fresh and not game[GAME.over] and depth < MAX_DEPTH:
        if seat == CHANCE:
            move = random_member(work, legal)
            step(work, move)
            node = child_for(work, node, fresh, CHANCE, UNSEEN if lane[LANE.move_unseen] else move, exploration)
        else:
            node = child_for(work, node, fresh, seat, legal, exploration)
            step(work, nodes[node + MOVE])
        work.path[depth] = node
        depth += 1
        legal, seat = lane[LANE.legal], CHANCE if lane[LANE.by_chance] else game[GAME.turn]
    return depth


@jitted
def credit_path(work: Workspace, depth: int) -> None:
    """Each node gets what the seat that made its move aims at."""
    nodes, lane = slots_at(work.nodes), slots_at(work.lane)
    for place in range(depth):
        node = work.path[place]
        nodes[node + VISITS] += 1
        if nodes[node + SEAT] != CHANCE:
            nodes[node + TOTAL] += lane[LANE.aims + nodes[node + SEAT]]


@jitted
def most_tried(work: Workspace, choices: int) -> int:
    """Of equals, the move that did best."""
    chosen = 0
    for choice in range(1, choices):
        more = work.tries[choice] - work.tries[chosen]
        if more > 0 or (more == 0 and work.sums[choice] > work.sums[chosen]):
            chosen = choice
    return chosen


@jitted
def best_of_the_well_tried(work: Workspace, choices: int) -> int:
    """A gamble whose worth was found late cannot catch up in tries, so it is judged by its mean."""
    chosen = most_tried(work, choices)
    most = work.tries[chosen]
    for choice in range(choices):
        well_tried = work.tries[choice] * WELL_TRIED >= most
        if well_tried and work.sums[choice] / work.tries[choice] > work.sums[chosen] / work.tries[chosen]:
            chosen = choice
    return chosen


@jitted
def tree_search(work: Workspace, legal: int, choices: int, iterations: int) -> int:
    nodes, lane = slots_at(work.nodes), slots_at(work.lane)
    nodes[CHILD] = 0
    total = squares = 0.0
    least = most = 0
    for iteration in range(1, iterations + 1):
        sample_from_afar(work, 0)
        if halted(work):
            return 0
        enter_world(work)
        variance = squares / iteration - total * total / iteration / iteration
        exploration = EXPLORATION * square_root(max(variance, 1.0))
        if work.has_chance:
            exploration = max(exploration, RANGE_EXPLORATION * (most - least))
        depth = descend(work, legal, iteration * NODE_SLOTS, exploration)
        lane[LANE.a], lane[LANE.b] = next_luck(work), next_luck(work)
        run_scalar(work, work.play_out)
        work.fault = max(work.fault, lane[LANE.fault])
        credit_path(work, depth)
        value = lane[LANE.value]
        total, squares = total + value, squares + value * value
        least, most = (value, value) if iteration == 1 else (min(least, value), max(most, value))
        count_playout(work, number_among(legal, nodes[work.path[0] + MOVE]), value, lane[LANE.points])
    return best_of_the_well_tried(work, choices) if work.has_chance else most_tried(work, choices)
