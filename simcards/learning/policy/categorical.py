"""Categorical features, each of which picks one row of a small table of embeddings."""

from simcards.compiler.frontend.intrinsics import not_negative
from simcards.model.bits import count, highest, position

Categorical = tuple[int, int]  # a feature's row, from 0, and the number of rows in its table
Features = tuple[Categorical, ...]

EXACT = 8  # `graded` tells all numbers below this apart
STEP_BITS = 1  # and then so many binary digits after the first


def joined(*features: Categorical) -> Categorical:
    """Crosses features: the result has a row for each combination."""
    index, size = 0, 1
    for value, values in features:
        index, size = index * values + value, size * values
    return index, size


def flag(condition: object) -> Categorical:
    return 1 if condition else 0, 2


def up_to(count: int, most: int) -> Categorical:
    """Clips a number that cannot be negative."""
    return min(not_negative(count), most), most + 1


def counted(members: int, most: int) -> Categorical:
    return up_to(count(members), most)


def between(number: int, low: int, high: int) -> Categorical:
    return min(max(number, low), high) - low, high - low + 1


def _grade(size: int) -> int:
    if size < EXACT:
        return size
    dropped = position(highest(size)) - STEP_BITS
    return EXACT - (position(EXACT) - STEP_BITS + 1 << STEP_BITS) + (dropped << STEP_BITS) + (size >> dropped)


def grades(low: int, high: int) -> tuple[int, ...]:
    """Gives the bucket, from 0, of each number from `low` to `high`."""
    signed = [_grade(number) if number >= 0 else -_grade(-number) for number in range(low, high + 1)]
    return tuple(grade - signed[0] for grade in signed)


def graded(number: int, low: int, high: int) -> Categorical:
    """Buckets a number on a log scale, so that small numbers are told apart and large ones only roughly."""
    table = grades(low, high)
    return table[min(max(number, low), high) - low], table[-1] + 1


def shared(features: list[Categorical]) -> Features:
    """Has some features of one size use one table. Tables lie one after another, so all but the last get no room."""
    return tuple([(row, size if place == len(features) - 1 else 0) for place, (row, size) in enumerate(features)])


def unary(number: int, most: int) -> Features:
    """Writes a number as flags that share a table. The sum of their embeddings is linear in the number, so what is
    learned of small numbers carries over to large ones."""
    return shared([flag(number > step) for step in range(most)])


def size_of(features: Features) -> int:
    return sum(size for _, size in features)
