import numpy as np
import pytest
from conftest import GAMES, TOYS

import simcards
from simcards.commands.tournament import find_cycles
from simcards.stats.estimates import Moments, critical


@pytest.mark.parametrize("bot", ["random", "heuristic", "mc:5", "expert:64"])
@pytest.mark.parametrize("game", GAMES)
def test_a_bot_has_no_edge_over_itself(game, bot):
    for unit in ("deals", "matches"):
        assert simcards.duel(game, hero=bot, field=bot, **{unit: 3}).to_dict()["edge"] == {
            "mean": 0,
            "low": 0,
            "high": 0,
        }


def scores(bots):
    return (
        simcards.simulate("hearts", bots=bots, deals=400).rows.select(f"score_{seat}" for seat in range(4)).to_numpy()
    )


def test_edge_and_lead_by_their_definitions():
    base = scores("random")
    games = [scores(["heuristic" if other == seat else "random" for other in range(4)]) for seat in range(4)]
    gains = np.array([base[:, seat] - game[:, seat] for seat, game in enumerate(games)])
    leads = np.array([np.delete(game, seat, axis=1).mean(axis=1) - game[:, seat] for seat, game in enumerate(games)])
    result = simcards.duel("hearts", hero="heuristic", deals=400)
    assert (result.edge.mean, result.lead.mean) == pytest.approx((gains.mean(), leads.mean()))
    assert result.edge.high == pytest.approx(Moments.of(gains.sum(axis=0), 4, (-26, 26)).estimate().high)
    assert result.seats["mean"].to_list() == pytest.approx(gains.mean(axis=1))
    assert simcards.duel("hearts", hero="heuristic", seat=2, deals=400).edge.mean == pytest.approx(gains[2].mean())


def test_baseline_and_ally_by_their_definitions():
    def own(bot, ally):
        return scores([bot, *("heuristic" if seat == ally else "random" for seat in (1, 2, 3))])[:, 0].mean()

    expected = np.mean([own("mc:2", ally) - own("heuristic", ally) for ally in (1, 2, 3)])
    result = simcards.duel("hearts", hero="heuristic", baseline="mc:2", ally="heuristic", seat=0, deals=400)
    assert result.edge.mean == pytest.approx(expected)


def test_intervals_cover_the_truth_95_times_in_100():
    edges = [
        simcards.duel("planted", plugins=TOYS, hero="bold", deals=150, seed=seed, threads=1).edge for seed in range(600)
    ]
    assert np.mean([edge.low <= 1 <= edge.high for edge in edges]) >= 0.95


def test_critical_values():
    assert [critical(count) for count in (2, 11, 301, 10**9)] == pytest.approx(
        [12.7062, 2.22814, 1.967903, 1.959964], rel=1e-5
    )


def test_floats_sum_alike_in_any_order():
    values = np.random.default_rng(0).normal(size=1000) * 10.0 ** np.arange(-10, 10).repeat(50)
    assert Moments.of(values) == Moments.of(values[:333]) + Moments.of(values[:332:-1])
    assert Moments.of(values).mean == pytest.approx(values.mean())


def test_tournament(cli, tmp_path):
    result = cli(
        "tournament",
        "hearts",
        "--bots",
        "random,heuristic,peek:3",
        "--deals",
        300,
        "--json",
        "--plot",
        tmp_path / "t.png",
    ).json
    assert len(result["cells"]) == 6
    assert [entry["bot"] for entry in result["ranking"]] == ["heuristic", "peek:3", "random"]
    for cell in result["cells"]:
        assert cell["edge"] == simcards.duel("hearts", hero=cell["hero"], field=cell["field"], deals=300).edge.to_dict()
    own = [cell["edge"]["mean"] for cell in result["cells"] if cell["hero"] == "heuristic"]
    assert result["ranking"][0]["edge"]["mean"] == pytest.approx(sum(own) / 3)
    assert result["cycles"] == []


def test_cycles():
    beats = {("rock", "scissors"), ("scissors", "paper"), ("paper", "rock"), ("rock", "sand")}
    assert find_cycles(beats, ["sand", "rock", "paper", "scissors"]) == [["rock", "scissors", "paper"]]


@pytest.mark.parametrize(
    "command",
    [
        "simulate hearts --deals 5 --bots peek:2",
        "replay hearts --bots random+play=peek:2",
        "duel hearts --deals 5 --hero peek:2",
        "duel hearts --deals 5 --hero random --ally peek:2",
        "tournament hearts --deals 5 --bots random,peek:2",
        "compare mismatch --deals 5 --vary rank_pair=1,2 --bots peek:2",
        "bots",
    ],
)
def test_peek_is_labelled(cli, command):
    assert "(cheats)" in cli(*command.split()).out
    assert "cheats" in cli(*command.split(), "--json").out
