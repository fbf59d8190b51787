"""Games of tricks. As it stands this is plain tricks; a game overrides the steps that it does otherwise."""

from typing import Any, ClassVar

from simcards.model.cards import CARD_NAMES, SUIT_WORDS, Cards, suit_number, suit_of
from simcards.model.fields import field
from simcards.model.game import Game, Moves, Seat


class TrickGame(Game):
    round_start: ClassVar[tuple[tuple[str, Any], ...]] = (("decision", "play"), ("laid", 0), ("led", 0))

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

    def reveal_void(self, card: Cards) -> None:
        """All that `reveal` would find in plain tricks, and faster: who does not follow suit has none."""
        self.lacks[self.turn] |= 0 if card & self.led else self.led

    def reveal_ranked(self, card: Cards) -> None:
        """The same for a `legal` that ranks the cards in up to three classes, and allows only the best class held."""
        possible = self.cards & ~self.played
        for _ in range(2):
            due = self.legal(possible)
            if not due & card:
                self.lacks[self.turn] |= due
                possible &= ~due

    @property
    def tricks_left(self) -> int:
        """This one included."""
        return self.cards_each - self.tricks_done

    @property
    def last_to_play(self) -> bool:
        return self.laid == self.players - 1

    def objection(self, move: Moves, hand: Cards) -> str:
        if hand & self.led and not move & self.led:
            return f"a player must follow suit, and this one holds {SUIT_WORDS[suit_number(self.led)]}"
        return super().objection(move, hand)

    def heading(self) -> str:
        return f"trick {self.tricks_done + 1}" if self.decision == "play" else self.decision

    def explain_move(self, move: Moves, before: Any) -> str | None:
        if before.decision != "play":
            return super().explain_move(move, before)
        if self.tricks_done == before.tricks_done:
            return None
        before.lay(move)
        return f"seat {self.turn} takes it: {before.explain_trick()}"

    def explain_trick(self) -> str:
        """Why the trick on the table, which is complete, goes where it goes."""
        name = CARD_NAMES[self.top]
        return (
            f"{name} is the highest of the {SUIT_WORDS[suit_number(self.led)]}"
            if self.top & self.led
            else f"{name} wins"
        )
