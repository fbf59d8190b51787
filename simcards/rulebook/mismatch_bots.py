from simcards.model.bits import count
from simcards.model.cards import Cards, of_ranks, rank_of, ranks_of, suit_of
from simcards.model.game import Moves
from simcards.model.strategy import bot
from simcards.model.tactics import best
from simcards.rulebook.mismatch import Mismatch, run_length

# Weights, tuned in duels.
STICKS = (0, 6, 22, 12)  # how often a matching is still the last one, by the cards laid before it
KEEPING = (
    62,
    10,
    7,
    0,
    -1,
    8,
)  # the last of a suit; a common suit; a repeated rank; an end rank; a high card; a high last card


def card_value(view: Mismatch, card: Cards, context: tuple[Cards, Cards]) -> int:
    hand, unseen = context
    scarce, common, repeated, extreme, high, highest_last = KEEPING
    suit, rank = suit_of(card), of_ranks(ranks_of(card))
    value = 4 * common * count(unseen & suit) - 16 * scarce // count(hand & suit)
    value += 4 * repeated * count((hand | unseen) & rank) - extreme * abs(rank_of(card) - 8) + high * rank_of(card)
    if view.matches(card):
        penalty = 10 + 15 * count(view.trick & suit) + view.rank_pair * count(view.trick & rank)
        penalty += 10 * run_length(ranks_of(view.trick | card))
        return value - 4 * penalty * STICKS[view.laid]
    if view.last_to_play and view.beats(card):
        return value - 16 * highest_last
    return value


@bot(Mismatch, "heuristic")
def heuristic(view: Mismatch, hand: Cards, legal: Moves) -> Moves:
    """Avoids matching, or else matches as cheaply as it can, and keeps a card of every suit for later."""
    return best(legal, card_value, view, (hand, view.unseen(hand)))
