"""A place is given by its name, and with a seat if each seat has one."""

import pytest

import simcards
from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import make_setup

GAME = """\
import simcards.plugin as sc
class Mine(sc.HiddenCards, sc.TrickGame):
    name = "mine"
    player_counts = (2,)
    skat = sc.pile()
    gifts = sc.seat_piles()
    def hand_size(self):
        return 2
    def score_range(self):
        return 0, 52
    def score(self, seat):
        return self.size_of("skat")
    def tally(self):
        {}
"""


def written(folder, line):
    (folder / "mine.py").write_text(GAME.format(line))
    return folder / "mine.py"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('self.transfer(self.undealt, to="hands")', 'each seat has its own "hands", so say whose'),
        ('self.known("gifts")', 'each seat has its own "gifts", so say whose'),
        ('self.size_of("hands")', 'each seat has its own "hands", so say whose'),
        ("self.transfer(self.undealt, to=self.skat)", 'in quotes; write `to="skat"`'),
        ("self.transfer(self.undealt, to=self.gifts, seat=1)", 'in quotes; write .*`to="gifts"`'),
    ],
)
def test_a_place_that_is_not_fully_named_is_refused(tmp_path, line, cause):
    plugin = written(tmp_path, line)
    with pytest.raises(simcards.InputError, match=f"mine.py:14: .*{cause}"):
        simcards.simulate("mine", plugins=plugin, deals=1)
    with pytest.raises(simcards.InputError, match=cause):
        make_setup("mine", plugins=read_plugins([plugin])).new_game().tally()


def test_a_shared_place_needs_no_seat_even_if_it_is_chosen_in_play(tmp_path):
    plugin = written(tmp_path, 'self.transfer(self.undealt, to="skat" if self.tricks[0] else "undealt")')
    records = simcards.replay("mine", plugins=plugin, deals=40).records
    assert {record["scores"][0] for record in records} == {0, 48}
