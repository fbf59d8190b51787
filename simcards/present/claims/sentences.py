"""A verdict as a sentence that a player understands, and that says no more than the numbers do."""

import math

from simcards.experiments.claims.findings import REFUTED, SUPPORTED, Finding
from simcards.experiments.claims.quantities import Gain
from simcards.experiments.claims.trial import FEWEST_ROWS
from simcards.formats.claims.statements import Claim, OfRow, Part, Region
from simcards.present import text
from simcards.present.contests import line_up
from simcards.present.seating import has_partners
from simcards.run.specs import label
from simcards.stats.estimates import Estimate

_GAINS = {"edge": "the gain of", "lead": "the lead of", "harm": "what each other player loses by"}
_GAINS_OF_A_SIDE = _GAINS | {"harm": "what each rival loses by"}
_RARITY_DIGITS = 2


def sentence(found: Finding) -> str:
    plan = found.plan
    verdict = f"Aside, {found.verdict}" if plan.part.aside else found.verdict.capitalize()
    return f"{hedged(verdict, plan.claim)}: {_reason(found)}"


def hedged(verdict: str, claim: Claim) -> str:
    return f"{verdict} by this measure" if claim.opinion else verdict


def unit_of(part: Part) -> str:
    """Empty for an expression, whose unit only its writer knows."""
    if part.region is None:
        return "share of games that break it"
    if part.in_deviations:
        return "standard deviations"
    if not part.is_about_hero:
        return ""
    return "in match win share" if part.setup.in_match else "points a deal"


def _reason(found: Finding) -> str:
    part = found.plan.part
    if found.counterexample is not None:
        return _exception(found)
    if found.nulls:
        return (
            f"an expression gave no value (null, or a division by zero) in {text.games(found.nulls, part.setup.unit)}, "
            "which is never support. Leave such games out with `where`, as in `x > 0 AND 1 / x < 2`."
        )
    if not found.rows:
        filters = dict.fromkeys(f"`{term.where.text}`" for term in part.terms if term.where)
        wanted = " or else none met ".join(filters)
        return f"none of {text.games(found.count, part.setup.unit)} met {wanted}, so there is nothing to judge."
    return _no_exception(found) if part.region is None else _average(found, part.region)


# The set-up


def _game(part: Part) -> str:
    setup = part.setup
    details = ", ".join(filter(None, (f"{setup.players} players", text.settings(setup.changed_rules))))
    return f"{setup.title} ({details})"


def _game_and_bots(part: Part) -> str:
    bots = part.setup.bots
    if len(set(bots)) == 1:
        return f"{_game(part)} with {label(bots[0])} players"
    return f"{_game(part)} with seats played by {', '.join(map(label, bots))}"


def _where(part: Part) -> str:
    where = part.terms[0].where
    return f" where `{where.text}`" if where else ""


def _expression(part: Part) -> str:
    term = part.terms[0]
    assert isinstance(term, OfRow)
    return f"`{term.expression.text}`"


# A rule about every game


def _exception(found: Finding) -> str:
    part = found.plan.part
    game, rule = f"{part.setup.unit} {found.counterexample}", part.what or _expression(part)
    exception = f"in {_game_and_bots(part)}, {game} is an exception to the rule that {rule}."
    if not found.rows:
        return exception
    return f"{exception} So are {text.quoted(found.estimate, percent=True)} of {found.rows:,} fresh ones{_where(part)}."


def _no_exception(found: Finding) -> str:
    part = found.plan.part
    seen = f"{text.games(found.rows, part.setup.unit)}{_where(part)} of {_game_and_bots(part)}"
    held = f"{part.what or _expression(part)}, in all {seen}."
    one_in = int(1 / found.bounds.high)
    if one_in < 2:
        return f"{held} That is too few to show that exceptions are rare; this is no proof."
    one_in -= one_in % 10 ** max(len(str(one_in)) - _RARITY_DIGITS, 0)  # rounded towards the weaker statement
    return f"{held} Exceptions, if any, are rarer than 1 in {one_in:,} in such play; this is no proof."


