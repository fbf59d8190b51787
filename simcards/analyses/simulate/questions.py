"""Puts a user's `--where`, `--by` and `--mean` to the rows of a run, played or stored, a chunk at a time."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add

import numpy as np
import polars as pl

from simcards.analyses.simulate.answers import Answers, Cell, Item, Tally, Totals, check_groups, counts_by_seat
from simcards.analyses.simulate.simulation import seats_json
from simcards.catalog.description import Description, describe
from simcards.catalog.setup import Setup
from simcards.present.result import frame
from simcards.query import (
    ColumnType,
    Expression,
    frame_columns,
    parse_condition,
    parse_grouping,
    parse_number,
    setup_columns,
)
from simcards.query.screening import Screen, numbered_rows
from simcards.scheduler.chunks import in_order
from simcards.scheduler.frames import ROWS_CHUNK, clusters_of, frame_of, games_with, play_frame, sums_of
from simcards.scheduler.play import play
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import Moments, Numbers
from simcards.store.shards import Shard, StoredRun
from simcards.support import files
from simcards.support.arrays import Int64s
from simcards.support.environment import progress_bar
from simcards.support.errors import InputError, brief
from simcards.support.files import PathLike
from simcards.support.json_types import JsonObject

LARGEST_VALUE = 1e300  # of a mean, so that its interval and its differences are still floats
_FORMULA_START = r"^([=+@\t\r-])"

Texts = str | Iterable[str] | None


def parse_means(texts: Texts, columns: Mapping[str, ColumnType]) -> tuple[Expression, ...]:
    """Parses each expression once, in the order given."""
    given = () if texts is None else texts if isinstance(texts, Iterable) and not isinstance(texts, str) else [texts]
    return tuple({mean.text: mean for mean in (parse_number("--mean", text, columns) for text in given)}.values())


def values_of(mean: Expression, rows: pl.DataFrame) -> Numbers:
    """Returns a value for each row, with NaN for a null."""
    values: Numbers = mean.numbers(rows, strict=True)
    if (np.abs(values) > LARGEST_VALUE).any():
        raise InputError(f"{mean.what} {brief(mean.text)}: only numbers up to {LARGEST_VALUE:g} can be averaged.")
    return values


def moments_of(mean: Expression, values: Numbers, clusters: Int64s | None = None) -> Moments:
    """As in SQL, an average leaves the nulls out."""
    known = ~np.isnan(values)
    found = Moments.of(values[known], limits=mean.limits(), clusters=None if clusters is None else clusters[known])
    return replace(found, unit=mean.unit)


@dataclass(frozen=True)
class Questions:
    where: Expression | None = None
    by: Expression | None = None
    means: tuple[Expression, ...] = ()

    @staticmethod
    def parse(columns: Mapping[str, ColumnType], where: str | None, by: str | None, means: Texts = None) -> "Questions":
        return Questions(
            None if where is None else parse_condition("--where", where, columns),
            None if by is None else parse_grouping("--by", by, columns),
            parse_means(means, columns),
        )

    @property
    def texts(self) -> tuple[str | None, str | None, tuple[str, ...]]:
        where, by = (one.text if one else None for one in (self.where, self.by))
        return where, by, tuple(mean.text for mean in self.means)

    @property
    def words(self) -> tuple[str, ...]:
        """Those of the columns that `by` reads, in their declared order."""
        return tuple(word for column in self.by.columns.values() for word in column.words or ()) if self.by else ()

    def kept(self, rows: pl.DataFrame) -> pl.DataFrame:
        return self.where.matching(rows) if self.where else rows

    def groups(self, kept: pl.DataFrame) -> dict[Cell, pl.DataFrame]:
        if self.by is None:
            return {}
        values = self.by.cells(kept).alias("$group")
        check_groups(values.unique())
        return {part[0, values.name]: part for part in kept.with_columns(values).partition_by(values.name)}

    def _totals(self, rows: pl.DataFrame, about: Description) -> Totals:
        means = {mean.text: moments_of(mean, values_of(mean, rows), clusters_of(rows)) for mean in self.means}
        return Totals(sums_of(rows, about.players, about.measures), means)

    def tally(self, kept: pl.DataFrame, about: Description) -> Tally:
        if kept.is_empty():
            return Tally()
        groups = {value: self._totals(part, about) for value, part in self.groups(kept).items()}
        whole = reduce(add, groups.values()) if groups and not about.per else self._totals(kept, about)
        scores = (kept[f"score_{seat}"].to_numpy() for seat in range(about.players))
        return Tally(whole, groups, counts_by_seat(scores), self.words)

    def play(
        self, setup: Setup, numbers: range, schedule: Schedule, keeps_rows: bool = False
    ) -> tuple[Tally, pl.DataFrame]:
        """Plays the games, and returns their tally and, if `keeps_rows`, the rows that `where` keeps."""
        total, frames, screen = Tally(), [], Screen.of(self.where, (setup,), len(numbers))
        work, most = partial(self._play_chunk, screen, keeps_rows), games_with(ROWS_CHUNK, setup)
        for tally, rows in schedule.apply(work, setup, numbers, most=most, share=screen.share):
            total += tally
            frames.append(rows)
        return total, pl.concat(frames)

    def _play_chunk(self, screen: Screen, keeps_rows: bool, setup: Setup, chunk: range) -> tuple[Tally, pl.DataFrame]:
        numbers = screen.passing(chunk)
        batch = play(setup, numbers, rows=True)
        kept = self.kept(frame_of(setup, numbers, batch))
        tally = self.tally(kept, describe(setup)) if any(self.texts) or setup.per_deal else Tally(Totals(batch.sums))
        return tally, kept if keeps_rows else pl.DataFrame()


def _kept_in_chunk(where: Expression, screen: Screen, setup: Setup, chunk: range) -> list[int]:
    rows_of = play_frame if where.columns.keys() - {setup.unit} else numbered_rows
    return where.matching(rows_of(setup, screen.passing(chunk)))[setup.unit].to_list()


def kept_numbers(setup: Setup, where: Expression, numbers: range, schedule: Schedule) -> Iterator[int]:
    screen = Screen.of(where, (setup,), len(numbers))
    work = partial(_kept_in_chunk, where, screen)
    for chunk in schedule.apply(work, setup, numbers, most=ROWS_CHUNK, share=screen.share):
        yield from chunk


# Games that are stored


def _words_seen(run: StoredRun) -> dict[str, list[str]]:
    seen: dict[str, set[str]] = {}
    for shard in run.shards:
        for column in run.rows(shard).select(pl.col(pl.String)):
            seen.setdefault(column.name, set()).update(column.drop_nulls().unique())
    return {name: sorted(words) for name, words in seen.items()}


def stored_questions(run: StoredRun, where: str | None, by: str | None, means: Texts) -> Questions:
    """Parses the questions. If the run's game is unknown, the words in its rows give spellings but rule nothing out."""
    if where is None and by is None and not means:
        return Questions()
    declared = run.declared_words
    words = _words_seen(run) if declared is None else declared
    columns = frame_columns(run.rows(run.shards[0]), words, may_hold_others=declared is None, dealt_by=run.dealt_by)
    if means and run.setup:  # so that an interval keeps within what the game allows, as in `simulate`
        known = setup_columns(run.setup)
        columns |= {name: replace(columns[name], limits=known[name].limits) for name in columns.keys() & known}
    return Questions.parse(columns, where, by, means)


