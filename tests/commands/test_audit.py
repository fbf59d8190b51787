"""`audit`. The trainings here are far shorter than the default."""

import kuhn_exact
import pytest
from conftest import ROOT

import simcards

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


def test_it_passes_the_best_play_and_does_without_searches_where_they_are_refused():
    result = simcards.audit("parrot", plugin=TALKERS, deals=4000)
    assert result.passed
    assert "learned can be trusted" in str(result)
    assert "No search was tried" in str(result)
    assert result.challengers["bot"].to_list() == ["learned:response"]


def test_too_few_games_pass_nothing():
    result = simcards.audit("parrot", plugin=TALKERS, deals=3)
    assert not result.passed
    assert "more --deals may settle" in " ".join(str(result).split())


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
