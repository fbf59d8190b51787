"""Every run of a plugin's game plays a few of its games again as plain Python."""

import pytest

import simcards
from simcards import InputError
from simcards.scheduler import play

GAME = """\
import simcards.plugin as sc

class Mine(sc.TrickGame):
    name = "mine"
    player_counts = (2,)
    length = sc.match_deals(3)
    noted = sc.field(fact="a fact")
    def pack(self):
        return sc.ranks("QKA")
    def score_range(self):
        return 0, 7
    def score(self, seat):
        return self.tricks[seat] + {extra}

@sc.bot(Mine, "low")
def low(view, hand, legal):
    return END(legal)

END = sc.lowest
"""
LINE_UPS = ["random", "low", "random,low", "mc:3", lambda view: view.legal_moves[0]]


@pytest.fixture
def plugin(tmp_path):
    def write(extra="0"):
        (tmp_path / "mine.py").write_text(GAME.format(extra=extra))
        return tmp_path / "mine.py"

    return write


def after_compiling(monkeypatch, change):
    """Changes the plugin's Python just before the check, as if the compiler had misread it."""
    check_game = play.check_game

    def changed(setup, *arguments):
        change(setup.definition)
        check_game(setup, *arguments)

    monkeypatch.setattr(play, "check_game", changed)


@pytest.mark.parametrize("unit", ["deal", "match"])
@pytest.mark.parametrize("bots", LINE_UPS)
def test_a_difference_stops_the_run_and_names_a_game_from_the_middle(plugin, monkeypatch, bots, unit):
    asked = {
        "plugins": plugin(),
        "bots": bots,
        "threads": 1,
        "start": 1000,
        {"deal": "deals"}.get(unit, "matches"): 400,
    }
    assert simcards.simulate("mine", **asked).count == 400
    after_compiling(monkeypatch, lambda definition: monkeypatch.setattr(definition.game, "score", lambda *_: 7))
    with pytest.raises(InputError, match=rf"mine\.py:3: {unit} 10[1-9]\d of seed 0 .* `score_0` is \d+ as Python, but"):
        simcards.simulate("mine", **asked)


def test_a_bot_is_checked_too(plugin, monkeypatch):
    def play_high(definition):
        monkeypatch.setitem(definition.bots[0].rule.__globals__, "END", simcards.plugin.highest)

    after_compiling(monkeypatch, play_high)
    with pytest.raises(InputError, match=r"at move 1, low \(.*mine\.py:15\) plays \w\w as Python, but \w\w compiled"):
        simcards.replay("mine", plugins=plugin(), bots="low")


def test_a_score_that_depends_on_whether_rows_are_kept(plugin, cli):
    ran = cli("simulate", "mine", "--plugin", plugin("self.recording"), "--deals", 50, "--threads", 1)
    assert ran.refused("deal 12 of seed 0 comes out otherwise as plain Python")


def test_a_match_without_any_move_is_checked_to_its_end(plugin):
    path = plugin("(seat == 1)")
    path.write_text(
        path.read_text().replace("    def pack", "    def start(self):\n        self.over = True\n    def pack")
    )
    assert simcards.simulate("mine", plugins=path, matches=5).rows["score_1"].to_list() == [3] * 5


def test_forced_moves_are_made_in_python_too(plugin):
    assert simcards.simulate("mine", plugins=plugin(), bots="random+AS,low+KD", deals=100).count == 100


def test_only_a_few_games_are_checked_and_none_of_a_built_in_game(plugin, monkeypatch):
    numbers = []
    monkeypatch.setattr(play, "check_game", lambda setup, number, *_: numbers.append(number))
    simcards.simulate("hearts", deals=100)
    for _ in range(2):
        simcards.simulate("mine", plugins=plugin(), deals=10_000, threads=1)
    assert numbers == [47, 95, 71, 0] * 2
