"""`duel` measures what one way of playing gains, and `tournament` ranks several."""

from typing import Unpack

from simcards.analyses.counts import usual_count
from simcards.analyses.duel.contests import contest
from simcards.analyses.duel.duel import DuelResult, run_duel, run_selected_duel
from simcards.analyses.duel.tournament import RoundRobin, TournamentResult, run_tournament
from simcards.catalog.callables import Spec
from simcards.catalog.setup import Bots, listed_bots
from simcards.commands.request import Flags, Number, request
from simcards.present.result import check_plot
from simcards.support.errors import InputError
from simcards.support.files import PathLike

MAX_BOTS = 12
FEWER_GAMES = 2  # a tournament plays this many times fewer games than one duel would, unless the user says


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
    if where is None and by is None:
        return run_duel(played, size, asked.schedule).plot(plot)
    return run_selected_duel(played, where, by, size, asked.schedule).plot(plot)


def tournament(game: str, *, bots: Bots, plot: PathLike | None = None, **flags: Unpack[Flags]) -> TournamentResult:
    """Ranks bots by their mean gain in a field of each."""
    asked = request(game, flags)
    names = tuple(map(asked.setup.bot_name, listed_bots(bots)))
    if len(set(names)) < len(names) or not 2 <= len(names) <= MAX_BOTS:
        raise InputError(f"a tournament takes 2 to {MAX_BOTS} different bots, like --bots random,heuristic,mc:100.")
    played = RoundRobin(asked.setup, names)
    numbers = asked.numbers(usual_count(played.setups) // FEWER_GAMES)
    check_plot(plot)
    return run_tournament(played, numbers, asked.schedule).plot(plot)
