from typing import NamedTuple, TypeVar

import simcards.plugin as sc
from simcards.rulebook.nogas import ACES, CONTRACT, DEALS_EACH, QUEENS, Nogas
from simcards.rulebook.tactics import Style, careful_card

LOW, HIGH, JACKS = sc.ranks("678"), sc.ranks("QKA"), sc.ranks("J")
FUN = CONTRACT.move("fun")
RANK_SETS = tuple(sc.ranks(rank) for rank in "6789TJQKA")
DECISIVE = 1 << 30
COST = 16  # of a costly card, or of a trick where those cost

Weights = TypeVar("Weights")


class Suiting(NamedTuple):
    """How well a hand suits a contract: at all, and for each card of a kind beyond the usual number."""

    base: int
    high: int
    low: int
    special: int  # a card that may take what costs; in Fun, an Ace
    guard: int  # a card that saves those; in Fun, one more of a rank


# Tuned in duels, for each contract in turn.
SUITING = (
    Suiting(base=0, high=-4, low=4, special=-8, guard=4),
    Suiting(base=0, high=-10, low=4, special=-8, guard=4),
    Suiting(base=4, high=-4, low=5, special=-8, guard=4),
    Suiting(base=0, high=-8, low=8, special=0, guard=0),
    Suiting(base=0, high=2, low=-1, special=-7, guard=6),
)
STYLES = (
    Style(
        daring=3, fear_of_discards=19, fear_in_suit=33, riddance=3, dumping=15, shortness=2, keep_exits=6, flushing=10
    ),
    Style(
        daring=2, fear_of_discards=9, fear_in_suit=25, riddance=4, dumping=16, shortness=6, keep_exits=5, flushing=30
    ),
    Style(daring=5, fear_of_discards=13, fear_in_suit=29, riddance=8, dumping=0, shortness=4, keep_exits=8, flushing=0),
    Style(daring=4, fear_of_discards=8, fear_in_suit=8, riddance=12, dumping=8, shortness=9, keep_exits=4, flushing=4),
)
# Naming a card: for each own card of its rank, of the next ranks, and beside it; for each step to a suit's ends.
SAME_RANK, NEXT_RANK, BESIDE, STEP_UP, STEP_DOWN = 32, 7, 16, -3, -4
# Playing a card in Fun: for each card beyond it that is another's but on the way, is its own, or is only another's.
ON_THE_WAY, OWN_BEYOND, FREED_FOR_OTHERS = 170, 8, -20
FREES_OWN, IS_ACE, DEAD_END, OPENS_SUIT, FREES_AN_ACE = 40, 80, -16, 4, -16
# In a match: naming the card is worth this part of Fun's prizes; the lead that is kept 3 times in 4.
NAMING_PART = 6
LAST_SPREAD, SPREAD_A_DEAL = 10, 5


def for_contract(weights: tuple[Weights, ...], contract: sc.Moves) -> Weights:
    chosen = weights[0]
    for place in range(1, len(weights)):
        if contract == 1 << place:
            chosen = weights[place]
    return chosen


