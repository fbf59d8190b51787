"""President, in which one play is several cards. Try `simcards replay president --plugin examples/president.py`."""

import simcards.plugin as sc

PACK = sc.Pack(ranks="3 4 5 6 7 8 9 T J Q K A 2")


class President(sc.Game):
    """All the cards are dealt, starting on the dealer's left. Twos are high, and suits do not count.

    The dealer's left leads one or more cards of a rank. Each player in turn then passes, or plays as many cards of a
    higher rank. A player who has passed may play later. When all the others have passed, whoever played last leads
    again, or if they are out of cards, the next player who is not. A player scores 1 for each who still has cards
    when they go out. No cards are exchanged between deals.

    A play is a series of moves, one card at a time. The leader ends theirs with `stop`, and `stop` alone is a pass.
    """

    name, title, credit = "president", "President", "traditional"
    player_counts = (4, 5, 6)
    pack = PACK
    length: int = sc.match_deals(5)

    to_beat: sc.Cards = sc.field()  # the last whole play; empty before a lead
    last: sc.Seat = sc.field()  # who made it
    _laying: sc.Cards = sc.field()  # the cards so far of the play that is being made
    beaten: list[int] = sc.by_seat(fact="players who still had cards when the seat went out")

    def hand_size(self, seat: sc.Seat) -> int:
        share, spare = divmod(sc.count(self.cards), self.players)
        return share + ((seat - self.dealer - 1) % self.players < spare)

    def score_range(self) -> tuple[int, int]:
        return 0, self.players - 1

    def legal(self, hand: sc.Cards) -> sc.Moves:
        if self._laying:
            return hand & PACK.same_rank(self._laying) | (0 if self.to_beat else sc.STOP)
        if not self.to_beat:
            return hand
        # Offer a first card only if the play can be finished, since a series cannot be taken back.
        moves, higher = sc.STOP, PACK.same_rank(PACK.above(sc.lowest(self.to_beat)))
        for card in sc.each(hand & higher):
            if sc.count(hand & PACK.same_rank(card)) >= sc.count(self.to_beat):
                moves |= card
        return moves

    def play(self, move: sc.Moves) -> None:
        if move != sc.STOP:
            self.discard(move)
            self._laying |= move
            if sc.count(self._laying) != sc.count(self.to_beat):
                return  # the same seat goes on
        if self._laying:
            self.finish_play()
        self.pass_turn()

    def finish_play(self) -> None:
        self.to_beat, self.last, self._laying = self._laying, self.turn, 0
        if not self.hands[self.turn]:
            self.beaten[self.turn] = sum(self.hands[seat] != 0 for seat in self.seats)
            self.over = self.beaten[self.turn] == 1

    def pass_turn(self) -> None:
        for _ in self.seats:
            self.turn = self.left(self.turn)
            if self.turn == self.last:
                self.to_beat = 0
            if self.hands[self.turn]:
                return

    def score(self, seat: sc.Seat) -> int:
        return self.beaten[seat]


sc.hints(President, reveal=sc.reveal_nothing)  # passing is always allowed, so it gives no card away
