"""Tries each hyperparameter of training at half and at twice its size, by each policy's edge among the usual one's.

python benchmarks/hyperparameters.py [GAME…]
"""

import sys

from common import head, row

from simcards.analyses.duel.contests import EDGE, contest
from simcards.catalog.setup import make_setup
from simcards.learning import library
from simcards.learning.resources import training_setup
from simcards.learning.training import USUAL_HYPERPARAMETERS as USUAL
from simcards.learning.training import LinearSchedule, TrainingConfig, train
from simcards.scheduler.schedule import Schedule
from simcards.support.environment import usable_cores

TRAINING_DEALS, MEASURED_DEALS = 200_000, 20_000
SCHEDULE = Schedule(usable_cores())


def trained(setup, settings, seed):
    return train(TrainingConfig(setup, TRAINING_DEALS, seed, hyperparameters=settings), SCHEDULE.resources, {})[-1]


def scaled(name, factor):
    """For `gae_lambda`, it is the distance from 1 that is scaled."""
    ends = getattr(USUAL, name)
    changed = [1 - factor * (1 - end) if name == "gae_lambda" else factor * end for end in ends]
    return USUAL._replace(**{name: LinearSchedule(*changed)})


def try_settings(game):
    setup = training_setup(make_setup(game))
    usual = trained(setup, USUAL, seed=1)

    def edge(settings):
        policies = {(setup, "learned"): usual, (setup, "learned:tried"): trained(setup, settings, seed=2)}
        with library.providing(policies):
            found = contest(setup, "learned:tried", "learned").run(range(MEASURED_DEALS), SCHEDULE)[EDGE]
        return f"{found.mean:+.2f} ± {found.stderr:.2f}"

    head(f"{game}; another seed alone gives {edge(USUAL)}", "half", "twice")
    for name in USUAL._fields:
        row(name, edge(scaled(name, 0.5)), edge(scaled(name, 2)))


if __name__ == "__main__":
    for game in sys.argv[1:] or ("hearts", "bugami", "collusion"):
        try_settings(game)
