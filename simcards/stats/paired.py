"""The difference of two ratios that were measured on the same games, though not on the same rows of them."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcards.stats.estimates import Estimate, Numbers, as_integers
from simcards.support.sums import Additive

CAUTION = 2  # a correlation is lowered by so many of its largest standard error, which is 1 over the root of the games
ONE, OURS, THEIRS = 0, slice(1, 3), slice(3, 5)  # the columns of a game: 1, and a top and a bottom for each ratio


class Terms(NamedTuple):
    """What some rows add above and below the line of a ratio, and the number of each row's game."""

    tops: Numbers
    bottoms: NDArray[np.int64]
    games: NDArray[np.int64]

    @staticmethod
    def of_mean(values: Numbers, games: NDArray[np.int64]) -> "Terms":
        """Leaves out the values that are NaN."""
        known = ~np.isnan(values)
        return Terms(values[known], np.ones_like(games[known]), games[known])


@dataclass(frozen=True, eq=False)
class Pairing(Additive):
    """The exact sums, over games, of the products of each two columns. Those of two samples add up."""

    products: NDArray[np.object_]

    @staticmethod
    def of(ours: Terms, theirs: Terms) -> "Pairing":
        games = np.union1d(ours.games, theirs.games)
        columns, scales = [np.ones_like(games)], [Fraction(1)]
        for terms in (ours, theirs):
            for whole, divisor in map(as_integers, (terms.tops, terms.bottoms)):
                columns.append(np.zeros(len(games), whole.dtype))
                np.add.at(columns[-1], np.searchsorted(games, terms.games), whole)
                scales.append(Fraction(1, divisor))
        table = np.array(columns)
        return Pairing((table @ table.T).astype(object) * np.outer(np.array(scales), np.array(scales)))

    def _cautious_correlation(self) -> float:
        """Gives a low estimate of the correlation of the two ratios' errors, by the delta method."""
        residuals, sizes = np.zeros((2, len(self.products)), object), []
        for weights, side in zip(residuals, (OURS, THEIRS), strict=True):
            top, bottom = self.products[ONE, side]
            if not bottom:
                return -1
            weights[side] = 1 / bottom, -top / bottom**2
            sizes.append(bottom**2 / self.products[side, side][1, 1])
        (ours, both), (_, theirs) = residuals @ self.products @ residuals.T
        correlation = math.sqrt(both**2 / (ours * theirs)) * (1 if both > 0 else -1) if both else 0
        return max(correlation - CAUTION / math.sqrt(min(sizes)), -1)

    def difference(self, ours: Estimate, theirs: Estimate) -> Estimate:
        """Subtracts the estimates of the two ratios. From few games, that is nearly all that the two allow."""
        return ours.minus(theirs, self._cautious_correlation())
