import simcards.plugin as sc
from simcards.rulebook.mismatch import Mismatch, run_length

# Tuned in duels: what parting with a card is worth,
FOR_EACH_UNSEEN_OF_ITS_SUIT = 40
FOR_EACH_LEFT_OF_ITS_RANK = 28
FOR_EACH_RANK_UP = -1
KEEPING_A_SUIT = 992  # counts against it, shared among the cards held in its suit
FOR_TAKING_A_CLEAN_TRICK = -128
# and what a matching costs.
ANY_MATCHING, EACH_OF_ITS_SUIT, EACH_IN_A_RUN = 10, 15, 10
STICKS = (0, 24, 88, 48)  # how likely it is to stay the last one, by the cards laid before it


def likely_penalty(view: Mismatch, card: sc.Cards) -> int:
    """For a card that matches."""
    same_suit, same_rank = view.trick & sc.suit_of(card), view.trick & sc.of_ranks(sc.ranks_of(card))
    penalty = ANY_MATCHING + EACH_OF_ITS_SUIT * sc.count(same_suit) + view.rank_pair * sc.count(same_rank)
    return penalty + EACH_IN_A_RUN * run_length(sc.ranks_of(view.trick | card))


def card_value(view: Mismatch, card: sc.Cards, hand: sc.Cards) -> int:
    suit, rank, unseen = sc.suit_of(card), sc.of_ranks(sc.ranks_of(card)), view.unseen(hand)
    value = FOR_EACH_UNSEEN_OF_ITS_SUIT * sc.count(unseen & suit)
    value += FOR_EACH_LEFT_OF_ITS_RANK * sc.count((hand | unseen) & rank)
    value += FOR_EACH_RANK_UP * sc.rank_of(card)
    value -= KEEPING_A_SUIT // sc.count(hand & suit)
    if view.matches(card):
        return value - likely_penalty(view, card) * STICKS[view.laid]
    if view.last_to_play and view.beats(card):
        return value + FOR_TAKING_A_CLEAN_TRICK
    return value


@sc.bot(Mismatch, "heuristic")
def heuristic(view: Mismatch, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Avoids matching, or else matches as cheaply as it can, and keeps a card of every suit for later."""
    return sc.best(legal, card_value, view, hand)
