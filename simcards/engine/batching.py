"""Steps many games by one move each, for the environments. Each *row* of a batch has a lane and a game of its own.

An observation is an array of int16s. Its parts are written in order, so each may overrun its end.
"""

from typing import NamedTuple

from simcards.compiler.frontend.intrinsics import (
    BITS_AT_ONCE,
    clear_bytes,
    copy_bytes,
    for_players,
    run,
    slot_of,
    store,
    store_bits,
    store_narrow,
    struct_at,
    view_of,
)
from simcards.compiler.frontend.loops import UNROLLED_ITEMS
from simcards.engine.bot_play import decision_number
from simcards.engine.history import KIND, MOVER, History, entry_for, glimpsed
from simcards.engine.job import MOVE_BITS, Job, Lane, Slots
from simcards.engine.outside_moves import history_of, play_on
from simcards.model.bits import count, each, position, shift_up
from simcards.model.decisions import MAX_DECISIONS, Moves, Seat, Seats
from simcards.model.fields import Record, row
from simcards.model.game import Game
from simcards.model.packs import MOST_BITS
from simcards.model.places import cards_in, hidden_places, known_to

SHORT, LARGEST = 2, 2**15 - 1  # the bytes of an entry, and the most that it holds


class Stretch(NamedTuple):
    """Neighbouring bits of a set, which become neighbouring entries."""

    bit: int
    entry: int


class Cell(NamedTuple):
    """A public field in an observation. Its values are sets if it has `stretches`, words if it has `words`, and
    otherwise numbers.
    """

    name: str
    is_row: bool
    values: int  # how many it has
    start: int
    width: int  # the entries of each value
    stretches: tuple[Stretch, ...] = ()
    words: tuple[int, ...] = ()  # their codes


class Plan(NamedTuple):
    """The start of each part of an observation."""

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
    """Writes a 1 or 0 of `size` bytes for each member. It may overrun, but not past the entry `end`."""
    for stretch in stretches:
        first = start + stretch.entry
        store_bits(out + size * first, members >> stretch.bit, min(BITS_AT_ONCE, end - first), size)


def _write_number(out: int, entry: int, number: int) -> None:
    store_narrow(out + SHORT * entry, max(min(number, LARGEST), -LARGEST), SHORT)


def _write_places(out: int, plan: Plan, game: Game, seat: Seat, card_entries: list[int]) -> None:
    clear_bytes(out + SHORT * plan.known, SHORT * plan.cards)
    known, number = known_to(game, seat) & ~game.hands[seat], 0
    for place in hidden_places(game.__class__):
        for owner in place.owners(game):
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
    """Writes the public fields. Each cell must be a constant, so they are taken in groups that are small enough to be
    unrolled."""
    for first in range(0, len(plan.cells), UNROLLED_ITEMS):
        for cell in plan.cells[first : first + UNROLLED_ITEMS]:
            _write_field(out, plan, view, cell)


def transcript_bytes(plan: Plan) -> int:
    """Gives the size of a *transcript*: the movers of a deal, and then its moves as each seat knows them."""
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


WAIT = MAX_DECISIONS  # the kind of decision of the one action that only ends a game in which the learner had no turn
MOST_ACTIONS = 1 << MOVER


class Actions(NamedTuple):
    """An environment's actions, of which the last is that of WAIT."""

    size: int
    kinds: tuple[tuple[int, int, tuple[Stretch, ...]], ...]  # each one's number, first action and moves


class Batch(Record):
    """The memory in which Python and these routines exchange a step."""

    size: int
    learners: Seats
    restarts: bool  # a finished game is replaced by the row's next
    seat: Seat  # for `observe_seat`
    failed: int  # 1 more than the row that had an illegal action or a fault

    lanes: int  # these are the addresses of arrays with something for each row
    games: int
    transcripts: int
    offers: int  # the number of the kind of decision that is due
    actions: int
    observation: int
    mask: int
    turn: int
    reward: int
    done: int
    number: int
    lane_bytes: int
    game_bytes: int

    card_entries: list[int] = row(MOST_BITS)  # the place of each card in the pack, by its bit number
    move_codes: list[int] = row(MOST_ACTIONS)  # by a history's entry, less its mover
    action_moves: list[int] = row(MOST_ACTIONS)  # each as an entry of a history, less its mover


class BatchLane(Lane):
    """A lane with the constants that these routines need."""

    plan: Plan
    actions: Actions


def _array(address: int) -> list[int]:
    return struct_at(Slots, address).slots


