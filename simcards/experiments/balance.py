"""How even the seats are, and how set-ups differ on the same deals."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from simcards.engine.job import WHOLE_WIN
from simcards.model.columns import columns
from simcards.run.play import Batch, Sums, play
from simcards.run.schedule import Schedule
from simcards.run.setup import Setup
from simcards.stats.estimates import ALPHA, NOTHING, Estimate, Moments, jackknife
from simcards.support.arrays import Int64s, StopFlag

Outcome = Literal["score", "win"]  # of a seat in one game: its score, or its share of the win
SCORE: Outcome = "score"
WIN: Outcome = "win"
OUTCOMES = (SCORE, WIN)

MATERIAL_SHARE = 0.01  # the least difference in win share that matters
MATERIAL_DEVIATIONS = 0.05  # the least difference in score that matters, in standard deviations
BLOCKS = 40  # game K is in block K % BLOCKS, for the jackknife
BALANCE_CHUNK = 1 << 15
NO_CHANGE = Estimate(0, 0, 0)

Floats = NDArray[np.float64]


def _added(ours: Iterable[Moments], theirs: Iterable[Moments]) -> tuple[Moments, ...]:
    return tuple(one + other for one, other in zip(ours, theirs, strict=True))


@dataclass(frozen=True)
class SeatMoments:
    """Exact sums of one outcome, and of its differences within a game."""

    seats: tuple[Moments, ...]
    advantages: tuple[Moments, ...]  # of each seat over the mean of all seats
    pairs: tuple[Moments, ...]  # of one seat over another, for every pair
    changes: tuple[Moments, ...]  # of each seat from the first set-up; none if that has other seats

    @staticmethod
    def of(values: Int64s, first_values: Int64s, divisor: int) -> "SeatMoments":
        """Both arrays have a row for each seat and a column for each game, and hold outcomes times `divisor`."""
        players, total = len(values), values.sum(axis=0)
        changes = values - first_values if len(first_values) == players else values[:0]
        return SeatMoments(
            seats=tuple(Moments.of(own, divisor) for own in values),
            advantages=tuple(Moments.of(players * own - total, players * divisor) for own in values),
            pairs=tuple(Moments.of(one - other, divisor) for one, other in combinations(values, 2)),
            changes=tuple(Moments.of(change, divisor) for change in changes),
        )

    def __add__(self, other: "SeatMoments") -> "SeatMoments":
        return SeatMoments(
            _added(self.seats, other.seats),
            _added(self.advantages, other.advantages),
            _added(self.pairs, other.pairs),
            _added(self.changes, other.changes),
        )


def _score_blocks(scores: Int64s, first: int) -> NDArray[np.object_]:
    """A row for each block: its count of games, each seat's sum of scores, and each seat's sum of squares."""
    count = scores.shape[1]
    block_of_game = (first % BLOCKS + np.arange(count)) % BLOCKS
    terms = (np.ones(count, np.int64), *scores, *scores**2)
    sums = np.zeros((len(terms), BLOCKS), dtype=np.int64)
    for by_block, term in zip(sums, terms, strict=True):
        np.add.at(by_block, block_of_game, term)
    return sums.T.astype(object)  # Python's integers, which cannot overflow as chunks are added


def _pooled_deviation(sums: Floats) -> float:
    """From a row of `_score_blocks`, or the sum of several."""
    count = sums[0]
    totals, squares = np.split(sums[1:], 2)
    variances = (squares - totals**2 / count) / (count - 1)
    return float(np.sqrt(np.maximum(variances.mean(), 0)))


@dataclass(frozen=True)
class Balance:
    """Exact sums about one set-up. They include its changes, game by game, from the first set-up played beside it."""

    setup: Setup
    sums: Sums
    outcomes: dict[Outcome, SeatMoments]
    lengths: Moments  # of matches, in deals
    length_changes: Moments
    score_blocks: NDArray[np.object_]

    def __add__(self, other: "Balance") -> "Balance":
        return Balance(
            self.setup,
            self.sums + other.sums,
            {outcome: self.outcomes[outcome] + other.outcomes[outcome] for outcome in OUTCOMES},
            self.lengths + other.lengths,
            self.length_changes + other.length_changes,
            self.score_blocks + other.score_blocks,
        )

    @property
    def _filled_blocks(self) -> Floats:
        return self.score_blocks[self.score_blocks[:, 0] > 0].astype(float)

    @cached_property
    def spread(self) -> Estimate:
        """The standard deviation of a seat's score, pooled over the seats."""
        return jackknife(self._filled_blocks, _pooled_deviation)

    def threshold(self, outcome: Outcome) -> float:
        """The least difference that counts as material."""
        return MATERIAL_SHARE if outcome == WIN else MATERIAL_DEVIATIONS * self.spread.mean

    def seat(self, outcome: Outcome, seat: int) -> Estimate:
        return self.outcomes[outcome].seats[seat].estimate()

    def advantage(self, outcome: Outcome, seat: int, alpha: float = ALPHA) -> Estimate:
        """A seat's mean less the mean of all seats."""
        return self.outcomes[outcome].advantages[seat].estimate(alpha)

    def gap(self, outcome: Outcome, alpha: float = ALPHA) -> Estimate:
        """The best seat less the worst. All pairs' intervals hold at once, so it is safe to pick the widest pair."""
        pairs = self.outcomes[outcome].pairs
        sizes = [abs(pair.estimate(alpha / len(pairs))) for pair in pairs]
        if math.isnan(sizes[0].mean):
            return NOTHING
        return Estimate(
            max(size.mean for size in sizes), max(size.low for size in sizes), max(size.high for size in sizes)
        )

    @property
    def length(self) -> Estimate:
        """The mean number of deals in a match."""
        return self.lengths.estimate()


