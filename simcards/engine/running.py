"""The unit of work: play `count` deals or matches, and give their sums, rows or logs.

Each lane takes every `width()`-th game, and starts its next match as soon as one ends.
"""

from typing import Any

from simcards.compiler import unsafe
from simcards.compiler.unsafe import anywhere, load, run, store, store_adjacent, width
from simcards.engine import job as codes
from simcards.engine.bot_play import play_with_bots
from simcards.engine.dealing import clear, deal
from simcards.engine.job import WHOLE_WIN, Job, Lane
from simcards.engine.playing import fail, log
from simcards.engine.random_play import play_at_random
from simcards.model.bits import count
from simcards.model.columns import facts, measures, pooled_facts
from simcards.model.game import Game, Seats, score_deal, settle_deal

_SHARES = (0, *(WHOLE_WIN // winners for winners in range(1, 8)))


def win_share(winners: Seats, seat: int) -> int:
    return _SHARES[count(winners)] if winners >> seat & 1 else 0


def add_sums(lane: Lane, game: Game, points: list[int], winners: Seats, moves: int) -> None:
    lane.move_sum += moves
    for seat in game.seats:
        share = win_share(winners, seat)
        lane.score_sums[seat] += points[seat]
        lane.score_squares[seat] += points[seat] * points[seat]
        lane.win_sums[seat] += share
        lane.win_squares[seat] += share * share


def add_measures(lane: Lane, game: Game, source: Any, in_match: bool) -> None:
    for number, measure in enumerate(measures(game.__class__, in_match)):
        top, bottom = measure.terms(source, pooled_facts(game.__class__, measure))
        for place, term in enumerate((top, bottom, top * top, top * bottom, bottom * bottom)):
            lane.measure_sums[5 * number + place] += term


def put(job: Job, lane: Lane, in_match: bool, column: int, value: Any, labels: tuple[str, ...] = ()) -> int:
    """Writes one cell of this game's row, and gives the next column. A word is written as its place in `labels`."""
    if labels:
        value = len(labels) + sum(place - len(labels) for place, label in enumerate(labels) if value == label)
    if in_match or job.postpones:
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
        column = put(job, lane, in_match, column, win_share(winners, seat))
    column = put(job, lane, in_match, column, lane.match_moves if in_match else lane.moves)
    if in_match:
        for measure in measures(game.__class__, True):
            column = put(job, lane, True, column, getattr(lane, measure.of))
    for name, spec in facts(game.__class__, in_match):
        for value in getattr(game, name) if spec.by_seat else (getattr(game, name),):
            column = put(job, lane, in_match, column, value, spec.labels)


def conclude(job: Job, lane: Lane, game: Game, in_match: bool, winners: Seats) -> None:
    add_sums(
        lane, game, game.totals if in_match else game.scores, winners, lane.match_moves if in_match else lane.moves
    )
    add_measures(lane, game, lane if in_match else game, in_match)
    if job.rows:
        write_row(job, lane, game, in_match, winners)
    if job.log:
        store(job.log, lane.index * job.log_room, lane.logged)
    lane.logged = 1
    lane.index += width()


def follow_lead(lane: Lane, game: Game, winners: Seats) -> None:
    leaders = winners or game.leaders()
    lane.lead_changes += lane.leaders != 0 and not leaders & lane.leaders
    for seat in game.seats:
        if not lane.leaders >> seat & 1:
            lane.led_since[seat] = game.deals
    lane.leaders = leaders
    last = game.worst(game.totals)
    if game.deals >= 2 and count(last) == 1 and not winners:
        lane.trailed |= last


def score(job: Job, lane: Lane, game: Game) -> None:
    if (not lane.edition.checked or (lane.active and not lane.fault)) and (game.over or not game.on_detour):
        score_deal(game)


def finish_deal(job: Job, lane: Lane, game: Game) -> None:
    if lane.active and game.over and not lane.fault:
        if not game.in_match:
            conclude(job, lane, game, False, game.best(game.scores))
            return
        winners = settle_deal(game)
        lane.match_moves += lane.moves
        follow_lead(lane, game, winners)
        if winners:
            lane.deals, lane.tied = game.deals, count(winners) > 1
            lane.comeback = lane.trailed & winners != 0
            lane.decided_at = min(lane.led_since[seat] for seat in game.seats if winners >> seat & 1)
            conclude(job, lane, game, True, winners)
            clear(game, True)
            lane.match_moves = lane.leaders = lane.lead_changes = lane.trailed = 0
        elif game.deals >= codes.MAX_DEALS:
            fail(lane, game, codes.ENDLESS_MATCH)


def play_games(job: Job, lane: Lane, game: Game) -> None:
    lane.index, lane.logged = unsafe.lane(), 1
    while anywhere(lane.index < job.count) and not (anywhere(lane.fault) or job.complaint or load(job.stop)):
        lane.active = lane.index < job.count
        run(deal, job, lane, game)
        if job.log and lane.active:
            for seat in game.seats:
                log(job, lane, game.hands[seat])
        if job.plain:
            run(play_at_random, job, lane, game)
        else:
            run(play_with_bots, job, lane, game)
        run(score, job, lane, game)
        run(finish_deal, job, lane, game)
