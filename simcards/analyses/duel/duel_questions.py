"""A duel in some of its games, or group by group, and its rows.

`--where` and `--by` see the game with the field's bot in every seat. If they name the column `hero`, they are asked
again for each seat that the hero takes, and a game then counts for just the seatings that they keep. All that one game
adds is still one observation.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import product

import numpy as np
import polars as pl

from simcards.analyses.duel.contests import DUEL_CHUNK, EDGE, LEAD, Contest, Gain, Payoffs, Scaled
from simcards.analyses.duel.duel import Duel, Gains, Sorting
from simcards.analyses.sides import common_size
from simcards.analyses.simulate.answers import Cell, in_order_of_value
from simcards.analyses.simulate.precision import Sampling, Size
from simcards.analyses.simulate.questions import Questions, numbered_rows
from simcards.catalog.description import Side
from simcards.catalog.setup import Setup
from simcards.query import Expression
from simcards.query.hero import Stems, columns_with_hero, hero_columns_in, seen_from
from simcards.scheduler.frames import as_frame
from simcards.scheduler.play import play
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import UNLIMITED, Limits
from simcards.stats.weighted import Weighted
from simcards.support.arrays import Int64s, StopFlag

Weights = dict[Side, Int64s]  # for each of `Contest.hero_seats`, how much each game counts


@dataclass(frozen=True)
class _Reading:
    """An expression, and what it needs of a duel's games."""

    expression: Expression
    of_hero: Stems  # the hero's columns that it reads
    reads_play: bool

    @staticmethod
    def of(expression: Expression | None, setup: Setup) -> "_Reading | None":
        if expression is None:
            return None
        of_hero = hero_columns_in(expression, setup)
        known_beforehand = {setup.unit, *(name for name, stem in of_hero.items() if not stem)}
        return _Reading(expression, of_hero, bool(expression.columns.keys() - known_beforehand))

    def sorting(self, swayed: Counter[str]) -> Sorting:
        found = self.expression
        return Sorting(
            found.what, found.text, self.reads_play, found.reads_cards, bool(self.of_hero), swayed[found.what]
        )


class _Tables(Payoffs):
    """Payoffs that keep the rows of each line-up, so that none is played twice."""

    def __init__(self, first: int, count: int, stop: StopFlag | None) -> None:
        super().__init__(first, count, stop)
        self._cells: dict[Setup, Int64s] = {}

    def _played(self, setup: Setup) -> Int64s:
        if setup not in self._cells:
            self._cells[setup] = play(setup, *self.chunk, rows=True).rows
        return self._cells[setup]

    def outcomes(self, setup: Setup) -> tuple[Int64s, Int64s]:
        cells = self._played(setup)
        return cells[: setup.players], cells[setup.players : 2 * setup.players]

    def rows(self, setup: Setup) -> pl.DataFrame:
        return as_frame(setup, self.chunk[0], self._played(setup))


@dataclass(frozen=True)
class _Tally:
    whole: dict[Gain, Weighted]
    groups: dict[Cell, dict[Gain, Weighted]]
    swayed: Counter[str]  # games, by flag


def _added(ours: dict[Gain, Weighted], later: dict[Gain, Weighted]) -> dict[Gain, Weighted]:
    return {gain: ours[gain] + later[gain] for gain in ours} if ours and later else ours or later


