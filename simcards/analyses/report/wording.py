"""The phrases and tables that the sections share. Points always come with whose they are, and which way is good."""

from collections.abc import Mapping

from simcards.analyses import seating
from simcards.analyses.duel import contests
from simcards.analyses.report.experiments import leader
from simcards.analyses.report.study import Study
from simcards.catalog.description import Side
from simcards.catalog.setup import Setup
from simcards.catalog.specs import label
from simcards.model.options import Unit
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.stats.estimates import Estimate

DEALER = 0
NOT_KNOWN = "Not known."

Cells = Mapping[tuple[str, str], Estimate]  # by row and column


def capitalized(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]


def in_part(part: str) -> str:
    """Returns " in Fun" to follow a phrase, or nothing for a game that is not studied in parts."""
    return f" in {capitalized(part)}" if part else ""


def part_key(key: str, part: str) -> str:
    return f"{key}-{part}" if part else key


def competitor(setup: Setup) -> str:
    """Names what a hero takes the place of."""
    return "side" if seating.has_partners(setup.sides) else "player"


def score_axis(setup: Setup) -> str:
    points, better = ("penalty points", "fewer") if setup.definition.game.low_wins else ("points", "more")
    return f"a player's {points} in a {setup.unit} ({better} is better)"


def gain_unit(setup: Setup) -> str:
    return "share of matches won" if setup.in_match else contests.gain_unit(setup)


def amount(setup: Setup, gain: Estimate) -> str:
    """Returns a phrase like "4.2 points of lead a deal" or "3 matches in 100"."""
    return f"{text.rough(gain * 100)} matches in 100" if setup.in_match else f"{text.rough(gain)} {gain_unit(setup)}"


def chart_of(title: str, unit: str, cells: Cells, *, percent: bool = False) -> Chart:
    """Charts some figures. A row or a column may be the name of a bot."""
    points = [Point(label(row), estimate, label(column)) for (row, column), estimate in cells.items()]
    return Chart(title, unit, points, percent, reference=0)


def gain_chart(title: str, setup: Setup, cells: Cells) -> Chart:
    return chart_of(f"{title}, in {gain_unit(setup)}", gain_unit(setup), cells, percent=setup.in_match)


def role(study: Study, side: Side, unit: Unit = "deal") -> str:
    """Writes like " (dealer)", to follow the seats' numbers. In a match, the roles are those of the first deal."""
    if DEALER not in side and leader(study) not in side:
        return ""
    name = "dealer" if DEALER in side else "leader"
    return f" (first {name})" if unit == "match" else f" ({name})"
