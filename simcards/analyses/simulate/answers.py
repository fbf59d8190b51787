"""What the games of a run answer to `--where`, `--by` and `--mean`, as plain data."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from simcards.analyses.simulate.precision import Precision
from simcards.analyses.simulate.simulation import Simulation
from simcards.catalog.description import Description
from simcards.stats.estimates import Moments
from simcards.support.arrays import Int64s

Cell = bool | int | float | str | None  # a value of `--by`
Part = TypeVar("Part")
ScoreCounts = tuple[Counter[int], ...]  # for each seat, how often it had each score


@dataclass(frozen=True)
class Group:
    value: Cell
    games: Simulation
    means: dict[str, Moments]  # by the text of each expression


@dataclass(frozen=True)
class Answers:
    about: Description
    played: int  # games, whether `where` keeps them or not
    whole: Simulation | None  # None if no game is kept
    where: str | None = None
    by: str | None = None
    groups: tuple[Group, ...] = ()  # in the order of their values; none without `by`
    means: dict[str, Moments] = field(default_factory=dict)
    scores: ScoreCounts = ()  # none if they were not counted
    precision: Precision | None = None

    @property
    def count(self) -> int:
        return self.whole.count if self.whole else 0


def in_order_of_value(groups: dict[Cell, Part]) -> list[tuple[Cell, Part]]:
    """The group without a value comes last."""
    return sorted(groups.items(), key=lambda group: (group[0] is None, group[0]))


def score_counts(scores: Int64s) -> ScoreCounts:
    """`scores` has a row for each seat."""
    distinct = (np.unique(own, return_counts=True) for own in scores)
    return tuple(Counter(dict(zip(values.tolist(), counts.tolist(), strict=True))) for values, counts in distinct)


def added_counts(ours: ScoreCounts, theirs: ScoreCounts) -> ScoreCounts:
    return tuple(one + other for one, other in zip(ours, theirs, strict=True)) if ours and theirs else ours or theirs
