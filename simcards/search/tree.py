"""Single-observer information-set Monte Carlo tree search (Cowling, Powley and Whitehouse, 2012)."""

from simcards.model.bits import lowest
from simcards.search.layout import NODE_WORDS, G, T
from simcards.search.playouts import record
from simcards.search.raw import (
    Words,
    Work,
    count,
    halted,
    jitted,
    narrow,
    random_below,
    random_word,
    square_root,
    words,
)
from simcards.search.sampler import enter_world, sample

MOVE, SEAT, CHILD, SIBLING, VISITS, OFFERS, TOTAL = range(7)  # a node's words; node 0 is the root
EXPLORATION = 1.2  # in standard deviations of the asker's score


@jitted
def logarithm(number: int) -> float:
    """Close to the natural one, and unlike the C library's the same on every machine."""
    smeared = number
    for places in (1, 2, 4, 8, 16):
        smeared |= smeared >> places
    whole = count(smeared) - 1
    return 0.693 * (whole + number / (1 << whole) - 1)


@jitted
def most_promising(nodes: Words, parent: int, seat: int, legal: int, exploration: float) -> tuple[int, int]:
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
def descend(work: Work, legal: int, fresh: int, exploration: float) -> int:
    """Plays down the tree until it adds the node `fresh` or the deal ends. Gives the length of `work.path`."""
    nodes, game, table = words(work.nodes), words(work.game), words(work.table)
    node = depth = 0
    while node != fresh and not game[G.over] and depth < len(work.path):
        seat, parent = game[G.turn], node
        node, untried = most_promising(nodes, parent, seat, legal, exploration)
        if untried:
            for _ in range(random_below(work, count(untried))):
                untried ^= lowest(untried)
            node = fresh
            nodes[node + MOVE], nodes[node + SEAT], nodes[node + OFFERS] = lowest(untried), seat, 1
            nodes[node + CHILD] = nodes[node + VISITS] = nodes[node + TOTAL] = 0
            nodes[node + SIBLING], nodes[parent + CHILD] = nodes[parent + CHILD], node
        work.path[depth] = node
        depth += 1
        table[T.move] = nodes[node + MOVE]
        narrow(work, work.step)
        legal = table[T.legal]
    return depth


@jitted
def tree_search(work: Work, legal: int, choices: int, iterations: int) -> int:
    """Gives the move that was tried most; of equals, the one that did best."""
    nodes, game, table = words(work.nodes), words(work.game), words(work.table)
    nodes[CHILD] = 0
    total = squares = 0.0
    for done in range(iterations):
        sample(work, 0)
        if halted(work):
            return 0
        enter_world(work)
        spread = square_root(max(squares / (done + 1) - total * total / (done + 1) / (done + 1), 1.0))
        depth = descend(work, legal, (done + 1) * NODE_WORDS, EXPLORATION * spread)
        table[T.a], table[T.b] = random_word(work), random_word(work)
        narrow(work, work.play_out)
        work.fault = max(work.fault, table[T.fault])
        for place in range(depth):
            node = work.path[place]
            nodes[node + VISITS] += 1
            nodes[node + TOTAL] += work.sign * game[G.scores + nodes[node + SEAT]]
        value = table[T.value]
        total, squares = total + value, squares + value * value
        record(work, count(legal & (nodes[work.path[0] + MOVE] - 1)), value, table[T.points])
    chosen = 0
    for choice in range(1, choices):
        more = work.tries[choice] - work.tries[chosen]
        if more > 0 or (more == 0 and work.sums[choice] > work.sums[chosen]):
            chosen = choice
    return chosen
