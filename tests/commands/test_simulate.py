import json
import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from conftest import GAMES, ROOT

import simcards
from simcards.analyses.simulate.simulation import as_json as shown
from simcards.analyses.simulate.simulation import from_sums
from simcards.catalog.description import describe
from simcards.catalog.setup import make_setup
from simcards.engine.job import WHOLE_WIN
from simcards.runner.runner import Sums
from simcards.stats.estimates import proportion

ROSHAMBO = {"game": "roshambo", "plugins": ROOT / "tests" / "plugins" / "roshambo.py"}


@pytest.mark.parametrize("game", GAMES)
def test_the_summary_is_that_of_the_rows(game):
    result = simcards.simulate(game, deals=3001, bots="heuristic")
    scores = result.rows.select(pl.col(r"^score_\d$"))
    best = scores.min_horizontal() if game in ("hearts", "mismatch") else scores.max_horizontal()
    winners = pl.DataFrame([column == best for column in scores])
    for seat, score, won in zip(result.seats.iter_rows(named=True), scores, winners, strict=True):
        assert seat["mean"] == pytest.approx(score.mean())
        assert seat["stderr"] == pytest.approx(score.std() / 3001**0.5)
        shares = won / winners.sum_horizontal()
        assert (seat["win_share"], seat["win_stderr"]) == pytest.approx((shares.mean(), shares.std() / 3001**0.5))
        assert seat["low"] < seat["mean"] - 1.8 * seat["stderr"] < seat["mean"] + 1.9 * seat["stderr"] < seat["high"]
    assert result.moves == pytest.approx(result.rows["moves"].mean())


def fact(result, label):
    return result.facts.filter(label=label)["mean"][0]


def test_facts_are_those_of_the_rows():
    result = simcards.simulate("bugami", deals=5000, bots="heuristic", rules={"shotgun": True})
    misere = pl.concat(result.rows.filter(pl.col(f"bid_{seat}") == "misere")[f"score_{seat}"] for seat in range(4))
    assert fact(result, "bids that succeed") == pytest.approx((misere == 100).mean())
    assert fact(result, "misère") == pytest.approx(len(misere) / 20_000)
    geese = simcards.simulate("gooseberry", deals=500).facts.filter(section="Geese in a deal")
    assert geese["mean"].sum() == pytest.approx(10)


def test_a_small_sample_keeps_to_what_is_possible():
    result = simcards.simulate("hearts", matches=20, bots="heuristic,random,random,random")
    for seat in result.seats.iter_rows(named=True):
        wins = round(20 * seat["win_share"])
        assert (seat["win_low"], seat["win_high"]) == (proportion(wins, 20).low, proportion(wins, 20).high)
    assert "0 to 17%" in str(result)


@pytest.mark.parametrize("game", GAMES)
def test_no_interval_of_a_small_sample_is_impossible_or_empty(game):
    least, most = make_setup(game).score_range()
    for deals in (1, 2, 7, 40):
        result = simcards.simulate(game, deals=deals).to_dict()
        for seat in result["seats"]:
            assert least <= seat["low"] < seat["high"] <= most
            assert 0 <= seat["win_low"] < seat["win_high"] <= 1
        for found in result["facts"]:
            assert min(least, 0) <= found["low"] <= found["mean"], found
            assert found["high"] is None or found["low"] < found["high"], found


@pytest.mark.slow
def test_intervals_cover_a_rare_prize_and_a_fact_of_either_sign():
    rules = {"prize": 780, "declared": 781}
    runs = simcards.simulate(**ROSHAMBO, rules=rules, deals=20_000, by="floor(deal / 100)").to_dict()["groups"]
    scores, swings = ([run[key][0] for run in runs] for key in ("seats", "facts"))
    assert np.mean([score["low"] <= 16 / 3 <= score["high"] for score in scores]) >= 0.95
    assert np.mean([swing["low"] <= 0 <= swing["high"] for swing in swings]) >= 0.95


@pytest.mark.slow
def test_intervals_cover_the_rate_of_moons():
    truth = fact(simcards.simulate("hearts", deals=1_000_000, seed=999), "deals with a moon")
    runs = simcards.simulate("hearts", deals=20_000, by="floor(deal / 100)").to_dict()["groups"]
    assert np.mean([run["facts"][0]["low"] <= truth <= run["facts"][0]["high"] for run in runs]) >= 0.95


@pytest.mark.parametrize("flags", [{"game": "nogas", "deals": 9}, {"game": "hearts", "matches": 4}])
def test_summarize_prints_what_simulate_did(tmp_path, flags):
    assert str(simcards.simulate(**flags, out=tmp_path)) == str(simcards.summarize(tmp_path))
    assert str(simcards.simulate(**flags)) == str(simcards.summarize(tmp_path))


