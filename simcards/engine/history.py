"""The move history of a deal, with the seats that saw each move, and all that one seat knows.

These rules are compiled for the engine, and run as Python by the referee.
"""

from typing import NamedTuple

from simcards.compiler.frontend.intrinsics import slot_of
from simcards.engine.bot_play import decision_number
from simcards.engine.job import MAX_MOVES, MOVE_BITS
from simcards.engine.move_helpers import is_among_words, is_chance
from simcards.model import rng
from simcards.model.bits import count, position
from simcards.model.cards import Cards
from simcards.model.decisions import EVERYONE, Moves, Seat, Seats
from simcards.model.fields import Record, SetsBySeat, by_class, layout, row
from simcards.model.game import Game
from simcards.model.places import EVENT_SLOTS, MAX_PLACES, SEEN_BY, HiddenCards, cards_in, hidden_places, known_to
from simcards.model.roles import is_declared_cards, pack_of
from simcards.model.tricks import TrickGame

FULL_ROOM = 1 << MAX_MOVES.bit_length()  # entries, enough for any deal

# An entry holds, from its lowest bit: the move's bit number, the kind of decision, the mover, and who saw the move.
KIND, MOVER, WITNESSES = 7, 10, 14
UNSEEN_MOVE = MOVE_BITS  # in place of the bit number, for a seat that did not see it


class History(Record):
    """The moves of a deal. Move m is entry m % room, and in compiled code only so many entries need exist."""

    room: int  # a power of two
    length: int
    kept: int  # the set of the kinds of decision whose sealed words the rules do not show
    sealed: int  # how many of the latest moves are sealed, and may yet be shown
    picks: SetsBySeat  # each seat's latest series of those
    transcribed: int  # how many an environment has copied, and need not copy again
    dealt: SetsBySeat
    seen: SetsBySeat  # every card that a seat has held, has seen move or has been shown
    entries: list[int] = row(FULL_ROOM)


class Before(NamedTuple):
    """What must be noted before a move is made, to tell afterwards who saw it."""

    mover: Seat
    kind: int
    of_a_word: bool
    of_a_card: bool
    by_chance: bool
    sealed: bool
    played: Cards
    secrets: int
    events: int  # card events so far


@by_class
def _own_secrets(game: type[Game]) -> tuple[str, ...]:
    """Gives the fields in which a game could keep a move to itself."""
    general = layout(HiddenCards).fields
    fields = layout(game).fields.items()
    return tuple(name for name, spec in fields if spec.secret and not (spec.role or spec.fact or name in general))


def indices_of(game: Game, name: str) -> range:
    spec = layout(game.__class__).fields[name]
    return game.seats if spec.by_seat else range(spec.size or 1)


def slot_in(game: Game, name: str, index: int) -> int:
    """Gives what memory holds at one index of a field. A single value has just the index 0."""
    return slot_of(getattr(game, name)[index] if layout(game.__class__).fields[name].size else getattr(game, name))


def _secrets(game: Game) -> int:
    """Gives a polynomial hash of the game's own secrets, which shows whether a move has changed any."""
    digest = 0
    for name in _own_secrets(game.__class__):
        for index in indices_of(game, name):
            digest = digest * rng.GOLDEN + slot_in(game, name, index)
    return digest


@by_class
def _own_card_fields(game: type[Game]) -> tuple[str, ...]:
    general = layout(TrickGame).fields
    return tuple(name for name in public_fields(game) if name not in general and is_declared_cards(game, name))


def _is_on_show(game: Game, card: Cards) -> bool:
    """Says whether a public field of the game's own holds just this card, as that of a called partner does."""
    names = _own_card_fields(game.__class__)
    return any(slot_in(game, name, index) == card for name in names for index in indices_of(game, name))


def before_move(game: Game, move: Moves, events: int) -> Before:
    sealed = any(game.decision == kind.name for kind in game.decisions if kind.sealed)
    of_a_word = is_among_words(game)
    kinds = of_a_word, not of_a_word and move != pack_of(game.__class__).stop, is_chance(game), sealed
    return Before(game.turn, decision_number(game), *kinds, game.played, _secrets(game), events)


