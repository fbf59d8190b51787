"""Market Day, a drafting game in which all pick at once. Try `simcards play market --plugin examples/market.py`."""

import simcards.plugin as sc

PICK = sc.Decision("pick", sealed=True)
PACK = sc.Pack(suits={"B": "bread", "C": "cheese", "F": "fish", "H": "honey", "W": "wine"}, ranks="1 2 3 4 5 6 7 8")
NUMBERS = tuple(PACK.cards(rank) for rank in "12345678")
WORTH = PACK.values({rank: int(rank) for rank in "12345678"})
PRIZE, PAIR = 6, 2


class Market(sc.HiddenCards):
    """Three to five players get seven cards each, from five goods that are numbered 1 to 8. The rest stay unseen.

    All pick a card at the same time (`pick:3F`), and turn it up into their basket. Then each passes the rest of their
    hand on: to the left in the first deal of a match, to the right in the second, and so on. This is repeated until
    all the cards are picked.

    Each good has a prize of 6 for the basket in which its numbers add up to most. Level baskets share it, rounded down,
    and a basket without that good gets none. Any two cards of one number in a basket score 2, so three of a number
    score 6, and four 12.
    """

    name, title = "market", "Market Day"
    player_counts = (3, 4, 5)
    decisions = (sc.PLAY, PICK)
    pack = PACK
    length: int = sc.match_deals(4)

    picked: list[sc.Cards] = sc.seat_piles()
    passed: list[sc.Cards] = sc.seat_piles()
    basket: list[sc.Cards] = sc.by_seat()
    prizes: list[int] = sc.by_seat(fact="points for having most of a good")
    pairs: list[int] = sc.by_seat(fact="points for equal numbers")

    measures = (
        sc.Measure("Points", "from prizes", of="prizes", unit="points"),
        sc.Measure("Points", "from equal numbers", of="pairs", unit="points"),
    )

    def hand_size(self) -> int:
        return 7

    def score_range(self) -> tuple[int, int]:
        best_pairs = PAIR * (10 + 1)  # five of one number, and two of another
        return 0, PRIZE * len(PACK.suits) + best_pairs

    def start(self) -> None:
        self.turn, self.decision = self.left(self.dealer), "pick"

    def play(self, move: sc.Moves) -> None:
        """The seats pick in turn, but nobody sees a pick until all are made."""
        self.transfer(move, to="picked", seat=self.turn)
        if self.turn == self.dealer:
            self.turn_up()
            self.pass_hands()
            self.over = sc.count(self.basket[self.dealer]) == self.cards_each
        self.turn = self.left(self.turn)

    def turn_up(self) -> None:
        for seat in self.seats:
            self.basket[seat] |= self.picked[seat]
            self.discard(self.picked[seat])

    def pass_hands(self) -> None:
        """Puts all the hands down before any is taken up, so that no two get mixed."""
        for seat in self.seats:
            self.transfer(self.hands[seat], to="passed", seat=seat)
        for seat in self.seats:
            neighbour = self.right(seat) if self.deals % 2 else self.left(seat)
            self.transfer(self.passed[seat], to="hands", seat=neighbour)

    def stock_of(self, seat: sc.Seat, good: sc.Cards) -> int:
        return WORTH.total(self.basket[seat] & good)

    def award_prize(self, good: sc.Cards) -> None:
        most = max(self.stock_of(seat, good) for seat in self.seats)
        leaders = sum((self.stock_of(seat, good) == most) << seat for seat in self.seats)
        for seat in self.seats:
            if most and leaders >> seat & 1:
                self.prizes[seat] += PRIZE // sc.count(leaders)

    def tally(self) -> None:
        for good in PACK.suits:
            self.award_prize(good)
        for seat in self.seats:
            self.pairs[seat] = PAIR * sum(pairs_among(self.basket[seat] & number) for number in NUMBERS)

    def score(self, seat: sc.Seat) -> int:
        return self.prizes[seat] + self.pairs[seat]


def pairs_among(cards: sc.Cards) -> int:
    return sc.count(cards) * (sc.count(cards) - 1) // 2


@sc.narrator(Market, shows=("basket",))
class MarketNarrator(sc.Narrator[Market]):
    def heading(self) -> str:
        return f"round {sc.count(self.game.basket[0]) + 1}"

    def score(self, seat: sc.Seat) -> str:
        return f"prizes {self.game.prizes[seat]}, equal numbers {self.game.pairs[seat]}"
