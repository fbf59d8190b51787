"""The words that a part of an expression can give, so that a word which can never match is caught."""

import difflib
import re
import unicodedata
from collections.abc import Callable

from simcards.query.tree import Column, Constant, Kind, Node, Operation, columns_in, operation
from simcards.support.errors import InputError, brief

MAX_WORDS = 1000  # more than this count as unknown
LEAST_LIKENESS = 0.5  # of a word that a message suggests, from 0 to 1
LONGEST_LIST = 300  # characters


def like(word: str, pattern: str) -> bool:
    """Matches as SQL's LIKE does: `%` is any letters and `_` any one. Atomic groups keep it from backtracking."""
    first, *pieces = [re.escape(piece).replace("_", ".") for piece in pattern.split("%")]
    if not pieces:
        return bool(re.fullmatch(first, word, re.DOTALL))
    middle = "".join(f"(?>.*?{piece})" for piece in pieces[:-1])
    return bool(re.fullmatch(f"{first}{middle}.*{pieces[-1]}", word, re.DOTALL))


MATCHERS: dict[str, Callable[[str, str], bool]] = {
    "=": str.__eq__,
    "like": like,
    "ilike": lambda word, pattern: like(word.lower(), pattern.lower()),
    "starts_with": str.startswith,
}


def possible_words(node: Node) -> tuple[str, ...] | None:
    """Returns all the words that the node could give, or None if they are not known."""
    if isinstance(node, Constant):
        return (node.value,) if isinstance(node.value, str) else ()
    if isinstance(node, Column):
        return None if node.type.may_hold_others else node.type.words
    if node.name == "spell":
        return ("true", "false") if node.operands[0].kind is Kind.TRUTH else None
    sources = []
    for operand in _word_operands(node):
        words = possible_words(operand)
        if words is None:
            return None
        sources.append(words)
    if node.name == "join":
        starts, ends = sources
        if len(starts) * len(ends) > MAX_WORDS:
            return None
        sources = [tuple(start + end for start in starts for end in ends)]
    change = {"upper": str.upper, "lower": str.lower}.get(node.name, str)
    return tuple(dict.fromkeys(change(word) for words in sources for word in words))


def _word_operands(node: Operation) -> list[Node]:
    return [operand for operand in node.operands if operand.kind is Kind.WORD]


def _folded(word: str) -> str:
    """Removes capitals and accents."""
    letters = unicodedata.normalize("NFD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def respelled(node: Node, beside: Node) -> Node:
    """Gives a written word the spelling of the column that it stands beside: 'H' for 'h', and 'misere' for 'Misère'."""
    if isinstance(node, Operation) and node.name in ("case", "coalesce") and node.kind is Kind.WORD:
        return operation(node.name, node.kind, *(respelled(operand, beside) for operand in node.operands))
    if not isinstance(node, Constant) or not isinstance(node.value, str):
        return node
    spellings = {word for column in columns_in(beside) for word in column.type.words or ()}
    possible = possible_words(beside)
    if possible is not None:
        spellings &= set(possible)
    if node.value in (spellings if possible is None else possible):
        return node
    alike = [word for word in spellings if _folded(word) == _folded(node.value)]
    return Constant(Kind.WORD, alike[0]) if len(alike) == 1 else node


def check_can_match(name: str, subject: Node, pattern: Node) -> None:
    """Refuses a test of words, by one of the `MATCHERS`, that a slip of the pen has settled for every row."""
    held, asked = possible_words(subject), possible_words(pattern)
    if not held or not asked or not _reads_words(subject):
        return
    strangers = [text for text in asked if not any(MATCHERS[name](word, text) for word in held)]
    if _reads_words(pattern):
        if name == "=" and len(strangers) == len(asked):
            raise InputError(f"{_described(subject)} never equals {_described(pattern)}.")
    elif strangers:
        verb = {"=": "is never", "starts_with": "never starts with"}.get(name, "never matches")
        by_folded = {_folded(word): word for word in held}
        near = difflib.get_close_matches(_folded(strangers[0].strip("%")), by_folded, n=1, cutoff=LEAST_LIKENESS)
        hint = f" Did you mean '{by_folded[near[0]]}'?" if near else ""
        listed = ", ".join(held)[:LONGEST_LIST]
        raise InputError(f"{_described(subject)} {verb} {brief(strangers[0])}.{hint} It can be: {listed}.")


def _reads_words(node: Node) -> bool:
    """Tells whether the node's words come from a column."""
    if isinstance(node, Operation):
        return node.name == "spell" or any(map(_reads_words, _word_operands(node)))
    return isinstance(node, Column)


def _described(node: Node) -> str:
    if isinstance(node, Column):
        return node.name
    if isinstance(node, Operation) and node.name in ("upper", "lower"):
        return f"{node.name}({_described(node.operands[0])})"
    return f"the word made from {next((column.name for column in columns_in(node)), 'constants')}"
