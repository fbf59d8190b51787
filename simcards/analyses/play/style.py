"""Suit symbols and colour, as far as the place that text goes to can show them."""

import os
import re
import shutil
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TextIO

from simcards.model.bits import each
from simcards.model.packs import Pack

SYMBOLS = {"clubs": "♣", "diamonds": "♦", "hearts": "♥", "spades": "♠"}
RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN = (f"\x1b[{code}m" for code in range(31, 37))
BOLD, PLAIN = "\x1b[1m", "\x1b[0m"
CLEAR_SCREEN = "\x1b[H\x1b[2J\x1b[3J"  # and what has scrolled off it
USUAL_WIDTH, LEAST_WIDTH = 100, 40

_USUAL_COLOURS = {"clubs": BOLD, "diamonds": BOLD + RED, "hearts": BOLD + RED, "spades": BOLD}
_OTHER_COLOURS = (GREEN, RED, YELLOW, CYAN, BLUE, MAGENTA)


def obeys_codes(stream: TextIO) -> bool:
    """Whether it is a terminal that takes ANSI codes. The old console of Windows does not."""
    is_old_console = os.name == "nt" and not {"WT_SESSION", "TERM", "TERM_PROGRAM"} & set(os.environ)
    return stream.isatty() and os.environ.get("TERM") != "dumb" and not is_old_console


def _can_encode(stream: TextIO, characters: str) -> bool:
    try:
        characters.encode(getattr(stream, "encoding", None) or "utf-8")
    except (UnicodeError, LookupError):
        return False
    return True


def _whole_words(words: dict[str, str]) -> re.Pattern[str]:
    alternatives = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<![\w'])(?:{alternatives})(?![\w'])")


@dataclass(frozen=True)
class Style:
    pack: Pack
    symbols: bool = False
    colour: bool = False
    width: int = USUAL_WIDTH

    @classmethod
    def of(cls, pack: Pack, stream: TextIO) -> Self:
        width = min(max(shutil.get_terminal_size().columns, LEAST_WIDTH), USUAL_WIDTH)
        colour = obeys_codes(stream) and not os.environ.get("NO_COLOR")
        return cls(
            pack, _can_encode(stream, "".join(SYMBOLS.values())), colour, width if stream.isatty() else USUAL_WIDTH
        )

    @cached_property
    def _faces(self) -> dict[str, str]:
        """How each card of a suit is shown, by its name. The pack can read each face as that card."""
        faces = {}
        for suit in self.pack.suits:
            suit_name = self.pack.suit_name(suit)
            for card in each(suit):
                name, rank = self.pack.name(card), self.pack.rank_name(card)
                letter = name.removeprefix(rank)
                has_symbol = self.symbols and suit_name in SYMBOLS and letter == suit_name[0].upper()
                is_ten = rank == "T" and suit_name in SYMBOLS
                faces[name] = ("10" if is_ten else rank) + (SYMBOLS[suit_name] if has_symbol else letter)
        return faces

    @cached_property
    def _painted_faces(self) -> dict[str, str]:
        painted = dict[str, str]()
        for place, suit in enumerate(self.pack.suits):
            colour = _USUAL_COLOURS.get(self.pack.suit_name(suit), _OTHER_COLOURS[place % len(_OTHER_COLOURS)])
            painted |= {self._faces[name]: f"{colour}{self._faces[name]}{PLAIN}" for name in self.pack.names(suit)}
        return painted

    def with_faces(self, text: str) -> str:
        """With `10♥` for `TH`."""
        return _whole_words(self._faces).sub(lambda found: self._faces[found[0]], text)

    def painted(self, text: str) -> str:
        """The last step, since the codes of colours would upset columns."""
        faces = self._painted_faces
        return _whole_words(faces).sub(lambda found: faces[found[0]], text) if self.colour else text
