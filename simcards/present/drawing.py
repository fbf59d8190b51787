"""Every plot, in one style. Series differ in marker as well as in colour, and the colours are Okabe and Ito's."""

import io
import logging
import math
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypedDict

from simcards.present import text
from simcards.present.canvas import our_style
from simcards.present.charts import Chart, CrossTable, Point
from simcards.present.lettering import characters_in, fonts_for, printable, printable_chart
from simcards.stats.estimates import Estimate
from simcards.support.errors import brief

if TYPE_CHECKING:  # matplotlib itself is imported only within `our_style`
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, SubFigure
    from matplotlib.lines import Line2D

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "osD^vPX"
DOTS_AN_INCH = 110
LEGEND_COLUMNS = 4
INTERVAL_WIDTH = 1.6  # of its line, in printer's points

# Inches
WIDTH, MAX_HEIGHT = 6.4, 300
TEXT_LINE, LEGEND_LINE, LABEL_LINE, POINT_HEIGHT, CELL_HEIGHT = 0.2, 0.24, 0.26, 0.15, 0.55
ROWS_MARGIN, CROSS_TABLE_MARGIN, CURVES_HEIGHT = 1.1, 1.8, 2.4

# Characters in a line
TITLE_WRAP, CAPTION_WRAP, LABEL_WRAP, X_UNIT_WRAP, Y_UNIT_WRAP, SCALE_UNIT_WRAP = 66, 95, 38, 52, 28, 34

# Fractions of the distance between two rows
ROW_SPREAD, MAX_SERIES_GAP, MARK_REACH = 0.7, 0.28, 0.38

LEAST_LOG_REACH = 5  # a logarithmic axis makes room for at least this value
COLOUR_HEADROOM = 1.7  # keeps cells light enough for black figures
MANY_NAMES = 5  # a cross-table of this many needs smaller figures, on three lines

log = logging.getLogger("simcards")


class _Look(TypedDict):
    color: str
    marker: str


def _look(place: int) -> _Look:
    return {"color": COLOURS[place % len(COLOURS)], "marker": MARKERS[place % len(MARKERS)]}


def _wrapped(sentence: str, width: int) -> str:
    return "\n".join(textwrap.wrap(sentence, width))


def _scale(chart: Chart | CrossTable) -> int:
    return 100 if chart.percent else 1


def _level(chart: Chart, point: Point) -> float:
    """Its place on the upright axis. Series that share a label lie side by side about its row."""
    sharing = [other.series for other in chart.points if other.label == point.label]
    gap = min(ROW_SPREAD / len(sharing), MAX_SERIES_GAP)
    return chart.labels.index(point.label) + (sharing.index(point.series) - (len(sharing) - 1) / 2) * gap


def _logarithmic_edge(chart: Chart) -> float:
    values = [value for point in chart.points for value in (point.estimate.mean, point.estimate.high)]
    return 2 * max([LEAST_LOG_REACH, *filter(math.isfinite, values)])


def _draw_point(axes: "Axes", chart: Chart, point: Point) -> None:
    level, estimate = _level(chart, point), point.estimate * _scale(chart)
    look = _look(chart.series.index(point.series))
    if math.isfinite(estimate.high - estimate.low):
        axes.plot([estimate.low, estimate.high], [level, level], color=look["color"], linewidth=INTERVAL_WIDTH)
    else:
        finite_ends = [end for end in (estimate.low, estimate.high) if math.isfinite(end)]
        axes.update_datalim([(end, level) for end in finite_ends])
    axes.plot([estimate.mean], [level], markersize=5, **look)
    for mark in point.marks:
        at = mark * _scale(chart)
        axes.plot([at, at], [level - MARK_REACH, level + MARK_REACH], color="#222222", linewidth=1.2)


def _draw_endless(axes: "Axes", chart: Chart) -> None:
    """An interval that lacks an end runs off the axis, with an arrowhead there. The axis must be settled first."""
    left, right = axes.get_xlim()
    axes.set_xlim(left, right)
    for point in chart.points:
        level, estimate = _level(chart, point), point.estimate * _scale(chart)
        if math.isnan(estimate.mean) or math.isfinite(estimate.high - estimate.low):
            continue
        colour = _look(chart.series.index(point.series))["color"]
        low, high = (min(max(end, left), right) for end in (estimate.low, estimate.high))
        axes.plot([low, high], [level, level], color=colour, linewidth=INTERVAL_WIDTH)
        for end, edge, arrowhead in ((estimate.low, left, "<"), (estimate.high, right, ">")):
            if math.isinf(end):
                axes.plot([edge], [level], color=colour, marker=arrowhead, markerfacecolor="white", clip_on=False)


def _draw_rows(axes: "Axes", chart: Chart) -> list["Line2D"]:
    """Gives a line of each series, for the legend."""
    from matplotlib.ticker import MaxNLocator

    keys = [axes.plot([], [], markersize=5, **_look(place))[0] for place in range(len(chart.series))]
    for point in chart.points:
        _draw_point(axes, chart, point)
    if chart.reference is not None:
        axes.axvline(chart.reference * _scale(chart), color="#777777", linewidth=0.9, linestyle="--", zorder=1)
    axes.set_yticks(range(len(chart.labels)), [_wrapped(label, LABEL_WRAP) for label in chart.labels])
    axes.set(ylim=(len(chart.labels) - 0.4, -0.6), xlabel=_wrapped(chart.unit, X_UNIT_WRAP))
    axes.xaxis.set_major_locator(MaxNLocator(nbins=6))
    if chart.logarithmic:
        axes.set(xscale="log", xlim=(0.8, _logarithmic_edge(chart)))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter("")
    _draw_endless(axes, chart)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    return keys


