"""Estimates with intervals, from exact sums, so that the order of summing cannot change a digit."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

ALPHA = 0.05

Limits = tuple[float, float]  # the least and the most that a quantity could be; either may be infinite
UNLIMITED: Limits = (-math.inf, math.inf)


def critical(count: int, alpha: float = ALPHA) -> float:
    """The two-sided point of Student's t for a sample of `count`."""
    freedom = count - 1
    if freedom < 300:
        from scipy.special import stdtrit

        return float(stdtrit(freedom, 1 - alpha / 2))
    z = NormalDist().inv_cdf(1 - alpha / 2)  # the series is good to seven digits here, and spares the import
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


@dataclass(frozen=True)
class Estimate:
    """A mean and its interval, 95% unless said. What one game or none cannot tell is infinite or NaN, and null in
    JSON."""

    mean: float
    low: float
    high: float

    def __sub__(self, other: "Estimate") -> "Estimate":
        """For independent samples."""
        mean = self.mean - other.mean
        under = math.hypot(self.mean - self.low, other.high - other.mean)
        return Estimate(mean, mean - under, mean + math.hypot(self.high - self.mean, other.mean - other.low))

    def less(self, other: "Estimate") -> "Estimate":
        """Every difference that the two intervals allow, however the samples depend on each other."""
        return Estimate(self.mean - other.mean, self.low - other.high, self.high - other.low)

    def __mul__(self, factor: float) -> "Estimate":
        return Estimate(self.mean * factor, *sorted((self.low * factor, self.high * factor)))

    def __abs__(self) -> "Estimate":
        return Estimate(abs(self.mean), max(self.low, -self.high, 0.0), max(-self.low, self.high))

    def within(self, limits: Limits) -> "Estimate":
        """Without the impossible parts of the interval."""
        return Estimate(self.mean, max(self.low, min(limits[0], self.mean)), min(self.high, max(limits[1], self.mean)))

    def to_dict(self) -> dict[str, float | None]:
        return {"mean": finite(self.mean), "low": finite(self.low), "high": finite(self.high)}


NOTHING = Estimate(math.nan, -math.inf, math.inf)


def finite(value: float) -> float | None:
    return value + 0.0 if math.isfinite(value) else None


def around(mean: float, stderr: float, count: int, alpha: float = ALPHA) -> Estimate:
    radius = critical(count, alpha) * stderr if count > 1 else math.inf
    return Estimate(mean, mean - radius, mean + radius)


@dataclass(frozen=True)
class Moments:
    count: int = 0
    total: Fraction = Fraction(0)
    squares: Fraction = Fraction(0)
    least: float = math.inf
    most: float = -math.inf
    limits: Limits = UNLIMITED  # of one value

    @staticmethod
    def summed(count: int, total: int, squares: int, divisor: int = 1, limits: Limits = UNLIMITED) -> "Moments":
        return Moments(count, Fraction(total, divisor), Fraction(squares, divisor**2), limits=limits)

    @staticmethod
    def of(values: NDArray[Any], divisor: int = 1, limits: Limits = UNLIMITED) -> "Moments":
        """Of `values / divisor`. Floats are summed exactly too, as the fractions that they are."""
        if not len(values):
            return Moments(limits=limits)
        least, most = values.min().item(), values.max().item()
        if values.dtype == np.int64 and max(-least, most) ** 2 * len(values) < 2**63:
            total, squares, scale = int(values.sum()), int(values @ values), 1
        else:
            distinct, counts = np.unique(values, return_counts=True)
            ratios = [value.as_integer_ratio() for value in distinct.tolist()]
            scale = max(bottom for _, bottom in ratios)
            terms = [
                (top * (scale // bottom), times) for (top, bottom), times in zip(ratios, counts.tolist(), strict=True)
            ]
            total, squares = sum(top * times for top, times in terms), sum(top * top * times for top, times in terms)
        scale *= divisor
        return Moments(
            len(values), Fraction(total, scale), Fraction(squares, scale**2), least / divisor, most / divisor, limits
        )

    def __add__(self, other: "Moments") -> "Moments":
        sums = self.count + other.count, self.total + other.total, self.squares + other.squares
        return Moments(
            *sums, min(self.least, other.least), max(self.most, other.most), self.limits if self.count else other.limits
        )

    @property
    def mean(self) -> float:
        return float(self.total / self.count) if self.count else math.nan

    @property
    def deviation(self) -> float:
        return math.sqrt((self.squares - self.total**2 / self.count) / (self.count - 1)) if self.count > 1 else math.nan

    @property
    def stderr(self) -> float:
        return self.deviation / math.sqrt(max(self.count, 1))

    def estimate(self, alpha: float = ALPHA) -> Estimate:
        return around(self.mean, self.stderr, self.count, alpha).within(self.limits)


def add_up(parts: Any) -> dict[Any, Moments]:
    """Sums dictionaries of moments, key by key."""
    total: dict[Any, Moments] = {}
    for part in parts:
        for key, moments in part.items():
            total[key] = total.get(key, Moments()) + moments
    return total


def ratio(
    count: int,
    top: int,
    bottom: int,
    top_squares: int,
    products: int,
    bottom_squares: int,
    *,
    limits: Limits = UNLIMITED,
) -> Estimate:
    """A ratio of two sums over independent games, by the delta method."""
    if bottom == 0:
        return NOTHING
    value = Fraction(top, bottom)
    residual = top_squares - 2 * value * products + value**2 * bottom_squares
    return around(float(value), math.sqrt(residual * count / max(count - 1, 1)) / abs(bottom), count).within(limits)


def proportion(hits: int, trials: int, alpha: float = ALPHA) -> Estimate:
    """The exact interval of Clopper and Pearson."""
    from scipy.special import betaincinv

    if not trials:
        return NOTHING
    low = float(betaincinv(hits, trials - hits + 1, alpha / 2)) if hits else 0.0
    high = float(betaincinv(hits + 1, trials - hits, 1 - alpha / 2)) if hits < trials else 1.0
    return Estimate(hits / trials, low, high)


def jackknife(blocks: NDArray[Any], statistic: Callable[[NDArray[Any]], float]) -> Estimate:
    """For a smooth function of sums. `blocks` holds those sums for each of several independent blocks of games."""
    whole, count = blocks.sum(axis=0), len(blocks)
    with np.errstate(all="ignore"):
        value, left_out = float(statistic(whole)), np.array([statistic(whole - block) for block in blocks])
        return around(value, math.sqrt(count - 1) * float(left_out.std()), count) if math.isfinite(value) else NOTHING


def materiality(estimate: Estimate, threshold: float) -> str:
    """Whether a difference matters. The interval should allow for the number of differences looked at."""
    size = abs(estimate)
    return "material" if size.low > threshold else "negligible" if size.high <= threshold else "not resolved"
