"""Truth and the operators, for values of every kind. Constants are left to Python, and numbers to `arithmetic`."""

import operator
from collections.abc import Callable
from dataclasses import replace
from typing import NoReturn

from simcards.compiler import arithmetic, flow, kinds, overrides
from simcards.compiler.context import Context
from simcards.compiler.lanes import Flag
from simcards.compiler.memory import Row, Seats, Struct
from simcards.compiler.values import (
    ANYTHING,
    DictOfValues,
    Either,
    ListOfValues,
    Number,
    Value,
    Word,
    as_list,
    as_number,
    from_flag,
    is_constant,
    is_none,
    noun_of,
    plain,
)
from simcards.compiler.words import code_of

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
_UNARY_METHODS = {"-": "__neg__", "+": "__pos__", "~": "__invert__"}


def is_number(value: Value) -> bool:
    return isinstance(value, int | Number)


def on_cases(context: Context, operation: Callable[..., Value], *operands: Value, words: bool = True) -> Value:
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
        return lanes.truth(arithmetic.all_bits(context, value).raw)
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
    for name in ("__bool__", "__len__"):
        if (result := overrides.call(context, name, value)) is not ANYTHING:
            return truth(context, result)
    if not isinstance(value, Struct | Row | Seats | tuple):
        context.refuse(f"a rule cannot test {noun_of(value)} for truth")
    return True


def unary(context: Context, sign: str, value: Value) -> Value:
    if is_constant(value):
        return context.compute(_UNARY[sign], value)
    if isinstance(value, Either):
        return kinds.split(context, value, lambda case: unary(context, sign, case))
    if (result := overrides.call(context, _UNARY_METHODS[sign], value)) is not ANYTHING:
        return result
    number = kinds.number(context, value)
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
    if (result := overrides.operate(context, sign, left, right)) is not ANYTHING:
        return result
    if is_number(left) and is_number(right):
        if sign == "/":
            context.refuse("a rule computes with whole numbers, so it has no `/`; divide with `//`")
        if sign in ("**", "@"):
            context.refuse(f"a rule cannot use `{sign}` on values of the game; multiply, or shift with `<<`")
        return arithmetic.binary(context, sign, kinds.number(context, left), kinds.number(context, right))
    result = on_cases(context, lambda *sides: binary(context, sign, *sides), left, right)
    if result is not ANYTHING:
        return result
    if sign == "+" and isinstance(left, tuple) and isinstance(right, tuple):
        return plain(left) + plain(right)
    if sign == "+" and isinstance(left, list) and isinstance(right, list):
        return as_list([*left, *right])
    if sign == "*" and isinstance(left, tuple) and isinstance(right, int):
        context.count_steps(max(right, 0))
        return plain(left) * right
    wrong_operands(context, sign, left, right)


def wrong_operands(context: Context, sign: str, left: Value, right: Value) -> NoReturn:
    if is_number(left) or is_number(right) or is_none(left) or is_none(right):
        odd_one = left if is_none(left) or not (is_number(left) or is_none(right)) else right
        kinds.not_a_number(context, odd_one)
    context.refuse(f"a rule cannot use `{sign}` here: one side is {noun_of(left)}, and the other {noun_of(right)}")
