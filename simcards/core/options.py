"""A game's options: how they are declared, and how what a user types becomes a value."""

import re
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral
from typing import Any, Literal

from simcards.core.errors import InputError, brief, unknown

Value = int | bool | str
Unit = Literal["deal", "match"]

_TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_NUMBER = re.compile(r"([+-]?(?:\d{1,3}(?:[, ]\d{3})+|\d+(?:_\d+)*)(?:\.\d+)?(?:e\+?\d{1,2})?)\s*([kmbg]?)", re.ASCII)
_SCALES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}


def plain_name(text: object) -> str:
    """A name as the program spells it: `Gooseberry Fool` is `gooseberry-fool`."""
    return re.sub(r"[\s_-]+", "-", str(text).strip().lower()).replace("è", "e")


def named(what: str, given: object, choices: Any) -> str:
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


@dataclass(frozen=True)
class Option:
    default: Value
    meaning: str
    low: int = 0
    high: int = 1000
    choices: tuple[str, ...] = ()
    only: Unit | None = None  # the one unit that feels it
    strict: bool = False  # changing it for the other unit is an error

    @property
    def allowed(self) -> str:
        if isinstance(self.default, bool):
            return "true, false"
        return ", ".join(self.choices) or f"{self.low:,} to {self.high:,}"

    def parse(self, name: str, given: object) -> Value:
        if self.choices:
            return named(f"value of {name}", given, self.choices)
        if not isinstance(self.default, bool):
            return whole_number(name, given, self.low, self.high)
        if plain_name(given) not in _TRUTHS:
            raise InputError(f"{name} must be true or false, not {brief(given)}.")
        return _TRUTHS[plain_name(given)]


def option(
    default: Value,
    meaning: str,
    *,
    low: int = 0,
    high: int = 1000,
    choices: tuple[str, ...] = (),
    only: Unit | None = None,
    strict: bool = False,
) -> Any:
    """An option that `--rule` can set: a number from `low` to `high`, a truth, or one of the words in `choices`.

    only: "match" or "deal", if it means nothing to the other. strict: changing it there is an error.
    """
    if isinstance(default, str) and default not in choices:
        raise InputError(f"the default {default!r} is not among the option's choices")
    return Option(default, meaning, low, high, choices, only, strict)


def target(default: int) -> Any:
    """The usual option for the total that ends a match."""
    return option(default, "the total that ends a match", low=1, high=10_000, only="match")


def show(value: Value) -> str:
    """An option's value as a user would type it."""
    return str(value).lower() if isinstance(value, bool) else str(value)
