"""`held` against the hands that the engine deals."""

import pickle
import shutil

import numpy as np
import pytest
from conftest import OH_HELL, ROOT

import simcards
from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import make_setup
from simcards.query import parse_number, setup_columns
from simcards.query.screening import numbered_rows
from simcards.runner.hands import COMPILED_FROM
from simcards.scheduler.logs import logged_games

PRESIDENT, ELEMENTS = (ROOT / "examples" / name for name in ("president.py", "elements.py"))


def expression(text, setup):
    return parse_number("--mean", text, setup_columns(setup))


@pytest.mark.parametrize(
    ("game", "flags", "names"),
    [
        ("hearts", {"seed": 2**63 - 1}, "H QS"),
        ("hearts", {"hands": {1: "AS KS 2C", 3: "AH"}}, "a, k"),
        ("bugami", {"players": 7, "rules": {"jokers": 4}}, "X1 X4 2"),
        ("euchre", {}, "J spades"),
        ("briscola", {}, "A 3"),
        ("president", {"players": 5, "plugins": PRESIDENT}, "2 S"),
        ("elements", {"plugins": ELEMENTS}, None),
    ],
)
@pytest.mark.parametrize("first", [0, 2**62 + 5])
def test_it_counts_what_the_engine_deals(game, flags, names, first):
    setup = make_setup(game, **flags | {"plugins": read_plugins(flags.get("plugins"))})
    names = names or " ".join(setup.pack.names(setup.pack.all)[::5])
    cards, rows = setup.pack.cards(names), numbered_rows(setup, first + np.arange(12))
    deals = [deals[0] for deals in logged_games(setup, range(first, first + 12))]
    for seat in range(setup.players):
        held = pickle.loads(pickle.dumps(expression(f"held({seat}, '{names}') + 0 * deal", setup)))
        assert held.numbers(rows).tolist() == [(deal.hands[seat] & cards).bit_count() for deal in deals]
    turning = expression(f"held(deal % {setup.players}, '{names}')", setup).numbers(rows)
    seats = [(first + place) % setup.players for place in range(12)]
    assert turning.tolist() == [(deal.hands[seat] & cards).bit_count() for seat, deal in zip(seats, deals, strict=True)]


@pytest.mark.parametrize(("game", "players"), [("hearts", 4), ("president", 5)])
def test_compiled_dealing_agrees_with_numpys(game, players):
    setup = make_setup(game, players=players, hands={2: "AS"}, plugins=read_plugins(PRESIDENT))
    rows, held = numbered_rows(setup, np.arange(COMPILED_FROM + 5)), expression("held(2, 'S')", setup)
    assert held.numbers(rows)[::-7].tolist() == held.numbers(rows[::-7]).tolist()
    assert len(held.numbers(rows.clear())) == 0


def test_its_limits_allow_for_the_hand_and_the_fixed_cards():
    setup = make_setup("hearts", hands={0: "AS AH"})
    texts = ["held(0, 'A')", "held(1, 'A')", "held(1, 'C D')", "held(1, 'C D H S')", "held(deal % 2, 'A')"]
    assert [expression(text, setup).limits() for text in texts] == [(2, 4), (0, 2), (0, 13), (13, 13), (0, 4)]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("held(4, 'A')", "from 0 to 3"),
        ("held(-1, 'A')", "from 0 to 3"),
        ("held(0.5, 'A')", "whole number"),
        ("held('A')", "takes a seat and"),
        ("held(0, 9)", "single quotes"),
        ("held(0, '')", "takes a seat and"),
        ("held(0, 'AK')", "with spaces between"),
        ("held(0, 'X1')", "not in this pack"),
    ],
)
def test_a_slip_is_refused(text, complaint):
    with pytest.raises(simcards.InputError, match=complaint):
        expression(text, make_setup("hearts"))


def test_a_match_is_refused():
    with pytest.raises(simcards.InputError, match="a match has many"):
        expression("held(0, 'A')", make_setup("hearts", unit="match"))


def test_on_a_run_of_the_first_release():
    run = ROOT / "tests/data/hearts-run-1"
    holders = ["QS" in record["hands"][1] for record in simcards.replay("hearts", deals=50).records]
    assert 0 < simcards.summarize(run, where="held(1, 'QS') = 1").count == sum(holders)
    with pytest.raises(simcards.InputError, match="no value in deal 4"):
        simcards.summarize(run, where="held(deal, 'QS') = 1")


def test_a_stored_run_of_a_plugin_needs_that_plugin(tmp_path):
    simcards.simulate("oh-hell", plugins=OH_HELL, deals=40, out=tmp_path / "run", hands={0: "AS"})
    assert simcards.summarize(tmp_path / "run", where="held(0, 'AS') = 1", plugins=OH_HELL).count == 40
    changed = shutil.copy(OH_HELL, tmp_path / "changed.py")
    changed.write_text(changed.read_text("utf-8") + "# changed\n", "utf-8")
    for plugins in (None, changed):
        with pytest.raises(simcards.InputError, match="--plugin"):
            simcards.summarize(tmp_path / "run", where="held(0, 'AS') = 1", plugins=plugins)


def test_in_a_claim(tmp_path):
    claim = """[[claim]]\nid = "aces"\ngame = "hearts"\nmean = "held(0, 'A')"\nbetween = [0.9, 1.1]\n"""
    (tmp_path / "c.toml").write_text(claim, "utf-8")
    assert simcards.claims(tmp_path / "c.toml", deals=5000).verdicts["verdict"].to_list() == ["supported"]
