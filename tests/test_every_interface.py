"""Every built-in game, at every number of players, goes through every public interface, and they agree.

Learning, reports and `verify` compile for seconds in each set-up, so the suite gives them only one or two.
`SIMCARDS_EVERY_SETUP=1 pytest tests/test_every_interface.py` gives them all, in some minutes.
"""

import io
import json
import pickle
import sys

import pytest
from conftest import stored, sweep

import simcards
from simcards.catalog.registry import definitions

SETUPS = [(name, players) for name, found in definitions().items() for players in found.game.player_counts]

FEWEST_PLAYERS, MOST_PLAYERS = ("briscola", 2), ("bugami", 7)

pytestmark = pytest.mark.slow
every_setup = pytest.mark.parametrize(("game", "players"), SETUPS)


def costly_setups(*usual):
    return pytest.mark.parametrize(("game", "players"), sweep(usual, sorted({*SETUPS} - {*usual})))


@pytest.fixture(autouse=True)
def little_work(monkeypatch):
    monkeypatch.setenv("SIMCARDS_BUILD", "unoptimised")
    monkeypatch.setenv("SIMCARDS_TRAINING_DEALS", "100")


def first_move(view):
    return view.legal_moves[0]


def scores_of(rows, players):
    return rows.select(f"score_{seat}" for seat in range(players)).to_numpy().tolist()


@every_setup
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


@every_setup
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


@every_setup
def test_listings_and_advice(game, players, cli):
    assert game in [one["name"] for one in cli("games", "--json").json]
    assert cli("rules", game, "--json").json["game"] == game
    assert "random" in [bot["name"] for bot in cli("bots", game, "--json").json]
    deal = simcards.deal(game, players=players)
    for _ in range(players):
        deal.push(deal.legal_moves[0])
    assert deal.advise(first_move) == deal.legal_moves[0]
    assert deal.advise("random") in deal.legal_moves


@every_setup
def test_contests_and_claims(game, players):
    flags = {"players": players, "deals": 4}
    assert simcards.duel(game, hero="random", field="random", **flags).edge.mean == 0
    assert simcards.tournament(game, bots=["random", first_move], **flags).ranking.height == 2
    assert simcards.compare(game, vary={"bots": ["random", first_move]}, **flags).variants.height == 2 * players
    claim = {"id": "false", "text": "Seat 0 scores a lot", "game": game, "players": players, "always": "score_0 > 9999"}
    assert simcards.claims(claim, deals=100).verdicts["verdict"].to_list() == ["refuted"]


@costly_setups(FEWEST_PLAYERS, MOST_PLAYERS)
def test_searching_and_verifying(game, players):
    deal = simcards.deal(game, players=players)
    for _ in range(players):
        deal.push(deal.legal_moves[0])
    assert simcards.advise(deal.record(), bot="mc:2").move in deal.legal_moves
    assert simcards.verify(game, players=players, deals=1).passed


@costly_setups(FEWEST_PLAYERS)
def test_learning_and_reporting(game, players, tmp_path, briefly_measured, briefly_audited):
    simcards.learn(game, players=players, deals=100, out=tmp_path / "policy")
    records = [
        simcards.replay(game, players=players, bots=bot).records[0] for bot in ("learned", f"learned:{tmp_path}/policy")
    ]
    assert records[0]["moves"] == records[1]["moves"]
    assert simcards.strategy(game, players=players, deals=4).count == 4
    report = simcards.report(game, players=players, quick=True, deals=20, matches=20)
    assert report.findings and f"{players} players" in report.to_html()
