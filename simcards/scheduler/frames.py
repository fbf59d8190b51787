"""Turns the engine's rows into Polars frames, and frames into the engine's sums."""

from dataclasses import dataclass
from itertools import chain
from types import SimpleNamespace
from typing import cast

import numpy as np
import polars as pl

from simcards.catalog.setup import Setup
from simcards.engine.job import WHOLE_WIN
from simcards.model.fields import Measure
from simcards.runner.jobs import columns_of
from simcards.runner.runner import Sums
from simcards.scheduler.play import play
from simcards.support.arrays import Int64s, StopFlag

ROWS_CHUNK = 1 << 16  # games whose rows one thread holds at a time


def as_frame(setup: Setup, first: int, cells: Int64s, only: Int64s | None = None) -> pl.DataFrame:
    """Names the cells of the games from the first, or of those that `only` numbers."""
    series = [pl.Series(setup.unit, first + np.arange(cells.shape[1], dtype=np.int64) if only is None else only)]
    for place, column in enumerate(columns_of(setup)):
        if column.labels:
            series.append(pl.Series(column.name, [*column.labels, None], dtype=pl.String).gather(cells[place]))
        else:
            is_share = setup.players <= place < 2 * setup.players
            series.append(pl.Series(column.name, cells[place] / WHOLE_WIN if is_share else cells[place]))
    return pl.DataFrame(series)


def empty_frame(setup: Setup) -> pl.DataFrame:
    return as_frame(setup, 0, np.zeros((len(columns_of(setup)), 0), np.int64))


def play_frame(setup: Setup, first: int, count: int, stop: StopFlag | None, only: Int64s | None = None) -> pl.DataFrame:
    return as_frame(setup, first, play(setup, first, count, stop, only=only, rows=True).rows, only)


@dataclass(frozen=True)
class Frames:
    """A task that gives rows."""

    setups: tuple[Setup]

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> pl.DataFrame:
        return play_frame(self.setups[0], first, count, stop)


def _terms(measure: Measure, players: int, names: list[str]) -> tuple[pl.Expr, pl.Expr]:
    """Gives what a row adds above and below the line of a measure."""
    facts = {name: "score" if name == "scores" else name for name in measure.facts}
    pooled = frozenset(name for name, column in facts.items() if column not in names)
    deal = SimpleNamespace(seats=range(players))
    for name, column in facts.items():
        setattr(deal, name, [pl.col(f"{column}_{seat}") for seat in deal.seats] if name in pooled else pl.col(column))
    return cast(tuple[pl.Expr, pl.Expr], measure.terms(deal, range(players), pooled))


def sums_of(frame: pl.DataFrame, players: int, measures: tuple[Measure, ...]) -> Sums:
    """Sums stored rows as the engine would have. It does not look for scores that are out of range."""
    pairs = [(pl.col(f"score_{seat}"), (pl.col(f"win_{seat}") * WHOLE_WIN).round()) for seat in range(players)]
    pairs += [_terms(measure, players, frame.columns) for measure in measures]
    named = {f"${place}": term for place, term in enumerate(chain(*pairs))}
    terms = frame.with_columns(**named).select(pl.col(list(named)).cast(pl.Int64).fill_null(0))
    arrays = [column.to_numpy() for column in terms]
    columns = list(zip(arrays[::2], arrays[1::2], strict=True))
    seats = [tuple(map(int, (x.sum(), x @ x, y.sum(), y @ y))) for x, y in columns[:players]]
    measured = [tuple(map(int, (x.sum(), y.sum(), x @ x, x @ y, y @ y))) for x, y in columns[players:]]
    return Sums(frame.height, int(frame["moves"].sum()), tuple(seats), tuple(measured))
