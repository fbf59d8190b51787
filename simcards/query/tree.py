"""The typed tree that an expression is parsed into."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum
from fractions import Fraction

from simcards.model.cards import Cards
from simcards.runner.hands import Dealing
from simcards.stats.estimates import UNLIMITED, Limits
from simcards.support.errors import InputError

MAX_HEIGHT = 120  # operations inside one another, well within Python's limit on recursion
MAX_SIZE = 20_000  # nodes, counting again those that IN, BETWEEN and CASE repeat
TOO_DEEP = "it nests too deeply. Write it more simply."
DEAL = "deal"  # the column that numbers single deals, or the deals of each match


class Kind(Enum):
    """The kind of a value, in the words of a message."""

    TRUTH = "true or false"
    WHOLE = "a whole number"
    FRACTION = "a number"  # exact too
    ROUNDED = "a rounded number"  # a float, such as a root or a logarithm
    WORD = "a word"
    NULL = "null"


@dataclass(frozen=True)
class ColumnType:
    """What is known of a column before any row is read."""

    kind: Kind
    words: tuple[str, ...] | None = None  # all that it can hold
    limits: Limits = UNLIMITED
    denominator: int = 1  # a column of fractions holds multiples of one over this
    may_hold_others: bool = False  # `words` are only those seen so far, so no other word is refused
    dealt_by: Callable[[], Dealing] | None = field(default=None, compare=False)  # of `DEAL`; asked only for held()


@dataclass(frozen=True)
class Constant:
    kind: Kind
    value: Fraction | str | None  # true is 1, and false 0


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType

    @property
    def kind(self) -> Kind:
        return self.type.kind


@dataclass(frozen=True)
class Operation:
    """An operator or a function. The operands that it combines have been brought to one kind."""

    name: str
    kind: Kind
    operands: tuple["Node", ...]
    height: int = field(repr=False)
    size: int = field(repr=False)


@dataclass(frozen=True)
class Held(Operation):
    """The count of how many of some cards a seat was dealt. Its one operand is the seat."""

    cards: Cards
    dealing: Dealing = field(repr=False)


Node = Constant | Column | Operation
NULL = Constant(Kind.NULL, None)


def whole(value: int) -> Constant:
    return Constant(Kind.WHOLE, Fraction(value))


def column_of(name: str, known: ColumnType) -> Column:
    """Makes a column's node. It leaves out `dealt_by`, which could not be pickled."""
    return Column(name, replace(known, dealt_by=None))


def operation(name: str, kind: Kind, *operands: Node) -> Operation:
    inner = [operand for operand in operands if isinstance(operand, Operation)]
    height = 1 + max((operand.height for operand in inner), default=0)
    size = len(operands) + sum(operand.size for operand in inner)
    if height > MAX_HEIGHT or size > MAX_SIZE:
        raise InputError(TOO_DEEP)
    return Operation(name, kind, operands, height, size)


def walk(node: Node) -> Iterator[Node]:
    """Yields the node and all that are under it."""
    yield node
    if isinstance(node, Operation):
        for operand in node.operands:
            yield from walk(operand)


def columns_in(node: Node) -> list[Column]:
    return [part for part in walk(node) if isinstance(part, Column)]
