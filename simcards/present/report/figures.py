"""What a report is made of, and the phrases that its sections share."""

from collections.abc import Iterable
from dataclasses import dataclass

from simcards.model.options import Unit
from simcards.present import text
from simcards.present.charts import Chart
from simcards.present.contests import gain_unit
from simcards.present.seating import has_partners
from simcards.run.setup import Setup
from simcards.stats.estimates import Estimate


@dataclass(frozen=True)
class Figure:
    key: str  # its name in JSON
    chart: Chart  # whose title is what it shows
    reading: str  # how to read it
    bots: str
    count: str


@dataclass(frozen=True)
class Section:
    question: str
    finding: str  # the answer, or "" for a section that only shows figures
    figures: list[Figure]


@dataclass(frozen=True)
class Document:
    title: str
    about: str
    notes: list[str]  # about what was left out
    sections: list[Section]


def finding_of(*figures: Figure) -> str:
    """The figures' titles, as sentences."""
    return " ".join(f"{figure.chart.title}." for figure in figures)


def in_part(part: str) -> str:
    """To follow a phrase: " in Fun", or nothing for a game that is not studied in parts."""
    return f" in {part.capitalize()}" if part else ""


def in_every_seat(*bots: str) -> str:
    return f"{' or '.join(bots)} in every seat"


def games_each(counts: Iterable[int], unit: Unit) -> str:
    distinct = [text.games(count, unit) for count in dict.fromkeys(counts)]
    return f"{text.listing(distinct)} each"


def competitor(setup: Setup) -> str:
    """What a hero takes the place of."""
    return "side" if has_partners(setup.sides) else "player"


def gain_phrase(gain: Estimate, unit: Unit) -> str:
    return f"{text.quoted(gain * 100 if unit == 'match' else gain)} {gain_unit(unit)}"
