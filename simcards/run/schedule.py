"""Spreads chunks of a task over threads or a cluster, and hands back their results in order."""

import contextlib
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from simcards.core.engine.kernel import Words
from simcards.run.play import effort, kernel_for
from simcards.run.setup import Setup

Result = TypeVar("Result", covariant=True)

CHUNK_EFFORT = 1 << 24  # a few hundredths of a second
MAX_CHUNK = 1 << 18


class Task(Protocol, Generic[Result]):
    """Picklable work on a range of game numbers."""

    @property
    def setups(self) -> tuple[Setup, ...]: ...

    def __call__(self, first: int, count: int, stop: Words | None) -> Result: ...


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(
    submit: Callable[[Any], Any], chunks: Iterable[Any], window: int, wait: Callable[[Any], Any]
) -> Iterator[Any]:
    """Keeps `window` chunks under way, so that memory does not grow with the run."""
    chunks = iter(chunks)
    pending = deque((chunk, submit(chunk)) for chunk in islice(chunks, window))
    while pending:
        chunk, future = pending.popleft()
        result = wait(future)
        pending.extend((following, submit(following)) for following in islice(chunks, 1))
        yield chunk, result


def split(numbers: range, size: int) -> Iterator[range]:
    return (range(first, min(first + size, numbers.stop)) for first in range(numbers.start, numbers.stop, size))


@contextlib.contextmanager
def progress_bar(label: str, total: int, shown: bool) -> Iterator[Callable[[int], None]]:
    if not (shown and sys.stderr.isatty()):
        yield lambda done: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        line = bar.add_task(escape(label), total=total)
        yield lambda done: bar.advance(line, done)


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
