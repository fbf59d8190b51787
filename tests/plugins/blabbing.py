"""A game whose narrator tells every secret. Only people play it, so it is never compiled."""

import simcards.plugin as sc

WISH = sc.Decision("wish", ("hint", "low", "high"), sealed=True)
BURY = sc.Decision("bury")


class Blab(sc.HiddenCards, sc.TrickGame):
    """Each player makes a sealed wish, and buries one of three cards. Two tricks follow."""

    name = "blab"
    player_counts = (3,)
    decisions = (sc.PLAY, WISH, BURY)
    wishes: list[int] = sc.by_seat(secret=True)
    grave: sc.Cards = sc.pile()

    def hand_size(self):
        return 3

    def score_range(self):
        return 0, 2

    def start(self):
        self.decision = "wish"

    def legal(self, hand):
        return WISH.any if self.decision == "wish" else super().legal(hand)

    def play(self, move):
        if self.decision == "play":
            super().play(move)
            self.over = self.tricks_done == 2
            return
        if self.decision == "wish":
            self.wishes[self.turn] = move
        else:
            self.transfer(move, to="grave")
        self.turn = self.left(self.turn)
        if self.turn == 0:
            self.decision = "bury" if self.decision == "wish" else "play"

    def score(self, seat):
        return self.tricks[seat]


@sc.narrator(Blab)
class Blabber(sc.TrickNarrator):
    def objection(self, move, hand):
        return f"seat 2 holds {' '.join(sc.card_names(self.game.hands[2]))}"

    def outcome(self, move, before):
        if before.decision == "wish":
            return f"a wish is made; it is {WISH.word(move)}"
        if before.decision == "bury":
            return f"a card is buried; it is {sc.card_name(move)}"
        return super().outcome(move, before)
