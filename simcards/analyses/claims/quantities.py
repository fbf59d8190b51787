"""What a claim measures in each game: an expression over its row, or a bot's gain. Each quantity is a task."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from simcards.analyses.audit.trust import in_place_of_learned, with_challenger
from simcards.analyses.duel.contests import GAIN, SUCCESS, Contest, Payoffs, contest, difference_limits, gain_limits
from simcards.analyses.duel.selection import Fairness, PlayedRows
from simcards.analyses.replicates import with_policy
from simcards.catalog.description import Side
from simcards.catalog.setup import Setup
from simcards.query import Expression, Kind
from simcards.query.screening import Screen
from simcards.query.tables import Stems, hero_columns_in, of_each_seat, seen_from
from simcards.scheduler.frames import play_frame
from simcards.scheduler.logs import play_logs
from simcards.stats.estimates import SHARE, UNLIMITED, Limits, Moments, Numbers, are_finite, difference
from simcards.stats.sequential import overlap, presumed
from simcards.support.arrays import Int64s
from simcards.support.errors import InputError
from simcards.support.parsing import MAX_MAGNITUDE
from simcards.support.sums import add_up

ColumnSums = Mapping[str, Moments]
_OF_SECOND = "versus "  # before the names of the second term's columns


@dataclass(frozen=True, eq=False)
class Measured:
    """A quantity's values in the games of one chunk that `where` keeps."""

    games: Int64s  # their numbers; with `per`, that of each deal's match
    values: Numbers  # times `divisor`, and NaN for no value
    divisor: int = 1
    faults: int = 0  # games for which `where` had no answer
    columns: ColumnSums = field(default_factory=dict)  # those that an expression without a `range` reads
    unit: float = 1.0  # the size of one step in the values


@dataclass(frozen=True)
class Sample:
    """The sums of a quantity's values. Samples add up in the order of their games."""

    by_policy: Mapping[int, Moments] = field(default_factory=dict)  # by training seed
    games: int = 0  # kept or not
    nulls: int = 0  # games in which the quantity or its `where` had no value
    first_counterexample: int | None = None  # the number of the first game whose value is false, or 0
    columns: ColumnSums = field(default_factory=dict)

    @property
    def moments(self) -> Moments:
        return sum(self.by_policy.values(), Moments())

    def __add__(self, later: "Sample") -> "Sample":
        return Sample(
            add_up([self.by_policy, later.by_policy]),
            self.games + later.games,
            self.nulls + later.nulls,
            later.first_counterexample if self.first_counterexample is None else self.first_counterexample,
            add_up([self.columns, later.columns]),
        )


class Quantity(ABC):
    @property
    @abstractmethod
    def setups(self) -> tuple[Setup, ...]:
        """All the set-ups that it plays. The first is the one that `where` sees."""

    @property
    @abstractmethod
    def declared(self) -> Limits | None:
        """The limits that the claim's `range` or the game's `score_range` promises. They let a trial stop early."""

    @property
    @abstractmethod
    def limits(self) -> Limits:
        """All that is known, before any game, of how large one game's value could be."""

    @abstractmethod
    def measure(self, numbers: range) -> Measured: ...

    @abstractmethod
    def with_policy(self, training_seed: int) -> Self: ...

    @property
    def screen(self) -> Screen:
        """The test that picks the games to play."""
        return Screen()

    def presumed_limits(self, columns: ColumnSums) -> Limits:
        """Returns the limits, with a wary guess for each column that has none."""
        return self.limits

    def __call__(self, numbers: range) -> Sample:
        found = self.measure(numbers)
        has_value = ~np.isnan(found.values)
        known, clusters = found.values[has_value], found.games[has_value] if self.setups[0].per_deal else None
        self._check(found)
        zeros = found.games[found.values == 0]
        nulls = len(found.values) - len(known) + found.faults
        first_counterexample = int(zeros[0]) if len(zeros) else None
        moments = replace(Moments.of(known, found.divisor, clusters=clusters), unit=found.unit)
        return Sample({self.setups[0].training_seed: moments}, len(numbers), nulls, first_counterexample, found.columns)

    def _check(self, found: Measured) -> None:
        low, high = self.declared or (-MAX_MAGNITUDE, MAX_MAGNITUDE)
        values = found.values / found.divisor
        strays = np.flatnonzero((values < low) | (values > high))
        if not len(strays):
            return
        seen = f"{self.setups[0].unit} {found.games[strays[0]]} gave {values[strays[0]]:.15g}"
        if self.declared is None:
            raise InputError(f"{seen}, and only numbers up to {MAX_MAGNITUDE:g} can be averaged. Scale it down.")
        raise InputError(f"{seen}, but its `range` allows only {low:.15g} to {high:.15g}. Widen it.")


