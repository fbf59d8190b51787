"""Random whole games play alike in Python and in every build, for any chunks and threads, and with every kind of bot.

For a long run, with other games: SIMCARDS_GAMES=200 pytest tests/test_generated_games.py
"""

import os

import numpy as np
import polars as pl
import pytest
from games import Writer
from hypothesis import HealthCheck, Phase, given, note, seed, settings
from hypothesis import strategies as st

import simcards
from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import make_setup
from simcards.runner.builds import BUILDS
from simcards.scheduler.frames import as_frame, play_frame
from simcards.scheduler.logs import play_logs
from simcards.scheduler.play import play
from simcards.scheduler.schedule import Schedule
from simcards.scheduler.self_check import check_game

GAMES = int(os.environ.get("SIMCARDS_GAMES", "1"))
SEED = int(os.environ.get("SIMCARDS_GAMES_SEED", GAMES))
MOST_CARDS = 120 if GAMES > 1 else 60  # a search of a big pack may take minutes
FIRST, COUNT = 5, 70  # games; each of 32 lanes plays more than one
SEARCHED = 6  # games, where a bot searches


def line_ups(players):
    """Each with the builds that give it other code than the last."""
    yield "random", BUILDS[:3]
    yield "heuristic", BUILDS
    yield ["random+shy", "learned", *["heuristic+shy"] * (players - 2)], BUILDS[:2]
    yield ["mc:8", "ismcts:8", *["random"] * (players - 2)], BUILDS[:3]


def check_line_up(setup, builds, monkeypatch):
    count = SEARCHED if setup.searches else COUNT
    monkeypatch.setenv("SIMCARDS_BUILD", builds[0])
    expected = play(setup, range(FIRST, FIRST + count), rows=True)
    for place, log in enumerate(play_logs(setup, range(FIRST, FIRST + count)).tolist()):
        check_game(setup, FIRST + place, expected.rows[:, place].tolist(), log, has_facts=True)
    for build in builds:
        note(f"{setup.unit}, {setup.players} players, {setup.rules}, {setup.bots}, {build}")
        monkeypatch.setenv("SIMCARDS_BUILD", build)
        assert np.array_equal(play(setup, range(FIRST, FIRST + count), rows=True).rows, expected.rows)
        assert play(setup, range(FIRST, FIRST + count)).sums == expected.sums
        for threads, chunk in ((1, 1), (2, 33), (3, 7)):
            frames = Schedule(threads).apply(play_frame, setup, range(FIRST, FIRST + count), most=chunk)
            assert pl.concat(frames).equals(as_frame(setup, range(FIRST, FIRST + count), expected.rows))
    return expected.rows


def check_stepping(asked, unit, rows, players):
    """A game that is stepped through from Python is the one that the engine played."""
    game = getattr(simcards, unit)("generated", start=FIRST + 1, **asked)
    assert list(game.scores if unit == "deal" else game.totals) == rows[:players, 1].tolist()


@pytest.mark.slow
@seed(SEED)
@settings(
    max_examples=GAMES, deadline=None, database=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
)
@given(chance=st.randoms(use_true_random=True))
def test_generated_games(tmp_path_factory, chance):
    writer, path = Writer(chance, MOST_CARDS), tmp_path_factory.mktemp("game") / "generated.py"
    path.write_text(writer.text())
    note(path.read_text())
    plugins = read_plugins(path)
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("SIMCARDS_TRAINING_DEALS", "500")  # any policy will do
        for unit in ("deal", "match"):
            players = chance.choice(writer.counts)
            rules = {"bonus": chance.randrange(10), "twist": writer.maybe(), "mood": chance.choice(("calm", "wild"))}
            for bots, builds in line_ups(players):
                asked = {"players": players, "rules": rules, "bots": bots, "seed": chance.randrange(2**63)}
                rows = check_line_up(make_setup("generated", unit=unit, plugins=plugins, **asked), builds, monkeypatch)
                check_stepping(asked | {"plugins": path}, unit, rows, players)
