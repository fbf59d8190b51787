"""Variants of Hearts that override the rules on which its passing rests, or that use its names."""

import simcards.plugin as sc
from simcards.rulebook.hearts import Hearts

BET = sc.Decision("bet", ("no", "yes"))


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
