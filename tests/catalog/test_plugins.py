"""Plugins, their mistakes, and the cache of compiled code."""

import ast
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import OH_HELL, ROOT, TOYS, shell

import simcards

GAME = """\
import simcards.plugin as sc

class Mine(sc.TrickGame):
    name = "mine"
    player_counts = (2,)
    def pack(self):
        return sc.ranks("QKA")
    def score_range(self):
        return 0, 20
    def score(self, seat):
        return self.tricks[seat]
"""
BOT = '@sc.bot(Mine, "mine")\ndef mine(view, hand, legal):\n'


@pytest.fixture
def plugin(tmp_path):
    def write(extra=""):
        (tmp_path / "mine.py").write_text(GAME + extra)
        return tmp_path / "mine.py"

    return write


def test_oh_hell_is_short_and_right():
    assert len(Path(OH_HELL).read_text().partition("@sc.bot")[0].strip().splitlines()) < 60
    for record in simcards.replay("oh-hell", plugins=OH_HELL, deals=200).records:
        (_, turned), *rest = record["moves"]
        bids, leader, tricks = {seat: int(move[4:]) for seat, move in rest[:4]}, 1, [0] * 4
        assert turned[5:] in record["undealt"]
        assert sum(bids.values()) != 10
        for first in range(4, 44, 4):
            trick = rest[first : first + 4]
            assert trick[0][0] == leader
            strength = [
                (card[1] == turned[-1], card[1] == trick[0][1][1], "23456789TJQKA".index(card[0])) for _, card in trick
            ]
            leader = trick[strength.index(max(strength))][0]
            tricks[leader] += 1
        assert record["scores"] == [won + 10 * (won == bids[seat]) for seat, won in enumerate(tricks)]


@pytest.mark.slow
@pytest.mark.parametrize("bot", ["heuristic", "mc:20", "ismcts:50", "expert:64"])
def test_a_new_game_gets_every_bot(bot):
    assert simcards.duel("Oh Hell", plugins=OH_HELL, hero=bot, seat=1, deals=120).edge.low > 1


def test_a_variant_inherits_its_bots():
    rows = simcards.simulate("no-queen", plugins=TOYS, bots="heuristic,random+low,random,random", deals=2000).rows
    assert set(rows.select(r"^score_\d$").sum_horizontal()) == {13}
    assert rows["score_0"].mean() < rows["score_2"].mean() - 1
    assert "no-queen" not in simcards.games().table["name"]


@pytest.mark.parametrize(
    ("extra", "line", "cause"),
    [
        ("    def oops(:\n", 12, "invalid syntax"),
        ("import nowhere\n", 12, "No module named"),
        ("    def beats(self, card):\n        return crad > self.top\n", 13, "`crad` is not defined"),
        ("    def beats(self, card):\n        return card > self.tpo\n", 13, "has no `tpo`"),
        ("    def beats(self, card):\n        return card / 2\n", 13, "`//`"),
        ("    def beats(self, card):\n        return sc.count(card, 2)\n", 13, "argument"),
        ("    def beats(self, card):\n        return self.beats(card)\n", 13, "call itself"),
        ("    def collect(self, seat):\n        self.extra = 1\n", 13, "not a field"),
        ("    def collect(self, seat):\n        self.tricks[seat + 9] += 1\n", 13, "out of range"),
        ("    def collect(self, seat):\n        while seat >= 0:\n            seat += 1\n", 13, "10,000 turns"),
        ("    def legal(self, hand):\n        return hand & self.led\n", 12, "no legal move"),
        ("    def play(self, move):\n        self.turn = self.left(self.turn)\n", 12, "never ends"),
        ("    def play(self, move):\n        self.turn = 5\n", 12, "not a seat"),
        ("    def play(self, move):\n        super().play(move)\n        self.decision = self.name\n", 12, "none of"),
        ("    def beats(self, card):\n        return sc.higest_rank(card)\n", 13, "did you mean `highest_rank`?"),
        ("    def hand_size(self):\n        return 1 // 0\n", 13, "ZeroDivisionError"),
        ("    def hand_size(self):\n        return 40\n", 3, "cannot deal 40"),
        ("    side = sc.sides((0, 0))\n", 3, "all its players on one side"),
        ("    def collect(self, seat):\n        self.hands[seat] = 0\n", 13, "transfer"),
        ("    def collect(self, seat):\n        self.undealt |= self.trick\n", 13, "transfer"),
        ("def drop(hands):\n    hands[0] = 0\nMine.collect = lambda self, seat: drop(self.hands)\n", 13, "transfer"),
        ("    tricks = 5\n", 3, "`tricks`"),
        (BOT + "    return sc.lowest(hand)\n", 12, "not legal"),
        (BOT + "    return legal\n", 12, "not legal"),
        (BOT + "    return view.hands[0]\n", 14, "may not see `hands`"),
        (BOT + "    return view.holder(legal)\n", 14, "may not see `hands`"),
        (BOT + "    view.tricks[0] = 9\n    return legal\n", 14, "may not change"),
        ("import random\n" + BOT + "    return random.choice([1, 2])\n", 15, "pick"),
    ],
)
def test_a_mistake_gets_its_file_line_and_cause(plugin, cli, extra, line, cause):
    path = plugin(extra)
    bots = "mine" if BOT in extra else "random"
    assert cli("simulate", "mine", "--plugin", path, "--bots", bots, "--deals", 100).refused(f"{path}:{line}: ", cause)


