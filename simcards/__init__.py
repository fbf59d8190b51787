"""A laboratory for card games. The names here, in `simcards.plugin` and in `simcards.envs` are the public interface."""

from importlib import import_module
from typing import TYPE_CHECKING

from simcards.commands import public_function as _public_function
from simcards.support.errors import InputError, RunError, SimcardsError
from simcards.support.version import __version__ as __version__

__all__ = [
    "InputError",
    "RunError",
    "SimcardsError",
    "advise",
    "audit",
    "bots",
    "check",
    "claims",
    "compare",
    "deal",
    "duel",
    "envs",
    "games",
    "learn",
    "match",
    "new",
    "play",
    "replay",
    "report",
    "rules",
    "simulate",
    "strategy",
    "summarize",
    "tournament",
    "verify",
]

if TYPE_CHECKING:
    from simcards import envs
    from simcards.commands.advise import advise
    from simcards.commands.audit import audit
    from simcards.commands.claims import claims
    from simcards.commands.compare import compare
    from simcards.commands.deal_and_match import deal, match
    from simcards.commands.duel import duel, tournament
    from simcards.commands.learn import learn, strategy
    from simcards.commands.listing import bots, games, rules
    from simcards.commands.new import new
    from simcards.commands.play import play
    from simcards.commands.replay import check, replay
    from simcards.commands.report import report
    from simcards.commands.simulate import simulate
    from simcards.commands.summarize import summarize
    from simcards.commands.verify import verify
else:

    def __getattr__(name: str) -> object:
        if name == "envs":
            return import_module("simcards.envs")
        if name not in __all__:
            raise AttributeError(f"module 'simcards' has no attribute {name!r}")
        function = globals()[name] = _public_function(name)
        return function

    def __dir__() -> list[str]:
        return __all__
