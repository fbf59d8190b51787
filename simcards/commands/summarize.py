"""`summarize`: what does this stored run show?"""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import polars as pl

from simcards.analyses.simulate import summary_output as show
from simcards.analyses.simulate.summary import kept_rows, questions_for, tally_run
from simcards.commands.answers import AnswersResult
from simcards.commands.request import Number, Plugins, check_plot, plugins_of, schedule_of
from simcards.commands.result import frame, keeping
from simcards.store.manifest import MANIFEST
from simcards.store.reading import StoredRun
from simcards.store.totals import warn_of
from simcards.support.errors import InputError
from simcards.support.files import check_writable, replacing
from simcards.support.json_types import JsonObject
from simcards.support.paths import PathLike, as_path, check_distinct

log = logging.getLogger("simcards")


@dataclass(frozen=True, repr=False)
class Summary(AnswersResult):
    @property
    def seats(self) -> pl.DataFrame:
        """A row for each seat, or with `by` for each group and seat."""
        return frame(show.seats_json(self._answers))

    def to_dict(self) -> JsonObject:
        return show.as_json(self._answers)


def _check_outputs(
    folder: PathLike, run: StoredRun, plot: PathLike | None, csv: PathLike | None, rows_csv: PathLike | None
) -> None:
    check_plot(plot)
    for export in (csv, rows_csv):
        if export is not None:
            check_writable(export, ".csv")
    stored = [as_path(folder) / MANIFEST, *(shard.path for shard in run.shards)]
    check_distinct({"--csv": csv, "--rows-csv": rows_csv, "--plot": plot}, {f"the run's {p.name}": p for p in stored})


def _export(path: PathLike, parts: Iterable[pl.DataFrame]) -> None:
    with replacing(path) as file:
        for place, rows in enumerate(parts):
            file.write(show.as_csv(rows, header=place == 0))


def summarize(
    folder: PathLike,
    *,
    where: str | None = None,
    by: str | None = None,
    mean: str | Iterable[str] | None = None,
    plot: PathLike | None = None,
    csv: PathLike | None = None,
    rows_csv: PathLike | None = None,
    threads: Number | None = None,
    plugins: Plugins = None,
    plugin: Plugins = None,
    progress: bool = False,
) -> Summary:
    """The tables of a stored run. `csv` saves the table by seat, and `rows_csv` every row that `where` keeps."""
    run = StoredRun(folder, partial(plugins_of, {"plugins": plugins, "plugin": plugin}))
    if not run.shards:
        raise InputError(f"{folder} holds no games yet. Finish the run with `simulate` and --resume.")
    schedule = schedule_of({"threads": threads, "progress": progress})
    _check_outputs(folder, run, plot, csv, rows_csv)
    questions = questions_for(run, where, by, mean)
    if run.count < len(run.manifest.numbers):
        log.warning(f"This run is unfinished: it holds {run.count:,} of {len(run.manifest.numbers):,} games.")

    tally = tally_run(run, questions, schedule)
    warn_of(tally.odd)
    result = Summary(questions.answers(tally, run.manifest.about, run.count))
    with keeping(result):
        if csv is not None:
            _export(csv, [result.seats])
        if rows_csv is not None:
            _export(rows_csv, kept_rows(run, questions, progress=progress))
    return result.plot(plot)
