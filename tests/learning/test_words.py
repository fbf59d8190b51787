"""What a policy knows of bids and bets, and what allies do. Every training here is far shorter than the default."""

import sys
from dataclasses import replace

import pytest
from conftest import ROOT

import simcards
from simcards.catalog.plugins import read_plugins
from simcards.catalog.referee import Deal, Move
from simcards.catalog.setup import make_setup
from simcards.learning.policy.trained import packed
from simcards.learning.resources import training_setup
from simcards.learning.trainer import untrained_policy
from simcards.stepping.bot_query import BotQuery

pytestmark = pytest.mark.slow

TALKERS = ROOT / "tests" / "plugins" / "talkers.py"
PARROT, GIFTS = ({"game": game, "plugin": TALKERS} for game in ("parrot", "gifts"))


@pytest.fixture
def leduc():
    return training_setup(make_setup("leduc", plugins=read_plugins(ROOT / "examples" / "leduc.py")))


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    monkeypatch.setenv("SIMCARDS_TRAINING_DEALS", "60000")


@pytest.mark.parametrize("word", "abc")
def test_a_policy_remembers_old_words_and_its_own_sealed_one(word):
    rows = simcards.simulate(**PARROT, bots=f"learned+seal:{word}", deals=300).rows
    assert min(rows[f"named_{what}_{seat}"].mean() for what in ("die", "seal") for seat in (0, 1)) > 0.97


def test_a_policy_cannot_see_the_sealed_word_of_another():
    def moves_of_seat_0(word):
        moves = simcards.replay(**PARROT, bots=["learned", f"random+seal:{word}"], deals=50).moves
        return moves.filter(moves["seat"] == 0)["move"].to_list()

    assert moves_of_seat_0("a") == moves_of_seat_0("b")


def test_allies_give_to_each_other_and_others_keep():
    def scores(bots):
        return simcards.simulate(**GIFTS, bots=bots, deals=200).seats["mean"].to_list()

    assert scores("learned") == [2, 2, 2]
    assert scores("allied,learned,allied") == [5, 2, 5]
    assert scores("allied,allied,learned") == [5, 5, 2]


@pytest.mark.parametrize(("game", "bots"), [("hearts", "allied"), ("spades", "allied,allied,random,random")])
def test_allies_need_somebody_to_gang_up_on(cli, game, bots):
    assert cli("simulate", game, "--bots", bots).refused("nobody to gang up on")


def test_random_leduc_is_as_exploitable_as_is_known(leduc, monkeypatch):
    """OpenSpiel gives a NashConv of 4.747222 for it, which checks both the example and the benchmark's measure."""
    monkeypatch.setattr(sys, "path", [*sys.path, str(ROOT / "benchmarks")])
    from exploitability import exploitability

    policy = untrained_policy(leduc)
    uniform = replace(policy, packed_weights=packed(0 * policy.embeddings), mixes=True)
    assert exploitability(leduc, uniform) == pytest.approx(4.747222 / 2)


def test_a_policy_bets_alike_whoever_deals(leduc):
    query = BotQuery(leduc.with_bots("learned"), policies={"learned": untrained_policy(leduc)})
    jack, king = leduc.pack.read("JH"), leduc.pack.read("KS")

    def logits(dealer, hands):
        referee = query.referee()
        referee.start(Deal(dealer, hands, leduc.pack.all - jack - king))
        referee.force(Move(dealer, "action", 4))
        return query.logits(referee)

    assert logits(0, [jack, king]) == logits(1, [king, jack]) != logits(0, [king, jack])
