"""Nothing passes from one game to the next, and a deal may be as long as the stated limit."""

import numpy as np
import pytest
from conftest import ROOT

import simcards
from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import make_setup
from simcards.runner.runner import Runner

LIMITS = ROOT / "tests" / "plugins" / "limits.py"
pytestmark = pytest.mark.slow


def first(view):
    return view.legal_moves[0]


@pytest.mark.parametrize(
    ("build", "bots"), [("unoptimised", "random"), ("lanes", "random"), ("unoptimised", "mc:2"), ("unoptimised", first)]
)
def test_no_field_passes_between_single_deals_or_matches(monkeypatch, build, bots):
    monkeypatch.setenv("SIMCARDS_BUILD", build)
    deals = simcards.simulate("carry", plugins=LIMITS, bots=bots, deals=300).rows
    assert all(deals[f"score_{seat}"].equals(deals[f"tricks_{seat}"]) for seat in range(4))
    assert simcards.simulate("carry", plugins=LIMITS, bots=bots, matches=100).rows["started"].to_list() == [2] * 100


def test_no_field_passes_between_an_environments_deals():
    from simcards import envs

    batch = envs.batch("carry", 3, plugins=LIMITS, seed=0)
    step, paid = batch.reset(), []
    for _ in range(80):
        step = batch.step(step.mask.argmax(axis=1))
        paid += step.reward[step.done].sum(axis=1).tolist()
    assert paid == [2] * 30


def test_an_idle_lane_leaves_nothing_for_a_runners_next_matches(monkeypatch):
    monkeypatch.setenv("SIMCARDS_BUILD", "lanes")
    setup = make_setup("carry", unit="match", plugins=read_plugins(LIMITS))
    used, fresh = (Runner(setup, {}, keeps_log=False) for _ in range(2))
    used.play(0, 1)
    for runner in (used, fresh):
        runner.play(1, 64)
    assert np.array_equal(used.game.memory, fresh.game.memory)


@pytest.mark.parametrize(
    ("build", "bots"),
    [("unoptimised", "random"), ("lanes", "random"), ("unoptimised", "eager"), ("unoptimised", first)],
)
def test_a_deal_may_have_2000_moves_and_no_more(monkeypatch, build, bots):
    monkeypatch.setenv("SIMCARDS_BUILD", build)
    asked = {"plugins": LIMITS, "bots": bots, "deals": 40 if bots == "random" else 1}
    moves = simcards.simulate("long", **asked).rows["moves"]
    assert set(moves) == ({1999, 2000} if bots == "random" else {2000})
    with pytest.raises(simcards.InputError, match=r"limits.py:\d+: the deal never ends"):
        simcards.simulate("long", rules={"length": 2001}, **asked)
