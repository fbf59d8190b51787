"""What does a stored run show? It is read a shard at a time."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

import polars as pl

from simcards.analyses.simulate.questions import Questions, Tally, Texts
from simcards.query import frame_columns, setup_columns
from simcards.scheduler.chunks import in_order
from simcards.scheduler.schedule import Schedule
from simcards.store.reading import StoredRun
from simcards.store.shards import Shard
from simcards.store.totals import first_odd_score
from simcards.support.progress import progress_bar


def _words_seen(run: StoredRun) -> dict[str, list[str]]:
    seen: dict[str, set[str]] = {}
    for shard in run.shards:
        for column in run.rows(shard).select(pl.col(pl.String)):
            seen.setdefault(column.name, set()).update(column.drop_nulls().unique())
    return {name: sorted(words) for name, words in seen.items()}


def questions_for(run: StoredRun, where: str | None, by: str | None, means: Texts) -> Questions:
    """Checked. If the run's game is unknown, the words in its rows give spellings but rule nothing out."""
    if where is None and by is None and not means:
        return Questions()
    declared = run.declared_words
    words = _words_seen(run) if declared is None else declared
    columns = frame_columns(run.rows(run.shards[0]), words, may_hold_others=declared is None, dealt_by=run.dealt_by)
    if means and run.setup:  # so that an interval keeps within what the game allows, as it does in `simulate`
        known = setup_columns(run.setup)
        columns |= {name: replace(columns[name], limits=known[name].limits) for name in columns.keys() & known}
    return Questions.parse(columns, where, by, means)


def kept_rows(run: StoredRun, questions: Questions, *, progress: bool) -> Iterator[pl.DataFrame]:
    """The rows that `where` keeps, a shard at a time."""
    with progress_bar("reading", len(run.shards), progress) as advance:
        for shard in run.shards:
            yield questions.kept(run.rows(shard))
            advance(1)


def tally_run(run: StoredRun, questions: Questions, schedule: Schedule) -> Tally:
    about, total = run.manifest.about, Tally()

    def tally(shard: Shard) -> Tally:
        rows = run.rows(shard)
        return questions.tally(rows, about, first_odd_score(rows, about))

    with (
        ThreadPoolExecutor(schedule.threads) as pool,
        progress_bar("reading", len(run.shards), schedule.progress) as advance,
    ):
        for _, found in in_order(lambda shard: pool.submit(tally, shard), run.shards, schedule.threads, Future.result):
            total = questions.add(total, found)
            advance(1)
    return total
