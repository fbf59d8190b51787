"""Numbers and tables for people."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from simcards.model.options import show
from simcards.run.setup import PLURAL
from simcards.stats.estimates import Estimate


def decimals(estimate: Estimate) -> int:
    """Enough to show two digits of the interval's width."""
    width = estimate.high - estimate.low
    if not math.isfinite(width) or width <= 0:
        return 2 if estimate.mean % 1 else 0
    return min(max(1 - math.floor(math.log10(width)), 0), 6)


def number(value: float, places: int = 2, signed: bool = False) -> str:
    if not math.isfinite(value):
        return "?"
    return f"{round(value, places) + 0.0:{'+' if signed else ''},.{places}f}"


def mean_and_range(estimate: Estimate, percent: bool = False, signed: bool = False) -> tuple[str, str]:
    if math.isnan(estimate.mean):
        return "-", ""
    estimate, suffix = (estimate * 100, "%") if percent else (estimate, "")
    mean, low, high = (
        number(value, decimals(estimate), signed) for value in (estimate.mean, estimate.low, estimate.high)
    )
    return mean + suffix, f"{low} to {high}{suffix}"


def quoted(estimate: Estimate, percent: bool = False, signed: bool = False) -> str:
    """For a sentence: fewer digits, with the interval rounded outwards."""
    width = (estimate.high - estimate.low) * (100 if percent else 1)
    if not math.isfinite(width) or width == 0:
        mean, span = mean_and_range(estimate, percent, signed)
        return f"{mean} ({span})" if span and width else mean
    estimate, suffix = (estimate * 100, "%") if percent else (estimate, "")
    places = min(max(-math.floor(math.log10(width / 2)), int(width < 10)), 6)
    outer = (math.floor(estimate.low * 10**places), math.ceil(estimate.high * 10**places))
    low, high = (number(end / 10**places, places, signed) for end in outer)
    return f"{number(estimate.mean, places, signed)}{suffix} ({low} to {high}{suffix})"


def table(head: Sequence[str], rows: Iterable[Sequence[Any]], left: int = 1) -> str:
    """Aligned columns: the first `left` of them to the left, and the rest to the right."""
    lines = [list(head), *([str(cell) for cell in row] for row in rows)]
    widths = [max(len(line[place]) for line in lines) for place in range(len(head))]
    aligned = (
        [
            cell.ljust(width) if place < left else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(line, widths, strict=True))
        ]
        for line in lines
    )
    return "\n".join("  ".join(line).rstrip() for line in aligned)


def games(count: int, unit: str) -> str:
    return f"{count:,} {unit if count == 1 else PLURAL[unit]}"


def settings(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={show(value)}" for name, value in values.items())


def heading(title: str, header: Mapping[str, Any], low_wins: bool) -> str:
    """What was played, from a result's header."""
    start = f" from number {header['start']:,}" if header.get("start") else ""
    lines = [
        f"{title}: {games(header['count'], header['unit'])}{start}, {header['players']} players, seed {header['seed']}"
    ]
    if header["rules"]:
        lines.append(f"Rules: {settings(header['rules'])}")
    lines += [f"Seat {seat} always holds {' '.join(held)}" for seat, held in header.get("hands", {}).items()]
    return "\n".join(lines + ["Scores are penalties: low is good."] * low_wins)


def listing(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))
