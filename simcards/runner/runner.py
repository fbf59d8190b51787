"""A set-up, ready to play: the engine, its memory, and the bots in their seats."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from simcards.catalog.setup import Setup
from simcards.catalog.specs import LEARNED
from simcards.engine import job as codes
from simcards.engine import running
from simcards.engine.job import JOB, LANE, Job, Lane
from simcards.engine.kernel import Kernel
from simcards.engine.policy_state import PolicyBuffers
from simcards.engine.stepping import stepping_kernel
from simcards.model.columns import measures
from simcards.model.fields import layout
from simcards.runner.builds import Build
from simcards.runner.faults import fault_error
from simcards.runner.hosting import HostedGames
from simcards.runner.jobs import by_chooser, fill, new_job, seating_of, settings_for, tree_size
from simcards.search.searcher import Searcher, search_addresses
from simcards.support.arrays import Int64s, StopFlag, new_stop_flag
from simcards.support.errors import InputError

A_POSITION = 1 / 40  # in games, roughly

Totals = tuple[tuple[int, ...], ...]


def _added(ours: Totals, theirs: Totals) -> Totals:
    return tuple(
        tuple(one + other for one, other in zip(mine, yours, strict=True))
        for mine, yours in zip(ours, theirs, strict=True)
    )


@dataclass(frozen=True)
class Sums:
    """These are exact sums over games, in Python's integers, which cannot overflow."""

    count: int
    moves: int
    seats: Totals  # for each: its score, the square of that, its share of the win out of WHOLE_WIN, and its square
    measures: Totals  # for each: top, bottom, top², top × bottom, bottom²

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(
            self.count + other.count,
            self.moves + other.moves,
            _added(self.seats, other.seats),
            _added(self.measures, other.measures),
        )


class StoppedError(Exception):
    """The scheduler no longer wants this chunk."""


class Trained(Protocol):
    """This is a policy, or a list of tips."""

    def buffers(self, setup: Setup) -> PolicyBuffers:
        """Gives new memory in which one thread can play by it, on the path that `setup.lanes` says."""


def kernel_for(setup: Setup, games: float = A_POSITION) -> Kernel:
    """Compiles or loads all that it takes to play so many games."""
    build = Build(setup, games=games)
    if setup.searches:
        build.for_searching(setup.searches)
        search_addresses(setup.searches)
    for name in setup.python_bots:
        setup.python_bot(name)
    return _engine(setup, build)


def _engine(setup: Setup, build: Build) -> Kernel:
    return stepping_kernel(build.definition, build.target) if setup.python_bots else build.for_playing()


