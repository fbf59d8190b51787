"""Games written for the first release, which had no sides, piles or `transfer`. They move cards by bit operations."""

import simcards.plugin as sc

PASS = sc.Decision("pass")
TURN = sc.Decision("turn", chance=True)
DRAW = sc.Decision("draw", chance=True)
STAY = sc.Decision("stay", ("in", "out"))
BURY = sc.Decision("bury")
GUESS = sc.Decision("guess", ("C", "D", "H", "S"))


class Small(sc.TrickGame):
    """Three players get four cards each from sixteen, and score their tricks."""

    player_counts = (3,)
    target = sc.target(6)

    def pack(self):
        return sc.ranks("JQKA")

    def hand_size(self):
        return 4

    def score_range(self):
        return 0, 8

    def score(self, seat):
        return self.tricks[seat]


class Trumping(Small):
    trumps = sc.field()

    def beats(self, card):
        return card > self.top if card & sc.suit_of(self.top) else card & self.trumps != 0


class Whist(Trumping):
    """It has its own meaning for names that are now ours too."""

    name = "own-whist"
    player_counts = (4,)
    sides = 2
    known = sc.by_seat()

    def side(self, seat):
        return seat % self.sides

    def size_of(self, side):
        return self.tricks[side] + self.tricks[side + 2]

    def start(self):
        self.trumps, self.turn = sc.SUITS[self.deals % 4], self.left(self.dealer)

    def score(self, seat):
        return self.size_of(self.side(seat))


class TurnedByChance(Trumping):
    name = "turned-by-chance"
    decisions = (sc.PLAY, TURN)

    def start(self):
        self.turn, self.decision = self.left(self.dealer), "turn"

    def legal(self, hand):
        return self.undealt if self.decision == "turn" else super().legal(hand)

    def play(self, move):
        if self.decision == "play":
            super().play(move)
            return
        self.undealt &= ~move
        self.trumps, self.decision = sc.suit_of(move), "play"


class TurnedAtStart(Trumping):
    name = "turned-at-start"

    def start(self):
        super().start()
        card = sc.highest_rank(self.undealt)
        self.undealt &= ~card
        self.trumps = sc.suit_of(card)


class TurnedAndBurnt(Small):
    """One card is shown, and in the same step the other three are put away unseen."""

    name = "turned-and-burnt"
    turned = sc.field()

    def start(self):
        super().start()
        self.turned = sc.highest_rank(self.undealt)
        self.undealt = 0  # burnt


class Passing(Small):
    """Each in turn passes a card straight to the left."""

    name = "passing-at-once"
    decisions = (sc.PLAY, PASS)

    def start(self):
        self.turn, self.decision = self.left(self.dealer), "pass"

    def play(self, move):
        if self.decision == "play":
            super().play(move)
            return
        self.set_aside(move)
        if self.turn == self.dealer:
            self.hand_over()
            self.decision = "play"
        self.turn = self.left(self.turn)

    def set_aside(self, card):
        self.hands[self.turn] &= ~card
        self.hands[self.left(self.turn)] |= card

    def hand_over(self):
        pass


class PassingByGiver(Passing):
    name = "passing-by-giver"
    passed = sc.by_seat(secret=True)

    def set_aside(self, card):
        self.hands[self.turn] &= ~card
        self.passed[self.turn] = card

    def hand_over(self):
        for seat in self.seats:
            self.hands[self.left(seat)] |= self.passed[seat]
            self.passed[seat] = 0


class PassingByTaker(Passing):
    name = "passing-by-taker"
    coming = sc.by_seat(secret=True)

    def set_aside(self, card):
        self.hands[self.turn] &= ~card
        self.coming[self.left(self.turn)] = card

    def hand_over(self):
        for seat in self.seats:
            self.hands[seat] |= self.coming[seat]
            self.coming[seat] = 0


class PassingUntidily(PassingByGiver):
    """The secret field is never emptied."""

    name = "passing-untidily"

    def hand_over(self):
        for seat in self.seats:
            self.hands[self.left(seat)] |= self.passed[seat]


