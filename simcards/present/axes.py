"""Draws one chart in one panel of a figure. `drawing` puts the panels together.

Series differ in shape as well as in colour, and the colours are those of Okabe and Ito (2008).
"""

import math
import re
import textwrap
from collections.abc import Collection
from dataclasses import dataclass
from statistics import median
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from simcards.present import text
from simcards.present.charts import AnyChart, Chart, HeatMap, Histogram, Point
from simcards.stats.estimates import NOTHING, Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import SubFigure

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "osD^vPX"
Y_UNIT_WRAP = 28  # characters in a line along an upright axis
TICK_STEPS = (1, 2, 5, 10)
PLOT_HEIGHT, TEXT_LINE, LEGEND_LINE = 2.4, 0.2, 0.24  # inches
MOST_LEGEND_COLUMNS = 4
LEGEND_KEY = 7  # takes the room of this many characters

_SPACING = re.compile(r"[\t\n\v\f\r]")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


Style = dict[str, Any]  # keyword arguments for matplotlib, whose values are of many types
REFERENCE_LINE: Style = {"color": "#777777", "linewidth": 0.9, "linestyle": "--", "zorder": 1}


@dataclass(frozen=True)
class Size:
    """A panel's width in inches, and how many characters each of its texts may have in a line."""

    width: float
    title: int
    caption: int
    label: int
    unit: int
    legend: int


WIDE = Size(width=6.4, title=66, caption=95, label=38, unit=52, legend=76)
NARROW = Size(width=4.4, title=44, caption=64, label=20, unit=36, legend=56)  # can be read on a phone


def look(place: int) -> Style:
    """Returns the colour and marker of the series in this place."""
    return {"color": COLOURS[place % len(COLOURS)], "marker": MARKERS[place % len(MARKERS)]}


def printable(text: str) -> str:
    """Puts text on one line, with `�` for each character that XML forbids or nobody can read."""
    return _UNPRINTABLE.sub("�", _SPACING.sub(" ", text))


def wrapped(sentence: str, width: int) -> str:
    return textwrap.fill(printable(sentence), width)


def _scale(chart: Chart | HeatMap) -> int:
    return 100 if chart.percent else 1


# Histograms have bars side by side for a few series, and outlines for more.

MOST_BARS = 60
MOST_SIDE_BY_SIDE = 3  # series
MOST_GROUPS = 20  # of bars that stand side by side; more would be hairlines
MOST_TICKED = 8  # values, if each is to have a tick of its own
BAR_FILL = 0.88  # of the room that a bar has


def _round_number(least: float) -> int:
    """Returns the first of 1, 2, 5, 10, 20 and so on that is at least this."""
    power: int = 10 ** max(math.floor(math.log10(least)), 0)
    return next(digit * power for digit in (1, 2, 5, 10) if digit * power >= least)


def bar_edges(values: Collection[int], most_bars: int = MOST_BARS) -> NDArray[np.float64]:
    """Returns the edges of a histogram's bars.

    Each bar spans equally many of the values that could come up, so that no bar is tall just for holding more.
    """
    least, most = min(values), max(values)
    step = math.gcd(*(value - least for value in values)) or 1
    width = step * _round_number(((most - least) / step + 1) / most_bars)
    return least - step / 2 + width * np.arange((most - least) // width + 2, dtype=np.float64)


def _draw_histogram(axes: "Axes", chart: Histogram, size: Size) -> None:
    series = chart.counts.values()
    values, side_by_side = set[int]().union(*series), len(series) <= MOST_SIDE_BY_SIDE
    edges = bar_edges(values, MOST_GROUPS if side_by_side and len(series) > 1 else MOST_BARS)
    axes.hist(
        [list(counts) for counts in series],
        edges.tolist(),
        weights=[100 * np.array(list(counts.values())) / sum(counts.values()) for counts in series],
        histtype="bar" if side_by_side else "step",
        rwidth=BAR_FILL,
        color=[look(place)["color"] for place in range(len(series))],
    )
    axes.set(xlabel=wrapped(chart.unit, size.unit), ylabel=wrapped(f"% of {chart.counted}", Y_UNIT_WRAP))
    axes.locator_params(axis="x", integer=True, steps=TICK_STEPS, min_n_ticks=1)
    if len(edges) <= MOST_TICKED + 1:
        axes.set_xticks(sorted(values))
    axes.grid(axis="y")


# A curve lies in a band that is its interval.


def _draw_curves(axes: "Axes", chart: Chart, size: Size) -> None:
    from matplotlib.ticker import EngFormatter

    factor = _scale(chart)
    for place, name in enumerate(chart.series):
        points, own = [point for point in chart.points if point.series == name], look(place)
        xs, ys = [float(point.label) for point in points], [point.estimate * factor for point in points]
        axes.fill_between(xs, [y.low for y in ys], [y.high for y in ys], color=own["color"], alpha=0.2, lw=0)
        axes.plot(xs, [y.mean for y in ys], markersize=3, **own)
    if chart.reference is not None:
        axes.axhline(chart.reference * factor, **REFERENCE_LINE)
    elif all(point.estimate.mean >= 0 for point in chart.points):
        axes.set_ylim(bottom=0)
    axes.set(xlabel=wrapped(chart.along, size.unit), ylabel=wrapped(chart.unit, Y_UNIT_WRAP))
    if chart.logarithmic:
        axes.set_xscale("log")
        axes.xaxis.set_minor_formatter("")
    else:
        axes.locator_params(axis="x", integer=True, steps=TICK_STEPS)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))  # like 250k or 1.5M, as counts are typed
    axes.grid(axis="y")


