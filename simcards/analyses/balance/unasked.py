"""Matches that a command plays although the user did not ask for them. A game need not have any."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Literal

from simcards.catalog.setup import Setup
from simcards.scheduler.matches import EndlessMatchError, declares_match, has_matches

# Why matches are left out: the rules or hands that were given suit only single deals, or a match may never end.
NoMatches = Literal["single deals", "endless"]


def why_no_matches(setups: Sequence[Setup]) -> NoMatches | None:
    """None if all of these set-ups can be played as matches."""
    if not all(setup.suits("match") for setup in setups):
        return "single deals"
    return None if all(setup.in_match or has_matches(setup) for setup in setups) else "endless"


@contextlib.contextmanager
def excusing_endless_match(setup: Setup) -> Iterator[None]:
    """Abandons the block at a match that never ends, unless the game promised matches or the user asked for them.

    `has_matches` only tries a few, so it can miss such a match.
    """
    try:
        yield
    except EndlessMatchError:
        if setup.in_match or declares_match(setup):
            raise
