"""Puts a user's `--where`, `--by` and `--mean` to the rows of a run, a chunk at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import add

import numpy as np
import polars as pl

from simcards.analyses.simulate.answers import (
    Answers,
    Cell,
    Group,
    ScoreCounts,
    added_counts,
    in_order_of_value,
    score_counts,
)
from simcards.analyses.simulate.precision import Sampling, Size
from simcards.analyses.simulate.simulation import from_sums
from simcards.catalog.description import Description, describe
from simcards.catalog.setup import Setup
from simcards.query import ColumnType, Expression, parse_condition, parse_grouping, parse_number
from simcards.runner.sums import OddScore, Sums
from simcards.scheduler.frames import ROWS_CHUNK, as_frame, play_frame, sums_of
from simcards.scheduler.play import play
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import UNLIMITED, Estimate, Moments, Numbers, add_up
from simcards.support.arrays import StopFlag
from simcards.support.errors import InputError, brief
from simcards.support.parsing import MAX_MAGNITUDE

MAX_GROUPS = 1000

Texts = str | Iterable[str] | None


def parse_means(texts: Texts, columns: Mapping[str, ColumnType]) -> tuple[Expression, ...]:
    """Each once, in the order given."""
    given = () if texts is None else texts if isinstance(texts, Iterable) and not isinstance(texts, str) else [texts]
    return tuple({mean.text: mean for mean in (parse_number("--mean", text, columns) for text in given)}.values())


def values_of(mean: Expression, rows: pl.DataFrame) -> Numbers:
    """For each row, with NaN for a null."""
    values: Numbers = mean.numbers(rows, strict=True)
    if (np.abs(values) > MAX_MAGNITUDE).any():
        raise InputError(f"{mean.what} {brief(mean.text)}: only numbers up to {MAX_MAGNITUDE:g} can be averaged.")
    return values


def moments_of(mean: Expression, values: Numbers) -> Moments:
    """As in SQL, an average leaves the nulls out."""
    return Moments.of(values[~np.isnan(values)], limits=mean.limits())


def trusted(mean: Expression, moments: Moments, odd: OddScore | None) -> Moments:
    """Without limits that may rest on a `score_range` which some game broke."""
    unscored = {name: UNLIMITED for name in mean.columns if name.startswith("score_")}
    return replace(moments, limits=mean.limits(unscored)) if odd else moments


@dataclass(frozen=True)
class Totals:
    """Exact sums over some games."""

    sums: Sums
    means: dict[str, Moments]

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(self.sums + other.sums, add_up([self.means, other.means]))


@dataclass(frozen=True)
class Tally:
    """The same for each group of the games that are kept."""

    groups: dict[Cell, Totals] = field(default_factory=dict)  # under None if the rows are not grouped
    scores: ScoreCounts = ()
    odd: OddScore | None = None  # the first score outside `score_range`, even in a game that is not kept


@dataclass(frozen=True)
class Questions:
    where: Expression | None = None
    by: Expression | None = None
    means: tuple[Expression, ...] = ()

    @staticmethod
    def parse(
        columns: Mapping[str, ColumnType], where: str | None = None, by: str | None = None, means: Texts = None
    ) -> "Questions":
        return Questions(
            None if where is None else parse_condition("--where", where, columns),
            None if by is None else parse_grouping("--by", by, columns),
            parse_means(means, columns),
        )

    def kept(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows if self.where is None else self.where.matching(rows)

    def check_groups(self, values: Sized) -> None:
        if self.by and len(values) > MAX_GROUPS:
            raise InputError(
                f"--by {brief(self.by.text)} makes more than {MAX_GROUPS:,} groups. Make it coarser, or add --where."
            )

    def _groups(self, kept: pl.DataFrame) -> dict[Cell, pl.DataFrame]:
        if self.by is None or kept.is_empty():
            return {} if kept.is_empty() else {None: kept}
        values = self.by.cells(kept).alias("$group")
        self.check_groups(values.unique())
        return {part[0, values.name]: part for part in kept.with_columns(values).partition_by(values.name)}

    def tally(self, rows: pl.DataFrame, about: Description, odd: OddScore | None) -> Tally:
        kept = self.kept(rows)
        groups = {
            value: Totals(
                sums_of(part, about.players, about.measures),
                {mean.text: moments_of(mean, values_of(mean, part)) for mean in self.means},
            )
            for value, part in self._groups(kept).items()
        }
        scores = np.array([kept[f"score_{seat}"].to_numpy() for seat in range(about.players)])
        return Tally(groups, score_counts(scores), odd)

    def add(self, ours: Tally, later: Tally) -> Tally:
        groups = dict(ours.groups)
        for value, totals in later.groups.items():
            groups[value] = groups[value] + totals if value in groups else totals
        self.check_groups(groups)
        return Tally(groups, added_counts(ours.scores, later.scores), ours.odd or later.odd)

    def answers(self, tally: Tally, about: Description, played: int) -> Answers:
        def group(value: Cell, totals: Totals) -> Group:
            means = {mean.text: trusted(mean, totals.means[mean.text], tally.odd) for mean in self.means}
            return Group(value, from_sums(about, replace(totals.sums, out_of_range=tally.odd)), means)

        whole = group(None, reduce(add, tally.groups.values())) if tally.groups else None
        return Answers(
            about,
            played,
            whole.games if whole else None,
            where=self.where.text if self.where else None,
            by=self.by.text if self.by else None,
            groups=tuple(group(*found) for found in in_order_of_value(tally.groups)) if self.by else (),
            means=whole.means if whole else {mean.text: Moments() for mean in self.means},
            scores=tally.scores,
        )


@dataclass(frozen=True)
class _Tallying:
    """A task that gives a chunk's tally."""

    setups: tuple[Setup]
    questions: Questions

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Tally:
        (setup,) = self.setups
        batch = play(setup, first, count, stop, rows=True)
        return self.questions.tally(as_frame(setup, first, batch.rows), describe(setup), batch.sums.out_of_range)


