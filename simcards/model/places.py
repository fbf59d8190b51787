"""The places where a card can be, and the journal of cards moving between them.

The searches read the journal to work out what one seat knows: see `search.knowledge`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import NoReturn, Protocol

from simcards.model.bits import count
from simcards.model.cards import Cards
from simcards.model.decisions import Seat, Seats
from simcards.model.fields import MAX_SEATS, by_class, layout
from simcards.model.game import Game
from simcards.model.roles import PILE, PRIVATE_PILE
from simcards.support.errors import InputError

# Places have numbers. The hands come first, by seat, and a game's own piles last.
UNDEALT = MAX_SEATS
PLAYED = UNDEALT + 1
NOWHERE = PLAYED + 1  # cards that a plugin has taken out of play unseen, by bit operations
FIRST_PILE, MAX_PLACES = NOWHERE + 1, 32

# An event is four int64s: the cards; a code; and what the source and the target were known to lack beforehand.
EVENT_SLOTS, MAX_EVENTS = 4, 8192
# The code has a byte for each of these. The sizes are those of the two places beforehand.
SOURCE, TARGET, SEEN_BY, SOURCE_SIZE, TARGET_SIZE = range(0, 40, 8)
BYTE = 0xFF


@dataclass(frozen=True)
class Place:
    """A field that holds cards. If it is `by_seat`, it is a place for each seat, numbered from `number` on."""

    name: str
    number: int
    by_seat: bool = False
    private: bool = False  # its owner sees into it


HANDS = Place("hands", 0, by_seat=True, private=True)
STOCK = Place("undealt", UNDEALT)
FACE_UP = Place("played", PLAYED)


class Scribe(Protocol):
    """Keeps a journal."""

    def note(self, cards: Cards, code: int, source_lacks: Cards, target_lacks: Cards) -> None: ...


class Journal(list[int]):
    """The referee's scribe."""

    def note(self, cards: Cards, code: int, source_lacks: Cards, target_lacks: Cards) -> None:
        self.extend((cards, code, source_lacks, target_lacks))

    def seen_by(self, seat: Seat) -> Cards:
        """Every card that a seat has seen move, or has been shown."""
        seen = 0
        for cards, code in zip(self[::EVENT_SLOTS], self[1::EVENT_SLOTS], strict=True):
            if code >> SEEN_BY + seat & 1:
                seen |= cards
        return seen

    @property
    def vanished(self) -> Cards:
        """Every card that has gone NOWHERE."""
        events = zip(self[::EVENT_SLOTS], self[1::EVENT_SLOTS], strict=True)
        return reduce(or_, (cards for cards, code in events if code >> TARGET & BYTE == NOWHERE), 0)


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


def adopted_piles(game: type[Game]) -> tuple[Place, ...]:
    return vars(game).get("_adopted_piles", ())


def adopt_piles(game: type[Game], privacy: Mapping[str, bool]) -> None:
    """Makes places of plain secret fields in which a plugin keeps cards. `privacy` says whether an owner sees in."""
    adopted, number = [], FIRST_PILE + sum(room_for(game, pile) for pile in piles(game))
    for name, private in privacy.items():
        place = Place(name, number, layout(game).fields[name].by_seat, private)
        number += room_for(game, place)
        if number <= MAX_PLACES:
            adopted.append(place)
    game._adopted_piles = tuple(adopted)  # type: ignore[attr-defined]


def room_for(game: type[Game], place: Place) -> int:
    """How many numbers a pile takes up."""
    return max(game.player_counts) if place.by_seat else 1


def hidden_places(game: type[Game]) -> tuple[Place, ...]:
    return HANDS, STOCK, *piles(game), *adopted_piles(game)


def all_places(game: type[Game]) -> tuple[Place, ...]:
    return *hidden_places(game), FACE_UP


def place_named(game: type[Game], name: str, keyword: str) -> Place:
    """`keyword` is the parameter by which the rule gave the name."""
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
    """Its arguments are constants, so compiled code gives the same message."""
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
    """The cards that are in some place."""
    return cards_among(game, all_places(game.__class__))


def cards_among(game: Game, places: tuple[Place, ...]) -> Cards:
    found = 0
    for place in places:
        for seat in game.seats if place.by_seat else (0,):
            found |= cards_in(game, place, seat)
    return found


def note_vanished(game: Game, scribe: Scribe, place: int, before: Cards) -> None:
    """Notes the cards that have left a hand, or the undealt cards, for no place at all. Only an owner saw them go."""
    vanished = before & ~accounted_for(game)
    if vanished:
        seen_by = 1 << place if place < UNDEALT else 0
        code = event_code(place, NOWHERE, seen_by, before, game.cards)
        scribe.note(vanished, code, 0, 0)
