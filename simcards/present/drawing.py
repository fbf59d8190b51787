"""Every plot, in one style: lays charts out side by side, each in a panel."""

import contextlib
import io
import logging
import math
import textwrap
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from simcards.present.canvas import our_style
from simcards.present.charts import AnyChart, Chart, CrossTable, HeatMap, Histogram, Picture, Sheet
from simcards.present.lettering import characters_in, fonts_for, printable, printable_chart
from simcards.present.panels import bars, curves, dots, grids
from simcards.present.panels.style import WIDE, Size, wrapped
from simcards.support.errors import brief

if TYPE_CHECKING:  # matplotlib itself is imported only within `our_style`
    from matplotlib.figure import Figure, SubFigure

DOTS_AN_INCH = 110
MOST_LEGEND_COLUMNS = 4
LEGEND_KEY = 7  # takes the room of this many characters
MAX_HEIGHT, TEXT_LINE, LEGEND_LINE = 300, 0.2, 0.24  # inches

log = logging.getLogger("simcards")


def _legend_columns(series: Sequence[str], size: Size) -> int:
    return min(max(size.legend // (LEGEND_KEY + max(map(len, series))), 1), MOST_LEGEND_COLUMNS)


def _height(chart: AnyChart, size: Size) -> float:
    """In inches."""
    height = TEXT_LINE * len(textwrap.wrap(chart.title, size.title))
    if isinstance(chart, CrossTable):
        return height + grids.cross_table_height(chart)
    if isinstance(chart, HeatMap):
        return height + grids.heat_map_height(chart)
    if len(chart.series) > 1:
        height += LEGEND_LINE * math.ceil(len(chart.series) / _legend_columns(chart.series, size))
    if isinstance(chart, Histogram):
        return height + bars.HEIGHT
    return height + (curves.HEIGHT if chart.along else dots.height(chart, size))


def _draw(panel: "SubFigure", chart: AnyChart, size: Size) -> None:
    if chart.title:
        panel.suptitle(wrapped(chart.title, size.title), x=0.01, ha="left", size=11, weight="bold")
    axes = panel.subplots()
    if isinstance(chart, CrossTable):
        grids.draw_cross_table(axes, chart)
        return
    if isinstance(chart, HeatMap):
        grids.draw_heat_map(axes, chart, size)
        return
    if isinstance(chart, Chart):
        keys = curves.draw(axes, chart, size) if chart.along else dots.draw(axes, chart, size)
    else:
        keys = bars.draw(axes, chart, size)
    if len(keys) > 1:
        columns = _legend_columns(chart.series, size)
        panel.legend(keys, chart.series, loc="outside lower center", ncols=columns, fontsize=9)


def _figure(charts: Sequence[AnyChart], caption: str, columns: int, size: Size = WIDE) -> "Figure":
    from matplotlib.figure import Figure

    rows = [charts[first : first + columns] for first in range(0, len(charts), columns)]
    heights = [max(_height(chart, size) for chart in row) for row in rows]
    caption = wrapped(caption, size.caption * columns)
    height = min(sum(heights) + TEXT_LINE * len(caption.splitlines()), MAX_HEIGHT)
    figure = Figure(figsize=(size.width * columns, height), layout="constrained")
    panels = figure.subfigures(len(rows), columns, height_ratios=heights, squeeze=False, hspace=0.04 / len(rows))
    for panel, chart in zip(panels.flat, charts, strict=False):
        _draw(panel, chart, size)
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


@contextlib.contextmanager
def _drawn(charts: Picture, kind: str, caption: str, columns: int, size: Size) -> Iterator["Figure"]:
    """The figure, while our style holds."""
    if isinstance(charts, Sheet):
        draw, characters = charts.draw, set(charts.words)
    else:
        charts = [printable_chart(chart) for chart in charts]
        caption = printable(caption.replace(".\n", "\n").replace("\n", ". "))
        draw = partial(_figure, charts, caption, min(columns, len(charts)), size)
        characters = set(caption).union(*map(characters_in, charts))
    with our_style():
        if kind == "png":  # an SVG holds text, and whoever shows it finds the fonts
            _use_fonts_for(characters)
        yield draw()


def _saved(figure: "Figure", kind: str) -> bytes:
    buffer = io.BytesIO()
    unstamped = {"Date": None} if kind == "svg" else {"Software": None}
    figure.savefig(buffer, format=kind, dpi=DOTS_AN_INCH, metadata=unstamped)
    return buffer.getvalue()


def picture(charts: Picture, kind: str, caption: str = "", columns: int = 2, size: Size = WIDE) -> bytes:
    """The charts side by side, as "png" or "svg"."""
    with _drawn(charts, kind, caption, columns, size) as figure:
        return _saved(figure, kind)


def figure_of(charts: Picture, caption: str = "", columns: int = 2) -> "Figure":
    """The same picture as a matplotlib figure, which a notebook shows whether or not pyplot was started."""
    with _drawn(charts, "png", caption, columns, WIDE) as figure:
        figure.draw_without_rendering()  # ticks are made on the first drawing, and must get our style
    figure._repr_png_ = partial(_saved, figure, "png")  # type: ignore[attr-defined]
    return figure
