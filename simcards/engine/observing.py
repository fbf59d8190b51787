"""Writes what one seat knows as an array of int16s. Its parts are written in order, so each may overrun its end."""

from typing import NamedTuple

from simcards.compiler.iteration import UNROLLED_ITEMS
from simcards.compiler.narrow import BITS_AT_ONCE, clear_bytes, copy_bytes, store_bits, store_narrow
from simcards.compiler.unsafe import slot_of, view_of
from simcards.engine.history import MOVER, History, entry_for, glimpsed
from simcards.model.bits import count, each, position
from simcards.model.decisions import Seat
from simcards.model.game import Game
from simcards.model.places import cards_in, hidden_places, known_to

SHORT, LARGEST = 2, 2**15 - 1  # the bytes of an entry, and the most that it holds


class Stretch(NamedTuple):
    """Neighbouring bits of a set, which become neighbouring entries."""

    bit: int
    entry: int


class Cell(NamedTuple):
    """A public field. A value of it is a set if it has `stretches`, a word if it has `words`, or else a number."""

    name: str
    is_row: bool
    values: int  # how many it has
    start: int
    width: int  # the entries of each value
    stretches: tuple[Stretch, ...] = ()
    words: tuple[int, ...] = ()  # their codes


class Plan(NamedTuple):
    """Where each part of an observation starts."""

    players: int
    size: int
    cards: int  # how many there are
    stretches: tuple[Stretch, ...]  # of a set of cards
    room: int  # for moves
    hand: int
    dealt: int
    seen: int
    known: int
    sizes: int
    seat: int
    moves_made: int
    movers: int
    moves: int
    cells: tuple[Cell, ...]


def write_set(out: int, start: int, members: int, stretches: tuple[Stretch, ...], end: int, size: int) -> None:
    """A 1 or 0 of `size` bytes for each member. It may overrun, but not past the entry `end`."""
    for stretch in stretches:
        first = start + stretch.entry
        store_bits(out + size * first, members >> stretch.bit, min(BITS_AT_ONCE, end - first), size)


def _write_number(out: int, entry: int, number: int) -> None:
    store_narrow(out + SHORT * entry, max(min(number, LARGEST), -LARGEST), SHORT)


def _write_places(out: int, plan: Plan, game: Game, seat: Seat, card_entries: list[int]) -> None:
    clear_bytes(out + SHORT * plan.known, SHORT * plan.cards)
    known, number = known_to(game, seat) & ~game.hands[seat], 0
    for place in hidden_places(game.__class__):
        for owner in game.seats if place.by_seat else (0,):
            cards = cards_in(game, place, owner)
            store_narrow(out + SHORT * (plan.sizes + number), count(cards), SHORT)
            number += 1
            if known & ~game.played:
                for card in each(cards & known & ~game.played & game.cards):
                    store_narrow(out + SHORT * (plan.known + card_entries[position(card)]), number, SHORT)


def _write_field(out: int, plan: Plan, view: Game, cell: Cell) -> None:
    end = plan.size - cell.width * (cell.values - 1)  # so that even the last value overruns only into the observation
    for index in range(cell.values):
        value = slot_of(getattr(view, cell.name)[index] if cell.is_row else getattr(view, cell.name))
        moved = out + SHORT * cell.width * index
        if cell.stretches:
            write_set(moved, cell.start, value, cell.stretches, end, SHORT)
        elif cell.words:
            _write_number(moved, cell.start, sum(number for number, code in enumerate(cell.words, 1) if value == code))
        else:
            _write_number(moved, cell.start, value)


def _write_fields(out: int, plan: Plan, view: Game) -> None:
    """Each cell must be a constant, so they are taken in groups that are small enough to be unrolled."""
    for first in range(0, len(plan.cells), UNROLLED_ITEMS):
        for cell in plan.cells[first : first + UNROLLED_ITEMS]:
            _write_field(out, plan, view, cell)


def transcript_bytes(plan: Plan) -> int:
    """A *transcript* has the movers of a deal, and then its moves as each seat knows them, ready to be copied."""
    return SHORT * plan.room * (1 + plan.players)


def _update_transcript(transcript: int, plan: Plan, history: History, move_codes: list[int]) -> None:
    if not history.transcribed:
        clear_bytes(transcript, transcript_bytes(plan))
    for number in range(max(history.transcribed, history.length - plan.room), history.length):
        column = transcript + SHORT * (number % plan.room)
        store_narrow(column, (entry_for(history, number, 0) >> MOVER) + 1, SHORT)
        for seat in range(plan.players):
            code = move_codes[entry_for(history, number, seat) & (1 << MOVER) - 1]
            store_narrow(column + SHORT * plan.room * (1 + seat), code, SHORT)
    history.transcribed = history.length - history.sealed


class Sources(NamedTuple):
    """What an observation is made from, besides the game."""

    history: History
    transcript: int  # its address
    card_entries: list[int]  # the place of each card in the pack, by its bit number
    move_codes: list[int]  # by a history's entry, less its mover


def observe(out: int, plan: Plan, game: Game, seat: Seat, sources: Sources) -> None:
    history, transcript = sources.history, sources.transcript
    write_set(out, plan.hand, game.hands[seat], plan.stretches, plan.size, SHORT)
    write_set(out, plan.dealt, history.dealt[seat], plan.stretches, plan.size, SHORT)
    write_set(out, plan.seen, glimpsed(game, history, seat), plan.stretches, plan.size, SHORT)
    _write_places(out, plan, game, seat, sources.card_entries)
    _write_number(out, plan.seat, seat)
    _write_number(out, plan.moves_made, history.length)
    _update_transcript(transcript, plan, history, sources.move_codes)
    copy_bytes(out + SHORT * plan.movers, transcript, SHORT * plan.room)
    copy_bytes(out + SHORT * plan.moves, transcript + SHORT * plan.room * (1 + seat), SHORT * plan.room)
    _write_fields(out, plan, view_of(game, False))
