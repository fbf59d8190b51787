"""Tries whole claims. A verdict that rests on `learned` must also hold with any challenger that beats it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from simcards.analyses.audit.trust import affordable_count, audits_behind, challenger_of
from simcards.analyses.claims.plans import Claim, Plan, Planner
from simcards.analyses.claims.trial import UNDECIDED, Judgement, Trial, TrialFinding, by_statement
from simcards.analyses.counts import usual_count
from simcards.analyses.replicates import rests_on_learned, train_policies
from simcards.scheduler.schedule import Schedule

RETRY_SPARE = 2  # times the games that a verdict took, since with no more it would fail to hold by mere luck


@dataclass(frozen=True)
class Judge:
    schedule: Schedule
    start: int
    budgets: Mapping[str, int | None]  # for deals and for matches, in place of the claims' own
    policies: int

    def run(self, claims: Sequence[Claim]) -> list[Judgement]:
        planner = Planner(self.schedule)
        planned = [planner.plans(claim) for claim in claims]
        return list(map(self._judgement, claims, planned))

    def _judgement(self, claim: Claim, plans: list[Plan]) -> Judgement:
        findings: list[TrialFinding] = []
        for statement in by_statement(map(self._tried, plans)):
            findings += statement.findings if statement.verdict == UNDECIDED else map(self._retried, statement.findings)
        return Judgement(claim, tuple(findings), self.start)

    def _trial(self, plan: Plan) -> Trial:
        """A rule about every game is tried with the default policy alone, so that `replay` can show an exception."""
        part = plan.part
        policies = self.policies if part.region and rests_on_learned(*part.setups) else 1
        return Trial(plan, self.schedule, self.start, self.budgets[part.setup.unit], policies)

    def _tried(self, plan: Plan) -> TrialFinding:
        trial, setups = self._trial(plan), plan.part.setups
        train_policies(setups, trial.policies, self.schedule)
        return replace(trial.run(), audits=audits_behind(setups, self.schedule))

    def _retried(self, found: TrialFinding) -> TrialFinding:
        """An exception to a rule is one, whoever played."""
        part, challenger = found.part, challenger_of(found.audits)
        if challenger is None or found.counterexample is not None:
            return found
        again = replace(part, terms=tuple(term.with_challenger(challenger) for term in part.terms))
        if again.setups == part.setups:
            return found
        needed = RETRY_SPARE * found.count if part.region else 0
        games = min(max(needed, usual_count(part.setups)), self._trial(found.plan).most_games)
        plan = replace(found.plan, part=replace(again, challenger=challenger))
        budget = affordable_count(games, part.setups, again.setups)
        return replace(found, retry=Trial(plan, self.schedule, self.start, budget).run())
