"""A comparison as JSON and as rows."""

from simcards.analyses.balance.balance import SCORE, WIN
from simcards.analyses.compare.comparison import Comparison, Fairest, Variant
from simcards.analyses.compare.findings import findings, header, notes
from simcards.analyses.compare.goals import Nearest
from simcards.analyses.compare.lines import Line, headline_lines, usual_lines
from simcards.analyses.simulate import questions_output, simulation_output
from simcards.model.options import Value
from simcards.support.json_types import JsonObject

CHANGE_KEYS = {SCORE: "change", WIN: "win_change"}


def _lines_json(lines: list[Line]) -> JsonObject:
    entry: JsonObject = {}
    for line in lines:
        entry[line.key] = line.figure.value.to_dict()
        entry[f"{line.key}_change"] = line.figure.change.to_dict()
    return entry


def _variant_json(variant: Variant) -> JsonObject:
    entry: JsonObject = {
        **simulation_output.as_json(variant.simulation),
        "vary": variant.settings,
        "paired": variant.paired,
    }
    for outcome, key in CHANGE_KEYS.items():
        changes = variant.seat_changes.get(outcome, ())
        judged: list[JsonObject] = [{**change.estimate.to_dict(), "verdict": change.verdict} for change in changes]
        entry[key] = judged or None
    entry |= _lines_json(usual_lines(variant)) | questions_output.means_json(variant.mean_sums)
    if variant.means:
        entry["mean_changes"] = {expression: mean.change.to_dict() for expression, mean in variant.means.items()}
    if variant.headlines:
        entry["measures"] = _lines_json(headline_lines(variant))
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


def best_rules(comparison: Comparison, nearest: Nearest) -> dict[str, Value]:
    """Every option, and `players` and `bots` if they were varied."""
    return dict(comparison.setup.rules) | comparison.variants[nearest.ranking[0]].settings


def _goal_json(comparison: Comparison, nearest: Nearest) -> JsonObject:
    return {
        "mean": nearest.goal.text,
        "target": nearest.goal.target,
        "ranking": [comparison.variants[place].settings for place in nearest.ranking],
        "fresh": nearest.fresh.to_dict(),
        "confirmed": nearest.confirmed,
    }


def as_json(comparison: Comparison) -> JsonObject:
    found: JsonObject = {
        **header(comparison),
        "variants": [_variant_json(variant) for variant in comparison.variants],
        "fairest": _fairest_json(comparison.fairest),
        "findings": findings(comparison),
        "notes": notes(comparison),
    }
    if nearest := comparison.nearest:
        found |= {"best": best_rules(comparison, nearest), "goal": _goal_json(comparison, nearest)}
    return found | questions_output.precision_json(comparison.precision)


def seat_rows(comparison: Comparison) -> list[JsonObject]:
    """A row for each variant and seat."""
    rows = []
    for variant in comparison.variants:
        for seat, figures in enumerate(simulation_output.seats_json(variant.simulation)):
            row: JsonObject = {**variant.settings, **figures}
            for outcome, key in CHANGE_KEYS.items():
                changes = variant.seat_changes.get(outcome)
                row[key] = changes[seat].estimate.to_dict()["mean"] if changes else None
            rows.append(row)
    return rows


def mean_rows(comparison: Comparison) -> list[JsonObject]:
    """A row for each variant and mean."""
    return [
        {**variant.settings, "expression": expression, **mean.value.to_dict(), "change": mean.change.to_dict()["mean"]}
        for variant in comparison.variants
        for expression, mean in variant.means.items()
    ]