def by_shard(run: StoredRun, read: Callable[[pl.DataFrame], Item], schedule: Schedule) -> Iterator[Item]:
    """Yields what `read` makes of each shard's rows, in order."""

    def read_shard(shard: Shard) -> Item:
        return read(run.rows(shard))

    with (
        ThreadPoolExecutor(schedule.threads) as pool,
        progress_bar("reading", len(run.shards), schedule.progress) as advance,
    ):
        for _, found in in_order(lambda one: pool.submit(read_shard, one), run.shards, schedule.threads, Future.result):
            yield found
            advance(1)


def stored_tally(run: StoredRun, questions: Questions, schedule: Schedule) -> Tally:
    return sum(by_shard(run, lambda rows: questions.tally(questions.kept(rows), run.manifest.about), schedule), Tally())


class Summary(Answers):
    @property
    def seats(self) -> pl.DataFrame:
        """A row for each seat, or with `by` for each group and seat."""
        if self._by is None:
            return frame({"count": self.count} | seat for seat in seats_json(self._whole))
        groups = self.groups
        is_taken = self._by in groups.columns[1:]  # a game may have a fact named `count`
        return groups.rename({"value": f"by_{self._by}" if is_taken else self._by}, strict=False)

    def to_dict(self) -> JsonObject:
        stored = {"stored": self._played, "complete": self._played == self._about.count}
        return super().to_dict() | {"where": self._where, "by": self._by, **stored}


def export(path: PathLike, parts: Iterable[pl.DataFrame]) -> None:
    """Writes one CSV file. Text that a spreadsheet would run as a formula gets an apostrophe, in the header too."""
    with files.TABLE.writing(path) as file:
        for place, rows in enumerate(parts):
            harmless = rows.with_columns(pl.col(pl.String).str.replace(_FORMULA_START, "'$1"))
            harmless = harmless.rename(lambda name: re.sub(_FORMULA_START, r"'\1", name))
            file.write(harmless.write_csv(include_header=place == 0).encode())
