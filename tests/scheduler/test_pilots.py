"""A forced move that can never be made is refused."""

import pytest

import simcards


@pytest.mark.parametrize(
    ("command", "move"),
    [
        ("simulate euchre --bots random+2C", "2C"),
        ("duel hearts --hero heuristic+pass:QS --field heuristic", "pass:QS"),
        ("simulate bugami --bots random+X1 --rule jokers=0 --matches 5", "X1"),
    ],
)
def test_a_forced_move_that_never_comes_up_is_refused(cli, command, move):
    assert cli(*command.split()).refused(f"can never play {move}")


def test_one_that_comes_up_is_played():
    (record,) = simcards.replay("hearts", rules="passing=left", bots="random+pass:QS").records
    assert "pass:QS" in [move for _, move in record["moves"]]
    assert simcards.simulate("hearts", rules="passing=left", bots="random+pass:QS", deals=10).count == 10
