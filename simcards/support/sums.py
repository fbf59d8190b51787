"""Adds up what the chunks of a run have summed."""

from collections.abc import Iterable, Mapping
from typing import Any, Self, TypeVar

Key = TypeVar("Key")
Sum = TypeVar("Sum")


def add_up(parts: Iterable[Mapping[Key, Sum]]) -> dict[Key, Sum]:
    """Adds dictionaries of moments, or of other sums, key by key."""
    total: dict[Key, Sum] = {}
    for part in parts:
        for key, value in part.items():
            total[key] = added(total[key], value) if key in total else value
    return total


def added(ours: Any, theirs: Any) -> Any:
    """Adds two sums. Dictionaries of them are added key by key, and lists or tuples item by item."""
    if type(ours) is dict:  # a Counter adds itself
        return add_up([ours, theirs])
    return type(ours)(map(added, ours, theirs)) if isinstance(ours, list | tuple) else ours + theirs


class Additive:
    """The base of a dataclass of sums, which adds up field by field."""

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(added, vars(self).values(), vars(other).values()))
