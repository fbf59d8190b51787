"""The Collusion bots that talk.

Each forecasts its tricks from its hand, and names the number nearest to its partner's that it can manage. It then plays
the card that brings its forecast nearest to where its partner will end, judged by that one's word and tricks so far.
"""

from typing import NamedTuple

import simcards.plugin as sc
from simcards.rulebook.collusion import (
    ANYBODY,
    EVERYONE,
    NO_SUIT,
    NOBODY,
    Collusion,
    aim_in,
    partner_in,
    remark,
    suit_in,
)
from simcards.rulebook.collusion_bots import KEEPING, Keeping, parting_value
from simcards.rulebook.collusion_bots import choose as choose_alone
from simcards.rulebook.tactics import SURE, SURE_BITS, WEIGHT_BITS, contenders, emboldened, height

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
    """Gives, in each suit, all that is lower than the highest of these."""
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
    """Gives the cards with which a hand might lose the lead."""
    return hand & ~ladder.masters & ~ladder.orphans


LAST_CALL = 5  # with fewer tricks left there is no time to agree on a pact and then play for it
ENDGAME = 4  # tricks, in which few cards are left to steer with
RIVAL_BONUSES = 4  # a pact is not worth seeking if another bonus is more than this many times the pair's
FAR = 1 << 20  # further than any two forecasts are apart


class Bargaining(NamedTuple):
    """Differences from a seat's forecast, in parts of SURE to a trick, for each trick that is left."""

    fewer: int  # it can take this much less
    more: int  # or this much more
    joining: int  # it takes a partner whose number is this near


class Aiming(NamedTuple):
    """Where a partner expects the two of them to end, in parts of SURE to a trick."""

    doubt: int  # how far it goes by its partner's tricks so far, and not by the number named
    usual_share: int  # of each trick left, for a partner whose word is doubted
    to_partner: int  # what this trick adds to its partner's


class Trusting(NamedTuple):
    """What a partner who has yet to play will do, in sixteenths of its chance to hold a higher card."""

    wanting: int  # it takes the trick when it is behind
    forced: int  # and when it is not


class Steering(NamedTuple):
    """The worth of a card to a partner, beside its `Keeping`."""

    focus: int  # the weight of the square of the tricks by which the two would differ
    risk: int  # the weight of each trick that it may yet be left to take
    trick: int  # the worth of taking this one
    obliging: int  # the worth of leading the suit asked for


class Manner(NamedTuple):
    power: Power
    leading: Leading
    aiming: Aiming
    trusting: Trusting
    steering: Steering
    keeping: Keeping


class Weights(NamedTuple):
    bargaining: Bargaining
    early: Manner
    late: Manner  # in the ENDGAME


# Made by `python benchmarks/tune.py collusion`.
WEIGHTS = Weights(
    bargaining=Bargaining(fewer=9, more=3, joining=42),
    early=Manner(
        power=Power(any_card=26, orphan=-45, master=7, second=4, third=14, safe=-11, unguarded=16),
        leading=Leading(at_all=99, master=5, orphan=41, no_safe_card=-13),
        aiming=Aiming(doubt=124, usual_share=26, to_partner=53),
        trusting=Trusting(wanting=17, forced=2),
        steering=Steering(focus=167, risk=136, trick=-10, obliging=35),
        keeping=Keeping(middling=6, high=41, short=229, daring=1),
    ),
    late=Manner(
        power=Power(any_card=62, orphan=-45, master=25, second=12, third=7, safe=-17, unguarded=34),
        leading=Leading(at_all=71, master=9, orphan=54, no_safe_card=10),
        aiming=Aiming(doubt=184, usual_share=9, to_partner=267),
        trusting=Trusting(wanting=5, forced=6),
        steering=Steering(focus=447, risk=199, trick=138, obliging=33),
        keeping=Keeping(middling=7, high=62, short=156, daring=3),
    ),
)


def manner_of(view: Collusion, weights: Weights) -> Manner:
    return weights.late if view.tricks_left <= ENDGAME else weights.early


def nearest_trick(parts: int) -> int:
    return parts + SURE // 2 >> SURE_BITS


