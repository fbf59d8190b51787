"""Rules of thumb that serve several trick games. Chances are out of SURE, so that all of it stays in whole numbers."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import simcards.plugin as sc

SURE_BITS = 8
SURE = 1 << SURE_BITS
WEIGHT_BITS = 4  # weights are in sixteenths

View = TypeVar("View", bound=sc.TrickGame)
Cost = Callable[[View, sc.Cards], int]  # of taking these cards, which is the sum of what each costs


class Style(NamedTuple):
    """The weights that say how much `careful_card` cares about each thing. Each game has its own."""

    daring: int  # a card may win although higher ones are out
    fear_of_discards: int  # those still to play may throw costly cards on a trick
    fear_in_suit: int  # or play them under the winner
    riddance: int  # a high card is better gone
    dumping: int  # and a costly one too
    shortness: int  # a short suit is worth emptying
    keep_exits: int  # a low card is worth keeping
    flushing: int  # a lead may draw out a costly card


# What `weigh_card` needs: the hand, the unseen cards, `lacked_by_those_to_come`, the gain, the cost and the style.
Situation = tuple[sc.Cards, sc.Cards, sc.Cards, int, Cost[View], Style]


def bounded(number: int, reach: int) -> int:
    """Clamps a number that is never beyond the reach. The compiler has quicker instructions once it can see that."""
    return min(max(number, -reach), reach)


def lacked_by_those_to_come(view: sc.TrickGame) -> sc.Cards:
    """Gives the cards that some player who has yet to play to this trick is known to lack."""
    onwards = (1 << view.players - view.laid) - 2 << view.turn  # as seats, counted on past the last
    to_come, lacked = onwards | onwards >> view.players, 0
    for seat in view.seats:
        if to_come >> seat & 1:
            lacked |= view.lacks[seat]
    return lacked


def height(card: sc.Cards, unseen: sc.Cards) -> int:
    """Gives the share of the unseen cards of its suit that a card in sight beats, out of SURE. A quarter of a card is
    added to each count, so that the last of a suit stands highest."""
    lower, out = sc.count(unseen & sc.below(card)), sc.count(unseen & sc.suit_of(card))
    return min((4 * lower + 1) * SURE // (4 * out + 1), SURE)


def emboldened(standing: int, daring: int) -> int:
    """Gives a `height`, moved `daring` sixteenths of the way to SURE."""
    return standing + ((SURE - standing) * daring >> WEIGHT_BITS)


def chance_to_win(view: sc.TrickGame, card: sc.Cards, standing: int) -> int:
    """Gives the chance that a card of this `height`, played now, takes the trick: it must outlast up to three more."""
    if view.laid > 0 and not view.beats(card):
        return 0
    to_come, chance = view.players - 1 - view.laid, SURE
    if to_come >= 1:
        chance = standing
    if to_come >= 2:
        chance = chance * standing >> SURE_BITS
    if to_come >= 3:
        chance = chance * standing >> SURE_BITS
    return chance


def worth_now(view: View, card: sc.Cards, standing: int, situation: Situation[View]) -> int:
    """Gives what a card gains in this trick: its chance of winning, times the gain less all that the trick may come
    to."""
    _, unseen, lacked, gain, cost, style = situation
    suit, to_come = sc.suit_of(card), view.players - 1 - view.laid
    halvings = 5 * sc.count(unseen & suit) >> 3  # each unseen card of the suit makes a void less likely
    void = SURE if suit & lacked & unseen else SURE >> halvings
    discards = void * to_come * style.fear_of_discards * (cost(view, unseen) - cost(view, unseen & suit)) >> 7
    in_suit = to_come * style.fear_in_suit * cost(view, unseen & sc.below(card)) << 1
    trick = (gain - cost(view, view.trick) - cost(view, card) << SURE_BITS) - discards - in_suit
    return chance_to_win(view, card, emboldened(standing, style.daring)) * trick >> WEIGHT_BITS


def worth_later(view: View, card: sc.Cards, standing: int, situation: Situation[View]) -> int:
    """Gives what the hand gains by being without a card. The bare factors bring each term to the scale of
    `worth_now`."""
    hand, unseen, _, gain, cost, style = situation
    suit = sc.suit_of(card)
    length = sc.count(hand & suit)
    later_trick = 4 * cost(view, unseen & suit) + cost(view, unseen) - 6 * gain  # what taking one in this suit costs
    danger = style.riddance * later_trick + 4 * style.dumping * cost(view, card)
    worth = 4 * standing * danger // (length + 3) >> 3
    worth += 32 * style.shortness * (later_trick + cost(view, hand)) // max(length, 1)
    worth -= style.keep_exits * later_trick * (SURE - standing >> WEIGHT_BITS)
    if view.laid == 0:
        worth += 16 * style.flushing * (cost(view, unseen & suit) - cost(view, unseen & sc.below(card)))
    return worth


def weigh_card(view: View, card: sc.Cards, situation: Situation[View]) -> int:
    standing = height(card, unseen=situation[1])
    return worth_now(view, card, standing, situation) + worth_later(view, card, standing, situation)


def contenders(view: sc.TrickGame, legal: sc.Moves, costly: sc.Cards) -> sc.Moves:
    """Gives the few cards worth weighing: the ends of a suit, the highest that ducks, and the dearest discard."""
    tops = sc.highest_of_each_suit(legal) | sc.highest(legal & costly) | sc.lowest(legal & sc.JOKERS)
    if view.laid > 0 and not legal & view.led:
        return tops
    ducking = legal & view.led & (view.top - 1)
    return tops | sc.lowest_of_each_suit(legal) | sc.highest(ducking)


def careful_card(
    view: View, hand: sc.Cards, legal: sc.Moves, gain: int, cost: Cost[View], dearest: sc.Cards, style: Style
) -> sc.Moves:
    """Gives the best card, where a trick is worth `gain` less the `cost` of its cards."""
    situation = hand, view.unseen(hand), lacked_by_those_to_come(view), gain, cost, style
    return sc.best(contenders(view, legal, dearest), weigh_card, view, situation)
