"""Plays the games of `simulate`. Polars is imported only once a question is asked or a frame is wanted."""

import logging
import os
import time
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from operator import add
from typing import TYPE_CHECKING

from simcards.analyses.counts import Precision, Sampling, Size, check_replayed
from simcards.analyses.simulate import simulation
from simcards.analyses.simulate.answers import Answers, Tally, Totals, counts_by_seat
from simcards.catalog.description import describe
from simcards.catalog.setup import Setup
from simcards.present import text
from simcards.present.result import Frame, frame
from simcards.runner.runner import kernel_for
from simcards.scheduler.play import play
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import Estimate
from simcards.support.files import PathLike, as_path

if TYPE_CHECKING:
    from simcards.analyses.simulate.questions import Questions

PLOTTED_GAMES = 10_000  # whose scores are counted for the histogram. To count them all would slow fast bots down.

log = logging.getLogger("simcards")


def _summed(plotted: range, setup: Setup, numbers: range) -> Tally:
    """Tallies a chunk that nothing is asked of. It counts the scores of the games `plotted`."""
    counted, tally = numbers[: plotted.stop - numbers.start if numbers.start in plotted else 0], Tally()
    if counted:
        batch = play(setup, counted, rows=True, facts=False)
        tally = Tally(Totals(batch.sums), scores=counts_by_seat(batch.rows[: setup.players]))
    if rest := numbers[len(counted) :]:
        tally += Tally(Totals(play(setup, rest).sums))
    return tally


@dataclass(frozen=True)
class Run:
    """What `simulate` was asked to play, and where."""

    setup: Setup
    size: Size
    questions: "Questions | None"
    schedule: Schedule = field(compare=False)
    folder: str | None = field(default=None, compare=False)  # in which it is stored

    def tally(self, numbers: range) -> Tally:
        if self.questions:
            return self.questions.play(self.setup, numbers, self.schedule)[0]
        return reduce(
            add, self.schedule.apply(partial(_summed, self.size.numbers[:PLOTTED_GAMES]), self.setup, numbers)
        )

    def _result(self, numbers: range, tally: Tally, precision: Precision | None = None) -> "SimulateResult":
        texts = self.questions.texts if self.questions else (None, None, ())
        return SimulateResult(describe(self.setup, numbers), len(numbers), tally, *texts, precision, self)

    def _main_estimates(self, tally: Tally) -> list[Estimate]:
        """Returns the means that were asked for, or else the seats' mean scores."""
        if not (whole := tally.whole):
            return []
        scores = [seat.score for seat in simulation.from_sums(describe(self.setup), whole.sums).seats]
        return [moments.estimate() for moments in whole.means.values() or scores]

    def played(self) -> "SimulateResult":
        self.schedule.train([self.setup])  # neither training nor compiling is timed
        if not self.schedule.scheduler:
            kernel_for(self.setup, len(self.size.numbers))
        began = time.perf_counter()
        numbers, tally, precision = Sampling((self.setup,), self.tally, self._main_estimates).run(self.size)
        seconds = time.perf_counter() - began
        speed = f"{len(numbers) / seconds:,.0f}"
        log.info("%s in %.2f s: %s a second.", text.games(len(numbers), self.setup.unit), seconds, speed)
        return self._result(numbers, tally, precision)

    def stored(self, out: PathLike, resume: bool) -> "SimulateResult":
        """Stores every game, whatever is asked. The questions are then put to the stored rows."""
        from simcards.analyses.simulate.questions import Questions, stored_tally
        from simcards.store.runs import store
        from simcards.store.shards import StoredRun

        sums = store(self.setup, self.size.numbers, self.schedule, out, resume)
        run = StoredRun(out, lambda: self.setup.plugins)
        if self.questions:
            tally = stored_tally(run, self.questions, self.schedule)
        else:
            first_rows = run.rows(run.shards[0]).head(PLOTTED_GAMES)
            tally = Tally(Totals(sums), scores=Questions().tally(first_rows, run.manifest.about).scores)
        return replace(self, folder=os.path.abspath(as_path(out)))._result(self.size.numbers, tally)


class SimulateResult(Answers):
    _run: Run

    @property
    def moves(self) -> float:
        """The mean number of moves."""
        return self._whole.moves

    @property
    def seats(self) -> Frame:
        """A row for each seat, with the keys of the JSON."""
        return frame(simulation.seats_json(self._whole))

    @property
    def facts(self) -> Frame:
        """The game's own figures."""
        return frame(simulation.facts_json(self._whole))

    @cached_property
    def rows(self) -> Frame:
        """The rows that are kept, as `out=` stores them.

        The games are played again on first use. A Python bot may play otherwise then, so its stored rows are read.
        """
        import polars as pl

        from simcards.analyses.simulate.questions import Questions, by_shard
        from simcards.store.shards import StoredRun

        run, setup = self._run, self._run.setup
        questions, numbers = run.questions or Questions(), run.size.numbers[: self._played]
        if run.folder and setup.python_bots:
            rows = pl.concat(by_shard(StoredRun(run.folder, lambda: setup.plugins), questions.kept, run.schedule))
            rows = rows.filter(pl.col(setup.unit) < numbers.stop)  # the run may have been extended since
            again = questions.tally(rows, self._about)
        else:
            again, rows = questions.play(setup, numbers, run.schedule, keeps_rows=True)
        check_replayed((self._tally.whole, self._tally.groups), (again.whole, again.groups))
        return rows
