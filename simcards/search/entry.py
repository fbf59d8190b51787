"""The functions by which the engine calls the searching bots. They are compiled once, for all games.

The deep searches are compiled apart, when they are first needed. The two halves call each other by address.
"""

from simcards.engine import job as codes
from simcards.engine.job import JOB, LANE
from simcards.model import rng
from simcards.model.decisions import Moves
from simcards.model.fields import MAX_SEATS
from simcards.search.expert import race
from simcards.search.information_set import gather_clues, gather_words, observe
from simcards.search.jitting import by_seat, call_at, jitted, lowest, set_at, set_in_lane, set_move, workspace_at
from simcards.search.monte_carlo import flat_search, tree_search
from simcards.search.replays import start_replays
from simcards.search.sampler import sample
from simcards.search.secrets import keep_secrets
from simcards.search.sets import count
from simcards.search.workspace import JUST_SAMPLE, Slots, Workspace

FIRST_KEY = 1 << 32  # where, in the stream of random play, the keys of the searches' own streams begin


@jitted
def list_moves(work: Workspace, legal: Moves) -> None:
    for choice in range(count(legal)):
        work.moves[choice] = lowest(legal)
        legal ^= lowest(legal)
        work.tries[choice] = work.sums[choice] = work.squares[choice] = 0
        work.points[choice] = work.point_squares[choice] = 0


@jitted
def begin(job: Slots, lane: Slots, game: Slots) -> Workspace:
    """Readies the workspace for a search of this position."""
    work = workspace_at(job[JOB.workspace])
    a, b, key = lane[LANE.a], lane[LANE.b], FIRST_KEY + 2 * lane[LANE.moves]
    work.a, work.b = rng.random_bits_at(a, b, key), rng.random_bits_at(a, b, key + 1)
    work.drawn = work.fault = 0
    bot = lane[LANE.chooser] & codes.BOT_BITS
    work.peeks = bot == codes.PEEK or lane[LANE.open_cards]
    for seat in range(MAX_SEATS):
        by_seat(work.lane, LANE.plays)[seat] = by_seat(lane, LANE.plays)[seat]
    observe(work, lane, game)
    list_moves(work, set_at(lane, LANE.legal))
    work.lane[LANE.observer] = work.observer
    for number in range(work.width):
        set_in_lane(work, LANE.observer, number, work.observer)
    work.job[JOB.plain] = bot != codes.EXPERT
    if work.replays and work.peeks:
        keep_secrets(work, game, lane)
    elif work.replays:
        start_replays(work, lane)
    return work


@jitted
def choose(work: Workspace, job: Slots, lane: Slots, game: Slots) -> int:
    """Runs the search, and gives the number of the chosen move among the legal ones."""
    bot = lane[LANE.chooser] & codes.BOT_BITS
    if bot == JUST_SAMPLE:
        sample(work, 0)
        return 0
    if bot == codes.EXPERT or bot == codes.ISMCTS:
        return call_at(work.deep_search, job, lane, game, 0)
    return flat_search(work, count(set_at(lane, LANE.legal)), lane[LANE.budget])


def search(job: Slots, lane: Slots, game: Slots) -> int:
    """Leaves in the lane the move of the searching bot that `lane.chooser` names."""
    work = begin(job, lane, game)
    choice = 0 if work.fault else choose(work, job, lane, game)
    lane[LANE.fault] = work.fault
    set_move(lane, 1, 0, work.moves[choice])
    return 0


def sample_world(work: Workspace, infer: int) -> int:
    sample(work, infer)
    return 0


def deep_search(job: Slots, lane: Slots, game: Slots) -> int:
    """Does what `choose` does, for the searches that play out one world at a time."""
    work, legal, budget = workspace_at(job[JOB.workspace]), set_at(lane, LANE.legal), lane[LANE.budget]
    if lane[LANE.chooser] & codes.BOT_BITS == codes.ISMCTS:
        return tree_search(work, legal, count(legal), budget)
    gather_words(work, lane)
    gather_clues(work, lane, game)
    return race(work, count(legal), budget)
