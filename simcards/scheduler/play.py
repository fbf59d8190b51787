"""Plays a range of a set-up's games, and gives their sums, rows, payoffs or logs. Every analysis plays through here."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from simcards.catalog.effort import typical_deals
from simcards.catalog.setup import Setup
from simcards.engine import job as codes
from simcards.learning.library import policies_for
from simcards.runner.builds import Build
from simcards.runner.jobs import columns_of, table_columns
from simcards.runner.runner import Runner, Sums, pools_stop_flag
from simcards.scheduler.self_check import check_game
from simcards.support.arrays import Int64s

# A plugin's run checks itself on games from the start of a chunk.
GAMES_CHECKED, MOVES_CHECKED = 4, 400  # the first of these limits to be reached ends the check
CHECKED_AMONG = 96  # games. In these, every lane has played other games before the last.
LONGEST_CHECKED = 1 << 14  # entries in the log of a game
SPARE_MATCHES, SPARE_LENGTH = 16, 2  # a lane has room for the deals of so many more matches, each so many times as long


Numbers = range | Int64s  # of some games, in order


@dataclass(frozen=True)
class Batch:
    sums: Sums
    rows: Int64s  # a row for each of `columns.columns`, a column for each game
    logs: Int64s  # a row for each game: its length, then for each deal the hands and the moves
    payoffs: Int64s  # the rows of `game_loop.write_payoffs`, a column for each game
    deal_rows: (
        Int64s  # with `Setup.per`: a row for the match's number and each of `deal_columns`, a column for each deal
    )


def _deals_in_order(table: Int64s, written: Int64s, numbers: Numbers, players: int) -> Int64s:
    """Gives `Batch.deal_rows` from what `write_deal_row` left in a table, of which each lane has `written` so many."""
    cells = np.hstack([table[:, lane, :rows] for lane, rows in enumerate(written)])
    cells = cells[:, np.argsort(cells[-1], kind="stable")]
    indices, totals_after, is_first = cells[-1], cells[-1 - players : -1], cells[0] == 0
    totals_before = np.where(is_first, 0, np.roll(totals_after, 1, axis=1))
    return np.vstack([np.asarray(numbers, np.int64)[indices], cells[:-1], totals_before])


@dataclass(frozen=True)
class _Request:
    """What `play` is asked for, other than the games' numbers."""

    setup: Setup
    has_rows: bool
    has_facts: bool
    has_payoffs: bool
    log_room: int
    most_deals: int

    def play(self, numbers: Numbers, deal_room: int = 0) -> Batch:
        """Plays the games. If the rows of their deals outgrow the room that was guessed, it plays them again."""
        setup, count = self.setup, len(numbers)
        policies, keeps_log = policies_for(setup), self.log_room > 0
        runner = Runner(
            setup, policies, pools_stop_flag.get(), games=count, keeps_log=keeps_log, recording=self.has_facts
        )
        rows = np.empty((len(columns_of(setup)) if self.has_rows else 0, count), np.int64)
        logs = np.zeros((count, self.log_room), np.int64)
        payoffs_of_a_seat = 1 if setup.in_match else 2
        payoffs = np.empty((setup.players * payoffs_of_a_seat if self.has_payoffs else 0, count), np.int64)
        runner.job.set(most_deals=self.most_deals, rows=rows, payoffs=payoffs, log=logs, log_room=self.log_room)
        deal_rows = np.empty((0, 0), np.int64)
        if has_deal_rows := setup.per_deal and self.has_facts:
            matches_a_lane = count // runner.engine.width + SPARE_MATCHES
            deal_room = deal_room or matches_a_lane * SPARE_LENGTH * typical_deals(setup.new_game())
            deal_rows = runner.keep_deal_rows(len(table_columns(setup)) - setup.players + 1, deal_room)
        if isinstance(numbers, range):
            runner.play(numbers.start, count)
        else:
            runner.play(0, count, only=numbers)
        if has_deal_rows:
            written = runner.lanes.memory[codes.LANE.deal_rows]
            if written.max() > deal_room:
                return self.play(numbers, int(written.max()))
            deal_rows = _deals_in_order(deal_rows, written, numbers, setup.players)
        return Batch(runner.sums(count), rows, logs, payoffs, deal_rows)


