from typing import NamedTuple

import simcards.plugin as sc
from simcards.rulebook.mismatch import Mismatch, run_length


class Parting(NamedTuple):
    """The worth of parting with a card."""

    unseen_of_its_suit: int  # for each
    left_of_its_rank: int  # for each
    rank: int  # for each step up
    keeping_a_suit: int  # counts against it, shared among the cards held in its suit
    taking_a_clean_trick: int


class Matching(NamedTuple):
    """The cost of a matching, in points."""

    at_all: int
    of_its_suit: int  # for each card in the trick
    in_a_run: int  # for each card
    sticks: tuple[int, int, int]  # how likely it is to stay the last one, as the second, third and fourth card


class Weights(NamedTuple):
    parting: Parting
    matching: Matching


# Made by `python benchmarks/tune.py mismatch`.
WEIGHTS = Weights(
    parting=Parting(unseen_of_its_suit=31, left_of_its_rank=24, rank=-1, keeping_a_suit=873, taking_a_clean_trick=-140),
    matching=Matching(at_all=17, of_its_suit=11, in_a_run=11, sticks=(35, 63, 67)),
)


def matching_cost(view: Mismatch, card: sc.Cards, matching: Matching) -> int:
    """Gives the cost of a card that matches."""
    same_suit, same_rank = view.trick & sc.suit_of(card), view.trick & sc.of_ranks(sc.ranks_of(card))
    penalty = matching.at_all + matching.of_its_suit * sc.count(same_suit) + view.rank_pair * sc.count(same_rank)
    penalty += matching.in_a_run * run_length(sc.ranks_of(view.trick | card))
    return penalty * (0, *matching.sticks)[view.laid]


def card_value(view: Mismatch, card: sc.Cards, situation: tuple[sc.Cards, Weights]) -> int:
    hand, (parting, matching) = situation
    suit, rank, unseen = sc.suit_of(card), sc.of_ranks(sc.ranks_of(card)), view.unseen(hand)
    value = parting.unseen_of_its_suit * sc.count(unseen & suit)
    value += parting.left_of_its_rank * sc.count((hand | unseen) & rank)
    value += parting.rank * sc.rank_of(card)
    value -= parting.keeping_a_suit // sc.count(hand & suit)
    if view.matches(card):
        return value - matching_cost(view, card, matching)
    if view.last_to_play and view.beats(card):
        return value + parting.taking_a_clean_trick
    return value


def choose(view: Mismatch, hand: sc.Cards, legal: sc.Moves, weights: Weights) -> sc.Moves:
    return sc.best(legal, card_value, view, (hand, weights))


@sc.bot(Mismatch, "heuristic")
def heuristic(view: Mismatch, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Avoids matching, or else matches as cheaply as it can, and keeps a card of every suit for later."""
    return choose(view, hand, legal, WEIGHTS)
