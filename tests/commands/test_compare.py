"""`compare`."""

from pathlib import Path

import numpy as np
import pytest
from conftest import TOYS

import simcards
from simcards.experiments import unasked
from simcards.present import text
from simcards.stats.estimates import Estimate

ODDITIES = Path(TOYS).with_name("oddities.py")
NO_CHANGE = {"mean": 0, "low": 0, "high": 0}


def lottery(game="lottery", **arguments):
    return simcards.compare(game, plugins=ODDITIES, **{"bots": "random", **arguments})


def inside(estimate, least, most):
    return least <= estimate["low"] <= estimate["mean"] <= estimate["high"] <= most


def test_compare_is_paired(cli, tmp_path):
    command = ["compare", "mismatch", "--vary", "rank_pair=10,20", "--deals", 3000, "--json"]
    first, second = cli(*command, "--plot", tmp_path / "c.png").json["variants"]
    runs = [simcards.simulate("mismatch", rules={"rank_pair": cost}, bots="heuristic", deals=3000) for cost in (10, 20)]
    assert [first["seats"], second["seats"]] == [run.to_dict()["seats"] for run in runs]
    assert second["paired"]
    assert all(change == NO_CHANGE | {"verdict": "negligible"} for change in first["change"] + first["win_change"])
    for column, key in (("score_2", "change"), ("win_2", "win_change")):
        assert second[key][2]["mean"] == pytest.approx((runs[1].rows[column] - runs[0].rows[column]).mean())
    changes, found = runs[1].rows["win_2"] - runs[0].rows["win_2"], second["win_change"][2]
    assert found["high"] - found["low"] == pytest.approx(2 * 1.96 * changes.std() / 3000**0.5, rel=0.05)
    spreads = [np.sqrt((run.seats["sd"] ** 2).mean()) for run in runs]
    assert second["spread_change"]["mean"] == pytest.approx(spreads[1] - spreads[0])
    assert second["gap"]["mean"] == pytest.approx(runs[1].seats["mean"].max() - runs[1].seats["mean"].min())
    assert second["match_length_change"]["mean"] == pytest.approx(
        second["match_length"]["mean"] - first["match_length"]["mean"]
    )


def test_a_grid_with_other_packs_and_seats(cli):
    command = ["compare", "bugami", "--vary", "players=4,5", "--vary", "jokers=0,2", "--deals", 500, "--json"]
    result = cli(*command).json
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
    chosen = min(result["variants"], key=lambda variant: variant["win_gap"]["mean"])
    assert result["fairest"]["variant"] == chosen["vary"]
    assert result["fairest"]["win_gap"] != chosen["win_gap"]  # measured again, on fresh deals
    assert not result["fairest"]["confirmed"]
    assert result == cli(*command, "--threads", 5).json


def test_options_of_matches(caplog):
    vary = {"winner": ["odd-out", "middle"]}
    assert simcards.compare("gooseberry", vary=vary, bots="random").to_dict()["unit"] == "match"
    assert not caplog.text
    result = simcards.compare("gooseberry", vary=vary, deals=200)
    assert "Only matches feel winner" in caplog.text
    assert result.variants["change"].to_list() == [0] * 6
    second = result.to_dict()["variants"][1]
    assert second["spread_change"] == second["gap_change"] == second["win_gap_change"] == NO_CHANGE


def test_match_length_feels_an_option_that_single_deals_refuse():
    result = lottery("series", vary="length=2,5", deals=100).to_dict()
    assert [variant["match_length"]["mean"] for variant in result["variants"]] == [2, 5]
    assert any(finding.startswith("The length of a match runs from 2") for finding in result["findings"])


def test_compare_with_the_report_measures():
    result = simcards.compare("idle", plugins=TOYS, vary={"target": [4, 12]}, matches=100, measures=True)
    first, second = (variant["measures"] for variant in result.to_dict()["variants"])
    assert second["deals in a match_change"]["low"] > 3
    assert first["deals in a match_change"] == NO_CHANGE
    assert "forced moves" in str(result)


def test_the_largest_material_change_is_named():
    """Each seat holds the ace in 3 deals of 52, so a fine of 1000 costs it about 58 points."""
    result = lottery(vary="fine=0,100,1000", rules={"held": 3}, deals=20_000).to_dict()
    changes = result["variants"][2]["change"]
    assert all(change["low"] < -3000 / 52 < change["high"] and change["verdict"] == "material" for change in changes)
    seat = min((0, 1), key=lambda seat: changes[seat]["mean"])
    assert result["findings"][0].startswith(f"fine=1000 changes the score of seat {seat} by -")


def test_a_rule_that_never_came_up_is_not_called_idle():
    second = lottery(vary="fine=100,200", deals=2).to_dict()["variants"][1]
    assert [seat["mean"] for seat in second["seats"]] == [0, 0]
    for change in second["change"]:
        assert change["low"] < -100 / 52 < change["high"]
        assert change["verdict"] == "not resolved"
    deviation = 100 * 51**0.5 / 52
    assert second["spread"]["high"] > 2 * deviation
    assert second["spread_change"]["high"] > deviation


@pytest.mark.parametrize("unit", ["deals", "matches"])
@pytest.mark.parametrize("count", [1, 2, 20])
def test_small_samples_stay_inside_what_is_possible(unit, count):
    result = simcards.compare("idle", plugins=TOYS, vary="target=4,12", bots="random", **{unit: count})
    for variant in result.to_dict()["variants"]:
        assert inside(variant["win_gap"], 0, 1)
        assert variant["win_gap"]["low"] < variant["win_gap"]["high"]
        assert all(inside(change, -1, 1) for change in [variant["win_gap_change"], *variant["win_change"]])
        assert variant["match_length"]["low"] >= 1
        if unit == "deals":
            assert inside(variant["gap"], 0, 3)
    assert "nan" not in str(result)


def test_the_text_gives_the_intervals_of_the_json():
    result = simcards.compare("mismatch", vary="rank_pair=10,20", deals=100)
    for seat in result.to_dict()["variants"][1]["seats"]:
        assert text.quoted(Estimate(seat["mean"], seat["low"], seat["high"])) in str(result)


def test_constant_scores(tmp_path):
    result = lottery(vary="held=1,2", rules={"fine": 0}, deals=50, plot=tmp_path / "c.svg")
    second = result.to_dict()["variants"][1]
    assert second["spread"] == second["spread_change"] == second["gap"] == NO_CHANGE
    assert "Changes in the seats' scores are negligible." in str(result)


def test_a_game_without_matches():
    result = lottery(vary="fine=0,100", deals=50)
    assert "match_length" not in result.to_dict()["variants"][0]
    assert str(result).splitlines()[-1] == result.to_dict()["notes"][0]
    assert result.to_dict()["notes"][0].startswith("Matches are left out")


def test_an_endless_match_that_the_probe_missed(monkeypatch):
    expected = lottery(vary="fine=0,100", deals=50).to_dict()
    monkeypatch.setattr(unasked, "has_matches", lambda setup: True)
    assert lottery(vary="fine=0,100", deals=50).to_dict() == expected
    with pytest.raises(simcards.InputError, match="never ends"):
        lottery("series", vary="length=0,3", deals=50)
    with pytest.raises(simcards.InputError, match="never ends"):
        lottery(vary="fine=0,100", matches=2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--vary", "target=50"], "2 to 64 variants"),
        (["--vary", "target=50,50"], "twice"),
        (["--vary", "target=50,60", "--rule", "Target=70"], "both fixed and varied"),
    ],
)
def test_a_bad_grid_is_refused(cli, arguments, cause):
    assert cli("compare", "hearts", *arguments).refused(cause)
