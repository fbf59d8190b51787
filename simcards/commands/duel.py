"""`duel`: what does this way of playing gain?"""

import dataclasses
import logging
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

from simcards.analyses.counts import usual_count
from simcards.analyses.duel import duel_output as show
from simcards.analyses.duel.contests import Contest, contest
from simcards.analyses.duel.duel import Duel, run_duel
from simcards.analyses.simulate.precision import Size
from simcards.catalog.callables import Spec
from simcards.commands.request import Flags, Number, check_plot, request
from simcards.commands.result import Plottable, frame
from simcards.present.charts import Chart
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import Estimate
from simcards.support.files import PathLike
from simcards.support.json_types import JsonObject

if TYPE_CHECKING:
    import polars as pl

log = logging.getLogger("simcards")


@dataclasses.dataclass(frozen=True, repr=False)
class DuelResult(Plottable):
    _duel: Duel
    _schedule: Schedule = dataclasses.field(compare=False)

    @property
    def count(self) -> int:
        """The games that `where` keeps."""
        return self._duel.gains.count

    @property
    def edge(self) -> Estimate:
        """What the hero gains over the baseline, in the same seat on the same cards."""
        return self._duel.gains.edge

    @property
    def lead(self) -> Estimate:
        """The hero against the mean of its rivals, in its own games. A partner is no rival."""
        return self._duel.gains.lead

    @property
    def seats(self) -> "pl.DataFrame":
        """The edge by seat. Partners whose seats the hero took together have the same."""
        return frame(show.seat_rows(self._duel))

    @property
    def groups(self) -> "pl.DataFrame":
        """The edge for each value of `by`."""
        return frame(show.group_rows(self._duel))

    @cached_property
    def rows(self) -> "pl.DataFrame":
        """The gains in each game that is kept. They are played again on first use, and held in memory."""
        from simcards.analyses.duel.duel_questions import duel_rows

        duel = self._duel
        return duel_rows(duel.contest, duel.where.text if duel.where else None, duel.numbers, self._schedule)

    def to_dict(self) -> JsonObject:
        return show.as_json(self._duel)

    def __str__(self) -> str:
        return show.as_text(self._duel)

    def _caption(self) -> str:
        return show.caption(self._duel)

    def _charts(self) -> list[Chart]:
        return show.charts(self._duel)


def _run(played: Contest, where: str | None, by: str | None, size: Size, schedule: Schedule) -> Duel:
    if where is None and by is None:
        return run_duel(played, size, schedule)
    from simcards.analyses.duel.duel_questions import run_sorted_duel

    found = run_sorted_duel(played, where, by, size, schedule)
    for sorting in found.sortings:
        if sorting.swayed:
            log.warning("Warning: %s depends on how the hero plays, so it may bias the edge.", sorting.flag)
    return found


def duel(
    game: str,
    *,
    hero: Spec,
    field: Spec = "random",
    seat: Number | None = None,
    baseline: Spec | None = None,
    ally: Spec | None = None,
    where: str | None = None,
    by: str | None = None,
    precision: Number | None = None,
    plot: PathLike | None = None,
    **flags: Unpack[Flags],
) -> DuelResult:
    """Measures what one bot gains among others, on duplicate deals."""
    asked = request(game, flags)
    played = contest(asked.setup, hero, field, baseline, ally, seat)
    size = asked.size(played.setups, usual_count(played.setups), precision)
    check_plot(plot)
    return DuelResult(_run(played, where, by, size, asked.schedule), asked.schedule).plot(plot)
