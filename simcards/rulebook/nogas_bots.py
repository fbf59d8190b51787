from typing import NamedTuple, TypeVar

import simcards.plugin as sc
from simcards.rulebook.nogas import ACES, CONTRACT, DEALS_EACH, QUEENS, Nogas
from simcards.rulebook.tactics import Style, careful_card

LOW, HIGH, JACKS = sc.ranks("678"), sc.ranks("QKA"), sc.ranks("J")
FUN = CONTRACT.move("fun")
RANK_SETS = tuple(sc.ranks(rank) for rank in "6789TJQKA")
DECISIVE = 1 << 30
USUAL_MOST_OF_A_RANK = 2  # in a hand
PITTANCE = 5  # where first place pays less than this part of second, a seat gives its rivals a card's start
COST = 16  # of a costly card, or of a trick where those cost

# A dealer who names the card in Fun gains about this part of the two prizes on each rival.
NAMING_PART = 6
# The lead that is kept 3 times in 4 grows with the deals to come: from 15 points before the last, to 110 before twenty.
LAST_SPREAD, SPREAD_A_DEAL = 10, 5

Entry = TypeVar("Entry")


class Suiting(NamedTuple):
    """How well a hand suits a contract: at all, and for each card of a kind beyond the usual number."""

    base: int
    high: int
    low: int
    special: int  # a card that may take what costs; in Fun, an Ace
    guard: int  # a card that saves those; in Fun, one more of a rank


class Naming(NamedTuple):
    """The worth of naming a card in Fun, for each own card of a kind, and each step to the ends of a suit."""

    same_rank: int
    next_rank: int
    beside: int
    step_up: int
    step_down: int


class Shedding(NamedTuple):
    """The worth of playing a card in Fun. The first four weights are for each card that it brings nearer."""

    on_the_way: int  # another's, with one of its own behind it
    own_beyond: int
    freed_for_others: int
    frees_own: int  # at once
    is_ace: int
    dead_end: int
    opens_suit: int
    frees_an_ace: int
    stopping: int  # the worth of `stop` instead


class Fun(NamedTuple):
    naming: Naming
    shedding: Shedding


class Weights(NamedTuple):
    suiting: tuple[Suiting, ...]  # for each contract
    styles: tuple[Style, ...]  # for each but Fun
    racing: Fun
    waiting: Fun  # while it is better to let another go out first


# Made by `python benchmarks/tune.py nogas`.
WEIGHTS = Weights(
    suiting=(
        Suiting(base=0, high=-5, low=3, special=-11, guard=5),
        Suiting(base=1, high=-8, low=4, special=-4, guard=3),
        Suiting(base=0, high=-5, low=5, special=-5, guard=5),
        Suiting(base=0, high=-10, low=3, special=-8, guard=5),
        Suiting(base=-3, high=-1, low=-4, special=-5, guard=4),
    ),
    styles=(
        Style(
            daring=3,
            fear_of_discards=15,
            fear_in_suit=41,
            riddance=3,
            dumping=13,
            shortness=3,
            keep_exits=5,
            flushing=15,
        ),
        Style(
            daring=3,
            fear_of_discards=12,
            fear_in_suit=42,
            riddance=7,
            dumping=18,
            shortness=7,
            keep_exits=6,
            flushing=23,
        ),
        Style(
            daring=4,
            fear_of_discards=18,
            fear_in_suit=45,
            riddance=10,
            dumping=-1,
            shortness=5,
            keep_exits=10,
            flushing=0,
        ),
        Style(
            daring=5,
            fear_of_discards=4,
            fear_in_suit=10,
            riddance=13,
            dumping=11,
            shortness=7,
            keep_exits=4,
            flushing=3,
        ),
    ),
    racing=Fun(
        naming=Naming(same_rank=39, next_rank=9, beside=16, step_up=-4, step_down=-4),
        shedding=Shedding(
            on_the_way=244,
            own_beyond=7,
            freed_for_others=-39,
            frees_own=34,
            is_ace=50,
            dead_end=-18,
            opens_suit=5,
            frees_an_ace=-18,
            stopping=-51,
        ),
    ),
    waiting=Fun(
        naming=Naming(same_rank=-59, next_rank=1, beside=-30, step_up=-4, step_down=-5),
        shedding=Shedding(
            on_the_way=-204,
            own_beyond=-11,
            freed_for_others=22,
            frees_own=-47,
            is_ace=22,
            dead_end=8,
            opens_suit=-8,
            frees_an_ace=31,
            stopping=283,
        ),
    ),
)


