"""Flat Monte Carlo, which `mc` and `peek` run. Many worlds are played out at once, in lanes."""

from simcards.engine.job import LANE
from simcards.search.jitting import jitted
from simcards.search.raw import get_in_lane, halted, next_luck, random_below, run_wide, slots_at
from simcards.search.sampler import sample
from simcards.search.workspace import Workspace


@jitted
def count_playout(work: Workspace, choice: int, value: int, points: int) -> None:
    work.tries[choice] += 1
    work.sums[choice] += value
    work.squares[choice] += value * value
    work.points[choice] += points
    work.point_squares[choice] += points * points


@jitted
def play_lanes(work: Workspace) -> None:
    """In each lane, enters the world, makes the move, and plays on to the end."""
    run_wide(work, work.wide_enter)
    run_wide(work, work.wide_step)
    run_wide(work, work.wide_play_out)
    for lane in range(work.width):
        work.fault = max(work.fault, get_in_lane(work, LANE.fault, lane))


@jitted
def load_lane(work: Workspace, lane: int, choice: int, a: int, b: int) -> None:
    """Gives a lane the latest world, a move to make in it, and a stream of luck."""
    slots, width = slots_at(work.wide_lane), work.width  # read once, which `set_in_lane` cannot do
    for number in range(work.filled):
        place = work.filled_place[number]
        slots[(LANE.world + place) * width + lane] = work.world[place]
    slots[LANE.move * width + lane] = work.moves[choice]
    slots[LANE.a * width + lane], slots[LANE.b * width + lane] = a, b
    work.lane_moves[lane] = choice


@jitted
def play_loaded_lanes(work: Workspace, loaded: int) -> None:
    for lane in range(loaded, work.width):  # every lane must have something sound to play
        load_lane(work, lane, 0, 0, 0)
    play_lanes(work)
    for lane in range(loaded):
        value, points = get_in_lane(work, LANE.value, lane), get_in_lane(work, LANE.points, lane)
        count_playout(work, work.lane_moves[lane], value, points)


@jitted
def best_total(work: Workspace, choices: int) -> int:
    """The move with the best total; of equals, any."""
    chosen, equals = 0, 1
    for choice in range(1, choices):
        if work.sums[choice] > work.sums[chosen]:
            chosen, equals = choice, 1
        elif work.sums[choice] == work.sums[chosen]:
            equals += 1
            if random_below(work, equals) == 0:
                chosen = choice
    return chosen


@jitted
def flat_search(work: Workspace, choices: int, worlds: int) -> int:
    """Plays each move out once in each of so many worlds."""
    loaded, to_load = 0, worlds * choices
    for _ in range(worlds):
        sample(work, 0)
        for choice in range(choices):
            load_lane(work, loaded, choice, next_luck(work), next_luck(work))
            loaded += 1
            to_load -= 1
            if loaded == work.width or to_load == 0:
                if halted(work):
                    return 0
                play_loaded_lanes(work, loaded)
                loaded = 0
    return best_total(work, choices)
