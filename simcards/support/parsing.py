"""Names and numbers as people type them."""

import re
from collections.abc import Iterable
from decimal import Decimal
from numbers import Integral

from simcards.support.errors import InputError, brief, unknown

MAX_MAGNITUDE = 1e100  # of a number that is averaged or compared, so that its square is still a float
_NUMBER = re.compile(r"([+-]?(?:\d{1,3}(?:[, ]\d{3})+|\d+(?:_\d+)*)(?:\.\d+)?(?:e\+?\d{1,2})?)\s*([kmbg]?)", re.ASCII)
_SCALES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}
_AMBIGUOUS = re.compile(r"\d{1,3}\.\d{3}")  # 1.000 is a thousand in much of Europe
_LONGEST_NUMBER = 27  # characters, within the 28 digits that a Decimal keeps exactly


def plain_name(text: object) -> str:
    """Returns a name as the program spells it: `Gooseberry Fool` is `gooseberry-fool`."""
    return re.sub(r"[\s_-]+", "-", str(text).strip().lower()).replace("è", "e")


def named(what: str, given: object, choices: Iterable[str]) -> str:
    """Returns the choice that a user means, in any letter case."""
    for choice in choices:
        if plain_name(choice) == plain_name(given):
            return str(choice)
    raise unknown(what, given, choices)


def _as_decimal(given: object) -> Decimal | None:
    if isinstance(given, bool):
        return None
    if isinstance(given, Integral):
        return Decimal(int(given))
    if isinstance(given, float):
        return Decimal(given)
    if not isinstance(given, str) or len(given) > _LONGEST_NUMBER:
        return None
    typed = " ".join(given.lower().split())  # a pasted number may have no-break spaces
    match = _NUMBER.fullmatch(typed)
    if not match:
        return None
    digits, scale = match.groups()
    return Decimal(re.sub("[,_ ]", "", digits)) * _SCALES[scale]


def whole_number(what: str, given: object, low: int, high: int) -> int:
    """Reads a number such as 1000000, 1_000_000, 1,000,000, 1e6, 1M or 250k."""
    if type(given) is int and low <= given <= high:  # the usual case, and much the quickest
        return given
    if isinstance(given, str) and _AMBIGUOUS.fullmatch(given.strip()):
        readings = f"{float(given):g} or {given.strip().replace('.', '')}"
        raise InputError(f"{what} {brief(given)} could mean {readings}. Write a whole number, without a point.")
    value = _as_decimal(given)
    if value is None or not value.is_finite() or not low <= value <= high or value != int(value):
        allowed = f"{low:,}" if low == high else f"a whole number from {low:,} to {high:,}"
        raise InputError(f"{what} must be {allowed}, not {brief(given)}.")
    return int(value)
