"""What the trials of a claim showed."""

from dataclasses import dataclass
from typing import Final, Literal

from simcards.experiments.claims.plans import Plan
from simcards.formats.claims.statements import Claim
from simcards.stats.estimates import Estimate

Verdict = Literal["supported", "refuted", "undecided"]
SUPPORTED: Final = "supported"
REFUTED: Final = "refuted"
UNDECIDED: Final = "undecided"
WORST_FIRST: tuple[Verdict, ...] = (REFUTED, UNDECIDED, SUPPORTED)


@dataclass(frozen=True, kw_only=True)
class Finding:
    """For one part. In one about every game, the estimate and the bounds are those of the rate of exceptions."""

    plan: Plan
    verdict: Verdict
    estimate: Estimate  # to quote
    bounds: Estimate  # which the verdict rests on
    count: int  # games played for the verdict
    sample: int  # and for the estimate
    rows: int  # of `count`, those that `where` kept; after an exception, of `sample`
    nulls: int = 0  # games with no value
    counterexample: int | None = None  # a game's number
    hero_is_worse: bool = False
    sequential: bool = False  # it could stop early, so its estimate is from fresh games
    limits_presumed: bool = False  # none were known, so the bounds rest on a guess from the sample


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    findings: tuple[Finding, ...]  # one for each part
    start: int  # the number of the first game

    @property
    def counted(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.plan.part.aside]

    @property
    def deciding(self) -> Finding:
        """The first part with the worst verdict. A claim asserts all its parts, so that is its own."""
        return min(self.counted, key=lambda finding: WORST_FIRST.index(finding.verdict))

    @property
    def verdict(self) -> Verdict:
        return self.deciding.verdict