@dataclass(frozen=True)
class Shift:
    """How one set-up differs from the first of those that were played on the same games."""

    first: Balance
    other: Balance

    def seat(self, outcome: Outcome, seat: int, alpha: float = ALPHA) -> Estimate:
        return self.other.outcomes[outcome].changes[seat].estimate(alpha)

    def gap(self, outcome: Outcome) -> Estimate:
        if self.other is self.first:
            return NO_CHANGE
        return self.other.gap(outcome, ALPHA / 2).less(self.first.gap(outcome, ALPHA / 2))

    def spread(self) -> Estimate:
        width = self.other.score_blocks.shape[1]

        def change(sums: Floats) -> float:
            return _pooled_deviation(sums[:width]) - _pooled_deviation(sums[width:])

        return jackknife(np.hstack([self.other._filled_blocks, self.first._filled_blocks]), change)

    def length(self) -> Estimate:
        return self.other.length_changes.estimate()


@dataclass(frozen=True)
class _Played:
    """A chunk of one set-up's games. The arrays have a column for each game."""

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
        """The deals in each match. Single deals have none."""
        if not self.setup.in_match:
            return np.zeros(0, np.int64)
        names = [column.name for column in columns(self.setup.edition.game, self.setup.players, in_match=True)]
        return self.batch.rows[names.index("deals")]


@dataclass(frozen=True)
class Balancing:
    """A task: the balance of each set-up."""

    setups: tuple[Setup, ...]

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> list[Balance]:
        found = []
        reference = None
        for setup in self.setups:
            played = _Played(setup, play(setup, first, count, stop, rows=True, facts=False))
            reference = reference or played
            outcomes = {
                SCORE: SeatMoments.of(played.scores, reference.scores, divisor=1),
                WIN: SeatMoments.of(played.wins, reference.wins, divisor=WHOLE_WIN),
            }
            found.append(
                Balance(
                    setup,
                    played.batch.sums,
                    outcomes,
                    lengths=Moments.of(played.lengths),
                    length_changes=Moments.of(played.lengths - reference.lengths),
                    score_blocks=_score_blocks(played.scores, first),
                )
            )
        return found


def balances(setups: Sequence[Setup], numbers: range, schedule: Schedule) -> list[Balance]:
    """Plays every set-up on the same game numbers."""

    def add(totals: list[Balance], parts: list[Balance]) -> list[Balance]:
        return [total + part for total, part in zip(totals, parts, strict=True)]

    return reduce(add, schedule.results(Balancing(tuple(setups)), numbers, most=BALANCE_CHUNK))
