"""Remakes the weights of the rule-based bots, from the first guesses in `tuning/plans.py`.

python benchmarks/tune.py [GAME ...]

It prints each game's weights as source, for `simcards/rulebook/`. The search is seeded, and never reads the weights
that are there now. The exit status is 1 if any of those differ from what it found.
"""

import sys

from tuning import variants
from tuning.plans import LIMITS, PLANS
from tuning.search import tuned


def remade(game):
    weights, stages = PLANS[game]
    for stage in stages:
        weights = tuned(game, weights, stage, LIMITS)
    return weights


def differs(game):
    weights = remade(game)
    changed = weights != getattr(variants, game.title()).committed
    print(f"# {game}: {'not ' * changed}as in the source\n{weights!r}", flush=True)
    return changed


if __name__ == "__main__":
    games = sys.argv[1:] or list(PLANS)
    if unknown := set(games) - set(PLANS):
        sys.exit(f"no weights for {', '.join(sorted(unknown))}; choose from {', '.join(PLANS)}")
    sys.exit(any([differs(game) for game in games]))  # noqa: C419
