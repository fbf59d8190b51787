"""A game in which every mean is known, for testing intervals and tournaments."""

import simcards.plugin as sc

CALL = sc.Decision("call", ("rock", "paper", "scissors"))
ACE_OF_SPADES = sc.card("AS")


class Roshambo(sc.Game):
    """Rock, paper, scissors, for a point. A winner who holds the ace of spades also gets the prize."""

    name = "roshambo"
    player_counts = (2,)
    decisions = (sc.PLAY, CALL)
    prize = sc.option(0, "what the ace of spades adds to a win", low=0, high=1000)
    declared = sc.option(1, "the top of the declared score range", low=0, high=2000)
    depth = sc.option(0, "how far the declared score range goes below 0")
    call = sc.by_seat()
    swing = sc.field(fact="1 if seat 0 won, -1 if it lost")
    measures = (sc.Measure("Swing", "for seat 0", of="swing"),)

    def hand_size(self):
        return 1

    def score_range(self):
        return -self.depth, self.declared

    def start(self):
        self.turn, self.decision = 0, "call"

    def legal(self, hand):
        return CALL.any

    def play(self, move):
        self.call[self.turn] = (move == CALL.move("paper")) + 2 * (move == CALL.move("scissors"))
        self.over = self.turn == 1
        self.swing = self.won(0) - self.won(1)
        self.turn = self.left(self.turn)

    def won(self, seat):
        return 1 if (3 + self.call[seat] - self.call[1 - seat]) % 3 == 1 else 0

    def score(self, seat):
        return self.won(seat) * (1 + (self.prize if self.hands[seat] & ACE_OF_SPADES else 0))


@sc.bot(Roshambo, "rock")
def rock(view, hand, legal):
    """Always calls rock."""
    return CALL.move("rock")


@sc.bot(Roshambo, "paper")
def paper(view, hand, legal):
    """Always calls paper."""
    return CALL.move("paper")


@sc.bot(Roshambo, "scissors")
def scissors(view, hand, legal):
    """Always calls scissors."""
    return CALL.move("scissors")
