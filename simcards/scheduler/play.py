"""Plays a range of a set-up's games, and gives their sums, rows or logs. Every analysis plays through here."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from simcards.catalog.setup import Setup
from simcards.engine import job as codes
from simcards.engine.job import Job
from simcards.learning.library import policies_for
from simcards.model.columns import columns
from simcards.model.hints import has_detour
from simcards.runner.builds import Build
from simcards.runner.jobs import fill
from simcards.runner.runner import Runner
from simcards.runner.runner import Sums as Sums
from simcards.scheduler.self_check import check_game
from simcards.support.arrays import Int64s, StopFlag

# A plugin's run checks itself on games from the start of a chunk.
GAMES_CHECKED, MOVES_CHECKED = 4, 400  # the first of these limits to be reached ends the check
CHECKED_AMONG = 96  # games. In these, every lane has played other games before the last.
LONGEST_CHECKED = 1 << 14  # entries in the log of a game


@dataclass(frozen=True)
class Batch:
    sums: Sums
    rows: Int64s  # a row for each of `columns.columns`, a column for each game
    logs: Int64s  # a row for each game: its length, then for each deal the hands and the moves


@dataclass(frozen=True)
class _Request:
    """This holds what `play` is asked for, other than the games' numbers."""

    setup: Setup
    stop: StopFlag | None
    has_rows: bool
    has_facts: bool
    log_room: int
    most_deals: int

    def play(self, numbers: range) -> Batch:
        setup, count = self.setup, len(numbers)
        runner = Runner(setup, policies_for(setup), self.stop, games=count, is_watched=self.log_room > 0)
        cells = len(columns(setup.definition.game, setup.players, setup.in_match)) if self.has_rows else 0
        rows, logs = np.empty((cells, count), np.int64), np.zeros((count, self.log_room), np.int64)
        plain = bool(runner.build.part.plain)
        fields = {
            "plain": plain,
            "postpones": plain and has_detour(setup.definition.game),
            "most_deals": self.most_deals,
            "rows": rows.ctypes.data if self.has_rows else 0,
            "log": logs.ctypes.data if self.log_room else 0,
            "log_room": self.log_room,
        }
        fill(runner.job, Job, fields)
        runner.play(numbers.start, count, recording=self.has_facts)
        return Batch(runner.sums(count), rows, logs)


@dataclass
class _Checked:
    """This counts what has been checked of one line-up on one machine code."""

    games: int = 0
    moves: int = 0

    @property
    def is_enough(self) -> bool:
        return self.games >= GAMES_CHECKED or self.moves >= MOVES_CHECKED


@lru_cache(maxsize=256)
def _checked(line_up: Setup, code: object) -> _Checked:
    return _Checked()


def _play_and_check(request: _Request, numbers: range, checked: _Checked, can_log: bool) -> Batch:
    """Plays a few games just as the rest will be played, but keeps their rows, and has Python play some again."""
    setup = request.setup
    log_room = LONGEST_CHECKED if can_log else 0
    batch = replace(request, has_rows=True, log_room=max(log_room, request.log_room)).play(numbers)
    moves = batch.rows[2 * setup.players].tolist()
    last = len(numbers) - 1
    for place in dict.fromkeys((last // 2, last, last * 3 // 4, 0)):
        log = batch.logs[place, : batch.logs[place, 0]].tolist() if log_room else None
        if not checked.is_enough and (log[0] if log else moves[place]) <= LONGEST_CHECKED:
            check_game(setup, numbers[place], batch.rows[:, place].tolist(), log, request.has_facts)
            checked.games, checked.moves = checked.games + 1, checked.moves + moves[place]
    checked.games = checked.games or GAMES_CHECKED  # all were too long
    return Batch(batch.sums, batch.rows if request.has_rows else batch.rows[:0], batch.logs[:, : request.log_room])


def _play_checking(request: _Request, numbers: range) -> Batch:
    setup = request.setup
    build = Build(setup, games=len(numbers), is_watched=request.log_room > 0)
    line_up = replace(setup, seed=0, hands=(), replica=0)
    checked = _checked(line_up, (build.part, build.target, request.has_facts))
    if checked.is_enough or not numbers:
        return request.play(numbers)
    head = _play_and_check(request, numbers[:CHECKED_AMONG], checked, can_log=not build.part.plain)
    if len(numbers) <= CHECKED_AMONG:
        return head
    rest = request.play(numbers[CHECKED_AMONG:])
    return Batch(head.sums + rest.sums, np.hstack([head.rows, rest.rows]), np.vstack([head.logs, rest.logs]))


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
    """Plays games, and checks a few against plain Python if a plugin has a part in them.

    Without `facts`, only the scores and wins of the rows can be relied on. `log` is the room for each game's log, in
    entries; if that is too little, the games are played again with more. `most_deals` limits a match.
    """
    request, numbers = _Request(setup, stop, rows, rows and facts, log, most_deals), range(first, first + count)
    batch = _play_checking(request, numbers) if setup.definition.checked else request.play(numbers)
    if log and batch.logs[:, 0].max() > log:
        return replace(request, log_room=int(batch.logs[:, 0].max())).play(numbers)
    return batch


def outcomes(setup: Setup, first: int, count: int, stop: StopFlag | None) -> tuple[Int64s, Int64s]:
    """Each seat's scores, and its shares of the win out of WHOLE_WIN."""
    rows = play(setup, first, count, stop, rows=True, facts=False).rows
    return rows[: setup.players].copy(), rows[setup.players : 2 * setup.players].copy()