def answer(setup: Setup, questions: Questions, size: Size, schedule: Schedule) -> Answers:
    """The main intervals are those of the means that were asked for, or else those of the seats' scores."""

    def play_some(numbers: range) -> Tally:
        return reduce(questions.add, schedule.results(_Tallying((setup,), questions), numbers, most=ROWS_CHUNK))

    def main_estimates(tally: Tally) -> list[Estimate]:
        found = replace(questions, by=None).answers(tally, describe(setup), 0)
        scores = [seat.score for seat in found.whole.seats] if found.whole else []
        return [moments.estimate() for moments in found.means.values() or scores]

    numbers, tally, precision = Sampling((setup,), play_some, questions.add, main_estimates).run(size)
    return replace(questions.answers(tally, describe(setup, numbers), len(numbers)), precision=precision)


def numbered_rows(setup: Setup, first: int, count: int) -> pl.DataFrame:
    """Rows of games that are not played. They serve an expression that asks only about the cards."""
    return pl.DataFrame({setup.unit: first + np.arange(count, dtype=np.int64)})


@dataclass(frozen=True)
class _Keeping:
    """A task that gives the numbers of the games that a condition keeps."""

    setups: tuple[Setup]
    where: Expression

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> list[int]:
        (setup,) = self.setups
        needs_play = self.where.columns.keys() - {setup.unit}
        rows = play_frame(setup, first, count, stop) if needs_play else numbered_rows(setup, first, count)
        return self.where.matching(rows)[setup.unit].to_list()


def kept_numbers(setup: Setup, where: Expression, numbers: range, schedule: Schedule) -> Iterator[int]:
    for chunk in schedule.results(_Keeping((setup,), where), numbers, most=ROWS_CHUNK):
        yield from chunk
