"""A verdict in a person's words: the answer, one figure, and what it rests on. It says no more than the numbers do."""

import math
from collections import Counter
from dataclasses import dataclass, replace

from simcards.analyses.claims import figures, phrases
from simcards.analyses.claims.findings import REFUTED, SUPPORTED, UNDECIDED, WORST_FIRST, Finding, Hearing, Judgement
from simcards.analyses.claims.quantities import Gain
from simcards.analyses.claims.statements import Claim, Region
from simcards.analyses.claims.trial import FEWEST_ROWS
from simcards.analyses.duel.contests_output import NEVER_DIFFERED
from simcards.catalog import specs
from simcards.present import text
from simcards.stats.estimates import Estimate

_RARITY_DIGITS = 2


@dataclass(frozen=True)
class Account:
    """What is said of a verdict. The answer is a clause, and the others are whole sentences, or empty."""

    answer: str  # for an undecided claim, the reason
    figure: str
    basis: str


def hedged(verdict: str, claim: Claim) -> str:
    return f"{verdict} by this measure" if claim.opinion else verdict


def sentences(hearing: Hearing) -> list[str]:
    """The answer, the figure if there is one, and what they rest on."""
    plan, told = hearing.quoted.plan, account(hearing)
    verdict = hedged(f"Aside, {hearing.verdict}" if plan.part.aside else hearing.verdict.capitalize(), plan.claim)
    return list(filter(None, (f"{verdict}: {told.answer}.", told.figure, told.basis)))


def reason(hearing: Hearing) -> str | None:
    """Why there is no verdict, if there is none."""
    return account(hearing).answer if hearing.verdict == UNDECIDED else None


def tally(judgement: Judgement) -> str:
    """Empty if one statement is all that counts."""
    counts = Counter(hearing.verdict for hearing in judgement.counted)
    if counts.total() == 1:
        return ""
    verdicts = text.listing([f"{counts[verdict]} {verdict}" for verdict in WORST_FIRST if counts[verdict]])
    return f"Of {counts.total()} statements: {verdicts}."


def account(hearing: Hearing) -> Account:
    if hearing.bots_disagree:
        return _disagreement(hearing)
    quoted = hearing.quoted
    told, others = _account_of(quoted), [found for found in hearing.findings if found is not quoted]
    if not others:
        return told
    if hearing.verdict == UNDECIDED:
        told = replace(told, answer=f"{phrases.with_bots([quoted], hearing.findings)}, {told.answer}")
    also = "also " * all(found.verdict == quoted.verdict for found in others)
    return replace(told, basis=_joined(told.basis, f"It is {also}{_verdicts_by_bot(others, hearing)}."))


def _joined(*words: str) -> str:
    return " ".join(filter(None, words))


def _account_of(found: Finding) -> Account:
    part = found.part
    if found.counterexample is not None:
        return _exception(found)
    if found.nulls:
        games = text.games(found.nulls, part.setup.unit)
        return Account(
            f"an expression gave no value (null, or a division by zero) in {games}, which is never support",
            "",
            _joined("Leave such games out with `where`, as in `x > 0 AND 1 / x < 2`.", phrases.whose_game(found.plan)),
        )
    if not found.rows:
        games, wanted = text.games(found.count, part.setup.unit), " or else none met ".join(phrases.filters(part))
        answer = f"none of {games} met {wanted}, so there is nothing to judge"
        return Account(answer, "", phrases.whose_game(found.plan))
    return _no_exception(found) if part.region is None else _average(found, part.region)


# Several bots


def _verdicts_by_bot(findings: list[Finding], hearing: Hearing) -> str:
    """Like "refuted with heuristic and learned, and supported with random"."""
    clauses = [
        f"{verdict} {phrases.with_bots(alike, hearing.findings)}"
        for verdict in WORST_FIRST
        if (alike := [found for found in findings if found.verdict == verdict])
    ]
    return ", and ".join(clauses)


