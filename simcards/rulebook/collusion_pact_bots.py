"""The Collusion bots that talk."""

from simcards.model.bits import each
from simcards.model.cards import SUITS, Cards, above, suit_number
from simcards.model.game import Moves, Seat
from simcards.model.strategy import bot
from simcards.model.tactics import best, contenders
from simcards.rulebook.collusion import NOBODY, Collusion, remark, understand
from simcards.rulebook.collusion_bots import (
    FEWEST,
    KEEPING,
    ODD,
    PAIRED,
    SCALE,
    card_value,
    chance_of,
    chances_after,
    outcomes,
    own_gain,
)

# Weights, tuned in duels.
PACT_KEEPING = (8, 0, 4, 4)  # as KEEPING, with a partner
PROMISING, SLIM = 3 * SCALE // 16, SCALE // 8  # the chances at which a pact is worth making, and is lost


def paired(chances: int) -> int:
    return chance_of(chances, PAIRED)


def worth_a_pact(view: Collusion, seat: Seat) -> bool:
    """A pact stands until its chance is slim. A new one must promise well over the bonuses that it would forgo."""
    chances = chances_after(view, seat, -1)
    if view.partner(view.turn) == seat + 1:
        return paired(chances) > SLIM
    forgone = chance_of(chances, FEWEST) * view.fewest_bonus + chance_of(chances, ODD) * view.odd_bonus
    return paired(chances) * view.pair_bonus > 2 * forgone and paired(chances) > PROMISING


def chosen_partner(view: Collusion) -> int:
    """Its partner, while the pact is worth keeping. Or else, by preference, whoever has asked, has talked, or is
    nearest in tricks."""
    me, chosen, top = view.turn, NOBODY, -100
    for seat in view.seats:
        asks = view.wanted(seat) == me + 1
        free = asks or view.partner(seat) == NOBODY
        appeal = 40 * (view.partner(seat) == me + 1) + 20 * asks + 10 * (view.said[seat] != 0)
        appeal -= 2 * abs(view.tricks[seat] - view.tricks[me]) + (seat ^ me != 2)
        if seat != me and free and worth_a_pact(view, seat) and appeal > top:
            chosen, top = seat + 1, appeal
    return chosen


def pact_talk(view: Collusion, hand: Cards) -> int:
    me, partner = view.turn, chosen_partner(view)
    other = me if partner == NOBODY else partner - 1
    least = max(view.tricks[me], view.tricks[other])
    aim = understand(view.said[other if view.wanted(other) == me + 1 else me])[1]
    if not view.said[me] | view.said[other] or not least <= aim <= least + (view.tricks_left + 1 >> 1):
        aim = least + (view.tricks_left >> 2)
    suit = 0
    if view.partner(me) == partner != NOBODY and view.tricks[me] < view.tricks[other]:
        for card in each(hand):
            if not above(card) & view.unseen(hand):
                suit = suit_number(card) + 1
    words = remark(partner, aim, suit)
    return 0 if words == view.said[me] else words


def rival(view: Collusion, partner: Seat) -> Seat:
    """Whichever of the other two is likelier to take the trick: the one who is winning it, or else the next to play."""
    if view.laid > 0 and view.taker != partner:
        return view.taker
    return view.left(partner) if partner == view.left(view.turn) else view.left(view.turn)


def play_for_pact(view: Collusion, hand: Cards, legal: Moves, may_cheat: bool) -> Moves:
    """With no partner it plays for itself. With one it counts on the partner steering too, and so gives their common
    chance more weight than luck alone would. A loyal player never does what lowers that chance."""
    me, partner = view.turn, view.partner(view.turn)
    other = view.left(me) if partner == NOBODY else partner - 1
    taking, ducking = outcomes(view, other)
    gain, keeping = own_gain(view, taking, ducking), KEEPING
    if partner != NOBODY:
        keeping, to_come = PACT_KEEPING, (other - me) % 4 < 4 - view.laid
        to_partner = paired(chances_after(view, other, other))
        to_rival = paired(chances_after(view, other, rival(view, other)))
        if view.laid > 0 and view.taker == other:
            otherwise = to_partner + ((to_rival - to_partner) * (3 - view.laid) >> 2)
        else:
            otherwise = to_partner + to_rival >> 1 if to_come and to_partner > to_rival else to_rival
        shared = (paired(taking) - otherwise) * view.pair_bonus
        gain += shared >> 2 if may_cheat else shared
        if not may_cheat and gain * shared < 0:
            gain = shared
        asked = understand(view.said[other])[2]
        if view.laid == 0 and asked and view.tricks[me] > view.tricks[other] and gain < 0:
            legal = legal & SUITS[asked - 1] or legal
    return best(contenders(view, legal, 0), card_value, view, (gain, hand, keeping))


@bot(Collusion, "pact", talk=pact_talk)
def pact(view: Collusion, hand: Cards, legal: Moves) -> Moves:
    """Proposes and accepts partnerships, announces a number of tricks, asks for a suit and leads the one asked of it,
    and plays towards its partner's count. When a pact is as good as lost it seeks a new partner."""
    return play_for_pact(view, hand, legal, False)


@bot(Collusion, "double-cross", talk=pact_talk)
def double_cross(view: Collusion, hand: Cards, legal: Moves) -> Moves:
    """Talks and plays as `pact` does, but without a word works against its partner whenever it expects more from
    that."""
    return play_for_pact(view, hand, legal, True)
