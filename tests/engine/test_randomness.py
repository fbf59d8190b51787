"""Fair cards and fair random moves; frozen seeds; and the same bytes however a run is made."""

import hashlib
import json
from collections import Counter

import numpy as np
import polars as pl
import pytest
import reference
from conftest import GAMES, ROOT, shell, sweep
from scipy.stats import chi2, chisquare

import simcards
from simcards.catalog.setup import make_setup
from simcards.scheduler.play import play


def test_philox_known_answer():
    assert reference.philox(0, 0, 0, 0) == (0xE169C58D_6627E8D5, 0x9B00DBD8_BC57AC4C)


def test_the_first_hand():
    hand = simcards.replay("collusion").records[0]["hands"][0]
    assert " ".join(hand) == "4C 5C 9C 2D 4D 8D 5H 9H QH AH 8S 9S TS"


def golden_digest(game, unit):
    kept = ("dealer", "hands", "undealt", "moves", "scores")
    records = simcards.replay(game, seed=7, **{unit: 20}).records
    deals = [{key: deal[key] for key in kept} for record in records for deal in record.get("deals", [record])]
    return hashlib.sha256(json.dumps(deals).encode()).hexdigest()[:16]


@pytest.mark.parametrize("unit", ["deals", "matches"])
@pytest.mark.parametrize("game", GAMES)
def test_golden_seeds(game, unit):
    """A released seed keeps its cards and its random play. Never update these."""
    assert golden_digest(game, unit) == json.loads((ROOT / "tests/data/golden.json").read_text())[f"{game} {unit}"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("players", "rules", "hands"), [(4, {}, {}), (7, {"jokers": 2}, {}), (3, {"jokers": 1}, {1: "AS 2C"})]
)
def test_every_card_is_as_likely_in_every_place(players, rules, hands):
    setup, deals = make_setup("bugami", players=players, rules=rules, hands=hands), 60_000
    game, held = setup.new_game(), play(setup, range(deals), log=80).logs[:, 1 : 1 + players]
    fixed = sum(dict(setup.hands).values())
    free = setup.pack.in_order(game.cards & ~fixed)
    piles = [*held.T, game.cards & ~held.sum(axis=1)]
    piles = [pile & ~fixed for pile in piles if pile[0]]
    seen = np.array([[np.count_nonzero(pile & card) for pile in piles] for card in free])
    expected = seen.sum(axis=0) / len(free)
    statistic = ((seen - expected) ** 2 / expected).sum() * (len(free) - 1) / len(free)
    assert 0.001 < chi2.sf(statistic, (len(free) - 1) * (len(piles) - 1)) < 0.999
    room = game.cards_each
    together = np.mean(
        [piles[0] & (one | other) == one | other for one, other in zip(free[::2], free[1::2], strict=False)]
    )
    assert together == pytest.approx(room * (room - 1) / len(free) / (len(free) - 1), rel=0.02)


@pytest.mark.slow
def test_random_moves_are_even():
    records = simcards.replay("nogas", deals=1500).records
    assert chisquare(list(Counter(record["moves"][0][1] for record in records).values())).pvalue > 0.001
    leads = Counter(r["hands"][0].index(r["moves"][1][1]) for r in records if r["moves"][0][1] != "contract:fun")
    assert len(leads) == 8
    assert chisquare(list(leads.values())).pvalue > 0.001
    bids = simcards.simulate("bugami", deals=200_000).rows.group_by("bid_0", "bid_1").len()["len"]
    assert len(bids) == 25
    assert chisquare(bids).pvalue > 0.001


def test_cards_depend_on_neither_bots_nor_scoring():
    def hands(**asked):
        return [deal["hands"] for deal in simcards.replay("nogas", matches=1, start=3, **asked).records[0]["deals"]]

    assert hands() == hands(bots="heuristic", rules={"king": 7, "ace": "off"}) != hands(seed=1)


def test_seeds_share_no_deals():
    hands = [play(make_setup("hearts", seed=seed), range(5000), log=80).logs[:, 1] for seed in (0, 1, 2**32)]
    assert len(np.unique(hands)) == 15_000


# Between them, these have an opening, a move after a round, and a detour.
ALSO_SCALAR = sweep(["hearts", "gooseberry", "nogas"], ["bugami", "collusion", "mismatch"])


@pytest.mark.slow
@pytest.mark.parametrize("bots", ["random", "heuristic"])
@pytest.mark.parametrize(("unit", "count"), [("deals", 1), ("deals", 4099), ("matches", 131)])
@pytest.mark.parametrize("game", GAMES)
def test_same_results_on_any_path_and_threads(game, unit, count, bots, monkeypatch):
    found = []
    for path, threads in (("unoptimised", 1), ("scalar", 3), ("lanes", 7)):
        if path == "scalar" and game not in ALSO_SCALAR:
            continue
        monkeypatch.setenv("SIMCARDS_BUILD", path)
        result = simcards.simulate(game, bots=bots, threads=threads, start=5, **{unit: count})
        found.append((result.to_json(), str(result), result.rows.rows()))
    assert all(one == found[0] for one in found[1:])


@pytest.mark.slow
@pytest.mark.parametrize("bot", ["mc:37", "ismcts:50", "expert:300", "peek:5"])
def test_searches_agree_on_both_paths(bot, monkeypatch):
    found = []
    for path, threads in (("lanes", 1), ("scalar", 2)):
        monkeypatch.setenv("SIMCARDS_BUILD", path)
        games = sweep(["nogas"], ["bugami"])
        found.append([simcards.replay(game, bots=bot, deals=6, threads=threads).records for game in games])
    assert found[0] == found[1]


def test_a_later_start_continues_the_run():
    parts = [simcards.simulate("nogas", start=start, deals=count).rows for start, count in ((0, 77), (77, 123))]
    assert pl.concat(parts).equals(simcards.simulate("nogas", deals=200).rows)


@pytest.mark.slow
@pytest.mark.parametrize(
    "cpu",
    [
        {"NUMBA_CPU_NAME": "generic"},
        {"NUMBA_CPU_NAME": "generic", "SIMCARDS_PATH": "lanes"},
        {"NUMBA_ENABLE_AVX": "0"},
    ],
)
def test_same_results_without_pdep_or_avx(cpu, cli):
    command = ["simulate", "hearts", "--deals", 1001, "--bots", "random,heuristic,random,random", "--json"]
    assert shell(*command, env=cpu).json == cli(*command).json
