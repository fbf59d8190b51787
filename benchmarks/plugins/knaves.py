"""Knaves, a trick-taking game for the benchmarks. Nothing in simcards is tuned to it."""

import simcards.plugin as sc

TURN = sc.Decision("turn", chance=True)
KNAVES = sc.ranks("J")


class Knaves(sc.TrickGame):
    """Three players get 17 cards each, and the last card is turned up for trumps. A trick scores `bonus`. The knave of
    hearts costs 4, of diamonds 3, of clubs 2 and of spades 1."""

    name, title, credit = "knaves", "Knaves", "traditional"
    player_counts = (3,)
    decisions = (sc.PLAY, TURN)
    bonus: int = sc.option(1, "for a trick", low=1, high=5)
    length: int = sc.match_deals(6)
    trumps: sc.Cards = sc.trumps()
    penalty: list[int] = sc.by_seat(fact="the cost of the knaves taken")

    def score_range(self) -> tuple[int, int]:
        return -10, 17 * self.bonus

    def start(self) -> None:
        self.turn, self.decision = self.dealer, "turn"

    def legal(self, hand: sc.Cards) -> sc.Moves:
        return self.undealt if self.decision == "turn" else super().legal(hand)

    def play(self, move: sc.Moves) -> None:
        if self.decision == "turn":
            self.discard(move)
            self.trumps = sc.suit_of(move)
            self.turn, self.decision = self.left(self.dealer), "play"
        else:
            super().play(move)

    def collect(self, seat: sc.Seat) -> None:
        for cost, suit in enumerate((sc.SPADES, sc.CLUBS, sc.DIAMONDS, sc.HEARTS), 1):
            self.penalty[seat] += cost * sc.count(self.trick & KNAVES & suit)

    def score(self, seat: sc.Seat) -> int:
        return self.bonus * self.tricks[seat] - self.penalty[seat]


@sc.bot(Knaves, "heuristic")
def heuristic(view: Knaves, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Takes a trick without a knave cheaply, and otherwise throws a knave or its lowest card."""
    winners = sum(card for card in sc.each(legal) if view.laid == 0 or view.beats(card))
    if winners & ~KNAVES and not view.trick & KNAVES:
        return sc.lowest_rank(winners & ~KNAVES)
    return sc.lowest(legal & KNAVES & ~winners) or sc.lowest_rank(legal & ~winners or legal)
