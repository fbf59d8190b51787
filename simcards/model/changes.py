"""What a stretch of play did to a game's own public fields and to its cards, for a replay."""

from collections.abc import Iterator

from simcards.model import roles
from simcards.model.cards import Cards
from simcards.model.decisions import Seats
from simcards.model.fields import is_annotated, layout
from simcards.model.game import Game
from simcards.model.places import BYTE, EVENT_SLOTS, FACE_UP, HANDS, SEEN_BY, SOURCE, TARGET, all_places
from simcards.model.tricks import TrickGame


def _holds_cards(game: Game, name: str, value: int, moved: Cards) -> bool:
    kind = type(game)
    if roles.is_declared_cards(kind, name):
        return True
    pack = roles.pack_of(kind)
    looks_like_cards = (
        value > roles.LARGEST_COUNT or value in pack.suits or (value == moved and value > game.cards.bit_count())
    )
    return value > 0 and not value & ~pack.all and looks_like_cards


def cards_text(game: Game, cards: Cards) -> str:
    pack = roles.pack_of(type(game))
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
    if layout(type(game)).fields[name].role == roles.SITTING_OUT or is_annotated(type(game), name, "Seats"):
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
        if is_own and not (spec.secret or spec.talk or spec.role == roles.CARDS_WON):
            yield name


def _sides_text(side: list[int]) -> str:
    partners = ([str(seat) for seat, number in enumerate(side) if number == one] for one in dict.fromkeys(side))
    return " / ".join(map("+".join, partners))


def _field_changes(name: str, before: Game, after: Game, moved: Cards) -> list[str]:
    old, new, spec = getattr(before, name), getattr(after, name), layout(type(after)).fields[name]
    label = name.replace("_", " ")
    if new == old:
        return []
    if spec.role == roles.SIDES:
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
    """A phrase for each public field that changed. `moved` is the last move, if that was a card."""
    for name in shown_fields(type(after)):
        yield from _field_changes(name, before, after, moved)


def place_text(game: Game, number: int) -> str:
    place = max((one for one in all_places(type(game)) if one.number <= number), key=lambda one: one.number)
    if place is HANDS:
        return f"seat {number}"
    name = "the table" if place is FACE_UP else place.name.replace("_", " ")
    return f"{name} of seat {number - place.number}" if place.by_seat else name


def cards_moved(game: Game, events: list[int], named: Cards) -> Iterator[str]:
    """A phrase for each of a journal's events that the moves, which are the cards `named`, do not tell of.

    There are none if the game's narrator has chosen what a replay shows.
    """
    if game._explained:
        return
    for cards, code in zip(events[::EVENT_SLOTS], events[1::EVENT_SLOTS], strict=True):
        source, target = code >> SOURCE & BYTE, code >> TARGET & BYTE
        names = " ".join(roles.pack_of(type(game)).names(cards))
        if source == target:
            yield f"{names} seen by {_seats_text(game, code >> SEEN_BY)}"
        elif cards & ~named:
            yield f"{names} to {place_text(game, target)}"
        else:
            named &= ~cards  # if they move again, that is news