def forecast(view: Collusion, hand: sc.Cards, ladder: Ladder, manner: Manner) -> int:
    """Gives the tricks on which the seat to move expects to end, in parts of SURE."""
    to_come = tricks_to_come(hand, ladder, manner.power)
    if view.laid == 0:
        to_come += tricks_from_leading(hand, ladder, manner.leading)
    return SURE * view.tricks[view.turn] + min(max(to_come, 0), SURE * view.tricks_left)


def number_of(view: Collusion, seat: sc.Seat) -> int:
    """Gives the number that a seat named, unless it has passed that."""
    return max(aim_in(view.said[seat]), view.tricks[seat])


def chosen_partner(view: Collusion, expected: int, bargaining: Bargaining) -> sc.Seat:
    """Gives its partner while they can still end level. Or else, of the seats that are free and whose number is near,
    one that has asked for it, or the nearest. That may be NOBODY."""
    me, left, chosen, nearest = view.turn, view.tricks_left, NOBODY, FAR
    for seat in view.seats:
        apart, wanted = abs(SURE * number_of(view, seat) - expected), view.wanted(seat)
        if wanted == me and view.wanted(me) == seat:
            distance = -FAR
        elif wanted in (me, ANYBODY) and seat != me and left >= LAST_CALL and apart <= bargaining.joining * left:
            distance = -1 if wanted == me else apart
        else:
            distance = FAR
        if distance < nearest and abs(view.tricks[seat] - view.tricks[me]) <= left:
            chosen, nearest = seat, distance
    return chosen


def chosen_aim(view: Collusion, partner: sc.Seat, expected: int, bargaining: Bargaining) -> int:
    """Gives the number nearest to the partner's that the seat can manage."""
    least = max(nearest_trick(expected - bargaining.fewer * view.tricks_left), view.tricks[view.turn])
    most = nearest_trick(expected + bargaining.more * view.tricks_left)
    return max(min(number_of(view, partner), most), least, view.tricks[partner])


def chosen_suit(view: Collusion, winners: sc.Cards, partner: sc.Seat) -> int:
    """Gives, when behind its partner, a suit in which it holds the top card: the one already asked for, while that
    holds."""
    if view.partner(view.turn) != partner or view.tricks[view.turn] >= view.tricks[partner] or not winners:
        return NO_SUIT
    asked = suit_in(view.said[view.turn])
    return asked if asked != NO_SUIT and winners & sc.SUITS[asked] else sc.suit_number(sc.lowest(winners))


def speak(view: Collusion, hand: sc.Cards, weights: Weights) -> int:
    """Makes an offer or answers one, and after that speaks only when something has changed."""
    if view.pair_bonus == 0 or RIVAL_BONUSES * view.pair_bonus < max(view.fewest_bonus, view.odd_bonus):
        return 0
    said, ladder = view.said[view.turn], ladder_of(view.unseen(hand))
    expected = forecast(view, hand, ladder, manner_of(view, weights))
    partner = chosen_partner(view, expected, weights.bargaining)
    if partner != NOBODY:
        aim = chosen_aim(view, partner, expected, weights.bargaining)
        saying = remark(partner, aim, chosen_suit(view, hand & ladder.masters, partner))
    elif not said or (partner_in(said) not in (NOBODY, ANYBODY) and view.tricks_left >= LAST_CALL):
        saying = remark(ANYBODY, nearest_trick(expected), NO_SUIT)
    else:
        saying = said if partner_in(said) == ANYBODY else remark(NOBODY, 0, NO_SUIT)
    return 0 if saying == said else saying


class Course(NamedTuple):
    """What a partner weighs its cards by. Tricks are in parts of SURE."""

    hand: sc.Cards
    partner: sc.Seat
    ladder: Ladder
    needed: int  # the tricks that it has yet to take
    overtaking: int  # one of the two figures of `Trusting`
    top: int  # the `height` of the card that is winning
    asked: sc.Cards  # the suit that it should lead
    may_hold: tuple[sc.Cards, sc.Cards, sc.Cards]  # what the partner and each rival might yet play to this trick


def may_play(view: Collusion, seat: sc.Seat) -> sc.Cards:
    return sc.FULL_PACK & ~view.lacks[seat] if (seat - view.turn) % 4 < 4 - view.laid else 0


