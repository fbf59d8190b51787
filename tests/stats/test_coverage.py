"""How often an interval holds the truth, on made-up samples of the shapes that defeat Student's interval."""

import math

import numpy as np
import pytest
from scipy.stats import binom

from simcards.stats.estimates import SHARE, UNLIMITED, Moments, jackknife, proportion, ratio

SAMPLES = 400
FEWEST_HITS = binom.ppf(0.01, SAMPLES, 0.95)  # a true 95% falls under this on one seed in a hundred

# Each shape is its values with their weights, and its limits.
TRICKS = dict(enumerate(binom.pmf(range(14), 13, 0.25)))
SHAPES = {
    "a rare prize": ({0: 997, 100: 3}, (0, 100)),
    "tricks and a rare jackpot": (TRICKS | {1000: 0.004}, (0, 1000)),
    "tricks and a rare bonus": (TRICKS | {100: 0.004}, (0, 113)),
    "a win that is sometimes shared": ({0: 3, 210: 1, 420: 96}, (0, 420)),
    "bots that seldom differ": ({-1: 2, 0: 94, 1: 2, 26: 2}, (-26, 26)),
    "a narrow score in a wide range": (TRICKS, (0, 80)),
    "a long tail": ({value: 0.9**value for value in range(200)}, (0, 200)),
    "a rare count": ({0: 990, 1: 9, 2: 1}, (0, math.inf)),
    "the length of a match": ({5 + value: weight for value, weight in TRICKS.items()}, (1, math.inf)),
    "a total of either sign": ({10 * value - 30: weight for value, weight in TRICKS.items()}, UNLIMITED),
}


def covering(estimates, truth):
    return sum(estimate.low <= truth <= estimate.high for estimate in estimates)


@pytest.mark.parametrize("size", [1, 3, 20, 200, 1500])
@pytest.mark.parametrize("shape", SHAPES)
def test_means(shape, size):
    weights, limits = SHAPES[shape]
    values, chances = np.array(list(weights)), np.array(list(weights.values())) / sum(weights.values())
    samples = np.random.default_rng(size).choice(values, (SAMPLES, size), p=chances)
    estimates = [Moments.of(sample, limits=limits).estimate() for sample in samples]
    assert covering(estimates, values @ chances) >= FEWEST_HITS


@pytest.mark.parametrize("trials", [1, 2, 20, 150])
def test_each_end_of_a_rate_errs_at_most_one_time_in_forty(trials):
    found = [proportion(hits, trials) for hits in range(trials + 1)]
    lows, highs = np.array([[estimate.low, estimate.high] for estimate in found]).T
    for rate in np.linspace(0.001, 0.999, 200):
        chances = binom.pmf(range(trials + 1), trials, rate)
        assert max(chances[lows > rate].sum(), chances[highs < rate].sum()) <= 0.025


@pytest.mark.parametrize("rate", [0.01, 0.3])
@pytest.mark.parametrize("size", [2, 20, 400])
def test_ratios_whose_cases_come_in_clumps(rate, size):
    random, estimates = np.random.default_rng(size), []
    for _ in range(SAMPLES):
        bottoms = random.binomial(4, 0.2, size)
        tops = bottoms * (random.random(size) < rate)  # all the cases of a game go the same way
        sums = tops.sum(), bottoms.sum(), tops @ tops, tops @ bottoms, bottoms @ bottoms
        estimates.append(ratio(*map(int, sums), limits=SHARE))
    assert covering(estimates, rate) >= FEWEST_HITS


@pytest.mark.parametrize("rates", [(0.001, 0.004), (0.01, 0.0), (0.5, 0.02)])
def test_the_difference_of_two_rates(rates):
    hits = np.random.default_rng(0).binomial(300, rates, (SAMPLES, 2)).tolist()
    estimates = [proportion(one, 300) - proportion(other, 300) for one, other in hits]
    assert covering(estimates, rates[0] - rates[1]) >= FEWEST_HITS


@pytest.mark.parametrize("games", [10, 40])
def test_the_jackknife_of_a_skewed_spread(games):
    def deviation(sums):
        return np.sqrt((sums[2] - sums[1] ** 2 / sums[0]) / (sums[0] - 1))

    samples = np.random.default_rng(0).gamma(4, size=(SAMPLES, games))
    blocks = [np.column_stack([np.ones(games), sample, sample**2]) for sample in samples]
    estimates = [jackknife(sums, deviation, games=games).within((0, math.inf)) for sums in blocks]
    assert covering(estimates, 2) >= FEWEST_HITS
