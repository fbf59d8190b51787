"""How even the seats are, how widely scores spread, and how set-ups differ on the same games.

Reports and comparisons both measure these.
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import cached_property, partial, reduce
from itertools import combinations
from operator import add
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from simcards.analyses.replicates import rests_on_learned
from simcards.analyses.seating import common_size, competitors, mean_over
from simcards.analyses.simulate.simulation import Fact, from_sums
from simcards.catalog.description import Side, describe
from simcards.catalog.setup import Setup
from simcards.engine.job import WHOLE_WIN
from simcards.learning.resources import training_setup
from simcards.model.columns import columns
from simcards.model.fields import Measure
from simcards.model.game import options_of
from simcards.model.options import Value
from simcards.model.sides import fixed_sides, has_sides
from simcards.runner.runner import Sums
from simcards.scheduler.play import Batch, play
from simcards.stats.bounds import SampleSummary, lower_bound, upper_bound
from simcards.stats.estimates import (
    ALPHA,
    NOTHING,
    SHARE,
    UNLIMITED,
    Estimate,
    Limits,
    Moments,
    difference,
    exactly,
    jackknife,
    materiality,
    widened,
)
from simcards.stats.paired import Pairing, Terms
from simcards.stats.replicates import Replicated, allowing_for
from simcards.support.arrays import Int64s
from simcards.support.sums import Additive, added

BLOCKS = 40  # game K is in block K % BLOCKS, for the jackknife
WELL_KNOWN = 1.5  # a spread is well known if its interval ends at no more than so many times where it starts

Floats = NDArray[np.float64]
Blocks = NDArray[np.object_]  # of Python's integers, which cannot overflow as chunks are added

Outcome = Literal["score", "win"]  # of a seat in one game: its score, or its share of the win
SCORE: Outcome = "score"
WIN: Outcome = "win"
OUTCOMES = (SCORE, WIN)

MATERIAL_SHARE = 0.01  # the least difference in win share that matters
MATERIAL_DEVIATIONS = 0.05  # the least difference in score that matters, in standard deviations
BALANCE_CHUNK = 1 << 15
NO_CHANGE = exactly(0)
MATCH_LENGTHS: Limits = (1, math.inf)


def judged(estimate_at: Callable[[float], Estimate], looks: int, threshold: float) -> str:
    """Gives the `materiality` of one of several differences, from its interval at a level alpha.

    Any one of them could pass for material, so that takes Bonferroni's correction. To call them all negligible takes
    every one, so that needs none: it is an intersection-union test.
    """
    plain = materiality(estimate_at(ALPHA), threshold)
    return materiality(estimate_at(ALPHA / looks), threshold) if plain == "material" else plain


def score_blocks(scores: Int64s, first: int, matches: Int64s | None = None) -> Blocks:
    """Returns a row for each block: its count of games, each seat's sum of scores, and each seat's sum of squares.

    `scores` has a row for each seat, and a column for each game from number `first` on, or else for each deal of
    these `matches`.
    """
    count = scores.shape[1]
    block_of_game = (first % BLOCKS + np.arange(count) if matches is None else matches) % BLOCKS
    terms = (np.ones(count, np.int64), *scores, *scores**2)
    sums = np.zeros((len(terms), BLOCKS), np.int64)
    for by_block, term in zip(sums, terms, strict=True):
        np.add.at(by_block, block_of_game, term)
    return sums.T.astype(object)


@dataclass(frozen=True)
class Scores:
    """What is known of one set-up's scores."""

    blocks: Blocks
    width: float  # from the least score that is possible to the most; infinite if that is not known

    @property
    def filled_blocks(self) -> Floats:
        return self.blocks[self.blocks[:, 0] > 0].astype(float)


def _variance(sums: Floats) -> float:
    """Returns the pooled variance, from a row of `score_blocks`, or the sum of several."""
    count = sums[0]
    totals, squares = np.split(sums[1:], 2)
    return float(np.maximum(np.mean((squares - totals**2 / count) / (count - 1)), 0))


