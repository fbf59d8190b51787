"""The bots that one command was given as Python callables. Each gets a name, by which set-ups and results know it."""

import functools
import pickle
import re
from collections.abc import Callable
from typing import Any

from simcards.model.strategy import PythonBot
from simcards.support.errors import InputError, first_line

PREFIX = "python:"
CALLER = f"{PREFIX}the caller"  # in a seat whose moves are given; no callable gets a name with a space
LONGEST_NAME = 40

Function = Callable[[Any], object]  # from a view to a move
Spec = str | Function


def _own_name(function: object) -> str:
    if isinstance(function, functools.partial):
        return _own_name(function.func)
    name = function.name if isinstance(function, PythonBot) else getattr(function, "__name__", type(function).__name__)
    return re.sub(r"[^\w-]", "", str(name))[:LONGEST_NAME] or "bot"


def _is_same(one: Function, other: Function) -> bool:
    """Says whether two callables are one bot. Each look at an object's method makes a new callable."""
    return one is other or (hasattr(one, "__self__") and one == other)


class Callables:
    """The callables of one command, by their specs."""

    def __init__(self, pickled: bytes | None = None) -> None:
        self._by_spec: dict[str, Function] = {} if pickled is None else pickle.loads(pickled)

    def spec_of(self, bot: object) -> str:
        """Returns a bot's spec. Text stays as it is, and different callables of one name are numbered."""
        if not callable(bot):
            return str(bot)
        name = spec = PREFIX + _own_name(bot)
        number = 1
        while not _is_same(self._by_spec.setdefault(spec, bot), bot):
            number += 1
            spec = f"{name}-{number}"
        return spec

    def function(self, spec: str) -> Function:
        if spec not in self._by_spec:
            raise InputError(
                f"the bot {spec} stands for a function that was given in Python. Give that function again, or "
                "declare it in a plugin with `python_bot`."
            )
        return self._by_spec[spec]

    def __reduce__(self) -> tuple[object, ...]:
        """Pickles the functions by value, since a cluster's workers cannot import those of a notebook."""
        if not self._by_spec:
            return Callables, ()
        try:
            from cloudpickle import dumps
        except ImportError:
            from pickle import dumps
        try:
            return Callables, (dumps(self._by_spec),)
        except (TypeError, AttributeError, pickle.PicklingError) as error:
            cause = f"{', '.join(self._by_spec)} cannot be sent to another process ({first_line(error)})"
            raise InputError(f"{cause}. Declare the bot in a plugin with `python_bot`.") from error
