"""Results by side. A seat without a partner is a side of its own."""

import math
from collections.abc import Iterable

from simcards.catalog.description import Side
from simcards.runner.sums import Sums
from simcards.support.arrays import Int64s


def common_size(sides: Iterable[Side]) -> int:
    """A factor that makes the mean over the seats of any of these a whole number."""
    return math.lcm(*map(len, sides))


def mean_over(seats: Side, by_seat: Int64s, factor: int) -> Int64s:
    """In each game, times `factor`. `by_seat` has a row for each seat and a column for each game."""
    total: Int64s = by_seat[list(seats)].sum(axis=0)
    return total * (factor // len(seats))


def competitors(sides: Iterable[Side], *runs: Sums) -> tuple[Side, ...]:
    """Whose results are to be compared: each side, or else each of its seats if they scored differently in any run."""
    found: list[Side] = []
    for side in sides:
        fared_alike = all(run.seats[seat] == run.seats[side[0]] for run in runs for seat in side)
        found += [side] if fared_alike else [(seat,) for seat in side]
    return tuple(found)
