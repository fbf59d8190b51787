"""Says what a comparison found, in sentences and in charts. The title of each chart is a finding."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import NormalDist, fmean

from simcards.analyses import seating
from simcards.analyses.audit.options import DOMINANT
from simcards.analyses.balance import SCORE, WIN, Outcome
from simcards.analyses.compare.comparison import Compared, Comparison, Fairest, Nearest, Variant
from simcards.analyses.simulate import simulation
from simcards.analyses.simulate.answers import one_line
from simcards.catalog.specs import LEARNED
from simcards.model.fields import Measure
from simcards.model.options import show
from simcards.present import text
from simcards.present.charts import AnyChart, Chart, HeatMap, Point
from simcards.stats.estimates import ALPHA, NOTHING, Estimate

PLOTTED_MEASURES = 2  # of the game's own
FEWEST_ON_A_CURVE = 4  # values of one option
MOST_NAMED = 3  # variants in one sentence
OUTCOME_NAMES = {SCORE: "score", WIN: "win share"}


Variants = Sequence[Variant]
FigureOf = Callable[[Variant], Compared]
MISSING = Compared(NOTHING, NOTHING)


@dataclass(frozen=True)
class Finding:
    sentence: str
    lead: Callable[[Variants], Estimate] | None = None  # what it says is above 0; None if it says that nothing is clear
    chart: AnyChart | None = None
    holds: bool | None = None  # with the challenger; None if that is not known


def _exactly(value: float) -> Estimate:
    return Estimate(value, value, value)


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
        and not (comparison.setup.in_match and measure.of == "deals")  # the length of a match is a figure of its own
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
    size = text.rough(_exactly(least))
    return f"{size} {_unit(comparison, outcome).removesuffix('s' * (size == '1'))}"


def _seats_finding(comparison: Comparison, outcome: Outcome) -> Finding:
    variants, least = comparison.variants, _exactly(comparison.thresholds[outcome])
    points = {}  # by the variant's place and the seat
    for place, variant in enumerate(variants):
        for side in variant.competitors[outcome] if place and variant.has_same_seats else ():
            figure = variant.seats[outcome][side[0]]
            points[place, side[0]] = Point(name(variant), figure.change, seating.seats(side), figure.verdict)
    material = [key for key, point in points.items() if point.verdict == "material"]
    largest = max(material, key=lambda key: abs(points[key].estimate.mean), default=None)

    def lead(variants: Variants) -> Estimate:
        changes = {(place, seat): variants[place].seats[outcome][seat].change for place, seat in points}
        if largest:
            return (changes[largest] * points[largest].estimate.sign).less(least)
        return least.less(max(map(abs, changes.values()), key=lambda size: size.high))

    subject, limit = f"{_noun(comparison, outcome)}'s {OUTCOME_NAMES[outcome]}", threshold(comparison, outcome)
    if not all(variant.has_same_seats for variant in variants):
        subject += f" with {comparison.setup.players} players"
    are_negligible = all(point.verdict == "negligible" for point in points.values())
    if largest:
        point = points[largest]
        size = text.quoted(point.estimate * (100 if outcome == WIN else 1), signed=True)
        title = (
            f"The largest material change in a {subject} is {size} {_unit(comparison, outcome)}, "
            f"for {point.series} with {point.label}"
        )
    elif are_negligible:
        title = f"Every change in a {subject} is negligible: under {limit}"
    else:
        games = comparison.setup.units + " and policies" * (comparison.policies > 1)
        title = f"These {games} are too few to tell whether any {subject} changes by {limit}"
    unit = "win share, in percentage points" if outcome == WIN else simulation.points(variants[0].simulation.about)
    axis = f"change from {name(variants[0])} in a seat's {unit}"
    chart = Chart(title, axis, list(points.values()), percent=outcome == WIN, reference=0)
    return Finding(title, lead if largest or are_negligible else None, chart)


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


def _excess(figure_of: FigureOf, less: int, more: int, variants: Variants) -> Estimate:
    """Returns how much more of a figure one variant has than another. They are given by their places."""
    low, high = figure_of(variants[less]), figure_of(variants[more])
    if less and more:
        return high.value - low.value
    return high.change if more else low.change * -1


def _range_finding(
    comparison: Comparison,
    subject: str,
    unit: str,
    figure_of: FigureOf,
    *,
    percent: bool = False,
    target: float | None = None,
) -> Finding | None:
    """Says from what to what a figure runs, unless no variant has it."""
    figures = list(map(figure_of, comparison.variants))
    if not any(figure.value.is_known for figure in figures):
        return None
    title, ends = f"{subject} shows no clear difference", clear_extremes(figures)
    if ends:
        least, most = (f"{text.quoted(figures[at].value, percent)} with {name(comparison.variants[at])}" for at in ends)
        title = f"{subject} runs from {least} to {most}"
    chart = _chart(comparison, title, unit, figures, percent=percent, target=target)
    return Finding(title, ends and partial(_excess, figure_of, *ends), chart)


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


def _mean_finding(comparison: Comparison, expression: str) -> Finding | None:
    goal = comparison.nearest.goal if comparison.nearest else None
    target = goal.target if goal and goal.text == expression else None
    unit = f"mean, a {comparison.setup.row_unit}" + ("" if target is None else f" (the goal is {target:g})")
    subject = f"The mean of {one_line(expression)}"
    return _range_finding(comparison, subject, unit, lambda variant: variant.means[expression], target=target)


def _fact_of(measure: Measure, variant: Variant) -> Compared:
    return variant.facts.get(measure, MISSING)


def _other_findings(comparison: Comparison) -> list[Finding | None]:
    """Tells of the spread, the length of a match, and the game's measures that move most, unless they are constant."""
    about = comparison.variants[0].simulation.about
    subjects: list[tuple[str, str, FigureOf, bool]] = [
        ("The standard deviation of a score", f"a seat's points in a {about.row_unit}", lambda one: one.spread, False),
        ("The length of a match", "deals", lambda one: one.match_length or MISSING, False),
    ]
    for measure in most_moved(comparison, PLOTTED_MEASURES):
        axis = simulation.measure_axis(measure, about)
        subjects.append((f"“{measure_label(measure)}”", axis, partial(_fact_of, measure), measure.percent))
    return [
        _range_finding(comparison, subject, axis, figure_of, percent=percent)
        for subject, axis, figure_of, percent in subjects
        if not is_constant(list(map(figure_of, comparison.variants)))
    ]


