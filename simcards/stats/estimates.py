"""Estimates with intervals, from exact sums, so that the order of summing cannot change a digit."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcards.stats.bounds import UNLIMITED as UNLIMITED
from simcards.stats.bounds import Limits as Limits
from simcards.stats.bounds import SampleSummary, lower_bound, student, upper_bound
from simcards.support.sums import Additive

ALPHA = 0.05
SHARE: Limits = (0.0, 1.0)
ROUNDING = Fraction(1, 10**9)  # a value may pass a limit by this share of its size, since limits are rounded floats

Numbers = NDArray[np.int64] | NDArray[np.float64]


def critical(count: int, alpha: float = ALPHA) -> float:
    """Returns the two-sided critical value of Student's t for a sample of `count`."""
    return student(count - 1, alpha) if count > 1 else math.inf


@dataclass(frozen=True)
class Estimate:
    """A mean with its interval, 95% unless said. What the games cannot tell is infinite or NaN."""

    mean: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        """The distance from the mean to the farther end."""
        return max(self.high - self.mean, self.mean - self.low)

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def sign(self) -> int:
        """1 or -1 if the whole interval lies on that side of 0, and otherwise 0."""
        return int(self.low > 0) - int(self.high < 0)

    @property
    def is_known(self) -> bool:
        """Whether there was anything to measure."""
        return not math.isnan(self.mean)

    def minus(self, other: "Estimate", correlation: float = 0) -> "Estimate":
        """Subtracts an estimate by the method of Newcombe (1998), also known as MOVER.

        Each end joins the two margins that pull its way, so a skew carries over.
        """
        mean = self.mean - other.mean
        if math.isnan(mean):
            return NOTHING

        def joined(ours: float, theirs: float) -> float:
            if not correlation or math.isinf(ours + theirs):
                return math.hypot(ours, theirs)
            return math.hypot(ours - correlation * theirs, math.sqrt(1 - correlation**2) * theirs)

        under = joined(self.mean - self.low, other.high - other.mean)
        return Estimate(mean, mean - under, mean + joined(self.high - self.mean, other.mean - other.low))

    __sub__ = minus  # for an independent one

    def less(self, other: "Estimate") -> "Estimate":
        """Subtracts an estimate that may depend on this one. The interval has every difference that the two allow."""
        return Estimate(self.mean - other.mean, self.low - other.high, self.high - other.low)

    def __mul__(self, factor: float) -> "Estimate":
        return Estimate(self.mean * factor, *sorted((self.low * factor, self.high * factor)))

    def __abs__(self) -> "Estimate":
        return Estimate(abs(self.mean), max(self.low, -self.high, 0.0), max(-self.low, self.high))

    def within(self, limits: Limits) -> "Estimate":
        """Cuts the impossible parts off the interval."""
        return Estimate(self.mean, max(self.low, min(limits[0], self.mean)), min(self.high, max(limits[1], self.mean)))

    def to_dict(self) -> dict[str, float | None]:
        return {"mean": finite(self.mean), "low": finite(self.low), "high": finite(self.high)}


NOTHING = Estimate(math.nan, -math.inf, math.inf)


def exactly(value: float) -> Estimate:
    return Estimate(value, value, value)


def widened(estimate: Estimate, *values: float) -> Estimate:
    """Widens an interval to hold these values."""
    return Estimate(estimate.mean, min(estimate.low, *values), max(estimate.high, *values))


def finite(value: float) -> float | None:
    """Converts a float for JSON, which has no infinity, no NaN and no use for a negative zero."""
    return value + 0.0 if math.isfinite(value) else None


def are_finite(limits: Limits) -> bool:
    return math.isfinite(limits[1] - limits[0])


def difference(first: Limits, second: Limits) -> Limits:
    """Returns the limits of a value within `first` less one within `second`."""
    return first[0] - second[1], first[1] - second[0]


def _allows(limits: Limits, value: float) -> bool:
    slack = ROUNDING * abs(value)
    return limits[0] - slack <= value <= limits[1] + slack


