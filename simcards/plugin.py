"""All that a plugin needs to add a game, a variant, a bot or a habit. docs/plugins.md describes each name.

The built-in games and bots use nothing else, so each of them is an example to copy.
"""

from simcards.model.bits import count, each, highest, lowest, position
from simcards.model.cards import (
    BLACK,
    CLUBS,
    DIAMONDS,
    FULL_PACK,
    HEARTS,
    JOKERS,
    SPADES,
    SUITS,
    Cards,
    Ranks,
    above,
    below,
    card,
    card_name,
    card_names,
    cards,
    count_suits,
    highest_of_each_suit,
    highest_rank,
    jokers,
    lowest_of_each_suit,
    lowest_rank,
    of_ranks,
    rank_of,
    ranks,
    ranks_of,
    suit_name,
    suit_number,
    suit_of,
    suits_with,
)
from simcards.model.decisions import PLAY, STOP, Decision, Moves, Seat, Seats
from simcards.model.fields import by_seat, field, row
from simcards.model.game import Game
from simcards.model.hints import hints, reveal_nothing, reveal_ranked, reveal_void
from simcards.model.measures import Measure, shares
from simcards.model.narration import Narrator, TrickNarrator, narrator
from simcards.model.options import option, target
from simcards.model.rng import pick
from simcards.model.strategy import CERTAIN, adviser, ahead, best, bot, habit
from simcards.model.talk import Talk
from simcards.model.tricks import TrickGame
from simcards.support.errors import InputError

__all__ = [
    "BLACK",
    "CERTAIN",
    "CLUBS",
    "DIAMONDS",
    "FULL_PACK",
    "HEARTS",
    "JOKERS",
    "PLAY",
    "SPADES",
    "STOP",
    "SUITS",
    "Cards",
    "Decision",
    "Game",
    "InputError",
    "Measure",
    "Moves",
    "Narrator",
    "Ranks",
    "Seat",
    "Seats",
    "Talk",
    "TrickGame",
    "TrickNarrator",
    "above",
    "adviser",
    "ahead",
    "below",
    "best",
    "bot",
    "by_seat",
    "card",
    "card_name",
    "card_names",
    "cards",
    "count",
    "count_suits",
    "each",
    "field",
    "habit",
    "highest",
    "highest_of_each_suit",
    "highest_rank",
    "hints",
    "jokers",
    "lowest",
    "lowest_of_each_suit",
    "lowest_rank",
    "narrator",
    "of_ranks",
    "option",
    "pick",
    "position",
    "rank_of",
    "ranks",
    "ranks_of",
    "reveal_nothing",
    "reveal_ranked",
    "reveal_void",
    "row",
    "shares",
    "suit_name",
    "suit_number",
    "suit_of",
    "suits_with",
    "target",
]
