"""The search of `expert`: policy rollouts, spent by a racing algorithm, in worlds that are weighed by inference.

The policy's best moves are played out with the policy in every seat, as in Tesauro and Galperin's rollouts (1996). All
moves get the same worlds and the same random bits (common random numbers), and a move is dropped once it trails the
leader. That is a race (Maron and Moore, 1993), with a normal bound on paired differences in place of Hoeffding's, and
with the policy's logits as a prior: a move that the policy likes less has to win by more.

Worlds are drawn by rejection sampling, in proportion to how likely the policy finds the others' moves in them, as in
policy-based inference (Rebstock and others, 2019). The others may not play as the policy does, so the likelihood has a
heavy tail and a floor in place of the softmax, and never rules a world out.
"""

from simcards.engine.job import (
    CHOOSERS,
    GAME,
    JOB,
    LANE,
    LEARNED,
    SNAPSHOT_GAME,
    SNAPSHOT_MOVE,
    SNAPSHOT_PLAYS,
    SNAPSHOT_RECENT,
)
from simcards.engine.policy_state import CHOICE, CHOICE_BYTES, LOGIT_BITS, POLICY_STATE, SCORED_MOVE, SCORED_MOVE_BYTES
from simcards.model.bits import shift_down
from simcards.model.strategy import CERTAIN
from simcards.search.jitting import call_sample, halted, jitted, next_random_bits, run_scalar, slots_at, square_root
from simcards.search.monte_carlo import count_playout
from simcards.search.sampler import enter_world
from simcards.search.workspace import BATCH, MOVES, Workspace

LOGIT = 1 << LOGIT_BITS
WORD_HALF_WIDTH, CARD_HALF_WIDTH = 2 * LOGIT, 6 * LOGIT  # a move whose logit trails the best by this is half as likely
LEAST_LIKELIHOOD = CERTAIN // 12  # of all of one seat's moves together
MOST_REJECTED = 200  # worlds in a row; the next is taken as it comes


@jitted
def consult_policy(work: Workspace) -> None:
    """Has the policy score the legal moves in the scalar game. It scores none if there is no choice."""
    lane = work.lane
    slots_at(work.policy_state[POLICY_STATE.choice])[CHOICE.moves] = lane[LANE.moves] = 0
    run_scalar(work, work.next_move)


@jitted
def logit_gap(work: Workspace, move: int) -> int:
    """Gives the amount by which the logit of a move that was just scored trails the best, and 0 for any other move."""
    choice = work.policy_state[POLICY_STATE.choice]
    best, own, found = -(1 << 62), 0, False
    for number in range(slots_at(choice)[CHOICE.moves]):
        scored = slots_at(choice + CHOICE_BYTES + SCORED_MOVE_BYTES * number)
        best = max(best, scored[SCORED_MOVE.logit])
        if scored[SCORED_MOVE.move] == move:
            own, found = scored[SCORED_MOVE.logit], True
    return best - own if found else 0


@jitted
def likelihood_of(work: Workspace, address: int) -> int:
    """Gives the likelihood of one clue's move, out of CERTAIN. The cards played since go back into the hands of the
    latest world."""
    lane, job, clue = work.lane, work.job, slots_at(address)
    for number in range(work.filled):
        lane[LANE.world + work.filled_place[number]] = work.world[work.filled_place[number]]
    for seat in range(work.players):
        lane[LANE.world + seat] = work.world[seat] | clue[SNAPSHOT_PLAYS + seat]
    seen, recent = job[JOB.seen], lane[LANE.recent_in_view]
    job[JOB.seen], lane[LANE.recent_in_view] = address + 8 * SNAPSHOT_GAME, clue[SNAPSHOT_RECENT]
    run_scalar(work, work.enter)
    consult_policy(work)
    job[JOB.seen], lane[LANE.recent_in_view] = seen, recent
    for seat in range(work.players):
        lane[LANE.world + seat] = work.world[seat]
    job[JOB.failed_check] = lane[LANE.fault] = 0  # a past that is put together like this may break a plugin's rules
    half_width = CARD_HALF_WIDTH if clue[SNAPSHOT_GAME + GAME.decision] == work.play_code else WORD_HALF_WIDTH
    trailing = logit_gap(work, clue[SNAPSHOT_MOVE]) / half_width
    return int(CERTAIN / (1 + trailing * trailing))


