"""A set-up, ready to play: the engine, its memory, and the bots in their seats."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import numpy as np

from simcards.catalog.setup import Setup
from simcards.catalog.specs import LEARNED, Chooser
from simcards.engine import game_loop, outside_moves
from simcards.engine import job as codes
from simcards.engine.blocks import Block
from simcards.engine.deal_rows import DEAL_ROWS, write_deal_row
from simcards.engine.history import FULL_ROOM
from simcards.engine.job import LANE, Lane
from simcards.engine.kernel import Kernel
from simcards.engine.parts import CHECK_MESSAGES, kernel
from simcards.model.columns import measures
from simcards.model.hints import has_detour
from simcards.runner import jobs
from simcards.runner.builds import Build
from simcards.runner.faults import fault_error
from simcards.runner.hosting import Host
from simcards.runner.searcher import Searcher
from simcards.search.loading import search_addresses
from simcards.support.arrays import Int64s, StopFlag, new_stop_flag
from simcards.support.errors import InputError
from simcards.support.sums import Additive

A_POSITION = 1 / 40  # in games, roughly

pools_stop_flag: ContextVar[StopFlag | None] = ContextVar("stop", default=None)  # in a thread of a `stoppable_pool`

Totals = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Sums(Additive):
    """Exact sums over games, in Python's integers, which cannot overflow."""

    count: int
    moves: int
    seats: Totals  # for each: its score, the square of that, its share of the win out of WHOLE_WIN, and its square
    measures: Totals  # for each: top, bottom, top², top × bottom, bottom²
    # If these are the deals of some matches, the squares and products of `measures` are those of each match's sums.
    # This then has the same, of each seat's score over the deals, and after those of each seat's share of the win.
    by_match: Totals = ()


class StoppedError(Exception):
    """The scheduler no longer wants this chunk."""


@contextlib.contextmanager
def stoppable_pool(threads: int, stop: StopFlag) -> Iterator[ThreadPoolExecutor]:
    """Gives a pool of threads. An exception such as Ctrl-C sets the flag, which stops their compiled code."""
    pool = ThreadPoolExecutor(threads, initializer=pools_stop_flag.set, initargs=(stop,))
    try:
        yield pool
    except BaseException:
        stop[0] = 1
        raise
    finally:
        pool.shutdown(cancel_futures=True)


class Trained(Protocol):
    """A policy, or a list of tips."""

    def buffers(self, setup: Setup) -> Block:
        """Gives a new `PolicyState` in which one thread can play by it, on the path that `setup.lanes` says."""


def kernel_for(setup: Setup, games: float = A_POSITION) -> Kernel:
    """Compiles or loads all that it takes to play so many games."""
    build = Build(setup, games=games)
    for bot in setup.searches:
        build.for_searching(bot)
        search_addresses(bot, setup.pack.bits)
    for name in setup.python_bots:
        setup.python_bot(name)
    return build.for_playing()


