"""The result of `compare`: a comparison as blocks of text, as JSON and as rows."""

import decimal
import math
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import polars as pl

from simcards.analyses import seating
from simcards.analyses.audit.output import summary_json, summary_table
from simcards.analyses.balance import OUTCOMES, SCORE, WIN
from simcards.analyses.compare import findings
from simcards.analyses.compare.comparison import Compared, Comparison, Retry, Variant
from simcards.analyses.compare.findings import OUTCOME_NAMES, name
from simcards.analyses.counts import precision_json, precision_lines
from simcards.analyses.matches import no_matches_notes
from simcards.analyses.report.overview import PERCENT
from simcards.analyses.simulate import simulation
from simcards.analyses.simulate.answers import means_json, one_line
from simcards.catalog import specs
from simcards.model.fields import Measure
from simcards.model.options import Value, show
from simcards.present import text
from simcards.present.blocks import Block, Group, Table
from simcards.present.charts import AnyChart
from simcards.present.result import Plottable, frame
from simcards.stats.estimates import Estimate, finite
from simcards.support.json_types import JsonObject

MOST_COLUMNS = 8  # variants; a longer sweep has a row for each, and so room for fewer figures and none for the seats'
MEASURES_IN_A_LONG_SWEEP = 3
HEADING_WRAP = 14  # characters
MARGIN = "95% within"
CHANGE_KEYS = {SCORE: "change", WIN: "win_change"}

_TWO_DIGITS_UP = decimal.Context(prec=2, rounding=decimal.ROUND_UP)  # so that no margin looks smaller than it is


class Line(NamedTuple):
    """One figure of one variant."""

    key: str  # in JSON
    label: str
    figure: Compared
    percent: bool = False


def _usual_lines(variant: Variant) -> list[Line]:
    scorer, winner = (seating.noun(variant.competitors[outcome]) for outcome in (SCORE, WIN))
    lines = [
        Line("spread", "spread of a score (sd)", variant.spread),
        Line("gap", f"best {scorer} less worst, net of noise: score", variant.gaps[SCORE]),
        Line("win_gap", f"best {winner} less worst, net of noise: win share", variant.gaps[WIN], percent=True),
    ]
    if variant.is_cooperative:
        lines = [Line("success", "rate of success", variant.seats[WIN][0], percent=True), lines[0]]
    if variant.match_length:
        lines.append(Line("match_length", "match length, in deals", variant.match_length))
    return lines


def _headline_lines(variant: Variant) -> list[Line]:
    lines = []
    for (headline, part), figure in variant.headlines.items():
        suffix = f" ({part})" if part else ""
        lines.append(Line(headline.name + suffix, headline.label + suffix, figure, headline.scale == PERCENT))
    return lines


def _seat_lines(variant: Variant) -> Iterator[Line]:
    for outcome in (SCORE,) if variant.is_cooperative else OUTCOMES:
        for side in variant.competitors[outcome]:
            who = "mean" if len(side) == len(variant.simulation.seats) else seating.seats(side)
            label = f"{who} {OUTCOME_NAMES[outcome]}"
            yield Line(label, label, variant.seats[outcome][side[0]], percent=outcome == WIN)


def _grid(comparison: Comparison, measures: list[Measure], *, with_seats: bool) -> list[dict[int, Line]]:
    """Returns each figure with its line in each variant that has it, by that variant's place."""

    def lines_of(variant: Variant) -> list[Line]:
        lines = [Line(f"mean {mean}", one_line(mean), one) for mean, one in variant.means.items()]
        lines += _seat_lines(variant) if with_seats else []
        lines += [line for line in _usual_lines(variant) if varies(line.key)]
        for measure in filter(variant.facts.__contains__, measures):
            label = findings.measure_label(measure)
            lines.append(Line(label, label, variant.facts[measure], measure.percent))
        return lines + _headline_lines(variant)

    def varies(key: str) -> bool:
        return not findings.is_constant([line.figure for line in usual if line.key == key])

    usual = [line for variant in comparison.variants for line in _usual_lines(variant)]
    by_key: dict[str, dict[int, Line]] = defaultdict(dict)
    by_variant = enumerate(map(lines_of, comparison.variants))
    for place, lines in sorted(by_variant, key=lambda pair: -len(pair[1])):  # the fullest sets the order
        for line in lines:
            by_key[line.key][place] = line
    return list(by_key.values())


