"""What a game's own measures come to. A game does not declare their limits, so they are worked out here."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from simcards.model.columns import MATCH_MEASURES
from simcards.model.measures import Measure
from simcards.stats.estimates import SHARE, UNLIMITED, Estimate, Limits, ratio

COUNT: Limits = (0.0, math.inf)
FROM_ONE: Limits = (1.0, math.inf)
GAMES_FOR_A_CONSTANT = 1000
MATCH_LIMITS = {"deals": FROM_ONE, "decided_at": FROM_ONE, "lead_changes": COUNT}


@dataclass(frozen=True)
class Fact:
    """What one of the game's own measures came to."""

    measure: Measure
    estimate: Estimate
    never_varied: bool  # every game gave the same figure
    games: int  # how many games the figure rests on

    @property
    def is_fixed(self) -> bool:
        """Whether the rules must be what kept it constant. A figure of 0 may only be that of something rare."""
        return self.never_varied and self.games >= GAMES_FOR_A_CONSTANT and self.estimate.mean != 0


class MeasureSums(NamedTuple):
    """Sums over games of what each adds above and below the line."""

    top: int
    bottom: int
    top_squares: int
    products: int
    bottom_squares: int

    @property
    def never_varied(self) -> bool:
        """Whether every top was the same multiple of its bottom."""
        return self.top_squares * self.bottom_squares == self.products**2

    @property
    def games(self) -> int:
        """How many added something below the line. If they added unequally, it is fewer."""
        return self.bottom**2 // self.bottom_squares if self.bottom_squares else 0

    @property
    def fit_a_count(self) -> bool:
        """Whether no top need have been negative."""
        return self.bottom > 0 and self.top >= 0 and self.top_squares <= self.top**2

    @property
    def fit_a_share(self) -> bool:
        """Whether each top could have been between 0 and its bottom."""
        return self.fit_a_count and self.top <= self.bottom and self.top_squares <= self.products


def _in_points(measure: Measure) -> bool:
    return measure.of == "scores" or measure.unit == "points"


def _known_limits(measure: Measure, sums: MeasureSums, score_limits: Limits) -> Limits:
    if measure.percent and sums.fit_a_share:
        return SHARE
    if measure in MATCH_MEASURES:
        return MATCH_LIMITS.get(measure.of, UNLIMITED)
    if _in_points(measure) and not measure.per:
        return score_limits
    return UNLIMITED


def fact(measure: Measure, count: int, sums: MeasureSums, score_limits: Limits) -> Fact:
    """`score_limits` are those of one seat's score in one of the `count` games."""
    limits = _known_limits(measure, sums, score_limits)
    estimate = ratio(count, *sums, limits=limits)
    may_be_negative = not sums.fit_a_count or (_in_points(measure) and score_limits[0] < 0)
    if limits != UNLIMITED or may_be_negative:
        return Fact(measure, estimate, sums.never_varied, sums.games)
    # It is very likely a count. That may cut the interval off at 0, but is not sure enough to lift it above 0.
    as_count = ratio(count, *sums, limits=COUNT)
    return Fact(measure, replace(as_count, low=max(estimate.low, 0.0)), sums.never_varied, sums.games)
