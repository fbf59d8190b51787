"""Where each public function lives. It is imported on first use, which keeps start-up light."""

from collections.abc import Callable
from importlib import import_module

HOMES = {
    "advise": "advise",
    "bots": "listing",
    "check": "check",
    "claims": "claims",
    "compare": "compare",
    "deal": "in_hand",
    "duel": "duel",
    "games": "listing",
    "learn": "learn",
    "match": "in_hand",
    "new": "new",
    "play": "play",
    "replay": "replay",
    "report": "report",
    "rules": "listing",
    "simulate": "simulate",
    "strategy": "strategy",
    "summarize": "summarize",
    "tournament": "tournament",
    "verify": "verify",
}


def function(name: str) -> Callable[..., object]:
    return getattr(import_module(f"simcards.commands.{HOMES[name]}"), name)
