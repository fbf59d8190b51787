"""Playing until an interval is narrow enough, on made-up games."""

import numpy as np
import pytest

from simcards.analyses.counts import TRIAL_START, Sampling, Size
from simcards.catalog.setup import make_setup
from simcards.stats.estimates import SHARE, Moments
from simcards.support.errors import InputError

SETUPS = (make_setup("hearts"),)
ANY_COUNT = range(10**9)


def coin(chance, generator, trial_chance=None):
    def play(numbers):
        hits = int(
            generator.binomial(len(numbers), trial_chance if trial_chance and numbers.start >= TRIAL_START else chance)
        )
        return Moments.summed(len(numbers), hits, hits, limits=SHARE)

    return Sampling(SETUPS, play, lambda moments: [moments.estimate()])


@pytest.mark.parametrize(("chance", "wanted"), [(0.001, 0.0008), (0.3, 0.01)])
def test_the_intervals_still_cover(chance, wanted):
    sampling, runs = coin(chance, np.random.default_rng(1)), 100
    found = [sampling.run(Size(ANY_COUNT, wanted))[1].estimate() for _ in range(runs)]
    assert all(one.mean - wanted <= one.low and one.high <= one.mean + wanted for one in found)
    assert sum(one.low <= chance <= one.high for one in found) >= 0.9 * runs


def test_few_games_are_wasted():
    numbers, _, precision = coin(0.5, np.random.default_rng(1)).run(Size(ANY_COUNT, 0.001))
    assert 1 < len(numbers) / (1.96 * 0.5 / 0.001) ** 2 < 1.25
    assert precision.reached


def test_a_misleading_trial_is_made_good():
    numbers, sample, precision = coin(0.5, np.random.default_rng(1), trial_chance=0.01).run(Size(ANY_COUNT, 0.002))
    assert precision.reached
    assert sample.count == len(numbers) > 240_000


def test_too_few_games_are_a_warning_if_the_user_chose_them(caplog):
    sampling = coin(0.5, np.random.default_rng(1))
    numbers, _, precision = sampling.run(Size(range(5, 9005), 0.001))
    assert (numbers, precision.reached, "wider than ±0.001" in caplog.text) == (range(5, 9005), False, True)
    with pytest.raises(InputError, match=r"about 9\.\de\+11 deals"):
        sampling.run(Size(ANY_COUNT, 1e-6, is_given=False))
    with pytest.raises(InputError, match="far too fine"):
        sampling.run(Size(ANY_COUNT, 1e-300, is_given=False))
    assert not sampling.run(Size(range(10_000), 1e-300))[2].reached
