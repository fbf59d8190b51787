"""The section "Is it fair?", which measures how each seat fares among equal players."""

import math
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

from simcards.analyses import seating
from simcards.analyses.balance import OUTCOMES, SCORE, WIN, Outcome
from simcards.analyses.report import wording
from simcards.analyses.report.document import Agreement, Check, Evidence, Figure, ReportFinding, Section, agreement_of
from simcards.analyses.report.experiments import material_sign
from simcards.analyses.report.study import Study, StudyPart
from simcards.analyses.report.wording import SeatNames, in_part
from simcards.analyses.seating import competitors
from simcards.analyses.simulate.simulation import even_share
from simcards.catalog.description import Side
from simcards.catalog.setup import Setup
from simcards.catalog.specs import label
from simcards.present import text
from simcards.present.charts import Chart, HeatMap, Point
from simcards.stats.estimates import ALPHA, Estimate, materiality

NEARLY = 3  # seats are nearly even if no advantage can be more than so many times the least that matters
GLARING = 0.05  # an advantage in win share from which the answer is "No", and below which it is "Not quite"
SHARE_DIGITS = 3  # of a share that is set against an even one
ANSWERS = {"even": "Yes.", "nearly": "Yes, or nearly.", "uneven": "Not quite.", None: "Not known."}

Fair = Literal["uneven", "even", "nearly"]


@dataclass(frozen=True)
class SeatResult:
    part: str
    side: Side  # a seat, or partners whose figures are the same
    bot: str  # in every seat
    estimate: Estimate
    advantage: Estimate  # over the mean of all sides
    verdict: str  # of `materiality`, on the advantage
    reach: float  # the most that the advantage could be, either way
    threshold: float  # the least that would matter


@dataclass(frozen=True)
class Evenness:
    """What all the results of one bot come to."""

    answer: Fair | None  # None if too few games were played to say
    furthest: SeatResult  # from the mean, of the material results if there are any
    reach: float


@dataclass(frozen=True)
class Seats:
    """The results in one outcome of one unit, for every part, seat and bot."""

    setup: Setup  # of the first part
    outcome: Outcome
    results: list[SeatResult]
    main: Evenness
    second: Evenness
    twin: SeatResult  # the second bot's result in the main bot's furthest seat

    @property
    def agreement(self) -> Agreement:
        """Whether the second bot finds the same seat uneven in the same way, or an even game at least as even."""
        if self.main.answer == "uneven":
            pair = (self.main.furthest, self.twin)
            answers = agreement_of(*(material_sign(result.advantage, result.verdict) for result in pair))
            apart = pair[0].advantage.less(pair[1].advantage).sign == pair[0].advantage.sign
            return "differs" if answers == "unsure" and apart else answers  # the second bot's is surely smaller
        if self.second.answer == "uneven":
            beyond_reach = abs(self.second.furthest.advantage.mean) > self.main.reach
            return "differs" if self.main.answer and beyond_reach else "unsure"
        return "holds" if self.main.answer and self.second.answer in (self.main.answer, "even") else "unsure"


def _competitors(study: Study, part: StudyPart, outcome: Outcome) -> tuple[Side, ...]:
    if outcome == WIN:
        return part.setup.sides
    return competitors(part.setup.sides, *(study.balance(part.setup, bot).sums for bot in study.table_bots))


def _result(study: Study, part: StudyPart, outcome: Outcome, side: Side, bot: str, looks: int) -> SeatResult:
    balance, seat = study.balance(part.setup, bot), side[0]
    widened, threshold = balance.advantage(outcome, seat, ALPHA / looks), balance.threshold(outcome)
    estimates = balance.seat(outcome, seat), balance.advantage(outcome, seat)
    return SeatResult(part.name, side, bot, *estimates, materiality(widened, threshold), abs(widened).high, threshold)


def _evenness(results: list[SeatResult]) -> Evenness:
    material = [result for result in results if result.verdict == "material"]
    answer: Fair | None = None
    if material:
        answer = "uneven"
    elif all(result.verdict == "negligible" for result in results):
        answer = "even"
    elif all(result.reach <= NEARLY * result.threshold for result in results):
        answer = "nearly"
    return Evenness(
        answer,
        furthest=max(material or results, key=lambda result: abs(result.advantage.mean)),
        reach=max(result.reach for result in results),
    )


