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