@jitted
def is_accepted(work: Workspace) -> bool:
    """Accepts the latest world with a chance that is the product of the seats' likelihoods."""
    needed, overall = shift_down(next_random_bits(work), 1) % CERTAIN, CERTAIN
    for seat in range(work.players):
        work.likelihood[seat] = CERTAIN
    for number in range(work.clue_count):
        address = work.clues + 8 * (SNAPSHOT_GAME + work.game_slots) * number
        seat = slots_at(address)[SNAPSHOT_GAME + GAME.turn]
        before = work.likelihood[seat]
        if before > LEAST_LIKELIHOOD:
            work.likelihood[seat] = max(before * likelihood_of(work, address) // CERTAIN, LEAST_LIKELIHOOD)
            overall = overall * work.likelihood[seat] // before
            if overall <= needed:
                return False
    return True


@jitted
def sample_likely(work: Workspace) -> None:
    """Samples a world by rejection. A game's own `plausibility` takes the place of the policy's likelihood."""
    for _ in range(MOST_REJECTED):
        call_sample(work, work.infers)
        if work.infers or work.peeks or halted(work) or is_accepted(work):
            return


# The race.

MOST_CANDIDATES = 4  # the most moves that start
CONFIDENCE = 2.0  # standard errors by which a move must trail to leave the race
NEGLIGIBLE = 0.004  # of a standard deviation of the outcome: a gain not worth more playouts
FEWEST_WORLDS = 2 * BATCH
PRIOR_WEIGHT = 1.5  # for each unit by which its logit trails, a move starts so many typical differences behind
MOST_LOGIT_GAP = 8 * LOGIT  # more counts as this
EFFORT_A_PLAYOUT = 16  # the budget is also spent once the policy has scored so many moves for each playout of it


@jitted
def pick_candidates(work: Workspace, choices: int) -> int:
    """Starts the policy's best moves in the race, and gives its favourite."""
    for chooser in range(CHOOSERS):
        work.lane[LANE.choosers + chooser] = LEARNED
    call_sample(work, 0)
    enter_world(work)
    consult_policy(work)
    for choice in range(choices):
        work.logit_gaps[choice] = logit_gap(work, work.moves[choice])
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


@jitted
def play_world(work: Workspace, choices: int) -> None:
    """Plays every running move out in a new world, with the same random bits."""
    lane = work.lane
    sample_likely(work)
    lane[LANE.a], lane[LANE.b] = next_random_bits(work), next_random_bits(work)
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
    """Gives the variance of the difference between two moves' values in one world."""
    worlds, products = work.tries[one], work.products
    gap = (work.sums[one] - work.sums[other]) / worlds
    squares = products[one * MOVES + one] - 2 * products[one * MOVES + other] + products[other * MOVES + other]
    return max(squares / worlds - gap * gap, 0.0)


@jitted
def estimated_lead(work: Workspace, one: int, other: int) -> float:
    """Estimates by how much one move is better than another, from the worlds that both were played in and from the
    prior."""
    preference = min(max(work.logit_gaps[other] - work.logit_gaps[one], -MOST_LOGIT_GAP), MOST_LOGIT_GAP) / LOGIT
    start = 0.0 if work.exhaustive else PRIOR_WEIGHT * preference * square_root(gap_variance(work, one, other))
    return (work.sums[one] - work.sums[other] + start) / work.tries[one]


@jitted
def trails(work: Workspace, choice: int, leader: int) -> bool:
    """Says whether a move is unlikely to be usefully better than the leader."""
    worlds, gap = work.tries[leader], estimated_lead(work, leader, choice)
    mean = work.sums[leader] / worlds
    variance = max(work.products[leader * MOVES + leader] / worlds - mean * mean, 0.0)
    rare_case = variance / worlds  # allows for one that has not been met yet
    noise = (gap_variance(work, leader, choice) + rare_case) / worlds
    return gap >= 0 and gap * gap + NEGLIGIBLE * NEGLIGIBLE * variance >= CONFIDENCE * CONFIDENCE * noise


@jitted
def is_spent(work: Workspace, choices: int, budget: int) -> bool:
    playouts = candidates = 0
    for choice in range(choices):
        playouts += work.tries[choice]
        candidates += work.running[choice]
    if work.exhaustive:
        return playouts >= budget
    return playouts >= budget or candidates == 1 or work.policy_state[POLICY_STATE.effort] >= EFFORT_A_PLAYOUT * budget


@jitted
def race(work: Workspace, choices: int, budget: int) -> int:
    """Spends up to `budget` playouts. Ties go to the policy's favourite."""
    work.policy_state[POLICY_STATE.effort] = 0
    leader = pick_candidates(work, choices)
    while not (is_spent(work, choices, budget) or halted(work)):
        for _ in range(BATCH):
            play_world(work, choices)
        for choice in range(choices):
            if work.running[choice] and estimated_lead(work, choice, leader) > 0:
                leader = choice
        if work.tries[leader] >= FEWEST_WORLDS and not work.exhaustive:
            for choice in range(choices):
                if work.running[choice] and choice != leader and trails(work, choice, leader):
                    work.running[choice] = 0
    return leader
