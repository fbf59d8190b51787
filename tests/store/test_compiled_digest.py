"""`--resume` notices rules that differ although no file does."""

import json

import pytest
from conftest import shell

PLUGIN = """\
import os
import simcards.plugin as sc
IN_CODE, IN_SET_UP = map(int, os.environ["BONUSES"].split())
class Mine(sc.TrickGame):
    name = "mine"
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.bonus = IN_SET_UP
    def score_range(self):
        return 0, 500
    def score(self, seat):
        return IN_CODE + self.bonus if self.tricks[seat] == 11 else 13 // (self.tricks[seat] + 1)
"""
DEALS = 200_000
REPLAYING = "its games are played again"


def store(folder, bonuses, *flags, deals=DEALS, **env):
    folder.mkdir(exist_ok=True)
    (folder / "mine.py").write_text(PLUGIN)
    arguments = ("--plugin", folder / "mine.py", "--deals", deals, "--out", folder / "run", "--resume", *flags)
    return shell("simulate", "mine", *arguments, env={"BONUSES": bonuses} | env)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    assert store(folder, "50 7").status == 0
    return folder


@pytest.mark.parametrize("bonuses", ["60 7", "50 8"])
def test_other_rules_from_the_environment_are_not_mixed_in(stored, bonuses):
    ran = store(stored, bonuses, deals=DEALS + 1)
    assert ran.status == 2
    assert REPLAYING in ran.err
    assert "holds a different run" in ran.err


def test_the_same_rules_need_only_a_sample(stored):
    ran = store(stored, "50 7")
    assert ran.status == 0
    assert REPLAYING not in ran.err


def test_the_manifest_is_the_same_in_another_folder_and_on_another_cpu(stored, tmp_path):
    assert store(tmp_path, "50 7", "--threads", 1, NUMBA_CPU_NAME="generic").status == 0
    assert (tmp_path / "run/run.json").read_bytes() == (stored / "run/run.json").read_bytes()


def test_a_run_without_the_digest_is_played_again_and_gains_it(stored):
    path = stored / "run/run.json"
    manifest = json.loads(path.read_text())
    path.write_text(json.dumps({key: value for key, value in manifest.items() if key != "compiled"}))
    ran = store(stored, "50 7")
    assert ran.status == 0
    assert REPLAYING in ran.err
    assert json.loads(path.read_text()) == manifest
