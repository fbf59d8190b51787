"""Users' text in a plot: it stays text, breaks no SVG, and gets a font that has its characters."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from simcards.present.charts import AnyChart, Chart, CrossTable, Histogram

USUAL_FONT = "DejaVu Sans"  # which comes with matplotlib, so plots look the same everywhere
_SPACING = re.compile(r"[\t\n\v\f\r]")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """On one line, and with `�` for each character that XML forbids or nobody can read."""
    return _UNPRINTABLE.sub("�", _SPACING.sub(" ", text))


def _reworded(chart: AnyChart, word: Callable[[str], str]) -> AnyChart:
    """With each of its texts put through `word`."""
    chart = replace(chart, title=word(chart.title), unit=word(chart.unit))
    if isinstance(chart, Chart):
        points = [replace(point, label=word(point.label), series=word(point.series)) for point in chart.points]
        return replace(chart, along=word(chart.along), points=tuple(points))
    if isinstance(chart, Histogram):
        counts = {word(series): counted for series, counted in chart.counts.items()}
        return replace(chart, counts=counts, counted=word(chart.counted))
    cells = {(word(row), word(column)): cell for (row, column), cell in chart.cells.items()}
    if isinstance(chart, CrossTable):
        return replace(chart, names=tuple(map(word, chart.names)), cells=cells)
    rows, columns = tuple(map(word, chart.rows)), tuple(map(word, chart.columns))
    return replace(chart, rows=rows, columns=columns, cells=cells, down=word(chart.down), across=word(chart.across))


def printable_chart(chart: AnyChart) -> AnyChart:
    return _reworded(chart, printable)


def characters_in(chart: AnyChart) -> set[str]:
    found: set[str] = set()

    def noted(text: str) -> str:
        found.update(text)
        return text

    _reworded(chart, noted)
    return found


@cache
def _repertoire(family: str) -> frozenset[int]:
    from matplotlib import font_manager

    with contextlib.suppress(OSError, RuntimeError, ValueError):
        file = font_manager.findfont(font_manager.FontProperties(family=[family]), fallback_to_default=False)
        font = font_manager.get_font(file)
        if font.scalable:
            return frozenset(font.get_charmap())
    return frozenset()


def fonts_for(characters: set[str]) -> tuple[list[str], set[str]]:
    """The further families that these characters need, and the characters that no installed font has."""
    from matplotlib import font_manager

    missing = {character for character in characters if ord(character) not in _repertoire(USUAL_FONT)}
    families = []
    for family in sorted({font.name for font in font_manager.fontManager.ttflist}):
        if not missing:
            break
        if "lastresort" in family.lower().replace(" ", ""):  # it has only a box for each character
            continue
        found = {character for character in missing if ord(character) in _repertoire(family)}
        if found:
            families.append(family)
            missing -= found
    return families, missing
