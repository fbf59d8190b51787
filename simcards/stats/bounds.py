"""How far the true mean could lie from a sample's. docs/intervals.md says what is guaranteed.

Gaffke's bound gives random weights to the sample's values and to one extreme value, which stands for all that the
sample may have missed. Sums do not tell the sample's shape, so we take the one that leans most towards that extreme:
some values at the extreme, and all the others equal. For that shape Gaffke's bound is Clopper and Pearson's.
"""

import math
from dataclasses import dataclass, replace

from simcards.stats.quantiles import beta_log_odds, logistic, student

Limits = tuple[float, float]  # the least and the most that a quantity could be; either may be infinite
UNLIMITED: Limits = (-math.inf, math.inf)

# The extreme is the limit, however steady the sample looks. Where a limit is unknown, the extreme is a guess.
UNSEEN_DEVIATIONS = 4  # it lies at least this many standard deviations from the mean
FEWEST_VARIED = 1.5  # no guess is made from a sample that is worth fewer values
FEWEST_EQUAL = 5  # nor from fewer than this, if all are equal


@dataclass(frozen=True)
class Sketch:
    """What a bound needs to know about a sample."""

    size: float  # how many independent values it is worth
    mean: float
    variance: float  # the mean squared distance from the mean
    farthest: float = 0.0  # the distance of the farthest value from the mean, or 0 if that is not known


def lower_bound(sample: Sketch, limits: Limits, tail: float) -> float:
    """A value that exceeds the true mean in at most the share `tail` of samples."""
    return 0.0 - upper_bound(replace(sample, mean=-sample.mean), (-limits[1], -limits[0]), tail)


def upper_bound(sample: Sketch, limits: Limits, tail: float) -> float:
    """A value that the true mean exceeds in at most the share `tail` of samples."""
    least, most = limits
    reach = math.inf if math.isfinite(most - least) else _guessed_reach(sample, least)
    if sample.mean + reach >= most:
        return _bound_below(most, sample, tail)
    ordinary = sample.mean + student(sample.size - 1, 2 * tail) * math.sqrt(sample.variance / (sample.size - 1))
    return min(max(ordinary, _bound_below(sample.mean + reach, sample, tail)), most)


def _guessed_reach(sample: Sketch, least: float) -> float:
    """How far above the mean to put the extreme, where a limit is unknown. Infinity stands for the limit."""
    if sample.size < (FEWEST_VARIED if sample.variance else FEWEST_EQUAL):
        return math.inf
    if not sample.variance:
        return max(abs(sample.mean), 1.0)
    # If most values are the least possible, as with a rare count, this is how far up the others must be.
    rare_value = sample.variance / (sample.mean - least) if sample.mean > least else 0.0
    return max(UNSEEN_DEVIATIONS * math.sqrt(sample.variance), sample.farthest, rare_value)


def _bound_below(extreme: float, sample: Sketch, tail: float) -> float:
    room = extreme - sample.mean
    if not 0 < room < math.inf:
        return extreme
    drop = sample.variance / room  # from the mean down to the values that are not at the extreme
    at_extreme, others = sample.size * drop / (drop + room), sample.size * room / (drop + room)
    log_odds = beta_log_odds(tail, others, at_extreme + 1)
    return (sample.mean - drop) * logistic(log_odds) + extreme * logistic(-log_odds)
