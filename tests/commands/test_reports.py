"""`report`."""

import json
import re
from pathlib import Path

import pytest
from conftest import TOYS

import simcards
from simcards.commands import report as report_command
from simcards.experiments import unasked
from simcards.support.errors import RunError

ODDITIES = Path(TOYS).with_name("oddities.py")


def smallest(game, **arguments):
    return simcards.report(game, **{"plugins": ODDITIES, "quick": True, "deals": 20, "matches": 20, **arguments})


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
    found = figures(simcards.report(all=True, quick=True, deals=20, matches=20, out=tmp_path / "all.html").to_dict())
    assert len(found["deals in a match"]["values"]) == len(simcards.games().table)
    forced = {value["label"]: value["mean"] for value in found["forced moves"]["values"]}
    assert forced["Mismatch"] == pytest.approx(1 / 13)


def test_an_unwritable_page_is_refused_first(cli, tmp_path):
    (tmp_path / "file").touch()
    assert cli("report", "hearts", "--thorough", "--out", tmp_path / "file" / "r.html").refused("cannot write")


def test_a_planted_skill_is_found_and_named():
    """A search always calls bold with a red card, which gains 1 over a random call."""
    result = simcards.report("planted", plugins=TOYS, quick=True, deals=600, matches=20)
    found = figures(result.to_dict())
    _, *rungs = found["ladder-deal-random"]["values"]
    assert all(rung["low"] < 1 < rung["high"] and rung["verdict"] == "material" for rung in rungs)
    assert result.findings[1].startswith("Does skill pay? Skill pays against random players: mc:")
    assert result.findings[3].startswith("Do choices matter? Making every “call” decision at random costs ")
    assert [value["mean"] for value in found["legal-moves"]["values"]] == [2, 2]
    assert [value["mean"] for value in found["forced-moves"]["values"]] == [0, 0]


def test_matches_are_measured_as_simulate_plays_them():
    found = figures(smallest("idle", plugins=TOYS, matches=100).to_dict())
    rows = simcards.simulate("idle", plugins=TOYS, bots="mc:8", matches=100).rows
    settled, comebacks, shared = (value["mean"] for value in found["suspense"]["values"])
    assert settled == pytest.approx(rows["decided_at"].sum() / rows["deals"].sum())
    assert (comebacks, shared) == pytest.approx((rows["comeback"].mean(), rows["tied"].mean()))
    for value in found["match-deals"]["values"]:
        assert value["mean"] == pytest.approx((rows["deals"] == int(value["label"])).mean())


def test_a_small_report_stays_inside_what_is_possible():
    found = figures(smallest("hearts", plugins=None).to_dict())
    limits = {"deal-score": (0, 26), "legal-moves": (1, 13), "ladder-match-random": (-0.25, 0.75)}
    limits |= dict.fromkeys(["deal-win", "match-win", "variance", "forced-moves", "match-deals", "suspense"], (0, 1))
    for key, (least, most) in limits.items():
        for value in found[key]["values"]:
            assert least <= value["low"] <= value["mean"] <= value["high"] <= most, key
            assert value["low"] < value["high"] or value["label"] == "random", key
    assert found["deals-to-tell"]["values"][0]["high"] is None  # five deals cannot tell


def test_a_game_with_constant_scores_and_no_choice(tmp_path):
    result = smallest("series", rules={"fine": 0}, out=tmp_path / "r.html")
    titles = {key: figure["title"] for key, figure in figures(result.to_dict()).items()}
    assert "no variance" in titles["variance"]
    assert titles["best-move"].startswith("No deal offered a choice")
    assert titles["match-deals"] == "Every match that was played lasted 3 deals"
    assert not re.search(r"\bnan\b|\binf\b|\?| - ", " ".join(titles.values()))
    assert result.to_dict()["notes"] == []


def test_a_game_without_matches(monkeypatch):
    result = smallest("lottery")
    (note,) = result.to_dict()["notes"]
    assert note.startswith("Matches are left out")
    assert note in str(result).splitlines()
    assert note in result.to_html()
    assert not [key for key in figures(result.to_dict()) if "match" in key]
    monkeypatch.setattr(unasked, "has_matches", lambda setup: True)  # as when the probe misses
    assert smallest("lottery").to_dict() == result.to_dict()


def test_the_overview_with_odd_games():
    result = smallest(None, all=True).to_dict()
    assert result["notes"] == [
        "Matches of lottery are left out, because nothing in the rules makes sure that a match ends."
    ]
    found = figures(result)
    assert {"lottery", "series"} <= {value["label"] for value in found["forced moves"]["values"]}
    assert "lottery" not in [value["label"] for value in found["deals in a match"]["values"]]
    others = "Bugami, Collusion, Gooseberry Fool, Hearts, Mismatch and Nogas"
    assert found["forced moves"]["bots"] == f"mc:8 (heuristic in {others}) in every seat"
    assert all(value["mean"] is not None for figure in found.values() for value in figure["values"])


def test_a_report_outlives_a_failure_to_save_it(monkeypatch, tmp_path):
    def fail(path, data):
        raise RunError("the disk is full")

    monkeypatch.setattr(report_command, "save", fail)
    with pytest.raises(RunError) as caught:
        smallest("series", out=tmp_path / "r.html")
    assert caught.value.result.to_dict() == smallest("series").to_dict()
