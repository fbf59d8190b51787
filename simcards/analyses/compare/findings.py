"""Says what a comparison found, in sentences and in charts. The title of each chart is a finding."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import NormalDist

from simcards.analyses import seating
from simcards.analyses.audit.options import DOMINANT
from simcards.analyses.audit.output import some_of
from simcards.analyses.balance import SCORE, WIN, Outcome
from simcards.analyses.compare.comparison import (
    MATCH_LENGTH,
    MISSING,
    SPREAD,
    SUCCESS,
    WIN_GAP,
    Compared,
    Comparison,
    Fairest,
    Figure,
    Nearest,
    Variant,
    figure_of,
)
from simcards.analyses.simulate.answers import one_line
from simcards.analyses.simulate.simulation import measure_axis
from simcards.catalog.specs import LEARNED
from simcards.model.fields import Measure
from simcards.model.options import show
from simcards.present import text
from simcards.present.charts import AnyChart, Chart, HeatMap, Point
from simcards.stats.estimates import ALPHA, Estimate, exactly

PLOTTED_MEASURES = 2  # of the game's own
FEWEST_ON_A_CURVE = 4  # values of one option
OUTCOME_NAMES = {SCORE: "score", WIN: "win share"}


Variants = Sequence[Variant]


@dataclass(frozen=True)
class Finding:
    sentence: str
    lead: Callable[[Variants], Estimate] | None = None  # what it says is above 0; None if it says that nothing is clear
    chart: AnyChart | None = None  # without its title
    holds: bool | None = None  # with the challenger; None if that is not known


def name(variant: Variant) -> str:
    return text.settings(variant.settings)


def across(variants: Variants, figure: Figure) -> list[Compared]:
    return [variant.figures.get(figure, MISSING) for variant in variants]


def is_constant(figures: list[Compared]) -> bool:
    """Tells whether a figure was the same in every game of every variant, as one that the rules fix is."""
    known = [figure for figure in figures if figure.value.is_known]
    exact = all(figure.never_varied or not figure.value.width for figure in known)
    return exact and len({figure.value.mean for figure in known}) == 1


def own_measures(comparison: Comparison) -> list[Measure]:
    """Lists the game's measures that had any case. The length of a match is a figure of its own."""
    measures = dict.fromkeys(measure for variant in comparison.variants for measure in variant.facts)
    return [measure for measure in measures if not (comparison.setup.in_match and measure.of == "deals")]


def most_moved(comparison: Comparison, most: int) -> list[Measure]:
    """Returns up to `most` of the game's measures that clearly differ, by how many widths apart their intervals are."""
    movements = {}
    for measure in own_measures(comparison):
        values = [variant.facts[measure].value for variant in comparison.variants if measure in variant.facts]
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
    size = text.rough(exactly(least))
    return f"{size} {_unit(comparison, outcome).removesuffix('s' * (size == '1'))}"


def _seats_finding(comparison: Comparison, outcome: Outcome) -> Finding:
    variants, least = comparison.variants, exactly(comparison.thresholds[outcome])
    points = {}  # by the variant's place and the seat
    for place, variant in enumerate(variants):
        for side in variant.shift.competitors(outcome) if place and variant.shift.has_same_seats else ():
            figure = variant.seats[outcome][side[0]]
            points[place, side[0]] = Point(name(variant), figure.change, seating.seats(side), figure.verdict)
    material = [key for key, point in points.items() if point.verdict == "material"]
    largest = max(material, key=lambda key: abs(points[key].estimate.mean), default=None)

    def lead(variants: Variants) -> Estimate:
        changes = {(place, seat): variants[place].seats[outcome][seat].change for place, seat in points}
        if largest:
            return (changes[largest] * points[largest].estimate.sign).less(least)
        return least.less(max(map(abs, changes.values()), key=lambda size: size.high))

    subject, limit = f"seat's {OUTCOME_NAMES[outcome]}", threshold(comparison, outcome)
    if not all(variant.shift.has_same_seats for variant in variants):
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
    axis = f"change from {name(variants[0])} in a {subject}, in {_unit(comparison, outcome)}"
    chart = Chart("", axis, list(points.values()), percent=outcome == WIN, reference=0)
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


def _excess(figure: Figure, less: int, more: int, variants: Variants) -> Estimate:
    """Returns how much more of a figure one variant has than another. They are given by their places."""
    low, high = across([variants[less], variants[more]], figure)
    if less and more:
        return high.value - low.value
    return high.change if more else low.change * -1


def _range_finding(comparison: Comparison, figure: Figure, subject: str, unit: str) -> Finding | None:
    """Says from what to what a figure runs, unless it is constant, or no variant has it."""
    variants, figures = comparison.variants, across(comparison.variants, figure)
    if is_constant(figures) or not any(one.value.is_known for one in figures):
        return None
    title, ends = f"{subject} shows no clear difference", clear_extremes(figures)
    if ends:
        least, most = (f"{text.quoted(figures[at].value, figure.percent)} with {name(variants[at])}" for at in ends)
        title = f"{subject} runs from {least} to {most}"
    return Finding(title, ends and partial(_excess, figure, *ends), _chart(comparison, figure, unit))


