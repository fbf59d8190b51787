"""The functions and casts that an expression may use. A new function needs a line here, one in `evaluation`, and
one in `limits` if anything is known of its size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from simcards.query import operators
from simcards.query.operators import alike, as_kind, as_number, as_word, numbers
from simcards.query.tree import NULL, Constant, Kind, Node, operation, whole
from simcards.support.errors import InputError

MAX_PLACES = 100  # to round to

CASTS = {"int": Kind.WHOLE, "integer": Kind.WHOLE, "bigint": Kind.WHOLE, "boolean": Kind.TRUTH}
CASTS |= dict.fromkeys(("float", "double", "real"), Kind.FRACTION) | dict.fromkeys(("text", "varchar"), Kind.WORD)


def cast(node: Node, kind: Kind) -> Node:
    if node.kind in (kind, Kind.NULL):
        return as_kind(node, kind)
    if kind is Kind.WORD:
        return operation("spell", kind, node)
    if kind is Kind.TRUTH:
        return operators.is_not_zero(as_number(node, "BOOLEAN"))
    number = operation("read", Kind.FRACTION, node) if node.kind is Kind.WORD else as_number(node, "CAST")
    return operation("truncate", kind, number) if kind is Kind.WHOLE else as_number(number, "CAST", at_least=kind)


def _same_kind(name: str, given: Sequence[Node]) -> Node:
    return numbers(name, given, f"{name}()")


def _sign(name: str, given: Sequence[Node]) -> Node:
    return operation(name, Kind.WHOLE, as_number(given[0], "sign()"))


def _rounding(name: str, given: Sequence[Node]) -> Node:
    """To a whole number, or to a written number of decimal places."""
    number = as_number(given[0], f"{name}()")
    if len(given) == 1:
        return operation(name, Kind.WHOLE, number)
    places = given[1]
    if not isinstance(places, Constant) or places.value not in range(MAX_PLACES + 1):
        raise InputError(f"{name}() takes a number of decimal places from 0 to {MAX_PLACES}.")
    scale = 10 ** int(places.value or 0)
    rounded = operation(name, Kind.WHOLE, numbers("*", [number, whole(scale)], name))
    return numbers("*", [rounded, Constant(Kind.FRACTION, Fraction(1, scale))], name)


def _rounded(name: str, given: Sequence[Node]) -> Node:
    return operation(name, Kind.ROUNDED, *(as_number(node, f"{name}()", at_least=Kind.ROUNDED) for node in given))


def _power(name: str, given: Sequence[Node]) -> Node:
    """Exact if the base is, and the exponent is whole."""
    base, exponent = (as_number(node, f"{name}()") for node in given)
    if base.kind is Kind.ROUNDED or exponent.kind is not Kind.WHOLE:
        return _rounded("pow", given)
    stays_whole = base.kind is Kind.WHOLE and isinstance(exponent, Constant)  # a constant is never negative
    return operation("pow", Kind.WHOLE if stays_whole else Kind.FRACTION, base, exponent)


def _remainder(name: str, given: Sequence[Node]) -> Node:
    return numbers("%", given, "mod()")


def _choice(name: str, given: Sequence[Node]) -> Node:
    choices = alike(given, f"{name}()")
    return operation("coalesce" if name == "ifnull" else name, choices[0].kind, *choices)


def _if(name: str, given: Sequence[Node]) -> Node:
    return operators.case(given[:1], given[1:], "if()")


def _nullif(name: str, given: Sequence[Node]) -> Node:
    return operators.case([operators.comparison("=", *given)], [NULL, given[0]], "nullif()")


def _of_word(name: str, given: Sequence[Node]) -> Node:
    return operation(name, Kind.WHOLE if name == "length" else Kind.WORD, as_word(given[0], f"{name}()"))


def _starts_with(name: str, given: Sequence[Node]) -> Node:
    return operators.match(name, *given)


@dataclass(frozen=True)
class Function:
    build: Callable[[str, Sequence[Node]], Node]
    fewest: int = 1  # arguments
    most: int | None = 1


FUNCTIONS = {
    "abs": Function(_same_kind),
    "ceil": Function(_rounding, most=2),
    "coalesce": Function(_choice, most=None),
    "exp": Function(_rounded),
    "floor": Function(_rounding, most=2),
    "greatest": Function(_choice, most=None),
    "if": Function(_if, fewest=3, most=3),
    "ifnull": Function(_choice, fewest=2, most=2),
    "least": Function(_choice, most=None),
    "length": Function(_of_word),
    "ln": Function(_rounded),
    "log2": Function(_rounded),
    "log10": Function(_rounded),
    "lower": Function(_of_word),
    "mod": Function(_remainder, fewest=2, most=2),
    "nullif": Function(_nullif, fewest=2, most=2),
    "pow": Function(_power, fewest=2, most=2),
    "power": Function(_power, fewest=2, most=2),
    "round": Function(_rounding, most=2),
    "sign": Function(_sign),
    "sqrt": Function(_rounded),
    "starts_with": Function(_starts_with, fewest=2, most=2),
    "upper": Function(_of_word),
}


def call(name: str, given: Sequence[Node]) -> Node:
    function = FUNCTIONS[name]
    if not function.fewest <= len(given) <= (function.most or len(given)):
        counts = " or ".join(map(str, range(function.fewest, (function.most or function.fewest) + 1)))
        raise InputError(f"{name}() takes {counts} argument{'' if counts == '1' else 's'}, not {len(given)}.")
    return function.build(name, given)
