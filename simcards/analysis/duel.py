"""What does this way of playing gain? Each deal is played with and without it, on the same cards and the same luck."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from simcards.analysis import text
from simcards.analysis.charts import Chart, Point
from simcards.analysis.request import Flags, Number, check_plot, request, usual_count
from simcards.analysis.result import Plottable, frame
from simcards.analysis.stats import Estimate, Moments, add_up
from simcards.core.engine.kernel import Words
from simcards.core.files import PathLike
from simcards.core.job import WHOLE_WIN
from simcards.core.options import whole_number
from simcards.players.specs import label
from simcards.run.play import outcomes
from simcards.run.schedule import Schedule
from simcards.run.setup import Setup

if TYPE_CHECKING:
    import polars as pl

DUEL_CHUNK = 1 << 15
Scaled = tuple[Words, int]  # a value for each game, times a divisor that keeps it whole


class Payoffs(dict[Setup, Words]):
    """What each seat gets in a chunk of games, signed so that more is better. Each line-up is played once."""

    def __init__(self, first: int, count: int, stop: Words | None) -> None:
        self.chunk = first, count, stop

    def __missing__(self, setup: Setup) -> Words:
        scores, wins = outcomes(setup, *self.chunk)
        self[setup] = wins if setup.in_match else -scores if setup.edition.game.low_wins else scores
        return self[setup]


def gain_unit(setup: Setup) -> str:
    return "points of match win share" if setup.in_match else "points a deal"


def gain_words(estimate: Estimate, setup: Setup) -> str:
    return f"{text.quoted(estimate * (100 if setup.in_match else 1))} {gain_unit(setup)}"


@dataclass(frozen=True)
class Contest:
    """The hero against the baseline, in the same seats, at a table of the set-up's bots."""

    table: Setup
    hero: str
    baseline: str
    ally: str | None = None
    seat: int | None = None

    @cached_property
    def pairs(self) -> list[tuple[int, Setup, Setup]]:
        """The hero's seat, its game, and the baseline's."""
        found, seats = [], range(self.table.players)
        for seat in seats if self.seat is None else [self.seat]:
            for helper in [other for other in seats if other != seat] if self.ally else [None]:
                bots = [self.ally or bot if other == helper else bot for other, bot in enumerate(self.table.bots)]
                games = (
                    replace(self.table, bots=(*bots[:seat], bot, *bots[seat + 1 :]))
                    for bot in (self.hero, self.baseline)
                )
                found.append((seat, next(games), next(games)))
        return found

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(dict.fromkeys(setup for _, *games in self.pairs for setup in games))

    def measures(self, payoffs: Payoffs) -> dict[Any, Scaled]:
        """Game by game: `edge`, `lead`, `harm` (what the other seats lose by the hero), and the edge in each seat."""
        scale, others = WHOLE_WIN if self.table.in_match else 1, self.table.players - 1
        terms: dict[Any, list[Words]] = {"edge": [], "lead": [], "harm": []}
        for seat, with_hero, without in self.pairs:
            own, theirs = payoffs[with_hero][seat], payoffs[with_hero].sum(axis=0) - payoffs[with_hero][seat]
            gain = own - payoffs[without][seat]
            terms["edge"].append(gain)
            terms["lead"].append(others * own - theirs)
            terms["harm"].append(payoffs[without].sum(axis=0) - payoffs[without][seat] - theirs)
            terms.setdefault(seat, []).append(gain)
        per_other = {"lead": others, "harm": others}
        return {
            key: (np.sum(parts, axis=0), len(parts) * scale * per_other.get(key, 1)) for key, parts in terms.items()
        }

    def __call__(self, first: int, count: int, stop: Words | None) -> dict[Any, Moments]:
        return {key: Moments.of(*scaled) for key, scaled in self.measures(Payoffs(first, count, stop)).items()}

    def run(self, numbers: range, schedule: Schedule, label: str = "") -> dict[Any, Moments]:
        return add_up(schedule.results(self, numbers, label, DUEL_CHUNK))

    def words(self) -> str:
        """Who sits where."""
        words = f"{label(self.hero)} in place of {label(self.baseline)}"
        words += "" if self.seat is None else f" in seat {self.seat}"
        words += f", with one {label(self.ally)} ally" if self.ally else ""
        return words + (
            f", among {label(self.table.bots[0])} players" if self.ally or self.baseline != self.table.bots[0] else ""
        )


def contest(
    setup: Setup, hero: str, field: str, baseline: str | None = None, ally: str | None = None, seat: object = None
) -> Contest:
    return Contest(
        setup.with_bots([field]),
        setup.bot_name(hero),
        setup.bot_name(field if baseline is None else baseline),
        None if ally is None else setup.bot_name(ally),
        None if seat is None else whole_number("--seat", seat, 0, setup.players - 1),
    )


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
        return f"{self._contest.words()}{',' * (',' in self._contest.words())} {verdict}"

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
