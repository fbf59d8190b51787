"""Ratios of sums over games that are held in memory."""

from simcards.stats.estimates import Estimate, Limits, ratio
from simcards.support.arrays import Int64s


def ratio_of_sums(tops: Int64s, bottoms: Int64s, limits: Limits) -> Estimate:
    """Both arrays have a value for each game, and `limits` are those of one game's ratio."""
    sums = (tops.sum(), bottoms.sum(), tops @ tops, tops @ bottoms, bottoms @ bottoms)
    return ratio(len(tops), *map(int, sums), limits=limits)
