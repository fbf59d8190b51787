"""A report as a document of sections and figures, and its rendering as blocks, as JSON and as one page."""

import base64
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

from simcards.analyses.balance import MATERIAL_DEVIATIONS, MATERIAL_SHARE
from simcards.analyses.learn.strategy import MeasuredTip
from simcards.analyses.report.study import Bots
from simcards.catalog.specs import label
from simcards.model.options import Unit
from simcards.present import text
from simcards.present.axes import NARROW
from simcards.present.blocks import Block, Group, Heading, Table, as_html
from simcards.present.charts import Chart, HeatMap, Histogram, Point
from simcards.stats.estimates import NOTHING, Estimate
from simcards.support.json_types import JsonObject

LINE_WIDTH = 110
BADGES = {"holds": "both bots", "differs": "depends on the bot", "unsure": "not confirmed", "joint": "both bots"}
VERDICTS_KEY = (
    f"A gain, or a difference from the table's mean, is material if it is surely over {MATERIAL_DEVIATIONS} standard "
    f"deviations of a score or {100 * MATERIAL_SHARE:g} percentage point of wins, and negligible if it is surely under."
)
_NOT_UNICODE = re.compile(r"[\ud800-\udfff]")  # how Python holds the bytes of a path that is not UTF-8

ReportChart = Chart | HeatMap | Histogram
Agreement = Literal["holds", "differs", "unsure", "joint"]  # "joint" is for a measure that takes both bots at once


def agreement_of(first: object | None, second: object | None) -> Agreement:
    """Compares the answers of the two bots. An answer is None where the games cannot tell."""
    if first is None or second is None:
        return "unsure"
    return "holds" if first == second else "differs"


def agreement_of_all(parts: Iterable[Agreement]) -> Agreement:
    """Combines the agreements of a finding that says several things."""
    found = set(parts)
    if "differs" in found:
        return "differs"
    return "holds" if found == {"holds"} else "unsure"


class Check(NamedTuple):
    """What became of a statement when it was tried with the second bot."""

    agreement: Agreement
    words: str

    @staticmethod
    def of(bots: Bots, agreement: Agreement) -> "Check":
        main, second = map(label, bots)
        words = {
            "holds": f"With {second} the answer is the same.",
            "differs": f"That is with {main}, and it does not hold with {second}.",
            "unsure": f"With {second} the games leave it open.",
            "joint": f"That is with {main} and {second} together.",
        }
        return Check(agreement, words[agreement])


@dataclass(frozen=True)
class Figure:
    key: str  # its name in JSON
    chart: ReportChart  # whose title says what it shows
    reading: str  # how to read it
    counts: Mapping[str, int]  # of the games that it rests on, by bot or by game
    unit: Unit = "deal"
    line_up: str = ""  # who played, unless each bot of `counts` had every seat
    check: Check | None = None  # of its title
    constant: bool = False  # nothing in it varied, or it is one number, so its title says all and it is not drawn
    stand_in: ReportChart | None = None  # is drawn in place of a chart that would be hard to read

    @property
    def drawn(self) -> ReportChart:
        return self.stand_in or self.chart

    @property
    def bots(self) -> str:
        return self.line_up or f"{text.listing(list(map(label, self.counts)), 'or')} in every seat"

    @property
    def count(self) -> str:
        """The sample in words, like "200 deals for heuristic; 50 deals for mc:4 and mc:16"."""
        names = defaultdict(list)
        for name, count in self.counts.items():
            names[text.games(count, self.unit)].append(label(name))
        if len(names) == 1:
            return next(iter(names))
        return "; ".join(f"{games} for {text.listing(alike)}" for games, alike in names.items())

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
    def table(self) -> Table:
        rows = []
        for point in self.points:
            mean, span = text.rough_cells(point.estimate, percent=self.is_share)
            name = ", ".join(filter(None, (point.label, point.series)))
            rows.append([name, mean, "" if isinstance(self.chart, Histogram) else span, point.verdict])
        return Table([getattr(self.chart, "along", ""), "estimate", "95% interval", ""], rows)


class Evidence(NamedTuple):
    """A row of the table under the findings."""

    measure: str
    main: Estimate
    second: Estimate  # with the second bot
    percent: bool


@dataclass(frozen=True)
class ReportFinding:
    answer: str  # a word or two
    detail: str  # one sentence, without its full stop
    check: Check | None = None
    evidence: Sequence[Evidence] = ()

    @property
    def verdict(self) -> str:
        """The answer, unless the second bot contradicts it."""
        return "It depends on the bot." if self.check and self.check.agreement == "differs" else self.answer

    def __str__(self) -> str:
        return " ".join(filter(None, (self.verdict, f"{self.detail}.", self.check and self.check.words)))


