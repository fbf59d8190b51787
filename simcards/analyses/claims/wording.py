"""Puts a verdict into one sentence. Rounding never takes a figure to the other side of a threshold."""

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from itertools import count

from simcards.analyses.claims.plans import Claim, ClaimedRegion, ClaimPart
from simcards.analyses.claims.quantities import Gain, Term
from simcards.analyses.claims.trial import REFUTED, UNDECIDED, WORST_FIRST, Consensus, TrialFinding
from simcards.analyses.duel.contests import AIM_NOTES, EDGE, GAIN, HARM, LEAD, SUCCESS, gain_unit, line_up
from simcards.catalog.specs import LEARNED, label
from simcards.present import text
from simcards.stats.estimates import Estimate

DIGITS_WITHOUT_INTERVAL = 3
ROUGH_WIDTH = 10  # an interval this wide needs no decimal place
RARITY_DIGITS = 2  # of the N in "rarer than 1 in N"
GAIN_NAMES = {
    GAIN: "the hero's gain",
    EDGE: "the hero's edge",
    LEAD: "the hero's lead over its rivals",
    HARM: "the hero's cost to each rival",
    SUCCESS: "the hero's gain in the rate of success",
}

_EXACT = Context(prec=1000)  # holds any float, written out in full


# Numbers


def is_percent(part: ClaimPart) -> bool:
    """Tells whether a part measures a share of games won."""
    return part.is_about_hero and (part.setup.in_match or part.terms[0].name == SUCCESS) and not part.in_deviations


def _decimal(value: float, part: ClaimPart) -> Decimal:
    return Decimal(str(value)).scaleb(2 if is_percent(part) else 0, _EXACT)


def _is_extreme(values: Sequence[Decimal]) -> bool:
    size = max(value.copy_abs() for value in values if value.is_finite())
    return size >= text.HUGE or 0 < size < text.TINY


def _written(value: Decimal, part: ClaimPart, *, signed: bool, extreme: bool) -> str:
    value = value or value.copy_abs()  # a zero has no sign
    digits = f"{value.normalize(_EXACT):g}" if extreme else f"{value:,f}"
    return "+" * (signed and value > 0) + digits + "%" * is_percent(part)


def threshold(value: float, part: ClaimPart) -> str:
    """Writes a threshold with all its digits."""
    exact = _decimal(value, part).normalize(_EXACT)
    return _written(exact, part, signed=False, extreme=_is_extreme([exact]))


def needed(part: ClaimPart, region: ClaimedRegion) -> str:
    """Returns a phrase like "above 0.25"."""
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


def _rounded(figure: Estimate, part: ClaimPart, landmarks: Sequence[float]) -> tuple[Decimal, ...]:
    """Rounds outwards, to the fewest places at which the interval meets each landmark or clears it as it did."""
    mean, low, high, *marks = (_decimal(value, part) for value in (figure.mean, figure.low, figure.high, *landmarks))
    down, up = (ROUND_HALF_EVEN, ROUND_HALF_EVEN) if low == high else (ROUND_FLOOR, ROUND_CEILING)
    for places in count(_usual_places(mean, low, high)):
        least, most = _at(low, places, down), _at(high, places, up)
        if all((least > mark, most < mark) == (low > mark, high < mark) for mark in marks):
            break
    return _at(mean, places, ROUND_HALF_EVEN), least, most


def _rarity(rate: float) -> str:
    one_in = int(1 / rate)
    one_in -= one_in % 10 ** max(len(str(one_in)) - RARITY_DIGITS, 0)  # towards the weaker statement
    return "no exception" + f" (rarer than 1 in {one_in:,})" * (one_in > 1)


def quoted(found: TrialFinding) -> str:
    """Writes a finding's figure, like "+3.4 (+3.1 to +3.7)"."""
    part, figure, unbroken = found.part, found.figure, found.counterexample is None
    if not figure.is_known:
        return "nothing to judge" if unbroken else "broken"
    if part.region is None:
        return _rarity(figure.high) if unbroken else f"broken in {text.quoted(figure, percent=True)}"
    signed = len(part.terms) > 1 or (part.is_about_hero and not part.absolute)
    shown = _rounded(figure, part, [*part.region.ends, *[0.0] * signed])
    mean, low, high = (_written(value, part, signed=signed, extreme=_is_extreme(shown)) for value in shown)
    if figure.low == figure.high:
        return mean
    if math.isinf(figure.high):
        return f"{mean} ({'no known limits' if math.isinf(figure.low) else f'{low} or more'})"
    return f"{mean} ({high} or less)" if math.isinf(figure.low) else f"{mean} ({low} to {high})"


# Phrases


def hedged(verdict: str, claim: Claim) -> str:
    return f"{verdict} by this measure" if claim.opinion else verdict


def subject(part: ClaimPart) -> str:
    """Names the first term, as the subject of a sentence."""
    term = part.terms[0]
    name = part.what or (GAIN_NAMES[term.name] if part.is_about_hero else f"the mean of {term.name}")
    return f"the size of {name}" if part.absolute else name


