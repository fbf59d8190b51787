"""`simulate`: how do many deals or matches come out?"""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Unpack

from simcards.commands.request import Flags, check_plot, request
from simcards.commands.result import Plottable, frame
from simcards.experiments.counts import usual_count
from simcards.experiments.simulation import Simulation, all_rows, from_sums, run_simulation
from simcards.present import simulation as show
from simcards.present import text
from simcards.present.charts import Chart
from simcards.run.description import describe
from simcards.run.play import kernel_for
from simcards.run.schedule import Schedule
from simcards.run.setup import Setup
from simcards.support.errors import InputError
from simcards.support.files import PathLike
from simcards.support.json_types import JsonObject

if TYPE_CHECKING:
    import polars as pl

log = logging.getLogger("simcards")


@dataclass(frozen=True, repr=False)
class SimulateResult(Plottable):
    _run: Simulation
    _rows: Callable[[], "pl.DataFrame"] = field(compare=False)

    @property
    def count(self) -> int:
        return self._run.count

    @property
    def moves(self) -> float:
        """The mean number of moves."""
        return self._run.moves

    @property
    def seats(self) -> "pl.DataFrame":
        """A row a seat, with the keys of the JSON."""
        return frame(show.seats_json(self._run))

    @property
    def facts(self) -> "pl.DataFrame":
        """The game's own figures."""
        return frame(show.facts_json(self._run))

    @cached_property
    def rows(self) -> "pl.DataFrame":
        """A row a deal or match, as `out=` stores them. They are played again on first use, and held in memory."""
        return self._rows()

    def to_dict(self) -> JsonObject:
        return show.as_json(self._run)

    def __str__(self) -> str:
        return show.as_text(self._run)

    def _caption(self) -> str:
        return f"{show.heading(self._run)}\nLines are 95% intervals."

    def _charts(self) -> list[Chart]:
        return show.charts(self._run)


def _timed(setup: Setup, numbers: range, schedule: Schedule) -> Simulation:
    if not schedule.scheduler:
        kernel_for(setup)  # so that compiling is not timed
    began = time.perf_counter()
    run = run_simulation(setup, numbers, schedule)
    seconds = time.perf_counter() - began
    log.info("%s in %.2f s: %s a second.", text.games(run.count, setup.unit), seconds, f"{run.count / seconds:,.0f}")
    return run


def simulate(
    game: str,
    *,
    bots: str | Sequence[str] = "random",
    plot: PathLike | None = None,
    out: PathLike | None = None,
    resume: bool = False,
    **flags: Unpack[Flags],
) -> SimulateResult:
    """Plays many deals or matches, and sums them up by seat."""
    asked = request(game, flags, bots)
    setup, schedule, numbers = asked.setup, asked.schedule, asked.numbers(usual_count([asked.setup]))
    if resume and out is None:
        raise InputError("--resume finishes a stored run; name its folder with --out DIR.")
    check_plot(plot)
    if out is None:
        run = _timed(setup, numbers, schedule)
    else:
        from simcards.formats.runs import store

        run = from_sums(describe(setup, numbers), store(setup, numbers, schedule, out, resume))
    return SimulateResult(run, partial(all_rows, setup, numbers, schedule)).plot(plot)
