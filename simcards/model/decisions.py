"""The kinds of decision that a game has, and their moves."""

import re
from dataclasses import dataclass

from simcards.model.cards import SUIT_LETTERS, SUIT_NAMES
from simcards.support.parsing import named

Seat = int
Seats = int  # a set of seats: seat 0 is bit 0
Moves = int  # a set of moves; a move is a set of one

STOP = 1 << 61  # the one move among cards that is not a card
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
        """The move for a word; none, if it is not one of `words`."""
        return sum((word == self.words[place]) << place for place in range(len(self.words)))

    def word(self, move: Moves) -> str:
        found = self.words[0]
        for place in range(1, len(self.words)):
            if move >> place & 1:
                found = self.words[place]
        return found

    def read(self, text: str) -> Moves:
        """The move that a person means by a word, with or without the decision's name. This is not compiled."""
        word = text.rpartition(":")[2]
        suit = _SUIT_SPELLINGS.get(re.sub("[\ufe0e\ufe0f ]", "", word.lower()))
        return 1 << self.words.index(named(self.name, suit if suit in self.words else word, self.words))


PLAY = Decision("play")