def misspelt(tmp_path, right, wrong):
    """The tutorial's game with a slip, and the place of that."""
    text, path = Path(OH_HELL).read_text(), tmp_path / "slip.py"
    path.write_text(text.replace(right, wrong, 1))
    return path, f"{path}:{text[: text.index(right)].count(chr(10)) + 1}: "


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ('view.decision == "bid"', 'view.decision == "bids"'),
        ('view.decision == "bid"', 'view.decision in ("turn", "bids")'),
        ('sc.suit_of(move), "bid"', 'sc.suit_of(move), "bids"'),
        ('self.dealer else "bid"', 'self.dealer else "bids"'),
    ],
)
def test_a_misspelt_decision_is_refused(tmp_path, cli, right, wrong):
    path, place = misspelt(tmp_path, right, wrong)
    assert cli("games", "--plugin", path).refused(f"{place}unknown decision 'bids'. Did you mean 'bid'?")


@pytest.mark.parametrize("command", ["simulate", "replay"])
def test_cards_cannot_be_offered_as_bids(tmp_path, cli, command):
    path, _ = misspelt(tmp_path, 'self.decision == "bid"', 'self.decision == "turn"')
    assert cli(command, "oh-hell", "--plugin", path, "--deals", 9).refused("not among the words of the decision")


def test_a_run_is_stored_though_a_seat_is_dealt_no_cards(plugin, tmp_path):
    rules = "    def hand_size(self, seat):\n        return 0 if seat else 1\n"
    rules += "    def start(self):\n        self.turn = 0\n    def play(self, move):\n        self.over = True\n"
    assert simcards.simulate("mine", plugins=plugin(rules), deals=10, out=tmp_path / "run").count == 10


def test_a_match_that_never_ends(plugin, cli):
    path = plugin("    def match_over(self):\n        return False\n")
    assert cli("simulate", "mine", "--plugin", path, "--matches", 2).refused(f"{path}:12", "never ends")


def test_a_card_that_a_rule_turns_up_needs_no_reveal(plugin, cli):
    turning = "    def collect(self, seat):\n        self.discard(sc.highest(self.undealt))\n"
    source = plugin(f"{turning}    def hand_size(self):\n        return 3\n    player_counts = (3,)\n")
    assert cli("verify", "mine", "--plugin", source).status == 0


@pytest.mark.parametrize(
    ("extra", "check", "cause"),
    [
        ("    def score_range(self):\n        return 0, 1\n", "it ends", "score_range"),
        ("    def reveal(self, move):\n        pass\n", "its sampled worlds fit", "does not fit"),
        ("    def reveal(self, move):\n        self.lacks[0] = sc.SPADES\n", "its sampled worlds fit", "true hands"),
        (
            "    spy = sc.field()\n    def collect(self, seat):\n        self.spy = self.hands[0]\n",
            "its bots do not peek",
            "`spy`",
        ),
    ],
)
def test_verify_finds_what_is_wrong(plugin, cli, extra, check, cause):
    ran = cli("verify", "mine", "--plugin", plugin(extra + "    player_counts = (3,)\n"))
    assert ran.status == 1
    assert re.search(f"FAILED +{check} .*{cause}", ran.out)


