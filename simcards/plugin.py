"""All that a plugin needs to add a game, a variant, a bot or a habit. docs/plugins.md describes each name."""

from simcards.model.bits import count, each, highest, lowest, position
from simcards.model.cards import (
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
from simcards.model.fields import by_seat, field, row
from simcards.model.game import PLAY, Decision, Game
from simcards.model.measures import Measure
from simcards.model.options import option, target
from simcards.model.rng import pick
from simcards.model.strategy import bot, habit
from simcards.model.tricks import TrickGame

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
