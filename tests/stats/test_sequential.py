import math

import numpy as np
import pytest

from simcards.stats.estimates import UNLIMITED, Moments
from simcards.stats.sequential import ConfidenceSequence, guess_missing_limits, looks, single_look


@pytest.mark.parametrize("chance", [0.5, 0.01])
def test_the_confidence_sequence_holds_at_all_looks(chance):
    random, misses = np.random.default_rng(0), 0
    for _ in range(200):
        sequence, missed = ConfidenceSequence(0, 1, 0.05), False
        for batch in looks(range(100_000)):
            hits = int(random.binomial(len(batch), chance))
            sequence.add(Moments.summed(len(batch), hits, hits))
            missed |= not sequence.low <= chance <= sequence.high
        misses += missed
    assert misses <= 10
    stderr = (chance * (1 - chance) / 100_000) ** 0.5
    assert 2.5 < (sequence.high - sequence.low) / 2 / stderr < 5  # a single look would need 1.96


def test_limits_with_no_width():
    sequence = ConfidenceSequence(3, 3, 0.05)
    sequence.add(Moments.summed(2, 6, 18))
    assert sequence.bounds == single_look(Moments.summed(2, 6, 18), (3, 3), 0.05)
    assert (sequence.low, sequence.high) == (3, 3)


def test_a_single_look_at_a_rate_is_exact():
    found = single_look(Moments.of(np.zeros(300, dtype=np.int64)), (0, 100), 0.05)
    assert (found.low, found.high) == pytest.approx((0, 100 * (1 - 0.025 ** (1 / 300))))


@pytest.mark.parametrize("chance", [0.5, 0.2, 0.03])
def test_and_misses_at_most_one_time_in_twenty(chance):
    missed = 0
    for hits in range(101):
        found = single_look(Moments.summed(100, hits, hits), (0, 1), 0.05)
        if not found.low <= chance <= found.high:
            missed += math.comb(100, hits) * chance**hits * (1 - chance) ** (100 - hits)
    assert 0.005 < missed <= 0.05


SHAPES = {  # values, and their chances
    "rare": ([0, 100], [0.997, 0.003]),
    "steady, with a rare prize": ([0, 1, 2, 30], [0.33, 0.33, 0.33, 0.01]),
    "rare on both sides": ([-100, 0, 100], [0.002, 0.988, 0.01]),
    "halving": (list(range(12)), [2.0 ** -min(place + 1, 11) for place in range(12)]),
}


def misses(shape, count, limits_of):
    values, chances = map(np.array, SHAPES[shape])
    random, truth, missed = np.random.default_rng(count), values @ chances, 0
    for _ in range(400):
        sample = Moments.of(random.choice(values, count, p=chances))
        found = single_look(sample, limits_of(sample), 0.05)
        missed += not found.low <= truth <= found.high
    return missed / 400


@pytest.mark.parametrize("count", [2, 10, 100, 1000])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_single_look_holds_within_known_limits(shape, count):
    values = SHAPES[shape][0]
    assert misses(shape, count, lambda sample: (min(values), max(values))) <= 0.05


@pytest.mark.parametrize("count", [100, 1000])
@pytest.mark.parametrize("shape", ["rare", "rare on both sides", "halving"])
def test_and_within_presumed_ones(shape, count):
    assert misses(shape, count, lambda sample: guess_missing_limits(UNLIMITED, sample)) <= 0.05


def test_a_lone_value_hints_at_far_larger_ones():
    lone, common = (Moments.of(np.array([1] * hits + [0] * (300 - hits))) for hits in (1, 100))
    assert guess_missing_limits((0, math.inf), lone)[1] > 50
    assert guess_missing_limits((0, math.inf), common) == pytest.approx((0, 2), abs=0.01)
