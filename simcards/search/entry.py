"""The functions by which the engine calls the searching bots. They are compiled once, for all games.

The deep searches are compiled apart, when they are first needed. The two halves call each other by address.
"""

from simcards.engine import job as codes
from simcards.engine.job import LANE, Job, Lane
from simcards.model import rng
from simcards.model.decisions import Moves
from simcards.model.game import Game
from simcards.search.expert import race
from simcards.search.information_set import gather_clues, gather_words, observe
from simcards.search.jitting import call_at, lowest, pointer_to, set_in_lane
from simcards.search.monte_carlo import flat_search, tree_search
from simcards.search.replays import start_replays
from simcards.search.sampler import sample
from simcards.search.secrets import keep_secrets
from simcards.search.sets import count
from simcards.search.workspace import JUST_SAMPLE, Workspace

FIRST_KEY = 1 << 32  # where, in the stream of random play, the keys of the searches' own streams begin

workspace_at = pointer_to(Workspace)


def list_moves(work: Workspace, legal: Moves) -> None:
    for choice in range(count(legal)):
        work.moves[choice] = lowest(legal)
        legal ^= lowest(legal)
        work.tries[choice] = work.sums[choice] = work.squares[choice] = 0
        work.points[choice] = work.point_squares[choice] = 0


def begin(work: Workspace, lane: Lane, game: Game) -> None:
    """Readies the workspace for a search of this position."""
    key = FIRST_KEY + 2 * lane.moves
    work.a, work.b = rng.random_bits_at(lane.a, lane.b, key), rng.random_bits_at(lane.a, lane.b, key + 1)
    work.drawn = work.fault = 0
    work.peeks = work.bot == codes.PEEK or lane.open_cards
    for seat in range(work.players):
        work.lane.plays[seat] = lane.plays[seat]
    observe(work, lane, game)
    list_moves(work, lane.legal)
    work.lane.observer = work.observer
    for number in range(work.width):
        set_in_lane(work, LANE.observer, number, work.observer)
    if work.replays and work.peeks:
        keep_secrets(work, game, lane)
    elif work.replays:
        start_replays(work, lane)


def choose(work: Workspace, lane: Lane, game: Game) -> int:
    """Runs the search, and gives the number of the chosen move among the legal ones."""
    if work.bot == JUST_SAMPLE:
        sample(work, 0)
        return 0
    if work.deep_search:
        return call_at(work.deep_search, work, lane, game, 0)
    return flat_search(work, count(lane.legal), lane.budget)


def search(job: Job, lane: Lane, game: Game) -> int:
    """Leaves in the lane the move of the search whose workspace it names."""
    work = workspace_at(lane.workspace)
    begin(work, lane, game)
    choice = 0 if work.fault else choose(work, lane, game)
    lane.fault, lane.move = work.fault, work.moves[choice]
    return 0


def sample_world(work: Workspace, infer: int) -> int:
    sample(work, infer)
    return 0


def deep_search(work: Workspace, lane: Lane, game: Game) -> int:
    """Does what `choose` does, for the searches that are not flat."""
    if work.bot == codes.ISMCTS:
        return tree_search(work, lane.legal, count(lane.legal), lane.budget)
    gather_words(work, lane)
    gather_clues(work, lane, game)
    return race(work, count(lane.legal), lane.budget)
