from simcards.model.bits import count
from simcards.model.cards import HEARTS, Cards, card
from simcards.model.fields import by_seat, field
from simcards.model.game import Moves, Seat
from simcards.model.measures import Measure
from simcards.model.tricks import TrickGame

TWO_OF_CLUBS, QUEEN_OF_SPADES = card("2C"), card("QS")
PENALTY_CARDS = HEARTS | QUEEN_OF_SPADES
MOON = 26


class Hearts(TrickGame):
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

    points: list[int] = by_seat(fact="penalty points taken, before any moon")
    moon: bool = field(fact="1 if a player shot the moon")
    clean: list[bool] = by_seat(fact="1 if the seat took no points")

    measures = (
        Measure("Moons", "deals with a moon", of="moon", percent=True),
        Measure("Points", "hands that take none", of="clean", percent=True),
        Measure("Points", "taken with a trick", of="points", per="tricks", unit="points"),
    )

    def score_range(self) -> tuple[int, int]:
        return 0, MOON

    def start(self) -> None:
        self.turn = self.holder(TWO_OF_CLUBS)

    def legal(self, hand: Cards) -> Moves:
        if self.laid > 0:
            return hand & self.led or (hand & ~PENALTY_CARDS if self.tricks_done == 0 else 0) or hand
        if self.played & PENALTY_CARDS:
            return hand
        return hand & TWO_OF_CLUBS or hand & ~HEARTS or hand

    def reveal(self, move: Moves) -> None:
        self.reveal_ranked(move)

    def penalty(self, cards: Cards) -> int:
        return count(cards & HEARTS) + 13 * count(cards & QUEEN_OF_SPADES)

    def collect(self, seat: Seat) -> None:
        self.points[seat] += self.penalty(self.trick)

    def score(self, seat: Seat) -> int:
        return MOON - self.points[seat] if max(self.points) == MOON else self.points[seat]

    def note_facts(self) -> None:
        self.moon = max(self.points) == MOON
        for seat in self.seats:
            self.clean[seat] = self.points[seat] == 0

    def objection(self, move: Moves, hand: Cards) -> str:
        if not self.played:
            return "the first trick must be led with 2C"
        if self.laid == 0:
            return "a heart may not be led until a heart or QS has been played, unless the leader holds only hearts"
        if hand & self.led:
            return super().objection(move, hand)
        return "on the first trick a heart or QS may be played only by a player who holds nothing else"

    def explain_trick(self) -> str:
        cost = self.penalty(self.trick)
        return super().explain_trick() + (f"; penalty {cost}" if cost else "")

    def explain_score(self, seat: Seat) -> str:
        if self.moon:
            return "took all 26 and shot the moon" if self.points[seat] else "another player shot the moon"
        return f"points taken {self.points[seat]}"
