"""Games of tricks. As it stands this is plain tricks; a game overrides the steps that it does otherwise."""

from simcards.model.cards import Cards, suit_of
from simcards.model.decisions import Moves, Seat
from simcards.model.fields import field
from simcards.model.game import Game


class TrickGame(Game):
    trick: Cards = field()  # the cards on the table
    laid: int = field()  # how many they are
    led: Cards = field()  # the whole suit that was led; empty before the lead
    top: Cards = field()  # the card that is winning
    taker: Seat = field()  # who played it
    tricks_done: int = field()

    def legal(self, hand: Cards) -> Moves:
        """Follow suit if you can, and otherwise play anything."""
        return hand & self.led or hand

    def beats(self, card: Cards) -> bool:
        """Whether a card, played now, would take over a trick that has been led to."""
        return card & self.led > self.top

    def play(self, move: Moves) -> None:
        self.lay(move)
        if self.laid == self.players:
            self.complete_trick()
        else:
            self.turn = self.left(self.turn)

    def lay(self, card: Cards) -> None:
        if self.laid == 0 or self.beats(card):
            self.top, self.taker = card, self.turn
        if self.laid == 0:
            self.led = suit_of(card)
        self.discard(card)
        self.trick |= card
        self.laid += 1

    def complete_trick(self) -> None:
        self.give_trick(self.taker)

    def give_trick(self, seat: Seat) -> None:
        """A seat takes the trick and leads to the next."""
        self.tricks[seat] += 1
        self.tricks_done += 1
        self.over = self.tricks_done == self.cards_each
        self.collect(seat)
        self.turn = seat
        self.trick = self.laid = self.led = self.top = 0

    def collect(self, seat: Seat) -> None:
        """Counts whatever in `trick` matters to the seat that takes it."""

    @property
    def tricks_left(self) -> int:
        """This one included."""
        return self.cards_each - self.tricks_done

    @property
    def last_to_play(self) -> bool:
        return self.laid == self.players - 1


TrickGame.round_start = (("decision", "play"), ("laid", 0), ("led", 0))  # a hint for speed: a trick is a round
