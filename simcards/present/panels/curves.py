"""A curve for each series, in a band that is its interval."""

from typing import TYPE_CHECKING

from simcards.present.charts import Chart
from simcards.present.panels.style import REFERENCE_LINE, Y_UNIT_WRAP, Size, look, scale, wrapped

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

HEIGHT = 2.4  # inches


def _short(value: float, _place: float) -> str:
    """Like 250k or 1.5M, as counts are typed."""
    for size, letter in ((10**9, "G"), (10**6, "M"), (10**3, "k")):
        if abs(value) >= 10 * size or (value and value % (size // 10) == 0 and abs(value) >= size):
            return f"{value / size:g}{letter}"
    return f"{value:g}"


def draw(axes: "Axes", chart: Chart, size: Size) -> list["Artist"]:
    """Gives a key for each series, for the legend."""
    from matplotlib.ticker import MaxNLocator

    factor = scale(percent=chart.percent)
    keys: list[Artist] = []
    for place, name in enumerate(chart.series):
        points, own = [point for point in chart.points if point.series == name], look(place)
        xs, ys = [float(point.label) for point in points], [point.estimate * factor for point in points]
        axes.fill_between(xs, [y.low for y in ys], [y.high for y in ys], color=own["color"], alpha=0.2, lw=0)
        keys += axes.plot(xs, [y.mean for y in ys], markersize=3, **own)
    if chart.reference is not None:
        axes.axhline(chart.reference * factor, **REFERENCE_LINE)
    elif all(point.estimate.mean >= 0 for point in chart.points):
        axes.set_ylim(bottom=0)
    axes.set(xlabel=wrapped(chart.along, size.unit), ylabel=wrapped(chart.unit, Y_UNIT_WRAP))
    if chart.logarithmic:
        axes.set_xscale("log")
        axes.xaxis.set_minor_formatter("")
    else:
        whole = all(float(label).is_integer() for label in chart.labels)
        axes.xaxis.set_major_locator(MaxNLocator(nbins="auto", integer=whole, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(_short)
    axes.grid(axis="y")
    return keys
