"""The one unit of work: play numbers K to K+n of a set-up, and return their sums, rows or logs."""

from dataclasses import dataclass

import numpy as np

from simcards.compiler import native
from simcards.engine import job as codes
from simcards.engine import running
from simcards.engine.job import JOB, LANE, SUMS_OF_A_MEASURE, Job, Lane
from simcards.engine.kernel import Kernel, kernel
from simcards.model.columns import columns, measures
from simcards.model.fields import layout
from simcards.model.hints import has_detour
from simcards.run.faults import fault_error, report_odd_score
from simcards.run.jobs import chooser_codes, face_down_for_search, fill, new_job, settings_for, tree_size
from simcards.run.setup import Setup
from simcards.run.sums import OddScore
from simcards.run.sums import Sums as Sums
from simcards.search.searcher import Searcher, search_address
from simcards.support.arrays import Int64s, StopFlag, new_stop_flag
from simcards.support.errors import InputError


class StoppedError(Exception):
    """The scheduler no longer wants this chunk."""


@dataclass(frozen=True)
class Batch:
    sums: Sums
    rows: Int64s  # a row for each of `columns.columns`, a column for each game
    logs: Int64s  # a row for each game: its length, then for each deal the hands and the moves


def kernel_for(setup: Setup) -> Kernel:
    """Compiles or loads all that a set-up needs. Searching bots sit on the scalar path, and play out in lanes."""
    widest = kernel(setup.edition, native.use_lanes() if setup.lanes is None else setup.lanes)
    if not setup.searches:
        return widest
    face_down_for_search(setup)
    search_address()
    return kernel(setup.edition, False)


def complaint_error(engine: Kernel, complaint: int, where: str) -> InputError:
    """For a run-time check of the compiler's that failed."""
    return InputError(f"{engine.library.notes[str(complaint)]} ({where})")


def _raise_faults(setup: Setup, engine: Kernel, first: int, lanes: Int64s, complaint: int) -> None:
    faulty = np.flatnonzero(lanes[LANE.fault])
    if not len(faulty):
        if complaint:
            raise complaint_error(engine, complaint, f"in {setup.game}")
        return
    lane = lanes[:, min(faulty, key=lambda number: lanes[LANE.index, number])]
    where = f"in {setup.unit} {first + lane[LANE.index]}"
    if complaint:
        raise complaint_error(engine, complaint, where)
    raise fault_error(setup, lane[LANE.fault], lane[LANE.culprit], where)


def _first_odd_score(first: int, lanes: Int64s) -> OddScore | None:
    noted = lanes[[LANE.odd_index, LANE.odd_seat, LANE.odd_score]].T[lanes[LANE.out_of_range] != 0]
    return min((OddScore(first + index, seat, score) for index, seat, score in noted.tolist()), default=None)


def _sums(setup: Setup, first: int, count: int, lanes: Int64s) -> Sums:
    totals = lanes.sum(axis=1).tolist()
    starts = (LANE.score_sums, LANE.score_squares, LANE.win_sums, LANE.win_squares)
    seats = tuple(tuple(totals[start + seat] for start in starts) for seat in range(setup.players))
    measured = []
    for number in range(len(measures(setup.edition.game, setup.in_match))):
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
    engine, game, choosers = kernel_for(setup), setup.edition.game, chooser_codes(setup)
    stop = new_stop_flag() if stop is None else stop
    cells = np.empty((len(columns(game, setup.players, setup.in_match)) if rows else 0, count), dtype=np.int64)
    logs = np.zeros((count, log), dtype=np.int64)
    plain = not log and not any(choosers)

    job, lanes = new_job(setup), engine.allocate(Lane)
    fill(job, Job, {"first": first, "count": count, "stop": stop.ctypes.data, "most_deals": most_deals})
    fill(job, Job, {"plain": plain, "postpones": plain and has_detour(game)})
    fill(job, Job, {"rows": cells.ctypes.data if rows else 0, "log": logs.ctypes.data if log else 0, "log_room": log})
    lanes[layout(Lane).span("choosers")] = np.array(choosers)[:, None]
    searcher = Searcher(setup.edition, setup.new_game(), tree_size(setup), stop) if setup.searches else None
    if searcher:
        searcher.attach(job)
        job[JOB.face_down], lanes[LANE.journal] = face_down_for_search(setup), searcher.new_journal()

    engine.call(running.play_games, job, lanes, engine.allocate(game), settings_for(setup, rows and facts))

    if stop[0]:
        raise StoppedError
    _raise_faults(setup, engine, first, lanes, job[JOB.complaint] or (searcher.job[JOB.complaint] if searcher else 0))
    if log and logs[:, 0].max() > log:
        return play(setup, first, count, stop, rows=rows, log=int(logs[:, 0].max()))
    sums = _sums(setup, first, count, lanes)
    if sums.out_of_range:
        report_odd_score(setup, sums.out_of_range)
    return Batch(sums, cells, logs)


def outcomes(setup: Setup, first: int, count: int, stop: StopFlag | None) -> tuple[Int64s, Int64s]:
    """Each seat's scores, and its shares of the win out of WHOLE_WIN."""
    rows = play(setup, first, count, stop, rows=True, facts=False).rows
    return rows[: setup.players].copy(), rows[setup.players : 2 * setup.players].copy()