class Runner:
    """The code and the memory with which one thread plays a set-up's games."""

    def __init__(
        self,
        setup: Setup,
        trained: Mapping[str, Trained],
        stop: StopFlag | None = None,
        *,
        games: float = A_POSITION,
        keeps_log: bool = True,
        recording: bool = False,
        engine: Callable[[Build], Kernel] = Build.for_playing,
    ) -> None:
        """Makes a runner that is fit to play so many `games`. `trained` has at least the set-up's `policies`.

        Unless `keeps_log`, random players get the loop that keeps no log. Unless `recording`, the rules may skip
        facts. A caller that drives the games itself says which `engine` it needs.
        """
        self.setup, self.build, game = setup, Build(setup, games=games, keeps_log=keeps_log), setup.definition.game
        self.engine = engine(self.build)
        self.stop = new_stop_flag() if stop is None else stop
        self.job = jobs.new_job(setup)
        self.job.set(address=self.job.address, stop=self.stop, postpones=self.build.part.plain and has_detour(game))
        self.lanes, self.game = Block(Lane, self.engine.width), Block(game, self.engine.width)
        self.host = Host(setup, self.job) if setup.python_bots else None
        self.settings = jobs.settings_for(setup, recording or bool(self.host))  # a Python bot may read any public fact
        self.arguments = self.job, self.lanes, self.game, self.settings  # of any routine
        if self.host:
            self.lanes.set(history=jobs.new_histories(setup, 1, FULL_ROOM), card_events=jobs.new_card_events(game))
        self._trained = trained
        self.policy_buffers: dict[str, Block] = {}  # these two are filled as their bots are first needed
        self.searchers: dict[int, Searcher] = {}
        self.seat(setup)
        self._only: Int64s | None = None

    def searcher_for(self, bot: int) -> Searcher:
        """Gives the searcher for one kind of search, and has the games keep all that it reads of their past."""
        if bot not in self.searchers:
            setup, game = self.setup, self.setup.definition.game
            self.searchers[bot] = searcher = Searcher(self.build, bot, self.stop)
            self.job.set(search=searcher.address)
            self.lanes.set(card_events=jobs.new_card_events(game), trace=jobs.new_traces(setup, 1))
            if bot == codes.EXPERT:
                searcher.guide_by(self._trained[LEARNED].buffers(replace(setup, lanes=searcher.work["width"] > 1)))
                self.lanes.set(snapshots=jobs.new_snapshots(game, codes.MAX_SNAPSHOTS))
        return self.searchers[bot]

    def _policy_state(self, name: str) -> int:
        """Gives the address of a policy's state, or 0 for no name."""
        if name and name not in self.policy_buffers:
            self.policy_buffers[name] = self._trained[name].buffers(replace(self.setup, lanes=self.engine.width > 1))
        return self.policy_buffers[name].address if name else 0

    def _bot_state(self, chooser: Chooser) -> int:
        return self.searcher_for(chooser.bot).work.address if chooser.searches else self._policy_state(chooser.policy)

    def seat(self, line_up: Setup) -> None:
        """Seats the same bots in another way."""
        by_chooser = partial(jobs.by_chooser, line_up)
        self.job.set(
            has_policies=bool(self._trained),
            budgets=by_chooser(lambda one: one.budget),
            bot_states=by_chooser(self._bot_state),
            advised_moves=by_chooser(lambda one: one.advised),
            adviser_states=by_chooser(lambda one: self._policy_state(one.adviser)),
        )
        routines = {name: buffers["routine"] for name, buffers in self.policy_buffers.items()}
        self.job.set(
            policy_routines=by_chooser(lambda one: routines.get(one.policy, 0)),
            adviser_routines=by_chooser(lambda one: routines.get(one.adviser, 0)),
        )
        self.lanes.set(**jobs.seating_of(line_up))
        if self.host:
            self.host.seat(line_up)

    def play(self, first: int, count: int, only: Int64s | None = None) -> None:
        """Plays so many games from the first, or those whose numbers `only` lists."""
        self._only = only
        self.job.set(first=first, count=count, numbers=0 if only is None else only)
        if self.host:
            self.host.attend(self.lanes.by_lane[0], self.game.by_lane[0])
            self.host.play(self.engine.bound(outside_moves.resume, *self.arguments))
        else:
            self.engine.call(game_loop.play_games, *self.arguments)
        self.build.count_games(count)
        self.check_lane(min(self.lanes.by_lane, key=lambda lane: (not lane[LANE.fault], lane[LANE.index])))

    def keep_deal_rows(self, columns: int, room: int) -> Int64s:
        """Has each lane write up to `room` rows of deals. Gives the table, which is by column, lane and row."""
        table = np.empty((columns, self.engine.width, room), np.int64)
        self._deal_writer = kernel(self.build.definition, DEAL_ROWS, self.build.target)  # it must outlive the job
        self.job.set(after_deal=self._deal_writer.address(write_deal_row), deal_rows=table, deal_room=room)
        return table

    def sums(self, count: int) -> Sums:
        """Adds up the lanes, which have played so many games in all."""
        totals, size = self.lanes.memory.sum(axis=1).tolist(), codes.SUMS_OF_A_MEASURE
        rows = (LANE.score_sums, LANE.score_squares, LANE.win_sums, LANE.win_squares)
        seats = tuple(tuple(totals[start + seat] for start in rows) for seat in range(self.setup.players))
        measured = measures(self.setup.definition.game, self.setup.in_match)
        starts = range(LANE.measure_sums, LANE.measure_sums + size * len(measured), size)
        return Sums(count, totals[LANE.move_sum], seats, tuple(tuple(totals[start : start + size]) for start in starts))

    def _number_in(self, lane: Int64s) -> int:
        index = lane.item(LANE.index)
        return self.job["first"] + index if self._only is None else self._only.item(index)

    def check_lane(self, lane: Int64s, where: str = "") -> None:
        """Raises whatever stopped the engine. `where` names the position, unless it is in one of the job's games.

        A failed run-time check is the cause of any fault that comes with it. It is raised only once.
        """
        blocks = [self.job, *(searcher.job for searcher in self.searchers.values())]
        failed = [block.take("failed_check") for block in blocks if block["failed_check"]]
        setup, fault = self.setup, lane.item(LANE.fault)
        if self.stop[0]:
            raise StoppedError
        if not (failed or fault):
            return
        where = where or (f"in {setup.unit} {self._number_in(lane)}" if fault else f"in {setup.game}")
        if failed:
            raise InputError(f"{CHECK_MESSAGES[failed[0]]} ({where})")
        raise fault_error(setup, fault, lane[LANE.culprit], where, lane[LANE.culprits_score])
