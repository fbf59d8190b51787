"""Claims whose threshold is the true mean. Any verdict on one is wrong, since the truth could lie on either side."""

import numpy as np
import pytest
from conftest import ROOT, TOYS

from simcards.analyses.claims.parsing import Context, parse_claims
from simcards.analyses.claims.plans import Planner
from simcards.analyses.claims.quantities import Sample
from simcards.analyses.claims.trial import Judgement, Trial
from simcards.analyses.replicates import shares
from simcards.catalog.callables import Callables
from simcards.catalog.plugins import read_plugins
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import Moments
from simcards.support.errors import InputError

LOTTERY = str(ROOT / "tests" / "plugins" / "lottery.py")
ODDS = 1 / 52 * 12 / 51
DEVIATION = 1000 * (ODDS / 2 * (1 - ODDS / 2)) ** 0.5  # of the scores of both seats together
RUNS = 60


def judgements(entry, runs=RUNS, budget=300):
    """Judges a claim in several runs that share no game. A run in which its sides never differed gives nothing."""
    plugins = read_plugins(TOYS if entry.get("game") == "planted" else LOTTERY)
    claims = parse_claims(
        [{"id": "mine", "game": "lottery", "budget": budget} | entry], Context(0, plugins, Callables())
    )
    plans = Planner(Schedule()).plans(claims[0])
    found = []
    for start in range(0, runs * budget, budget):
        try:
            found.append(
                Judgement(claims[0], tuple(Trial(plan, Schedule(), start, None).run() for plan in plans), start)
            )
        except InputError as error:
            if "exactly alike" not in str(error):
                raise
    return found


def findings(*arguments, **keywords):
    return [judgement.deciding.quoted for judgement in judgements(*arguments, **keywords)]


AT_THE_TRUTH = {
    "a rare truth": {"mean": "100 * (prize > 0)", "below": 100 * ODDS},
    "a rare score": {"mean": "score_0", "below": 1000 * ODDS},
    "a rare loss": {"mean": "red - score_0", "above": 0.5 - 1000 * ODDS},
    "a rare fact with no limits": {"mean": "prize", "below": 1000 * ODDS},
    "one that hides in a steady value": {"mean": "red + prize / 5", "below": 0.5 + 200 * ODDS},
    "or in a count": {"mean": "twice + prize / 5", "versus": {"worth": 0}, "below": 200 * ODDS},
    "with a range": {"mean": "prize", "range": [0, 1000], "below": 1000 * ODDS},
    "two rare rates": {"mean": "prize > 0", "versus": {"worth": 0}, "below": ODDS},
    "two rare facts": {"mean": "prize", "versus": {"worth": 500}, "below": 500 * ODDS},
    "few rows": {"mean": "red", "where": "deal % 100 = 0", "above": 0.5},
    "few and rare": {"mean": "score_0", "where": "red = 0", "versus": {"worth": 0}, "below": 2000 * ODDS},
    "sizes": {"mean": "-score_0", "absolute": True, "versus": {"worth": 100}, "below": 900 * ODDS},
    "in deviations": {"mean": "score_0", "scale": "sd", "below": 1000 * ODDS / DEVIATION},
    "an edge": {"game": "planted", "hero": "bold", "expect": "edge", "margin": 1},
    "no edge": {"game": "planted", "hero": "bold", "expect": "no-edge", "margin": 1},
    "parts": {"game": "planted", "below": 1, "vary": {"mean": ["score_0", "score_1"]}},
    "across bots": {"game": "planted", "mean": "score_0", "above": 1, "across": ["random", "bold"]},
}


@pytest.mark.slow
@pytest.mark.parametrize("name", AT_THE_TRUTH)
def test_at_most_one_verdict_in_twenty_is_wrong(name):
    assert sum(found.verdict != "undecided" for found in judgements(AT_THE_TRUTH[name])) <= RUNS // 20


