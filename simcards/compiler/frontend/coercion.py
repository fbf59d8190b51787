"""Coercion: gets the kind of value that an operation needs out of a union, by splitting that into its cases."""

from collections.abc import Callable, Sequence
from typing import NoReturn

from simcards.compiler.backend.simd import Flag, Lanes, Operand
from simcards.compiler.frontend import arithmetic, if_conversion
from simcards.compiler.frontend.context import Context, DeadEnd
from simcards.compiler.frontend.shapes import one_of
from simcards.compiler.frontend.values import Case, Either, Number, Unset, Value, Word, as_number, code_of, noun_of


def is_among(lanes: Lanes, code: Operand, words: frozenset[str]) -> Flag:
    """Says whether this is the code of one of the words."""
    found: Flag = False
    for word in sorted(words):
        found = lanes.either(found, lanes.compare("==", code, code_of(word)))
    return found


def word_or_number(lanes: Lanes, stored: Word) -> list[Case]:
    """Splits what a field holds into a word in some lanes and a number in the others."""
    is_word = is_among(lanes, stored.code, stored.words)
    return [Case(is_word, Word(stored.code, stored.words)), Case(lanes.negation(is_word), Number(stored.code))]


def cases_of(lanes: Lanes, value: Either | Word) -> Sequence[Case]:
    """Lists the kinds of an `Either`, or the constants that a word can be."""
    if isinstance(value, Either):
        return value.cases
    cases = [Case(lanes.compare("==", value.code, code_of(word)), word) for word in sorted(value.words)]
    if value.or_number:
        cases.append(word_or_number(lanes, value)[1])
    return cases


def for_each_case(context: Context, cases: Sequence[Case], operation: Callable[[Value], Value]) -> Value:
    """Applies an operation to whichever case holds. For a case that it cannot take, it adds a run-time check."""
    context.speculation += 1
    try:
        return if_conversion.choose(context, {}, cases, operation)
    finally:
        context.speculation -= 1


def split(context: Context, value: Either | Word, operation: Callable[[Value], Value]) -> Value:
    """Applies an operation to each kind that a value can be, and to each word."""
    return for_each_case(context, cases_of(context.lanes, value), operation)


def when_set(context: Context, value: Value, name: str) -> Value:
    """Gives a variable's value, with a run-time check for the lanes in which it has none."""
    if isinstance(value, Unset):
        context.fail(value.cause.format(name))
    if not isinstance(value, Either):
        return value
    kept = []
    for case in value.cases:
        if isinstance(case.value, Unset):
            context.forbid(case.when, case.value.cause.format(name))
        else:
            kept.append(case)
    if not kept:
        raise DeadEnd
    return value if len(kept) == len(value.cases) else one_of(kept)


def not_a_number(context: Context, value: Value) -> NoReturn:
    if value is None and context.program.last_returned and not context.checked:
        context.fail(f"`{context.program.last_returned.co_name}` gives None, or ends without a value")
    cause = f"a rule computes with whole numbers, and this is {noun_of(value)}"
    if value is None:
        context.fail(f"{cause}, as from a function that ends without a value")
    if isinstance(value, str | Word):
        context.fail(f"{cause}; `int(word)` reads one that is written in digits")
    context.refuse(cause)


def number(context: Context, value: Value) -> Number:
    """Gives the value as a number, which may have overflowed."""
    if isinstance(value, Word) and value.or_number:
        value = for_each_case(context, word_or_number(context.lanes, value), lambda case: number(context, case))
    elif isinstance(value, Either):
        value = split(context, value, lambda case: number(context, case))
    if not isinstance(value, int | Number):
        not_a_number(context, value)
    return as_number(value) if context.program.is_wide else arithmetic.narrowed(context.lanes, as_number(value))


def exact_number(context: Context, value: Value) -> Number:
    return arithmetic.exact(context, number(context, value))


def int64(context: Context, value: Value) -> Number:
    """Gives the value as an exact number of 64 bits, for a use that has room for no more."""
    return arithmetic.exact(context, arithmetic.narrowed(context.lanes, number(context, value)))
