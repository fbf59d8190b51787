"""How do many deals or matches come out?"""

from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add
from typing import TYPE_CHECKING, NamedTuple

from simcards.analyses.sides import competitors
from simcards.analyses.simulate.facts import Fact as Fact
from simcards.analyses.simulate.facts import MeasureSums, fact
from simcards.catalog.description import Description, Side, describe
from simcards.catalog.setup import Setup
from simcards.engine.job import WHOLE_WIN
from simcards.scheduler.play import Sums, play
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import ALPHA, SHARE, UNLIMITED, Limits, Moments
from simcards.support.arrays import StopFlag

if TYPE_CHECKING:
    import polars as pl

    from simcards.query import Expression


@dataclass(frozen=True)
class SeatOutcome:
    seat: int
    bot: str
    score: Moments  # of a deal's score, or a match's total
    wins: Moments  # of the seat's share of the win, from 0 to 1


class SeatGap(NamedTuple):
    """How far the best competitor's mean is from the worst's, in points or in win share."""

    best: Side
    worst: Side
    size: float


@dataclass(frozen=True)
class Simulation:
    about: Description
    count: int
    moves: float  # in a game, on average
    seats: tuple[SeatOutcome, ...]
    measure_sums: tuple[MeasureSums, ...]  # for each of the game's measures
    score_limits: Limits
    competitors: tuple[Side, ...]  # the seats, with partners together if their figures are the same

    @cached_property
    def facts(self) -> tuple[Fact, ...]:
        """Only those that had any case to count."""
        measured = zip(self.about.measures, self.measure_sums, strict=True)
        return tuple(fact(measure, self.count, sums, self.score_limits) for measure, sums in measured if sums.bottom)

    @property
    def score_gap(self) -> SeatGap | None:
        return _clear_gap({side: self.seats[side[0]].score for side in self.competitors}, low_wins=self.about.low_wins)

    @property
    def win_gap(self) -> SeatGap | None:
        return _clear_gap({side: self.seats[side[0]].wins for side in self.about.sides}, low_wins=False)


def _clear_gap(results: dict[Side, Moments], *, low_wins: bool) -> SeatGap | None:
    """None unless the best and the worst interval are apart, once all are widened so that they hold together."""
    order = sorted(results, key=lambda side: results[side].total)
    lowest, highest = (results[side].estimate(ALPHA / len(results)) for side in (order[0], order[-1]))
    if highest.low <= lowest.high:
        return None
    best, worst = (order[0], order[-1]) if low_wins else (order[-1], order[0])
    return SeatGap(best, worst, highest.mean - lowest.mean)


def sound_limits(about: Description, sums: Sums) -> Limits:
    """Of one seat's score in one game. A `score_range` that these games broke is not trusted."""
    return UNLIMITED if sums.out_of_range else about.score_limits


def from_sums(about: Description, sums: Sums) -> Simulation:
    """For games that are already played."""
    count, score_limits = sums.count, sound_limits(about, sums)
    seats = tuple(
        SeatOutcome(
            seat,
            about.bots[seat],
            Moments.summed(count, score, score_squares, limits=score_limits),
            Moments.summed(count, wins, win_squares, WHOLE_WIN, limits=SHARE),
        )
        for seat, (score, score_squares, wins, win_squares) in enumerate(sums.seats)
    )
    measured = tuple(MeasureSums(*terms) for terms in sums.measures)
    return Simulation(about, count, sums.moves / count, seats, measured, score_limits, competitors(about.sides, sums))


@dataclass(frozen=True)
class _Summing:
    """A task that gives a chunk's sums."""

    setups: tuple[Setup]

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Sums:
        return play(self.setups[0], first, count, stop).sums


def run_simulation(setup: Setup, numbers: range, schedule: Schedule) -> Simulation:
    return from_sums(describe(setup, numbers), reduce(add, schedule.results(_Summing((setup,)), numbers)))


def all_rows(setup: Setup, numbers: range, schedule: Schedule, where: "Expression | None" = None) -> "pl.DataFrame":
    """A row for each deal or match that is kept."""
    import polars as pl

    from simcards.scheduler.frames import ROWS_CHUNK, Frames

    chunks = schedule.results(Frames((setup,)), numbers, most=ROWS_CHUNK)
    return pl.concat([where.matching(rows) if where else rows for rows in chunks])
