"""Spreads chunks of a task over threads or a cluster, and hands back their results in order."""

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Generic

from simcards.catalog.effort import effort
from simcards.catalog.setup import Setup
from simcards.learning import library
from simcards.learning.resources import Resources
from simcards.runner.builds import foresee
from simcards.runner.runner import kernel_for, stoppable_pool
from simcards.scheduler.chunks import Applying, Finished, Result, Task, in_order, split
from simcards.scheduler.pilots import check_forced_moves
from simcards.support.arrays import keep_freed_memory, new_stop_flag
from simcards.support.environment import progress_bar

CHUNK_EFFORT = 1 << 24  # a few hundredths of a second
MAX_CHUNK = 1 << 18
CLUSTER_FACTOR = 8  # a cluster's chunks are this much longer, to outweigh the messages about them
CHUNKS_A_THREAD = 2  # under way at once, so that no thread waits for its next
WIDEST_LANES = 32  # a chunk of ROUNDED_FROM games or more is a multiple of this, so that no lane idles
ROUNDED_FROM = 256


@dataclass(frozen=True)
class _WithPolicies(Generic[Result]):
    """A task that brings along the policies that its bots need."""

    task: Task[Result]
    policies: library.Policies

    @property
    def setups(self) -> tuple[Setup, ...]:
        return self.task.setups

    def __call__(self, numbers: range) -> Result:
        with library.providing(self.policies):
            return self.task(numbers)


@dataclass(frozen=True)
class Schedule:
    """Where and how a task runs. No result depends on it."""

    threads: int = 1
    scheduler: str | None = None
    progress: bool = False

    @property
    def resources(self) -> Resources:
        """The resources for training, which is always on this machine, since each step waits for the last."""
        return Resources(self.threads, self.progress)

    def train(self, setups: Iterable[Setup]) -> library.Policies:
        return library.find_policies(setups, self.resources)

    def chunk_size(self, task: Task[object], count: int, most: int = MAX_CHUNK, share: float = 1) -> int:
        factor = CLUSTER_FACTOR if self.scheduler else 1
        by_effort = int(factor * CHUNK_EFFORT / (share * sum(map(effort, task.setups))))
        to_fill_threads = math.ceil(count / (CHUNKS_A_THREAD * self.threads))
        size = min(by_effort, factor * most, to_fill_threads)
        return size - size % WIDEST_LANES if size >= ROUNDED_FROM else max(size, 1)

    def results(
        self, task: Task[Result], numbers: range, label: str = "", most: int = MAX_CHUNK, share: float = 1
    ) -> Iterator[Result]:
        """Gives each chunk's result, in order.

        `most` caps a chunk, for tasks that hold its rows in memory. A task may play only a `share` of its games.
        """
        chunks = split(numbers, self.chunk_size(task, len(numbers), most, share))
        with contextlib.closing(self.run(task, chunks, len(numbers), label)) as finished:
            for _, result in finished:
                yield result

    def apply(
        self,
        work: Callable[[Setup, range], Result],
        setup: Setup,
        numbers: range,
        label: str = "",
        most: int = MAX_CHUNK,
        share: float = 1,
    ) -> Iterator[Result]:
        """Does the same for work on one set-up."""
        return self.results(Applying(work, (setup,)), numbers, label, most, share)

    def run(self, task: Task[Result], chunks: Iterable[range], total: int, label: str = "") -> Finished[Result]:
        """Gives each chunk with its result. `total` is the number of games in all chunks."""
        game = task.setups[0].game
        for setup in task.setups:
            check_forced_moves(setup)
        finished = self._start(_WithPolicies(task, self.train(task.setups)), chunks, total)
        with progress_bar(label or game, total, self.progress) as advance, contextlib.closing(finished):
            for chunk, result in finished:
                advance(len(chunk))
                yield chunk, result

    def _start(self, task: Task[Result], chunks: Iterable[range], total: int) -> Finished[Result]:
        if self.scheduler:
            from simcards.scheduler.cluster import on_cluster

            return on_cluster(self.scheduler, task, chunks)
        foresee(task.setups, total)
        for setup in task.setups:
            kernel_for(setup, total)
        if any(setup.python_bots for setup in task.setups):  # they may keep state, and Ctrl-C must reach them
            return ((chunk, task(chunk)) for chunk in chunks)
        return self._in_threads(task, chunks)

    def _in_threads(self, task: Task[Result], chunks: Iterable[range]) -> Finished[Result]:
        keep_freed_memory()
        with stoppable_pool(self.threads, new_stop_flag()) as pool:
            yield from in_order(
                lambda chunk: pool.submit(task, chunk), chunks, CHUNKS_A_THREAD * self.threads, Future.result
            )
