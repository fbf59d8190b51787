"""A *feature* is a small table, and a position picks one *cell* of it. These rules work out which.

Stored policies depend on the numbering here and in the modules of features. To change it, add a version of the format.
"""

from simcards.compiler.unsafe import not_negative
from simcards.model.bits import highest, position

Part = tuple[int, int]  # a number from 0, and how many it can be. A feature is made of these, and is one itself.

EXACT = 8  # `graded` tells all numbers below this apart
STEP_BITS = 1  # and then so many binary digits after the first


def joined(*parts: Part) -> Part:
    """The feature with a cell for each combination."""
    index, size = 0, 1
    for value, values in parts:
        index, size = index * values + value, size * values
    return index, size


def flag(condition: object) -> Part:
    return 1 if condition else 0, 2


def up_to(count: int, most: int) -> Part:
    """For a number that cannot be negative."""
    return min(not_negative(count), most), most + 1


def between(number: int, low: int, high: int) -> Part:
    return min(max(number, low), high) - low, high - low + 1


def _grade(size: int) -> int:
    if size < EXACT:
        return size
    dropped = position(highest(size)) - STEP_BITS
    return EXACT - (position(EXACT) - STEP_BITS + 1 << STEP_BITS) + (dropped << STEP_BITS) + (size >> dropped)


def grades(low: int, high: int) -> tuple[int, ...]:
    """For each number from `low` to `high`, its grade, from 0."""
    signed = [_grade(number) if number >= 0 else -_grade(-number) for number in range(low, high + 1)]
    return tuple(grade - signed[0] for grade in signed)


def graded(number: int, low: int, high: int) -> Part:
    """Small numbers are told apart, and large ones only roughly."""
    table = grades(low, high)
    return table[min(max(number, low), high) - low], table[-1] + 1


def size_of(features: tuple[Part, ...]) -> int:
    return sum(size for _, size in features)


def numbered(features: tuple[Part, ...], first: int) -> tuple[int, ...]:
    """The cells that features pick, if their tables lie one after another from cell `first`."""
    cells: tuple[int, ...] = ()
    for index, size in features:
        cells += (first + index,)
        first += size
    return cells
