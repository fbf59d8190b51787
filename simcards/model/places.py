"""The places where a card can be, and how cards move between them out of sight.

Each such move is noted as a *card event*. From those that one seat saw, `search.information_set` finds what it knows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn, Protocol

from simcards.model.bits import count
from simcards.model.cards import Cards
from simcards.model.decisions import EVERYONE, Seat, Seats
from simcards.model.fields import MAX_SEATS, by_class, by_seat, layout
from simcards.model.game import Game, owner_of
from simcards.model.roles import PILE, PRIVATE_PILE
from simcards.support.errors import InputError

# Places have numbers. The hands come first, by seat, and a game's own piles last.
UNDEALT = MAX_SEATS
PLAYED = UNDEALT + 1
FIRST_PILE, MAX_PILES = PLAYED + 1, 3 * MAX_SEATS + 1
MAX_PLACES = FIRST_PILE + MAX_PILES

# An event is four numbers: the cards; a code; and what the source and the target were known to lack beforehand.
EVENT_SLOTS, MAX_EVENTS = 4, 8192
# The code has a byte for each of these, and then the seats that saw it. The sizes are those of the places beforehand.
SOURCE, TARGET, SOURCE_SIZE, TARGET_SIZE, SEEN_BY = range(0, 40, 8)
BYTE = 0xFF


@dataclass(frozen=True)
class Place:
    """A field that holds cards. If it is `by_seat`, it is a place for each seat, numbered from `number` on."""

    name: str
    number: int
    by_seat: bool = False
    private: bool = False  # its owner sees into it

    def owners(self, game: Game) -> Sequence[Seat]:
        """Gives the seats that have such a place, or just 0 if all share one."""
        return game.seats if self.by_seat else (0,)


HANDS = Place("hands", 0, by_seat=True, private=True)
STOCK = Place("undealt", UNDEALT)
FACE_UP = Place("played", PLAYED)


class EventSink(Protocol):
    """A keeper of the card events of a deal."""

    def note(self, cards: Cards, code: int, source_lacks: Cards, target_lacks: Cards) -> None: ...


class CardEvents(list[int]):
    """The list in which the referee keeps its card events."""

    def note(self, cards: Cards, code: int, source_lacks: Cards, target_lacks: Cards) -> None:
        self.extend((cards, code, source_lacks, target_lacks))


def event_code(source: int, target: int, seen_by: Seats, source_cards: Cards, target_cards: Cards) -> int:
    sizes = count(source_cards) << SOURCE_SIZE | count(target_cards) << TARGET_SIZE
    return source << SOURCE | target << TARGET | seen_by << SEEN_BY | sizes


@by_class
def piles(game: type[Game]) -> tuple[Place, ...]:
    found, number = [], FIRST_PILE
    for name, spec in layout(game).fields.items():
        if spec.role in (PILE, PRIVATE_PILE):
            found.append(Place(name, number, spec.by_seat, private=spec.role == PRIVATE_PILE))
            number += room_for(game, found[-1])
    return tuple(found)


def room_for(game: type[Game], place: Place) -> int:
    """Says how many numbers a pile takes up."""
    return max(game.player_counts) if place.by_seat else 1


def hidden_places(game: type[Game]) -> tuple[Place, ...]:
    return HANDS, STOCK, *piles(game)


def all_places(game: type[Game]) -> tuple[Place, ...]:
    return *hidden_places(game), FACE_UP


def place_named(game: type[Game], name: str, keyword: str) -> Place:
    """Finds a place by its name. `keyword` is the parameter by which the rule gave the name."""
    if name not in tuple(_places_by_name(game)):
        _refuse_as_no_name(game, keyword)
    return _place_called(game, name)


@by_class
def _places_by_name(game: type[Game]) -> dict[str, Place]:
    return {place.name: place for place in all_places(game)}


@by_class
def _place_called(game: type[Game], name: str) -> Place:
    return _places_by_name(game)[name]


def _refuse_as_no_name(game: type[Game], keyword: str) -> NoReturn:
    """Refuses a place that is not given by its name. Its arguments are constants, so compiled code gives the same
    message."""
    choices = " or ".join(f'`{keyword}="{place.name}"`' for place in (*piles(game), HANDS, STOCK, FACE_UP))
    raise InputError(f"`{keyword}` takes the name of a place, in quotes; write {choices}")


def cards_in(game: Game, place: Place, seat: Seat) -> Cards:
    return getattr(game, place.name)[seat] if place.by_seat else getattr(game, place.name)


def set_cards(game: Game, place: Place, seat: Seat, cards: Cards) -> None:
    if place.by_seat:
        getattr(game, place.name)[seat] = cards
    else:
        setattr(game, place.name, cards)


def accounted_for(game: Game) -> Cards:
    """Gives the cards that are in some place."""
    return cards_among(game, all_places(game.__class__))


def cards_among(game: Game, places: tuple[Place, ...]) -> Cards:
    found = 0
    for place in places:
        for seat in place.owners(game):
            found |= cards_in(game, place, seat)
    return found


class HiddenCards(Game):
    """The first base of a game that moves cards out of sight, which it does only with `transfer` and `discard`.

    Every card is then in a place, and the engine follows what each seat knows of each place. A place is named by its
    field: "hands", "undealt", "played", or a pile. For those that each seat has, `seat` must say whose.
    """

    _seen: list[Cards] = by_seat(secret=True)  # cards whose place a seat knows, besides its own and those face up
    _event_sink: EventSink | None = None  # given only where a search may need the card events

    def transfer(self, cards: Cards, to: str, seat: Seat | None = None, seen_by: Seats = 0) -> None:
        """Moves cards from wherever they are. Everyone sees how many move, and between which places. Which cards they
        are is seen by `seen_by`, and by whoever can see into either place."""
        target = place_named(self.__class__, to, "to")
        receiver = owner_of(self.__class__, to, seat)
        if self.watching:
            _witness(self, cards, target, receiver, seen_by | _onlookers(target, receiver))
        for source in all_places(self.__class__):
            for owner in source.owners(self):
                set_cards(self, source, owner, cards_in(self, source, owner) & ~cards)
        set_cards(self, target, receiver, cards_in(self, target, receiver) | cards)

    def show(self, cards: Cards, seen_by: Seats = EVERYONE) -> None:
        """Lets some seats see cards that stay where they are."""
        if not self.watching:
            return
        for seat in self.seats:
            if seen_by >> seat & 1:
                self._seen[seat] |= cards
        if self._event_sink is not None:
            for place in hidden_places(self.__class__):
                for owner in place.owners(self):
                    _note(self, cards, place, owner, place, owner, seen_by)

    def discard(self, card: Cards) -> None:
        """Lays a card face up, wherever it was."""
        self._lay_from_hand(card)
        for place in piles(self.__class__):
            for owner in place.owners(self):
                if self.watching and self._event_sink is not None:
                    _note(self, card, place, owner, FACE_UP, 0, EVERYONE)
                set_cards(self, place, owner, cards_in(self, place, owner) & ~card)

    def _lay_from_hand(self, card: Cards) -> None:
        """Does what `discard` does, for a card that is in no pile."""
        if self.watching and self._event_sink is not None:
            for place in hidden_places(self.__class__)[:2]:
                for owner in place.owners(self):
                    _note(self, card, place, owner, FACE_UP, 0, EVERYONE)
        super().discard(card)

    def _play_card(self, card: Cards) -> None:
        if self.__class__.discard is HiddenCards.discard:
            self._lay_from_hand(card)
        else:
            self.discard(card)

    def known(self, place: str, seat: Seat | None = None) -> Cards:
        """Tells a bot which cards the seat to move knows to be in a place."""
        whole, named = self._unblinded, place_named(self.__class__, place, "place")
        return cards_in(whole, named, owner_of(self.__class__, place, seat)) & known_to(whole, self.turn)


def _onlookers(place: Place, owner: Seat) -> Seats:
    if place is FACE_UP:
        return EVERYONE
    return 1 << owner if place.private else 0


def _in_sight(game: Game, seat: Seat) -> Cards:
    """Gives the cards that are face up, or in the seat's own places."""
    visible = game.played
    for place in hidden_places(game.__class__):
        if place.private:
            visible |= cards_in(game, place, seat)
    return visible


