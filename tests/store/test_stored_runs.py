"""A stored run is what it says: no foreign shard is counted, no two rules are mixed, and nothing sound is maligned."""

import errno
import json
import os
import shutil
from pathlib import Path

import filelock
import polars as pl
import pytest
from conftest import ROOT

import simcards
from simcards import InputError

PLUGIN = """\
import simcards.plugin as sc
import util
LOW = open("ranks.txt").read().strip()
class Mine(sc.TrickGame):
    name = "mine"
    player_counts = (2,)
    def pack(self):
        return sc.ranks(LOW + util.HIGH)
    def score_range(self):
        return 0, 26
    def score(self, seat):
        return self.tricks[seat]
"""


def make(folder, game="bugami", counts=(100, 200), **flags):
    """A run with a shard for each count. Gives the shards."""
    for count in counts:
        simcards.simulate(game, deals=count, out=folder, resume=True, **flags)
    return sorted(Path(folder).glob("*.parquet"))


def edit_manifest(folder, drop=(), **changes):
    path = Path(folder) / "run.json"
    path.write_text(json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k not in drop} | changes))


def as_the_first_release_wrote_it(folder, **changes):
    for shard in Path(folder).glob("*.parquet"):
        pl.read_parquet(shard).write_parquet(shard)
    edit_manifest(folder, drop=("words", "files", "mark", "unmarked", "sides", "built_in_game"), **changes)


