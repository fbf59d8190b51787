"""Confidence bounds on a mean, and the quantiles that they need. docs/measures.md says what is guaranteed.

The bound of Gaffke (2005) gives random weights to the sample's values and to one extreme value, which stands for all
that the sample may have missed. We depart from it in working from sums, which do not tell the sample's shape. So we
take the shape that leans most towards that extreme: some values at the extreme, and all the others equal. For that
shape Gaffke's bound is that of Clopper and Pearson (1934).
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import NormalDist

Limits = tuple[float, float]  # the least and the most that a quantity could be; either may be infinite
UNLIMITED: Limits = (-math.inf, math.inf)

# The extreme is the limit, however steady the sample looks. Where a limit is unknown, the extreme is a guess.
UNSEEN_DEVIATIONS = 4  # it lies at least this many standard deviations from the mean
FEWEST_VARIED = 1.5  # no guess is made from a sample that is worth fewer values
FEWEST_EQUAL = 5  # nor from fewer than this, if all are equal


@dataclass(frozen=True)
class SampleSummary:
    """All that a bound needs to know about a sample."""

    size: float  # how many independent values it is worth
    mean: float
    variance: float  # the mean squared distance from the mean
    farthest: float = 0.0  # the distance of the farthest value from the mean, or 0 if that is not known
    unit: float = 1.0  # the size of one step in the values; it is used only if they never varied


def lower_bound(sample: SampleSummary, limits: Limits, tail: float) -> float:
    """Returns a value that exceeds the true mean in at most the share `tail` of samples."""
    return 0.0 - upper_bound(replace(sample, mean=-sample.mean), (-limits[1], -limits[0]), tail)


def upper_bound(sample: SampleSummary, limits: Limits, tail: float) -> float:
    """Returns a value that the true mean exceeds in at most the share `tail` of samples."""
    least, most = limits
    reach = math.inf if math.isfinite(most - least) else _guessed_reach(sample, least)
    if sample.mean + reach >= most:
        return _bound_below(most, sample, tail)
    ordinary = sample.mean + student(sample.size - 1, 2 * tail) * math.sqrt(sample.variance / (sample.size - 1))
    return min(max(ordinary, _bound_below(sample.mean + reach, sample, tail)), most)


def _guessed_reach(sample: SampleSummary, least: float) -> float:
    """Guesses how far above the mean the extreme lies, where a limit is unknown. Infinity stands for the limit."""
    if sample.size < (FEWEST_VARIED if sample.variance else FEWEST_EQUAL):
        return math.inf
    if not sample.variance:
        return max(abs(sample.mean), sample.unit)
    # If most values are the least possible, as with a rare count, this is how far up the others must be.
    rare_value = sample.variance / (sample.mean - least) if sample.mean > least else 0.0
    return max(UNSEEN_DEVIATIONS * math.sqrt(sample.variance), sample.farthest, rare_value)


def _bound_below(extreme: float, sample: SampleSummary, tail: float) -> float:
    """Returns the Clopper-Pearson bound of a sample with this mean and variance, of `extreme` and one other value."""
    room = extreme - sample.mean
    if not 0 < room < math.inf:
        return extreme
    drop = sample.variance / room  # from the mean down to the values that are not at the extreme
    at_extreme, others = sample.size * drop / (drop + room), sample.size * room / (drop + room)
    log_odds = beta_log_odds(tail, others, at_extreme + 1)
    return (sample.mean - drop) * logistic(log_odds) + extreme * logistic(-log_odds)


# Quantiles of the beta and t distributions. SciPy has both, but importing it takes longer than a whole `simulate`.

NEARLY_NORMAL = 1000  # when both shapes are larger, a closed formula is good to a thousandth of the spread
HUGE_SHAPE = 1e7  # past this a shape only rescales the odds, and `lgamma` would lose the digits that matter
LAST_STEP = 1e-4  # in standard deviations; Newton's method leaves an error of about its square
FRACTION_PRECISION = 1e-12
MOST_STEPS = 1000


def logistic(log_odds: float) -> float:
    """Converts log odds to a chance."""
    return math.exp(_log_logistic(log_odds))


def _log_logistic(log_odds: float) -> float:
    return min(log_odds, 0.0) - math.log1p(math.exp(-abs(log_odds)))


@lru_cache(maxsize=4096)
def beta_log_odds(tail: float, a: float, b: float) -> float:
    """Returns the quantile `tail` of Beta(a, b) as log odds, which keep their digits both near 0 and near 1."""
    if min(a, b) > NEARLY_NORMAL:
        return _nearly_normal(tail, a, b)
    if max(a, b) > HUGE_SHAPE:
        held_a, held_b = min(a, HUGE_SHAPE), min(b, HUGE_SHAPE)
        return beta_log_odds(tail, held_a, held_b) + math.log(a / held_a) - math.log(b / held_b)

    # The log of the distribution function is concave in the log odds, so Newton's method converges from anywhere.
    log_odds = _nearly_normal(tail, a, b) if min(a, b) >= 1 else math.log(a / b)
    spread = math.sqrt(1 / a + 1 / b)
    for _ in range(MOST_STEPS):
        log_chance, slope = _log_chance_below(log_odds, a, b)
        step = (math.log(tail) - log_chance) / slope
        log_odds += step
        if abs(step) <= LAST_STEP * spread:
            break
    return log_odds


def _nearly_normal(tail: float, a: float, b: float) -> float:
    """Approximates `beta_log_odds` by formula 26.5.22 of Abramowitz and Stegun (1964)."""
    z = -NormalDist().inv_cdf(tail)
    over_a, over_b = 1 / (2 * a - 1), 1 / (2 * b - 1)
    harmonic, curve = 2 / (over_a + over_b), (z * z - 3) / 6
    skew = (over_b - over_a) * (curve + 5 / 6 - 2 / (3 * harmonic))
    return math.log(a / b) - 2 * (z * math.sqrt(harmonic + curve) / harmonic - skew)


def _log_chance_below(log_odds: float, a: float, b: float) -> tuple[float, float]:
    """Returns the log of the distribution function of Beta(a, b), and its slope in the log odds."""
    x = logistic(log_odds)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    log_density = a * _log_logistic(log_odds) + b * _log_logistic(-log_odds) - log_beta
    if x < (a + 1) / (a + b + 2):
        log_chance = log_density + math.log(_continued_fraction(x, a, b) / a)
    else:
        log_chance = math.log1p(-math.exp(log_density) * _continued_fraction(logistic(-log_odds), b, a) / b)
    return log_chance, math.exp(log_density - log_chance)


def _continued_fraction(x: float, a: float, b: float) -> float:
    """Evaluates the incomplete beta function's fraction (Abramowitz and Stegun, 26.5.8) by Lentz's method (1976)."""
    upper, lower = 1.0, 1 / (1 - (a + b) * x / (a + 1))
    value = lower
    for m in range(1, MOST_STEPS):
        even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        for term in (even, odd):
            upper, lower = 1 + term / upper, 1 / (1 + term * lower)
            value *= upper * lower
        if abs(upper * lower - 1) < FRACTION_PRECISION:
            break
    return value


def student(freedom: float, alpha: float) -> float:
    """Returns the size that Student's t exceeds with the chance `alpha`."""
    return math.sqrt(freedom) * math.exp(-beta_log_odds(alpha, freedom / 2, 0.5) / 2)
