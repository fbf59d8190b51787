"""A small game whose one option only renames the suits, so that any difference between its variants is false."""

import simcards.plugin as sc

BID = sc.numbers("bid", 0, 5)


class Namesakes(sc.TrickGame):
    """Three players get five cards each from a pack of 24. Each bids a number of tricks, and scores 5 for taking just
    so many, and 1 for each trick."""

    name = "namesakes"
    player_counts = (3,)
    decisions = (sc.PLAY, BID)
    trump: int = sc.option(0, "the suit of trumps", low=0, high=3)
    length: int = sc.match_deals(6)
    trumps: sc.Cards = sc.trumps()
    bid: list[int] = sc.by_seat(fact="tricks bid")

    def pack(self) -> sc.Cards:
        return sc.ranks("9TJQKA")

    def hand_size(self) -> int:
        return 5

    def score_range(self) -> tuple[int, int]:
        return 0, 10

    def start(self) -> None:
        self.trumps = (sc.CLUBS, sc.DIAMONDS, sc.HEARTS, sc.SPADES)[self.trump]
        self.turn, self.decision = self.left(self.dealer), "bid"

    def legal(self, hand: sc.Cards) -> sc.Moves:
        return BID.any if self.decision == "bid" else super().legal(hand)

    def play(self, move: sc.Moves) -> None:
        if self.decision == "play":
            super().play(move)
            return
        self.bid[self.turn] = BID.number(move)
        self.decision = "play" if self.turn == self.dealer else "bid"
        self.turn = self.left(self.turn)

    def score(self, seat: sc.Seat) -> int:
        return self.tricks[seat] + (5 if self.tricks[seat] == self.bid[seat] else 0)