def course_for(view: Collusion, hand: sc.Cards, partner: sc.Seat, manner: Manner) -> Course:
    me, unseen, aiming = view.turn, view.unseen(hand), manner.aiming
    named = SURE * number_of(view, partner)
    unaided = SURE * view.tricks[partner] + aiming.usual_share * view.tricks_left
    needed = named + (aiming.doubt * (unaided - named) >> SURE_BITS) - SURE * view.tricks[me]
    ladder, suit = ladder_of(unseen), suit_in(view.said[partner])
    is_ahead = tricks_to_come(hand, ladder, manner.power) > needed
    rival = sc.position(EVERYONE ^ 1 << me ^ 1 << partner)
    return Course(
        hand,
        partner,
        ladder,
        needed,
        overtaking=manner.trusting.wanting if is_ahead else manner.trusting.forced,
        top=height(view.top, unseen),
        asked=sc.SUITS[suit] if view.laid == 0 and suit != NO_SUIT else 0,
        may_hold=(may_play(view, partner), may_play(view, rival), may_play(view, me ^ partner ^ rival)),
    )


def takers(view: Collusion, card: sc.Cards, standing: int, course: Course, daring: int) -> tuple[int, int]:
    """Gives the chances that the trick goes to the seat to move, and to its partner, after a card of this `height`."""
    beats, led = view.laid == 0 or view.beats(card), view.led or card
    winning = standing if beats else course.top
    partners, *rivals = course.may_hold
    past_rivals = SURE
    for cards in rivals:
        if cards & led:
            past_rivals = past_rivals * emboldened(winning, daring) >> SURE_BITS
    overtaken = min((SURE - winning) * course.overtaking >> WEIGHT_BITS, SURE) if partners & led else 0
    if beats:
        return past_rivals * (SURE - overtaken) >> SURE_BITS, overtaken
    return 0, past_rivals if view.taker == course.partner else overtaken


def steering_value(view: Collusion, card: sc.Cards, situation: tuple[Course, Manner]) -> int:
    """Counts the square of the tricks by which the partners would differ, whoever takes this one."""
    course, (power, leading, aiming, _, steering, keeping) = situation
    standing, rest = height(card, view.unseen(course.hand)), course.hand & ~card
    to_me, to_partner = takers(view, card, standing, course, keeping.daring)
    later, with_trick = tricks_to_come(rest, course.ladder, power), SURE * view.tricks_left
    if exits(rest, course.ladder):
        with_trick = min(SURE + later + tricks_from_leading(rest, course.ladder, leading), with_trick)
    if_mine, if_rivals = with_trick - course.needed, later - course.needed
    if_partners = if_rivals - aiming.to_partner
    squares = to_me * if_mine * if_mine + to_partner * if_partners * if_partners
    squares += (SURE - to_me - to_partner) * if_rivals * if_rivals
    at_risk = later + (to_me * (with_trick - SURE - later) >> SURE_BITS)
    cost = steering.focus * (squares >> 2 * SURE_BITS) + steering.risk * at_risk
    value = parting_value(card, course.hand, standing, keeping) - cost // view.tricks_left
    value += steering.trick * to_me >> WEIGHT_BITS
    return value + (steering.obliging if card & course.asked else 0)


def choose(view: Collusion, hand: sc.Cards, legal: sc.Moves, weights: Weights, lone_keeping: Keeping) -> sc.Moves:
    partner = view.wanted(view.turn)
    if partner in (NOBODY, ANYBODY):
        return choose_alone(view, hand, legal, lone_keeping)
    cheapest_winner = sc.lowest(legal & sc.above(view.top))
    cards = contenders(view, legal, 0) | sc.lowest_of_each_suit(legal) | cheapest_winner
    manner = manner_of(view, weights)
    return sc.best(cards, steering_value, view, (course_for(view, hand, partner, manner), manner))


def pact_talk(view: Collusion, hand: sc.Cards) -> int:
    return speak(view, hand, WEIGHTS)


@sc.bot(Collusion, "pact", talk=pact_talk)
def pact(view: Collusion, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Offers and accepts partnerships, bargains over a number of tricks, and plays to end on it. It asks for a suit,
    and favours the one asked of it. When a pact is lost it seeks a new partner."""
    return choose(view, hand, legal, WEIGHTS, KEEPING)


@sc.bot(Collusion, "double-cross", talk=pact_talk)
def double_cross(view: Collusion, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Talks as `pact` does, and lets its partner keep to their pact, but plays for itself as `heuristic` does."""
    return choose_alone(view, hand, legal, KEEPING)
