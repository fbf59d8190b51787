"""`summarize` sums up a stored run, or records of games."""

import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import cast

import polars as pl

from simcards.analyses.simulate.questions import Summary, Texts, by_shard, export, stored_questions, stored_tally
from simcards.catalog.callables import Callables, Spec
from simcards.catalog.setup import MAX_NUMBER, PLURAL, parse_aim
from simcards.commands.request import Number, Plugins, plugins_of, schedule_of
from simcards.present.result import check_plot, keeping
from simcards.records.reading import Records
from simcards.store.shards import StoredRun
from simcards.support import files
from simcards.support.errors import InputError
from simcards.support.files import PathLike
from simcards.support.parsing import named, whole_number

log = logging.getLogger("simcards")


def _is_folder(path: PathLike) -> bool:
    """Says whether a path is meant as a stored run. One that does not exist is, unless it has a suffix."""
    place = files.as_path(path)
    return path != files.STANDARD_INPUT and (os.path.isdir(place) or not (place.suffix or os.path.exists(place)))


def _check_stored(run: StoredRun, folder: PathLike, per: str | None, beside: Spec | None) -> None:
    if not run.shards:
        raise InputError(f"{folder} holds no games yet. Finish the run with `simulate` and --resume.")
    if beside is not None:
        raise InputError("--beside is for records. To set bots against each other, use `compare --vary bots=A,B`.")
    if per is not None and named("unit of --per", per, PLURAL) != run.manifest.about.row_unit:
        raise InputError(f"{folder} has a row for each {run.manifest.about.row_unit}. Give --per when a run is stored.")
    if run.count < len(run.manifest.numbers):
        log.warning(f"This run is unfinished: it holds {run.count:,} of {len(run.manifest.numbers):,} games.")


def summarize(
    folder: Records | Iterable[PathLike],
    *,
    where: str | None = None,
    by: str | None = None,
    mean: Texts = None,
    per: str | None = None,
    beside: Spec | None = None,
    aim: str | None = None,
    seed: Number = 0,
    plot: PathLike | None = None,
    csv: PathLike | None = None,
    rows_csv: PathLike | None = None,
    threads: Number | None = None,
    plugins: Plugins = None,
    plugin: Plugins = None,
    progress: bool = False,
) -> Summary:
    """Sums up the `folder` of a stored run, or in its place records: a file of them, several files, or a list.

    `beside` also has that bot play the records' cards, with this `seed` where they have none. `csv` saves the table by
    seat, and `rows_csv` every row that `where` keeps.
    """
    given = [folder] if isinstance(folder, str | os.PathLike | Mapping) else list(folder)
    paths = {os.path.realpath(files.as_path(one)): one for one in given if isinstance(one, str | os.PathLike)}
    folders = list(filter(_is_folder, paths.values()))
    if folders and len(given) > 1:
        raise InputError(f"{folders[0]} is no file. Give one stored run, or any number of files of records.")
    read_plugins = partial(plugins_of, {"plugins": plugins, "plugin": plugin})
    schedule = schedule_of({"threads": threads, "progress": progress})
    check_plot(plot)
    for table in (csv, rows_csv):
        if table is not None:
            files.TABLE.check(table)
    inputs = {f"the input {path}": path for path in paths.values()}
    files.check_distinct({"--csv": csv, "--rows-csv": rows_csv, "--plot": plot}, inputs)
    means = mean if mean is None or isinstance(mean, str) else list(mean)

    rows: Iterable[pl.DataFrame]
    if folders:
        run = StoredRun(folders[0], read_plugins)
        _check_stored(run, folders[0], per, beside)
        questions = stored_questions(run, where, by, means)
        result = Summary(run.manifest.about, run.count, stored_tally(run, questions, schedule), *questions.texts, None)
        rows = by_shard(run, questions.kept, schedule)
    else:
        from simcards.analyses.simulate.beside import RecordsSummary
        from simcards.analyses.simulate.playtest import played_beside, read_playtest

        records = [one for one in given if not isinstance(one, str | os.PathLike)]
        sources = cast(list[Records], [*paths.values(), *([records] if records or not paths else [])])
        playtest = read_playtest(sources, read_plugins(), per, whole_number("--seed", seed, 0, MAX_NUMBER))
        result = RecordsSummary.of(playtest, where, by, means)
        rows = [result.rows]
        if beside is not None:
            setup = replace(playtest.setup, aim=parse_aim(aim or playtest.setup.aim), callables=Callables())
            of_bot = played_beside(playtest, setup.with_bots([beside]), schedule)
            result = replace(result, beside=RecordsSummary.of(of_bot, where, by, means))
    with keeping(result):
        if csv is not None:
            export(csv, [result.seats])
        if rows_csv is not None:
            export(rows_csv, rows)
    return result.plot(plot)
