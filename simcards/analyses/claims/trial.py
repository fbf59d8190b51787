"""Plays the games for each part of a claim, until it is decided or its budget is spent, and combines the verdicts.

With declared limits a trial is a sequential test, on the empirical Bernstein confidence sequence of Howard, Ramdas,
McAuliffe and Sekhon (2021). Without them, or for the deals of matches, it is a test of fixed size. The luck of
training is tested only once, on a sample of fixed size, since Student's interval does not hold at repeated looks.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce
from itertools import groupby
from operator import add
from typing import Final, Literal

from simcards.analyses.audit.challenge import Audit
from simcards.analyses.claims.plans import RETRY_LOOKS, Claim, ClaimedRegion, ClaimPart, Plan, naming
from simcards.analyses.claims.quantities import PlayDiffers, Quantity, Sample, Term
from simcards.analyses.counts import FRESH, usual_count
from simcards.analyses.duel.contests import DUEL_CHUNK
from simcards.analyses.replicates import shares
from simcards.scheduler.chunks import split
from simcards.scheduler.frames import games_with
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import (
    ALPHA,
    NOTHING,
    SHARE,
    UNLIMITED,
    Estimate,
    Limits,
    are_finite,
    exactly,
    proportion,
    widened,
)
from simcards.stats.replicates import Replicated
from simcards.stats.sequential import (
    ConfidenceSequence,
    guess_missing_limits,
    has_unknown_scale,
    limits_contain,
    looks,
    single_look,
)
from simcards.support.errors import InputError

Verdict = Literal["supported", "refuted", "undecided"]
SUPPORTED: Final = "supported"
REFUTED: Final = "refuted"
UNDECIDED: Final = "undecided"
WORST_FIRST: tuple[Verdict, ...] = (REFUTED, UNDECIDED, SUPPORTED)
ROUNDING_STEPS = 4  # a bound must clear a threshold by this many floats

BUDGET_IN_SAMPLES = 10  # the usual budget, as a multiple of the usual sample
FRESH_FOR_POLICIES = 16  # times the games that decided a trial, or their noise would pass for the luck of training
FEWEST_ROWS = 100  # for presuming limits from a sample
LONGEST_BATCH = 1 << 20  # games played before the next look for an exception
LOGGED_CHUNK = 1 << 10  # games whose moves one thread holds at a time


def verdict_on(bounds: Estimate, region: ClaimedRegion) -> Verdict:
    low = bounds.low - ROUNDING_STEPS * math.ulp(bounds.low)
    high = bounds.high + ROUNDING_STEPS * math.ulp(bounds.high)
    clears_low = region.low == -math.inf or region.low < low
    clears_high = region.high == math.inf or high < region.high
    if clears_low and clears_high:
        return SUPPORTED
    return REFUTED if high < region.low or low > region.high else UNDECIDED


@dataclass(frozen=True, kw_only=True)
class TrialFinding:
    """What the trial of one part found.

    For a rule about every game, the intervals are those of the rate of exceptions.
    """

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
    policies: int = 1  # that shared the games
    policies_differ: bool = False  # the games alone would have given a verdict
    audits: tuple[Audit, ...] = ()  # of `learned`, in each set-up that rests on it
    retry: "TrialFinding | None" = None  # with the challenger that beat `learned`

    @property
    def part(self) -> ClaimPart:
        return self.plan.part

    @property
    def figure(self) -> Estimate:
        """The figure to quote: the estimate if that bears the verdict out, and otherwise the bounds."""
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
        doubt = widened(estimate, bounds.low, bounds.high) if self.unconfirmed else bounds
        nearest_threshold = min(region.ends, key=lambda end: max(doubt.low - end, end - doubt.high))
        return widened(doubt, nearest_threshold)  # an undecided figure must not seem to clear it


@dataclass(frozen=True)
class Consensus:
    """The findings on one statement: one for each bot of its `across`, or else just one."""

    findings: tuple[TrialFinding, ...]

    @property
    def name(self) -> str:
        return self.findings[0].part.statement

    @property
    def trials(self) -> list[TrialFinding]:
        """Each finding, and after it any trial with a challenger, which must agree like any other bot."""
        return [trial for found in self.findings for trial in (found, found.retry) if trial]

    @property
    def audits(self) -> list[Audit]:
        return list({audit.setup: audit for found in self.findings for audit in found.audits}.values())

    @property
    def bots_disagree(self) -> bool:
        return {SUPPORTED, REFUTED} <= {found.verdict for found in self.trials}

    @property
    def verdict(self) -> Verdict:
        verdicts = {found.verdict for found in self.trials}
        return UNDECIDED if len(verdicts) > 1 else verdicts.pop()

    @property
    def quoted(self) -> TrialFinding:
        """The first finding that has the statement's verdict, or else the first."""
        return min(self.trials, key=lambda found: found.verdict != self.verdict)

    @property
    def figure(self) -> Estimate:
        """The figure of the quoted finding. Where the bots disagree, its interval takes in all of theirs."""
        if not self.bots_disagree:
            return self.quoted.figure
        figures = [found.figure for found in self.trials if found.figure.is_known]
        return widened(figures[0], *(end for figure in figures for end in (figure.low, figure.high)))