def _draw_curves(axes: "Axes", chart: Chart) -> list["Line2D"]:
    """Gives the line of each series, for the legend."""
    from matplotlib.ticker import MaxNLocator

    keys = []
    for place, name in enumerate(chart.series):
        points, look = [point for point in chart.points if point.series == name], _look(place)
        xs, ys = [float(point.label) for point in points], [point.estimate * _scale(chart) for point in points]
        axes.fill_between(xs, [y.low for y in ys], [y.high for y in ys], color=look["color"], alpha=0.2, lw=0)
        keys += axes.plot(xs, [y.mean for y in ys], markersize=3, **look)
    axes.set(xlabel=chart.along, ylabel=_wrapped(chart.unit, Y_UNIT_WRAP), ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y")
    return keys


def _cell_text(estimate: Estimate, *, narrow: bool) -> str:
    mean, span = text.mean_and_range(estimate, signed=True)
    return "\n".join([mean, span.replace(" to ", "\nto ") if narrow else span])


def _draw_cross_table(axes: "Axes", chart: CrossTable) -> None:
    names, scale = chart.names, _scale(chart)
    grid = [[chart.cells[hero, field].mean * scale for field in names] for hero in names]
    reach = COLOUR_HEADROOM * (max(abs(value) for row in grid for value in row) or 1)
    image = axes.imshow(grid, cmap="PuOr", vmin=-reach, vmax=reach, aspect="auto")
    narrow = len(names) >= MANY_NAMES
    size = 6 if narrow else 8
    for (hero, field), estimate in chart.cells.items():
        figures = "-" if hero == field else _cell_text(estimate * scale, narrow=narrow)
        axes.text(names.index(field), names.index(hero), figures, ha="center", va="center", size=size)
    axes.set_xticks(range(len(names)), names, rotation=25, ha="right")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="the field", ylabel="the hero")
    axes.figure.colorbar(image, ax=axes, label=_wrapped(chart.unit, SCALE_UNIT_WRAP))


def _height(chart: Chart | CrossTable) -> float:
    """In inches."""
    height = TEXT_LINE * len(textwrap.wrap(chart.title, TITLE_WRAP))
    if isinstance(chart, CrossTable):
        return height + CROSS_TABLE_MARGIN + CELL_HEIGHT * len(chart.names)
    if len(chart.series) > 1:
        height += LEGEND_LINE * math.ceil(len(chart.series) / LEGEND_COLUMNS)
    if chart.along:
        return height + CURVES_HEIGHT
    lines = sum(len(textwrap.wrap(label, LABEL_WRAP)) for label in chart.labels)
    return height + ROWS_MARGIN + max(LABEL_LINE * lines, POINT_HEIGHT * len(chart.points))


def _draw(panel: "SubFigure", chart: Chart | CrossTable) -> None:
    panel.suptitle(_wrapped(chart.title, TITLE_WRAP), x=0.01, ha="left", size=11, weight="bold")
    axes = panel.subplots()
    if isinstance(chart, CrossTable):
        _draw_cross_table(axes, chart)
        return
    keys = _draw_curves(axes, chart) if chart.along else _draw_rows(axes, chart)
    if len(keys) > 1:
        panel.legend(keys, chart.series, loc="outside lower center", ncols=LEGEND_COLUMNS, fontsize=9)


def _figure(charts: Sequence[Chart | CrossTable], caption: str, columns: int) -> "Figure":
    from matplotlib.figure import Figure

    rows = [charts[first : first + columns] for first in range(0, len(charts), columns)]
    heights = [max(map(_height, row)) for row in rows]
    caption = _wrapped(caption, CAPTION_WRAP * columns)
    height = min(sum(heights) + TEXT_LINE * len(caption.splitlines()), MAX_HEIGHT)
    figure = Figure(figsize=(WIDTH * columns, height), layout="constrained")
    panels = figure.subfigures(len(rows), columns, height_ratios=heights, squeeze=False, hspace=0.04 / len(rows))
    for panel, chart in zip(panels.flat, charts, strict=False):
        _draw(panel, chart)
    if caption:
        figure.supxlabel(caption, x=0.01, ha="left", size=8.5, color="#444444")
    return figure


def _use_fonts_for(characters: set[str]) -> None:
    import matplotlib

    families, missing = fonts_for(characters)
    matplotlib.rcParams["font.family"] = ["sans-serif", *families]
    if missing:
        log.warning(
            "No installed font has %s, so the plot shows boxes. An SVG file keeps the text.",
            brief("".join(sorted(missing))),
        )


def picture(charts: Sequence[Chart | CrossTable], kind: str, caption: str = "", columns: int = 2) -> bytes:
    """The charts side by side, as "png" or "svg"."""
    charts = [printable_chart(chart) for chart in charts]
    caption = printable(caption.replace(".\n", "\n").replace("\n", ". "))
    buffer = io.BytesIO()
    with our_style():
        if kind == "png":  # an SVG holds text, and whoever shows it finds the fonts
            _use_fonts_for(set(caption).union(*map(characters_in, charts)))
        unstamped = {"Date": None} if kind == "svg" else {"Software": None}
        figure = _figure(charts, caption, min(columns, len(charts)))
        figure.savefig(buffer, format=kind, dpi=DOTS_AN_INCH, metadata=unstamped)
    return buffer.getvalue()
