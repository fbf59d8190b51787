"""A game with more public fields, and a longer row, than the compiler unrolls a loop for."""

import simcards.plugin as sc

ManyFields = type("ManyFields", (sc.TrickGame,), {f"spare_{number}": sc.field() for number in range(70)})


class Wide(ManyFields):
    name = "wide"
    player_counts = (2,)

    counts: list[int] = sc.row(100)
    leads: list[sc.Cards] = sc.row(3)
    unannotated_cards = sc.field()

    def hand_size(self):
        return 3

    def score_range(self):
        return 0, 3

    def play(self, move):
        self.counts[99 - sc.count(self.played)] = 1 + self.turn
        self.leads[self.tricks_done] |= move
        self.unannotated_cards |= move
        self.spare_69 += 1
        super().play(move)

    def score(self, seat):
        return self.tricks[seat]
