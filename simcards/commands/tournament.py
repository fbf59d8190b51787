"""`tournament`: which of these bots is strongest?"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from simcards.analyses.counts import usual_count
from simcards.analyses.duel import tournament_output as show
from simcards.analyses.duel.tournament import RoundRobin, Tournament, run_tournament
from simcards.catalog.setup import Bots, listed_bots
from simcards.commands.request import Flags, check_plot, request
from simcards.commands.result import Plottable, frame
from simcards.present.charts import Chart, CrossTable
from simcards.support.errors import InputError
from simcards.support.files import PathLike
from simcards.support.json_types import JsonObject

if TYPE_CHECKING:
    import polars as pl

MAX_BOTS = 12
FEWER_GAMES = 2  # a tournament plays this many times fewer games than one duel would, unless the user says


@dataclass(frozen=True, repr=False)
class TournamentResult(Plottable):
    _played: Tournament

    @property
    def cells(self) -> "pl.DataFrame":
        """The edge of each hero in each field."""
        return frame(show.cell_rows(self._played))

    @property
    def ranking(self) -> "pl.DataFrame":
        """Each bot's mean edge over all fields, from the best down."""
        return frame(show.ranking_rows(self._played))

    @property
    def cycles(self) -> list[list[str]]:
        """Bots that each clearly gain in a field of the next, and the last in a field of the first."""
        return self._played.cycles

    def to_dict(self) -> JsonObject:
        return show.as_json(self._played)

    def __str__(self) -> str:
        return show.as_text(self._played)

    def _caption(self) -> str:
        return show.heading(self._played)

    def _charts(self) -> list[Chart | CrossTable]:
        return show.charts(self._played)


def tournament(game: str, *, bots: Bots, plot: PathLike | None = None, **flags: Unpack[Flags]) -> TournamentResult:
    """Ranks bots by their mean edge in a field of each."""
    asked = request(game, flags)
    names = tuple(map(asked.setup.bot_name, listed_bots(bots)))
    if len(set(names)) < len(names) or not 2 <= len(names) <= MAX_BOTS:
        raise InputError(f"a tournament takes 2 to {MAX_BOTS} different bots, like --bots random,heuristic,mc:100.")
    played = RoundRobin(asked.setup, names)
    numbers = asked.numbers(usual_count(played.setups) // FEWER_GAMES)
    check_plot(plot)
    return TournamentResult(run_tournament(played, numbers, asked.schedule)).plot(plot)
