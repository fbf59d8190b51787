"""A game in words, for `replay`, `check` and `play`: its narrator, its table talk, and what a move changed."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar, cast

from simcards.model.cards import Cards
from simcards.model.decisions import Moves, Seat, Seats
from simcards.model.fields import is_annotated, layout
from simcards.model.game import Game, decision_named
from simcards.model.places import BYTE, EVENT_SLOTS, FACE_UP, HANDS, SEEN_BY, SOURCE, TARGET, all_places
from simcards.model.roles import (
    CARDS_WON,
    LARGEST_COUNT,
    SIDES,
    SITTING_OUT,
    TRUMPS,
    is_declared_cards,
    name_for,
    pack_of,
)
from simcards.model.sides import has_secret_sides, sides_of
from simcards.model.tricks import TrickGame
from simcards.support.errors import InputError
from simcards.support.parsing import whole_number

AnyGame = TypeVar("AnyGame", bound=Game)
AnyTrickGame = TypeVar("AnyTrickGame", bound=TrickGame)
NarratorClass = TypeVar("NarratorClass", bound=type)

LARGEST_REMARK = 2**24 - 1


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


def _touches_others(before: Game, after: Game) -> bool:
    """Says whether a move changed what all can see of a seat besides its own, as the last of a sealed round does."""
    names = [name for name, spec in layout(type(after)).fields.items() if spec.by_seat and not spec.secret]
    others = [seat for seat in after.seats if seat != before.turn]
    return any(
        getattr(before, name)[seat] != getattr(after, name)[seat] for name in ("hands", *names) for seat in others
    )


@narrator(Game)
class Narrator(Generic[AnyGame]):
    """Explains the game in progress, `self.game`. Its pack, which knows the names of the cards, is `self.pack`."""

    def __init__(self, game: AnyGame) -> None:
        self.game, self.pack = game, pack_of(type(game))

    def objection(self, move: Moves, hand: Cards) -> str:
        """Gives the rule that forbids this move, which is either a card in `hand` or no card at all."""
        return "the rules do not allow it here"

    def heading(self) -> str:
        """Gives what to call the line of a replay that starts here."""
        return self.game.decision

    def outcome(self, move: Moves, before: AnyGame) -> str | None:
        """Gives what came of the move just made, or None if the replay's line goes on. `before` is the game as it
        was."""
        if self.game.decision != before.decision:
            return ""
        if decision_named(type(before), before.decision).sealed:
            return "" if _touches_others(before, self.game) else None
        return None if before.decision != "play" or self.game.turn == before.turn else ""

    def score(self, seat: Seat) -> str:
        """Says why a seat scores what it does."""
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
        return f"seat {self.game.turn} takes it: {type(self)(before).trick()}"

    def trick(self) -> str:
        """Says why the trick on the table, which is complete, goes where it goes."""
        top, trumps_field = self.game.top, name_for(type(self.game), TRUMPS)
        name = self.pack.name(top)
        if trumps_field and top & getattr(self.game, trumps_field):
            return f"{name} is the highest trump"
        return (
            f"{name} is the highest of the {self.pack.suit_name(self.game.led)}"
            if top & self.game.led
            else f"{name} wins"
        )


def narrator_of(game: AnyGame) -> Narrator[AnyGame]:
    return cast(Narrator[AnyGame], game._narrator(game))


class Talk(Game):
    """The base of a class that keeps what has been said. A game lists that class first among its own bases."""

    def remark_for(self, said: str) -> int:
        """Gives the remark that a person in the seat to move means by what they type in `play`."""
        return whole_number("a remark", said, 1, LARGEST_REMARK)

    def how_to_talk(self) -> str:
        """Gives what `play` tells a person about that."""
        return "Each remark has a number, as in `say 1`."


def _holds_cards(game: Game, name: str, value: int, moved: Cards) -> bool:
    kind = type(game)
    if is_declared_cards(kind, name):
        return True
    pack = pack_of(kind)
    looks_like_cards = (
        value > LARGEST_COUNT or value in pack.suits or (value == moved and value > game.cards.bit_count())
    )
    return value > 0 and not value & ~pack.all and looks_like_cards


def cards_text(game: Game, cards: Cards) -> str:
    pack = pack_of(type(game))
    suits = [suit for suit in pack.suits if suit & game.cards and not suit & game.cards & ~cards]
    rest = cards & game.cards & ~sum(suits)
    return " and ".join(filter(None, [*map(pack.suit_name, suits), " ".join(pack.names(rest))])) or "none"


def _seats_text(game: Game, seats: Seats) -> str:
    names = [f"seat {seat}" for seat in game.seats if seats >> seat & 1]
    return "everyone" if len(names) == game.players else " and ".join(names) or "nobody"


def value_text(game: Game, name: str, value: int | str, moved: Cards) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return value
    if layout(type(game)).fields[name].role == SITTING_OUT or is_annotated(type(game), name, "Seats"):
        return _seats_text(game, value)
    if is_annotated(type(game), name, "Seat") and value in game.seats:
        return f"seat {value}"
    return cards_text(game, value) if _holds_cards(game, name, value, moved) else str(value)


def shown_fields(game: type[Game]) -> Iterator[str]:
    general = layout(TrickGame if issubclass(game, TrickGame) else Game).fields
    for name, spec in layout(game).fields.items():
        is_own = (
            name not in general and name not in game._explained and not name.startswith("_") and name != "cards_each"
        )
        if is_own and not (spec.secret or spec.talk or spec.role == CARDS_WON):
            yield name


def _sides_text(side: list[int]) -> str:
    partners = ([str(seat) for seat, number in enumerate(side) if number == one] for one in dict.fromkeys(side))
    return " / ".join(map("+".join, partners))


def _field_changes(name: str, before: Game, after: Game, moved: Cards) -> list[str]:
    old, new, spec = getattr(before, name), getattr(after, name), layout(type(after)).fields[name]
    label = name.replace("_", " ")
    if new == old:
        return []
    if spec.role == SIDES:
        return [f"sides: {_sides_text(new)}"]
    if not isinstance(new, list):
        return [f"{label}: {value_text(after, name, new, moved)}"]
    texts = [value_text(after, name, value, moved) for value in new]
    changed = [index for index in range(len(new)) if new[index] != old[index]]
    if spec.by_seat and len(changed) > 1:
        return [f"{label} by seat: {', '.join(texts)}"]
    owner = "of seat " if spec.by_seat else ""
    return [f"{label} {owner}{index}: {texts[index]}" for index in changed]


def changes(before: Game, after: Game, moved: Cards) -> Iterator[str]:
    """Gives a phrase for each public field that changed. `moved` is the last move, if that was a card.
    Secret sides are told when the deal ends."""
    for name in shown_fields(type(after)):
        yield from _field_changes(name, before, after, moved)
    if after.over and has_secret_sides(type(after)):
        yield f"sides: {_sides_text(sides_of(after))}"


def place_text(game: Game, number: int) -> str:
    place = max((one for one in all_places(type(game)) if one.number <= number), key=lambda one: one.number)
    if place is HANDS:
        return f"seat {number}"
    name = "the table" if place is FACE_UP else place.name.replace("_", " ")
    return f"{name} of seat {number - place.number}" if place.by_seat else name


def cards_moved(game: Game, events: list[int], named: Cards) -> Iterator[str]:
    """Gives a phrase for each card event that the moves, which are the cards `named`, do not tell of.

    There are none if the game's narrator has chosen what a replay shows.
    """
    if game._explained:
        return
    for cards, code in zip(events[::EVENT_SLOTS], events[1::EVENT_SLOTS], strict=True):
        source, target = code >> SOURCE & BYTE, code >> TARGET & BYTE
        names = " ".join(pack_of(type(game)).names(cards))
        if source == target:
            yield f"{names} seen by {_seats_text(game, code >> SEEN_BY)}"
        elif cards & ~named:
            yield f"{names} to {place_text(game, target)}"
        else:
            named &= ~cards  # if they move again, that is news