def unit(part: ClaimPart) -> str:
    """Names the unit of a part's figure. An expression has none, since only its writer knows its unit."""
    if part.in_deviations:
        return "standard deviations"
    if not part.is_about_hero:
        return ""
    if is_percent(part):
        return f"of all {part.setup.units}"
    return gain_unit(part.setup) if part.terms[0].name == GAIN else "points a deal"


def _setting(part: ClaimPart) -> str:
    """Says which games were played, and by whom."""
    setup, term = part.setup, part.terms[0]
    if isinstance(term, Gain):
        players = line_up(term.contest).replace(f"{term.contest.hero}+placebo", "its placebo")
    elif len(set(setup.bots)) == 1:
        players = f"{label(setup.bots[0])} players"
    else:
        players = f"seats played by {text.listing(list(map(label, setup.bots)))}"
    details = text.settings({"players": setup.players} | setup.changed_rules) + text.aim_note(setup.aim)
    return f"in {setup.title} ({details}) with {players}" + (f", when `{term.where.text}`" if term.where else "")


# Sentences


def _rule_clause(found: TrialFinding) -> str:
    unit, rule = found.part.setup.unit, f"the rule that {found.part.what or found.part.terms[0].name}"
    if found.counterexample is None:
        return f"no {unit} broke {rule}, which is no proof"
    return f"{unit} {found.counterexample} breaks {rule}"


def _doubt(found: TrialFinding) -> str:
    if found.policies_differ:
        return "it varies too much with the luck of training, which more --policies may settle"
    if found.unconfirmed:
        return "fresh games did not bear out what the first ones showed"
    if math.isfinite(found.bounds.width):
        return f"the {found.part.setup.units} are too few to tell"
    return "without a `range` these games cannot tell"


def _misses_the_aim(term: Term) -> bool:
    """Tells whether this is the edge of a hero that plays for its lead. A trained bot has an aim of its own."""
    if not isinstance(term, Gain) or term.name != EDGE or term.setup.stake not in AIM_NOTES:
        return False
    hero = term.setup.with_bots([term.contest.hero])
    return bool(hero.searches or set(hero.policies) - {bot.name for bot in hero.definition.trained_bots})


def _average_clause(found: TrialFinding, region: ClaimedRegion) -> str:
    part, name = found.part, subject(found.part)
    if len(part.terms) > 1:
        name += f", less the same with {part.versus or 'the placebo'},"
    stated, claimed = f"{name} is {quoted(found)} {unit(part)}".rstrip(), needed(part, region)
    if _misses_the_aim(part.terms[0]):
        stated += ' (in its own score, which it does not play for: see `measure = "gain"`)'
    if found.hero_too_weak:
        return f"{stated}, and a hero that does worse shows nothing about whether an edge exists"
    if found.verdict == UNDECIDED:
        return f"{stated}; the claim needs it {claimed}, and {_doubt(found)}"
    stated += ", presuming that no value lies far beyond those seen" * found.limits_presumed
    if found.verdict == REFUTED:
        return f"{stated}, but the claim needs it {claimed}"
    return f"{stated}, and the claim needs it {claimed}" + ", which is no proof for better bots" * region.denies_edge


def _clause(found: TrialFinding) -> str:
    part = found.part
    if found.counterexample is None and found.nulls:
        games = text.games(found.nulls, part.setup.row_unit)
        return f"an expression gave no value in {games}, so leave out nulls and divisions by zero with `where`"
    if found.counterexample is None and not found.rows:
        return f"there is nothing to judge, since `where` kept no {part.setup.row_unit}"
    return _rule_clause(found) if part.region is None else _average_clause(found, part.region)


def _disagreement(statement: Consensus) -> str:
    def bot(part: ClaimPart) -> str:
        return f"{part.challenger} (which beats {LEARNED})" if part.challenger else label(part.bot or LEARNED)

    clauses = [
        f"{verdict} with {text.listing(bots)}"
        for verdict in WORST_FIRST
        if (bots := [bot(found.part) for found in statement.trials if found.verdict == verdict])
    ]
    return f"it depends on who plays, since it is {', and '.join(clauses)}"


def explanation(statement: Consensus) -> str:
    """Returns the clause that follows the verdict. It says which part it is about."""
    which, found = f"for the part {statement.name}, " if statement.name else "", statement.quoted
    if statement.bots_disagree:
        return which + _disagreement(statement)
    clause = f"{_setting(found.part)}, {_clause(found)}"
    if found.part.challenger:
        first = statement.findings[0].verdict
        return f"{which}it is {first} with {LEARNED}, but undecided with the stronger {found.part.challenger}: {clause}"
    return which + clause


def sentence(statement: Consensus) -> str:
    plan = statement.quoted.plan
    verdict = f"Aside, {statement.verdict}" if plan.part.aside else statement.verdict.capitalize()
    return f"{hedged(verdict, plan.claim)}: {explanation(statement)}."
