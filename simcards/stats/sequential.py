"""A confidence sequence for the mean of bounded values: its intervals all hold at once, so a run may stop at any look.

It is the empirical Bernstein sequence of Howard, Ramdas, McAuliffe and Sekhon (2021). For values in [0, 1] with mean m,
each with a prediction p made before it was drawn, exp(λ Σ(x - m) - ψ(λ) Σ(x - p)²) is a supermartingale for every λ in
[0, 1), where ψ(λ) = -log(1 - λ) - λ. So is its average over a fixed grid of λ, which by Ville's inequality ever reaches
2/α with a chance of at most α/2. The same goes for the other side.
"""

import math
from collections.abc import Iterator
from fractions import Fraction

from simcards.stats.estimates import NOTHING, Estimate, Moments

FIRST_LOOK = 128
_BETS = tuple(0.9 / 2**halvings for halvings in range(16))


def looks(numbers: range) -> Iterator[range]:
    """The games to play before each look: the count so far doubles each time."""
    done = 0
    while done < len(numbers):
        step = max(done, FIRST_LOOK)
        yield numbers[done : done + step]
        done += step


def _boundary(surprise: float, alpha: float) -> float:
    """The Σ(x - m) at which the average supermartingale reaches 2/α."""
    costs = [(-math.log1p(-bet) - bet) * surprise for bet in _BETS]
    goal = 2 * len(_BETS) / alpha
    low, high = 0.0, min((math.log(goal) + cost) / bet for bet, cost in zip(_BETS, costs, strict=True))
    for _ in range(50):
        middle = (low + high) / 2
        wealth = sum(math.exp(bet * middle - cost) for bet, cost in zip(_BETS, costs, strict=True))
        low, high = (middle, high) if wealth < goal else (low, middle)
    return high


class ConfidenceSequence:
    def __init__(self, least: float, most: float, alpha: float) -> None:
        self.width, self.alpha = most - least, alpha
        self.seen, self.surprise = Moments(), 0.0
        self.prediction = Fraction(min(max(0.0, least), most))
        self.low, self.high = least, most

    def add(self, batch: Moments) -> None:
        if not batch.count:
            return
        self.surprise += float(batch.squares - 2 * self.prediction * batch.total + batch.count * self.prediction**2)
        self.seen += batch
        self.prediction = Fraction(self.seen.mean)
        if self.width:
            radius = self.width * _boundary(self.surprise / self.width**2, self.alpha) / self.seen.count
            low, high = self.seen.mean - radius, self.seen.mean + radius
            if low <= self.high and high >= self.low:  # otherwise one of the rare misses has happened; trust the later
                low, high = max(low, self.low), min(high, self.high)
            self.low, self.high = low, high

    @property
    def bounds(self) -> Estimate:
        return Estimate(self.seen.mean, self.low, self.high) if self.seen.count else NOTHING
