import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from conftest import GAMES, ROOT, TOYS

import simcards
from simcards.analyses.counts import usual_count
from simcards.analyses.duel.contests import EDGE, GAIN, HARM, LEAD, Payoffs, contest
from simcards.analyses.duel.tournament import find_cycles
from simcards.catalog.setup import make_setup
from simcards.stats.estimates import Estimate, Moments, proportion

ROSHAMBO = {"game": "roshambo", "plugins": ROOT / "tests" / "plugins" / "roshambo.py"}


@pytest.mark.parametrize(
    ("game", "bot"),
    [
        *product(GAMES, ["random", "heuristic", "mc:5"]),
        pytest.param("hearts", "expert:64", marks=pytest.mark.slow),
    ],
)
def test_a_game_comes_out_the_same_each_time_it_is_played(game, bot):
    """A duel plays a line-up only once, so its edge of 0 for a bot against itself would not show a failure of this."""
    for unit in ("deal", "match"):
        setup = make_setup(game, unit=unit, bots=bot)
        assert (Payoffs(range(2))[setup][:, 1:] == Payoffs(range(1, 1 + 1))[setup]).all()


@pytest.mark.parametrize("unit", ["deals", "matches"])
def test_a_bot_has_exactly_no_edge_over_itself(unit):
    result = simcards.duel("hearts", hero="heuristic", field="heuristic", **{unit: 3})
    assert result.edge == result.lead == Estimate(0, 0, 0)
    in_one_seat = simcards.duel("hearts", hero="heuristic", field="heuristic", seat=1, **{unit: 3})
    assert in_one_seat.edge == Estimate(0, 0, 0)
    assert in_one_seat.lead.low < in_one_seat.lead.high


def test_other_bots_that_never_differed_might_yet():
    edge = simcards.duel(**ROSHAMBO, hero="scissors", field="rock", deals=20).edge
    assert (edge.low, edge.mean, edge.high) == pytest.approx((-proportion(0, 20).high, 0, proportion(0, 20).high))


def scores(bots):
    rows = simcards.simulate("hearts", bots=bots, deals=400).rows
    return rows.select(f"score_{seat}" for seat in range(4)).to_numpy().astype(np.int64)


def test_edge_lead_and_harm_by_their_definitions():
    base = scores("random")
    gains, leads, harms = [], [], []
    for seat in range(4):
        game = scores(["heuristic" if other == seat else "random" for other in range(4)])
        gains.append(base[:, seat] - game[:, seat])
        leads.append(np.delete(game, seat, axis=1).mean(axis=1) - game[:, seat])
        harms.append(np.delete(game - base, seat, axis=1).mean(axis=1))
    result = simcards.duel("hearts", hero="heuristic", deals=400)
    assert result.edge == Moments.of(sum(gains), 4, limits=(-26, 26)).estimate()  # a deal is one value, not four
    assert result.lead.mean == pytest.approx(np.mean(leads))
    assert result.seats["mean"].to_list() == pytest.approx(np.mean(gains, axis=1))
    assert simcards.duel("hearts", hero="heuristic", seat=2, deals=400).edge.mean == pytest.approx(gains[2].mean())
    harm = contest(make_setup("hearts"), "heuristic", "random").moments(Payoffs(range(400)), HARM)
    assert harm.mean == pytest.approx(np.mean(harms))


def test_the_gain_is_the_change_in_what_the_bots_aim_at():
    def lead(bot):
        game = scores([bot, "random", "random", "random"])
        return game[:, 1:].mean() - game[:, 0].mean()

    def measured(setup, **seating):
        return contest(setup, "heuristic", "random", **seating)(range(400))

    hearts = make_setup("hearts")
    in_one_seat = measured(hearts, seat=0)[GAIN]
    assert (in_one_seat.mean, in_one_seat.limits) == (pytest.approx(lead("heuristic") - lead("random")), (-52, 52))
    for setup, same in ((hearts, LEAD), (replace(hearts, aim="own"), EDGE), (replace(hearts, unit="match"), EDGE)):
        assert measured(setup)[GAIN] == measured(setup)[same]


def test_baseline_and_ally_by_their_definitions():
    def own(bot, ally):
        return scores([bot, *("heuristic" if seat == ally else "random" for seat in (1, 2, 3))])[:, 0].mean()

    expected = np.mean([own("mc:2", ally) - own("heuristic", ally) for ally in (1, 2, 3)])
    result = simcards.duel("hearts", hero="heuristic", baseline="mc:2", ally="heuristic", seat=0, deals=400)
    assert result.edge.mean == pytest.approx(expected)


@pytest.mark.parametrize(
    ("seating", "edge_limits"),
    [({}, (-0.25, 0.75)), ({"seat": 1}, (-1, 1)), ({"ally": "heuristic"}, (-1, 1)), ({"baseline": "mc:1"}, (-1, 1))],
)
def test_the_limits_of_a_match(seating, edge_limits):
    played = contest(make_setup("hearts", unit="match"), "heuristic", "random", **seating)
    assert (played.limits(EDGE), played.limits(LEAD)) == (edge_limits, (-1 / 3, 1))
    assert played.limits(HARM) == pytest.approx(np.array(edge_limits) / 3)
    payoffs = Payoffs(range(100))
    for moments in (played.moments(payoffs, gain) for gain in (*played.reported, HARM)):
        assert moments.limits[0] <= moments.least <= moments.most <= moments.limits[1]


