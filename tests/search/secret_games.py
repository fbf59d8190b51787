"""Games with secret fields. A search must be refused in those where a secret bears on the play or the score."""

import simcards.plugin as sc

BID = sc.numbers("bid", 1, 2, sealed=True)


class Secretive(sc.TrickGame):
    """A trick scores 1. `kept` says what the game keeps secret, and whether that counts."""

    name = "secretive"
    player_counts = (2,)
    decisions = (sc.PLAY, BID)
    kept = sc.option(
        "tally", "the secret", choices=("tally", "statistic", "partner", "bid", "shown-bid", "counted-bid")
    )
    secret = sc.by_seat(secret=True)
    bid = sc.by_seat()

    def pack(self):
        return sc.ranks("QKA")

    def hand_size(self):
        return 4

    def score_range(self):
        return 0, 9

    def start(self):
        self.turn = 1
        if self.kept == "partner":
            self.secret[0] = self.hands[0] & sc.card("QS") != 0
        if self.kept in ("bid", "shown-bid", "counted-bid"):
            self.decision = "bid"

    def legal(self, hand):
        return BID.any if self.decision == "bid" else super().legal(hand)

    def play(self, move):
        if self.decision == "play":
            super().play(move)
            return
        self.secret[self.turn] = BID.number(move)
        self.turn = self.left(self.turn)
        if self.turn == 1 if self.kept == "counted-bid" else self.secret[self.turn]:
            self.decision = "play"
            for seat in self.seats:
                self.bid[seat] = 0 if self.kept == "bid" else self.secret[seat]

    def collect(self, seat):
        self.secret[seat] += self.kept == "tally"
        if self.kept == "statistic":
            self.secret[seat] = max(self.secret[seat], self.tricks[seat])

    def score(self, seat):
        if self.kept == "tally":
            return self.secret[seat]
        if self.kept == "partner":
            return self.tricks[seat] + self.secret[0] * self.tricks[1 - seat]
        bid = self.secret[seat] if self.kept == "bid" else self.bid[seat]
        return self.tricks[seat] + (bid == self.tricks[seat] > 0) - (self.bid[1 - seat] == 2 < self.tricks[seat])
