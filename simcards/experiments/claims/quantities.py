"""What a claim measures in each game: an expression over its row, or a bot's gain. Each is a task."""

from dataclasses import dataclass

import numpy as np

from simcards.experiments.contests import Contest, Payoffs
from simcards.formats import sql
from simcards.formats.expressions import Expression as Sql
from simcards.run.catalog import blaming
from simcards.run.frames import play_frame
from simcards.run.setup import Setup
from simcards.stats.estimates import Moments
from simcards.support.arrays import StopFlag

Values = tuple[np.ndarray, np.ndarray, int]  # the games' numbers, their values (NaN for null), and a divisor


@dataclass(frozen=True)
class Sample:
    moments: Moments = Moments()  # noqa: RUF009 (frozen)
    nulls: int = 0
    first_zero: int | None = None  # the number of the first game whose value is 0, or false

    def __add__(self, later: "Sample") -> "Sample":
        first = later.first_zero if self.first_zero is None else self.first_zero
        return Sample(self.moments + later.moments, self.nulls + later.nulls, first)


class Quantity:
    @property
    def setups(self) -> tuple[Setup, ...]:
        raise NotImplementedError

    @property
    def limits(self) -> tuple[float, float] | None:
        """Bounds on one game's value, if any are known."""
        raise NotImplementedError

    def values(self, first: int, count: int, stop: StopFlag | None) -> Values:
        raise NotImplementedError

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Sample:
        numbers, values, divisor = self.values(first, count, stop)
        known, zeros = np.isfinite(values), numbers[values == 0]
        return Sample(Moments.of(values[known], divisor), int((~known).sum()), int(zeros[0]) if len(zeros) else None)


@dataclass(frozen=True)
class Expression(Quantity):
    setup: Setup
    text: str  # as the user wrote it
    sql: Sql
    where: Sql | None
    range: tuple[float, float] | None

    @property
    def setups(self) -> tuple[Setup, ...]:
        return (self.setup,)

    @property
    def limits(self) -> tuple[float, float] | None:
        return self.range

    def values(self, first: int, count: int, stop: StopFlag | None) -> Values:
        rows = sql.matching(self.where, play_frame(self.setup, first, count, stop))
        return rows[self.setup.unit].to_numpy(), self.sql.numbers(rows), 1


@dataclass(frozen=True)
class Gain(Quantity):
    contest: Contest
    measure: str
    where: Sql | None  # judged on the game with the field's bot in every seat, so that the hero cannot sway it

    @property
    def setups(self) -> tuple[Setup, ...]:
        return (self.contest.table, *self.contest.setups)

    @property
    def limits(self) -> tuple[float, float]:
        table = self.contest.table
        with blaming(table.plugins):
            low, high = (0, 1) if table.in_match else table.new_game().score_range()
        return low - high, high - low

    def values(self, first: int, count: int, stop: StopFlag | None) -> Values:
        values, divisor = self.contest.measures(Payoffs(first, count, stop))[self.measure]
        numbers = first + np.arange(count, dtype=np.int64)
        if self.where:
            table = self.contest.table
            numbers = sql.matching(self.where, play_frame(table, first, count, stop))[table.unit].to_numpy()
        return numbers, values[numbers - first], divisor


@dataclass(frozen=True)
class Difference(Quantity):
    """One quantity less another, game by game, for two that leave out no games."""

    first: Quantity
    second: Quantity

    @property
    def setups(self) -> tuple[Setup, ...]:
        return self.first.setups + self.second.setups

    @property
    def limits(self) -> tuple[float, float] | None:
        ours, theirs = self.first.limits, self.second.limits
        return (ours[0] - theirs[1], ours[1] - theirs[0]) if ours and theirs else None

    def values(self, first: int, count: int, stop: StopFlag | None) -> Values:
        numbers, ours, our_divisor = self.first.values(first, count, stop)
        _, theirs, their_divisor = self.second.values(first, count, stop)
        return numbers, ours * their_divisor - theirs * our_divisor, our_divisor * their_divisor


@dataclass(frozen=True)
class Spread:
    """A task that gives the moments of a seat's result among random players, for a scale that games can share."""

    setups: tuple[Setup]

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Moments:
        return Moments.of(Payoffs(first, count, stop)[self.setups[0]].ravel())
