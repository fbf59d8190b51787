"""Spreads chunks of a task over threads or a cluster, and hands back their results in order."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from simcards.run.chunks import Result, Task, in_order, split
from simcards.run.play import effort, kernel_for
from simcards.support.progress import progress_bar

CHUNK_EFFORT = 1 << 24  # a few hundredths of a second
MAX_CHUNK = 1 << 18


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Schedule:
    """Where and how a task runs. No result depends on it."""

    threads: int = 1
    scheduler: str | None = None
    progress: bool = False

    def chunk_size(self, task: Task[Any], count: int, most: int = MAX_CHUNK) -> int:
        longer = 8 if self.scheduler else 1  # a cluster's chunks must outweigh the messages about them
        size = min(
            longer * CHUNK_EFFORT // sum(map(effort, task.setups)), longer * most, -(-count // (2 * self.threads))
        )
        return max(size if size < 256 else size - size % 32, 1)

    def results(self, task: Task[Result], numbers: range, label: str = "", most: int = MAX_CHUNK) -> Iterator[Result]:
        """`most` caps a chunk, for tasks that hold its rows in memory."""
        chunks = split(numbers, self.chunk_size(task, len(numbers), most))
        with contextlib.closing(self.run(task, chunks, len(numbers), label)) as finished:
            for _, result in finished:
                yield result

    def run(self, task: Task[Result], chunks: Iterable[range], total: int, label: str = "") -> Any:
        """A generator of each chunk with its result."""
        if self.scheduler:
            from simcards.run.cluster import on_cluster

            source = on_cluster(self.scheduler, task, chunks)
        else:
            for setup in task.setups:
                kernel_for(setup)
            source = self._in_threads(task, chunks)
        with progress_bar(label or task.setups[0].game, total, self.progress) as advance, contextlib.closing(source):
            for chunk, result in source:
                advance(len(chunk))
                yield chunk, result

    def _in_threads(self, task: Task[Result], chunks: Iterable[range]) -> Any:
        stop, pool = np.zeros(1, dtype=np.int64), ThreadPoolExecutor(self.threads)

        def submit(chunk: range) -> Any:
            return pool.submit(task, chunk.start, len(chunk), stop)

        try:
            yield from in_order(submit, chunks, 2 * self.threads, lambda future: future.result())
        finally:
            stop[0] = 1
            pool.shutdown(cancel_futures=True)
