"""How do many deals or matches come out?"""

import math
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import TYPE_CHECKING, NamedTuple

from simcards.engine.job import WHOLE_WIN
from simcards.experiments.facts import Fact as Fact
from simcards.experiments.facts import MeasureSums, fact
from simcards.run.description import Description, describe
from simcards.run.play import Sums, play
from simcards.run.schedule import Schedule
from simcards.run.setup import Setup
from simcards.stats.estimates import ALPHA, SHARE, UNLIMITED, Limits, Moments
from simcards.support.arrays import StopFlag

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class SeatOutcome:
    seat: int
    bot: str
    score: Moments  # of a deal's score, or a match's total
    wins: Moments  # of the seat's share of the win, from 0 to 1


class SeatGap(NamedTuple):
    """How far the best seat's mean is from the worst's, in points or in win share."""

    best: int
    worst: int
    size: float


@dataclass(frozen=True)
class Simulation:
    about: Description
    count: int
    moves: float  # in a game, on average
    seats: tuple[SeatOutcome, ...]
    facts: tuple[Fact, ...]  # only those that had any case to count

    @property
    def score_gap(self) -> SeatGap | None:
        return _clear_gap([outcome.score for outcome in self.seats], low_wins=self.about.low_wins)

    @property
    def win_gap(self) -> SeatGap | None:
        return _clear_gap([outcome.wins for outcome in self.seats], low_wins=False)


def _clear_gap(by_seat: list[Moments], *, low_wins: bool) -> SeatGap | None:
    """None unless the two seats' intervals are apart, once all are widened so that they hold together."""
    order = sorted(range(len(by_seat)), key=lambda seat: by_seat[seat].total)
    lowest, highest = (by_seat[seat].estimate(ALPHA / len(by_seat)) for seat in (order[0], order[-1]))
    if highest.low <= lowest.high:
        return None
    best, worst = (order[0], order[-1]) if low_wins else (order[-1], order[0])
    return SeatGap(best, worst, highest.mean - lowest.mean)


def _score_limits(about: Description, sums: Sums) -> Limits:
    """Of one seat's score in one game. A match may have any number of deals, so only the sign of its total is known."""
    if about.score_range is None:
        return UNLIMITED
    least, most = about.score_range
    if about.unit == "match":
        return 0 if least >= 0 else -math.inf, 0 if most <= 0 else math.inf
    return UNLIMITED if sums.out_of_range else about.score_range


def from_sums(about: Description, sums: Sums) -> Simulation:
    """For games that are already played."""
    count, score_limits = sums.count, _score_limits(about, sums)
    seats = tuple(
        SeatOutcome(
            seat,
            about.bots[seat],
            Moments.summed(count, score, score_squares, limits=score_limits),
            Moments.summed(count, wins, win_squares, WHOLE_WIN, limits=SHARE),
        )
        for seat, (score, score_squares, wins, win_squares) in enumerate(sums.seats)
    )
    measured = zip(about.measures, (MeasureSums(*terms) for terms in sums.measures), strict=True)
    facts = tuple(fact(measure, count, terms, score_limits) for measure, terms in measured if terms.bottom)
    return Simulation(about, count, sums.moves / count, seats, facts)


@dataclass(frozen=True)
class _Summing:
    """A task that gives a chunk's sums."""

    setups: tuple[Setup]

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Sums:
        return play(self.setups[0], first, count, stop).sums


def run_simulation(setup: Setup, numbers: range, schedule: Schedule) -> Simulation:
    return from_sums(describe(setup, numbers), reduce(add, schedule.results(_Summing((setup,)), numbers)))


def all_rows(setup: Setup, numbers: range, schedule: Schedule) -> "pl.DataFrame":
    """A row for each deal or match."""
    import polars as pl

    from simcards.run.frames import ROWS_CHUNK, Frames

    return pl.concat(list(schedule.results(Frames((setup,)), numbers, most=ROWS_CHUNK)))
