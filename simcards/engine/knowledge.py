"""All that one seat knows, and nothing else, as a row of numbers. A view is made of these alone."""

from simcards.compiler.unsafe import slot_of
from simcards.engine.history import History, entry_for
from simcards.model import rng
from simcards.model.bits import count
from simcards.model.cards import Cards
from simcards.model.decisions import Moves, Seat
from simcards.model.fields import MAX_SEATS, by_class, layout
from simcards.model.game import Game
from simcards.model.hidden import known_to
from simcards.model.places import MAX_PLACES, cards_in, hidden_places

# The row starts with these. Then come the cards known to be in each place, how many each place holds, the public
# fields where the game's own memory has them, and last the moves.
SEAT, LEGAL, LUCK, DEALT, SEEN, MOVES_MADE, KNOWN = range(7)
SIZES = KNOWN + MAX_PLACES
FIELDS = SIZES + MAX_PLACES

FIRST_LUCK = 1 << 33  # where, in the stream of random play, the luck of views begins


@by_class
def public_fields(game: type[Game]) -> tuple[str, ...]:
    fields = layout(game).fields.items()
    return tuple(name for name, spec in fields if not spec.secret and not name.startswith("_") and name != "luck")


def first_move(game: type[Game]) -> int:
    """Where the moves start in the row."""
    return FIELDS + layout(game).size


def luck_of_view(a: int, b: int, moves_made: int, seat: Seat) -> int:
    """From the stream of random play."""
    return rng.luck_at(a, b, FIRST_LUCK + MAX_SEATS * moves_made + seat)


def glimpsed(game: Game, history: History, seat: Seat) -> Cards:
    """The cards that a seat has seen, though it was not dealt them and they are not face up."""
    return history.seen[seat] & ~history.dealt[seat] & ~game.played


def _write_fields(slots: list[int], game: Game, is_deaf: int) -> None:
    shape = layout(game.__class__)
    for name in public_fields(game.__class__):
        spec, start = shape.fields[name], FIELDS + shape.slots[name]
        for index in game.seats if spec.by_seat else range(spec.size or 1):
            value = getattr(game, name)[index] if spec.size else getattr(game, name)
            slots[start + index] = 0 if spec.talk and is_deaf else slot_of(value)


def write_knowledge(
    slots: list[int], game: Game, history: History, seat: Seat, legal: Moves, luck: int, is_deaf: int
) -> None:
    slots[SEAT], slots[LEGAL], slots[LUCK], slots[MOVES_MADE] = seat, legal, luck, history.length
    slots[DEALT], slots[SEEN] = history.dealt[seat], glimpsed(game, history, seat)
    known = known_to(game, seat)
    for place in hidden_places(game.__class__):
        for owner in game.seats if place.by_seat else (0,):
            cards = cards_in(game, place, owner)
            slots[KNOWN + place.number + owner], slots[SIZES + place.number + owner] = cards & known, count(cards)
    _write_fields(slots, game, is_deaf)
    for number in range(history.length):
        slots[first_move(game.__class__) + number] = entry_for(history, number, seat)
