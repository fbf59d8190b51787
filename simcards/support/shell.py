"""Command lines that a person can paste into their own system's shell."""

import re
import shlex
from collections.abc import Iterable

from simcards.support import environment

_PLAIN_ON_WINDOWS = re.compile(r"[\w+=:./\\-]+")


def _quoted_for_windows(word: str) -> str:
    """Its command prompt knows no single quotes. Backslashes are doubled only before a double quote."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    doubled = re.sub(r'\\+(?="|\Z)', r"\g<0>\g<0>", word)
    return '"' + doubled.replace('"', r"\"") + '"'


def command_line(words: Iterable[str]) -> str:
    return " ".join(map(_quoted_for_windows if environment.IS_WINDOWS else shlex.quote, words))
