"""Luck or skill? Where the variance of a score comes from, and what the hidden cards are worth."""

from dataclasses import dataclass

import numpy as np

from simcards.analyses.balance.balance import SCORE
from simcards.analyses.report.gains import Gain, Measured, duel, judge
from simcards.analyses.report.presets import MOST_KEPT, PEEKING_PROBE, PROBE
from simcards.analyses.report.study import Study, once
from simcards.analyses.report.variance import Duplicating, Source, variance_shares
from simcards.catalog.setup import Setup
from simcards.stats.estimates import Estimate, Moments


@dataclass(frozen=True)
class Variance:
    count: int
    shares: dict[Source, Estimate]


@dataclass(frozen=True)
class Luck:
    variances: dict[str, Variance]  # by part
    peeking: tuple[Gain, ...]


@once
def split_variance(study: Study, setup: Setup) -> Variance:
    count = min(study.count(setup, *study.bots), MOST_KEPT)
    results = np.concatenate(
        list(study.schedule.results(Duplicating(setup, study.bots), study.numbers(count))), axis=-1
    )
    return Variance(count, variance_shares(results, study.balance(setup, "random").width(SCORE)))


def peeking_gain(study: Study, setup: Setup) -> Moments:
    """What a search gains by looking at the true cards."""
    return duel(study, setup, PEEKING_PROBE, "random", baseline=PROBE).edge


def measure_luck(study: Study) -> Luck:
    return Luck(
        variances={part.name: split_variance(study, part.setup) for part in study.parts},
        peeking=judge(study, [Measured("", part, peeking_gain(study, part.setup)) for part in study.parts]),
    )
