"""Says what a comparison found, in sentences and in charts. The title of each chart is a finding."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean

from simcards.analyses import seating
from simcards.analyses.balance import SCORE, WIN, Outcome
from simcards.analyses.compare.comparison import Compared, Comparison, Nearest, Variant
from simcards.analyses.simulate import simulation
from simcards.analyses.simulate.answers import one_line
from simcards.model.fields import Measure
from simcards.model.options import show
from simcards.present import text
from simcards.present.charts import AnyChart, Chart, HeatMap, Point
from simcards.stats.estimates import ALPHA, NOTHING, Estimate

PLOTTED_MEASURES = 2  # of the game's own
FEWEST_ON_A_CURVE = 4  # values of one option
MOST_NAMED = 3  # variants in one sentence
OUTCOME_NAMES = {SCORE: "score", WIN: "win share"}


def name(variant: Variant) -> str:
    return text.settings(variant.settings)


def _noun(comparison: Comparison, outcome: Outcome) -> str:
    """Says whether it is seats or sides that are compared."""
    return seating.noun(side for variant in comparison.variants for side in variant.competitors[outcome])


def measure_label(measure: Measure) -> str:
    return f"{measure.section}: {measure.label}"


def is_constant(figures: list[Compared]) -> bool:
    """Tells whether a figure was the same in every game of every variant, as one that the rules fix is."""
    exact = all(figure.never_varied or figure.value.low == figure.value.high for figure in figures)
    return exact and len({figure.value.mean for figure in figures}) == 1


def _repeats_mean_score(measure: Measure, variant: Variant) -> bool:
    """Tells whether a measure is just the mean score, as Bugami's score of a player alone is without partnerships."""
    mean_score = fmean(seat.value.mean for seat in variant.seats[SCORE])
    figure = variant.facts.get(measure)
    return bool(figure and mean_score and not measure.percent and math.isclose(figure.value.mean, mean_score))


def own_measures(comparison: Comparison) -> dict[Measure, list[Compared]]:
    """Returns the game's measures that tell something, each with its figures in the variants that had any case."""
    found = {
        measure: [variant.facts[measure] for variant in comparison.variants if measure in variant.facts]
        for measure in comparison.variants[0].simulation.about.measures
        if not all(_repeats_mean_score(measure, variant) for variant in comparison.variants)
    }
    return {measure: figures for measure, figures in found.items() if figures and not is_constant(figures)}


def most_moved(comparison: Comparison, most: int) -> list[Measure]:
    """Returns up to `most` of the game's measures that clearly differ, by how many widths apart their intervals are."""
    movements = {}
    for measure, figures in own_measures(comparison).items():
        values = [figure.value for figure in figures]
        apart = max(value.low for value in values) - min(value.high for value in values)
        width = max(value.width for value in values)
        if apart > 0:
            movements[measure] = apart / width if 0 < width < math.inf else apart
    return sorted(movements, key=movements.__getitem__, reverse=True)[:most]


def _unit(comparison: Comparison, outcome: Outcome) -> str:
    if outcome == WIN:
        return "percentage points"
    return "penalty points" if comparison.setup.definition.game.low_wins else "points"


def threshold(comparison: Comparison, outcome: Outcome) -> str:
    """Writes the least change that is material, like "1 percentage point" or "0.42 points"."""
    least = comparison.thresholds[outcome] * (100 if outcome == WIN else 1)
    size = text.rough(Estimate(least, least, least))
    return f"{size} {_unit(comparison, outcome).removesuffix('s' * (size == '1'))}"


