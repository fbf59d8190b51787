"""The public functions. Each checks a request, runs an analysis, and returns a result."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

# Any other function lives in the module of its own name.
_MODULES = {
    "bots": "listing",
    "check": "replay",
    "deal": "deal_and_match",
    "games": "listing",
    "match": "deal_and_match",
    "rules": "listing",
    "strategy": "learn",
    "tournament": "duel",
}


def public_function(name: str) -> Callable[..., Any]:
    """Imports a function on first use, which keeps start-up light."""
    return getattr(import_module(f"simcards.commands.{_MODULES.get(name, name)}"), name)
