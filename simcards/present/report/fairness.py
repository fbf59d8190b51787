"""Is it fair?"""

from itertools import product

from simcards.experiments.balance import SCORE, WIN
from simcards.experiments.report.study import Study
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.present.report.figures import Figure, Section
from simcards.run.setup import Setup
from simcards.stats.estimates import ALPHA, materiality

READING = (
    "Each seat's {what}; seat 0 deals first. A seat's difference from the table's mean is material only if its "
    "interval, "
    "widened for all {looks} such differences on this page, clears {threshold}, and negligible only if it stays "
    "within that."
)


def _figure(study: Study, parts: dict[str, Setup], measure: str, looks: int) -> Figure:
    bots, points, cases = ("random", study.sensible), [], []
    setup = next(iter(parts.values()))
    for (name, part), seat, bot in product(parts.items(), range(setup.players), bots):
        balance = study.balance(part, bot)
        verdict = materiality(balance.advantage(measure, seat, ALPHA / looks), balance.threshold(measure))
        points.append(
            Point(f"{name}: seat {seat}" if name else f"seat {seat}", balance.seat(measure, seat), bot, verdict)
        )
        cases.append(
            (verdict == "material", bot != "random", abs(balance.advantage(measure, seat).mean), name, seat, balance)
        )
    what = (
        f"share of {setup.units} won"
        if measure == WIN
        else f"mean {'total' if setup.in_match else 'score'} in a {setup.unit}"
    )
    material, _, _, name, seat, balance = max(cases, key=lambda case: case[:3])
    if material:
        size = text.quoted(balance.advantage(measure, seat) * (100 if measure == WIN else 1), signed=True)
        title = (
            f"Seats differ materially in {what}: among {balance.setup.bots[0]} "
            f"players{f' in {name.capitalize()}' if name else ''}, seat {seat} is {size} points from the table's mean"
        )
    elif all(point.verdict == "negligible" for point in points):
        title = f"Seats differ only negligibly in {what}"
    else:
        title = f"No material difference between seats is shown in {what}, though this sample cannot rule one out"
    unit = (
        f"% of {setup.units} won (dashed: an even share)"
        if measure == WIN
        else f"{'penalty ' * study.game.low_wins}points a {setup.unit}"
    )
    chart = Chart(title, unit, tuple(points), measure == WIN, 1 / setup.players if measure == WIN else None)
    reading = READING.format(
        what=what, looks=looks, threshold="1 point of win share" if measure == WIN else "0.05 standard deviations"
    )
    count = text.listing(list(dict.fromkeys(text.games(len(study.numbers(setup, bot)), setup.unit) for bot in bots)))
    return Figure(f"{setup.unit}-{measure}", chart, reading, " or ".join(bots) + " in every seat", f"{count} each")


def fairness(study: Study) -> Section:
    groups = [study.parts] + ([{"": study.match}] if study.match else [])
    if study.game.judged_by == "match":
        groups.reverse()
    looks = 4 * study.setup.players * sum(map(len, groups))
    figures = [_figure(study, parts, measure, looks) for parts in groups for measure in (WIN, SCORE)]
    return Section("Is it fair?", ". ".join(figure.chart.title for figure in figures[::2]) + ".", figures)
