"""Numbers, intervals and common phrases, written for people."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import cast

from simcards.catalog.setup import PLURAL as PLURAL
from simcards.model.options import Value, show
from simcards.stats.estimates import Estimate, Limits
from simcards.support.json_types import Json

USUAL_PLACES = 2  # where no interval says how many digits are worth showing
SPOKEN_DIGITS = 2
MOST_PLACES = 15  # all that a float holds
TINY, HUGE = 1e-12, 1e15  # beyond these sizes, a figure is written with an exponent
EXPONENT, SIGNED_EXPONENT = "{:.6g}", "{:+.6g}"
NOISE_PLACES = 6  # a float's error shows only this many places past the last digit that is printed


def places_for(value: float, digits: int = 2) -> int:
    """Returns the decimal places that show so many significant digits of a value."""
    return max(digits - 1 - math.floor(math.log10(abs(value))), 0) if 0 < abs(value) < math.inf else 0


def decimals(estimate: Estimate) -> int:
    """Returns enough decimal places to show two digits of the interval's width."""
    if not 0 < estimate.width < math.inf:
        return USUAL_PLACES if round(estimate.mean % 1, NOISE_PLACES) % 1 else 0
    return min(places_for(estimate.width), MOST_PLACES)


def number(value: float, places: int = USUAL_PLACES, signed: bool = False) -> str:
    """Writes a number. One that rounds to 0 gets no sign."""
    if not math.isfinite(value):
        return "?"
    rounded = round(value, places) + 0.0  # the sum turns -0.0 into 0.0
    return f"{rounded:{'+' if signed and rounded else ''},.{places}f}"


def _is_extreme(estimate: Estimate) -> bool:
    """Tells whether the estimate is too large or too small to write out in full."""
    size = max((abs(end) for end in (estimate.mean, estimate.low, estimate.high) if math.isfinite(end)), default=0)
    return size >= HUGE or 0 < size < TINY


def _truthful_places(estimate: Estimate, places: int, *, percent: bool) -> int:
    """Adds places while rounding would turn "seldom" into "never", or "nearly always" into "always"."""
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


def _nearest_ends(estimate: Estimate, places: int) -> Limits:
    """Leaves the ends to ordinary rounding, except that an interval which reaches past 0 must be seen to."""
    low, high, last_digit = estimate.low, estimate.high, 10.0**-places
    return min(low, -last_digit) if low < 0 <= high else low, max(high, last_digit) if low <= 0 < high else high


def _outward_ends(estimate: Estimate, places: int) -> Limits:
    def outwards(end: float, rounding: Callable[[float], int]) -> float:
        if end == estimate.mean or not math.isfinite(end):  # it is at a limit, and must not pass it
            return end
        return rounding(round(end * 10**places, NOISE_PLACES)) / 10.0**places

    return outwards(estimate.low, math.floor), outwards(estimate.high, math.ceil)


def _cells(
    estimate: Estimate,
    percent: bool,
    signed: bool,
    choose_places: Callable[[Estimate], int],
    round_ends: Callable[[Estimate, int], Limits] = _outward_ends,
) -> tuple[str, str]:
    """Writes the mean and the interval, with a style's own rules for the decimal places and for rounding the ends."""
    if not estimate.is_known:
        return "-", ""
    estimate, suffix = (estimate * 100, "%") if percent else (estimate, "")
    written: Callable[[float], str]
    if _is_extreme(estimate):
        written, ends = (SIGNED_EXPONENT if signed else EXPONENT).format, (estimate.low, estimate.high)
    else:
        places = _truthful_places(estimate, min(choose_places(estimate), MOST_PLACES), percent=percent)
        written, ends = partial(number, places=places, signed=signed), round_ends(estimate, places)
    return written(estimate.mean) + suffix, "exact" if estimate.low == estimate.high else _span(*ends, written, suffix)