# An average


def _subject(found: Finding) -> str:
    part, term = found.plan.part, found.plan.terms[0]
    if isinstance(term, Gain):
        gains = _GAINS_OF_A_SIDE if has_partners(part.setup.sides) else _GAINS
        subject = f"in {_game(part)}{_where(part)}, {part.what or gains[term.gain]} {line_up(term.contest)}"
    else:
        subject = f"in {_game_and_bots(part)}{_where(part)}, {part.what or 'the mean of ' + _expression(part)}"
    if part.absolute:
        subject += ", in size"
    return f"{subject}, less the same with {part.versus}," if part.versus else subject


def _has_estimate(found: Finding) -> bool:
    """`where` may have kept none of the fresh games."""
    return not math.isnan(found.estimate.mean)


def _effect(found: Finding) -> str:
    part = found.plan.part
    figure = found.estimate if _has_estimate(found) else found.bounds
    size = text.quoted(figure, signed=part.is_about_hero or bool(part.versus))
    return f"{_subject(found)} is {size} {unit_of(part)}".rstrip()


def _claimed(region: Region) -> str:
    if len(region.ends) == 2:
        return f"between {region.low:.12g} and {region.high:.12g}"
    return f"above {region.low:.12g}" if math.isfinite(region.low) else f"below {region.high:.12g}"


def _basis(found: Finding) -> str:
    judged = f"Judged on {text.games(found.count, found.plan.part.setup.unit)}"
    if found.sequential and _has_estimate(found):
        return f"{judged}; the estimate is from {found.sample:,} fresh ones."
    if found.limits_presumed:
        return f"{judged}, presuming that no value lies far beyond those seen; a `range` would make sure."
    return f"{judged}."


def _average(found: Finding, region: Region) -> str:
    effect, basis = _effect(found), _basis(found)
    if region.denies_edge and found.hero_is_worse:
        return (
            f"{effect}. The hero plays worse than the bot it replaces, so this shows nothing about whether an edge "
            f"exists. {basis}"
        )
    if found.verdict == SUPPORTED and region.denies_edge:
        failure = f"these bots could not find an edge of {region.high:.12g}, which is no proof that none exists"
        return f"{failure}: {effect}. {basis}"
    if found.verdict == SUPPORTED:
        return f"{effect}, which is {_claimed(region)}, as claimed. {basis}"
    if found.verdict == REFUTED:
        if found.hero_is_worse and region.low >= 0:
            basis = f"The hero plays worse, which says nothing of what better bots could do. {basis}"
        return f"{effect}, where the claim needs it {_claimed(region)}. {basis}"
    return _undecided(found, region)


def _span(bounds: Estimate) -> str:
    """Rounded outwards, so that it still holds a threshold that lies just inside."""
    places = text.decimals(bounds)
    low, high = math.floor(bounds.low * 10**places), math.ceil(bounds.high * 10**places)
    return f"{text.number(low / 10**places, places)} to {text.number(high / 10**places, places)}"


def _undecided(found: Finding, region: Region) -> str:
    effect, bounds, unit = _effect(found), found.bounds, found.plan.part.setup.unit
    if not math.isfinite(bounds.high - bounds.low):
        if found.rows < FEWEST_ROWS:
            kept = text.games(found.rows, unit)
            return f"{effect}, but that is from {kept}, and without a `range` a verdict needs {FEWEST_ROWS}."
        return f"{effect}, but these games give no hint of how large a rare value could be. A `range` would help."
    left_open = f"leaves it anywhere from {_span(bounds)}, so it may or may not be {_claimed(region)}"
    advice = (
        " That allows for a rare value far beyond those seen. A `range` would help." if found.limits_presumed else ""
    )
    return f"{effect}. The budget of {text.games(found.count, unit)} {left_open}.{advice}"
