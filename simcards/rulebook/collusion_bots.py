from functools import cache
from itertools import product

from simcards.model.bits import count
from simcards.model.cards import Cards, suit_of
from simcards.model.game import Moves, Seat, options_of
from simcards.model.strategy import CERTAIN, adviser, bot
from simcards.model.tactics import SURE, best, chance_to_win, contenders, height
from simcards.rulebook.collusion import PATTERNS, Collusion

TRICKS = 13
STEPS = (1, 14, 14**2, 14**3)  # in the table's index, one more trick for this seat and for each of three others
SCALE = 1024
PAIR, FEWEST, ODD, PAIRED = range(4)  # the four `prospects`

# Weights, tuned in duels.
KEEPING = (1, 3, 5, 2)  # for parting with a middle card, and with a high one; for a short suit; for daring
WINNING = 40  # what reaching the target is worth, beside the points
STEERING = 0.2  # the share of tricks that two partners can send where they like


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


def chance_of(chances: int, prospect: int) -> int:
    return chances >> 16 * prospect & 0xFFFF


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
    for place, bonus in ((PAIR, view.pair_bonus), (FEWEST, view.fewest_bonus), (ODD, view.odd_bonus)):
        chance = chance_of(chances, place)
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


@adviser(Collusion, "outlook")
def outlook(view: Collusion, seat: Seat) -> int:
    """Only a bonus crosses the line, so all who are within one of it stand much alike."""
    own = everyone = 0
    for rival in view.seats:
        togo = max(view.target - view.totals[rival], view.pair_bonus + 2) + 12
        weight = (1 << 40) // (togo * togo * togo)
        own, everyone = weight if rival == seat else own, everyone + weight
    return CERTAIN * own // max(everyone, 1)
