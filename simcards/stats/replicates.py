"""Intervals for a figure that was measured in a few independent replicates, each with luck of its own.

This is a random-effects model. An interval is Student's, on the replicates' figures, but is never narrower than the one
that ignores their luck, as Knapp and Hartung (2003) advise. So more games narrow it only up to a point.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from statistics import fmean, stdev

import numpy as np

from simcards.stats.bounds import student
from simcards.stats.estimates import ALPHA, NOTHING, UNLIMITED, Estimate, Limits, Moments, widened


def _student_margin(samples: Sequence[Sequence[float]], alpha: float) -> float:
    """Gives the margin of a sum or a difference of the samples' means, with the degrees of freedom of Welch (1947)."""
    if any(len(sample) < 2 for sample in samples):
        return math.inf
    errors = [stdev(sample) / math.sqrt(len(sample)) for sample in samples]
    if not (error := math.hypot(*errors)):
        return 0.0
    freedom = 1 / sum((own / error) ** 4 / (len(sample) - 1) for own, sample in zip(errors, samples, strict=True))
    return student(freedom, alpha) * error


def allowing_for(
    estimate: Estimate, *replicates: Sequence[float], alpha: float = ALPHA, limits: Limits = UNLIMITED
) -> Estimate:
    """Widens an estimate from all the games, given the same figure in each replicate. A single one changes nothing.

    A difference between two independent sets of replicates takes the figures of both. NaN stands for no figure.
    """
    samples = [list(filter(math.isfinite, figures)) for figures in replicates if len(figures) > 1]
    if not (samples and estimate.is_known):
        return estimate
    margin = _student_margin(samples, alpha)
    between = Estimate(estimate.mean, estimate.mean - margin, estimate.mean + margin).within(limits)
    return widened(estimate, between.low, between.high)


def pooled(replicates: Sequence[Estimate], limits: Limits = UNLIMITED) -> Estimate:
    """Averages a figure whose sums cannot be added. Each replicate has games of its own."""
    if not (known := [one for one in replicates if one.is_known]):
        return NOTHING
    mean = fmean(one.mean for one in known)
    under = math.hypot(*(one.mean - one.low for one in known)) / len(known)
    over = math.hypot(*(one.high - one.mean for one in known)) / len(known)
    within = Estimate(mean, mean - under, mean + over)
    return allowing_for(within, [one.mean for one in replicates], limits=limits)


@dataclass(frozen=True)
class Replicated(Moments):
    """The sums of all the replicates, whose estimate allows for their luck. Adding to them forgets that."""

    means: tuple[float, ...] = ()

    @staticmethod
    def joining(replicates: Sequence[Moments]) -> "Replicated":
        sums = vars(reduce(add, replicates))
        return Replicated(**sums, means=tuple(one.mean for one in replicates))

    @property
    def stderr(self) -> float:
        between = np.std(self.means, ddof=1) / math.sqrt(len(self.means)) if len(self.means) > 1 else 0.0
        return max(super().stderr, float(between))

    def estimate(self, alpha: float = ALPHA) -> Estimate:
        return allowing_for(super().estimate(alpha), self.means, alpha=alpha, limits=self.limits)
