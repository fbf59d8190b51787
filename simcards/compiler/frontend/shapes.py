"""Scalar replacement of aggregates: takes values apart into plain operands, and puts them together again.

That is how two values become one after a branch, how a variable goes round a loop, and how a setting reaches compiled
code. A *shape* lists the kinds of value that a variable can hold. For each kind, a *form* says which operands, or
*leaves*, hold it.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum
from types import MethodType
from typing import Self, TypeAlias, cast

from simcards.compiler.backend.int128 import Wide, WideLanes, signed_limits
from simcards.compiler.backend.simd import INT64_MAX, INT64_MIN, Operand, is_truth
from simcards.compiler.frontend.purity import own_operator
from simcards.compiler.frontend.values import (
    ANYTHING,
    Case,
    DictOfValues,
    Either,
    ListOfValues,
    Number,
    Runtime,
    Transient,
    Unset,
    Value,
    Word,
    alternatives,
    as_number,
    code_of,
    is_constant,
)
from simcards.model.fields import join_halves, split_halves

_LONG_TUPLE = 64  # a longer constant is kept whole
_GONE = Unset("`{}` cannot be used outside the branch or loop that made it")


class Blank(Enum):
    """An operand whose value does not matter. Its type does."""

    FLAG = False
    INTEGER = 2


Leaf: TypeAlias = Operand | Blank
Widen: TypeAlias = WideLanes | None  # what converts an operand to a wider type; a constant needs nothing


@dataclass(frozen=True)
class NumberForm:
    low: int
    high: int
    is_truth: bool = False
    may_wrap: bool = False
    right_bits: int = Number.right_bits
    is_enum_flag: bool = False
    is_mixed: bool = field(default=False, compare=False)  # so that True and 1 do not pass for one constant

    @property
    def bits(self) -> int:
        return 64 if self.low >= INT64_MIN and self.high <= INT64_MAX else 128

    def union(self, other: Self) -> "NumberForm":
        return NumberForm(
            min(self.low, other.low),
            max(self.high, other.high),
            self.is_truth and other.is_truth,
            self.may_wrap or other.may_wrap,
            min(self.right_bits, other.right_bits),
            self.is_enum_flag or other.is_enum_flag,
            self.is_mixed or other.is_mixed or self.is_truth != other.is_truth,
        )

    def leaves(self, value: Value, widen: Widen) -> list[Leaf]:
        if not isinstance(value, int | Number):
            blanks: list[Leaf] = [Blank.FLAG] if self.is_truth else [Blank.INTEGER] * (self.bits // 64)
            return blanks + [Blank.FLAG] * self.may_wrap
        number = as_number(value)
        found: list[Leaf] = [number.raw]
        if self.bits > 64:
            found = [*(widen.halves(number.raw) if widen else split_halves(cast(int, value)))]
        elif is_truth(number.raw) and not self.is_truth:
            found = [int(number.raw) if isinstance(number.raw, bool) else cast(WideLanes, widen).integer(number.raw)]
        return found + [number.wrapped] * self.may_wrap

    def build(self, leaves: Iterator[Operand]) -> Value:
        lower, upper = next(leaves), next(leaves) if self.bits > 64 else None
        wrapped = next(leaves) if self.may_wrap else False
        is_plain = wrapped is False and not self.is_mixed and not self.is_enum_flag
        if is_plain and isinstance(lower, int) and isinstance(upper, int | None):
            return lower if upper is None else join_halves(lower, upper)
        raw = lower if upper is None else Wide(lower, upper)
        return Number(raw, self.low, self.high, wrapped, self.right_bits, is_enum_flag=self.is_enum_flag)


@dataclass(frozen=True)
class WordForm:
    words: frozenset[str]
    or_number: bool = False

    def union(self, other: Self) -> "WordForm":
        return WordForm(self.words | other.words, self.or_number)

    def leaves(self, value: Value, widen: Widen) -> list[Leaf]:
        if isinstance(value, str):
            return [code_of(value)]
        return [value.code if isinstance(value, Word) else Blank.INTEGER]

    def build(self, leaves: Iterator[Operand]) -> Value:
        code = next(leaves)
        if isinstance(code, int) and len(self.words) == 1:
            return min(self.words)
        return Word(code, self.words, self.or_number)


@dataclass(frozen=True)
class GroupForm:
    """A tuple, list or dictionary, member by member."""

    kind: type
    keys: tuple[object, ...]
    members: tuple["Shape", ...]

    def union(self, other: Self) -> "GroupForm":
        return replace(self, members=tuple(map(union, self.members, other.members)))

    def leaves(self, value: Value, widen: Widen) -> list[Leaf]:
        members = _members(value) if value is not ANYTHING else [ANYTHING] * len(self.members)
        found: list[Leaf] = []
        for member, shape in zip(members, self.members, strict=True):
            found += leaves_of(member, shape, widen)
        return found

    def build(self, leaves: Iterator[Operand]) -> Value:
        members = [build(shape, leaves) for shape in self.members]
        if self.kind is DictOfValues:
            return DictOfValues(zip(self.keys, members, strict=True))
        return tuple.__new__(self.kind, members) if issubclass(self.kind, tuple) else ListOfValues(members)


@dataclass(frozen=True, eq=False)
class FixedForm:
    """One particular value, such as None or a function. It needs no operand."""

    value: Value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FixedForm)  # forms are compared only within a kind, which here names the value

    def union(self, other: Self) -> "FixedForm":
        return self

    def leaves(self, value: Value, widen: Widen) -> list[Leaf]:
        return []

    def build(self, leaves: Iterator[Operand]) -> Value:
        return self.value


Form: TypeAlias = NumberForm | WordForm | GroupForm | FixedForm
Shape: TypeAlias = dict[Hashable, Form]


def _members(group: Value) -> list[Value]:
    assert isinstance(group, tuple | list | dict)
    return list(group.values() if isinstance(group, dict) else group)


def _is_group(value: Value) -> bool:
    if type(value) is tuple or (isinstance(value, tuple) and hasattr(value, "_fields")):
        return len(value) <= _LONG_TUPLE or not is_constant(value)
    return isinstance(value, ListOfValues | DictOfValues)


def _keeps_identity(value: Value) -> bool:
    """Says whether a value that may be a number or a word is more than that."""
    return isinstance(value, Enum) or (isinstance(value, int | str) and own_operator(type(value)) is not None)


def _kind(value: Value) -> Hashable:
    """Gives a key that is equal for the values that can share their operands."""
    if _keeps_identity(value):
        return id(value)
    if isinstance(value, int | Number):
        return Number
    if isinstance(value, Word) and value.or_number:
        return Word, value.words
    if isinstance(value, str | Word):
        return Word
    if _is_group(value):
        return id(type(value)), tuple(value) if isinstance(value, dict) else len(_members(value))
    if isinstance(value, Runtime | MethodType | range):
        return value
    return (float, repr(value)) if type(value) is float else id(value)


def _form(value: Value) -> Form:
    if _keeps_identity(value):
        return FixedForm(value)
    if isinstance(value, int | Number):
        number = as_number(value)
        may_wrap = number.wrapped is not False
        return NumberForm(
            number.low, number.high, is_truth(number.raw), may_wrap, number.right_bits, number.is_enum_flag
        )
    if isinstance(value, str):
        return WordForm(frozenset([value]))
    if isinstance(value, Word):
        return WordForm(value.words, value.or_number)
    if _is_group(value):
        keys = tuple(value) if isinstance(value, dict) else ()
        return GroupForm(type(value), keys, tuple(map(shape_of, _members(value))))
    return FixedForm(value)


def _cases(value: Value) -> tuple[Case, ...]:
    return () if value is ANYTHING else alternatives(_GONE if isinstance(value, Transient) else value)


def shape_of(value: Value) -> Shape:
    return {_kind(case.value): _form(case.value) for case in _cases(value)}


def union(first: Shape, second: Shape) -> Shape:
    """Gives the shape that the values of both fit."""
    joined = dict(first)
    for kind, form in second.items():
        joined[kind] = joined[kind].union(form) if kind in joined else form  # type: ignore[arg-type]
    return joined


def forms_in(shape: Shape) -> Iterator[Form]:
    """Gives every form in a shape, at any depth."""
    for form in shape.values():
        yield form
        if isinstance(form, GroupForm):
            for member in form.members:
                yield from forms_in(member)


def loosened(shape: Shape, *, may_wrap: bool = False) -> Shape:
    """Widens a shape to leave room for any number of the same width wherever it has one."""

    def loose(form: Form) -> Form:
        if isinstance(form, GroupForm):
            return replace(form, members=tuple(loosened(member, may_wrap=may_wrap) for member in form.members))
        if isinstance(form, NumberForm):
            wraps, right_bits = form.may_wrap or may_wrap, form.right_bits
            if wraps:
                right_bits = min(right_bits, form.bits) // 64 * 64  # each turn of a loop could lose more of them
            return NumberForm(*signed_limits(form.bits), False, wraps, right_bits, form.is_enum_flag)
        return form

    return {kind: loose(form) for kind, form in shape.items()}


def leaves_of(value: Value, shape: Shape, widen: Widen) -> list[Leaf]:
    """Lists the operands of a value that fits the shape. Of several kinds, each has a flag before its own."""
    cases = {_kind(case.value): case for case in _cases(value)}
    absent: tuple[Leaf, Value] = Blank.FLAG if value is ANYTHING else False, ANYTHING
    found: list[Leaf] = []
    for kind, form in shape.items():
        when, held = cases.get(kind, absent)
        if len(shape) > 1:
            found.append(when)
        found += form.leaves(held, widen)
    return found


def numbers_of(constant: Value, shape: Shape) -> list[int]:
    """Lists the operands of a constant, with a zero for each blank."""
    return cast("list[int]", list(map(filled, leaves_of(constant, shape, None))))


def filled(leaf: Leaf) -> Operand:
    """Gives an operand as it is, and for a blank a zero of its type."""
    if isinstance(leaf, Blank):
        return False if leaf is Blank.FLAG else 0
    return leaf


def build(shape: Shape, leaves: Iterator[Operand]) -> Value:
    """Makes the value that has these operands, as `leaves_of` lists them."""
    cases = []
    for form in shape.values():
        when = next(leaves) if len(shape) > 1 else True
        cases.append(Case(when, form.build(leaves)))
    return one_of([case for case in cases if case.when is not False])


def one_of(cases: list[Case]) -> Value:
    if len(cases) > 1:
        return Either(tuple(cases))
    return cases[0].value if cases else ANYTHING
