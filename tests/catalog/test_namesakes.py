"""Plugins and stored runs that are older than some of the built-in games and options."""

import json
import shutil

import polars as pl
import pytest
from conftest import ROOT, shell

import simcards
from simcards import InputError
from simcards.catalog.plugins import read_plugins
from simcards.catalog.registry import definition, definitions, is_ours
from simcards.store.shards import StoredRun

GAME = """\
import simcards.plugin as sc

class Mine(sc.TrickGame):
    name = "{name}"
    title = "{title}"
    def pack(self):
        return sc.ranks("KA")
    def score(self, seat):
        return self.tricks[seat]
    def score_range(self):
        return 0, 2
"""
HABIT = '\n@sc.habit({game}, "shy")\ndef shy(view, hand, legal):\n    return legal\n'
LATER_KEYS = ("words", "files", "mark", "checksum", "unmarked", "score_range", "sides", "adds_scores", "built_in_game")


def plugin(folder, name="spades", title=""):
    (folder / "mine.py").write_text(GAME.format(name=name, title=title))
    return folder / "mine.py"


def make_old(folder, **changes):
    """As the first release would have stored it."""
    for shard in folder.glob("*.parquet"):
        pl.read_parquet(shard).write_parquet(shard)
    manifest = json.loads((folder / "run.json").read_text())
    kept = {key: value for key, value in manifest.items() if key not in LATER_KEYS}
    (folder / "run.json").write_text(json.dumps(kept | changes))


@pytest.mark.parametrize(
    ("name", "title", "typed"),
    [
        ("spades", "", "Spades"),
        ("hearts", "", "hearts"),
        ("mine", "Euchre", "euchre"),
        ("eights", "Crazy Eights", "crazy-eights"),
    ],
)
def test_a_plugin_wins_by_name_or_by_title(tmp_path, name, title, typed):
    plugins = read_plugins(plugin(tmp_path, name, title))
    assert definition(typed, plugins).game.__name__ == "Mine"
    assert len(definitions(plugins)) == len(definitions())
    assert is_ours(definition(typed).game)


def test_a_helpers_game_wins_too_but_a_habit_for_ours_replaces_nothing(tmp_path):
    plugin(tmp_path)
    start = "import simcards.plugin as sc\n"
    (tmp_path / "a.py").write_text(start + "from mine import Mine" + HABIT.format(game="Mine"))
    (tmp_path / "b.py").write_text(start + "from simcards.rulebook.spades import Spades" + HABIT.format(game="Spades"))
    found = [definition("spades", read_plugins(tmp_path / name)) for name in ("a.py", "b.py")]
    assert [(one.game.__name__, one.habits[0].name) for one in found] == [("Mine", "shy"), ("Spades", "shy")]


@pytest.mark.slow
def test_the_records_and_runs_of_an_installed_namesake_are_its_own(tmp_path):
    plugin(tmp_path)
    (tmp_path / "mine-1.dist-info").mkdir()
    (tmp_path / "mine-1.dist-info/METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1\n")
    (tmp_path / "mine-1.dist-info/entry_points.txt").write_text("[simcards.plugins]\nmine = mine\n")
    run, installed = tmp_path / "run", {"PYTHONPATH": str(tmp_path)}
    command = ["simulate", "spades", "--out", run, "--resume", "--json", "--deals"]
    assert shell(*command, 40, env=installed).json["moves"] == 8
    for _ in ("as it is stored today", "and as the first release stored it"):
        assert StoredRun(run).setup is None
        assert simcards.summarize(run).count == 40
        with pytest.raises(InputError, match="a plugin's spades made it"):
            simcards.simulate("spades", deals=60, out=run, resume=True)
        make_old(run)
    assert StoredRun(run).manifest.about.score_range is None
    assert shell(*command, 60, env=installed).json["count"] == 60

    (tmp_path / "record.json").write_text(json.dumps(simcards.replay("spades", plugins=tmp_path / "mine.py").to_dict()))
    assert shell("check", tmp_path / "record.json", env=installed).status == 0


def test_a_run_of_ours_is_not_resumed_with_a_namesake(tmp_path):
    simcards.simulate("euchre", deals=10, out=tmp_path / "run")
    with pytest.raises(InputError, match="the built-in euchre made it"):
        simcards.simulate("euchre", deals=20, out=tmp_path / "run", resume=True, plugins=plugin(tmp_path, "euchre"))


def test_a_run_of_hearts_from_before_passing_opens_but_is_not_mixed_with_a_newer_heuristic(tmp_path):
    run = shutil.copytree(ROOT / "tests/data/hearts-run-1", tmp_path / "run")
    bots = "heuristic,random,random,random"
    with pytest.raises(InputError, match="different run"):
        simcards.simulate("hearts", bots=bots, deals=80, rules="passing=left", out=run, resume=True)
    with pytest.raises(InputError, match="now comes out otherwise"):
        simcards.simulate("hearts", bots=bots, deals=80, out=run, resume=True)
    assert simcards.summarize(run).seats["mean"].to_list() == [1.88, 7.78, 7.14, 9.2]


def test_an_old_run_of_a_variant_opens_and_resumes(tmp_path):
    path, run = tmp_path / "variant.py", tmp_path / "run"
    path.write_text('from simcards.rulebook.hearts import Hearts\n\nclass Mine(Hearts):\n    name = "mine"\n')
    simcards.simulate("mine", plugins=path, deals=40, out=run)
    make_old(run, rules={"target": 100})
    assert simcards.summarize(run, plugins=path).count == 40
    assert simcards.simulate("mine", plugins=path, deals=60, out=run, resume=True).count == 60
