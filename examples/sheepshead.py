"""Sheepshead, in which a partner is secret. Try `simcards play sheepshead --plugin examples/sheepshead.py`."""

import simcards.plugin as sc

CALL = sc.Decision("call", ("pass", "pick"))
BURY = sc.Decision("bury")
PICK = CALL.move("pick")
PARTNERS_CARD = sc.card("JD")
TRUMPS = sc.ranks("QJ") | sc.DIAMONDS
POINTS = sc.STANDARD.values({"A": 11, "T": 10, "K": 4, "Q": 3, "J": 2})
LOW_TO_HIGH = "7 8 9 K T A JD JH JS JC QD QH QS QC"
STRENGTH = sc.STANDARD.values({name: place for place, name in enumerate(LOW_TO_HIGH.split())})
ALL_POINTS, BLIND = 120, 2


class Sheepshead(sc.HiddenCards, sc.TrickGame):
    """Five players get six cards each, from the 7 to the Ace. The other two are the blind.

    From the dealer's left, each may pass or pick (`call:pick`), and the dealer must pick if all the others pass. The
    picker takes the blind, and buries any two cards (`bury:TC`), which count for the picker's side. Whoever then holds
    `JD` is the picker's partner, and does not say so. A picker who holds or has buried it plays alone.

    The trumps are the queens and then the jacks, each in the order clubs, spades, hearts, diamonds, and then the other
    diamonds. Every suit runs A, T, K, 9, 8, 7. The dealer's left leads. Follow suit if you can; the trumps are a suit.

    An Ace counts 11 points, a ten 10, a king 4, a queen 3 and a jack 2. The picker's side wins with 61 of the 120. The
    stake is 1, or 2 if the losers have 30 points or fewer, or 3 if they take no trick. Each opponent wins or loses the
    stake, and so does the partner. The picker wins or loses the rest.
    """

    name, title, credit = "sheepshead", "Sheepshead", "traditional"
    player_counts = (5,)
    decisions = (sc.PLAY, CALL, BURY)
    length: int = sc.match_deals(10)

    side: list[int] = sc.sides(secret=True)
    trumps: sc.Cards = sc.trumps()
    won: list[sc.Cards] = sc.cards_won()
    buried: list[sc.Cards] = sc.seat_piles()
    picker: sc.Seat = sc.field(fact="the seat that picked")
    alone: bool = sc.field(secret=True, fact="1 if the picker had no partner")
    points: int = sc.field(secret=True, fact="the points of the picker's side")

    measures = (
        sc.Measure("The picker", "plays alone", of="alone", percent=True),
        sc.Measure("The picker", "points of that side", of="points", unit="points"),
    )

    def pack(self) -> sc.Cards:
        return sc.ranks("789TJQKA")

    def score_range(self) -> tuple[int, int]:
        return -12, 12

    def start(self) -> None:
        self.turn, self.decision, self.trumps = self.left(self.dealer), "call", TRUMPS

    def legal(self, hand: sc.Cards) -> sc.Moves:
        if self.decision == "call":
            return PICK if self.turn == self.dealer else CALL.any
        return super().legal(hand)

    def play(self, move: sc.Moves) -> None:
        if self.decision == "play":
            super().play(move)
        elif self.decision == "bury":
            self.transfer(move, to="buried", seat=self.picker)
            if sc.count(self.buried[self.picker]) == BLIND:
                self.form_sides()
                self.turn, self.decision = self.left(self.dealer), "play"
        elif move == PICK:
            self.transfer(self.undealt, to="hands", seat=self.turn)
            self.picker, self.decision = self.turn, "bury"
        else:
            self.turn = self.left(self.turn)

    def form_sides(self) -> None:
        """Puts the picker and any partner on side 1, and the others on side 0."""
        for seat in self.seats:
            self.side[seat] = int(seat == self.picker or self.hands[seat] & PARTNERS_CARD != 0)
        self.alone = sum(self.side) == 1

    def lay(self, card: sc.Cards) -> None:
        super().lay(card)
        if self.laid == 1:
            self.led = TRUMPS if card & TRUMPS else self.led & ~TRUMPS

    def beats(self, card: sc.Cards) -> bool:
        if (card & TRUMPS != 0) != (self.top & TRUMPS != 0):
            return card & TRUMPS != 0
        return card & (self.led | TRUMPS) != 0 and STRENGTH.total(card) > STRENGTH.total(self.top)

    def tally(self) -> None:
        taken = sum(self.won[seat] for seat in self.seats if self.side[seat] == 1)
        self.points = POINTS.total(taken | self.buried[self.picker])

    def stake(self) -> int:
        """Gives what each opponent pays the picker's side, which is negative if that side has lost."""
        tricks = sum(self.tricks[seat] for seat in self.seats if self.side[seat] == 1)
        has_won = self.points > ALL_POINTS // 2
        losers_tricks = self.cards_each - tricks if has_won else tricks
        losers_points = ALL_POINTS - self.points if has_won else self.points
        size = 3 if losers_tricks == 0 else 2 if losers_points <= ALL_POINTS // 4 else 1
        return size if has_won else -size

    def score(self, seat: sc.Seat) -> int:
        if seat == self.picker:
            return self.stake() * (4 if self.alone else 2)
        return self.stake() if self.side[seat] == 1 else -self.stake()
