"""Reads an expression, whether it was typed in an editor or pasted from a word processor.

The text is cut into tokens and parsed by recursive descent. Each method of the parser reads one level of the grammar,
from the loosest to the tightest.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NamedTuple

from simcards.query import operators
from simcards.query.tree import NULL, ColumnType, Constant, Kind, Node, column_of, operation
from simcards.support.errors import InputError, brief, unknown

MAX_DIGITS = 1000  # of a number, written out in full
FLOAT_DIGITS = 16  # a decimal this long may be a float as a program prints it
SIMPLE_DENOMINATOR = 1000

_TOKEN = re.compile(
    r"""(?P<word>'(?:[^']|'')*')
    |(?P<thousands>[\d.]+,0\d\d(?!\d))
    |(?P<number>(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)
    |(?P<name>(?u:[^\W\d]\w*))
    |(?P<quoted>"[^"]*")
    |(?P<comment>--|/\*)
    |(?P<sign><=|>=|<>|!=|==|::|[-+*/%=<>(),])
    |(?P<other>(?u:\S))""",
    re.IGNORECASE | re.ASCII | re.VERBOSE,
)
_QUOTES = str.maketrans(dict.fromkeys("‘’‚‛′", "'") | dict.fromkeys("“”„‟″", '"'))
_SIGNS = dict.fromkeys("‐‑‒–—―−", "-") | dict.fromkeys("×·⋅∗", "*") | dict.fromkeys("÷∕⁄", "/")
_SIGNS |= {"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "<>", "!=": "<>", "==": "="}
_INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\xad"
_HINTS = {
    "'": " A word needs a quote at both ends.",
    "^": " For a power, write pow(x, 2).",
    "&": " Write AND.",
    "|": " Write OR, abs(x), or + to join words.",
    "!": " Write NOT.",
    "[": " A seat's column is written score_0, and a list (1, 2).",
}


class Token(NamedTuple):
    type: str  # "word", "number", "name", "quoted", "sign" or "end"
    text: str  # without its quotes

    @property
    def key(self) -> str:
        """The text that a sign or a keyword is matched with."""
        return self.text.lower() if self.type in ("sign", "name") else ""


END = Token("end", "")


def _tokens(text: str) -> list[Token]:
    plain = unicodedata.normalize("NFC", text).translate(_QUOTES).translate(dict.fromkeys(map(ord, _INVISIBLE)))
    return [*map(_token, _TOKEN.finditer(plain)), END]


def _token(match: re.Match[str]) -> Token:
    type_, text = str(match.lastgroup), match[0]
    if text in _SIGNS:
        return Token("sign", _SIGNS[text])
    if type_ in ("other", "comment"):
        raise InputError(f"{brief(text)} has no meaning here.{_HINTS.get(text, '')}")
    if type_ == "name" and any(unicodedata.category(letter) == "No" for letter in text):
        raise InputError(f"{brief(text)} has no meaning here.{_HINTS['^']}")
    if type_ in ("word", "quoted"):
        return Token(type_, text[1:-1].replace("''", "'"))
    if type_ == "thousands":  # in a list, 1,000 would pass for the two numbers 1 and 0
        raise InputError(f"write {text} without a comma, or with a point if it is a decimal.")
    return Token(type_, text)


def _number(text: str) -> Constant:
    """Reads the exact value: 0.1 is a tenth. A float printed in full, as 0.3333333333333333, is its fraction."""
    digits, _, exponent = text.lower().partition("e")
    if len(text) > MAX_DIGITS or len(digits) + abs(int(exponent or 0)) > MAX_DIGITS:
        raise InputError(f"the number {brief(text)} has more than {MAX_DIGITS:,} digits.")
    value = Fraction(text)
    if value.denominator == 1:
        return Constant(Kind.WHOLE, value)
    if len(digits.replace(".", "").lstrip("0")) >= FLOAT_DIGITS and repr(float(text)) == text:
        simple = value.limit_denominator(SIMPLE_DENOMINATOR)
        if float(simple) == float(text):
            value = simple
    return Constant(Kind.FRACTION, value)


HELD_PREFIX = 5  # tokens in `held(0, QS`

_COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")
_TESTS = ("in", "between", "like", "ilike")
_CONSTANTS = {"true": operators.TRUE, "false": operators.FALSE, "null": NULL}
_KEYWORDS = ("and", "or", "not", "is", "when", "then", "else", "end", "as", *_TESTS)
_OF_QUERIES = ("select", "from", "over", "with", "exists")
_ROW_BY_ROW = "Expressions work row by row, without aggregates, windows or subqueries."


def parse_tree(text: str, columns: Mapping[str, ColumnType]) -> Node:
    parser = _Parser(_tokens(text), columns)
    node = parser.expression()
    if parser.peek() is not END:
        raise parser.misplaced("an operator or the end")
    return node


class _Parser:
    def __init__(self, tokens: list[Token], columns: Mapping[str, ColumnType]) -> None:
        self.tokens, self.columns = tokens, columns
        self.place = 0

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.place + ahead, len(self.tokens) - 1)]

    def take(self) -> Token:
        token = self.peek()
        self.place += 1
        return token

    def accept(self, *keys: str) -> str:
        """Takes the next token if it is one of these signs or keywords, and says which."""
        return self.take().key if self.peek().key in keys else ""

    def expect(self, key: str) -> None:
        if not self.accept(key):
            raise self.misplaced(key.upper() if key.isalpha() else f"'{key}'")

    def misplaced(self, wanted: str) -> InputError:
        token = self.peek()
        if token.key in _OF_QUERIES:
            return InputError(f"{token.key.upper()} is refused. {_ROW_BY_ROW}")
        found = "it ends" if token is END else f"it has {brief(token.text)}"
        hint = " `%` is a remainder; write 5% as 0.05." if self.place and self.peek(-1).key == "%" else ""
        return InputError(f"it is not a valid SQL expression: {found} where {wanted} should be.{hint}")

    def joined(self, key: str, read: Callable[[], Node]) -> Node:
        operands = [read()]
        while self.accept(key):
            operands.append(read())
        return operators.logic(key, operands) if len(operands) > 1 else operands[0]

    def expression(self) -> Node:
        return self.joined("or", lambda: self.joined("and", self.negation))

    def negation(self) -> Node:
        if self.accept("not"):
            return operators.negation(self.negation())
        node = self.comparison()
        while self.accept("is"):
            node = self.compared_truth(self.after_is(node))
        return node

    def after_is(self, node: Node) -> Node:
        denied = self.accept("not")
        key = self.accept("null", "true", "false")
        if not key:
            raise self.misplaced("NULL, TRUE or FALSE")
        test = (
            operation("is_null", Kind.TRUTH, node) if key == "null" else operators.has_truth(node, wanted=key == "true")
        )
        return operators.negation(test) if denied else test

    def compared_truth(self, test: Node) -> Node:
        """Allows `x IN (1, 2) = true`, but no comparison of a test with a number, which would hide a slip."""
        sign = self.accept("=", "<>")
        return operators.comparison(sign, test, operators.as_truth(self.total(), f"`{sign}`")) if sign else test

    def comparison(self) -> Node:
        first = self.total()
        denied = self.peek().key == "not" and self.peek(1).key in _TESTS and self.accept("not")
        if key := self.accept(*_TESTS):
            test = self.test(key, first)
            return self.compared_truth(operators.negation(test) if denied else test)
        signs, operands = [], [first]
        while sign := self.accept(*_COMPARISONS):
            signs.append(sign)
            operands.append(self.negation() if self.peek().key == "not" else self.total())
        return operators.chain(signs, operands) if signs else first

    def test(self, key: str, subject: Node) -> Node:
        if key == "in":
            return operators.logic("or", [operators.comparison("=", subject, one) for one in self.arguments()])
        if key == "between":
            low = self.total()
            self.expect("and")
            return operators.between(subject, low, self.total())
        return operators.matching(key, subject, self.total())

    def total(self) -> Node:
        terms = [self.product()]
        while sign := self.accept("+", "-"):
            term = self.product()
            terms.append(term if sign == "+" else operators.negative(term))
        return operators.total(terms) if len(terms) > 1 else terms[0]

    def product(self) -> Node:
        factors = [self.signed()]
        while sign := self.accept("*", "/", "%"):
            factor = self.signed()
            if sign == "%":
                factors = [operators.numbers("mod", [_multiplied(factors), factor], "%")]
            else:
                factors.append(factor if sign == "*" else operators.reciprocal(factor))
        return _multiplied(factors)

    def signed(self) -> Node:
        if sign := self.accept("+", "-"):
            node = self.signed()
            return operators.negative(node) if sign == "-" else operators.as_number(node, "+")
        node = self.value()
        while self.accept("::"):
            node = operators.cast(node, self.type_name())
        return node

    def value(self) -> Node:
        if self.accept("("):
            node = self.expression()
            self.expect(")")
            return node
        token = self.peek()
        if token.type in ("sign", "end") or token.key in (*_KEYWORDS, *_OF_QUERIES):
            raise self.misplaced("a value")
        if token.key in operators.CASTS and self.peek(1).type == "word":  # SQL's INT '3'
            kind = self.type_name()
            return operators.cast(self.value(), kind)
        self.take()
        if token.type == "number":
            return _number(token.text)
        if token.type == "word":
            return Constant(Kind.WORD, token.text)
        if token.key in _CONSTANTS:
            return _CONSTANTS[token.key]
        if token.key == "case":
            return self.case()
        return self.call(token.text.lower()) if self.peek().key == "(" else self.column(token.text)

    def column(self, given: str) -> Node:
        for name in sorted(self.columns, key=lambda name: name != given):  # the exact spelling first
            if name.lower() == given.lower():
                return column_of(name, self.columns[name])
        for column in self.columns.values():
            for word in column.words or ():
                if word.lower() == given.lower():
                    raise InputError(f"unknown column {brief(given)}. A word goes in single quotes: '{word}'.")
        if self.place >= HELD_PREFIX and self.peek(-HELD_PREFIX).key == "held":
            raise InputError(f"unknown column {brief(given)}. Cards go in single quotes, as in held(0, 'QS').")
        raise unknown("column", given, self.columns)

    def call(self, name: str) -> Node:
        if name == "cast":
            self.expect("(")
            node = self.expression()
            self.expect("as")
            kind = self.type_name()
            self.expect(")")
            return operators.cast(node, kind)
        if name == "held":
            return operators.held(self.arguments(), self.columns)
        if name not in operators.FUNCTIONS:
            known = ", ".join(sorted([*operators.FUNCTIONS, "held"]))
            raise InputError(f"{name[:60]}() is refused. {_ROW_BY_ROW} Functions: {known}.")
        return operators.call(name, self.arguments())

    def arguments(self) -> list[Node]:
        self.expect("(")
        given = [self.expression()]
        while self.accept(",") and self.peek().key != ")":
            given.append(self.expression())
        self.expect(")")
        return given

    def type_name(self) -> Kind:
        """Reads the type of a cast. A size in brackets is ignored, since nothing is cut to fit."""
        name = self.accept(*operators.CASTS)
        if not name:
            raise self.misplaced("a type such as INT, DOUBLE or TEXT")
        if name == "double":
            self.accept("precision")
        if self.peek().key == "(" and self.peek(1).text.isdigit() and self.peek(2).key == ")":
            self.place += 3
        return operators.CASTS[name]

    def case(self) -> Node:
        subject = None if self.peek().key == "when" else self.expression()
        conditions: list[Node] = []
        results: list[Node] = []
        self.expect("when")
        while not results or self.accept("when"):
            test = self.expression()
            conditions.append(test if subject is None else operators.comparison("=", subject, test))
            self.expect("then")
            results.append(self.expression())
        otherwise = self.expression() if self.accept("else") else NULL
        self.expect("end")
        return operators.case(conditions, [*results, otherwise], "CASE")


def _multiplied(factors: list[Node]) -> Node:
    return operators.numbers("*", factors, "arithmetic") if len(factors) > 1 else factors[0]
