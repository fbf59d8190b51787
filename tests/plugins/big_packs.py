"""A trick game for up to ten, whose suits run across the middle of the 128 bits."""

import simcards.plugin as sc

PACK = sc.Pack(suits="A B C", ranks={suit: range(1, top + 1) for suit, top in zip("ABC", (40, 42, 36), strict=True)})
BID = sc.numbers("bid", 0, 2)


class Tall(sc.TrickGame):
    """All bid, and play three tricks. Instead of leading a card to the last, a seat may stop the deal."""

    name, player_counts, default_players = "tall", (3, 10), 10
    decisions = (sc.PLAY, BID)
    length = sc.match_deals(2)
    won = sc.cards_won()
    bids = sc.by_seat()
    bidders = sc.field()
    crown = sc.field()  # nothing declares that this holds a card
    first: sc.Cards = sc.field(fact="the first card played")

    def pack(self):
        return PACK.all & ~PACK.cards("1A 36C")

    def hand_size(self):
        return 3

    def score_range(self):
        return 0, 9

    def start(self):
        self.turn, self.decision = self.left(self.dealer), "bid"

    def legal(self, hand):
        if self.decision == "bid":
            return BID.any
        return super().legal(hand) | (PACK.stop if self.tricks_done == 2 and not self.laid else 0)

    def play(self, move):
        if self.decision == "bid":
            self.bids[self.turn], self.turn = BID.number(move), self.left(self.turn)
            self.bidders += 1
            self.decision = "play" if self.bidders == self.players else "bid"
        elif move == PACK.stop:
            self.over = True
        else:
            self.first, self.crown = self.first or move, max(self.crown, move)
            super().play(move)

    def score(self, seat):
        return self.tricks[seat] + (self.bids[seat] == self.tricks[seat]) + 5 * (self.won[seat] & self.crown != 0)
