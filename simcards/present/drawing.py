"""Turns charts into a PNG, an SVG or a matplotlib figure, in our own style whatever the user's settings are.

matplotlib is slow to import, so it is imported only within `our_style`.
"""

import contextlib
import io
import logging
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from simcards.present.axes import TEXT_LINE, WIDE, Size, draw_panel, panel_height, printable, wrapped
from simcards.present.charts import AnyChart
from simcards.support.environment import without_variable
from simcards.support.errors import RunError, brief, first_line

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STYLE = {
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
USUAL_FONT = "DejaVu Sans"  # which comes with matplotlib, so plots look the same everywhere
DOTS_AN_INCH = 110
MOST_COLUMNS = 2  # of panels
MAX_HEIGHT = 300  # inches

log = logging.getLogger("simcards")
_lock = threading.Lock()  # matplotlib's settings are global


def _import_matplotlib() -> None:
    """Imports matplotlib.

    We draw into memory and need no backend, so an MPLBACKEND that matplotlib refuses must not stop us.
    """
    if "matplotlib" in sys.modules:
        return
    try:
        with without_variable("MPLBACKEND") as backend:
            import matplotlib
    except (OSError, ValueError, RuntimeError) as error:
        raise RunError(f"matplotlib cannot start: {first_line(error)}. Is its `matplotlibrc` UTF-8?") from error
    if backend:
        with contextlib.suppress(ValueError, RuntimeError):
            matplotlib.rcParams["backend"] = backend  # for the plots of the user's own program


@contextlib.contextmanager
def our_style() -> Iterator[None]:
    """Imports matplotlib, gives it its defaults and `STYLE`, and silences its warnings."""
    with _lock, warnings.catch_warnings(), without_variable("SOURCE_DATE_EPOCH"):  # our plots bear no date
        warnings.simplefilter("ignore")
        _import_matplotlib()
        import matplotlib

        with matplotlib.rc_context():
            matplotlib.rcdefaults()
            matplotlib.rcParams.update(STYLE)  # type: ignore[arg-type]
            yield


@cache
def _repertoire(family: str) -> frozenset[int]:
    """Returns the code points that a font family has."""
    from matplotlib import font_manager

    with contextlib.suppress(OSError, RuntimeError, ValueError):
        file = font_manager.findfont(font_manager.FontProperties(family=[family]), fallback_to_default=False)
        font = font_manager.get_font(file)
        if font.scalable:
            return frozenset(font.get_charmap())
    return frozenset()


def _figure(charts: Sequence[AnyChart], caption: str, size: Size) -> "Figure":
    from matplotlib.figure import Figure

    columns = min(MOST_COLUMNS, len(charts))
    rows = [charts[first : first + columns] for first in range(0, len(charts), columns)]
    heights = [max(panel_height(chart, size) for chart in row) for row in rows]
    caption = wrapped(caption, size.caption * columns)
    height = min(sum(heights) + TEXT_LINE * len(caption.splitlines()), MAX_HEIGHT)
    figure = Figure(figsize=(size.width * columns, height), layout="constrained")
    panels = figure.subfigures(len(rows), columns, height_ratios=heights, squeeze=False, hspace=0.04 / len(rows))
    for panel, chart in zip(panels.flat, charts, strict=False):
        draw_panel(panel, chart, size)
    if caption:
        figure.supxlabel(caption, x=0.01, ha="left", size=8.5, color="#444444")
    return figure


def _use_fonts_for(words: str) -> None:
    """Adds the font families that these characters need, and warns of any that no installed font has."""
    from matplotlib import font_manager, rcParams

    families, missing = ["sans-serif"], set(map(ord, words)) - _repertoire(USUAL_FONT)
    for family in sorted({font.name for font in font_manager.fontManager.ttflist}):
        has_only_boxes = "lastresort" in family.lower().replace(" ", "")
        if missing and not has_only_boxes and missing & _repertoire(family):
            families.append(family)
            missing -= _repertoire(family)
    rcParams["font.family"] = families
    if missing:
        characters = brief("".join(map(chr, sorted(missing))))
        log.warning("No installed font has %s, so the plot shows boxes. An SVG file keeps the text.", characters)


@contextlib.contextmanager
def _drawn(charts: Sequence[AnyChart], kind: str, caption: str, size: Size) -> Iterator["Figure"]:
    """Yields the figure while our style holds."""
    caption = printable(caption.replace(".\n", "\n").replace("\n", ". "))
    with our_style():
        if kind == "png":  # an SVG holds text, and whoever shows it finds the fonts
            _use_fonts_for(f"{caption}{charts!r}")
        yield _figure(charts, caption, size)


def _saved(figure: "Figure", kind: str) -> bytes:
    buffer = io.BytesIO()
    unstamped = {"Date": None} if kind == "svg" else {"Software": None}
    figure.savefig(buffer, format=kind, dpi=DOTS_AN_INCH, metadata=unstamped)
    return buffer.getvalue()


def picture(charts: Sequence[AnyChart], kind: str, caption: str = "", size: Size = WIDE) -> bytes:
    """Draws the charts side by side, as "png" or "svg"."""
    with _drawn(charts, kind, caption, size) as figure:
        return _saved(figure, kind)


def figure_of(charts: Sequence[AnyChart], caption: str = "") -> "Figure":
    """Draws the same picture as a matplotlib figure, which a notebook shows whether or not pyplot was started."""
    with _drawn(charts, "png", caption, WIDE) as figure:
        figure.draw_without_rendering()  # ticks are made on the first drawing, and must get our style
    figure._repr_png_ = partial(_saved, figure, "png")  # type: ignore[attr-defined]
    return figure
