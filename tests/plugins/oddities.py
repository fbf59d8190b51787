"""Tiny games at the edges of what `compare` and `report` must handle."""

import simcards.plugin as sc

ACE_OF_SPADES = sc.cards("AS")


class Lottery(sc.Game):
    """Two seats lay their cards down in turn. Whoever was dealt the ace of spades pays a fine, so no total ever rises,
    and the game declares no match."""

    name = "lottery"
    player_counts = (2,)
    held = sc.option(1, "cards in a hand; with one, no move is a choice", low=1, high=3)
    fine = sc.option(100, "what the ace of spades costs")
    owned = sc.option(1000, "the largest fine that `score_range` owns up to")
    fined = sc.by_seat()

    def hand_size(self):
        return self.held

    def score_range(self):
        return -min(self.fine, self.owned), 0

    def play(self, move):
        self.fined[self.turn] += move == ACE_OF_SPADES
        self.discard(move)
        self.over = sc.count(self.played) == 2 * self.held
        self.turn = self.left(self.turn)

    def score(self, seat):
        return -self.fine * self.fined[seat]


class Series(Lottery):
    """The lottery, as a match of so many deals."""

    name = "series"
    length = sc.option(3, "deals in a match; with 0 it never ends", only="match", strict=True)

    def match_over(self):
        return self.deals == self.length
