"""Games whose answers are known, for calibrating the laboratory."""

import simcards.plugin as sc
from simcards.rulebook.hearts import Hearts


class Idle(sc.TrickGame):
    """No choice can matter: a seat scores the spades that it was dealt."""

    name = "idle"
    player_counts = (3,)
    target = sc.target(6)
    spades = sc.by_seat()

    def pack(self):
        return sc.ranks("QKA")

    def score_range(self):
        return 0, 3

    def play(self, move):
        self.spades[self.turn] += sc.count(move & sc.SPADES)
        super().play(move)

    def score(self, seat):
        return self.spades[seat]


CALL = sc.Decision("call", ("plain", "bold"))


class Planted(sc.Game):
    """Each seat calls once. A bold call scores 4 with a red card, so it gains 2 on average, and 1 over a random
    call."""

    name = "planted"
    player_counts = (2,)
    decisions = (sc.PLAY, CALL)
    bold = sc.by_seat(fact="1 for a bold call")

    def hand_size(self):
        return 1

    def score_range(self):
        return 0, 4

    def start(self):
        self.turn, self.decision = 0, "call"

    def legal(self, hand):
        return CALL.any

    def play(self, move):
        self.bold[self.turn] = move == CALL.move("bold")
        self.over = self.turn == 1
        self.turn = self.left(self.turn)

    def score(self, seat):
        return 4 if self.bold[seat] and self.hands[seat] & (sc.HEARTS | sc.DIAMONDS) else 0


@sc.bot(Planted, "bold")
def bold(view, hand, legal):
    """Always calls bold."""
    return CALL.move("bold")


class NoQueen(Hearts):
    """The queen of spades costs nothing. <script>alert(1)</script>"""

    name = "no-queen"
    title = "No <b>Queen</b> & $co$"

    def penalty(self, cards):
        return sc.count(cards & sc.HEARTS)


@sc.habit(NoQueen, "low")
def low(view, hand, legal):
    """Plays its lowest rank."""
    return sc.lowest_rank(legal)
