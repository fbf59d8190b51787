"""Says whether a game can be played as whole matches.

Reports and comparisons measure matches as well as single deals, without being asked to. Some games have no match that
is sure to end, so these functions let them leave the matches out, with a note, instead of failing.
"""

import contextlib
from collections.abc import Iterator, Sequence

from simcards.catalog.declarations import plays_to_penalties
from simcards.catalog.setup import Setup
from simcards.runner.faults import EndlessMatchError, declares_match
from simcards.scheduler.pilots import has_matches

ENDLESS = "nothing in the rules makes sure that a match ends"


def why_no_matches(setups: Sequence[Setup]) -> str | None:
    """Returns the reason, worded to follow "because", or None if all these set-ups can be played as matches."""
    if not all(setup.suits("match") for setup in setups):
        return "the rules or hands that were given are only for single deals"
    unasked = [setup for setup in setups if setup.is_cooperative and not setup.in_match]
    if any(plays_to_penalties(setup.definition.game) or not declares_match(setup) for setup in unasked):
        return "the game does not say when one ends"
    return None if all(setup.in_match or has_matches(setup) for setup in setups) else ENDLESS


def no_matches_notes(cause: str | None, subject: str = "Matches") -> list[str]:
    return [f"{subject} are left out, because {cause}."] if cause else []


@contextlib.contextmanager
def excusing_endless_match(setup: Setup) -> Iterator[None]:
    """Skips the rest of a `with` block if one of its matches never ends.

    `has_matches` plays only a few matches, so it can miss such a one. The error is still raised if the game declares
    how its matches end, or if the user asked for matches.
    """
    try:
        yield
    except EndlessMatchError:
        if setup.in_match or declares_match(setup):
            raise
