"""Intervals over a few replicates, on made-up figures whose truth is known."""

import math

import numpy as np
import pytest

from simcards.stats.estimates import NOTHING, SHARE, Estimate, Moments, around
from simcards.stats.replicates import Replicated, allowing_for, pooled

TRIALS, POLICIES, GAMES = 1000, 3, 10_000


def within(means):
    """The interval that the games alone give, if each replicate's mean has a standard error of 1."""
    return around(float(np.mean(means)), 1 / math.sqrt(len(means)), GAMES)


@pytest.mark.parametrize("luck", [0, 1, 10])
def test_at_most_one_interval_in_twenty_misses(luck):
    """`luck` is the standard deviation of a replicate's own effect. The allowance is two standard errors."""
    before, after = np.random.default_rng(0).normal(0, math.hypot(1, luck), (2, TRIALS, POLICIES)).tolist()
    values = [allowing_for(within(means), means) for means in before]
    changes = [allowing_for(within(a) - within(b), a, b) for a, b in zip(after, before, strict=True)]
    for found in (values, changes):
        assert sum(one.sign != 0 for one in found) <= 0.064 * TRIALS
    if luck:
        assert sum(within(means).sign != 0 for means in before) > 0.12 * TRIALS


def test_the_margins_are_those_of_student_and_welch():
    point = Estimate(0, 0, 0)
    assert allowing_for(point, [1, 2, 3]).high == pytest.approx(4.303 / math.sqrt(3), rel=1e-3)
    assert allowing_for(point, [1, 2, 3], [7, 8, 9]).high == pytest.approx(2.776 * math.sqrt(2 / 3), rel=1e-3)
    assert allowing_for(point, [1e-200, 2e-200, 3e-200]).high * 1e200 == pytest.approx(2.484, rel=1e-3)


def test_replicates_that_agree_or_stand_alone_leave_the_interval_of_the_games():
    games = Estimate(2, 1, 3)
    assert allowing_for(games, [2, 2, 2]) == allowing_for(games, [2]) == pooled([games]) == games
    assert pooled([games] * 4) == Estimate(2, 1.5, 2.5)


def test_a_figure_that_only_one_replicate_has_is_bounded_by_its_limits_alone():
    assert pooled([Estimate(0.5, 0.4, 0.6), NOTHING, NOTHING], limits=SHARE) == Estimate(0.5, 0, 1)


def test_joined_sums_keep_the_luck_of_their_replicates():
    parts = [Moments.summed(GAMES, wins, wins, limits=SHARE) for wins in (1000, 2000, 3000)]
    found = Replicated.joining(parts).estimate()
    assert (found.mean, found.low, found.high) == pytest.approx((0.2, 0, 0.2 + 0.2484), abs=1e-3)