@pytest.mark.slow
def test_edits_compile_and_nothing_else_does(plugin, tmp_path):
    (tmp_path / "helper.py").write_text("EXTRA = 0\n")
    path = plugin("    def score(self, seat):\n        return self.tricks[seat] + helper.EXTRA\nimport helper\n")

    def run(*more):
        ran = shell(
            "simulate",
            "mine",
            "--plugin",
            path,
            "--json",
            *more,
            env={"SIMCARDS_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"},
        )
        return round(sum(seat["mean"] for seat in ran.json["seats"])), "Compiling code for" in ran.err

    assert [run(), run("--rule", "target=5")] == [(6, True), (6, False)]
    (tmp_path / "helper.py").write_text("EXTRA = 1\n")
    assert [run(), run()] == [(8, True), (8, False)]


def test_an_edit_within_one_process(plugin):
    for factor in (1, 2):
        path = plugin(f"    def score(self, seat):\n        return {factor} * self.tricks[seat]\n")
        assert simcards.simulate("mine", plugins=path, deals=10).seats["mean"].sum() == pytest.approx(6 * factor)


@pytest.mark.parametrize(
    "reading",
    [
        "WORTH = read()\nMine.score = lambda self, seat: WORTH * self.tricks[seat]\n",
        "def set_up(self, *given):\n    sc.TrickGame.__init__(self, *given)\n    self.worth = read()\n"
        "Mine.__init__ = set_up\nMine.score = lambda self, seat: self.worth * self.tricks[seat]\n",
        "Mine.score = lambda self, seat: read() * self.tricks[seat]\n",
    ],
)
def test_a_data_file_that_changes_within_one_process(plugin, tmp_path, reading):
    start = f"import polars\ndef read():\n    return polars.read_csv({str(tmp_path / 'worth.csv')!r}).item()\n"
    path = plugin(start + reading)
    for worth in (1, 3, 1):
        (tmp_path / "worth.csv").write_text(f"worth\n{worth}\n")
        assert simcards.simulate("mine", plugins=path, deals=10).seats["mean"].sum() == pytest.approx(6 * worth)


def test_a_variable_that_a_rule_reads_changes_within_one_process(plugin, monkeypatch):
    rule = "    def score(self, seat):\n        return worth() * self.tricks[seat]\n"
    path = plugin(rule + "import os\ndef worth():\n    return int(os.environ['WORTH'])\n")
    for worth in (1, 3):
        monkeypatch.setenv("WORTH", str(worth))
        assert simcards.simulate("mine", plugins=path, deals=10).seats["mean"].sum() == pytest.approx(6 * worth)


def test_a_file_that_was_missing_is_read_once_it_is_there(plugin, tmp_path):
    data = tmp_path / "worth.txt"
    rule = f"    def score(self, seat):\n        return int(Path({str(data)!r}).read_text()) * self.tricks[seat]\n"
    path = plugin(rule + "from pathlib import Path\n")
    with pytest.raises(simcards.InputError, match=r"mine\.py:13: FileNotFoundError"):
        simcards.simulate("mine", plugins=path, deals=10)
    data.write_text("2")
    assert simcards.simulate("mine", plugins=path, deals=10).seats["mean"].sum() == pytest.approx(12)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("value", "cause"),
    [("len(open(__file__).read())", "move the `.read` into a helper"), ("int('x')", "ValueError")],
)
def test_a_feature_that_always_fails_gets_its_line(plugin, cli, value, cause, as_users_run_it):
    path = plugin(f'@sc.feature(Mine, "f", values=5)\ndef f(view, hand, move):\n    return {value}\n')
    assert cli("duel", "mine", "--plugin", path, "--hero", "learned", "--deals", 10).refused(f"{path}:14: ", cause)


