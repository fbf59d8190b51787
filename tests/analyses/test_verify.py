"""The checks of `verify` that compare the compiled game with something else. Each must be able to fail."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from conftest import DICE, FIRST_RELEASE, ROOT

import simcards
from simcards.analyses.verify import agreement, worlds
from simcards.analyses.verify.worlds import Position, play_twin
from simcards.catalog.plugins import read_plugins
from simcards.catalog.referee import Deal, Move, Referee, parse_move
from simcards.catalog.setup import make_setup
from simcards.stepping.bot_query import BotQuery


def failures(game, plugin, **flags):
    checks = simcards.verify(game, plugins=plugin, **flags).checks
    return dict(checks.filter(passed=False).select("name", "detail").iter_rows())


def test_a_game_of_chance_passes():
    assert failures("dare", DICE) == {}


def test_a_game_with_no_match_is_tried_on_single_deals():
    result = simcards.verify("losing", plugins=DICE)
    assert result.passed
    assert "Only single deals" in str(result)


def test_a_game_with_a_secret_passes():
    assert failures("under-the-cup", DICE) == {}


def test_a_failing_feature_is_reported_as_such(tmp_path):
    plugin = tmp_path / "dice.py"
    feature = "@sc.feature(Dare, 'odds', values=2)\ndef odds(view, hand, move):\n    return 1 // view.won\n"
    plugin.write_text(f"{Path(DICE).read_text()}\n\n{feature}")
    ((name, detail),) = failures("dare", plugin, deals=16).items()
    assert name == "its features work" and "division by zero" in detail


def test_a_search_that_misjudges_is_found(monkeypatch):
    values = BotQuery.values

    def hopeful(*given, **named):
        return [replace(found, points=found.points + 9 * found.tries) for found in values(*given, **named)]

    monkeypatch.setattr(BotQuery, "values", hopeful)
    assert "but play delivers" in failures("dare", DICE)["its searches judge rightly"]


def test_a_rare_score_outside_the_range_is_found_and_said_once():
    result = simcards.verify("dare", plugins=DICE, rules={"most": 10})
    fault, details = "scores 72, outside `score_range`", result.checks.filter(passed=False)["detail"]
    assert len(details) == 6 and all(fault in detail for detail in details)
    assert (str(result).count(fault), str(result).count("the same fault as for “it ends”")) == (1, 5)


def test_a_bot_that_differs_from_its_python_is_found(monkeypatch):
    setup = make_setup("chatty", plugins=read_plugins(FIRST_RELEASE))
    agreement.bots_agree(setup, range(8))
    monkeypatch.setitem(setup.definition.bots[-1].rule.__globals__, "FICKLE", (False,))  # after it was compiled
    with pytest.raises(simcards.InputError, match=r"MyBot \(.*\) plays \w\w as Python"):
        agreement.bots_agree(setup, range(8))


def fishing(game):
    """Seat 1 has asked for fours and for threes, drawing a card each time. This compiles nothing."""
    setup = make_setup(game, plugins=read_plugins([ROOT / "tests" / "plugins" / "angling.py"]))
    query = SimpleNamespace(setup=setup, referee=lambda: Referee(setup.new_game()), world=lambda *_: "any")
    hands = [sum(map(setup.pack.read, hand.split())) for hand in ("2S 5D 6S", "4C 3C 3D")]
    told = [(1, "ask:4"), (1, "draw:4D"), (0, "ask:2"), (0, "draw:5C"), (1, "ask:3"), (1, "draw:6C")]
    moves = [Move(seat, *parse_move(setup.definition.game, move)) for seat, move in told]
    referee = query.referee()
    referee.start(deal := Deal(0, hands, referee.game.cards & ~sum(hands), moves))
    for move in moves:
        referee.play(move)
    return query, Position("a deal", referee, deal)


def test_a_twin_respects_fits_at_every_move():
    query, position = fishing("angling")
    for position.referee.made in range(12):  # which seeds the shuffle
        twin = play_twin(query, position, world=None).game
        assert twin.fits() and twin.hands[1] != position.referee.game.hands[1]


def test_worlds_that_do_not_fit_are_reported_once_with_the_remedy(monkeypatch):
    query, position = fishing("careless")
    monkeypatch.setattr(worlds, "_positions", lambda *_: [position])
    monkeypatch.setattr(worlds, "BotQuery", lambda _: query)
    with pytest.raises(simcards.InputError, match=r"does not fit.*`reveal`.*`fits`"):
        worlds.worlds_fit(query.setup, range(1))
    with pytest.raises(simcards.InputError, match=r"^this could not be tried"):
        worlds.no_peeking(query.setup, range(1))