def _as_mean(blocks: Floats, statistic: Callable[[Floats], float], limits: Limits) -> Estimate:
    """Treats a statistic as the mean of what each game adds to it, so that the interval allows for a rare game.

    The jackknife tells how much those parts vary. `limits` are those of one part.
    """
    plain = jackknife(blocks, statistic)
    if not math.isfinite(plain.width):
        return plain
    whole = blocks.sum(axis=0)
    left_out = np.array([statistic(whole - block) for block in blocks])
    games = whole[0]
    parts = SampleSummary(games, plain.mean, games * (len(blocks) - 1) * float(left_out.var()))
    low, high = lower_bound(parts, limits, ALPHA / 2), upper_bound(parts, limits, ALPHA / 2)
    return widened(plain, low, high)


def spread(scores: Scores) -> Estimate:
    variance = _as_mean(scores.filled_blocks, _variance, limits=(0, scores.width**2))
    if not variance.is_known:
        return NOTHING
    variance = variance.within((0, (scores.width / 2) ** 2))
    return Estimate(math.sqrt(variance.mean), math.sqrt(variance.low), math.sqrt(variance.high))


def spread_change(first: Scores, other: Scores) -> Estimate:
    """Compares two set-ups that were played on the same games."""
    before, after = spread(first), spread(other)
    if not before.is_known:
        return NOTHING
    if not all(0 < found.high <= WELL_KNOWN * found.low for found in (before, after)):
        return after.less(before)  # the paired interval below needs square roots that are nearly straight
    columns = other.blocks.shape[1]

    def change(sums: Floats) -> float:
        return math.sqrt(_variance(sums[:columns])) - math.sqrt(_variance(sums[columns:]))

    def largest_part(scores: Scores, deviation: float) -> float:
        """Converts the most that one game could add to a variance into a spread, by the delta method."""
        return deviation + scores.width**2 / (2 * deviation)

    limits = -largest_part(first, before.mean), largest_part(other, after.mean)
    paired = _as_mean(np.hstack([other.filled_blocks, first.filled_blocks]), change, limits)
    possible = after.less(before)
    return paired.within((possible.low, possible.high))


@dataclass(frozen=True)
class SeatMoments(Additive):
    """Exact sums of one outcome, and of its differences within a game."""

    seats: list[Moments]
    evens: list[Moments]  # of each seat, in the games with even numbers
    advantages: list[Moments]  # of each seat over the mean of all sides
    pairs: list[Moments]  # of one seat over another, for every pair
    changes: list[Moments]  # of each seat from the first set-up; none if that has other seats
    pairings: list[Pairing]  # in their place, where the rows are the deals of matches, and so do not pair up

    @staticmethod
    def of(
        values: Int64s,
        first_values: Int64s,
        divisor: int,
        sides: tuple[Side, ...],
        first: int,
        matches: tuple[Int64s, Int64s] | None = None,
    ) -> "SeatMoments":
        """Sums up one outcome.

        Both arrays hold outcomes times `divisor`: a row for each seat, and a column for each game from `first`. If
        they have one for each deal of some matches instead, `matches` has those of both.
        """
        size = common_size(sides)
        total, weight = sum(mean_over(side, values, size) for side in sides), size * len(sides)
        alike = list(zip(values, first_values, strict=True)) if len(first_values) == len(values) else []
        moments = partial(Moments.of, divisor=divisor, clusters=matches and matches[0])
        is_even = matches[0] % 2 == 0 if matches else slice(first % 2, None, 2)
        return SeatMoments(
            seats=[moments(own) for own in values],
            evens=[Moments.of(own[is_even], divisor) for own in values],
            advantages=[moments(weight * own - total, divisor=weight * divisor) for own in values],
            pairs=[moments(one - other) for one, other in combinations(values, 2)],
            changes=[] if matches else [moments(own - before) for own, before in alike],
            pairings=[Pairing.of(*map(Terms.of_mean, both, matches)) for both in alike] if matches else [],
        )

    @staticmethod
    def of_policies(parts: Sequence["SeatMoments"]) -> "SeatMoments":
        """Joins the sums of several policies. `Shift` allows for their luck in the changes."""
        joined: dict[str, Any] = {
            name: list(map(Replicated.joining, zip(*(vars(part)[name] for part in parts), strict=True)))
            for name in ("seats", "advantages", "pairs")
        }
        return replace(reduce(add, parts), **joined)

    def cross_fitted_gap(self, seats: Collection[int]) -> float:
        """Returns the best of these seats less the worst, picked on each half of the games and measured on the other.

        Picking and measuring on the same games would pass noise off as a gap.
        """
        evens = {seat: self.evens[seat].total for seat in seats}
        odds = {seat: self.seats[seat].total - evens[seat] for seat in seats}

        def total_gap(picking: dict[int, Fraction], measuring: dict[int, Fraction]) -> Fraction:
            order = sorted(seats, key=picking.__getitem__)
            return measuring[order[-1]] - measuring[order[0]]

        return float((total_gap(evens, odds) + total_gap(odds, evens)) / self.seats[0].count)


