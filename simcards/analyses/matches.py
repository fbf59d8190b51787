"""Decides whether to play the matches that reports and comparisons add unasked. A game need not have any."""

import contextlib
from collections.abc import Iterator, Sequence

from simcards.catalog.setup import Setup
from simcards.runner.faults import EndlessMatchError, declares_match
from simcards.scheduler.pilots import has_matches

ENDLESS = "nothing in the rules makes sure that a match ends"


def why_no_matches(setups: Sequence[Setup]) -> str | None:
    """Returns a clause, or None if all of these set-ups can be played as matches."""
    if not all(setup.suits("match") for setup in setups):
        return "the rules or hands that were given are only for single deals"
    return None if all(setup.in_match or has_matches(setup) for setup in setups) else ENDLESS


def no_matches_notes(cause: str | None, subject: str = "Matches") -> list[str]:
    return [f"{subject} are left out, because {cause}."] if cause else []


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
