"""Tests that hold comparisons against `simulate`, and against toy games whose answers are known."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from conftest import OH_HELL, TOYS

import simcards
from simcards.analyses import matches
from simcards.analyses.compare import comparison
from simcards.analyses.report.study import Counts, Preset
from simcards.present import text
from simcards.present.charts import HeatMap
from simcards.stats.estimates import Estimate

ODDITIES = Path(TOYS).with_name("oddities.py")
TINY = "score_0 / pow(10, 200)"
NO_CHANGE = {"mean": 0, "low": 0, "high": 0}


def lottery(game="lottery", **arguments):
    return simcards.compare(game, plugins=ODDITIES, **{"bots": "random", **arguments})


def oh_hell(**arguments):
    return simcards.compare("oh-hell", plugins=OH_HELL, bots="random", **arguments)


def inside(estimate, least, most):
    return least <= estimate["low"] <= estimate["mean"] <= estimate["high"] <= most


@pytest.mark.slow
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
    scores = runs[1].rows.select("^score_.*$").to_numpy()
    even, odd = scores[::2].mean(axis=0), scores[1::2].mean(axis=0)
    gaps = [measured[picked.argmax()] - measured[picked.argmin()] for picked, measured in ((even, odd), (odd, even))]
    assert second["gap"]["mean"] == pytest.approx(np.mean(gaps))
    assert second["match_length_change"]["mean"] == pytest.approx(
        second["match_length"]["mean"] - first["match_length"]["mean"]
    )


@pytest.mark.slow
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


@pytest.mark.slow
def test_compare_with_the_report_measures(monkeypatch, briefly_audited):
    monkeypatch.setattr(comparison, "DEFAULT", Preset("small", Counts(200, 200, 8), Counts(200, 200, 8), ()))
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
    seat = min(range(2), key=lambda seat: changes[seat]["mean"])
    assert re.fullmatch(
        rf"The largest .* score is -\d\d\.\d .* points, for seat {seat} with fine=1000\.", result["findings"][0]
    )


def test_a_sweep_marks_each_material_change():
    result = lottery(vary="fine=0,1,1000", rules={"held": 3}, deals=20_000)
    variants = result.to_dict()["variants"]
    for seat in range(2):
        row = next(line for line in str(result).splitlines() if line.startswith(f"seat {seat} win share"))
        marked = [cell.startswith("*") for cell in row.split()[4:7]]
        assert marked == [variant["win_change"][seat]["verdict"] == "material" for variant in variants]
    assert str(result).count(" *-") == 4  # the scores of both seats, with either fine


def test_a_variant_that_made_no_difference_is_named():
    notes = lottery(vary="fine=100,200", deals=2).to_dict()["notes"]
    assert notes[-1] == "In these deals, “fine=200” gave exactly the results of “fine=100”."


def test_a_tiny_mean_keeps_its_interval():
    result = simcards.compare("hearts", vary="bots=random,heuristic", mean=["score_0", TINY], deals=500)
    second = result.to_dict()["variants"][1]
    for key, end in product(("means", "mean_changes"), ("mean", "low", "high")):
        assert second[key][TINY][end] * 1e200 == pytest.approx(second[key]["score_0"][end], rel=1e-6)


def test_partners_have_one_row():
    compared = simcards.compare("euchre", vary="stick=true,false", bots="random", deals=300)
    rows = [line.split("  ")[0] for line in str(compared).splitlines() if line.startswith("seat")]
    assert rows == [f"seats {side} {name}" for name in ("score", "win share") for side in ("0 and 2", "1 and 3")]
    assert len(compared.to_dict()["variants"][1]["change"]) == 4


def test_a_verdict_names_its_threshold():
    printed = str(simcards.compare("mismatch", vary="rank_pair=10,11", deals=100))
    assert "too few to tell whether any seat's win share changes by 1 percentage point" in printed
    assert re.search(r"material if it is surely over [\d.]+ penalty points of score or 1 percentage point", printed)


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
    assert "Every change in a seat's score is negligible" in str(result)


def test_a_game_without_matches():
    result = lottery(vary="fine=0,100", deals=50)
    assert "match_length" not in result.to_dict()["variants"][0]
    assert result.to_dict()["notes"][0] in str(result).splitlines()
    assert result.to_dict()["notes"][0].startswith("Matches are left out")


def test_an_endless_match_that_the_probe_missed(monkeypatch):
    expected = lottery(vary="fine=0,100", deals=50).to_dict()
    monkeypatch.setattr(matches, "has_matches", lambda setup: True)
    assert lottery(vary="fine=0,100", deals=50).to_dict() == expected
    with pytest.raises(simcards.InputError, match="never ends"):
        lottery("series", vary="length=0,3", deals=50)
    with pytest.raises(simcards.InputError, match="never ends"):
        lottery(vary="fine=0,100", matches=2)


def test_bots_are_varied_and_means_are_paired():
    sometimes = "CASE WHEN tricks_0 > 3 THEN score_0 END"
    result = simcards.compare("hearts", vary="bots=random,heuristic", mean=["score_1", sometimes], deals=500)
    second = result.to_dict()["variants"][1]
    alone = simcards.simulate("hearts", bots="heuristic", mean=["score_1", sometimes], deals=500).to_dict()
    assert (second["vary"], second["seats"], second["means"]) == ({"bots": "heuristic"}, alone["seats"], alone["means"])
    assert second["mean_changes"]["score_1"].items() <= second["change"][1].items()
    means = result.means.filter(expression=sometimes)
    assert means["change"].to_list() == pytest.approx([0, means["mean"][1] - means["mean"][0]])
    assert "Moons: deals with a moon" in str(result)
    assert "taken with a trick" not in str(result)  # always 2


@pytest.mark.parametrize(
    ("given", "values"), [("1..3", [1, 2, 3]), ("9..2:3,12", [9, 6, 3, 12]), (range(1, 10), list(range(1, 10)))]
)
def test_a_sweep_is_one_table(given, values):
    result = oh_hell(vary={"size": given}, deals=30, mean="held(0, 'C D H S')")
    assert result.means["mean"].to_list() == result.means["size"].to_list() == values
    table = str(result).split("\n\n")[1]
    assert table.count("95% within") == 1
    assert all(f" {value} " in table for value in values)


def test_a_sweep_rounds_its_margins_up():
    result = simcards.compare("bugami", vary="jokers=0,1,2", bots="random", deals=2000)
    printed = float(re.search(r"^seat 0 score .*±(.*)", str(result), re.MULTILINE)[1])
    seats = [variant["seats"][0] for variant in result.to_dict()["variants"]]
    margin = max(max(seat["high"] - seat["mean"], seat["mean"] - seat["low"]) for seat in seats)
    assert margin <= printed < 1.1 * margin


def test_the_variant_nearest_to_a_goal_is_confirmed_on_fresh_deals():
    """A seat holds the ace in `size` deals of 52."""
    result = oh_hell(vary="size=1..12:3", goal="held(0, 'AS') = 1 = 13%", deals=3000)
    found = result.to_dict()
    assert found["best"] == result.best == found["variants"][2]["rules"]
    assert [settings["size"] for settings in found["goal"]["ranking"]] == [7, 4, 10, 1]
    assert found["goal"]["confirmed"]
    assert found["goal"]["fresh"]["low"] < 7 / 52 < found["goal"]["fresh"]["high"]
    assert found["goal"]["fresh"]["mean"] != found["variants"][2]["means"]["held(0, 'AS') = 1"]["mean"]
    assert found["findings"][0].startswith("size=7 comes nearest")


@pytest.mark.parametrize(("vary", "target"), [("bonus=1..3", 0.9), ("size=4,8", 6 / 52)])
def test_variants_that_are_equally_near_confirm_nothing(vary, target):
    found = oh_hell(vary=vary, goal={"held(0, 'AS')": target}, deals=3000).to_dict()
    assert not found["goal"]["confirmed"]
    assert ("Every variant stays below the goal, so try other values." in found["findings"]) == (target == 0.9)


def test_two_options_make_heat_maps():
    chart = lottery(vary=["held=1,2", "fine=0..2"], mean="held(0, 'C D H S')", deals=30)._charts()[0]
    assert isinstance(chart, HeatMap)
    assert (chart.rows, chart.columns, chart.cells["2", "0"].mean) == (["1", "2"], ["0", "1", "2"], 2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--vary", "target=50"], "2 to 64 variants"),
        (["--vary", "target=50,50"], "twice"),
        (["--vary", "target=50,60", "--rule", "Target=70"], "both fixed and varied"),
        (["--vary", "bots=random,heuristic", "--bots", "random"], "both fixed and varied"),
        (["--vary", "bots=random,nobody"], "nobody"),
        (["--vary", "target=1..1e12"], "a step"),
        (["--vary", "target=1..9:0"], "the step"),
        (["--vary", "target=0..3"], "from 1 to"),
        (["--vary", "target=1..3", "--goal", "deals >= 5"], "SQL=X"),
        (["--vary", "target=1..3", "--goal", "deals > 1 = 60"], "is a share"),
        (["--vary", "target=1..3", "--goal", "deals=many"], "must be a number"),
        (["--vary", "target=1..3", "--goal", "held(0, 'A')=1"], "a match has many"),
    ],
)
def test_a_bad_grid_is_refused(cli, arguments, cause):
    assert cli("compare", "hearts", *arguments).refused(cause)


def test_a_variant_that_collapses_to_one_option_is_not_called_fairer():
    """Seat 1 wins the most among random callers. If all call plain, nobody scores."""
    vary = {"bots": ["random", "random+call:plain"]}
    found = simcards.compare("planted", plugins=TOYS, vary=vary, hands={0: "AS", 1: "AH"}, deals=500).to_dict()
    assert [[one["move"] for one in variant["dominant"]] for variant in found["variants"]] == [[], ["call:plain"]]
    assert found["fairest"]["change"]["high"] < 0
    assert not found["fairest"]["confirmed"]
    assert "collapses to call:plain, so it is not shown to be fairer" in found["findings"][-1]


def test_nothing_is_said_of_seats_that_were_not_compared():
    result = simcards.compare("bugami", vary={"players": [4, 5], "target": [250, 300]}, bots="random", deals=300)
    assert "Every change in a seat's score with 4 players is negligible" in " ".join(result.to_dict()["findings"])
    assert "A seat's change is judged only in the variants with 4 players" in " ".join(str(result).split())


def test_a_gap_that_is_smallest_only_by_noise_is_not_called_the_smallest():
    result = simcards.compare("mismatch", vary={"rank_pair": [10, 20]}, deals=500)
    assert "though another may be as small" in result.to_dict()["findings"][-1]
    assert not re.search(r"\+0\.0+\b", str(result))
