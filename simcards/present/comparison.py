"""A comparison as JSON, text and charts."""

from typing import NamedTuple

from simcards.experiments.balance import OUTCOMES, SCORE, WIN, Outcome
from simcards.experiments.comparison import Compared, Comparison, Extremes, Fairest, Variant
from simcards.present import seating, simulation, text
from simcards.present.charts import Chart, Point
from simcards.present.report.headlines import WORDINGS
from simcards.present.unasked import no_matches_note
from simcards.run import specs
from simcards.stats.estimates import Estimate
from simcards.support.json_types import JsonObject

OUTCOME_NAMES = {SCORE: "score", WIN: "win share"}
CHANGE_KEYS = {SCORE: "change", WIN: "win_change"}


class Line(NamedTuple):
    """A figure that is about a whole variant, and no one seat."""

    key: str  # in JSON
    label: str
    figure: Compared
    percent: bool = False


def _name(variant: Variant) -> str:
    return text.settings(variant.settings)


def _noun(comparison: Comparison, outcome: Outcome) -> str:
    """Whether it is seats or sides that are compared."""
    return seating.noun(side for variant in comparison.variants for side in variant.competitors[outcome])


def _in_points(estimate: Estimate, *, percent: bool, signed: bool = False) -> str:
    """For a sentence that names the unit itself: a share is given in percentage points."""
    return text.quoted(estimate * 100 if percent else estimate, signed=signed)


def _usual_lines(variant: Variant) -> list[Line]:
    scorer, winner = (seating.noun(variant.competitors[outcome]) for outcome in (SCORE, WIN))
    lines = [
        Line("spread", "spread of a score (sd)", variant.spread),
        Line("gap", f"best {scorer} less worst: score", variant.gaps[SCORE]),
        Line(
            "win_gap",
            f"best {winner} less worst: win share",
            variant.gaps[WIN],
            percent=True,
        ),
    ]
    if variant.match_length:
        lines.append(Line("match_length", "match length", variant.match_length))
    return lines


def _headline_lines(variant: Variant) -> list[Line]:
    lines = []
    for key, figure in variant.headlines.items():
        wording = WORDINGS[key.headline]
        part = f" ({key.part})" if key.part else ""
        lines.append(Line(wording.name + part, wording.label + part, figure, percent=wording.scale == "share"))
    return lines


# Findings and charts


def _seats_finding(comparison: Comparison, outcome: Outcome) -> str:
    changes, subject = comparison.seat_changes[outcome], OUTCOME_NAMES[outcome]
    largest = changes.largest_material
    if largest is None:
        verdict = "negligible" if changes.all_negligible else "not resolved"
        return f"Changes in the {_noun(comparison, outcome)}s' {subject}s are {verdict}"
    size = _in_points(largest.estimate, percent=outcome == WIN, signed=True)
    return (
        f"{_name(largest.variant)} changes the {subject} of {seating.seats(largest.side)} by {size} points, "
        "the largest material change"
    )


def _seats_chart(comparison: Comparison, outcome: Outcome) -> Chart:
    first, *others = comparison.variants
    points = []
    for variant in others:
        if changes := variant.seat_changes.get(outcome):
            sides = variant.competitors[outcome]
            points += [Point(_name(variant), changes[side[0]].estimate, seating.seats(side)) for side in sides]
    unit = "win share, in percentage points" if outcome == WIN else f"points a {comparison.setup.unit}"
    title = _seats_finding(comparison, outcome)
    return Chart(title, f"change from {_name(first)}: {unit}", tuple(points), percent=outcome == WIN, reference=0)


def _range_chart(comparison: Comparison, found: Extremes, subject: str, unit: str, *, percent: bool = False) -> Chart:
    points = tuple(map(Point, map(_name, comparison.variants), found.values))

    def quoted(place: int) -> str:
        return f"{_in_points(points[place].estimate, percent=percent)} with {points[place].label}"

    title = f"{subject} shows no clear difference"
    if found.clear:
        title = f"{subject} runs from {quoted(found.least)} to {quoted(found.most)}"
    return Chart(title, unit, points, percent=percent, reference=0)


def charts(comparison: Comparison) -> list[Chart]:
    """The title of each is a finding."""
    drawn = [_seats_chart(comparison, outcome) for outcome in comparison.seat_changes]
    subject = f"The gap in win share between best and worst {_noun(comparison, WIN)}"
    drawn.append(_range_chart(comparison, comparison.win_gaps, subject, "percentage points", percent=True))
    subject = "The standard deviation of a score"
    drawn.append(_range_chart(comparison, comparison.spreads, subject, f"points a {comparison.setup.unit}"))
    if comparison.match_lengths:
        drawn.append(_range_chart(comparison, comparison.match_lengths, "The length of a match", "deals"))
    return drawn


