"""Intervals for verdicts on the mean of bounded values. They take nothing on trust but the limits.

A `ConfidenceSequence` holds at all its looks at once, so a run may stop at any of them. It is the empirical Bernstein
sequence of Howard, Ramdas, McAuliffe and Sekhon (2021). For values in [0, 1] with mean m, each with a prediction p made
before it was drawn, exp(λ Σ(x - m) - ψ(λ) Σ(x - p)²) is a supermartingale for every λ in [0, 1), where
ψ(λ) = -log(1 - λ) - λ. So is its average over a fixed grid of λ, which by Ville's inequality ever reaches 2/α with a
chance of at most α/2. The same goes for the other side.
"""

import math
from collections.abc import Iterator
from fractions import Fraction

from simcards.stats.bounds import Sketch, lower_bound, upper_bound
from simcards.stats.estimates import NOTHING, Estimate, Limits, Moments

FIRST_LOOK = 128  # games
LARGEST_BET, BET_COUNT = 0.9, 16  # the grid of λ, in which each is half the one before
BISECTIONS = 50

_BETS = tuple(LARGEST_BET / 2**halvings for halvings in range(BET_COUNT))


def looks(numbers: range) -> Iterator[range]:
    """The games to play before each look: the count so far doubles each time."""
    done = 0
    while done < len(numbers):
        step = max(done, FIRST_LOOK)
        yield numbers[done : done + step]
        done += step


def _boundary(surprise: float, alpha: float) -> float:
    """The Σ(x - m) at which the average supermartingale reaches 2/α. `surprise` is Σ(x - p)²."""
    costs = {bet: (-math.log1p(-bet) - bet) * surprise for bet in _BETS}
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
        if not least <= most:
            raise ValueError(f"the limits {least} and {most} are reversed")
        self.least, self.most, self.alpha = least, most, alpha
        self.low, self.high = least, most
        self.seen = Moments()
        self.surprise = Fraction(0)
        self.prediction = Fraction(min(max(0.0, least), most))

    def add(self, batch: Moments) -> None:
        if not batch.count:
            return
        self.surprise += batch.squares - 2 * self.prediction * batch.total + batch.count * self.prediction**2
        self.seen += batch
        self.prediction = Fraction(self.seen.mean)
        width = self.most - self.least
        if width:
            radius = width * _boundary(float(self.surprise / Fraction(width) ** 2), self.alpha) / self.seen.count
            self._narrow(max(self.seen.mean - radius, self.least), min(self.seen.mean + radius, self.most))

    def _narrow(self, low: float, high: float) -> None:
        """To what all looks allow. If they allow nothing, one of the rare misses has happened: trust the latest."""
        if low <= self.high and high >= self.low:
            low, high = max(low, self.low), min(high, self.high)
        self.low, self.high = low, high

    @property
    def bounds(self) -> Estimate:
        return Estimate(self.seen.mean, self.low, self.high) if self.seen.count else NOTHING


def single_look(sample: Moments, limits: Limits, alpha: float) -> Estimate:
    """For a sample whose size was fixed beforehand. Unlike `Moments.estimate`, it makes no guess: without both limits
    it tells nothing new."""
    if not sample.count:
        return NOTHING
    least, most = limits
    if not 0 < most - least < math.inf:
        return Estimate(sample.mean, least, most)
    mean, width = sample.total / sample.count, Fraction(most) - Fraction(least)
    variance = sample.squares / sample.count - mean**2
    centred = Sketch(sample.count, 0.0, float(variance / width**2))  # in widths, so that no scale loses digits
    room = float((Fraction(least) - mean) / width), float((Fraction(most) - mean) / width)
    under, over = lower_bound(centred, room, alpha / 2), upper_bound(centred, room, alpha / 2)
    low, high = sample.mean + min(under, 0) * float(width), sample.mean + max(over, 0) * float(width)
    return Estimate(sample.mean, low, high).within(limits)
