"""The habits that the claims about Fun put on trial."""

import simcards.plugin as sc
from simcards.rulebook.nogas import Nogas

KINGS = sc.ranks("K")


@sc.habit(Nogas, "delay-new-suit")
def delay_new_suit(view: Nogas, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """In Fun, opens a suit only when nothing else is legal."""
    return legal & ~view.openers


@sc.habit(Nogas, "hold-king")
def hold_king(view: Nogas, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """In Fun, plays a king only when nothing else is legal, one suit is open, or someone has one card left."""
    nearly_out = any(sc.count(view.shed[seat]) == view.cards_each - 1 for seat in view.seats)
    one_suit_open = sc.count(view.played & view.openers) == 1
    if view.in_fun and not nearly_out and not one_suit_open:
        return legal & ~KINGS
    return legal


@sc.habit(Nogas, "never-stop")
def never_stop(view: Nogas, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """In Fun, goes on after an Ace for as long as it can."""
    return legal & ~sc.STOP


@sc.habit(Nogas, "block-next")
def block_next(view: Nogas, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """In Fun, leaves the fewest playable cards that the next player might hold."""
    if not view.in_fun:
        return legal
    might_hold = view.unseen(hand) & ~view.lacks[view.left(view.turn)]
    chosen, fewest = 0, sc.count(view.cards)
    for move in sc.each(legal):
        left_open = sc.count(view.playable(view.played | move & ~sc.STOP) & might_hold)
        if left_open < fewest:
            chosen, fewest = 0, left_open
        if left_open == fewest:
            chosen |= move
    return chosen
