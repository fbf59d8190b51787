"""A trial plays the games for one part of a claim, until it is decided or its budget is spent.

With declared limits it is a sequential test, on the empirical Bernstein confidence sequence of Howard, Ramdas,
McAuliffe and Sekhon (2021). Without them it is a test of fixed size.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

from simcards.analyses.claims.findings import (
    REFUTED,
    SUPPORTED,
    UNDECIDED,
    Finding,
    Judgement,
    Verdict,
    reaching,
    verdict_on,
)
from simcards.analyses.claims.plans import Plan, Planner
from simcards.analyses.claims.quantities import Gain, PlayDiffers, Quantity, RowValue, Sample
from simcards.analyses.claims.statements import Claim, Region, naming
from simcards.analyses.counts import FRESH, usual_count
from simcards.analyses.duel.contests import DUEL_CHUNK
from simcards.scheduler.chunks import split
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import ALPHA, NOTHING, UNLIMITED, Estimate, Limits, are_finite, proportion
from simcards.stats.sequential import ConfidenceSequence, filled_in, hold_for, looks, single_look, tells_nothing
from simcards.support.errors import InputError

BUDGET_IN_SAMPLES = 10  # the usual budget, as a multiple of the usual sample
FEWEST_ROWS = 100  # for presuming limits from a sample
LONGEST_BATCH = 1 << 20  # games played before the next look for an exception
LOGGED_CHUNK = 1 << 10  # games whose moves one thread holds at a time


def judge(
    claims: Sequence[Claim], schedule: Schedule, start: int, budgets: Mapping[str, int | None]
) -> list[Judgement]:
    """`budgets` overrides the claims' own, for deals and for matches."""
    planner = Planner(schedule)
    planned = [planner.plans(claim) for claim in claims]
    judgements = []
    for claim, plans in zip(claims, planned, strict=True):
        findings = tuple(Trial(plan, schedule, start, budgets[plan.part.setup.unit]).run() for plan in plans)
        judgements.append(Judgement(claim, findings, start))
    return judgements