def _success_finding(comparison: Comparison) -> Finding | None:
    if not all(variant.is_cooperative for variant in comparison.variants):
        return None
    unit = f"% of {comparison.setup.units}"
    return _range_finding(comparison, "The rate of success", unit, lambda one: one.seats[WIN][0], percent=True)


def _gap_finding(comparison: Comparison, fairest: Fairest) -> Finding:
    first, units = comparison.variants[0], comparison.setup.units
    figures = [variant.gaps[WIN] for variant in comparison.variants]
    subject = f"The gap in win share between {_noun(comparison, WIN)}s"
    best, runner_up, *_ = sorted(range(len(figures)), key=lambda place: figures[place].value.mean)
    overlaps_only_itself = sum(gap.value.low <= figures[best].value.high for gap in figures) == 1
    if is_clear := overlaps_only_itself or (len(figures) == 2 and (fairest.is_smaller or clear_extremes(figures))):
        title = f"{subject} was smallest with {name(fairest.variant)}"
    else:
        title = f"{subject} looked smallest with {name(fairest.variant)}, but that is within noise"
    title += f". On fresh {units} it is {text.quoted(fairest.gap, percent=True)}"
    if best:
        verdict = "which confirms it as fairer" if fairest.confirmed else "so it is not shown to be fairer"
        if fairest.collapses:
            verdict = f"but its play collapses to {text.listing(fairest.collapses)}, {verdict}"
        title += f", against {text.quoted(fairest.first_gap, percent=True)} with {name(first)}, {verdict}"
    lead = partial(_excess, lambda variant: variant.gaps[WIN], best, 0 if best else runner_up)
    chart = _chart(comparison, title, "percentage points (less is fairer)", figures, percent=True)
    return Finding(title, lead if is_clear or fairest.confirmed else None, chart)