def _each(counts: list[str], unit: str = "") -> str:
    """Like "200 and 500 deals", or "200 deals each"."""
    return _joined(counts[0], unit, "each") if len(set(counts)) == 1 else _joined(text.listing(counts), unit)


def _disagreement(hearing: Hearing) -> Account:
    findings, part = list(hearing.findings), hearing.quoted.part
    answer = f"the bots disagree, so it depends on who plays. It is {_verdicts_by_bot(findings, hearing)}"
    if part.region is None:
        broken = next(found for found in findings if found.verdict == REFUTED)
        return replace(_exception(broken), answer=answer)
    measured = [found for found in findings if not math.isnan(found.figure.mean)]
    each = [f"{figures.quoted(found.figure, part)} {phrases.with_bots([found], findings)}" for found in measured]
    figure = (
        f"The figure is {phrases.scale(measured)}: {text.listing(each)}. The claim needs it {figures.needed(part)}."
    )
    counts = _each([f"{found.count:,}" for found in measured], part.setup.units)
    basis = f"Those verdicts rest on {counts} of {phrases.game(part)}"
    if conditions := phrases.filters(part):
        basis += f", of which {_each([f'{found.rows:,}' for found in measured])} met {' or '.join(conditions)}"
    fresh = [found.sample if found.sequential and found.figure == found.estimate else 0 for found in measured]
    if any(fresh):
        samples = [f"{size:,} fresh ones" if size else "the same" for size in fresh]
        basis += f"; the figures are from {text.listing(samples if len(set(fresh)) > 1 else samples[:1])}"
    basis += "."
    return Account(answer, figure, _joined(basis, phrases.whose_game(*(found.plan for found in measured))))


# A rule about every game


def _rule(found: Finding) -> str:
    return f"the rule that {found.part.what or phrases.expression(found.plan.terms[0])}"


def _where(found: Finding) -> str:
    return "".join(f" where {condition}" for condition in phrases.filters(found.part))


def _exception(found: Finding) -> Account:
    setup = found.part.setup
    answer = f"{setup.unit} {found.counterexample} is an exception to {_rule(found)}"
    if not found.rows:
        return Account(answer, "", f"That is in {phrases.setting(found.plan)}.")
    fresh = f"{found.rows:,} fresh {setup.units if found.rows > 1 else setup.unit}"
    if math.isnan(found.figure.mean):
        return Account(answer, "", f"That is in {phrases.setting(found.plan)}. There was no other in {fresh}.")
    return Account(
        answer,
        f"So are {figures.quoted(found.figure, found.part)} of all {setup.units}{_where(found)}.",
        f"That rests on {fresh} of {phrases.setting(found.plan)}.",
    )


def _no_exception(found: Finding) -> Account:
    one_in = int(1 / found.bounds.high)
    one_in -= one_in % 10 ** max(len(str(one_in)) - _RARITY_DIGITS, 0)  # rounded towards the weaker statement
    rare = f"Exceptions, if any, are rarer than 1 in {one_in:,} in such play"
    rarity = rare if one_in > 1 else "The games are too few to show that exceptions are rare"
    games = text.games(found.rows, found.part.setup.unit)
    return Account(
        f"no exception was found to {_rule(found)}",
        f"{rarity}; this is no proof.",
        f"That rests on {games}{_where(found)} of {phrases.setting(found.plan)}.",
    )


# An average


def _average(found: Finding, region: Region) -> Account:
    part, plan = found.part, found.plan
    figure = _joined(f"{phrases.figure_name(plan)} is {figures.quoted(found.figure, part)}", phrases.unit(part))
    if way := phrases.which_way(plan, found.figure.mean):
        figure += f", where {way}"
    if not (found.hero_too_weak or found.swayed):
        figure += f"; the claim needs it {figures.needed(part)}"
    answer = _why_undecided(found) if found.verdict == UNDECIDED else _answer(found, region)
    return Account(answer, f"{figure}.", _joined(_basis(found), phrases.whose_game(plan), _caveat(found, region)))


