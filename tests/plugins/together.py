import simcards.plugin as sc


class Share(sc.TrickGame):
    """All win if each takes two tricks. From the third deal of a match on, nobody can."""

    name = "share"
    player_counts = (3,)
    side = sc.sides(1)
    length = sc.match_deals(2)

    def pack(self):
        return sc.ranks("23456789TJQKA") & (sc.SPADES | sc.HEARTS)

    def hand_size(self):
        return 6

    def score_range(self):
        return 0, 6

    def score(self, seat):
        return self.tricks[seat]

    def succeeded(self):
        return max(self.tricks) == 2 and self.deals < 2


class Reds(sc.Game):
    """Each plays one of two cards, and a red one scores. Alone, that is a success; two are rivals."""

    name = "reds"
    player_counts = (1, 2)

    def hand_size(self):
        return 2

    def score_range(self):
        return 0, 1

    def play(self, move):
        self.discard(move)
        self.tricks[self.turn] = int(not move & sc.BLACK)
        self.turn, self.over = self.left(self.turn), sc.count(self.played) == self.players

    def score(self, seat):
        return self.tricks[seat]

    def succeeded(self):
        return self.scores[0] == 1


DIE = sc.numbers("die", 0, 2, chance=True, sealed=True)
HIDE, GUESS = sc.numbers("hide", 0, 3, sealed=True), sc.numbers("guess", 0, 5)
CLUE = sc.Decision("clue", ("even", "odd"))


class Parity(sc.Game):
    """Seat 0 adds a number to a die, both in secret, and must say whether the sum is odd. Seat 1 guesses the sum."""

    name = "parity"
    player_counts = (2,)
    low_wins = True
    decisions = (sc.PLAY, DIE, HIDE, CLUE, GUESS)
    side = sc.sides(1)
    secret_sum = sc.field(secret=True, fact="the sum")
    guess = sc.field()

    def hand_size(self):
        return 1

    def score_range(self):
        return 0, 1

    def start(self):
        self.turn, self.decision = 0, "die"

    def legal(self, hand):
        if self.decision == "clue":
            return CLUE.move("odd") if self.secret_sum % 2 else CLUE.move("even")
        return DIE.any if self.decision == "die" else HIDE.any if self.decision == "hide" else GUESS.any

    def play(self, move):
        if self.decision == "die":
            self.secret_sum, self.decision = DIE.number(move), "hide"
        elif self.decision == "hide":
            self.secret_sum, self.decision = self.secret_sum + HIDE.number(move), "clue"
        elif self.decision == "clue":
            self.turn, self.decision = 1, "guess"
        else:
            self.guess, self.over = GUESS.number(move), True

    def succeeded(self):
        return self.guess == self.secret_sum

    def score(self, seat):
        return int(not self.succeeded())
