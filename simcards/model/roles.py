"""Fields and options that the engine knows the meaning of. A game gives each whatever name it likes."""

from collections.abc import Sequence

from simcards.model.fields import (
    MAX_SEATS,
    SET_TYPES,
    Declaration,
    Field,
    Member,
    by_class,
    declared,
    is_annotated,
    layout,
)
from simcards.model.options import Option
from simcards.model.packs import STANDARD, Pack
from simcards.model.scanning import functions_reached, globals_used
from simcards.support.errors import InputError

TRUMPS, CARDS_WON, SITTING_OUT, SIDES, MATCH_DEALS = "trumps", "cards_won", "sitting_out", "sides", "match_deals"
PILE, PRIVATE_PILE = "pile", "private pile"
MOST_MATCH_DEALS = 1000
LARGEST_COUNT = 1_000_000  # a larger number in a field stands for something else, such as cards or a word


def trumps() -> Declaration:
    """Declares a field for the cards that are trumps. In a `TrickGame` they beat the suit that was led."""
    return Field(role=TRUMPS)


def cards_won() -> Declaration:
    """Declares a field for each seat, in which a `TrickGame` gathers the cards of the tricks that it takes."""
    return Field(MAX_SEATS, by_seat=True, role=CARDS_WON)


def sitting_out() -> Declaration:
    """Declares a field for the set of seats that a `TrickGame` passes over."""
    return Field(role=SITTING_OUT)


def sides(fixed: int | Sequence[int] | None = None, *, secret: bool = False) -> Declaration:
    """Declares a field for each seat: the number of its side. Seats with the same number are partners.

    `sides(2)` has the seats join two sides in turn, and `sides((0, 0, 1, 1))` gives each seat's side. With `sides()`
    every seat starts a deal alone, on the side of its own number, and the rules may change that. If such sides are
    `secret`, a seat knows of them only what follows from what it has seen.
    """
    if secret and fixed is not None:
        raise InputError("fixed sides cannot be secret; write `sides(secret=True)`, and have the rules set them")
    if isinstance(fixed, int):
        fixed = [seat % max(fixed, 1) for seat in range(MAX_SEATS)]
    return Field(MAX_SEATS, by_seat=True, secret=secret, role=SIDES, fixed_sides=tuple(fixed or ()))


def pile() -> Declaration:
    """Declares a place for cards that nobody may look through. Everyone sees how many they are."""
    return Field(secret=True, role=PILE)


def seat_piles(*, private: bool = True) -> Declaration:
    """Declares a `pile` for each seat. Its owner may look through it, unless `private` is false."""
    return Field(MAX_SEATS, by_seat=True, secret=True, role=PRIVATE_PILE if private else PILE)


def match_deals(default: int) -> Declaration:
    """Declares an option for the number of deals in a match. The usual `target` goes, but one that a game declares
    stays."""
    return Option(default, "deals in a match", low=1, high=MOST_MATCH_DEALS, only="match", role=MATCH_DEALS)


@by_class
def name_for(game: type, role: str) -> str:
    """Gives the game's name for the field or option with this role; empty if it has none."""
    return next((name for name, member in declared(game, Member).items() if member.role == role), "")


def is_declared_cards(game: type, name: str) -> bool:
    """Says whether a field's role or annotation says that it holds cards."""
    return layout(game).fields[name].role in (TRUMPS, CARDS_WON) or is_annotated(game, name, "Cards")


@by_class
def holds_sets(owner: type, name: str) -> bool:
    """Says whether a field's role or annotation says that it holds cards or moves."""
    is_pile = layout(owner).fields[name].role in (PILE, PRIVATE_PILE)
    return is_pile or is_declared_cards(owner, name) or is_annotated(owner, name, SET_TYPES)


@by_class
def pack_of(game: type) -> Pack:
    """Gives the `Pack` that a game or its nearest parent has as a class attribute, or that its `pack` method names."""
    candidates = [value for base in game.__mro__ for value in vars(base).values()]
    candidates += [value for rule in functions_reached(game, "pack") for value in globals_used(rule).values()]
    return next((one for one in candidates if isinstance(one, Pack) and one is not STANDARD), STANDARD)
