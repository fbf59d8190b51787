"""`simulate`: how do many deals or matches come out?"""

import logging
import math
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

from simcards.analyses.counts import usual_count
from simcards.analyses.simulate import answers_output as show
from simcards.analyses.simulate import simulation_output
from simcards.analyses.simulate.answers import Answers
from simcards.analyses.simulate.plain_runs import plain_answers, with_scores
from simcards.analyses.simulate.precision import Size
from simcards.analyses.simulate.simulation import all_rows, from_sums
from simcards.catalog import callables
from simcards.catalog.description import describe
from simcards.catalog.setup import Bots, Setup
from simcards.commands.answers import AnswersResult
from simcards.commands.request import Flags, Number, check_plot, request
from simcards.commands.result import frame
from simcards.present import text
from simcards.present.charts import AnyChart
from simcards.runner.runner import kernel_for
from simcards.scheduler.schedule import Schedule
from simcards.support.errors import InputError
from simcards.support.files import PathLike
from simcards.support.json_types import JsonObject

if TYPE_CHECKING:
    import polars as pl

    from simcards.analyses.simulate.questions import Questions

log = logging.getLogger("simcards")


@dataclass(frozen=True, repr=False)
class SimulateResult(AnswersResult):
    _setup: Setup = field(compare=False)
    _schedule: Schedule = field(compare=False)
    _questions: "Questions | None" = field(compare=False)

    @property
    def moves(self) -> float:
        """The mean number of moves."""
        return self._answers.whole.moves if self._answers.whole else math.nan

    @property
    def seats(self) -> "pl.DataFrame":
        """A row a seat, with the keys of the JSON."""
        return frame(simulation_output.seats_json(self._answers.whole) if self._answers.whole else [])

    @property
    def facts(self) -> "pl.DataFrame":
        """The game's own figures."""
        return frame(simulation_output.facts_json(self._answers.whole) if self._answers.whole else [])

    @cached_property
    def rows(self) -> "pl.DataFrame":
        """A row for each game that is kept, as `out=` stores them. They are played again on first use."""
        start, where = self._answers.about.start, self._questions.where if self._questions else None
        return all_rows(self._setup, range(start, start + self._answers.played), self._schedule, where)

    @cached_property
    def _with_scores(self) -> Answers:
        return with_scores(self._answers, self._setup, self._schedule)

    def to_dict(self) -> JsonObject:
        return show.as_json(self._answers)

    def _charts(self) -> list[AnyChart]:
        return show.charts(self._with_scores)


def _questions(setup: Setup, where: str | None, by: str | None, mean: str | Iterable[str] | None) -> "Questions | None":
    """None if nothing is asked, and then Polars is not even imported."""
    if where is None and by is None and mean in (None, (), []):
        return None
    from simcards.analyses.simulate.questions import Questions
    from simcards.query import setup_columns

    return Questions.parse(setup_columns(setup), where, by, mean)


def _played(setup: Setup, questions: "Questions | None", size: Size, schedule: Schedule) -> Answers:
    schedule.teach([setup])  # neither teaching nor compiling is timed
    if not schedule.scheduler:
        kernel_for(setup, len(size.numbers))
    began = time.perf_counter()
    if questions is None:
        found = plain_answers(setup, size, schedule)
    else:
        from simcards.analyses.simulate.questions import answer

        found = answer(setup, questions, size, schedule)
    seconds = time.perf_counter() - began
    speed = f"{found.played / seconds:,.0f}"
    log.info("%s in %.2f s: %s a second.", text.games(found.played, setup.unit), seconds, speed)
    return found


def _stored(
    setup: Setup, questions: "Questions | None", numbers: range, schedule: Schedule, out: PathLike, resume: bool
) -> Answers:
    """Every game is stored, whatever is asked. The questions are then put to the stored rows."""
    from simcards.analyses.simulate.summary import tally_run
    from simcards.store.reading import StoredRun
    from simcards.store.runs import store

    about, sums = describe(setup, numbers), store(setup, numbers, schedule, out, resume)
    if questions is None:
        return Answers(about, len(numbers), from_sums(about, sums))
    tally = tally_run(StoredRun(out, lambda: setup.plugins), questions, schedule)
    return questions.answers(tally, about, len(numbers))


def simulate(
    game: str,
    *,
    bots: Bots = "random",
    where: str | None = None,
    by: str | None = None,
    mean: str | Iterable[str] | None = None,
    precision: Number | None = None,
    plot: PathLike | None = None,
    out: PathLike | None = None,
    resume: bool = False,
    **flags: Unpack[Flags],
) -> SimulateResult:
    """Plays many deals or matches, and sums them up by seat."""
    asked = request(game, flags, bots)
    setup, schedule = asked.setup, asked.schedule
    size, questions = asked.size([setup], usual_count([setup]), precision), _questions(setup, where, by, mean)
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
    if out is None:
        found = _played(setup, questions, size, schedule)
    else:
        found = _stored(setup, questions, size.numbers, schedule, out, resume)
    return SimulateResult(found, setup, schedule, questions).plot(plot)
