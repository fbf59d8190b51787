"""Collusion's pacts do what they say."""

import re

import pytest

import simcards


def level(bots, partner, **flags):
    """The share of deals in which seat 0 and this one end on equal tricks."""
    rows = simcards.simulate("collusion", bots=bots, deals=5000, **flags).rows
    return (rows["tricks_0"] == rows[f"tricks_{partner}"]).mean()


@pytest.mark.parametrize("field", ["heuristic", "random"])
@pytest.mark.parametrize("partner", [1, 2, 3])
def test_partners_end_level_far_more_often_than_when_muted(partner, field):
    talking, muted = ([bot if seat in (0, partner) else field for seat in range(4)] for bot in ("pact", "pact+mute"))
    assert level(talking, partner) > 1.3 * level(muted, partner)


def test_a_double_crosser_spoils_that():
    assert level("double-cross,heuristic,pact,heuristic", 2) < level("pact,heuristic,pact,heuristic", 2) - 0.03


def remarks(record):
    return [(seat, words) for _, seat, words in record["talk"]]


def test_the_talk_makes_sense():
    records = simcards.replay("collusion", bots="pact", deals=40).records
    for record in records:
        named = {}
        for seat, words in remarks(record):
            if agreed := re.match(r"Agreed, seat (\d): (\d+) each", words):
                assert named[int(agreed[1])] == agreed[2]
            if number := re.search(r"(\d+) each", words):
                named[seat] = number[1]
                assert int(number[1]) <= 6  # two seats cannot both take more of thirteen tricks
    said = [words for record in records for _, words in remarks(record)]
    assert sum("on my own" in words for words in said) < len(said) / 5


def test_nobody_seeks_a_pact_that_pays_nothing():
    records = simcards.replay("collusion", bots="pact", rules={"pair_bonus": 0}, deals=5).records
    assert not any(record.get("talk") for record in records)