class Advice(NamedTuple):
    """The text between a section's heading and its figures."""

    opening: str
    tips: tuple[MeasuredTip, ...] = ()  # in order


@dataclass(frozen=True)
class Section:
    question: str
    finding: ReportFinding | None  # one of those that open the report
    figures: list[Figure]
    advice: Sequence[Advice] = ()
    early: bool = False  # a page puts it before the sections that back the findings up


@dataclass(frozen=True)
class Document:
    title: str
    about: str
    notes: list[str]  # about what was left out
    sections: list[Section]
    bots: list[str] = field(default_factory=list)  # the two that head the table of evidence

    @property
    def findings(self) -> list[str]:
        return [f"{section.question} {section.finding}" for section in self.sections if section.finding]

    @property
    def figures(self) -> list[Figure]:
        return [figure for section in self.sections for figure in section.figures]

    @property
    def evidence(self) -> Block:
        rows = [
            [measure, text.quoted(main, percent), text.quoted(second, percent)]
            for section in self.sections
            if section.finding
            for measure, main, second, percent in section.finding.evidence
        ]
        return Table(["measure", *self.bots], rows) if rows else ""


def _worth(tip: MeasuredTip) -> str:
    return f"Worth {text.rough(tip.worth)}" + ("." if tip.is_shown_to_help else ", so not shown to help.")


def _filled(sentences: str, first: str = "") -> str:
    return textwrap.fill(sentences, LINE_WIDTH, initial_indent=first, subsequent_indent=" " * (len(first) or 2))


def as_blocks(document: Document) -> list[Block]:
    """Returns the findings with their evidence, and the sections that have advice."""
    blocks: list[Block] = [
        Group(Heading(f"{document.title}: balance report"), document.about, *document.notes),
        Group(*map(_filled, document.findings)),
        document.evidence,
    ]
    for section in document.sections:
        lines = []
        for opening, tips in section.advice:
            lines.append(_filled(opening, "  "))
            lines += [_filled(f"{tip.text} {_worth(tip)}", f"  {number}. ") for number, tip in enumerate(tips, 1)]
        if lines:
            lines += [_filled(f"{one.chart.title}. {one.check.words}", "  ") for one in section.figures if one.check]
            blocks.append(Group(Heading(section.question), *lines))
    return blocks


def point_json(point: Point) -> JsonObject:
    entry: JsonObject = {"label": point.label, "series": point.series, **point.estimate.to_dict()}
    if point.verdict:
        entry["verdict"] = point.verdict
    return entry


def _check_json(check: Check | None) -> JsonObject:
    agreement, words = check or (None, None)
    return {"agreement": agreement, "check": words}


def _figure_json(figure: Figure) -> JsonObject:
    return {
        "key": figure.key,
        "title": figure.chart.title,
        **_check_json(figure.check),
        "unit": figure.chart.unit,
        "is_share": figure.is_share,
        "reading": figure.reading,
        "bots": figure.bots,
        "count": figure.count,
        "values": [point_json(point) for point in figure.points],
    }


def _section_json(section: Section) -> JsonObject:
    finding = section.finding
    return {
        "question": section.question,
        "finding": str(finding or ""),
        "answer": finding.verdict if finding else "",
        **_check_json(finding.check if finding else None),
        "advice": [{"text": opening, "tips": [tip.to_dict() for tip in tips]} for opening, tips in section.advice],
        "figures": [_figure_json(figure) for figure in section.figures],
    }


def as_json(document: Document) -> JsonObject:
    sections = [_section_json(section) for section in document.sections]
    return {"findings": document.findings, "notes": document.notes, "sections": sections}


def as_page(document: Document, command: str) -> str:
    """Returns a page that needs no other file. `command` is the command line that makes it again."""
    import jinja2

    from simcards.present.drawing import picture

    def encoded(chart: ReportChart) -> str:
        """Draws a chart without its title, which the page sets itself in text that wraps to any width."""
        return base64.b64encode(picture([replace(chart, title="")], "svg", size=NARROW)).decode()

    source = Path(__file__).with_name("page.html").read_text("utf-8")
    page: str = jinja2.Template(source, autoescape=True, trim_blocks=True).render(
        document=document,
        command=command,
        picture=encoded,
        as_html=as_html,
        worth=_worth,
        badges=BADGES,
        verdicts_key=VERDICTS_KEY,
    )
    return _NOT_UNICODE.sub("\N{REPLACEMENT CHARACTER}", page)
