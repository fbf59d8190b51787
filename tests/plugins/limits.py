"""Small games that go to the engine's limits."""

import simcards.plugin as sc

TICK = sc.Decision("tick", ("on", "off"))


class Carry(sc.TrickGame):
    """A trick scores 1, and so does each trick that the dealer took in the deal before."""

    name = "carry"
    length = sc.match_deals(2)
    before = sc.field(lasts_match=True)
    started = sc.field(lasts_match=True, fact="deals begun")
    bonus = sc.field()

    def hand_size(self):
        return 2

    def score_range(self):
        return 0, 4

    def start(self):
        self.turn, self.bonus = self.left(self.dealer), self.before
        self.started += 1

    def tally(self):
        self.before = self.tricks[self.dealer]

    def score(self, seat):
        return self.tricks[seat] + self.bonus


class Long(sc.Game):
    """A deal has `length` moves, or one fewer if the first is `tick:off`. A secret row follows them."""

    name = "long"
    player_counts = (3,)
    decisions = (sc.PLAY, TICK)
    round_start = (("decision", "tick"),)
    length = sc.option(2000, "moves", high=3000)
    made = sc.field()
    notes = sc.row(100, secret=True)

    def score_range(self):
        return 0, 0

    def start(self):
        self.decision = "tick"

    def legal(self, hand):
        return TICK.any

    def play(self, move):
        self.made += 2 if self.made == 0 and move == TICK.move("off") else 1
        self.notes[self.made % 100] = move
        self.turn, self.over = self.left(self.turn), self.made == self.length

    def score(self, seat):
        return 0


@sc.bot(Long, "eager")
def eager(view, hand, legal):
    return sc.lowest(legal)
