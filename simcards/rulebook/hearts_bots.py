from simcards.model.bits import count
from simcards.model.cards import Cards
from simcards.model.game import Moves
from simcards.model.strategy import bot
from simcards.model.tactics import careful_card
from simcards.rulebook.hearts import QUEEN_OF_SPADES, Hearts

STYLE = (6, 13, 30, 4, 23, 3, 4, 6)
MOON_ALARM = (18, 15)  # the points in one rival's tricks that make a trick worth taking, and that worth


def cost(view: Hearts, cards: Cards) -> int:
    return 4 * view.penalty(cards)


@bot(Hearts, "heuristic")
def heuristic(view: Hearts, hand: Cards, legal: Moves) -> Moves:
    """Ducks tricks that hold points, sheds QS and high cards when that is safe, and breaks up a rival's moon."""
    scorers = sum((view.points[seat] > 0) << seat for seat in view.seats)
    threat = count(scorers) == 1 and view.points[view.turn] == 0 and max(view.points) >= MOON_ALARM[0]
    return careful_card(view, hand, legal, MOON_ALARM[1] if threat else 0, cost, QUEEN_OF_SPADES, STYLE)
