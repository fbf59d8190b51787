"""A plan says what to sample for one part of a claim.

All planning ends before the first trial starts, so a biased `where`, or a threshold that no game could reach,
is refused at once.
"""

import logging
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import add

from simcards.analyses.claims.quantities import Difference, Gain, Quantity, RowValue, Spread, quantity_of
from simcards.analyses.claims.statements import Claim, Part, Region, naming
from simcards.analyses.counts import FRESH
from simcards.analyses.duel.contests import DUEL_CHUNK, HARM
from simcards.analyses.duel.selection import Fairness
from simcards.catalog.setup import Setup
from simcards.engine.job import WHOLE_WIN
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import ALPHA, SHARE, Estimate, Limits
from simcards.support.errors import InputError

SCALE_GAMES = range(FRESH + FRESH // 2, FRESH + FRESH // 2 + 200_000)  # that give `scale = "sd"` its unit
PERCENT = 100
LIKELY_PERCENTAGE = 2  # an end of `between` this large is no loose way of writing a share of 1

log = logging.getLogger("simcards")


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
        """This is its chance of a wrong verdict, by Bonferroni's correction.

        The parts that count share the claim's chance, and the bots of an aside share another.
        """
        if self.part.aside:
            return ALPHA / sum(part.statement == self.part.statement for part in self.claim.parts)
        return ALPHA / sum(not part.aside for part in self.claim.parts)

    @property
    def quantities(self) -> tuple[Quantity, ...]:
        """These are what to sample. Two terms that can be subtracted game by game are one."""
        part = self.part
        apart = part.absolute or part.in_deviations or any(term.where for term in part.terms)
        return self.terms if apart or len(self.terms) == 1 else (Difference(*self.terms),)

    @property
    def measures_own_gain(self) -> bool:
        """This tells whether a figure below zero says that the hero does worse."""
        term, *others = self.terms
        return isinstance(term, Gain) and term.name != HARM and not others

    def combined(self, intervals: list[Estimate]) -> Estimate:
        """Gives the figure that the claim is about, from an interval for each of the `quantities`."""
        sizes = [abs(interval) if self.part.absolute else interval for interval in intervals]
        return reduce(Estimate.less, (size * weight for size, weight in zip(sizes, self.weights, strict=False)))


def _written(region: Region, divisor: int = 1) -> str:
    ends = ", ".join(f"{end / divisor:.12g}" for end in region.ends)
    return f"`{region.key} = [{ends}]`" if region.key == "between" else f"`{region.key} = {ends}`"


def _looks_like_percentage(region: Region, reach: Limits, *, is_certain: bool) -> bool:
    """Tells whether the thresholds for a share seem to be meant as per cent."""
    if reach == SHARE and region.low == 1:
        return True
    largest_stray = max((abs(end) for end in region.ends if not reach[0] <= end <= reach[1]), default=0)
    return largest_stray > 1 if is_certain else largest_stray >= LIKELY_PERCENTAGE


def _unit_hint(part: Part, region: Region, *, is_share: bool) -> str:
    if part.in_deviations:
        return 'With scale = "sd" it is in standard deviations, not points.'
    if is_share and 1 <= max(map(abs, region.ends)) <= PERCENT:
        return f"It is a share, not a percentage: if you mean per cent, write {_written(region, PERCENT)}."
    if part.setup.in_match:
        return "It is a mean for one match. Check its sign and its unit."
    return 'It is a mean for one deal. Check its sign and its unit, or for whole matches add unit = "match".'


def _check_reach(plan: Plan, region: Region) -> None:
    """Refuses a claim that could not be true, which nearly always has a threshold in the wrong unit.

    One that could not be false is refused too if it is about a gain, or looks like a percentage. Any other is true as
    it stands, and gets a notice.
    """
    part = plan.part
    possible = plan.combined([Estimate(0.0, *quantity.limits) for quantity in plan.quantities])
    reach = least, most = possible.low, possible.high
    is_share = not part.in_deviations and all(abs(end) <= 1 for term in plan.terms for end in term.limits)
    is_impossible = region.low > most or region.high < least
    is_certain = region.low <= least and most <= region.high
    is_empty_gain = part.is_about_hero and (is_certain or region.low == most)
    extent = f"from {least:g} to {most:g}".replace("inf", "infinity")
    problem = f"{_written(region)} is out of reach, since the figure can only be {extent}."
    if is_impossible or is_empty_gain or (is_share and _looks_like_percentage(region, reach, is_certain=is_certain)):
        raise InputError(f"{problem} {_unit_hint(part, region, is_share=is_share)}")
    if is_certain and not any(end in reach for end in region.ends):
        log.warning("Claim %r cannot fail: %s", plan.id, problem)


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
                if part.region:
                    _check_reach(plan, part.region)
                for term in terms:
                    if isinstance(term, Gain) and term.where:
                        Fairness(term.contest, (term.where,)).probe(self.schedule)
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
