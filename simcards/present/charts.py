"""What a plot shows, as data. `drawing` turns it into a picture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from simcards.stats.estimates import Estimate, Limits


@dataclass(frozen=True)
class Point:
    """One estimate of a chart."""

    label: str
    estimate: Estimate
    series: str = ""
    verdict: str = ""


@dataclass(frozen=True)
class Chart:
    """Estimates with their intervals: a row for each label or, given `along`, a curve over numeric labels."""

    title: str
    unit: str
    points: Sequence[Point]
    percent: bool = False
    reference: float | None = None  # drawn as a dashed line
    along: str = ""
    logarithmic: bool = False
    band: Limits | None = None  # shaded behind the rows; an end may be infinite

    @property
    def labels(self) -> list[str]:
        """The distinct labels, in the order of the points."""
        return list(dict.fromkeys(point.label for point in self.points))

    @property
    def series(self) -> list[str]:
        """The distinct series, in the order of the points."""
        return list(dict.fromkeys(point.series for point in self.points))


@dataclass(frozen=True)
class HeatMap:
    """Estimates shaded by their means. `cells` is keyed by row and column, in their order, and may have gaps."""

    title: str
    unit: str
    cells: Mapping[tuple[str, str], Estimate]
    down: str = ""  # what the rows are
    across: str = ""  # what the columns are
    percent: bool = False
    reference: float | None = None  # a neutral value: cells above it and below it get different colours

    @property
    def rows(self) -> list[str]:
        return list(dict.fromkeys(row for row, _ in self.cells))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for _, column in self.cells))


@dataclass(frozen=True)
class Histogram:
    """How often each whole number came up. `counts` is keyed by series and then by that number."""

    title: str
    unit: str
    counts: Mapping[str, Mapping[int, int]]
    counted: str = "deals"

    @property
    def series(self) -> list[str]:
        return list(self.counts)


AnyChart = Chart | HeatMap | Histogram
