"""The Collusion bots that talk."""

import simcards.plugin as sc
from simcards.rulebook.collusion import Collusion
from simcards.rulebook.collusion_bots import (
    FEWEST,
    KEEPING,
    ODD,
    PAIRED,
    SCALE,
    Keeping,
    card_value,
    chance_of,
    chances_after,
    outcomes,
    own_gain,
)
from simcards.rulebook.collusion_talk import NO_SUIT, NOBODY, aim_in, remark, suit_in
from simcards.rulebook.tactics import contenders

# Tuned in duels.
PACT_KEEPING = Keeping(middling=8, high=0, short=4, daring=4)
PROMISING, SLIM = 3 * SCALE // 16, SCALE // 8  # the chances at which a pact is worth making, and is lost
# A seat's appeal as a partner: it is one already, has asked, has talked, sits opposite, or differs by a trick.
IS_PARTNER, HAS_ASKED, HAS_TALKED, NOT_OPPOSITE, EACH_TRICK_APART = 40, 20, 10, -1, -2
NO_APPEAL = -100


def paired(chances: int) -> int:
    return chance_of(chances, PAIRED)


def worth_a_pact(view: Collusion, seat: sc.Seat) -> bool:
    """A pact stands until its chance is slim. A new one must promise twice the bonuses that it would forgo."""
    chances = chances_after(view, seat, NOBODY)
    if view.partner(view.turn) == seat:
        return paired(chances) > SLIM
    forgone = chance_of(chances, FEWEST) * view.fewest_bonus + chance_of(chances, ODD) * view.odd_bonus
    return paired(chances) * view.pair_bonus > 2 * forgone and paired(chances) > PROMISING


def appeal_of(view: Collusion, seat: sc.Seat) -> int:
    me = view.turn
    appeal = IS_PARTNER * (view.partner(seat) == me) + HAS_ASKED * (view.wanted(seat) == me)
    appeal += HAS_TALKED * (view.said[seat] != 0) + NOT_OPPOSITE * (seat != (me + 2) % 4)
    return appeal + EACH_TRICK_APART * abs(view.tricks[seat] - view.tricks[me])


def chosen_partner(view: Collusion) -> sc.Seat:
    """The most appealing seat that is free and worth a pact, or NOBODY."""
    me, chosen, top = view.turn, NOBODY, NO_APPEAL
    for seat in view.seats:
        free, appeal = view.wanted(seat) == me or view.partner(seat) == NOBODY, appeal_of(view, seat)
        if seat != me and free and worth_a_pact(view, seat) and appeal > top:
            chosen, top = seat, appeal
    return chosen


def chosen_aim(view: Collusion, other: sc.Seat) -> int:
    """The number already named, while it is within reach; or else a fair share more than either has."""
    me = view.turn
    least = max(view.tricks[me], view.tricks[other])
    named = aim_in(view.said[other if view.wanted(other) == me else me])
    if view.said[me] | view.said[other] and least <= named <= least + (view.tricks_left + 1) // 2:
        return named
    return least + view.tricks_left // 4


def pact_talk(view: Collusion, hand: sc.Cards) -> int:
    """Names a partner and an aim. When behind its partner, it asks for a suit in which it holds the top card."""
    me, partner = view.turn, chosen_partner(view)
    other = me if partner == NOBODY else partner
    suit = NO_SUIT
    if view.partner(me) == partner != NOBODY and view.tricks[me] < view.tricks[other]:
        for card in sc.each(hand):
            if not sc.above(card) & view.unseen(hand):
                suit = sc.suit_number(card)
    saying = remark(partner, chosen_aim(view, other), suit)
    return 0 if saying == view.said[me] else saying


def rival(view: Collusion, partner: sc.Seat) -> sc.Seat:
    """Whichever of the other two is likelier to take the trick: the one who is winning it, or else the next to play."""
    if view.laid > 0 and view.taker != partner:
        return view.taker
    return view.left(partner) if partner == view.left(view.turn) else view.left(view.turn)


def paired_if_ducking(view: Collusion, partner: sc.Seat) -> int:
    """The partners' chance if the seat to move does not take this trick, given that its partner steers too."""
    to_partner = paired(chances_after(view, partner, partner))
    to_rival = paired(chances_after(view, partner, rival(view, partner)))
    if view.laid > 0 and view.taker == partner:  # each player to come overtakes one time in four
        return to_partner + (to_rival - to_partner) * (3 - view.laid) // 4
    partner_to_come = (partner - view.turn) % 4 < 4 - view.laid
    if partner_to_come and to_partner > to_rival:
        return (to_partner + to_rival) // 2
    return to_rival


def play_for_pact(view: Collusion, hand: sc.Cards, legal: sc.Moves, may_cheat: bool) -> sc.Moves:
    """With no partner it plays for itself. With one it gives their common chance more weight than luck alone would.
    A loyal player never does what lowers that chance; a cheat gives it a quarter of the weight."""
    me, partner = view.turn, view.partner(view.turn)
    other = view.left(me) if partner == NOBODY else partner
    taking, ducking = outcomes(view, other)
    gain, keeping = own_gain(view, taking, ducking), KEEPING
    if partner != NOBODY:
        keeping = PACT_KEEPING
        shared = (paired(taking) - paired_if_ducking(view, other)) * view.pair_bonus
        gain += shared // 4 if may_cheat else shared
        if not may_cheat and gain * shared < 0:
            gain = shared
        asked = suit_in(view.said[other])
        if view.laid == 0 and asked != NO_SUIT and view.tricks[me] > view.tricks[other] and gain < 0:
            legal = legal & sc.SUITS[asked] or legal
    return sc.best(contenders(view, legal, 0), card_value, view, (gain, hand, keeping))


@sc.bot(Collusion, "pact", talk=pact_talk)
def pact(view: Collusion, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Proposes and accepts partnerships, announces a number of tricks, asks for a suit and leads the one asked of it,
    and plays towards its partner's count. When a pact is as good as lost it seeks a new partner."""
    return play_for_pact(view, hand, legal, may_cheat=False)


@sc.bot(Collusion, "double-cross", talk=pact_talk)
def double_cross(view: Collusion, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Talks and plays as `pact` does, but without a word works against its partner whenever it expects more from
    that."""
    return play_for_pact(view, hand, legal, may_cheat=True)
