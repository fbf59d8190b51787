from functools import cache
from itertools import product
from typing import NamedTuple

import simcards.plugin as sc
from simcards.rulebook.gooseberry import JOKER, Gooseberry, goose, in_the_middle, raw_score
from simcards.rulebook.tactics import SURE, bounded

TRICKS = 11

# Rough estimates, from the usual bonus of 10 and an even share of the other 33 points.
GOOD_SCORE = 24  # in a deal: that share, the bonus, and a trick or two more
SPREAD = 18  # the lead that is kept 3 times in 4, with one deal to go: the bonus, and the eight points of a few tricks


def match_chance(view: Gooseberry, own: int, left: int, right: int) -> int:
    """Gives the chance, out of CERTAIN, of winning a match from these totals."""
    to_go = view.target - max(own, left, right)
    if to_go <= 0:
        winners = view.winners_with((own, left, right))
        return (winners & 1) * sc.CERTAIN // sc.count(winners)
    spread = SPREAD + to_go // 4
    if view.winner == "middle":
        over_left, over_right = sc.ahead(own - left, spread), sc.ahead(own - right, spread)
        return (over_left * (sc.CERTAIN - over_right) + over_right * (sc.CERTAIN - over_left)) // sc.CERTAIN
    line = view.target - max(to_go, GOOD_SCORE)  # who stands above it may well cross with the leader
    me, one, two = sc.ahead(own - line, spread), sc.ahead(left - line, spread), sc.ahead(right - line, spread)
    alone, outlasting = me * (sc.CERTAIN - one) * (sc.CERTAIN - two), (sc.CERTAIN - me) * one * two
    all_or_none = me * one * two + (sc.CERTAIN - me) * (sc.CERTAIN - one) * (sc.CERTAIN - two)
    return (alone + outlasting + all_or_none // 3) // (sc.CERTAIN * sc.CERTAIN)


@sc.adviser(Gooseberry, "outlook")
def outlook(view: Gooseberry, seat: sc.Seat) -> int:
    return match_chance(view, view.totals[seat], view.totals[view.left(seat)], view.totals[view.right(seat)])


def chance_after_deal(view: Gooseberry, own: int, left: int, right: int) -> int:
    """Gives the `match_chance` of the seat to move, if the deal ends with these tricks."""
    me = view.turn
    return match_chance(
        view,
        view.totals[me] + view.score_of(own, left, right),
        view.totals[view.left(me)] + view.score_of(left, right, own),
        view.totals[view.right(me)] + view.score_of(right, own, left),
    )


def ending_worth(view: Gooseberry, own: int, left: int, right: int) -> int:
    """Gives the match's prospects from these tricks, summed over three uneven ways in which the rest might fall."""
    rest = TRICKS - own - left - right
    least = rest // 4
    most = min(rest // 2 + 1, rest - least)
    shares = (most, least, rest - most - least)
    worth = 0
    for way in range(3):
        worth += chance_after_deal(view, own + shares[way], left + shares[(way + 1) % 3], right + shares[(way + 2) % 3])
    return worth


MIDDLE, NEARLY = sc.ranks("TJ"), sc.ranks("9Q")
CHANCE_BITS = 16
ENDGAME = 40  # points from the target, or two deals with a bonus: within these the match counts for more than the deal
ENDGAME_DISCOUNT = 8  # divides the worth of both, so that the `Weights` still count beside their sum
MOST_WORTH = 1 << 20  # of a trick, with room to spare for the greatest `bonus`

Worths = tuple[int, int, int]  # of the trick going to the seat to move, to its left, and to its right


class Weights(NamedTuple):
    emptying: int  # the worth of a void; each card held in the suit halves it
    emptying_with_joker: int
    parting_with_a_middle_card: int
    void_halvings: int  # in quarters: how much less likely a void is for each card that a seat might hold


# Made by `python benchmarks/tune.py gooseberry`.
WEIGHTS = Weights(emptying=131, emptying_with_joker=68, parting_with_a_middle_card=5, void_halvings=10)


@cache
def middle_chances() -> tuple[int, ...]:
    """Gives, by own, left and right tricks so far: the chance of the middle score if the rest fall at random. Three
    chances are packed into each number, for the next trick going to oneself, to the left and to the right."""

    @cache
    def chance(own: int, left: int, right: int) -> float:
        if own + left + right >= TRICKS:
            return in_the_middle(raw_score(own, right), raw_score(left, own), raw_score(right, left))
        return (chance(own + 1, left, right) + chance(own, left + 1, right) + chance(own, left, right + 1)) / 3

    def packed(own: int, left: int, right: int) -> int:
        after = chance(own + 1, left, right), chance(own, left + 1, right), chance(own, left, right + 1)
        return sum(round(SURE * one) << CHANCE_BITS * place for place, one in enumerate(after))

    return tuple(packed(*tricks) for tricks in product(range(TRICKS), repeat=3))


def trick_worths(view: Gooseberry) -> Worths:
    me, to_me, to_left, to_right = view.turn, 0, 0, 0
    tricks = view.tricks[me], view.tricks[view.left(me)], view.tricks[view.right(me)]
    chances = middle_chances()[(tricks[0] * TRICKS + tricks[1]) * TRICKS + tricks[2]]
    for taker in view.seats:
        own, left, right = tricks[0] + (taker == 0), tricks[1] + (taker == 1), tricks[2] + (taker == 2)
        middle_chance = chances >> CHANCE_BITS * taker & (1 << CHANCE_BITS) - 1
        worth = SURE * raw_score(own, right) + view.bonus * middle_chance
        if view.in_match and (view.winner == "middle" or max(view.totals) + ENDGAME >= view.target):
            worth = worth // ENDGAME_DISCOUNT + ending_worth(view, own, left, right) // ENDGAME_DISCOUNT
        worth = bounded(worth, MOST_WORTH)
        to_me, to_left, to_right = to_left, to_right, worth  # after three turns each is in its place
    return to_me, to_left, to_right


def void_chance(view: Gooseberry, seat: sc.Seat, other: sc.Seat, cards: sc.Cards, halvings: int) -> int:
    """Gives the chance that a seat holds none of these unseen cards, which it shares with one other."""
    possible = cards & ~view.lacks[seat]
    return 0 if possible & view.lacks[other] else SURE >> sc.count(possible) * halvings // 4


def mix(chance: int, worth: int, otherwise: int) -> int:
    return otherwise + chance * (worth - otherwise) // SURE


def worth_of_lead(view: Gooseberry, card: sc.Cards, unseen: sc.Cards, worths: Worths, halvings: int) -> int:
    to_me, to_left, to_right = worths
    left, right, suit = view.left(view.turn), view.right(view.turn), unseen & sc.suit_of(card)
    lower, higher = sc.count(unseen & sc.below(card)), sc.count(unseen & sc.above(card))
    pairs = max((lower + higher) * (lower + higher - 1), 1)
    both_follow = mix(min(2 * lower * higher * SURE // pairs, SURE), to_me, (to_left + to_right) // 2)
    neither_follows = (2 * to_me + to_left + to_right) // 4
    left_void = void_chance(view, left, right, suit, halvings)
    right_void = void_chance(view, right, left, suit, halvings)
    return mix(left_void, mix(right_void, neither_follows, to_left), mix(right_void, to_right, both_follow))


def worth_of_second(view: Gooseberry, card: sc.Cards, unseen: sc.Cards, worths: Worths, halvings: int) -> int:
    """Gives the worth of a card when the right has led, and the left plays last."""
    to_me, to_left, to_right = worths
    void = void_chance(view, view.left(view.turn), view.right(view.turn), unseen & view.led, halvings)
    if not card & view.led:
        same_colour = (card & sc.BLACK != 0) == (view.top & sc.BLACK != 0)
        all_differ = to_right + 2 * to_left if same_colour else 2 * to_right + to_me
        return mix(void, all_differ // 3, to_me)
    under = sc.count(unseen & sc.below(sc.lowest(view.top | card)))
    over = sc.count(unseen & sc.above(sc.highest(view.top | card)))
    mine, theirs = (under, over) if card < view.top else (over, under)  # the third cards that make each the middle
    total = sc.count(unseen & view.led)
    all_follow = (mine * to_me + theirs * to_right + (total - mine - theirs) * to_left) // max(total, 1)
    return mix(void, to_left, all_follow)


def worth_of_last(view: Gooseberry, card: sc.Cards, worths: Worths) -> int:
    to_me, to_left, to_right = worths
    odd = goose(view.trick | card)
    if odd == card:
        return to_me
    return to_left if odd == view.top else to_right


def card_value(view: Gooseberry, card: sc.Cards, situation: tuple[Worths, sc.Cards, Weights]) -> int:
    worths, hand, weights = situation
    unseen = view.unseen(hand)
    if view.trick & JOKER:
        worth = worths[0]
    elif view.laid == 2:
        worth = worth_of_last(view, card, worths)
    elif view.laid == 1:
        worth = worth_of_second(view, card, unseen, worths, weights.void_halvings)
    else:
        worth = worth_of_lead(view, card, unseen, worths, weights.void_halvings)
    depth = min(sc.count(unseen & sc.below(card)), sc.count(unseen & sc.above(card)))
    emptying = weights.emptying_with_joker if hand & JOKER else weights.emptying
    return worth + weights.parting_with_a_middle_card * depth + (emptying >> sc.count(hand & sc.suit_of(card)))


def gift_value(view: Gooseberry, gift: sc.Moves, worths: Worths) -> int:
    to_me, to_left, to_right = worths
    seat = sc.position(gift)
    if seat == view.turn:
        return to_me
    return to_left if seat == view.left(view.turn) else to_right


def choose(view: Gooseberry, hand: sc.Cards, legal: sc.Moves, weights: Weights) -> sc.Moves:
    to_me, to_left, to_right = worths = trick_worths(view)
    if view.decision == "give":
        return sc.best(legal, gift_value, view, worths)
    bottoms = sc.lowest_of_each_suit(legal)
    if view.laid == 0 and 2 * to_me > to_left + to_right:  # to win, a suit is led from the middle
        middles = legal & MIDDLE | legal & NEARLY & ~sc.suit_of(legal & MIDDLE)
        legal = sc.lowest_of_each_suit(middles) or bottoms
    elif not legal & view.led:  # to lose, from the bottom; and only the suit of a discard can matter
        legal = bottoms
    return sc.best(legal, card_value, view, (worths, hand, weights))


@sc.bot(Gooseberry, "heuristic")
def heuristic(view: Gooseberry, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Steers each trick, and the Joker's gift, to whoever best serves its score and its chance of the middle bonus.
    Near the end of a match it steers for the win instead, which can mean staying under the target."""
    return choose(view, hand, legal, WEIGHTS)
