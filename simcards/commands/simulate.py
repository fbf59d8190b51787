"""`simulate` plays many deals or matches, and `summarize` reads a run that it stored, or records."""

import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Unpack, cast

from simcards.analyses.counts import usual_count
from simcards.analyses.simulate.runs import Run, SimulateResult
from simcards.catalog import callables
from simcards.catalog.callables import Spec
from simcards.catalog.setup import MAX_NUMBER, PLURAL, Bots, parse_aim
from simcards.commands.request import Flags, Number, Plugins, plugins_of, request, schedule_of
from simcards.present.result import check_plot, keeping
from simcards.support import files
from simcards.support.errors import InputError
from simcards.support.files import PathLike
from simcards.support.parsing import named, whole_number

if TYPE_CHECKING:
    import polars as pl

    from simcards.analyses.simulate.questions import Summary
    from simcards.records.reading import Records
    from simcards.store.shards import StoredRun

log = logging.getLogger("simcards")


def simulate(
    game: str,
    *,
    bots: Bots = "random",
    where: str | None = None,
    by: str | None = None,
    mean: str | Iterable[str] | None = None,
    per: str | None = None,
    precision: Number | None = None,
    plot: PathLike | None = None,
    out: PathLike | None = None,
    resume: bool = False,
    **flags: Unpack[Flags],
) -> SimulateResult:
    """Plays many deals or matches, and sums them up by seat. With `per="deal"`, it sums up the deals of the matches."""
    asked = request(game, flags, bots)
    setup, questions = asked.setup.with_rows_per(per), None
    if resume and out is not None and setup.has_aiming_bots and flags.get("aim") is None:
        from simcards.store.manifest import stored_aim

        setup = replace(setup, aim=stored_aim(out) or setup.aim)
    size = asked.size([setup], usual_count([setup]), precision)
    is_asked = where is not None or by is not None or mean not in (None, (), [])
    if is_asked or setup.per_deal:  # or else Polars is not even imported
        from simcards.analyses.simulate.questions import Questions
        from simcards.query import setup_columns

        questions = Questions.parse(setup_columns(setup), where, by, mean)
    if resume and out is None:
        raise InputError("--resume finishes a stored run; name its folder with --out DIR.")
    if resume and (given := [bot for bot in setup.python_bots if bot.startswith(callables.PREFIX)]):
        raise InputError(
            f"nothing shows that {given[0]} plays as it did before, so its run cannot be resumed. "
            "Declare it in a plugin with `python_bot`."
        )
    if precision is not None and out is not None:
        raise InputError(
            "a stored run has a set count, so --out cannot go with --precision. Find the count without it."
        )
    check_plot(plot)
    run = Run(setup, size, questions, asked.schedule)
    return (run.played() if out is None else run.stored(out, resume)).plot(plot)


def _record_sources(given: "PathLike | Records | Iterable[PathLike]") -> "list[Records] | PathLike":
    """Gives the files or the list of records that were given, or else the one folder of a stored run."""
    if isinstance(given, Mapping):
        return [given]
    sources = [given] if isinstance(given, str | os.PathLike) else list(given)
    paths = [source for source in sources if isinstance(source, str | os.PathLike)]
    if not paths or len(paths) < len(sources):
        return [cast("Records", sources)]
    for path in paths:
        if files.as_path(path).is_dir() or not (path == files.STANDARD_INPUT or files.as_path(path).suffix or os.path.exists(path)):
            if len(paths) > 1:
                raise InputError(f"{path} is no file. Give one stored run, or any number of files of records.")
            return path
    return list({os.path.realpath(path): path for path in paths}.values())


def summarize(
    folder: "PathLike | Records | Iterable[PathLike]",
    *,
    where: str | None = None,
    by: str | None = None,
    mean: str | Iterable[str] | None = None,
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
) -> "Summary":
    """Sums up a stored run, or records: a file of them, several files, or a list.

    `beside` also has that bot play the records' cards, with this `aim` and `seed` unless they have their own. `csv` saves
    the table by seat, and `rows_csv` every row that `where` keeps.
    """
    from simcards.analyses.simulate.questions import export

    sources, means = _record_sources(folder), mean if mean is None or isinstance(mean, str) else list(mean)
    read_plugins = partial(plugins_of, {"plugins": plugins, "plugin": plugin})
    schedule = schedule_of({"threads": threads, "progress": progress})
    check_plot(plot)
    for table in (csv, rows_csv):
        if table is not None:
            files.TABLE.check(table)
    inputs = {f"the records in {one}": one for one in sources if isinstance(one, str | os.PathLike)} if isinstance(sources, list) else {}
    files.check_distinct({"--csv": csv, "--rows-csv": rows_csv, "--plot": plot}, inputs)
    result: Summary
    if isinstance(sources, list):
        from simcards.analyses.simulate.beside import RecordsSummary
        from simcards.analyses.simulate.playtest import played_beside, read_playtest

        playtest = read_playtest(sources, read_plugins(), per, whole_number("--seed", seed, 0, MAX_NUMBER))
        result = RecordsSummary.of(playtest, where, by, means)
        rows: Iterable[pl.DataFrame] = [result.rows]
        if beside is not None:
            setup = replace(playtest.setup, aim=parse_aim(aim or playtest.setup.aim), callables=callables.Callables())
            of_bot = played_beside(playtest, setup.with_bots([beside]), schedule)
            result = replace(result, beside=RecordsSummary.of(of_bot, where, by, means))
    else:
        from simcards.analyses.simulate.questions import Summary, by_shard, stored_questions, stored_tally
        from simcards.store.shards import StoredRun

        run = StoredRun(sources, read_plugins)
        _check_stored(run, sources, per, beside)
        questions = stored_questions(run, where, by, means)
        result = Summary(run.manifest.about, run.count, stored_tally(run, questions, schedule), *questions.texts, None)
        rows = by_shard(run, questions.kept, schedule)
    with keeping(result):
        if csv is not None:
            export(csv, [result.seats])
        if rows_csv is not None:
            export(rows_csv, rows)
    return result.plot(plot)


def _check_stored(run: "StoredRun", folder: PathLike, per: str | None, beside: Spec | None) -> None:
    if not run.shards:
        raise InputError(f"{folder} holds no games yet. Finish the run with `simulate` and --resume.")
    if beside is not None:
        raise InputError("--beside is for records. To set bots against each other, use `compare --vary bots=A,B`.")
    if per is not None and named("unit of --per", per, PLURAL) != run.manifest.about.row_unit:
        raise InputError(f"{folder} has a row for each {run.manifest.about.row_unit}. Give --per when a run is stored.")
    if run.count < len(run.manifest.numbers):
        log.warning(f"This run is unfinished: it holds {run.count:,} of {len(run.manifest.numbers):,} games.")
