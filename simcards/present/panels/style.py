"""What all panels share. Series differ in shape as well as in colour, and the colours are Okabe and Ito's."""

import re
import textwrap
from dataclasses import dataclass
from typing import TypedDict

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "osD^vPX"
NO_BREAK = "\N{NO-BREAK SPACE}"
Y_UNIT_WRAP = 28  # characters in a line along an upright axis


class Look(TypedDict):
    color: str
    marker: str


class Dashes(TypedDict):
    color: str
    linewidth: float
    linestyle: str
    zorder: int


REFERENCE_LINE: Dashes = {"color": "#777777", "linewidth": 0.9, "linestyle": "--", "zorder": 1}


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


def look(place: int) -> Look:
    """Of the series in this place."""
    return {"color": COLOURS[place % len(COLOURS)], "marker": MARKERS[place % len(MARKERS)]}


def wrapped(sentence: str, width: int) -> str:
    """What stands in brackets stays on one line, if it can."""

    def unbroken(bracketed: re.Match[str]) -> str:
        return bracketed[0].replace(" ", NO_BREAK) if len(bracketed[0]) <= width else bracketed[0]

    return "\n".join(textwrap.wrap(re.sub(r"\([^()]*\)", unbroken, sentence), width)).replace(NO_BREAK, " ")


def scale(*, percent: bool) -> int:
    return 100 if percent else 1
