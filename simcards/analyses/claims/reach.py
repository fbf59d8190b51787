"""Catches a threshold that no game could reach, which is nearly always one in the wrong unit."""

import logging
import math
from collections.abc import Sequence

from simcards.analyses.claims.statements import OfRow, Part, Region
from simcards.query.tables import score_columns
from simcards.stats.estimates import SHARE, Limits
from simcards.support.errors import InputError

PERCENT = 100
LIKELY_PERCENTAGE = 2  # an end of `between` this large is no loose way of writing a share of 1

log = logging.getLogger("simcards")


def check_reach(claim_id: str, part: Part, reach: Limits, of_terms: Sequence[Limits]) -> None:
    """Refuses a claim that could not be true. One that could not be false is refused too if it is about a gain or looks
    like a percentage; any other is right as it stands, and gets a warning."""
    region, (least, most) = part.region, reach
    if region is None:
        return
    is_share = not part.in_deviations and all(low >= -1 and high <= 1 for low, high in of_terms)
    is_impossible = region.low > most or region.high < least
    is_certain = region.low <= least and most <= region.high
    is_empty_gain = part.is_about_hero and (is_certain or region.low == most)
    problem = f"{_written(region)} is out of reach, since {_subject(part)} {_extent(reach)}."
    if is_impossible or is_empty_gain or (is_share and _looks_like_percentage(region, reach, is_certain=is_certain)):
        raise InputError(f"{problem} {_likely_unit(part, region, is_share=is_share)}")
    if is_certain and not any(end in reach for end in region.ends):
        log.warning("Claim %r cannot fail: %s", claim_id, problem)


def _looks_like_percentage(region: Region, reach: Limits, *, is_certain: bool) -> bool:
    """For a quantity that is a share."""
    if reach == SHARE and region.low == 1:
        return True
    largest_stray = max((abs(end) for end in region.ends if not reach[0] <= end <= reach[1]), default=0)
    return largest_stray > 1 if is_certain else largest_stray >= LIKELY_PERCENTAGE


def _written(region: Region, divisor: int = 1) -> str:
    ends = ", ".join(f"{end / divisor:.12g}" for end in region.ends)
    return f"`{region.key} = [{ends}]`" if region.key == "between" else f"`{region.key} = {ends}`"


def _subject(part: Part) -> str:
    term = part.terms[0]
    subject = f"`{term.expression.text}`" if isinstance(term, OfRow) else f"the {term.measure}"
    if part.absolute:
        subject = f"the size of {subject}"
    return f"the difference in {subject}" if len(part.terms) > 1 else subject


def _extent(reach: Limits) -> str:
    least, most = reach
    if least == most:
        return f"is always {least:g}"
    if math.isinf(least) or math.isinf(most):
        return f"is never above {most:g}" if math.isinf(least) else f"is never below {least:g}"
    return f"can only be from {least:g} to {most:g}"


def _likely_unit(part: Part, region: Region, *, is_share: bool) -> str:
    term = part.terms[0]
    if part.in_deviations:
        return 'With scale = "sd" it is in standard deviations, not points.'
    if is_share and 1 <= max(map(abs, region.ends)) <= PERCENT:
        return f"It is a share, not a percentage: if you mean per cent, write {_written(region, PERCENT)}."
    if isinstance(term, OfRow) and term.range:
        return "Check its unit and sign, and the `range`."
    in_points = not isinstance(term, OfRow) or set(term.expression.columns) & set(score_columns(term.setup))
    if in_points and not part.setup.in_match:
        return 'It is in points of one deal. Check its sign, or for whole matches add unit = "match".'
    return f"It is a mean for one {part.setup.unit}, not a total. Check its unit and sign."
