"""Narrators, talk and hints that a plugin declares."""

import pytest
from conftest import FIRST_RELEASE

import simcards
import simcards.plugin as sc
from simcards.model.narration import narrator_of
from simcards.rulebook.hearts import Hearts


@pytest.mark.slow
def test_a_variant_may_extend_its_parents_narrator_and_talk():
    asked = {"plugins": FIRST_RELEASE, "bots": "mybot"}
    replay = simcards.replay("chatty", **asked)
    for phrase in ("TRICK 1 ", "is the highest of the clubs!", "alas, points taken", 'says: "I hold 13 cards."'):
        assert phrase in str(replay)
    assert simcards.simulate("chatty", deals=3, **asked).rows["heard"].to_list() == [52] * 3
    (record,) = replay.records
    seat = record["moves"][0][0]
    broken = record | {"moves": [[seat, record["hands"][seat][-1]]], "talk": []}
    assert "sorry, but the first trick must be led with 2C" in str(simcards.check(broken, plugins=FIRST_RELEASE))


def test_a_variants_narrator_leaves_its_parents_alone():
    class Variant(Hearts):
        pass

    @sc.narrator(Variant)
    class Terse(sc.TrickNarrator):
        def score(self, seat):
            return "no comment"

    assert [narrator_of(game(4, {})).score(0) for game in (Variant, Hearts)] == ["no comment", "points taken 0"]
    with pytest.raises(simcards.InputError, match="already has a narrator"):
        sc.narrator(Hearts)(Terse)
