"""The phrases that the sections share. Points always come with whose they are, and which way is good."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from simcards.analyses import seating
from simcards.analyses.duel import contests
from simcards.analyses.report.document import Check, Evidence, agreement_of
from simcards.analyses.report.experiments import Gain, leader
from simcards.analyses.report.study import Bots, Study
from simcards.catalog.description import Side
from simcards.catalog.setup import Setup, Stake
from simcards.catalog.specs import label
from simcards.model.options import Unit
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.stats.estimates import Estimate

DEALER = 0
ORDINALS = {2: "2nd", 3: "3rd"}
ANSWERS = {1: "Yes.", 0: "Hardly.", -1: "Not with this bot.", None: "Not known."}  # by the sign of a gain


def capitalized(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]


def in_part(part: str) -> str:
    """Returns " in Fun" to follow a phrase, or nothing for a game that is not studied in parts."""
    return f" in {capitalized(part)}" if part else ""


def part_key(key: str, part: str) -> str:
    return f"{key}-{part}" if part else key


def over_parts(by_part: Mapping[str, Estimate], *, percent: bool = False) -> str:
    """Returns a phrase like "12%", or "between 12% in Fun and 45% in Kings"."""
    order = sorted(by_part, key=lambda part: by_part[part].mean)
    least, most = (text.rough(by_part[part], percent) + in_part(part) for part in (order[0], order[-1]))
    return least if len(order) == 1 else f"between {least} and {most}"


def competitor(setup: Setup) -> str:
    """Names what a hero takes the place of."""
    return "side" if seating.has_partners(setup.sides) else "player"


def points(setup: Setup) -> str:
    return "penalty points" if setup.definition.game.low_wins else "points"


def score_axis(setup: Setup, whose: str = "a player") -> str:
    better = "fewer" if setup.definition.game.low_wins else "more"
    return f"{whose}'s {points(setup)} in a {setup.unit} ({better} is better)"


def _counts_penalties(setup: Setup) -> bool:
    return setup.stake is Stake.POINTS and setup.definition.game.low_wins


def gain_unit(setup: Setup, whose: str) -> str:
    if setup.in_match:
        return f"more matches in 100 that {whose} wins"
    if _counts_penalties(setup):
        return f"penalty points a deal that {whose} saves"
    return f"{contests.gain_unit(setup)} that {whose} gains"


def gains(gain: Gain, sign: int = 1) -> str:
    """Returns a phrase like "gains 4.2 points a deal in Fun" or "wins 3 fewer matches in 100"."""
    setup, better = gain.part.setup, sign * gain.estimate.mean >= 0
    size = gain.estimate * (sign if better else -sign)
    if setup.in_match:
        phrase = f"wins {text.rough(size * 100)} {'more' if better else 'fewer'} matches in 100"
    elif _counts_penalties(setup):
        phrase = f"takes {text.rough(size)} {'fewer' if better else 'more'} penalty points a deal"
    else:
        phrase = f"{'gains' if better else 'loses'} {text.rough(size)} {contests.gain_unit(setup)}"
    return phrase + in_part(gain.part.name)


def gain_chart(title: str, setup: Setup, whose: str, rows: Iterable[tuple[str, str, Gain]]) -> Chart:
    """Charts some gains. Each row has a label, a series and a gain."""
    drawn = tuple(Point(name, gain.estimate, series, gain.verdict) for name, series, gain in rows)
    axis = gain_unit(setup, whose) + " (more is better)" * (not setup.in_match)
    return Chart(title, axis, drawn, percent=setup.in_match, reference=0)


def gain_check(bots: Bots, main: Gain, second: Gain) -> Check:
    """Compares what each of the two bots gains over random play."""
    if bots.main == "random":
        return Check(
            "unsure", f"That is with {label(bots.second)} alone, since random play cannot be set against itself."
        )
    return Check.of(bots, agreement_of(main.sign, second.sign))


def gain_evidence(measure: str, main: Gain, second: Gain) -> list[Evidence]:
    in_match = main.part.setup.in_match
    unit = "matches won" if in_match else contests.gain_unit(main.part.setup)
    return [Evidence(f"{measure}{in_part(main.part.name)}, in {unit}", main.estimate, second.estimate, in_match)]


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