# A dot plot has a row for each label, with a dot and its interval for each series.

BAND, BAND_EDGE = "#D5EEE4", "#007A59"
INTERVAL_WIDTH = 1.6  # of its line, in printer's points
MARGIN, LABEL_LINE, POINT_HEIGHT = 1.1, 0.26, 0.15  # inches
ROW_SPREAD, MAX_SERIES_GAP = 0.7, 0.28  # fractions of the distance between two rows


def _level(chart: Chart, point: Point) -> float:
    """Returns a point's place on the upright axis. Series that share a label lie side by side about its row."""
    sharing = [other.series for other in chart.points if other.label == point.label]
    gap = min(ROW_SPREAD / len(sharing), MAX_SERIES_GAP)
    return chart.labels.index(point.label) + (sharing.index(point.series) - (len(sharing) - 1) / 2) * gap


def _draw_dots(axes: "Axes", chart: Chart, size: Size) -> None:
    factor = _scale(chart)
    dots = []
    for point in chart.points:
        level, estimate, own = _level(chart, point), point.estimate * factor, look(chart.series.index(point.series))
        axes.plot([estimate.mean], [level], markersize=5, zorder=3, **own)
        axes.update_datalim([(estimate.low, level), (estimate.high, level)])  # it passes over infinite ends
        if estimate.is_known:
            dots.append((estimate, level, own["color"]))
    band = [end * factor for end in chart.band or ()]
    for end in filter(math.isfinite, band):
        axes.axvline(end, color=BAND_EDGE, linewidth=1)
    if chart.reference is not None:
        axes.axvline(chart.reference * factor, **REFERENCE_LINE)
    axes.set_yticks(range(len(chart.labels)), [wrapped(label, size.label) for label in chart.labels])
    axes.set(ylim=(len(chart.labels) - 0.4, -0.6), xlabel=wrapped(chart.unit, size.unit))
    axes.locator_params(axis="x", nbins=int(size.width), steps=None)

    # The axis is now settled. An interval that lacks an end runs off it.
    left, right = axes.set_xlim(axes.get_xlim())
    if band:
        axes.axvspan(*np.clip(band, left, right), color=BAND, zorder=0)
    for estimate, level, colour in dots:
        ends = [max(estimate.low, left), min(estimate.high, right)]
        axes.plot(ends, [level, level], color=colour, linewidth=INTERVAL_WIDTH)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


# Heat maps

# These sizes are in inches.
HEAT_MAP_MARGIN, LEAST_HEAT_MAP = 1.3, 1.2
HEAT_MAP_ROW = 0.25
EDGES = 0.5  # of a panel's width, which neither the cells nor the rows' labels get
CHARACTER = 0.075  # the width of one in a cell's figure or a column's label

SCALE_UNIT_WRAP = 34  # characters in a line
COLOUR_HEADROOM = 1.7  # keeps cells light enough for black figures
FIGURE_FONT = 8.5  # printer's points
MOST_SHOWN_DIGITS = 3
NOISE_REACH = 2  # the colours span at least so many intervals, so that noise stays pale