def measure_seats(study: Study) -> list[Seats]:
    """Judges the advantages of all seats together, with Bonferroni's correction."""
    parts = [part for unit in study.units for part in study.parts_of(unit)]
    looks = len(study.table_bots) * sum(len(_competitors(study, *case)) for case in product(parts, OUTCOMES))
    found = []
    for unit, outcome in product(study.units, (WIN, SCORE)):
        results = [
            _result(study, part, outcome, side, bot, looks)
            for part in study.parts_of(unit)
            for side, bot in product(_competitors(study, part, outcome), study.table_bots)
        ]
        ours, theirs = ([result for result in results if result.bot == bot] for bot in study.bots)
        main, setup = _evenness(ours), study.parts_of(unit)[0].setup
        found.append(Seats(setup, outcome, results, main, _evenness(theirs), theirs[ours.index(main.furthest)]))
    return found


def _rounded_up(bound: float) -> str:
    """Writes a bound with two digits."""
    places = text.places_for(bound)
    return text.number(math.ceil(bound * 10**places) / 10**places, places)


def _title(seats: Seats, names: SeatNames) -> str:
    setup, result, noun = seats.setup, seats.main.furthest, seating.noun(one.side for one in seats.results)
    who, where = wording.capitalized(names.subject(result.side)), in_part(result.part)
    if seats.main.answer is None:
        return f"These {setup.units} are too few to tell the {noun}s apart"
    if seats.outcome == WIN:
        if seats.main.answer != "uneven":
            reach = _rounded_up(100 * seats.main.reach)
            return f"No {noun} is more than {reach} percentage points from an even share of {setup.units} won"
        share = text.rough(result.estimate, percent=True, digits=SHARE_DIGITS)
        even = round(100 * (result.estimate.mean - result.advantage.mean), 1)
        return f"{who} wins {share} of {setup.units}{where}, where an even share is {even:g}%"
    points = f"{wording.points(setup)} a {setup.unit}"
    if seats.main.answer != "uneven":
        return f"No {noun} is more than {_rounded_up(seats.main.reach)} {points} from the table's mean"
    way = "above" if result.advantage.mean > 0 else "below"
    return f"{who} is {text.rough(abs(result.advantage))} {points} {way} the table's mean{where}"


def _figure(study: Study, seats: Seats, looks: int) -> Figure:
    """Charts the seats' results.

    Scores are drawn less the table's mean, which differs far more between bots than a score does between seats.

    A game that is studied in parts gets a heat map, of only the two competent bots.
    """
    setup, results = seats.setup, seats.results
    names = SeatNames.of(study, setup.unit)

    def point(result: SeatResult) -> Point:
        name = f"{result.part}: " * bool(result.part) + names.label(result.side)
        return Point(name, result.estimate, label(result.bot), result.verdict)

    chart = Chart(_title(seats, names), wording.score_axis(setup), tuple(map(point, results)))
    if seats.outcome == WIN:
        unit = f"% of {setup.units} won"
        axis = f"{unit} (dashed: an even share)"
        drawn = chart = replace(chart, unit=axis, percent=True, reference=even_share(chart.points))
    else:
        results = [replace(result, estimate=result.advantage) for result in results]
        unit = chart.unit.replace(" (", ", less the table's mean (")
        drawn = replace(chart, unit=unit, points=tuple(map(point, results)), reference=0)
    stand_in: Chart | HeatMap = drawn
    if competent := [result for result in results if result.part and result.bot in study.bots]:
        cells = {(f"{one.part}: {label(one.bot)}", names.name(one.side)): one.estimate for one in competent}
        stand_in = HeatMap(chart.title, unit, cells, percent=chart.percent, reference=drawn.reference)
    return Figure(
        key=f"{setup.unit}-{seats.outcome}",
        chart=chart,
        stand_in=stand_in,
        reading=f"Each is judged by its difference from the table's mean, allowing for all {looks} such differences "
        "on this page.",
        counts={bot: study.count(setup, bot) for bot in study.table_bots},
        unit=setup.unit,
        check=Check.of(study.bots, seats.agreement),
    )


def _evidence(study: Study, seats: Seats) -> Evidence:
    result = seats.main.furthest
    who = SeatNames.of(study, seats.setup.unit).subject(result.side)
    return Evidence(
        f"{seats.setup.units} won by {who}{in_part(result.part)}", result.estimate, seats.twin.estimate, True
    )


def fairness_section(study: Study) -> Section:
    measured = measure_seats(study)
    looks = sum(len(seats.results) for seats in measured)
    figures = [_figure(study, seats, looks) for seats in measured]
    main = measured[0].main
    is_glaring = main.answer == "uneven" and abs(main.furthest.advantage.mean) >= GLARING
    evidence = [_evidence(study, seats) for seats in measured if seats.outcome == WIN]
    finding = ReportFinding(
        "No." if is_glaring else ANSWERS[main.answer], figures[0].chart.title, figures[0].check, evidence
    )
    return Section("Is it fair?", finding, figures)
