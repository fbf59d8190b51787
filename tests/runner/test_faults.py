"""Scores outside their range or the limit, and games whose matches never end."""

import re

import pytest
from conftest import DICE, OH_HELL

import simcards
from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import make_setup
from simcards.scheduler.pilots import has_matches

NARROW = ["dare", "--plugin", DICE, "--rule", "most=10"]


@pytest.mark.parametrize("threads", [1, 3])
def test_a_score_outside_the_range_stops_a_run_at_a_deal_that_shows_it(cli, threads):
    scores = simcards.simulate("dare", plugins=DICE, deals=5000).rows["score_0"]
    ran = cli("simulate", *NARROW, "--deals", 5000, "--threads", threads)
    assert ran.refused("dice.py:", "seat 0 scores 72, outside `score_range`, which is 0 to 10")
    assert scores[int(re.search(r"in deal (\d+)", ran.err)[1])] == 72


def test_it_stops_a_duel_a_match_and_a_deal_in_python_too(cli):
    assert cli("duel", *NARROW, "--hero", "mc:1", "--deals", 2000).refused("outside `score_range`")
    assert cli("simulate", *NARROW, "--matches", 2000).refused("outside `score_range`", "in match")
    number = simcards.simulate("dare", plugins=DICE, deals=5000).rows["score_0"].to_list().index(72)
    with pytest.raises(simcards.InputError, match="seat 0 scores 72, outside"):
        simcards.deal("dare", plugins=DICE, rules={"most": 10}, start=number, bots="random")


def test_a_claim_stops_at_a_score_outside_the_range(cli, tmp_path):
    lines = ["[[claim]]", 'id = "x"', 'game = "dare"', "rules = { most = 10 }", 'hero = "mc:1"', "above = 0"]
    (tmp_path / "c.toml").write_text("\n".join(lines))
    assert cli("claims", tmp_path / "c.toml", "--plugin", DICE).refused("dice.py:", "scores 72", "score_range")


def test_a_score_too_large_to_sum_is_refused(cli):
    command = ["simulate", "losing", "--plugin", DICE, "--deals", 1000, "--json", "--rule"]
    assert sum(seat["mean"] for seat in cli(*command, "stake=250000").json["seats"]) == pytest.approx(-(10**6))
    assert cli(*command, "stake=250001").refused("dice.py:", "±1,000,000")


@pytest.mark.parametrize(
    ("game", "plugin", "rules", "expected"),
    [
        ("losing", DICE, {}, False),
        ("losing", DICE, {"target": 5}, True),
        ("oh-hell", OH_HELL, {}, True),
        ("nogas", None, {"contract": "fun"}, False),
    ],
)
def test_which_games_have_matches(game, plugin, rules, expected):
    assert has_matches(make_setup(game, rules=rules, plugins=read_plugins(plugin))) == expected


def test_a_match_that_was_asked_for_says_how_to_declare_one(cli):
    assert cli("simulate", "losing", "--plugin", DICE, "--matches", 1).refused("never ends", "`target`", "--deals")
