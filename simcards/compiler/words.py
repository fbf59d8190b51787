"""How words are held in int64s, and which words each field can hold."""

import zlib
from collections.abc import Iterable

from simcards.compiler.values import UnsupportedError

MAX_WORDS = 256  # in one field
_EMPTY_CODE = 1 << 32  # beyond every checksum

FieldName = tuple[type, str]


def code_of(word: str) -> int:
    """A word's checksum. It is never 0, which every field holds at the start."""
    return zlib.crc32(word.encode()) or _EMPTY_CODE


class Vocabulary:
    """The words that rules store in each field, which are learned by compiling the rules.

    Code that read a field before all its words were known is `stale`, and has to be compiled again.
    """

    def __init__(self) -> None:
        self._stored: dict[FieldName, frozenset[str]] = {}
        self._read: set[FieldName] = set()
        self._by_code: dict[int, str] = {}
        self._with_enum_flags: set[FieldName] = set()
        self.stale = False

    def start_again(self) -> None:
        self._read.clear()
        self.stale = False

    def in_field(self, field: FieldName) -> frozenset[str]:
        self._read.add(field)
        return self._stored.get(field, frozenset())

    def add(self, field: FieldName, words: Iterable[str]) -> bool:
        """Notes that a field can hold these words, and says whether any is new to it."""
        known = self._stored.get(field, frozenset())
        widened = known.union(words)
        if widened == known:
            return False
        if len(widened) > MAX_WORDS:
            raise UnsupportedError(f"the field `{field[1]}` would hold over {MAX_WORDS} different words")
        self.tell_apart(widened)
        self._stored[field] = widened
        self.stale = self.stale or field in self._read
        return True

    def holds_enum_flags(self, field: FieldName) -> bool:
        return field in self._with_enum_flags

    def add_enum_flags(self, field: FieldName) -> None:
        """Notes that in Python a field can hold an `enum.IntFlag`."""
        self.stale = self.stale or (field in self._read and field not in self._with_enum_flags)
        self._with_enum_flags.add(field)

    def tell_apart(self, words: Iterable[str]) -> None:
        """Makes sure that no other word has the code of one of these."""
        for word in sorted(words):
            other = self._by_code.setdefault(code_of(word), word)
            if other != word:
                raise UnsupportedError(f"the words {other!r} and {word!r} have the same checksum; spell one otherwise")
