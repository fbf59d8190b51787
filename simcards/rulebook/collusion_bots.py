from functools import cache
from itertools import product
from typing import NamedTuple

import simcards.plugin as sc
from simcards.rulebook.collusion import PATTERNS, Collusion
from simcards.rulebook.collusion_talk import NOBODY
from simcards.rulebook.tactics import SURE, chance_to_win, contenders, emboldened, height

TRICKS = 13
COUNTS = TRICKS + 1  # the numbers of tricks that a seat can have
SCALE = 1024  # a whole chance
CHANCE_BITS = 16
PAIR, FEWEST, ODD, PAIRED = range(4)  # the four chances in `prospects`


class Keeping(NamedTuple):
    """What parting with a card is worth, apart from this trick."""

    middling: int  # a middle card steers nothing
    high: int
    short: int  # a short suit is worth emptying
    daring: int  # as in `tactics.Style`


# Tuned in duels.
KEEPING = Keeping(middling=1, high=3, short=5, daring=2)
WINNING = 40  # what reaching the target is worth, beside the points
STEERING = 0.2  # the share of tricks that two partners can send where they like
BONUS_TRICKS = 2  # the points that tricks usually add to a bonus
REMOTENESS = 12  # points added to each seat's distance from the target, so that no lead is safe


@cache
def prospects() -> tuple[int, ...]:
    """By the tricks so far, four chances if the rest fall at random, packed into one number: that the first seat earns
    each of the three bonuses, and that it shares the pair bonus with the second seat if both steer for that."""
    game = Collusion(4, {"pair_bonus": 0, "fewest_bonus": 0, "odd_bonus": 0})

    @cache
    def chances(*tricks: int) -> tuple[float, ...]:
        if sum(tricks) == TRICKS:
            pattern, earners, _ = game.bonus_for(tricks)
            return (*(earners & 1 and pattern == name for name in PATTERNS), earners == 0b11)
        after = [chances(*(held + (seat == taker) for seat, held in enumerate(tricks))) for taker in range(4)]
        *alone, paired = (sum(column) / 4 for column in zip(*after, strict=True))
        to_me, to_partner, to_third, to_fourth = (one[PAIRED] for one in after)
        steered = max(to_me, to_partner, (to_third + to_fourth) / 2)
        return *alone, paired + STEERING * (steered - paired)

    def packed(tricks: tuple[int, ...]) -> int:
        if sum(tricks) > TRICKS:
            return 0
        return sum(round(SCALE * chance) << CHANCE_BITS * place for place, chance in enumerate(chances(*tricks)))

    return tuple(packed(tricks[::-1]) for tricks in product(range(COUNTS), repeat=4))


def chance_of(chances: int, prospect: int) -> int:
    return chances >> CHANCE_BITS * prospect & (1 << CHANCE_BITS) - 1


def chances_after(view: Collusion, partner: sc.Seat, taker: sc.Seat) -> int:
    """The `prospects` of the seat to move, with this partner, once `taker` has the trick; that may be NOBODY."""
    me = view.turn
    third = sc.position(~(1 << me | 1 << partner) & 0b1111)
    index = 0
    for seat in view.seats:
        step = COUNTS**2 if seat == third else COUNTS**3
        if seat == partner:
            step = COUNTS
        if seat == me:
            step = 1
        index += step * (view.tricks[seat] + (seat == taker))
    return prospects()[index]


def worth(view: Collusion, chances: int, tricks: int) -> int:
    """The points to expect, times SCALE. In a match, tricks near the target count against a seat with no bonus."""
    total, value, no_bonus = view.totals[view.turn], 0, SCALE
    for prospect, bonus in ((PAIR, view.pair_bonus), (FEWEST, view.fewest_bonus), (ODD, view.odd_bonus)):
        chance = chance_of(chances, prospect)
        wins = view.in_match and total + tricks + bonus >= view.target
        value += chance * (tricks + bonus + (WINNING if wins else 0))
        no_bonus -= chance
    bare_gain = view.total_after(total, tricks, bonus=False) - total if view.in_match else tricks
    return value + no_bonus * bare_gain


def outcomes(view: Collusion, partner: sc.Seat) -> tuple[int, int]:
    """The prospects if the seat to move takes this trick, and if it does not."""
    likely_taker = view.taker if view.laid >= 2 else NOBODY
    return chances_after(view, partner, view.turn), chances_after(view, partner, likely_taker)


def own_gain(view: Collusion, taking: int, ducking: int) -> int:
    """What taking this trick is worth, to a seat that gets its share of the later ones."""
    tricks = view.tricks[view.turn] + (view.tricks_left - 1) // 4
    return worth(view, taking, tricks + 1) - worth(view, ducking, tricks)


def card_value(view: Collusion, card: sc.Cards, situation: tuple[int, sc.Cards, Keeping]) -> int:
    """Serves the wish to take this trick or duck it, and keeps the top and bottom cards that steer the last tricks."""
    gain, hand, (middling, high, short, daring) = situation
    standing = height(card, view.unseen(hand))
    value = gain * chance_to_win(view, card, emboldened(standing, daring)) // (SURE // 2)
    value += middling * min(standing, SURE - standing) + high * standing // 2
    return value + short * (SURE // 4) // sc.count(hand & sc.suit_of(card))


@sc.bot(Collusion, "heuristic")
def heuristic(view: Collusion, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Takes or ducks each trick by what that does to its chances of a bonus, and keeps high and low cards to steer
    with. In a match it knows that tricks near the target count against it. It does not talk."""
    taking, ducking = outcomes(view, view.left(view.turn))
    return sc.best(contenders(view, legal, 0), card_value, view, (own_gain(view, taking, ducking), hand, KEEPING))


@sc.adviser(Collusion, "outlook")
def outlook(view: Collusion, seat: sc.Seat) -> int:
    """A seat's chance falls with the cube of its distance from the target. Only a bonus crosses the line, so all who
    are within one of it stand alike."""
    own = everyone = 0
    for rival in view.seats:
        distance = max(view.target - view.totals[rival], view.pair_bonus + BONUS_TRICKS) + REMOTENESS
        weight = (1 << 40) // (distance * distance * distance)
        everyone += weight
        if rival == seat:
            own = weight
    return sc.CERTAIN * own // max(everyone, 1)
