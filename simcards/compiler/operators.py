"""Python's operators, for values of every kind. Constants are left to Python, and numbers to `arithmetic`."""

import operator
from array import array
from collections import Counter, deque
from collections.abc import Callable, KeysView, Mapping, Sequence, ValuesView
from dataclasses import replace
from types import MappingProxyType
from typing import NoReturn

from simcards.compiler import arithmetic, flow, kinds, tables
from simcards.compiler.context import Context
from simcards.compiler.lanes import Flag
from simcards.compiler.memory import OUT_OF_RANGE, Row, Seats, Struct, checked_index
from simcards.compiler.values import (
    ANYTHING,
    DictOfValues,
    Either,
    ListOfValues,
    NoResult,
    Number,
    Value,
    Word,
    as_list,
    as_number,
    from_flag,
    is_constant,
    is_none,
    noun_of,
)
from simcards.compiler.words import code_of

_IN_PYTHON: dict[str, Callable[..., object]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "/": operator.truediv,
    "**": operator.pow,
    "@": operator.matmul,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_UNARY: dict[str, Callable[..., object]] = {"-": operator.neg, "+": operator.pos, "~": operator.invert}
_SEQUENCES = (tuple, list, str, bytes, range, array, deque)
_PLAIN_GETTERS = [kind.__getitem__ for kind in _SEQUENCES]
_COLLECTIONS = (tuple, list, range, set, frozenset, dict, MappingProxyType, KeysView, ValuesView, deque)
_LONGEST_RANGE = 1 << 20  # that is written out as a table


def is_number(value: Value) -> bool:
    return isinstance(value, int | Number)


def _on_cases(context: Context, operation: Callable[..., Value], *operands: Value, words: bool = True) -> Value:
    """The operation on each case of the first operand that has several, or ANYTHING if none has.

    A row counts as the list of what it holds, and the seats as a range.
    """
    for place, operand in enumerate(operands):

        def redo(case: Value, place: int = place) -> Value:
            return operation(*operands[:place], case, *operands[place + 1 :])

        if isinstance(operand, Either) or (words and isinstance(operand, Word)):
            return kinds.split(context, operand, redo)
        if isinstance(operand, Seats):
            return flow.choose(context, {}, operand.as_ranges(context.lanes), redo)
        if isinstance(operand, Row):
            return redo(_as_list(context, operand))
    return ANYTHING


def _as_list(context: Context, row: Row) -> Value:
    def members(places: Value) -> Value:
        assert isinstance(places, range)
        return ListOfValues(row.read(context, place) for place in places)

    return flow.choose(context, {}, row.places.as_ranges(context.lanes), members)


def truth(context: Context, value: Value) -> Flag:
    lanes = context.lanes
    if isinstance(value, Number):
        return lanes.truth(arithmetic.exact(context, value).raw)
    if isinstance(value, Word):
        is_filled = lanes.compare("!=", value.code, code_of("")) if "" in value.words else True
        return lanes.both(is_filled, lanes.truth(value.code) if value.or_number else True)
    if isinstance(value, Either):
        return truth(context, kinds.split(context, value, lambda case: from_flag(truth(context, case))))
    if is_none(value):
        return False
    if type(value) in (int, bool, str, tuple, ListOfValues, DictOfValues):
        return bool(value)
    if is_constant(value):
        return bool(context.compute(bool, value))
    if not isinstance(value, Struct | Row | Seats | tuple):
        context.refuse(f"a rule cannot test {noun_of(value)} for truth")
    return True


def unary(context: Context, sign: str, value: Value) -> Value:
    if is_constant(value):
        return context.compute(_UNARY[sign], value)
    number = kinds.number(context, value)
    if sign == "+":
        return replace(number, raw=context.lanes.integer(number.raw))
    return arithmetic.binary(context, "-", as_number(-1 if sign == "~" else 0), number)


def binary(context: Context, sign: str, left: Value, right: Value) -> Value:
    if is_constant(left) and is_constant(right):
        if sign in ("//", "%") and isinstance(left, int) and isinstance(right, int) and right == 0:
            context.fail("division by zero")
        return context.compute(_IN_PYTHON[sign], left, right)
    if is_number(left) and is_number(right):
        if sign == "/":
            context.refuse("a rule computes with whole numbers, so it has no `/`; divide with `//`")
        if sign in ("**", "@"):
            context.refuse(f"a rule cannot use `{sign}` on values of the game; multiply, or shift with `<<`")
        return arithmetic.binary(context, sign, kinds.number(context, left), kinds.number(context, right))
    result = _on_cases(context, lambda *sides: binary(context, sign, *sides), left, right)
    if result is not ANYTHING:
        return result
    if sign == "+" and isinstance(left, tuple) and isinstance(right, tuple):
        return (*left, *right)
    if sign == "+" and isinstance(left, list) and isinstance(right, list):
        return as_list([*left, *right])
    if sign == "*" and isinstance(left, tuple) and isinstance(right, int):
        context.count_steps(max(right, 0))
        return tuple(left) * right
    _wrong_operands(context, sign, left, right)


def _wrong_operands(context: Context, sign: str, left: Value, right: Value) -> NoReturn:
    if is_number(left) or is_number(right) or is_none(left) or is_none(right):
        odd_one = left if is_none(left) or not (is_number(left) or is_none(right)) else right
        kinds.not_a_number(context, odd_one)
    context.refuse(f"a rule cannot use `{sign}` here: one side is {noun_of(left)}, and the other {noun_of(right)}")


def compare(context: Context, sign: str, left: Value, right: Value) -> Value:
    """`==`, `!=`, `<`, `<=`, `>` or `>=`."""
    if is_constant(left) and is_constant(right):
        return context.compute(_IN_PYTHON[sign], left, right)
    if is_number(left) and is_number(right):
        operands = [kinds.exact_number(context, side).raw for side in (left, right)]
        return from_flag(context.lanes.compare(sign, *operands))
    if sign in ("==", "!="):
        same = _equal(context, left, right)
        return from_flag(same if sign == "==" else context.lanes.negation(same))
    if isinstance(left, Word) and isinstance(right, Word):
        return _order_words(context, sign, left, right)
    result = _on_cases(context, lambda *sides: compare(context, sign, *sides), left, right)
    if result is not ANYTHING:
        return result
    if not _are_alike_sequences(left, right):
        _wrong_operands(context, sign, left, right)
    assert isinstance(left, Sequence)
    assert isinstance(right, Sequence)
    return _compare_in_order(context, sign, left, right)


def _order_words(context: Context, sign: str, left: Word, right: Word) -> Value:
    """Compares their places in the alphabet, which takes far less code than going through all pairs."""
    if left.or_number:
        cases = kinds.word_or_number(context.lanes, left)
        return kinds.for_each_case(context, cases, lambda case: compare(context, sign, case, right))
    if right.or_number:
        cases = kinds.word_or_number(context.lanes, right)
        return kinds.for_each_case(context, cases, lambda case: compare(context, sign, left, case))
    places: dict[Value, int] = {word: place for place, word in enumerate(sorted(left.words | right.words))}
    return compare(context, sign, *(kinds.split(context, word, places.__getitem__) for word in (left, right)))


def _are_alike_sequences(left: Value, right: Value) -> bool:
    return any(isinstance(left, kind) and isinstance(right, kind) for kind in (tuple, list))


def _compare_in_order(context: Context, sign: str, left: Sequence[Value], right: Sequence[Value]) -> Value:
    """The first members that differ decide."""
    if not left or not right:
        return _IN_PYTHON[sign](len(left), len(right))
    return flow.conditional(
        context,
        {},
        equal(context, left[0], right[0]),
        lambda: _compare_in_order(context, sign, left[1:], right[1:]),
        lambda: compare(context, sign, left[0], right[0]),
    )


def equal(context: Context, left: Value, right: Value) -> Flag:
    return truth(context, compare(context, "==", left, right))


def _equal(context: Context, left: Value, right: Value) -> Flag:
    """For values that are not both constants, and not both numbers."""
    result = _on_cases(context, lambda *sides: compare(context, "==", *sides), left, right, words=False)
    if result is not ANYTHING:
        return truth(context, result)
    if isinstance(left, Word):
        return _equals_word(context, left, right)
    if isinstance(right, Word):
        return _equals_word(context, right, left)
    if is_none(left) or is_none(right):
        return is_none(left) and is_none(right)
    for side in (left, right):
        if not isinstance(side, int | Number | str | tuple | list | range):
            context.refuse(f"a rule compares whole numbers, words and tuples, and this is {noun_of(side)}")
    if not _are_alike_sequences(left, right):
        return False
    assert isinstance(left, Sequence)
    assert isinstance(right, Sequence)
    same: Flag = len(left) == len(right)
    for pair in zip(left, right, strict=True) if same else ():
        same = context.lanes.both(same, equal(context, *pair))
    return same


def _equals_word(context: Context, word: Word, other: Value) -> Flag:
    lanes = context.lanes
    if isinstance(other, str):
        return other in word.words and lanes.compare("==", word.code, code_of(other))
    if isinstance(other, Word) and (word.words == other.words or not (word.or_number or other.or_number)):
        context.tell_apart(word.words | other.words)
        return lanes.compare("==", word.code, other.code)
    if isinstance(other, Word) and not word.or_number:
        word, other = other, word
    if isinstance(other, int) and word.or_number and as_number(other).wrapped is False:
        return other not in map(code_of, word.words) and lanes.compare("==", word.code, other)
    if word.or_number:
        cases = kinds.word_or_number(lanes, word)
        return truth(context, kinds.for_each_case(context, cases, lambda case: compare(context, "==", case, other)))
    if is_number(other) or is_none(other):
        return False
    return truth(context, kinds.split(context, word, lambda case: compare(context, "==", case, other)))


def identical(context: Context, left: Value, right: Value) -> Flag:
    """`is`."""
    if isinstance(left, Either) or isinstance(right, Either):
        mixed, other = (left, right) if isinstance(left, Either) else (right, left)
        assert isinstance(mixed, Either)
        return truth(context, kinds.split(context, mixed, lambda case: from_flag(identical(context, case, other))))
    if is_none(left) or is_none(right):
        return is_none(left) and is_none(right)
    if is_constant(left) and is_constant(right):
        return left is right
    context.refuse("compare values of the game with `==`, not `is`")


def contains(context: Context, items: Value, wanted: Value) -> Flag:
    """`wanted in items`."""
    lanes = context.lanes
    if is_constant(items) and is_constant(wanted):
        return bool(context.compute(operator.contains, items, wanted))
    result = _on_cases(context, lambda case: from_flag(contains(context, case, wanted)), items)
    if result is ANYTHING and is_constant(items) and isinstance(wanted, Either | Word):
        result = kinds.split(context, wanted, lambda case: from_flag(contains(context, items, case)))
    if result is not ANYTHING:
        return truth(context, result)
    if isinstance(items, range) and items.step == 1 and isinstance(wanted, Number):
        above = truth(context, compare(context, ">=", wanted, items.start))
        return lanes.both(above, truth(context, compare(context, "<", wanted, items.stop)))
    if isinstance(items, str):
        context.fail("only a word can be `in` a word")
    if not isinstance(items, _COLLECTIONS):
        context.refuse("`in` needs a tuple; test a set of cards with `card & cards`")
    absent: Flag = True
    for member in sorted(items, key=repr) if isinstance(items, set | frozenset) else items:
        context.count_steps()
        absent = lanes.both(absent, truth(context, compare(context, "!=", wanted, member)))
    return lanes.negation(absent)


def subscript(context: Context, items: Value, index: Value) -> Value:
    """`items[index]`."""
    if isinstance(items, Row) and not isinstance(index, slice):
        return items.read(context, items.checked_index(context, index))
    if isinstance(items, tuple | list) and isinstance(index, int) and type(items).__getitem__ in _PLAIN_GETTERS:
        if not -len(items) <= index < len(items):
            context.fail(OUT_OF_RANGE)
        return items[index]
    if is_constant(items) and is_constant(index):
        return context.compute(operator.getitem, items, index)
    result = _on_cases(context, lambda *operands: subscript(context, *operands), items, index)
    if result is not ANYTHING:
        return result
    if isinstance(items, dict | MappingProxyType):
        return by_key(context, items, index, lambda: _missing_key(context, items))
    if isinstance(items, tuple | ListOfValues) and isinstance(index, slice):
        places = context.compute(operator.getitem, range(len(items)), index)
        assert isinstance(places, range)
        members = [items[place] for place in places]
        return tuple(members) if isinstance(items, tuple) else as_list(members)
    if isinstance(items, Number | NoResult) or items is None:
        context.fail(f"only a row, a tuple or a dictionary can be indexed, and this is {noun_of(items)}")
    is_too_long = isinstance(items, range) and items[_LONGEST_RANGE:]
    if not isinstance(items, _SEQUENCES) or type(items).__getitem__ not in _PLAIN_GETTERS or is_too_long:
        context.refuse("only a row, a tuple or a dictionary can be indexed by a value of the game")
    if not items:
        context.fail(OUT_OF_RANGE)
    return tables.look_up(context, tuple(items), checked_index(context, index, as_number(len(items))).raw)


def _missing_key(context: Context, items: Value) -> Value:
    if isinstance(items, Counter):
        return 0
    if factory := getattr(items, "default_factory", None):
        return context.compute(factory)
    context.fail("the dictionary has no such key")


def by_key(context: Context, items: Mapping[object, Value], key: Value, missing: Callable[[], Value]) -> Value:
    """What a dictionary holds under a key, or else `missing()`."""
    if type(items).__getitem__ not in (dict.__getitem__, MappingProxyType.__getitem__):
        context.refuse("only a plain dictionary can be indexed by a value of the game")
    found: Flag = False
    value: Value = ANYTHING
    for candidate, member in items.items():
        context.count_steps()
        matches = equal(context, key, candidate)
        if matches is True:
            return member
        if matches is not False:
            found, value = context.lanes.either(found, matches), flow.select(context, matches, member, value)
    return flow.conditional(context, {}, found, lambda: value, missing)
