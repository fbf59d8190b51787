"""A simulation as JSON, text and charts."""

from itertools import groupby

from simcards.experiments.simulation import SeatOutcome, Simulation
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.run.specs import label
from simcards.stats.estimates import ALPHA, finite
from simcards.support.json_types import JsonObject


def _seat_json(outcome: SeatOutcome) -> JsonObject:
    return {
        "seat": outcome.seat,
        "bot": outcome.bot,
        "cheats": label(outcome.bot) != outcome.bot,
        **outcome.score.estimate().to_dict(),
        "stderr": finite(outcome.score.stderr),
        "sd": finite(outcome.score.deviation),
        "win_share": outcome.wins.mean,
        "win_stderr": finite(outcome.wins.stderr),
    }


def seats_json(run: Simulation) -> list[JsonObject]:
    return [_seat_json(outcome) for outcome in run.seats]


def facts_json(run: Simulation) -> list[JsonObject]:
    return [
        {"section": fact.measure.section, "label": fact.measure.label, **fact.estimate.to_dict()} for fact in run.facts
    ]


def as_json(run: Simulation) -> JsonObject:
    figures: JsonObject = {"count": run.count, "seats": seats_json(run), "moves": run.moves, "facts": facts_json(run)}
    return run.about.header | figures


def heading(run: Simulation) -> str:
    return text.heading(run.about.title, run.about.header | {"count": run.count}, run.about.low_wins)


def tables(run: Simulation) -> str:
    seats = [
        [
            outcome.seat,
            label(outcome.bot),
            *text.mean_and_range(outcome.score.estimate()),
            text.number(outcome.score.deviation),
            *text.mean_and_range(outcome.wins.estimate(), percent=True),
        ]
        for outcome in run.seats
    ]
    facts = []
    for section, members in groupby(run.facts, key=lambda fact: fact.measure.section):
        for place, fact in enumerate(members):
            figures = text.mean_and_range(fact.estimate, fact.measure.percent)
            facts.append(["" if place else section, fact.measure.label, *figures])
    facts.append(["Moves", f"in a {run.about.header['unit']}", text.number(run.moves), ""])
    seat_table = text.table(["seat", "bot", "mean", "95% interval", "sd", "win share", "95% interval"], seats, left=2)
    return f"{seat_table}\n\n{text.table(['', '', 'mean', '95% interval'], facts, left=2)}"


def as_text(run: Simulation) -> str:
    return f"{heading(run)}\n\n{tables(run)}"


def _seat_chart(run: Simulation, wins: bool) -> Chart:
    moments, unit = [outcome.wins if wins else outcome.score for outcome in run.seats], run.about.header["unit"]
    sign = -1 if run.about.low_wins and not wins else 1
    order = sorted(range(len(moments)), key=lambda seat: sign * moments[seat].mean)
    best, worst = (moments[seat].estimate(ALPHA / len(moments)) for seat in (order[-1], order[0]))
    if abs(best.less(worst)).low > 0:
        gap = text.number(abs(best.mean - worst.mean) * (100 if wins else 1))
        title = f"Seat {order[-1]} {'wins more' if wins else 'scores better'} than seat {order[0]}, by {gap} points"
    else:
        title = f"No seat clearly {'wins more' if wins else 'scores better'} than another"
    points = tuple(
        Point(f"seat {seat}: {label(bot)}", moments[seat].estimate()) for seat, bot in enumerate(run.about.bots)
    )
    if wins:
        return Chart(title, f"% of {text.PLURAL[unit]} won (dashed: an even share)", points, True, 1 / len(points))
    return Chart(title, f"{'penalty ' * run.about.low_wins}points a {unit}", points)


def charts(run: Simulation) -> list[Chart]:
    return [_seat_chart(run, wins=False), _seat_chart(run, wins=True), *fact_charts({"": run})]


def _fact_title(section: str, points: list[Point], percent: bool) -> str:
    """Names a highest or lowest figure of the last series only if it is clear of all the others."""
    series = next((point for point in reversed(points) if point.estimate.mean), points[-1]).series
    order = sorted((point for point in points if point.series == series), key=lambda point: point.estimate.mean)
    start = section + (f" with {order[0].series} bots" if order[0].series else "")
    low, high = (text.mean_and_range(point.estimate, percent)[0] for point in (order[0], order[-1]))
    if len(order) == 1:
        return f"{start}: {order[0].label}, {low}"
    if all(order[-1].estimate.low > point.estimate.high for point in order[:-1]):
        return f"{start}: highest is “{order[-1].label}”, at {high}"
    if all(order[0].estimate.high < point.estimate.low for point in order[1:]):
        return f"{start}: lowest is “{order[0].label}”, at {low}"
    return f"{start}: all lie between {low} and {high}"


def fact_charts(runs: dict[str, Simulation]) -> list[Chart]:
    """A chart for each section of the game's own figures, with a series for each run."""
    sections: dict[tuple[str, bool], list[Point]] = {}
    units: dict[tuple[str, bool], str] = {}
    for name, run in runs.items():
        for found in run.facts:
            fact, estimate = found.measure, found.estimate
            key = fact.section, fact.percent
            sections.setdefault(key, []).append(Point(fact.label, estimate, name))
            units[key] = "%" if fact.percent else fact.unit or f"mean, a {run.about.header['unit']}"
    firsts = {section: points for (section, _), points in reversed(sections.items())}
    return [
        Chart(_fact_title(section, points, percent), units[section, percent], tuple(points), percent, 0)
        for (section, percent), points in sections.items()
        if any(point.estimate.mean for point in firsts[section])  # no pacts, say, among bots that do not talk
    ]