class PassingByMarks(Passing):
    """The chosen cards stay in their hands until all have chosen."""

    name = "passing-by-marks"
    chosen = sc.by_seat(secret=True)

    def set_aside(self, card):
        self.chosen[self.turn] = card  # marked

    def hand_over(self):
        for seat in self.seats:
            self.hands[seat] = self.hands[seat] & ~self.chosen[seat] | self.chosen[self.right(seat)]


class Drawing(Small):
    """Two players draw from the stock after each trick, and need not follow suit."""

    name = "drawing"
    player_counts = (2,)
    decisions = (sc.PLAY, DRAW)

    def legal(self, hand):
        return self.undealt if self.decision == "draw" else hand

    def play(self, move):
        if self.decision == "play":
            super().play(move)
            self.over = self.played == self.cards
            if self.laid == 0 and self.undealt:
                self.decision = "draw"
            return
        self.undealt &= ~move
        self.hands[self.turn] |= move  # drawn
        self.turn = self.left(self.turn)
        if self.turn == self.taker:
            self.decision = "play"


class DrawingAndFollowing(Drawing):
    """A seat that has shown a void may then draw that suit."""

    name = "drawing-and-following"

    def legal(self, hand):
        return self.undealt if self.decision == "draw" else hand & self.led or hand


class Folding(sc.Game):
    """The first seat may throw its hand away unseen. The second then bets that its own card is the higher."""

    name = "folding"
    player_counts = (2,)
    decisions = (sc.PLAY, STAY)
    bets = sc.field()

    def pack(self):
        return sc.cards("2S 3S 4S")

    def hand_size(self):
        return 1

    def score_range(self):
        return -1, 1

    def start(self):
        self.turn, self.decision = 0, "stay"

    def legal(self, hand):
        return STAY.any

    def play(self, move):
        if self.turn == 1:
            self.bets, self.over = move == STAY.move("in"), True
        elif move == STAY.move("out"):
            self.hands[0] = 0
        self.turn = 1

    def score(self, seat):
        rival = self.cards & ~self.undealt & ~self.hands[1]
        return seat * self.bets * (1 if self.hands[1] > rival else -1)


class Burying(sc.Game):
    """Seat 0 buries its card, and seat 1 scores 100 for naming its suit."""

    name = "burying"
    player_counts = (2,)
    decisions = (sc.PLAY, BURY, GUESS)
    guess = sc.field()
    buried = sc.field()  # how many cards; as a set of cards, 1 would be the two of clubs

    def pack(self):
        return sc.ranks("23")

    def hand_size(self):
        return 1

    def score_range(self):
        return 0, 100

    def start(self):
        self.turn, self.decision = 0, "bury"

    def legal(self, hand):
        return hand if self.decision == "bury" else GUESS.any

    def play(self, move):
        if self.decision == "guess":
            self.guess, self.over = sc.SUITS[sc.position(move)], True
            return
        self.bury(move)
        self.turn, self.decision = 1, "guess"

    def bury(self, card):
        self.hands[0] &= ~card
        self.buried += 1

    def score(self, seat):
        return 100 * seat if self.guess & self.cards & ~self.undealt & ~self.hands[0] & ~self.hands[1] else 0


class BuryingInSecret(Burying):
    name = "burying-in-secret"
    grave = sc.field(secret=True)

    def bury(self, card):
        self.hands[0], self.grave = 0, card

    def score(self, seat):
        return 100 * seat if self.guess & self.grave else 0


class BuryingSeldom(Burying):
    """Only the four of spades is buried, so a few trial deals will not show it."""

    name = "burying-seldom"

    def pack(self):
        return sc.FULL_PACK

    def bury(self, card):
        self.hands[0] &= ~sc.card("4S")


class SealedPassing(PassingByMarks):
    """All choose at once, in the way that the first release documented for `sealed` moves."""

    name = "sealed-passing"
    decisions = (sc.PLAY, sc.Decision("pass", sealed=True))

    def play(self, move):
        if self.decision == "play":
            super().play(move)
            return
        self.chosen[self.turn] = move
        self.turn = self.left(self.turn)
        if all(self.chosen):
            self.hand_over()
            self.turn, self.decision = self.left(self.dealer), "play"
