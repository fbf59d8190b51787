"""A game in which a player's own score and its lead call for opposite moves."""

import simcards.plugin as sc

ACT = sc.Decision("act", ("keep", "burn"))


class Spite(sc.Game):
    """Each player in turn keeps a point, or burns three of every other player's."""

    name = "spite"
    player_counts = (2, 6)
    default_players = 2
    decisions = (sc.PLAY, ACT)
    burnt = sc.by_seat()

    def hand_size(self):
        return 1

    def score_range(self):
        return -3 * (self.players - 1), 1

    def start(self):
        self.turn, self.decision = 0, "act"

    def legal(self, hand):
        return ACT.any

    def play(self, move):
        self.burnt[self.turn] = int(move == ACT.move("burn"))
        self.over = self.turn == self.players - 1
        self.turn = self.left(self.turn)

    def score(self, seat):
        return 1 - self.burnt[seat] - 3 * (sum(self.burnt) - self.burnt[seat])


class Arson(Spite):
    """The same, for players who value a fire at 100."""

    name = "arson"


@sc.adviser(Arson, "aim")
def fires(view, seat):
    return 100 * view.burnt[seat]
