from typing import NamedTuple

import simcards.plugin as sc
from simcards.rulebook.hearts import QUEEN_OF_SPADES, Hearts
from simcards.rulebook.tactics import Style, careful_card

DANGEROUS_SPADES = sc.cards("QS KS AS")
POINT_COST = 4  # a trick's worth is measured against it


class Weights(NamedTuple):
    style: Style
    moon_alarm: int  # the points in one rival's tricks that make a trick worth taking
    moon_breaking: int  # and what it is then worth


# Made by `python benchmarks/tune.py hearts`.
WEIGHTS = Weights(
    style=Style(
        daring=4, fear_of_discards=13, fear_in_suit=33, riddance=3, dumping=15, shortness=4, keep_exits=4, flushing=6
    ),
    moon_alarm=17,
    moon_breaking=8,
)


def cost(view: Hearts, cards: sc.Cards) -> int:
    return POINT_COST * view.penalty(cards)


def choose(view: Hearts, hand: sc.Cards, legal: sc.Moves, weights: Weights) -> sc.Moves:
    if view.choosing_what_to_pass:
        return sc.lowest(legal & DANGEROUS_SPADES) or sc.highest_rank(legal)
    scorers = sum(view.points[seat] > 0 for seat in view.seats)
    threat = scorers == 1 and view.points[view.turn] == 0 and max(view.points) >= weights.moon_alarm
    return careful_card(view, hand, legal, weights.moon_breaking if threat else 0, cost, QUEEN_OF_SPADES, weights.style)


@sc.bot(Hearts, "heuristic")
def heuristic(view: Hearts, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Ducks tricks that hold points, sheds QS and high cards when that is safe, and breaks up a rival's moon. It passes
    its top spades, and then its highest cards."""
    return choose(view, hand, legal, WEIGHTS)