def _saw_card(game: Game, before: Before, card: Cards, card_events: list[int], events: int) -> Seats:
    """Gives the seats that saw which card a move was. Seeing it move on later among other cards does not tell that."""
    saw, has_moved = 0, False
    for event in range(before.events, events):
        cards = card_events[EVENT_SLOTS * event]
        if cards == card or (cards & card and not has_moved):
            saw |= card_events[EVENT_SLOTS * event + 1] >> SEEN_BY & EVERYONE
            has_moved = True
    if has_moved:
        return saw
    is_laid_face_up = card & (game.played ^ before.played)
    is_named_aloud = _secrets(game) == before.secrets  # or else the game has made a secret note of it
    return EVERYONE if is_laid_face_up or is_named_aloud or _is_on_show(game, card) else 0


def _witnesses(game: Game, before: Before, move: Moves, card_events: list[int], events: int) -> Seats:
    own = 0 if before.by_chance and before.of_a_card else 1 << before.mover
    if before.sealed:
        return own
    return own | _saw_card(game, before, move, card_events, events) if before.of_a_card else EVERYONE


def _note_sightings(history: History, game: Game, card_events: list[int], first: int, events: int) -> None:
    for seat in game.seats:
        history.seen[seat] |= game.hands[seat]
    for event in range(first, events):
        for seat in game.seats:
            if card_events[EVENT_SLOTS * event + 1] >> SEEN_BY + seat & 1:
                history.seen[seat] |= card_events[EVENT_SLOTS * event]


def _show_sealed(history: History, moves: Moves, seats: Seats) -> None:
    for number in range(history.length - history.sealed, history.length):
        if moves >> (history.entries[number & history.room - 1] & MOVE_BITS) & 1:
            history.entries[number & history.room - 1] |= seats << WITNESSES


def _show_picks(history: History, game: Game, before: Before, card_events: list[int], events: int) -> None:
    """Shows sealed cards to those who see them move, unless they move along with cards that their seat did not pick."""
    if not issubclass(game.__class__, HiddenCards):
        _show_sealed(history, game.played & ~before.played, EVERYONE)
    for event in range(before.events, events):
        cards = card_events[EVENT_SLOTS * event]
        if any(not cards & ~history.picks[seat] for seat in game.seats):
            _show_sealed(history, cards, card_events[EVENT_SLOTS * event + 1] >> SEEN_BY & EVERYONE)


def _forget_sealed(history: History, game: Game) -> None:
    history.sealed = 0
    for seat in game.seats:
        history.picks[seat] = 0


def _note_sealed(
    history: History, game: Game, before: Before, move: Moves, card_events: list[int], events: int
) -> None:
    """Shows whichever sealed moves the latest has uncovered. Words are shown when their round ends, which is also when
    the turn comes back to a seat that has made one."""
    goes_on = history.sealed and entry_for(history, history.length - 2, 0) >> MOVER == before.mover
    history.picks[before.mover] = move | (history.picks[before.mover] if goes_on else 0)
    history.sealed += 1
    has_ended = game.over or decision_number(game) != before.kind
    if not before.of_a_word:
        _show_picks(history, game, before, card_events, events)
    elif has_ended or any(seat == game.turn and history.picks[seat] for seat in game.seats):
        _show_sealed(history, -1, EVERYONE)
        has_ended = True
    if has_ended:
        _forget_sealed(history, game)


def note_hands(history: History, game: Game) -> None:
    """Starts the history of a deal, before the game's `start`."""
    history.length = history.transcribed = 0
    _forget_sealed(history, game)
    for seat in game.seats:
        history.dealt[seat] = history.seen[seat] = game.hands[seat]


def note_start(history: History, game: Game, card_events: list[int], events: int) -> None:
    _note_sightings(history, game, card_events, 0, events)


