from simcards.model.bits import count, each, lowest, position
from simcards.model.cards import FULL_PACK, JOKERS, SUITS, Cards, below, ranks
from simcards.model.game import Moves, Seat
from simcards.model.strategy import CERTAIN, adviser, bot
from simcards.model.tactics import best, careful_card
from simcards.rulebook.bugami import BID, BUG_SUITS, Bugami

MISERE = BID.move("misere")
HIGH, MIDDLE, LOW = ranks("QKA"), ranks("789TJ"), ranks("234")

# Weights, tuned in duels.
STYLE = (5, 7, 48, 6, 15, 1, 4, 5)
MISERE_STYLE = (2, 0, 0, 12, 0, 4, 0, 0)
SUIT_RISK = (23, 5, -6, -6, 0)  # for a high, a middle and any card, for holding a low one, and for a void
MISERE_RISK = (9, 17, 24, 8)  # for a lower card out, a lower card held; the most to bid on; more for each player
TRICK_WORTH = (16, 4, 5, 12)  # with no bug, one bug and more; the first trick
BUG_COST = (10, 5, 2, 0, 2)  # the same, for each trick to be held; tricks to come; the least such number


def suit_risk(hand: Cards, suit: Cards) -> int:
    """How likely a hand is to take cards of this suit."""
    high, middle, any_card, guarded, void = SUIT_RISK
    held = hand & suit
    risk = high * count(held & HIGH) + middle * count(held & MIDDLE) + any_card * count(held)
    return risk + guarded * min(count(held & LOW), 2) + (0 if held else void)


def misere_risk(view: Bugami, hand: Cards) -> int:
    """How badly the hand's cards stick out above the low cards that guard them; below 0, misère is worth a try."""
    out, held, limit, crowd = MISERE_RISK
    risk = 0
    for card in each(hand & FULL_PACK):
        lower = below(card)
        risk += max(out * count(lower & view.cards & ~hand) - held * count(lower & hand) - 2 * out, 0)
    return risk - 4 * limit - 2 * crowd * (view.players - 4)


def bid_value(view: Bugami, bid: Moves, hand: Cards) -> int:
    if bid == MISERE:
        return 1000 if misere_risk(view, hand) < 0 else -1000
    return -suit_risk(hand, BUG_SUITS[position(bid)])


def bug_cost(view: Bugami, cards: Cards) -> int:
    return count(cards & view.bug_cards[view.turn]) * 16


@bot(Bugami, "heuristic")
def heuristic(view: Bugami, hand: Cards, legal: Moves) -> Moves:
    """Bids the suit that it can best duck, or misère on a low hand; then wins the clean tricks and ducks the bugs."""
    if view.decision == "bid":
        return best(legal, bid_value, view, hand)
    if legal & JOKERS and legal & FULL_PACK:
        if view.laid > 0 and not view.same_side(view.turn, view.taker):
            return lowest(legal & JOKERS)
        legal &= FULL_PACK
    tricks, bugs = view.side_has(view.turn)
    state = min(bugs, 2)
    expected = 4 * tricks + BUG_COST[4] + BUG_COST[3] * view.tricks_left // (4 * view.players)
    worth = TRICK_WORTH[3] - 30 // view.tricks_left if tricks == 0 else TRICK_WORTH[state]
    gain, style = worth * 64 // max(BUG_COST[state] * expected, 1), STYLE
    if view.bid[view.turn] == "misere":
        gain, style = -64, MISERE_STYLE
    return careful_card(view, hand, legal, gain, bug_cost, 0, style)


@adviser(Bugami, "plausibility")
def plausibility(view: Bugami, seat: Seat, dealt: Cards) -> int:
    """A player who bid a suit is likelier to hold a hand that is safe in it, and a misère bidder a low hand."""
    if view.decision == "bid":
        return CERTAIN
    if view.bid[seat] == "misere":
        return CERTAIN * 48 // (48 + max(misere_risk(view, dealt), 0))
    regret = suit_risk(dealt, view.bug_cards[seat] & FULL_PACK) - min(suit_risk(dealt, suit) for suit in SUITS)
    return CERTAIN * 12 // (12 + regret)
