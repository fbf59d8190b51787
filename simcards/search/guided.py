"""The lanes in which the policy plays for `expert`, each in a world of its own. There may be just one.

No result depends on their number: a lane that has nothing to do repeats the first.
"""

from simcards.engine.job import LANE
from simcards.engine.policy_state import CHOICE, CHOICE_BYTES, POLICY_STATE, SCORED_MOVE, SCORED_MOVE_BYTES
from simcards.model.decisions import Moves
from simcards.model.places import MAX_PLACES
from simcards.search.jitting import call_at, call_sample, jitted, set_at, slots_at, worlds_of
from simcards.search.secrets import copy_secrets, give_secrets
from simcards.search.workspace import LATEST, Address, Workspace


@jitted
def run_guided(work: Workspace, routine: Address) -> None:
    call_at(routine, work.job, work.guided_lane, work.guided_game, work.settings)


@jitted
def set_slot(work: Workspace, slot: int, lane: int, value: int) -> None:
    work.guided_lane[slot * work.guided_width + lane] = value


@jitted
def get_slot(work: Workspace, slot: int, lane: int) -> int:
    return work.guided_lane[slot * work.guided_width + lane]


@jitted
def sample_into(work: Workspace, world: int, infer: int) -> None:
    """Samples the world of this number in `work.worlds`."""
    call_sample(work, infer)
    for place in range(work.place_count):
        work.worlds[world * MAX_PLACES + place] = work.world[place]
    copy_secrets(work, LATEST, world)


@jitted
def copy_world(work: Workspace, source: int, target: int) -> None:
    for place in range(work.place_count):
        work.worlds[target * MAX_PLACES + place] = work.worlds[source * MAX_PLACES + place]
    copy_secrets(work, source, target)


@jitted
def load_worlds(work: Workspace, loaded: int) -> None:
    """Gives each lane the cards of its one of `work.lane_worlds`. Only the first so many lanes have work."""
    worlds = worlds_of(work.guided_lane, work.guided_width)
    for lane in range(work.guided_width):
        world = work.loaded_worlds[lane] = work.lane_worlds[lane if lane < loaded else 0]
        for place in range(work.place_count):
            worlds[place * work.guided_width + lane] = work.worlds[world * MAX_PLACES + place]
        set_slot(work, LANE.observer, lane, work.observer)


@jitted
def enter_worlds(work: Workspace) -> None:
    run_guided(work, work.guided_enter)
    for lane in range(work.guided_width):
        give_secrets(work, work.loaded_worlds[lane], work.guided_game, work.guided_lane, work.guided_width, lane)


@jitted
def consult_policy(work: Workspace) -> None:
    """Enters the worlds, and has the policy score the legal moves in each. It scores none where there is no choice."""
    for lane in range(work.guided_width):
        slots_at(work.policy_state[POLICY_STATE.choice + lane])[CHOICE.moves] = 0
        set_slot(work, LANE.moves, lane, 0)
    enter_worlds(work)
    run_guided(work, work.guided_next_move)


@jitted
def logit_gap(work: Workspace, lane: int, move: Moves) -> int:
    """Gives the amount by which the logit of a move that was just scored trails the best, and 0 for any other move."""
    choice = work.policy_state[POLICY_STATE.choice + lane]
    best, own, found = -(1 << 62), 0, False
    for number in range(slots_at(choice)[CHOICE.moves]):
        scored = slots_at(choice + CHOICE_BYTES + SCORED_MOVE_BYTES * number)
        best = max(best, scored[SCORED_MOVE.logit])
        if set_at(scored, SCORED_MOVE.move) == move:
            own, found = scored[SCORED_MOVE.logit], True
    return best - own if found else 0
