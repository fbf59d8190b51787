"""A member whose name would make the engine misread a game is refused at its own line."""

import pytest

import simcards

GAME = """\
import simcards.plugin as sc
class Mine(sc.HiddenCards, sc.TrickGame):
    name = "mine"
    def score_range(self):
        return 0, 13
    def score(self, seat):
        return self.tricks[seat]
    {}
"""


def written(folder, member):
    (folder / "mine.py").write_text(GAME.format(member))
    return folder / "mine.py"


@pytest.mark.parametrize(
    ("member", "line", "cause"),
    [
        ('reveal = sc.option(False, "x")', 8, "`reveal`, which the engine needs"),
        ('hand_size = sc.option(5, "x")', 8, "`hand_size`, which the engine needs"),
        ("decisions = sc.field()", 8, "`decisions`, which the engine needs"),
        ("discard = sc.pile()", 8, "`discard`, which the engine needs"),
        ("best = sc.by_seat()", 8, "`best`, which the engine needs"),
        ("watching = sc.field()", 8, "`watching`, which the engine needs"),
        ('players = sc.option(4, "x")', 8, "`players`, which the engine sets"),
        ("cards_each = 5", 2, "`cards_each`, which the engine sets"),
        ('trick = sc.option(4, "x")', 8, "`trick`, which is a field of TrickGame"),
        ("tricks = sc.field()", 8, "`tricks`, which is a field of Game"),
        ("def turn(self): pass", 8, "`turn`, which is a field of Game"),
        ('trick_ = sc.option(4, "x")', 8, 'add `name="trick"`'),
        ("def explain_score(self, seat): pass", 8, "the method `score` of an `sc.narrator`"),
        ('goal = sc.option(4, "x", only="match", name="target")', 8, "already has an option `target`"),
    ],
)
def test_a_misnamed_member_is_refused_at_its_line(tmp_path, member, line, cause):
    with pytest.raises(simcards.InputError, match=rf"^\S*mine.py:{line}: Mine .*{cause}"):
        simcards.simulate("mine", plugins=written(tmp_path, member), deals=1)


def test_a_helpers_name_is_free_and_an_option_may_be_called_like_a_field(tmp_path):
    members = """holder = sc.field()
    price = sc.option(1, "x", name="trick")
    def tally(self):
        self.tricks[0] = self.price"""
    rows = simcards.simulate("mine", plugins=written(tmp_path, members), rules={"trick": 7}, deals=3).rows
    assert rows["score_0"].to_list() == [7] * 3
