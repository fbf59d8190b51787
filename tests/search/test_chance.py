"""Searches treat chance as chance."""

import pytest
from conftest import DICE, shell

import simcards

SEARCHES = ["mc:4000", "peek:4000", "ismcts:4000", "expert:8000"]
START = {"game": "dare", "hands": ["2C", "3C"], "moves": []}


@pytest.mark.parametrize("bot", SEARCHES)
@pytest.mark.parametrize(("prize", "best"), [(36, "dare:no"), (360, "dare:yes")])
@pytest.mark.slow
def test_a_gamble_is_valued_by_its_odds(bot, prize, best):
    advice = simcards.advise(START | {"rules": {"prize": prize}}, bot=bot, plugins=DICE)
    values = dict(advice.values.select("move", "mean").iter_rows())
    assert advice.move == best
    assert values == {"dare:no": 3, "dare:yes": pytest.approx(prize / 36, rel=0.3)}


@pytest.mark.parametrize("bot", SEARCHES)
def test_no_search_takes_a_bad_gamble_in_play(bot):
    assert simcards.simulate("dare", plugins=DICE, bots=bot, rules={"prize": 36}, deals=40).seats["mean"][0] == 3


@pytest.mark.parametrize("bot", ["mc:4000", "ismcts:20000"])
@pytest.mark.slow
def test_a_run_of_bad_luck_does_not_put_a_search_off_a_good_gamble(bot):
    rows = simcards.simulate("dare", plugins=DICE, bots=bot, rules={"prize": 360}, deals=60).rows
    assert (rows["score_0"] == 3).sum() <= 5  # 1 search in 36 never sees the prize


def test_the_tree_may_use_a_roll_that_it_has_seen():
    """At random the guess is worth a sixth of the prize. Only the tree finds that it can always be right."""
    position = START | {"rules": {"prize": 6, "second_look": True}}
    moves = {bot: simcards.advise(position, bot=bot, plugins=DICE).move for bot in ("mc:4000", "ismcts:4000")}
    assert moves == {"mc:4000": "dare:no", "ismcts:4000": "dare:yes"}


@pytest.mark.slow
def test_numbas_debugging_switches_leave_the_search_alone(tmp_path, cli):
    command = ["simulate", "dare", "--plugin", DICE, "--bots", "mc:2", "--deals", 50, "--json"]
    switches = {"NUMBA_DISABLE_JIT": "1", "NUMBA_BOUNDSCHECK": "1", "SIMCARDS_CACHE_DIR": str(tmp_path)}
    assert shell(*command, env=switches).json == cli(*command).json
