"""Has the policy of `expert` play in the wide kernel's lanes, each in a world of its own. There may be just one.

No result depends on their number: a lane that has nothing to do repeats the first.
"""

from simcards.engine.job import LANE
from simcards.engine.policy_state import CHOICE_BYTES, SCORED_MOVE_BYTES, Choice, ScoredMove
from simcards.model.decisions import Moves
from simcards.model.places import MAX_PLACES
from simcards.search.jitting import call_sample, pointer_to, run_wide, set_in_lane, wide_worlds
from simcards.search.monte_carlo import enter_worlds
from simcards.search.secrets import copy_secrets
from simcards.search.workspace import LATEST, Workspace

choice_at, scored_move_at = pointer_to(Choice), pointer_to(ScoredMove)


def sample_into(work: Workspace, world: int, infer: int) -> None:
    """Samples the world of this number in `work.worlds`."""
    call_sample(work, infer)
    for place in range(work.place_count):
        work.worlds[world * MAX_PLACES + place] = work.world[place]
    copy_secrets(work, LATEST, world)


def copy_world(work: Workspace, source: int, target: int) -> None:
    for place in range(work.place_count):
        work.worlds[target * MAX_PLACES + place] = work.worlds[source * MAX_PLACES + place]
    copy_secrets(work, source, target)


def load_worlds(work: Workspace, loaded: int) -> None:
    """Gives each lane the cards of its one of `work.lane_worlds`. Only the first so many lanes have work."""
    for lane in range(work.width):
        world = work.loaded_worlds[lane] = work.lane_worlds[lane if lane < loaded else 0]
        for place in range(work.place_count):
            wide_worlds(work)[place * work.width + lane] = work.worlds[world * MAX_PLACES + place]


def consult_policy(work: Workspace) -> None:
    """Enters the worlds, and has the policy score the legal moves in each. It scores none where there is no choice."""
    for lane in range(work.width):
        choice_at(work.policy_state.choice[lane]).moves = 0
        set_in_lane(work, LANE.moves, lane, 0)
    enter_worlds(work)
    run_wide(work, work.wide_next_move)


def logit_gap(work: Workspace, lane: int, move: Moves) -> int:
    """Gives the amount by which the logit of a move that was just scored trails the best, and 0 for any other move."""
    choice = work.policy_state.choice[lane]
    best, own, found = -(1 << 62), 0, False
    for number in range(choice_at(choice).moves):
        scored = scored_move_at(choice + CHOICE_BYTES + SCORED_MOVE_BYTES * number)
        best = max(best, scored.logit)
        if scored.move == move:
            own, found = scored.logit, True
    return best - own if found else 0
