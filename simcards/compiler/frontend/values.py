"""What an expression stands for while a rule is being compiled, and how words are held in int64s.

A *constant* is any Python object, and stands for itself. All that depends on the game is an instance of `Runtime`, or a
tuple that holds one. These are the static and the dynamic values of partial evaluation.
"""

import enum
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from simcards.compiler.backend.int128 import Wide, bits_of, signed_limits
from simcards.compiler.backend.simd import INT64_MAX, INT64_MIN, Flag, Operand, is_truth
from simcards.model.fields import split_halves

Value: TypeAlias = object  # a constant, or a `Runtime`
Names: TypeAlias = dict[str, Value]  # variables; those that the compiler keeps for itself start with `$`

ATOMS = frozenset({int, bool, str, float, complex, bytes, range, type(None)})  # these hold nothing and never change


class UnsupportedError(Exception):
    """A rule uses something that cannot be compiled. Whoever catches it adds the file and line."""


class Runtime:
    """A value that is known only when the code runs."""

    noun = "a value of the game"  # for messages


@dataclass(frozen=True, eq=False)
class Number(Runtime):
    """An integer or a truth.

    In the lanes that are on, it lies from `low` to `high`, unless it is `wrapped`. Its `raw` form has 128
    bits if those limits need them, and otherwise 64.
    """

    raw: Operand
    low: int = INT64_MIN
    high: int = INT64_MAX
    wrapped: Flag = False  # where Python's value may need more bits than `raw` has
    right_bits: int = 128  # there, this many of the low bits of `raw` are still Python's
    is_enum_flag: bool = False  # whether Python may hold it as an `enum.IntFlag`, for which `~` is something else
    most_members: int = 128  # of it as a set
    factors: tuple[Operand, Operand] | None = None  # `raw` is their `&`, and each byte of the second is full or empty

    noun = "a number"


@dataclass(frozen=True, eq=False)
class Word(Runtime):
    """The code of one of these words. What a field holds may be a number instead, as it starts at 0."""

    code: Operand
    words: frozenset[str]
    or_number: bool = False

    noun = "a word"


class Case(NamedTuple):
    when: Flag
    value: Value


@dataclass(frozen=True, eq=False)
class Either(Runtime):
    """A tagged union of values of different kinds, such as None and a number.

    In each lane, one case holds.
    """

    cases: tuple[Case, ...]


@dataclass(frozen=True)
class Unset(Runtime):
    """A variable without a value.

    Reading it fails with the `cause`, in which `{}` stands for its name.
    """

    cause: str = "`{}` has no value here; give it one before the loop or branch"


class Transient(Runtime):
    """A value that cannot outlive the branch or loop that made it."""


class ListOfValues(list[Value], Runtime):
    """A list that holds values of the game. It cannot be changed."""

    noun = "a list"


class DictOfValues(dict[object, Value], Runtime):
    """A dictionary that holds values of the game under constant keys. It cannot be changed."""

    noun = "a dictionary"


ANYTHING = Runtime()  # stands in lanes whose value nobody will read
UNSET = Unset()


def is_constant(value: Value) -> bool:
    if isinstance(value, tuple):
        return ATOMS.issuperset(map(type, value)) or all(map(is_constant, value))
    return not isinstance(value, Runtime)


def is_number(value: Value) -> bool:
    return isinstance(value, int | Number)


def alternatives(value: Value) -> tuple[Case, ...]:
    """Gives the cases of an `Either`, and any other value as a single case."""
    return value.cases if isinstance(value, Either) else (Case(True, value),)


def noun_of(value: Value) -> str:
    """Says what to call a value in a message."""
    if isinstance(value, Runtime):
        return value.noun
    if value is None:
        return "None"
    if isinstance(value, str):
        return f"the word {value[:30]!r}"
    return "a number" if isinstance(value, int) else f"of the type {type(value).__name__}"


def from_flag(flag: Flag) -> Value:
    """Makes a value of a truth in the lanes."""
    return flag if isinstance(flag, bool) else Number(flag, 0, 1)


def any_number(raw: Operand) -> Number:
    """Makes a `Number` of which nothing is known but its width."""
    return Number(raw, *signed_limits(bits_of(raw)))


def as_number(value: int | Number) -> Number:
    """Makes a `Number` of a constant. One past 128 bits keeps its low bits."""
    if isinstance(value, Number):
        return value
    number = int(value)
    if not INT64_MIN <= number <= INT64_MAX:
        raw, (least, most) = Wide(*split_halves(number)), signed_limits(128)
        return Number(raw, number, number) if least <= number <= most else Number(raw, least, most, wrapped=True)
    return Number(value if is_truth(value) else number, number, number, is_enum_flag=isinstance(value, enum.Flag))


def as_list(members: list[Value]) -> Value:
    return members if all(map(is_constant, members)) else ListOfValues(members)


def as_dict(members: dict[object, Value]) -> Value:
    return members if all(map(is_constant, members.values())) else DictOfValues(members)


MAX_WORDS = 256  # in one field
_EMPTY_CODE = 1 << 32  # beyond every checksum

FieldName = tuple[type, str]
ENUM_FLAGS, WIDE_NUMBERS = "enum flags", "wide numbers"  # kinds of number that only some fields hold


def code_of(word: str) -> int:
    """Gives a word's CRC-32. It is never 0, which every field holds at the start."""
    return zlib.crc32(word.encode()) or _EMPTY_CODE


class Vocabulary:
    """The words and the kinds of number that rules store in each field, which are learned by compiling the rules.

    Code that read a field before all those were known is `stale`, and has to be compiled again.
    """

    def __init__(self) -> None:
        self._stored: dict[FieldName, frozenset[str]] = {}
        self._read: set[FieldName] = set()
        self._by_code: dict[int, str] = {}
        self._kinds: set[tuple[FieldName, str]] = set()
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

    def holds(self, field: FieldName, kind: str) -> bool:
        return (field, kind) in self._kinds

    def add_kind(self, field: FieldName, kind: str) -> None:
        """Notes that a field can hold ENUM_FLAGS or WIDE_NUMBERS."""
        self.stale = self.stale or (field in self._read and not self.holds(field, kind))
        self._kinds.add((field, kind))

    def tell_apart(self, words: Iterable[str]) -> None:
        """Makes sure that no other word has the code of one of these."""
        for word in sorted(words):
            other = self._by_code.setdefault(code_of(word), word)
            if other != word:
                raise UnsupportedError(f"the words {other!r} and {word!r} have the same checksum; spell one otherwise")
