"""Ten cards, and every way of moving them. Seat 0 says who acts (`who:1`), and that seat what it does (`do:pass`)."""

import simcards.plugin as sc

LACKS = ("lacks-C", "lacks-D", "lacks-H", "lacks-S")
WHO = sc.numbers("who", 0, 2)
DO = sc.Decision("do", (*LACKS, "play", "show", "pass", "bury", "draw", "peek", "reshuffle", "swap", "end"))
FROM_HAND = sum(map(DO.move, ("play", "show", "pass", "bury")))
FROM_STOCK = DO.move("draw") | DO.move("peek")
ALWAYS = DO.move("reshuffle") | DO.move("swap") | DO.move("end")


class Juggle(sc.HiddenCards):
    name = "juggle"
    player_counts = (3,)
    default_players = 3
    decisions = (sc.PLAY, WHO, DO, sc.Decision("own"), sc.Decision("stock", chance=True))
    pack = sc.Pack(ranks="2 3", extras="X1 X2")

    doing: str = sc.field()
    buried: sc.Cards = sc.pile()
    in_transit: sc.Cards = sc.pile()

    def hand_size(self):
        return 2

    def score_range(self):
        return 0, 2

    def start(self):
        self.turn, self.decision = 0, "who"

    def legal(self, hand):
        if self.decision == "who":
            return WHO.any
        if self.decision == "do":
            voids = sum((hand & sc.SUITS[suit] == 0) << suit for suit in range(4))
            return voids | ALWAYS | (FROM_HAND if hand else 0) | (FROM_STOCK if self.undealt else 0)
        return hand if self.decision == "own" else self.undealt

    def play(self, move):
        if self.decision == "who":
            self.turn, self.decision = WHO.number(move), "do"
        elif self.decision == "do" and move & (FROM_HAND | FROM_STOCK):
            self.doing, self.decision = DO.word(move), "own" if move & FROM_HAND else "stock"
        elif self.decision == "do":
            self.act(move)
            self.start()
        else:
            self.move_card(move)
            self.start()

    def act(self, move):
        seat, left = self.turn, self.left(self.turn)
        if move == DO.move("end"):
            self.over = True
        elif move == DO.move("reshuffle"):
            self.transfer(self.played, to="undealt")
        elif move == DO.move("swap"):
            self.transfer(self.hands[seat], to="in_transit")
            self.transfer(self.hands[left], to="hands", seat=seat)
            self.transfer(self.in_transit, to="hands", seat=left)
        else:
            self.lacks[seat] |= sc.SUITS[sc.position(move)]

    def move_card(self, card):
        if self.doing == "play":
            self.discard(card)
        elif self.doing == "show":
            self.show(card)
        elif self.doing == "peek":
            self.show(card, seen_by=1 << self.turn)
        elif self.doing == "bury":
            self.transfer(card, to="buried")
        else:
            self.transfer(card, to="hands", seat=self.turn if self.doing == "draw" else self.left(self.turn))

    def score(self, seat):
        return sc.count(self.hands[seat] & sc.HEARTS)


class Replayed(Juggle):
    """A secret that bears on the score has its worlds replayed."""

    name = "juggle-replayed"
    passed = sc.by_seat(secret=True)

    def move_card(self, card):
        super().move_card(card)
        self.passed[self.turn] += self.doing == "pass" and card & sc.HEARTS != 0

    def score(self, seat):
        return min(self.passed[seat], 2)


class JuggleTwins(Juggle):
    """Each suit has two copies of one card."""

    name = "juggle-twins"
    pack = sc.Pack(ranks="2", copies=2, extras="X1 X2")
