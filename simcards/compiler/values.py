"""What an expression stands for while a rule is being compiled.

A *constant* is any Python object, and stands for itself. All that depends on the game is an instance of `Runtime`, or a
tuple that holds one.
"""

import enum
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from simcards.compiler.lanes import INT64_MAX, INT64_MIN, Flag, Operand, is_truth
from simcards.model.fields import as_int64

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
    """An integer or a truth. In the lanes that are on, it lies from `low` to `high`, unless it is `wrapped`."""

    raw: Operand
    low: int = INT64_MIN
    high: int = INT64_MAX
    wrapped: Flag = False  # where Python's value may need more than 64 bits
    right_bits: int = 64  # there, this many of the low bits of `raw` are still Python's
    unsigned: Flag = False  # where, though wrapped, Python's value is `raw` read without a sign
    is_enum_flag: bool = False  # whether Python may hold it as an `enum.IntFlag`, for which `~` is something else
    most_members: int = 64  # of it as a set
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
    """Values of different kinds, such as None and a number. In each lane that is on, exactly one case holds."""

    cases: tuple[Case, ...]


@dataclass(frozen=True)
class Unset(Runtime):
    """A variable without a value. Reading it draws the complaint, in which `{}` stands for its name."""

    complaint: str = "`{}` has no value here; give it one before the loop or branch"


@dataclass(frozen=True)
class NoResult(Runtime):
    """The None that a plugin's function gave to ours. It remembers whom to blame if a number was wanted."""

    place: str
    function: str

    noun = "None"


class Fleeting(Runtime):
    """A value that cannot outlive the branch or loop that made it."""


class ListOfValues(list[Value], Runtime):
    """A list that holds values of the game. It cannot be changed."""

    noun = "a list"


class DictOfValues(dict[object, Value], Runtime):
    """A dictionary that holds values of the game under constant keys. It cannot be changed."""

    noun = "a dictionary"


class _Anything(Runtime):
    pass


ANYTHING = _Anything()  # stands in lanes whose value nobody will read
UNSET = Unset()


def plain(members: tuple[Value, ...]) -> tuple[Value, ...]:
    """What a tuple really holds, whatever the methods of its class say."""
    return members if type(members) is tuple else tuple(tuple.__iter__(members))


def is_constant(value: Value) -> bool:
    if isinstance(value, tuple):
        value = plain(value)
        return ATOMS.issuperset(map(type, value)) or all(map(is_constant, value))
    return not isinstance(value, Runtime)


def numbers_in(result: Value) -> list[Number]:
    """What a table must keep of a number, or of tuples of them. Constants need no keeping."""
    if isinstance(result, tuple):
        return [number for part in result for number in numbers_in(part)]
    if isinstance(result, int):
        return []
    assert isinstance(result, Number) and result.wrapped is False
    return [result]


def with_numbers(result: Value, raws: Iterator[Operand]) -> Value:
    """The result, with these in place of its `numbers_in`."""
    if isinstance(result, tuple):
        return tuple([with_numbers(part, raws) for part in result])
    return Number(next(raws), result.low, result.high) if isinstance(result, Number) else result


def is_none(value: Value) -> bool:
    return value is None or isinstance(value, NoResult)


def noun_of(value: Value) -> str:
    """What to call a value in a message."""
    if isinstance(value, Runtime):
        return value.noun
    if value is None:
        return "None"
    if isinstance(value, str):
        return f"the word {value[:30]!r}"
    return "a number" if isinstance(value, int) else f"of the type {type(value).__name__}"


def from_flag(flag: Flag) -> Value:
    """A truth in the lanes as a value."""
    return flag if isinstance(flag, bool) else Number(flag, 0, 1)


def as_number(value: int | Number) -> Number:
    """A constant as a `Number`. One past 64 bits keeps its low bits."""
    if isinstance(value, Number):
        return value
    is_enum_flag = isinstance(value, enum.Flag)
    if not isinstance(value, bool):
        value = int.__int__(value)  # whatever a subclass says
    if not INT64_MIN <= value <= INT64_MAX:
        return Number(as_int64(int(value)), wrapped=True, unsigned=0 < value < 1 << 64)
    return Number(value if is_truth(value) else int(value), int(value), int(value), is_enum_flag=is_enum_flag)


def as_list(members: list[Value]) -> Value:
    return members if all(map(is_constant, members)) else ListOfValues(members)


def as_dict(members: dict[object, Value]) -> Value:
    return members if all(map(is_constant, members.values())) else DictOfValues(members)
