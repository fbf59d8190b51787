"""Small games that put the learner to the test."""

import simcards.plugin as sc

BID = sc.Decision("bid", ("pass", "raise"))
PACK = sc.Pack(suits="H S", ranks="2 3 4 5 6 7")


class Auction(sc.Game):
    """Seats raise the price in turn, until one passes. The other pays it, and scores the worth of its own two cards.

    Nothing limits the price, so two seats that always raise would go on for ever. The rules fail where the other
    seat holds no card, as on the copy that the learner tries its moves on.
    """

    name = "auction"
    player_counts = (2,)
    decisions = (sc.PLAY, BID)
    pack = PACK
    bonus = sc.option(0, "for the buyer")

    price = sc.field(fact="the price")
    buyer = sc.field()

    def hand_size(self):
        return 2

    def score_range(self):
        return -2000, 10 + self.bonus

    def start(self):
        self.turn, self.decision = self.dealer, "bid"

    def legal(self, hand):
        return BID.any

    def play(self, move):
        self.turn = self.left(self.turn)
        self.price += (move == BID.move("raise")) * 2 // sc.count(self.hands[self.turn])
        self.buyer, self.over = self.turn, move == BID.move("pass")

    def score(self, seat):
        return worth(self.hands[seat]) + self.bonus - self.price if seat == self.buyer else 0


def worth(hand):
    return sum(PACK.rank_of(card) for card in sc.each(hand))


@sc.feature(Auction, "margin", values=12)
def margin(view, hand, move):
    return worth(hand) - view.price if move == BID.move("raise") else 0


@sc.bot(Auction, "tips")
def own_tips(view, hand, legal):
    """A bot of this name, from before there was ours."""
    return BID.move("pass")
