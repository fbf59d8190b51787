"""Cards as bits. Each suit has 16: its ranks 2 to A in bits 0 to 12, and one of the four Jokers in bit 14.

A card is a set of one, so `card & hand` tests it, and within a suit the higher card is the greater number.
"""

import re
from collections.abc import Iterable

from simcards.model.bits import QUARTER_ONES, count, count_quarters, each, fill_quarters, highest, lowest, position
from simcards.support.errors import InputError, brief

Cards = int
Ranks = int  # a set of ranks: the two is bit 0

RANK_LETTERS = "23456789TJQKA"
SUIT_LETTERS = "CDHS"
SUIT_NAMES = ("clubs", "diamonds", "hearts", "spades")

ALL_RANKS = 0x1FFF
CLUBS, DIAMONDS, HEARTS, SPADES = SUITS = tuple(ALL_RANKS << 16 * suit for suit in range(4))
BLACK = CLUBS | SPADES
FULL_PACK = CLUBS | DIAMONDS | HEARTS | SPADES
JOKERS = QUARTER_ONES << 14

CARD_NAMES = {
    one: rank + letter
    for suit, letter in zip(SUITS, SUIT_LETTERS, strict=True)
    for one, rank in zip(each(suit), RANK_LETTERS, strict=True)
}
CARD_NAMES |= {joker: f"X{number}" for number, joker in enumerate(each(JOKERS), 1)}
_BY_NAME = {name: card for card, name in CARD_NAMES.items()}
_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", "CDHSCDHS", "\ufe0e\ufe0f")


def suit_of(cards: Cards) -> Cards:
    """All thirteen cards of each suit among these. A Joker has no suit."""
    return fill_quarters(cards & FULL_PACK) & FULL_PACK


def count_suits(cards: Cards) -> int:
    """How many different suits these cards have."""
    return count(suit_of(cards) & QUARTER_ONES)


def suit_number(card: Cards) -> int:
    """0 to 3, for clubs, diamonds, hearts and spades."""
    return position(card) >> 4


def ranks_of(cards: Cards) -> Ranks:
    """The ranks among these cards."""
    folded = cards | cards >> 32
    return (folded | folded >> 16) & ALL_RANKS


def of_ranks(ranks: Ranks) -> Cards:
    """All four cards of each of these ranks."""
    return ranks * QUARTER_ONES


def rank_of(card: Cards) -> int:
    """The face value: 2 to 10, then 11 to 14 for J, Q, K and A."""
    return (position(card) & 15) + 2


def lowest_rank(cards: Cards) -> Cards:
    """The card of the lowest rank; of several, the first in the order C, D, H, S."""
    return lowest(cards & of_ranks(lowest(ranks_of(cards))))


def highest_rank(cards: Cards) -> Cards:
    """The card of the highest rank; of several, the first in the order C, D, H, S."""
    return lowest(cards & of_ranks(highest(ranks_of(cards))))


def below(card: Cards) -> Cards:
    """The lower cards of its suit."""
    return suit_of(card) & (card - 1)


def above(card: Cards) -> Cards:
    """The higher cards of its suit."""
    return suit_of(card) & -card & ~card


def lowest_of_each_suit(cards: Cards) -> Cards:
    """Adding one to a suit's missing cards carries up to the lowest that is held."""
    missing = ~cards & FULL_PACK
    return cards & (missing + QUARTER_ONES) & FULL_PACK


def highest_of_each_suit(cards: Cards) -> Cards:
    """Smears each card down its suit, and keeps those that no smear covers."""
    under = (cards & FULL_PACK) >> 1 & FULL_PACK
    for places in (1, 2, 4, 8):
        under |= under >> places & of_ranks(ALL_RANKS >> places)
    return cards & FULL_PACK & ~under


def suits_with(cards: Cards, at_least: int) -> Cards:
    """All thirteen cards of each suit of which there are `at_least` so many among these."""
    topped_up = count_quarters(cards & FULL_PACK) + QUARTER_ONES * (16 - at_least)  # 16 or more in such a suit
    return suit_of(topped_up & QUARTER_ONES * 16)


def ranks(names: str) -> Cards:
    """All four cards of each rank named: `ranks("JQK")`."""
    return of_ranks(sum(1 << RANK_LETTERS.index(name) for name in names))


def jokers(number: int) -> Cards:
    """The first so many of X1 to X4."""
    return sum(list(each(JOKERS))[:number])


def card(name: object) -> Cards:
    """One card as people type it: `AS`, `as`, `10H`, `A♠`."""
    if isinstance(name, str):
        found = _BY_NAME.get(name) or _BY_NAME.get(name.strip().upper().translate(_SYMBOLS).replace("10", "T"))
        if found:
            return found
    raise InputError(f"{brief(name)} is not a card. Write rank then suit, like AS, 10H or 7♦; Jokers are X1 to X4.")


def cards(names: str | Iterable[object]) -> Cards:
    """Several cards, as a list or as text with spaces or commas between them."""
    found = 0
    for name in re.findall(r"[^\s,;]+", names) if isinstance(names, str) else names:
        one = card(name)
        if one & found:
            raise InputError(f"the card {CARD_NAMES[one]} is given twice.")
        found |= one
    return found


def in_order(members: Cards) -> list[Cards]:
    """The cards in the order of a new pack: C, D, H, S, low to high, and then the Jokers."""
    return [*each(members & FULL_PACK), *each(members & JOKERS)]


def card_name(one: Cards) -> str:
    return CARD_NAMES[one]


def suit_name(members: Cards) -> str:
    """`clubs`, `diamonds`, `hearts` or `spades`, for cards of one suit."""
    return SUIT_NAMES[suit_number(members)]


def card_names(members: Cards) -> list[str]:
    """In the order of a new pack."""
    return [CARD_NAMES[one] for one in in_order(members)]


names = card_names
