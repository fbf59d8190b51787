"""The race that `expert` runs.

The policy's best moves are played out in the same worlds, with the policy in every seat, and dropped as they fall
behind. A move that the policy likes less has to win by more.
"""

from simcards.engine.job import CHOOSERS, LANE, LEARNED
from simcards.engine.policy_state import POLICY_STATE
from simcards.search.inference import LOGIT, consult_policy, sample_likely, shortfall
from simcards.search.jitting import jitted
from simcards.search.playouts import count_playout
from simcards.search.raw import halted, next_luck, run_scalar, sample_from_afar, slots_at, square_root
from simcards.search.sampler import enter_world
from simcards.search.workspace import BATCH, MOVES, Workspace

RUNNERS = 4  # the most moves that start
CONFIDENCE = 2.0  # standard errors by which a move must trail to leave the race
NEGLIGIBLE = 0.004  # of a standard deviation of the outcome: a gain not worth more playouts
FIRST_LOOK = 2 * BATCH
HANDICAP = 1.5  # for each unit by which its logit trails, a move starts so many typical differences behind
MOST_SHORTFALL = 8 * LOGIT  # more counts as this
EFFORT_A_PLAYOUT = 16  # the budget is also spent once the policy has weighed so many moves for each playout of it


@jitted
def pick_runners(work: Workspace, choices: int) -> int:
    """Gives the policy's favourite."""
    for chooser in range(CHOOSERS):
        slots_at(work.lane)[LANE.choosers + chooser] = LEARNED
    sample_from_afar(work, 0)
    enter_world(work)
    consult_policy(work)
    for choice in range(choices):
        work.shortfalls[choice] = shortfall(work, work.moves[choice])
    favourite = 0
    for choice in range(choices):
        better = 0
        for other in range(choices):
            gap = work.shortfalls[choice] - work.shortfalls[other]
            better += gap > 0 or (gap == 0 and other < choice)
            work.products[choice * MOVES + other] = 0
        work.running[choice] = better < RUNNERS or work.exhaustive != 0
        favourite = choice if better == 0 else favourite
    return favourite


@jitted
def play_world(work: Workspace, choices: int) -> None:
    """Plays every running move out in a new world, with the same luck."""
    lane = slots_at(work.lane)
    sample_likely(work)
    lane[LANE.a], lane[LANE.b] = next_luck(work), next_luck(work)
    for choice in range(choices):
        if work.running[choice] and not halted(work):
            enter_world(work)
            lane[LANE.move] = work.moves[choice]
            run_scalar(work, work.step)
            run_scalar(work, work.play_out)
            work.fault, work.values[choice] = lane[LANE.fault], lane[LANE.value]
            count_playout(work, choice, lane[LANE.value], lane[LANE.points])
    for one in range(choices):
        for other in range(choices if work.running[one] else 0):
            work.products[one * MOVES + other] += work.values[one] * work.values[other] * work.running[other]


@jitted
def gap_variance(work: Workspace, one: int, other: int) -> float:
    worlds, products = work.tries[one], work.products
    gap = (work.sums[one] - work.sums[other]) / worlds
    squares = products[one * MOVES + one] - 2 * products[one * MOVES + other] + products[other * MOVES + other]
    return max(squares / worlds - gap * gap, 0.0)


@jitted
def advantage(work: Workspace, one: int, other: int) -> float:
    """By how much one move seems better than another, from the worlds that both were played in and from the policy."""
    liking = min(max(work.shortfalls[other] - work.shortfalls[one], -MOST_SHORTFALL), MOST_SHORTFALL) / LOGIT
    start = 0.0 if work.exhaustive else HANDICAP * liking * square_root(gap_variance(work, one, other))
    return (work.sums[one] - work.sums[other] + start) / work.tries[one]


@jitted
def trails(work: Workspace, choice: int, leader: int) -> bool:
    """Whether a move is unlikely to be usefully better than the leader."""
    worlds, gap = work.tries[leader], advantage(work, leader, choice)
    mean = work.sums[leader] / worlds
    variance = max(work.products[leader * MOVES + leader] / worlds - mean * mean, 0.0)
    rare_case = variance / worlds  # allows for one that has not been met yet
    noise = (gap_variance(work, leader, choice) + rare_case) / worlds
    return gap >= 0 and gap * gap + NEGLIGIBLE * NEGLIGIBLE * variance >= CONFIDENCE * CONFIDENCE * noise


@jitted
def is_spent(work: Workspace, choices: int, budget: int) -> bool:
    playouts = runners = 0
    for choice in range(choices):
        playouts += work.tries[choice]
        runners += work.running[choice]
    if work.exhaustive:
        return playouts >= budget
    return (
        playouts >= budget
        or runners == 1
        or slots_at(work.policy_state)[POLICY_STATE.effort] >= EFFORT_A_PLAYOUT * budget
    )


@jitted
def race(work: Workspace, choices: int, budget: int) -> int:
    """Spends up to `budget` playouts. Ties go to the policy's favourite."""
    slots_at(work.policy_state)[POLICY_STATE.effort] = 0
    leader = pick_runners(work, choices)
    while not (is_spent(work, choices, budget) or halted(work)):
        for _ in range(BATCH):
            play_world(work, choices)
        for choice in range(choices):
            if work.running[choice] and advantage(work, choice, leader) > 0:
                leader = choice
        if work.tries[leader] >= FIRST_LOOK and not work.exhaustive:
            for choice in range(choices):
                if work.running[choice] and choice != leader and trails(work, choice, leader):
                    work.running[choice] = 0
    return leader
