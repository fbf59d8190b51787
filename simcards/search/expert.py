"""The search of `expert`: policy rollouts, spent by a racing algorithm, in worlds that are weighed by inference.

The policy's best moves are played out with the policy in every seat, as in Tesauro and Galperin's rollouts (1996). All
moves get the same worlds and the same random bits (common random numbers), and a move is dropped once it trails the
leader. That is a race (Maron and Moore, 1993), with a normal bound on paired differences in place of Hoeffding's, and
with the policy's logits as a prior: a move that the policy likes less has to win by more.
"""

from simcards.engine.job import LANE
from simcards.model.steps import WORD_SLOTS
from simcards.search.guided import consult_policy, load_worlds, logit_gap, sample_into
from simcards.search.inference import LOGIT, next_worlds, show_policy
from simcards.search.jitting import get_in_lane, halted, next_random_bits, set_playout, square_root
from simcards.search.monte_carlo import count_playout, play_lanes
from simcards.search.workspace import BATCH, MOVES, Workspace

MOST_CANDIDATES = 4  # the most moves that start
CONFIDENCE = 2.0  # standard errors by which a move must trail to leave the race
NEGLIGIBLE = 0.004  # of a standard deviation of the outcome: a gain not worth more playouts
FEWEST_WORLDS = 2 * BATCH
PRIOR_WEIGHT = 1.5  # for each unit by which its logit trails, a move starts so many typical differences behind
MOST_LOGIT_GAP = 8 * LOGIT  # more counts as this
# The budget is also spent once the policy has been through so many positions for each playout of it.
MOVES_A_PLAYOUT = 4


def pick_candidates(work: Workspace, choices: int) -> int:
    """Starts the policy's best moves in the race, and gives its favourite."""
    sample_into(work, 0, 0)
    work.lane_worlds[0] = 0
    load_worlds(work, 1)
    consult_policy(work)
    for choice in range(choices):
        work.logit_gaps[choice] = logit_gap(work, 0, work.moves[choice])
    favourite = 0
    for choice in range(choices):
        better = 0
        for other in range(choices):
            gap = work.logit_gaps[choice] - work.logit_gaps[other]
            better += gap > 0 or (gap == 0 and other < choice)
            work.products[choice * MOVES + other] = 0
        work.running[choice] = better < MOST_CANDIDATES or work.exhaustive != 0
        favourite = choice if better == 0 else favourite
    return favourite


def play_worlds(work: Workspace, choice: int, first: int) -> None:
    """Plays a move out in as many worlds as there are lanes, from this one on."""
    for lane in range(work.width):
        work.lane_worlds[lane] = world = first + lane
        set_playout(work, lane, choice, work.stream_keys[2 * world], work.stream_keys[2 * world + 1])
    load_worlds(work, work.width)
    play_lanes(work)
    for lane in range(work.width):
        value = get_in_lane(work, LANE.value, lane)
        work.effort += get_in_lane(work, LANE.moves, lane)
        work.values[(first + lane) * MOVES + choice] = value
        count_playout(work, choice, value, get_in_lane(work, LANE.points, lane))


def play_batch(work: Workspace, choices: int) -> None:
    """Plays every running move out in each of BATCH new worlds, with the same random bits for all the moves."""
    next_worlds(work)
    for key in range(2 * BATCH):
        work.stream_keys[key] = next_random_bits(work)
    for choice in range(choices):
        for first in range(0, BATCH, work.width):
            if work.running[choice] and not halted(work):
                play_worlds(work, choice, first)


def add_products(work: Workspace, choices: int) -> None:
    for one in range(choices):
        for other in range(choices if work.running[one] else 0):
            for world in range(BATCH if work.running[other] else 0):
                row = world * MOVES
                work.products[one * MOVES + other] += work.values[row + one] * work.values[row + other]


def gap_variance(work: Workspace, one: int, other: int) -> float:
    """Gives the variance of the difference between two moves' values in one world."""
    worlds, products = work.tries[one], work.products
    gap = (work.sums[one] - work.sums[other]) / worlds
    squares = products[one * MOVES + one] - 2 * products[one * MOVES + other] + products[other * MOVES + other]
    return max(squares / worlds - gap * gap, 0.0)


def estimated_lead(work: Workspace, one: int, other: int) -> float:
    """Estimates by how much one move is better than another, from the worlds that both were played in and from the
    prior."""
    preference = min(max(work.logit_gaps[other] - work.logit_gaps[one], -MOST_LOGIT_GAP), MOST_LOGIT_GAP) / LOGIT
    start = 0.0 if work.exhaustive else PRIOR_WEIGHT * preference * square_root(gap_variance(work, one, other))
    return (work.sums[one] - work.sums[other] + start) / work.tries[one]


def trails(work: Workspace, choice: int, leader: int) -> bool:
    """Says whether a move is unlikely to be usefully better than the leader."""
    worlds, gap = work.tries[leader], estimated_lead(work, leader, choice)
    mean = work.sums[leader] / worlds
    variance = max(work.products[leader * MOVES + leader] / worlds - mean * mean, 0.0)
    rare_case = variance / worlds  # allows for one that has not been met yet
    noise = (gap_variance(work, leader, choice) + rare_case) / worlds
    return gap >= 0 and gap * gap + NEGLIGIBLE * NEGLIGIBLE * variance >= CONFIDENCE * CONFIDENCE * noise


def is_spent(work: Workspace, choices: int, budget: int) -> bool:
    playouts = candidates = 0
    for choice in range(choices):
        playouts += work.tries[choice]
        candidates += work.running[choice]
    if work.exhaustive:
        return playouts >= budget
    return playouts >= budget or candidates == 1 or work.effort >= MOVES_A_PLAYOUT * budget


def race(work: Workspace, choices: int, budget: int) -> int:
    """Spends up to `budget` playouts. Ties go to the policy's favourite."""
    work.effort = work.queued = work.rejected = 0
    show_policy(work, work.job.seen, work.known_words, WORD_SLOTS)
    leader = pick_candidates(work, choices)
    while not (is_spent(work, choices, budget) or halted(work)):
        play_batch(work, choices)
        add_products(work, choices)
        for choice in range(choices):
            if work.running[choice] and estimated_lead(work, choice, leader) > 0:
                leader = choice
        if work.tries[leader] >= FEWEST_WORLDS and not work.exhaustive:
            for choice in range(choices):
                if work.running[choice] and choice != leader and trails(work, choice, leader):
                    work.running[choice] = 0
    return leader
