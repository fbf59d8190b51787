"""Collusion's pacts do what they say."""

import re

import pytest

import simcards
import simcards.plugin as sc
from simcards.rulebook.collusion import NO_SUIT, Collusion, remark
from simcards.rulebook.collusion_pact_bots import pact, speak


def level(*bots):
    """The share of deals in which seats 0 and 1, with these bots, end on equal tricks."""
    rows = simcards.simulate("collusion", bots=[*bots, "random", "random"], deals=4000).rows
    return (rows["tricks_0"] == rows["tricks_1"]).mean()


@pytest.mark.slow
def test_partners_learn_to_end_level_and_a_double_crosser_does_not(monkeypatch):
    monkeypatch.setenv("SIMCARDS_TRAINING_DEALS", "30000")
    kept = level("pact", "pact")
    assert kept > level("pact+mute", "pact+mute") + 0.03
    assert kept > level("double-cross", "double-cross") + 0.03


def test_a_partner_who_is_behind_gets_the_suit_it_asks_for():
    game = Collusion(4, {})
    for game.turn, said in enumerate([remark(1, 3, NO_SUIT), remark(0, 3, sc.suit_number(sc.card("2H")))]):
        game.hear(said)
    game.turn = 0
    assert pact.rule(game, sc.FULL_PACK, sc.FULL_PACK) == sc.FULL_PACK
    game.give_trick(0)
    assert game.behind == [-1, 1, 0, 0]
    assert pact.rule(game, sc.FULL_PACK, sc.FULL_PACK) == sc.HEARTS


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
    hand = sc.ranks("29Q") | sc.card("AS")
    assert speak(Collusion(4, {}), hand)
    assert not speak(Collusion(4, {"pair_bonus": 0}), hand)