def _one_side_wins(setup: Setup) -> bool:
    """Tells whether the shares of `Setup.sides` add up to 1. They need not in a deal whose partners are not fixed."""
    game = setup.definition.game
    return setup.row_unit == "match" or bool(fixed_sides(game)) or not has_sides(game)


def _estimate(moments: Moments, limits: Limits, alpha: float) -> Estimate:
    return replace(moments, limits=limits).estimate(alpha)


@dataclass(frozen=True)
class Balance:
    """Exact sums about one set-up, and about its changes from the first set-up that was played beside it."""

    setup: Setup
    sums: Sums
    outcomes: dict[Outcome, SeatMoments]
    lengths: Moments  # of matches, in deals
    length_changes: Moments
    score_blocks: Blocks
    means: dict[str, Moments] = field(default_factory=dict)  # that the user asked for, by their texts
    mean_changes: dict[str, Moments] = field(default_factory=dict)  # game by game, where both set-ups have a value
    mean_pairings: dict[str, Pairing] = field(default_factory=dict)  # in their place, for the deals of matches
    by_policy: tuple["Balance", ...] = ()

    @staticmethod
    def of_policies(parts: Sequence["Balance"]) -> "Balance":
        """Joins the games of several training seeds, so that every interval includes the luck of training."""
        whole = replace(reduce(add, parts), by_policy=tuple(parts))
        if not rests_on_learned(whole.setup):
            return whole
        outcomes = {one: SeatMoments.of_policies([part.outcomes[one] for part in parts]) for one in OUTCOMES}
        means: dict[str, Moments] = {
            text: Replicated.joining([part.means[text] for part in parts]) for text in whole.means
        }
        lengths = Replicated.joining([part.lengths for part in parts])
        return replace(whole, outcomes=outcomes, means=means, lengths=lengths)

    def with_luck(self, estimate: Estimate, by_policy: Sequence[float], limits: Limits) -> Estimate:
        """Allows for the luck of training in some other figure of these games."""
        return allowing_for(estimate, by_policy, limits=limits) if rests_on_learned(self.setup) else estimate

    def __add__(self, other: "Balance") -> "Balance":
        sums = [one.name for one in fields(self) if one.name not in ("setup", "by_policy")]
        return Balance(self.setup, **{name: added(getattr(self, name), getattr(other, name)) for name in sums})

    @cached_property
    def _score_limits(self) -> Limits:
        return describe(self.setup).score_limits

    def limits(self, outcome: Outcome) -> Limits:
        """Returns the limits of one seat's outcome in one game."""
        return SHARE if outcome == WIN else self._score_limits

    def width(self, outcome: Outcome) -> float:
        """Returns the most by which two seats or two games could differ."""
        least, most = self.limits(outcome)
        return most - least

    @property
    def scores(self) -> Scores:
        return Scores(self.score_blocks, width=self.width(SCORE))

    def competitors(self, outcome: Outcome) -> tuple[Side, ...]:
        """Says whose outcomes are compared. Partners win together, but in some games each has its own score."""
        return self.setup.sides if outcome == WIN else competitors(self.setup.sides, self.sums)

    @cached_property
    def spread(self) -> Estimate:
        """The standard deviation of a seat's score, pooled over the seats."""
        return self.with_luck(spread(self.scores), [part.spread.mean for part in self.by_policy], (0, math.inf))

    def threshold(self, outcome: Outcome) -> float:
        """Returns the least difference that counts as material."""
        if outcome == WIN:
            return MATERIAL_SHARE
        return MATERIAL_DEVIATIONS * self.spread.mean if self.sums.count > 1 else 0.0

    def seat(self, outcome: Outcome, seat: int, alpha: float = ALPHA) -> Estimate:
        return _estimate(self.outcomes[outcome].seats[seat], self.limits(outcome), alpha)

    def advantage(self, outcome: Outcome, seat: int, alpha: float = ALPHA) -> Estimate:
        """Returns a seat's mean less the mean of all sides."""
        sides = self.setup.sides
        own_seats = 1 if outcome == WIN else max(map(len, sides))  # partners need not score alike
        parts = len(sides) * own_seats  # the seat's own result is at least one in so many of the mean
        most = self.width(outcome) * (parts - 1) / parts
        least = -1 / parts if outcome == WIN and _one_side_wins(self.setup) else -most
        return _estimate(self.outcomes[outcome].advantages[seat], (least, most), alpha)

    def gap(self, outcome: Outcome, alpha: float = ALPHA) -> Estimate:
        """Returns the best competitor less the worst. Any pair could lift the low end, so that takes Bonferroni's
        correction. The high end holds whenever that of the truly widest pair does."""
        compared, width = {side[0] for side in self.competitors(outcome)}, self.width(outcome)
        all_pairs = zip(combinations(range(self.setup.players), 2), self.outcomes[outcome].pairs, strict=True)
        pairs = [pair for seats, pair in all_pairs if compared.issuperset(seats)]
        if not pairs:
            return NO_CHANGE
        low = max(abs(_estimate(pair, (-width, width), alpha / len(pairs))).low for pair in pairs)
        high = max(abs(_estimate(pair, (-width, width), alpha)).high for pair in pairs)
        return Estimate(max(self.outcomes[outcome].cross_fitted_gap(sorted(compared)), low), low, high)

    @cached_property
    def facts(self) -> dict[Measure, Fact]:
        """The game's own measures that had any case, without the luck of training."""
        return {fact.measure: fact for fact in from_sums(describe(self.setup), self.sums).facts}

    def fact_mean(self, measure: Measure) -> float:
        return self.facts[measure].estimate.mean if measure in self.facts else math.nan

    def fact_estimate(self, fact: Fact) -> Estimate:
        """Allows for the luck of training in a fact of these games."""
        by_policy = [part.fact_mean(fact.measure) for part in self.by_policy]
        return self.with_luck(fact.estimate, by_policy, SHARE if fact.measure.percent else UNLIMITED)


