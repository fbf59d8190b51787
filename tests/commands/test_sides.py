"""Partners in the commands that measure. Duels are held against the rows of the line-ups that they stand for."""

import math

import numpy as np
import pytest
from conftest import ROOT

import simcards
from simcards.analyses.duel.contests import EDGE, GAIN, HARM, LEAD, Payoffs, contest
from simcards.catalog.description import describe
from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import make_setup
from simcards.model.sides import EXACT_SCALE
from simcards.query.tables import setup_columns
from simcards.scheduler.play import play

TEAMS = str(ROOT / "tests" / "plugins" / "teams.py")
HERO, DEALS = "mc:4", 300


def scores(*bots):
    """Of Euchre, by seat. A dash is a random player."""
    line_up = ["random" if bot == "-" else bot for bot in bots]
    return simcards.simulate("euchre", bots=line_up, deals=DEALS).seats["mean"].to_list()


def team_setup(name, **flags):
    return make_setup(name, plugins=read_plugins(TEAMS), **flags)


def test_the_hero_takes_each_side_in_turn():
    usual, first, second = scores("-"), scores(HERO, "-", HERO, "-"), scores("-", HERO, "-", HERO)
    played = simcards.duel("euchre", hero=HERO, deals=DEALS)
    edges = [first[0] - usual[0], second[1] - usual[1]]
    assert played.seats["mean"].to_list() == pytest.approx(edges * 2)
    assert played.edge.mean == pytest.approx(np.mean(edges))
    assert played.lead.mean == pytest.approx((first[0] - first[1] + second[1] - second[0]) / 2)
    assert str(played).count("edge in seats") == 2
    assert played.to_dict()["sides"] == [[0, 2], [1, 3]]
    cell = simcards.tournament("euchre", bots=[HERO, "random"], deals=DEALS).cells.row(0, named=True)
    assert (cell["hero"], cell["mean"]) == (HERO, played.edge.mean)


def test_in_one_seat_the_hero_has_the_fields_bot_or_the_ally_as_its_partner():
    usual, alone = scores("-"), scores("-", HERO, "-", "-")
    played = simcards.duel("euchre", hero=HERO, seat=1, deals=DEALS)
    assert (played.edge.mean, played.lead.mean) == pytest.approx((alone[1] - usual[1], alone[1] - alone[0]))
    assert "with random as its partner" in str(played)
    allied = simcards.duel("euchre", hero=HERO, seat=1, ally="mc:2", deals=DEALS)
    assert allied.edge.mean == pytest.approx(scores("-", HERO, "-", "mc:2")[1] - scores("-", "-", "-", "mc:2")[1])
    pairs = contest(make_setup("euchre"), HERO, "random", ally="mc:2").pairs
    assert [(pair.seats, pair.with_hero.bots.index("mc:2")) for pair in pairs] == [((n,), n ^ 2) for n in range(4)]


def test_harm_is_what_the_other_side_loses():
    usual, first, second = scores("-"), scores(HERO, "-", HERO, "-"), scores("-", HERO, "-", HERO)
    harm = contest(make_setup("euchre"), HERO, "random").moments(Payoffs(range(DEALS)), HARM)
    assert harm.mean == pytest.approx((usual[1] - first[1] + usual[0] - second[0]) / 2)


def test_the_limits_of_a_gain_in_matches_are_those_of_two_sides():
    played = contest(make_setup("euchre", unit="match"), HERO, "random")
    assert [played.limits(gain) for gain in (EDGE, LEAD, HARM)] == [(-0.5, 0.5), (-1, 1), (-0.5, 0.5)]


def test_sides_of_unequal_size_count_alike():
    played = contest(team_setup("loner"), HERO, "random")
    alone, together = (pair.with_hero for pair in played.pairs)
    payoffs = Payoffs(range(1))
    scores_and_leads = {played.setup: [1, 2, 1, -30, 60, 0], alone: [3, 1, 0, 150, -120, -180]}
    scores_and_leads[together] = [0, 3, 1, -120, 180, 60]
    scales = np.repeat([[1], [EXACT_SCALE // 60]], 3, axis=0)  # those leads are in sixtieths
    payoffs.update({setup: np.array([row]).T * scales for setup, row in scores_and_leads.items()})
    measured = {gain: played.measure(payoffs, gain) for gain in (*played.reported, HARM)}
    gains = {gain: values[0] / divisor for gain, (values, divisor) in measured.items()}
    assert gains == {GAIN: 2.25, EDGE: 1.25, LEAD: 2.25, HARM: 1, (0,): 2, (1, 2): 0.5}


def test_a_deal_goes_to_the_side_with_the_better_mean():
    """Two tricks alone beat the partners' two and none, which have a mean of one."""
    rows = simcards.simulate("loner", plugins=TEAMS, deals=DEALS).rows
    alone, together = rows["score_0"], (rows["score_1"] + rows["score_2"]) / 2
    assert ((alone == 2) & (rows["score_1"] == 2)).any()
    assert rows["win_0"].to_list() == ((alone > together) + (alone == together) / 2).to_list()


def test_where_sides_change_each_seat_is_its_own_hero_and_may_lose_to_three_winners():
    setup = team_setup("outcast", hands={0: "AS"})
    assert contest(setup, HERO, "random").hero_seats == [(0,), (1,), (2,), (3,)]
    assert simcards.simulate("outcast", plugins=TEAMS, deals=DEALS)._charts()[2].reference == pytest.approx(0.75)


def test_where_sides_change_the_aim_is_the_lead_over_that_deals_rivals():
    results, aims = play(team_setup("outcast"), range(20), payoffs=True).payoffs.reshape(2, 4, -1)
    assert (aims == np.where(results, EXACT_SCALE, -EXACT_SCALE)).all()
    assert contest(team_setup("outcast"), HERO, "random").limits(GAIN) == (-2, 2)


def test_a_simulation_and_its_stored_run_show_two_sides(tmp_path):
    played = simcards.simulate("euchre", deals=DEALS, out=tmp_path)
    for result in (played, simcards.summarize(tmp_path)):
        wins = result._charts()[2]
        assert (wins.labels, wins.reference) == (["seats 0 and 2: random", "seats 1 and 3: random"], 0.5)
        assert "Sides: seats 0 and 2 against seats 1 and 3." in str(result)
    assert simcards.summarize(tmp_path, by="alone")._charts()[0].series == ["seats 0 and 2", "seats 1 and 3"]


def test_a_total_has_the_sign_of_the_scores_only_if_it_is_their_sum():
    assert describe(make_setup("euchre", unit="match")).score_limits == (0, math.inf)
    assert describe(make_setup("briscola", unit="match")).score_limits == (-math.inf, math.inf)


@pytest.mark.parametrize(("game", "most"), [("briscola", 20), ("spades", 13), ("euchre", 24)])
def test_the_limit_on_tricks_allows_for_a_stock_and_for_seats_that_sit_out(game, most):
    assert setup_columns(make_setup(game))["tricks_0"].limits == (0, most)
