"""A game in sentences, for `replay`, `check` and `advise`. All of this is ordinary Python."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from simcards.model.cards import Cards
from simcards.model.decisions import Moves, Seat
from simcards.model.fields import layout
from simcards.model.game import Game
from simcards.model.roles import TRUMPS, name_for, pack_of
from simcards.model.tricks import TrickGame
from simcards.support.errors import InputError

AnyGame = TypeVar("AnyGame", bound=Game)
AnyTrickGame = TypeVar("AnyTrickGame", bound=TrickGame)
NarratorClass = TypeVar("NarratorClass", bound=type)


def narrator(game: type[Game], *, shows: Iterable[str] | None = None) -> Callable[[NarratorClass], NarratorClass]:
    """Declares a subclass of `Narrator` the narrator of a game and its variants.

    A replay shows each public field of the game when it changes, or only those that `shows` names.
    """

    def attach(narrating: NarratorClass) -> NarratorClass:
        if "_narrator" in vars(game):
            raise InputError(f"{game.__name__} already has a narrator. Give this one to a variant of it.")
        game._narrator = narrating
        if shows is not None:
            game._explained = frozenset(layout(game).fields) - frozenset(shows)
        return narrating

    return attach


@narrator(Game)
class Narrator(Generic[AnyGame]):
    """Explains the game in progress, `self.game`. Its pack, which knows the names of the cards, is `self.pack`."""

    def __init__(self, game: AnyGame) -> None:
        self.game, self.pack = game, pack_of(type(game))

    def objection(self, move: Moves, hand: Cards) -> str:
        """The rule that forbids this move, which is either a card in `hand` or no card at all."""
        return "the rules do not allow it here"

    def heading(self) -> str:
        """What to call the line of a replay that starts here."""
        return self.game.decision

    def outcome(self, move: Moves, before: AnyGame) -> str | None:
        """What came of the move just made, or None if the replay's line goes on. `before` is the game as it was."""
        if self.game.decision != before.decision:
            return ""
        return None if before.decision != "play" or self.game.turn == before.turn else ""

    def score(self, seat: Seat) -> str:
        """Why a seat scores what it does."""
        return ""

    def resume_match(self, open_moves: list[str] | None, made: list[str]) -> None:
        """Sets what lasts a match, besides `totals` and `dealer`, from a position's `open` and the moves made."""
        if open_moves is not None:
            raise InputError(f"`open` means nothing in {self.game.name}; leave it out.")


@narrator(TrickGame)
class TrickNarrator(Narrator[AnyTrickGame]):
    """Gives each trick a line of the replay."""

    def objection(self, move: Moves, hand: Cards) -> str:
        led = self.game.led
        if hand & led and not move & led:
            return f"a player must follow suit, and this one holds {self.pack.suit_name(led)}"
        return super().objection(move, hand)

    def heading(self) -> str:
        return f"trick {self.game.tricks_done + 1}" if self.game.decision == "play" else self.game.decision

    def outcome(self, move: Moves, before: AnyTrickGame) -> str | None:
        if before.decision != "play":
            return super().outcome(move, before)
        if self.game.tricks_done == before.tricks_done:
            return None
        before.lay(move)
        return f"seat {self.game.turn} takes it: {before.explain_trick()}"

    def trick(self) -> str:
        """Why the trick on the table, which is complete, goes where it goes."""
        top, trumps_field = self.game.top, name_for(type(self.game), TRUMPS)
        name = self.pack.name(top)
        if trumps_field and top & getattr(self.game, trumps_field):
            return f"{name} is the highest trump"
        return (
            f"{name} is the highest of the {self.pack.suit_name(self.game.led)}"
            if top & self.game.led
            else f"{name} wins"
        )
