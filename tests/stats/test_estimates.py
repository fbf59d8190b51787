import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from simcards.stats.estimates import SHARE, UNLIMITED, Estimate, Moments, around, jackknife, proportion, ratio


def ends(estimate):
    return estimate.low, estimate.high


def width(estimate):
    return estimate.high - estimate.low


@pytest.mark.parametrize(("hits", "trials"), [(0, 1), (1, 1), (0, 20), (19, 20), (3, 1000), (500, 1000), (2, 10**9)])
def test_a_rate_gets_the_interval_of_clopper_and_pearson(hits, trials):
    expected = pytest.approx(tuple(binomtest(hits, trials).proportion_ci()), rel=1e-4)
    assert ends(proportion(hits, trials)) == expected
    assert ends(ratio(hits, trials, hits, hits, trials, limits=SHARE)) == expected
    assert ends(Moments.summed(trials, 7 * hits, 49 * hits, limits=(0, 7)).estimate() * (1 / 7)) == expected


def test_a_ratio_counts_only_the_games_that_had_a_case():
    assert ratio(2, 5, 2, 2, 5, limits=SHARE) == proportion(2, 5)


def test_seats_that_may_go_together_count_as_one_game():
    assert ratio(0, 4 * 30, 0, 0, 16 * 30, limits=SHARE) == proportion(0, 30)


@pytest.mark.slow
@settings(derandomize=True, deadline=None, database=None)
@given(
    values=st.lists(st.integers(-5, 40), min_size=1, max_size=60),
    limits=st.sampled_from([(-5, 40), (-5, math.inf), (-math.inf, 40), (-1000, 1000), UNLIMITED]),
    cut=st.integers(0, 60),
)
def test_an_interval_is_possible_has_width_and_ignores_chunks(values, limits, cut):
    values = np.array(values)
    whole = Moments.of(values, limits=limits)
    found, surer = whole.estimate(), whole.estimate(alpha=0.001)
    assert limits[0] <= surer.low <= found.low <= found.mean <= found.high <= surer.high <= limits[1]
    assert found.low < found.high
    assert Moments.of(values[cut:], limits=limits) + Moments.of(values[:cut], limits=limits) == whole
    mirrored = Moments.of(-values, limits=(-limits[1], -limits[0])).estimate()
    assert mirrored == found * -1


def test_only_limits_that_meet_give_no_width():
    assert Moments.of(np.zeros(3, np.int64), limits=(0, 0)).estimate() == Estimate(0, 0, 0)


@pytest.mark.parametrize("limits", [(-1000, 1000), (-1000, math.inf), UNLIMITED])
def test_a_large_ordinary_sample_comes_close_to_students_interval(limits):
    moments = Moments.of(np.random.default_rng(0).normal(0, 25, 100_000).astype(np.int64), limits=limits)
    assert 1 <= width(moments.estimate()) / width(around(moments.mean, moments.stderr, moments.count)) < 1.15


def test_with_no_limits_two_values_tell_no_more_than_student_says():
    assert ends(Moments.of(np.array([4, 6])).estimate()) == pytest.approx((5 - 12.7062, 5 + 12.7062), rel=1e-5)


def test_a_steady_sample_allows_for_a_prize_at_the_limit():
    moments = Moments.of(np.random.default_rng(0).binomial(13, 0.25, 200), limits=(0, 113))
    likely_missed = 1 - 0.025 ** (1 / 200)  # a prize this rare is missed by one sample in forty
    assert moments.estimate().high > moments.mean + 100 * likely_missed


@pytest.mark.parametrize(
    "moments",
    [
        Moments.of(np.array([0, 1, 0, 2, 0, 0]), limits=SHARE),
        Moments.of(np.array([0, 1, 1, -1, 1, 1]), limits=SHARE),
        Moments.summed(6, 3, 5, limits=SHARE),  # the mean fits, but not the spread
        Moments.summed(6, 12, 24, limits=SHARE),
        Moments.of(np.array([0, 1, 0]), limits=SHARE) + Moments.of(np.array([1, 0, 0])),
    ],
)
def test_limits_that_a_sample_broke_are_not_used(moments):
    unlimited = Moments(moments.count, moments.total, moments.squares, moments.least, moments.most)
    assert moments.estimate() == unlimited.estimate()


def test_limits_that_a_ratio_broke_are_not_used():
    sums = 3, 6, 5, 3, 6  # the ratios are 0, 1, 0, 2, 0 and 0
    assert ratio(*sums, limits=SHARE) == ratio(*sums)


def test_rounding_does_not_break_a_limit():
    assert Moments.of(np.array([2, 2, -1]), 3, limits=(-1 / 3, 1 - 1 / 3 - 1e-16)).estimate().high < 2 / 3
    assert Moments.of(np.array([2, 2, 2]), 3, limits=(-1 / 3, 1 - 1 / 3)).estimate().high == pytest.approx(2 / 3)


def test_floats_sum_alike_in_any_order():
    values = np.random.default_rng(0).normal(size=1000) * 10.0 ** np.arange(-10, 10).repeat(50)
    assert Moments.of(values) == Moments.of(values[:333]) + Moments.of(values[:332:-1])
    assert (Moments.of(values).mean, Moments.of(values).deviation) == pytest.approx((values.mean(), values.std(ddof=1)))


def test_large_whole_numbers_do_not_wrap():
    assert Moments.of(np.array([2**62, 2**62])).squares == 2**125


def test_no_games_tell_nothing():
    nothing = {"mean": None, "low": None, "high": None}
    assert Moments().estimate().to_dict() == ratio(0, 0, 0, 0, 0).to_dict() == proportion(0, 0).to_dict() == nothing
    assert (Moments().estimate() - proportion(1, 2)).to_dict() == nothing


def test_a_difference_takes_each_margin_from_the_side_that_pulls_its_way():
    assert Estimate(10, 7, 15) - Estimate(1, -11, 5) == Estimate(9, 4, 22)
    assert Estimate(10, 7, 15).less(Estimate(1, -11, 5)) == Estimate(9, 2, 26)


def mean_of(sums):
    return sums[1] / sums[0]


def test_the_jackknife_of_a_mean_is_students_interval():
    values = np.random.default_rng(0).normal(size=40)
    found = jackknife(np.column_stack([np.ones(40), values]), mean_of)
    assert ends(found) == pytest.approx(ends(around(values.mean(), values.std(ddof=1) / 40**0.5, 40)))


@pytest.mark.parametrize("count", [1, 2, 40])
def test_the_jackknife_has_width_when_blocks_agree(count):
    found = jackknife(np.array([[3.0, 0.0]] * count), mean_of).within(SHARE)
    assert 0 == found.low < found.high <= 1


@pytest.mark.parametrize("factor", [1e-300, 1e-200, 1e-160, 1e-20, 1e20, 1e160, 1e290])
@pytest.mark.parametrize("limits", [(0, 26), (0, math.inf), UNLIMITED])
@pytest.mark.parametrize("values", [[0, 3, 26, 1, 0, 13, 4], [0] * 7, [3] * 7])
def test_an_interval_scales_with_its_values(factor, limits, values):
    plain = Moments.of(np.array(values), limits=limits)
    scaled = replace(Moments.of(np.array(values) * factor, limits=tuple(end * factor for end in limits)), unit=factor)
    assert ends(scaled.estimate() * (1 / factor)) == pytest.approx(ends(plain.estimate()))
    assert scaled.deviation / factor == pytest.approx(plain.deviation)
