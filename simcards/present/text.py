"""Numbers and tables for people."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import cast

from simcards.catalog.setup import PLURAL as PLURAL
from simcards.model.options import Value, show
from simcards.present.blocks import Table
from simcards.stats.estimates import Estimate
from simcards.support.json_types import Json

USUAL_PLACES = 2  # where no interval says how many digits are worth showing
MOST_PLACES = 15  # all that a float holds
TINY, HUGE = 1e-12, 1e15  # beyond these sizes, a figure is written with an exponent
NOISE_PLACES = 6  # a float's error shows only this many places past the last digit that is printed


def decimals(estimate: Estimate) -> int:
    """Enough to show two digits of the interval's width."""
    width = estimate.high - estimate.low
    if not 0 < width < math.inf:
        return USUAL_PLACES if round(estimate.mean % 1, NOISE_PLACES) % 1 else 0
    return min(max(1 - math.floor(math.log10(width)), 0), MOST_PLACES)


def number(value: float, places: int = USUAL_PLACES, signed: bool = False) -> str:
    if not math.isfinite(value):
        return "?"
    return f"{round(value, places) + 0.0:{'+' if signed else ''},.{places}f}"


def _is_extreme(estimate: Estimate) -> bool:
    """Whether it is too large or too small to write out in full."""
    size = max((abs(end) for end in (estimate.mean, estimate.low, estimate.high) if math.isfinite(end)), default=0)
    return size >= HUGE or 0 < size < TINY


def _with_exponents(estimate: Estimate, suffix: str, *, signed: bool) -> tuple[str, str]:
    """What `mean_and_range` gives, like "1.23e-200". There are digits enough to tell the two ends apart."""
    size, width = max(abs(estimate.low), abs(estimate.high)), estimate.high - estimate.low
    digits = USUAL_PLACES + 1
    if 0 < width < math.inf:
        digits = min(digits + max(math.floor(math.log10(size / width)), 0), MOST_PLACES)

    def written(value: float) -> str:
        return f"{value + 0.0:{'+' if signed else ''}.{digits}g}"

    span = _span(estimate.low, estimate.high, written, suffix) if width else "exact"
    return written(estimate.mean) + suffix, span


def _truthful_places(estimate: Estimate, places: int, *, percent: bool) -> int:
    """More places, while rounding would turn "seldom" into "never", or "nearly always" into "always"."""
    landmarks = [100] if percent else []
    if estimate.low >= 0 or estimate.high <= 0:
        landmarks.append(0)
    while places < MOST_PLACES and estimate.mean not in landmarks and round(estimate.mean, places) in landmarks:
        places += 1
    return places


def _span(low: float, high: float, written: Callable[[float], str], suffix: str) -> str:
    lower, upper = written(low), written(high)
    if math.isfinite(low) and math.isfinite(high):
        return f"{lower} to {upper}{suffix}"
    if math.isfinite(low):
        return f"{lower}{suffix} or more"
    if math.isfinite(high):
        return f"{upper}{suffix} or less"
    return "unknown"


def mean_and_range(estimate: Estimate, percent: bool = False, signed: bool = False) -> tuple[str, str]:
    """Two cells of a table, like "95%" and "75 to 100%". With `percent`, the estimate is a share of 1."""
    if math.isnan(estimate.mean):
        return "-", ""
    estimate, suffix = (estimate * 100, "%") if percent else (estimate, "")
    if _is_extreme(estimate):
        return _with_exponents(estimate, suffix, signed=signed)
    places = _truthful_places(estimate, decimals(estimate), percent=percent)
    mean = number(estimate.mean, places, signed) + suffix
    if estimate.low == estimate.high:
        return mean, "exact"
    # An interval that reaches past 0 must be seen to.
    last_digit = 10.0**-places
    low = min(estimate.low, -last_digit) if estimate.low < 0 <= estimate.high else estimate.low
    high = max(estimate.high, last_digit) if estimate.low <= 0 < estimate.high else estimate.high
    return mean, _span(low, high, partial(number, places=places, signed=signed), suffix)


def _places_for_a_sentence(width: float) -> int:
    return min(max(-math.floor(math.log10(width / 2)), 1 if width < 10 else 0), MOST_PLACES)


