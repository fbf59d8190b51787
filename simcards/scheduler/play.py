"""The one unit of work: play numbers K to K+n of a set-up, and return their sums, rows or logs."""

from dataclasses import dataclass

import numpy as np

from simcards.catalog.setup import Setup
from simcards.engine import job as codes
from simcards.engine.job import Job
from simcards.learning.library import policies_for
from simcards.model.columns import columns
from simcards.model.hints import has_detour
from simcards.runner.jobs import fill
from simcards.runner.runner import Runner
from simcards.runner.runner import Sums as Sums
from simcards.support.arrays import Int64s, StopFlag


@dataclass(frozen=True)
class Batch:
    sums: Sums
    rows: Int64s  # a row for each of `columns.columns`, a column for each game
    logs: Int64s  # a row for each game: its length, then for each deal the hands and the moves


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
    return Batch(runner.sums(count), cells, logs)


def outcomes(setup: Setup, first: int, count: int, stop: StopFlag | None) -> tuple[Int64s, Int64s]:
    """Each seat's scores, and its shares of the win out of WHOLE_WIN."""
    rows = play(setup, first, count, stop, rows=True, facts=False).rows
    return rows[: setup.players].copy(), rows[setup.players : 2 * setup.players].copy()
