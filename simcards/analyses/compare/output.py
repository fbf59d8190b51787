"""The result of `compare`: a comparison as blocks of text, as JSON and as rows."""

import decimal
import math
import textwrap
from dataclasses import replace
from itertools import chain

import polars as pl

from simcards.analyses import seating
from simcards.analyses.audit.output import summary_json, summary_table
from simcards.analyses.balance import OUTCOMES, SCORE, WIN
from simcards.analyses.compare import findings
from simcards.analyses.compare.comparison import (
    MISSING,
    Compared,
    Comparison,
    Figure,
    Figures,
    Nearest,
    Retry,
    Variant,
    figure_of,
)
from simcards.analyses.compare.findings import OUTCOME_NAMES, name
from simcards.analyses.counts import precision_json, precision_lines
from simcards.analyses.matches import no_matches_notes
from simcards.analyses.simulate import simulation
from simcards.analyses.simulate.answers import means_json, one_line
from simcards.catalog import specs
from simcards.catalog.setup import Setup
from simcards.model.fields import Measure
from simcards.model.game import hand_size_of
from simcards.model.options import Value, show
from simcards.present import text
from simcards.present.blocks import Block, Group, Table
from simcards.present.charts import AnyChart
from simcards.present.result import Plottable, frame
from simcards.stats.estimates import NOTHING, Estimate, exactly, finite
from simcards.support.json_types import JsonObject

MOST_COLUMNS = 8  # variants; a longer sweep has a row for each, and so room for fewer figures and none for the seats'
MEASURES_IN_A_LONG_SWEEP = 3
HEADING_WRAP = 14  # characters
MARGIN = "95% within"
CHANGE_KEYS = {SCORE: "change", WIN: "win_change"}

_TWO_DIGITS_UP = decimal.Context(prec=2, rounding=decimal.ROUND_UP)  # so that no margin looks smaller than it is


Grid = dict[Figure, list[Compared]]  # by the variant's place


def _seat_figures(variant: Variant) -> Figures:
    figures = {}
    for outcome in (SCORE,) if variant.setup.is_cooperative else OUTCOMES:
        for side in variant.shift.competitors(outcome):
            who = "mean" if len(side) == variant.setup.players else seating.seats(side)
            figures[Figure(f"{who} {OUTCOME_NAMES[outcome]}", outcome == WIN)] = variant.seats[outcome][side[0]]
    return figures


def _grid(variants: list[Variant], measures: list[Measure]) -> Grid:
    """Gives the figures to tabulate. Of the game's own measures, those are the ones that are given."""
    by_variant = [
        {Figure(one_line(mean)): one for mean, one in variant.means.items()}
        | (_seat_figures(variant) if len(variants) <= MOST_COLUMNS else {})
        | variant.usual
        | {figure_of(measure): variant.facts.get(measure, MISSING) for measure in measures}
        | variant.headlines
        for variant in variants
    ]
    fullest_first = chain(*sorted(by_variant, key=len, reverse=True))
    grid = {figure: [own.get(figure, MISSING) for own in by_variant] for figure in fullest_first}
    return {figure: same for figure, same in grid.items() if not findings.is_constant(same)}


def _is_paired(variant: Variant) -> bool:
    """Tells whether a variant is dealt the same cards as the first."""

    def dealt(setup: Setup) -> tuple[int, list[int]]:
        game = setup.new_game()
        return game.cards, [hand_size_of(game, seat) for seat in game.seats]

    return dealt(variant.setup) == dealt(variant.shift.first.setup)


def _pair_table(first: Variant, second: Variant, grid: Grid) -> Table:
    rows = []
    for figure, (before, after) in grid.items():
        values = (text.quoted(one.value, figure.percent) for one in (before, after))
        change = after.change if before.value.is_known else NOTHING
        rows.append([figure.label, *values, text.quoted(change, figure.percent, signed=True), after.verdict])
    cards = "same" if _is_paired(second) else "other"
    return Table(["", name(first), name(second), f"change ({cards} cards)", ""], rows)


def _sweep_row(figure: Figure, same: list[Compared]) -> list[str]:
    """Returns a figure's label, its mean in each variant, and the farthest that an interval's end is from its mean."""
    margin, cells = max((one.value.margin for one in same if one.value.is_known), default=math.inf), []
    for one in same:
        widest = exactly(one.value.mean).less(Estimate(0, -margin, margin))  # so that all have the same decimals
        cells.append("*" * (one.verdict == "material") + text.mean_and_range(widest, figure.percent)[0])
    rounded = float(_TWO_DIGITS_UP.create_decimal(margin * (100 if figure.percent else 1)))
    within = "unknown" if math.isinf(margin) else f"±{rounded:,g}" + "%" * figure.percent
    return [figure.label, *cells, within if margin else "exact"]


