"""The unit of work: play `count` deals or matches, and give their sums, rows or logs.

Each lane takes every `width()`-th game, and starts its next match as soon as one ends.
"""

from typing import Any

from simcards.compiler.unsafe import anywhere, lane, load, run, store, store_adjacent, width
from simcards.engine import job as codes
from simcards.engine.bot_play import play_with_bots
from simcards.engine.dealing import clear, deal
from simcards.engine.job import WHOLE_WIN, Job, Table
from simcards.engine.playing import fail, log
from simcards.engine.random_play import play_at_random
from simcards.model.bits import count
from simcards.model.columns import facts, measures, pooled_facts
from simcards.model.game import Game, Seats, score_deal, settle_deal

_SHARES = (0, *(WHOLE_WIN // winners for winners in range(1, 8)))


def win_share(winners: Seats, seat: int) -> int:
    return _SHARES[count(winners)] if winners >> seat & 1 else 0


def add_sums(table: Table, game: Game, points: list[int], winners: Seats, moves: int) -> None:
    table.move_sum += moves
    for seat in game.seats:
        share = win_share(winners, seat)
        table.score_sums[seat] += points[seat]
        table.score_squares[seat] += points[seat] * points[seat]
        table.win_sums[seat] += share
        table.win_squares[seat] += share * share


def add_measures(table: Table, game: Game, source: Any, in_match: bool) -> None:
    for number, measure in enumerate(measures(game.__class__, in_match)):
        top, bottom = measure.terms(source, pooled_facts(game.__class__, measure))
        for place, term in enumerate((top, bottom, top * top, top * bottom, bottom * bottom)):
            table.measure_sums[5 * number + place] += term


def put(job: Job, table: Table, in_match: bool, column: int, value: Any, labels: tuple[str, ...] = ()) -> int:
    """Writes one cell of this game's row, and gives the next column. A word is written as its place in `labels`."""
    if labels:
        value = len(labels) + sum(place - len(labels) for place, label in enumerate(labels) if value == label)
    if in_match or job.postpones:
        store(job.rows, column * job.count + table.index, value)
    else:
        store_adjacent(job.rows, column * job.count + table.index, value)
    return column + 1


def write_row(job: Job, table: Table, game: Game, in_match: bool, winners: Seats) -> None:
    """In the order of `columns.columns`."""
    column = 0
    for seat in game.seats:
        column = put(job, table, in_match, column, game.totals[seat] if in_match else game.scores[seat])
    for seat in game.seats:
        column = put(job, table, in_match, column, win_share(winners, seat))
    column = put(job, table, in_match, column, table.match_moves if in_match else table.moves)
    if in_match:
        for measure in measures(game.__class__, True):
            column = put(job, table, True, column, getattr(table, measure.of))
    for name, spec in facts(game.__class__, in_match):
        for value in getattr(game, name) if spec.by_seat else (getattr(game, name),):
            column = put(job, table, in_match, column, value, spec.labels)


def conclude(job: Job, table: Table, game: Game, in_match: bool, winners: Seats) -> None:
    add_sums(
        table, game, game.totals if in_match else game.scores, winners, table.match_moves if in_match else table.moves
    )
    add_measures(table, game, table if in_match else game, in_match)
    if job.rows:
        write_row(job, table, game, in_match, winners)
    if job.log:
        store(job.log, table.index * job.log_room, table.logged)
    table.logged = 1
    table.index += width()


def follow_lead(table: Table, game: Game, winners: Seats) -> None:
    leaders = winners or game.leaders()
    table.lead_changes += table.leaders != 0 and not leaders & table.leaders
    for seat in game.seats:
        if not table.leaders >> seat & 1:
            table.led_since[seat] = game.deals
    table.leaders = leaders
    last = game.worst(game.totals)
    if game.deals >= 2 and count(last) == 1 and not winners:
        table.trailed |= last


def score(job: Job, table: Table, game: Game) -> None:
    if (not table.edition.checked or (table.active and not table.fault)) and (game.over or not game.on_detour):
        score_deal(game)


def finish_deal(job: Job, table: Table, game: Game) -> None:
    if table.active and game.over and not table.fault:
        if not game.in_match:
            conclude(job, table, game, False, game.best(game.scores))
            return
        winners = settle_deal(game)
        table.match_moves += table.moves
        follow_lead(table, game, winners)
        if winners:
            table.deals, table.tied = game.deals, count(winners) > 1
            table.comeback = table.trailed & winners != 0
            table.decided_at = min(table.led_since[seat] for seat in game.seats if winners >> seat & 1)
            conclude(job, table, game, True, winners)
            clear(game, True)
            table.match_moves = table.leaders = table.lead_changes = table.trailed = 0
        elif game.deals >= codes.MAX_DEALS:
            fail(table, game, codes.ENDLESS_MATCH)


def play_games(job: Job, table: Table, game: Game) -> None:
    table.index, table.logged = lane(), 1
    while anywhere(table.index < job.count) and not (anywhere(table.fault) or job.complaint or load(job.stop)):
        table.active = table.index < job.count
        run(deal, job, table, game)
        if job.log and table.active:
            for seat in game.seats:
                log(job, table, game.hands[seat])
        if job.plain:
            run(play_at_random, job, table, game)
        else:
            run(play_with_bots, job, table, game)
        run(score, job, table, game)
        run(finish_deal, job, table, game)
