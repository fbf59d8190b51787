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


RARE = """\
import simcards.plugin as sc

CALL = sc.Decision("call", ("go", "misdeal"))

class Rare(sc.Game):
    name = "rare"
    decisions = (sc.PLAY, CALL)
    def score_range(self):
        return 0, 1
    def start(self):
        self.decision = "call"
    def legal(self, hand):
        return CALL.any if hand == sc.SPADES else CALL.move("go")
    def play(self, move):
        self.over, self.tricks[0] = True, move == CALL.move("misdeal")
    def score(self, seat):
        return self.tricks[seat]
"""


def test_a_move_that_needs_a_rare_hand_is_played_with_that_hand(tmp_path):
    (tmp_path / "rare.py").write_text(RARE)
    asked = {"plugins": tmp_path / "rare.py", "bots": "random+call:misdeal", "deals": 9}
    assert simcards.simulate("rare", hands={0: "AKQJT98765432..."}, **asked).rows["score_0"].sum() == 9
