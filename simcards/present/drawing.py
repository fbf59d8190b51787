"""Every plot, in one style. Series differ in marker as well as in colour, and the colours are Okabe and Ito's."""

import io
import math
import textwrap
import threading
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from simcards.present import text
from simcards.present.charts import Chart, CrossTable

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "osD^vPX"
WIDTH = 6.4  # inches, of one chart
STYLE: Any = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.1,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "simcards",
    "text.parse_math": False,
}
_lock = threading.Lock()  # matplotlib's settings are global


def _wrapped(words: str, width: int) -> str:
    return "\n".join(textwrap.wrap(words, width))


def _series(chart: Chart) -> list[str]:
    return list(dict.fromkeys(point.series for point in chart.points))


def _labels(chart: Chart) -> list[str]:
    return list(dict.fromkeys(point.label for point in chart.points))


def _look(place: int) -> dict[str, Any]:
    return {"color": COLOURS[place % len(COLOURS)], "marker": MARKERS[place % len(MARKERS)], "markersize": 5}


def _rows(axes: Any, chart: Chart, scale: int) -> None:
    labels, series = _labels(chart), _series(chart)
    ends = [end for point in chart.points for end in vars(point.estimate).values() if math.isfinite(end)]
    edge = 2 * max([5, *ends])  # of a logarithmic axis, off which an interval with no upper end runs
    for place, name in enumerate(series):
        axes.plot([], [], label=name, **_look(place))
    for point in chart.points:
        sharing = [other.series for other in chart.points if other.label == point.label]
        shift = (sharing.index(point.series) - (len(sharing) - 1) / 2) * min(0.7 / len(sharing), 0.28)
        level, estimate, look = (
            labels.index(point.label) + shift,
            point.estimate * scale,
            _look(series.index(point.series)),
        )
        high = min(estimate.high, 10 * edge) if chart.logarithmic else estimate.high
        if math.isfinite(high - estimate.low):
            axes.plot([estimate.low, high], [level, level], color=look["color"], linewidth=1.6)
        axes.plot([estimate.mean], [level], **look)
        for mark in point.marks:
            axes.plot([mark * scale] * 2, [level - 0.38, level + 0.38], color="#222222", linewidth=1.2)
    if chart.reference is not None:
        axes.axvline(chart.reference * scale, color="#777777", linewidth=0.9, linestyle="--", zorder=1)
    axes.set_yticks(range(len(labels)), [_wrapped(label, 38) for label in labels])
    axes.set(ylim=(len(labels) - 0.4, -0.6), xlabel=_wrapped(chart.unit, 52))
    axes.xaxis.set_major_locator(MaxNLocator(6))
    if chart.logarithmic:
        axes.set(xscale="log", xlim=(0.8, edge))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter("")
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def _curves(axes: Any, chart: Chart, scale: int) -> None:
    for place, name in enumerate(_series(chart)):
        points = [(float(point.label), point.estimate * scale) for point in chart.points if point.series == name]
        xs, look = [x for x, _ in points], _look(place)
        axes.fill_between(
            xs, [y.low for _, y in points], [y.high for _, y in points], color=look["color"], alpha=0.2, lw=0
        )
        axes.plot(xs, [y.mean for _, y in points], label=name, **look | {"markersize": 3})
    axes.set(xlabel=chart.along, ylabel=_wrapped(chart.unit, 28), ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y")


def _cross_table(axes: Any, chart: CrossTable, scale: int) -> None:
    grid = [[chart.cells[hero, field].mean * scale for field in chart.names] for hero in chart.names]
    reach = max(abs(value) for row in grid for value in row) or 1
    picture = axes.imshow(grid, cmap="PuOr", vmin=-1.7 * reach, vmax=1.7 * reach, aspect="auto")
    for (hero, field), estimate in chart.cells.items():
        estimate, size = estimate * scale, 9 if len(chart.names) < 6 else 6
        places = text.decimals(estimate)
        words = f"{text.number(estimate.mean, places, True)}\n±{text.number(estimate.high - estimate.mean, places)}"
        axes.text(
            chart.names.index(field),
            chart.names.index(hero),
            "-" if hero == field else words,
            ha="center",
            va="center",
            size=size,
        )
    axes.set_xticks(range(len(chart.names)), chart.names, rotation=25, ha="right")
    axes.set_yticks(range(len(chart.names)), chart.names)
    axes.set(xlabel="the field", ylabel="the hero")
    axes.figure.colorbar(picture, ax=axes, label=_wrapped(chart.unit, 34))


def _height(chart: Chart | CrossTable) -> float:
    title = 0.2 * len(textwrap.wrap(chart.title, 66))
    if isinstance(chart, CrossTable):
        return title + 1.8 + 0.55 * len(chart.names)
    legend = 0.24 * math.ceil(len(_series(chart)) / 4) * (len(_series(chart)) > 1)
    if chart.along:
        return title + legend + 2.4
    lines = sum(len(textwrap.wrap(label, 38)) for label in _labels(chart))
    return title + legend + 1.1 + max(0.26 * lines, 0.15 * len(chart.points))


def _draw(panel: Any, chart: Chart | CrossTable) -> None:
    panel.suptitle(_wrapped(chart.title, 66), x=0.01, ha="left", size=11, weight="bold")
    axes, scale = panel.subplots(), 100 if chart.percent else 1
    if isinstance(chart, CrossTable):
        _cross_table(axes, chart, scale)
        return
    (_curves if chart.along else _rows)(axes, chart, scale)
    if len(_series(chart)) > 1:
        panel.legend(loc="outside lower center", ncols=4, fontsize=9)


def picture(charts: Sequence[Chart | CrossTable], kind: str, caption: str = "", columns: int = 2) -> bytes:
    """The charts side by side, as "png" or "svg"."""
    columns = min(columns, len(charts))
    rows = [charts[first : first + columns] for first in range(0, len(charts), columns)]
    heights = [max(map(_height, row)) for row in rows]
    caption = _wrapped(caption.replace(".\n", "\n").replace("\n", ". "), 95 * columns)
    with _lock, matplotlib.rc_context(STYLE):
        size = (WIDTH * columns, min(sum(heights) + 0.2 * len(caption.splitlines()), 300))
        figure = Figure(figsize=size, layout="constrained")
        panels = figure.subfigures(len(rows), columns, height_ratios=heights, squeeze=False, hspace=0.04 / len(rows))
        for panel, chart in zip(panels.flat, charts, strict=False):
            _draw(panel, chart)
        if caption:
            figure.supxlabel(caption, x=0.01, ha="left", size=8.5, color="#444444")
        buffer = io.BytesIO()
        figure.savefig(buffer, format=kind, dpi=110, metadata={"Date": None} if kind == "svg" else {"Software": None})
    return buffer.getvalue()
