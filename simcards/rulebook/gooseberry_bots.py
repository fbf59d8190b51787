from functools import cache
from itertools import product

from simcards.model.bits import count, highest, lowest, position
from simcards.model.cards import BLACK, Cards, above, below, lowest_of_each_suit, ranks, suit_of
from simcards.model.game import Moves, Seat
from simcards.model.strategy import CERTAIN, adviser, ahead, bot
from simcards.model.tactics import SURE, best
from simcards.rulebook.gooseberry import JOKER, Gooseberry, goose, in_the_middle, raw_score

TRICKS = 11
MIDDLE, NEARLY = ranks("TJ"), ranks("9Q")

# Weights, tuned in duels.
KEEPING = (8, 1, 9, 4)  # for emptying a short suit; for parting with a middle card; a void's likelihood; the Joker's
MATCH = (24, 18, 8, 40)  # a deal's usual score; how far it strays; the weight of the match's end; how near that counts


@cache
def middle_chances() -> tuple[int, ...]:
    """By own, left and right tricks so far: the chance of the middle score if the rest fall at random, in 16 bits
    each for the next trick going to oneself, to the left and to the right."""

    @cache
    def chance(own: int, left: int, right: int) -> float:
        if own + left + right >= TRICKS:
            return in_the_middle(raw_score(own, right), raw_score(left, own), raw_score(right, left))
        return (chance(own + 1, left, right) + chance(own, left + 1, right) + chance(own, left, right + 1)) / 3

    def packed(own: int, left: int, right: int) -> int:
        after = chance(own + 1, left, right), chance(own, left + 1, right), chance(own, left, right + 1)
        return sum(round(SURE * one) << 16 * place for place, one in enumerate(after))

    return tuple(packed(*tricks) for tricks in product(range(TRICKS), repeat=3))


