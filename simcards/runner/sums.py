"""Exact sums over games, in Python's integers, which cannot overflow."""

from dataclasses import dataclass

Totals = tuple[tuple[int, ...], ...]


@dataclass(frozen=True, order=True)
class OddScore:
    """A score outside the game's `score_range`."""

    number: int  # of the deal or match
    seat: int
    score: int


def _added(ours: Totals, theirs: Totals) -> Totals:
    return tuple(
        tuple(one + other for one, other in zip(mine, yours, strict=True))
        for mine, yours in zip(ours, theirs, strict=True)
    )


@dataclass(frozen=True)
class Sums:
    count: int
    moves: int
    seats: Totals  # for each: its score, the square of that, its share of the win out of WHOLE_WIN, and its square
    measures: Totals  # for each: top, bottom, top², top × bottom, bottom²
    out_of_range: OddScore | None = None  # the first, if there is any

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(
            self.count + other.count,
            self.moves + other.moves,
            _added(self.seats, other.seats),
            _added(self.measures, other.measures),
            min(filter(None, (self.out_of_range, other.out_of_range)), default=None),
        )
