"""The functions by which the engine calls the searching bots. They are compiled once, for all games.

The deep searches are compiled apart, when they are first needed. The two halves call each other by address.
"""

from simcards.engine import job as codes
from simcards.engine.job import GAME, JOB, LANE
from simcards.model import rng
from simcards.model.bits import lowest
from simcards.model.fields import MAX_SEATS
from simcards.search.expert import race
from simcards.search.information_set import gather_clues, gather_words, observe
from simcards.search.jitting import call_at, count, halted, jitted, set_in_lane, slots_at, workspace_at
from simcards.search.monte_carlo import flat_search, tree_search
from simcards.search.sampler import sample
from simcards.search.workspace import (
    FIRST_SLOT,
    JUST_SAMPLE,
    LOST_SECRET,
    SEALED_BY,
    SECRET_SLOTS,
    STOP_SLOT,
    Slots,
    Workspace,
)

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
    """Readies the workspace for a search of this position."""
    work = workspace_at(job[JOB.workspace])
    a, b, key = lane[LANE.a], lane[LANE.b], FIRST_KEY + 2 * lane[LANE.moves]
    work.a, work.b = rng.random_bits_at(a, b, key), rng.random_bits_at(a, b, key + 1)
    work.drawn = work.fault = 0
    bot = lane[LANE.chooser] & codes.BOT_BITS
    work.peeks = bot == codes.PEEK or lane[LANE.open_cards]
    for seat in range(MAX_SEATS):
        work.lane[LANE.plays + seat] = lane[LANE.plays + seat]
    observe(work, lane, game)
    list_moves(work, lane[LANE.legal])
    work.lane[LANE.observer] = work.observer
    for number in range(work.width):
        set_in_lane(work, LANE.observer, number, work.observer)
    work.job[JOB.plain] = bot != codes.EXPERT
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
    return flat_search(work, count(lane[LANE.legal]), lane[LANE.budget])


@jitted
def show_secrets(work: Workspace, game: Slots) -> None:
    """Gives the worlds the true secret fields, but for sealed moves that are still being made. A field that happens
    to be 0 gets another of its values, since a search must not rest on that either."""
    for number in range(work.secret_count):
        secret = slots_at(work.secrets + 8 * SECRET_SLOTS * number)
        if secret[SEALED_BY] != game[GAME.decision]:
            held = 0
            for slot in range(secret[FIRST_SLOT], secret[STOP_SLOT]):
                held |= game[slot]
            for slot in range(secret[FIRST_SLOT], secret[STOP_SLOT]):
                work.seen[slot] = game[slot] if held else work.secret_examples[slot]


@jitted
def run_search(job: Slots, lane: Slots, game: Slots, with_secrets: bool) -> int:
    """Leaves the chosen move in the lane, and gives a hash of all that the search found."""
    work = begin(job, lane, game)
    if with_secrets:
        show_secrets(work, game)
    choice = 0 if work.fault else choose(work, job, lane, game)
    lane[LANE.fault], lane[LANE.move] = work.fault, work.moves[choice]
    found = work.fault
    for choice in range(count(lane[LANE.legal])):
        found = rng.random_bits_at(found, 0, work.sums[choice])
        found = rng.random_bits_at(found, 0, work.points[choice])
    return found


def search(job: Slots, lane: Slots, game: Slots) -> int:
    """Leaves in the lane the move of the searching bot that `lane.chooser` names.

    A world has 0 in a plugin's own secret fields. So where there are any, the same search is run again with them, and
    fails unless it finds exactly the same.
    """
    work, found = workspace_at(job[JOB.workspace]), run_search(job, lane, game, False)
    needs_check = work.secret_count and lane[LANE.chooser] & codes.BOT_BITS != JUST_SAMPLE and not halted(work)
    if needs_check and run_search(job, lane, game, True) != found:
        work.job[JOB.failed_check], lane[LANE.fault] = LOST_SECRET, codes.NO_WORLD
    return 0


def sample_world(work: Workspace, infer: int) -> int:
    sample(work, infer)
    return 0


def deep_search(job: Slots, lane: Slots, game: Slots) -> int:
    """Does what `choose` does, for the searches that play out one world at a time."""
    work, legal, budget = workspace_at(job[JOB.workspace]), lane[LANE.legal], lane[LANE.budget]
    if lane[LANE.chooser] & codes.BOT_BITS == codes.ISMCTS:
        return tree_search(work, legal, count(legal), budget)
    gather_words(work, lane)
    gather_clues(work, lane, game)
    return race(work, count(legal), budget)
