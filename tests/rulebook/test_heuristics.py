"""The set-ups in which a heuristic once did worse than chance, and the tuner. benchmarks/heuristics.py tries more."""

import importlib
import random

import pytest
from conftest import GAMES, OH_HELL, ROOT

import simcards

ONLY_PAIRS = {"pair_bonus": 100, "fewest_bonus": 0, "odd_bonus": 0}
SECOND_PLACE = {"contract": "fun", "first": 0, "second": 100}


@pytest.mark.slow
@pytest.mark.parametrize("field", ["heuristic", "random"])
@pytest.mark.parametrize(
    ("game", "decision", "flags"),
    [
        ("bugami", "bid", {"players": 3, "deals": 500}),
        ("bugami", "bid", {"players": 3, "rules": {"jokers": 4, "shotgun": True}, "deals": 1000}),
        ("bugami", "bid", {"players": 3, "matches": 200}),
        ("collusion", "play", {"rules": ONLY_PAIRS, "matches": 4000}),
        ("nogas", "name", {"players": 3, "rules": SECOND_PLACE, "deals": 4000}),
        ("nogas", "play", {"players": 3, "rules": SECOND_PLACE, "deals": 1000}),
        ("nogas", "play", {"rules": SECOND_PLACE, "deals": 1000}),
        ("oh-hell", "bid", {"players": 3, "rules": {"size": 12, "bonus": 1}, "plugins": OH_HELL, "deals": 6000}),
    ],
)
def test_a_decision_beats_chance(game, decision, flags, field):
    baseline = f"heuristic+{decision}=random"
    assert simcards.duel(game, hero="heuristic", baseline=baseline, field=field, **flags).edge.low > 0


@pytest.mark.slow
@pytest.mark.parametrize("players", range(3, 8))
def test_misere_is_bid_only_where_it_stands_a_chance(players):
    """With three players it was bid on 78% of hands, and made on 11% of those."""
    rows = simcards.simulate("bugami", players=players, bots="heuristic", deals=10_000).rows
    bids = rows.filter(rows["bid_0"] == "misere")
    assert bids["no_trick_0"].mean() > 0.4


@pytest.fixture
def tuning(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    for name in ("plans", "search", "variants"):
        importlib.import_module(f"tuning.{name}")
    return importlib.import_module("tuning")


@pytest.mark.parametrize("game", GAMES)
def test_the_tuner_has_a_stage_for_every_weight(tuning, game):
    guess, stages = tuning.plans.PLANS[game]
    paths = tuning.search.leaves(getattr(tuning.variants, game.title()).committed)
    assert list(tuning.search.leaves(guess)) == list(paths)
    tuned = tuple(f"{part}." for stage in stages for part in stage.parts.split())
    assert [path for path in paths if not path.startswith(tuned)] == []


def test_the_tuner_finds_a_known_best_through_noise(tuning, monkeypatch):
    search, noise = tuning.search, random.Random(0)

    def payoff(game, table, turn, numbers, trial, usual):
        return noise.gauss(0, 50) - (trial[0] - 50) ** 2 - (trial[1] + 30) ** 2

    monkeypatch.setattr(search, "payoff", payoff)
    stage = search.Stage("0 1", (search.Table("random"),), steps=400, games=1)
    assert search.tuned("any", (32, -48, 7), stage, limits={}) == pytest.approx((50, -30, 7), abs=1)
