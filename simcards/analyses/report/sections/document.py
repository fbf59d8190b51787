"""A report as text, as JSON, and as one self-contained page."""

import base64
import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from simcards.analyses.balance.balance import MATERIAL_DEVIATIONS, MATERIAL_SHARE
from simcards.analyses.learn.strategy import MeasuredTip
from simcards.analyses.report.sections.figures import Advice, Check, Document, Figure, ReportChart, Section
from simcards.present import text
from simcards.present.charts import Chart, HeatMap, Histogram, Point
from simcards.present.panels.style import NARROW
from simcards.stats.estimates import NOTHING
from simcards.support.errors import PACKAGE
from simcards.support.json_types import JsonObject
from simcards.support.parsing import named

LINE_WIDTH = 110
BADGES = {"holds": "both bots", "differs": "depends on the bot", "unsure": "not confirmed", "joint": "both bots"}
VERDICTS_KEY = (
    f"A gain, or a difference from the table's mean, is material if it is surely over {MATERIAL_DEVIATIONS} standard "
    f"deviations of a score or {100 * MATERIAL_SHARE:g} percentage point of wins, and negligible if it is surely under."
)
_NOT_UNICODE = re.compile(r"[\ud800-\udfff]")  # how Python holds the bytes of a path that is not UTF-8


def findings(document: Document) -> list[str]:
    return [f"{section.question} {section.finding}" for section in document.sections if section.finding]


def _filled(sentences: str, first: str = "", later: str = "  ") -> str:
    return textwrap.fill(sentences, LINE_WIDTH, initial_indent=first, subsequent_indent=later)


def _worth(tip: MeasuredTip) -> str:
    return f"Worth {text.rough(tip.worth)}" + ("." if tip.is_shown_to_help else ", so not shown to help.")


def _advice_lines(section: Section) -> list[str]:
    """The section's tips, and what its figures say."""
    lines = ["", section.question]
    for advice in section.advice:
        lines.append(_filled(advice.opening, "  ", "    "))
        for number, tip in enumerate(advice.tips, 1):
            lines.append(_filled(f"{tip.text} {_worth(tip)}", f"  {number}. ", " " * 5))
    checked = [f"{figure.chart.title}. {figure.check.words}" for figure in section.figures if figure.check]
    return [*lines, *(_filled(sentences, "  ", "    ") for sentences in checked)]


def as_text(document: Document) -> str:
    lines = [
        f"{document.title}: balance report",
        document.about,
        *document.notes,
        "",
        *map(_filled, findings(document)),
    ]
    for section in document.sections:
        if section.advice:
            lines += _advice_lines(section)
    return "\n".join(lines)


def _is_share(chart: ReportChart) -> bool:
    return isinstance(chart, Histogram) or chart.percent


def _points(chart: ReportChart) -> Sequence[Point]:
    """Its numbers. The scores of one deal depend on each other, so the shares of a histogram get no interval."""
    if isinstance(chart, Chart):
        return chart.points
    if isinstance(chart, HeatMap):
        return [Point(row, cell, column) for (row, column), cell in chart.cells.items()]
    points = []
    for series, counts in chart.counts.items():
        total = sum(counts.values())
        points += [Point(str(value), replace(NOTHING, mean=times / total), series) for value, times in counts.items()]
    return points


def _point_json(point: Point) -> JsonObject:
    entry: JsonObject = {"label": point.label, "series": point.series, **point.estimate.to_dict()}
    if point.verdict:
        entry["verdict"] = point.verdict
    return entry


def _check_json(check: Check | None) -> JsonObject:
    return {"agreement": check.agreement, "check": check.words} if check else {"agreement": None, "check": None}


def _figure_json(figure: Figure) -> JsonObject:
    return {
        "key": figure.key,
        "title": figure.chart.title,
        **_check_json(figure.check),
        "unit": figure.chart.unit,
        "is_share": _is_share(figure.chart),
        "reading": figure.reading,
        "bots": figure.bots,
        "count": figure.count,
        "values": [_point_json(point) for point in _points(figure.chart)],
    }


def _advice_json(advice: Advice) -> JsonObject:
    return {"text": advice.opening, "tips": [{"text": tip.text, "worth": tip.worth.to_dict()} for tip in advice.tips]}


def _section_json(section: Section) -> JsonObject:
    finding = section.finding
    return {
        "question": section.question,
        "finding": str(finding or ""),
        "answer": finding.answer if finding else "",
        **_check_json(finding.check if finding else None),
        "advice": [_advice_json(advice) for advice in section.advice],
        "figures": [_figure_json(figure) for figure in section.figures],
    }


def as_json(document: Document) -> JsonObject:
    sections = [_section_json(section) for section in document.sections]
    return {"findings": findings(document), "notes": document.notes, "sections": sections}


def value_rows(document: Document) -> list[JsonObject]:
    """A row for each number of each figure."""
    rows: list[JsonObject] = []
    for section in document.sections:
        for figure in section.figures:
            rows += [{"figure": figure.key, **_point_json(point)} for point in _points(figure.chart)]
    return rows


def leading_charts(document: Document) -> list[ReportChart]:
    """The first of each section that is worth drawing."""
    drawn = ([figure.drawn for figure in section.figures if not figure.constant] for section in document.sections)
    return [charts[0] for charts in drawn if charts]


def charts_named(document: Document, keys: Sequence[str]) -> list[ReportChart]:
    charts = {figure.key: figure.drawn for section in document.sections for figure in section.figures}
    return [charts[named("figure", key, charts)] for key in keys]


def _table_rows(chart: ReportChart) -> list[list[str]]:
    rows = []
    for point in _points(chart):
        name = ", ".join(filter(None, (point.label, point.series)))
        mean, span = text.rough_cells(point.estimate, percent=_is_share(chart))
        rows.append([name, mean, "" if isinstance(chart, Histogram) else span, point.verdict])
    return rows


def as_html(document: Document, command: str) -> str:
    """`command` is the command line that makes this page again."""
    import jinja2

    from simcards.present.drawing import picture

    def encoded(chart: ReportChart) -> str:
        """The page sets the title itself, in text that wraps to any width."""
        return base64.b64encode(picture([replace(chart, title="")], "svg", size=NARROW)).decode()

    source = (PACKAGE / "analyses/report/sections/page.html").read_text("utf-8")
    page: str = jinja2.Template(source, autoescape=True, trim_blocks=True).render(
        title=document.title,
        about="\n".join([document.about, *document.notes]),
        sections=sorted(document.sections, key=lambda section: not section.early),
        command=command,
        picture=encoded,
        rows=_table_rows,
        worth=_worth,
        badges=BADGES,
        verdicts_key=VERDICTS_KEY,
    )
    return _NOT_UNICODE.sub("\N{REPLACEMENT CHARACTER}", page)
