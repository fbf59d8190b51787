from functools import cache
from itertools import product
from typing import NamedTuple

import simcards.plugin as sc
from simcards.rulebook.collusion import NOBODY, PATTERNS, Collusion
from simcards.rulebook.tactics import SURE, bounded, chance_to_win, contenders, emboldened, height

TRICKS = 13
COUNTS = TRICKS + 1  # the numbers of tricks that a seat can have
SCALE = 1024  # a whole chance
CHANCE_BITS = 16
PAIR, FEWEST, ODD = range(3)  # the chances in `prospects`
WINNING = 40  # what reaching the target is worth beside the points: more than the greatest of the usual bonuses
TIE_BREAK = 24  # between a pair who both reach the target, a trick more is worth about this part of the prize
MOST_GAIN = 1 << 30  # from a trick, with room to spare for the greatest options
# For `outlook`. A bonus comes with about two tricks, and a deal that brings one scores about twelve: that much is added
# to each seat's distance from the target, since no lead is safe from one such deal.
BONUS_TRICKS, REMOTENESS = 2, 12


class Keeping(NamedTuple):
    """The worth of parting with a card, apart from this trick."""

    middling: int  # a middle card steers nothing
    high: int
    short: int  # a short suit is worth emptying
    daring: int  # as in `tactics.Style`


# Made by `python benchmarks/tune.py collusion`.
KEEPING = Keeping(middling=1, high=11, short=22, daring=2)


@cache
def prospects() -> tuple[int, ...]:
    """Gives, by the tricks so far, the chances that the first seat earns each of the three bonuses if the rest fall at
    random, packed into one number."""
    game = Collusion(4, {"pair_bonus": 0, "fewest_bonus": 0, "odd_bonus": 0})

    @cache
    def chances(*tricks: int) -> tuple[float, ...]:
        if sum(tricks) == TRICKS:
            pattern, earners, _ = game.bonus_for(tricks)
            return tuple(earners & 1 and pattern == name for name in PATTERNS)
        after = [chances(*(held + (seat == taker) for seat, held in enumerate(tricks))) for taker in range(4)]
        return tuple(sum(column) / 4 for column in zip(*after, strict=True))

    def packed(tricks: tuple[int, ...]) -> int:
        if sum(tricks) > TRICKS:
            return 0
        return sum(round(SCALE * chance) << CHANCE_BITS * place for place, chance in enumerate(chances(*tricks)))

    return tuple(packed(tricks[::-1]) for tricks in product(range(COUNTS), repeat=4))


def chance_of(chances: int, prospect: int) -> int:
    return chances >> CHANCE_BITS * prospect & (1 << CHANCE_BITS) - 1


def chances_after(view: Collusion, taker: sc.Seat) -> int:
    """Gives the `prospects` of the seat to move, once `taker` has the trick; that may be NOBODY."""
    index = 0
    for seat in view.seats:
        place = seat ^ view.turn  # the seat to move comes first, and the order of the others does not matter
        step = (COUNTS if place & 1 else 1) * (COUNTS**2 if place & 2 else 1)
        index += step * (view.tricks[seat] + (seat == taker))
    return prospects()[index]


def worth_in_deal(view: Collusion, chances: int, tricks: int) -> int:
    """Gives the points to expect, times SCALE."""
    bonuses = chance_of(chances, PAIR) * view.pair_bonus + chance_of(chances, FEWEST) * view.fewest_bonus
    return SCALE * tricks + bonuses + chance_of(chances, ODD) * view.odd_bonus


def worth_in_match(view: Collusion, chances: int, tricks: int) -> int:
    """Gives `worth_in_deal` where a bonus may win the match, and tricks near the target count against a seat with no
    bonus."""
    total, value, no_bonus = view.totals[view.turn], 0, SCALE
    to_go = view.target - total - tricks
    only_pairs_win = view.pair_bonus >= to_go > max(view.fewest_bonus, view.odd_bonus)
    each_trick = max((to_go + WINNING) // TIE_BREAK, 1) if only_pairs_win else 1
    for prospect, bonus in ((PAIR, view.pair_bonus), (FEWEST, view.fewest_bonus), (ODD, view.odd_bonus)):
        chance, prize = chance_of(chances, prospect), bonus
        if bonus >= to_go:
            prize = max(to_go, 0) + WINNING
            if prospect == PAIR:  # with any of three rivals, and one with a higher total would be the winner
                ahead = sum(view.totals[seat] > total for seat in view.seats)
                prize = prize * (3 - ahead) // 3
        value += chance * (each_trick * tricks + prize)
        no_bonus -= chance
    return value + no_bonus * each_trick * (view.total_after(total, tricks, bonus=False) - total)


def own_gain(view: Collusion) -> int:
    """Gives what taking this trick is worth, to a seat that gets its share of the later ones."""
    likely_taker = view.taker if view.laid >= 2 else NOBODY
    taking, ducking = chances_after(view, view.turn), chances_after(view, likely_taker)
    tricks = view.tricks[view.turn] + (view.tricks_left - 1) // 4
    if view.in_match:
        return worth_in_match(view, taking, tricks + 1) - worth_in_match(view, ducking, tricks)
    return worth_in_deal(view, taking, tricks + 1) - worth_in_deal(view, ducking, tricks)


def parting_value(card: sc.Cards, hand: sc.Cards, standing: int, keeping: Keeping) -> int:
    """Gives the worth of parting with a card of this `height`. Top and bottom cards are worth keeping, since they steer
    the last tricks."""
    value = keeping.middling * min(standing, SURE - standing) + keeping.high * standing // 2
    return value + keeping.short * (SURE // 4) // sc.count(hand & sc.suit_of(card))


def card_value(view: Collusion, card: sc.Cards, situation: tuple[int, sc.Cards, Keeping]) -> int:
    """Serves the wish to take this trick or duck it."""
    gain, hand, keeping = situation
    standing = height(card, view.unseen(hand))
    now = gain * chance_to_win(view, card, emboldened(standing, keeping.daring)) // (SURE // 8)
    return now + parting_value(card, hand, standing, keeping)


def choose(view: Collusion, hand: sc.Cards, legal: sc.Moves, keeping: Keeping) -> sc.Moves:
    gain = bounded(own_gain(view), MOST_GAIN)
    return sc.best(contenders(view, legal, 0), card_value, view, (gain, hand, keeping))


@sc.bot(Collusion, "heuristic")
def heuristic(view: Collusion, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Takes or ducks each trick by what that does to its chances of a bonus, and keeps high and low cards to steer
    with. In a match it knows that tricks near the target count against it. It does not talk."""
    return choose(view, hand, legal, KEEPING)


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
