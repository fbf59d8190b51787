"""The words in which a person would name cards and count them."""

from typing import NamedTuple

from simcards.model.bits import lowest
from simcards.model.cards import Cards
from simcards.model.packs import STANDARD, Pack

ENDLESS = 1 << 62  # in place of a bound
NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
COURT = {"T": "ten", "J": "jack", "Q": "queen", "K": "king", "A": "ace"}
LISTED_RANKS = 2  # more are named by the rank at which they stop


class Noun(NamedTuple):
    one: str  # "ace"
    many: str  # "aces"
    a: str  # "an ace"

    def counted(self, low: int, high: int) -> str:
        """Writes like "no ace", "an ace" or "at most two aces". One of the bounds is endless."""
        if high == 0:
            return f"no {self.one}"
        return self.a if low == 1 else f"{bounded(low, high)} {self.one if high == 1 else self.many}"


def bounded(low: int, high: int) -> str:
    words, bound = ("at most", high) if low == -ENDLESS else ("at least", low)
    return f"{words} {NUMBERS[bound] if 0 < bound < len(NUMBERS) else bound}"


def noun(one: str, many: str = "") -> Noun:
    article = "an" if one[0].lower() in "aeiou" and one != "one" else "a"
    return Noun(one, many or one + ("es" if one[-1] in "sx" else "s"), f"{article} {one}")


def named(phrase: str) -> Noun:
    """Makes a noun of something that there is just one of."""
    return Noun(phrase, phrase, phrase)


def spaced(name: str) -> str:
    return name.strip("_").replace("_", " ")


def cards_called(name: str) -> Noun:
    """Names the cards of a suit or a field: a "trump" of `trumps`, or a "blue card" of `blue`."""
    name = spaced(name)
    return noun(name[:-1], name) if name.endswith("s") and not name.endswith("ss") else noun(f"{name} card")


def rank_noun(pack: Pack, cards: Cards) -> Noun:
    name = pack.rank_name(lowest(cards))
    if name.isdecimal() and int(name) < len(NUMBERS):
        return noun(NUMBERS[int(name)])
    return noun(COURT[name]) if name in COURT else noun(f'"{name}" card')


def card_noun(pack: Pack, card: Cards) -> Noun:
    """Names a card and its copies."""
    if not pack.suit_of(card):
        is_joker = pack is STANDARD or pack.name(card) in ("X", "X1", "X2", "X3", "X4")
        return noun("Joker" if is_joker else f'"{pack.name(card)}" card')
    rank, suit = rank_noun(pack, card).one, pack.suit_name(card)
    name = f"{rank} of {suit}" if suit.endswith("s") else f"{suit} {rank}"
    return named(noun(name).a if pack.has_copies else f"the {name}")


def ranks_noun(pack: Pack, ranks: list[Cards], size: int, kind: Noun | None = None) -> Noun:
    """Names so many of the top ranks, or for a negative number the bottom ones. They may be of one `kind` of card."""
    if abs(size) >= len(ranks):
        return kind or noun("card")
    if abs(size) <= LISTED_RANKS and not kind:
        each = [rank_noun(pack, rank) for rank in (ranks[-size:] if size > 0 else ranks[:-size])]
        return noun(" or ".join(one.one for one in each), " or ".join(one.many for one in each))
    side, edge = ("above", ranks[-size - 1]) if size > 0 else ("below", ranks[-size])
    return Noun(*(f"{form} {side} the {rank_noun(pack, edge).one}" for form in kind or noun("card")))
