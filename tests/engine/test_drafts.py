"""A short run's draft, against the optimised code that takes over from it."""

import pytest

from simcards.catalog.setup import make_setup
from simcards.runner import builds
from simcards.scheduler.play import play

GAMES = 40


@pytest.mark.parametrize(
    ("game", "unit", "bots"),
    [
        ("bugami", "deal", ["random"]),
        ("nogas", "match", ["heuristic"]),
        ("hearts", "deal", ["mc:4", "heuristic", "ismcts:8", "random"]),
    ],
)
def test_a_draft_plays_the_same_games(monkeypatch, game, unit, bots):
    setup = make_setup(game, unit=unit).with_bots(bots)

    def rows(is_draft):
        monkeypatch.setattr(builds, "_is_optimised", lambda *asked: not is_draft)
        monkeypatch.setattr(builds, "_takes_over", lambda *asked: False)
        assert builds.Build.of(setup, games=GAMES).target.is_draft == is_draft
        return play(setup, 0, GAMES, rows=True).rows

    assert (rows(is_draft=True) == rows(is_draft=False)).all()
