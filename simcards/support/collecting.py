"""Gathering what code far below comes across, without passing a list down to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Collector(Generic[Item]):
    """Each thread has its own collection. What is added while there is none is dropped."""

    def __init__(self, name: str) -> None:
        self._items: ContextVar[list[Item] | None] = ContextVar(name, default=None)

    def add(self, item: Item) -> None:
        if (items := self._items.get()) is not None:
            items.append(item)

    @contextmanager
    def collecting(self) -> Iterator[list[Item]]:
        items: list[Item] = []
        token = self._items.set(items)
        try:
            yield items
        finally:
            self._items.reset(token)
