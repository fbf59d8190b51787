"""The numbers that a verdict prints must bear it out, as a reader sees them."""

import math
import random
import re
from collections import Counter
from dataclasses import replace
from decimal import Decimal

import pytest
from conftest import TOYS

import simcards
from simcards.analyses.claims import wording
from simcards.analyses.claims.parsing import Context, parse_claims
from simcards.analyses.claims.plans import ClaimedRegion, Planner
from simcards.analyses.claims.quantities import Sample
from simcards.analyses.claims.trial import Consensus, Trial, TrialFinding, verdict_on
from simcards.analyses.counts import FRESH
from simcards.catalog.callables import Callables
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import Estimate, Moments

NUMBER = r"([+-]?\d[\d,]*(?:\.\d+)?(?:e[+-]\d+)?)%?"
FIGURE = re.compile(rf" is {NUMBER} \({NUMBER} to {NUMBER}\)")
NEEDED = re.compile(rf"needs it (above|below|between) {NUMBER}(?: and {NUMBER})?")


def numbers(texts):
    return [Decimal(text.replace(",", "")) for text in texts if text]


def check(sentence):
    mean, low, high = numbers(FIGURE.search(sentence).groups())
    assert low <= mean <= high, sentence
    if "shows nothing" in sentence:
        assert high < 0, sentence
        return
    kind, *ends = NEEDED.search(sentence).groups()
    ends = numbers(ends)
    least, most = {"above": (*ends, math.inf), "below": (-math.inf, *ends), "between": ends}[kind]
    read = "Supported" if least < low and high < most else "Refuted" if high < least or low > most else "Undecided"
    assert sentence.startswith(read), sentence


def plan_of(entry):
    (claim,) = parse_claims([{"id": "mine", "game": "hearts"} | entry], Context(0, (), Callables()))
    return Planner(Schedule()).plans(claim)[0]


def said(plan, estimate, bounds=None):
    bounds = bounds or estimate
    verdict = verdict_on(bounds, plan.part.region)
    found = TrialFinding(
        plan=plan, verdict=verdict, estimate=estimate, bounds=bounds, count=128, sample=999, rows=128, sequential=True
    )
    return wording.sentence(Consensus((found,)))


KINDS = {
    "a mean": {"mean": "score_0", "above": 1},
    "a difference": {"mean": "score_0", "versus": {"bots": "heuristic"}, "above": 1},
    "an edge": {"hero": "heuristic", "above": 1},
    "an edge in matches": {"hero": "heuristic", "unit": "match", "above": 0.1},
}


@pytest.mark.parametrize("kind", KINDS)
def test_rounding_never_turns_a_verdict(kind):
    """Thresholds lie from a hair's breadth to a long way off an end of either interval, at any scale."""
    plan, rng, seen = plan_of(KINDS[kind]), random.Random(kind), Counter()

    def interval(centre, width):
        return Estimate(centre, centre - width * rng.uniform(0.1, 1), centre + width * rng.uniform(0.1, 1))

    for _ in range(500):
        scale = 10.0 ** rng.choice([-200, -13, -4, -2, -1, 0, 0, 1, 3, 16, 90])
        width = scale * 10 ** rng.uniform(-5, 0.5)
        bounds = interval(rng.choice([width, scale]) * rng.uniform(-1, 1), width)
        estimate = interval(bounds.mean + width * rng.gauss(0, 1), width * 10 ** rng.uniform(-1.5, 0.5))
        near = rng.choice([bounds.low, bounds.high, estimate.low, estimate.high, 0])
        end = float(f"{near + rng.choice([-1, 0, 1]) * width * 10 ** rng.uniform(-9, 1):.{rng.randint(1, 17)}g}")
        ends = rng.choice([(end, math.inf), (-math.inf, end), (end, end + 3 * width), (end - 3 * width, end)])
        sentence = said(
            replace(plan, part=replace(plan.part, region=ClaimedRegion(*ends, "between"))), estimate, bounds
        )
        check(sentence)
        if kind != "a mean" and "Undecided" not in sentence:
            _, low, high = numbers(FIGURE.search(sentence).groups())
            assert (low > 0, high < 0) in [(one.low > 0, one.high < 0) for one in (estimate, bounds)], sentence
        seen[sentence.partition(":")[0]] += 1
    assert min(seen[verdict] for verdict in ("Supported", "Refuted", "Undecided")) > 60


@pytest.mark.slow
def test_real_trials_near_their_thresholds():
    rng, entries = random.Random(0), []
    for _ in range(25):
        gap = round(rng.uniform(-0.3, 0.3), rng.randint(1, 4))
        entries += [
            {"hero": "bold", "expect": rng.choice(["edge", "no-edge"]), "margin": 1 + gap},
            {"hero": "random", "field": "bold", "expect": "no-edge", "margin": 1 + gap},
            {"mean": "score_0", rng.choice(["above", "below"]): 1 + gap} | rng.choice([{}, {"range": [0, 9]}]),
        ]
    for entry in entries:
        entry |= {"game": "planted", "budget": rng.randint(99, 999), "sample": rng.randint(1, 999)}
    found = simcards.claims(entries, plugins=TOYS, threads=1).to_dict()
    for one in found:
        check(one["sentence"])
    assert len({one["verdict"] for one in found}) == 3


@pytest.mark.parametrize(
    ("entry", "estimate", "bounds", "words"),
    [
        ({"mean": "win_0", "above": 0.5495}, (0.5504, 0.54953, 0.5513), None, "0.55040 (0.54953 to 0.55130)"),
        ({"mean": "score_0", "above": 1}, (2.2, 1.9, 2.6), (2.1, 0.8, 3.4), "too few to tell"),
        ({"hero": "heuristic", "above": 0.25}, (0.021, 0.017, 0.024), None, "+0.021 (+0.017 to +0.024)"),
        ({"hero": "heuristic", "above": 0.25}, (-0.005, -0.0096, -0.0004), None, "(-0.0096 to -0.0004)"),
        (
            {"hero": "heuristic", "above": 0.25},
            (-0.005, -0.01, 0.0002),
            None,
            "(-0.010 to +0.001)",
        ),
    ],
)
def test_figures_near_a_threshold_or_zero(entry, estimate, bounds, words):
    sentence = said(plan_of(entry), Estimate(*estimate), bounds and Estimate(*bounds))
    check(sentence)
    assert words in sentence


def test_fresh_games_on_the_other_side_take_a_verdict_back(monkeypatch):
    def draw(trial, quantity, games):
        value = 0 if games.start >= FRESH else 1
        return Sample({0: Moments.summed(len(games), value * len(games), value * len(games))}, len(games))

    monkeypatch.setattr(Trial, "_draw", draw)
    (found,) = simcards.claims({"game": "hearts", "mean": "win_0", "range": [0, 1], "above": 0.5}).to_dict()
    assert "fresh games did not bear out" in found["reason"]
    check(found["sentence"])


def test_a_verdict_says_which_part_and_which_games_its_figure_is_from():
    claim = {"game": "mismatch", "mean": "score_0 - score_1", "above": 0, "range": [-1040, 1040], "sample": 30_000}
    result = simcards.claims(claim | {"vary": {"rank_pair": [10, 20]}})
    whole, *parts = result.to_dict()
    assert whole["sentence"].startswith("Supported: for the part rank_pair=10, in Mismatch")
    assert "figure from" in str(result)
    for part, row in zip(parts, str(result).splitlines()[-2:], strict=True):
        assert row.endswith(f"{part['estimate_count']:,} fresh")
