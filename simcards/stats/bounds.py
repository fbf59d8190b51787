"""How far the true mean could lie from a sample's. docs/intervals.md says what is guaranteed.

Gaffke's bound gives the sample's values random weights, along with one more value at the limit, which stands for all
that the sample may have missed. Sums do not tell the sample's shape, so we take the one that leans most towards the
limit: some values at the limit, and all the others equal. For that shape Gaffke's bound is Clopper and Pearson's.
"""

import math
from dataclasses import dataclass

from simcards.stats.quantiles import beta_log_odds, logistic, student

Limits = tuple[float, float]  # the least and the most that a quantity could be; either may be infinite
UNLIMITED: Limits = (-math.inf, math.inf)

UNSEEN_DEVIATIONS = 4  # with no limit, an unseen value is taken to lie at least this many deviations from the mean
FEWEST_FOR_SPREAD = 1.5  # a sample that is worth fewer values than this tells nothing of their spread


@dataclass(frozen=True)
class Sketch:
    """What a bound needs to know about a sample."""

    size: float  # how many independent values it is worth
    mean: float
    variance: float  # the mean squared distance from the mean
    farthest: float = 0.0  # the distance from the mean of the farthest value, as far as that is known


def lower_bound(sample: Sketch, limits: Limits, tail: float) -> float:
    """A value that exceeds the true mean in at most the share `tail` of samples."""
    mirrored = Sketch(sample.size, -sample.mean, sample.variance, sample.farthest)
    return 0.0 - upper_bound(mirrored, (-limits[1], -limits[0]), tail)


def upper_bound(sample: Sketch, limits: Limits, tail: float) -> float:
    """A value that the true mean exceeds in at most the share `tail` of samples."""
    least, most = limits
    if math.isfinite(most):
        return _bound_below(most, sample, tail)
    if sample.size < FEWEST_FOR_SPREAD:
        return math.inf
    ordinary = sample.mean + student(sample.size - 1, 2 * tail) * math.sqrt(sample.variance / (sample.size - 1))
    return max(ordinary, _bound_below(sample.mean + _likely_reach(sample, least), sample, tail))


def _bound_below(most: float, sample: Sketch, tail: float) -> float:
    room = most - sample.mean
    if room <= 0:
        return most
    drop = sample.variance / room  # from the mean down to the values that are not at the limit
    at_limit, others = sample.size * drop / (drop + room), sample.size * room / (drop + room)
    log_odds = beta_log_odds(tail, others, at_limit + 1)
    bound = (sample.mean - drop) * logistic(log_odds) + most * logistic(-log_odds)
    return min(max(bound, sample.mean), most)


def _likely_reach(sample: Sketch, least: float) -> float:
    """A guess at how far above the mean an unseen value lies, where nothing limits it."""
    if not sample.variance:
        return max(abs(sample.mean), 1.0)
    # If most values are the least possible, as with a rare count, this is how far up the others must be.
    rare_value = sample.variance / (sample.mean - least) if sample.mean > least else 0.0
    return max(UNSEEN_DEVIATIONS * math.sqrt(sample.variance), sample.farthest, rare_value)
