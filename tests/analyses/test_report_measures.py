"""The report's own statistics, on samples whose truth is known."""

import math
from fractions import Fraction

import numpy as np
import pytest
from conftest import TOYS

import simcards
from simcards.analyses.report.choices import Appraising, best_move_gain, branching, choices_section
from simcards.analyses.report.experiments import Gain, duel, foremost, judge, leader
from simcards.analyses.report.fairness import fairness_section
from simcards.analyses.report.luck import Duplicating, luck_section, split_variance, variance_shares
from simcards.analyses.report.openings import openings_figure
from simcards.analyses.report.overview import HEADLINES
from simcards.analyses.report.playing import playing_section
from simcards.analyses.report.portrait import Takers, portrait_section, special_section, tricks_agreement
from simcards.analyses.report.skill import deals_to_tell, skill_section
from simcards.analyses.report.study import QUICK, SMALL_SEARCH, Bots, Counts, Preset, Study, competent_bots, with_change
from simcards.analyses.report.wording import SeatNames, gain_check
from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import make_setup
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import Estimate, Moments, proportion

SMALL = Preset("small", Counts(200, 100, 40, 0), Counts(20, 20, 4, 0), budgets=(4,))


@pytest.fixture(scope="module")
def planted():
    return Study(make_setup("planted", plugins=read_plugins(TOYS)), Schedule(), QUICK)


def test_variance_components_are_recovered():
    """Two sides, of which one has the better seat. That is no part of the variance."""
    random, deals = np.random.default_rng(0), 10_000
    deal, joint = random.normal(0, 400**0.5, (2, 1, 1, deals)), random.normal(0, 100**0.5, (2, 2, 1, deals))
    bots, seats = np.array([-1, 1])[:, None, None] * 200**0.5, np.array([0, 50])[:, None, None, None]
    results = seats + deal + bots + joint + random.normal(0, 300**0.5, (2, 2, 2, deals))
    shares = variance_shares(results.round().astype(np.int64))
    for source, truth in {"deal": 0.4, "bot": 0.2, "both": 0.1, "rest": 0.3}.items():
        assert abs(shares[source].mean - truth) < shares[source].high - shares[source].low < 0.03


@pytest.mark.parametrize("deals", [20, 80, 400])
def test_variance_shares_allow_for_a_rare_deal(deals):
    """One deal in a hundred is worth 100, which is four fifths of the variance, and a small sample often has none."""
    random, truth, misses = np.random.default_rng(deals), 99 / (99 + 25), 0
    for _ in range(20):
        results = 100 * (random.random(deals) < 0.01) + 10 * random.integers(2, size=(1, 2, 2, deals))
        shares = variance_shares(results, width=110)
        assert all(0 <= share.low <= share.mean <= share.high <= 1 for share in shares.values())
        misses += not shares["deal"].low <= truth <= shares["deal"].high
    assert misses <= 1


def test_tables_have_their_own_random_bits():
    """With shared random bits, a random call would pass for the doing of the bot that made it."""
    study = Study(make_setup("planted", plugins=read_plugins(TOYS)), Schedule(2), QUICK, bots=Bots("bold", "random"))
    shares = split_variance(study, study.deals).shares
    # With a red card `bold` scores 4, and `random` 4 or 0. So the variance is 3.75, and the covariance 2.
    for source, truth in {"deal": 2, "bot": 0.25, "both": 0.5, "rest": 1}.items():
        assert abs(shares[source].mean - truth / 3.75) < shares[source].high - shares[source].low < 0.05


def test_deals_to_tell():
    """Winning 6 deals in 10, it takes 11 to be ahead with a chance of 0.753."""
    leads = np.array([[5] * 6 + [-5] * 4]).repeat(100, axis=1)
    assert deals_to_tell(leads).mean == 11
    assert deals_to_tell(np.array([[1, -1] * 50])).mean == math.inf
    assert deals_to_tell(np.array([[1, 0] * 50])).mean == 2  # a tie is no win
    assert deals_to_tell(np.array([[1] * 51 + [-1] * 49])).mean == math.ceil(0.67449**2 * (1 - 0.02**2) / 0.02**2)


@pytest.mark.slow
def test_deals_to_tell_in_a_game_of_huge_scores():
    assert deals_to_tell(np.array([[5_000_001] * 6 + [-5_000_000] * 4])).mean == 11


def test_a_few_wins_do_not_tell():
    few, many = (deals_to_tell(np.ones((1, deals), np.int64), largest=1) for deals in (5, 100))
    assert (few.mean, few.high, many.high) == (1, math.inf, 1)


@pytest.mark.slow
def test_deals_to_tell_covers():
    random = np.random.default_rng(0)
    found = [deals_to_tell(random.choice([1, -1], (1, 10), p=[0.6, 0.4]), largest=1) for _ in range(40)]
    assert sum(not estimate.low <= 11 <= estimate.high for estimate in found) <= 2


def test_gains_allow_for_how_many_are_judged(planted):
    threshold = planted.balance(planted.deals, "random").threshold("score")
    count, mean = 10_000, Fraction(threshold + 0.023)  # 2.3 standard errors above the threshold
    gain = Moments(count, count * mean, count * (mean**2 + 1))
    alone, among_many = (judge(planted, {(str(n), planted.parts[0]): gain for n in range(many)}) for many in (1, 10))
    assert (alone[0].verdict, among_many[0].verdict) == ("material", "not resolved")


