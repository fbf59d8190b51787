"""A row for each label, with a dot and its interval for each series."""

import math
import textwrap
from typing import TYPE_CHECKING

from simcards.present.charts import Chart, Point
from simcards.present.panels.style import REFERENCE_LINE, Size, look, scale, wrapped

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

INTERVAL_WIDTH = 1.6  # of its line, in printer's points
MARGIN, LABEL_LINE, POINT_HEIGHT = 1.1, 0.26, 0.15  # inches
ROW_SPREAD, MAX_SERIES_GAP, MARK_REACH = 0.7, 0.28, 0.38  # fractions of the distance between two rows
LEAST_LOG_REACH = 5  # a logarithmic axis makes room for at least this value


def _level(chart: Chart, point: Point) -> float:
    """Its place on the upright axis. Series that share a label lie side by side about its row."""
    sharing = [other.series for other in chart.points if other.label == point.label]
    gap = min(ROW_SPREAD / len(sharing), MAX_SERIES_GAP)
    return chart.labels.index(point.label) + (sharing.index(point.series) - (len(sharing) - 1) / 2) * gap


def _logarithmic_edge(chart: Chart) -> float:
    values = [value for point in chart.points for value in (point.estimate.mean, point.estimate.high)]
    return 2 * max([LEAST_LOG_REACH, *filter(math.isfinite, values)])


def _draw_point(axes: "Axes", chart: Chart, point: Point) -> None:
    factor = scale(percent=chart.percent)
    level, estimate = _level(chart, point), point.estimate * factor
    own = look(chart.series.index(point.series))
    if math.isfinite(estimate.high - estimate.low):
        axes.plot([estimate.low, estimate.high], [level, level], color=own["color"], linewidth=INTERVAL_WIDTH)
    else:
        finite_ends = [end for end in (estimate.low, estimate.high) if math.isfinite(end)]
        axes.update_datalim([(end, level) for end in finite_ends])
    axes.plot([estimate.mean], [level], markersize=5, **own)
    for mark in point.marks:
        axes.plot([mark * factor] * 2, [level - MARK_REACH, level + MARK_REACH], color="#222222", linewidth=1.2)


def _draw_endless(axes: "Axes", chart: Chart) -> None:
    """An interval that lacks an end runs off the axis, with an arrowhead there. The axis must be settled first."""
    left, right = axes.get_xlim()
    axes.set_xlim(left, right)
    for point in chart.points:
        level, estimate = _level(chart, point), point.estimate * scale(percent=chart.percent)
        if math.isnan(estimate.mean) or math.isfinite(estimate.high - estimate.low):
            continue
        colour = look(chart.series.index(point.series))["color"]
        low, high = (min(max(end, left), right) for end in (estimate.low, estimate.high))
        axes.plot([low, high], [level, level], color=colour, linewidth=INTERVAL_WIDTH)
        for end, edge, arrowhead in ((estimate.low, left, "<"), (estimate.high, right, ">")):
            if math.isinf(end):
                axes.plot([edge], [level], color=colour, marker=arrowhead, markerfacecolor="white", clip_on=False)


def draw(axes: "Axes", chart: Chart, size: Size) -> list["Artist"]:
    """Gives a key for each series, for the legend."""
    from matplotlib.ticker import MaxNLocator

    keys: list[Artist] = [axes.plot([], [], markersize=5, **look(place))[0] for place in range(len(chart.series))]
    for point in chart.points:
        _draw_point(axes, chart, point)
    if chart.reference is not None:
        axes.axvline(chart.reference * scale(percent=chart.percent), **REFERENCE_LINE)
    axes.set_yticks(range(len(chart.labels)), [wrapped(label, size.label) for label in chart.labels])
    axes.set(ylim=(len(chart.labels) - 0.4, -0.6), xlabel=wrapped(chart.unit, size.unit))
    axes.xaxis.set_major_locator(MaxNLocator(nbins=int(size.width)))
    if chart.logarithmic:
        axes.set(xscale="log", xlim=(0.8, _logarithmic_edge(chart)))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter("")
    _draw_endless(axes, chart)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    return keys


def height(chart: Chart, size: Size) -> float:
    lines = sum(len(textwrap.wrap(label, size.label)) for label in chart.labels)
    return MARGIN + max(LABEL_LINE * lines, POINT_HEIGHT * len(chart.points))