def contract_value(view: Nogas, contract: sc.Moves, hand: sc.Cards) -> int:
    """In a match every contract has to be played some time, so what counts is how much better this hand suits it
    than another would. In a single deal only Fun can gain."""
    if contract == FUN and not view.in_match:
        return DECISIVE
    place = sc.position(contract)
    feared = (HIGH & sc.SPADES & ~QUEENS, HIGH, HIGH & sc.HEARTS, 0, 0)[place]
    guarding = (sc.SPADES & ~HIGH, sc.suit_of(hand & QUEENS) & ~HIGH, sc.HEARTS & ~HIGH & ~JACKS, 0, 0)[place]
    stake = (view.king, 4 * view.queen, 8 * view.heart, 8 * view.trick_, (view.first + view.second) // 2)[place]
    of_a_rank = view.cards_each // 4  # usually held
    highs, lows = sc.count(hand & HIGH) - 3 * of_a_rank, sc.count(hand & LOW) - 2 * of_a_rank
    specials, guards = sc.count(hand & feared), sc.count(hand & guarding)
    if contract == FUN:
        specials, guards = sc.count(hand & ACES) - 1, max(sc.count(hand & rank) for rank in RANK_SETS) - 2
    base, high, low, special, guard = for_contract(SUITING, contract)
    return stake * (base + high * highs + low * lows + special * specials + guard * guards)


def name_value(view: Nogas, card: sc.Cards, hand: sc.Cards) -> int:
    """Name a rank that the hand holds, with its other cards close by, and a card that frees one of its own."""
    rank = sc.of_ranks(sc.ranks_of(card))
    value = SAME_RANK * sc.count(hand & rank) + NEXT_RANK * sc.count(hand & (rank << 1 | rank >> 1))
    value += BESIDE * sc.count(hand & (card << 1 | card >> 1))
    for suit in sc.SUITS:
        level, held = sc.position(suit & rank), hand & suit
        if held:
            value += STEP_UP * max(sc.position(sc.highest(held)) - level, 0)
            value += STEP_DOWN * max(level - sc.position(held), 0)
    return value


def shed_value(view: Nogas, card: sc.Cards, hand: sc.Cards) -> int:
    """Play towards your own cards, hold back what frees only the others', and use an Ace's extra turn."""
    if card == sc.STOP:
        return -DECISIVE
    laid = view.played & sc.suit_of(card)
    up, down = sc.above(card) & view.cards, sc.below(card) & view.cards
    beyond = up if card > laid else down  # the cards that it brings nearer
    if not laid:
        beyond = up | down
    own, theirs = beyond & hand, beyond & ~hand
    on_the_way = up & (sc.highest(own & up) - 1) if own & up else 0
    on_the_way |= down & -sc.lowest(own & down)
    value = ON_THE_WAY * sc.count(on_the_way & ~hand) + OWN_BEYOND * sc.count(own)
    value += FREED_FOR_OTHERS * sc.count(theirs & ~on_the_way) + FREES_OWN * sc.count(own & (card << 1 | card >> 1))
    if not beyond:
        value += DEAD_END
    if not laid:
        value += OPENS_SUIT
    if theirs & ACES:
        value += FREES_AN_ACE
    if card & ACES and view.ace != "off":
        value += IS_ACE
    return value


def cost(view: Nogas, cards: sc.Cards) -> int:
    return COST * sc.count(cards & view.costly) if view.price else 0


@sc.bot(Nogas, "heuristic")
def heuristic(view: Nogas, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Keeps each contract for a hand that suits it, and ducks what costs. In Fun it names a rank near its own cards,
    plays towards them, and holds back the cards that free only other players'."""
    if view.decision == "contract":
        return sc.best(legal, contract_value, view, hand)
    if view.decision == "name":
        return sc.best(legal, name_value, view, hand)
    if view.in_fun:
        return sc.best(legal, shed_value, view, hand)
    gain, style = -COST if view.trick_price() else 0, for_contract(STYLES, CONTRACT.move(view.contract))
    return careful_card(view, hand, legal, gain, cost, view.costly & ~sc.HEARTS, style)


@sc.adviser(Nogas, "outlook")
def outlook(view: Nogas, seat: sc.Seat) -> int:
    """A dealer who has yet to use Fun is owed the worth of naming the card."""
    owed = (view.first + view.second) // NAMING_PART if view.used and not view.used & FUN else 0
    spread = LAST_SPREAD + SPREAD_A_DEAL * (DEALS_EACH * view.players - view.deals)
    chance = sc.CERTAIN
    for rival in view.seats:
        if rival != seat:
            lead = view.totals[seat] - view.totals[rival] + owed * ((seat == view.dealer) - (rival == view.dealer))
            chance = sc.ahead_of_both(chance, sc.ahead(lead, spread))
    return chance
