"""Intervals for verdicts on the mean of bounded values. They take nothing on trust but the limits.

A `ConfidenceSequence` holds at all its looks at once, so a run may stop at any of them. It is the empirical Bernstein
sequence of Howard, Ramdas, McAuliffe and Sekhon (2021). For values in [0, 1] with mean m, each with a prediction p made
before it was drawn, exp(λ Σ(x - m) - ψ(λ) Σ(x - p)²) is a supermartingale for every λ in [0, 1), where
ψ(λ) = -log(1 - λ) - λ. So is its average over a fixed grid of λ, which by Ville's inequality ever reaches 2/α with a
chance of at most α/2. The same goes for the other side.

We depart from the original in mixing over that grid, and in making one prediction for a whole batch.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from simcards.stats.estimates import NOTHING, UNLIMITED, Estimate, Limits, Moments, are_finite

FIRST_LOOK = 128  # games
LARGEST_BET, BET_COUNT = 0.9, 16  # the grid of λ, in which each is half the one before
BISECTIONS = 50

_BETS = tuple(LARGEST_BET / 2**halvings for halvings in range(BET_COUNT))


def looks(numbers: range) -> Iterator[range]:
    """Yields the games to play before each look. The count so far doubles each time."""
    done = 0
    while done < len(numbers):
        step = max(done, FIRST_LOOK)
        yield numbers[done : done + step]
        done += step


def _boundary(squared_error: float, alpha: float) -> float:
    """Finds the Σ(x - m) at which the average supermartingale reaches 2/α. `squared_error` is Σ(x - p)²."""
    costs = {bet: (-math.log1p(-bet) - bet) * squared_error for bet in _BETS}
    goal = 2 * BET_COUNT / alpha
    low, high = 0.0, min((math.log(goal) + cost) / bet for bet, cost in costs.items())
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        wealth = sum(math.exp(bet * middle - cost) for bet, cost in costs.items())
        low, high = (middle, high) if wealth < goal else (low, middle)
    return high


class ConfidenceSequence:
    """`low` to `high` holds the mean of values from `least` to `most`, after every batch, with a chance of 1 - α."""

    def __init__(self, least: float, most: float, alpha: float) -> None:
        self.least, self.most, self.alpha = least, most, alpha
        self.low, self.high = least, most
        self.seen = Moments()
        self.squared_error = Fraction(0)
        self.prediction = Fraction(min(max(0.0, least), most))

    def add(self, batch: Moments) -> None:
        if not batch.count:
            return
        self.squared_error += batch.squares - 2 * self.prediction * batch.total + batch.count * self.prediction**2
        self.seen += batch
        self.prediction = Fraction(self.seen.mean)
        width = self.most - self.least
        if width:
            radius = width * _boundary(float(self.squared_error / Fraction(width) ** 2), self.alpha) / self.seen.count
            self._narrow(max(self.seen.mean - radius, self.least), min(self.seen.mean + radius, self.most))

    def _narrow(self, low: float, high: float) -> None:
        """Intersects the intervals of all looks. If a rare miss leaves nothing, the latest is kept."""
        if low <= self.high and high >= self.low:
            low, high = max(low, self.low), min(high, self.high)
        self.low, self.high = low, high

    @property
    def bounds(self) -> Estimate:
        return Estimate(self.seen.mean, self.low, self.high) if self.seen.count else NOTHING


def single_look(sample: Moments, limits: Limits, alpha: float) -> Estimate:
    """Returns Gaffke's interval for a sample whose size was fixed beforehand.

    Unlike `Moments.estimate`, it makes no guess: without both limits it tells nothing new.
    """
    if sample.count and not are_finite(limits):
        return Estimate(sample.mean, *limits)
    return replace(sample, limits=limits).estimate(alpha)


# Where a limit is not known, these functions make a wary guess from the sample. The rules are our own.

LONE_VALUE_REACH = 100  # spreads; how far to look beyond a sample whose variance all comes from one value
STILL_REACH = 100  # how far to look, at least, beyond whole numbers that never varied
ZEROS_REACH = 1000  # and beyond nothing but zeros, which is how a rare prize looks until it is won
FEWEST_ZEROS = 10_000  # fewer than this tell nothing


def overlap(first: Limits, second: Limits) -> Limits:
    """Returns what both limits allow, or the first if they have nothing in common."""
    low, high = max(first[0], second[0]), min(first[1], second[1])
    return (low, high) if low <= high else first


def limits_contain(limits: Limits, sample: Moments) -> bool:
    return limits[0] <= sample.least and sample.most <= limits[1]


def _reach_beyond(sample: Moments) -> float:
    """Guesses how far a value may lie beyond those of a sample that varies.

    That is its spread, and far more if a few values make most of its variance, since so thin a tail has hardly been
    seen.
    """
    mean = sample.total / sample.count
    farthest = max(Fraction(sample.most) - mean, mean - Fraction(sample.least))
    share_of_variance = min(float(farthest**2 / (sample.squares - mean * sample.total)), 1.0)
    return (sample.most - sample.least) * (1 + LONE_VALUE_REACH * share_of_variance**2)


def _with_reach(known: Limits, sample: Moments, reach: float) -> Limits:
    """Keeps the ends that are known and that the sample bears out, and puts the others `reach` beyond the sample."""
    low, high = known if limits_contain(known, sample) else UNLIMITED
    return low if math.isfinite(low) else sample.least - reach, high if math.isfinite(high) else sample.most + reach


def guess_missing_limits(known: Limits, sample: Moments) -> Limits:
    """Guesses each end that is unknown, unless the values never varied."""
    return _with_reach(known, sample, _reach_beyond(sample) if sample.least < sample.most else math.inf)


def has_unknown_scale(sample: Moments) -> bool:
    """Tells whether a column of whole numbers gives no hint of its scale."""
    return sample.least == sample.most == 0 and sample.count < FEWEST_ZEROS


def presumed(sample: Moments, known: Limits) -> Limits:
    """Guesses the unknown ends for whole numbers, such as points, which have a scale even if they never vary."""
    if sample.least < sample.most:
        return guess_missing_limits(known, sample)
    if sample.most:
        return _with_reach(known, sample, max(abs(sample.most), STILL_REACH))
    return _with_reach(known, sample, math.inf if has_unknown_scale(sample) else ZEROS_REACH)
