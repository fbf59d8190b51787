"""Cards as bits. Each suit has 16: its ranks 2 to A in bits 0 to 12, and one of the four Jokers in bit 14.

A card is a set of one, so `card & hand` tests it, and within a suit the higher card is the greater number.
"""

from typing import Annotated

from simcards.model.bits import QUARTER_ONES, count, count_quarters, each, fill_quarters, highest, lowest, position

Cards = Annotated[int, "Cards"]  # a replay shows a field of this type as cards
Ranks = int  # a set of ranks: the two is bit 0

RANK_LETTERS = "23456789TJQKA"
SUIT_LETTERS = "CDHS"
SUIT_NAMES = ("clubs", "diamonds", "hearts", "spades")

ALL_RANKS = 0x1FFF
CLUBS, DIAMONDS, HEARTS, SPADES = SUITS = tuple(ALL_RANKS << 16 * suit for suit in range(4))
BLACK = CLUBS | SPADES
FULL_PACK = CLUBS | DIAMONDS | HEARTS | SPADES
JOKERS = QUARTER_ONES << 14


def suit_of(cards: Cards) -> Cards:
    """Gives all thirteen cards of each suit among these. A Joker has no suit."""
    return fill_quarters(cards & FULL_PACK) & FULL_PACK


def count_suits(cards: Cards) -> int:
    """Says how many different suits these cards have."""
    return count(suit_of(cards) & QUARTER_ONES)


def suit_number(card: Cards) -> int:
    """Gives 0 to 3, for clubs, diamonds, hearts and spades."""
    return position(card) >> 4


def ranks_of(cards: Cards) -> Ranks:
    """Gives the ranks among these cards."""
    folded = cards | cards >> 32 & (CLUBS | DIAMONDS)
    return (folded | folded >> 16) & ALL_RANKS


def of_ranks(ranks: Ranks) -> Cards:
    """Gives all four cards of each of these ranks."""
    return ranks * QUARTER_ONES


def rank_of(card: Cards) -> int:
    """Gives the face value: 2 to 10, then 11 to 14 for J, Q, K and A."""
    return (position(card) & 15) + 2


def lowest_rank(cards: Cards) -> Cards:
    """Gives the card of the lowest rank; of several, the first in the order C, D, H, S."""
    return lowest(cards & of_ranks(lowest(ranks_of(cards))))


def highest_rank(cards: Cards) -> Cards:
    """Gives the card of the highest rank; of several, the first in the order C, D, H, S."""
    return lowest(cards & of_ranks(highest(ranks_of(cards))))


def below(card: Cards) -> Cards:
    """Gives the lower cards of its suit."""
    return suit_of(card) & (card - 1)


def above(card: Cards) -> Cards:
    """Gives the higher cards of its suit."""
    return suit_of(card) & -card & ~card


def lowest_of_each_suit(cards: Cards) -> Cards:
    """Gives each suit's lowest card. Adding one to a suit's missing cards carries up to the lowest that is held."""
    missing = ~cards & FULL_PACK
    return cards & (missing + QUARTER_ONES) & FULL_PACK


def highest_of_each_suit(cards: Cards) -> Cards:
    """Smears each card down its suit, and keeps those that no smear covers."""
    under = (cards & FULL_PACK) >> 1 & FULL_PACK
    for places in (1, 2, 4, 8):
        under |= under >> places & of_ranks(ALL_RANKS >> places)
    return cards & FULL_PACK & ~under


def suits_with(cards: Cards, at_least: int) -> Cards:
    """Gives all thirteen cards of each suit of which there are `at_least` so many among these."""
    topped_up = count_quarters(cards & FULL_PACK) + QUARTER_ONES * (16 - at_least)  # 16 or more in such a suit
    return suit_of(topped_up & QUARTER_ONES * 16)


def ranks(names: str) -> Cards:
    """Gives all four cards of each rank named: `ranks("JQK")`."""
    return of_ranks(sum(1 << RANK_LETTERS.index(name) for name in names))


def jokers(number: int) -> Cards:
    """Gives the first so many of X1 to X4."""
    return sum(list(each(JOKERS))[:number])
