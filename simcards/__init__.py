"""A laboratory for card games. The names here, and those of `simcards.plugin`, are the whole public interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from simcards.core.errors import InputError, RunError, SimcardsError

__version__ = "1.0.0"

_HOMES = {  # each is imported on first use, which keeps start-up light
    "advise": "advise",
    "bots": "listing",
    "check": "check",
    "claims": "claims.verdicts",
    "compare": "compare",
    "duel": "duel",
    "games": "listing",
    "replay": "replay",
    "report": "report.page",
    "rules": "listing",
    "simulate": "simulate",
    "summarize": "summarize",
    "tournament": "tournament",
    "verify": "verify",
}
__all__ = [
    "InputError",
    "RunError",
    "SimcardsError",
    "advise",
    "bots",
    "check",
    "claims",
    "compare",
    "duel",
    "games",
    "replay",
    "report",
    "rules",
    "simulate",
    "summarize",
    "tournament",
    "verify",
]

if TYPE_CHECKING:
    from simcards.analysis.advise import advise
    from simcards.analysis.check import check
    from simcards.analysis.claims.verdicts import claims
    from simcards.analysis.compare import compare
    from simcards.analysis.duel import duel
    from simcards.analysis.listing import bots, games, rules
    from simcards.analysis.replay import replay
    from simcards.analysis.report.page import report
    from simcards.analysis.simulate import simulate
    from simcards.analysis.summarize import summarize
    from simcards.analysis.tournament import tournament
    from simcards.analysis.verify import verify
else:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'simcards' has no attribute {name!r}")
        return getattr(import_module(f"simcards.analysis.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