def for_contract(weights: tuple[Entry, ...], contract: sc.Moves) -> Entry:
    chosen = weights[0]
    for place in range(1, len(weights)):
        if contract == 1 << place:
            chosen = weights[place]
    return chosen


def surplus(view: Nogas, hand: sc.Cards, kind: sc.Cards) -> int:
    """Gives the cards of a kind that a hand holds beyond an even share, times the number of players."""
    return view.players * sc.count(hand & kind) - sc.count(view.cards & kind)


def contract_value(view: Nogas, contract: sc.Moves, situation: tuple[sc.Cards, tuple[Suiting, ...]]) -> int:
    """Weighs a contract. In a match every contract has to be played some time, so what counts is how much better this
    hand suits it than another would. In a single deal only Fun can gain."""
    hand, suiting = situation
    if contract == FUN and not view.in_match:
        return DECISIVE
    place = sc.position(contract)
    feared = (HIGH & sc.SPADES & ~QUEENS, HIGH, HIGH & sc.HEARTS, 0, 0)[place]
    guarding = (sc.SPADES & ~HIGH, sc.suit_of(hand & QUEENS) & ~HIGH, sc.HEARTS & ~HIGH & ~JACKS, 0, 0)[place]
    stake = (view.king, 4 * view.queen, 8 * view.heart, 8 * view.trick_option, (view.first + view.second) // 2)[place]
    highs, lows = surplus(view, hand, HIGH), surplus(view, hand, LOW)
    specials, guards = surplus(view, hand, feared), surplus(view, hand, guarding)
    if contract == FUN:
        most_of_a_rank = max(sc.count(hand & rank) for rank in RANK_SETS)
        specials, guards = surplus(view, hand, ACES), view.players * (most_of_a_rank - USUAL_MOST_OF_A_RANK)
    base, high, low, special, guard = for_contract(suiting, contract)
    return stake * (base * view.players + high * highs + low * lows + special * specials + guard * guards)


def name_value(view: Nogas, card: sc.Cards, situation: tuple[sc.Cards, Naming]) -> int:
    """Prefers to name a rank that the hand holds, with its other cards close by, and a card that frees one of its
    own."""
    hand, naming = situation
    rank = sc.of_ranks(sc.ranks_of(card))
    value = naming.same_rank * sc.count(hand & rank) + naming.next_rank * sc.count(hand & (rank << 1 | rank >> 1))
    value += naming.beside * sc.count(hand & (card << 1 | card >> 1))
    for suit in sc.SUITS:
        level, held = sc.position(suit & rank), hand & suit
        if held:
            value += naming.step_up * max(sc.position(sc.highest(held)) - level, 0)
            value += naming.step_down * max(level - sc.position(held), 0)
    return value


def shed_value(view: Nogas, card: sc.Cards, situation: tuple[sc.Cards, Shedding]) -> int:
    """Prefers to play towards its own cards, to hold back what frees only the others', and to use an Ace's extra
    turn."""
    hand, shedding = situation
    if card == sc.STOP:
        return shedding.stopping
    laid = view.played & sc.suit_of(card)
    up, down = sc.above(card) & view.cards, sc.below(card) & view.cards
    beyond = up if card > laid else down  # the cards that it brings nearer
    if not laid:
        beyond = up | down
    own, theirs = beyond & hand, beyond & ~hand
    on_the_way = up & (sc.highest(own & up) - 1) if own & up else 0
    on_the_way |= down & -sc.lowest(own & down)
    value = shedding.on_the_way * sc.count(on_the_way & ~hand) + shedding.own_beyond * sc.count(own)
    value += shedding.freed_for_others * sc.count(theirs & ~on_the_way)
    value += shedding.frees_own * sc.count(own & (card << 1 | card >> 1))
    if not beyond:
        value += shedding.dead_end
    if not laid:
        value += shedding.opens_suit
    if theirs & ACES:
        value += shedding.frees_an_ace
    if card & ACES and view.ace != "off":
        value += shedding.is_ace
    return value


def cost(view: Nogas, cards: sc.Cards) -> int:
    return COST * sc.count(cards & view.costly) if view.price else 0


def play_fun(view: Nogas, hand: sc.Cards, legal: sc.Moves, fun: Fun) -> sc.Moves:
    if view.decision == "name":
        return sc.best(legal, name_value, view, (hand, fun.naming))
    return sc.best(legal, shed_value, view, (hand, fun.shedding))


def had_better_wait(view: Nogas, hand: sc.Cards) -> bool:
    """Says whether second place pays more than first, and no rival is nearer to going out."""
    if view.second <= view.first or view.out_first:
        return False
    start = 1 if PITTANCE * view.first < view.second else 0
    return all(view.size_of("hands", seat) + start >= sc.count(hand) for seat in view.seats)


def choose(view: Nogas, hand: sc.Cards, legal: sc.Moves, weights: Weights) -> sc.Moves:
    if view.decision == "contract":
        return sc.best(legal, contract_value, view, (hand, weights.suiting))
    if view.decision == "name" or view.in_fun:
        return play_fun(view, hand, legal, weights.waiting if had_better_wait(view, hand) else weights.racing)
    gain, style = -COST if view.trick_price() else 0, for_contract(weights.styles, CONTRACT.move(view.contract))
    return careful_card(view, hand, legal, gain, cost, view.costly & ~sc.HEARTS, style)


@sc.bot(Nogas, "heuristic")
def heuristic(view: Nogas, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Keeps each contract for a hand that suits it, and ducks what costs. In Fun it names a rank near its own cards,
    plays towards them, and holds back the cards that free only other players'."""
    return choose(view, hand, legal, WEIGHTS)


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


KINGS = sc.ranks("K")


@sc.habit(Nogas, "delay-new-suit")
def delay_new_suit(view: Nogas, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """In Fun, opens a suit only when nothing else is legal."""
    return legal & ~view.openers


@sc.habit(Nogas, "hold-king")
def hold_king(view: Nogas, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """In Fun, plays a king only when nothing else is legal, one suit is open, or someone has one card left."""
    nearly_out = any(sc.count(view.shed[seat]) == view.cards_each - 1 for seat in view.seats)
    one_suit_open = sc.count(view.played & view.openers) == 1
    if view.in_fun and not nearly_out and not one_suit_open:
        return legal & ~KINGS
    return legal


@sc.habit(Nogas, "never-stop")
def never_stop(view: Nogas, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """In Fun, goes on after an Ace for as long as it can."""
    return legal & ~sc.STOP


@sc.habit(Nogas, "block-next")
def block_next(view: Nogas, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """In Fun, leaves the fewest playable cards that the next player might hold."""
    if not view.in_fun:
        return legal
    might_hold = view.unseen(hand) & ~view.lacks[view.left(view.turn)]
    chosen, fewest = 0, sc.count(view.cards)
    for move in sc.each(legal):
        left_open = sc.count(view.playable(view.played | move & ~sc.STOP) & might_hold)
        if left_open < fewest:
            chosen, fewest = 0, left_open
        if left_open == fewest:
            chosen |= move
    return chosen
