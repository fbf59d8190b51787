"""`duel`: what does this way of playing gain?"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from simcards.commands.request import Flags, Number, check_plot, request
from simcards.commands.result import Plottable, frame
from simcards.experiments.contests import contest
from simcards.experiments.counts import usual_count
from simcards.experiments.duel import Duel, run_duel
from simcards.present import duel as show
from simcards.present.charts import Chart
from simcards.stats.estimates import Estimate
from simcards.support.files import PathLike
from simcards.support.json_types import JsonObject

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, repr=False)
class DuelResult(Plottable):
    _duel: Duel

    @property
    def count(self) -> int:
        return len(self._duel.numbers)

    @property
    def edge(self) -> Estimate:
        """What the hero gains over the baseline, in the same seat on the same cards."""
        return self._duel.edge

    @property
    def lead(self) -> Estimate:
        """The hero against the mean of its rivals, in its own games. A partner is no rival."""
        return self._duel.lead

    @property
    def seats(self) -> "pl.DataFrame":
        """The edge by seat. Partners whose seats the hero took together have the same."""
        return frame(show.seat_rows(self._duel))

    def to_dict(self) -> JsonObject:
        return show.as_json(self._duel)

    def __str__(self) -> str:
        return show.as_text(self._duel)

    def _caption(self) -> str:
        return show.heading(self._duel)

    def _charts(self) -> list[Chart]:
        return [show.chart(self._duel)]


def duel(
    game: str,
    *,
    hero: str,
    field: str = "random",
    seat: Number | None = None,
    baseline: str | None = None,
    ally: str | None = None,
    plot: PathLike | None = None,
    **flags: Unpack[Flags],
) -> DuelResult:
    """Measures what one bot gains among others, on duplicate deals."""
    asked = request(game, flags)
    played = contest(asked.setup, hero, field, baseline, ally, seat)
    numbers = asked.numbers(usual_count(played.setups))
    check_plot(plot)
    return DuelResult(run_duel(played, numbers, asked.schedule)).plot(plot)