def _felt_rules(setup: Setup) -> dict[str, Value]:
    """Returns the options that matter to the set-up's unit."""
    options = options_of(setup.definition.game)
    return {name: value for name, value in setup.rules if options[name].only in (None, setup.unit)}


@dataclass(frozen=True)
class Shift:
    """How one set-up differs from the first of those that were played on the same games."""

    first: Balance
    other: Balance

    @cached_property
    def is_none(self) -> bool:
        """Whether the two play the very same games, so that every change is exactly 0.

        A sample without a change is no proof of that, since a rule may matter only rarely.
        """
        ours, theirs = self.other.setup, self.first.setup
        if _felt_rules(ours) != _felt_rules(theirs) or replace(ours, rules=theirs.rules) != theirs:
            return False
        return self.other.sums == self.first.sums  # or else an option matters where it says that it does not

    @property
    def has_same_seats(self) -> bool:
        return self.other.setup.players == self.first.setup.players

    def competitors(self, outcome: Outcome) -> tuple[Side, ...]:
        if outcome == WIN or not self.has_same_seats:
            return self.other.competitors(outcome)
        return competitors(self.other.setup.sides, self.first.sums, self.other.sums)

    def with_luck(
        self, change: Estimate, figure: Callable[[Balance], float], alpha: float = ALPHA, limits: Limits = UNLIMITED
    ) -> Estimate:
        """Allows for the luck of training in the change of a figure, which each policy's games give.

        Where each set-up has policies of its own, they are two samples, with up to twice the degrees of freedom.
        """
        if self.is_none:
            return NO_CHANGE
        setups = self.first.setup, self.other.setup
        before, after = (list(map(figure, one.by_policy)) for one in (self.first, self.other))
        if len({training_setup(setup) for setup in setups if rests_on_learned(setup)}) == len(setups):
            return allowing_for(change, before, after, alpha=alpha, limits=limits)
        changes = [ours - theirs for ours, theirs in zip(after, before, strict=True)]
        return allowing_for(change, changes, alpha=alpha, limits=limits) if rests_on_learned(*setups) else change

    def seat(self, outcome: Outcome, seat: int, alpha: float = ALPHA) -> Estimate:
        limits = difference(self.other.limits(outcome), self.first.limits(outcome))
        if pairings := self.other.outcomes[outcome].pairings:
            change = pairings[seat].difference(*(one.seat(outcome, seat, alpha) for one in (self.other, self.first)))
        else:
            change = _estimate(self.other.outcomes[outcome].changes[seat], limits, alpha)
        return self.with_luck(change, lambda part: part.outcomes[outcome].seats[seat].mean, alpha).within(limits)

    def gap(self, outcome: Outcome) -> Estimate:
        if self.is_none:
            return NO_CHANGE
        return self.other.gap(outcome, ALPHA / 2).less(self.first.gap(outcome, ALPHA / 2))

    def mean(self, text: str) -> Estimate:
        """Rows can be paired only if both set-ups have a value in the same ones."""
        ours, theirs, changes = self.other.means[text], self.first.means[text], self.other.mean_changes.get(text)
        limits = difference(ours.limits, theirs.limits)
        if ours.count and self.is_none:
            return NO_CHANGE
        if changes is None:
            change = self.other.mean_pairings[text].difference(ours.estimate(), theirs.estimate())
        elif 0 < changes.count == ours.count == theirs.count:
            change = _estimate(changes, limits, ALPHA)
        else:
            return ours.estimate(ALPHA / 2).less(theirs.estimate(ALPHA / 2))
        return self.with_luck(change, lambda part: part.means[text].mean, limits=limits)

    def fact(self, measure: Measure) -> Estimate:
        """The engine sums a game's own measures without pairing the games, so this has the room of both intervals."""
        if measure not in self.first.facts:
            return NOTHING
        change = self.other.facts[measure].estimate.less(self.first.facts[measure].estimate)
        return self.with_luck(change, lambda part: part.fact_mean(measure))

    def spread(self) -> Estimate:
        return self.with_luck(spread_change(self.first.scores, self.other.scores), lambda part: part.spread.mean)

    def length(self) -> Estimate:
        return self.with_luck(self.other.length_changes.estimate(), lambda part: part.lengths.mean)