def by_statement(findings: Iterable[TrialFinding]) -> list[Consensus]:
    return [Consensus(tuple(alike)) for _, alike in groupby(findings, lambda found: found.part.statement)]


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    findings: tuple[TrialFinding, ...]  # one for each part
    start: int  # the number of the first game

    @property
    def deciding(self) -> Consensus:
        """The first statement with the worst verdict, which a claim takes as its own since it asserts them all.

        Among undecided ones, bots that disagree tell more than a spent budget.
        """
        return min(
            by_statement(self.findings),
            key=lambda one: (one.quoted.part.aside, WORST_FIRST.index(one.verdict), not one.bots_disagree),
        )

    @property
    def verdict(self) -> Verdict:
        return self.deciding.verdict


@dataclass(frozen=True)
class Trial:
    plan: Plan
    schedule: Schedule
    start: int
    budget: int | None
    policies: int = 1

    def run(self) -> TrialFinding:
        region = self.plan.part.region
        with naming(self.plan.id, self.plan.claim.file):
            if region is None:
                return self._every_game()
            part, declared = self.plan.part, [one.declared for one in self.plan.quantities if one.declared]
            if len(declared) == len(self.plan.quantities) and not (part.setup.per_deal or part.challenger):
                return self._until_decided(region, declared)
            # A challenger may be slow, and a confidence sequence with its fresh sample takes several times the games.
            games, _ = self._games()
            for share in RETRY_LOOKS if part.challenger else [1]:
                found = self._fixed_size(region, games[: math.ceil(share * len(games))])
                if found.verdict != UNDECIDED:
                    break
            return found

    @property
    def most_games(self) -> int:
        part = self.plan.part
        return self.budget or part.budget or BUDGET_IN_SAMPLES * usual_count(part.setups)

    def _games(self) -> tuple[range, range]:
        """Returns the games for the verdict, and the fresh ones for the estimate."""
        part, budget = self.plan.part, self.most_games
        sample = min(part.sample or usual_count(part.setups), budget)
        return range(self.start, self.start + budget), range(self.start + FRESH, self.start + FRESH + sample)

    def _draw(self, quantity: Quantity, games: range) -> Sample:
        chunks: list[Sample] = []
        for seed, share in shares(games, self.policies).items():
            task = quantity.with_policy(seed)
            most = games_with(DUEL_CHUNK, task.setups[0])
            chunks.append(reduce(add, self.schedule.results(task, share, self.plan.id, most, task.screen.share)))
        return reduce(add, chunks)

    def _refuse_identical_play(self, figure: Estimate, *played: range) -> None:
        """Refuses a comparison whose two sides played exactly alike.

        A bot, habit or option that never made a difference was never tested, so a figure of 0 is no evidence.
        """
        terms, unit = self.plan.part.terms, self.plan.part.setup.unit
        if figure.mean != 0 or self.plan.part.challenger:
            return

        def differ(*sides: Term) -> bool:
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

    def _every_game(self) -> TrialFinding:
        (games, fresh), seen = self._games(), Sample()
        for look in looks(games):
            for batch in split(look, LONGEST_BATCH):
                seen += self._draw(self.plan.part.terms[0], batch)
                if seen.first_counterexample is not None:
                    return self._exception(seen.first_counterexample, seen.nulls, fresh)
        rows = seen.moments.count
        # With no exception, this is the one-sided bound of Clopper and Pearson.
        rate = Estimate(0.0, 0.0, -math.expm1(math.log(self.plan.alpha) / seen.moments.size)) if rows else NOTHING
        return TrialFinding(
            plan=self.plan,
            verdict=SUPPORTED if rows and not seen.nulls else UNDECIDED,
            estimate=rate,
            bounds=rate,
            count=len(games),
            sample=len(games),
            rows=rows,
            nulls=seen.nulls,
        )

    def _exception(self, game: int, nulls: int, fresh: range) -> TrialFinding:
        truths = self._draw(self.plan.part.terms[0], fresh).moments
        rate = proportion(truths.count - int(truths.total), truths.count)
        if truths.clusters:
            rate = exactly(1).less(replace(truths, limits=SHARE).estimate())
        return TrialFinding(
            plan=self.plan,
            verdict=REFUTED,
            estimate=rate,
            bounds=NOTHING,
            count=game - self.start + 1,
            sample=len(fresh),
            rows=truths.count,
            nulls=nulls,
            counterexample=game,
            sequential=True,
        )

    def _until_decided(self, region: ClaimedRegion, declared: list[Limits]) -> TrialFinding:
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
            bounds = widened(bounds, bounds.mean)  # the earlier looks may have left out the latest mean
            verdict = verdict_on(bounds, region)
            if nulls or verdict != UNDECIDED:
                break
        if verdict != UNDECIDED:  # fewer games than it took could not be expected to confirm it
            needed = min(FRESH_FOR_POLICIES * count, len(games)) if self.policies > 1 else count
            fresh = range(fresh.start, fresh.start + max(needed, len(fresh)))
        samples = [self._draw(quantity, fresh) for quantity in plan.quantities]
        self._refuse_identical_play(bounds, games[:count], fresh)
        seen = min(sequence.seen.count for sequence in sequences)
        found = self._finding(region, bounds, samples, [quantity.limits for quantity in plan.quantities], seen, nulls)
        if verdict != UNDECIDED and _is_against(found.estimate.mean, verdict, region):
            found = replace(found, verdict=UNDECIDED, unconfirmed=True)
        return replace(found, count=count, sequential=True)

    def _fixed_size(self, region: ClaimedRegion, games: range) -> TrialFinding:
        plan = self.plan
        samples = [self._draw(quantity, games) for quantity in plan.quantities]
        pairs = list(zip(plan.quantities, samples, strict=True))
        limits = [_limits_to_trust(quantity, sample) for quantity, sample in pairs]
        alpha = plan.alpha / len(samples)
        bounds = plan.combined(
            [single_look(sample.moments, ends, alpha) for sample, ends in zip(samples, limits, strict=True)]
        )
        self._refuse_identical_play(bounds, games)
        found = self._finding(region, bounds, samples, limits, min(sample.moments.count for sample in samples))
        return replace(found, limits_presumed=not all(_has_limits(quantity, sample) for quantity, sample in pairs))

    def _finding(
        self,
        region: ClaimedRegion,
        of_games: Estimate,
        samples: list[Sample],
        limits: list[Limits],
        rows: int,
        nulls: int = 0,
    ) -> TrialFinding:
        """Judges by the bounds that the games give. The `samples` give the estimate, and the luck of training."""
        estimate, bounds = self._estimate(samples, limits, ALPHA), of_games
        if self.policies > 1:
            of_policies = self._estimate(samples, limits, self.plan.alpha)
            bounds = widened(of_games, of_policies.low, of_policies.high)
        nulls += sum(sample.nulls for sample in samples)
        too_weak = region.denies_edge and self.plan.measures_own_gain and min(bounds.high, estimate.high) < 0
        return TrialFinding(
            plan=self.plan,
            verdict=UNDECIDED if nulls or not rows or too_weak else verdict_on(bounds, region),
            estimate=estimate,
            bounds=bounds,
            count=samples[0].games,
            sample=samples[0].games,
            rows=rows,
            nulls=nulls,
            hero_too_weak=too_weak,
            policies=self.policies,
            policies_differ=verdict_on(of_games, region) != verdict_on(bounds, region),
        )

    def _estimate(self, samples: list[Sample], limits: list[Limits], alpha: float) -> Estimate:
        joined = (Replicated.joining(list(sample.by_policy.values())) for sample in samples)
        limited = [replace(moments, limits=ends) for moments, ends in zip(joined, limits, strict=True)]
        return self.plan.combined([moments.estimate(alpha / len(limited)) for moments in limited])


def _is_against(mean: float, verdict: Verdict, region: ClaimedRegion) -> bool:
    """Tells whether the mean of the fresh games contradicts a verdict.

    `where` may have kept none of the fresh games, which is no evidence either way.
    """
    return not math.isnan(mean) and verdict_on(exactly(mean), region) != verdict


def _has_limits(quantity: Quantity, sample: Sample) -> bool:
    return are_finite(quantity.limits) and limits_contain(quantity.limits, sample.moments)


def _limits_to_trust(quantity: Quantity, sample: Sample) -> Limits:
    """Returns the limits that are known, or else a guess, if the sample is large enough for one."""
    if _has_limits(quantity, sample):
        return quantity.limits
    if sample.moments.size < FEWEST_ROWS:
        return quantity.limits if limits_contain(quantity.limits, sample.moments) else UNLIMITED
    limits = quantity.presumed_limits(sample.columns)
    if any(map(has_unknown_scale, sample.columns.values())):
        return limits  # the other columns' variety must not hide that this one may hold a rare prize
    return guess_missing_limits(limits, sample.moments)
