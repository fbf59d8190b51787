"""Is it fair?"""

import math
from dataclasses import dataclass, replace

from simcards.analyses import seating
from simcards.analyses.balance.balance import MATERIAL_DEVIATIONS, MATERIAL_SHARE, WIN
from simcards.analyses.report.fairness import Evenness, SeatResult, Seats
from simcards.analyses.report.game import GameReport
from simcards.analyses.report.sections import phrases
from simcards.analyses.report.sections.figures import Check, Figure, Section
from simcards.analyses.report.sections.phrases import capitalized, in_part
from simcards.analyses.report.sections.seats import SeatNames
from simcards.analyses.simulate.simulation_output import even_share
from simcards.catalog.setup import PLURAL
from simcards.catalog.specs import label
from simcards.present import text
from simcards.present.charts import Chart, HeatMap, Point

GLARING = 0.05  # an advantage in win share from which the answer is "No", and below which it is "Not quite"
SHARE_DIGITS = 3  # of a share that is set against an even one


@dataclass(frozen=True)
class _Words:
    """For one outcome of one unit."""

    report: GameReport
    seats: Seats

    @property
    def names(self) -> SeatNames:
        return SeatNames(self.report.setup.players, self.report.leader, self.seats.unit)

    @property
    def noun(self) -> str:
        return seating.noun(result.side for result in self.seats.results)

    @property
    def units(self) -> str:
        return PLURAL[self.seats.unit]

    def fares(self, result: SeatResult) -> str:
        who, where = self.names.subject(result.side), in_part(result.part)
        if self.seats.outcome == WIN:
            return f"{who} wins {text.rough(result.estimate, percent=True, digits=SHARE_DIGITS)} of {self.units}{where}"
        more = result.advantage.mean >= 0
        size = text.rough(result.advantage * (1 if more else -1))
        verb = "takes" if self.report.setup.definition.game.low_wins else "scores"
        points = f"{size} {'more' if more else 'fewer'} {phrases.points(self.report.setup)} a {self.seats.unit}"
        return f"{who} {verb} {points} than the table's mean{where}"

    def _uneven(self, found: Evenness) -> str:
        result, words = found.furthest, self.fares(found.furthest)
        if self.seats.outcome == WIN:
            words += f", where an even share is {round(100 * (result.estimate.mean - result.advantage.mean), 1):g}%"
        others = [capitalized(part) for part in found.uneven_parts if part != result.part]
        return f"{words}; the {self.noun}s also differ in {text.listing(others)}" if others else words

    def clause(self, found: Evenness) -> str:
        if found.answer == "uneven":
            return self._uneven(found)
        if self.seats.outcome == WIN:
            distance = f"{phrases.at_most(100 * found.reach)} percentage points from an even share of {self.units} won"
        else:
            points = f"{phrases.points(self.report.setup)} a {self.seats.unit}"
            distance = f"{phrases.at_most(found.reach)} {points} from the table's mean"
        if found.answer:
            return f"no {self.noun} is more than {distance}"
        unknown = f"these {self.units} are too few to tell the {self.noun}s apart"
        return f"{unknown}, and one could be {distance}" if math.isfinite(found.reach) else unknown

    @property
    def check(self) -> Check:
        seats = self.seats
        second = self.fares(seats.twin) if seats.main.answer == "uneven" else self.clause(seats.second)
        if not (seats.main.answer or seats.second.answer):
            second = ""
        return phrases.checked(self.report.bots, seats.agreement, second)

    def point(self, result: SeatResult) -> Point:
        name = self.names.label(result.side)
        return Point(
            f"{result.part}: {name}" if result.part else name, result.estimate, label(result.bot), result.verdict
        )


def _chart(words: _Words) -> Chart:
    seats = words.seats
    title, points = capitalized(words.clause(seats.main)), tuple(map(words.point, seats.results))
    if seats.outcome == WIN:
        unit = f"% of {words.units} won (dashed: an even share)"
        return Chart(title, unit, points, percent=True, reference=even_share(points))
    return Chart(title, phrases.score_axis(words.report.setup, seats.unit), points)


def _drawn(words: _Words, chart: Chart) -> Chart | HeatMap:
    """Scores are drawn less the table's mean, which differs far more between bots than a score does between seats.
    A game that is studied in parts gets a heat map, of only the two competent bots."""
    results = words.seats.results
    if words.seats.outcome != WIN:
        results = tuple(replace(result, estimate=result.advantage) for result in results)
        unit = chart.unit.replace(" (", ", less the table's mean (")
        chart = replace(chart, unit=unit, points=tuple(map(words.point, results)), reference=0)
    competent = [result for result in results if result.part and result.bot in words.report.bots]
    cells = {(f"{one.part}: {label(one.bot)}", words.names.name(one.side)): one.estimate for one in competent}
    if not cells:
        return chart
    rows, columns = (tuple(dict.fromkeys(keys)) for keys in zip(*cells, strict=True))
    unit = f"% of {words.units} won" if chart.percent else chart.unit
    return HeatMap(chart.title, unit, rows, columns, cells, percent=chart.percent, reference=chart.reference)


def _figure(words: _Words) -> Figure:
    seats, chart = words.seats, _chart(words)
    threshold = f"{MATERIAL_DEVIATIONS} standard deviations"
    if seats.outcome == WIN:
        threshold = f"{100 * MATERIAL_SHARE:g} percentage point"
    return Figure(
        key=f"{seats.unit}-{seats.outcome}",
        chart=chart,
        stand_in=_drawn(words, chart),
        reading=f"A {words.noun}'s difference from the table's mean matters from {threshold} on. The verdicts allow "
        f"for looking at all {words.report.fairness.looks} such differences on this page.",
        bots=phrases.in_every_seat(*seats.counts),
        count=phrases.counts_by_bot(seats.counts, seats.unit),
        check=words.check,
    )


def _answer(found: Evenness) -> str:
    if found.answer == "uneven":
        return "No." if abs(found.furthest.advantage.mean) >= GLARING else "Not quite."
    return {"even": "Yes.", "nearly": "Yes, or nearly.", None: "Not known."}[found.answer]


def _other_unit(first: Seats, other: Seats) -> str:
    """A sentence on the unit that the game is not judged by, if both bots show that it tells another story."""
    if other.agreement != "holds" or first.main.answer is None:
        return ""
    uneven = other.main.answer == "uneven"
    if uneven == (first.main.answer == "uneven"):
        return ""
    if uneven:
        return f" {'Single deals' if other.unit == 'deal' else 'Matches'} are uneven, though."
    nearly = "" if other.main.answer == "even" else "nearly "
    return f" Over a match that {nearly}evens out." if other.unit == "match" else f" Single deals are {nearly}even."


def fairness_section(report: GameReport) -> Section:
    first, *others = (seats for seats in report.fairness.seats if seats.outcome == WIN)
    words = _Words(report, first)
    whose = f"with {label(report.bots.main)}, " * (first.agreement == "differs")
    detail = f"{capitalized(whose + words.clause(first.main))}." + "".join(
        _other_unit(first, other) for other in others
    )
    figures = [_figure(_Words(report, seats)) for seats in report.fairness.seats]
    sample = text.games(first.counts[report.bots.main], first.unit)
    return Section("Is it fair?", phrases.finding(_answer(first.main), detail, words.check, sample), figures)
