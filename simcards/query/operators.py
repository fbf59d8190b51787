"""Builds the nodes of operators, functions and casts, and refuses operands of the wrong kind.

A new function needs its place here, one in `evaluation`, and one in `limits` if anything is known of its size.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce

from simcards.catalog.setup import Setup
from simcards.model.cards import Cards
from simcards.query import words
from simcards.query.limits import limits_of
from simcards.query.tree import (
    DEAL,
    NULL,
    Column,
    ColumnType,
    Constant,
    Held,
    Kind,
    Node,
    Operation,
    columns_in,
    operation,
    whole,
)
from simcards.stats.estimates import are_finite
from simcards.support.errors import InputError, brief

TRUE, FALSE = Constant(Kind.TRUTH, Fraction(1)), Constant(Kind.TRUTH, Fraction(0))
_WIDENING = (Kind.NULL, Kind.TRUTH, Kind.WHOLE, Kind.FRACTION, Kind.ROUNDED)  # each can stand in for a later one
_CHAINS = ({"<", "<="}, {">", ">="}, {"="})  # the signs that may follow one another


def described(node: Node) -> str:
    if isinstance(node, Column):
        return f"{node.name}, which is {node.kind.value}"
    if isinstance(node, Constant) and isinstance(node.value, str):
        return f"the word {brief(node.value)}"
    return node.kind.value


def as_kind(node: Node, kind: Kind) -> Node:
    """Converts a null to any kind, or a number to a wider kind."""
    if node.kind is kind:
        return node
    return Constant(kind, None) if node.kind is Kind.NULL else operation("widen", kind, node)


def as_number(node: Node, user: str, at_least: Kind = Kind.WHOLE) -> Node:
    """Converts a node to a number for `user`, which needs one. True counts as 1, and false as 0."""
    if node.kind is Kind.WORD:
        raise InputError(f"{user} needs a number, not {described(node)}. CAST(… AS INT) reads a word as one.")
    return as_kind(node, max(node.kind, at_least, key=_WIDENING.index))


def as_word(node: Node, user: str) -> Node:
    if node.kind not in (Kind.WORD, Kind.NULL):
        raise InputError(f"{user} needs a word, not {described(node)}.")
    return as_kind(node, Kind.WORD)


def as_truth(node: Node, user: str) -> Node:
    """Converts a node to a truth. Of numbers only a column of 0 and 1 will do, so `x = 1 OR 2` is refused."""
    if node.kind in (Kind.TRUTH, Kind.NULL):
        return as_kind(node, Kind.TRUTH)
    if isinstance(node, Column) and node.kind is Kind.WHOLE and node.type.limits == (0, 1):
        return is_not_zero(node)
    raise InputError(f"{user} needs true or false, not {described(node)}. Write each comparison in full.")


def is_not_zero(node: Node) -> Node:
    return comparison("<>", node, whole(0))


def _may_be_flag(node: Node) -> bool:
    return isinstance(node, Column) and node.kind is Kind.WHOLE and not are_finite(node.type.limits)


def alike(nodes: Sequence[Node], user: str) -> list[Node]:
    """Brings the nodes to one kind: all words, or all numbers."""
    spoken = [node for node in nodes if node.kind is Kind.WORD]
    counted = [node for node in nodes if node.kind not in (Kind.WORD, Kind.NULL)]
    if spoken and counted:
        raise InputError(
            f"{user} cannot mix words with numbers: it has {described(spoken[0])}, and {described(counted[0])}. "
            "A word goes in single quotes, and a number in none."
        )
    kind = Kind.WORD if spoken else max([Kind.TRUTH, *(node.kind for node in nodes)], key=_WIDENING.index)
    return [as_kind(node, kind) for node in nodes]


def numbers(name: str, operands: Sequence[Node], user: str) -> Operation:
    """Builds an operation on numbers, whose kind is the widest of theirs."""
    widened = alike([as_number(operand, user) for operand in operands], user)
    return operation(name, widened[0].kind, *widened)


def total(terms: Sequence[Node]) -> Node:
    if all(term.kind is Kind.WORD for term in terms):
        return reduce(lambda start, end: operation("join", Kind.WORD, start, end), terms)
    return numbers("+", terms, "+")


def negative(node: Node) -> Node:
    return numbers("negative", [node], "-")


def reciprocal(node: Node) -> Node:
    divisor = as_number(node, "/")
    return operation("reciprocal", Kind.ROUNDED if divisor.kind is Kind.ROUNDED else Kind.FRACTION, divisor)


def comparison(sign: str, left: Node, right: Node) -> Node:
    left, right = alike([left, right], "a comparison")
    if left.kind is Kind.WORD:
        left, right = words.respelled(left, right), words.respelled(right, left)
        if sign in ("=", "<>"):
            words.check_can_match("=", left, right)
            words.check_can_match("=", right, left)
    return operation(sign, Kind.TRUTH, left, right)


def chain(signs: Sequence[str], operands: Sequence[Node]) -> Node:
    """Builds a chain of comparisons. `a < b <= c` is as in mathematics, and `a < b = true` tests `a < b`."""
    if len(signs) == 1:
        return comparison(signs[0], *operands)
    truths = [operand.kind is Kind.TRUTH for operand in operands]
    if truths == [False, False, True] and signs[1] in ("=", "<>"):
        return comparison(signs[1], comparison(signs[0], *operands[:2]), operands[2])
    if any(truths) or not any(set(signs) <= allowed for allowed in _CHAINS):
        raise InputError(
            f"the chain `… {' … '.join(signs[:4])} …` can be read in two ways. Join its comparisons with AND, or add "
            "brackets."
        )
    return logic("and", [comparison(sign, *operands[place : place + 2]) for place, sign in enumerate(signs)])


def logic(name: str, operands: Sequence[Node]) -> Node:
    """Builds AND or OR."""
    if all(map(_may_be_flag, operands)):
        operands = [is_not_zero(operand) for operand in operands]
    return operation(name, Kind.TRUTH, *(as_truth(operand, name.upper()) for operand in operands))


def negation(node: Node) -> Node:
    """Builds NOT. Of a number, it asks whether that is 0."""
    if node.kind in (Kind.WHOLE, Kind.FRACTION, Kind.ROUNDED):
        return comparison("=", node, whole(0))
    return operation("not", Kind.TRUTH, as_truth(node, "NOT"))


def has_truth(node: Node, *, wanted: bool) -> Node:
    """Builds IS TRUE or IS FALSE, which a null is not."""
    truth = is_not_zero(node) if _may_be_flag(node) else as_truth(node, "IS")
    return operation("coalesce", Kind.TRUTH, truth if wanted else negation(truth), FALSE)


def between(subject: Node, low: Node, high: Node) -> Node:
    test = logic("and", [comparison(">=", subject, low), comparison("<=", subject, high)])
    if not (columns_in(low) or columns_in(high)) and limits_of(low, {})[0] > limits_of(high, {})[1]:
        raise InputError("nothing lies BETWEEN a larger number and a smaller one. Put the smaller first.")
    return test


def matching(name: str, subject: Node, pattern: Node) -> Node:
    """Builds LIKE, ILIKE or starts_with."""
    subject, pattern = as_word(subject, name.upper()), as_word(pattern, name.upper())
    pattern = words.respelled(pattern, subject)
    words.check_can_match(name, subject, pattern)
    return operation(name, Kind.TRUTH, subject, pattern)


def case(conditions: Sequence[Node], results: Sequence[Node], user: str) -> Node:
    """Builds CASE, with the conditions and then the results as operands. The last result is that of ELSE."""
    results = alike(results, user)
    return operation("case", results[0].kind, *(as_truth(condition, user) for condition in conditions), *results)


# Functions and casts

MAX_PLACES = 100  # to round to

# How many arguments each function takes; none stands for any number.
FUNCTIONS: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(("abs", "exp", "length", "ln", "log2", "log10", "lower", "sign", "sqrt", "upper"), (1,)),
    **dict.fromkeys(("ceil", "floor", "round"), (1, 2)),
    **dict.fromkeys(("ifnull", "mod", "nullif", "pow", "power", "starts_with"), (2,)),
    "if": (3,),
    **dict.fromkeys(("coalesce", "greatest", "least"), ()),
}
CASTS = {"int": Kind.WHOLE, "integer": Kind.WHOLE, "bigint": Kind.WHOLE, "boolean": Kind.TRUTH}
CASTS |= dict.fromkeys(("float", "double", "real"), Kind.FRACTION) | dict.fromkeys(("text", "varchar"), Kind.WORD)


def cast(node: Node, kind: Kind) -> Node:
    if node.kind in (kind, Kind.NULL):
        return as_kind(node, kind)
    if kind is Kind.WORD:
        return operation("spell", kind, node)
    if kind is Kind.TRUTH:
        return is_not_zero(as_number(node, "BOOLEAN"))
    number = operation("read", Kind.FRACTION, node) if node.kind is Kind.WORD else as_number(node, "CAST")
    return operation("truncate", kind, number) if kind is Kind.WHOLE else as_number(number, "CAST", at_least=kind)


def _rounding(name: str, given: Sequence[Node]) -> Node:
    """Rounds to a whole number, or to a written number of decimal places."""
    number = as_number(given[0], f"{name}()")
    if len(given) == 1:
        return operation(name, Kind.WHOLE, number)
    places = given[1]
    if not isinstance(places, Constant) or places.value not in range(MAX_PLACES + 1):
        raise InputError(f"{name}() takes a number of decimal places from 0 to {MAX_PLACES}.")
    scale = 10 ** int(places.value or 0)
    rounded = operation(name, Kind.WHOLE, numbers("*", [number, whole(scale)], name))
    return numbers("*", [rounded, Constant(Kind.FRACTION, Fraction(1, scale))], name)


def _power(name: str, given: Sequence[Node]) -> Node:
    """Builds a power, which is exact if the base is exact and the exponent whole."""
    base, exponent = (as_number(node, f"{name}()") for node in given)
    if base.kind is Kind.ROUNDED or exponent.kind is not Kind.WHOLE:
        return _rounded("pow", given)
    stays_whole = base.kind is Kind.WHOLE and isinstance(exponent, Constant)  # a constant is never negative
    return operation("pow", Kind.WHOLE if stays_whole else Kind.FRACTION, base, exponent)


def _rounded(name: str, given: Sequence[Node]) -> Node:
    return operation(name, Kind.ROUNDED, *(as_number(node, f"{name}()", at_least=Kind.ROUNDED) for node in given))


def call(name: str, given: Sequence[Node]) -> Node:
    """Builds a call of one of the `FUNCTIONS`."""
    counts, user, first = FUNCTIONS[name], f"{name}()", given[0]
    if counts and len(given) not in counts:
        allowed = " or ".join(map(str, counts))
        raise InputError(f"{user} takes {allowed} argument{'' if allowed == '1' else 's'}, not {len(given)}.")
    match name:
        case "abs" | "mod":
            return numbers(name, given, user)
        case "sign":
            return operation(name, Kind.WHOLE, as_number(first, user))
        case "ceil" | "floor" | "round":
            return _rounding(name, given)
        case "pow" | "power":
            return _power(name, given)
        case "coalesce" | "ifnull" | "least" | "greatest":
            choices = alike(given, user)
            return operation("coalesce" if name == "ifnull" else name, choices[0].kind, *choices)
        case "if":
            return case([first], given[1:], user)
        case "nullif":
            return case([comparison("=", *given)], [NULL, first], user)
        case "length" | "lower" | "upper":
            return operation(name, Kind.WHOLE if name == "length" else Kind.WORD, as_word(first, user))
        case "starts_with":
            return matching(name, *given)
    return _rounded(name, given)


_HELD_USAGE = "held() takes a seat and some cards, ranks or suits in single quotes, like held(2, 'A K QS')."


def held(given: Sequence[Node], columns: Mapping[str, ColumnType]) -> Held:
    """Builds `held(SEAT, 'CARDS')`, which counts how many of those cards that seat was dealt."""
    dealt_by = columns[DEAL].dealt_by if DEAL in columns else None
    if dealt_by is None:
        raise InputError(
            "held() counts the cards of one deal, and a match has many. Ask about single deals, or per deal."
        )
    dealing = dealt_by()
    setup = dealing.setup
    match given:
        case [seat, Constant(value=str(names))]:
            least, most = limits_of(seat, {})
            if seat.kind is not Kind.WHOLE or most < 0 or least >= setup.players:
                raise InputError(f"the seat in held() must be a whole number from 0 to {setup.players - 1}.")
            plain = operation("held", Kind.WHOLE, seat)
            return Held(**vars(plain), cards=_cards(names, setup), dealing=dealing)
    raise InputError(_HELD_USAGE)


def _cards(names: str, setup: Setup) -> Cards:
    """Reads the cards of `held()`. A name that stands for no card in play is refused, as it could only count 0."""
    in_play, found = setup.new_game().cards, 0
    for name in names.replace(",", " ").replace(";", " ").split():
        try:
            named = setup.pack.cards(name) & in_play
        except InputError as error:
            raise InputError(
                f"{str(error).rstrip('.')}. held() also takes ranks and suits, with spaces between."
            ) from None
        if not named:
            raise InputError(
                f"{brief(name)} is not in this pack of {setup.game}: {' '.join(setup.pack.names(in_play))}."
            )
        found |= named
    if not found:
        raise InputError(_HELD_USAGE)
    return found
