from collections import Counter
from dataclasses import replace

import pytest

import simcards
from simcards.catalog.setup import make_setup
from simcards.model.bits import each
from simcards.scheduler.logs import logged_games
from simcards.scheduler.play import play
from simcards.stepping.bot_query import BotQuery

FUN = make_setup("nogas", rules={"contract": "fun"})


def test_a_placebo_rules_out_as_many_moves_as_its_habit_but_any_of_them():
    habit, placebo = (BotQuery(FUN.with_bots(f"random+hold-king{more}")) for more in ("", "+placebo"))
    places = Counter()
    for (deal,) in logged_games(FUN, range(40)):
        referee = habit.referee()
        referee.start(deal)
        for luck, move in enumerate(deal.moves):
            legal, (_, allowed) = referee.legal(), habit.move(referee)
            chosen, left = placebo.move(referee, luck)
            assert (left.bit_count(), left & ~legal, chosen & ~left) == (allowed.bit_count(), 0, 0)
            if legal.bit_count() == 2 and allowed != legal:
                places[list(each(legal)).index(left), left == allowed] += 1
            referee.force(move)
    assert len(places) == 4


def test_a_placebo_plays_alike_in_lanes_and_alone(monkeypatch):
    monkeypatch.setenv("SIMCARDS_BUILD", "lanes")
    setup = FUN.with_bots("heuristic+delay-new-suit+placebo")
    in_lanes, alone = (play(replace(setup, lanes=lanes), range(200), payoffs=True).payoffs for lanes in (None, False))
    assert (in_lanes == alone).all()
    assert (in_lanes != play(FUN.with_bots("heuristic+delay-new-suit"), range(200), payoffs=True).payoffs).any()


def test_a_placebo_needs_a_habit():
    with pytest.raises(simcards.InputError, match=r"A\+HABIT\+placebo"):
        FUN.with_bots("random+placebo")
