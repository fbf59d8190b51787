"""`learn`: teach a bot this game."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from simcards.analyses.counts import DEALS_IN_A_MATCH
from simcards.analyses.learn import learning_output as show
from simcards.analyses.learn.learning import MEASURED_DEALS, Lesson, course_for, run_lesson
from simcards.catalog.callables import Spec
from simcards.catalog.specs import policy_path
from simcards.commands.request import Flags, check_plot, count_of, either, request, start_of
from simcards.commands.result import Plottable, frame, keeping
from simcards.learning.policy_file import as_file
from simcards.present.charts import Chart
from simcards.stats.estimates import Estimate
from simcards.support.errors import InputError
from simcards.support.files import PathLike, check_writable, save
from simcards.support.json_types import JsonObject
from simcards.support.paths import check_distinct

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, repr=False)
class LearnResult(Plottable):
    _lesson: Lesson
    _out: str | None = None

    @property
    def count(self) -> int:
        """The deals of training."""
        return self._lesson.policy.deals

    @property
    def edge(self) -> Estimate:
        """On fresh games, among `random` players or those that it learned against."""
        return self._lesson.edge

    @property
    def curve(self) -> "pl.DataFrame":
        """The edge after each part of the training."""
        return frame(show.curve_rows(self._lesson))

    @property
    def still_improving(self) -> bool:
        return self._lesson.still_improving

    def save(self, path: PathLike) -> "LearnResult":
        """Stores the policy, for the bot `learned:FILE`."""
        course = self._lesson.course
        with keeping(self):
            save(path, as_file(course.subject, self._lesson.policy, course.seed, course.against))
        return LearnResult(self._lesson, os.fspath(path))

    def to_dict(self) -> JsonObject:
        return show.as_json(self._lesson, self._out)

    def __str__(self) -> str:
        return show.as_text(self._lesson, self._out)

    def _caption(self) -> str:
        return show.heading(self._lesson)

    def _charts(self) -> list[Chart]:
        return [show.chart(self._lesson)]


def learn(
    game: str,
    *,
    against: Spec | None = None,
    out: PathLike | None = None,
    plot: PathLike | None = None,
    **flags: Unpack[Flags],
) -> LearnResult:
    """Trains a policy, by self-play or among the bots `against`. `deals` or `matches` is how much it may play."""
    asked = request(game, flags)
    if either(flags, "hands"):
        raise InputError("a policy learns every hand, so `learn` takes no --hand.")
    setup, games = asked.setup, count_of(flags, asked.setup.unit)
    deals = games * DEALS_IN_A_MATCH if games and setup.in_match else games
    field, start = None if against is None else setup.bot_name(against), start_of(flags, MEASURED_DEALS)
    check_plot(plot)
    if out is not None:
        check_writable(out)
    paths = filter(None, map(policy_path, setup.with_bots([field or "random"]).policies))
    check_distinct({"--out": out, "--plot": plot}, {f"the policy {path}": path for path in paths})
    result = LearnResult(run_lesson(setup, course_for(setup, deals, field), start, asked.schedule))
    return (result if out is None else result.save(out)).plot(plot)
