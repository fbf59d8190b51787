"""What a comparison found, in sentences and in charts."""

from collections.abc import Sequence
from dataclasses import replace

from simcards.analyses import seating
from simcards.analyses.balance.balance import WIN, Outcome
from simcards.analyses.balance.unasked_output import no_matches_note
from simcards.analyses.compare.comparison import Comparison, Extremes, LargestChange, extremes_of
from simcards.analyses.compare.goals import Nearest
from simcards.analyses.compare.lines import OUTCOME_NAMES, is_constant, measure_label, most_moved, name, noun
from simcards.analyses.simulate import questions_output, simulation_output
from simcards.analyses.simulate.questions_output import one_line
from simcards.catalog import specs
from simcards.model.options import show
from simcards.present import text
from simcards.present.charts import AnyChart, Chart, HeatMap, Point
from simcards.stats.estimates import Estimate
from simcards.support.json_types import JsonObject

PLOTTED_MEASURES = 2  # of the game's own
FEWEST_ON_A_CURVE = 4  # values of one option
MOST_SEAT_CHARTS = 8  # variants; with more, a point for each of their seats is too many
MOST_NAMED = 3  # variants in one sentence


def _in_points(estimate: Estimate, *, percent: bool, signed: bool = False) -> str:
    """For a sentence that names the unit itself: a share is given in percentage points."""
    return text.quoted(estimate * 100 if percent else estimate, signed=signed)


def _is_penalty(comparison: Comparison, outcome: Outcome) -> bool:
    return outcome != WIN and comparison.setup.definition.game.low_wins


def _unit(comparison: Comparison, outcome: Outcome) -> str:
    return "percentage points" if outcome == WIN else "penalty points" if _is_penalty(comparison, outcome) else "points"


def _threshold(comparison: Comparison, outcome: Outcome) -> str:
    """Like "1 percentage point" or "0.42 points"."""
    least = comparison.seat_changes[outcome].threshold * (100 if outcome == WIN else 1)
    size = text.rough(Estimate(least, least, least))
    return f"{size} {_unit(comparison, outcome).removesuffix('s' * (size == '1'))}"


def _with_like_seats(comparison: Comparison) -> str:
    """To follow "variant", if some have other seats than the first, so that their seats' changes are not measured."""
    if all(variant.seat_changes for variant in comparison.variants):
        return ""
    return f" with {comparison.setup.players} players"


def _largest_finding(comparison: Comparison, outcome: Outcome, largest: LargestChange) -> str:
    def size(change: Estimate) -> str:
        return _in_points(change, percent=outcome == WIN, signed=True)

    way = "better" if (largest.estimate.mean < 0) == _is_penalty(comparison, outcome) else "worse"
    changes, unit = f"{name(largest.variant)} changes the {OUTCOME_NAMES[outcome]} of", _unit(comparison, outcome)
    has_rivals = sum(bool(variant.seat_changes) for variant in comparison.variants) > 2
    of_all = f"; no other variant{_with_like_seats(comparison)} has a larger material change" * has_rivals
    if largest.least:  # what befalls all alike, as a longer match does, is neither better nor worse for any
        sizes = f"between {size(largest.least)} and {size(largest.estimate)}"
        return f"{changes} every {noun(comparison, outcome)} in the same direction, by {sizes} {unit}{of_all}"
    finding = f"{changes} {seating.seats(largest.side)} by {size(largest.estimate)} {unit}, for the {way}"
    if largest.fellows:
        fellows = seating.seats(tuple(sorted(seat for side in largest.fellows for seat in side)))
        finding += f", and that of {fellows} by over {_threshold(comparison, outcome)} too"
    return finding + of_all


def _seats_finding(comparison: Comparison, outcome: Outcome) -> str:
    changes = comparison.seat_changes[outcome]
    if changes.largest_material:
        return _largest_finding(comparison, outcome, changes.largest_material)
    subject, threshold = f"{noun(comparison, outcome)}'s {OUTCOME_NAMES[outcome]}", _threshold(comparison, outcome)
    subject += _with_like_seats(comparison)
    if changes.all_negligible:
        return f"Every change in a {subject} is negligible: under {threshold}"
    return f"Whether any {subject} changes by as much as {threshold} is not resolved by these {comparison.setup.units}"


