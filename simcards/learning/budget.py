"""How many deals a policy is trained on, where the user does not say. It never depends on the clock."""

import os
from contextlib import suppress
from dataclasses import replace

import numpy as np

from simcards.catalog.effort import effort
from simcards.catalog.setup import Setup, make_setup
from simcards.learning.resources import training_setup
from simcards.learning.survey import positions_of
from simcards.support.errors import InputError
from simcards.support.parsing import whole_number

VARIABLE = "SIMCARDS_TRAINING_DEALS"
MOST_DEALS = 10**12

# Work is counted in moves scored, each of which takes about a seventh of a microsecond in training.
USUAL_WORK = 260_000_000
WORK_A_CHOICE, WORK_A_DEAL = 3, 16
RANDOM_MOVES_A_WORK = 20  # see `effort`
FEWEST_DEALS = 1000
TRIAL_PART, MOST_TRIAL_DEALS = 40, 100_000


def chosen_deals() -> int | None:
    """Gives the deals that the environment asks for, if it does."""
    given = os.environ.get(VARIABLE, "").strip()
    return whole_number(VARIABLE, given, 1, MOST_DEALS) if given else None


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


def _deals_for(setup: Setup) -> int:
    return _rounded(USUAL_WORK // _work_a_deal(setup))


def usual_deals(setup: Setup) -> int:
    """Gives the length of training. It goes by the game's defaults if those can be played, so that all its variants get
    equal training.
    """
    with suppress(InputError):
        return chosen_deals() or _deals_for(default_setup(setup))
    return chosen_deals() or _deals_for(setup)


def usual_deals_against(setup: Setup, bot: str) -> int:
    """Gives the length of training among fixed bots, which is shorter if they search."""
    field = setup.with_bots([bot])
    if not field.searches:
        return usual_deals(setup)
    one_deal = effort(training_setup(replace(field, unit="deal")).with_bots([bot])) // RANDOM_MOVES_A_WORK
    return min(usual_deals(setup), _rounded(USUAL_WORK // max(one_deal, 1)))


def trial_deals(setup: Setup) -> int:
    """Gives the deals of a full trial of a tip."""
    return min(max(usual_deals(setup) // TRIAL_PART, FEWEST_DEALS), MOST_TRIAL_DEALS)
