"""Where the engine meets the searching bots. It is compiled once, for all games.

The deep searches are compiled apart, when they are first needed. The two halves call each other by address.
"""

from simcards.engine import job as codes
from simcards.engine.job import JOB, LANE
from simcards.model import rng
from simcards.model.bits import lowest
from simcards.model.fields import MAX_SEATS
from simcards.search.jitting import jitted
from simcards.search.looking import gather_clues, look
from simcards.search.playouts import flat_search
from simcards.search.race import race
from simcards.search.raw import address_of, call_at, count, set_in_lane, slots_at, workspace_at
from simcards.search.sampler import sample
from simcards.search.tree import tree_search
from simcards.search.workspace import JUST_SAMPLE, Slots, Workspace

FIRST_KEY = 1 << 32  # where, in the stream of random play, the keys of the searches' own streams begin


@jitted
def list_moves(work: Workspace, legal: int) -> None:
    for choice in range(count(legal)):
        work.moves[choice] = lowest(legal)
        legal ^= lowest(legal)
        work.tries[choice] = work.sums[choice] = work.squares[choice] = 0
        work.points[choice] = work.point_squares[choice] = 0


@jitted
def begin(job: Slots, lane: Slots, game: Slots) -> Workspace:
    work = workspace_at(job[JOB.workspace])
    a, b, key = lane[LANE.a], lane[LANE.b], FIRST_KEY + 2 * lane[LANE.moves]
    work.a, work.b, work.drawn, work.fault = rng.luck_at(a, b, key), rng.luck_at(a, b, key + 1), 0, 0
    bot = lane[LANE.chooser] & codes.BOT_BITS
    work.peeks = bot == codes.PEEK or lane[LANE.open_cards]
    for seat in range(MAX_SEATS):
        slots_at(work.lane)[LANE.plays + seat] = lane[LANE.plays + seat]
    slots_at(work.lane)[LANE.recent_in_view] = lane[LANE.recent]
    look(work, lane, game)
    list_moves(work, lane[LANE.legal])
    slots_at(work.lane)[LANE.asker] = work.asker
    for number in range(work.width):
        set_in_lane(work, LANE.asker, number, work.asker)
    slots_at(work.job)[JOB.plain] = bot != codes.EXPERT
    return work


@jitted
def choose(work: Workspace, job: Slots, lane: Slots, game: Slots) -> int:
    """The number of the chosen move among the legal ones."""
    bot = lane[LANE.chooser] & codes.BOT_BITS
    if bot == JUST_SAMPLE:
        sample(work, 0)
        return 0
    if bot == codes.EXPERT or bot == codes.ISMCTS:
        return call_at(work.deep_search, address_of(job), address_of(lane), address_of(game), 0)
    return flat_search(work, count(lane[LANE.legal]), lane[LANE.budget])


def search(job: Slots, lane: Slots, game: Slots) -> int:
    """Leaves in the lane the move of the searching bot that `lane.chooser` names."""
    work = begin(job, lane, game)
    choice = 0 if work.fault else choose(work, job, lane, game)
    lane[LANE.fault], lane[LANE.move] = work.fault, work.moves[choice]
    return 0


def sample_world(work: Workspace, infer: int) -> int:
    sample(work, infer)
    return 0


def deep_search(job: Slots, lane: Slots, game: Slots) -> int:
    """As `choose`."""
    work, legal, budget = workspace_at(job[JOB.workspace]), lane[LANE.legal], lane[LANE.budget]
    if lane[LANE.chooser] & codes.BOT_BITS == codes.ISMCTS:
        return tree_search(work, legal, count(legal), budget)
    gather_clues(work, lane, game)
    return race(work, count(legal), budget)