def verdicts_key(comparison: Comparison) -> list[str]:
    """What the verdicts on the seats' changes mean, if there are any."""
    least = [f"{_threshold(comparison, outcome)} of {OUTCOME_NAMES[outcome]}" for outcome in comparison.seat_changes]
    key = f"A change is material if it is surely over {' or '.join(least)}, and negligible if it is surely under."
    return [key] if least else []


def _seats_chart(comparison: Comparison, outcome: Outcome) -> Chart:
    first, *others = comparison.variants
    points = []
    for variant in others:
        if changes := variant.seat_changes.get(outcome):
            sides = variant.competitors[outcome]
            points += [Point(name(variant), changes[side[0]].estimate, seating.seats(side)) for side in sides]
    unit = "win share, in percentage points" if outcome == WIN else simulation_output.points(first.simulation.about)
    title, axis = _seats_finding(comparison, outcome), f"change from {name(first)} in a seat's {unit}"
    return Chart(title, axis, tuple(points), percent=outcome == WIN, reference=0)


def _chart(
    comparison: Comparison, title: str, unit: str, values: Sequence[Estimate], *, percent: bool, target: float | None
) -> AnyChart:
    """A heat map for two options, a curve for a run of numbers, and otherwise a row for each variant."""
    settings = [variant.settings for variant in comparison.variants]
    varied = list(settings[0])
    if len(varied) == 2:
        down, across = varied
        cells = {(show(one[down]), show(one[across])): value for one, value in zip(settings, values, strict=True)}
        rows, columns = (tuple(dict.fromkeys(labels)) for labels in zip(*cells, strict=True))
        return HeatMap(title, unit, rows, columns, cells, down, across, percent, reference=target)
    steps = [one[varied[0]] for one in settings]
    if len(varied) == 1 and len(steps) >= FEWEST_ON_A_CURVE and all(type(step) is int for step in steps):
        curve = sorted(map(Point, map(str, steps), values), key=lambda point: int(point.label))
        return Chart(title, unit, tuple(curve), percent, reference=target, along=varied[0])
    points = tuple(map(Point, map(name, comparison.variants), values))
    return Chart(title, unit, points, percent, reference=0 if target is None else target)


def _range_chart(
    comparison: Comparison,
    found: Extremes,
    subject: str,
    unit: str,
    *,
    percent: bool = False,
    target: float | None = None,
) -> AnyChart:
    def quoted(place: int) -> str:
        return f"{text.quoted(found.values[place], percent)} with {name(comparison.variants[place])}"

    title = f"{subject} shows no clear difference"
    if found.clear:
        title = f"{subject} runs from {quoted(found.least)} to {quoted(found.most)}"
    return _chart(comparison, title, unit, found.values, percent=percent, target=target)


def _mean_charts(comparison: Comparison) -> list[AnyChart]:
    drawn, goal = [], comparison.nearest.goal if comparison.nearest else None
    for expression in comparison.variants[0].means:
        target = goal.target if goal and goal.text == expression else None
        unit = f"mean, a {comparison.setup.unit}" + ("" if target is None else f" (the goal is {target:g})")
        if found := extremes_of([variant.means[expression] for variant in comparison.variants]):
            drawn.append(_range_chart(comparison, found, f"The mean of {one_line(expression)}", unit, target=target))
    return drawn


def _usual_charts(comparison: Comparison) -> list[AnyChart]:
    """Without those of figures that are constant."""
    variants, unit = comparison.variants, comparison.setup.unit
    gap = f"The gap in win share between best and worst {noun(comparison, WIN)}"
    lengths = [variant.match_length for variant in variants if variant.match_length]
    drawn = []
    for figures, subject, axis in (
        ([variant.gaps[WIN] for variant in variants], gap, "percentage points (less is fairer)"),
        ([variant.spread for variant in variants], "The standard deviation of a score", f"a seat's points in a {unit}"),
        (lengths, "The length of a match", "deals"),
    ):
        if (found := extremes_of(figures)) and not is_constant(figures):
            chart = _range_chart(comparison, found, subject, axis, percent=subject == gap)
            if subject == gap and not found.clear and comparison.fairest.confirmed:
                fairer = f"smaller with {name(comparison.fairest.variant)} than with {name(variants[0])}"
                chart = replace(chart, title=f"{gap} is {fairer}, as fresh {comparison.setup.units} show")
            drawn.append(chart)
    return drawn


