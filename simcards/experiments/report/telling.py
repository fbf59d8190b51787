"""How many deals it takes to tell the better player from the worse."""

import math
from statistics import NormalDist

import numpy as np

from simcards.experiments.balance import Floats
from simcards.stats.estimates import Estimate
from simcards.support.arrays import Int64s

THREE_IN_FOUR = 0.75
EXACT_UP_TO = 32  # deals; beyond, a sum of leads is taken to be normal
RESAMPLES = 200
ROUNDING = 1e-9


def _deals_needed(chances: Floats, least: int) -> float:
    """For a lead of `least + i` with `chances[i]` in each deal: the fewest deals whose sum is positive 3 times in 4."""
    values = least + np.arange(len(chances))
    mean = float(chances @ values)
    if mean <= ROUNDING:
        return math.inf
    normal = NormalDist().inv_cdf(THREE_IN_FOUR) ** 2 * float(chances @ (values - mean) ** 2) / mean**2
    size = 1 << (len(chances) * EXACT_UP_TO).bit_length()
    spectrum = np.fft.rfft(chances, size)
    power = np.ones_like(spectrum)
    for deals in range(1, EXACT_UP_TO + 1 if normal < 2 * EXACT_UP_TO else 0):
        power *= spectrum
        if np.fft.irfft(power)[max(1 - least * deals, 0) :].sum() >= THREE_IN_FOUR - ROUNDING:
            return deals
    return max(math.ceil(normal), EXACT_UP_TO + 1)


def deals_to_tell(leads: Int64s) -> Estimate:
    """With an interval from resampling whole deals. Infinite where the hero does not lead."""
    leads = leads // max(int(np.gcd.reduce(leads.ravel())), 1)
    least, random = int(leads.min()), np.random.default_rng(0)

    def needed(sample: Int64s) -> float:
        return _deals_needed(np.bincount((sample - least).ravel()) / sample.size, least)

    again = sorted(needed(leads[:, random.integers(leads.shape[1], size=leads.shape[1])]) for _ in range(RESAMPLES))
    value = needed(leads)
    return Estimate(value, min(again[RESAMPLES // 40 - 1], value), max(again[-(RESAMPLES // 40)], value))