def _pair_table(comparison: Comparison, grid: list[dict[int, Line]]) -> Table:
    first, second = comparison.variants
    rows = []
    for same in grid:
        line = same.get(1) or same[0]
        values = [text.quoted(same[place].figure.value, line.percent) if place in same else "-" for place in (0, 1)]
        change = text.quoted(line.figure.change, line.percent, signed=True)
        is_known = len(same) == 2 and line.figure.change.is_known
        rows.append([line.label, *values, *((change, line.figure.verdict) if is_known else ("-", ""))])
    return Table(["", name(first), name(second), f"change ({'same' if second.paired else 'other'} cards)", ""], rows)


def _sweep_row(same: dict[int, Line], variants: int) -> list[str]:
    """Returns a figure's label, its mean in each variant, and the farthest that an interval's end is from its mean."""
    values = {place: line.figure.value for place, line in same.items() if line.figure.value.is_known}
    margin = max((one.margin for one in values.values()), default=math.inf)
    cells, line = ["-"] * variants, next(iter(same.values()))
    for place, value in values.items():
        widest = Estimate(value.mean, value.mean - margin, value.mean + margin)  # so that all have the same decimals
        cells[place] = "*" * (same[place].figure.verdict == "material") + text.mean_and_range(widest, line.percent)[0]
    rounded = float(_TWO_DIGITS_UP.create_decimal(margin * (100 if line.percent else 1)))
    within = "unknown" if math.isinf(margin) else f"±{rounded:,g}" + "%" * line.percent
    return [line.label, *cells, within if margin else "exact"]


def _sweep_table(comparison: Comparison, grid: list[dict[int, Line]]) -> Table:
    """Tabulates three or more variants. A short sweep has a column for each variant, and a long one a row."""
    variants = comparison.variants
    varied, settings = list(variants[0].settings), [list(map(show, one.settings.values())) for one in variants]
    rows = [_sweep_row(same, len(variants)) for same in grid]
    if nearest := comparison.nearest:
        ranks = [str(nearest.ranking.index(place) + 1) for place in range(len(variants))]
        rows.insert(0, ["rank for the goal", *ranks, ""])
    if len(variants) <= MOST_COLUMNS:
        return Table(["\n".join(varied), *map("\n".join, settings), MARGIN], rows)
    heads = [textwrap.fill(row[0], HEADING_WRAP, break_long_words=False, break_on_hyphens=False) for row in rows]
    starts = [*settings, [MARGIN] + [""] * (len(varied) - 1)]
    turned = [[*start, *(row[place] for row in rows)] for place, start in enumerate(starts, 1)]
    return Table([*varied, *heads], turned, left=len(varied))


def _table(comparison: Comparison, measures: list[Measure]) -> Table:
    count = len(comparison.variants)
    grid = _grid(comparison, measures, with_seats=count <= MOST_COLUMNS)
    return _pair_table(comparison, grid) if count == 2 else _sweep_table(comparison, grid)


