"""The Collusion bots that talk. Rules of thumb say what they offer and accept, and trained policies play their cards.

Each forecasts its tricks from its hand, and names the number nearest to its partner's that it can manage. The two bots
talk alike and are trained alike, so they differ only in whether they mean to keep their word.
"""

import simcards.plugin as sc
from simcards.rulebook.collusion import ANYBODY, NO_SUIT, NOBODY, Collusion, remark
from simcards.rulebook.tactics import SURE, SURE_BITS, height

LAST_CALL = 5  # with fewer tricks left there is no time to agree on a pact and then play for it
RIVAL_BONUSES = 4  # a pact is not worth seeking if another bonus is more than this many times the pair's
# Differences from a seat's forecast, in parts of SURE to a trick, for each trick that is left.
LEEWAY = SURE // 13  # it can steer by a trick in a whole deal
JOINING = 4 * LEEWAY  # it takes a partner whose number is this near, which two seats find in nine deals of ten
FAR = 1 << 20  # further than any two forecasts are apart


def nearest_trick(parts: int) -> int:
    return parts + SURE // 2 >> SURE_BITS


def forecast(view: Collusion, hand: sc.Cards) -> int:
    """Gives the tricks on which the seat to move expects to end, in parts of SURE. A card must beat three others."""
    expected = SURE * view.tricks[view.turn]
    for card in sc.each(hand):
        standing = height(card, view.unseen(hand))
        expected += standing * standing * standing >> 2 * SURE_BITS
    return expected


def number_of(view: Collusion, seat: sc.Seat) -> int:
    """Gives the number that a seat named, unless it has passed that."""
    return max(view.aims[seat], view.tricks[seat])


def chosen_partner(view: Collusion, expected: int) -> sc.Seat:
    """Gives its partner while they can still end level. Or else, of the seats that are free and whose number is near,
    one that has asked for it, or the nearest. That may be NOBODY."""
    me, left, chosen, nearest = view.turn, view.tricks_left, NOBODY, FAR
    for seat in view.seats:
        apart, wanted = abs(SURE * number_of(view, seat) - expected), view.wanted(seat)
        if wanted == me and view.wanted(me) == seat:
            distance = -FAR
        elif wanted in (me, ANYBODY) and seat != me and left >= LAST_CALL and apart <= JOINING * left:
            distance = -1 if wanted == me else apart
        else:
            distance = FAR
        if distance < nearest and abs(view.tricks[seat] - view.tricks[me]) <= left:
            chosen, nearest = seat, distance
    return chosen


def chosen_aim(view: Collusion, partner: sc.Seat, expected: int) -> int:
    """Gives the number nearest to the partner's that the seat can manage."""
    least = max(nearest_trick(expected - LEEWAY * view.tricks_left), view.tricks[view.turn])
    most = nearest_trick(expected + LEEWAY * view.tricks_left)
    return max(min(number_of(view, partner), most), least, view.tricks[partner])


def chosen_suit(view: Collusion, hand: sc.Cards, partner: sc.Seat) -> int:
    """Gives, when behind its partner, a suit in which it holds the top card: the one already asked for, while that
    holds."""
    unseen = view.unseen(hand)
    winners = hand & sc.highest_of_each_suit(hand | unseen) & sc.suit_of(unseen)
    if view.partner(view.turn) != partner or view.tricks[view.turn] >= view.tricks[partner] or not winners:
        return NO_SUIT
    return sc.suit_number(sc.lowest(winners & view.asked[view.turn] or winners))


def speak(view: Collusion, hand: sc.Cards) -> int:
    """Makes an offer or answers one, and after that speaks only when something has changed."""
    if view.pair_bonus == 0 or RIVAL_BONUSES * view.pair_bonus < max(view.fewest_bonus, view.odd_bonus):
        return 0
    expected = forecast(view, hand)
    partner = chosen_partner(view, expected)
    if partner != NOBODY:
        saying = remark(partner, chosen_aim(view, partner, expected), chosen_suit(view, hand, partner))
    elif view.wanted(view.turn) == ANYBODY:
        return 0
    elif view.tricks_left >= LAST_CALL and 2 * nearest_trick(expected) <= view.cards_each:
        saying = remark(ANYBODY, nearest_trick(expected), NO_SUIT)
    else:
        saying = remark(NOBODY, 0, NO_SUIT)
    return 0 if saying == view.last_remark(view.turn) else saying


def own_score(view: Collusion, seat: sc.Seat) -> int:
    return view.scores[seat]


def score_and_word(view: Collusion, seat: sc.Seat) -> int:
    """Counts the bonus that a kept pact brings the partner as the seat's own."""
    return view.scores[seat] + view.pair_bonus * view.has_kept_pact(seat)


@sc.bot(Collusion, "pact", talk=speak, aim=score_and_word)
def pact(view: Collusion, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Offers and accepts partnerships, bargains over a number of tricks, and is trained to end level with its partner.
    It asks for a suit, and leads the one asked of it by a partner who is behind. When a pact is lost it seeks another.
    """
    partner = view.partner(view.turn)
    is_obliged = partner != NOBODY and view.laid == 0 and view.tricks[partner] < view.tricks[view.turn]
    return view.asked[partner] if is_obliged else legal


@sc.bot(Collusion, "double-cross", talk=speak, aim=own_score)
def double_cross(view: Collusion, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Talks as `pact` does, but is trained to play for its own score, beside partners who keep their word."""
    return legal
