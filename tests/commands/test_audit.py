"""`audit`. The trainings here are far shorter than the default."""

import statistics

import kuhn_exact
import pytest
from conftest import ROOT

import simcards
from simcards.analyses.audit.challenge import SEARCHES, Auditor
from simcards.analyses.balance import WIN
from simcards.analyses.compare.playing import Plan, Sampler
from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import make_setup
from simcards.learning import library
from simcards.runner.secrets import SecretError
from simcards.scheduler.schedule import Schedule

pytestmark = pytest.mark.slow

KUHN = {"game": "kuhn", "plugin": ROOT / "examples" / "kuhn.py"}
TALKERS = ROOT / "tests" / "plugins" / "talkers.py"


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    monkeypatch.setenv("SIMCARDS_TRAINING_DEALS", "60000")


def test_it_finds_the_best_response_and_the_neglected_option(cli, tmp_path):
    flags = "--bots", "random+action:bet", "--deals", 2000, "--plot", tmp_path / "audit.png"
    found = cli("audit", "kuhn", "--plugin", KUHN["plugin"], *flags, "--json").json
    exact = kuhn_exact.exploitability(dict.fromkeys(kuhn_exact.chances_in([]), 1))
    assert found["gap"]["low"] < 2 * exact < found["gap"]["high"]  # of two players, the lead is twice the score
    assert not found["passed"]
    assert "cannot be trusted" in found["verdict"]
    with_option = next(one for one in found["challengers"] if one["bot"].startswith("random+action:bet+action:pass@"))
    assert with_option["gain"]["low"] > exact
    assert {"learned:response", "learned", "expert:64", "mc:64"} < {one["bot"] for one in found["challengers"]}
    passing, betting = found["options"]
    assert (passing["move"], passing["share"], betting["share"], betting["better"]["mean"]) == ("action:pass", 0, 1, 0)
    assert passing["better"]["low"] > 0.25  # a jack should always pass
    assert (tmp_path / "audit.png").stat().st_size > 10_000


def test_it_passes_the_best_play_and_does_without_searches_where_they_are_refused(monkeypatch):
    def challenge(auditor, bot, *arguments, **keywords):
        if bot in SEARCHES:
            raise SecretError("refused")
        return usual(auditor, bot, *arguments, **keywords)

    usual = Auditor._challenge
    monkeypatch.setattr(Auditor, "_challenge", challenge)
    result = simcards.audit("parrot", plugin=TALKERS, deals=4000)
    assert result.passed
    assert "learned can be trusted" in str(result)
    assert "No search was tried" in str(result)
    assert result.challengers["bot"].to_list() == ["learned:response"]


def test_too_few_games_pass_nothing():
    result = simcards.audit("parrot", plugin=TALKERS, deals=3)
    assert not result.passed
    assert "more --deals may settle" in " ".join(str(result).split())


def test_a_verdict_stands_only_if_it_holds_with_the_challenger(monkeypatch):
    """A policy that is hardly trained bets a king half the time, and a search always does."""
    monkeypatch.setenv("SIMCARDS_TRAINING_DEALS", "1")
    about = {"game": "kuhn", "bots": "learned", "mean": "bet_0", "where": "held(0, 'KS') = 1", "range": [0, 1]}
    result = simcards.claims(about | {"below": 0.9}, about | {"above": 0.1}, plugin=KUHN["plugin"], deals=3000)
    of_the_bot, of_the_game = result.to_dict()
    assert (of_the_bot["verdict"], of_the_game["verdict"]) == ("undecided", "supported")
    assert [one["retries"][0]["holds"] for one in (of_the_bot, of_the_game)] == [False, True]
    assert of_the_game["retries"][0]["first_figure"] == of_the_game["figure"]
    (audit,) = of_the_bot["audits"]
    assert (audit["passed"], audit["unit"], of_the_bot["policies"]) == (False, "deal", 3)
    assert f"refuted with {audit['challenger']} (which beats learned)" in of_the_bot["sentence"]
    assert f"again with {audit['challenger']}" in str(result)


def test_a_comparison_says_which_findings_hold_and_plays_no_matches_unasked(monkeypatch):
    monkeypatch.setenv("SIMCARDS_TRAINING_DEALS", "1")
    means = ["bet_0", "actions"]
    found = simcards.compare(**KUHN, vary="bots=learned,random+action:pass", mean=means, deals=3000).to_dict()
    assert [one["holds"] for one in found["retry"]["findings"][:2]] == [True, False]
    assert f"does not hold with {found['retry']['bot']}" in found["findings"][1]
    assert "match_length" not in found["variants"][0]


def test_each_policy_plays_its_share_and_widens_the_interval(monkeypatch):
    monkeypatch.setenv("SIMCARDS_TRAINING_DEALS", "2000")
    plans = [Plan({}, make_setup("kuhn", bots="learned", plugins=read_plugins(KUHN["plugin"])))]
    (played,) = Sampler(Schedule(), policies=3).play(plans, range(90_000))
    default, *others = played.by_policy
    assert default.seat(WIN, 0).mean == simcards.simulate(**KUHN, bots="learned", deals=30_000).seats["win_share"][0]
    assert [one.setup.training_seed for one in others] == [1, 2]
    assert len({library.policies_for(one.setup)["learned"].digest for one in (default, *others)}) == 3
    shares = [one.seat(WIN, 0).mean for one in (default, *others)]
    assert played.seat(WIN, 0).margin == pytest.approx(4.303 * statistics.stdev(shares) / 3**0.5, rel=1e-3)


def test_a_bot_takes_advice_on_one_move_alone():
    def first_moves(bot):
        moves = simcards.replay(**KUHN, bots=bot, deals=200).records
        return [record["moves"][0][1] == "action:pass" for record in moves]

    own, adviser, advised = map(first_moves, ["random", "learned", "random+pass@learned"])
    assert advised == [one or other for one, other in zip(own, adviser, strict=True)] != own


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["audit", "hearts", "--bots", "random,heuristic,random,random"], "one bot at a time"),
        (["simulate", "spades", "--bots", "random+bid:0@mc:10"], "takes `learned`"),
    ],
)
def test_bad_requests(cli, arguments, cause):
    assert cli(*arguments).refused(cause)
