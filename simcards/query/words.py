"""The words that a part of an expression can give, so that a word which can never match is caught."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterable

from simcards.query.tree import Column, Constant, Kind, Node, Operation, columns_in, operation
from simcards.support.errors import InputError, brief

MAX_WORDS = 10_000  # more than this count as unknown

Matcher = Callable[[str, str], bool]


def like(word: str, pattern: str) -> bool:
    """SQL's LIKE: `%` is any letters and `_` any one. Each piece takes its first place, so nothing backtracks."""
    first, *pieces = [re.escape(piece).replace("_", ".") for piece in pattern.split("%")]
    if not pieces:
        return bool(re.fullmatch(first, word, re.DOTALL))
    middle = "".join(f"(?>.*?{piece})" for piece in pieces[:-1])
    return bool(re.fullmatch(f"{first}{middle}.*{pieces[-1]}", word, re.DOTALL))


def ilike(word: str, pattern: str) -> bool:
    return like(word.lower(), pattern.lower())


MATCHERS: dict[str, Matcher] = {"like": like, "ilike": ilike, "starts_with": str.startswith}


def possible_words(node: Node) -> tuple[str, ...] | None:
    """None if they are not known."""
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
        return _joined(*sources)
    change = {"upper": str.upper, "lower": str.lower}.get(node.name, str)
    return tuple(dict.fromkeys(change(word) for words in sources for word in words))


def _word_operands(node: Operation) -> list[Node]:
    return [operand for operand in node.operands if operand.kind is Kind.WORD]


def _joined(starts: tuple[str, ...], ends: tuple[str, ...]) -> tuple[str, ...] | None:
    if len(starts) * len(ends) > MAX_WORDS:
        return None
    return tuple(dict.fromkeys(start + end for start in starts for end in ends))


def _folded(word: str) -> str:
    """Without capitals and accents."""
    letters = unicodedata.normalize("NFD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def respelled(node: Node, beside: Node) -> Node:
    """A written word in the spelling of the column that it stands beside: 'h' for 'H', and 'Misère' for 'misere'."""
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


def check_can_equal(left: Node, right: Node) -> None:
    """Refuses a test of equality that a slip of the pen has settled for every row."""
    for subject, other in ((left, right), (right, left)):
        held, asked = possible_words(subject), possible_words(other)
        if not held or not asked or not _reads_words(subject):
            continue
        strangers = [word for word in asked if word not in held]
        if strangers and not _reads_words(other):
            raise _never(subject, f"is never {brief(strangers[0])}", strangers[0], held)
        if len(strangers) == len(asked):
            raise _never(subject, f"never equals {_described(other)}", "", held)


def check_can_match(name: str, subject: Node, pattern: Node) -> None:
    held = possible_words(subject)
    if not held or not _reads_words(subject) or _reads_words(pattern):
        return
    for text in possible_words(pattern) or ():
        if not any(MATCHERS[name](word, text) for word in held):
            verb = "starts with" if name == "starts_with" else "matches"
            raise _never(subject, f"never {verb} {brief(text)}", text.strip("%"), held)


def _reads_words(node: Node) -> bool:
    """Whether its words come from a column."""
    if isinstance(node, Operation):
        return node.name == "spell" or any(map(_reads_words, _word_operands(node)))
    return isinstance(node, Column)


def _described(node: Node) -> str:
    if isinstance(node, Column):
        return node.name
    if isinstance(node, Operation) and node.name in ("upper", "lower"):
        return f"{node.name}({_described(node.operands[0])})"
    return f"the word made from {next((column.name for column in columns_in(node)), 'constants')}"


def _never(subject: Node, complaint: str, given: str, held: Iterable[str]) -> InputError:
    by_folded = {_folded(word): word for word in held}
    near = difflib.get_close_matches(_folded(given[:60]), by_folded, n=1, cutoff=0.5)
    hint = f" Did you mean '{by_folded[near[0]]}'?" if near else ""
    return InputError(f"{_described(subject)} {complaint}.{hint} It can be: {', '.join(held)[:300]}.")
