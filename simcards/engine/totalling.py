"""What a finished deal or match adds to its lane's sums, and its row."""

from simcards.compiler.unsafe import store, store_adjacent
from simcards.engine.checks import check_term
from simcards.engine.job import SUMS_OF_A_MEASURE, WHOLE_WIN, Job, Lane
from simcards.model.columns import facts, measures, pooled_facts
from simcards.model.decisions import Seat, Seats
from simcards.model.fields import MAX_SEATS
from simcards.model.game import Game
from simcards.model.sides import count_sides

_SHARES = (0, *(WHOLE_WIN // winners for winners in range(1, MAX_SEATS + 1)))


def win_share(game: Game, winners: Seats, seat: Seat, in_match: bool) -> int:
    """The share of a seat's side, out of WHOLE_WIN."""
    return _SHARES[count_sides(game, winners, in_match)] if winners >> seat & 1 else 0


def add_sums(lane: Lane, game: Game, in_match: bool, winners: Seats) -> None:
    lane.move_sum += lane.match_moves if in_match else lane.moves
    for seat in game.seats:
        points, share = game.totals[seat] if in_match else game.scores[seat], win_share(game, winners, seat, in_match)
        if in_match:
            check_term(lane, game, points)
        lane.score_sums[seat] += points
        lane.score_squares[seat] += points * points
        lane.win_sums[seat] += share
        lane.win_squares[seat] += share * share


def add_measures(lane: Lane, game: Game, in_match: bool) -> None:
    """The facts about a deal are the game's, and those about a match the lane's."""
    for number, measure in enumerate(measures(game.__class__, in_match)):
        top, bottom = measure.terms(lane if in_match else game, game.seats, pooled_facts(game.__class__, measure))
        check_term(lane, game, top)
        check_term(lane, game, bottom)
        for place, term in enumerate((top, bottom, top * top, top * bottom, bottom * bottom)):
            lane.measure_sums[SUMS_OF_A_MEASURE * number + place] += term


def label_number(word: int | str, labels: tuple[str, ...]) -> int:
    """A word's place among the labels, or their number if it is none of them."""
    return len(labels) + sum(place - len(labels) for place, label in enumerate(labels) if word == label)


def put(job: Job, lane: Lane, in_match: bool, column: int, value: int) -> int:
    """Writes one cell of this game's row, and gives the next column."""
    if in_match or job.postpones:  # the lanes are at different games
        store(job.rows, column * job.count + lane.index, value)
    else:
        store_adjacent(job.rows, column * job.count + lane.index, value)
    return column + 1


def write_row(job: Job, lane: Lane, game: Game, in_match: bool, winners: Seats) -> None:
    """In the order of `columns.columns`."""
    column = 0
    for seat in game.seats:
        column = put(job, lane, in_match, column, game.totals[seat] if in_match else game.scores[seat])
    for seat in game.seats:
        column = put(job, lane, in_match, column, win_share(game, winners, seat, in_match))
    column = put(job, lane, in_match, column, lane.match_moves if in_match else lane.moves)
    if in_match:
        for measure in measures(game.__class__, True):
            column = put(job, lane, in_match, column, getattr(lane, measure.of))
    if game.recording:
        write_facts(job, lane, game, in_match, column)


def write_facts(job: Job, lane: Lane, game: Game, in_match: bool, column: int) -> None:
    for name, spec in facts(game.__class__, in_match):
        for value in getattr(game, name) if spec.by_seat else (getattr(game, name),):
            column = put(job, lane, in_match, column, label_number(value, spec.labels) if spec.labels else value)