def known_to(game: Game, seat: Seat) -> Cards:
    """Gives the cards whose place a seat knows."""
    remembered = game._seen[seat] if issubclass(game.__class__, HiddenCards) else 0  # type: ignore[attr-defined]
    return _in_sight(game, seat) | remembered


def _note(
    game: HiddenCards, cards: Cards, source: Place, owner: Seat, target: Place, seat: Seat, seen_by: Seats
) -> None:
    """Notes those of the cards that are in the source, before they move."""
    held = cards_in(game, source, owner)
    if game._event_sink is not None and held & cards:
        target_number = target.number + (seat if target.by_seat else 0)
        witnesses = (seen_by | _onlookers(source, owner)) & EVERYONE
        code = event_code(source.number + owner, target_number, witnesses, held, cards_in(game, target, seat))
        source_lacks = game.lacks[owner] if source is HANDS and target is not FACE_UP else 0
        target_lacks = game.lacks[seat] if target is HANDS else 0
        game._event_sink.note(held & cards, code, source_lacks, target_lacks)


def _witness(game: HiddenCards, cards: Cards, target: Place, seat: Seat, seen_by: Seats) -> None:
    """Brings what is known up to date for a transfer that is about to be made.

    A seat that does not see which cards leave a place loses track of all that it knew there, unless they all leave.
    """
    disturbed = 0
    for source in all_places(game.__class__):
        for owner in source.owners(game):
            _note(game, cards, source, owner, target, seat, seen_by)
            held = cards_in(game, source, owner)
            if source is not FACE_UP and held & cards and held & ~cards:
                disturbed |= held
    blind = 0
    for watcher in game.seats:
        saw = cards if seen_by >> watcher & 1 else cards & _in_sight(game, watcher)
        if saw != cards:
            game._seen[watcher] &= ~disturbed
            blind |= 1 << watcher
        game._seen[watcher] |= saw
    if target is HANDS:
        game.lacks[seat] = 0 if blind else game.lacks[seat] & ~cards
