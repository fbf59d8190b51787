"""How many deals a policy is trained on, where the user does not say. It never depends on the clock."""

import os
from contextlib import suppress
from dataclasses import replace

import numpy as np

from simcards.catalog.effort import effort
from simcards.catalog.setup import Setup, make_setup
from simcards.learning.resources import subject_of
from simcards.learning.survey import positions_of
from simcards.support.errors import InputError
from simcards.support.parsing import whole_number

VARIABLE = "SIMCARDS_TRAINING_DEALS"
MOST_DEALS = 10**12

# Work is counted in moves weighed, each of which takes about a seventh of a microsecond in training.
USUAL_WORK = 260_000_000
WORK_A_CHOICE, WORK_A_DEAL = 3, 16
RANDOM_MOVES_A_WORK = 20  # see `effort`
FEWEST_DEALS = 1000
TRIAL_PART, MOST_TRIAL_DEALS = 40, 100_000


def chosen_deals() -> int | None:
    """What the environment asks for."""
    given = os.environ.get(VARIABLE, "").strip()
    return whole_number(VARIABLE, given, 1, MOST_DEALS) if given else None


def _work_a_deal(subject: Setup) -> int:
    seen = positions_of(subject)
    work = int(np.bitwise_count(seen.legal).sum()) + WORK_A_CHOICE * len(seen.legal)
    return WORK_A_DEAL + work // max(seen.deals, 1)


def _rounded(deals: int) -> int:
    """To two figures."""
    return max(round(deals, 2 - len(str(deals))), FEWEST_DEALS)


def _yardstick(subject: Setup) -> Setup:
    """The game as it comes, so that all its variants get equal training."""
    with suppress(InputError):
        plain = subject_of(make_setup(subject.game, plugins=subject.plugins))
        positions_of(plain)
        return plain
    return subject


def usual_deals(subject: Setup) -> int:
    return chosen_deals() or _rounded(USUAL_WORK // _work_a_deal(_yardstick(subject)))


def usual_deals_against(subject: Setup, bot: str) -> int:
    """Fewer, among bots that search."""
    field = subject.with_bots([bot])
    if not field.searches:
        return usual_deals(subject)
    one_deal = effort(subject_of(replace(field, unit="deal")).with_bots([bot])) // RANDOM_MOVES_A_WORK
    return min(usual_deals(subject), _rounded(USUAL_WORK // max(one_deal, 1)))


def trial_deals(subject: Setup) -> int:
    """For a full trial of a tip."""
    return min(max(usual_deals(subject) // TRIAL_PART, FEWEST_DEALS), MOST_TRIAL_DEALS)