def _fairest_finding(comparison: Comparison) -> str:
    fairest, first = comparison.fairest, comparison.variants[0]
    finding = (
        f"{_name(fairest.variant)} had the smallest gap in win share between {_noun(comparison, WIN)}s; "
        f"on fresh {comparison.setup.units} it is {_in_points(fairest.gap, percent=True)} points"
    )
    if fairest.variant is first:
        return finding
    verdict = "which confirms it as fairer" if fairest.confirmed else "so it is not shown to be fairer"
    return f"{finding}, against {_in_points(fairest.first_gap, percent=True)} for {_name(first)}, {verdict}"


def findings(comparison: Comparison) -> list[str]:
    titles = [chart.title for chart in charts(comparison)]
    return [f"{finding}." for finding in (*titles, _fairest_finding(comparison))]


def _notes(comparison: Comparison) -> list[str]:
    return [no_matches_note(comparison.no_matches)] if comparison.no_matches else []


# JSON


def _lines_json(lines: list[Line]) -> JsonObject:
    entry: JsonObject = {}
    for line in lines:
        entry[line.key] = line.figure.value.to_dict()
        entry[f"{line.key}_change"] = line.figure.change.to_dict()
    return entry


def _variant_json(variant: Variant) -> JsonObject:
    entry: JsonObject = {**simulation.as_json(variant.simulation), "vary": variant.settings, "paired": variant.paired}
    for outcome, key in CHANGE_KEYS.items():
        changes = variant.seat_changes.get(outcome, ())
        judged: list[JsonObject] = [{**change.estimate.to_dict(), "verdict": change.verdict} for change in changes]
        entry[key] = judged or None
    entry |= _lines_json(_usual_lines(variant))
    if variant.headlines:
        entry["measures"] = _lines_json(_headline_lines(variant))
    return entry


def _fairest_json(fairest: Fairest) -> JsonObject:
    return {
        "variant": fairest.variant.settings,
        "count": fairest.count,
        "win_gap": fairest.gap.to_dict(),
        "first_win_gap": fairest.first_gap.to_dict(),
        "change": fairest.change.to_dict(),
        "confirmed": fairest.confirmed,
    }


def _header(comparison: Comparison) -> JsonObject:
    return comparison.setup.header(len(comparison.numbers), comparison.numbers.start)


def as_json(comparison: Comparison) -> JsonObject:
    return {
        **_header(comparison),
        "variants": [_variant_json(variant) for variant in comparison.variants],
        "fairest": _fairest_json(comparison.fairest),
        "findings": findings(comparison),
        "notes": _notes(comparison),
    }


def seat_rows(comparison: Comparison) -> list[JsonObject]:
    """A row for each variant and seat."""
    rows = []
    for variant in comparison.variants:
        for seat, figures in enumerate(simulation.seats_json(variant.simulation)):
            row: JsonObject = {**variant.settings, **figures}
            for outcome, key in CHANGE_KEYS.items():
                changes = variant.seat_changes.get(outcome)
                row[key] = changes[seat].estimate.to_dict()["mean"] if changes else None
            rows.append(row)
    return rows


# Text


def caption(comparison: Comparison) -> str:
    setup, first = comparison.setup, comparison.variants[0]
    seat_counts = dict.fromkeys(str(len(variant.simulation.seats)) for variant in comparison.variants)
    header = _header(comparison)
    header["rules"] = {name: value for name, value in setup.rules if name not in first.settings}
    header["players"] = "/".join(seat_counts)
    bots = setup.bots if len(set(setup.bots)) > 1 else setup.bots[:1]
    return (
        f"{text.heading(setup.title, header, low_wins=setup.edition.game.low_wins)}\n"
        f"Bots: {', '.join(map(specs.label, bots))}. Changes are from {_name(first)}, with 95% intervals."
    )


def _rows(variant: Variant) -> list[list[str]]:
    """Each has a label, a mean, its change, and the verdict on that."""
    rows = []
    for outcome in OUTCOMES:
        percent, changes = outcome == WIN, variant.seat_changes.get(outcome)
        for side in variant.competitors[outcome]:
            seat, name = side[0], f"{seating.seats(side)} {OUTCOME_NAMES[outcome]}"
            change = text.quoted(changes[seat].estimate, percent=percent, signed=True) if changes else ""
            verdict = changes[seat].verdict if changes else ""
            rows.append([name, text.quoted(variant.seats[outcome][seat], percent), change, verdict])
    for line in _usual_lines(variant) + _headline_lines(variant):
        change = text.quoted(line.figure.change, percent=line.percent, signed=True)
        rows.append([line.label, text.quoted(line.figure.value, percent=line.percent), change, ""])
    return rows


def as_text(comparison: Comparison) -> str:
    first, *others = comparison.variants
    tables = [text.table([_name(first), "mean"], [row[:2] for row in _rows(first)])]
    for variant in others:
        cards = "same cards" if variant.paired else "other cards"
        tables.append(text.table([f"{_name(variant)} ({cards})", "mean", "change", ""], _rows(variant)))
    return "\n\n".join([caption(comparison), *tables, "\n".join(findings(comparison) + _notes(comparison))])
