"""Small games of tricks whose sides are less tidy than those of the built-in games."""

import simcards.plugin as sc


class Loner(sc.TrickGame):
    """Seat 0 plays against the other two, and each seat scores its own tricks."""

    name = "loner"
    player_counts = (3,)
    side: list[int] = sc.sides((0, 1, 1))

    def pack(self):
        return sc.ranks("QKA")

    def score(self, seat):
        return self.tricks[seat]

    def score_range(self):
        return 0, 4


class Outcast(sc.TrickGame):
    """Whoever holds the Ace of spades plays alone, and the other three always win."""

    name = "outcast"
    side: list[int] = sc.sides()

    def pack(self):
        return sc.ranks("KA")

    def start(self):
        for seat in self.seats:
            self.side[seat] = 1 if self.hands[seat] & sc.card("AS") else 0

    def score(self, seat):
        return 1 - self.side[seat]

    def score_range(self):
        return 0, 1
