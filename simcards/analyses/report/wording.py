"""The phrases and tables that the sections share. Points always come with whose they are, and which way is good."""

from collections.abc import Mapping
from dataclasses import dataclass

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
ORDINALS = {2: "2nd", 3: "3rd"}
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


@dataclass(frozen=True)
class SeatNames:
    """The seats as players know them. In a match they are those of the first deal."""

    players: int
    leader: int | None  # the seat that always plays the first card
    unit: Unit = "deal"

    @staticmethod
    def of(study: Study, unit: Unit = "deal") -> "SeatNames":
        return SeatNames(study.setup.players, leader(study), unit)

    def _role(self, role: str) -> str:
        return f"first {role}" if self.unit == "match" else role

    def _names(self, seat: int) -> tuple[str, str]:
        """Returns one name for a chart, and one for a sentence."""
        dealer, leader = self._role("dealer"), self._role("leader")
        if seat == DEALER:
            return dealer, f"the {dealer}"
        if seat == self.leader:
            return leader, f"the {leader}"
        if self.players == 2:
            return f"{dealer}'s rival", f"the {dealer}'s rival"
        if seat in (1, self.players - 1):
            place = f"{dealer}'s {'left' if seat == 1 else 'right'}"
            return place, f"the player on the {place}"
        if 2 * seat == self.players:
            return f"opposite {dealer}", f"the player opposite the {dealer}"
        ordinal = ORDINALS.get(seat, f"{seat}th")
        return f"{ordinal} after {dealer}", f"the {ordinal} player after the {dealer}"

    def _side(self, side: Side) -> str:
        if DEALER in side:
            return f"{self._role('dealer')}'s side"
        if self.leader in side:
            return f"{self._role('leader')}'s side"
        return f"side on the {self._role('dealer')}'s left" if 1 in side else f"side of seat {side[0]}"

    def name(self, side: Side) -> str:
        """Returns a name like "dealer" or "leader's side"."""
        return self._names(side[0])[0] if len(side) == 1 else self._side(side)

    def label(self, side: Side) -> str:
        """Adds the numbers that other commands use: "dealer (seat 0)"."""
        return f"{self.name(side)} ({seating.seats(side)})"

    def subject(self, side: Side) -> str:
        """Returns a name for a sentence, like "the player on the dealer's left"."""
        return self._names(side[0])[1] if len(side) == 1 else f"the {self._side(side)}"
