"""What a plot shows, as data. `drawing` turns it into a picture."""

from dataclasses import dataclass

from simcards.stats.estimates import Estimate


@dataclass(frozen=True)
class Point:
    label: str
    estimate: Estimate
    series: str = ""
    verdict: str = ""
    marks: tuple[float, ...] = ()  # thresholds to draw on this row


@dataclass(frozen=True)
class Chart:
    """Estimates with their intervals: a row for each label, or, given `along`, a curve over labels that are numbers."""

    title: str
    unit: str
    points: tuple[Point, ...]
    percent: bool = False
    reference: float | None = None
    along: str = ""
    logarithmic: bool = False


@dataclass(frozen=True)
class CrossTable:
    title: str
    unit: str
    names: tuple[str, ...]
    cells: dict[tuple[str, str], Estimate]
    percent: bool = False
