import simcards.plugin as sc
from simcards.rulebook.bugami import BID, BUG_SUITS, NO_TRICK, Bugami
from simcards.rulebook.tactics import Style, careful_card

MISERE = BID.move("misere")
HIGH, MIDDLE, LOW = sc.ranks("QKA"), sc.ranks("789TJ"), sc.ranks("234")
DECISIVE = 1000  # outweighs any suit's risk
BUG = 16  # the cost of one; a trick's worth is measured against it

# Tuned in duels. The risk of bidding a suit, for each card held in it:
HIGH_RISK, MIDDLE_RISK, ANY_RISK, GUARD_RISK = 23, 5, -6, -6
GUARDS_THAT_COUNT = 2
# The risk of a card in misère, for each lower card of its suit that is out or is held:
OUT_RISK, HELD_RISK = 9, -17
HARMLESS_OUT = 2  # lower cards that may be out at no risk
BEARABLE_RISK, BEARABLE_FOR_EACH_PLAYER = 32, 16
# With no bug so far, one, and more: the worth of a trick, and what a bug costs for each trick.
TRICK_WORTH, BUG_COST = (16, 4, 5), (10, 5, 2)
FIRST_TRICK_WORTH = 12
STYLE = Style(
    daring=5, fear_of_discards=7, fear_in_suit=48, riddance=6, dumping=15, shortness=1, keep_exits=4, flushing=5
)
MISERE_STYLE = Style(
    daring=2, fear_of_discards=0, fear_in_suit=0, riddance=12, dumping=0, shortness=4, keep_exits=0, flushing=0
)
MISERE_TRICK = -4 * BUG
# How far `expert` believes that others bid as `heuristic` does: the risk that halves a world's weight.
MISERE_DOUBT, SUIT_DOUBT = 48, 12


def suit_risk(hand: sc.Cards, suit: sc.Cards) -> int:
    """How likely a hand is to take cards of this suit."""
    held = hand & suit
    risk = HIGH_RISK * sc.count(held & HIGH) + MIDDLE_RISK * sc.count(held & MIDDLE) + ANY_RISK * sc.count(held)
    return risk + GUARD_RISK * min(sc.count(held & LOW), GUARDS_THAT_COUNT)


def misere_risk(view: Bugami, hand: sc.Cards) -> int:
    """How badly the hand's cards stick out above the low cards that guard them; below 0, misère is worth a try."""
    risk = 0
    for card in sc.each(hand & sc.FULL_PACK):
        out, held = sc.count(sc.below(card) & view.cards & ~hand), sc.count(sc.below(card) & hand)
        risk += max(OUT_RISK * (out - HARMLESS_OUT) + HELD_RISK * held, 0)
    return risk - BEARABLE_RISK - BEARABLE_FOR_EACH_PLAYER * view.players


def bid_value(view: Bugami, bid: sc.Moves, hand: sc.Cards) -> int:
    if bid == MISERE:
        return DECISIVE if misere_risk(view, hand) < 0 else -DECISIVE
    return -suit_risk(hand, BUG_SUITS[sc.position(bid)])


def bug_cost(view: Bugami, cards: sc.Cards) -> int:
    return BUG * sc.count(cards & view.bug_cards[view.turn])


def trick_gain(view: Bugami) -> int:
    """What a clean trick is worth beside a bug, which costs more the more tricks there are to divide."""
    tricks, bugs = view.side_has(view.turn)
    state = min(bugs, len(TRICK_WORTH) - 1)
    worth = FIRST_TRICK_WORTH - NO_TRICK // view.tricks_left if tricks == 0 else TRICK_WORTH[state]
    quarter_tricks = 4 * tricks + 2  # half a trick more than it has
    return 4 * BUG * worth // (BUG_COST[state] * quarter_tricks)


@sc.bot(Bugami, "heuristic")
def heuristic(view: Bugami, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Bids the suit that it can best duck, or misère on a low hand; then wins the clean tricks and ducks the bugs."""
    if view.decision == "bid":
        return sc.best(legal, bid_value, view, hand)
    if legal & sc.JOKERS and legal & sc.FULL_PACK:
        if view.laid > 0 and not view.same_side(view.turn, view.taker):
            return sc.lowest(legal & sc.JOKERS)
        legal &= sc.FULL_PACK
    gain, style = trick_gain(view), STYLE
    if view.bid[view.turn] == "misere":
        gain, style = MISERE_TRICK, MISERE_STYLE
    return careful_card(view, hand, legal, gain, bug_cost, 0, style)


@sc.adviser(Bugami, "plausibility")
def plausibility(view: Bugami, seat: sc.Seat, dealt: sc.Cards) -> int:
    """A player who bid a suit is likelier to hold a hand that is safe in it, and a misère bidder a low hand."""
    if view.decision == "bid":
        return sc.CERTAIN
    if view.bid[seat] == "misere":
        return sc.CERTAIN * MISERE_DOUBT // (MISERE_DOUBT + max(misere_risk(view, dealt), 0))
    safest = min(suit_risk(dealt, suit) for suit in sc.SUITS)
    regret = suit_risk(dealt, view.bug_cards[seat] & sc.FULL_PACK) - safest
    return sc.CERTAIN * SUIT_DOUBT // (SUIT_DOUBT + regret)