def _collapse_finding(comparison: Comparison, move: str) -> Finding:
    variants = comparison.variants
    places = [place for place, variant in enumerate(variants) if move in variant.dominant]
    worst = max(places, key=lambda place: variants[place].options[move].taken.mean)

    def lead(variants: Variants) -> Estimate:
        option = variants[worst].options[move]
        return option.taken.less(_exactly(1 - DOMINANT * (1 - option.even)))

    where = "In every variant" if len(places) == len(variants) else f"With {_names(comparison, places, 'and')}"
    share = "up to " * (len(places) > 1) + text.quoted(variants[worst].options[move].taken, percent=True)
    return Finding(f"{where} a decision collapses to one option: {move} is taken {share} of the time", lead)


def _names(comparison: Comparison, places: Sequence[int], conjunction: str) -> str:
    names = [name(comparison.variants[place]) for place in places]
    if len(names) > MOST_NAMED:
        names[MOST_NAMED - 1 :] = [f"{len(names) - MOST_NAMED + 1} others"]
    return f" {conjunction} ".join(names)


def _goal_findings(comparison: Comparison, nearest: Nearest) -> list[Finding]:
    goal, (best, runner_up, *_) = nearest.goal, nearest.ranking

    def lead(variants: Variants) -> Estimate:
        ours, theirs = (variants[at].means[goal.text].value.less(_exactly(goal.target)) for at in (best, runner_up))
        return abs(theirs).less(abs(ours))

    rivals = _names(comparison, nearest.unbeaten, "or")
    verdict = f"and is not shown to be nearer than {rivals}" if rivals else "which confirms it as nearest"
    sentence = (
        f"{name(comparison.variants[best])} comes nearest to the goal of {goal.target:g} for {one_line(goal.text)}. "
        f"On fresh {comparison.setup.units} it gives {text.quoted(nearest.fresh)}, {verdict}"
    )
    found, side = [Finding(sentence, None if rivals else lead)], "above" if nearest.side > 0 else "below"
    return found + [Finding(f"Every variant stays {side} the goal, so try other values")] * abs(nearest.side)


def _retried(comparison: Comparison, finding: Finding) -> Finding:
    """Adds what the challenger makes of a finding. It fails if its lead is surely less than was found, and may be 0."""
    if not (comparison.retry and finding.lead):
        return finding
    found, again = finding.lead(comparison.variants), finding.lead(comparison.retry.variants)
    challenger, size = comparison.retry.challenger, again.less(found).sign
    holds, outcome = None, f"That is unconfirmed, since the {comparison.setup.units} with {challenger} are too few"
    if again.low > 0:
        holds, outcome = True, f"That holds with {challenger}{('', ', but by more', ', but by less')[size]}"
    elif size < 0 or again.high < 0:
        holds, outcome = False, f"That does not hold with {challenger}, so it may be about {LEARNED}, and not the game"
    return replace(finding, sentence=f"{finding.sentence}. {outcome}", holds=holds)


def findings(comparison: Comparison, *, with_seats: bool = True) -> list[Finding]:
    """Returns the findings, starting with what the user asked about."""
    dominant = dict.fromkeys(move for variant in comparison.variants for move in variant.dominant)
    outcomes = [
        one for one in comparison.thresholds if with_seats and (one == SCORE or not comparison.setup.is_cooperative)
    ]
    found = [
        *(_goal_findings(comparison, comparison.nearest) if comparison.nearest else []),
        *(_mean_finding(comparison, expression) for expression in comparison.variants[0].means),
        _success_finding(comparison),
        *(_seats_finding(comparison, outcome) for outcome in outcomes),
        *_other_findings(comparison),
        *(_collapse_finding(comparison, move) for move in dominant),
        comparison.fairest and _gap_finding(comparison, comparison.fairest),
    ]
    return [_retried(comparison, finding) for finding in found if finding]