def _notes(comparison: Comparison) -> list[str]:
    (first, *others), setup = comparison.variants, comparison.setup
    notes = no_matches_notes(comparison.no_matches)
    if not all(variant.has_same_seats for variant in others):
        notes.append(f"A seat's change is judged only in the variants with {setup.players} players, as in the first.")
    if idle := [f"“{name(variant)}”" for variant in others if variant.same_results]:
        notes.append(f"In these {setup.units}, {text.listing(idle)} gave exactly the results of “{name(first)}”.")
    if not comparison.retry and any(audit.is_beaten for audit in comparison.audits):
        notes.append("Nothing was tried again with the challenger, since learned itself has no seat in the variants.")
    if comparison.audits and comparison.policies == 1:
        notes.append("The intervals leave out the luck of training, since there is only one policy.")
    if comparison.policies > 1 and comparison.precision and not comparison.precision.reached:
        notes.append("The luck of training limits the precision too. More --policies lessen it.")
    return notes


def _header(comparison: Comparison) -> JsonObject:
    return comparison.setup.header(len(comparison.numbers), comparison.numbers.start)


def _lines_json(lines: list[Line]) -> JsonObject:
    entry: JsonObject = {}
    for line in lines:
        entry[line.key] = line.figure.value.to_dict()
        entry[f"{line.key}_change"] = line.figure.change.to_dict()
    return entry


def _variant_json(variant: Variant) -> JsonObject:
    entry: JsonObject = {
        **simulation.as_json(variant.simulation),
        "vary": variant.settings,
        "paired": variant.paired,
        "facts": [
            {"section": of.section, "label": of.label, **one.value.to_dict()} for of, one in variant.facts.items()
        ],
        "dominant": [{"move": move, "share": variant.options[move].taken.to_dict()} for move in variant.dominant],
    }
    for outcome, key in CHANGE_KEYS.items():
        judged: list[JsonObject] = [
            {**seat.change.to_dict(), "verdict": seat.verdict} for seat in variant.seats[outcome]
        ]
        entry[key] = judged if variant.has_same_seats else None
    entry |= _lines_json(_usual_lines(variant)) | means_json(variant.mean_sums)
    if variant.means:
        entry["mean_changes"] = {expression: mean.change.to_dict() for expression, mean in variant.means.items()}
    if variant.headlines:
        entry["measures"] = _lines_json(_headline_lines(variant))
    return entry


def _retry_json(comparison: Comparison, retry: Retry) -> JsonObject:
    tried = [one for one in findings.findings(comparison) if one.lead]
    return {
        "bot": retry.challenger,
        "count": retry.count,
        "variants": list(map(_variant_json, retry.variants)),
        "findings": [{"finding": f"{one.sentence}.", "holds": one.holds} for one in tried],
    }