class Runner:
    """A runner plays a set-up's games on one thread. `trained` has each of the set-up's `policies`, and may have
    more."""

    def __init__(
        self,
        setup: Setup,
        trained: Mapping[str, Trained],
        stop: StopFlag | None = None,
        *,
        games: float = A_POSITION,
        is_watched: bool = True,
        engine: Callable[[Build], Kernel] | None = None,
    ) -> None:
        """Makes a runner that is fit to play so many `games`. Unless `is_watched`, random players get the loop that
        keeps no log. A caller that drives the games itself says which `engine` it needs."""
        self.setup, self.build = setup, Build(setup, games=games, is_watched=is_watched)
        self.engine = engine(self.build) if engine else _engine(setup, self.build)
        self.stop = new_stop_flag() if stop is None else stop
        self.job, self.lanes = new_job(setup), self.engine.allocate(Lane)
        self.game = self.engine.allocate(setup.definition.game)
        on_its_path = replace(setup, lanes=self.engine.width > 1)
        self.policy_buffers = {name: one.buffers(on_its_path) for name, one in trained.items()}
        if on_its_path.lanes and setup.policies:
            self.job[JOB.policy] = self.policy_buffers[setup.policies[0]].address
        fill(self.job, Job, {"stop": self.stop.ctypes.data, "most_deals": codes.MAX_DEALS})
        self._hosted: HostedGames | None = None
        self.seat(setup)
        self.searcher: Searcher | None = None
        if setup.searches:
            self.searcher_for(setup.searches)

    def searcher_for(self, searches: frozenset[int]) -> Searcher:
        """Gives a searcher with the code for these searches, and for any that it had."""
        if self.searcher and searches <= self.searcher.searches:
            return self.searcher
        setup, searches = self.setup, searches | (self.searcher.searches if self.searcher else frozenset())
        self._search_kernels = kernels = self.build.for_searching(searches)  # kept, as the searcher has only addresses
        searcher = Searcher(setup.definition, setup.new_game(), searches, tree_size(setup), self.stop, *kernels)
        self.searcher = searcher
        searcher.attach(self.job)
        if codes.EXPERT in searches:
            searcher.guide_by(self.policy_buffers[LEARNED])
            self.lanes[LANE.snapshots] = searcher.new_snapshots()
        self.lanes[LANE.card_events] = searcher.new_card_events()
        return searcher

    def seat(self, line_up: Setup) -> None:
        """Seats the same bots in another way."""
        self._line_up = line_up
        for name, values in seating_of(line_up).items():
            self.lanes[layout(Lane).span(name)] = np.array(values)[:, None]
        states = by_chooser(
            line_up, lambda chooser: self.policy_buffers[chooser.policy].address if chooser.policy else 0
        )
        fill(self.job, Job, {"policy_states": states, "budgets": by_chooser(line_up, lambda chooser: chooser.budget)})

    def play(self, first: int, count: int, recording: bool = False) -> None:
        self.job[JOB.first], self.job[JOB.count] = first, count
        self._run(recording)
        self.build.count_games(count)
        faulty = np.flatnonzero(self.lanes[LANE.fault])
        lane = self.lanes[:, min(faulty, key=lambda number: self.lanes[LANE.index, number], default=0)]
        self.check_lane(
            lane, f"in {self.setup.unit} {first + lane[LANE.index]}" if len(faulty) else f"in {self.setup.game}"
        )

    def sums(self, count: int) -> Sums:
        """Adds up the lanes, which have played so many games in all."""
        totals, setup, size = self.lanes.sum(axis=1).tolist(), self.setup, codes.SUMS_OF_A_MEASURE
        rows = (LANE.score_sums, LANE.score_squares, LANE.win_sums, LANE.win_squares)
        seats = tuple(tuple(totals[start + seat] for start in rows) for seat in range(setup.players))
        starts = (
            LANE.measure_sums + size * number for number in range(len(measures(setup.definition.game, setup.in_match)))
        )
        return Sums(count, totals[LANE.move_sum], seats, tuple(tuple(totals[start : start + size]) for start in starts))

    def _run(self, recording: bool) -> None:
        if self._line_up.python_bots:
            memory = self.job, self.lanes[:, 0], self.game[:, 0]
            self._hosted = self._hosted or HostedGames(self.setup, self.engine, *memory)
            self._hosted.play(self._line_up)
        else:
            self.engine.call(running.play_games, self.job, self.lanes, self.game, settings_for(self.setup, recording))

    def check_lane(self, lane: Int64s, where: str) -> None:
        """Raises whatever stopped the engine. A failed run-time check is the cause of any fault that comes with it."""
        if self.stop[0]:
            raise StoppedError
        keys = [self.job[JOB.failed_check], self.searcher.job[JOB.failed_check] if self.searcher else 0]
        notes = dict(self.engine.library.notes)
        notes |= self.searcher.notes if self.searcher else {}
        for buffers in self.policy_buffers.values():
            keys.append(buffers.failed_check)
            notes |= buffers.notes
        if any(keys):
            raise InputError(f"{notes[str(next(filter(None, keys)))]} ({where})")
        if lane[LANE.fault]:
            raise fault_error(self.setup, lane[LANE.fault], lane[LANE.culprit], where, lane[LANE.culprits_score])
