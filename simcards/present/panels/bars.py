"""A histogram: bars side by side for a few series, and outlines for more."""

import math
from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from simcards.present.charts import Histogram
from simcards.present.panels.style import Y_UNIT_WRAP, Size, look, wrapped

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

HEIGHT = 2.4  # inches
MOST_BARS = 60
MOST_SIDE_BY_SIDE = 3  # series
MOST_GROUPS = 20  # of bars that stand side by side; more would be hairlines
MOST_TICKED = 8  # values, if each is to have a tick of its own
BAR_FILL = 0.88  # of the room that a bar has
LINE_STYLES = ("-", "--", "-.", ":")


def _round_number(least: float) -> int:
    """The first of 1, 2, 5, 10, 20 and so on that is at least this."""
    power: int = 10 ** max(math.floor(math.log10(least)), 0)
    return next(digit * power for digit in (1, 2, 5, 10) if digit * power >= least)


def bar_edges(values: Collection[float], most_bars: int = MOST_BARS) -> NDArray[np.float64]:
    """Each bar spans equally many of the values that could come up, so that no bar is tall just for holding more."""
    least, most = min(values, default=0), max(values, default=0)
    if all(float(value).is_integer() for value in values):
        step = math.gcd(*(int(value - least) for value in values)) or 1
        width = step * _round_number(((most - least) / step + 1) / most_bars)
        return least - step / 2 + width * np.arange((most - least) // width + 2, dtype=np.float64)
    half_bar = (most - least or 1) / (most_bars - 1) / 2
    return np.linspace(least - half_bar, most + half_bar, most_bars + 1 if most > least else 2)


def _values(chart: Histogram) -> set[float]:
    return {value for counts in chart.counts.values() for value in counts if math.isfinite(value)}


def _edges(chart: Histogram) -> NDArray[np.float64]:
    return bar_edges(_values(chart), MOST_GROUPS if 1 < len(chart.counts) <= MOST_SIDE_BY_SIDE else MOST_BARS)


def is_binned(chart: Histogram) -> bool:
    """Whether any two values share a bar."""
    return bool(np.histogram(list(_values(chart)), _edges(chart))[0].max() > 1)


def draw(axes: "Axes", chart: Histogram, size: Size) -> list["Artist"]:
    """Gives a key for each series, for the legend."""
    from matplotlib.ticker import MaxNLocator

    values, edges, series = _values(chart), _edges(chart), len(chart.counts)
    side_by_side = series <= MOST_SIDE_BY_SIDE
    keys: list[Artist] = []
    for place, counts in enumerate(chart.counts.values()):
        shares = np.histogram(list(counts), edges, weights=list(counts.values()))[0] / max(sum(counts.values()), 1)
        colour = look(place)["color"]
        if side_by_side:
            widths = BAR_FILL * np.diff(edges) / series
            middles = (edges[1:] + edges[:-1]) / 2 + (place - (series - 1) / 2) * widths
            keys.append(axes.bar(middles, 100 * shares, widths, color=colour)[0])
        else:
            axes.stairs(100 * shares, edges, color=colour, fill=True, alpha=0.3 / series)
            dashes = LINE_STYLES[place % len(LINE_STYLES)]
            keys.append(axes.stairs(100 * shares, edges, color=colour, linewidth=1.5, linestyle=dashes))
    axes.set(xlabel=wrapped(chart.unit, size.unit), ylabel=wrapped(f"% of {chart.counted}", Y_UNIT_WRAP))
    whole = all(float(value).is_integer() for value in values)
    axes.xaxis.set_major_locator(MaxNLocator(nbins="auto", integer=whole, steps=[1, 2, 5, 10], min_n_ticks=1))
    if whole and len(edges) <= MOST_TICKED + 1:
        axes.set_xticks(sorted(values))
    axes.grid(axis="y")
    return keys
