"""Compiles truth, the operators, comparisons, `is` and `in`, for values of every kind.

Constants are left to Python, and numbers to `arithmetic`.
"""

import operator
from collections import deque
from collections.abc import Callable, KeysView, Sequence, ValuesView
from dataclasses import replace
from functools import partial
from types import MappingProxyType
from typing import NoReturn

from simcards.compiler.backend.simd import INT64_MAX, INT64_MIN, Flag
from simcards.compiler.frontend import arithmetic, coercion, if_conversion
from simcards.compiler.frontend.context import Context
from simcards.compiler.frontend.structs import Row, Seats, Struct
from simcards.compiler.frontend.values import (
    ANYTHING,
    ATOMS,
    DictOfValues,
    Either,
    ListOfValues,
    Number,
    Value,
    Word,
    as_list,
    as_number,
    code_of,
    from_flag,
    is_constant,
    is_number,
    noun_of,
)

IN_PYTHON: dict[str, Callable[..., object]] = {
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
_COLLECTIONS = (tuple, list, range, set, frozenset, dict, MappingProxyType, KeysView, ValuesView, deque)


def on_cases(context: Context, operation: Callable[..., Value], *operands: Value, words: bool = True) -> Value:
    """Applies the operation to each case of the first operand that has several. Gives ANYTHING if none has.

    A row counts as the list of what it holds, and the seats as a range.
    """
    for place, operand in enumerate(operands):

        def redo(case: Value, place: int = place) -> Value:
            return operation(*operands[:place], case, *operands[place + 1 :])

        if isinstance(operand, Either) or (words and isinstance(operand, Word)):
            return coercion.split(context, operand, redo)
        if isinstance(operand, Seats):
            return if_conversion.choose(context, {}, operand.as_ranges(context.lanes), redo)
        if isinstance(operand, Row):
            return redo(_as_list(context, operand))
    return ANYTHING


def _as_list(context: Context, row: Row) -> Value:
    def members(places: Value) -> Value:
        assert isinstance(places, range)
        return ListOfValues(row.read(context, place) for place in places)

    return if_conversion.choose(context, {}, row.places.as_ranges(context.lanes), members)


def _holds_in_case(context: Context, value: Either | Word, test: Callable[[Value], Flag]) -> Flag:
    return truth(context, coercion.split(context, value, lambda case: from_flag(test(case))))


def truth(context: Context, value: Value) -> Flag:
    lanes = context.lanes
    if isinstance(value, Number):
        return lanes.truth(arithmetic.exact(context, value).raw)
    if isinstance(value, Word):
        is_filled = lanes.compare("!=", value.code, code_of("")) if "" in value.words else True
        return lanes.both(is_filled, lanes.truth(value.code) if value.or_number else True)
    if isinstance(value, Either):
        return _holds_in_case(context, value, partial(truth, context))
    if type(value) in ATOMS or isinstance(value, tuple | ListOfValues | DictOfValues):
        return bool(value)
    if is_constant(value):
        return bool(context.compute(bool, value))
    if not isinstance(value, Struct | Row | Seats):
        context.refuse(f"a rule cannot test {noun_of(value)} for truth")
    return True


def unary(context: Context, sign: str, value: Value) -> Value:
    if is_constant(value):
        return context.compute(_UNARY[sign], value)
    if isinstance(value, Either):
        return coercion.split(context, value, lambda case: unary(context, sign, case))
    number = coercion.number(context, value)
    if sign == "+":
        return replace(number, raw=context.lanes.integer(number.raw), is_enum_flag=False)
    if sign == "~" and number.is_enum_flag:
        context.refuse("a rule cannot use `~` on an `IntFlag` that was computed or stored; write `~int(flags)`")
    return arithmetic.binary(context, "-", as_number(-1 if sign == "~" else 0), number)


def binary(context: Context, sign: str, left: Value, right: Value) -> Value:
    if is_constant(left) and is_constant(right):
        if sign in ("//", "%") and isinstance(left, int) and isinstance(right, int) and right == 0:
            context.fail("division by zero")
        return context.compute(IN_PYTHON[sign], left, right)
    if is_number(left) and is_number(right):
        if sign == "/":
            context.refuse("a rule computes with whole numbers, so it has no `/`; divide with `//`")
        if sign in ("**", "@"):
            context.refuse(f"a rule cannot use `{sign}` on values of the game; multiply, or shift with `<<`")
        return arithmetic.binary(context, sign, coercion.number(context, left), coercion.number(context, right))
    result = on_cases(context, lambda *sides: binary(context, sign, *sides), left, right)
    if result is not ANYTHING:
        return result
    if sign == "+" and isinstance(left, tuple) and isinstance(right, tuple):
        return left + right
    if sign == "+" and isinstance(left, list) and isinstance(right, list):
        return as_list([*left, *right])
    if sign == "*" and isinstance(left, tuple) and isinstance(right, int):
        context.count_steps(max(right, 0))
        return left * right
    wrong_operands(context, sign, left, right)


def wrong_operands(context: Context, sign: str, left: Value, right: Value) -> NoReturn:
    if left is None or is_number(right):
        coercion.not_a_number(context, left)
    if right is None or is_number(left):
        coercion.not_a_number(context, right)
    context.refuse(f"a rule cannot use `{sign}` here: one side is {noun_of(left)}, and the other {noun_of(right)}")


def compare(context: Context, sign: str, left: Value, right: Value) -> Value:
    """Compiles `==`, `!=`, `<`, `<=`, `>` or `>=`."""
    if is_constant(left) and is_constant(right):
        return context.compute(IN_PYTHON[sign], left, right)
    if is_number(left) and is_number(right):
        operands = [coercion.exact_number(context, side).raw for side in (left, right)]
        return from_flag(context.lanes.compare(sign, *operands))
    if sign in ("==", "!="):
        same = _equal(context, left, right)
        return from_flag(same if sign == "==" else context.lanes.negation(same))
    result = on_cases(context, lambda *sides: compare(context, sign, *sides), left, right)
    if result is not ANYTHING:
        return result
    if not (sequences := _as_sequences(left, right)):
        wrong_operands(context, sign, left, right)
    return _compare_in_order(context, sign, *sequences)


def _as_sequences(left: Value, right: Value) -> tuple[Sequence[Value], Sequence[Value]] | None:
    """Gives the two values back if both are tuples or both are lists, which Python compares member by member."""
    for kind in (tuple, list):
        if isinstance(left, kind) and isinstance(right, kind):
            return left, right
    return None


def _compare_in_order(context: Context, sign: str, left: Sequence[Value], right: Sequence[Value]) -> Value:
    """Compares lexicographically: the first members that differ decide."""
    if not left or not right:
        return IN_PYTHON[sign](len(left), len(right))
    return if_conversion.conditional(
        context,
        {},
        equal(context, left[0], right[0]),
        lambda: _compare_in_order(context, sign, left[1:], right[1:]),
        lambda: compare(context, sign, left[0], right[0]),
    )


def equal(context: Context, left: Value, right: Value) -> Flag:
    return truth(context, compare(context, "==", left, right))


def _equal(context: Context, left: Value, right: Value) -> Flag:
    """Compiles `==` for values that are not both constants, and not both numbers."""
    result = on_cases(context, lambda *sides: compare(context, "==", *sides), left, right, words=False)
    if result is not ANYTHING:
        return truth(context, result)
    if isinstance(left, Word):
        return _equals_word(context, left, right)
    if isinstance(right, Word):
        return _equals_word(context, right, left)
    if left is None or right is None:
        return False
    for side in (left, right):
        if not isinstance(side, int | Number | str | tuple | list | range):
            context.refuse(f"a rule compares whole numbers, words and tuples, and this is {noun_of(side)}")
    if not (sequences := _as_sequences(left, right)):
        return False
    left, right = sequences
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
    if isinstance(other, int) and word.or_number and INT64_MIN <= other <= INT64_MAX:
        return other not in map(code_of, word.words) and lanes.compare("==", word.code, other)
    if word.or_number:
        cases = coercion.word_or_number(lanes, word)
        return truth(context, coercion.for_each_case(context, cases, lambda case: compare(context, "==", case, other)))
    if is_number(other) or other is None:
        return False
    return _holds_in_case(context, word, partial(equal, context, other))


def identical(context: Context, left: Value, right: Value) -> Flag:
    """Compiles `is`."""
    for mixed, other in ((left, right), (right, left)):
        if isinstance(mixed, Either):
            return _holds_in_case(context, mixed, partial(identical, context, other))
    if left is None or right is None or is_constant((left, right)):
        return left is right
    context.refuse("compare values of the game with `==`, not `is`")


def contains(context: Context, items: Value, wanted: Value) -> Flag:
    """Compiles `wanted in items`."""
    lanes = context.lanes
    if is_constant(items) and is_constant(wanted):
        return bool(context.compute(operator.contains, items, wanted))
    result = on_cases(context, lambda case: from_flag(contains(context, case, wanted)), items)
    if result is not ANYTHING:
        return truth(context, result)
    if is_constant(items) and isinstance(wanted, Either | Word):
        return _holds_in_case(context, wanted, partial(contains, context, items))
    if isinstance(items, range) and items.step == 1 and isinstance(wanted, Number):
        above = truth(context, compare(context, ">=", wanted, items.start))
        return lanes.both(above, truth(context, compare(context, "<", wanted, items.stop)))
    if isinstance(items, str):
        context.fail("only a word can be `in` a word")
    if not isinstance(items, _COLLECTIONS):
        context.refuse("`in` needs a tuple; test a set of cards with `card & cards`")
    context.program.folder.note_keys_matter(items, context.program.place)
    absent: Flag = True
    for member in sorted(items, key=repr) if isinstance(items, set | frozenset) else items:
        context.count_steps()
        absent = lanes.both(absent, truth(context, compare(context, "!=", wanted, member)))
    return lanes.negation(absent)
