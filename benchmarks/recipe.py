"""Tries the settings of `Recipe` at half and at twice their size, by each policy's edge among the usual one's.

python benchmarks/recipe.py [GAME…]
"""

import sys

from common import head, row
from simcards.learning.course import USUAL_RECIPE, Falling

from simcards.analyses.duel.contests import EDGE, contest
from simcards.catalog.setup import make_setup
from simcards.learning import library
from simcards.learning.resources import training_setup
from simcards.learning.training import TrainingConfig, train
from simcards.scheduler.schedule import Schedule, usable_cores

TRAINING_DEALS, MEASURED_DEALS = 200_000, 20_000
SCHEDULE = Schedule(usable_cores())


def trained(subject, recipe, seed):
    return train(TrainingConfig(subject, TRAINING_DEALS, seed, hyperparameters=recipe), SCHEDULE.resources, {})[-1]


def scaled(name, factor):
    """For `memory`, it is what is forgotten that is scaled."""
    ends = getattr(USUAL_RECIPE, name)
    changed = [1 - factor * (1 - end) if name == "gae_lambda" else factor * end for end in ends]
    return USUAL_RECIPE._replace(**{name: Falling(*changed)})


def try_settings(game):
    subject = training_setup(make_setup(game))
    usual = trained(subject, USUAL_RECIPE, seed=1)

    def edge(recipe):
        policies = {(subject, "learned"): usual, (subject, "learned:tried"): trained(subject, recipe, seed=2)}
        with library.providing(policies):
            found = contest(subject, "learned:tried", "learned").run(range(MEASURED_DEALS), SCHEDULE)[EDGE]
        return f"{found.mean:+.2f} ± {found.stderr:.2f}"

    head(f"{game}; another seed alone gives {edge(USUAL_RECIPE)}", "half", "twice")
    for name in USUAL_RECIPE._fields:
        row(name, edge(scaled(name, 0.5)), edge(scaled(name, 2)))


if __name__ == "__main__":
    for game in sys.argv[1:] or ("hearts", "bugami", "collusion"):
        try_settings(game)