def _measure_charts(comparison: Comparison) -> list[AnyChart]:
    drawn = []
    for measure in most_moved(comparison, PLOTTED_MEASURES):
        if found := extremes_of([variant.fact(measure) for variant in comparison.variants]):
            unit = simulation_output.measure_axis(measure, comparison.variants[0].simulation.about)
            drawn.append(_range_chart(comparison, found, f"“{measure_label(measure)}”", unit, percent=measure.percent))
    return drawn


def charts(comparison: Comparison) -> list[AnyChart]:
    """The title of each is a finding."""
    outcomes = comparison.seat_changes if len(comparison.variants) <= MOST_SEAT_CHARTS else {}
    seats = [_seats_chart(comparison, outcome) for outcome in outcomes]
    return [*_mean_charts(comparison), *seats, *_usual_charts(comparison), *_measure_charts(comparison)]


def _fairest_finding(comparison: Comparison) -> str:
    fairest, first = comparison.fairest, comparison.variants[0]
    finding = (
        f"{name(fairest.variant)} had the smallest gap in win share between {noun(comparison, WIN)}s; "
        f"on fresh {comparison.setup.units} it is {_in_points(fairest.gap, percent=True)} percentage points"
    )
    if fairest.variant is first:
        return finding
    verdict = "which confirms it as fairer" if fairest.confirmed else "so it is not shown to be fairer"
    return f"{finding}, against {_in_points(fairest.first_gap, percent=True)} for {name(first)}, {verdict}"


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
    """What the user asked about comes first."""
    found = _goal_findings(comparison, comparison.nearest) if comparison.nearest else []
    found += [chart.title for chart in _mean_charts(comparison)]
    found += [_seats_finding(comparison, outcome) for outcome in comparison.seat_changes]
    found += [chart.title for chart in (*_usual_charts(comparison), *_measure_charts(comparison))]
    return [f"{finding}." for finding in (*found, _fairest_finding(comparison))]


def notes(comparison: Comparison) -> list[str]:
    found = [no_matches_note(comparison.no_matches)] if comparison.no_matches else []
    if alike := _with_like_seats(comparison):
        found.append(f"A seat's change is judged only in the variants{alike}, as in the first.")
    return found


def header(comparison: Comparison) -> JsonObject:
    return comparison.setup.header(len(comparison.numbers), comparison.numbers.start)


def caption(comparison: Comparison) -> str:
    setup, first = comparison.setup, comparison.variants[0]
    seat_counts = dict.fromkeys(str(len(variant.simulation.seats)) for variant in comparison.variants)
    shared = header(comparison)
    shared["rules"] = {option: value for option, value in setup.rules if option not in first.settings}
    shared["players"] = "/".join(seat_counts)
    bots = setup.bots if len(set(setup.bots)) > 1 else setup.bots[:1]
    line_up = f"Bots: {', '.join(map(specs.label, bots))}."
    if len({variant.simulation.about.bots[0] for variant in comparison.variants}) > 1:
        labels = dict.fromkeys(specs.label(variant.simulation.about.bots[0]) for variant in comparison.variants)
        line_up = f"Bots: {text.listing(list(labels))}, each in every seat."
    subject = (
        "the intervals of the means asked for" if first.means else "the intervals of the seats' scores and changes"
    )
    return "\n".join(
        [
            text.heading(setup.title, shared, low_wins=setup.definition.game.low_wins),
            f"{line_up} Changes are from {name(first)}, with 95% intervals.",
            *questions_output.precision_lines(comparison.precision, subject),
        ]
    )
