"""What does a stored run show? It is read a shard at a time."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial, reduce
from operator import add

import polars as pl

from simcards.experiments.simulation import Simulation, from_sums
from simcards.formats.expressions import Expression, frame_columns, parse_condition
from simcards.formats.stored.reading import StoredRun
from simcards.formats.stored.shards import Shard
from simcards.run.chunks import in_order
from simcards.run.description import Description
from simcards.run.frames import sums_of
from simcards.run.play import Sums
from simcards.run.schedule import Schedule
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

    @property
    def count(self) -> int:
        return self.whole.count if self.whole else 0

    @property
    def is_complete(self) -> bool:
        return self.stored == self.about.header["count"]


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
        return parse_condition("--where", where, frame_columns(sample, words))
    return parse_condition("--where", where, frame_columns(sample, _words_seen(run), may_hold_others=True))


def _kept(run: StoredRun, where: Expression | None, shard: Shard) -> pl.DataFrame:
    rows = run.rows(shard)
    return rows if where is None else where.matching(rows)


def kept_rows(run: StoredRun, where: Expression | None, *, progress: bool) -> Iterator[pl.DataFrame]:
    """The rows that `where` keeps, a shard at a time."""
    with progress_bar("reading", len(run.shards), progress) as advance:
        for shard in run.shards:
            yield _kept(run, where, shard)
            advance(1)


def _check_group_count(by: str | None, count: int) -> None:
    if count > MAX_GROUPS:
        raise InputError(f"--by {by} makes more than {MAX_GROUPS:,} groups. Choose another column, or add --where.")


def _shard_sums(run: StoredRun, where: Expression | None, by: str | None, shard: Shard) -> dict[Cell, Sums]:
    rows, about = _kept(run, where, shard), run.manifest.about
    summed = partial(sums_of, players=about.header["players"], measures=about.measures)
    if rows.is_empty():
        return {}
    if by is None:
        return {None: summed(rows)}
    _check_group_count(by, rows[by].n_unique())
    return {part[0, by]: summed(part) for part in rows.partition_by(by)}


def _sums_by_group(run: StoredRun, where: Expression | None, by: str | None, schedule: Schedule) -> dict[Cell, Sums]:
    sums: dict[Cell, Sums] = {}
    with (
        ThreadPoolExecutor(schedule.threads) as pool,
        progress_bar("reading", len(run.shards), schedule.progress) as advance,
    ):

        def submit(shard: Shard) -> Future[dict[Cell, Sums]]:
            return pool.submit(_shard_sums, run, where, by, shard)

        for _, found in in_order(submit, run.shards, schedule.threads, lambda future: future.result()):
            for value, part in found.items():
                sums[value] = sums[value] + part if value in sums else part
            _check_group_count(by, len(sums))
            advance(1)
    return sums


def summarize_run(run: StoredRun, where: Expression | None, by: str | None, schedule: Schedule) -> RunSummary:
    about, sums = run.manifest.about, _sums_by_group(run, where, by, schedule)
    values = sorted(sums, key=lambda value: (value is None, value)) if by else []
    return RunSummary(
        about=about,
        stored=run.count,
        where=where.text if where else None,
        by=by,
        whole=from_sums(about, reduce(add, sums.values())) if sums else None,
        groups=tuple(Group(value, from_sums(about, sums[value])) for value in values),
    )