def test_two_matches_prove_nothing():
    result = simcards.duel("hearts", hero="heuristic", matches=2)
    assert -0.25 < result.edge.low < 0 < 0.5 < result.edge.mean <= result.edge.high <= 0.75
    assert "With heuristic in place of random, there is no clear difference." in str(result)


def test_the_verdict_follows_the_sign_where_low_scores_win():
    assert "With heuristic in place of random, the hero does better." in str(
        simcards.duel("hearts", hero="heuristic", deals=200)
    )
    result = simcards.duel("hearts", hero="random", field="mc:1", baseline="heuristic", deals=200)
    assert "With random in place of heuristic, among mc:1 players, the hero does worse." in str(result)


def many_edges(deals, **match_up):
    """Returns the edges of 200 independent duels of so many deals each."""
    groups = simcards.duel(**match_up, deals=200 * deals, by=f"floor(deal / {deals})").groups
    return [Estimate(*row) for row in groups.select("mean", "low", "high").iter_rows()]


@pytest.mark.slow
def test_intervals_cover_an_ordinary_edge_without_being_idle():
    edges = many_edges(150, game="planted", plugins=TOYS, hero="bold")
    assert np.mean([edge.low <= 1 <= edge.high for edge in edges]) >= 0.95
    assert np.mean([edge.high - edge.low for edge in edges]) < 1.5 * 2 * 1.96 * np.std([edge.mean for edge in edges])


@pytest.mark.slow
def test_intervals_cover_an_edge_that_is_mostly_a_rare_prize():
    match_up = ROSHAMBO | {"hero": "paper", "field": "rock", "rules": {"prize": 520, "declared": 521}}
    edges = many_edges(25, **match_up)
    assert sum(edge.mean == 1 for edge in edges) > 50  # these saw no prize
    assert np.mean([edge.low <= 11 <= edge.high for edge in edges]) >= 0.95


@pytest.mark.slow
def test_tournament(cli, tmp_path):
    bots = "random,heuristic,peek:3"
    result = cli("tournament", "hearts", "--bots", bots, "--deals", 300, "--json", "--plot", tmp_path / "t.png").json
    assert len(result["cells"]) == 6
    assert [entry["bot"] for entry in result["ranking"]] == ["heuristic", "peek:3", "random"]
    for cell in result["cells"]:
        assert cell["edge"] == simcards.duel("hearts", hero=cell["hero"], field=cell["field"], deals=300).edge.to_dict()
    own = [cell["edge"]["mean"] for cell in result["cells"] if cell["hero"] == "heuristic"]
    assert result["ranking"][0]["edge"]["mean"] == pytest.approx(sum(own) / 3)
    assert result["cycles"] == []
    assert (tmp_path / "t.png").read_bytes().startswith(b"\x89PNG")


def test_a_tournament_names_a_clear_winner_only():
    assert "heuristic ranks first." in str(simcards.tournament("hearts", bots="random,heuristic", deals=300))
    result = simcards.tournament("hearts", bots="random,heuristic", matches=2)
    assert "heuristic ranks first, but is not clearly ahead of random." in str(result)
    assert result.ranking["low"].min() >= -0.125
    assert result.ranking["high"].max() <= 0.375


def test_first_place_needs_enough_games_for_all_the_pairs():
    def finding(deals):
        played = simcards.tournament(**ROSHAMBO, bots="paper,rock,rock+play=mc:1", deals=deals, aim="own")
        return str(played).splitlines()[-1]

    assert finding(9).startswith("paper ranks first, but is not clearly ahead")  # 8 would do for one pair
    assert finding(10) == "paper ranks first."


def test_a_cycle_needs_enough_games_for_all_the_cells():
    def played(deals):
        return simcards.tournament(**ROSHAMBO, bots="rock,paper,scissors", deals=deals)

    assert played(8).cycles == [["rock", "scissors", "paper"]]
    assert "rock > scissors > paper > rock" in str(played(8))
    assert (played(7).cells["low"] > 0).sum() == 3  # each would be clear, were it the only one looked at
    assert played(7).cycles == []


def test_cycles():
    beats = {("rock", "scissors"), ("scissors", "paper"), ("paper", "rock"), ("rock", "sand")}
    assert find_cycles(beats, ["sand", "rock", "paper", "scissors"]) == [["rock", "scissors", "paper"]]


@pytest.mark.parametrize("bots", ["random", "random,heuristic,random", ",".join(f"mc:{k}" for k in range(1, 14))])
def test_a_tournament_takes_2_to_12_different_bots(cli, bots):
    assert cli("tournament", "hearts", "--bots", bots).refused("2 to 12 different bots")


@pytest.mark.parametrize(
    ("bot", "deals"), [("heuristic", 100_000), ("mc:2000", 2000), ("ismcts:201", 200), ("expert", 200)]
)
def test_slower_bots_play_fewer_games(bot, deals):
    assert usual_count([make_setup("hearts"), make_setup("hearts", bots=bot)]) == deals
    assert usual_count([make_setup("hearts", bots=bot, unit="match")]) == deals // 10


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
    printed = cli(*command.split(), "--json").out
    assert re.search(r'"cheats": (true|\[\s*["\d])|\(cheats\)', printed)
