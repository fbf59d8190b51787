"""What the results of `simulate` and `summarize` have in common."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from simcards.analyses.simulate import answers_output as show
from simcards.analyses.simulate.answers import Answers
from simcards.commands.result import Plottable, frame
from simcards.present.charts import AnyChart
from simcards.stats.estimates import Estimate

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, repr=False)
class AnswersResult(Plottable):
    _answers: Answers

    @property
    def count(self) -> int:
        """The games that `where` keeps."""
        return self._answers.count

    @property
    def means(self) -> dict[str, Estimate]:
        """For each expression of `mean`, by its text."""
        return {name: moments.estimate() for name, moments in self._answers.means.items()}

    @property
    def groups(self) -> "pl.DataFrame":
        """A row for each value of `by` and each seat."""
        return frame(show.group_rows(self._answers))

    def __str__(self) -> str:
        return show.as_text(self._answers)

    def _caption(self) -> str:
        return f"{show.heading(self._answers)}\nLines are 95% intervals."

    def _charts(self) -> list[AnyChart]:
        return show.charts(self._answers)