def _observe(batch: Batch, lane: BatchLane, game: Game, seat: Seat) -> None:
    plan, history = lane.plan, history_of(lane)
    out, game = batch.observation + SHORT * plan.size * lane.batch_row, for_players(game, plan.players)
    write_set(out, plan.hand, game.hands[seat], plan.stretches, plan.size, SHORT)
    write_set(out, plan.dealt, history.dealt[seat], plan.stretches, plan.size, SHORT)
    write_set(out, plan.seen, glimpsed(game, history, seat), plan.stretches, plan.size, SHORT)
    _write_places(out, plan, game, seat, batch.card_entries)
    _write_number(out, plan.seat, seat)
    _write_number(out, plan.moves_made, history.length)
    transcript = batch.transcripts + transcript_bytes(plan) * lane.batch_row
    _update_transcript(transcript, plan, history, batch.move_codes)
    copy_bytes(out + SHORT * plan.movers, transcript, SHORT * plan.room)
    copy_bytes(out + SHORT * plan.moves, transcript + SHORT * plan.room * (1 + seat), SHORT * plan.room)
    _write_fields(out, plan, view_of(game, False))


def observe_seat(job: Job, lane: BatchLane, game: Game) -> None:
    batch = struct_at(Batch, job.batch)
    _observe(batch, lane, game, batch.seat)


def _offer(batch: Batch, lane: BatchLane, kind: int, legal: Moves) -> None:
    store(batch.offers, lane.batch_row, kind)
    lane.legal = legal
    count, mask = lane.actions.size, batch.mask + lane.actions.size * lane.batch_row
    for number, first, stretches in lane.actions.kinds:
        write_set(mask, first, legal if kind == number else 0, stretches, count, 1)
    store_narrow(mask + count - 1, kind == WAIT, 1)


def _pay(batch: Batch, lane: BatchLane, game: Game) -> None:
    """Writes the rewards. A lane's sums are those of its one finished game."""
    for seat in range(lane.plan.players):
        points = -lane.score_sums[seat] if game.low_wins else lane.score_sums[seat]
        store(batch.reward, lane.plan.players * lane.batch_row + seat, lane.win_sums[seat] if game.in_match else points)
        if game.in_match and not batch.restarts:
            game.totals[seat] = lane.score_sums[seat]  # for a last look
        lane.score_sums[seat] = lane.win_sums[seat] = lane.score_squares[seat] = 0
    store_narrow(batch.done + lane.batch_row, 1, 1)
    lane.has_acted = False


def show(job: Job, lane: BatchLane, game: Game) -> None:
    """Pays for a row's game if that has just finished, and describes the next turn."""
    batch = struct_at(Batch, job.batch)
    if not lane.waiting and lane.has_acted and not lane.fault:
        _pay(batch, lane, game)
        if batch.restarts:
            lane.index += batch.size - 1
            run(play_on, job, lane, game)
    seat = game.turn if lane.waiting else position(batch.learners)
    store(batch.turn, lane.batch_row, seat)
    store(batch.number, lane.batch_row, job.first + lane.index - (not lane.waiting))
    if lane.fault or job.failed_check:
        batch.failed = batch.failed or lane.batch_row + 1
    elif batch.learners >> seat & 1:
        _offer(batch, lane, decision_number(game) if lane.waiting else WAIT, lane.legal if lane.waiting else 1)
        _observe(batch, lane, game, seat)


def _lane_of(batch: Batch, number: int) -> Lane:
    return struct_at(Lane, batch.lanes + batch.lane_bytes * number)


def _game_of(batch: Batch, like: Game, number: int) -> Game:
    return struct_at(like.__class__, batch.games + batch.game_bytes * number)


def start_all(job: Job, lane: BatchLane, game: Game) -> None:
    batch = struct_at(Batch, job.batch)
    for number in range(batch.size):
        if not batch.failed:
            run(play_on, job, _lane_of(batch, number), _game_of(batch, game, number))
            run(show, job, _lane_of(batch, number), _game_of(batch, game, number))


def check_actions(job: Job, lane: BatchLane, game: Game) -> None:
    batch = struct_at(Batch, job.batch)
    actions, offers = _array(batch.actions), _array(batch.offers)
    for number in range(batch.size):
        is_action = 0 <= actions[number] < lane.actions.size
        move = batch.action_moves[actions[number] if is_action else 0]
        is_offered = move >> KIND == offers[number] and _lane_of(batch, number).legal >> (move & MOVE_BITS) & 1
        if not (is_action and is_offered):
            batch.failed = batch.failed or number + 1


def step_all(job: Job, lane: BatchLane, game: Game) -> None:
    """Takes each row's action, which `check_actions` has passed."""
    batch = struct_at(Batch, job.batch)
    for number in range(batch.size):
        own_lane, own_game = _lane_of(batch, number), _game_of(batch, game, number)
        if not batch.failed:
            own_lane.has_acted = True
            own_lane.move = shift_up(1, batch.action_moves[_array(batch.actions)[number]] & MOVE_BITS)
            if own_lane.waiting:
                run(play_on, job, own_lane, own_game)
            run(show, job, own_lane, own_game)


ROUTINES = (show, observe_seat, start_all, check_actions, step_all)
