"""How far `learned` can be trusted, with the default training on three seeds. No policy was tuned on these games.

python benchmarks/trust.py [deals] [poker] [matches] [expert]

`policies/` holds what `simcards learn GAME --out GAME.policy` wrote in the last release.
"""

import math
from dataclasses import replace
from functools import cache

import numpy as np
from common import ROOT, head, row, run_parts
from exploitability import exploitability

from simcards.analyses.duel.contests import EDGE, GAIN, LEAD, contest
from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import make_setup
from simcards.learning import library
from simcards.learning.budget import full_deals
from simcards.learning.resources import training_setup
from simcards.learning.survey import feature_spec_of
from simcards.learning.trainer import Lesson, TrainingConfig, train_together
from simcards.runner.jobs import columns_of
from simcards.scheduler.play import play
from simcards.scheduler.schedule import Schedule
from simcards.support.environment import usable_cores

SEEDS = (0, 1, 2)  # of training
MEASURING_SEED = 7
SCHEDULE = Schedule(usable_cores())
DEALS, MATCHES, SEARCHED_DEALS, SEARCHED_MATCHES = 20_000, 3000, 1000, 500
EXPERT_DEALS, MORE_FOR_EXPERT = 120, {"nogas": 500, "euchre": 500, "briscola": 1000}  # where its gain is small

# The least that a new policy should gain head to head with the release's.
GAMES = {"spades": 18, "hearts": 0.3, "gooseberry": 0.5, "bugami": 4.5}
GAMES |= dict.fromkeys(("collusion", "mismatch", "nogas", "euchre", "briscola", "crazy-eights"), 0)
MOST_FOR_LOOKING_AHEAD = 0.1  # standard deviations of a score
POKER = {"kuhn": 0.02, "leduc": 0.1}  # the most exploitability
HANDS = {  # in Spades, with the bids that are right for them
    "low cards: nil": ("2C 3C 4C 5C 2D 3D 4D 6D 2H 3H 5H 7H 2S", range(1)),
    "eight top spades: 7 or more": ("AS KS QS JS TS 9S 8S 7S 2C 3C 4D 5H 6H", range(7, 14)),
    "five top spades and three aces: 7 or more": ("AS KS QS JS TS AH AD AC 2C 3C 4D 5H 6H", range(7, 14)),
}


def setup_of(game, unit="deal"):
    plugins = read_plugins(ROOT / f"examples/{game}.py") if game in POKER else ()
    return training_setup(make_setup(game, unit=unit, plugins=plugins))


def learned(game, unit="deal"):
    """The policy of seed 0, which is cached."""
    return library.usual_policy(setup_of(game, unit), SCHEDULE.resources)


@cache
def policies(game, unit="deal"):
    """The policy of each seed. One for matches goes on from that seed's for single deals."""
    setup, starts = setup_of(game, unit), [None] * len(SEEDS)
    if unit == "match":
        starts = [policy.widened(setup, feature_spec_of(setup)) for policy in policies(game)]
    configs = [TrainingConfig(setup, full_deals(setup), seed) for seed in SEEDS]
    lessons = [Lesson(config, start=start) for config, start in zip(configs, starts, strict=True)]
    others = [checkpoints[-1] for checkpoints in train_together(lessons[1:], SCHEDULE.resources)]
    return [learned(game, unit), *others]


def duel(setup, policy, hero, field, count, rival=None):
    """Plays a duel in which `policy` is `learned`, and `rival` is `learned:rival`."""
    with library.providing({(setup, "learned"): policy} | ({(setup, "learned:rival"): rival} if rival else {})):
        return contest(replace(setup, seed=MEASURING_SEED), hero, field).run(range(count), SCHEDULE)


def head_to_head(setup, policy, other, count, rival=None):
    """Half of the policy's lead among the other bot, less half of that bot's among the policy, with its error."""
    pairs = ("learned", other), (other, "learned")
    ours, theirs = (duel(setup, policy, *pair, count, rival)[LEAD] for pair in pairs)
    return (ours.mean - theirs.mean) / 2, (ours.stderr + theirs.stderr) / 2


