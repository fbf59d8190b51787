"""The report's own statistics, on samples whose truth is known."""

import math
from fractions import Fraction

import numpy as np
import pytest
from conftest import TOYS

import simcards
from simcards.experiments.report.gains import Measured, duel, judge
from simcards.experiments.report.headlines import HEADLINES
from simcards.experiments.report.luck import split_variance
from simcards.experiments.report.moves import Appraising
from simcards.experiments.report.presets import DEFAULT, QUICK
from simcards.experiments.report.study import Study
from simcards.experiments.report.telling import deals_to_tell
from simcards.experiments.report.variance import variance_shares
from simcards.present.report.headlines import WORDINGS
from simcards.run.catalog import read_plugins
from simcards.run.schedule import Schedule
from simcards.run.setup import make_setup
from simcards.stats.estimates import Moments


@pytest.fixture(scope="module")
def planted():
    return Study(make_setup("planted", plugins=read_plugins(TOYS)), Schedule(), QUICK)


def test_variance_components_are_recovered():
    random, deals = np.random.default_rng(0), 20_000
    joint = random.normal(0, 10 * 1.5**0.5, (3, 1, deals))
    bots = np.array([-1, 0, 1])[:, None, None] * (200 * 1.5) ** 0.5
    rest = random.normal(0, 300**0.5, (3, 2, deals))
    results = random.normal(0, 20, deals) + bots + joint - joint.mean(axis=0) + rest
    shares = variance_shares(results.round().astype(np.int64))
    for source, truth in {"deal": 0.4, "bot": 0.2, "both": 0.1, "rest": 0.3}.items():
        assert abs(shares[source].mean - truth) < shares[source].high - shares[source].low < 0.03


@pytest.mark.parametrize("deals", [20, 80, 400])
def test_variance_shares_allow_for_a_rare_deal(deals):
    """One deal in a hundred is worth 100, which is four fifths of the variance, and a small sample often has none."""
    random, truth, misses = np.random.default_rng(deals), 99 / (99 + 25), 0
    for _ in range(20):
        results = 100 * (random.random(deals) < 0.01) + 10 * random.integers(2, size=(3, 2, deals))
        shares = variance_shares(results, width=110)
        assert all(0 <= share.low <= share.mean <= share.high <= 1 for share in shares.values())
        misses += not shares["deal"].low <= truth <= shares["deal"].high
    assert misses <= 1


def test_replicates_have_their_own_luck():
    """Only a random call varies between replicates. With shared luck, that would pass for the deal's doing."""
    study = Study(make_setup("planted", plugins=read_plugins(TOYS)), Schedule(2), DEFAULT)
    rest = split_variance(study, study.deals).shares["rest"]
    # Seat 0 scores 4 in 5 of 12 cases, and in a sixth of them a coin decides whether it does.
    assert rest.low < (4 / 6) / (16 * 5 / 12 * 7 / 12) < rest.high < rest.low + 0.05


def test_deals_to_tell():
    """Winning 6 deals in 10, it takes 11 to be ahead with a chance of 0.753."""
    leads = np.array([[5] * 6 + [-5] * 4]).repeat(100, axis=1)
    assert deals_to_tell(leads).mean == 11
    assert deals_to_tell(np.array([[1, -1] * 50])).mean == math.inf
    assert deals_to_tell(np.array([[1, 0] * 50])).mean == 2  # a tie is no win
    assert deals_to_tell(np.array([[1] * 51 + [-1] * 49])).mean == math.ceil(0.67449**2 * (1 - 0.02**2) / 0.02**2)


def test_deals_to_tell_in_a_game_of_huge_scores():
    assert deals_to_tell(np.array([[5_000_001] * 6 + [-5_000_000] * 4])).mean == 11


def test_a_few_wins_do_not_tell():
    few, many = (deals_to_tell(np.ones((1, deals), np.int64), largest=1) for deals in (5, 100))
    assert (few.mean, few.high, many.high) == (1, math.inf, 1)


def test_deals_to_tell_covers():
    random = np.random.default_rng(0)
    found = [deals_to_tell(random.choice([1, -1], (1, 10), p=[0.6, 0.4]), largest=1) for _ in range(40)]
    assert sum(not estimate.low <= 11 <= estimate.high for estimate in found) <= 2


def test_gains_allow_for_how_many_are_judged(planted):
    threshold = planted.balance(planted.deals, "random").threshold("score")
    count, mean = 10_000, Fraction(threshold + 0.023)  # 2.3 standard errors above the threshold
    gain = Measured("bold", planted.parts[0], Moments(count, count * mean, count * (mean**2 + 1)))
    alone, among_many = judge(planted, [gain]), judge(planted, [gain] * 10)
    assert (alone.material.verdict, among_many.material) == ("material", None)
    assert among_many.positive.verdict == "not resolved"


def test_a_duel_keeps_the_lead_over_the_left_hand_seat():
    study = Study(make_setup("hearts"), Schedule(), QUICK)
    played = duel(study, study.deals, "heuristic", "random")
    assert played.leads.shape == (4, QUICK.deals.fast // 4)
    assert played.edge.limits == (-26, 26)
    rows = simcards.simulate("hearts", bots="random,heuristic,random,random", deals=100).rows
    assert played.leads[1, :100].tolist() == (rows["score_2"] - rows["score_1"]).to_list()  # scores are penalties


def test_the_best_move_is_measured_on_fresh_playouts():
    """On the playouts that picked it, it could never come out below the average move."""
    assert Appraising(make_setup("hearts"), worlds=2)(0, 50, None).least < 0


def test_a_gain_in_standard_deviations(planted):
    """A search gains 1, and a random player scores 4 in a quarter of deals."""
    found = HEADLINES["search_edge"].measure(planted, planted.deals)
    assert found.low < 1 / math.sqrt(3) < found.high < found.low + 0.2


def test_every_headline_has_its_words():
    assert set(WORDINGS) == set(HEADLINES)