def match_chance(view: Gooseberry, own: int, left: int, right: int) -> int:
    """The chance, out of CERTAIN, of winning a match from these totals."""
    usual, spread = MATCH[0], MATCH[1]
    togo = view.target - max(own, left, right)
    if togo <= 0:
        winners = view.winners_with((own, left, right))
        return (winners & 1) * CERTAIN // count(winners)
    spread += togo >> 2
    over_left, over_right = ahead(own - left, spread), ahead(own - right, spread)
    if view.winner == "middle":
        return (over_left * (CERTAIN - over_right) + over_right * (CERTAIN - over_left)) // CERTAIN
    line = view.target - max(togo, usual)  # who stands above it may well cross with the leader
    me, one, two = ahead(own - line, spread), ahead(left - line, spread), ahead(right - line, spread)
    alone, outlasting = me * (CERTAIN - one) * (CERTAIN - two), (CERTAIN - me) * one * two
    all_or_none = me * one * two + (CERTAIN - me) * (CERTAIN - one) * (CERTAIN - two)
    return (alone + outlasting + all_or_none // 3) // (CERTAIN * CERTAIN)


@adviser(Gooseberry, "outlook")
def outlook(view: Gooseberry, seat: Seat) -> int:
    return match_chance(view, view.totals[seat], view.totals[view.left(seat)], view.totals[view.right(seat)])


def ending_worth(view: Gooseberry, own: int, left: int, right: int) -> int:
    """The match's prospects from these tricks, summed over three ways in which the rest might fall."""
    me, rest = view.turn, TRICKS - own - left - right
    most, least = rest + 2 >> 1, rest >> 2
    most = min(most, rest - least)
    worth = 0
    for way in range(3):
        shares = (most, least, rest - most - least, most, least)
        a, b, c = own + shares[way], left + shares[way + 1], right + shares[way + 2]
        worth += match_chance(
            view,
            view.totals[me] + view.score_of(a, b, c),
            view.totals[view.left(me)] + view.score_of(b, c, a),
            view.totals[view.right(me)] + view.score_of(c, a, b),
        )
    return worth


def trick_worths(view: Gooseberry) -> tuple[int, int, int]:
    """What it is worth if this trick goes to the seat to move, to its left, and to its right."""
    me, to_me, to_left, to_right = view.turn, 0, 0, 0
    tricks = view.tricks[me], view.tricks[view.left(me)], view.tricks[view.right(me)]
    chances = middle_chances()[(tricks[0] * TRICKS + tricks[1]) * TRICKS + tricks[2]]
    for taker in view.seats:
        own, left, right = tricks[0] + (taker == 0), tricks[1] + (taker == 1), tricks[2] + (taker == 2)
        worth = SURE * raw_score(own, right) + view.bonus * (chances >> 16 * taker & 0xFFFF)
        if view.in_match and (view.winner == "middle" or max(view.totals) + MATCH[3] >= view.target):
            worth = (worth >> 3) + (MATCH[2] * ending_worth(view, own, left, right) >> 6)
        to_me, to_left, to_right = to_left, to_right, worth
    return to_me, to_left, to_right


def void_chance(view: Gooseberry, seat: Seat, other: Seat, cards: Cards) -> int:
    """The chance that a seat holds none of these unseen cards."""
    possible = cards & ~view.lacks[seat]
    return 0 if possible & view.lacks[other] else SURE >> (count(possible) * KEEPING[2] >> 2)


def mix(chance: int, worth: int, otherwise: int) -> int:
    return otherwise + (chance * (worth - otherwise) >> 8)


def card_value(view: Gooseberry, card: Cards, context: tuple[int, int, int, Cards]) -> int:
    to_me, to_left, to_right, hand = context
    unseen, suit = view.unseen(hand), suit_of(card)
    left, right = view.left(view.turn), view.right(view.turn)
    lower, higher = count(unseen & below(card)), count(unseen & above(card))
    if view.trick & JOKER:
        worth = to_me
    elif view.laid == 2:
        odd = goose(view.trick | card)
        worth = to_me if odd == card else to_left if odd == view.top else to_right
    elif view.laid == 1:  # the right has led, and the left plays last
        void = void_chance(view, left, right, unseen & view.led)
        if card & view.led:
            under = count(unseen & below(lowest(view.top | card)))
            over = count(unseen & above(highest(view.top | card)))
            mine, theirs = (under, over) if card < view.top else (over, under)
            total = count(unseen & view.led)
            following = (mine * to_me + theirs * to_right + (total - mine - theirs) * to_left) // max(total, 1)
            worth = mix(void, to_left, following)
        else:
            same_colour = (card & BLACK != 0) == (view.top & BLACK != 0)
            worth = mix(void, (to_right + 2 * to_left if same_colour else 2 * to_right + to_me) // 3, to_me)
    else:
        pairs = max((lower + higher) * (lower + higher - 1), 1)
        both_follow = mix(2 * lower * higher * SURE // pairs, to_me, to_left + to_right >> 1)
        left_void, right_void = (
            void_chance(view, left, right, unseen & suit),
            void_chance(view, right, left, unseen & suit),
        )
        neither = (2 * to_me + to_left + to_right) >> 2
        worth = mix(left_void, mix(right_void, neither, to_left), mix(right_void, to_right, both_follow))
    short = KEEPING[3] if hand & JOKER else KEEPING[0]
    return worth + 4 * KEEPING[1] * min(lower, higher) + (16 * short >> count(hand & suit))


def gift_value(view: Gooseberry, gift: Moves, worths: tuple[int, int, int]) -> int:
    seat = position(gift)
    return worths[0] if seat == view.turn else worths[1] if seat == view.left(view.turn) else worths[2]


@bot(Gooseberry, "heuristic")
def heuristic(view: Gooseberry, hand: Cards, legal: Moves) -> Moves:
    """Steers each trick, and the Joker's gift, to whoever best serves its score and its chance of the middle bonus.
    Near the end of a match it steers for the win instead, which can mean staying under the target."""
    to_me, to_left, to_right = trick_worths(view)
    if view.decision == "give":
        return best(legal, gift_value, view, (to_me, to_left, to_right))
    ends = lowest_of_each_suit(legal)
    if view.laid == 0 and 2 * to_me > to_left + to_right:  # to win, a suit is led from the middle
        legal = lowest_of_each_suit(legal & MIDDLE | legal & NEARLY & ~suit_of(legal & MIDDLE)) or ends
    elif not legal & view.led:  # to lose, from the bottom; and only the suit of a discard can matter
        legal = ends
    return best(legal, card_value, view, (to_me, to_left, to_right, hand))
