"""A run and its answers to the user's questions, as JSON, text and charts. It may be played or stored."""

from collections import Counter
from itertools import accumulate

from simcards.analyses import seating
from simcards.analyses.simulate import questions_output, simulation_output
from simcards.analyses.simulate.answers import Answers, Group
from simcards.analyses.simulate.questions_output import cell, one_line
from simcards.analyses.simulate.simulation import Simulation
from simcards.present import text
from simcards.present.charts import AnyChart, Chart, Histogram, Point
from simcards.support.json_types import JsonObject

_NO_GAMES: JsonObject = {"count": 0, "seats": [], "moves": None, "facts": []}
PLOTTED_TAIL = 0.001  # the share of scores that a histogram may leave out at each end, so that the rest can be seen
LONG_TAIL = 2  # it does so only if they would make its axis this many times as long


def group_rows(answers: Answers) -> list[JsonObject]:
    """A row for each group and seat."""
    return [
        {"value": group.value, "count": group.games.count, **seat}
        for group in answers.groups
        for seat in simulation_output.seats_json(group.games)
    ]


def _group_json(group: Group) -> JsonObject:
    figures = simulation_output.as_json(group.games)
    return {"value": group.value} | {key: figures[key] for key in _NO_GAMES} | questions_output.means_json(group.means)


def as_json(answers: Answers) -> JsonObject:
    found = simulation_output.as_json(answers.whole) if answers.whole else answers.about.header | _NO_GAMES
    if answers.where:
        found |= {"where": answers.where, "played": answers.played}
    if answers.by:
        found |= {"by": answers.by, "groups": [_group_json(group) for group in answers.groups]}
    return found | questions_output.means_json(answers.means) | questions_output.precision_json(answers.precision)


def heading(answers: Answers) -> str:
    about = answers.about
    played = text.heading(about.title, about.header | {"count": answers.played}, about.low_wins)
    lines = [seating.with_sides(played, about.sides)]
    if answers.where:
        lines.append(questions_output.kept_line(answers.where, answers.count))
    subject = "the intervals of --mean" if answers.means else "the intervals of the seats' mean scores"
    return "\n".join(lines + questions_output.precision_lines(answers.precision, subject))


def _group_table(answers: Answers, whole: Simulation) -> str:
    about = answers.about
    head = [one_line(answers.by or ""), text.PLURAL[about.unit], *map(one_line, answers.means)]
    rows = [
        [
            cell(group.value),
            f"{group.games.count:,}",
            *(text.quoted(mean.estimate()) for mean in group.means.values()),
            *(text.quoted(group.games.seats[side[0]].score.estimate()) for side in whole.competitors),
        ]
        for group in answers.groups
    ]
    table = text.table([*head, *map(seating.seats, whole.competitors)], rows)
    return f"{table}\nUnder a seat are its {simulation_output.points(about)}. In brackets are 95% intervals."


def as_text(answers: Answers) -> str:
    parts = [heading(answers)]
    if answers.whole is None:
        return "\n\n".join([*parts, "No row matches."])
    if answers.by:
        parts += [_group_table(answers, answers.whole), "All groups together:"]
    if answers.means:
        parts.append(questions_output.means_table(answers.means, answers.about.unit))
    return "\n\n".join([*parts, simulation_output.tables(answers.whole)])


def _quantile(counts: Counter[int], share: float) -> int:
    """The least score that this share of the scores do not exceed."""
    scores, needed = sorted(counts), share * counts.total()
    so_far = accumulate(counts[score] for score in scores)
    return next(score for score, count in zip(scores, so_far, strict=True) if count >= needed)


def _plotted_scores(pooled: Counter[int]) -> range:
    least, most = _quantile(pooled, PLOTTED_TAIL), _quantile(pooled, 1 - PLOTTED_TAIL)
    if least == most or max(pooled) - min(pooled) < LONG_TAIL * (most - least):
        least, most = min(pooled), max(pooled)
    return range(least, most + 1)


def _histogram(answers: Answers, whole: Simulation) -> Histogram:
    """Seats that play alike and are not told apart by any question are pooled."""
    about, pooled = answers.about, sum(answers.scores, Counter[int]())
    series = {"": pooled}
    if len(set(about.bots)) > 1 or about.hands or answers.where:
        series = {simulation_output.side_label(whole, side): answers.scores[side[0]] for side in whole.competitors}
    low, high, shown = _quantile(pooled, 1 / 4), _quantile(pooled, 3 / 4), _plotted_scores(pooled)
    middle = f"from {low:,} to {high:,}" if low < high else f"was {low:,}"
    title = f"Scores ran from {min(pooled):,} to {max(pooled):,}, and their middle half {middle}"
    unit = f"a seat's {simulation_output.points(about)}"
    if (counted := answers.scores[0].total()) < answers.count:
        unit += f", in the first {text.games(counted, about.unit)}"
    if len(shown) <= max(pooled) - min(pooled):
        unit += "; the rarest extremes are off the axis"
    counts = {name: {float(score): own[score] for score in own if score in shown} for name, own in series.items()}
    return Histogram(title, unit, counts, counted="scores")


def _group_charts(answers: Answers, whole: Simulation) -> list[AnyChart]:
    groups, aside = questions_output.plotted(answers.groups, lambda group: group.games.count)
    by = f"by {one_line(answers.by or '')}{aside}"
    charts: list[AnyChart] = []
    for name in answers.means:
        points = tuple(Point(cell(one.value), one.means[name].estimate()) for one in groups if one.means[name].count)
        if points:
            charts.append(Chart(f"The mean of {one_line(name)}, {by}", f"mean, a {answers.about.unit}", points))
    points = tuple(
        Point(cell(group.value), group.games.seats[side[0]].score.estimate(), seating.seats(side))
        for group in groups
        for side in whole.competitors
    )
    return [*charts, Chart(f"Mean scores, {by}", f"a seat's {simulation_output.points(answers.about)}", points)]


def _mean_charts(answers: Answers) -> list[AnyChart]:
    """One for each, since their scales may have nothing in common."""
    estimates = {one_line(name): mean.estimate() for name, mean in answers.means.items() if mean.count}
    return [
        Chart(f"The mean of {name} is {text.quoted(found)}", f"mean, a {answers.about.unit}", (Point(name, found),))
        for name, found in estimates.items()
    ]


def charts(answers: Answers) -> list[AnyChart]:
    """None if no game is kept. The scores must have been counted."""
    whole = answers.whole
    if whole is None:
        return []
    if answers.by:
        return [*_group_charts(answers, whole), _histogram(answers, whole)]
    return [_histogram(answers, whole), *simulation_output.charts(whole), *_mean_charts(answers)]
