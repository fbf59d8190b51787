import math

import numpy as np
import pytest

from simcards.analyses.simulate.simulation import MeasureSums, fact
from simcards.model.columns import MATCH_MEASURES
from simcards.model.fields import Measure
from simcards.stats.estimates import proportion


def estimate(values, score_limits=(0, 26), **kind):
    tops = np.array(values)
    sums = MeasureSums(int(tops.sum()), len(tops), int(tops @ tops), int(tops.sum()), len(tops))
    return fact(kind.get("measure") or Measure("", "", of="x", **kind), sums, score_limits).estimate


def test_a_percentage_is_a_rate():
    assert estimate([1] + [0] * 49, percent=True) == proportion(1, 50)


def test_a_percentage_that_passes_100_is_not_cut_off():
    assert estimate([0, 2, 1, 0, 3, 0, 0], percent=True).high > 1


@pytest.mark.parametrize("seen", [[], [1], [1, 2]])
def test_a_rare_count_starts_at_zero_and_leaves_room(seen):
    found = estimate(seen + [0] * (100 - len(seen)))
    assert found.low == 0
    assert found.high >= proportion(len(seen), 100).high * 0.99


def test_a_fact_that_went_negative_is_no_count():
    assert estimate([-3, 4, -2, 2, 1, 0]).low < 0


def test_points_that_never_varied_may_be_anywhere_in_the_range():
    found = estimate([0] * 6, score_limits=(-40, 0), unit="points")
    assert (found.low, found.high) == pytest.approx((-40 * proportion(0, 6).high, 0))


def test_a_match_has_at_least_one_deal():
    found = estimate([9], measure=MATCH_MEASURES[0])
    assert (found.low, found.high) == (pytest.approx(1 + 0.025 * 8), math.inf)
