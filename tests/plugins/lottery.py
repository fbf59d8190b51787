"""A game with a rare prize of known odds, for counting wrong verdicts."""

import simcards.plugin as sc

ACE = sc.card("AS")


class Lottery(sc.TrickGame):
    """Each seat plays one card. Seat 0 wins the prize if it holds the ace of spades and seat 1 holds a spade too."""

    name = "lottery"
    player_counts = (2,)
    worth = sc.option(1000, "the prize")
    declared = sc.option(1000, "the most that `score_range` allows", low=-1)
    prize = sc.field(fact="what seat 0 won")
    red: bool = sc.field(fact="1 if seat 1 held a red card")
    twice: bool = sc.field(fact="declared to be a truth, which it is not")

    def hand_size(self):
        return 1

    def score_range(self):
        return 0, self.declared

    def start(self):
        self.turn = 0
        self.prize = self.worth if self.hands[0] == ACE and self.hands[1] & sc.SPADES else 0
        self.red = 1 if self.hands[1] & (sc.HEARTS | sc.DIAMONDS) else 0
        self.twice = 2 * self.red

    def score(self, seat):
        return self.prize if seat == 0 else 0