@pytest.mark.slow
def test_an_installed_plugin(plugin, tmp_path):
    plugin()
    (tmp_path / "mine-1.dist-info").mkdir()
    (tmp_path / "mine-1.dist-info/METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1\n")
    (tmp_path / "mine-1.dist-info/entry_points.txt").write_text("[simcards.plugins]\nmine = mine\nbroken = nowhere\n")
    ran = shell("simulate", "mine", "--deals", 10, "--json", env={"PYTHONPATH": str(tmp_path)})
    assert (ran.json["game"], "broken is left out" in ran.err) == ("mine", True)


@pytest.mark.slow
def test_the_cache(tmp_path):
    """Cold starts at once; two games compiled apart and loaded together; damage; and nowhere to write."""
    env = {"SIMCARDS_CACHE_DIR": str(tmp_path / "cache")}

    def run(game, env=env):
        return shell("simulate", game, "--deals", 1000, "--json", env=env)

    for command in (["--help"], ["rules", "hearts"], ["simulate", "hearts", "--rule", "x=1"]):
        shell(*command, env=env)
    assert not (tmp_path / "cache").exists()
    expected = {game: simcards.simulate(game, deals=1000).to_dict() for game in ("hearts", "mismatch")}
    with ThreadPoolExecutor(3) as pool:
        assert [ran.json for ran in pool.map(run, ["hearts", "mismatch", "hearts"])] == [
            *expected.values(),
            expected["hearts"],
        ]
    assert {path.suffix for path in (tmp_path / "cache").iterdir()} == {".kernel"}
    assert "Compiling" not in shell("simulate", "hearts", "--matches", 9, "--rule", "target=9", env=env).err

    both = "import simcards; print([simcards.simulate(game, deals=1000).to_dict() for game in ('hearts', 'mismatch')])"
    assert subprocess.check_output([sys.executable, "-c", both], env=os.environ | env, text=True).strip() == str(
        list(expected.values())
    )

    for path in (tmp_path / "cache").iterdir():
        path.write_bytes(path.read_bytes()[:-100] + b"x" * 100)
    again = run("hearts")
    assert (again.json, "Compiling" in again.err, "Compiling" in run("hearts").err) == (expected["hearts"], True, False)

    (tmp_path / "file").touch()
    homeless = run("hearts", {"SIMCARDS_CACHE_DIR": "", "HOME": str(tmp_path / "file"), "XDG_CACHE_HOME": ""})
    assert (homeless.json, "cannot be kept" in homeless.err) == (expected["hearts"], True)


@pytest.mark.slow
def test_the_tutorial(as_users_run_it, tmp_path, cli, monkeypatch):
    """Its Python blocks make up the example, and its commands work."""
    page = (ROOT / "docs/tutorial.md").read_text()
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    example = Path(OH_HELL).read_text()
    assert (code.split(), ast.dump(ast.parse(code))) == (example.split(), ast.dump(ast.parse(example)))
    commands = re.findall(r"^simcards (.*)", page, re.MULTILINE)
    assert len(commands) >= 4
    monkeypatch.chdir(tmp_path)
    for command in commands:
        quicker = {"1M": 1000, "10k": 100, "500": 50, "oh_hell.py": OH_HELL}  # other tests compile that file too
        ran = cli(*(quicker.get(word, word) for word in command.split()))
        assert (ran.status, "Oh Hell" in ran.out) == (0, True), command


@pytest.mark.slow
def test_a_variant_with_other_duties_gets_worlds_that_fit(tmp_path):
    """Collusion's own `reveal` takes a discard for a void, which is wrong where nobody need follow suit."""
    lines = ["from simcards.rulebook.collusion import Collusion", "class Free(Collusion):", "    name = 'free'"]
    (tmp_path / "free.py").write_text("\n".join([*lines, "    def legal(self, hand):", "        return hand"]))
    assert simcards.verify("free", plugins=tmp_path / "free.py", deals=40).passed


def test_a_variant_of_fun_that_never_ends(tmp_path, cli):
    lines = ["from simcards.rulebook.nogas import Nogas", "class Stuck(Nogas):", "    name = 'stuck'"]
    (tmp_path / "stuck.py").write_text("\n".join([*lines, "    def play_fun(self, move):", "        pass"]))
    assert cli("simulate", "stuck", "--plugin", tmp_path / "stuck.py").refused("stuck.py:2", "never ends")
