"""The spread of a score is its standard deviation, pooled over the seats. Its interval is from a block jackknife."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from simcards.stats.bounds import SampleSummary, lower_bound, upper_bound
from simcards.stats.estimates import ALPHA, NOTHING, Estimate, Limits, jackknife
from simcards.support.arrays import Int64s

BLOCKS = 40  # game K is in block K % BLOCKS, for the jackknife
WELL_KNOWN = 1.5  # a spread is well known if its interval ends at no more than so many times where it starts

Floats = NDArray[np.float64]
Blocks = NDArray[np.object_]  # of Python's integers, which cannot overflow as chunks are added


def score_blocks(scores: Int64s, first: int) -> Blocks:
    """Gives a row for each block: its count of games, each seat's sum of scores, and each seat's sum of squares.

    `scores` has a row for each seat, and a column for each game from number `first` on.
    """
    count = scores.shape[1]
    block_of_game = (first % BLOCKS + np.arange(count)) % BLOCKS
    terms = (np.ones(count, np.int64), *scores, *scores**2)
    sums = np.zeros((len(terms), BLOCKS), dtype=np.int64)
    for by_block, term in zip(sums, terms, strict=True):
        np.add.at(by_block, block_of_game, term)
    return sums.T.astype(object)


@dataclass(frozen=True)
class Scores:
    """This is what is known of one set-up's scores."""

    blocks: Blocks
    width: float  # from the least score that is possible to the most; infinite if that is not known

    @property
    def filled_blocks(self) -> Floats:
        return self.blocks[self.blocks[:, 0] > 0].astype(float)

    @property
    def largest_part(self) -> float:
        """This is the most that an unseen game could add to the pooled variance, times the number of games."""
        return self.width**2


def _variance(sums: Floats) -> float:
    """Gives the pooled variance, from a row of `score_blocks`, or the sum of several."""
    count = sums[0]
    totals, squares = np.split(sums[1:], 2)
    return float(np.maximum(np.mean((squares - totals**2 / count) / (count - 1)), 0))


def _as_mean(blocks: Floats, statistic: Callable[[Floats], float], limits: Limits) -> Estimate:
    """Treats a statistic as the mean of what each game adds to it, so that the interval allows for a rare game.

    The jackknife tells how much those parts vary. `limits` are those of one part.
    """
    plain = jackknife(blocks, statistic)
    if not math.isfinite(plain.high - plain.low):
        return plain
    whole = blocks.sum(axis=0)
    left_out = np.array([statistic(whole - block) for block in blocks])
    games = whole[0]
    parts = SampleSummary(games, plain.mean, games * (len(blocks) - 1) * float(left_out.var()))
    low, high = lower_bound(parts, limits, ALPHA / 2), upper_bound(parts, limits, ALPHA / 2)
    return Estimate(plain.mean, min(low, plain.low), max(high, plain.high))


def spread(scores: Scores) -> Estimate:
    variance = _as_mean(scores.filled_blocks, _variance, limits=(0, scores.largest_part))
    if math.isnan(variance.mean):
        return NOTHING
    variance = variance.within((0, (scores.width / 2) ** 2))
    return Estimate(math.sqrt(variance.mean), math.sqrt(variance.low), math.sqrt(variance.high))


def spread_change(first: Scores, other: Scores) -> Estimate:
    """Compares two set-ups that were played on the same games."""
    before, after = spread(first), spread(other)
    if math.isnan(before.mean):
        return NOTHING
    if not all(0 < found.high <= WELL_KNOWN * found.low for found in (before, after)):
        return after.less(before)  # the paired interval below needs square roots that are nearly straight
    columns = other.blocks.shape[1]

    def change(sums: Floats) -> float:
        return math.sqrt(_variance(sums[:columns])) - math.sqrt(_variance(sums[columns:]))

    def largest_part(scores: Scores, deviation: float) -> float:
        """Converts `Scores.largest_part` from a variance to a spread, by the delta method."""
        return deviation + scores.largest_part / (2 * deviation)

    limits = -largest_part(first, before.mean), largest_part(other, after.mean)
    paired = _as_mean(np.hstack([other.filled_blocks, first.filled_blocks]), change, limits)
    possible = after.less(before)
    return paired.within((possible.low, possible.high))
