"""What does a stored run show? It is read a shard at a time."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import polars as pl

from simcards.experiments.simulation import Simulation, from_sums
from simcards.formats.expressions import Expression, frame_columns, parse_condition
from simcards.formats.stored.reading import StoredRun
from simcards.formats.stored.shards import Shard
from simcards.formats.stored.totals import first_odd_score
from simcards.run.chunks import in_order
from simcards.run.description import Description
from simcards.run.frames import sums_of
from simcards.run.schedule import Schedule
from simcards.run.sums import OddScore, Sums
from simcards.support.errors import InputError
from simcards.support.progress import progress_bar

MAX_GROUPS = 1000

Cell = int | float | str | None


@dataclass(frozen=True)
class Group:
    value: Cell  # of the column that the rows are grouped by
    games: Simulation


@dataclass(frozen=True)
class RunSummary:
    about: Description
    stored: int  # games in the folder, whether `where` keeps them or not
    where: str | None
    by: str | None
    whole: Simulation | None  # None if no row matches
    groups: tuple[Group, ...]  # in the order of their values; none without `by`
    odd_score: OddScore | None  # the first outside the game's `score_range`, on which no interval then rests

    @property
    def count(self) -> int:
        return self.whole.count if self.whole else 0

    @property
    def is_complete(self) -> bool:
        return self.stored == self.about.count


def _words_seen(run: StoredRun) -> dict[str, list[str]]:
    seen: dict[str, set[str]] = {}
    for shard in run.shards:
        for column in run.rows(shard).select(pl.col(pl.String)):
            seen.setdefault(column.name, set()).update(column.drop_nulls().unique())
    return {name: sorted(words) for name, words in seen.items()}


def condition_for(run: StoredRun, where: str) -> Expression:
    """`--where`, checked. If the run's game is unknown, the words in its rows give spellings but rule nothing out."""
    sample, words = run.rows(run.shards[0]), run.declared_words
    if words is not None:
        return parse_condition("--where", where, frame_columns(sample, words, dealt_by=run.dealt_by))
    return parse_condition(
        "--where", where, frame_columns(sample, _words_seen(run), may_hold_others=True, dealt_by=run.dealt_by)
    )


def _kept(rows: pl.DataFrame, where: Expression | None) -> pl.DataFrame:
    return rows if where is None else where.matching(rows)


def kept_rows(run: StoredRun, where: Expression | None, *, progress: bool) -> Iterator[pl.DataFrame]:
    """The rows that `where` keeps, a shard at a time."""
    with progress_bar("reading", len(run.shards), progress) as advance:
        for shard in run.shards:
            yield _kept(run.rows(shard), where)
            advance(1)


def _check_group_count(by: str | None, count: int) -> None:
    if count > MAX_GROUPS:
        raise InputError(f"--by {by} makes more than {MAX_GROUPS:,} groups. Choose another column, or add --where.")


@dataclass
class _Totals:
    by_value: dict[Cell, Sums]  # under None if the rows are not grouped
    odd: OddScore | None  # in any row, even one that `where` leaves out

    def add(self, other: "_Totals") -> None:
        for value, part in other.by_value.items():
            self.by_value[value] = self.by_value[value] + part if value in self.by_value else part
        self.odd = self.odd or other.odd


def _shard_totals(run: StoredRun, where: Expression | None, by: str | None, shard: Shard) -> _Totals:
    about, rows = run.manifest.about, run.rows(shard)
    kept = _kept(rows, where)
    parts: dict[Cell, pl.DataFrame] = {} if kept.is_empty() else {None: kept}
    if by is not None:
        _check_group_count(by, kept[by].n_unique())
        parts = {part[0, by]: part for part in kept.partition_by(by)}
    sums = {value: sums_of(part, about.players, about.measures) for value, part in parts.items()}
    return _Totals(sums, first_odd_score(rows, about))


def _run_totals(run: StoredRun, where: Expression | None, by: str | None, schedule: Schedule) -> _Totals:
    totals = _Totals({}, None)
    with (
        ThreadPoolExecutor(schedule.threads) as pool,
        progress_bar("reading", len(run.shards), schedule.progress) as advance,
    ):

        def submit(shard: Shard) -> Future[_Totals]:
            return pool.submit(_shard_totals, run, where, by, shard)

        for _, found in in_order(submit, run.shards, schedule.threads, lambda future: future.result()):
            totals.add(found)
            _check_group_count(by, len(totals.by_value))
            advance(1)
    return totals


def summarize_run(run: StoredRun, where: Expression | None, by: str | None, schedule: Schedule) -> RunSummary:
    about, totals = run.manifest.about, _run_totals(run, where, by, schedule)
    sums = {value: replace(part, out_of_range=totals.odd) for value, part in totals.by_value.items()}
    values = sorted(sums, key=lambda value: (value is None, value)) if by else []
    return RunSummary(
        about=about,
        stored=run.count,
        where=where.text if where else None,
        by=by,
        whole=from_sums(about, reduce(add, sums.values())) if sums else None,
        groups=tuple(Group(value, from_sums(about, sums[value])) for value in values),
        odd_score=totals.odd,
    )
