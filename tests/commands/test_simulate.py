import json
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from conftest import GAMES

import simcards
from simcards.experiments.simulation import from_sums
from simcards.present.simulation import as_json as shown
from simcards.run.description import describe
from simcards.run.play import Sums
from simcards.run.setup import make_setup


@pytest.mark.parametrize("game", GAMES)
def test_the_summary_is_that_of_the_rows(game):
    result = simcards.simulate(game, deals=3001, bots="heuristic")
    scores = result.rows.select(pl.col(r"^score_\d$"))
    best = scores.min_horizontal() if game in ("hearts", "mismatch") else scores.max_horizontal()
    winners = pl.DataFrame([column == best for column in scores])
    for seat, score, won in zip(result.seats.iter_rows(named=True), scores, winners, strict=True):
        assert seat["mean"] == pytest.approx(score.mean())
        assert seat["stderr"] == pytest.approx(score.std() / 3001**0.5)
        assert seat["win_share"] == pytest.approx((won / winners.sum_horizontal()).mean())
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


def test_match_facts_are_those_of_the_records():
    rows = simcards.simulate("hearts", matches=100).rows
    for record, row in zip(simcards.replay("hearts", matches=100).records, rows.iter_rows(named=True), strict=True):
        totals, leaders, last = [0] * 4, [], set()
        for number, deal in enumerate(record["deals"], 1):
            totals = [total + score for total, score in zip(totals, deal["scores"], strict=True)]
            leaders.append({seat for seat in range(4) if totals[seat] == min(totals)})
            if number > 1 and totals.count(max(totals)) == 1:
                last.add(totals.index(max(totals)))
        assert row["lead_changes"] == sum(not now & before for before, now in zip(leaders, leaders[1:], strict=False))  # noqa: RUF007
        assert row["decided_at"] == next(n for n in range(1, 99) if set.intersection(*leaders[n - 1 :]))
        assert (row["comeback"], row["tied"]) == (bool(last & leaders[-1]), len(leaders[-1]) > 1)


def test_sums_of_a_trillion_deals_do_not_overflow():
    deals, score = 10**12, 26_000
    half = Sums(
        deals // 2,
        26 * deals,
        ((score * deals // 2, score**2 * deals // 2, 105 * deals // 2, 105**2 * deals // 2),) * 4,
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


@pytest.mark.parametrize(("name", "start"), [("plot.png", b"\x89PNG"), ("deep/plot.SVG", b"<?xml")])
def test_plots(tmp_path, name, start):
    for deals in (1, 500):
        simcards.simulate("nogas", deals=deals, plot=tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    assert [path.name for path in (tmp_path / name).parent.iterdir()] == [name.split("/")[-1]]


def as_json(seed):
    return simcards.simulate("hearts", deals=20_000, seed=seed).to_json()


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