def refused_by_both(folder, message, game="bugami", **flags):
    before = {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    for attempt in (lambda: simcards.summarize(folder), lambda: make(folder, game, [300], **flags)):
        with pytest.raises(InputError, match=message) as raised:
            attempt()
        assert "delete" not in str(raised.value).lower()
    assert before == {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    return True


@pytest.mark.parametrize("theirs_is_old", [False, True])
@pytest.mark.parametrize("ours_is_old", [False, True])
@pytest.mark.parametrize("other", [{"seed": 1}, {"rules": {"jokers": 1}}, {"bots": "heuristic"}, {"players": 5}])
def test_a_shard_of_another_run_is_refused(tmp_path, other, ours_is_old, theirs_is_old):
    ours, theirs = make(tmp_path / "ours"), make(tmp_path / "theirs", **other)
    for name, is_old in (("ours", ours_is_old), ("theirs", theirs_is_old)):
        if is_old:
            as_the_first_release_wrote_it(tmp_path / name)
    shutil.copy(theirs[1], ours[1])
    assert refused_by_both(tmp_path / "ours", f"{ours[1].name} (does not belong|holds a different run)")


def test_a_shard_of_the_same_games_is_welcome(tmp_path):
    ours, theirs = make(tmp_path / "ours"), make(tmp_path / "theirs", counts=[100], start=100)
    assert ours[1].read_bytes() == theirs[0].read_bytes()
    pl.read_parquet(ours[0]).write_parquet(ours[0], compression="snappy")
    assert simcards.summarize(tmp_path / "ours").count == 200


@pytest.mark.parametrize(
    ("counts", "start", "message"), [([50], 0, "overlap"), ([50], 200, "games 0 to 199"), ([100], 150, "games 0 to")]
)
def test_a_shard_out_of_place_is_refused(tmp_path, counts, start, message):
    make(tmp_path / "ours")
    shutil.copy(make(tmp_path / "theirs", counts=counts, start=start)[0], tmp_path / "ours")
    assert refused_by_both(tmp_path / "ours", message)


def test_a_renamed_shard_is_refused_and_a_stray_one_told_of(tmp_path, caplog):
    first, second = make(tmp_path)
    shutil.copy(first, tmp_path / "copy.parquet")
    assert (simcards.summarize(tmp_path).count, "copy.parquet is not named as a shard" in caplog.text) == (200, True)
    shutil.copy(first, second)
    assert refused_by_both(tmp_path, "other games than its name says")


def test_no_changed_byte_changes_a_figure(tmp_path):
    (shard,) = make(tmp_path, counts=[100])
    data = shard.read_bytes()
    for place in range(100, len(data) // 2, len(data) // 20):
        shard.write_bytes(data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :])
        with pytest.raises(InputError, match="damaged"):
            simcards.summarize(tmp_path)


@pytest.mark.parametrize("method", ["read_bytes", "iterdir"])
def test_what_cannot_be_read_is_not_called_damaged(tmp_path, monkeypatch, method):
    def denied(path):
        raise PermissionError(errno.EACCES, "Permission denied")

    make(tmp_path)
    monkeypatch.setattr(Path, method, denied)
    with pytest.raises(InputError, match=r"^cannot read .*: Permission denied\.$"):
        simcards.summarize(tmp_path)


@pytest.mark.parametrize(
    "change", [{"columns": ["deal"]}, {"bots": [1, 2, 3, 4]}, {"count": -1}, {"measures": [5]}, {"words": [5]}]
)
def test_a_manifest_that_cannot_be_right(tmp_path, change):
    make(tmp_path)
    edit_manifest(tmp_path, **change)
    assert refused_by_both(tmp_path, "does not describe a run")


@pytest.mark.parametrize("name", ["~/run", "a [1]*?", os.fsdecode(b"caf\xe9")])
def test_a_folder_of_any_name(tmp_path, monkeypatch, name):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    make(name)
    assert (simcards.summarize(name).count, (tmp_path / "~").exists()) == (200, False)


def test_a_folder_that_only_looks_used(tmp_path):
    for name in (".DS_Store", "Thumbs.db", "._x"):
        (tmp_path / name).touch()
    (tmp_path / "plots").mkdir()
    assert len(make(tmp_path)) == 2


@pytest.mark.parametrize("error", [NotImplementedError(), OSError(errno.ENOLCK, "No locks available")])
def test_a_file_system_without_locks(tmp_path, monkeypatch, caplog, error):
    def acquire(lock):
        raise error

    monkeypatch.setattr(filelock.FileLock, "acquire", acquire)
    assert (len(make(tmp_path)), "cannot be locked" in caplog.text) == (2, True)


def test_a_lock_file_of_old_does_not_block_where_there_is_no_flock(tmp_path, monkeypatch):
    def flock(descriptor, operation):
        raise OSError(errno.ENOSYS, "Function not implemented")

    make(tmp_path)
    (tmp_path / ".lock").touch()
    monkeypatch.setattr("fcntl.flock", flock)
    assert len(make(tmp_path, counts=[300])) == 3


def test_after_our_code_changed_a_run_resumes_only_if_every_game_comes_out_the_same(tmp_path):
    shards = make(tmp_path, counts=(100, 5000), bots="heuristic")
    as_the_first_release_wrote_it(tmp_path, bot_code="another")
    rows = pl.read_parquet(shards[1])
    rows.with_columns(pl.col("score_0") + (pl.col("deal") == 4990)).write_parquet(shards[1])
    with pytest.raises(InputError, match="deal 4,990 now comes out otherwise"):
        make(tmp_path, counts=[6000], bots="heuristic")
    rows.write_parquet(shards[1])
    make(tmp_path, counts=[6000], bots="heuristic")
    whole = simcards.simulate("bugami", deals=6000, bots="heuristic").to_dict()
    assert whole.items() <= simcards.summarize(tmp_path).to_dict().items()


def test_a_run_keeps_its_mark_and_its_sums_when_our_code_changes(tmp_path, monkeypatch):
    make(tmp_path, bots="heuristic")
    monkeypatch.setattr("simcards.store.manifest.source_digest", lambda *parts: "another")
    resumed = simcards.simulate("bugami", deals=300, bots="heuristic", out=tmp_path, resume=True).to_dict()
    assert resumed == simcards.simulate("bugami", deals=300, bots="heuristic").to_dict()
    assert resumed.items() <= simcards.summarize(tmp_path).to_dict().items()


def test_without_its_game_a_run_takes_no_shard_that_lacks_its_mark(tmp_path):
    shards = make(tmp_path)
    edit_manifest(tmp_path, game="unknown")
    pl.read_parquet(shards[1]).write_parquet(shards[1])
    with pytest.raises(InputError, match="lacks the mark"):
        simcards.summarize(tmp_path)


def test_a_run_of_bots_that_have_changed_still_opens(tmp_path, caplog):
    make(tmp_path)
    as_the_first_release_wrote_it(tmp_path, bots=["heuristic"] * 4, bot_code="another")
    assert (simcards.summarize(tmp_path).count, "cannot be checked" in caplog.text) == (200, True)


def test_a_plugins_run_is_not_resumed_under_other_rules(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"mine.py": PLUGIN, "util.py": "HIGH = 'A'", "ranks.txt": "QK"}
    for name, text in files.items():
        Path(name).write_text(text)
    make("run", "mine", plugins="mine.py")
    shutil.copytree("run", "old")
    as_the_first_release_wrote_it("old")
    for name, changed in (("util.py", "HIGH = 'TA'"), ("ranks.txt", "JQK")):
        Path(name).write_text(changed)
        for folder, message in (("run", f"{name} has changed"), ("old", "deal 0 now comes out otherwise")):
            with pytest.raises(InputError, match=message):
                make(folder, "mine", [300], plugins="mine.py")
        Path(name).write_text(files[name])
    for folder in ("run", "old"):
        make(folder, "mine", [300], plugins="mine.py")
        assert simcards.summarize(folder).count == 300


def test_one_changed_figure_is_caught_by_playing_again(tmp_path):
    shards = make(tmp_path)
    as_the_first_release_wrote_it(tmp_path)
    pl.read_parquet(shards[1]).with_columns(pl.col("moves") + (pl.col("deal") == 120)).write_parquet(shards[1])
    assert refused_by_both(tmp_path, "deal 120 (now )?comes out otherwise")


@pytest.mark.parametrize("age", ["new", "old", "old, of an unknown game"])
def test_where_knows_words_that_the_first_shard_lacks(tmp_path, age):
    (first, _), flags = make(tmp_path, counts=(1, 200)), {"game": "unknown"} if "unknown" in age else {}
    if age != "new":
        as_the_first_release_wrote_it(tmp_path, **flags)
    word = next(word for word in "CDHS" if word not in pl.read_parquet(first).row(0))
    expected = pl.read_parquet(tmp_path / "*.parquet").filter(bid_0=word).height
    assert simcards.summarize(tmp_path, where=f"bid_0 = '{word.lower()}'").count == expected > 0
    if not flags:
        with pytest.raises(InputError, match="Did you mean 'misere'"):
            simcards.summarize(tmp_path, where="bid_0 = 'misery'")


def test_a_run_of_the_first_release_opens_after_it_is_extended(tmp_path):
    shutil.copytree(ROOT / "tests/data/run-1", tmp_path / "run")
    make(tmp_path / "run")
    assert simcards.summarize(tmp_path / "run").count == 200


def test_no_interval_rests_on_a_range_that_a_stored_score_broke(tmp_path, caplog):
    rows = pl.read_parquet(make(tmp_path, "hearts", counts=[200]))
    number = rows.filter(pl.max_horizontal(r"^score_\d$") > 25)[0, "deal"]
    summaries = []
    for declared in ([0, 25], None):
        edit_manifest(tmp_path, score_range=declared)
        summaries.append(simcards.summarize(tmp_path, where="score_0 = 0").to_dict())
    assert summaries[0] == summaries[1]
    assert f"scores 26 in the stored deal {number}, outside" in caplog.text
