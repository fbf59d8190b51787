"""The speed of moves that come from outside the kernel: Python bots, and environments for learning. One thread.

python benchmarks/outsiders.py [bots] [environments]
"""

import os
import random
from functools import partial

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from common import GAMES, best_rates, head, judged, rate, row, run_parts

import simcards

ROUNDS = 8
BATCH, STEPS = 256, 520  # ten deals of Hearts in each row
PYTHON_BOTS = {
    "its first legal move": lambda view: view.legal_moves[0],
    "a move by `view.rng`": lambda view: view.rng.choice(view.legal_moves),
}


def bots():
    def own_moves(bot):
        return 13 * simcards.simulate("hearts", bots=[bot, *["heuristic"] * 3], deals=3000, threads=1).count

    best = best_rates({name: partial(rate, partial(own_moves, bot)) for name, bot in PYTHON_BOTS.items()}, ROUNDS)
    head("A Python bot in Hearts, among `heuristic`", "its own moves a second", "target")
    for name in PYTHON_BOTS:
        row(name, *judged(best[name], 100_000, ""))


def our_steps(game):
    """The actions are random, and are chosen beforehand: choosing is the learner's work."""
    env, generator, script = simcards.envs.batch(game, BATCH, seed=0), np.random.default_rng(0), []
    step = env.reset()
    for _ in range(STEPS):
        script.append((generator.random(step.mask.shape) * step.mask).argmax(axis=1))
        step = env.step(script[-1])

    def work():
        env.reset()
        for actions in script:
            env.step(actions)
        return BATCH * STEPS

    return work


def openspiel_steps(rl_environment):
    """Choosing a random action is under a hundredth of a step."""
    env, generator = rl_environment.Environment("hearts", pass_cards=False), random.Random(0)

    def work():
        step = env.reset()
        for _ in range(STEPS):
            seen = step.observations
            step = env.step([generator.choice(seen["legal_actions"][seen["current_player"]])])
            step = env.reset() if step.last() else step
        return STEPS

    return work


def environments():
    works = {game: our_steps(game) for game in GAMES}
    try:
        from open_spiel.python import rl_environment
    except ImportError:
        print("\nOpenSpiel is not installed, so its row is left out. Install the `bench` extra.")
    else:
        works["theirs"] = openspiel_steps(rl_environment)
    best = best_rates({name: partial(rate, work) for name, work in works.items()}, ROUNDS)
    head(f"`envs.batch` of {BATCH}", "steps a second", "target")
    for game in GAMES:
        row(game, *judged(best[game] / 1e6, 5, "M"))
    if "theirs" in best:
        row("hearts against OpenSpiel's `rl_environment`", *judged(best["hearts"] / best["theirs"], 100))


if __name__ == "__main__":
    run_parts(bots, environments)