def _filtered(rows: pl.DataFrame, where: Expression | None) -> tuple[pl.DataFrame, int]:
    """Returns the rows that `where` keeps, and how many it had no answer for."""
    if where is None:
        return rows, 0
    selection = where.select(rows)
    return rows.filter(pl.Series(selection.kept)), int(selection.faults.sum())


@dataclass(frozen=True)
class _OfOneSetup(Quantity):
    setup: Setup
    where: Expression | None  # for a gain, it is judged on the game with the field's bot in every seat

    def with_policy(self, training_seed: int) -> Self:
        return replace(self, setup=with_policy(self.setup, training_seed))

    @cached_property
    def screen(self) -> Screen:
        return Screen.of(self.where, self.setups)


@dataclass(frozen=True)
class RowValue(_OfOneSetup):
    """An expression's value in each game: a claim's `mean`, or its `always`."""

    expression: Expression
    given_range: Limits | None

    @property
    def name(self) -> str:
        return f"`{self.expression.text}`"

    @property
    def setups(self) -> tuple[Setup, ...]:
        return (self.setup,)

    def with_challenger(self, challenger: str) -> Self:
        return replace(self, setup=with_challenger(self.setup, challenger))

    @property
    def declared(self) -> Limits | None:
        return self.given_range

    @property
    def limits(self) -> Limits:
        return overlap(self.declared or UNLIMITED, self.expression.limits())

    @property
    def _watched(self) -> list[str]:
        """The columns from whose values limits may have to be presumed."""
        if self.declared or self.expression.kind is Kind.TRUTH:
            return []
        return [name for name, column in self.expression.columns.items() if column.kind is Kind.WHOLE]

    def measure(self, numbers: range) -> Measured:
        played = play_frame(self.setup, self.screen.passing(numbers))
        rows, faults = _filtered(played, self.where)
        columns = {name: Moments.of(rows[name].to_numpy()) for name in self._watched}
        games, values = rows[self.setup.unit].to_numpy(), self.expression.numbers(rows)
        return Measured(games, values, faults=faults, columns=columns, unit=self.expression.unit)

    def presumed_limits(self, columns: ColumnSums) -> Limits:
        assumed = {name: self._presumed_for(name, columns[name]) for name in self._watched}
        return overlap(self.declared or UNLIMITED, self.expression.limits(assumed))

    def _presumed_for(self, column: str, seen: Moments) -> Limits:
        setup = self.setup
        low, high = presumed(seen, self.expression.columns[column].limits)
        if setup.row_unit == "match" and column in of_each_seat("score", setup):
            least, most = setup.score_range()  # a total may have met none of a deal's rarest scores
            return min(low, seen.least + least), max(high, seen.most + most)
        return low, high


class _Turn(NamedTuple):
    """The games of a chunk in which the column `hero` is one seat."""

    side: Side | None  # that the hero takes; None for each in turn
    seat: int
    games: NDArray[np.bool_]


