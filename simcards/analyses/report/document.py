"""A report as a document of sections and figures, and its rendering as blocks, as JSON and as one page."""

import base64
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple

from simcards.analyses.learn.strategy import MeasuredTip, tips_table
from simcards.catalog.specs import label
from simcards.model.options import Unit
from simcards.present import text
from simcards.present.axes import NARROW
from simcards.present.blocks import Block, Group, Heading, Table, as_html
from simcards.present.charts import AnyChart, Chart, HeatMap, Histogram, Point
from simcards.stats.estimates import NOTHING, Estimate
from simcards.support.json_types import JsonObject

LINE_WIDTH = 110
ALIKE = 1 / 4  # two figures tell the same story if they are within this part of the larger
_NOT_UNICODE = re.compile(r"[\ud800-\udfff]")  # how Python holds the bytes of a path that is not UTF-8

Agreement = Literal["differs", "unsure", "holds", "joint"]  # "joint" is for a measure that takes two bots at once
VERBS: dict[Agreement, str] = {"differs": "differs", "unsure": "leaves it open", "holds": "agrees"}  # worst first


def agreement_of(first: Estimate, second: Estimate, least: float) -> Agreement:
    """Compares what two bots found by their figures, since one answer covers a wide range. A gap of `least` is never
    a difference."""
    tolerance, apart = max(ALIKE * abs(first.mean), ALIKE * abs(second.mean), least), abs(first - second)
    if apart.low > tolerance:
        return "differs"
    return "holds" if apart.high <= tolerance else "unsure"


class Reading(NamedTuple):
    """The answer to a section's question with one bot, and the figure that gave it."""

    answer: str
    estimate: Estimate


@dataclass(frozen=True)
class Finding:
    answer: str  # a few words
    detail: str  # one sentence, without its full stop
    checks: Sequence[tuple[str, Agreement]] = ()  # of each other bot with which it was tried
    is_joint: bool = False

    @staticmethod
    def tried(readings: Mapping[str, Reading], detail: str, least: float, is_joint: bool = False) -> "Finding":
        """Makes the finding of the first bot, and checks it with the others. `least` is as in `agreement_of`."""
        (_, main), *others = readings.items()
        checks = [(bot, agreement_of(main.estimate, other.estimate, least)) for bot, other in others]
        contrary = {readings[bot].answer for bot, agreement in checks if agreement == "differs"} - {main.answer}
        return Finding("It depends on the bot." if contrary else main.answer, detail, checks, is_joint)

    @property
    def agreement(self) -> Agreement | None:
        found = dict(self.checks).values()
        return next((one for one in VERBS if one in found), "joint" if self.is_joint else None)

    @property
    def check(self) -> str:
        return ", ".join(f"{label(bot)} {VERBS[agreement]}" for bot, agreement in self.checks)

    def __str__(self) -> str:
        return f"{self.answer} {'; '.join(filter(None, (self.detail, self.check)))}.".strip()


@dataclass(frozen=True)
class Figure:
    key: str  # its name in JSON
    chart: AnyChart  # whose title says what it shows
    reading: str  # how to read it
    counts: Mapping[str, int]  # of the games that it rests on, by bot or by game
    unit: Unit = "deal"
    line_up: str = ""  # who played, unless each bot of `counts` had every seat
    is_table: bool = False  # it backs a finding, and so is printed too. Other figures are only drawn.

    @property
    def bots(self) -> str:
        return self.line_up or f"{text.listing(list(map(label, self.counts)), 'or')} in every seat"

    @property
    def count(self) -> str:
        return ", ".join(f"{text.games(count, self.unit)} ({label(name)})" for name, count in self.counts.items())

    @property
    def is_share(self) -> bool:
        return isinstance(self.chart, Histogram) or self.chart.percent

    @property
    def points(self) -> Sequence[Point]:
        """The chart's numbers. A histogram's get no interval, since the scores of one deal depend on each other."""
        chart = self.chart
        if isinstance(chart, Chart):
            return chart.points
        if isinstance(chart, HeatMap):
            return [Point(row, cell, column) for (row, column), cell in chart.cells.items()]
        points = []
        for series, counts in chart.counts.items():
            total = sum(counts.values())
            points += [Point(str(score), replace(NOTHING, mean=n / total), series) for score, n in counts.items()]
        return points

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(point.label for point in self.points))


def _cell(estimate: Estimate, *, percent: bool) -> str:
    mean, span = text.rough_cells(estimate, percent)
    return mean if span in ("", "exact", "unknown") else f"{mean} ({span})"