def test_a_gain_that_is_not_resolved_is_not_passed_over_or_called_small():
    small = Gain("mc:4", "", Estimate(0.2, 0.1, 0.3), 5000, "negligible")
    vague = Gain("expert", "", Estimate(6.6, -1, 14), 50, "not resolved")
    large = Gain("learned", "", Estimate(5, 4, 6), 5000, "material")
    assert (foremost([small, vague]), foremost([small, vague, large])) == (vague, large)
    checks = [gain_check(Bots("learned", "heuristic"), large, other) for other in (large, small, vague)]
    assert [check.agreement for check in checks] == ["holds", "differs", "unsure"]


def test_the_second_bot_came_by_its_play_in_another_way():
    hearts, euchre = make_setup("hearts"), make_setup("euchre")
    mains = ("learned", "expert", "heuristic", "heuristic+play=learned")
    assert [competent_bots(hearts, main).second for main in mains] == ["heuristic", "heuristic", "learned", "heuristic"]
    assert competent_bots(euchre, "learned").second == SMALL_SEARCH
    assert with_change("learned+bid=mc:4+mute", "bid=random") == "learned+mute+bid=random"


def test_seats_have_the_names_that_players_use():
    assert [SeatNames(6, leader=1).name((seat,)) for seat in range(6)] == [
        "dealer", "leader", "2nd after dealer", "opposite dealer", "4th after dealer", "dealer's right"
    ]  # fmt: skip
    assert SeatNames(4, None, "match").subject((1,)) == "the player on the first dealer's left"
    studies = [Study(make_setup(game), Schedule(), QUICK) for game in ("mismatch", "nogas")]
    assert [leader(study) for study in studies] == [1, None]  # in Fun, whoever holds the named card starts


def test_a_duel_keeps_the_lead_over_the_left_hand_seat():
    study = Study(make_setup("hearts"), Schedule(), QUICK)
    played = duel(study, study.deals, "heuristic", "random")
    assert played.leads.shape == (4, QUICK.deals.fast // 4)
    assert played.gain.limits == (-26, 26)
    rows = simcards.simulate("hearts", bots="random,heuristic,random,random", deals=100).rows
    assert played.leads[1, :100].tolist() == (rows["score_2"] - rows["score_1"]).to_list()  # scores are penalties


def test_the_best_move_is_measured_on_fresh_playouts():
    """On the playouts that picked it, it could never come out below the average move."""
    assert Appraising(make_setup("hearts"), worlds=2)(0, 50, None).least < 0


def test_a_gain_in_standard_deviations(planted):
    """A search gains 1, and a random player scores 4 in a quarter of deals."""
    headline = next(one for one in HEADLINES if one.name.startswith("edge of search"))
    found, _ = headline.measure(planted, planted.deals)
    assert found.low < 1 / math.sqrt(3) < found.high < found.low + 0.2


def test_only_the_last_card_of_mismatch_is_forced():
    study = Study(make_setup("mismatch"), Schedule(), SMALL)
    assert branching(study, study.deals).overall.forced.mean == pytest.approx(1 / 13)


@pytest.mark.parametrize(
    ("ours", "theirs", "agreement"),
    [
        (600, 400, "holds"),
        (600, 250, "differs"),
        (300, 270, "unsure"),
        (250, 600, "differs"),
        (250, 260, "holds"),
        (100, 150, "holds"),
        (100, 400, "differs"),
    ],
)
def test_the_map_of_tricks_is_tried_with_the_second_bot(ours, theirs, agreement):
    takers = [
        Takers(1000, {(1, 0): proportion(won, 1000)}, (1, 0) if abs(won - 250) >= 50 else None)
        for won in (ours, theirs)
    ]
    assert tricks_agreement(*takers, even=1 / 4) == agreement


@pytest.mark.slow
def test_nogas_goes_by_contract_and_leads_with_matches():
    study = Study(make_setup("nogas"), Schedule(), SMALL, bots=Bots("heuristic", "mc:1"))
    sections = (fairness_section, skill_section, luck_section, choices_section, portrait_section, special_section)
    found = {figure.key: figure.chart for section in sections for figure in section(study).figures}
    assert next(iter(found)) == "match-win"
    assert found["ladder-deal-random"].series == ["kings", "queens", "hearts", "tricks", "fun"]
    assert "explain between " in found["variance"].title
    assert ("scores-hearts" in found, "scores-fun" in found, "tricks-fun" in found) == (True, False, False)
    own = [chart.title.partition(" with ")[0] for key, chart in found.items() if key.startswith("facts")]
    assert ("Contracts" in own, "Dealer's score" in own) == (False, True)
    study.parts = study.parts[-1:]  # each contract costs a training
    playing = playing_section(study)
    assert playing.advice[0].opening.startswith("Fun: ")
    assert [figure.key for figure in playing.figures] == ["cards-fun", "learning"]


@pytest.mark.slow
def test_the_measures_know_of_sides_and_of_chance():
    setup, hero = make_setup("euchre"), "mc:1"
    study = Study(setup, Schedule(), SMALL, bots=Bots("random", hero))
    figure = fairness_section(study).figures[0]
    assert figure.chart.labels == ["dealer's side (seats 0 and 2)", "side on the dealer's left (seats 1 and 3)"]
    assert "all 16 such differences" in figure.reading  # of 2 bots, sides, outcomes and units
    assert "points of lead" in openings_figure(study, study.parts[0]).chart.unit
    assert branching(study, setup).by_move[1].legal.mean == 2  # to call or to pass, and not the four cards to turn up
    assert 0.03 < best_move_gain(study, setup).mean < 0.4  # in points, and not in twelfths
    played = duel(study, setup, hero, "random")
    assert played.leads.mean() == pytest.approx(simcards.duel("euchre", hero=hero, deals=played.gain.count).lead.mean)
    assert Duplicating(setup, (hero, "random")).setups[1].bots == (hero, "random", hero, "random")
