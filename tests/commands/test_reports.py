"""`compare` and `report`."""

import json
import re

import numpy as np
import pytest
from conftest import TOYS

import simcards
from simcards.experiments.report.luck import split_variance
from simcards.experiments.report.presets import DEFAULT
from simcards.experiments.report.study import Study
from simcards.experiments.report.telling import deals_to_tell
from simcards.experiments.report.variance import variance_shares
from simcards.run.schedule import Schedule
from simcards.run.setup import make_setup
from simcards.stats.estimates import Estimate, materiality


def test_compare_is_paired(cli, tmp_path):
    first, second = cli(
        "compare", "mismatch", "--vary", "rank_pair=10,20", "--deals", 3000, "--json", "--plot", tmp_path / "c.png"
    ).json["variants"]
    runs = [
        simcards.simulate("mismatch", rules={"rank_pair": value}, bots="heuristic", deals=3000) for value in (10, 20)
    ]
    assert [first["seats"], second["seats"]] == [run.to_dict()["seats"] for run in runs]
    assert (first["change"][0]["mean"], second["paired"]) == (0, True)
    for column, key in (("score_2", "change"), ("win_2", "win_change")):
        change = runs[1].rows[column] - runs[0].rows[column]
        assert second[key][2]["mean"] == pytest.approx(change.mean())
        assert second[key][2]["high"] - second[key][2]["mean"] == pytest.approx(
            1.9608 * change.std() / 3000**0.5, rel=1e-3
        )
    spreads = [np.sqrt((run.seats["sd"] ** 2).mean()) for run in runs]
    assert second["spread_change"]["mean"] == pytest.approx(spreads[1] - spreads[0])
    assert second["match_length_change"]["high"] < 0


def test_a_grid_with_other_packs_and_seats(cli):
    result = cli("compare", "bugami", "--vary", "players=4,5", "--vary", "jokers=0,2", "--deals", 500, "--json").json
    found = [
        (one["players"], one["rules"]["jokers"], one["paired"], one["change"] is None, one["win_change"] is None)
        for one in result["variants"]
    ]
    assert found == [
        (4, 0, True, False, False),
        (4, 2, False, False, False),
        (5, 0, False, True, True),
        (5, 2, False, True, True),
    ]
    chosen = next(one for one in result["variants"] if one["vary"] == result["fairest"]["variant"])
    assert result["fairest"]["win_gap"] != chosen["win_gap"]  # measured again, on fresh deals
    assert (
        result
        == cli(
            "compare",
            "bugami",
            "--vary",
            "players=4,5",
            "--vary",
            "jokers=0,2",
            "--deals",
            500,
            "--json",
            "--threads",
            5,
        ).json
    )


def test_options_of_matches(caplog):
    assert (
        simcards.compare("gooseberry", vary={"winner": ["odd-out", "middle"]}, bots="random").to_dict()["unit"]
        == "match"
    )
    assert not caplog.text
    result = simcards.compare("gooseberry", vary="winner=odd-out,middle", deals=200)
    assert "Only matches feel winner" in caplog.text
    assert result.variants["change"].to_list() == [0] * 6


def test_compare_with_the_report_measures():
    second = simcards.compare("idle", plugins=TOYS, vary={"target": [4, 12]}, matches=100, measures=True).to_dict()[
        "variants"
    ][1]
    assert second["measures"]["deals in a match_change"]["low"] > 3


def test_materiality():
    cases = [
        Estimate(3, 2, 4),
        Estimate(-3, -4, -2),
        Estimate(0.5, 0.4, 0.6),
        Estimate(1, 0.5, 1.5),
        Estimate(0, -2, 2),
    ]
    assert [materiality(case, 1) for case in cases] == [
        "material",
        "material",
        "negligible",
        "not resolved",
        "not resolved",
    ]