def _could_sum_to(limits: Limits, top_squares: Fraction, products: Fraction, bottom_squares: int) -> bool:
    """Tells whether ratios within the limits could give these sums. A plain value is a ratio with a bottom of 1.

    If so, no (top - least × bottom) × (most × bottom - top) is negative, and neither is their total.
    """
    if not are_finite(limits):
        return True
    least, most = (Fraction(float(end)) for end in limits)
    total = (least + most) * products - top_squares - least * most * bottom_squares
    return total >= -ROUNDING * (top_squares + abs(least * most) * bottom_squares)


def _estimate(sample: SampleSummary, limits: Limits, alpha: float) -> Estimate:
    low, high = lower_bound(sample, limits, alpha / 2), upper_bound(sample, limits, alpha / 2)
    return Estimate(sample.mean, min(low, sample.mean), max(high, sample.mean)).within(limits)


def around(mean: float, stderr: float, count: int) -> Estimate:
    """Returns Student's interval, which holds only for a large sample that is not badly skewed."""
    radius = critical(count, ALPHA) * stderr if count > 1 else math.inf
    return Estimate(mean, mean - radius, mean + radius)


def as_integers(values: NDArray[Any]) -> tuple[NDArray[np.int64], int]:
    """Returns the values times a divisor that makes them whole, and that divisor. They are Python's integers, which
    cannot overflow, unless even the square of their sum fits an int64."""
    if values.dtype == np.int64:
        return values if np.abs(values).sum(dtype=float) < 2**31 else values.astype(object), 1
    distinct, places = np.unique(values, return_inverse=True)
    ratios = [value.as_integer_ratio() for value in distinct.tolist()]
    divisor = max((bottom for _, bottom in ratios), default=1)  # each is a power of two, so all divide the largest
    return np.array([top * (divisor // bottom) for top, bottom in ratios], object)[places], divisor


def by_cluster(values: NDArray[np.int64], clusters: NDArray[np.int64]) -> NDArray[np.int64]:
    """Sums the values of each cluster. `clusters` has that of each value, and those of one cluster are together."""
    return np.add.reduceat(values, np.flatnonzero(np.diff(clusters, prepend=clusters[:1] - 1)))


@dataclass(frozen=True)
class ClusterSums(Additive):
    """The exact sums that give the variance of a ratio, over independent *clusters* of values, such as the deals of a
    match. Each cluster adds a top and a bottom to the ratio."""

    top_squares: Fraction
    products: Fraction
    bottom_squares: int

    @staticmethod
    def of(tops: Numbers, bottoms: NDArray[np.int64], clusters: NDArray[np.int64] | None) -> "ClusterSums":
        """Takes what each value adds above and below the line. Without `clusters`, each value is one, and is small."""
        divisor = 1
        if clusters is not None:
            whole_tops, divisor = as_integers(tops)
            tops, bottoms = by_cluster(whole_tops, clusters), by_cluster(as_integers(bottoms)[0], clusters)
        sums = ClusterSums(Fraction(int(tops @ tops)), Fraction(int(tops @ bottoms)), int(bottoms @ bottoms))
        return sums.over(divisor)

    def over(self, divisor: int) -> "ClusterSums":
        """Divides each top."""
        return ClusterSums(
            Fraction(self.top_squares, divisor**2), Fraction(self.products, divisor), self.bottom_squares
        )

    @property
    def whole(self) -> tuple[int, ...]:
        """The three sums, if the tops were whole numbers."""
        return tuple(map(int, vars(self).values()))

    def scatter(self, ratio: Fraction) -> Fraction:
        """Returns the sum of the squares of what each top has more than this ratio of its bottom."""
        return self.top_squares - 2 * ratio * self.products + ratio**2 * self.bottom_squares


@dataclass(frozen=True)
class Moments:
    """The exact sums of a sample's values and squares. Those of two samples add up to those of both.

    If the values come in clusters, their mean is a `ratio`: of each cluster's total to its count.
    """

    count: int = 0
    total: Fraction = Fraction(0)
    squares: Fraction = Fraction(0)
    least: float = math.inf  # of the values seen; these two keep their defaults if only sums were given
    most: float = -math.inf
    limits: Limits = UNLIMITED  # of one value
    unit: float = 1.0  # the size of one step in the values
    clusters: ClusterSums | None = None  # None if the values are independent

    @staticmethod
    def summed(count: int, total: int, squares: int, divisor: int = 1, limits: Limits = UNLIMITED) -> "Moments":
        """Takes the sums of values that were multiplied by `divisor` before they were summed."""
        return Moments(count, Fraction(total, divisor), Fraction(squares, divisor**2), limits=limits)

    @staticmethod
    def of(
        values: Numbers, divisor: int = 1, limits: Limits = UNLIMITED, clusters: NDArray[np.int64] | None = None
    ) -> "Moments":
        """Sums `values / divisor`, which `limits` are about. Floats are summed exactly too."""
        if not len(values):
            return Moments(limits=limits)
        least, most = values.min().item(), values.max().item()
        if values.dtype == np.int64 and max(-least, most) ** 2 * len(values) < 2**63:
            total, squares = Fraction(int(values.sum())), Fraction(int(values @ values))
        else:  # with no rounding and no overflow
            distinct, counts = np.unique(values, return_counts=True)
            whole, scale = as_integers(distinct)
            totals = whole * counts.astype(object)
            total, squares = Fraction(totals.sum(), scale), Fraction(totals @ whole.astype(object), scale**2)
        found = Moments(len(values), total / divisor, squares / divisor**2, least / divisor, most / divisor, limits)
        if clusters is None:
            return found
        return replace(found, clusters=ClusterSums.of(values, np.ones_like(clusters), clusters).over(divisor))

    def __add__(self, other: "Moments") -> "Moments":
        if not self.count:
            return other
        if not other.count:
            return self
        return Moments(
            self.count + other.count,
            self.total + other.total,
            self.squares + other.squares,
            min(self.least, other.least),
            max(self.most, other.most),
            (min(self.limits[0], other.limits[0]), max(self.limits[1], other.limits[1])),
            self.unit,
            self.clusters and other.clusters and self.clusters + other.clusters,
        )

    @property
    def mean(self) -> float:
        return float(self.total / self.count) if self.count else math.nan

    @property
    def _scale(self) -> float:
        """A power of two near the values' size. Dividing by it is exact, and keeps squares in range."""
        mean_square = self.squares / self.count
        return math.ldexp(1, (mean_square.numerator.bit_length() - mean_square.denominator.bit_length()) // 2)

    @property
    def _scaled_scatter(self) -> Fraction:
        """The sum of the squared distances from the mean, which are measured in units of `_scale`."""
        return (self.squares - self.total**2 / self.count) / Fraction(self._scale) ** 2

    @property
    def deviation(self) -> float:
        return self._scale * math.sqrt(self._scaled_scatter / (self.count - 1)) if self.count > 1 else math.nan

    @property
    def size(self) -> float:
        """How many independent values the sample is worth, at the least."""
        return self.count**2 / self.clusters.bottom_squares if self.clusters else self.count

    @property
    def _scaled_variance(self) -> float:
        """The variance of such a value, in units of `_scale`."""
        if self.clusters is None:
            return float(self._scaled_scatter / self.count)
        scatter = self.clusters.scatter(self.total / self.count)
        return float(scatter / self.clusters.bottom_squares / Fraction(self._scale) ** 2)

    @property
    def stderr(self) -> float:
        if self.clusters is None:
            return self.deviation / math.sqrt(max(self.count, 1))
        return self._scale * math.sqrt(self._scaled_variance / (self.size - 1)) if self.size > 1 else math.nan

    def estimate(self, alpha: float = ALPHA) -> Estimate:
        """Returns the mean with Gaffke's interval, which does not rest on the limits if the sample broke them."""
        if not self.count:
            return NOTHING
        mean, scale = self.mean, self._scale
        seen = (self.least, self.most) if self.least <= self.most else (mean,)
        values_fit = all(_allows(self.limits, end) for end in seen)
        sums_fit = _could_sum_to(self.limits, self.squares, self.total, self.count)
        least, most = self.limits if values_fit and sums_fit else UNLIMITED
        farthest = max(abs(end - mean) for end in seen)
        sample = SampleSummary(self.size, mean / scale, self._scaled_variance, farthest / scale, self.unit / scale)
        return _estimate(sample, (least / scale, most / scale), alpha) * scale


def ratio(
    top: int, bottom: int, top_squares: int, products: int, bottom_squares: int, *, limits: Limits = UNLIMITED
) -> Estimate:
    """Estimates a ratio of two sums of whole numbers over independent games.

    It is the mean of the games' own ratios, which lie within `limits`, each weighted by its bottom. Uneven weights make
    the sample worth fewer games, by the effective sample size of Kish (1965).
    """
    if not bottom:
        return NOTHING
    value = Fraction(top, bottom)
    scatter = top_squares - 2 * value * products + value**2 * bottom_squares
    sample = SampleSummary(bottom**2 / bottom_squares, float(value), float(scatter / bottom_squares))
    sums_fit = _could_sum_to(limits, Fraction(top_squares), Fraction(products), bottom_squares)
    return _estimate(sample, limits if sums_fit and _allows(limits, sample.mean) else UNLIMITED, ALPHA)


@dataclass(frozen=True)
class RatioSums(Additive):
    """Exact sums of what games add above and below the line of a weighted mean."""

    tops: Moments
    bottoms: Moments
    both: Moments  # of top + bottom, whose squares give the sum of the products

    @staticmethod
    def of(tops: NDArray[np.int64], bottoms: NDArray[np.int64]) -> "RatioSums":
        """Sums what each game adds, leaving out any whose bottom is 0."""
        tops, bottoms = tops[bottoms != 0], bottoms[bottoms != 0]
        return RatioSums(Moments.of(tops), Moments.of(bottoms), Moments.of(tops + bottoms))

    def estimate(self, limits: Limits) -> Estimate:
        tops, bottoms = self.tops, self.bottoms
        products = (self.both.squares - tops.squares - bottoms.squares) / 2
        sums = map(int, (tops.total, bottoms.total, tops.squares, products, bottoms.squares))
        return ratio(*sums, limits=limits)


def proportion(hits: int, trials: int, alpha: float = ALPHA) -> Estimate:
    """Returns the exact interval of Clopper and Pearson (1934)."""
    return Moments.summed(trials, hits, hits, limits=SHARE).estimate(alpha)


def jackknife(
    blocks: NDArray[np.float64], statistic: Callable[[NDArray[np.float64]], float], *, games: int | None = None
) -> Estimate:
    """Estimates a smooth function of sums by the delete-a-group jackknife (Quenouille 1956, Tukey 1958).

    `blocks` holds the sums for each of several independent blocks of games. Given the number of `games` in all the
    blocks, the interval departs from the original by also allowing for a game unlike any that was seen, which matters
    in a small sample.
    """
    whole, count = blocks.sum(axis=0), len(blocks)
    with np.errstate(all="ignore"):
        value = float(statistic(whole))
        left_out = np.array([statistic(whole - block) for block in blocks])
        stderr = math.sqrt(count - 1) * float((left_out - left_out[0]).std()) if count > 1 else math.nan
    if not math.isfinite(value):
        return NOTHING
    if not math.isfinite(stderr):
        return Estimate(value, *UNLIMITED)
    found = around(value, stderr, count)
    if games or not stderr:
        size = games or count
        wary = _estimate(SampleSummary(size, value, stderr**2 * size), UNLIMITED, ALPHA)
        return widened(found, wary.low, wary.high)
    return found


def materiality(estimate: Estimate, threshold: float) -> str:
    """Says whether a difference matters. The interval should allow for the number of differences looked at."""
    size = abs(estimate)
    if size.low > threshold:
        return "material"
    return "negligible" if size.high <= threshold else "not resolved"
