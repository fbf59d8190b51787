"""Names and numbers as people type them."""

import re
from collections.abc import Iterable
from decimal import Decimal
from numbers import Integral

from simcards.support.errors import InputError, brief, unknown

_NUMBER = re.compile(r"([+-]?(?:\d{1,3}(?:[, ]\d{3})+|\d+(?:_\d+)*)(?:\.\d+)?(?:e\+?\d{1,2})?)\s*([kmbg]?)", re.ASCII)
_SCALES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}


def plain_name(text: object) -> str:
    """A name as the program spells it: `Gooseberry Fool` is `gooseberry-fool`."""
    return re.sub(r"[\s_-]+", "-", str(text).strip().lower()).replace("è", "e")


def named(what: str, given: object, choices: Iterable[str]) -> str:
    """The choice that a user means, in any letter case."""
    for choice in choices:
        if plain_name(choice) == plain_name(given):
            return str(choice)
    raise unknown(what, given, choices)


def whole_number(what: str, given: object, low: int, high: int) -> int:
    """A number such as 1000000, 1_000_000, 1,000,000, 1e6, 1M or 250k."""
    value = None
    if isinstance(given, Integral | float) and not isinstance(given, bool):
        value = Decimal(given if isinstance(given, float) else int(given))
    elif isinstance(given, str) and len(given) < 28:
        match = _NUMBER.fullmatch(given.strip().lower())
        if match and not re.fullmatch(r"\d{1,3}\.\d{3}", given.strip()):  # 1.000 is a thousand in much of Europe
            value = Decimal(re.sub("[,_ ]", "", match[1])) * _SCALES[match[2]]
    if value is None or not value.is_finite() or not low <= value <= high or value != int(value):
        allowed = f"{low:,}" if low == high else f"a whole number from {low:,} to {high:,}"
        raise InputError(f"{what} must be {allowed}, not {brief(given)}.")
    return int(value)
