"""A report as text, as JSON, and as one self-contained page."""

import base64
import re
import textwrap

from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.present.report.figures import Document, Figure, Section
from simcards.support.errors import PACKAGE
from simcards.support.json_types import JsonObject

LINE_WIDTH = 110
_NOT_UNICODE = re.compile(r"[\ud800-\udfff]")  # how Python holds the bytes of a path that is not UTF-8


def findings(document: Document) -> list[str]:
    return [f"{section.question} {section.finding}" for section in document.sections if section.finding]


def as_text(document: Document) -> str:
    wrapped = [textwrap.fill(finding, LINE_WIDTH, subsequent_indent="  ") for finding in findings(document)]
    return "\n".join([f"{document.title}: balance report", document.about, *document.notes, "", *wrapped])


def _point_json(point: Point) -> JsonObject:
    entry: JsonObject = {"label": point.label, "series": point.series, **point.estimate.to_dict()}
    if point.verdict:
        entry["verdict"] = point.verdict
    return entry


def _figure_json(figure: Figure) -> JsonObject:
    return {
        "key": figure.key,
        "title": figure.chart.title,
        "unit": figure.chart.unit,
        "is_share": figure.chart.percent,
        "reading": figure.reading,
        "bots": figure.bots,
        "count": figure.count,
        "values": [_point_json(point) for point in figure.chart.points],
    }


def _section_json(section: Section) -> JsonObject:
    figures = [_figure_json(figure) for figure in section.figures]
    return {"question": section.question, "finding": section.finding, "figures": figures}


def as_json(document: Document) -> JsonObject:
    sections = [_section_json(section) for section in document.sections]
    return {"findings": findings(document), "notes": document.notes, "sections": sections}


def value_rows(document: Document) -> list[JsonObject]:
    """A row for each number of each figure."""
    rows: list[JsonObject] = []
    for section in document.sections:
        for figure in section.figures:
            rows += [{"figure": figure.key, **_point_json(point)} for point in figure.chart.points]
    return rows


def leading_charts(document: Document) -> list[Chart]:
    return [section.figures[0].chart for section in document.sections]


def _table_rows(chart: Chart) -> list[list[str]]:
    rows = []
    for point in chart.points:
        name = ", ".join(filter(None, (point.label, point.series)))
        rows.append([name, *text.mean_and_range(point.estimate, percent=chart.percent), point.verdict])
    return rows


def as_html(document: Document, command: str) -> str:
    """`command` is the command line that makes this page again."""
    import jinja2

    from simcards.present.drawing import picture

    def encoded(chart: Chart) -> str:
        return base64.b64encode(picture([chart], "svg")).decode()

    source = (PACKAGE / "present/report/page.html").read_text("utf-8")
    page: str = jinja2.Template(source, autoescape=True, trim_blocks=True).render(
        title=document.title,
        about="\n".join([document.about, *document.notes]),
        sections=document.sections,
        command=command,
        picture=encoded,
        rows=_table_rows,
    )
    return _NOT_UNICODE.sub("\N{REPLACEMENT CHARACTER}", page)
