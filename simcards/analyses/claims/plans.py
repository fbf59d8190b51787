"""What to sample for each part of a claim. Planning ends before the first trial starts, so a refusal comes at once."""

from dataclasses import dataclass, field, replace
from functools import reduce
from operator import add

from simcards.analyses.claims.quantities import Difference, Gain, Quantity, RowValue, Spread, quantity_of
from simcards.analyses.claims.reach import check_reach
from simcards.analyses.claims.statements import Claim, Part, naming
from simcards.analyses.counts import FRESH
from simcards.analyses.duel.contests import DUEL_CHUNK, HARM
from simcards.catalog.setup import Setup
from simcards.engine.job import WHOLE_WIN
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import ALPHA, Estimate
from simcards.support.errors import InputError

SCALE_GAMES = range(FRESH + FRESH // 2, FRESH + FRESH // 2 + 200_000)


@dataclass(frozen=True)
class Plan:
    claim: Claim
    part: Part
    terms: tuple[RowValue | Gain, ...]
    weights: tuple[float, ...]  # one for each term: 1, or 1 over a standard deviation

    @property
    def id(self) -> str:
        return self.claim.id_of(self.part.name)

    @property
    def alpha(self) -> float:
        """The chance of a wrong verdict that it may take. The parts that count share the claim's, and the bots of an
        aside share another."""
        if self.part.aside:
            return ALPHA / sum(part.statement == self.part.statement for part in self.claim.parts)
        return ALPHA / sum(not part.aside for part in self.claim.parts)

    @property
    def quantities(self) -> tuple[Quantity, ...]:
        """What to sample. Two terms that can be subtracted game by game are one."""
        part = self.part
        apart = part.absolute or part.in_deviations or any(term.where for term in part.terms)
        return self.terms if apart or len(self.terms) == 1 else (Difference(*self.terms),)

    @property
    def measures_own_gain(self) -> bool:
        """Whether a figure below zero says that the hero does worse."""
        term, *others = self.terms
        return isinstance(term, Gain) and term.gain != HARM and not others

    def combined(self, intervals: list[Estimate]) -> Estimate:
        """What the claim is about, from an interval for each of the `quantities`."""
        sizes = [abs(interval) if self.part.absolute else interval for interval in intervals]
        return reduce(Estimate.less, (size * weight for size, weight in zip(sizes, self.weights, strict=False)))


@dataclass
class Planner:
    schedule: Schedule
    deviations: dict[Setup, float] = field(default_factory=dict)

    def plans(self, claim: Claim) -> list[Plan]:
        found = []
        for part in claim.parts:
            with naming(claim.id, claim.file):
                terms = tuple(quantity_of(term) for term in part.terms)
                weights = tuple(self._weight(term.setup) if part.in_deviations else 1.0 for term in part.terms)
                plan = Plan(claim, part, terms, weights)
                reach = plan.combined([Estimate(0.0, *quantity.limits) for quantity in plan.quantities])
                check_reach(plan.id, part, (reach.low, reach.high), [term.limits for term in terms])
            found.append(plan)
        return found

    def _weight(self, setup: Setup) -> float:
        at_random = replace(setup.with_bots("random"), seed=0)
        if at_random not in self.deviations:
            chunks = self.schedule.results(Spread((at_random,)), SCALE_GAMES, "scale", DUEL_CHUNK)
            self.deviations[at_random] = reduce(add, chunks).deviation
        if not self.deviations[at_random]:
            raise InputError(f'random players of {setup.game} all get the same result, so scale = "sd" has no unit.')
        return (WHOLE_WIN if setup.in_match else 1) / self.deviations[at_random]
