"""The code that a long run gets for its one bot."""

from dataclasses import replace

import pytest

from simcards.catalog import registry
from simcards.catalog.setup import make_setup
from simcards.compiler import native
from simcards.runner.builds import Build
from simcards.scheduler.play import play
from simcards.support.errors import InputError

pytestmark = pytest.mark.skipif(not native.target(lanes=False).spare_lanes, reason="this CPU gets no such code")

CARELESS = """
import simcards.plugin as sc
from simcards.rulebook.mismatch import Mismatch

@sc.bot(Mismatch, "careless")
def careless(view, hand, legal):
    return legal if view.laid == 2 and hand == sc.cards("2C 3C") else sc.pick(legal, view.luck)
"""


def as_long_run(setup):
    assert Build.of(setup, games=10**9).part.one_bot
    return setup


AMONG_RANDOM = ["heuristic", "random", "heuristic", "random+play=heuristic"]


@pytest.mark.parametrize(
    ("game", "unit", "bots"),
    [("mismatch", "deals", AMONG_RANDOM), ("nogas", "matches", AMONG_RANDOM), ("collusion", "deals", ["heuristic"])],
)
def test_it_plays_the_same_games(game, unit, bots):
    setup = make_setup(game).with_bots(bots)
    setup = as_long_run(replace(setup, unit="match") if unit == "matches" else setup)
    special, usual = (play(setup, 0, 101, rows=True, log=log).rows for log in (0, 1))
    assert (special == usual).all()


def test_it_stops_at_an_illegal_move(tmp_path):
    (tmp_path / "careless.py").write_text(CARELESS, "utf-8")
    setup = as_long_run(
        make_setup("mismatch", plugins=registry.read_plugins(tmp_path / "careless.py")).with_bots(["careless"])
    )
    with pytest.raises(InputError, match=r"careless chose a move that is not legal \(in deal \d+\)") as stopped:
        play(setup, 0, 100_000)
    with pytest.raises(InputError, match="not legal"):
        play(replace(setup, lanes=False), int(str(stopped.value).split()[-1].rstrip(")")), 1)
