"""Python's comparisons, `is` and `in`, for values of every kind."""

import operator
from collections import deque
from collections.abc import Collection, KeysView, Mapping, Sequence, Set, ValuesView
from types import MappingProxyType

from simcards.compiler import flow, kinds, overrides
from simcards.compiler.context import Context
from simcards.compiler.lanes import Flag
from simcards.compiler.operators import IN_PYTHON, is_number, on_cases, truth, wrong_operands
from simcards.compiler.values import (
    ANYTHING,
    Either,
    Number,
    Value,
    Word,
    as_number,
    from_flag,
    is_constant,
    is_none,
    noun_of,
    plain,
)
from simcards.compiler.words import code_of

_COLLECTIONS = (tuple, list, range, set, frozenset, dict, MappingProxyType, KeysView, ValuesView, deque)


def compare(context: Context, sign: str, left: Value, right: Value) -> Value:
    """`==`, `!=`, `<`, `<=`, `>` or `>=`."""
    if is_constant(left) and is_constant(right):
        return context.compute(IN_PYTHON[sign], left, right)
    if (result := overrides.operate(context, sign, left, right)) is not ANYTHING:
        return result
    if is_number(left) and is_number(right):
        operands = [kinds.exact_number(context, side).raw for side in (left, right)]
        return from_flag(context.lanes.compare(sign, *operands))
    if sign in ("==", "!="):
        same = _equal(context, left, right)
        return from_flag(same if sign == "==" else context.lanes.negation(same))
    if isinstance(left, Word) and isinstance(right, Word):
        return _order_words(context, sign, left, right)
    result = on_cases(context, lambda *sides: compare(context, sign, *sides), left, right)
    if result is not ANYTHING:
        return result
    if not _are_alike_sequences(left, right):
        wrong_operands(context, sign, left, right)
    return _compare_in_order(context, sign, _members(left), _members(right))


def _members(items: Value) -> Sequence[Value]:
    """What a tuple or list really holds, which is what Python compares."""
    assert isinstance(items, tuple | list)
    return plain(items) if isinstance(items, tuple) else list.copy(items)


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
        return IN_PYTHON[sign](len(left), len(right))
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
    result = on_cases(context, lambda *sides: compare(context, "==", *sides), left, right, words=False)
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
    left, right = _members(left), _members(right)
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
    if (result := overrides.call(context, "__contains__", items, wanted)) is not ANYTHING:
        return truth(context, result)
    result = on_cases(context, lambda case: from_flag(contains(context, case, wanted)), items)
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
    return _is_among(context, items, wanted)


def _is_among(context: Context, items: Collection[Value], wanted: Value) -> Flag:
    lanes = context.lanes
    context.program.constants.note_keys_matter(items, context.program.place)
    if isinstance(items, tuple | list):
        items = _members(items)
    overrides.refuse_any(context, items, "__iter__")
    if isinstance(items, Set | Mapping):
        overrides.refuse_as_key(context, (wanted, *items))
    absent: Flag = True
    for member in sorted(items, key=repr) if isinstance(items, set | frozenset) else items:
        context.count_steps()
        if context.checked:  # a class's own `==` need not be the opposite of its `!=`
            differs = lanes.negation(equal(context, member, wanted))
        else:
            differs = truth(context, compare(context, "!=", wanted, member))
        absent = lanes.both(absent, differs)
    return lanes.negation(absent)
