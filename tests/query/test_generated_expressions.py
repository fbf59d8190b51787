"""Generated expressions, against a plain evaluator that works on one row at a time in Python's fractions."""

import math
import operator
import os
import re
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from simcards.query import ColumnType, Kind, frame_columns, parse_number
from simcards.support.errors import InputError

WORDS = ("fun", "kings", "H")
ROWS = [
    {"a": a, "b": b, "big": big, "win_0": Fraction(1, sharers), "word": word}
    for a, b, big, sharers, word in [
        (0, 0, 0, 1, "fun"),
        (-7, 3, 2**62 + 1, 3, "kings"),
        (26, 13, -(2**63), 7, None),
        (5, 0, 2**53 + 1, 2, "H"),
        (-26, 1, 3_037_000_500, 4, "fun"),
        (2, 2, 1, 6, "kings"),
    ]
]
FRAME = pl.DataFrame([row | {"win_0": float(row["win_0"])} for row in ROWS])
COLUMNS = frame_columns(FRAME, {"word": WORDS})
COLUMNS |= {"a": ColumnType(Kind.WHOLE, limits=(-26, 26)), "b": ColumnType(Kind.WHOLE, limits=(0, 13))}

FAULT = object()
OR, AND, NOT, TEST, SUM, PRODUCT, SIGN, ATOM = range(8)  # how tightly each binds
SEEDED = settings(
    max_examples=int(os.environ.get("SIMCARDS_EXAMPLES", 500)),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


class Term(NamedTuple):
    text: str
    value: Callable  # of a row: a number, a word, None or FAULT
    binding: int = ATOM

    def at(self, binding):
        """With brackets only where they are needed, so that precedence is tested too."""
        return self.text if self.binding >= binding else f"({self.text})"

    def __repr__(self):
        return self.text


def strict(function, *terms):
    def value(row):
        operands = [term.value(row) for term in terms]
        if FAULT in operands or None in operands:
            return FAULT if FAULT in operands else None
        try:
            return function(*operands)
        except ZeroDivisionError:
            return FAULT

    return value


ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": lambda x, y: Fraction(x) / y}
ARITHMETIC["%"] = lambda x, y: x - y * math.trunc(Fraction(x) / y)
COMPARISONS = {"=": operator.eq, "<>": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt}
COMPARISONS[">="] = operator.ge
UNARY = {"abs({})": abs, "floor({})": math.floor, "ceil({})": math.ceil, "round({})": round, "cast({} as int)": int}
UNARY |= {"sign({})": lambda x: (x > 0) - (x < 0), "round({}, 1)": lambda x: round(Fraction(x), 1)}
UNARY |= {"pow({}, 2)": lambda x: x**2, "pow({}, -1)": lambda x: 1 / Fraction(x), "power({}, 3)": lambda x: x**3}


def arithmetic(sign, x, y):
    binding = SUM if sign in "+-" else PRODUCT

    def value(row):
        if sign == "/" and y.value(row) == 0:  # even of a null
            return FAULT
        return strict(ARITHMETIC[sign], x, y)(row)

    return Term(f"{x.at(binding)} {sign} {y.at(binding + 1)}", value, binding)


def compare(sign, x, y):
    return Term(f"{x.at(SUM)} {sign} {y.at(SUM)}", strict(COMPARISONS[sign], x, y), TEST)


def logic(name, x, y):
    decisive, binding = (True, OR) if name == "OR" else (False, AND)

    def value(row):
        return decisive if decisive in (x.value(row), y.value(row)) else strict(lambda *_: not decisive, x, y)(row)

    return Term(f"{x.at(binding)} {name} {y.at(binding)}", value, binding)


def chain(x, y, z):
    value = logic("AND", compare("<", x, y), compare("<=", y, z)).value
    return Term(f"0 + {x.at(PRODUCT)} < 0 + {y.at(PRODUCT)} <= 0 + {z.at(PRODUCT)}", value, TEST)


def member(x, y, z):
    return Term(f"{x.at(SUM)} IN ({y.text}, {z.text})", logic("OR", compare("=", x, y), compare("=", x, z)).value, TEST)


def case(condition, x, y):
    def value(row):
        holds = condition.value(row)
        return FAULT if holds is FAULT else (x if holds else y).value(row)

    return Term(f"CASE WHEN {condition.text} THEN {x.text} ELSE {y.text} END", value)


def coalesce(x, y):
    return Term(f"coalesce({x.text}, {y.text})", lambda row: (y if x.value(row) is None else x).value(row))


def extreme(name, x, y):
    def value(row):
        known = [one for one in (x.value(row), y.value(row)) if one is not None]
        return FAULT if FAULT in known else (min if name == "least" else max)(known, default=None)

    return Term(f"{name}({x.text}, {y.text})", value)


def is_null(x):
    return Term(f"({x.at(SUM)} IS NULL)", lambda row: FAULT if x.value(row) is FAULT else x.value(row) is None)


def like(x, pattern):
    expression = pattern.replace("%", ".*").replace("_", ".")
    return Term(f"{x.text} LIKE '{pattern}'", strict(lambda word: bool(re.fullmatch(expression, word)), x), TEST)


def constant(text, value):
    return Term(text, lambda row: value)


def column(name):
    return Term(name, lambda row: row[name])


NULL, WORD = constant("NULL", None), column("word")
WRITTEN = ["0", "1", "2", "3", "0.1", "2.5", "1e18", "999999999999", "9223372036854775807"]
LEAVES = [*map(column, ["a", "b", "big", "win_0", "a", "b"]), *(constant(text, Fraction(text)) for text in WRITTEN)]


def number(random, depth):
    if depth <= 0:
        return random.choice([*LEAVES, NULL, Term("length(word)", strict(len, WORD))])
    x, y = (number(random, depth - random.choice([1, 1, 2])) for _ in range(2))
    shape = random.choice(list(UNARY))
    makers = [
        *[lambda: arithmetic(random.choice("+-*/%"), x, y)] * 5,
        *[lambda: Term(shape.format(x.text), strict(UNARY[shape], x))] * 2,
        lambda: Term(f"- {x.at(SIGN)}", strict(operator.neg, x), SIGN),
        lambda: case(truth(random, depth - 1), x, y),
        lambda: Term(f"nullif({x.text}, {y.text})", case(compare("=", x, y), NULL, x).value),
        lambda: coalesce(x, y),
        lambda: extreme(random.choice(["least", "greatest"]), x, y),
        lambda: truth(random, depth),
    ]
    return random.choice(makers)()


def truth(random, depth):
    def numbers(count):
        return [number(random, depth - 1) for _ in range(count)]

    def denial(x):
        return Term(f"NOT {x.at(NOT)}", strict(operator.not_, x), NOT)

    sign, word = random.choice(list(COMPARISONS)), random.choice(WORDS)
    makers = [
        lambda: compare(sign, *numbers(2)),
        lambda: compare(sign, WORD, constant(f"'{word}'", word)),
        lambda: compare(sign, Term("upper(word)", strict(str.upper, WORD)), constant("'FUN'", "FUN")),
        lambda: like(WORD, random.choice(["f%", "%n%", "_", "k_n%s"])),
        lambda: chain(*numbers(3)),
        lambda: member(*numbers(3)),
        lambda: is_null(*numbers(1)),
    ]
    if depth > 0:
        makers += [lambda: logic(random.choice(["AND", "OR"]), truth(random, depth - 1), truth(random, depth - 1))] * 4
        makers.append(lambda: denial(truth(random, depth - 1)))
    return random.choice(makers)()


def plain(value):
    """As a float, or None if it has no value or no float holds it."""
    if value is None or value is FAULT or (value and not 1e-300 < abs(value) < 1e300):
        return None
    return float(value)


@pytest.mark.slow
@SEEDED
@given(st.builds(number, st.randoms(use_true_random=True), st.integers(1, 4)))
def test_values_and_limits_agree_with_python(term):
    expression = parse_number("`mean`", term.text, COLUMNS)
    found = [None if math.isnan(value) else plain(value) for value in expression.numbers(FRAME).tolist()]
    assert found == [plain(term.value(row)) for row in ROWS]
    low, high = expression.limits()
    assert all(low <= value <= high for value in found if value is not None)
    if found[1] is not None:  # whatever the rows beside it
        assert expression.numbers(FRAME[1:2]).tolist() == [found[1]]


@pytest.mark.slow
@SEEDED
@given(st.builds(number, st.randoms(use_true_random=True), st.integers(0, 2)), st.integers(0, 10**6))
def test_rounded_functions_agree_with_python(term, pick):
    functions = {"sqrt({})": math.sqrt, "ln({})": math.log, "exp({})": math.exp, "pow({}, 1.5)": lambda x: x**1.5}
    shape = list(functions)[pick % len(functions)]
    expression = parse_number("`mean`", shape.format(term.text), COLUMNS)
    low, high = expression.limits()
    for row, found in zip(ROWS, expression.numbers(FRAME).tolist(), strict=True):
        argument = plain(term.value(row))
        if argument is not None and 0 < argument < 700:
            assert found == functions[shape](argument)
        elif argument is None or (argument < 0 and shape != "exp({})"):
            assert math.isnan(found)
        assert math.isnan(found) or low <= found <= high


PIECES = [*"()(),+-*/%<=>", "::", "a", "big", "word", "win_0", "0", "2.5", "1e400", "'fun'", "'%'", "null", "true"]
PIECES += ["and", "or", "not", "in", "is", "like", "between", "case", "when", "then", "else", "end", "as", "cast("]
PIECES += ["int", "text", "boolean", "pow(", "sqrt(", "least(", "upper(", "round(", "if(", "coalesce(", "exp(", "ln("]


@pytest.mark.slow
@SEEDED
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6))
def test_any_text_has_a_value_or_is_refused(pieces):
    text = " ".join(pieces)
    try:
        expression = parse_number("`mean`", text + ")" * (text.count("(") - text.count(")")), COLUMNS)
    except InputError:
        return
    low, high = expression.limits()
    assert all(math.isnan(value) or low <= value <= high for value in expression.numbers(FRAME).tolist())
