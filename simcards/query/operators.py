"""Builds the nodes of operators, and refuses operands of the wrong kind."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from simcards.query import words
from simcards.query.tree import Column, Constant, Kind, Node, Operation, operation, whole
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
    """A null as any kind, or a number as a wider kind."""
    if node.kind is kind:
        return node
    return Constant(kind, None) if node.kind is Kind.NULL else operation("widen", kind, node)


def as_number(node: Node, user: str, at_least: Kind = Kind.WHOLE) -> Node:
    """True counts as 1, and false as 0. `user` is what needs the number."""
    if node.kind is Kind.WORD:
        raise InputError(f"{user} needs a number, not {described(node)}. CAST(… AS INT) reads a word as one.")
    return as_kind(node, max(node.kind, at_least, key=_WIDENING.index))


def as_word(node: Node, user: str) -> Node:
    if node.kind not in (Kind.WORD, Kind.NULL):
        raise InputError(f"{user} needs a word, not {described(node)}.")
    return as_kind(node, Kind.WORD)


def as_truth(node: Node, user: str) -> Node:
    """A column that holds only 0 and 1 is a truth too. Other numbers are not, so `x = 1 OR 2` is refused."""
    if node.kind in (Kind.TRUTH, Kind.NULL):
        return as_kind(node, Kind.TRUTH)
    if isinstance(node, Column) and node.kind is Kind.WHOLE and node.type.limits == (0, 1):
        return is_not_zero(node)
    raise InputError(f"{user} needs true or false, not {described(node)}. Write each comparison in full.")


def is_not_zero(node: Node) -> Node:
    return comparison("<>", node, whole(0))


def _may_be_flag(node: Node) -> bool:
    return isinstance(node, Column) and node.kind is Kind.WHOLE and not node.type.is_limited


def alike(nodes: Sequence[Node], user: str) -> list[Node]:
    """The nodes brought to one kind: all words, or all numbers."""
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
    """An operation on numbers, whose kind is the widest of theirs."""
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
            words.check_can_equal(left, right)
    return operation(sign, Kind.TRUTH, left, right)


def chain(signs: Sequence[str], operands: Sequence[Node]) -> Node:
    """`a < b <= c` means what it does in mathematics. `a < b = true` asks whether `a < b` is true."""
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
    """AND or OR."""
    if all(map(_may_be_flag, operands)):
        operands = [is_not_zero(operand) for operand in operands]
    return operation(name, Kind.TRUTH, *(as_truth(operand, name.upper()) for operand in operands))


def denial(node: Node) -> Node:
    """NOT. Of a number, it asks whether that is 0."""
    if node.kind in (Kind.WHOLE, Kind.FRACTION, Kind.ROUNDED):
        return comparison("=", node, whole(0))
    return operation("not", Kind.TRUTH, as_truth(node, "NOT"))


def is_null(node: Node) -> Node:
    return operation("is_null", Kind.TRUTH, node)


def has_truth(node: Node, *, wanted: bool) -> Node:
    """IS TRUE or IS FALSE, which a null is not."""
    truth = is_not_zero(node) if _may_be_flag(node) else as_truth(node, "IS")
    return operation("coalesce", Kind.TRUTH, truth if wanted else denial(truth), FALSE)


def member(subject: Node, choices: Sequence[Node]) -> Node:
    return logic("or", [comparison("=", subject, choice) for choice in choices])


def between(subject: Node, low: Node, high: Node) -> Node:
    ends = _written_number(low), _written_number(high)
    if ends[0] is not None and ends[1] is not None and ends[0] > ends[1]:
        raise InputError("nothing lies BETWEEN a larger number and a smaller one. Put the smaller first.")
    return logic("and", [comparison(">=", subject, low), comparison("<=", subject, high)])


def _written_number(node: Node) -> Fraction | None:
    if isinstance(node, Operation) and node.name == "negative":
        size = _written_number(node.operands[0])
        return None if size is None else -size
    return node.value if isinstance(node, Constant) and isinstance(node.value, Fraction) else None


def match(name: str, subject: Node, pattern: Node) -> Node:
    """LIKE, ILIKE or starts_with."""
    subject, pattern = as_word(subject, name.upper()), as_word(pattern, name.upper())
    pattern = words.respelled(pattern, subject)
    words.check_can_match(name, subject, pattern)
    return operation(name, Kind.TRUTH, subject, pattern)


def case(conditions: Sequence[Node], results: Sequence[Node], user: str) -> Node:
    """`results` ends with the one for when no condition holds. The node's operands are the conditions, then those."""
    results = alike(results, user)
    return operation("case", results[0].kind, *(as_truth(condition, user) for condition in conditions), *results)
