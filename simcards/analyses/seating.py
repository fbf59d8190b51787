"""Seats and sides: their results, and phrases for them. A seat without a partner is a side of its own."""

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import add

from simcards.catalog.description import Side
from simcards.present import text
from simcards.runner.runner import Sums
from simcards.support.arrays import Int64s
from simcards.support.json_types import JsonObject


def common_size(sides: Iterable[Side]) -> int:
    """Returns a factor that makes the mean over the seats of any of these sides a whole number."""
    return math.lcm(*map(len, sides))


def mean_over(seats: Side, by_seat: Int64s, factor: int) -> Int64s:
    """Returns the seats' mean in each game, times `factor`. `by_seat` has a row for each seat."""
    total: Int64s = reduce(add, (by_seat[seat] for seat in seats))
    return total * (factor // len(seats))


def competitors(sides: Iterable[Side], *runs: Sums) -> tuple[Side, ...]:
    """Says whose results to compare: each side, or else each of its seats if they scored differently in any run."""
    found: list[Side] = []
    for side in sides:
        fared_alike = all(run.seats[seat] == run.seats[side[0]] for run in runs for seat in side)
        found += [side] if fared_alike else [(seat,) for seat in side]
    return tuple(found)


def seats(side: Sequence[int]) -> str:
    """Writes like "seat 1" or "seats 0 and 2"."""
    return f"{'seat' if len(side) == 1 else 'seats'} {text.listing([str(seat) for seat in side])}"


def has_partners(sides: Iterable[Side]) -> bool:
    return any(len(side) > 1 for side in sides)


def noun(sides: Iterable[Side]) -> str:
    """Names what is being compared."""
    return "side" if has_partners(sides) else "seat"


def sides_line(sides: Sequence[Side]) -> str:
    """Names the sides in a line, which is empty if no seat has a partner."""
    if not has_partners(sides):
        return ""
    return f"Sides: {' against '.join(map(seats, sides))}." if len(sides) > 1 else "All play on one side."


def sides_json(sides: Sequence[Side]) -> JsonObject:
    """Lists the sides, unless no seat has a partner."""
    return {"sides": [list(side) for side in sides]} if has_partners(sides) else {}


def with_sides(heading: str, sides: Sequence[Side]) -> str:
    return f"{heading}\n{sides_line(sides)}".rstrip()
