"""What a report is made of."""

from dataclasses import dataclass

from simcards.analyses.learn.strategy import MeasuredTip
from simcards.analyses.report.agreement import Agreement
from simcards.present.charts import Chart, HeatMap, Histogram

ReportChart = Chart | HeatMap | Histogram


@dataclass(frozen=True)
class Check:
    """What became of a statement when it was tried with the second bot."""

    agreement: Agreement
    basis: str  # like "with learned, and heuristic leaves it open"
    sample: str = ""  # like "500 deals"

    @property
    def words(self) -> str:
        return f"That is from {self.sample} {self.basis}." if self.sample else f"That is {self.basis}."


@dataclass(frozen=True)
class Finding:
    """The answer first, then one figure, then what it rests on."""

    answer: str
    detail: str
    check: Check | None = None

    def __str__(self) -> str:
        return " ".join(filter(None, (self.answer, self.detail, self.check.words if self.check else "")))


@dataclass(frozen=True)
class Figure:
    key: str  # its name in JSON
    chart: ReportChart  # whose title is what it shows
    reading: str  # how to read it
    bots: str
    count: str
    check: Check | None = None  # of its title
    constant: bool = False  # nothing in it varied, or it is one number, so its title says all and it is not drawn
    stand_in: ReportChart | None = None  # is drawn in place of a chart that would be hard to read

    @property
    def drawn(self) -> ReportChart:
        return self.stand_in or self.chart


@dataclass(frozen=True)
class Advice:
    """Sentences for the player, between a section's heading and its figures."""

    opening: str
    tips: tuple[MeasuredTip, ...] = ()  # in order


@dataclass(frozen=True)
class Section:
    question: str
    finding: Finding | None  # one of those that open the report
    figures: list[Figure]
    advice: tuple[Advice, ...] = ()
    early: bool = False  # a page puts it before the sections that back the findings up


@dataclass(frozen=True)
class Document:
    title: str
    about: str
    notes: list[str]  # about what was left out
    sections: list[Section]