@pytest.mark.slow
def test_a_small_warm_run_imports_no_heavy_library():
    simcards.simulate("hearts", deals=3)
    code = "import sys, simcards; print(simcards.simulate('hearts', deals=3)); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert not {"scipy", "numba", "polars", "matplotlib"} & set(loaded.split())


def test_partnerships_are_shown_only_where_there_are_some():
    plain, shotgun = (simcards.simulate("bugami", deals=100, rules={"shotgun": rule}) for rule in (False, True))
    assert "Partnerships" not in str(plain)
    assert "score alone" in str(shotgun)


@pytest.mark.slow
def test_match_facts_are_those_of_the_records():
    rows = simcards.simulate("hearts", matches=30).rows
    for record, row in zip(simcards.replay("hearts", matches=30).records, rows.iter_rows(named=True), strict=True):
        totals, leaders, last = [0] * 4, [], set()
        for number, deal in enumerate(record["deals"], 1):
            totals = [total + score for total, score in zip(totals, deal["scores"], strict=True)]
            leaders.append({seat for seat in range(4) if totals[seat] == min(totals)})
            if number > 1 and totals.count(max(totals)) == 1:
                last.add(totals.index(max(totals)))
        assert row["lead_changes"] == sum(not now & before for before, now in zip(leaders, leaders[1:], strict=False))  # noqa: RUF007
        assert row["decided_at"] == next(n for n in range(1, 99) if set.intersection(*leaders[n - 1 :]))
        assert (row["comeback"], row["tied"]) == (bool(last & leaders[-1]), len(leaders[-1]) > 1)
    assert rows["comeback"].sum() > 0


def test_a_winner_who_finishes_last_has_not_come_back():
    rows = simcards.simulate("gooseberry", matches=500).rows.to_dicts()

    def won_by_finishing_last(row):
        (least, winner), (second, _), _ = sorted((row[f"score_{seat}"], row[f"win_{seat}"]) for seat in range(3))
        return least < second and winner

    assert {row["comeback"] for row in rows if won_by_finishing_last(row)} == {0}
    assert {row["comeback"] for row in rows if not won_by_finishing_last(row)} == {0, 1}


def test_sums_of_a_trillion_deals_do_not_overflow():
    deals, score, quarter = 10**12, 26_000, WHOLE_WIN // 4
    half = Sums(
        deals // 2,
        26 * deals,
        ((score * deals // 2, score**2 * deals // 2, quarter * deals // 2, quarter**2 * deals // 2),) * 4,
        ((0,) * 5,) * 8,
    )
    seat = shown(from_sums(describe(make_setup("mismatch"), range(deals)), half + half))["seats"][0]
    assert (seat["mean"], seat["stderr"], seat["win_share"]) == (score, 0, 0.25)


def test_json_has_the_promised_keys(cli):
    result = cli("simulate", "bugami", "--deals", "1", "--json").json
    assert {
        "schema": 1,
        "game": "bugami",
        "players": 4,
        "unit": "deal",
        "count": 1,
        "seed": 0,
    }.items() <= result.items()
    assert result["rules"] == {"jokers": 0, "shotgun": False, "target": 250}
    assert {"seat", "bot", "mean", "stderr", "win_share", "win_stderr"} <= set(result["seats"][0])
    assert result["seats"][0]["stderr"] is None
    assert result["moves"] == 56


def test_a_whole_fixed_deal():
    hands = {seat: [rank + suit for rank in "23456789TJQKA"] for seat, suit in enumerate("CDHS")}
    assert simcards.simulate("hearts", hands=hands, deals=100).seats["mean"].to_list() == [0, 26, 26, 26]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "start"), [("plot.png", b"\x89PNG"), ("deep/plot.SVG", b"<?xml")])
def test_plots(tmp_path, name, start):
    for deals in (1, 500):
        simcards.simulate("nogas", deals=deals, plot=tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    assert [path.name for path in (tmp_path / name).parent.iterdir()] == [name.split("/")[-1]]


def as_json(seed):
    return simcards.simulate("hearts", deals=2000, seed=seed).to_json()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["threads", "fork", "spawn"])
def test_in_threads_and_processes(method):
    expected = list(map(as_json, range(4)))
    with ThreadPoolExecutor(4) if method == "threads" else multiprocessing.get_context(method).Pool(2) as pool:
        assert list(pool.map(as_json, range(4))) == expected
    assert json.loads(expected[0]) != json.loads(expected[1])


def test_unknown_keyword():
    with pytest.raises(TypeError, match="deal"):
        simcards.simulate("hearts", deal=5)


def test_what_the_rules_fix_is_only_in_the_json():
    hearts = simcards.simulate("hearts", deals=1000)
    assert "taken with a trick" not in str(hearts)
    assert "taken with a trick" in [fact["label"] for fact in hearts.to_dict()["facts"]]
    assert "Contracts" not in str(simcards.simulate("nogas", rules={"contract": "fun"}, deals=1000))
    assert "Pacts" in str(simcards.simulate("collusion", deals=1000))  # none were made, but that is the bots' doing
