"""Turns the engine's rows into Polars frames, and frames into the engine's sums."""

from itertools import chain
from types import SimpleNamespace
from typing import cast

import numpy as np
import polars as pl

from simcards.catalog.effort import typical_deals
from simcards.catalog.setup import Setup
from simcards.engine.job import WHOLE_WIN
from simcards.model.fields import Measure
from simcards.runner.jobs import table_columns
from simcards.runner.runner import Sums
from simcards.scheduler.play import Batch, Numbers, play
from simcards.stats.estimates import ClusterSums
from simcards.support.arrays import Int64s

ROWS_CHUNK = 1 << 16  # games whose rows one thread holds at a time


def games_with(rows: int, setup: Setup) -> int:
    """Gives the number of games that have about so many rows."""
    return max(rows // typical_deals(setup.new_game()), 1) if setup.per_deal else rows


def as_frame(setup: Setup, numbers: Numbers, cells: Int64s) -> pl.DataFrame:
    """Names the cells of a row for each of these games."""
    series = [pl.Series(setup.unit, numbers, pl.Int64)]
    wins = {f"win_{seat}" for seat in range(setup.players)}
    for place, column in enumerate(table_columns(setup)):
        if column.labels:
            series.append(pl.Series(column.name, [*column.labels, None], dtype=pl.String).gather(cells[place]))
        else:
            series.append(pl.Series(column.name, cells[place] / WHOLE_WIN if column.name in wins else cells[place]))
    return pl.DataFrame(series)


def frame_of(setup: Setup, numbers: Numbers, batch: Batch) -> pl.DataFrame:
    """Gives the table of games that were played for their rows."""
    if setup.per_deal:
        return as_frame(setup, batch.deal_rows[0], batch.deal_rows[1:])
    return as_frame(setup, numbers, batch.rows)


def empty_frame(setup: Setup) -> pl.DataFrame:
    return as_frame(setup, range(0), np.zeros((len(table_columns(setup)), 0), np.int64))


def play_frame(setup: Setup, numbers: Numbers) -> pl.DataFrame:
    return frame_of(setup, numbers, play(setup, numbers, rows=True))


def _terms(measure: Measure, players: int, names: list[str]) -> tuple[pl.Expr, pl.Expr]:
    """Gives what a row adds above and below the line of a measure."""
    facts = {name: "score" if name == "scores" else name for name in measure.facts}
    pooled = frozenset(name for name, column in facts.items() if column not in names)
    deal = SimpleNamespace(seats=range(players))
    for name, column in facts.items():
        setattr(deal, name, [pl.col(f"{column}_{seat}") for seat in deal.seats] if name in pooled else pl.col(column))
    return cast(tuple[pl.Expr, pl.Expr], measure.terms(deal, range(players), pooled))


def clusters_of(frame: pl.DataFrame) -> Int64s | None:
    """Gives each row's match if the rows are the deals of matches. Only whole matches are independent."""
    return frame["match"].to_numpy() if frame.columns[:2] == ["match", "deal"] else None


def terms_of(frame: pl.DataFrame, players: int, measures: tuple[Measure, ...]) -> list[tuple[Int64s, Int64s]]:
    """Gives each seat's scores and wins, and then what the rows add above and below the line of each measure."""
    pairs = [(pl.col(f"score_{seat}"), (pl.col(f"win_{seat}") * WHOLE_WIN).round()) for seat in range(players)]
    pairs += [_terms(measure, players, frame.columns) for measure in measures]
    named = {f"${place}": term for place, term in enumerate(chain(*pairs))}
    terms = frame.with_columns(**named).select(pl.col(list(named)).cast(pl.Int64).fill_null(0))
    arrays = [column.to_numpy() for column in terms]
    return list(zip(arrays[::2], arrays[1::2], strict=True))


def sums_of(frame: pl.DataFrame, players: int, measures: tuple[Measure, ...]) -> Sums:
    """Sums stored rows as the engine would have. It does not look for scores that are out of range."""
    columns = terms_of(frame, players, measures)
    seats = [tuple(map(int, (x.sum(), x @ x, y.sum(), y @ y))) for x, y in columns[:players]]
    matches, by_match = clusters_of(frame), []
    measured = [(int(x.sum()), int(y.sum()), *ClusterSums.of(x, y, matches).whole) for x, y in columns[players:]]
    if matches is not None:
        scores, wins = zip(*columns[:players], strict=True)
        by_match = [ClusterSums.of(values, np.ones_like(values), matches).whole for values in scores + wins]
    return Sums(frame.height, int(frame["moves"].sum()), tuple(seats), tuple(measured), tuple(by_match))
