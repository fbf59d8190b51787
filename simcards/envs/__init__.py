"""Environments for reinforcement learning: `batch` for speed, and `aec` for PettingZoo. See docs/library.md."""

from typing import TYPE_CHECKING, Unpack

from simcards.commands.deal_and_match import Seating, SetupFlags
from simcards.commands.request import Number
from simcards.envs.batches import MAX_SIZE, BatchEnv
from simcards.support.errors import InputError
from simcards.support.parsing import whole_number

if TYPE_CHECKING:
    from simcards.envs.zoo import CardGameEnv

__all__ = ["aec", "batch"]


def batch(
    game: str, size: Number, *, bots: Seating = None, unit: str = "deal", **flags: Unpack[SetupFlags]
) -> BatchEnv:
    """Gives so many deals at once, or matches. `bots` has None for each seat that the learner takes."""
    return BatchEnv(game, whole_number("the size of a batch", size, 1, MAX_SIZE), bots, unit, flags)


def aec(
    game: str, *, bots: Seating = None, unit: str = "deal", render_mode: str | None = None, **flags: Unpack[SetupFlags]
) -> "CardGameEnv":
    """Gives a PettingZoo environment, with an agent for each seat that `bots` leaves None."""
    try:
        from simcards.envs.zoo import CardGameEnv
    except ModuleNotFoundError as error:
        raise InputError("`aec` needs PettingZoo. Install simcards with its `rl` extra.") from error
    return CardGameEnv(game, bots, unit, render_mode, flags)
