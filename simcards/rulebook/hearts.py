import simcards.plugin as sc

TWO_OF_CLUBS, QUEEN_OF_SPADES = sc.card("2C"), sc.card("QS")
PENALTY_CARDS = sc.HEARTS | QUEEN_OF_SPADES
MOON = 26
PASS = sc.Decision("pass")
CARDS_TO_PASS = 3
WAYS = ("left", "right", "across", "none")
SEATS_ALONG = (1, 3, 2, 0)  # for each of those ways


class Hearts(sc.HiddenCards, sc.TrickGame):
    """Four players, 52 cards, plain tricks. Scores are penalties: low is good.

    With `passing`, each player from the dealer's left first chooses three of their dealt cards, one at a time and
    unseen (`pass:QS`). Once all twelve are chosen they change hands, and each player sees the three that they get.
    `rotate` passes left, right, across and then not at all, in turn through a match; a single deal passes left.

    Whoever holds `2C` leads it to the first trick. In that trick only a player
    with nothing else may play a heart or `QS`. Until a heart or `QS` has been played, only a player with nothing but
    hearts may lead one.

    Each heart taken costs 1, and `QS` costs 13. A player who takes all 26 shoots the moon: they score 0, and everyone
    else 26. A match ends after the deal in which a total reaches `target`, and the lowest total wins.
    """

    name = "hearts"
    title = "Hearts"
    credit = "traditional"
    low_wins = True
    decisions = (sc.PLAY, PASS)

    passing_option: str = sc.option(
        "none",
        "where each player passes three cards",
        choices=("none", "left", "right", "across", "rotate"),
        rests_on=("decisions", "start", "legal", "play"),
        name="passing",
    )

    cards_in_transit: list[sc.Cards] = sc.seat_piles()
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
        if self.passing_option != "none" and self.passing_distance():
            self.turn, self.decision = self.left(self.dealer), "pass"

    def passing_distance(self) -> int:
        """Says how many seats to the left the cards go in this deal."""
        way = self.deals % len(WAYS) if self.passing_option == "rotate" else 0
        for place, word in enumerate(WAYS):
            if self.passing_option == word:
                way = place
        return SEATS_ALONG[way]

    @property
    def choosing_what_to_pass(self) -> bool:
        """Whether this is our `pass` decision, since a variant may have its own by that name."""
        return self.passing_option != "none" and self.decision == "pass"

    def legal(self, hand: sc.Cards) -> sc.Moves:
        if self.choosing_what_to_pass:
            return hand
        if self.laid > 0:
            first_discards = hand & ~PENALTY_CARDS if self.tricks_done == 0 else 0
            return hand & self.led or first_discards or hand
        if self.played & PENALTY_CARDS:
            return hand
        return hand & TWO_OF_CLUBS or hand & ~sc.HEARTS or hand

    def play(self, move: sc.Moves) -> None:
        if not self.choosing_what_to_pass:
            super().play(move)
            return
        self.transfer(move, to="cards_in_transit", seat=self.turn)
        if sc.count(self.cards_in_transit[self.turn]) < CARDS_TO_PASS:
            return
        if self.turn == self.dealer:
            self.exchange_cards()
        else:
            self.turn = self.left(self.turn)

    def exchange_cards(self) -> None:
        for giver in range(self.players):
            receiver = (giver + self.passing_distance()) % self.players
            self.transfer(self.cards_in_transit[giver], to="hands", seat=receiver)
        self.turn, self.decision = self.holder(TWO_OF_CLUBS), "play"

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


@sc.narrator(Hearts, shows=())
class HeartsNarrator(sc.TrickNarrator[Hearts]):
    def objection(self, move: sc.Moves, hand: sc.Cards) -> str:
        if self.game.choosing_what_to_pass:
            return "a player may pass only cards that were dealt to them"
        if not self.game.played:
            return "the first trick must be led with 2C"
        if self.game.laid == 0:
            return "a heart may not be led until a heart or QS has been played, unless the leader holds only hearts"
        if hand & self.game.led:
            return super().objection(move, hand)
        return "on the first trick a heart or QS may be played only by a player who holds nothing else"

    def trick(self) -> str:
        cost = self.game.penalty(self.game.trick)
        return f"{super().trick()}; penalty {cost}" if cost else super().trick()

    def score(self, seat: sc.Seat) -> str:
        points = self.game.points[seat]
        if self.game.moon:
            return "took all 26 and shot the moon" if points else "another player shot the moon"
        return f"points taken {points}"
