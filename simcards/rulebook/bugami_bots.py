from typing import NamedTuple

import simcards.plugin as sc
from simcards.rulebook.bugami import BID, BUG_SUITS, NO_TRICK, Bugami
from simcards.rulebook.tactics import Style, careful_card

MISERE = BID.move("misere")
HIGH, MIDDLE, LOW = sc.ranks("QKA"), sc.ranks("789TJ"), sc.ranks("234")
DECISIVE = 1000  # outweighs any suit's risk
BUG = 16  # the cost of one; a trick's worth is measured against it
MISERE_TRICK = -4 * BUG  # any trick ruins a misère, so this only sets the scale of its style
OUT_RISK = 8  # of a card in misère, for each lower card of its suit that is out; `MisereRisk` is measured against it
GUARDS_THAT_COUNT = 2  # a suit is seldom led more than twice before someone is void in it
FEWEST_PLAYERS = min(Bugami.player_counts)


class SuitRisk(NamedTuple):
    """The risk of bidding a suit, for each card held in it."""

    high: int
    middle: int
    any_card: int
    guard: int  # a low card


class MisereRisk(NamedTuple):
    """The risk of a card in misère, and how much of it a hand can bear."""

    held: int  # for each lower card of its suit that is held
    harmless: int  # is taken off each card's risk
    bearable: int  # for the whole hand
    for_each_joker: int  # more is bearable, since Jokers spoil the other bids


class Taking(NamedTuple):
    """The worth of a trick, and what a bug costs for each trick: with no bug so far, with one, and with more."""

    trick_worth: tuple[int, int, int]
    bug_cost: tuple[int, int, int]
    first_trick_worth: int


class Weights(NamedTuple):
    suit: SuitRisk
    misere: tuple[MisereRisk, ...]  # for each number of players
    taking: Taking
    style: Style
    misere_style: Style


# Made by `python benchmarks/tune.py bugami`.
WEIGHTS = Weights(
    suit=SuitRisk(high=31, middle=5, any_card=-8, guard=-4),
    misere=(
        MisereRisk(held=-6, harmless=14, bearable=44, for_each_joker=4),
        MisereRisk(held=-8, harmless=22, bearable=102, for_each_joker=5),
        MisereRisk(held=-19, harmless=23, bearable=94, for_each_joker=8),
        MisereRisk(held=-18, harmless=39, bearable=75, for_each_joker=5),
        MisereRisk(held=-16, harmless=51, bearable=58, for_each_joker=5),
    ),
    taking=Taking(trick_worth=(16, 3, 3), bug_cost=(8, 5, 3), first_trick_worth=11),
    style=Style(
        daring=4, fear_of_discards=9, fear_in_suit=56, riddance=5, dumping=21, shortness=1, keep_exits=4, flushing=4
    ),
    misere_style=Style(
        daring=5, fear_of_discards=8, fear_in_suit=5, riddance=10, dumping=7, shortness=6, keep_exits=3, flushing=7
    ),
)


def suit_risk(hand: sc.Cards, suit: sc.Cards, each: SuitRisk) -> int:
    """Says how likely a hand is to take cards of this suit."""
    held = hand & suit
    risk = each.high * sc.count(held & HIGH) + each.middle * sc.count(held & MIDDLE) + each.any_card * sc.count(held)
    return risk + each.guard * min(sc.count(held & LOW), GUARDS_THAT_COUNT)


def misere_risk(view: Bugami, hand: sc.Cards, weights: Weights) -> int:
    """Says how badly the hand's cards stick out above the low cards that guard them; below 0, misère is worth a try."""
    each, risk = weights.misere[view.players - FEWEST_PLAYERS], 0
    for card in sc.each(hand & sc.FULL_PACK):
        out, held = sc.count(sc.below(card) & view.cards & ~hand), sc.count(sc.below(card) & hand)
        risk += max(OUT_RISK * out + each.held * held - each.harmless, 0)
    return risk - each.bearable - each.for_each_joker * view.jokers


def bid_value(view: Bugami, bid: sc.Moves, situation: tuple[sc.Cards, Weights]) -> int:
    hand, weights = situation
    if bid == MISERE:
        return DECISIVE if misere_risk(view, hand, weights) < 0 else -DECISIVE
    return -suit_risk(hand, BUG_SUITS[sc.position(bid)], weights.suit)


def bug_cost(view: Bugami, cards: sc.Cards) -> int:
    return BUG * sc.count(cards & view.bug_cards[view.turn])


def trick_gain(view: Bugami, taking: Taking) -> int:
    """Gives what a clean trick is worth beside a bug, which costs more the more tricks there are to divide."""
    tricks, bugs = view.side_has(view.turn)
    state = min(bugs, len(taking.trick_worth) - 1)
    worth = taking.first_trick_worth - NO_TRICK // view.tricks_left if tricks == 0 else taking.trick_worth[state]
    quarter_tricks = 4 * tricks + 2  # half a trick more than it has
    return 4 * BUG * worth // (taking.bug_cost[state] * quarter_tricks)


def choose(view: Bugami, hand: sc.Cards, legal: sc.Moves, weights: Weights) -> sc.Moves:
    if view.decision == "bid":
        return sc.best(legal, bid_value, view, (hand, weights))
    if legal & sc.JOKERS and legal & sc.FULL_PACK:
        if view.laid > 0 and not view.same_side(view.turn, view.taker):
            return sc.lowest(legal & sc.JOKERS)
        legal &= sc.FULL_PACK
    gain, style = trick_gain(view, weights.taking), weights.style
    if view.bid[view.turn] == "misere":
        gain, style = MISERE_TRICK, weights.misere_style
    return careful_card(view, hand, legal, gain, bug_cost, 0, style)


@sc.bot(Bugami, "heuristic")
def heuristic(view: Bugami, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Bids the suit that it can best duck, or misère on a low hand; then wins the clean tricks and ducks the bugs."""
    return choose(view, hand, legal, WEIGHTS)
