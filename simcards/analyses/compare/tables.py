"""A comparison as text: two variants side by side with the change, or a sweep of more in one table."""

import math
import textwrap
from collections import defaultdict
from typing import NamedTuple

from simcards.analyses import seating
from simcards.analyses.balance.balance import OUTCOMES, WIN
from simcards.analyses.compare import lines
from simcards.analyses.compare.comparison import Compared, Comparison, Variant
from simcards.analyses.compare.findings import caption, findings, notes, verdicts_key
from simcards.analyses.compare.lines import OUTCOME_NAMES, Line, name
from simcards.model.measures import Measure
from simcards.model.options import show
from simcards.present import text
from simcards.stats.estimates import NOTHING, Estimate

MOST_COLUMNS = 8  # variants; a longer sweep has a row for each, and so room for fewer figures
MEASURES_IN_A_LONG_SWEEP = 3
HEADING_WRAP = 14  # characters
MARGIN = "95% within"


def _seat_lines(variant: Variant) -> list[tuple[Line, str]]:
    """Each with the verdict on its change."""
    found = []
    for outcome in OUTCOMES:
        changes = variant.seat_changes.get(outcome)
        for side in variant.competitors[outcome]:
            seat, label = side[0], f"{seating.seats(side)} {OUTCOME_NAMES[outcome]}"
            figure = Compared(variant.seats[outcome][seat], changes[seat].estimate if changes else NOTHING)
            found.append((Line(label, label, figure, outcome == WIN), changes[seat].verdict if changes else ""))
    return found


def _lines(comparison: Comparison, measures: list[Measure]) -> list[list[Line]]:
    """For each variant, those that are about no one seat. A usual figure that is constant is left out."""
    usual = [lines.usual_lines(variant) for variant in comparison.variants]
    constant = {same[0].key for same in zip(*usual, strict=True) if lines.is_constant([one.figure for one in same])}
    return [
        [line for line in own if line.key not in constant]
        + lines.measure_lines(variant, measures)
        + lines.headline_lines(variant)
        for variant, own in zip(comparison.variants, usual, strict=True)
    ]


def _pair(comparison: Comparison, measures: list[Measure]) -> list[str]:
    def rows(variant: Variant, others: list[Line]) -> list[list[str]]:
        judged = [*((line, "") for line in lines.mean_lines(variant)), *_seat_lines(variant)]
        return [
            [
                line.label,
                text.quoted(line.figure.value, line.percent),
                ""
                if math.isnan(line.figure.change.mean)
                else text.quoted(line.figure.change, line.percent, signed=True),
                verdict,
            ]
            for line, verdict in (*judged, *((line, "") for line in others))
        ]

    (first, second), (of_first, of_second) = comparison.variants, _lines(comparison, measures)
    cards = "same cards" if second.paired else "other cards"
    return [
        text.table([name(first), "mean"], [row[:2] for row in rows(first, of_first)]),
        text.table([f"{name(second)} ({cards})", "mean", "change", ""], rows(second, of_second)),
    ]


class _Series(NamedTuple):
    """One figure of a sweep, written out."""

    label: str
    cells: list[str]  # for each variant
    margin: str  # the farthest that an end of any of their intervals is from its mean


def _series(label: str, values: list[Estimate | None], *, percent: bool) -> _Series:
    scale, suffix = (100, "%") if percent else (1, "")
    known = [value * scale for value in values if value and not math.isnan(value.mean)]
    margin = max((max(value.high - value.mean, value.mean - value.low) for value in known), default=math.inf)
    places = text.decimals(Estimate(0, -margin, margin)) if 0 < margin < math.inf else text.USUAL_PLACES
    cells = [
        text.number(value.mean * scale, places) + suffix if value and not math.isnan(value.mean) else "-"
        for value in values
    ]
    if not 0 < margin < math.inf:
        return _Series(label, cells, "unknown" if margin else "exact")
    return _Series(label, cells, f"±{text.number(math.ceil(margin * 10**places) / 10**places, places)}{suffix}")


def _sweep_series(comparison: Comparison, measures: list[Measure], *, with_seats: bool) -> list[_Series]:
    variants = comparison.variants
    of_seats = [[line for line, _ in _seat_lines(variant) if with_seats] for variant in variants]
    found = []
    if nearest := comparison.nearest:
        ranks = [str(nearest.ranking.index(place) + 1) for place in range(len(variants))]
        found.append(_Series("rank for the goal", ranks, ""))
    for block in (list(map(lines.mean_lines, variants)), of_seats, _lines(comparison, measures)):
        by_key: dict[str, dict[int, Line]] = defaultdict(dict)
        for place in sorted(range(len(variants)), key=lambda place: -len(block[place])):  # the fullest sets the order
            for line in block[place]:
                by_key[line.key][place] = line
        for same in by_key.values():
            values = [same[place].figure.value if place in same else None for place in range(len(variants))]
            line = next(iter(same.values()))
            found.append(_series(line.label, values, percent=line.percent))
    return found


def _short_sweep(comparison: Comparison, measures: list[Measure]) -> str:
    """A column for each variant."""
    varied = "\n".join(comparison.variants[0].settings)
    heads = ["\n".join(map(show, variant.settings.values())) for variant in comparison.variants]
    rows = [[one.label, *one.cells, one.margin] for one in _sweep_series(comparison, measures, with_seats=True)]
    return text.table([varied, *heads, MARGIN], rows)


def _long_sweep(comparison: Comparison, measures: list[Measure]) -> str:
    """A row for each variant."""
    series, varied = _sweep_series(comparison, measures, with_seats=False), list(comparison.variants[0].settings)
    heads = [textwrap.fill(one.label, HEADING_WRAP, break_long_words=False, break_on_hyphens=False) for one in series]
    rows = [
        [*map(show, variant.settings.values()), *(one.cells[place] for one in series)]
        for place, variant in enumerate(comparison.variants)
    ]
    margins = [MARGIN, *[""] * (len(varied) - 1), *(one.margin for one in series)]
    return text.table([*varied, *heads], [*rows, margins], left=len(varied))


def _naming(opening: str, measures: list[Measure]) -> list[str]:
    sections: dict[str, list[str]] = defaultdict(list)
    for measure in measures:
        sections[measure.section].append(measure.label)
    named = [f"{section} ({', '.join(labels)})" for section, labels in sections.items()]
    return [f"{opening}: {'; '.join(named)}."] if measures else []


def as_text(comparison: Comparison) -> str:
    differing, equal = lines.own_measures(comparison)
    left_out = _naming("The same in every variant", equal)
    if len(comparison.variants) == 2:
        tables = _pair(comparison, differing) + verdicts_key(comparison)
    elif len(comparison.variants) <= MOST_COLUMNS:
        tables = [_short_sweep(comparison, differing)]
    else:
        shown = lines.most_moved(comparison, MEASURES_IN_A_LONG_SWEEP)
        tables = [_long_sweep(comparison, shown)]
        left_out += _naming("Only in the JSON, with the seats' figures", [one for one in differing if one not in shown])
    return "\n\n".join([caption(comparison), *tables, "\n".join(findings(comparison) + left_out + notes(comparison))])
