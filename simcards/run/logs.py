"""Games move by move, from the engine's logs."""

from simcards.engine import job as codes
from simcards.run.catalog import blaming
from simcards.run.play import play
from simcards.run.referee import Deal, read_log
from simcards.run.setup import Setup
from simcards.support.arrays import Int64s, StopFlag

LOG_ROOM = 80  # words that most deals need


def logged_games(setup: Setup, first: int, count: int, stop: StopFlag | None = None) -> list[list[Deal]]:
    logs = play(setup, first, count, stop, log=LOG_ROOM * (24 if setup.in_match else 1)).logs
    with blaming(setup.plugins):
        return [read_log(setup.new_game(), log) for log in logs.tolist()]


def choice_counts(setup: Setup, first: int, count: int, stop: StopFlag | None = None) -> Int64s:
    """A row for each single deal: how many moves were legal at each of its moves, and 0 once it is over."""
    logs = play(setup, first, count, stop, log=LOG_ROOM).logs
    return logs[:, 1 + setup.players : logs[:, 0].max()] >> codes.LOG_CHOICES & 127
