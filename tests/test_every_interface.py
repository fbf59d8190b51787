"""Every built-in game, at every number of players, goes through every public interface, and they agree."""

import io
import json
import pickle
import sys

import pytest
from conftest import stored

import simcards
from simcards.catalog.registry import definitions

SETUPS = [(name, players) for name, found in definitions().items() for players in found.game.player_counts]

pytestmark = [pytest.mark.slow, pytest.mark.parametrize(("game", "players"), SETUPS)]


def first_move(view):
    return view.legal_moves[0]


def scores_of(rows, players):
    return rows.select(f"score_{seat}" for seat in range(players)).to_numpy().tolist()


def test_stepping(game, players, monkeypatch):
    setup = {"players": players, "seed": 1}
    (scores,) = scores_of(simcards.simulate(game, bots=first_move, deals=1, **setup).rows, players)
    deal = simcards.deal(game, **setup)
    single, many = simcards.envs.aec(game, **setup), simcards.envs.batch(game, 1, **setup)
    single.reset()
    step, typed = many.reset(), []
    while not deal.over:
        assert step.observation[0].tolist() == single.observe(f"player_{deal.turn}")["observation"].tolist()
        move = deal.legal_moves[0]
        typed += [move] * (deal.turn == 0)
        deal.push(move)
        single.step(single.actions.index(move))
        step = many.step([many.actions.index(move)])
    assert deal.scores == scores == pickle.loads(pickle.dumps(deal)).scores
    assert list(single.rewards.values()) == step.reward[0].tolist()
    assert abs(step.reward[0]).tolist() == list(map(abs, scores))

    monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(typed)))
    assert simcards.play(game, bots=first_move, review=False, **setup).scores == scores


def test_records_and_runs(game, players, cli, tmp_path):
    setup = {"players": players, "seed": 1}
    records = [
        json.loads(line)
        for line in cli("replay", game, "--players", players, "--seed", 1, "--deals", 4, "--json").out.splitlines()
    ]
    run = simcards.simulate(game, deals=4, out=tmp_path, **setup)
    assert scores_of(stored(tmp_path), players) == [record["scores"] for record in records]
    assert simcards.summarize(tmp_path).seats["mean"].to_list() == run.seats["mean"].to_list()
    assert simcards.check(records).legal

    match = simcards.replay(game, matches=1, **setup)
    assert "The match" in str(match)
    assert simcards.match(match.records[0]).winners == match.records[0]["winners"]
    assert simcards.match(game, **setup).record()["deals"][0]["hands"] == match.records[0]["deals"][0]["hands"]
