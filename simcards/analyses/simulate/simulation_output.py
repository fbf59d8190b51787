"""A simulation as JSON, text and charts."""

from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from simcards.analyses import seating
from simcards.analyses.simulate.facts import Fact
from simcards.analyses.simulate.simulation import SeatGap, SeatOutcome, Simulation
from simcards.catalog.description import Description, Side
from simcards.catalog.specs import label
from simcards.model.measures import Measure
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.stats.estimates import finite
from simcards.support.json_types import JsonObject


def _seat_json(outcome: SeatOutcome) -> JsonObject:
    wins = outcome.wins.estimate()
    return {
        "seat": outcome.seat,
        "bot": outcome.bot,
        "cheats": label(outcome.bot) != outcome.bot,
        **outcome.score.estimate().to_dict(),
        "stderr": finite(outcome.score.stderr),
        "sd": finite(outcome.score.deviation),
        "win_share": wins.mean,
        "win_stderr": finite(outcome.wins.stderr),
        "win_low": wins.low,
        "win_high": wins.high,
    }


def seats_json(run: Simulation) -> list[JsonObject]:
    return [_seat_json(outcome) for outcome in run.seats]


def facts_json(run: Simulation) -> list[JsonObject]:
    return [
        {"section": fact.measure.section, "label": fact.measure.label, **fact.estimate.to_dict()} for fact in run.facts
    ]


def as_json(run: Simulation) -> JsonObject:
    figures: JsonObject = {"count": run.count, "seats": seats_json(run), "moves": run.moves, "facts": facts_json(run)}
    return run.about.header | seating.sides_json(run.about.sides) | figures


def points(about: Description) -> str:
    """What a score is, and which way is good."""
    if about.low_wins:
        return f"penalty points in a {about.unit} (fewer is better)"
    return f"points in a {about.unit} (more is better)"


def _seat_table(run: Simulation) -> str:
    rows = [
        [
            outcome.seat,
            label(outcome.bot),
            *text.mean_and_range(outcome.score.estimate()),
            text.number(outcome.score.deviation),
            *text.mean_and_range(outcome.wins.estimate(), percent=True),
        ]
        for outcome in run.seats
    ]
    return text.table(["seat", "bot", "mean", "95% interval", "sd", "win share", "95% interval"], rows, left=2)


def _telling_facts(run: Simulation) -> list[Fact]:
    """Without those that the rules fix. Where one word always holds, the others' shares of 0 are among those."""
    fixed = [fact.measure for fact in run.facts if fact.is_fixed]
    settled = {measure.when[0] for measure in fixed if measure.when and not measure.of}
    return [
        fact
        for fact in run.facts
        if not fact.is_fixed and not (fact.measure.when and not fact.measure.of and fact.measure.when[0] in settled)
    ]


def _fact_table(run: Simulation) -> str:
    rows = []
    for section, members in groupby(_telling_facts(run), key=lambda fact: fact.measure.section):
        for place, fact in enumerate(members):
            figures = text.mean_and_range(fact.estimate, percent=fact.measure.percent)
            rows.append(["" if place else section, fact.measure.label, *figures])
    rows.append(["Moves", f"in a {run.about.unit}", text.number(run.moves), ""])
    return text.table(["", "", "mean", "95% interval"], rows, left=2)


def tables(run: Simulation) -> str:
    return f"{_seat_table(run)}\n\n{_fact_table(run)}"


def _gap_title(gap: SeatGap | None, sides: tuple[Side, ...], does_better: str, *, percent: bool = False) -> str:
    if gap is None:
        return f"No {seating.noun(sides)} clearly {does_better} than another"
    best, worst = seating.subject(gap.best), seating.subject(gap.worst)
    size = f"{text.number(gap.size * 100)} percentage points" if percent else f"{text.number(gap.size)} points"
    return f"{best.capitalize()} {does_better} than {worst}, by {size}"


def side_label(run: Simulation, side: Side) -> str:
    bots = dict.fromkeys(label(run.seats[seat].bot) for seat in side)
    return f"{seating.seats(side)}: {text.listing(list(bots))}"


