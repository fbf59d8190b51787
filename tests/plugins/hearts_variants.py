"""Variants of Hearts that were written for the first release, in which it had no passing."""

import simcards.plugin as sc
from simcards.rulebook.hearts import Hearts

PASS = sc.Decision("pass")
BET = sc.Decision("bet", ("no", "yes"))


class OwnPassing(Hearts):
    """It has its own meaning for names that passing in Hearts might want."""

    name = "own-passing"
    decisions = (sc.PLAY, PASS)
    passing = sc.option(1, "cards to pass", low=1, high=3)
    cards_to_pass = sc.by_seat(secret=True)

    def passing_distance(self):
        return 1

    def start(self):
        self.turn, self.decision = 0, "pass"

    def legal(self, hand):
        return hand if self.decision == "pass" else super().legal(hand)

    def transfer(self, giver):
        self.hands[(giver + self.passing_distance()) % 4] |= self.cards_to_pass[giver]
        self.cards_to_pass[giver] = 0

    def play(self, move):
        if self.decision == "play":
            super().play(move)
            return
        self.hands[self.turn] &= ~move
        self.cards_to_pass[self.turn] |= move
        if sc.count(self.cards_to_pass[self.turn]) < self.passing:
            return
        if self.turn < 3:
            self.turn += 1
            return
        for giver in self.seats:
            self.transfer(giver)
        self.decision = "play"
        super().start()


class Betting(Hearts):
    """Each player may first double their own score."""

    name = "betting"
    decisions = (sc.PLAY, BET)
    doubled = sc.by_seat()

    def score_range(self):
        return 0, 52

    def start(self):
        self.turn, self.decision = 0, "bet"

    def legal(self, hand):
        return BET.any if self.decision == "bet" else super().legal(hand)

    def play(self, move):
        if self.decision == "play":
            super().play(move)
            return
        self.doubled[self.turn] = move == BET.move("yes")
        self.turn = self.left(self.turn)
        if self.turn == 0:
            self.decision = "play"
            super().start()

    def score(self, seat):
        return super().score(seat) << self.doubled[seat]


class Breaking(Hearts):
    """Whoever plays the first heart pays 1. Its `play` takes every move for a card on the table."""

    name = "breaking"
    first_heart = sc.by_seat()

    def score_range(self):
        return 0, 27

    def play(self, move):
        if move & sc.HEARTS and not any(self.first_heart):
            self.first_heart[self.turn] = 1
        super().play(move)

    def score(self, seat):
        return super().score(seat) + self.first_heart[seat]


class Counting(Hearts):
    """Its `discard` counts each card that is played, and it has a field named like the new option."""

    name = "counting"
    passing = sc.field(fact="cards played")
    known = sc.field()

    def discard(self, card):
        self.passing += 1
        super().discard(card)

    def score(self, seat):
        return super().score(seat) * self.passing // 52


class Swapping(Hearts):
    """After six tricks every hand goes to the left, and what was known of the hands is forgotten."""

    name = "swapping"
    decisions = (*Hearts.decisions, PASS)
    cards_to_pass = 7

    def collect(self, seat):
        super().collect(seat)
        if self.tricks_done == 13 - self.cards_to_pass:
            first, second, third, fourth = self.hands[0], self.hands[1], self.hands[2], self.hands[3]
            self.hands[0], self.hands[1], self.hands[2], self.hands[3] = fourth, first, second, third
            for other in self.seats:
                self.lacks[other] = 0