def mean_and_range(estimate: Estimate, percent: bool = False, signed: bool = False) -> tuple[str, str]:
    """Writes two cells of a table, like "95%" and "75 to 100%". With `percent`, the estimate is a share of 1."""
    return _cells(estimate, percent, signed, decimals, _nearest_ends)


def _sentence_places(estimate: Estimate) -> int:
    """Returns the places that show one digit of the margin, and at least one place for a margin under 5."""
    margin = estimate.width / 2
    return max(-math.floor(math.log10(margin)), 1 if margin < 5 else 0)


def quoted(estimate: Estimate, percent: bool = False, signed: bool = False) -> str:
    """Writes like "3.4 (3.1 to 3.7)", for a sentence: with fewer digits than a table, and rounded outwards."""
    if 0 < estimate.width < math.inf:
        mean, span = _cells(estimate, percent, signed, _sentence_places)
    else:
        mean, span = mean_and_range(estimate, percent, signed)
    return f"{mean} ({span})" if span and estimate.width else mean


def _rough_places(digits: int, estimate: Estimate) -> int:
    """Returns the places for at most so many digits, and for fewer if the interval does not bear them out."""
    places = places_for(estimate.mean or abs(estimate).high, digits)
    if 0 < estimate.width < math.inf:
        return min(places, _sentence_places(estimate))
    return places if estimate.width or estimate.mean % 1 else 0


def rough_cells(estimate: Estimate, percent: bool, digits: int = 3) -> tuple[str, str]:
    """Writes as `mean_and_range` does, but with no more digits than a reader has a use for."""
    return _cells(estimate, percent, False, partial(_rough_places, digits))


def rough(estimate: Estimate, percent: bool = False) -> str:
    """Writes as a person would say it, like "4.1". The interval follows if the last digit could be more than 1 out."""
    mean, span = rough_cells(estimate, percent, SPOKEN_DIGITS)
    if not math.isfinite(estimate.mean):
        return mean
    scaled = estimate * 100 if percent else estimate
    places = _truthful_places(scaled, _rough_places(SPOKEN_DIGITS, scaled), percent=percent)
    is_sure = scaled.margin <= 10.0**-places and not scaled.low < 0 < scaled.high
    return mean if is_sure else f"{mean} ({span})"


def games(count: int, unit: str) -> str:
    """Writes like "1 deal" or "2,000 matches"."""
    return f"{count:,} {unit if count == 1 else PLURAL[unit]}"


def settings(values: Mapping[str, Value]) -> str:
    """Writes like "jokers=2, target=250"."""
    return ", ".join(f"{name}={show(value)}" for name, value in values.items())


def aim_note(aim: Json) -> str:
    """Writes the aim, to follow the seed in a heading, unless it is the usual one."""
    return "" if aim == "lead" else f", aim {aim}"


def heading(title: str, header: Mapping[str, Json], low_wins: bool) -> str:
    """Says what was played, from a result's header."""
    played = games(cast(int, header["count"]), str(header["unit"]))
    if header.get("start"):
        played += f" from number {header['start']:,}"
    players = "1 player" if header["players"] == 1 else f"{header['players']} players"
    source = "from records" if header["seed"] is None else f"seed {header['seed']}{aim_note(header['aim'])}"
    lines = [f"{title}: {played}, {players}, {source}"]
    if header["rules"]:
        lines.append(f"Rules: {settings(cast(Mapping[str, Value], header['rules']))}")
    if header.get("per"):
        lines.append("The figures are for a deal. For the intervals, a match is one observation.")
    hands = cast(Mapping[str, Sequence[str]], header.get("hands", {}))
    lines += [f"Seat {seat} always holds {' '.join(held)}" for seat, held in hands.items()]
    if low_wins:
        lines.append("Scores are penalties: low is good.")
    return "\n".join(lines)


def listing(items: Sequence[str], conjunction: str = "and") -> str:
    """Writes like "a, b and c"."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"
