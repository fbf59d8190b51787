"""What does this stored run show? It is read a shard at a time."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from simcards.commands.request import Number, check_plot, schedule_of
from simcards.commands.result import Plottable, frame
from simcards.experiments.simulation import Simulation, from_sums
from simcards.formats import sql
from simcards.formats.runs import read_manifest, read_shard, shards_in
from simcards.present import simulation as show
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.run.chunks import in_order
from simcards.run.description import Description
from simcards.run.frames import sums_of
from simcards.run.play import Sums
from simcards.support.errors import InputError
from simcards.support.files import PathLike, check_writable, replacing
from simcards.support.parsing import named
from simcards.support.progress import progress_bar

MAX_GROUPS, MAX_PLOTTED = 1000, 30
log = logging.getLogger("simcards")


def _as_text(rows: pl.DataFrame) -> pl.DataFrame:
    """Keeps a spreadsheet from running a cell of text as a formula."""
    return rows.with_columns(pl.col(pl.String).str.replace(r"^([=+@\t\r-])", "'$1"))


@dataclass(frozen=True, repr=False)
class Summary(Plottable):
    _about: Description
    _whole: Simulation | None  # None if no row matches
    _groups: dict[Any, Simulation]
    _where: str | None
    _by: str | None
    _stored: int

    @property
    def count(self) -> int:
        return self._whole.count if self._whole else 0

    @property
    def seats(self) -> pl.DataFrame:
        """A row for each seat, or with `by` for each group and seat."""
        parts = self._groups.items() if self._by else [(None, self._whole)] if self._whole else []
        return frame(
            ({self._by: value} if self._by else {}) | {"count": part.count} | seat
            for value, part in parts
            for seat in show.seats_json(part)
        )

    def to_dict(self) -> dict[str, Any]:
        whole = (
            show.as_json(self._whole)
            if self._whole
            else self._about.header | {"count": 0, "seats": [], "moves": None, "facts": []}
        )
        whole |= {
            "where": self._where,
            "by": self._by,
            "stored": self._stored,
            "complete": self._stored == self._about.header["count"],
        }
        keys = ("count", "seats", "moves", "facts")
        groups = [
            {"value": value} | {key: show.as_json(part)[key] for key in keys} for value, part in self._groups.items()
        ]
        return whole | ({"groups": groups} if self._by else {})

    def _caption(self) -> str:
        heading = text.heading(self._about.title, self._about.header | {"count": self._stored}, self._about.low_wins)
        return heading + (f"\nWhere {self._where}: {self.count:,} of them" if self._where else "")

    def __str__(self) -> str:
        unit = self._about.header["unit"]
        parts = [
            f"{self._by} = {value}: {text.games(part.count, unit)}\n\n{show.tables(part)}"
            for value, part in self._groups.items()
        ]
        return "\n\n".join(
            [self._caption(), *(parts or [show.tables(self._whole) if self._whole else "No row matches."])]
        )

    def _charts(self) -> list[Chart]:
        if self._whole is None:
            raise InputError("no row matches, so there is nothing to plot.")
        if not self._by:
            return show.charts(self._whole)
        largest = sorted(self._groups, key=lambda value: -self._groups[value].count)[:MAX_PLOTTED]
        points = tuple(
            Point(f"{self._by} = {value}", outcome.score.estimate(), f"seat {outcome.seat}")
            for value, part in self._groups.items()
            for outcome in part.seats
            if value in largest
        )
        top = max(points, key=lambda point: point.estimate.mean)
        title = f"The highest mean is that of {top.series} where {top.label}"
        title += f" (the {MAX_PLOTTED} largest groups)" * (len(self._groups) > MAX_PLOTTED)
        return [Chart(title, f"points a {self._about.header['unit']}, with 95% intervals", points)]


def _shards(shards: list[tuple[range, Path]], where: str | None, progress: bool = False) -> Iterator[pl.DataFrame]:
    with progress_bar("reading", len(shards), progress) as advance:
        for shard in shards:
            yield sql.matching(where, read_shard(*shard))
            advance(1)


def _check_groups(by: str | None, groups: int) -> None:
    if groups > MAX_GROUPS:
        raise InputError(f"--by {by} makes more than {MAX_GROUPS:,} groups. Choose another column, or add --where.")


def _shard_sums(about: Description, where: str | None, by: str | None, shard: tuple[range, Path]) -> dict[Any, Sums]:
    rows = sql.matching(where, read_shard(*shard))
    _check_groups(by, rows[by].n_unique() if by else 1)
    groups = rows.partition_by(by, as_dict=True) if by else {(None,): rows}
    return {
        key[0]: sums_of(group, about.header["players"], about.measures) for key, group in groups.items() if group.height
    }


def summarize(
    folder: PathLike,
    *,
    where: str | None = None,
    by: str | None = None,
    plot: PathLike | None = None,
    csv: PathLike | None = None,
    rows_csv: PathLike | None = None,
    threads: Number | None = None,
    progress: bool = False,
) -> Summary:
    """The tables of a stored run. `csv` saves the table by seat, and `rows_csv` every row that `where` keeps."""
    about, shards = Description.from_dict(read_manifest(folder)), shards_in(Path(folder))
    if not shards:
        raise InputError(f"{folder} holds no games yet. Finish the run with `simulate` and --resume.")
    sample = read_shard(*shards[0])
    labels = [label for column in sample.select(pl.col(pl.String)) for label in column.drop_nulls().unique()]
    condition = None if where is None else sql.checked("--where", where, sample.clear(), True, labels)
    by = None if by is None else named("column", by, sample.columns)
    check_plot(plot)
    for export in filter(None, (csv, rows_csv)):
        check_writable(export, ".csv")
    stored = sum(len(numbers) for numbers, _ in shards)
    if stored < about.header["count"]:
        log.warning("This run is unfinished: it holds %s of %s games.", f"{stored:,}", f"{about.header['count']:,}")

    sums: dict[Any, Sums] = {}
    workers = schedule_of({"threads": threads}).threads
    with ThreadPoolExecutor(workers) as pool, progress_bar("reading", len(shards), progress) as advance:
        work = partial(_shard_sums, about, condition, by)
        for _, found in in_order(
            lambda shard: pool.submit(work, shard), shards, workers, lambda future: future.result()
        ):
            sums |= {value: sums[value] + part if value in sums else part for value, part in found.items()}
            _check_groups(by, len(sums))
            advance(1)
    groups = {value: from_sums(about, sums[value]) for value in sorted(sums, key=lambda one: (one is None, one))}
    totals = list(sums.values())
    whole = from_sums(about, sum(totals[1:], totals[0])) if totals else None
    result = Summary(about, whole, groups if by else {}, where, by, stored)

    for path, parts in ((csv, iter([result.seats])), (rows_csv, _shards(shards, condition, progress))):
        if path is not None:
            with replacing(path) as file:
                for place, rows in enumerate(parts):
                    file.write(_as_text(rows).write_csv(include_header=place == 0).encode())
    return result.plot(plot)
