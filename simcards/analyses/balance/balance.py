"""This module measures how even the seats are, and how set-ups differ on the same deals."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, reduce
from itertools import combinations
from typing import Literal

import numpy as np

from simcards.analyses.balance.spread import Blocks, Scores, score_blocks, spread, spread_change
from simcards.analyses.seating import common_size, competitors, mean_over
from simcards.catalog.description import Side, describe
from simcards.catalog.setup import Setup
from simcards.engine.job import WHOLE_WIN
from simcards.model.columns import columns
from simcards.model.game import options_of
from simcards.model.options import Value
from simcards.model.sides import fixed_sides, has_sides
from simcards.scheduler.play import Batch, Sums, play
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import ALPHA, SHARE, Estimate, Limits, Moments, difference
from simcards.support.arrays import Int64s, StopFlag

Outcome = Literal["score", "win"]  # of a seat in one game: its score, or its share of the win
SCORE: Outcome = "score"
WIN: Outcome = "win"
OUTCOMES = (SCORE, WIN)

MATERIAL_SHARE = 0.01  # the least difference in win share that matters
MATERIAL_DEVIATIONS = 0.05  # the least difference in score that matters, in standard deviations
BALANCE_CHUNK = 1 << 15
NO_CHANGE = Estimate(0, 0, 0)
MATCH_LENGTHS: Limits = (1, math.inf)


def _added(ours: Iterable[Moments], theirs: Iterable[Moments]) -> tuple[Moments, ...]:
    return tuple(one + other for one, other in zip(ours, theirs, strict=True))


@dataclass(frozen=True)
class SeatMoments:
    """These are exact sums of one outcome, and of its differences within a game."""

    seats: tuple[Moments, ...]
    evens: tuple[Moments, ...]  # of each seat, in the games with even numbers
    advantages: tuple[Moments, ...]  # of each seat over the mean of all sides
    pairs: tuple[Moments, ...]  # of one seat over another, for every pair
    changes: tuple[Moments, ...]  # of each seat from the first set-up; none if that has other seats

    @staticmethod
    def of(values: Int64s, first_values: Int64s, divisor: int, sides: tuple[Side, ...], first: int) -> "SeatMoments":
        """Both arrays hold outcomes times `divisor`: a row for each seat, and a column for each game from `first`."""
        size = common_size(sides)
        total, weight = sum(mean_over(side, values, size) for side in sides), size * len(sides)
        changes = values - first_values if len(first_values) == len(values) else values[:0]
        return SeatMoments(
            seats=tuple(Moments.of(own, divisor) for own in values),
            evens=tuple(Moments.of(own[first % 2 :: 2], divisor) for own in values),
            advantages=tuple(Moments.of(weight * own - total, weight * divisor) for own in values),
            pairs=tuple(Moments.of(one - other, divisor) for one, other in combinations(values, 2)),
            changes=tuple(Moments.of(change, divisor) for change in changes),
        )

    def __add__(self, other: "SeatMoments") -> "SeatMoments":
        return SeatMoments(
            _added(self.seats, other.seats),
            _added(self.evens, other.evens),
            _added(self.advantages, other.advantages),
            _added(self.pairs, other.pairs),
            _added(self.changes, other.changes),
        )

    def cross_fitted_gap(self, seats: Collection[int]) -> float:
        """Gives the best of these seats less the worst, picked on each half of the games and measured on the other.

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
    return setup.in_match or bool(fixed_sides(game)) or not has_sides(game)


def _estimate(moments: Moments, limits: Limits, alpha: float) -> Estimate:
    return replace(moments, limits=limits).estimate(alpha)


@dataclass(frozen=True)
class Balance:
    """These are exact sums about one set-up, and about its changes from the first set-up that was played beside it."""

    setup: Setup
    sums: Sums
    outcomes: dict[Outcome, SeatMoments]
    lengths: Moments  # of matches, in deals
    length_changes: Moments
    score_blocks: Blocks

    def __add__(self, other: "Balance") -> "Balance":
        return Balance(
            self.setup,
            self.sums + other.sums,
            {outcome: self.outcomes[outcome] + other.outcomes[outcome] for outcome in OUTCOMES},
            self.lengths + other.lengths,
            self.length_changes + other.length_changes,
            self.score_blocks + other.score_blocks,
        )

    @cached_property
    def _score_limits(self) -> Limits:
        return describe(self.setup).score_limits

    def limits(self, outcome: Outcome) -> Limits:
        """Gives the limits of one seat's outcome in one game."""
        return SHARE if outcome == WIN else self._score_limits

    def width(self, outcome: Outcome) -> float:
        """Gives the most by which two seats or two games could differ."""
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
        """The spread is the standard deviation of a seat's score, pooled over the seats."""
        return spread(self.scores)

    def threshold(self, outcome: Outcome) -> float:
        """Gives the least difference that counts as material."""
        if outcome == WIN:
            return MATERIAL_SHARE
        return MATERIAL_DEVIATIONS * self.spread.mean if self.sums.count > 1 else 0.0

    def seat(self, outcome: Outcome, seat: int) -> Estimate:
        return _estimate(self.outcomes[outcome].seats[seat], self.limits(outcome), ALPHA)

    def advantage(self, outcome: Outcome, seat: int, alpha: float = ALPHA) -> Estimate:
        """Gives a seat's mean less the mean of all sides."""
        sides = self.setup.sides
        own_seats = 1 if outcome == WIN else max(map(len, sides))  # partners need not score alike
        parts = len(sides) * own_seats  # the seat's own result is at least one in so many of the mean
        most = self.width(outcome) * (parts - 1) / parts
        least = -1 / parts if outcome == WIN and _one_side_wins(self.setup) else -most
        return _estimate(self.outcomes[outcome].advantages[seat], (least, most), alpha)

    def gap(self, outcome: Outcome, alpha: float = ALPHA) -> Estimate:
        """Gives the best competitor less the worst. By Bonferroni's correction, all pairs' intervals hold at once."""
        compared, width = {side[0] for side in self.competitors(outcome)}, self.width(outcome)
        all_pairs = zip(combinations(range(self.setup.players), 2), self.outcomes[outcome].pairs, strict=True)
        pairs = [pair for seats, pair in all_pairs if compared.issuperset(seats)]
        if not pairs:
            return NO_CHANGE
        sizes = [abs(_estimate(pair, (-width, width), alpha / len(pairs))) for pair in pairs]
        low, high = max(size.low for size in sizes), max(size.high for size in sizes)
        return Estimate(max(self.outcomes[outcome].cross_fitted_gap(sorted(compared)), low), low, high)

    @property
    def length(self) -> Estimate:
        """The length is the mean number of deals in a match."""
        return self.lengths.estimate()


