"""Gaps, spreads and their verdicts, on samples whose truth is known."""

import math

import numpy as np
import pytest
from conftest import ROOT

import simcards
from simcards.analyses.balance import (
    SCORE,
    WIN,
    Scores,
    SeatMoments,
    judged,
    score_blocks,
    spread,
    spread_change,
)
from simcards.analyses.compare.comparison import Compared
from simcards.analyses.compare.findings import clear_extremes
from simcards.analyses.compare.playing import Plan, Sampler
from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import make_setup
from simcards.engine.job import WHOLE_WIN
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import ALPHA, Estimate, Moments, materiality


def team_setup(game, **arguments):
    return make_setup(game, plugins=read_plugins(ROOT / "tests/plugins/teams.py"), **arguments)


def balances(setups, numbers, schedule):
    return Sampler(schedule).play([Plan({}, setup) for setup in setups], numbers)


def scores(values):
    return Scores(score_blocks(values, 0), width=100)


def test_materiality():
    assert materiality(Estimate(3, 2, 4), 1) == materiality(Estimate(-3, -4, -2), 1) == "material"
    assert materiality(Estimate(0.5, 0.4, 0.6), 1) == "negligible"
    assert materiality(Estimate(1, 0.5, 1.5), 1) == materiality(Estimate(0, -2, 2), 1) == "not resolved"


@pytest.mark.parametrize("chance", [0.01, 0.5])
@pytest.mark.parametrize("games", [2, 20, 1500])
def test_a_spread_and_its_change_cover(chance, games):
    """A seat scores 100 with some chance, and a rule adds another chance of 1%."""
    random, misses, trials = np.random.default_rng(games), np.zeros(2), 40
    before, after = (100 * math.sqrt(share * (1 - share)) for share in (chance, chance + 0.01))
    for _ in range(trials):
        draws = random.random((2, games))
        first, other = scores(100 * (draws < chance)), scores(100 * (draws < chance + 0.01))
        found, change = spread(first), spread_change(first, other)
        assert 0 <= found.low <= found.high <= max(50, found.mean)
        misses += not found.low <= before <= found.high, not change.low <= after - before <= change.high
    assert misses.max() <= ALPHA * trials


def test_a_large_sample_pins_a_spread_and_its_change():
    values = np.random.default_rng(0).integers(0, 91, (4, 50_000))
    found, change = spread(scores(values)), spread_change(scores(values), scores(values + values // 10))
    assert found.low < math.sqrt((91**2 - 1) / 12) < found.high < found.low + 0.2
    assert change.high - change.low < 0.06  # it is paired


def test_partners_who_score_apart_are_compared_apart_but_win_together():
    (balance,) = balances([team_setup("loner")], range(300), Schedule())
    assert (balance.competitors(SCORE), balance.competitors(WIN)) == (((0,), (1,), (2,)), ((0,), (1, 2)))
    assert balance.advantage(WIN, 1).mean == pytest.approx(balance.seat(WIN, 1).mean - 1 / 2)


def test_where_sides_change_a_seat_may_lose_to_three_winners():
    (balance,) = balances([team_setup("outcast", hands={0: "AS"})], range(300), Schedule())
    advantage = balance.advantage(WIN, 0)
    assert (advantage.mean, advantage.low) == (-0.75, -0.75)


def test_a_gap_between_two_sides_is_one_look():
    (balance,) = balances([make_setup("euchre")], range(300), Schedule())
    rows = simcards.simulate("euchre", deals=300).rows
    only_pair = balance.outcomes[WIN].pairs[0]
    assert only_pair.total * WHOLE_WIN == round((rows["win_0"] - rows["win_1"]).sum() * WHOLE_WIN)
    assert balance.gap(WIN).high == pytest.approx(2 * abs(balance.advantage(WIN, 0)).high)


def test_a_gap_allows_for_every_pair_of_seats():
    (balance,) = balances([make_setup("hearts", bots="heuristic,random,random,random")], range(5000), Schedule())
    gap, widest = balance.gap(WIN), max(balance.outcomes[WIN].pairs, key=lambda pair: abs(pair.mean))
    assert (gap.high - abs(widest.mean)) / widest.stderr == pytest.approx(1.96, rel=0.03)
    margin = (abs(widest.mean) - gap.low) / widest.stderr
    assert margin == pytest.approx(2.64, rel=0.05)  # a normal's 5% point among six


def test_noise_does_not_pass_for_a_gap():
    """Four even seats, whose means have a standard error of 1. The best less the worst would average 2.06."""
    random, sides = np.random.default_rng(0), ((0,), (1,), (2,), (3,))

    def gap(values):
        return SeatMoments.of(values, values, 1, sides, first=0).cross_fitted_gap(range(4))

    samples = 10 * random.choice([-1, 1], (200, 4, 100))
    assert abs(np.mean([gap(values) for values in samples])) < 0.35
    uneven = samples[0] + np.array([[0], [30], [15], [15]])
    assert gap(uneven) == pytest.approx(np.ptp(uneven.mean(axis=1)))


def test_a_gap_does_not_depend_on_the_chunks():
    whole, chunked = (balances([make_setup("hearts")], range(3, 80), Schedule(threads))[0] for threads in (1, 3))
    assert whole.outcomes == chunked.outcomes


def test_the_ends_of_many_variants_must_lie_further_apart():
    def variants(*means):
        return [Compared(Estimate(mean, mean - 1, mean + 1), Estimate(0, -9, 9)) for mean in means]

    assert clear_extremes(variants(2.2, 0)) == (1, 0)
    assert clear_extremes(variants(0, 1.8)) is None
    assert clear_extremes(variants(*[1] * 20, 2.2, 0)) is None
    assert clear_extremes(variants(*[1] * 20, 4, 0)) == (21, 20)


@pytest.mark.parametrize(
    ("mean", "looks", "verdict"), [(7.5, 1, "material"), (7.5, 8, "not resolved"), (2.9, 8, "negligible")]
)
def test_only_a_material_difference_must_allow_for_every_look(mean, looks, verdict):
    standard_error_of_one = Moments.of(np.array([mean - 100, mean + 100] * 5000))
    assert judged(standard_error_of_one.estimate, looks, threshold=5) == verdict
