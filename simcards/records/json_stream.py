"""Reads JSON values from a file one at a time, whether each has a line or is laid out over many."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from simcards.support.errors import InputError, brief
from simcards.support.files import PathLike, open_text

MAX_SIZE = 16_000_000  # characters in a value
MAX_DEPTH = 16
EXCERPT = 20  # characters that a message quotes

_NOT_BRACKETS = re.compile(r'(?:"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++)++')
_WRONG_QUOTES = tuple("“”‘’'")


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """With its keys in small letters."""
    found = {key.strip().lower(): value for key, value in pairs}
    if len(found) < len(pairs):
        ((key, _),) = Counter(key.strip().lower() for key, _ in pairs).most_common(1)
        raise InputError(f"the key {brief(key)} is given twice.")
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def _first_value(text: str, line: int) -> tuple[object, int]:
    """The value at the start of a text that begins on this line, and where it ends."""
    try:
        return _DECODER.raw_decode(text)
    except json.JSONDecodeError as error:
        rest = text[error.pos : error.pos + EXCERPT]
        hint = " Use straight double quotes." if rest.startswith(_WRONG_QUOTES) else ""
        line += error.lineno - 1
        raise InputError(f"line {line} is not valid JSON at {brief(rest)}: {error.msg}.{hint}") from None
    except ValueError as error:
        cause = error if isinstance(error, InputError) else "a number is too long."
        raise InputError(f"line {line}: {cause}") from None


def _decode(text: str, first_line: int) -> Iterator[tuple[int, object]]:
    line = first_line
    while rest := text.lstrip():
        line += text[: len(text) - len(rest)].count("\n")
        value, end = _first_value(rest, line)
        for member in value if isinstance(value, list) else [value]:
            yield first_line, member
        line, text = line + rest[:end].count("\n"), rest[end:]


def _depth_after(line: str, depth: int, first_line: int) -> int:
    for bracket in _NOT_BRACKETS.sub("", line):
        depth += 1 if bracket in "[{" else -1
        if depth > MAX_DEPTH:
            raise InputError(
                f"the record at line {first_line} is nested too deeply, or lacks a closing bracket: the limit is "
                f"{MAX_DEPTH} levels."
            )
    return depth


def read_values(path: PathLike) -> Iterator[tuple[int, object]]:
    """Each value, or each member of a list, with the line on which it starts. Lines are gathered until their brackets
    balance."""
    with open_text(path) as file:
        lines, size, depth, first_line = list[str](), 0, 0, 1
        for number, line in enumerate(iter(lambda: file.readline(MAX_SIZE + 1), ""), 1):
            if not lines:
                first_line = number
            size += len(line)
            if size > MAX_SIZE:
                raise InputError(f"the record at line {first_line} is too large: the limit is {MAX_SIZE:,} characters.")
            lines.append(line.lstrip("\ufeff").replace("\xa0", " "))
            depth = _depth_after(line, depth, first_line)
            if depth <= 0:
                yield from _decode("".join(lines), first_line)
                lines, size, depth = [], 0, 0
        yield from _decode("".join(lines), first_line)
