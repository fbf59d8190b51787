import simcards.plugin as sc

PACK = sc.Pack(suits="C D H S", ranks="2 4 5 6 7 J Q K 3 A")
WORTH = PACK.values({"A": 11, "3": 10, "K": 4, "Q": 3, "J": 2})
ALL_POINTS = WORTH.total(PACK.all)
TURN = sc.Decision("turn", chance=True)
DRAW = sc.Decision("draw", chance=True)


class Briscola(sc.HiddenCards, sc.TrickGame):
    """Two players, or four in two sides, seats 0 and 2 against 1 and 3. The pack has 40 cards, without the 8, 9 and T.
    From high to low they are A, 3, K, Q and J, worth 11, 10, 4, 3 and 2, and then 7, 6, 5, 4 and 2, worth nothing.

    Each player gets three cards, and the dealer turns up another (`turn:7H`). Its suit is trumps, and it lies face up
    under the stock, to be drawn last.

    Any card may be played. The highest trump takes the trick, or else the highest card of the suit led. While the stock
    lasts, the taker and then each player clockwise draws a card that only they see (`draw:KC`). The taker leads next.

    A player or side scores the worth of the cards that it takes, out of 120. In a match a deal adds 1 to the total of
    whoever has more than 60, and the first to reach `target` wins.
    """

    name = "briscola"
    title = "Briscola"
    credit = "traditional, from Italy"
    player_counts = (2, 4)
    default_players = 2
    decisions = (sc.PLAY, TURN, DRAW)
    pack = PACK

    target: int = sc.option(3, "the deals to be won in a match", low=1, high=10_000, only="match")

    side: list[int] = sc.sides(2)
    trumps: sc.Cards = sc.trumps()
    taken: list[sc.Cards] = sc.cards_won()
    turned: sc.Cards = sc.pile()
    level: bool = sc.field(fact="1 if the deal ended 60 to 60")
    trumps_taken: list[int] = sc.by_seat(fact="trumps in the seat's tricks")

    measures = (sc.Measure("Draws", "deals that end 60 to 60", of="level", percent=True),)

    def hand_size(self) -> int:
        return 3

    def score_range(self) -> tuple[int, int]:
        return 0, ALL_POINTS

    def start(self) -> None:
        self.turn, self.decision = self.dealer, "turn"

    def legal(self, hand: sc.Cards) -> sc.Moves:
        return hand if self.decision == "play" else self.undealt or self.turned

    def play(self, move: sc.Moves) -> None:
        if self.decision == "play":
            super().play(move)
        elif self.decision == "turn":
            self.transfer(move, to="turned", seen_by=sc.EVERYONE)
            self.trumps, self.turn, self.decision = PACK.suit_of(move), self.left(self.dealer), "play"
        else:
            self.transfer(move, to="hands", seat=self.turn)
            self.turn = self.left(self.turn)
            if self.turn == self.taker:
                self.decision = "play"

    def give_trick(self, seat: sc.Seat) -> None:
        super().give_trick(seat)
        self.over = self.played == self.cards
        if self.turned:
            self.decision = "draw"

    def score(self, seat: sc.Seat) -> int:
        return WORTH.total(sum(self.taken[other] for other in self.seats if self.side[other] == self.side[seat]))

    def note_facts(self) -> None:
        self.level = 2 * self.scores[0] == ALL_POINTS
        for seat in self.seats:
            self.trumps_taken[seat] = sc.count(self.taken[seat] & self.trumps)

    def settle(self) -> sc.Seats:
        for seat in self.seats:
            self.totals[seat] += 2 * self.scores[seat] > ALL_POINTS
        return self.leaders() if self.match_over() else 0


sc.hints(Briscola, reveal=sc.reveal_nothing, after_round="draw")


@sc.narrator(Briscola, shows=("trumps",))
class BriscolaNarrator(sc.TrickNarrator[Briscola]):
    def objection(self, move: sc.Moves, hand: sc.Cards) -> str:
        return "that card is not in the stock, whose last card is the one turned up"

    def trick(self) -> str:
        worth = WORTH.total(self.game.trick)
        return f"{super().trick()}; worth {worth}" if worth else super().trick()

    def score(self, seat: sc.Seat) -> str:
        return "the worth of its cards" if self.game.players == 2 else "the worth of its side's cards"