def note_move(history: History, game: Game, before: Before, move: Moves, card_events: list[int], events: int) -> None:
    """Adds a move that has just been made. There are then so many card `events` in all."""
    witnesses = _witnesses(game, before, move, card_events, events)
    entry = position(move) & MOVE_BITS | before.kind << KIND | before.mover << MOVER | witnesses << WITNESSES
    history.entries[history.length & history.room - 1] = entry
    history.length += 1
    _note_sightings(history, game, card_events, before.events, events)
    if before.sealed:
        _note_sealed(history, game, before, move, card_events, events)


def entry_for(history: History, number: int, seat: Seat) -> int:
    """Gives a move of the deal as one seat knows it. It does not tell who else saw it."""
    entry = history.entries[number & history.room - 1]
    told = entry & (1 << WITNESSES) - 1
    is_kept = history.kept >> ((told & (1 << MOVER) - 1) >> KIND) & 1 and told >> MOVER != seat
    return told if entry >> WITNESSES + seat & 1 and not is_kept else told | UNSEEN_MOVE


# What a seat knows is a row of numbers, and a view is made of that alone. The row starts with these. Then come the
# cards known to be in each place, how many each place holds, the public fields where the game's own memory has them,
# and last the moves.
SEAT, LEGAL, RANDOM_BITS, DEALT, SEEN, MOVES_MADE, KNOWN = range(7)
SIZES = KNOWN + MAX_PLACES
FIELDS = SIZES + MAX_PLACES

FIRST_OF_VIEWS = 1 << 33  # where, in the stream of random play, the random bits of views begin
VIEWS_A_MOVE = 7  # released seeds depend on this. Further seats have a stretch of the stream to themselves.


@by_class
def public_fields(game: type[Game]) -> tuple[str, ...]:
    fields = layout(game).fields.items()
    return tuple(name for name, spec in fields if not spec.secret and not name.startswith("_") and name != "luck")


def first_move(game: type[Game]) -> int:
    """Says where the moves start in the row."""
    return FIELDS + layout(game).size


def knowledge_room(game: type[Game]) -> int:
    """Gives the most numbers that the row can have."""
    return first_move(game) + FULL_ROOM


def random_bits_of_view(a: int, b: int, moves_made: int, seat: Seat) -> int:
    """Gives a view's random bits, from the stream of random play."""
    stretch, place = divmod(seat, VIEWS_A_MOVE)
    return rng.random_bits_at(a, b, (FIRST_OF_VIEWS << stretch) + VIEWS_A_MOVE * moves_made + place)


def glimpsed(game: Game, history: History, seat: Seat) -> Cards:
    """Gives the cards that a seat has seen, though it was not dealt them and they are not face up."""
    return history.seen[seat] & ~history.dealt[seat] & ~game.played


def _write_fields(slots: list[int], game: Game, is_deaf: int) -> None:
    shape = layout(game.__class__)
    for name in public_fields(game.__class__):
        spec, start = shape.fields[name], FIELDS + shape.slots[name]
        for index in indices_of(game, name):
            slots[start + index] = 0 if spec.talk and is_deaf else slot_in(game, name, index)


def write_knowledge(
    slots: list[int], game: Game, history: History, seat: Seat, legal: Moves, random_bits: int, is_deaf: int
) -> None:
    slots[SEAT], slots[LEGAL], slots[RANDOM_BITS], slots[MOVES_MADE] = seat, legal, random_bits, history.length
    slots[DEALT], slots[SEEN] = history.dealt[seat], glimpsed(game, history, seat)
    known = known_to(game, seat)
    for place in hidden_places(game.__class__):
        for owner in place.owners(game):
            cards = cards_in(game, place, owner)
            slots[KNOWN + place.number + owner], slots[SIZES + place.number + owner] = cards & known, count(cards)
    _write_fields(slots, game, is_deaf)
    for number in range(history.length):
        slots[first_move(game.__class__) + number] = entry_for(history, number, seat)