def _answer(found: Finding, region: Region) -> str:
    figure, comparison = found.figure, phrases.comparison(found.plan)
    if comparison is None:
        subject = phrases.subject(found.plan)
        if found.verdict == SUPPORTED and len(region.ends) == 2:
            return f"{subject} is in the claimed range"
        if found.verdict == SUPPORTED:
            return f"{subject} is {'high' if math.isfinite(region.low) else 'low'} enough"
        return f"{subject} is too {'low' if figure.high < region.low else 'high'}"
    if figure.low > 0:
        answer = comparison.up + _how_far(figure, region.low, region.high)
    elif figure.high < 0:
        answer = comparison.down + _how_far(figure * -1, -region.high, -region.low)
    else:
        answer = comparison.level + ", and any gap is too small to count" * (found.verdict == REFUTED)
    if found.verdict == SUPPORTED and region.denies_edge:
        return f"these bots could not find an edge that counts, which is no proof that none exists. Here {answer}"
    return answer


def _how_far(gap: Estimate, least: float, most: float) -> str:
    """For a gap that is above zero, and is claimed to be between `least` and `most`."""
    if gap.high < least:
        return ", but by less than the claim set as the least that counts"
    if gap.low > most:
        return ", by more than the claim allows" if most > 0 else ", which is the opposite of the claim"
    if least >= 0:
        return ", by as much as claimed"
    return ", but by no more than the claim allows" if math.isfinite(most) else ""


def _why_undecided(found: Finding) -> str:
    unit, comparison = found.part.setup.unit, phrases.comparison(found.plan)
    subject = "the difference in " * (len(found.part.terms) > 1) + phrases.subject(found.plan)
    if found.swayed:
        return (
            "`where` depends on how the hero plays, so it picks games in which the field's bot had good or bad luck, "
            "and the figure is biased. Ask about the cards, as `held` does"
        )
    if found.hero_too_weak:
        worse = comparison.down if comparison else f"{subject} is below zero"
        return f"{worse}, so this shows nothing about whether an edge exists"
    if found.unconfirmed:
        return f"the first games gave a verdict on {subject}, but fresh ones did not bear it out"
    if math.isfinite(found.bounds.high - found.bounds.low):
        return f"the budget of {text.games(found.count, unit)} is too small to judge {subject}"
    if found.rows < FEWEST_ROWS:
        return f"without a `range`, a verdict on {subject} needs {text.games(FEWEST_ROWS, unit)}"
    return f"these games give no hint of how large a rare value could make {subject}. A `range` would help"


def _basis(found: Finding) -> str:
    part = found.part
    basis = f"That rests on {text.games(found.count, part.setup.unit)} of {phrases.setting(found.plan)}"
    if conditions := phrases.filters(part):
        basis += f", of which {found.rows:,} met {' or '.join(conditions)}"
    if found.limits_presumed:
        return f"{basis}, presuming that no value lies far beyond those seen; a `range` would make sure."
    if found.sequential and found.figure == found.estimate:
        return f"{basis}; the figure is from {found.sample:,} fresh ones."
    if found.sequential and found.verdict != UNDECIDED:
        return f"{basis}. So does the figure, and stopping at a verdict may have overstated it."
    return f"{basis}."


def _caveat(found: Finding, region: Region) -> str:
    """What a reader might wrongly conclude, or not know."""
    part, term = found.part, found.plan.terms[0]
    if found.never_differed:
        return NEVER_DIFFERED
    if part.placebo:
        return "A placebo rules out as many moves as the habit does, but random ones."
    if not isinstance(term, Gain) or not found.plan.measures_own_gain or not found.figure.high < 0:
        return ""
    definition = part.setup.definition
    if specs.placebo_of(definition, term.contest.hero) and not term.contest.baseline.endswith("+placebo"):
        return "Any restriction can cost that much; `placebo = true` compares a habit with one of its own shape."
    if found.verdict == REFUTED and region.low >= 0:
        return "It says nothing of what better bots could do."
    return ""