@dataclass(frozen=True)
class Trial:
    plan: Plan
    schedule: Schedule
    start: int
    budget: int | None

    def run(self) -> Finding:
        region = self.plan.part.region
        with naming(self.plan.id, self.plan.claim.file):
            if region is None:
                return self._every_game()
            declared = [quantity.declared for quantity in self.plan.quantities if quantity.declared]
            if len(declared) == len(self.plan.quantities):
                return self._until_decided(region, declared)
            return self._whole_budget(region)

    def _games(self) -> tuple[range, range]:
        """Gives the games for the verdict, and the fresh ones for the estimate."""
        part = self.plan.part
        usual = usual_count(setup for term in self.plan.terms for setup in term.setups)
        budget = self.budget or part.budget or BUDGET_IN_SAMPLES * usual
        sample = min(part.sample or usual, budget)
        return range(self.start, self.start + budget), range(self.start + FRESH, self.start + FRESH + sample)

    def _draw(self, quantity: Quantity, games: range) -> Sample:
        return reduce(add, self.schedule.results(quantity, games, self.plan.id, DUEL_CHUNK))

    def _refuse_identical_play(self, figure: Estimate, *played: range) -> None:
        """A bot, habit or option that never made a difference was never tested, so a figure of 0 is no evidence."""
        terms, unit = self.plan.terms, self.plan.part.setup.unit
        if figure.mean != 0:
            return

        def differ(*sides: RowValue | Gain) -> bool:
            task = PlayDiffers(sides)
            return any(any(self.schedule.results(task, games, self.plan.id, LOGGED_CHUNK)) for games in played)

        if self.plan.part.is_about_hero and not any(map(differ, terms)):
            sides = "the hero and the bot that it replaces"
        elif len(terms) == 2 and terms[0].name == terms[1].name and not differ(*terms):
            sides = "its two set-ups"
        else:
            return
        raise InputError(
            f"{sides} played exactly alike in every {unit} that was measured, so there is nothing to judge. Check "
            "that what sets them apart can apply with these rules, or play more games if it is rare."
        )

    def _every_game(self) -> Finding:
        (games, fresh), seen = self._games(), Sample()
        for look in looks(games):
            for batch in split(look, LONGEST_BATCH):
                seen += self._draw(self.plan.terms[0], batch)
                if seen.first_zero is not None:
                    return self._exception(seen.first_zero, seen.nulls, fresh)
        rows = seen.moments.count
        # With no exception, this is the one-sided bound of Clopper and Pearson.
        rate = Estimate(0.0, 0.0, -math.expm1(math.log(self.plan.alpha) / rows)) if rows else NOTHING
        return Finding(
            plan=self.plan,
            verdict=SUPPORTED if rows and not seen.nulls else UNDECIDED,
            estimate=rate,
            bounds=rate,
            count=len(games),
            sample=len(games),
            rows=rows,
            nulls=seen.nulls,
        )

    def _exception(self, game: int, nulls: int, fresh: range) -> Finding:
        truths = self._draw(self.plan.terms[0], fresh).moments
        return Finding(
            plan=self.plan,
            verdict=REFUTED,
            estimate=proportion(truths.count - int(truths.total), truths.count),
            bounds=NOTHING,
            count=game - self.start + 1,
            sample=len(fresh),
            rows=truths.count,
            nulls=nulls,
            counterexample=game,
            sequential=True,
        )

    def _until_decided(self, region: Region, declared: list[Limits]) -> Finding:
        plan, (games, fresh) = self.plan, self._games()
        sequences = [ConfidenceSequence(*limits, plan.alpha / len(declared)) for limits in declared]
        count, nulls = 0, 0
        for batch in looks(games):
            for quantity, sequence in zip(plan.quantities, sequences, strict=True):
                sample = self._draw(quantity, batch)
                sequence.add(sample.moments)
                nulls += sample.nulls
            count += len(batch)
            bounds = plan.combined([sequence.bounds for sequence in sequences])
            bounds = reaching(bounds, bounds.mean)  # the earlier looks may have left out the latest mean
            verdict = verdict_on(bounds, region)
            if nulls or verdict != UNDECIDED:
                break
        if verdict != UNDECIDED and count > len(fresh):  # fewer games could not be expected to confirm it
            fresh = range(fresh.start, fresh.start + count)
        samples = [self._draw(quantity, fresh) for quantity in plan.quantities]
        nulls += sum(sample.nulls for sample in samples)
        estimate = self._estimate(samples, [quantity.limits for quantity in plan.quantities])
        rows = min(sequence.seen.count for sequence in sequences)
        too_weak = region.denies_edge and plan.measures_own_gain and min(bounds.high, estimate.high) < 0
        self._refuse_identical_play(bounds, games[:count], fresh)
        unconfirmed = verdict != UNDECIDED and _is_against(estimate.mean, verdict, region)
        return Finding(
            plan=plan,
            verdict=UNDECIDED if nulls or not rows or too_weak or unconfirmed else verdict,
            estimate=estimate,
            bounds=bounds,
            count=count,
            sample=len(fresh),
            rows=rows,
            nulls=nulls,
            hero_too_weak=too_weak,
            unconfirmed=unconfirmed,
            sequential=True,
        )

    def _whole_budget(self, region: Region) -> Finding:
        plan, (games, _) = self.plan, self._games()
        samples = [self._draw(quantity, games) for quantity in plan.quantities]
        pairs = list(zip(plan.quantities, samples, strict=True))
        limits = [_limits_to_trust(quantity, sample) for quantity, sample in pairs]
        alpha = plan.alpha / len(samples)
        bounds = plan.combined(
            [single_look(sample.moments, ends, alpha) for sample, ends in zip(samples, limits, strict=True)]
        )
        rows, nulls = min(sample.moments.count for sample in samples), sum(sample.nulls for sample in samples)
        self._refuse_identical_play(bounds, games)
        return Finding(
            plan=plan,
            verdict=UNDECIDED if nulls or not rows else verdict_on(bounds, region),
            estimate=self._estimate(samples, limits),
            bounds=bounds,
            count=len(games),
            sample=len(games),
            rows=rows,
            nulls=nulls,
            limits_presumed=not all(_has_limits(quantity, sample) for quantity, sample in pairs),
        )

    def _estimate(self, samples: list[Sample], limits: list[Limits]) -> Estimate:
        limited = [replace(sample.moments, limits=ends) for sample, ends in zip(samples, limits, strict=True)]
        return self.plan.combined([moments.estimate(ALPHA / len(limited)) for moments in limited])


def _is_against(mean: float, verdict: Verdict, region: Region) -> bool:
    """`where` may have kept none of the fresh games, which is no evidence either way."""
    return not math.isnan(mean) and verdict_on(Estimate(mean, mean, mean), region) != verdict


def _has_limits(quantity: Quantity, sample: Sample) -> bool:
    return are_finite(quantity.limits) and hold_for(quantity.limits, sample.moments)


def _limits_to_trust(quantity: Quantity, sample: Sample) -> Limits:
    """Gives the limits that are known, or else a guess, if the sample is large enough for one."""
    if _has_limits(quantity, sample):
        return quantity.limits
    if sample.moments.count < FEWEST_ROWS:
        return quantity.limits if hold_for(quantity.limits, sample.moments) else UNLIMITED
    limits = quantity.presumed_limits(sample.columns)
    if any(map(tells_nothing, sample.columns.values())):
        return limits  # the other columns' variety must not hide that this one may hold a rare prize
    return filled_in(limits, sample.moments)
