"""Reads users' TOML files, and refuses at once those that would stall the parser or hold values that nothing takes."""

import datetime
import re
import tomllib

from simcards.support.errors import InputError, brief
from simcards.support.files import PathLike, read_text
from simcards.support.parsing import MAX_MAGNITUDE

MAX_CHARACTERS = 1 << 20
MAX_DEPTH = 16  # of dotted keys, and of lists and tables in one another

Entry = dict[str, object]  # a TOML table

# A string that never ends takes all that is left, so that the search stays linear.
_STRING_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]|\\.|"(?!""))*+"{0,5}|'
    r"'''(?:[^']|'(?!''))*+'{0,5}|"
    r""""(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?|#[^\n]*+""",
    re.DOTALL,
)
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{MAX_DEPTH}}}")
_HINTS = {
    r"=\s*[“‘„]": " Use straight quotes around text.",
    r"(?m)[=\[,]\s*[−–—]\d": " Use a plain hyphen as the minus sign.",
    r"(?m)=\s*-?\d+,\d+\s*$": " Write a number with no comma, as 0.5 or 1000.",
    r"(?m)=\s*-?[\d.]+\s*%\s*$": " Write 5% as 0.05.",
    r"(?m)=\s*(True|False|TRUE|FALSE)\b": " Write true and false in small letters.",
}


def read_toml(path: PathLike) -> Entry:
    text = read_text(path, MAX_CHARACTERS).replace("\xa0", " ")
    if _DEEP_KEY.search(_STRING_OR_COMMENT.sub("s", text)):
        raise InputError(f"{path} has a key with more than {MAX_DEPTH} dotted parts.")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = next((hint for slip, hint in _HINTS.items() if re.search(slip, _line_of(error, text))), "")
        raise InputError(f"{path} is not valid TOML: {str(error)[:200]}.{hint}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: it nests too deeply, or a number is too long.") from None


def _line_of(error: tomllib.TOMLDecodeError, text: str) -> str:
    place = re.search(r"at line (\d+), column \d+\)$", str(error))
    line = text.split("\n")[int(place[1]) - 1 if place else -1]
    return " ".join(line.split())[:200]


def check_plain(key: str, value: object, depth: int = 0) -> None:
    """Refuses dates, huge numbers and deep nests anywhere in a value."""
    if depth > MAX_DEPTH:
        raise InputError(f"{brief(key)} nests more than {MAX_DEPTH} deep.")
    if isinstance(value, datetime.date | datetime.time):
        raise InputError(f"{brief(key)} is {value}, which TOML reads as a date or a time. Text goes in quotes.")
    if isinstance(value, int | float) and not abs(value) < MAX_MAGNITUDE:
        raise InputError(f"{brief(key)} must be a number below {MAX_MAGNITUDE:g}.")
    if isinstance(value, dict):
        for inner, item in value.items():
            check_plain(f"{key}.{inner}" if key else inner, item, depth + 1)
    elif isinstance(value, list):
        for item in value:
            check_plain(key, item, depth + 1)
