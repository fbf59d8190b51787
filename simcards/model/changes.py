"""What a stretch of play did to a game's own public fields, for a replay."""

from collections.abc import Iterator
from inspect import get_annotations

from simcards.model import roles
from simcards.model.cards import Cards
from simcards.model.fields import layout
from simcards.model.game import Game
from simcards.model.tricks import TrickGame

LARGEST_COUNT = 1_000_000  # a larger number that could be a set of cards surely is one


def _is_annotated(game: type[Game], name: str, alias: str) -> bool:
    """Whether a field's annotation mentions `Cards` or `Seats`."""
    return any(alias in str(get_annotations(base).get(name)) for base in game.__mro__)


def _holds_cards(game: Game, name: str, value: int, moved: Cards) -> bool:
    kind = type(game)
    if layout(kind).fields[name].role in (roles.TRUMPS, roles.CARDS_WON) or _is_annotated(kind, name, "Cards"):
        return True
    pack = roles.pack_of(kind)
    looks_like_cards = (
        value > LARGEST_COUNT or value in pack.suits or (value == moved and value > game.cards.bit_count())
    )
    return value > 0 and not value & ~pack.all and looks_like_cards


def _cards_text(game: Game, cards: Cards) -> str:
    pack = roles.pack_of(type(game))
    suits = [suit for suit in pack.suits if suit & game.cards and not suit & game.cards & ~cards]
    rest = cards & game.cards & ~sum(suits)
    return " ".join([*map(pack.suit_name, suits), *pack.names(rest)]) or "none"


def _value_text(game: Game, name: str, value: int | str, moved: Cards) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return value
    if layout(type(game)).fields[name].role == roles.SITTING_OUT or _is_annotated(type(game), name, "Seats"):
        return " and ".join(f"seat {seat}" for seat in game.seats if value >> seat & 1) or "nobody"
    return _cards_text(game, value) if _holds_cards(game, name, value, moved) else str(value)


def _shown_fields(game: type[Game]) -> Iterator[str]:
    general = layout(TrickGame if issubclass(game, TrickGame) else Game).fields
    for name, spec in layout(game).fields.items():
        is_own = (
            name not in general and name not in game._explained and not name.startswith("_") and name != "cards_each"
        )
        if is_own and not (spec.secret or spec.talk or spec.role == roles.CARDS_WON):
            yield name


def changes(before: Game, after: Game, moved: Cards) -> Iterator[str]:
    """A phrase for each public field that changed. `moved` is the last move, if that was a card."""
    for name in _shown_fields(type(after)):
        old, new = getattr(before, name), getattr(after, name)
        label = name.replace("_", " ")
        if not isinstance(new, list):
            if new != old:
                yield f"{label}: {_value_text(after, name, new, moved)}"
            continue
        owner = "of seat " if layout(type(after)).fields[name].by_seat else ""
        for index, (was, value) in enumerate(zip(old, new, strict=True)):
            if value != was:
                yield f"{label} {owner}{index}: {_value_text(after, name, value, moved)}"
