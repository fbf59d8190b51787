"""These types hold what the trials of a claim showed, and combine the verdicts of its parts."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Final, Literal

from simcards.analyses.claims.plans import Plan
from simcards.analyses.claims.statements import Claim, Part, Region
from simcards.stats.estimates import NOTHING, Estimate

Verdict = Literal["supported", "refuted", "undecided"]
SUPPORTED: Final = "supported"
REFUTED: Final = "refuted"
UNDECIDED: Final = "undecided"
WORST_FIRST: tuple[Verdict, ...] = (REFUTED, UNDECIDED, SUPPORTED)
ROUNDING_STEPS = 4  # a bound must clear a threshold by this many floats


def verdict_on(bounds: Estimate, region: Region) -> Verdict:
    low = bounds.low - ROUNDING_STEPS * math.ulp(bounds.low)
    high = bounds.high + ROUNDING_STEPS * math.ulp(bounds.high)
    clears_low = region.low == -math.inf or region.low < low
    clears_high = region.high == math.inf or high < region.high
    if clears_low and clears_high:
        return SUPPORTED
    return REFUTED if high < region.low or low > region.high else UNDECIDED


def reaching(estimate: Estimate, *values: float) -> Estimate:
    """Widens an interval to hold these values."""
    return Estimate(estimate.mean, min(estimate.low, *values), max(estimate.high, *values))


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A finding is about one part. For a rule about every game, its intervals are those of the rate of exceptions."""

    plan: Plan
    verdict: Verdict
    estimate: Estimate  # which stopping early cannot have inflated
    bounds: Estimate  # which the verdict rests on
    count: int  # games played for the verdict
    sample: int  # and for the estimate
    rows: int  # of `count`, those that `where` kept; after an exception, of `sample`
    nulls: int = 0  # games with no value
    counterexample: int | None = None  # a game's number
    hero_too_weak: bool = False  # it does worse than the bot it replaces, so it cannot show that no edge exists
    unconfirmed: bool = False  # the bounds gave a verdict, but the mean of the fresh games was against it
    sequential: bool = False  # it could stop early, so its estimate is from fresh games
    limits_presumed: bool = False  # none were known, so the bounds rest on a guess from the sample

    @property
    def part(self) -> Part:
        return self.plan.part

    @property
    def figure(self) -> Estimate:
        """The figure bears the verdict out: it is the estimate where that does so, and otherwise the bounds."""
        region, estimate, bounds = self.part.region, self.estimate, self.bounds
        if region is None and self.counterexample is not None:
            return estimate if estimate.mean > 0 else NOTHING
        if self.nulls or not self.rows:
            return NOTHING
        if region is None:
            return estimate
        if self.hero_too_weak:
            return estimate if estimate.high < 0 else bounds
        if self.verdict != UNDECIDED:
            return estimate if verdict_on(estimate, region) == self.verdict else bounds
        doubt = reaching(estimate, bounds.low, bounds.high) if self.unconfirmed else bounds
        return reaching(doubt, min(region.ends, key=lambda end: max(doubt.low - end, end - doubt.high)))


@dataclass(frozen=True)
class Consensus:
    """This holds the findings on one statement: one for each bot of its `across`, or else just one."""

    findings: tuple[Finding, ...]

    @property
    def name(self) -> str:
        return self.findings[0].part.statement

    @property
    def bots_disagree(self) -> bool:
        return {SUPPORTED, REFUTED} <= {found.verdict for found in self.findings}

    @property
    def verdict(self) -> Verdict:
        verdicts = {found.verdict for found in self.findings}
        return verdicts.pop() if len(verdicts) == 1 else UNDECIDED

    @property
    def quoted(self) -> Finding:
        """This is the first finding that has the statement's verdict, or else the first."""
        return min(self.findings, key=lambda found: found.verdict != self.verdict)

    @property
    def figure(self) -> Estimate:
        """This is the figure of the quoted finding. Where the bots disagree, its interval takes in all of theirs."""
        if not self.bots_disagree:
            return self.quoted.figure
        figures = [found.figure for found in self.findings if not math.isnan(found.figure.mean)]
        return reaching(figures[0], *(end for figure in figures for end in (figure.low, figure.high)))


def deciding(statements: list[Consensus]) -> Consensus:
    """Gives the first statement with the worst verdict, which a claim takes as its own since it asserts them all.

    Among undecided ones, bots that disagree tell more than a spent budget.
    """
    return min(
        statements, key=lambda one: (one.quoted.part.aside, WORST_FIRST.index(one.verdict), not one.bots_disagree)
    )


def by_statement(findings: Iterable[Finding]) -> list[Consensus]:
    return [Consensus(tuple(alike)) for _, alike in groupby(findings, lambda found: found.part.statement)]


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    findings: tuple[Finding, ...]  # one for each part
    start: int  # the number of the first game

    @property
    def deciding(self) -> Consensus:
        return deciding(by_statement(self.findings))

    @property
    def verdict(self) -> Verdict:
        return self.deciding.verdict