@lru_cache(maxsize=256)
def _checked(line_up: Setup, code: object) -> list[int]:
    """Gives the lengths, in moves, of the games that were checked of one line-up on one machine code. Callers add to
    this list.
    """
    return []


def _is_enough(checked: list[int]) -> bool:
    return len(checked) >= GAMES_CHECKED or sum(checked) >= MOVES_CHECKED


def _play_and_check(request: _Request, numbers: Numbers, checked: list[int], can_log: bool) -> Batch:
    """Plays a few games just as the rest will be played, but keeps their rows, and has Python play some again."""
    setup, log_room = request.setup, max(LONGEST_CHECKED, request.log_room) if can_log else 0
    batch = replace(request, has_rows=True, log_room=log_room).play(numbers)
    moves = batch.rows[2 * setup.players].tolist()  # that column follows the scores and the wins
    last = len(numbers) - 1
    for place in dict.fromkeys((last // 2, last, last * 3 // 4, 0)):
        log = batch.logs[place, : batch.logs[place, 0]].tolist() if can_log else None
        if not _is_enough(checked) and (log[0] if log else moves[place]) <= LONGEST_CHECKED:
            number, cells = int(numbers[place]), batch.deal_rows
            deal_rows = cells[1:, cells[0] == number].T.tolist() if cells.size else []
            check_game(setup, number, batch.rows[:, place].tolist(), log, request.has_facts, deal_rows)
            checked.append(moves[place])
    if not checked:  # all were too long, and so will the next chunk's be
        checked.append(MOVES_CHECKED)
    return replace(
        batch, rows=batch.rows if request.has_rows else batch.rows[:0], logs=batch.logs[:, : request.log_room]
    )


def _play_checking(request: _Request, numbers: Numbers) -> Batch:
    """Plays games, and checks some of the first unless enough have been checked."""
    setup = request.setup
    build = Build(setup, games=len(numbers), keeps_log=request.log_room > 0)
    line_up = replace(setup, seed=0, hands=(), replica=0)
    calls = tuple(plugin.load.key for plugin in setup.plugins)  # each call of a command checks games of its own
    checked = _checked(line_up, (build.part, build.target, request.has_facts, calls))
    if _is_enough(checked) or not len(numbers):
        return request.play(numbers)
    head = _play_and_check(request, numbers[:CHECKED_AMONG], checked, can_log=not build.part.plain)
    if len(numbers) <= CHECKED_AMONG:
        return head
    rest = request.play(numbers[CHECKED_AMONG:])
    rows, payoffs = np.hstack([head.rows, rest.rows]), np.hstack([head.payoffs, rest.payoffs])
    logs, deal_rows = np.vstack([head.logs, rest.logs]), np.hstack([head.deal_rows, rest.deal_rows])
    return Batch(head.sums + rest.sums, rows, logs, payoffs, deal_rows)


def play(
    setup: Setup,
    numbers: Numbers,
    *,
    rows: bool = False,
    facts: bool = True,
    payoffs: bool = False,
    log: int = 0,
    most_deals: int = codes.MAX_DEALS,
) -> Batch:
    """Plays games, and checks a few against plain Python if a plugin has a part in them.

    Without `facts`, only the scores and wins of the rows can be relied on. `log` is the room for each game's log, in
    entries; if that is too little, the games are played again with more. `most_deals` limits a match. If the `numbers`
    have gaps, no Python bot may be seated.
    """
    request = _Request(setup, rows, rows and facts, payoffs, log, most_deals)
    if len(numbers) and numbers[-1] - numbers[0] < len(numbers):
        numbers = range(numbers[0], numbers[-1] + 1)
    batch = _play_checking(request, numbers) if setup.definition.checked else request.play(numbers)
    if log and batch.logs[:, 0].max() > log:
        return replace(request, log_room=int(batch.logs[:, 0].max())).play(numbers)
    return batch
