"""Writes a row for each deal of a match. It is a `Job.after_deal`, so that only the runs that want it compile it.

Nobody knows beforehand how long a match is, so each lane appends to a table of its own, of `Job.deal_room` rows.
"""

from simcards.compiler.frontend import intrinsics
from simcards.compiler.frontend.intrinsics import store, width
from simcards.engine.game_loop import write_row
from simcards.engine.job import Job, Lane
from simcards.engine.kernel import Routine
from simcards.engine.parts import CodePart
from simcards.model.game import Game
from simcards.model.sides import deal_winners


def _put(job: Job, lane: Lane, column: int, value: int) -> int:
    """Writes one cell of the lane's next row, and gives the next column."""
    store(job.deal_rows, (column * width() + intrinsics.lane()) * job.deal_room + lane.deal_rows, value)
    return column + 1


def write_deal_row(job: Job, lane: Lane, game: Game) -> None:
    """Writes a settled deal in the order of `columns.deal_columns`, and last its match's index in the job.

    The totals before the deal are left out: they are those after the one before. A row without room is only counted.
    """
    if lane.asks_policy:
        if lane.deal_rows < job.deal_room:
            column = _put(job, lane, 0, game.deals - 1)
            column = write_row(job, lane, game, False, deal_winners(game), _put, column)
            for value in (game.dealer, lane.winners != 0):
                column = _put(job, lane, column, value)
            for seat in game.seats:
                column = _put(job, lane, column, game.totals[seat])
            _put(job, lane, column, lane.index)
        lane.deal_rows += 1
        lane.asks_policy = False


DEAL_ROWS = CodePart((Routine(write_deal_row),), suits_lanes=True)
