"""How many deals a policy is trained on, where the user does not say. It never depends on the clock."""

import os
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from simcards.catalog.effort import effort
from simcards.catalog.setup import Setup, make_setup
from simcards.learning.resources import deals_of, training_setup
from simcards.learning.survey import positions_of
from simcards.support.errors import InputError
from simcards.support.parsing import whole_number

VARIABLE = "SIMCARDS_TRAINING_DEALS"
MOST_DEALS = 10**12

# Work is counted in moves scored, each of which takes about a twentieth of a microsecond in training.
USUAL_WORK = 390_000_000
WORK_A_CHOICE, WORK_A_DEAL = 3, 16
RANDOM_MOVES_A_WORK = 20  # see `effort`
FEWEST_DEALS = 1000
MATCH_PART, GOING_ON_PART = 2, 3  # a training that goes on from a policy is so many times shorter
TRIAL_PART, MOST_TRIAL_DEALS = 40, 40_000


def chosen_deals() -> int | None:
    """Gives the deals that the environment asks for, if it does."""
    given = os.environ.get(VARIABLE, "").strip()
    return whole_number(VARIABLE, given, 1, MOST_DEALS) if given else None


@lru_cache
def _work_a_deal(setup: Setup) -> int:
    seen = positions_of(setup)
    work = int(np.bitwise_count(seen.legal).sum()) + WORK_A_CHOICE * len(seen.legal)
    return WORK_A_DEAL + work // max(seen.deals, 1)


def _rounded(deals: int) -> int:
    """Rounds to two figures."""
    return max(round(deals, 2 - len(str(deals))), FEWEST_DEALS)


def default_setup(setup: Setup) -> Setup:
    """Gives the game with its default players and options, or this set-up if the game refuses those."""
    with suppress(InputError):
        return training_setup(make_setup(setup.game, plugins=setup.plugins))
    return setup


def full_deals(setup: Setup) -> int:
    """Gives the default length of training. It goes by the game's defaults if those can be played, so that all its
    variants get equal training.
    """
    part = MATCH_PART if setup.in_match else 1
    with suppress(InputError):
        return _rounded(USUAL_WORK // part // _work_a_deal(default_setup(setup)))
    return _rounded(USUAL_WORK // part // _work_a_deal(setup))


def usual_deals(setup: Setup) -> int:
    return chosen_deals() or full_deals(setup)


def affordable_deals(line_up: Setup, wanted: int) -> int:
    """Shortens a training among bots that search, or are in Python."""
    if not (line_up.searches or line_up.python_bots):
        return wanted
    one_deal = effort(replace(deals_of(line_up), bots=line_up.bots)) // RANDOM_MOVES_A_WORK
    return min(wanted, _rounded(USUAL_WORK // max(one_deal, 1)))


def deals_to_go_on(line_up: Setup, first_deals: int) -> int:
    """Gives the length of a training that goes on from a policy, for an audit or an alliance."""
    first_deals = min(first_deals, usual_deals(training_setup(line_up)))
    return max(affordable_deals(line_up, first_deals) // GOING_ON_PART, 1)


def trial_deals(setup: Setup) -> int:
    """Gives the deals of a full trial of a tip."""
    return min(max(usual_deals(setup) // TRIAL_PART, FEWEST_DEALS), MOST_TRIAL_DEALS)
