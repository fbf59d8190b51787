"""How a match of Gooseberry Fool stands, for the bots. Totals and tricks are given as own, left and right."""

import simcards.plugin as sc
from simcards.plugin import CERTAIN
from simcards.rulebook.gooseberry import Gooseberry

TRICKS = 11

# Rough estimates, from the usual bonus of 10 and an even share of the other 33 points.
GOOD_SCORE = 24  # in a deal: that share, the bonus, and a trick or two more
SPREAD = 18  # the lead that is kept 3 times in 4, with one deal to go: the bonus, and the eight points of a few tricks


def match_chance(view: Gooseberry, own: int, left: int, right: int) -> int:
    """The chance, out of CERTAIN, of winning a match from these totals."""
    to_go = view.target - max(own, left, right)
    if to_go <= 0:
        winners = view.winners_with((own, left, right))
        return (winners & 1) * CERTAIN // sc.count(winners)
    spread = SPREAD + to_go // 4
    if view.winner == "middle":
        over_left, over_right = sc.ahead(own - left, spread), sc.ahead(own - right, spread)
        return (over_left * (CERTAIN - over_right) + over_right * (CERTAIN - over_left)) // CERTAIN
    line = view.target - max(to_go, GOOD_SCORE)  # who stands above it may well cross with the leader
    me, one, two = sc.ahead(own - line, spread), sc.ahead(left - line, spread), sc.ahead(right - line, spread)
    alone, outlasting = me * (CERTAIN - one) * (CERTAIN - two), (CERTAIN - me) * one * two
    all_or_none = me * one * two + (CERTAIN - me) * (CERTAIN - one) * (CERTAIN - two)
    return (alone + outlasting + all_or_none // 3) // (CERTAIN * CERTAIN)


@sc.adviser(Gooseberry, "outlook")
def outlook(view: Gooseberry, seat: sc.Seat) -> int:
    return match_chance(view, view.totals[seat], view.totals[view.left(seat)], view.totals[view.right(seat)])


def chance_after_deal(view: Gooseberry, own: int, left: int, right: int) -> int:
    """The `match_chance` of the seat to move, if the deal ends with these tricks."""
    me = view.turn
    return match_chance(
        view,
        view.totals[me] + view.score_of(own, left, right),
        view.totals[view.left(me)] + view.score_of(left, right, own),
        view.totals[view.right(me)] + view.score_of(right, own, left),
    )


def ending_worth(view: Gooseberry, own: int, left: int, right: int) -> int:
    """The match's prospects from these tricks, summed over three uneven ways in which the rest might fall."""
    rest = TRICKS - own - left - right
    least = rest // 4
    most = min(rest // 2 + 1, rest - least)
    shares = (most, least, rest - most - least)
    worth = 0
    for way in range(3):
        worth += chance_after_deal(view, own + shares[way], left + shares[(way + 1) % 3], right + shares[(way + 2) % 3])
    return worth
