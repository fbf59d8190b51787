"""Quantiles of the beta and t distributions.

SciPy has both, but importing it takes longer than a whole `simulate`. The tests compare these with SciPy's.
"""

import math
from functools import lru_cache
from statistics import NormalDist

NEARLY_NORMAL = 1000  # when both shapes are larger, a closed formula is good to a thousandth of the spread
HUGE_SHAPE = 1e7  # past this a shape only rescales the odds, and `lgamma` would lose the digits that matter
LAST_STEP = 1e-4  # in standard deviations; Newton's method leaves an error of about its square
FRACTION_PRECISION = 1e-12
MOST_STEPS = 1000


def logistic(log_odds: float) -> float:
    """The chance that has these log odds."""
    return math.exp(_log_logistic(log_odds))


def _log_logistic(log_odds: float) -> float:
    return min(log_odds, 0.0) - math.log1p(math.exp(-abs(log_odds)))


@lru_cache(maxsize=4096)
def beta_log_odds(tail: float, a: float, b: float) -> float:
    """The log odds of the point below which Beta(a, b) has the chance `tail`.

    Log odds keep their digits both near 0 and near 1.
    """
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
    """Formula 26.5.22 of Abramowitz and Stegun."""
    z = -NormalDist().inv_cdf(tail)
    over_a, over_b = 1 / (2 * a - 1), 1 / (2 * b - 1)
    harmonic, curve = 2 / (over_a + over_b), (z * z - 3) / 6
    skew = (over_b - over_a) * (curve + 5 / 6 - 2 / (3 * harmonic))
    return math.log(a / b) - 2 * (z * math.sqrt(harmonic + curve) / harmonic - skew)


def _log_chance_below(log_odds: float, a: float, b: float) -> tuple[float, float]:
    """The log of the distribution function of Beta(a, b), and its slope in the log odds."""
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    log_density = a * _log_logistic(log_odds) + b * _log_logistic(-log_odds) - log_beta
    if logistic(log_odds) < (a + 1) / (a + b + 2):
        log_chance = log_density + math.log(_continued_fraction(logistic(log_odds), a, b) / a)
    else:
        log_chance = math.log1p(-math.exp(log_density) * _continued_fraction(logistic(-log_odds), b, a) / b)
    return log_chance, math.exp(log_density - log_chance)


def _continued_fraction(x: float, a: float, b: float) -> float:
    """That of the incomplete beta function (Abramowitz and Stegun, 26.5.8), by Lentz's method."""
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
    """The size that Student's t exceeds with the chance `alpha`."""
    return math.sqrt(freedom) * math.exp(-beta_log_odds(alpha, freedom / 2, 0.5) / 2)
