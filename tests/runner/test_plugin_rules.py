"""A plugin's rules cannot silently give another game: by their sides, by a hint, or after pickling."""

import pickle
import subprocess
import sys

import pytest

import simcards
from simcards import InputError, envs

pytestmark = pytest.mark.slow

GAME = """\
import pathlib
import simcards.plugin as sc

WORTH = int(pathlib.Path(__file__).with_name("worth.txt").read_text())

class Mine(sc.TrickGame):
    name = "mine"
    player_counts = (2,)
    def pack(self):
        return sc.ranks("QKA")
    def hand_size(self):
        return 4
    def score_range(self):
        return 0, 40
    def score(self, seat):
        return WORTH * self.tricks[seat]
"""
ONE_SIDE = """\
    side = sc.sides()
    def start(self):
        self.side[1] = 0
"""


@pytest.fixture
def plugin(tmp_path):
    def write(more=""):
        (tmp_path / "worth.txt").write_text("1")
        (tmp_path / "mine.py").write_text(GAME + more)
        return tmp_path / "mine.py"

    return write


def test_a_deal_that_ends_with_one_side_is_refused(plugin):
    path, refusal = plugin(ONE_SIDE), r"mine.py:6: .* all its players on one side"
    with pytest.raises(InputError, match=refusal):
        simcards.simulate("mine", plugins=path, deals=5)
    deal = simcards.deal("mine", plugins=path)
    for _ in range(7):
        deal.push(deal.legal_moves[0])
    with pytest.raises(InputError, match=refusal):
        deal.push(deal.legal_moves[0])


def test_a_hint_is_the_games_reveal_rule(plugin):
    def moves(more):
        return simcards.replay("mine", plugins=plugin(more), bots="mc:20", deals=100).records

    assert moves("") != moves("sc.hints(Mine, reveal=sc.reveal_nothing)") == moves("    reveal = sc.reveal_nothing")


UNPICKLE = """\
import pickle, sys, simcards
for pickled in pickle.load(sys.stdin.buffer):
    try:
        pickle.loads(pickled)
    except simcards.InputError as error:
        print(error)
"""


def test_a_pickle_is_refused_once_a_data_file_has_changed(plugin, tmp_path):
    path = plugin()
    pickles = [pickle.dumps(one) for one in (simcards.deal("mine", plugins=path), envs.batch("mine", 2, plugins=path))]
    assert pickle.loads(pickles[0]).legal_moves
    (tmp_path / "worth.txt").write_text("2")
    done = subprocess.run([sys.executable, "-c", UNPICKLE], input=pickle.dumps(pickles), capture_output=True)
    assert done.stdout.decode().count("mine has other rules than when this was pickled") == 2, done.stderr