@dataclass(frozen=True, repr=False)
class CompareResult(Plottable):
    _comparison: Comparison

    @property
    def _sentences(self) -> list[str]:
        return [f"{finding.sentence}." for finding in findings.findings(self._comparison)]

    @property
    def variants(self) -> pl.DataFrame:
        """A row for each variant and seat."""
        rows = []
        for variant in self._comparison.variants:
            for seat, figures in enumerate(simulation.seats_json(variant.simulation)):
                changes = {
                    key: finite(variant.seats[outcome][seat].change.mean) for outcome, key in CHANGE_KEYS.items()
                }
                rows.append({**variant.settings, **figures, **changes})
        return frame(rows)

    @property
    def means(self) -> pl.DataFrame:
        """A row for each variant and each expression of `mean` and `goal`."""
        return frame(
            {**variant.settings, "expression": expression, **mean.value.to_dict(), "change": finite(mean.change.mean)}
            for variant in self._comparison.variants
            for expression, mean in variant.means.items()
        )

    @property
    def best(self) -> dict[str, Value] | None:
        """The rules of the variant that is nearest to the `goal`, with `players` and `bots` if they were varied."""
        comparison = self._comparison
        if comparison.nearest is None:
            return None
        return dict(comparison.setup.rules) | comparison.variants[comparison.nearest.ranking[0]].settings

    def to_dict(self) -> JsonObject:
        comparison, fairest = self._comparison, self._comparison.fairest
        found: JsonObject = {
            **_header(comparison),
            "variants": [_variant_json(variant) for variant in comparison.variants],
            "findings": self._sentences,
            "notes": _notes(comparison),
        }
        if fairest:
            found["fairest"] = {
                "variant": fairest.variant.settings,
                "count": len(comparison.numbers),
                "win_gap": fairest.gap.to_dict(),
                "first_win_gap": fairest.first_gap.to_dict(),
                "change": fairest.change.to_dict(),
                "confirmed": fairest.confirmed,
            }
        if nearest := comparison.nearest:
            found["best"] = self.best
            found["goal"] = {
                "mean": nearest.goal.text,
                "target": nearest.goal.target,
                "ranking": [comparison.variants[place].settings for place in nearest.ranking],
                "fresh": nearest.fresh.to_dict(),
                "confirmed": not nearest.unbeaten,
            }
        if comparison.audits:
            found |= {"policies": comparison.policies, "audits": list(map(summary_json, comparison.audits))}
            found["retry"] = _retry_json(comparison, comparison.retry) if comparison.retry else None
        return found | precision_json(comparison.precision)

    def _caption(self) -> str:
        comparison = self._comparison
        setup, first = comparison.setup, comparison.variants[0]
        seat_counts = dict.fromkeys(str(len(variant.simulation.seats)) for variant in comparison.variants)
        shared = _header(comparison)
        shared["rules"] = {option: value for option, value in setup.rules if option not in first.settings}
        shared["players"] = "/".join(seat_counts) if len(seat_counts) > 1 else setup.players
        bots = setup.bots if len(set(setup.bots)) > 1 else setup.bots[:1]
        line_up = f"Bots: {', '.join(map(specs.label, bots))}."
        if len({variant.simulation.about.bots[0] for variant in comparison.variants}) > 1:
            labels = dict.fromkeys(specs.label(variant.simulation.about.bots[0]) for variant in comparison.variants)
            line_up = f"Bots: {text.listing(list(labels))}, each in every seat."
        subject = (
            "the intervals of the means asked for" if first.means else "the intervals of the seats' scores and changes"
        )
        luck = f" over {comparison.policies} trainings of learned" * (comparison.policies > 1)
        return "\n".join(
            [
                text.heading(setup.title, shared, low_wins=setup.definition.game.low_wins),
                f"{line_up} Changes are from {name(first)}, with 95% intervals{luck}.",
                *precision_lines(comparison.precision, subject),
            ]
        )

    def _blocks(self) -> list[Block]:
        comparison = self._comparison
        count, key = len(comparison.variants), ""
        if count > MOST_COLUMNS:
            measures = findings.most_moved(comparison, MEASURES_IN_A_LONG_SWEEP)
            key = "The JSON also has the seats' figures, and all of the game's own measures."
        else:
            measures = list(findings.own_measures(comparison))
            least = [f"{findings.threshold(comparison, one)} of {OUTCOME_NAMES[one]}" for one in comparison.thresholds]
            if least:
                key = f"A change is material{'' if count == 2 else ' (*)'} if it is surely over {' or '.join(least)}, "
                key += "and negligible if it is surely under."
        blocks: list[Block] = [self._caption(), _table(comparison, measures), key, summary_table(comparison.audits)]
        if retry := comparison.retry:
            games, named = (
                text.games(retry.count, comparison.setup.unit),
                findings.most_moved(comparison, MEASURES_IN_A_LONG_SWEEP),
            )
            again = _table(replace(comparison, variants=retry.variants, nearest=None), named)
            blocks += [f"Again with {retry.challenger} in the place of learned, on {games}:", again]
        return [*blocks, Group(*self._sentences, *_notes(comparison))]

    def _charts(self) -> list[AnyChart]:
        found = findings.findings(self._comparison, with_seats=len(self._comparison.variants) <= MOST_COLUMNS)
        return [replace(one.chart, title=one.sentence) for one in found if one.chart]
