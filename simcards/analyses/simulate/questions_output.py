"""Phrases and JSON that all results with `--where`, `--by`, `--mean` or `--precision` share."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from simcards.analyses.simulate.answers import Cell
from simcards.analyses.simulate.precision import Precision
from simcards.present import text
from simcards.stats.estimates import Moments, finite
from simcards.support.json_types import JsonObject

MAX_PLOTTED = 30  # groups
DWARFED = 200  # a group is not plotted beside one this many times as large: its interval would set the axis

Group = TypeVar("Group")


def one_line(expression: str) -> str:
    return " ".join(expression.split())


def cell(value: Cell) -> str:
    """A value of `--by`, as SQL would write it."""
    if value is None:
        return "null"
    if isinstance(value, float):
        return f"{value:.10g}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def kept_line(where: str, count: int) -> str:
    return f"Where {one_line(where)}: {count:,} of them"


def precision_lines(precision: Precision | None, subject: str) -> list[str]:
    """`subject` names the main intervals. There is no line if no precision was asked for."""
    if precision is None:
        return []
    outcome = "Played until" if precision.reached else "The games ran out before"
    return [f"{outcome} {subject} came within ±{precision.wanted:g}."]


def precision_json(precision: Precision | None) -> JsonObject:
    if precision is None:
        return {}
    return {"precision": {"wanted": precision.wanted, "margin": finite(precision.margin), "reached": precision.reached}}


def means_json(means: Mapping[str, Moments]) -> JsonObject:
    """Nothing, if no mean was asked for."""
    found: JsonObject = {name: {**mean.estimate().to_dict(), "count": mean.count} for name, mean in means.items()}
    return {"means": found} if means else {}


def means_table(means: Mapping[str, Moments], unit: str) -> str:
    rows = [[one_line(name), f"{mean.count:,}", *text.mean_and_range(mean.estimate())] for name, mean in means.items()]
    return text.table(["", text.PLURAL[unit], "mean", "95% interval"], rows)


def plotted(groups: Sequence[Group], count_of: Callable[[Group], int]) -> tuple[list[Group], str]:
    """The largest groups in their own order, and what a title must add if any is left out."""
    by_size = sorted(range(len(groups)), key=lambda place: -count_of(groups[place]))[:MAX_PLOTTED]
    largest = [place for place in by_size if count_of(groups[place]) * DWARFED >= count_of(groups[by_size[0]])]
    aside = f" (the {len(largest)} largest of {len(groups)} groups)" if len(largest) < len(groups) else ""
    return [groups[place] for place in sorted(largest)], aside
