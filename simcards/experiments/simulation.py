"""How do many deals or matches come out?"""

from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import TYPE_CHECKING

from simcards.engine.job import WHOLE_WIN
from simcards.model.measures import Measure
from simcards.run.description import Description, describe
from simcards.run.play import Sums, play
from simcards.run.schedule import Schedule
from simcards.run.setup import Setup
from simcards.stats.estimates import Estimate, Moments, proportion, ratio
from simcards.support.arrays import StopFlag

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class SeatOutcome:
    seat: int
    bot: str
    score: Moments
    wins: Moments


@dataclass(frozen=True)
class Fact:
    """What one of the game's own measures came to."""

    measure: Measure
    estimate: Estimate


@dataclass(frozen=True)
class Simulation:
    about: Description
    count: int
    moves: float  # in a game, on average
    seats: tuple[SeatOutcome, ...]
    facts: tuple[Fact, ...]  # only those that had any case to count


@dataclass(frozen=True)
class _Summing:
    setups: tuple[Setup]

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Sums:
        return play(self.setups[0], first, count, stop).sums


def _fact(count: int, measure: Measure, sums: tuple[int, ...]) -> Fact:
    estimate = ratio(count, *sums)
    if not measure.percent:
        return Fact(measure, estimate)
    if sums[0] in (0, sums[1]):  # never seen, or always: a game's seats count as one trial, as they may go together
        trials = sums[1] ** 2 // sums[4]
        return Fact(measure, proportion(trials if sums[0] else 0, trials))
    return Fact(measure, Estimate(estimate.mean, max(estimate.low, 0.0), min(estimate.high, 1.0)))


def from_sums(about: Description, sums: Sums) -> Simulation:
    """For games that are already played."""
    count = sums.count
    seats = tuple(
        SeatOutcome(
            seat,
            about.bots[seat],
            Moments.summed(count, score, score_squares),
            Moments.summed(count, wins, win_squares, WHOLE_WIN, limits=(0, 1)),
        )
        for seat, (score, score_squares, wins, win_squares) in enumerate(sums.seats)
    )
    measured = zip(about.measures, sums.measures, strict=True)
    facts = tuple(_fact(count, measure, terms) for measure, terms in measured if terms[1])
    return Simulation(about, count, sums.moves / count, seats, facts)


def run_simulation(setup: Setup, numbers: range, schedule: Schedule) -> Simulation:
    return from_sums(describe(setup, numbers), reduce(add, schedule.results(_Summing((setup,)), numbers)))


def all_rows(setup: Setup, numbers: range, schedule: Schedule) -> "pl.DataFrame":
    """A row for each deal or match."""
    import polars as pl

    from simcards.run.frames import ROWS_CHUNK, Frames

    return pl.concat(list(schedule.results(Frames((setup,)), numbers, most=ROWS_CHUNK)))
