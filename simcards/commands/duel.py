"""What does this way of playing gain? Each deal is played with and without it, on the same cards and the same luck."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from simcards.commands.request import Flags, Number, check_plot, request
from simcards.commands.result import Plottable, frame
from simcards.experiments.contests import Contest, contest
from simcards.experiments.counts import usual_count
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.present.contests import gain_unit, line_up
from simcards.run.specs import label
from simcards.stats.estimates import Estimate, Moments
from simcards.support.files import PathLike

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, repr=False)
class Duel(Plottable):
    _contest: Contest
    _numbers: range
    _moments: dict[Any, Moments]

    @property
    def count(self) -> int:
        return len(self._numbers)

    @property
    def edge(self) -> Estimate:
        """What the hero gains over the baseline, in the same seat on the same cards."""
        return self._moments["edge"].estimate()

    @property
    def lead(self) -> Estimate:
        """The hero against the mean of the other seats in its own games."""
        return self._moments["lead"].estimate()

    @property
    def _by_seat(self) -> dict[int, Estimate]:
        return {seat: moments.estimate() for seat, moments in self._moments.items() if isinstance(seat, int)}

    @property
    def seats(self) -> "pl.DataFrame":
        """The edge by seat."""
        return frame({"seat": seat, **edge.to_dict()} for seat, edge in self._by_seat.items())

    def to_dict(self) -> dict[str, Any]:
        played = self._contest
        bots = {"hero": played.hero, "field": played.table.bots[0], "baseline": played.baseline, "ally": played.ally}
        return (
            played.table.header(self.count, self._numbers.start)
            | bots
            | {
                "seat": played.seat,
                "cheats": [name for name in dict.fromkeys(bots.values()) if name and label(name) != name],
                "edge": self.edge.to_dict(),
                "lead": self.lead.to_dict(),
                "seats": [
                    {"seat": seat, "edge": edge.to_dict(), **edge.to_dict()} for seat, edge in self._by_seat.items()
                ],
            }
        )

    def _finding(self) -> str:
        verdict = "gains" if self.edge.low > 0 else "loses" if self.edge.high < 0 else "shows no clear difference"
        return f"{line_up(self._contest)}{',' * (',' in line_up(self._contest))} {verdict}"

    def _points(self) -> tuple[Point, ...]:
        by_seat = (Point(f"edge in seat {seat}", edge) for seat, edge in self._by_seat.items())
        return Point("edge", self.edge), Point("lead over the other seats", self.lead), *by_seat

    def _caption(self) -> str:
        table = self._contest.table
        return text.heading(table.title, table.header(self.count, self._numbers.start), False)

    def __str__(self) -> str:
        table = self._contest.table
        rows = ([point.label, *text.mean_and_range(point.estimate, table.in_match, True)] for point in self._points())
        head = ["positive is better", "win share" if table.in_match else "points a deal", "95% interval"]
        return f"{self._caption()}\n\n{self._finding()}.\n\n{text.table(head, rows)}"

    def _charts(self) -> list[Chart]:
        table = self._contest.table
        return [Chart(self._finding(), f"{gain_unit(table)}, with 95% intervals", self._points(), table.in_match, 0)]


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
) -> Duel:
    """Measures what one bot gains at a table of others, on duplicate deals."""
    asked = request(game, flags)
    played = contest(asked.setup, hero, field, baseline, ally, seat)
    numbers = asked.numbers(usual_count(played.setups))
    check_plot(plot)
    return Duel(played, numbers, played.run(numbers, asked.schedule)).plot(plot)
