"""Every search beats random play in every classic."""

import pytest

import simcards


@pytest.mark.parametrize("hero", ["mc:20", "ismcts:60", "expert:128"])
@pytest.mark.parametrize(
    ("game", "rules"),
    [("hearts", {"passing": "left"}), ("spades", {}), ("euchre", {}), ("briscola", {}), ("crazy-eights", {})],
)
def test_a_small_search_beats_random_play(game, rules, hero):
    duel = simcards.duel(game, rules=rules, hero=hero, deals=1000 if game == "crazy-eights" else 100)
    assert duel.edge.low > 0
