"""`strategy`: how is it played well?"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from simcards.analyses.counts import usual_count
from simcards.analyses.learn import strategy as show
from simcards.analyses.learn.strategy import MEASURED_DEALS, Strategy, find_strategy
from simcards.commands.request import Flags, request
from simcards.present.blocks import Block
from simcards.present.charts import Chart
from simcards.present.result import Plottable, check_plot, frame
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
        """The tips are in order, each with what the list loses without it."""
        return frame(show.tip_rows(self._strategy))

    @property
    def edge(self) -> Estimate:
        """This is the list's edge among random players."""
        return self._strategy.edge

    @property
    def share(self) -> Estimate:
        """This is the share of the edge of `learned` that the list keeps."""
        return self._strategy.share

    def to_dict(self) -> JsonObject:
        return show.as_json(self._strategy)

    def _blocks(self) -> list[Block]:
        return show.as_blocks(self._strategy)

    def _caption(self) -> str:
        return show.heading(self._strategy.setup, self._strategy.numbers)

    def _charts(self) -> list[Chart]:
        return [show.chart(self._strategy)]


def strategy(game: str, *, plot: PathLike | None = None, **flags: Unpack[Flags]) -> StrategyResult:
    """Finds the tips that the bot `tips` follows, and measures them on games that did not choose them."""
    asked = request(game, flags)
    numbers = asked.numbers(usual_count([asked.setup], MEASURED_DEALS))
    check_plot(plot)
    return StrategyResult(find_strategy(asked.setup, numbers, asked.schedule)).plot(plot)
