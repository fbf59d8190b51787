"""How do many deals or matches come out?"""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial, reduce
from itertools import groupby
from operator import add
from typing import TYPE_CHECKING, Any, Unpack

from simcards.analysis import text
from simcards.analysis.charts import Chart, Point
from simcards.analysis.request import Flags, check_plot, request, usual_count
from simcards.analysis.result import Plottable, frame
from simcards.analysis.stats import ALPHA, Estimate, Moments, finite, proportion, ratio
from simcards.core.engine.kernel import Words
from simcards.core.errors import InputError
from simcards.core.files import PathLike
from simcards.core.job import WHOLE_WIN
from simcards.core.measures import Measure
from simcards.players.specs import label
from simcards.run.description import Description, describe
from simcards.run.play import Sums, kernel_for, play
from simcards.run.schedule import Schedule
from simcards.run.setup import Setup

if TYPE_CHECKING:
    import polars as pl

log = logging.getLogger("simcards")


@dataclass(frozen=True)
class Summing:
    setups: tuple[Setup]

    def __call__(self, first: int, count: int, stop: Words | None) -> Sums:
        return play(self.setups[0], first, count, stop).sums


def all_rows(setup: Setup, numbers: range, schedule: Schedule) -> "pl.DataFrame":
    import polars as pl

    from simcards.run.frames import ROWS_CHUNK, Frames

    return pl.concat(list(schedule.results(Frames((setup,)), numbers, most=ROWS_CHUNK)))


def _fact(count: int, measure: Measure, sums: tuple[int, ...]) -> Estimate:
    estimate = ratio(count, *sums)
    if not measure.percent or not sums[1]:
        return estimate
    if sums[0] in (0, sums[1]):  # never seen, or always: a game's seats count as one trial, as they may go together
        trials = sums[1] ** 2 // sums[4]
        return proportion(trials if sums[0] else 0, trials)
    return Estimate(estimate.mean, max(estimate.low, 0.0), min(estimate.high, 1.0))


@dataclass(frozen=True, repr=False)
class Simulation(Plottable):
    _about: Description
    _sums: Sums
    _rows: Callable[[], "pl.DataFrame"] = field(compare=False)

    @property
    def count(self) -> int:
        return self._sums.count

    @property
    def moves(self) -> float:
        """The mean number of moves."""
        return self._sums.moves / self.count

    @cached_property
    def _seats(self) -> list[tuple[Moments, Moments]]:
        return [
            (Moments.summed(self.count, score, squares), Moments.summed(self.count, wins, win_squares, WHOLE_WIN))
            for score, squares, wins, win_squares in self._sums.seats
        ]

    @cached_property
    def _facts(self) -> list[tuple[Measure, Estimate]]:
        """Those that had any case to count."""
        pairs = zip(self._about.measures, self._sums.measures, strict=True)
        return [(measure, _fact(self.count, measure, sums)) for measure, sums in pairs if sums[1]]

    @property
    def seats(self) -> "pl.DataFrame":
        """A row a seat, with the keys of the JSON."""
        return frame(self.to_dict()["seats"])

    @property
    def facts(self) -> "pl.DataFrame":
        """The game's own figures."""
        return frame(self.to_dict()["facts"])

    @cached_property
    def rows(self) -> "pl.DataFrame":
        """A row a deal or match, as `out=` stores them. They are played again on first use, and held in memory."""
        return self._rows()

    def to_dict(self) -> dict[str, Any]:
        seats = []
        for seat, (bot, (score, wins)) in enumerate(zip(self._about.bots, self._seats, strict=True)):
            row = {"seat": seat, "bot": bot, "cheats": label(bot) != bot, **score.estimate().to_dict()}
            row |= {"stderr": finite(score.stderr), "sd": finite(score.deviation)}
            seats.append(row | {"win_share": wins.mean, "win_stderr": finite(wins.stderr)})
        facts = [{"section": fact.section, "label": fact.label, **estimate.to_dict()} for fact, estimate in self._facts]
        return self._about.header | {"count": self.count, "seats": seats, "moves": self.moves, "facts": facts}

    def _heading(self) -> str:
        return text.heading(self._about.title, self._about.header | {"count": self.count}, self._about.low_wins)

    def _tables(self) -> str:
        rows = [
            [
                seat,
                label(bot),
                *text.mean_and_range(score.estimate()),
                text.number(score.deviation),
                *text.mean_and_range(wins.estimate(), True),
            ]
            for seat, (bot, (score, wins)) in enumerate(zip(self._about.bots, self._seats, strict=True))
        ]
        parts = [text.table(["seat", "bot", "mean", "95% interval", "sd", "win share", "95% interval"], rows, left=2)]
        facts = []
        for section, members in groupby(self._facts, key=lambda pair: pair[0].section):
            for place, (fact, estimate) in enumerate(members):
                facts.append(["" if place else section, fact.label, *text.mean_and_range(estimate, fact.percent)])
        facts.append(["Moves", f"in a {self._about.header['unit']}", text.number(self.moves), ""])
        return "\n\n".join([*parts, text.table(["", "", "mean", "95% interval"], facts, left=2)])

    def __str__(self) -> str:
        return f"{self._heading()}\n\n{self._tables()}"

    def _caption(self) -> str:
        return self._heading() + "\nLines are 95% intervals."

    def _seat_chart(self, wins: bool) -> Chart:
        moments, unit = [pair[wins] for pair in self._seats], self._about.header["unit"]
        sign = -1 if self._about.low_wins and not wins else 1
        order = sorted(range(len(moments)), key=lambda seat: sign * moments[seat].mean)
        best, worst = (moments[seat].estimate(ALPHA / len(moments)) for seat in (order[-1], order[0]))
        if abs(best.less(worst)).low > 0:
            gap = text.number(abs(best.mean - worst.mean) * (100 if wins else 1))
            title = f"Seat {order[-1]} {'wins more' if wins else 'scores better'} than seat {order[0]}, by {gap} points"
        else:
            title = f"No seat clearly {'wins more' if wins else 'scores better'} than another"
        points = tuple(
            Point(f"seat {seat}: {label(bot)}", moments[seat].estimate()) for seat, bot in enumerate(self._about.bots)
        )
        if wins:
            return Chart(title, f"% of {text.PLURAL[unit]} won (dashed: an even share)", points, True, 1 / len(points))
        return Chart(title, f"{'penalty ' * self._about.low_wins}points a {unit}", points)

    def _charts(self) -> list[Chart]:
        return [self._seat_chart(False), self._seat_chart(True), *fact_charts({"": self})]


