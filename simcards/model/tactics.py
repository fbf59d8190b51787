"""Rules of thumb that serve many trick games. Chances are out of SURE, so that all of it stays in whole numbers."""

from collections.abc import Callable
from typing import Any

from simcards.model.bits import count, each, highest, lowest
from simcards.model.cards import JOKERS, Cards, above, below, highest_of_each_suit, lowest_of_each_suit, suit_of
from simcards.model.game import Moves
from simcards.model.tricks import TrickGame

SURE = 256


def best(moves: Moves, value: Callable[..., int], view: Any, context: Any) -> Moves:
    """The move with the greatest `value(view, move, context)`; of equals, the lowest."""
    chosen, top = 0, -(1 << 62)
    for move in each(moves):
        worth = value(view, move, context)
        if worth > top:
            chosen, top = move, worth
    return chosen


def void_suits_to_come(view: TrickGame) -> Cards:
    """The cards that some player who has yet to play to this trick is known to lack."""
    known = 0
    for seat in view.seats:
        wait = seat - view.turn if seat >= view.turn else seat - view.turn + view.players
        if 0 < wait < view.players - view.laid:
            known |= view.lacks[seat]
    return known


def height(card: Cards, unseen: Cards) -> int:
    """The share of the unseen cards of its suit that a card beats, out of SURE."""
    lower, higher = count(unseen & below(card)), count(unseen & above(card))
    return (4 * lower + 1) * SURE // (4 * (lower + higher) + 1)


def chance_to_win(view: TrickGame, card: Cards, standing: int) -> int:
    """The chance that a card of this `height`, played now, takes the trick."""
    if view.laid > 0 and not view.beats(card):
        return 0
    to_come = view.players - 1 - view.laid
    twice = standing * standing >> 8
    return SURE if to_come == 0 else standing if to_come == 1 else twice if to_come == 2 else twice * standing >> 8


def weigh_card(view: TrickGame, card: Cards, context: tuple[Any, ...]) -> int:
    """What a card gains in this trick, and by leaving the hand, where a trick is worth `gain` less `cost(cards)`.

    `style` holds weights, in sixteenths, that were tuned in duels for each game.
    """
    hand, unseen, voids, gain, cost, style = context
    daring, fear_of_discards, fear_in_suit, riddance, dumping, shortness, keep_exits, flushing = style
    suit, to_come = suit_of(card), view.players - 1 - view.laid
    standing, others = height(card, unseen), count(unseen & suit)
    wins = chance_to_win(view, card, standing + ((SURE - standing) * daring >> 4))

    void = SURE if suit & voids & unseen else SURE >> (5 * others >> 3)
    discards = void * to_come * fear_of_discards * cost(view, unseen & ~suit) >> 7
    in_suit = to_come * fear_in_suit * cost(view, unseen & below(card)) << 1
    now = wins * ((gain - cost(view, view.trick | card) << 8) - discards - in_suit) >> 4

    typical = cost(view, unseen & suit) * 4 + cost(view, unseen) - gain * 6
    own, length = cost(view, card), count(hand & suit)
    later = standing * (riddance * typical + dumping * own * 4) * 4 // (length + 3) >> 3
    later += shortness * (typical + cost(view, hand)) * 32 // max(length, 1) - keep_exits * typical * (
        SURE - standing >> 4
    )
    if view.laid == 0:
        later += flushing * cost(view, unseen & above(card)) * 16
    return now + later


def contenders(view: TrickGame, legal: Moves, costly: Cards) -> Moves:
    """The few cards worth weighing: the ends of a suit, the highest that ducks, and the dearest discard."""
    tops = highest_of_each_suit(legal) | highest(legal & costly) | lowest(legal & JOKERS)
    if view.laid > 0 and not legal & view.led:
        return tops
    return tops | lowest_of_each_suit(legal) | highest(legal & view.led & view.top - 1)


def careful_card(
    view: TrickGame, hand: Cards, legal: Moves, gain: int, cost: Callable[..., int], dearest: Cards, style: Any
) -> Moves:
    """The best card by `weigh_card`."""
    context = hand, view.unseen(hand), void_suits_to_come(view), gain, cost, style
    return best(contenders(view, legal, dearest), weigh_card, view, context)
