import simcards.plugin as sc

TURN = sc.Decision("turn", chance=True)
DRAW = sc.Decision("draw", chance=True)
SUIT = sc.Decision("suit", ("C", "D", "H", "S"))
EIGHTS = sc.ranks("8")
COST = sc.STANDARD.values({"8": 50, "T J Q K": 10, "A": 1} | {rank: int(rank) for rank in "2345679"})


class CrazyEights(sc.HiddenCards):
    """Two to five players, with 52 cards: seven each for two players, and otherwise five. Scores are penalties: low is
    good. The dealer turns up a card of the rest that is not an eight (`turn:7H`).

    From the dealer's left, each plays a card of the last card's suit or rank, or any eight. Whoever plays an eight
    names the suit to follow (`suit:H`), unless it was their last card. A player who can play must. One who cannot draws
    cards that only they see (`draw:KC`) until they can, and is skipped if the stock runs out first. There is no
    reshuffle. The deal ends when a player is out of cards, or when the stock is empty and nobody can play.

    Each card left in hand costs 50 for an eight, 10 for a court card, 1 for an Ace, and otherwise its number. A match
    ends after the deal in which a total reaches `target`, and the lowest total wins.
    """

    name = "crazy-eights"
    title = "Crazy Eights"
    credit = "traditional"
    player_counts = (2, 3, 4, 5)
    low_wins = True
    decisions = (sc.PLAY, TURN, DRAW, SUIT)

    target: int = sc.target(200)

    playable: sc.Cards = sc.field()
    drawn: list[int] = sc.by_seat(fact="cards drawn")
    blocked: bool = sc.field(fact="1 if the deal ended because nobody could play")

    measures = (
        sc.Measure("Drawing", "cards that a player draws", of="drawn", unit="cards"),
        sc.Measure("Endings", "deals in which nobody goes out", of="blocked", percent=True),
    )

    def hand_size(self) -> int:
        return 7 if self.players == 2 else 5

    def score_range(self) -> tuple[int, int]:
        return 0, COST.total(self.cards)

    def start(self) -> None:
        self.turn, self.decision = self.dealer, "turn"

    def legal(self, hand: sc.Cards) -> sc.Moves:
        if self.decision == "play":
            return hand & self.playable
        if self.decision == "suit":
            return SUIT.any
        return self.undealt & ~EIGHTS if self.decision == "turn" else self.undealt

    def play(self, move: sc.Moves) -> None:
        following = self.left(self.turn)
        if self.decision == "draw":
            self.transfer(move, to="hands", seat=self.turn)
            self.drawn[self.turn] += 1
            following = self.turn
        elif self.decision == "suit":
            self.playable = sc.SUITS[sc.position(move)] | EIGHTS
        else:
            self.discard(move)
            self.playable = sc.suit_of(move) | sc.STANDARD.same_rank(move) | EIGHTS
            self.over = not self.hands[self.turn]
            if move & EIGHTS or self.over:
                self.decision = "suit"
                return
        self.give_turn(following)

    def give_turn(self, seat: sc.Seat) -> None:
        """Passes the turn to this seat, or with the stock gone, to the first from it who can play."""
        for _ in self.seats:
            self.turn = seat
            if self.hands[seat] & self.playable:
                self.decision = "play"
                return
            self.lacks[seat] |= self.playable
            if self.undealt:
                self.decision = "draw"
                return
            seat = self.left(seat)
        self.over = self.blocked = True

    def score(self, seat: sc.Seat) -> int:
        return COST.total(self.hands[seat])


sc.hints(CrazyEights, reveal=sc.reveal_nothing)


@sc.narrator(CrazyEights, shows=())
class CrazyEightsNarrator(sc.Narrator[CrazyEights]):
    def objection(self, move: sc.Moves, hand: sc.Cards) -> str:
        if self.game.decision == "play":
            return "a card must be an eight, or have the suit or the rank that is due"
        if self.game.decision == "turn":
            return "the card turned up must be one of the stock, and no eight"
        return "that card is not in the stock"

    def outcome(self, move: sc.Moves, before: CrazyEights) -> str | None:
        game = self.game
        if game.over:
            return "the stock is empty, and nobody can play" if game.blocked else f"seat {before.turn} is out"
        if game.decision == "suit":
            return None
        skipped, notes = before.turn if before.decision == "draw" else game.left(before.turn), []
        while skipped != game.turn:
            notes.append(f"seat {skipped} cannot play")
            skipped = game.left(skipped)
        keeps_drawing = game.decision == before.decision == "draw"
        return None if keeps_drawing else "; ".join(notes)

    def score(self, seat: sc.Seat) -> str:
        left = " ".join(sc.card_names(self.game.hands[seat]))
        return f"holds {left}" if left else "out of cards"