def _score_chart(run: Simulation) -> Chart:
    means = tuple(Point(side_label(run, side), run.seats[side[0]].score.estimate()) for side in run.competitors)
    return Chart(_gap_title(run.score_gap, run.competitors, "scores better"), f"its mean {points(run.about)}", means)


def even_share(shares: tuple[Point, ...]) -> float:
    """The mean of all sides' win shares. It is 1 over their number, unless sides change from deal to deal."""
    return fmean(point.estimate.mean for point in shares)


def _win_chart(run: Simulation) -> Chart:
    points = tuple(Point(side_label(run, side), run.seats[side[0]].wins.estimate()) for side in run.about.sides)
    axis = f"% of {text.PLURAL[run.about.unit]} won (dashed: an even share)"
    title = _gap_title(run.win_gap, run.about.sides, "wins more", percent=True)
    return Chart(title, axis, points, percent=True, reference=even_share(points))


def charts(run: Simulation) -> list[Chart]:
    return [_score_chart(run), _win_chart(run), *fact_charts({"": run})]


def _fact_title(section: str, points: list[Point], *, percent: bool) -> str:
    """About the first series that is not all 0. It names a highest or lowest figure only if it stands clear."""
    series = next((point for point in points if point.estimate.mean), points[0]).series
    order = sorted((point for point in points if point.series == series), key=lambda point: point.estimate.mean)
    lowest, highest = order[0], order[-1]
    start = f"{section} with {series} bots" if series else section
    low, high = (text.rough(point.estimate, percent) for point in (lowest, highest))
    if len(order) == 1:
        return f"{start}: {lowest.label}, {low}"
    if all(highest.estimate.low > point.estimate.high for point in order[:-1]):
        return f"{start}: highest is “{highest.label}”, at {high}"
    if all(lowest.estimate.high < point.estimate.low for point in order[1:]):
        return f"{start}: lowest is “{lowest.label}”, at {low}"
    return f"{start}: the figures run from {low} to {high}"


def measure_axis(measure: Measure, about: Description) -> str:
    if measure.percent:
        return "%"
    if measure.of == "scores" and not measure.per:
        return f"a player's {points(about)}"
    return measure.unit or f"mean, a {about.unit}"


class _Panel(NamedTuple):
    """Which chart a fact is drawn on. A section's percentages get a chart of their own."""

    section: str
    percent: bool


def _is_even(facts: list[Fact]) -> bool:
    """Whether these are the shares of some words, such as contracts, and none is clearly off an even share."""
    if len(facts) < 2 or any(fact.measure.of or not fact.measure.when for fact in facts):
        return False
    shares = [fact.estimate for fact in facts]
    return all(abs(share.mean - 1 / len(facts)) <= share.high - share.low for share in shares)


def fact_charts(runs: dict[str, Simulation]) -> list[Chart]:
    """A chart for each section of the game's own figures, with a series for each run.

    A chart is left out if it would show only what the rules fix: figures that never vary, or even shares.
    """
    panels: dict[_Panel, dict[str, list[Fact]]] = {}
    for series, run in runs.items():
        for fact in run.facts:
            panels.setdefault(_Panel(fact.measure.section, fact.measure.percent), {}).setdefault(series, []).append(
                fact
            )

    # A section is left out if all on its first chart is 0: no pacts, say, among bots that do not talk.
    happens: dict[str, bool] = {}
    found = []
    for panel, by_series in panels.items():
        drawn = [Point(fact.measure.label, fact.estimate, series) for series in by_series for fact in by_series[series]]
        is_fixed = all(all(fact.never_varied for fact in facts) or _is_even(facts) for facts in by_series.values())
        if happens.setdefault(panel.section, any(point.estimate.mean for point in drawn)) and not is_fixed:
            series, facts = next(reversed(by_series.items()))
            title, axis = (
                _fact_title(panel.section, drawn, percent=panel.percent),
                measure_axis(facts[-1].measure, runs[series].about),
            )
            found.append(Chart(title, axis, tuple(drawn), percent=panel.percent, reference=0))
    return found