def balance_of(setup: Setup, first: int, batch: Batch, reference: tuple[Setup, Batch] | None = None) -> Balance:
    """Sums up a batch with rows, of the games from number `first`. Changes are from the `reference`, or from itself."""
    scores, wins, lengths = _results(setup, batch)
    first_scores, first_wins, first_lengths = _results(*reference or (setup, batch))
    matches = (batch.deal_rows[0], (reference[1] if reference else batch).deal_rows[0]) if setup.per_deal else None
    outcomes = {
        SCORE: SeatMoments.of(scores, first_scores, 1, setup.sides, first, matches),
        WIN: SeatMoments.of(wins, first_wins, WHOLE_WIN, setup.sides, first, matches),
    }
    return Balance(
        setup,
        batch.sums,
        outcomes,
        lengths=Moments.of(lengths, limits=MATCH_LENGTHS),
        length_changes=Moments.of(lengths - first_lengths),
        score_blocks=score_blocks(scores, first, matches and matches[0]),
    )


def _results(setup: Setup, batch: Batch) -> tuple[Int64s, Int64s, Int64s]:
    """Returns the seats' scores and wins, and the numbers of deals in the matches, with a column for each row."""
    names = [column.name for column in columns(setup.definition.game, setup.players, setup.in_match)]
    lengths = batch.rows[names.index("deals")] if setup.in_match else np.zeros(0, np.int64)
    rows = batch.deal_rows[2:] if setup.per_deal else batch.rows  # after the numbers of the match and the deal
    return rows[: setup.players], rows[setup.players : 2 * setup.players], lengths


def play_balance(setup: Setup, numbers: range) -> Balance:
    return balance_of(setup, numbers.start, play(setup, numbers, rows=True, facts=False))
