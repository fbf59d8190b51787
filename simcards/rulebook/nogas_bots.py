from simcards.model.bits import count, each, highest, lowest, position
from simcards.model.cards import HEARTS, SPADES, SUITS, Cards, above, below, of_ranks, rank_of, ranks, ranks_of, suit_of
from simcards.model.game import STOP, Moves, Seat
from simcards.model.strategy import CERTAIN, adviser, ahead, bot, habit
from simcards.model.tactics import best, careful_card
from simcards.rulebook.nogas import ACES, CONTRACT, QUEENS, Nogas

KINGS, LOW, HIGH = ranks("K"), ranks("678"), ranks("QKA")

# Weights, tuned in duels.
STYLES = (  # for kings, queens, hearts and tricks
    (3, 19, 33, 3, 15, 2, 6, 10),
    (2, 9, 25, 4, 16, 6, 5, 30),
    (5, 13, 29, 8, 0, 4, 8, 0),
    (4, 8, 8, 12, 8, 9, 4, 4),
)
SHEDDING = (85, 8, 10, 20, 40, -8, 4, 4)  # see `shed_value`
NAMING = (8, 7, 8, 3, 4, 0)  # see `name_value`
SUITING = (  # see `contract_value`
    (0, 4, 4, 8, 4),
    (0, 10, 4, 8, 4),
    (4, 4, 5, 8, 4),
    (0, 8, 8, 0, 0),
    (0, -2, -1, -7, 6),
)


def contract_value(view: Nogas, contract: Moves, hand: Cards) -> int:
    """In a match every contract has to be played some time, so what counts is how much better this hand suits it
    than another would. In a single deal only Fun can gain."""
    which = position(contract)
    if not view.in_match and which == 4:
        return 1 << 30
    feared = (HIGH & SPADES & ~QUEENS, HIGH, HIGH & HEARTS, 0, 0)[which]
    guards = (SPADES & ~HIGH, suit_of(hand & QUEENS) & ~HIGH, HEARTS & ~HIGH & ~ranks("J"), 0, 0)[which]
    stake = (view.king, 4 * view.queen, 8 * view.heart, 8 * view.trick_, view.first + view.second >> 1)[which]
    usual = view.cards_each >> 2
    high, low = count(hand & HIGH) - 3 * usual, count(hand & LOW) - 2 * usual
    special, guarded = -count(hand & feared), count(hand & guards)
    if which == 4:
        special, guarded = count(hand & ACES) - 1, max(count(hand & of_ranks(1 << rank)) for rank in range(4, 13)) - 2
    base, per_high, per_low, per_special, per_guard = weights(SUITING, which)
    return stake * (base - per_high * high + per_low * low + per_special * special + per_guard * guarded)


def weights(table: tuple[tuple[int, ...], ...], which: int) -> tuple[int, ...]:
    chosen = table[0]
    for place in range(1, len(table)):
        if which == place:
            chosen = table[place]
    return chosen


def name_value(view: Nogas, card: Cards, hand: Cards) -> int:
    """Name a rank that the hand holds, with its other cards close by, and a card that frees one of its own."""
    same_rank, near, next_to, far, side, high = NAMING
    rank = ranks_of(card)
    value = 4 * same_rank * count(hand & of_ranks(rank)) + 2 * next_to * count(hand & (card << 1 | card >> 1))
    value += near * count(hand & of_ranks((rank << 1 | rank >> 1) & 0x1FFF)) + high * rank_of(card)
    for suit in SUITS:
        level, held = suit & of_ranks(rank), hand & suit
        if held:
            value -= far * max(position(highest(held)) - position(level), 0) + side * max(
                position(level) - position(held), 0
            )
    return value


def shed_value(view: Nogas, card: Cards, hand: Cards) -> int:
    """Play towards your own cards, hold back what frees only the others', and use an Ace's extra turn."""
    towards, per_own, freeing, adjacent, ace, dead_end, opening, blocking = SHEDDING
    if card == STOP:
        return -1000
    table = view.played & suit_of(card)
    up, down = above(card) & view.cards, below(card) & view.cards
    beyond = up | down if not table else up if card > table else down
    own = beyond & hand
    needed = up & highest(own & up) - 1 if own & up else 0
    needed |= down & -lowest(own & down)
    value = 2 * towards * count(needed & ~hand) + per_own * count(own) - 2 * freeing * count(beyond & ~hand & ~needed)
    value += 2 * adjacent * count(own & (card << 1 | card >> 1)) + (0 if beyond else 2 * dead_end)
    value += (0 if table else opening) - (4 * blocking if beyond & ~hand & ACES else 0)
    return value + (2 * ace if card & ACES and view.ace != "off" else 0)


def cost(view: Nogas, cards: Cards) -> int:
    return 16 * count(cards & view.costly) if view.price else 0


@bot(Nogas, "heuristic")
def heuristic(view: Nogas, hand: Cards, legal: Moves) -> Moves:
    """Keeps each contract for a hand that suits it, and ducks what costs. In Fun it names a rank near its own cards,
    plays towards them, and holds back the cards that free only other players'."""
    if view.decision == "contract":
        return best(legal, contract_value, view, hand)
    if view.decision == "name":
        return best(legal, name_value, view, hand)
    if view.in_fun:
        return best(legal, shed_value, view, hand)
    style = weights(STYLES, position(CONTRACT.move(view.contract)))
    return careful_card(view, hand, legal, -16 if view.trick_price() else 0, cost, view.costly & ~HEARTS, style)


@adviser(Nogas, "outlook")
def outlook(view: Nogas, seat: Seat) -> int:
    """Naming the card is worth about a sixth of Fun's prizes, so a dealer who has yet to use Fun is owed that."""
    owed = (view.first + view.second) // 6 if view.used and not view.used & CONTRACT.move("fun") else 0
    spread, chance = 10 + 5 * (5 * view.players - view.deals), CERTAIN
    for rival in view.seats:
        if rival != seat:
            lead = view.totals[seat] - view.totals[rival] + owed * ((seat == view.dealer) - (rival == view.dealer))
            chance = chance * ahead(lead, spread) // CERTAIN
    return chance


@habit(Nogas, "delay-new-suit")
def delay_new_suit(view: Nogas, hand: Cards, legal: Moves) -> Moves:
    """In Fun, opens a suit only when nothing else is legal."""
    return legal & ~view.openers


@habit(Nogas, "hold-king")
def hold_king(view: Nogas, hand: Cards, legal: Moves) -> Moves:
    """In Fun, plays a king only when nothing else is legal, one suit is open, or someone has one card left."""
    nearly_out = any(count(view.shed[seat]) == view.cards_each - 1 for seat in view.seats)
    return legal if not view.in_fun or nearly_out or count(view.played & view.openers) == 1 else legal & ~KINGS


@habit(Nogas, "never-stop")
def never_stop(view: Nogas, hand: Cards, legal: Moves) -> Moves:
    """In Fun, goes on after an Ace for as long as it can."""
    return legal & ~STOP


@habit(Nogas, "block-next")
def block_next(view: Nogas, hand: Cards, legal: Moves) -> Moves:
    """In Fun, leaves the fewest playable cards that the next player might hold."""
    if not view.in_fun:
        return legal
    might_hold = view.unseen(hand) & ~view.lacks[view.left(view.turn)]
    chosen, fewest = 0, 64
    for move in each(legal):
        left = count(view.playable(view.played | move & ~STOP) & might_hold)
        chosen, fewest = move if left < fewest else chosen | move if left == fewest else chosen, min(left, fewest)
    return chosen
