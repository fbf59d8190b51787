"""Sevens, a game without tricks for the benchmarks. Nothing in simcards is tuned to it."""

import simcards.plugin as sc

SEVENS = sc.ranks("7")


class Sevens(sc.Game):
    """In turn, play a seven or a card next to one of its suit on the table, or pass if you have none. The first to run
    out ends the deal, and scores `bonus`. The others lose 1 for each card that they still hold."""

    name, title, credit = "sevens", "Sevens", "traditional"
    player_counts = (4,)
    bonus: int = sc.option(5, "for running out", low=0, high=20)
    length: int = sc.match_deals(6)
    passes: list[int] = sc.by_seat(fact="turns passed")

    def score_range(self) -> tuple[int, int]:
        return -13, self.bonus

    def legal(self, hand: sc.Cards) -> sc.Moves:
        return hand & self.cards & (SEVENS | self.played << 1 | self.played >> 1) or sc.STOP

    def play(self, move: sc.Moves) -> None:
        if move == sc.STOP:
            self.passes[self.turn] += 1
        else:
            self.discard(move)
        self.over = not self.hands[self.turn]
        self.turn = self.left(self.turn)

    def score(self, seat: sc.Seat) -> int:
        return -sc.count(self.hands[seat]) or self.bonus


@sc.bot(Sevens, "heuristic")
def heuristic(view: Sevens, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Plays a card that frees another of its own, if it can."""
    return sc.lowest(legal & (hand << 1 | hand >> 1)) or sc.lowest(legal)
