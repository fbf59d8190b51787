"""Plugins of the first release that move cards by bit operations. The seeded sums are those that it gave."""

import re
from pathlib import Path

import pytest
from conftest import ROOT

import simcards
from simcards.catalog.movement import movement
from simcards.catalog.registry import read_plugins
from simcards.catalog.setup import make_setup
from simcards.engine.job import AT_START
from simcards.model.places import adopted_piles

BY_BITS = str(ROOT / "tests" / "plugins" / "by_bits.py")
HEARTS_VARIANTS = str(ROOT / "tests" / "plugins" / "hearts_variants.py")
SECOND_DECISION = 1 << 1


def setup_of(game, bots="mc:8", plugin=BY_BITS):
    return make_setup(game, bots=bots, plugins=read_plugins([plugin]))


def sums(game, bots, plugin=BY_BITS):
    means = simcards.simulate(game, plugins=plugin, bots=bots, deals=200).seats["mean"]
    return [round(200 * mean) for mean in means]


@pytest.mark.parametrize(
    ("game", "occasion", "face_down", "out_of_sight"),
    [
        ("turned-by-chance", SECOND_DECISION, False, False),
        ("turned-at-start", AT_START, False, False),
        ("burying", SECOND_DECISION, True, True),
        ("burying-seldom", SECOND_DECISION, True, False),
        ("folding", SECOND_DECISION, True, True),
        ("passing-at-once", SECOND_DECISION, True, True),
        ("sealed-passing", SECOND_DECISION, True, True),
        ("drawing", SECOND_DECISION, True, True),
        ("own-whist", AT_START, True, False),
    ],
)
def test_which_cards_are_face_down(game, occasion, face_down, out_of_sight):
    found = movement(setup_of(game))
    assert (bool(found.face_down & occasion), found.out_of_sight, found.refusal) == (face_down, out_of_sight, "")


@pytest.mark.parametrize(
    ("game", "piles"),
    [
        ("passing-by-giver", {"passed": True}),
        ("passing-by-taker", {"coming": False}),  # its owner must not see what is coming
        ("passing-untidily", {"passed": True}),
        ("burying-in-secret", {"grave": False}),
        ("passing-by-marks", {}),
    ],
)
def test_a_secret_field_of_cards_serves_as_a_pile(game, piles):
    assert {pile.name: pile.private for pile in adopted_piles(setup_of(game).definition.game)} == piles


@pytest.mark.parametrize(
    ("game", "comment", "cause"),
    [
        ("turned-and-burnt", "burnt", "others face down"),
        ("drawing-and-following", "drawn", "still taken to lack it"),
        ("passing-by-marks", "marked", "`chosen` marks a card"),
    ],
)
def test_a_search_that_would_be_misled_is_refused_with_the_line_and_the_helper(game, comment, cause):
    lines = Path(BY_BITS).read_text().splitlines()
    (line,) = (number for number, text in enumerate(lines, 1) if text.endswith(f"# {comment}"))
    assert re.match(rf".*by_bits.py:{line}: .*{cause}.*self\.transfer", movement(setup_of(game)).refusal)


def test_only_the_decisions_that_would_be_misled_are_refused():
    assert not movement(setup_of("passing-by-marks", "mc:8+pass=random")).refusal
    assert movement(setup_of("passing-by-marks", "random,random,random+pass=mc:8")).refusal


def test_a_search_does_not_know_a_buried_card():
    """The guesser holds one of eight cards, so a good guess is right 2 times in 7."""
    result = simcards.simulate("burying", plugins=BY_BITS, bots="random,mc:100", deals=2000)
    assert result.seats["mean"][1] == pytest.approx(100 * 2 / 7, abs=4)


def test_passing_through_a_secret_field():
    assert sums("passing-untidily", "random") == [251, 297, 252]
    assert sums("passing-untidily", "mc:8+pass=random") == [216, 382, 202]
    assert simcards.verify("passing-untidily", plugins=BY_BITS, deals=64).passed


def test_a_variant_of_hearts_has_our_passing_only_if_it_keeps_our_rules():
    games = simcards.games(plugins=HEARTS_VARIANTS).to_dict()
    passing = {game["name"] for game in games if "passing" in game["options"]}
    assert passing == {"hearts", "counting", "own-passing"}  # the last declares its own


def test_variants_of_hearts_play_as_they_did():
    assert sums("own-passing", "heuristic", HEARTS_VARIANTS) == [1476, 1417, 1331, 1392]
    assert sums("swapping", "mc:8", HEARTS_VARIANTS) == [1545, 1389, 1204, 1270]


def test_a_trial_survives_a_rule_that_never_returns(tmp_path):
    source = Path(BY_BITS).read_text().replace("self.hands[0], self.grave = 0, card", "while card:\n            pass")
    (tmp_path / "stuck.py").write_text(source.replace("self.guess & self.grave", "self.grave"))
    assert not movement(setup_of("burying-in-secret", plugin=tmp_path / "stuck.py")).refusal
