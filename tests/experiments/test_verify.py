"""The checks of `verify` that compare the compiled game with something else. Each must be able to fail."""

from conftest import DICE, FIRST_RELEASE

import simcards
from simcards.run.catalog import edition, read_plugins


def failures(game, plugin, **flags):
    checks = simcards.verify(game, plugins=plugin, **flags).checks
    return dict(checks.filter(passed=False).select("name", "detail").iter_rows())


def test_a_game_of_chance_passes():
    assert failures("dare", DICE) == {}


def test_a_game_with_no_match_is_tried_on_single_deals():
    result = simcards.verify("losing", plugins=DICE)
    assert result.passed
    assert "Only single deals" in str(result)


def test_a_search_that_misjudges_is_found():
    found = failures("under-the-cup", DICE)
    assert list(found) == ["its searches judge rightly"]
    assert "expects 0.00" in found["its searches judge rightly"]
    assert "`die`" in found["its searches judge rightly"]


def test_a_rare_score_outside_the_range_is_found():
    assert "scores 72 in deal" in failures("dare", DICE, rules={"most": 10})["its moves are legal"]


def test_a_bot_that_differs_from_its_python_is_found(monkeypatch):
    assert failures("chatty", FIRST_RELEASE, deals=20) == {}
    bot = edition("chatty", read_plugins(FIRST_RELEASE)).bots[-1]
    monkeypatch.setitem(bot.rule.__globals__, "FICKLE", (False,))  # after it was compiled
    found = failures("chatty", FIRST_RELEASE, deals=20)
    assert list(found) == ["its bots play as written"]
    assert "MyBot plays" in found["its bots play as written"]
