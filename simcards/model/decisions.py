"""The kinds of decision that a game has, and their moves."""

import re
from dataclasses import dataclass
from typing import Annotated

from simcards.model.bits import position
from simcards.model.cards import SUIT_LETTERS, SUIT_NAMES
from simcards.model.fields import MAX_SEATS
from simcards.support.errors import InputError
from simcards.support.parsing import named

Seat = Annotated[int, "Seat"]
Seats = Annotated[int, "Seats"]  # a set of seats: seat 0 is bit 0
Moves = Annotated[int, "Moves"]  # a set of moves; a move is a set of one

EVERYONE = (1 << MAX_SEATS) - 1
STOP = 1 << 61  # the one move among cards that is not a card; but see `Pack.stop`
MAX_DECISIONS = 6
MAX_WORDS = 60

_SUIT_SPELLINGS = dict(zip(("♣", "♦", "♥", "♠", *SUIT_NAMES), 2 * SUIT_LETTERS, strict=True))


@dataclass(frozen=True)
class Decision:
    """A kind of decision. Its moves are cards, or, if it has `words`, bit i is the move `name:words[i]`."""

    name: str
    words: tuple[str, ...] = ()
    sealed: bool = False  # all decide at once, so nobody sees these moves until the last is made
    chance: bool = False  # the shuffle decides, whichever bot sits there

    @property
    def any(self) -> Moves:
        """The set of all its words' moves."""
        return (1 << len(self.words)) - 1

    def move(self, word: str) -> Moves:
        """Gives the move for a word; none, if it is not one of `words`."""
        return sum((word == self.words[place]) << place for place in range(len(self.words)))

    def word(self, move: Moves) -> str:
        found = self.words[0]
        for place in range(1, len(self.words)):
            if move >> place & 1:
                found = self.words[place]
        return found

    def read(self, text: str) -> Moves:
        """Gives the move that a person means by a word, with or without the decision's name. This is not compiled."""
        word = text.rpartition(":")[2]
        if word.strip() in self.words:
            return 1 << self.words.index(word.strip())
        suit = _SUIT_SPELLINGS.get(re.sub("[\ufe0e\ufe0f ]", "", word.lower()))
        return 1 << self.words.index(named(self.name, suit if suit in self.words else word, self.words))


@dataclass(frozen=True)
class Numbers(Decision):
    """A decision whose moves are the whole numbers from `first` on. `numbers` makes one."""

    first: int = 0

    def number(self, move: Moves) -> int:
        return self.first + position(move)

    def between(self, low: int, high: int) -> Moves:
        """Gives the moves for those of the numbers from `low` to `high` that it has."""
        start, stop = max(low - self.first, 0), min(high - self.first + 1, len(self.words))
        return (1 << stop) - (1 << start) if start < stop else 0

    def just(self, number: int) -> Moves:
        """Gives the move for one number; none, if it has no such move."""
        return self.between(number, number)


def numbers(name: str, low: int, high: int, *, sealed: bool = False, chance: bool = False) -> Numbers:
    """Declares a decision among the numbers from `low` to `high`, such as a bid or the roll of a die."""
    if not 1 <= high - low + 1 <= MAX_WORDS:
        raise InputError(f"a decision has 1 to {MAX_WORDS} moves, so it cannot run from {low} to {high}")
    return Numbers(name, tuple(map(str, range(low, high + 1))), sealed, chance, low)


PLAY = Decision("play")
