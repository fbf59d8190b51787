"""Asks the policy what it thinks, and so weighs worlds by how likely they make what the others have done.

The others may not play as the policy does. So a move that it dislikes only makes a world rarer, and never rules it out.
"""

from simcards.engine.job import GAME, JOB, LANE, PAGE_GAME, PAGE_MOVE, PAGE_PLAYS, PAGE_RECENT
from simcards.engine.policy_state import CHOICE, CHOICE_BYTES, LOGIT_BITS, POLICY_STATE, WEIGHED, WEIGHED_BYTES
from simcards.model.bits import shift_down
from simcards.model.strategy import CERTAIN
from simcards.search.jitting import jitted
from simcards.search.raw import halted, next_luck, run_scalar, sample_from_afar, slots_at
from simcards.search.workspace import Workspace

LOGIT = 1 << LOGIT_BITS
WORD_DOUBT, CARD_DOUBT = 2 * LOGIT, 6 * LOGIT  # a move whose logit trails the best by this is half as likely
LEAST_LIKELIHOOD = CERTAIN // 12  # of all of one seat's moves together
MOST_REJECTED = 200  # worlds in a row; the next is taken as it comes


@jitted
def consult_policy(work: Workspace) -> None:
    """Has it weigh the legal moves in the scalar game. It weighs none if there is no choice."""
    lane = slots_at(work.lane)
    slots_at(slots_at(work.policy_state)[POLICY_STATE.choice])[CHOICE.moves] = lane[LANE.moves] = 0
    run_scalar(work, work.suggest)


@jitted
def shortfall(work: Workspace, move: int) -> int:
    """By how much the logit of a move that was just weighed trails the best; 0 for any other move."""
    choice = slots_at(work.policy_state)[POLICY_STATE.choice]
    best, own, found = -(1 << 62), 0, False
    for number in range(slots_at(choice)[CHOICE.moves]):
        weighed = slots_at(choice + CHOICE_BYTES + WEIGHED_BYTES * number)
        best = max(best, weighed[WEIGHED.logit])
        if weighed[WEIGHED.move] == move:
            own, found = weighed[WEIGHED.logit], True
    return best - own if found else 0


@jitted
def likelihood_of(work: Workspace, address: int) -> int:
    """Of the move of one clue, out of CERTAIN. The cards played since go back into the hands of the latest world."""
    lane, job, clue = slots_at(work.lane), slots_at(work.job), slots_at(address)
    for number in range(work.filled):
        lane[LANE.world + work.filled_place[number]] = work.world[work.filled_place[number]]
    for seat in range(work.players):
        lane[LANE.world + seat] = work.world[seat] | clue[PAGE_PLAYS + seat]
    recent = lane[LANE.recent_in_view]
    job[JOB.seen], lane[LANE.recent_in_view] = address + 8 * PAGE_GAME, clue[PAGE_RECENT]
    run_scalar(work, work.enter)
    consult_policy(work)
    job[JOB.seen], lane[LANE.recent_in_view] = work.seen, recent
    for seat in range(work.players):
        lane[LANE.world + seat] = work.world[seat]
    job[JOB.failed_check] = lane[LANE.fault] = 0  # a past that is put together like this may break a plugin's rules
    doubt = CARD_DOUBT if clue[PAGE_GAME + GAME.decision] == work.play_code else WORD_DOUBT
    trailing = shortfall(work, clue[PAGE_MOVE]) / doubt
    return int(CERTAIN / (1 + trailing * trailing))


@jitted
def is_believed(work: Workspace) -> bool:
    """Accepts the latest world with a chance that is the product of the seats' likelihoods."""
    needed, overall = shift_down(next_luck(work), 1) % CERTAIN, CERTAIN
    for seat in range(work.players):
        work.likelihood[seat] = CERTAIN
    for number in range(work.clue_count):
        address = work.clues + 8 * (PAGE_GAME + work.game_slots) * number
        seat = slots_at(address)[PAGE_GAME + GAME.turn]
        before = work.likelihood[seat]
        if before > LEAST_LIKELIHOOD:
            work.likelihood[seat] = max(before * likelihood_of(work, address) // CERTAIN, LEAST_LIKELIHOOD)
            overall = overall * work.likelihood[seat] // before
            if overall <= needed:
                return False
    return True


@jitted
def sample_likely(work: Workspace) -> None:
    """A game's own `plausibility` takes the place of the policy's."""
    for _ in range(MOST_REJECTED):
        sample_from_afar(work, work.infers)
        if work.infers or work.peeks or halted(work) or is_believed(work):
            return
