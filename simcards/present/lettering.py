"""Users' text in a plot: it stays text, breaks no SVG, and gets a font that has its characters."""

import contextlib
import re
from dataclasses import replace
from functools import cache

from simcards.present.charts import Chart, CrossTable

USUAL_FONT = "DejaVu Sans"  # which comes with matplotlib, so plots look the same everywhere
_SPACING = re.compile(r"[\t\n\v\f\r]")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """On one line, and with `�` for each character that XML forbids or nobody can read."""
    return _UNPRINTABLE.sub("�", _SPACING.sub(" ", text))


def printable_chart(chart: Chart | CrossTable) -> Chart | CrossTable:
    title, unit = printable(chart.title), printable(chart.unit)
    if isinstance(chart, CrossTable):
        cells = {(printable(hero), printable(field)): cell for (hero, field), cell in chart.cells.items()}
        return replace(chart, title=title, unit=unit, names=tuple(map(printable, chart.names)), cells=cells)
    points = [replace(point, label=printable(point.label), series=printable(point.series)) for point in chart.points]
    return replace(chart, title=title, unit=unit, along=printable(chart.along), points=tuple(points))


def characters_in(chart: Chart | CrossTable) -> set[str]:
    if isinstance(chart, CrossTable):
        return set().union(chart.title, chart.unit, *chart.names)
    return set().union(chart.title, chart.unit, chart.along, *(point.label + point.series for point in chart.points))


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
