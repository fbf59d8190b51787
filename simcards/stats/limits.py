"""Working with limits, and guessing them warily where none are known."""

import math
from fractions import Fraction

from simcards.stats.estimates import UNLIMITED, Limits, Moments

LONE_VALUE_REACH = 100  # spreads; how far to look beyond a sample whose variance all comes from one value
STILL_REACH = 100  # how far to look, at least, beyond whole numbers that never varied
ZEROS_REACH = 1000  # and beyond nothing but zeros, which is how a rare prize looks until it is won
FEWEST_ZEROS = 10_000  # fewer than this tell nothing


def are_finite(limits: Limits) -> bool:
    return math.isfinite(limits[1] - limits[0])


def difference(first: Limits, second: Limits) -> Limits:
    return first[0] - second[1], first[1] - second[0]


def overlap(first: Limits, second: Limits) -> Limits:
    """What both allow, or the first if they have nothing in common."""
    low, high = max(first[0], second[0]), min(first[1], second[1])
    return (low, high) if low <= high else first


def hold_for(limits: Limits, sample: Moments) -> bool:
    return limits[0] <= sample.least and sample.most <= limits[1]


def _reach_beyond(sample: Moments) -> float:
    """How far a value may lie beyond those of a sample that varies: by its spread, and by far more if a few values
    make most of its variance, since a tail that thin has hardly been seen."""
    mean = sample.total / sample.count
    farthest = max(Fraction(sample.most) - mean, mean - Fraction(sample.least))
    share_of_variance = min(float(farthest**2 / (sample.squares - mean * sample.total)), 1.0)
    return (sample.most - sample.least) * (1 + LONE_VALUE_REACH * share_of_variance**2)


def _with_reach(known: Limits, sample: Moments, reach: float) -> Limits:
    """The ends that are known and that the sample bears out, and for the others `reach` beyond the sample."""
    low, high = known if hold_for(known, sample) else UNLIMITED
    return low if math.isfinite(low) else sample.least - reach, high if math.isfinite(high) else sample.most + reach


def filled_in(known: Limits, sample: Moments) -> Limits:
    """With a guess for each end that is unknown, unless the values never varied."""
    return _with_reach(known, sample, _reach_beyond(sample) if sample.least < sample.most else math.inf)


def tells_nothing(sample: Moments) -> bool:
    """Whether a column of whole numbers gives no hint of its scale."""
    return sample.least == sample.most == 0 and sample.count < FEWEST_ZEROS


def presumed(sample: Moments, known: Limits) -> Limits:
    """The same for a column of whole numbers, such as points or counts, which have a scale even if they never vary."""
    if sample.least < sample.most:
        return filled_in(known, sample)
    if sample.most:
        return _with_reach(known, sample, max(abs(sample.most), STILL_REACH))
    return _with_reach(known, sample, math.inf if tells_nothing(sample) else ZEROS_REACH)
