"""Counts the false findings of `compare` and `claims`, among four variants that differ only in the names of suits.

python benchmarks/false_findings.py [POLICIES…]

Each trial draws its policies from a pool that is trained once, on far fewer deals than usual. No audit is made, since
a challenger can only take a finding back, and no options are counted.
"""

import os
import random
import sys
from collections import defaultdict
from statistics import fmean, stdev
from unittest import mock

from common import ROOT, head, row

import simcards
from simcards.analyses.claims import judging
from simcards.analyses.compare import comparison, findings
from simcards.analyses.replicates import USUAL_POLICIES, with_policy
from simcards.learning import library

PLUGIN = ROOT / "benchmarks/plugins/namesakes.py"
TRUMPS, POOL, TRAINING_DEALS, DEALS = range(4), 24, 40_000, 30_000
MEANS = ["score_0", "bid_1", "tricks_2 = bid_2"]
EFFECTS = (2, 3, 5)  # in standard deviations of the figure from one policy to the next, with the games' own noise
TRIALS, TRIALS_ALONE = 50, 16  # with several policies, and with one


def drawing_policies(policies, trial):
    """Has some seeds of the pool stand for the first training seeds, which are the same in all variants."""
    seeds, usual_config = random.Random(trial).sample(range(POOL), policies), library.usual_config
    return mock.patch.object(
        library, "usual_config", lambda setup: usual_config(with_policy(setup, seeds[setup.training_seed]))
    )


def run_trial(policies, trial):
    """Returns what was found, by kind, and the changes in the means."""
    flags = {"plugin": PLUGIN, "deals": DEALS, "seed": trial, "policies": policies, "threads": 1}
    compared = simcards.compare("namesakes", vary={"trump": TRUMPS}, bots="learned", mean=MEANS, **flags)._comparison
    changes = [(mean, variant.means[mean].change) for variant in compared.variants[1:] for mean in MEANS]
    differences = [bool(one.lead) and "negligible" not in one.sentence for one in findings.findings(compared)]
    claim = {"game": "namesakes", "bots": "learned", "mean": "bid_1", "versus": {"trump": 1 + trial % 3}, "above": 0}
    verdicts = simcards.claims(claim, claim | {"range": [0, 5]}, **flags).verdicts["verdict"]
    found = {
        "changes in a mean": [change.sign != 0 for _, change in changes],
        "sentences": differences,
        "comparisons with any such sentence": [any(differences)],
        "verdicts": [verdict != "undecided" for verdict in verdicts],
    }
    return found, changes


def run_trials(policies, trials):
    false, changes = defaultdict(list), []
    for trial in range(trials):
        with drawing_policies(policies, trial):
            found, changed = run_trial(policies, trial)
        for kind, truths in found.items():
            false[kind] += truths
        changes += changed
    return false, changes


def main(counts_of_policies):
    os.environ["SIMCARDS_TRAINING_DEALS"] = str(TRAINING_DEALS)
    alone = kinds, changes = run_trials(1, TRIALS_ALONE)
    # With one policy, a change is the difference of two figures, and so has twice the variance of one.
    deviations = {mean: stdev(one.mean for of, one in changes if of == mean) / 2**0.5 for mean in MEANS}
    print("The standard deviations:", ", ".join(f"{size:.2g} in `{mean}`" for mean, size in deviations.items()))
    head("policies", *(f"false {kind}" for kind in kinds), *(f"finds a change of {size} sd" for size in EFFECTS))
    for policies in (1, *counts_of_policies):
        false, changes = alone if policies == 1 else run_trials(policies, TRIALS)
        power = [fmean(one.low + size * deviations[mean] > 0 for mean, one in changes) for size in EFFECTS]
        rates = [f"{fmean(truths):.1%} of {len(truths)}" for truths in false.values()]
        row(policies, *rates, *(f"{share:.0%}" for share in power))


if __name__ == "__main__":
    with (
        mock.patch.object(comparison, "audits_behind", return_value=()),
        mock.patch.object(comparison, "options_over", return_value=[]),
        mock.patch.object(judging, "audits_behind", return_value=()),
    ):
        main(list(map(int, sys.argv[1:])) or [USUAL_POLICIES])