def _chart(comparison: Comparison, figure: Figure, unit: str) -> AnyChart:
    """Returns a heat map for two options, a curve for a run of numbers, and otherwise a row for each variant."""
    nearest, percent = comparison.nearest, figure.percent
    target = nearest.goal.target if nearest and nearest.goal.text == figure.label else None
    values = [one.value for one in across(comparison.variants, figure)]
    settings = [variant.settings for variant in comparison.variants]
    varied = list(settings[0])
    if len(varied) == 2:
        down, along = varied
        cells = {(show(one[down]), show(one[along])): value for one, value in zip(settings, values, strict=True)}
        return HeatMap("", unit, cells, down, along, percent, reference=target)
    steps = [one[varied[0]] for one in settings]
    if len(varied) == 1 and len(steps) >= FEWEST_ON_A_CURVE and all(type(step) is int for step in steps):
        curve = sorted(map(Point, map(str, steps), values), key=lambda point: int(point.label))
        return Chart("", unit, curve, percent, reference=target, along=varied[0])
    points = tuple(map(Point, map(name, comparison.variants), values))
    return Chart("", unit, points, percent, reference=0 if target is None else target)


def _gap_finding(comparison: Comparison, fairest: Fairest) -> Finding:
    first, units = comparison.variants[0], comparison.setup.units
    figures = across(comparison.variants, WIN_GAP)
    subject = "The gap in win share between the best seat and the worst"
    best, runner_up, *_ = sorted(range(len(figures)), key=lambda place: figures[place].value.mean)
    overlaps_only_itself = sum(gap.value.low <= figures[best].value.high for gap in figures) == 1
    if is_clear := overlaps_only_itself or (len(figures) == 2 and (fairest.is_smaller or clear_extremes(figures))):
        title = f"{subject} was smallest with {name(fairest.variant)}"
    else:
        title = f"{subject} looked smallest with {name(fairest.variant)}, though another may be as small"
    title += f". On fresh {units} it is {text.quoted(fairest.gap, percent=True)}"
    if best:
        verdict = "which confirms it as fairer than that" if fairest.confirmed else "so it is not shown to be fairer"
        if fairest.collapses:
            verdict = f"but its play collapses to {text.listing(fairest.collapses)}, {verdict}"
        title += f", against {text.quoted(fairest.first_gap, percent=True)} with {name(first)}, {verdict}"
    lead = partial(_excess, WIN_GAP, best, 0 if best else runner_up)
    chart = _chart(comparison, WIN_GAP, "percentage points (less is fairer)")
    return Finding(title, lead if is_clear or fairest.confirmed else None, chart)


def _collapse_finding(comparison: Comparison, move: str) -> Finding:
    variants = comparison.variants
    places = [place for place, variant in enumerate(variants) if move in variant.dominant]
    worst = max(places, key=lambda place: variants[place].options[move].taken.mean)

    def lead(variants: Variants) -> Estimate:
        option = variants[worst].options[move]
        return option.taken.less(exactly(1 - DOMINANT * (1 - option.even)))

    where = "In every variant" if len(places) == len(variants) else f"With {_names(comparison, places, 'and')}"
    share = "up to " * (len(places) > 1) + text.quoted(variants[worst].options[move].taken, percent=True)
    return Finding(f"{where} a decision collapses to one option: {move} is taken {share} of the time", lead)


def _names(comparison: Comparison, places: Sequence[int], conjunction: str) -> str:
    return some_of([name(comparison.variants[place]) for place in places], conjunction)


def _goal_findings(comparison: Comparison, nearest: Nearest) -> list[Finding]:
    goal, (best, runner_up, *_) = nearest.goal, nearest.ranking

    def lead(variants: Variants) -> Estimate:
        ours, theirs = (variants[at].means[goal.text].value.less(exactly(goal.target)) for at in (best, runner_up))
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
    is_cooperative = all(variant.setup.is_cooperative for variant in comparison.variants)
    outcomes = [
        one for one in comparison.thresholds if with_seats and (one == SCORE or not comparison.setup.is_cooperative)
    ]
    about, range_of = comparison.variants[0].simulation.about, partial(_range_finding, comparison)
    found = [
        *(_goal_findings(comparison, comparison.nearest) if comparison.nearest else []),
        *(
            range_of(Figure(mean), f"The mean of {one_line(mean)}", f"mean, a {about.row_unit}")
            for mean in comparison.variants[0].means
        ),
        range_of(SUCCESS, "The rate of success", f"% of {comparison.setup.units}") if is_cooperative else None,
        *(_seats_finding(comparison, outcome) for outcome in outcomes),
        range_of(SPREAD, "The standard deviation of a score", f"a seat's points in a {about.row_unit}"),
        range_of(MATCH_LENGTH, "The length of a match", "deals"),
        *(
            range_of(figure_of(measure), f"“{figure_of(measure).label}”", measure_axis(measure, about))
            for measure in most_moved(comparison, PLOTTED_MEASURES)
        ),
        *(_collapse_finding(comparison, move) for move in dominant),
        comparison.fairest and _gap_finding(comparison, comparison.fairest),
    ]
    return [_retried(comparison, finding) for finding in found if finding]
