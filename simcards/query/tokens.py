"""Cuts an expression into tokens, whether it was typed in an editor or pasted from a word processor."""

import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction

from simcards.query.tree import Constant, Kind
from simcards.support.errors import InputError, brief

MAX_BRACKETS = 32
MAX_DIGITS = 1000  # of a number, written out in full
FLOAT_DIGITS = 16  # a decimal this long may be a float as a program prints it
SIMPLE_DENOMINATOR = 1000

_TOKEN = re.compile(
    r"""(?P<word>'(?:[^']|'')*')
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


@dataclass(frozen=True)
class Token:
    type: str  # "word", "number", "name", "quoted", "sign" or "end"
    text: str  # without its quotes

    @property
    def key(self) -> str:
        """What to match with a sign or a keyword."""
        return self.text.lower() if self.type in ("sign", "name") else ""


END = Token("end", "")


def tokens_of(text: str) -> list[Token]:
    plain = unicodedata.normalize("NFC", text).translate(_QUOTES).translate(dict.fromkeys(map(ord, _INVISIBLE)))
    tokens = [_token(match) for match in _TOKEN.finditer(plain)]
    _check_brackets(tokens)
    return [*tokens, END]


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
    if type_ == "number" and re.match(r",\d{3}(?!\d)", match.string[match.end() :]):
        _refuse_thousands(text, match.string[match.end() + 1 : match.end() + 4])
    return Token(type_, text)


def _refuse_thousands(before: str, after: str) -> None:
    """In a list, 1,000 would pass for the two numbers 1 and 0."""
    if after.startswith("0"):
        raise InputError(f"write {before},{after} without a comma, or with a point if it is a decimal.")


def _check_brackets(tokens: list[Token]) -> None:
    depth = 0
    for token in tokens:
        depth += (token.key == "(") - (token.key == ")")
        if not 0 <= depth <= MAX_BRACKETS:
            break
    if depth:
        raise InputError(f"its brackets do not match, or nest deeper than {MAX_BRACKETS}.")


def number_of(text: str) -> Constant:
    """The exact value: 0.1 is a tenth. A float that was printed in full, as 0.3333333333333333, is its fraction."""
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
