"""A game for one. Try `simcards duel blackjack --plugin examples/blackjack.py --hero learned --field dealer`."""

import simcards.plugin as sc

CALL = sc.Decision("call", ("stand", "hit"))
DRAW, HOUSE = sc.Decision("draw", chance=True), sc.Decision("house", chance=True)

POINTS = sc.STANDARD.values({"A": 1, "T J Q K": 10} | {str(number): number for number in range(2, 10)})
ACES = sc.ranks("A")
LIMIT, HOUSE_STANDS_ON = 21, 17


def is_soft(cards: sc.Cards) -> bool:
    """Says whether an ace can count 11."""
    return cards & ACES != 0 and POINTS.total(cards) + 10 <= LIMIT


def total(cards: sc.Cards) -> int:
    return POINTS.total(cards) + 10 * is_soft(cards)


class Blackjack(sc.HiddenCards, sc.Game):
    """You get two cards from a fresh pack, and the house turns up one. You may hit, for one more card, until you stand
    or go over 21, which loses. The house then draws until it has 17 or more. Pictures count 10, and an ace counts 11
    unless that would be too much. You win 1 if the house goes over or has less than you, and lose 1 if it has more.
    There is no doubling, splitting or bonus for 21. You win a match by ending it ahead."""

    name, title, credit = "blackjack", "Blackjack", "traditional"
    player_counts = (1,)
    decisions = (sc.PLAY, CALL, DRAW, HOUSE)
    length: int = sc.match_deals(10)
    house: int = sc.field(fact="the house's total")
    bust: bool = sc.field(fact="1 if you went over 21")
    measures = (sc.Measure("Hands", "over 21", of="bust", percent=True),)

    def hand_size(self) -> int:
        return 2

    def score_range(self) -> tuple[int, int]:
        return -1, 1

    def start(self) -> None:
        self.decision = "house"

    def legal(self, hand: sc.Cards) -> sc.Moves:
        return CALL.any if self.decision == "call" else self.undealt

    def play(self, move: sc.Moves) -> None:
        if self.decision == "call":
            self.decision = "draw" if move == CALL.move("hit") else "house"
        elif self.decision == "draw":
            self.transfer(move, to="hands", seat=0)
            self.over = self.bust = total(self.hands[0]) > LIMIT
            self.decision = "call"
        else:
            self.discard(move)  # the house's cards are those that lie face up
            self.house = total(self.played)
            self.over = self.house >= HOUSE_STANDS_ON
            self.decision = "call" if self.played == move else "house"

    def score(self, seat: sc.Seat) -> int:
        if self.bust:
            return -1
        lead = 1 if self.house > LIMIT else total(self.hands[0]) - self.house
        return (lead > 0) - (lead < 0)

    def succeeded(self) -> bool:
        return self.scores[0] > 0

    def match_succeeded(self) -> bool:
        return self.totals[0] > 0


@sc.feature(Blackjack, "total", values=2 * (LIMIT + 1))
def own_total(view: Blackjack, hand: sc.Cards, move: sc.Moves) -> int:
    return 2 * total(hand) + is_soft(hand)


@sc.bot(Blackjack, "dealer")
def dealer(view: Blackjack, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Plays as the house does."""
    return CALL.move("hit") if total(hand) < HOUSE_STANDS_ON else CALL.move("stand")


@sc.bot(Blackjack, "heuristic")
def heuristic(view: Blackjack, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Plays the basic strategy, which goes by its total and the house's card."""
    if is_soft(hand):
        enough = 19 if view.house >= 9 else 18
    else:
        enough = 17 if view.house >= 7 else 13 if view.house <= 3 else 12
    return CALL.move("hit") if total(hand) < enough else CALL.move("stand")
