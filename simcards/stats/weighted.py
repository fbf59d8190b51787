"""The mean of values of which some games give more than others."""

from dataclasses import dataclass

from simcards.stats.estimates import Estimate, Limits, Moments, ratio
from simcards.support.arrays import Int64s


@dataclass(frozen=True)
class Weighted:
    """Exact sums of what games add above and below the line of a ratio. Those of two samples add up."""

    tops: Moments
    bottoms: Moments
    both: Moments  # of top + bottom, whose squares give the sum of the products
    limits: Limits  # of one game's ratio

    @staticmethod
    def of(tops: Int64s, bottoms: Int64s, limits: Limits) -> "Weighted":
        """A game whose bottom is 0 is left out."""
        tops, bottoms = tops[bottoms != 0], bottoms[bottoms != 0]
        return Weighted(Moments.of(tops), Moments.of(bottoms), Moments.of(tops + bottoms), limits)

    def __add__(self, other: "Weighted") -> "Weighted":
        limits = min(self.limits[0], other.limits[0]), max(self.limits[1], other.limits[1])
        return Weighted(self.tops + other.tops, self.bottoms + other.bottoms, self.both + other.both, limits)

    @property
    def count(self) -> int:
        return self.bottoms.count

    def estimate(self) -> Estimate:
        tops, bottoms = self.tops, self.bottoms
        products = (self.both.squares - tops.squares - bottoms.squares) / 2
        sums = map(int, (tops.total, bottoms.total, tops.squares, products, bottoms.squares))
        return ratio(self.count, *sums, limits=self.limits)
