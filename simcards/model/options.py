"""A game's options: how they are declared, and how what a user types becomes a value."""

from dataclasses import dataclass
from typing import Literal

from simcards.model.fields import Declaration, Member
from simcards.support.errors import InputError, brief
from simcards.support.parsing import named, plain_name, whole_number

Value = int | bool | str
Unit = Literal["deal", "match"]

_TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class Option(Member):
    default: Value
    meaning: str
    low: int = 0
    high: int = 1000
    choices: tuple[str, ...] = ()
    only: Unit | None = None  # the one unit that feels it
    strict: bool = False  # changing it for the other unit is an error
    rests_on: tuple[str, ...] = ()  # the game's members that carry it out
    name: str = ""  # for `--rule`, where that is not the name of its attribute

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
    rests_on: tuple[str, ...] = (),
    name: str = "",
) -> Declaration:
    """Declares an option that `--rule` can set: a number from `low` to `high`, a truth, or one of the words in
    `choices`.

    only: "match" or "deal", if it means nothing to the other. strict: changing it there is an error.
    rests_on: names of the game's members. A variant that overrides one of them has the default, and no such option.
    name: what `--rule` calls it, where the game needs that name for a field or a method.
    """
    if isinstance(default, str) and default not in choices:
        raise InputError(f"the default {default!r} is not among the option's choices")
    return Option(default, meaning, low, high, choices, only, strict, rests_on, name)


def target(default: int) -> Declaration:
    """Declares the usual option for the total that ends a match."""
    return option(default, "the total that ends a match", low=1, high=10_000, only="match")


def show(value: Value) -> str:
    """Gives an option's value as a user would type it."""
    return str(value).lower() if isinstance(value, bool) else str(value)