@pytest.mark.parametrize("limits", [{}, {"range": [0, 1]}])
def test_the_luck_of_training_gives_few_wrong_verdicts(monkeypatch, limits):
    """Each made-up policy has a rate of its own, around the threshold. The games alone would nearly always decide."""
    entry = {"id": "mine", "game": "hearts", "mean": "win_0", "above": 0.5, "budget": 20_000} | limits
    (plan,) = Planner(Schedule()).plans(parse_claims([entry], Context(0, (), Callables()))[0])
    rng, runs = np.random.default_rng(1), 200

    def draw(trial, quantity, games):
        parts = {
            seed: (len(part), int(rng.binomial(len(part), rates[seed]))) for seed, part in shares(games, 3).items()
        }
        return Sample({seed: Moments.summed(count, wins, wins) for seed, (count, wins) in parts.items()}, len(games))

    monkeypatch.setattr(Trial, "_draw", draw)
    found = []
    for rates in rng.normal(0.5, 0.1, (runs, 3)):  # noqa: B007
        found.append(Trial(plan, Schedule(), 0, None, policies=3).run())
    assert sum(one.verdict != "undecided" for one in found) <= 0.08 * runs  # 5%, and two standard errors
    assert sum(one.policies_differ for one in found) > runs / 2


def test_in_standard_deviations():
    entry = AT_THE_TRUTH["in deviations"]
    assert findings(entry, runs=1, budget=300_000)[0].estimate.mean == pytest.approx(entry["below"], rel=0.1)


def test_a_rare_ending_of_gooseberry_is_not_called_rarer():
    """All three reach 100 together in about 0.245% of matches."""
    mean = "100 * (least(score_0, score_1, score_2) >= 100)"
    found = findings({"game": "gooseberry", "unit": "match", "mean": mean, "below": 0.1}, runs=40)
    assert "supported" not in {one.verdict for one in found}


@pytest.mark.parametrize("mean", ["score_0", "prize"])
def test_enough_games_settle_a_rare_prize(mean):
    (found,) = findings({"mean": mean, "between": [500 * ODDS, 2000 * ODDS]}, runs=1, budget=30_000)
    assert (found.verdict, found.limits_presumed) == ("supported", mean == "prize")


def test_only_many_zeros_tell_anything():
    entry = {"mean": "prize", "rules": {"worth": 0}, "below": 50}
    assert [findings(entry, 1, budget)[0].verdict for budget in (5000, 20_000)] == ["undecided", "supported"]


def test_two_sides_share_the_risk():
    entry = {"mean": "prize > 0", "rules": {"worth": 0}, "where": "true", "versus": {"mean": "prize > 1"}, "below": 0.5}
    assert findings(entry, runs=1)[0].bounds.high == pytest.approx(1 - (0.05 / 4) ** (1 / 300))


def test_the_bots_share_the_risk_too():
    entry = {"game": "planted", "always": "score_0 >= 0", "across": ["random", "bold"]}
    (judgement,) = judgements(entry | {"part": [{"name": "a"}, {"name": "b"}, {"name": "c", "aside": True}]}, runs=1)
    assert [found.plan.alpha for found in judgement.findings] == [0.05 / 4] * 4 + [0.05 / 2] * 2


def test_a_total_may_yet_meet_a_deals_largest_score():
    entry = {"id": "mine", "game": "lottery", "unit": "match", "mean": "score_0", "below": 9}
    (claim,) = parse_claims([entry], Context(0, read_plugins(LOTTERY), Callables()))
    seen = {"score_0": Moments.of(np.arange(200) % 3)}
    assert claim.parts[0].terms[0].presumed_limits(seen)[1] == 1002


def test_limits_that_the_games_break_are_dropped():
    (found,) = findings({"mean": "twice", "above": 0.5}, runs=1, budget=2000)
    assert (found.verdict, found.limits_presumed) == ("supported", True)
    assert found.bounds.low < 1 < found.bounds.high


@pytest.mark.parametrize("declared", [-1, 0])
def test_a_reversed_or_empty_score_range_is_refused(declared):
    with pytest.raises(InputError, match=r"score_range|from 0 to 0"):
        findings({"hero": "random", "rules": {"declared": declared}, "expect": "edge", "margin": 1}, runs=1)


def test_a_score_outside_the_range_stops_a_claim():
    with pytest.raises(InputError, match=r"claim 'mine'.*score_range"):
        findings({"mean": "score_0", "rules": {"declared": 10}, "below": 5}, runs=1, budget=5000)
