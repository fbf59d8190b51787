"""Single-observer information-set Monte Carlo tree search (Cowling, Powley and Whitehouse, 2012).

A node is known by the number of its first slot, and node 0 is the root. A seat's move is chosen by its upper bound. A
chance move is drawn at random, and has a node only so that the moves after it can depend on how it came out.
"""

from simcards.engine.job import GAME, LANE
from simcards.search.playouts import count_playout
from simcards.search.raw import (
    count,
    halted,
    jitted,
    next_luck,
    number_among,
    random_member,
    run_scalar,
    slots_at,
    square_root,
)
from simcards.search.sampler import enter_world, sample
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
LN_2 = 0.693
CHANCE = -1  # in place of a node's seat


@jitted
def logarithm(number: int) -> float:
    """Close to the natural one, and unlike the C library's the same on every machine."""
    smeared = number
    for places in (1, 2, 4, 8, 16):
        smeared |= smeared >> places
    whole = count(smeared) - 1
    return LN_2 * (whole + number / (1 << whole) - 1)


@jitted
def most_promising(nodes: Slots, parent: int, seat: int, legal: int, exploration: float) -> tuple[int, int]:
    """Among the children that are legal in this world, the one with the best upper bound; and the untried moves."""
    chosen, top, child = 0, -1e300, nodes[parent + CHILD]
    while child:
        if nodes[child + SEAT] == seat and nodes[child + MOVE] & legal:
            legal ^= nodes[child + MOVE]
            nodes[child + OFFERS] += 1
            visits = nodes[child + VISITS]
            bound = nodes[child + TOTAL] / visits + exploration * square_root(logarithm(nodes[child + OFFERS]) / visits)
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
def descend(work: Workspace, legal: int, fresh: int, exploration: float) -> int:
    """Plays down the tree until it adds the node `fresh` or the deal ends. Gives the length of `work.path`."""
    nodes, game, lane = slots_at(work.nodes), slots_at(work.game), slots_at(work.lane)
    node = depth = 0
    seat = work.asker
    while node != fresh and not game[GAME.over] and depth < MAX_DEPTH:
        if seat == CHANCE:
            legal = random_member(work, legal)
        parent = node
        node, untried = most_promising(nodes, parent, seat, legal, exploration)
        if untried:
            node = fresh
            add_child(nodes, parent, node, seat, random_member(work, untried))
        work.path[depth] = node
        depth += 1
        lane[LANE.move] = nodes[node + MOVE]
        run_scalar(work, work.step)
        legal, seat = lane[LANE.legal], CHANCE if lane[LANE.by_chance] else game[GAME.turn]
    return depth


@jitted
def credit_path(work: Workspace, depth: int) -> None:
    """Each node gets the score of the seat that made its move."""
    nodes, game = slots_at(work.nodes), slots_at(work.game)
    for place in range(depth):
        node = work.path[place]
        nodes[node + VISITS] += 1
        if nodes[node + SEAT] != CHANCE:
            nodes[node + TOTAL] += work.sign * game[GAME.scores + nodes[node + SEAT]]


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
def tree_search(work: Workspace, legal: int, choices: int, iterations: int) -> int:
    nodes, lane = slots_at(work.nodes), slots_at(work.lane)
    nodes[CHILD] = 0
    total = squares = 0.0
    for iteration in range(1, iterations + 1):
        sample(work, 0)
        if halted(work):
            return 0
        enter_world(work)
        variance = squares / iteration - total * total / iteration / iteration
        depth = descend(work, legal, iteration * NODE_SLOTS, EXPLORATION * square_root(max(variance, 1.0)))
        lane[LANE.a], lane[LANE.b] = next_luck(work), next_luck(work)
        run_scalar(work, work.play_out)
        work.fault = max(work.fault, lane[LANE.fault])
        credit_path(work, depth)
        value = lane[LANE.value]
        total, squares = total + value, squares + value * value
        count_playout(work, number_among(legal, nodes[work.path[0] + MOVE]), value, lane[LANE.points])
    return most_tried(work, choices)
