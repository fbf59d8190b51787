"""How many deals it takes to tell the better player from the worse."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from simcards.analyses.balance.spread import Floats
from simcards.stats.estimates import ALPHA, Estimate
from simcards.support.arrays import Int64s

THREE_IN_FOUR = 0.75
EXACT_UP_TO = 32  # deals; beyond, a sum of leads is taken to be normal
MOST_STEPS = 2048  # a lead is counted in steps, which are made coarser if the largest would have more
RESAMPLES = 200
TAIL = round((RESAMPLES + 1) * ALPHA / 2)  # the resample that ends the interval, counted from either side
GUESSED_REACH = 3  # where leads have no known limit, an unseen one is so many times the largest seen
ROUNDING = 1e-9

_NORMAL_FACTOR = NormalDist().inv_cdf(THREE_IN_FOUR) ** 2


@dataclass(frozen=True)
class Unseen:
    """A deal unlike any in the sample."""

    chance: float
    lead: float


class Leads:
    """Works out how soon a total is positive, for leads of `-reach` to `reach` steps in a deal."""

    def __init__(self, reach: int) -> None:
        self.values = np.arange(-reach, reach + 1)
        self.size = 1 << (2 * reach * EXACT_UP_TO).bit_length()  # of a circle on which no total wraps round
        positive = np.zeros(self.size)
        positive[1 : self.size // 2] = 1
        # The chance of a positive total is the product of its spectrum with this, by Parseval's theorem.
        self.positive = 2 * np.fft.rfft(positive).conj() / self.size
        self.positive[[0, -1]] /= 2

    def _spectrum(self, chances: Floats) -> NDArray[np.complex128]:
        circle = np.zeros(self.size)
        circle[self.values] = chances
        return np.fft.rfft(circle)

    def deals_needed(self, chances: Floats, unseen: Unseen) -> float:
        """The fewest deals whose total is positive 3 times in 4. `chances` are those of `values` in an ordinary deal.

        Where totals are worked out exactly, one unseen deal is taken to decide the total.
        """
        ordinary = 1 - unseen.chance
        mean = ordinary * float(chances @ self.values) + unseen.chance * unseen.lead
        if mean <= ROUNDING:
            return math.inf
        variance = ordinary * float(chances @ (self.values - mean) ** 2) + unseen.chance * (unseen.lead - mean) ** 2
        if_normal = _NORMAL_FACTOR * variance / mean**2
        if if_normal < 2 * EXACT_UP_TO:
            one_deal, total = self._spectrum(chances), self.positive.copy()
            for deals in range(1, EXACT_UP_TO + 1):
                total *= one_deal
                all_ordinary = ordinary**deals
                ahead = all_ordinary * total.real.sum() + (1 - all_ordinary if unseen.lead > 0 else 0)
                if ahead >= THREE_IN_FOUR - ROUNDING:
                    return deals
        return max(math.ceil(if_normal), EXACT_UP_TO + 1)


def _in_steps(leads: Int64s) -> tuple[Int64s, int]:
    """The leads as small whole numbers, and the points in a step. A lead that is rounded keeps its sign."""
    step = max(int(np.gcd.reduce(leads.ravel())), 1)
    sizes = np.abs(leads)
    if sizes.max() > MOST_STEPS * step:
        step = math.ceil(sizes.max() / MOST_STEPS)
    return np.sign(leads) * np.maximum((sizes + step // 2) // step, 1), step


def _extreme(leads: Int64s, largest: float) -> float:
    """The size of an unseen lead. As for a mean, that is the limit, if one is known."""
    return largest if math.isfinite(largest) else GUESSED_REACH * max(float(np.abs(leads).max()), 1.0)


def _unseen_chances(deals: int) -> list[float]:
    """The weight of the unseen deal in each resample: evenly spaced quantiles of Beta(1, deals), which need no luck."""
    return [1 - ((place + 0.5) / RESAMPLES) ** (1 / deals) for place in range(RESAMPLES)]


def deals_to_tell(leads: Int64s, largest: float = math.inf) -> Estimate:
    """Infinite where the hero does not lead. `leads` has a column for each deal, and `largest` bounds their size.

    The interval gives random weights to the deals, and to one more that stands for all that the sample missed: the
    worst possible for the upper end, and the best for the lower.
    """
    deals = leads.shape[1]
    steps, step = _in_steps(leads)
    reach = max(int(np.abs(steps).max()), 1)
    extreme = _extreme(leads, largest) / step
    totals, places = Leads(reach), (steps + reach).ravel()

    def chances(weights: Floats) -> Floats:
        found = np.bincount(places, np.tile(weights, len(leads)), minlength=2 * reach + 1)
        return found / found.sum()

    random, at_best, at_worst = np.random.default_rng(0), [], []
    for unseen in _unseen_chances(deals):
        ordinary = chances(random.standard_exponential(size=(deals,)))
        at_best.append(totals.deals_needed(ordinary, Unseen(unseen, extreme)))
        at_worst.append(totals.deals_needed(ordinary, Unseen(unseen, -extreme)))
    value = totals.deals_needed(chances(np.ones(deals)), Unseen(0, 0))
    return Estimate(value, min(sorted(at_best)[TAIL - 1], value), max(sorted(at_worst)[-TAIL], value))
