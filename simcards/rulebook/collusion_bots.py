from functools import cache
from itertools import product

from simcards.core.bits import count, each
from simcards.core.cards import Cards, above, suit_number, suit_of
from simcards.core.game import Moves, Seat, options_of
from simcards.core.strategy import CERTAIN, adviser, bot
from simcards.core.tactics import SURE, best, chance_to_win, contenders, height
from simcards.rulebook.collusion import NOBODY, PATTERNS, Collusion, remark, understand

TRICKS = 13
STEPS = (1, 14, 14**2, 14**3)  # in the table's index, one more trick for this seat and for each of three others
SCALE = 1024

# Weights, tuned in duels.
KEEPING = (1, 3, 5, 2)  # for parting with a middle card, and with a high one; for a short suit; for daring
WINNING = 40  # what reaching the target is worth, beside the points
PACT_KEEPING = (8, 0, 4, 4)  # the same, with a partner
STEERING = 0.2  # the share of tricks that two partners can send where they like
PROMISING, SLIM = 3 * SCALE // 16, SCALE // 8  # the chances at which a pact is worth making, and is lost


@cache
def prospects() -> tuple[int, ...]:
    """By the tricks so far, four chances if the rest fall at random, in 16 bits each: that the first seat earns each of
    the three bonuses, and that it shares the pair bonus with the second seat if both steer for that."""
    game = Collusion(4, {name: option.default for name, option in options_of(Collusion).items()})

    @cache
    def chances(*tricks: int) -> tuple[float, ...]:
        if sum(tricks) == TRICKS:
            pattern, earners, _ = game.bonus_for(tricks)
            return (*(earners & 1 and pattern == name for name in PATTERNS), earners == 0b11)
        after = [chances(*(held + (seat == taker) for seat, held in enumerate(tricks))) for taker in range(4)]
        *alone, paired = (sum(column) / 4 for column in zip(*after, strict=True))
        steered = max(after[0][3], after[1][3], (after[2][3] + after[3][3]) / 2)
        return *alone, paired + STEERING * (steered - paired)

    def packed(tricks: tuple[int, ...]) -> int:
        return sum(round(SCALE * chance) << 16 * place for place, chance in enumerate(chances(*tricks)))

    return tuple(packed(tricks[::-1]) if sum(tricks) <= TRICKS else 0 for tricks in product(range(14), repeat=4))


def chances_after(view: Collusion, partner: Seat, taker: Seat) -> int:
    """The `prospects` of the seat to move, with this partner, once `taker` has the trick; -1 is nobody yet."""
    me = view.turn
    third = 0 if 0 not in (me, partner) else 1 if 1 not in (me, partner) else 2
    index = 0
    for seat in view.seats:
        step = STEPS[0] if seat == me else STEPS[1] if seat == partner else STEPS[2] if seat == third else STEPS[3]
        index += step * (view.tricks[seat] + (seat == taker))
    return prospects()[index]


def worth(view: Collusion, chances: int, tricks: int) -> int:
    """The points to expect, times SCALE. In a match, tricks near the target count against a seat with no bonus."""
    total, value, none = view.totals[view.turn], 0, SCALE
    for place, bonus in enumerate((view.pair_bonus, view.fewest_bonus, view.odd_bonus)):
        chance = chances >> 16 * place & 0xFFFF
        wins = view.in_match and total + tricks + bonus >= view.target
        value += chance * (tricks + bonus + (WINNING if wins else 0))
        none -= chance
    return value + none * (view.total_after(total, tricks, False) - total if view.in_match else tricks)


def outcomes(view: Collusion, partner: Seat) -> tuple[int, int]:
    """The prospects if the seat to move takes this trick, and if it does not."""
    return chances_after(view, partner, view.turn), chances_after(view, partner, view.taker if view.laid >= 2 else -1)


def own_gain(view: Collusion, taking: int, ducking: int) -> int:
    tricks = view.tricks[view.turn] + (view.tricks_left - 1 >> 2)
    return worth(view, taking, tricks + 1) - worth(view, ducking, tricks)


def card_value(view: Collusion, card: Cards, context: tuple[int, Cards, tuple[int, ...]]) -> int:
    """Serves the wish to take this trick or duck it, and keeps the top and bottom cards that steer the last tricks."""
    gain, hand, (middling, high, short, daring) = context
    standing = height(card, view.unseen(hand))
    wins = chance_to_win(view, card, standing + ((SURE - standing) * daring >> 4))
    keeping = (
        middling * min(standing, SURE - standing) + (high * standing >> 1) + 64 * short // count(hand & suit_of(card))
    )
    return (gain * wins >> 7) + keeping


@bot(Collusion, "heuristic")
def heuristic(view: Collusion, hand: Cards, legal: Moves) -> Moves:
    """Takes or ducks each trick by what that does to its chances of a bonus, and keeps high and low cards to steer
    with. In a match it knows that tricks near the target count against it. It does not talk."""
    taking, ducking = outcomes(view, view.left(view.turn))
    return best(contenders(view, legal, 0), card_value, view, (own_gain(view, taking, ducking), hand, KEEPING))


def worth_a_pact(view: Collusion, seat: Seat) -> bool:
    """A pact stands until its chance is slim. A new one must promise well over the bonuses that it would forgo."""
    chances = chances_after(view, seat, -1)
    if view.partner(view.turn) == seat + 1:
        return chances >> 48 > SLIM
    forgone = (chances >> 16 & 0xFFFF) * view.fewest_bonus + (chances >> 32 & 0xFFFF) * view.odd_bonus
    return (chances >> 48) * view.pair_bonus > 2 * forgone and chances >> 48 > PROMISING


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
        to_partner, to_rival = (
            chances_after(view, other, other) >> 48,
            chances_after(view, other, rival(view, other)) >> 48,
        )
        if view.laid > 0 and view.taker == other:
            otherwise = to_partner + ((to_rival - to_partner) * (3 - view.laid) >> 2)
        else:
            otherwise = to_partner + to_rival >> 1 if to_come and to_partner > to_rival else to_rival
        shared = ((taking >> 48) - otherwise) * view.pair_bonus
        gain += shared >> 2 if may_cheat else shared
        if not may_cheat and gain * shared < 0:
            gain = shared
        asked = understand(view.said[other])[2]
        if view.laid == 0 and asked and view.tricks[me] > view.tricks[other] and gain < 0:
            legal = legal & suit_of(1 << 16 * (asked - 1)) or legal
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


@adviser(Collusion, "outlook")
def outlook(view: Collusion, seat: Seat) -> int:
    """Only a bonus crosses the line, so all who are within one of it stand much alike."""
    own = everyone = 0
    for rival in view.seats:
        togo = max(view.target - view.totals[rival], view.pair_bonus + 2) + 12
        weight = (1 << 40) // (togo * togo * togo)
        own, everyone = weight if rival == seat else own, everyone + weight
    return CERTAIN * own // max(everyone, 1)