def _fact_title(section: str, points: list[Point], percent: bool) -> str:
    """Names a highest or lowest figure of the last series only if it is clear of all the others."""
    series = next((point for point in reversed(points) if point.estimate.mean), points[-1]).series
    order = sorted((point for point in points if point.series == series), key=lambda point: point.estimate.mean)
    start = section + (f" with {order[0].series} bots" if order[0].series else "")
    low, high = (text.mean_and_range(point.estimate, percent)[0] for point in (order[0], order[-1]))
    if len(order) == 1:
        return f"{start}: {order[0].label}, {low}"
    if all(order[-1].estimate.low > point.estimate.high for point in order[:-1]):
        return f"{start}: highest is “{order[-1].label}”, at {high}"
    if all(order[0].estimate.high < point.estimate.low for point in order[1:]):
        return f"{start}: lowest is “{order[0].label}”, at {low}"
    return f"{start}: all lie between {low} and {high}"


def fact_charts(runs: dict[str, Simulation]) -> list[Chart]:
    """A chart for each section of the game's own figures, with a series for each run."""
    sections: dict[tuple[str, bool], list[Point]] = {}
    units: dict[tuple[str, bool], str] = {}
    for name, run in runs.items():
        for fact, estimate in run._facts:
            key = fact.section, fact.percent
            sections.setdefault(key, []).append(Point(fact.label, estimate, name))
            units[key] = "%" if fact.percent else fact.unit or f"mean, a {run._about.header['unit']}"
    firsts = {section: points for (section, _), points in reversed(sections.items())}
    return [
        Chart(_fact_title(section, points, percent), units[section, percent], tuple(points), percent, 0)
        for (section, percent), points in sections.items()
        if any(point.estimate.mean for point in firsts[section])  # no pacts, say, among bots that do not talk
    ]


def simulation(
    setup: Setup, numbers: range, schedule: Schedule, sums: Sums | None = None, label: str = ""
) -> Simulation:
    sums = sums or reduce(add, schedule.results(Summing((setup,)), numbers, label))
    return Simulation(describe(setup, numbers), sums, partial(all_rows, setup, numbers, schedule))


def simulate(
    game: str,
    *,
    bots: str | Sequence[str] = "random",
    plot: PathLike | None = None,
    out: PathLike | None = None,
    resume: bool = False,
    **flags: Unpack[Flags],
) -> Simulation:
    """Plays many deals or matches, and sums them up by seat."""
    asked = request(game, flags, bots)
    setup, numbers = asked.setup, asked.numbers(usual_count([asked.setup]))
    if resume and out is None:
        raise InputError("--resume finishes a stored run; name its folder with --out DIR.")
    check_plot(plot)
    if out is None:
        if not asked.schedule.scheduler:
            kernel_for(setup)
        began = time.perf_counter()
        result = simulation(setup, numbers, asked.schedule)
        seconds = time.perf_counter() - began
        log.info(
            "%s in %.2f s: %s a second.",
            text.games(len(numbers), setup.unit),
            seconds,
            f"{len(numbers) / seconds:,.0f}",
        )
    else:
        from simcards.run.store import store

        result = simulation(setup, numbers, asked.schedule, store(setup, numbers, asked.schedule, out, resume))
    return result.plot(plot)