class _Chunk:
    """Some games of a duel, sorted."""

    def __init__(self, task: "_Sorter", first: int, count: int, stop: StopFlag | None) -> None:
        self.task, self.contest = task, task.contest
        self.numbered = numbered_rows(task.contest.setup, first, count)
        self.tables = _Tables(first, count, stop)
        self.payoffs = self.tables if task.reads_play else Payoffs(first, count, stop)
        self.measured = {seats: self.contest.measures(self.payoffs, seats) for seats in self.contest.hero_seats}
        self._known: dict[tuple[str, Setup, int | None], pl.Series] = {}

    def _answers(self, reading: _Reading, line_up: Setup, seat: int) -> pl.Series:
        """For each game. Only the field's game must give an answer, and for `--by` only where it is kept."""
        key = reading.expression.what, line_up, seat if reading.of_hero else None
        if key not in self._known:
            rows = seen_from(seat, self.tables.rows(line_up) if reading.reads_play else self.numbered, reading.of_hero)
            is_judged, is_where = line_up == self.contest.setup, reading is self.task.where
            cells = reading.expression.cells(rows, strict=is_judged and is_where)
            if is_judged and not is_where and cells.has_nulls():
                reading.expression.cells(rows.filter(self._kept(seat)))
            self._known[key] = cells.fill_null(value=False) if is_where else cells
        return self._known[key]

    def _kept(self, seat: int) -> pl.Series:
        if self.task.where is None:
            return pl.repeat(True, self.numbered.height, eager=True)
        return self._answers(self.task.where, self.contest.setup, seat)

    def _values(self, by: _Reading, seat: int) -> pl.Series:
        return self._answers(by, self.contest.setup, seat)

    def _weights(self, chosen: dict[int, pl.Series]) -> Weights:
        """A side counts in part if only some of its seats are chosen as the hero's."""
        size = common_size(self.contest.hero_seats)
        return {
            seats: np.sum([chosen[seat].to_numpy() for seat in seats], axis=0) * (size // len(seats))
            for seats in self.contest.hero_seats
        }

    @cached_property
    def _seats(self) -> list[int]:
        return [seat for seats in self.contest.hero_seats for seat in seats]

    def whole(self) -> Weights:
        return self._weights({seat: self._kept(seat) for seat in self._seats})

    def groups(self) -> Iterator[tuple[Cell, Weights]]:
        by = self.task.by
        if by is None:
            return
        values = {value for seat in self._seats for value in self._values(by, seat).filter(self._kept(seat)).unique()}
        self.task.questions.check_groups(values)
        for value in values:
            chosen = {seat: self._kept(seat) & self._values(by, seat).eq_missing(value) for seat in self._seats}
            yield value, self._weights(chosen)

    def swayed(self, reading: _Reading) -> int:
        """In how many games a line-up that is measured gives another answer than the field's own."""
        differs = np.zeros(self.numbered.height, dtype=np.bool_)
        for pair in self.contest.pairs if reading.reads_play else ():
            for seat, line_up in product(pair.seats, (pair.with_hero, pair.with_baseline)):
                other = self._answers(reading, line_up, seat).ne_missing(self._values(reading, seat))
                differs |= (other if reading is self.task.where else other & self._kept(seat)).to_numpy()
        return int(differs.sum())

    def fractions(self, weights: Weights) -> dict[Gain, tuple[Int64s, Int64s]]:
        """For each gain, what each game adds above and below the line."""

        def fraction(gain: str, sides: list[Side]) -> tuple[Int64s, Int64s]:
            parts: list[tuple[Int64s, Scaled]] = [(weights[seats], self.measured[seats][gain]) for seats in sides]
            tops = np.sum([weight * scaled.values for weight, scaled in parts], axis=0)
            return tops, np.sum([weight * scaled.divisor for weight, scaled in parts], axis=0)

        overall: dict[Gain, tuple[Int64s, Int64s]] = {gain: fraction(gain, list(weights)) for gain in (EDGE, LEAD)}
        return overall | {seats: fraction(EDGE, [seats]) for seats in weights}

    def _limits(self, gain: Gain) -> Limits:
        """What holds for the mean over all seatings need not hold for some of them."""
        if not self.task.names_hero:
            return self.contest.limits_in(self.payoffs, gain)
        return UNLIMITED if self.payoffs.out_of_range else replace(self.contest, seat=0).limits(gain)

    def sums(self, weights: Weights) -> dict[Gain, Weighted]:
        return {gain: Weighted.of(*terms, self._limits(gain)) for gain, terms in self.fractions(weights).items()}

    def rows(self, weights: Weights) -> pl.DataFrame:
        fractions, columns = self.fractions(weights), dict[str, pl.Series]()
        for gain, (tops, bottoms) in fractions.items():
            gains = pl.Series(tops / np.where(bottoms, bottoms, np.nan), nan_to_null=True)
            columns |= {gain: gains} if isinstance(gain, str) else {f"{EDGE}_{seat}": gains for seat in gain}
        whole = common_size(weights) * sum(scaled[EDGE].divisor for scaled in self.measured.values())
        weight = pl.Series(fractions[EDGE][1] / whole)
        return self.numbered.with_columns(**columns, weight=weight).filter(weight > 0)


@dataclass(frozen=True)
class _Sorter:
    """A task that gives the tally of a chunk of a duel."""

    contest: Contest
    questions: Questions

    @cached_property
    def where(self) -> _Reading | None:
        return _Reading.of(self.questions.where, self.contest.setup)

    @cached_property
    def by(self) -> _Reading | None:
        return _Reading.of(self.questions.by, self.contest.setup)

    @property
    def readings(self) -> list[_Reading]:
        return [reading for reading in (self.where, self.by) if reading]

    @property
    def reads_play(self) -> bool:
        return any(reading.reads_play for reading in self.readings)

    @property
    def names_hero(self) -> bool:
        return any(reading.of_hero for reading in self.readings)

    @property
    def setups(self) -> tuple[Setup, ...]:
        judged = [self.contest.setup] if self.reads_play else []
        return tuple(dict.fromkeys([*self.contest.setups, *judged]))

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> _Tally:
        chunk = _Chunk(self, first, count, stop)
        return _Tally(
            chunk.sums(chunk.whole()),
            {value: chunk.sums(weights) for value, weights in chunk.groups()},
            Counter({reading.expression.what: chunk.swayed(reading) for reading in self.readings}),
        )

    def add(self, ours: _Tally, later: _Tally) -> _Tally:
        values = ours.groups.keys() | later.groups.keys()
        self.questions.check_groups(values)
        groups = {value: _added(ours.groups.get(value, {}), later.groups.get(value, {})) for value in values}
        return _Tally(_added(ours.whole, later.whole), groups, ours.swayed + later.swayed)


def _gains(contest: Contest, sums: dict[Gain, Weighted]) -> Gains:
    by_seats = {seats: sums[seats].estimate() for seats in contest.hero_seats}
    edge = sums[EDGE]
    return Gains(edge.count, edge.estimate(), sums[LEAD].estimate(), by_seats, not edge.tops.squares)


def run_sorted_duel(contest: Contest, where: str | None, by: str | None, size: Size, schedule: Schedule) -> Duel:
    task = _Sorter(contest, Questions.parse(columns_with_hero(contest.setup), where, by))
    sampling = Sampling[_Tally](
        task.setups,
        play=lambda numbers: reduce(task.add, schedule.results(task, numbers, most=DUEL_CHUNK)),
        add=task.add,
        main_estimates=lambda tally: [tally.whole[EDGE].estimate()],
    )
    numbers, tally, precision = sampling.run(size)
    kept_by, grouped_by = (reading.sorting(tally.swayed) if reading else None for reading in (task.where, task.by))
    groups = tuple((value, _gains(contest, sums)) for value, sums in in_order_of_value(tally.groups))
    return Duel(contest, numbers, _gains(contest, tally.whole), precision, kept_by, grouped_by, groups)


@dataclass(frozen=True)
class _Listing:
    """A task that gives the rows of a chunk of a duel."""

    sorter: _Sorter

    @property
    def setups(self) -> tuple[Setup, ...]:
        return self.sorter.setups

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> pl.DataFrame:
        chunk = _Chunk(self.sorter, first, count, stop)
        return chunk.rows(chunk.whole())


def duel_rows(contest: Contest, where: str | None, numbers: range, schedule: Schedule) -> pl.DataFrame:
    """A row for each game that is kept. Its `weight` is the share of its seatings that are."""
    task = _Listing(_Sorter(contest, Questions.parse(columns_with_hero(contest.setup), where, None)))
    return pl.concat(list(schedule.results(task, numbers, most=DUEL_CHUNK)))
