"""The one unit of work: play numbers K to K+n of a set-up, and return their sums, rows or logs."""

from dataclasses import dataclass

import numpy as np

from simcards.catalog.setup import Setup
from simcards.engine import job as codes
from simcards.engine.job import LANE, SUMS_OF_A_MEASURE, Job
from simcards.learning.library import policies_for
from simcards.model.columns import columns, measures
from simcards.model.hints import has_detour
from simcards.runner.faults import report_odd_score
from simcards.runner.jobs import fill
from simcards.runner.runner import Runner
from simcards.runner.sums import OddScore
from simcards.runner.sums import Sums as Sums
from simcards.support.arrays import Int64s, StopFlag


@dataclass(frozen=True)
class Batch:
    sums: Sums
    rows: Int64s  # a row for each of `columns.columns`, a column for each game
    logs: Int64s  # a row for each game: its length, then for each deal the hands and the moves


def _first_odd_score(first: int, lanes: Int64s) -> OddScore | None:
    noted = lanes[[LANE.odd_index, LANE.odd_seat, LANE.odd_score]].T[lanes[LANE.out_of_range] != 0]
    return min((OddScore(first + index, seat, score) for index, seat, score in noted.tolist()), default=None)


def _sums(setup: Setup, first: int, count: int, lanes: Int64s) -> Sums:
    totals = lanes.sum(axis=1).tolist()
    starts = (LANE.score_sums, LANE.score_squares, LANE.win_sums, LANE.win_squares)
    seats = tuple(tuple(totals[start + seat] for start in starts) for seat in range(setup.players))
    measured = []
    for number in range(len(measures(setup.definition.game, setup.in_match))):
        start = LANE.measure_sums + SUMS_OF_A_MEASURE * number
        measured.append(tuple(totals[start : start + SUMS_OF_A_MEASURE]))
    return Sums(count, totals[LANE.move_sum], seats, tuple(measured), _first_odd_score(first, lanes))


def play(
    setup: Setup,
    first: int,
    count: int,
    stop: StopFlag | None = None,
    *,
    rows: bool = False,
    facts: bool = True,
    log: int = 0,
    most_deals: int = codes.MAX_DEALS,
) -> Batch:
    """Without `facts`, only the scores and wins of the rows can be relied on. `log` is the room for each game's log,
    in entries; if that is too little, the games are played again with more. `most_deals` limits a match."""
    game, runner = setup.definition.game, Runner(setup, policies_for(setup), stop, games=count, is_watched=log > 0)
    cells = np.empty((len(columns(game, setup.players, setup.in_match)) if rows else 0, count), dtype=np.int64)
    logs = np.zeros((count, log), dtype=np.int64)
    plain = bool(runner.build.part.plain)

    fill(runner.job, Job, {"plain": plain, "postpones": plain and has_detour(game), "most_deals": most_deals})
    fill(
        runner.job,
        Job,
        {"rows": cells.ctypes.data if rows else 0, "log": logs.ctypes.data if log else 0, "log_room": log},
    )
    runner.play(first, count, recording=rows and facts)

    if log and logs[:, 0].max() > log:
        return play(setup, first, count, stop, rows=rows, log=int(logs[:, 0].max()))
    sums = _sums(setup, first, count, runner.lanes)
    if sums.out_of_range:
        report_odd_score(setup, sums.out_of_range)
    return Batch(sums, cells, logs)


def outcomes(setup: Setup, first: int, count: int, stop: StopFlag | None) -> tuple[Int64s, Int64s]:
    """Each seat's scores, and its shares of the win out of WHOLE_WIN."""
    rows = play(setup, first, count, stop, rows=True, facts=False).rows
    return rows[: setup.players].copy(), rows[setup.players : 2 * setup.players].copy()
