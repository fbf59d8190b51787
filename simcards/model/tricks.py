"""Games of tricks. As it stands this is plain tricks; a game overrides the steps that it does otherwise."""

from simcards.model.bits import count
from simcards.model.cards import Cards
from simcards.model.decisions import Moves, Seat, Seats
from simcards.model.fields import by_class, field
from simcards.model.game import Game
from simcards.model.packs import STANDARD
from simcards.model.roles import CARDS_WON, SITTING_OUT, TRUMPS, name_for, pack_of


class TrickGame(Game):
    trick: Cards = field()  # the cards on the table
    laid: int = field()  # how many they are
    led: Cards = field()  # the whole suit that was led; empty before the lead
    top: Cards = field()  # the card that is winning
    taker: Seat = field()  # who played it
    tricks_done: int = field()

    round_start = (("decision", "play"), ("laid", 0), ("led", 0))  # a hint for speed: a trick is a round
    _spare_names = Game._spare_names - {"discard"} | {"next_in_play", "tricks_left"}

    def legal(self, hand: Cards) -> Moves:
        """Allows only the suit led to a hand that has it, and otherwise anything."""
        return hand & self.led or hand

    def beats(self, card: Cards) -> bool:
        """Says whether a card, played now, would take over a trick that has been led to. Of equal cards, the first
        wins."""
        pack, trumps_field = pack_of(self.__class__), name_for(self.__class__, TRUMPS)
        if trumps_field:
            trumps = getattr(self, trumps_field)
            return bool(card & pack.above(self.top) or (card & trumps and not self.top & trumps))
        return card & self.led > self.top if pack is STANDARD else card & pack.above(self.top) != 0

    def play(self, move: Moves) -> None:
        self.lay(move)
        if trick_is_full(self, self.laid):
            self.complete_trick()
        else:
            self.turn = _next_in_play(self, self.turn)

    def lay(self, card: Cards) -> None:
        if self.laid == 0 or self.beats(card):
            self.top, self.taker = card, self.turn
        if self.laid == 0:
            self.led = pack_of(self.__class__).suit_of(card)
        self._play_card(card)
        self.trick |= card
        self.laid += 1

    def complete_trick(self) -> None:
        self.give_trick(self.taker)

    def give_trick(self, seat: Seat) -> None:
        """Gives the trick to a seat, which leads to the next."""
        self.tricks[seat] += 1
        self.tricks_done += 1
        self.over = self.tricks_done == self.cards_each
        if name_for(self.__class__, CARDS_WON):
            getattr(self, name_for(self.__class__, CARDS_WON))[seat] |= self.trick
        self.collect(seat)
        self.turn = seat
        self.trick = self.laid = self.led = self.top = 0

    def collect(self, seat: Seat) -> None:
        """Counts whatever in `trick` matters to the seat that takes it."""

    def next_in_play(self, seat: Seat) -> Seat:
        """Gives the first seat on the left of this one that is not sitting out."""
        return _next_in_play(self, seat)

    @property
    def tricks_left(self) -> int:
        """The tricks that are still to be taken, this one included."""
        return self.cards_each - self.tricks_done

    @property
    def last_to_play(self) -> bool:
        return trick_is_full(self, self.laid + 1)


def _sitting_out(game: Game) -> Seats:
    name = name_for(game.__class__, SITTING_OUT)
    return getattr(game, name) if name else 0


@by_class
def _most_out(game: type[Game]) -> int:
    """Gives the most seats that can sit out. A wrong hint would change the rules, so only our own are believed."""
    hinted: int | None = vars(game).get("_most_out")
    return hinted if hinted and game.__module__.startswith("simcards.rulebook.") else max(game.player_counts) - 1


def trick_is_full(game: Game, cards: int) -> bool:
    if not name_for(game.__class__, SITTING_OUT):
        return cards == game.players
    return cards >= game.players - _most_out(game.__class__) and cards == game.players - count(_sitting_out(game))


def _next_in_play(game: TrickGame, seat: Seat) -> Seat:
    following = game.left(seat)
    if name_for(game.__class__, SITTING_OUT):
        for _ in range(_most_out(game.__class__)):
            if _sitting_out(game) >> following & 1:
                following = game.left(following)
    return following
