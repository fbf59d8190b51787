"""The section "Is it fair?", which measures how each seat fares among equal players."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from simcards.analyses import seating
from simcards.analyses.balance import MATERIAL_SHARE, WIN, judged
from simcards.analyses.report import wording
from simcards.analyses.report.choices import dominant_options
from simcards.analyses.report.document import Figure, Finding, Reading, Section
from simcards.analyses.report.study import Study
from simcards.analyses.report.wording import in_part, role
from simcards.analyses.simulate.simulation import even_share
from simcards.catalog.description import Side
from simcards.catalog.specs import label
from simcards.model.options import Unit
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.stats.estimates import Estimate

NEARLY = 0.03  # seats are nearly even if no advantage in win share can be more
GLARING = 0.05  # an advantage from which the answer is "No", and below which it is "Not quite"
PERHAPS_NOT = "Perhaps not."


class SeatResult(NamedTuple):
    part: str
    side: Side
    estimate: Estimate
    advantage: Estimate  # over the mean of all sides
    verdict: str  # of `materiality`, on the advantage


def seat_results(study: Study, unit: Unit, bot: str) -> list[SeatResult]:
    """Judges the advantages of all seats together. Of two sides, one's is the other's turned round, and is one look."""
    results, parts = [], study.parts_of(unit)
    for part, setup in parts.items():
        balance, sides = study.balance(setup, bot), setup.sides
        looks = len(parts) * (len(sides) if len(sides) > 2 else 1)
        for side in sides:
            advantage = partial(balance.advantage, WIN, side[0])
            verdict = judged(advantage, looks, MATERIAL_SHARE)
            results.append(SeatResult(part, side, balance.seat(WIN, side[0]), advantage(), verdict))
    return results


def furthest(results: list[SeatResult]) -> SeatResult:
    """Picks the result that is furthest from even, of the material ones if there are any."""
    return max(results, key=lambda result: (result.verdict == "material", round(abs(result.advantage.mean), 9)))


def _reach(results: list[SeatResult]) -> float:
    return max(abs(result.advantage).high for result in results)


def answer(results: list[SeatResult]) -> str:
    worst = furthest(results)
    if worst.verdict == "material":
        return "No." if abs(worst.advantage.mean) >= GLARING else "Not quite."
    if all(result.verdict == "negligible" for result in results):
        return "Yes."
    if _reach(results) <= NEARLY:
        return "Yes, or nearly."
    return PERHAPS_NOT if worst.advantage.sign else wording.NOT_KNOWN


def _finding(study: Study, unit: Unit) -> Finding:
    """Tries an uneven seat again as that same seat, and an even game as a whole."""
    by_bot = {bot: seat_results(study, unit, bot) for bot in study.judges(unit)}
    ours, units = by_bot[study.bots.main], text.PLURAL[unit]
    worst = furthest(ours)
    if worst.verdict == "material" or answer(ours) == PERHAPS_NOT:
        readings = {bot: Reading(answer(own), own[ours.index(worst)].advantage) for bot, own in by_bot.items()}
        who = seating.seats(worst.side) + role(study, worst.side, unit)
        share, even = text.rough(worst.estimate, percent=True), worst.estimate.mean - worst.advantage.mean
        won = f"{share} of {units}{in_part(worst.part)} are won by {who}"
        detail = f"{won}, where an even share is {round(100 * even, 1):g}%"
    else:
        readings = {bot: Reading(answer(own), abs(furthest(own).advantage)) for bot, own in by_bot.items()}
        noun, reach = seating.noun(result.side for result in ours), 100 * _reach(ours)
        detail = f"Every {noun} is within {reach + 0.05:.1f} percentage points of an even share of {units} won"
    finding = Finding.tried(readings, detail, MATERIAL_SHARE)
    if finding.answer.startswith("Yes") and (dominant := dominant_options(study)):
        return replace(finding, answer=f"{finding.answer[:-1]}, but {text.listing(dominant)} has swallowed the game.")
    return finding


def _figure(study: Study, unit: Unit, part: str) -> Figure:
    setup = study.parts_of(unit)[part]
    bots = list(
        dict.fromkeys([*(study.judges(unit) if unit == study.units[0] else study.quick_judges(unit)), "random"])
    )
    points = [
        Point(seating.seats(one.side) + role(study, one.side, unit), one.estimate, label(bot), one.verdict)
        for bot in bots
        for one in seat_results(study, unit, bot)
        if one.part == part
    ]
    axis = f"% of {setup.units} won (dashed: an even share)"
    chart = Chart(f"{setup.units} won{in_part(part)}", axis, points, percent=True, reference=even_share(points))
    counts = {bot: study.count(setup, bot) for bot in bots}
    return Figure(wording.part_key(f"{unit}-win", part), chart, "", counts, unit, is_table=not part)


def fairness_section(study: Study) -> Section:
    figures = [_figure(study, unit, part) for unit in study.units for part in study.parts_of(unit)]
    return Section("Is it fair?", _finding(study, study.units[0]), figures)