def _rounded_outwards(estimate: Estimate, places: int, suffix: str, *, signed: bool) -> tuple[str, str]:
    def outwards(end: float, rounding: Callable[[float], int]) -> float:
        if end == estimate.mean or not math.isfinite(end):  # it is at a limit, and must not pass it
            return end
        return rounding(round(end * 10**places, NOISE_PLACES)) / 10.0**places

    written = partial(number, places=places, signed=signed)
    span = _span(outwards(estimate.low, math.floor), outwards(estimate.high, math.ceil), written, suffix)
    return written(estimate.mean) + suffix, span


def quoted(estimate: Estimate, percent: bool = False, signed: bool = False) -> str:
    """For a sentence, like "3.4 (3.1 to 3.7)": fewer digits than in a table, with the interval rounded outwards."""
    width = (estimate.high - estimate.low) * (100 if percent else 1)
    if not 0 < width < math.inf or _is_extreme(estimate):
        mean, span = mean_and_range(estimate, percent, signed)
        return f"{mean} ({span})" if span and width else mean
    estimate, suffix = (estimate * 100, "%") if percent else (estimate, "")
    places = _truthful_places(estimate, _places_for_a_sentence(width), percent=percent)
    mean, span = _rounded_outwards(estimate, places, suffix, signed=signed)
    return f"{mean} ({span})"


def _rough_places(estimate: Estimate, digits: int, *, percent: bool) -> int:
    """For at most so many digits, and fewer if the interval does not bear them out."""
    width, size = estimate.high - estimate.low, abs(estimate.mean) or abs(estimate).high
    places = max(digits - 1 - math.floor(math.log10(size)), 0) if 0 < size < math.inf else 0
    if 0 < width < math.inf:
        places = min(places, _places_for_a_sentence(width))
    elif not width and not estimate.mean % 1:
        places = 0
    return _truthful_places(estimate, min(places, MOST_PLACES), percent=percent)


def rough_cells(estimate: Estimate, percent: bool = False, signed: bool = False, digits: int = 3) -> tuple[str, str]:
    """As `mean_and_range`, but with no more digits than a reader has a use for."""
    if not math.isfinite(estimate.mean) or _is_extreme(estimate):
        return mean_and_range(estimate, percent, signed)
    estimate, suffix = (estimate * 100, "%") if percent else (estimate, "")
    mean, span = _rounded_outwards(estimate, _rough_places(estimate, digits, percent=percent), suffix, signed=signed)
    return mean, "exact" if estimate.low == estimate.high else span


def rough(estimate: Estimate, percent: bool = False, signed: bool = False, digits: int = 2) -> str:
    """As a person would say it, like "4.1". The interval follows only if the last digit could be more than 1 out."""
    mean, span = rough_cells(estimate, percent, signed, digits)
    if not math.isfinite(estimate.mean):
        return mean
    scaled = estimate * 100 if percent else estimate
    margin = max(scaled.mean - scaled.low, scaled.high - scaled.mean)
    sign_is_sure = not scaled.low < 0 < scaled.high
    is_sure = sign_is_sure and margin <= 10.0 ** -_rough_places(scaled, digits, percent=percent)
    return mean if is_sure else f"{mean} ({span})"


def table(head: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1, indent: str = "") -> str:
    return str(Table(head, rows, left, indent))


def games(count: int, unit: str) -> str:
    """Like "1 deal" or "2,000 matches"."""
    return f"{count:,} {unit if count == 1 else PLURAL[unit]}"


def settings(values: Mapping[str, Value]) -> str:
    """Like "jokers=2, target=250"."""
    return ", ".join(f"{name}={show(value)}" for name, value in values.items())


def heading(title: str, header: Mapping[str, Json], low_wins: bool) -> str:
    """What was played, from a result's header."""
    played = games(cast(int, header["count"]), str(header["unit"]))
    if header.get("start"):
        played += f" from number {header['start']:,}"
    lines = [f"{title}: {played}, {header['players']} players, seed {header['seed']}"]
    if header["rules"]:
        lines.append(f"Rules: {settings(cast(Mapping[str, Value], header['rules']))}")
    hands = cast(Mapping[str, Sequence[str]], header.get("hands", {}))
    lines += [f"Seat {seat} always holds {' '.join(held)}" for seat, held in hands.items()]
    if low_wins:
        lines.append("Scores are penalties: low is good.")
    return "\n".join(lines)


def listing(items: Sequence[str], conjunction: str = "and") -> str:
    """Like "a, b and c"."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"
