import simcards.plugin as sc
from simcards.rulebook.hearts import QUEEN_OF_SPADES, Hearts
from simcards.rulebook.tactics import Style, careful_card

DANGEROUS_SPADES = sc.cards("QS KS AS")

# Tuned in duels.
STYLE = Style(
    daring=6, fear_of_discards=13, fear_in_suit=30, riddance=4, dumping=23, shortness=3, keep_exits=4, flushing=6
)
POINT_COST = 4
MOON_ALARM = 18  # the points in one rival's tricks that make a trick worth taking
MOON_BREAKING = 15  # and what it is then worth


def cost(view: Hearts, cards: sc.Cards) -> int:
    return POINT_COST * view.penalty(cards)


@sc.bot(Hearts, "heuristic")
def heuristic(view: Hearts, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Ducks tricks that hold points, sheds QS and high cards when that is safe, and breaks up a rival's moon. It passes
    its top spades, and then its highest cards."""
    if view.choosing_what_to_pass:
        return sc.lowest(legal & DANGEROUS_SPADES) or sc.highest_rank(legal)
    scorers = sum(view.points[seat] > 0 for seat in view.seats)
    threat = scorers == 1 and view.points[view.turn] == 0 and max(view.points) >= MOON_ALARM
    return careful_card(view, hand, legal, MOON_BREAKING if threat else 0, cost, QUEEN_OF_SPADES, STYLE)