def _table(variants: list[Variant], measures: list[Measure], nearest: Nearest | None = None) -> Table:
    """A pair or a short sweep has a column for each variant, and a long sweep a row."""
    grid = _grid(variants, measures)
    if len(variants) == 2:
        return _pair_table(variants[0], variants[1], grid)
    varied, settings = list(variants[0].settings), [list(map(show, one.settings.values())) for one in variants]
    rows = list(map(_sweep_row, grid, grid.values()))
    if nearest:
        ranks = [str(nearest.ranking.index(place) + 1) for place in range(len(variants))]
        rows.insert(0, ["rank for the goal", *ranks, ""])
    if len(variants) <= MOST_COLUMNS:
        return Table(["\n".join(varied), *map("\n".join, settings), MARGIN], rows)
    heads = [textwrap.fill(row[0], HEADING_WRAP, break_long_words=False, break_on_hyphens=False) for row in rows]
    starts = [*settings, [MARGIN] + [""] * (len(varied) - 1)]
    turned = [[*start, *(row[place] for row in rows)] for place, start in enumerate(starts, 1)]
    return Table([*varied, *heads], turned, left=len(varied))


def _notes(comparison: Comparison) -> list[str]:
    (first, *others), setup = comparison.variants, comparison.setup
    notes = no_matches_notes(comparison.no_matches)
    if not all(variant.shift.has_same_seats for variant in others):
        notes.append(f"A seat's change is judged only in the variants with {setup.players} players, as in the first.")
    if idle := [f"“{name(variant)}”" for variant in others if variant.balance.sums == first.balance.sums]:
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


def _figures_json(figures: Figures) -> JsonObject:
    entry: JsonObject = {}
    for figure, one in figures.items():
        entry |= {figure.key: one.value.to_dict(), f"{figure.key}_change": one.change.to_dict()}
    return entry


def _variant_json(variant: Variant) -> JsonObject:
    entry: JsonObject = {
        **simulation.as_json(variant.simulation),
        "vary": variant.settings,
        "paired": _is_paired(variant),
        "facts": [
            {"section": of.section, "label": of.label, **one.value.to_dict()} for of, one in variant.facts.items()
        ],
        "dominant": [{"move": move, "share": variant.options[move].taken.to_dict()} for move in variant.dominant],
    }
    for outcome, key in CHANGE_KEYS.items():
        judged: list[JsonObject] = [
            {**seat.change.to_dict(), "verdict": seat.verdict} for seat in variant.seats[outcome]
        ]
        entry[key] = judged if variant.shift.has_same_seats else None
    entry |= _figures_json(variant.usual) | means_json(variant.balance.means)
    if variant.means:
        entry["mean_changes"] = {expression: mean.change.to_dict() for expression, mean in variant.means.items()}
    if variant.headlines:
        entry["measures"] = _figures_json(variant.headlines)
    return entry


def _retry_json(comparison: Comparison, retry: Retry) -> JsonObject:
    tried = [one for one in findings.findings(comparison) if one.lead]
    return {
        "bot": retry.challenger,
        "count": retry.count,
        "variants": list(map(_variant_json, retry.variants)),
        "findings": [{"finding": f"{one.sentence}.", "holds": one.holds} for one in tried],
    }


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
        seat_counts = dict.fromkeys(str(variant.setup.players) for variant in comparison.variants)
        shared = _header(comparison)
        shared["rules"] = {option: value for option, value in setup.rules if option not in first.settings}
        shared["players"] = "/".join(seat_counts) if len(seat_counts) > 1 else setup.players
        bots = (
            setup.bots if len(set(setup.bots)) > 1 else dict.fromkeys(one.setup.bots[0] for one in comparison.variants)
        )
        line_up = f"Bots: {', '.join(map(specs.label, bots))}."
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
        count, moved = len(comparison.variants), findings.most_moved(comparison, MEASURES_IN_A_LONG_SWEEP)
        measures, key = moved, "The JSON also has the seats' figures, and all of the game's own measures."
        if count <= MOST_COLUMNS:
            measures = findings.own_measures(comparison)
            least = [f"{findings.threshold(comparison, one)} of {OUTCOME_NAMES[one]}" for one in comparison.thresholds]
            key = f"A change is material{'' if count == 2 else ' (*)'} if it is surely over {' or '.join(least)}, "
            key = f"{key}and negligible if it is surely under." if least else ""
        table = _table(comparison.variants, measures, comparison.nearest)
        blocks: list[Block] = [self._caption(), table, key, summary_table(comparison.audits)]
        if retry := comparison.retry:
            games = text.games(retry.count, comparison.setup.unit)
            blocks += [
                f"Again with {retry.challenger} in the place of learned, on {games}:",
                _table(retry.variants, moved),
            ]
        return [*blocks, Group(*self._sentences, *_notes(comparison))]

    def _charts(self) -> list[AnyChart]:
        found = findings.findings(self._comparison, with_seats=len(self._comparison.variants) <= MOST_COLUMNS)
        return [replace(one.chart, title=one.sentence) for one in found if one.chart]
