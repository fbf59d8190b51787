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
    suit_number,
    suit_of,
    suits_with,
)
from simcards.model.decisions import EVERYONE, PLAY, STOP, Decision, Moves, Seat, Seats, numbers
from simcards.model.fields import by_seat, field, row
from simcards.model.game import Game
from simcards.model.hidden import HiddenCards
from simcards.model.hints import hints, reveal_nothing, reveal_ranked, reveal_void
from simcards.model.measures import Measure, shares
from simcards.model.narration import Narrator, TrickNarrator, narrator
from simcards.model.options import option, target
from simcards.model.packs import STANDARD, Pack, card, card_name, card_names, cards, suit_name
from simcards.model.rng import pick
from simcards.model.roles import cards_won, match_deals, pile, seat_piles, sides, sitting_out, trumps
from simcards.model.strategy import CERTAIN, adviser, ahead, ahead_of_both, best, bot, feature, habit, python_bot
from simcards.model.talk import Talk
from simcards.model.tricks import TrickGame
from simcards.support.errors import InputError

__all__ = [
    "BLACK",
    "CERTAIN",
    "CLUBS",
    "DIAMONDS",
    "EVERYONE",
    "FULL_PACK",
    "HEARTS",
    "JOKERS",
    "PLAY",
    "SPADES",
    "STANDARD",
    "STOP",
    "SUITS",
    "Cards",
    "Decision",
    "Game",
    "HiddenCards",
    "InputError",
    "Measure",
    "Moves",
    "Narrator",
    "Pack",
    "Ranks",
    "Seat",
    "Seats",
    "Talk",
    "TrickGame",
    "TrickNarrator",
    "above",
    "adviser",
    "ahead",
    "ahead_of_both",
    "below",
    "best",
    "bot",
    "by_seat",
    "card",
    "card_name",
    "card_names",
    "cards",
    "cards_won",
    "count",
    "count_suits",
    "each",
    "feature",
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
    "match_deals",
    "narrator",
    "numbers",
    "of_ranks",
    "option",
    "pick",
    "pile",
    "position",
    "python_bot",
    "rank_of",
    "ranks",
    "ranks_of",
    "reveal_nothing",
    "reveal_ranked",
    "reveal_void",
    "row",
    "seat_piles",
    "shares",
    "sides",
    "sitting_out",
    "suit_name",
    "suit_number",
    "suit_of",
    "suits_with",
    "target",
    "trumps",
]
