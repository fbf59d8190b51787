"""`strategy`: how is it played well?"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from simcards.analyses.counts import usual_count
from simcards.analyses.learn import strategy_output as show
from simcards.analyses.learn.strategy import MEASURED_DEALS, Strategy, find_strategy
from simcards.commands.request import Flags, check_plot, request
from simcards.commands.result import Plottable, frame
from simcards.present.charts import Chart
from simcards.stats.estimates import Estimate
from simcards.support.files import PathLike
from simcards.support.json_types import JsonObject

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, repr=False)
class StrategyResult(Plottable):
    _strategy: Strategy

    @property
    def count(self) -> int:
        return len(self._strategy.numbers)

    @property
    def tips(self) -> "pl.DataFrame":
        """In order, each with what the list loses without it."""
        return frame(show.tip_rows(self._strategy))

    @property
    def edge(self) -> Estimate:
        """Of the list, among random players."""
        return self._strategy.edge

    @property
    def share(self) -> Estimate:
        """Of the edge of `learned`."""
        return self._strategy.share

    def to_dict(self) -> JsonObject:
        return show.as_json(self._strategy)

    def __str__(self) -> str:
        return show.as_text(self._strategy)

    def _caption(self) -> str:
        return show.heading(self._strategy)

    def _charts(self) -> list[Chart]:
        return [show.chart(self._strategy)]


def strategy(game: str, *, plot: PathLike | None = None, **flags: Unpack[Flags]) -> StrategyResult:
    """The tips that the bot `tips` follows, measured on games that did not choose them."""
    asked = request(game, flags)
    numbers = asked.numbers(usual_count([asked.setup], MEASURED_DEALS))
    check_plot(plot)
    return StrategyResult(find_strategy(asked.setup, numbers, asked.schedule)).plot(plot)