def _felt_rules(setup: Setup) -> dict[str, Value]:
    """Gives the options that matter to the set-up's unit."""
    options = options_of(setup.definition.game)
    return {name: value for name, value in setup.rules if options[name].only in (None, setup.unit)}


@dataclass(frozen=True)
class Shift:
    """A shift is how one set-up differs from the first of those that were played on the same games."""

    first: Balance
    other: Balance

    @cached_property
    def is_none(self) -> bool:
        """This tells whether the two play the very same games, so that every change is exactly 0.

        A sample without a change is no proof of that, since a rule may matter only rarely.
        """
        ours, theirs = self.other.setup, self.first.setup
        if _felt_rules(ours) != _felt_rules(theirs) or replace(ours, rules=theirs.rules) != theirs:
            return False
        return self.other.sums == self.first.sums  # or else an option matters where it says that it does not

    def competitors(self, outcome: Outcome) -> tuple[Side, ...]:
        """The two set-ups must have the same seats."""
        sides = self.other.setup.sides
        return sides if outcome == WIN else competitors(sides, self.first.sums, self.other.sums)

    def seat(self, outcome: Outcome, seat: int, alpha: float = ALPHA) -> Estimate:
        if self.is_none:
            return NO_CHANGE
        limits = difference(self.other.limits(outcome), self.first.limits(outcome))
        return _estimate(self.other.outcomes[outcome].changes[seat], limits, alpha)

    def gap(self, outcome: Outcome) -> Estimate:
        if self.is_none:
            return NO_CHANGE
        return self.other.gap(outcome, ALPHA / 2).less(self.first.gap(outcome, ALPHA / 2))

    def spread(self) -> Estimate:
        return NO_CHANGE if self.is_none else spread_change(self.first.scores, self.other.scores)

    def length(self) -> Estimate:
        return NO_CHANGE if self.is_none else self.other.length_changes.estimate()


@dataclass(frozen=True)
class _Played:
    """This is a chunk of one set-up's games. The arrays have a column for each game."""

    setup: Setup
    batch: Batch

    @property
    def scores(self) -> Int64s:
        return self.batch.rows[: self.setup.players]

    @property
    def wins(self) -> Int64s:
        return self.batch.rows[self.setup.players : 2 * self.setup.players]

    @property
    def lengths(self) -> Int64s:
        """These are the numbers of deals in the matches. Single deals have none."""
        if not self.setup.in_match:
            return np.zeros(0, np.int64)
        names = [column.name for column in columns(self.setup.definition.game, self.setup.players, in_match=True)]
        return self.batch.rows[names.index("deals")]


@dataclass(frozen=True)
class Balancing:
    """This task gives the balance of each set-up."""

    setups: tuple[Setup, ...]

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> list[Balance]:
        return self.of_batches(first, (play(one, first, count, stop, rows=True, facts=False) for one in self.setups))

    def of_batches(self, first: int, batches: Iterable[Batch]) -> list[Balance]:
        """Sums up a batch of each set-up, with its rows."""
        found = []
        reference = None
        for setup, batch in zip(self.setups, batches, strict=True):
            played = _Played(setup, batch)
            reference = reference or played
            outcomes = {
                SCORE: SeatMoments.of(played.scores, reference.scores, divisor=1, sides=setup.sides, first=first),
                WIN: SeatMoments.of(played.wins, reference.wins, divisor=WHOLE_WIN, sides=setup.sides, first=first),
            }
            found.append(
                Balance(
                    setup,
                    played.batch.sums,
                    outcomes,
                    lengths=Moments.of(played.lengths, limits=MATCH_LENGTHS),
                    length_changes=Moments.of(played.lengths - reference.lengths),
                    score_blocks=score_blocks(played.scores, first),
                )
            )
        return found


def balances(setups: Sequence[Setup], numbers: range, schedule: Schedule) -> list[Balance]:
    """Plays every set-up on the same game numbers."""

    def add(totals: list[Balance], parts: list[Balance]) -> list[Balance]:
        return [total + part for total, part in zip(totals, parts, strict=True)]

    return reduce(add, schedule.results(Balancing(tuple(setups)), numbers, most=BALANCE_CHUNK))
