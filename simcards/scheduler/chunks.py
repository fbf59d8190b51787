"""Cuts a run into chunks of game numbers. A task does the work on one chunk."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Generic, Protocol, TypeVar

from simcards.catalog.setup import Setup

Result = TypeVar("Result", covariant=True)
Chunk = TypeVar("Chunk")
Pending = TypeVar("Pending")
Finished = Generator[tuple[range, Result], None, None]  # each chunk with its result


class Task(Protocol[Result]):
    """Picklable work on a range of game numbers."""

    @property
    def setups(self) -> tuple[Setup, ...]: ...

    def __call__(self, numbers: range) -> Result: ...


@dataclass(frozen=True)
class Applying(Generic[Result]):
    """A task that applies a function to one set-up and the numbers of some of its games."""

    work: Callable[[Setup, range], Result]
    setups: tuple[Setup]

    def __call__(self, numbers: range) -> Result:
        return self.work(self.setups[0], numbers)


def split(numbers: range, size: int) -> Iterator[range]:
    return (range(first, min(first + size, numbers.stop)) for first in range(numbers.start, numbers.stop, size))


def in_order(
    submit: Callable[[Chunk], Pending], chunks: Iterable[Chunk], window: int, wait: Callable[[Pending], Result]
) -> Iterator[tuple[Chunk, Result]]:
    """Gives each chunk with its result. Only `window` are under way at once, so memory does not grow with the run."""
    chunks = iter(chunks)
    pending = deque((chunk, submit(chunk)) for chunk in islice(chunks, window))
    while pending:
        chunk, future = pending.popleft()
        result = wait(future)
        pending.extend((following, submit(following)) for following in islice(chunks, 1))
        yield chunk, result