def _colour_scale(chart: HeatMap, cells: list[Estimate]) -> tuple[str, float, float]:
    """Returns the name of a colour map, and the values at its two ends."""
    means = [cell.mean for cell in cells] or [0]
    least, most = min(means), max(means)
    noise = NOISE_REACH * median([cell.width for cell in cells if math.isfinite(cell.width)] or [0])
    if chart.reference is None:
        return "Blues", least, least + COLOUR_HEADROOM * (max(most - least, noise) or 1)
    middle = chart.reference * _scale(chart)
    reach = COLOUR_HEADROOM * (max(most - middle, middle - least, noise) or 1)
    return "PuOr_r", middle - reach, middle + reach


def _figures(cells: list[Estimate]) -> list[str]:
    """Writes the means, all with the same decimal places: enough to tell them apart, and no more."""
    means = [cell.mean for cell in cells] or [0]
    largest, spread = max(map(abs, means)), max(means) - min(means)
    places = min(text.places_for(largest, MOST_SHOWN_DIGITS), text.places_for(spread or largest))
    return [text.number(cell.mean, places) for cell in cells]


def _draw_heat_map(axes: "Axes", chart: HeatMap, size: Size) -> None:
    factor = _scale(chart)
    grid = [[chart.cells.get((row, column), NOTHING) * factor for column in chart.columns] for row in chart.rows]
    means = [[cell.mean for cell in row] for row in grid]
    known = {(x, y): cell for y, row in enumerate(grid) for x, cell in enumerate(row) if math.isfinite(cell.mean)}
    cells = list(known.values())
    colours, low, high = _colour_scale(chart, cells)
    image = axes.imshow(means, cmap=colours, vmin=low, vmax=high, aspect="auto", interpolation="none")

    labels = EDGES + CHARACTER * min(max(map(len, chart.rows)), size.label)
    room = (size.width - labels) / len(chart.columns) / CHARACTER  # characters across a cell
    figures = _figures(cells)
    if all(len(figure) <= room for figure in figures):
        for (x, y), figure in zip(known, figures, strict=True):
            axes.text(x, y, figure, ha="center", va="center", size=FIGURE_FONT)
    else:
        axes.figure.colorbar(image, ax=axes).ax.set_ylim(np.nanmin(means), np.nanmax(means))

    places = range(len(chart.columns))
    if max(len(word) for column in chart.columns for word in column.split(" ")) <= room:
        axes.set_xticks(places, [wrapped(column, int(room) or 1) for column in chart.columns], size=9)
    else:
        axes.set_xticks(places, map(printable, chart.columns), size=9, rotation=40, ha="right")
    axes.set_yticks(range(len(chart.rows)), [wrapped(row, size.label) for row in chart.rows], size=9)
    axes.set(xlabel=wrapped(chart.across, size.unit), ylabel=wrapped(chart.down, SCALE_UNIT_WRAP))
    axes.set_title(wrapped(chart.unit, size.unit), size=9.5, color="#444444")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


# Any chart


def _legend_columns(series: list[str], size: Size) -> int:
    return min(max(size.legend // (LEGEND_KEY + max(map(len, series))), 1), MOST_LEGEND_COLUMNS)


def panel_height(chart: AnyChart, size: Size) -> float:
    """Returns the inches that a chart needs, with its title and legend."""
    height = TEXT_LINE * len(textwrap.wrap(chart.title, size.title))
    if isinstance(chart, HeatMap):
        return height + HEAT_MAP_MARGIN + max(HEAT_MAP_ROW * len(chart.rows), LEAST_HEAT_MAP)
    if len(chart.series) > 1:
        height += LEGEND_LINE * math.ceil(len(chart.series) / _legend_columns(chart.series, size))
    if isinstance(chart, Histogram) or chart.along:
        return height + PLOT_HEIGHT
    lines = sum(len(textwrap.wrap(label, size.label)) for label in chart.labels)
    return height + MARGIN + max(LABEL_LINE * lines, POINT_HEIGHT * len(chart.points))


def draw_panel(panel: "SubFigure", chart: AnyChart, size: Size) -> None:
    if chart.title:
        panel.suptitle(wrapped(chart.title, size.title), x=0.01, ha="left", size=11, weight="bold")
    axes = panel.subplots()
    if isinstance(chart, HeatMap):
        _draw_heat_map(axes, chart, size)
        return
    if isinstance(chart, Histogram):
        _draw_histogram(axes, chart, size)
    else:
        (_draw_curves if chart.along else _draw_dots)(axes, chart, size)
    if len(chart.series) > 1:
        keys = [axes.plot([], [], markersize=5, **look(place))[0] for place in range(len(chart.series))]
        columns = _legend_columns(chart.series, size)
        panel.legend(keys, list(map(printable, chart.series)), loc="outside lower center", ncols=columns, fontsize=9)
