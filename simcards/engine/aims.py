"""What bots play for, in a deal and in a match."""

from simcards.engine.job import WHOLE_WIN, Job, Lane
from simcards.engine.totalling import win_share
from simcards.engine.watching import bots_view
from simcards.model.decisions import Seat, Seats
from simcards.model.game import Game
from simcards.model.roles import MATCH_DEALS, name_for
from simcards.model.sides import plain_aim, with_partners
from simcards.model.strategy import CERTAIN, ahead, ahead_of_both

# The lead that is kept 3 times in 4 is these fractions of the target and of the points still to go, and at least this.
TARGET_PART, TO_GO_PART, LEAST_SPREAD = 8, 4, 4
RANGE_PART = 16  # in a match of so many deals, it is this fraction of the score range for each deal to come


def aim(lane: Lane, game: Game, seat: Seat) -> int:
    own_aim = lane.definition.adviser("aim")
    return plain_aim(game, seat) if own_aim is None else own_aim(bots_view(game, False), seat)


def match_chance(job: Job, lane: Lane, game: Game, winners: Seats, seat: Seat) -> int:
    """A seat's chance of winning the match, out of CERTAIN, once the deal is settled."""
    if winners:
        return win_share(game, winners, seat, in_match=True) * (CERTAIN // WHOLE_WIN)
    outlook = lane.definition.adviser("outlook")
    if outlook is None:
        return plain_outlook(game, seat, safe_lead(job, game))
    return outlook(bots_view(game, False), seat)


def safe_lead(job: Job, game: Game) -> int:
    """The lead that is kept 3 times in 4. It shrinks as the end nears."""
    length = name_for(game.__class__, MATCH_DEALS)
    if length:
        deals_left = getattr(game, length) - game.deals
        return max((job.highest_score - job.lowest_score) * (1 + deals_left) // RANGE_PART, 1)
    return max(game.target // TARGET_PART + (game.target - max(game.totals)) // TO_GO_PART, LEAST_SPREAD)


def plain_outlook(game: Game, seat: Seat, spread: int) -> int:
    """The chance of finishing ahead of every rival side."""
    chance, counted = CERTAIN, with_partners(game, 1 << seat, in_match=True)
    for rival in game.seats:
        if not counted >> rival & 1:
            lead = game.totals[seat] - game.totals[rival]
            chance = ahead_of_both(chance, ahead(-lead if game.low_wins else lead, spread))
            counted |= with_partners(game, 1 << rival, in_match=True)
    return chance
