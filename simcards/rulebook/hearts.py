import simcards.plugin as sc

TWO_OF_CLUBS, QUEEN_OF_SPADES = sc.card("2C"), sc.card("QS")
PENALTY_CARDS = sc.HEARTS | QUEEN_OF_SPADES
MOON = 26


class Hearts(sc.TrickGame):
    """Hearts without passing, as in OpenSpiel's `hearts(pass_cards=false)`. Scores are penalties: low is good.

    Four players, 52 cards, plain tricks. Whoever holds `2C` leads it to the first trick. In that trick only a player
    with nothing else may play a heart or `QS`. Until a heart or `QS` has been played, only a player with nothing but
    hearts may lead one.

    Each heart taken costs 1, and `QS` costs 13. A player who takes all 26 shoots the moon: they score 0, and everyone
    else 26. A match ends after the deal in which a total reaches `target`, and the lowest total wins.
    """

    name = "hearts"
    title = "Hearts"
    credit = "traditional"
    low_wins = True

    points: list[int] = sc.by_seat(fact="penalty points taken, before any moon")
    moon: bool = sc.field(fact="1 if a player shot the moon")
    clean: list[bool] = sc.by_seat(fact="1 if the seat took no points")

    measures = (
        sc.Measure("Moons", "deals with a moon", of="moon", percent=True),
        sc.Measure("Points", "hands that take none", of="clean", percent=True),
        sc.Measure("Points", "taken with a trick", of="points", per="tricks", unit="points"),
    )

    def score_range(self) -> tuple[int, int]:
        return 0, MOON

    def start(self) -> None:
        self.turn = self.holder(TWO_OF_CLUBS)

    def legal(self, hand: sc.Cards) -> sc.Moves:
        if self.laid > 0:
            first_discards = hand & ~PENALTY_CARDS if self.tricks_done == 0 else 0
            return hand & self.led or first_discards or hand
        if self.played & PENALTY_CARDS:
            return hand
        return hand & TWO_OF_CLUBS or hand & ~sc.HEARTS or hand

    def penalty(self, cards: sc.Cards) -> int:
        return sc.count(cards & sc.HEARTS) + 13 * sc.count(cards & QUEEN_OF_SPADES)

    def collect(self, seat: sc.Seat) -> None:
        self.points[seat] += self.penalty(self.trick)

    def score(self, seat: sc.Seat) -> int:
        return MOON - self.points[seat] if max(self.points) == MOON else self.points[seat]

    def note_facts(self) -> None:
        self.moon = max(self.points) == MOON
        for seat in self.seats:
            self.clean[seat] = self.points[seat] == 0


sc.hints(Hearts, reveal=sc.reveal_ranked)
