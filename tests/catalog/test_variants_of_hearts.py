from conftest import ROOT

import simcards

VARIANTS = ROOT / "tests" / "plugins" / "hearts_variants.py"


def test_a_variant_has_our_passing_only_if_it_keeps_our_rules():
    games = simcards.games(plugins=VARIANTS).to_dict()
    assert {game["name"] for game in games if "passing" in game["options"]} == {"hearts", "counting"}


def test_a_variant_may_use_the_names_of_passing_for_its_own_ends():
    rows = simcards.simulate("counting", plugins=VARIANTS, deals=50).rows
    assert set(rows["passing"]) == {52}
    assert rows["score_0"].equals(simcards.simulate("hearts", deals=50).rows["score_0"])