def _seats_chart(comparison: Comparison, outcome: Outcome) -> Chart:
    first, *others = comparison.variants
    points = []
    for variant in others:
        for side in variant.competitors[outcome] if variant.has_same_seats else ():
            figure = variant.seats[outcome][side[0]]
            points.append(Point(name(variant), figure.change, seating.seats(side), figure.verdict))
    subject, least = f"{_noun(comparison, outcome)}'s {OUTCOME_NAMES[outcome]}", threshold(comparison, outcome)
    if not all(variant.has_same_seats for variant in others):
        subject += f" with {comparison.setup.players} players"
    if material := [point for point in points if point.verdict == "material"]:
        largest = max(material, key=lambda point: abs(point.estimate.mean))
        size = text.quoted(largest.estimate * (100 if outcome == WIN else 1), signed=True)
        title = (
            f"The largest material change in a {subject} is {size} {_unit(comparison, outcome)}, "
            f"for {largest.series} with {largest.label}"
        )
    elif all(point.verdict == "negligible" for point in points):
        title = f"Every change in a {subject} is negligible: under {least}"
    else:
        title = f"These {comparison.setup.units} are too few to tell whether any {subject} changes by {least}"
    unit = "win share, in percentage points" if outcome == WIN else simulation.points(first.simulation.about)
    axis = f"change from {name(first)} in a seat's {unit}"
    return Chart(title, axis, points, percent=outcome == WIN, reference=0)


def clear_extremes(figures: Sequence[Compared]) -> tuple[int, int] | None:
    """Returns the places of the variants with the least and the most of a figure, if they surely differ.

    Their intervals must stay apart under Bonferroni's correction for picking the two ends of so many variants.
    """
    values = {place: figure.value for place, figure in enumerate(figures) if figure.value.is_known}
    least, most = (pick(values, key=lambda place: values[place].mean) for pick in (min, max))
    low, high = values[least], values[most]
    widening = NormalDist().inv_cdf(ALPHA / len(figures)) / NormalDist().inv_cdf(ALPHA / 2)
    are_apart = high.mean - low.mean > widening * (high.mean - high.low + low.high - low.mean)
    is_sure_change = len(figures) == 2 and abs(figures[1].change).low > 0  # paired games can tell more
    return (least, most) if are_apart or is_sure_change else None


def _range_title(comparison: Comparison, subject: str, figures: Sequence[Compared], *, percent: bool = False) -> str:
    ends = clear_extremes(figures)
    if ends is None:
        return f"{subject} shows no clear difference"
    least, most = (f"{text.quoted(figures[end].value, percent)} with {name(comparison.variants[end])}" for end in ends)
    return f"{subject} runs from {least} to {most}"


def _chart(
    comparison: Comparison,
    title: str,
    unit: str,
    figures: Sequence[Compared],
    *,
    percent: bool = False,
    target: float | None = None,
) -> AnyChart:
    """Returns a heat map for two options, a curve for a run of numbers, and otherwise a row for each variant."""
    values = [figure.value for figure in figures]
    settings = [variant.settings for variant in comparison.variants]
    varied = list(settings[0])
    if len(varied) == 2:
        down, across = varied
        cells = {(show(one[down]), show(one[across])): value for one, value in zip(settings, values, strict=True)}
        return HeatMap(title, unit, cells, down, across, percent, reference=target)
    steps = [one[varied[0]] for one in settings]
    if len(varied) == 1 and len(steps) >= FEWEST_ON_A_CURVE and all(type(step) is int for step in steps):
        curve = sorted(map(Point, map(str, steps), values), key=lambda point: int(point.label))
        return Chart(title, unit, curve, percent, reference=target, along=varied[0])
    points = tuple(map(Point, map(name, comparison.variants), values))
    return Chart(title, unit, points, percent, reference=0 if target is None else target)


def _mean_charts(comparison: Comparison) -> list[AnyChart]:
    drawn, goal = [], comparison.nearest.goal if comparison.nearest else None
    for expression in comparison.variants[0].means:
        target = goal.target if goal and goal.text == expression else None
        unit = f"mean, a {comparison.setup.unit}" + ("" if target is None else f" (the goal is {target:g})")
        figures = [variant.means[expression] for variant in comparison.variants]
        if any(figure.value.is_known for figure in figures):
            title = _range_title(comparison, f"The mean of {one_line(expression)}", figures)
            drawn.append(_chart(comparison, title, unit, figures, target=target))
    return drawn


