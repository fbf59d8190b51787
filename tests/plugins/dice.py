"""Games of chance whose best play is known, and games that get their declarations wrong."""

import simcards.plugin as sc

DARE = sc.Decision("dare", ("no", "yes"))
ROLL = sc.Decision("roll", tuple("123456"), chance=True)
GUESS = sc.Decision("guess", tuple("123456"))
SIX = ROLL.move("6")


class Dare(sc.Game):
    """Seat 0 takes 3 points, or rolls two dice for `prize` if both are sixes. With `second_look` it guesses the first
    die after seeing it, and needs only that guess to be right."""

    name = "dare"
    player_counts = (2,)
    decisions = (sc.PLAY, DARE, ROLL, GUESS)
    prize = sc.option(72, "for a win")
    second_look = sc.option(False, "guess a die that has been seen")
    most = sc.option(1000, "the top of the declared range")
    first_die = sc.field()
    won = sc.field()

    def hand_size(self):
        return 1

    def score_range(self):
        return 0, self.most

    def start(self):
        self.turn, self.decision = 0, "dare"

    def legal(self, hand):
        return DARE.any if self.decision == "dare" else ROLL.any

    def play(self, move):
        if self.decision == "dare":
            self.decision = "roll"
            if move == DARE.move("no"):
                self.won, self.over = 3, True
        elif not self.first_die:
            self.first_die, self.decision = move, "guess" if self.second_look else "roll"
        else:
            right = move == self.first_die and (self.second_look or move == SIX)
            self.won, self.over = self.prize * right, True

    def score(self, seat):
        return self.won if seat == 0 else 0


class UnderTheCup(sc.Game):
    """Seat 0 scores what a die shows, which only a secret field keeps."""

    name = "under-the-cup"
    player_counts = (2,)
    decisions = (sc.PLAY, ROLL, DARE)
    die = sc.field(secret=True)

    def hand_size(self):
        return 1

    def score_range(self):
        return 0, 6

    def start(self):
        self.turn, self.decision = 0, "roll"

    def legal(self, hand):
        return ROLL.any if self.decision == "roll" else DARE.any

    def play(self, move):
        if self.decision == "roll":
            self.die, self.decision = sc.position(move) + 1, "dare"
        else:
            self.over = True

    def score(self, seat):
        return self.die


class Losing(sc.TrickGame):
    """Every trick costs a point, so no total ever reaches 100."""

    name = "losing"
    player_counts = (2,)
    stake = sc.option(1, "lost for a trick", high=10**7)

    def pack(self):
        return sc.ranks("KA")

    def score_range(self):
        return -4 * self.stake, 0

    def score(self, seat):
        return -self.stake * self.tricks[seat]
