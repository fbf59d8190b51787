"""The race that `expert` runs: all moves are played out in the same worlds, and dropped as they fall behind."""

from simcards.engine.job import CHOOSERS, LANE
from simcards.search.playouts import count_playout, play_lanes
from simcards.search.raw import get_in_lane, halted, jitted, next_luck, set_in_lane
from simcards.search.sampler import sample
from simcards.search.workspace import BATCH, MOVES, Workspace

CONFIDENCE = 2.5  # standard errors by which a move must trail to leave the race
NEGLIGIBLE = 0.004  # of a standard deviation of the outcome: a gain not worth more playouts
FIRST_LOOK = 4 * BATCH


@jitted
def sample_batch(work: Workspace) -> None:
    for world in range(BATCH):
        sample(work, work.infers)
        for number in range(work.filled):
            work.worlds[number * BATCH + world] = work.world[work.filled_place[number]]
        work.streams[2 * world] = next_luck(work)
        work.streams[2 * world + 1] = next_luck(work)


@jitted
def play_worlds(work: Workspace, choices: int, first: int) -> None:
    """Plays every running move out in as many of the batch's worlds as there are lanes, with the same luck."""
    for lane in range(work.width):
        world = first + lane
        for number in range(work.filled):
            set_in_lane(work, LANE.world + work.filled_place[number], lane, work.worlds[number * BATCH + world])
        set_in_lane(work, LANE.a, lane, work.streams[2 * world])
        set_in_lane(work, LANE.b, lane, work.streams[2 * world + 1])
    for choice in range(choices):
        if work.running[choice] and not halted(work):
            for lane in range(work.width):
                set_in_lane(work, LANE.move, lane, work.moves[choice])
            play_lanes(work)
            for lane in range(work.width):
                value = get_in_lane(work, LANE.value, lane)
                work.values[choice * BATCH + first + lane] = value
                count_playout(work, choice, value, get_in_lane(work, LANE.points, lane))


@jitted
def add_products(work: Workspace, choices: int) -> None:
    for one in range(choices):
        for other in range(choices):
            if work.running[one] and work.running[other]:
                for world in range(BATCH):
                    product = work.values[one * BATCH + world] * work.values[other * BATCH + world]
                    work.products[one * MOVES + other] += product


@jitted
def trails(work: Workspace, choice: int, leader: int) -> bool:
    """Whether, on the worlds that both were played in, a move is very unlikely to be usefully better than the
    leader."""
    worlds, leader_squares = work.tries[leader], work.products[leader * MOVES + leader]
    mean, gap = work.sums[leader] / worlds, (work.sums[leader] - work.sums[choice]) / worlds
    variance = max(leader_squares / worlds - mean * mean, 0.0)
    gap_squares = leader_squares - 2 * work.products[leader * MOVES + choice] + work.products[choice * MOVES + choice]
    gap_variance = gap_squares / worlds - gap * gap
    rare_case = variance / worlds  # allows for one that has not been met yet
    noise = (gap_variance + rare_case) / worlds
    return gap * gap + NEGLIGIBLE * NEGLIGIBLE * variance >= CONFIDENCE * CONFIDENCE * noise


@jitted
def line_up(work: Workspace, choices: int) -> None:
    for chooser in range(CHOOSERS):
        for lane in range(work.width):
            set_in_lane(work, LANE.choosers + chooser, lane, work.guide)
    for one in range(choices):
        work.running[one] = 1
        for other in range(choices):
            work.products[one * MOVES + other] = 0


@jitted
def race(work: Workspace, choices: int, budget: int, favourite: int) -> int:
    """Spends up to `budget` guided playouts. Ties go to the `favourite`."""
    line_up(work, choices)
    leader, runners = favourite, choices
    while budget > 0 and (runners > 1 or work.exhaustive) and not halted(work):
        sample_batch(work)
        for block in range(BATCH // work.width):
            play_worlds(work, choices, block * work.width)
        add_products(work, choices)
        budget -= runners * BATCH
        for choice in range(choices):
            if work.running[choice] and work.sums[choice] > work.sums[leader]:
                leader = choice
        if work.tries[leader] >= FIRST_LOOK and not work.exhaustive:
            for choice in range(choices):
                if work.running[choice] and choice != leader and trails(work, choice, leader):
                    work.running[choice] = 0
                    runners -= 1
    return leader
