"""All that a plugin needs to add a game, a variant, a bot or a habit. docs/plugins.md describes each name."""

from simcards.core.bits import count, each, highest, lowest, position
from simcards.core.cards import (
    CLUBS,
    DIAMONDS,
    FULL_PACK,
    HEARTS,
    JOKERS,
    SPADES,
    SUITS,
    above,
    below,
    card,
    cards,
    highest_rank,
    jokers,
    lowest_rank,
    rank_of,
    ranks,
    suit_of,
)
from simcards.core.fields import by_seat, field, row
from simcards.core.game import PLAY, Decision, Game
from simcards.core.measures import Measure
from simcards.core.options import option, target
from simcards.core.rng import pick
from simcards.core.strategy import bot, habit
from simcards.core.tricks import TrickGame

__all__ = [
    "CLUBS",
    "DIAMONDS",
    "FULL_PACK",
    "HEARTS",
    "JOKERS",
    "PLAY",
    "SPADES",
    "SUITS",
    "Decision",
    "Game",
    "Measure",
    "TrickGame",
    "above",
    "below",
    "bot",
    "by_seat",
    "card",
    "cards",
    "count",
    "each",
    "field",
    "habit",
    "highest",
    "highest_rank",
    "jokers",
    "lowest",
    "lowest_rank",
    "option",
    "pick",
    "position",
    "rank_of",
    "ranks",
    "row",
    "suit_of",
    "target",
]