def _other_charts(comparison: Comparison) -> list[AnyChart]:
    """Draws the spread, the length of a match, and the game's measures that move most, unless they are constant."""
    variants, about = comparison.variants, comparison.variants[0].simulation.about
    spreads = [variant.spread for variant in variants]
    lengths = [variant.match_length for variant in variants if variant.match_length]
    subjects = [
        ("The standard deviation of a score", f"a seat's points in a {comparison.setup.unit}", spreads, False),
        ("The length of a match", "deals", lengths, False),
    ]
    for measure in most_moved(comparison, PLOTTED_MEASURES):
        facts = [variant.facts.get(measure, Compared(NOTHING, NOTHING)) for variant in variants]
        axis = simulation.measure_axis(measure, about)
        subjects.append((f"“{measure_label(measure)}”", axis, facts, measure.percent))
    return [
        _chart(comparison, _range_title(comparison, subject, figures, percent=percent), axis, figures, percent=percent)
        for subject, axis, figures, percent in subjects
        if any(figure.value.is_known for figure in figures) and not is_constant(figures)
    ]


def _gap_chart(comparison: Comparison) -> AnyChart:
    fairest, first, units = comparison.fairest, comparison.variants[0], comparison.setup.units
    figures = [variant.gaps[WIN] for variant in comparison.variants]
    subject = f"The gap in win share between {_noun(comparison, WIN)}s"
    smallest = fairest.variant.gaps[WIN].value
    overlaps_only_itself = sum(gap.value.low <= smallest.high for gap in figures) == 1
    if overlaps_only_itself or (len(figures) == 2 and (fairest.confirmed or clear_extremes(figures))):
        title = f"{subject} was smallest with {name(fairest.variant)}"
    else:
        title = f"{subject} looked smallest with {name(fairest.variant)}, but that is within noise"
    title += f". On fresh {units} it is {text.quoted(fairest.gap, percent=True)}"
    if fairest.variant is not first:
        verdict = "which confirms it as fairer" if fairest.confirmed else "so it is not shown to be fairer"
        title += f", against {text.quoted(fairest.first_gap, percent=True)} with {name(first)}, {verdict}"
    return _chart(comparison, title, "percentage points (less is fairer)", figures, percent=True)


def charts(comparison: Comparison, *, with_seats: bool) -> list[AnyChart]:
    """Returns the charts, starting with what the user asked about."""
    seats = [_seats_chart(comparison, outcome) for outcome in comparison.thresholds if with_seats]
    return [*_mean_charts(comparison), *seats, *_other_charts(comparison), _gap_chart(comparison)]


def _goal_findings(comparison: Comparison, nearest: Nearest) -> list[str]:
    goal, units = nearest.goal, comparison.setup.units
    rivals = [name(comparison.variants[place]) for place in nearest.unbeaten]
    if len(rivals) > MOST_NAMED:
        rivals[MOST_NAMED - 1 :] = [f"{len(rivals) - MOST_NAMED + 1} others"]
    verdict = f"and is not shown to be nearer than {' or '.join(rivals)}" if rivals else "which confirms it as nearest"
    found = [
        f"{name(comparison.variants[nearest.ranking[0]])} comes nearest to the goal of {goal.target:g} for "
        f"{one_line(goal.text)}. On fresh {units} it gives {text.quoted(nearest.fresh)}, {verdict}"
    ]
    if nearest.side:
        found.append(f"Every variant stays {'above' if nearest.side > 0 else 'below'} the goal, so try other values")
    return found


def findings(comparison: Comparison) -> list[str]:
    found = _goal_findings(comparison, comparison.nearest) if comparison.nearest else []
    found += [chart.title for chart in charts(comparison, with_seats=True)]
    return [f"{finding}." for finding in found]