def cell(found, low=-math.inf, high=math.inf, scale=1, places=2):
    """The mean of each seed, and the largest standard error. Each seed must be within the targets."""
    means = ", ".join(f"{mean * scale:+.{places}f}" for mean, _ in found)
    missed = "" if all(low <= mean <= high for mean, _ in found) else " MISSED"
    return f"{means} ± {max(error for _, error in found) * scale:.{places}f}{missed}"


def rows_of(setup, policy, count):
    with library.providing({(training_setup(setup), "learned"): policy}):
        return play(setup.with_bots("learned"), range(count), rows=True).rows


def looking_ahead(setup, policy):
    """What `expert:64` gains in its own score, and in its lead, in standard deviations of a score."""
    spread = np.sqrt(rows_of(setup, policy, DEALS)[: setup.players].var(axis=1).mean())
    found = duel(setup, policy, "expert:64", "learned", SEARCHED_DEALS)
    return [(found[key].mean / spread, found[key].stderr / spread) for key in (EDGE, GAIN)]


def deals():
    head("Single deals", "head to head with the release", "`expert:64`'s edge", "and its gain in the lead")
    for game, target in GAMES.items():
        setup, released = setup_of(game), f"learned:{ROOT / 'benchmarks/policies' / game}.policy"
        against_release = [head_to_head(setup, policy, released, DEALS) for policy in policies(game)]
        edges, gains = zip(*(looking_ahead(setup, policy) for policy in policies(game)), strict=True)
        ahead = cell(edges, high=MOST_FOR_LOOKING_AHEAD, places=3), cell(gains, places=3)
        row(game, cell(against_release, low=target), *ahead)
    head("The first bid in Spades", "share of such bids, by seed")
    for name, (hand, right) in HANDS.items():
        setup = make_setup("spades", hands={1: hand})
        column = [column.name for column in columns_of(setup)].index("bid_1")
        shares = [np.isin(rows_of(setup, policy, 1000)[column], right).mean() for policy in policies("spades")]
        row(name, ", ".join(f"{share:.0%}" for share in shares))


def poker():
    head("Exact exploitability", "by seed", "with a quarter of the training")
    for game, target in POKER.items():
        setup = setup_of(game)
        lessons = [Lesson(TrainingConfig(setup, full_deals(setup) // 4, seed)) for seed in SEEDS]
        shorter = [checkpoints[-1] for checkpoints in train_together(lessons, SCHEDULE.resources)]
        found, earlier = ([exploitability(setup, policy) for policy in some] for some in (policies(game), shorter))
        cells = (", ".join(f"{one:.3f}" for one in some) for some in (found, earlier))
        row(game, next(cells) + " MISSED" * (max(found) > target), next(cells))


def matches():
    head("Matches, in points of win share", "`learned` for matches, head to head with that for deals")
    for game in GAMES:
        found = head_to_head(setup_of(game, "match"), learned(game, "match"), "learned:rival", MATCHES, learned(game))
        row(game, cell([found], low=0, scale=100, places=1))
    setup, searched = setup_of("gooseberry", "match"), []
    for policy in policies("gooseberry", "match"):
        gain = duel(setup, policy, "mc:64", "learned", SEARCHED_MATCHES)[GAIN]
        searched.append((gain.mean, gain.stderr))
    row("`mc:64`'s gain in gooseberry, by seed", cell(searched, high=0, scale=100, places=1))


def expert():
    head("Among `learned`", "deals", "`expert`'s gain, in points")
    for game in GAMES:
        count = MORE_FOR_EXPERT.get(game, EXPERT_DEALS)
        gain = duel(setup_of(game), learned(game), "expert", "learned", count)[GAIN]
        row(game, f"{count:,}", cell([(gain.mean, gain.stderr)], low=0))


if __name__ == "__main__":
    run_parts(deals, poker, matches, expert)
