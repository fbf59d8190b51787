"""How many more tricks a hand of Collusion will take. Tricks are in parts of SURE."""

from typing import NamedTuple

import simcards.plugin as sc

TWOS = sc.ranks("2")


class Ladder(NamedTuple):
    """Sets of cards, by how they stand against the unseen cards of their suit."""

    orphans: sc.Cards  # there are none
    masters: sc.Cards  # none is higher
    seconds: sc.Cards  # at most one is higher
    thirds: sc.Cards  # at most two are
    safe: sc.Cards  # all are higher


class Power(NamedTuple):
    """The tricks that a card adds for being there at all, and for each set of the `Ladder` that it is in."""

    any_card: int
    orphan: int
    master: int
    second: int
    third: int
    safe: int
    unguarded: int  # it is high, and the hand has no safe card of its suit


class Leading(NamedTuple):
    """The tricks that having the lead adds."""

    at_all: int
    master: int  # for each
    orphan: int  # for each
    no_safe_card: int


def under_the_top(cards: sc.Cards) -> sc.Cards:
    """In each suit, all that is lower than the highest of these."""
    return sc.highest_of_each_suit(cards) - (sc.suit_of(cards) & TWOS)


def ladder_of(unseen: sc.Cards) -> Ladder:
    suits, under_one = sc.suit_of(unseen), under_the_top(unseen)
    under_two = under_the_top(unseen & under_one)
    under_three = under_the_top(unseen & under_two)
    safe = sc.lowest_of_each_suit(unseen) - (suits & TWOS)
    return Ladder(sc.FULL_PACK & ~suits, suits & ~under_one, suits & ~under_two, suits & ~under_three, safe)


def tricks_to_come(hand: sc.Cards, ladder: Ladder, power: Power) -> int:
    tricks = power.any_card * sc.count(hand) + power.orphan * sc.count(hand & ladder.orphans)
    tricks += power.master * sc.count(hand & ladder.masters) + power.second * sc.count(hand & ladder.seconds)
    tricks += power.third * sc.count(hand & ladder.thirds) + power.safe * sc.count(hand & ladder.safe)
    return tricks + power.unguarded * sc.count(hand & ladder.thirds & ~sc.suit_of(hand & ladder.safe))


def tricks_from_leading(hand: sc.Cards, ladder: Ladder, leading: Leading) -> int:
    tricks = leading.master * sc.count(hand & ladder.masters) + leading.orphan * sc.count(hand & ladder.orphans)
    return tricks + leading.at_all + (0 if hand & ladder.safe else leading.no_safe_card)


def exits(hand: sc.Cards, ladder: Ladder) -> sc.Cards:
    """The cards with which a hand might lose the lead."""
    return hand & ~ladder.masters & ~ladder.orphans