def test_variance_components_are_recovered():
    random, deals = np.random.default_rng(0), 20_000
    mixed = random.normal(0, 10 * 1.5**0.5, (3, 1, deals))
    bots = np.array([-1, 0, 1])[:, None, None] * (200 * 1.5) ** 0.5
    results = (
        random.normal(0, 20, deals) + bots + mixed - mixed.mean(axis=0) + random.normal(0, 300**0.5, (3, 2, deals))
    )
    for share, truth in zip(
        variance_shares(results.round().astype(np.int64)).values(), (0.4, 0.2, 0.1, 0.3), strict=True
    ):
        assert abs(share.mean - truth) < share.high - share.low < 0.03


def test_no_component_of_a_real_game_is_clearly_negative():
    """It would be if the bots' runs shared their luck, which looks like the deal's doing."""
    study = Study(make_setup("collusion"), Schedule(2), DEFAULT)
    assert all(share.high > 0 for share in split_variance(study, study.deals).shares.values())


def test_deals_to_tell():
    """Winning 6 deals in 10, it takes 11 to be ahead with a chance of 0.753."""
    assert deals_to_tell(np.array([[5] * 6 + [-5] * 4] * 1).repeat(100, axis=1)).mean == 11
    assert deals_to_tell(np.array([[1, -1] * 50])).to_dict()["mean"] is None


def figures(result):
    return {figure["key"]: figure for section in result["sections"] for figure in section["figures"]}


def test_no_skill_is_found_where_choices_cannot_matter():
    found = figures(simcards.report("idle", plugins=TOYS, deals=400, matches=100).to_dict())
    skill = [
        value
        for key, figure in found.items()
        if key.startswith(("ladder", "peek", "best-move", "decisions"))
        for value in figure["values"]
    ]
    skill += [value for value in found["variance"]["values"] if value["label"] != "the deal"]
    assert len(skill) > 20
    assert all(value["low"] <= 0 <= value["high"] for value in skill)
    assert all(value["high"] is None for value in found["deals-to-tell"]["values"])


def test_the_best_move_gains_what_was_planted():
    (gain,) = figures(simcards.report("planted", plugins=TOYS, quick=True, deals=600, matches=20).to_dict())[
        "best-move"
    ]["values"]
    assert gain["low"] < 1 < gain["high"] < 1.2


def test_the_page(cli, tmp_path):
    command = ["report", "no-queen", "--plugin", TOYS, "--quick", "--deals", 200, "--matches", 40, "--json"]
    result = cli(*command, "--out", tmp_path / "r.html").json
    page = (tmp_path / "r.html").read_text()
    assert len(result["findings"]) == 5
    assert len(result["sections"]) == 6
    assert page.count("<img") == len(figures(result))
    assert all(figure["bots"] and figure["count"] and figure["reading"] for figure in figures(result).values())
    assert "No &lt;b&gt;Queen" in page
    assert not re.search(r"<b>|<script|https?://", page)
    assert json.dumps(result) == json.dumps(cli(*command, "--threads", 3).json)


def test_nogas_goes_by_contract_and_leads_with_matches():
    found = figures(simcards.report("nogas", quick=True, deals=100, matches=20).to_dict())
    assert next(iter(found)) == "match-win"
    assert {value["series"] for value in found["ladder-deal-random"]["values"]} == {
        "kings",
        "queens",
        "hearts",
        "tricks",
        "fun",
    }


def test_the_overview(tmp_path):
    found = figures(simcards.report(all=True, quick=True, deals=60, matches=20, out=tmp_path / "all.html").to_dict())
    assert len(found["deals in a match"]["values"]) == 6
    forced = {value["label"]: value["mean"] for value in found["forced moves"]["values"]}
    assert forced["Mismatch"] == pytest.approx(1 / 13)


def test_an_unwritable_page_is_refused_first(cli, tmp_path):
    (tmp_path / "file").touch()
    assert cli("report", "hearts", "--thorough", "--out", tmp_path / "file" / "r.html").refused("cannot write")
