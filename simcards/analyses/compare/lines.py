"""The figures that are about a whole variant, and no one seat."""

import math
from statistics import fmean
from typing import NamedTuple

from simcards.analyses import seating
from simcards.analyses.balance.balance import SCORE, WIN, Outcome
from simcards.analyses.compare.comparison import Compared, Comparison, Variant
from simcards.analyses.report.sections.headlines import WORDINGS
from simcards.analyses.simulate.questions_output import one_line
from simcards.model.measures import Measure
from simcards.present import text

OUTCOME_NAMES = {SCORE: "score", WIN: "win share"}


class Line(NamedTuple):
    key: str  # in JSON
    label: str
    figure: Compared
    percent: bool = False


def name(variant: Variant) -> str:
    return text.settings(variant.settings)


def noun(comparison: Comparison, outcome: Outcome) -> str:
    """Whether it is seats or sides that are compared."""
    return seating.noun(side for variant in comparison.variants for side in variant.competitors[outcome])


def mean_lines(variant: Variant) -> list[Line]:
    return [Line(expression, one_line(expression), figure) for expression, figure in variant.means.items()]


def usual_lines(variant: Variant) -> list[Line]:
    scorer, winner = (seating.noun(variant.competitors[outcome]) for outcome in (SCORE, WIN))
    lines = [
        Line("spread", "spread of a score (sd)", variant.spread),
        Line("gap", f"best {scorer} less worst, net of noise: score", variant.gaps[SCORE]),
        Line("win_gap", f"best {winner} less worst, net of noise: win share", variant.gaps[WIN], percent=True),
    ]
    if variant.match_length:
        lines.append(Line("match_length", "match length, in deals", variant.match_length))
    return lines


def headline_lines(variant: Variant) -> list[Line]:
    lines = []
    for key, figure in variant.headlines.items():
        wording = WORDINGS[key.headline]
        part = f" ({key.part})" if key.part else ""
        lines.append(Line(wording.name + part, wording.label + part, figure, percent=wording.scale == "share"))
    return lines


def measure_label(measure: Measure) -> str:
    return f"{measure.section}: {measure.label}"


def measure_lines(variant: Variant, measures: list[Measure]) -> list[Line]:
    """For those that the variant had any case of."""
    return [
        Line(measure_label(measure), measure_label(measure), variant.facts[measure], measure.percent)
        for measure in measures
        if measure in variant.facts
    ]


def is_constant(figures: list[Compared]) -> bool:
    """Whether a figure was the same in every game of every variant, as one that the rules fix is."""
    exact = all(figure.never_varied or figure.value.low == figure.value.high for figure in figures)
    return exact and len({figure.value.mean for figure in figures}) == 1


def _figures(comparison: Comparison, measure: Measure) -> list[Compared]:
    return [variant.facts[measure] for variant in comparison.variants if measure in variant.facts]


def _repeats_mean_score(measure: Measure, variant: Variant) -> bool:
    """As Bugami's score of a player alone does, where nobody has a partner."""
    mean_score = fmean(seat.mean for seat in variant.seats[SCORE])
    return bool(mean_score) and not measure.percent and math.isclose(variant.fact(measure).value.mean, mean_score)


def own_measures(comparison: Comparison) -> tuple[list[Measure], list[Measure]]:
    """The game's measures that differ between the variants, and those that do not. Those that tell nothing new are in
    neither."""
    differing, equal = list[Measure](), list[Measure]()
    for measure in comparison.variants[0].simulation.about.measures:
        figures = _figures(comparison, measure)
        repeats = all(_repeats_mean_score(measure, variant) for variant in comparison.variants)
        if figures and not is_constant(figures) and not repeats:
            is_equal = len(figures) == len(comparison.variants) and len({one.value for one in figures}) == 1
            (equal if is_equal else differing).append(measure)
    return differing, equal


def most_moved(comparison: Comparison, most: int) -> list[Measure]:
    """Up to `most` of the game's measures that clearly differ, by how far apart their intervals are, in widths."""

    def movement(measure: Measure) -> float:
        values = [figure.value for figure in _figures(comparison, measure)]
        apart = max(value.low for value in values) - min(value.high for value in values)
        width = max(value.high - value.low for value in values)
        return apart / width if 0 < width < math.inf else apart

    moved = [measure for measure in own_measures(comparison)[0] if movement(measure) > 0]
    return sorted(moved, key=movement, reverse=True)[:most]
