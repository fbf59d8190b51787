"""Whether a game has matches to study.

A game that says nothing about matches plays them to a total of 100. That suits many games, but not one whose totals
never get there. So a command that plays matches unasked first tries a few.
"""

from dataclasses import replace
from functools import lru_cache

from simcards.catalog.setup import Setup
from simcards.runner.faults import EndlessMatchError as EndlessMatchError
from simcards.runner.faults import declares_match as declares_match
from simcards.scheduler.play import play

TRIAL_MATCHES = 64
TRIAL_DEALS = 1000  # a match that nobody declared is left out if it can take longer than this


@lru_cache(maxsize=64)
def _trial_matches_end(setup: Setup) -> bool:
    try:
        play(setup, 0, TRIAL_MATCHES, most_deals=TRIAL_DEALS)
    except EndlessMatchError:
        return False
    return True


def has_matches(setup: Setup) -> bool:
    """Whether a command about this set-up's deals may also play matches that nobody asked for."""
    if not setup.suits("match"):
        return False
    if setup.definition.built_in or declares_match(setup):
        return True
    trial = replace(setup, unit="match", seed=0, replica=0)
    bots = ["random", *(bot.name for bot in setup.definition.bots)]
    return all(_trial_matches_end(trial.with_bots([bot])) for bot in bots)