def table_of(*figures: Figure) -> Table:
    """Tabulates figures that have the same labels, with a column for each series of each."""
    columns: dict[str, dict[str, str]] = {}
    for figure in figures:
        for point in figure.points:
            heading = f"{figure.chart.title}\n{point.series}".strip() if len(figures) > 1 else point.series
            columns.setdefault(heading, {})[point.label] = _cell(point.estimate, percent=figure.is_share)
    rows = [[name, *(column.get(name, "") for column in columns.values())] for name in figures[0].labels]
    return Table([figures[0].chart.title if len(figures) == 1 else "", *columns], rows, indent="  ")


class Advice(NamedTuple):
    """The text between a section's heading and its figures."""

    opening: str
    tips: tuple[MeasuredTip, ...] = ()  # in order


@dataclass(frozen=True)
class Section:
    question: str
    finding: Finding | None
    figures: Sequence[Figure] = ()
    warnings: Sequence[str] = ()  # of what a designer should look at. They open the report.
    advice: Sequence[Advice] = ()
    audits: Block = ""

    @property
    def tables(self) -> list[list[Figure]]:
        """The figures of each table. Neighbours with the same labels share one."""
        tabled = (figure for figure in self.figures if figure.is_table)
        return [list(alike) for _, alike in groupby(tabled, key=lambda figure: figure.labels)]


@dataclass(frozen=True)
class Document:
    title: str
    notes: list[str]  # about what was left out
    about: str
    sections: list[Section]

    @property
    def findings(self) -> list[str]:
        return [f"{section.question} {section.finding}" for section in self.sections if section.finding]

    @property
    def warnings(self) -> list[str]:
        return [warning for section in self.sections for warning in section.warnings]

    @property
    def figures(self) -> list[Figure]:
        return [figure for section in self.sections for figure in section.figures]


def _filled(sentences: str, first: str = "") -> str:
    return textwrap.fill(sentences, LINE_WIDTH, initial_indent=first, subsequent_indent=" " * len(first))


def as_blocks(document: Document) -> list[Block]:
    """Returns the warnings, and then each finding with its tables."""
    blocks: list[Block] = [
        Group(Heading(f"{document.title}: balance report"), *map(_filled, [document.about, *document.notes])),
        Group(*(_filled(warning, "! ") for warning in document.warnings)),
    ]
    for section in document.sections:
        parts: list[Block] = [section.audits, *(table_of(*figures) for figures in section.tables)]
        parts += [Group(_filled(one.opening, "  "), tips_table(one.tips, indent="  ")) for one in section.advice]
        if section.finding or any(map(str, parts)):
            blocks += [Heading(_filled(f"{section.question} {section.finding or ''}")), *parts]
    return blocks


def point_json(point: Point) -> JsonObject:
    entry: JsonObject = {"label": point.label, "series": point.series, **point.estimate.to_dict()}
    if point.verdict:
        entry["verdict"] = point.verdict
    return entry


def _figure_json(figure: Figure, agreement: Agreement | None) -> JsonObject:
    return {
        "key": figure.key,
        "title": figure.chart.title,
        "agreement": agreement,
        "unit": figure.chart.unit,
        "is_share": figure.is_share,
        "reading": figure.reading,
        "bots": figure.bots,
        "count": figure.count,
        "values": [point_json(point) for point in figure.points],
    }


def _section_json(section: Section) -> JsonObject:
    """The first figure is the one that the finding quotes."""
    finding = section.finding or Finding("", "")
    return {
        "question": section.question,
        "finding": str(section.finding or ""),
        "answer": finding.answer,
        "agreement": finding.agreement,
        "checks": dict(finding.checks),
        "advice": [{"text": opening, "tips": [tip.to_dict() for tip in tips]} for opening, tips in section.advice],
        "figures": [
            _figure_json(one, None if place else finding.agreement) for place, one in enumerate(section.figures)
        ],
    }


def as_json(document: Document) -> JsonObject:
    sections = [_section_json(section) for section in document.sections]
    return {"findings": document.findings, "warnings": document.warnings, "notes": document.notes, "sections": sections}


def as_page(document: Document, command: str) -> str:
    """Returns a page that needs no other file. `command` is the command line that makes it again."""
    import jinja2

    from simcards.present.drawing import picture

    def encoded(chart: AnyChart) -> str:
        """Draws a chart without its title, which the page sets itself in text that wraps to any width."""
        return base64.b64encode(picture([replace(chart, title="")], "svg", size=NARROW)).decode()

    source = Path(__file__).with_name("page.html").read_text("utf-8")
    page: str = jinja2.Template(source, autoescape=True, trim_blocks=True).render(
        document=document,
        command=command,
        picture=encoded,
        as_html=as_html,
        table_of=table_of,
        tips_table=tips_table,
        label=label,
        verbs=VERBS,
    )
    return _NOT_UNICODE.sub("\N{REPLACEMENT CHARACTER}", page)
