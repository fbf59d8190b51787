"""A part's figure and thresholds in print. Rounding never takes a figure to the other side of a threshold."""

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from itertools import count

from simcards.analyses.claims.statements import Part
from simcards.present import text
from simcards.stats.estimates import Estimate

DIGITS_WITHOUT_INTERVAL = 3
ROUGH_WIDTH = 10  # an interval this wide needs no decimal place

_EXACT = Context(prec=1000)  # holds any float, written out in full


def is_percent(part: Part) -> bool:
    """Whether it measures a share of games: those won, or those that break a rule."""
    return part.region is None or (part.is_about_hero and part.setup.in_match and not part.in_deviations)


def is_signed(part: Part) -> bool:
    """Whether it measures a gain or a difference."""
    return len(part.terms) > 1 or (part.is_about_hero and not part.absolute)


def _decimal(value: float, *, percent: bool) -> Decimal:
    return Decimal(repr(float(value))).scaleb(2 if percent else 0, _EXACT)


def _is_extreme(values: Sequence[Decimal]) -> bool:
    size = max(value.copy_abs() for value in values if value.is_finite())
    return size >= text.HUGE or 0 < size < text.TINY


def _written(value: Decimal, *, signed: bool, extreme: bool) -> str:
    sign = "+" if signed and value > 0 else ""
    if not value:
        return "0" if extreme else f"{value.copy_abs():f}"
    return sign + (f"{value.normalize(_EXACT):e}" if extreme else f"{value:,f}")


def threshold(value: float, part: Part) -> str:
    """With all its digits."""
    exact = _decimal(value, percent=is_percent(part)).normalize(_EXACT)
    return _written(exact, signed=False, extreme=_is_extreme([exact])) + "%" * is_percent(part)


def needed(part: Part) -> str:
    """Like "above 0.25"."""
    region = part.region
    assert region is not None
    ends = [threshold(end, part) for end in region.ends]
    if len(ends) == 2:
        return f"between {ends[0]} and {ends[1]}"
    return f"{'above' if math.isfinite(region.low) else 'below'} {ends[0]}"


def _usual_places(mean: Decimal, low: Decimal, high: Decimal) -> int:
    width = _EXACT.subtract(high, low)
    if not width.is_finite() or not width:
        places = min(DIGITS_WITHOUT_INTERVAL - 1 - mean.adjusted(), -int(mean.normalize(_EXACT).as_tuple().exponent))
    else:
        places = -_EXACT.divide(width, 2).adjusted()
    if _is_extreme([mean, low, high]):
        return places
    return max(places, 1 if 0 < width < ROUGH_WIDTH else 0)


def _at(value: Decimal, places: int, rounding: str) -> Decimal:
    return value.quantize(Decimal((0, (1,), -places)), rounding, _EXACT) if value.is_finite() else value


def _rounded(mean: Decimal, low: Decimal, high: Decimal, landmarks: Sequence[Decimal]) -> tuple[Decimal, ...]:
    """Outwards, to the fewest places at which the interval meets each landmark or clears it as it did."""
    down, up = (ROUND_HALF_EVEN, ROUND_HALF_EVEN) if low == high else (ROUND_FLOOR, ROUND_CEILING)
    for places in count(_usual_places(mean, low, high)):
        least, most = _at(low, places, down), _at(high, places, up)
        if all((least > mark, most < mark) == (low > mark, high < mark) for mark in landmarks):
            break
    return _at(mean, places, ROUND_HALF_EVEN), least, most


def mean_and_span(figure: Estimate, part: Part) -> tuple[str, str]:
    """Like "+3.4" and "+3.1 to +3.7". An exact figure has no span."""
    percent, signed = is_percent(part), is_signed(part)
    marks = [*(part.region.ends if part.region else ()), *([0.0] if signed else [])]
    exact = [_decimal(value, percent=percent) for value in (figure.mean, figure.low, figure.high)]
    shown = _rounded(exact[0], exact[1], exact[2], [_decimal(mark, percent=percent) for mark in marks])
    mean, low, high = (
        _written(value, signed=signed, extreme=_is_extreme(shown)) + "%" * percent if value.is_finite() else ""
        for value in shown
    )
    if low and high:
        return mean, "" if figure.low == figure.high else f"{low.removesuffix('%')} to {high}"
    return mean, f"{low} or more" if low else f"{high} or less" if high else "no known limits"


def quoted(figure: Estimate, part: Part) -> str:
    """Like "+3.4 (+3.1 to +3.7)"."""
    if part.region is None:
        return text.quoted(figure, percent=True)
    mean, span = mean_and_span(figure, part)
    return f"{mean} ({span})" if span else mean