@dataclass(frozen=True)
class Gain(_OfOneSetup):
    """What a bot gains in each game. The bots and the seat are as the file gives them."""

    hero: str
    field: str
    baseline: str | None
    ally: str | None
    seat: object
    name: str  # of the contest's measure

    @cached_property
    def contest(self) -> Contest:
        """The contest, checked on first use, so that the bots of a claim that is not tried need not exist."""
        return contest(self.setup, self.hero, self.field, self.baseline, self.ally, self.seat)

    @property
    def setups(self) -> tuple[Setup, ...]:
        return (self.contest.setup, *self.contest.setups)

    def with_challenger(self, challenger: str) -> Self:
        bots = self.contest.hero, self.contest.field, self.contest.baseline, self.contest.ally or ""
        hero, others, baseline, ally = (in_place_of_learned(bot, challenger) for bot in bots)
        return replace(self, hero=hero, field=others, baseline=baseline, ally=ally or None)

    @property
    def declared(self) -> Limits | None:
        return self.limits if are_finite(self.limits) else None

    @property
    def limits(self) -> Limits:
        if self.name == SUCCESS:
            return difference(SHARE, SHARE)
        return gain_limits(self.setup) if self.name == GAIN else difference_limits(self.setup)

    def presumed_limits(self, columns: ColumnSums) -> Limits:
        return self.declared or presumed(columns[GAIN], UNLIMITED)

    @property
    def hero_columns(self) -> Stems:
        """The hero's columns that `where` reads."""
        return hero_columns_in(self.where, self.setup) if self.where else {}

    def _turns(self, games: Int64s) -> Iterator[_Turn]:
        """Yields the hero's turns.

        A filter that names the hero keeps a game for some seats only. The hero then takes one seat a game, since a mean
        over the seats that are kept would give too little weight to the games that keep several.
        """
        if not self.hero_columns:
            yield _Turn(None, 0, np.full(len(games), True))
            return
        rounds, places = np.divmod(games, len(self.contest.hero_seats))
        for place, side in enumerate(self.contest.hero_seats):
            for number, seat in enumerate(side):
                yield _Turn(side, seat, (places == place) & (rounds % len(side) == number))

    def contrasts(self, games: Int64s) -> Iterator[tuple[Setup, Setup, Int64s]]:
        """Returns each line-up with the hero, its counterpart with the baseline, and the games in which they count."""
        for turn in self._turns(games):
            for pair in self.contest.pairs:
                if turn.side in (None, pair.seats):
                    yield pair.with_hero, pair.with_baseline, games[turn.games]

    def measure(self, numbers: range) -> Measured:
        found = self._gains(numbers)
        return found if self.declared else replace(found, columns={GAIN: Moments.of(found.values, found.divisor)})

    def _gains(self, numbers: range) -> Measured:
        games, setup = self.screen.passing(numbers), self.contest.setup
        if self.where is None:
            return Measured(games, *self.contest.measure(Payoffs(numbers), self.name))
        played = PlayedRows(games)
        Fairness(self.contest, (self.where,)).check(played)
        gains = [(turn, self.contest.measure(played, self.name, turn.side)) for turn in self._turns(games)]
        divisor = math.lcm(*(gain.divisor for _, gain in gains))
        values, is_kept, faults = np.zeros_like(games), np.full(len(games), False), 0
        for turn, gain in gains:
            rows = seen_from(turn.seat, played.rows(setup).filter(pl.Series(turn.games)), self.hero_columns)
            kept, unanswered = _filtered(rows, self.where)
            values[turn.games] = gain.values[turn.games] * (divisor // gain.divisor)
            is_kept |= np.isin(games, kept[setup.unit].to_numpy())
            faults += unanswered
        return Measured(games[is_kept], values[is_kept], divisor, faults)


Term = RowValue | Gain


@dataclass(frozen=True)
class Difference(Quantity):
    """The paired difference of two quantities that leave out no games."""

    first: Quantity
    second: Quantity

    @property
    def setups(self) -> tuple[Setup, ...]:
        return self.first.setups + self.second.setups

    def with_policy(self, training_seed: int) -> Self:
        return replace(self, first=self.first.with_policy(training_seed), second=self.second.with_policy(training_seed))

    @property
    def declared(self) -> Limits | None:
        ours, theirs = self.first.declared, self.second.declared
        return difference(ours, theirs) if ours and theirs else None

    @property
    def limits(self) -> Limits:
        return difference(self.first.limits, self.second.limits)

    def measure(self, numbers: range) -> Measured:
        ours, theirs = self.first.measure(numbers), self.second.measure(numbers)
        values = ours.values * theirs.divisor - theirs.values * ours.divisor
        columns = {**ours.columns, **{_OF_SECOND + name: sums for name, sums in theirs.columns.items()}}
        return Measured(ours.games, values, ours.divisor * theirs.divisor, 0, columns, max(ours.unit, theirs.unit))

    def presumed_limits(self, columns: ColumnSums) -> Limits:
        theirs = {name.removeprefix(_OF_SECOND): sums for name, sums in columns.items() if name.startswith(_OF_SECOND)}
        return difference(self.first.presumed_limits(columns), self.second.presumed_limits(theirs))


@dataclass(frozen=True)
class PlayDiffers:
    """A task that tells whether the two sides of a comparison differ in any game that counts, by a move or by a result.

    The sides are the two terms, if it is given two, and otherwise the hero and the baseline of its one term.
    """

    terms: tuple[Term, ...]

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(setup for term in self.terms for setup in term.setups)

    def __call__(self, numbers: range) -> bool:
        def transcripts(setup: Setup, games: Int64s) -> tuple[list[bytes], list[tuple[object, ...]]]:
            """Returns the moves of these games, and their rows."""
            logs = play_logs(setup, numbers)[games - numbers.start]
            rows = play_frame(replace(setup, per=None), numbers)[games - numbers.start]
            return [log[: log[0]].tobytes() for log in logs], rows.rows()

        term, other = self.terms[0], self.terms[-1]
        kept = np.unique(term.measure(numbers).games)
        if len(self.terms) == 1 and isinstance(term, Gain):
            contrasts = list(term.contrasts(kept))
        else:
            contrasts = [(ours, theirs, kept) for ours, theirs in zip(term.setups, other.setups, strict=False)]
        return any(transcripts(ours, games) != transcripts(theirs, games) for ours, theirs, games in contrasts)
