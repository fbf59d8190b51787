"""Heat maps, and the cross-table of a tournament, which is one."""

import math
from statistics import median
from typing import TYPE_CHECKING

import numpy as np

from simcards.present import text
from simcards.present.charts import CrossTable, HeatMap
from simcards.present.panels.style import Size, scale, wrapped
from simcards.stats.estimates import NOTHING, Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.image import AxesImage

# Inches
CROSS_TABLE_MARGIN, CROSS_TABLE_ROW = 1.8, 0.55
HEAT_MAP_MARGIN, HEAT_MAP_ROW, LEAST_HEAT_MAP = 1.3, 0.25, 1.2
EDGES = 0.5  # of a panel's width, which neither the cells nor the rows' labels get
CHARACTER = 0.075  # the width of one in a cell's figure or a column's label

SCALE_UNIT_WRAP = 34  # characters in a line
COLOUR_HEADROOM = 1.7  # keeps cells light enough for black figures
MANY_NAMES = 5  # a cross-table of this many needs smaller figures, on three lines
MOST_SHOWN_DIGITS = 3
NOISE_REACH = 2  # the colours span at least so many intervals, so that noise stays pale


def _interval_text(estimate: Estimate, *, narrow: bool) -> str:
    mean, span = text.mean_and_range(estimate, signed=True)
    return "\n".join([mean, span.replace(" to ", "\nto ") if narrow else span])


def draw_cross_table(axes: "Axes", chart: CrossTable) -> None:
    names, factor = chart.names, scale(percent=chart.percent)
    grid = [[chart.cells[hero, field].mean * factor for field in names] for hero in names]
    reach = COLOUR_HEADROOM * (max(abs(value) for row in grid for value in row) or 1)
    image = axes.imshow(grid, cmap="PuOr", vmin=-reach, vmax=reach, aspect="auto")
    narrow = len(names) >= MANY_NAMES
    size = 6 if narrow else 8
    for (hero, field), estimate in chart.cells.items():
        figures = "-" if hero == field else _interval_text(estimate * factor, narrow=narrow)
        axes.text(names.index(field), names.index(hero), figures, ha="center", va="center", size=size)
    axes.set_xticks(range(len(names)), names, rotation=25, ha="right")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="the field", ylabel="the hero")
    axes.figure.colorbar(image, ax=axes, label=wrapped(chart.unit, SCALE_UNIT_WRAP))


def cross_table_height(chart: CrossTable) -> float:
    return CROSS_TABLE_MARGIN + CROSS_TABLE_ROW * len(chart.names)


def _places(cells: list[Estimate]) -> int:
    """The same for all cells: what a typical interval bears out, and no more than the eye can take in."""
    largest = max(abs(cell.mean) for cell in cells) or 1
    borne_out = sorted(text.decimals(cell) - (cell.low < cell.high) for cell in cells)[len(cells) // 2]
    spread = max(cell.mean for cell in cells) - min(cell.mean for cell in cells) or largest
    enough = min(MOST_SHOWN_DIGITS - 1 - math.floor(math.log10(largest)), 1 - math.floor(math.log10(spread)))
    return max(min(borne_out, enough), 0 if largest >= 1 else -math.floor(math.log10(largest)))


def _usual_width(chart: HeatMap) -> float:
    widths = [width for cell in chart.cells.values() if math.isfinite(width := cell.high - cell.low)]
    return median(widths or [0]) * scale(percent=chart.percent)


def _shade(axes: "Axes", chart: HeatMap, means: list[list[float]]) -> "AxesImage":
    seen = [mean for row in means for mean in row if math.isfinite(mean)] or [0]
    least, most = min(seen), max(seen)
    noise = NOISE_REACH * _usual_width(chart)
    if chart.reference is None:
        colours, low, high = "Blues", least, least + COLOUR_HEADROOM * (max(most - least, noise) or 1)
    else:
        middle = chart.reference * scale(percent=chart.percent)
        reach = COLOUR_HEADROOM * (max(most - middle, middle - least, noise) or 1)
        colours, low, high = "PuOr_r", middle - reach, middle + reach
    return axes.imshow(np.array(means), cmap=colours, vmin=low, vmax=high, aspect="auto", interpolation="none")


def draw_heat_map(axes: "Axes", chart: HeatMap, size: Size) -> None:
    factor = scale(percent=chart.percent)
    grid = [[chart.cells.get((row, column), NOTHING) * factor for column in chart.columns] for row in chart.rows]
    means = [[cell.mean for cell in row] for row in grid]
    image = _shade(axes, chart, means)
    known = {(x, y): cell for y, row in enumerate(grid) for x, cell in enumerate(row) if math.isfinite(cell.mean)}
    places = _places(list(known.values())) if known else 0
    figures = {place: text.number(cell.mean, places) for place, cell in known.items()}
    labels = EDGES + CHARACTER * min(max(map(len, chart.rows)), size.label)
    room = (size.width - labels) / len(chart.columns) / CHARACTER  # characters across a cell
    if max(map(len, figures.values()), default=0) <= room:
        for (x, y), figure in figures.items():
            axes.text(x, y, figure, ha="center", va="center", size=8.5)
    else:
        bar = axes.figure.colorbar(image, ax=axes)
        bar.ax.set_ylim(np.nanmin(means), np.nanmax(means))
    if max(len(word) for column in chart.columns for word in column.split(" ")) <= room:
        axes.set_xticks(
            range(len(chart.columns)), [wrapped(column, int(room) or 1) for column in chart.columns], size=9
        )
    else:
        axes.set_xticks(range(len(chart.columns)), chart.columns, size=9, rotation=40, ha="right")
    axes.set_yticks(range(len(chart.rows)), [wrapped(row, size.label) for row in chart.rows], size=9)
    axes.set(xlabel=wrapped(chart.across, size.unit), ylabel=wrapped(chart.down, SCALE_UNIT_WRAP))
    axes.set_title(wrapped(chart.unit, size.unit), size=9.5, color="#444444")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def heat_map_height(chart: HeatMap) -> float:
    return HEAT_MAP_MARGIN + max(HEAT_MAP_ROW * len(chart.rows), LEAST_HEAT_MAP)
