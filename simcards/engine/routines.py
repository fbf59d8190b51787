"""The functions of the engine that are compiled by themselves, so that Python and the searches can call them."""

from collections.abc import Callable

from simcards.engine import bot_play, dealing, random_play, running, searching
from simcards.engine.job import Job, Lane
from simcards.model.game import Game

Routine = Callable[[Job, Lane, Game], None]

_ON_BOTH_PATHS: tuple[Routine, ...] = (
    dealing.deal,
    random_play.play_at_random,
    bot_play.play_with_bots,
    running.score,
    running.finish_deal,
    running.play_games,
    searching.enter,
    searching.step,
    searching.play_out,
)
_SCALAR_ONLY: tuple[Routine, ...] = (searching.suggest, searching.weigh)


def routines_for(width: int) -> tuple[Routine, ...]:
    """Those of a kernel with so many lanes."""
    return _ON_BOTH_PATHS + _SCALAR_ONLY if width == 1 else _ON_BOTH_PATHS
