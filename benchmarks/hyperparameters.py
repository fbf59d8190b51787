"""Tries each hyperparameter of training at half and at twice its size, by each policy's gain among the usual one's.

python benchmarks/hyperparameters.py [GAME…]
"""

import math
import sys

from common import head, row

from simcards.analyses.duel.contests import GAIN, contest
from simcards.catalog.setup import make_setup
from simcards.learning import library
from simcards.learning.resources import training_setup
from simcards.learning.trainer import Lesson, TrainingConfig, train
from simcards.learning.training import USUAL_HYPERPARAMETERS as USUAL
from simcards.scheduler.schedule import Schedule
from simcards.support.environment import usable_cores

TRAINING_DEALS, MEASURED_DEALS = 500_000, 20_000
SCHEDULE = Schedule(usable_cores())


def trained(setup, settings, seed):
    return train(Lesson(TrainingConfig(setup, TRAINING_DEALS, seed, hyperparameters=settings)), SCHEDULE.resources)[-1]


def scaled(name, factor):
    """A share, such as a λ, stops at 1."""
    schedule, most = getattr(USUAL, name), 1 if name.endswith(("lambda", "weight")) else math.inf
    start, end = (min(factor * value, most) for value in schedule[:2])
    return USUAL._replace(**{name: schedule._replace(start=start, end=end)})


def try_settings(game):
    setup = training_setup(make_setup(game))
    usual = trained(setup, USUAL, seed=1)

    def gain(settings):
        policies = {(setup, "learned"): usual, (setup, "learned:tried"): trained(setup, settings, seed=2)}
        with library.providing(policies):
            found = contest(setup, "learned:tried", "learned").run(range(MEASURED_DEALS), SCHEDULE)[GAIN]
        return f"{found.mean:+.2f} ± {found.stderr:.2f}"

    head(f"{game}; another seed alone gives {gain(USUAL)}", "half", "twice")
    for name in (name for name in USUAL._fields if name != "match_weight"):
        row(name, gain(scaled(name, 0.5)), gain(scaled(name, 2)))


if __name__ == "__main__":
    for game in sys.argv[1:] or ("hearts", "spades"):
        try_settings(game)
