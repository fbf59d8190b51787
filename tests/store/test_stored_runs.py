"""A stored run is what it says: no foreign shard is counted, no two rules are mixed, and nothing sound is maligned."""

import errno
import json
import logging
import os
import shutil
from dataclasses import replace
from pathlib import Path

import filelock
import polars as pl
import pytest
from conftest import ROOT, shell, stored

import simcards
from simcards import InputError
from simcards.store.manifest import read_manifest

PLUGIN = """\
import os
import simcards.plugin as sc
import util
IN_CODE, IN_SET_UP = map(int, os.environ["BONUSES"].split())
class Mine(sc.TrickGame):
    name = "mine"
    player_counts = (2,)
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.bonus = IN_SET_UP
    def pack(self):
        return sc.ranks(util.RANKS)
    def score_range(self):
        return 0, 500
    def score(self, seat):
        return IN_CODE + self.bonus if self.tricks[seat] == 6 else self.tricks[seat]
"""
REPLAYING = "its games are played again"
DATA = ROOT / "tests/data"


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
    later = "words", "files", "mark", "unmarked", "sides", "built_in_game", "compiled", "finished", "checksum"
    edit_manifest(folder, drop=later, **changes)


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


@pytest.mark.parametrize("change", [{"bots": [1, 2, 3, 4]}, {"count": -1}, {"measures": [5]}, {"words": [5]}])
def test_a_manifest_that_cannot_be_right(tmp_path, change):
    make(tmp_path)
    edit_manifest(tmp_path, drop=["checksum"], **change)
    assert refused_by_both(tmp_path, "does not describe a run")


def test_a_manifest_with_other_columns_than_its_shards(tmp_path):
    make(tmp_path)
    edit_manifest(tmp_path, drop=["checksum"], columns=["deal"])
    assert refused_by_both(tmp_path, "does not fit its shards|other columns")


@pytest.mark.parametrize("change", [{"seed": 5}, {"low_wins": True}, {"score_range": [0, 9]}, {"finished": False}])
def test_an_edited_manifest_is_refused(tmp_path, change):
    make(tmp_path)
    edit_manifest(tmp_path)  # only its layout changes
    assert simcards.summarize(tmp_path).count == 200
    edit_manifest(tmp_path, **change)
    assert refused_by_both(tmp_path, "it has been edited")


@pytest.mark.parametrize("change", [{"seed": 5}, {"bots": ["mc:2"] * 4}, {"game": "spades"}])
def test_an_edited_request_is_refused_in_a_run_from_before_checksums(tmp_path, change):
    shutil.copytree(Path(__file__).parents[1] / "data/euchre-run-1", tmp_path, dirs_exist_ok=True)
    edit_manifest(tmp_path, files={"gained on resuming": "0"})
    assert simcards.summarize(tmp_path).count
    edit_manifest(tmp_path, **change)
    with pytest.raises(InputError, match="does not fit its shards"):
        simcards.summarize(tmp_path)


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
def test_no_run_is_written_without_a_lock(tmp_path, monkeypatch, error):
    def acquire(lock):
        raise error

    monkeypatch.setattr(filelock.FileLock, "acquire", acquire)
    with pytest.raises(InputError, match="lock"):
        make(tmp_path)
    assert not list(tmp_path.iterdir())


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
    manifest = read_manifest(tmp_path)
    (tmp_path / "run.json").write_bytes(replace(manifest, about=replace(manifest.about, game="unknown")).to_bytes())
    pl.read_parquet(shards[1]).write_parquet(shards[1])
    with pytest.raises(InputError, match="lacks the mark"):
        simcards.summarize(tmp_path)


def test_a_run_of_bots_that_have_changed_still_opens(tmp_path, caplog):
    make(tmp_path)
    as_the_first_release_wrote_it(tmp_path, bots=["heuristic"] * 4, bot_code="another")
    assert (simcards.summarize(tmp_path).count, "cannot be checked" in caplog.text) == (200, True)


@pytest.fixture
def resume_mine(tmp_path, monkeypatch, caplog):
    """Stores 200 deals of a plugin's game in `run`, and gives a function that extends them with these bonuses."""
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.INFO, "simcards")

    def resume(bonuses, count=300, ranks="QKA"):
        monkeypatch.setenv("BONUSES", bonuses)
        folder = tmp_path / f"{bonuses} {ranks}"
        folder.mkdir(exist_ok=True)
        (folder / "mine.py").write_text(PLUGIN)
        (folder / "util.py").write_text(f"RANKS = {ranks!r}")
        return make("run", "mine", [count], plugins=folder / "mine.py")

    resume("50 7", count=200)
    return resume


@pytest.mark.slow
@pytest.mark.parametrize("bonuses", ["60 7", "50 8"])
def test_other_rules_from_the_environment_are_not_mixed_in(resume_mine, caplog, bonuses):
    with pytest.raises(InputError, match="now comes out otherwise"):
        resume_mine(bonuses)
    assert REPLAYING in caplog.text


@pytest.mark.slow
def test_a_changed_helper_is_refused_and_the_same_rules_need_only_a_sample(resume_mine, caplog):
    with pytest.raises(InputError, match=r"util\.py has changed"):
        resume_mine("50 7", ranks="JQKA")
    assert (len(resume_mine("50 7")), REPLAYING in caplog.text) == (2, False)


@pytest.mark.slow
def test_a_run_without_digests_is_played_again_and_gains_them(resume_mine, caplog):
    digest = json.loads(Path("run/run.json").read_text())["compiled"]
    as_the_first_release_wrote_it("run")
    with pytest.raises(InputError, match="deal 0 now comes out otherwise"):
        resume_mine("50 7", ranks="JQKA")
    resume_mine("50 7")
    assert json.loads(Path("run/run.json").read_text())["compiled"] == digest
    assert simcards.summarize("run").count == 300
    assert "cannot be checked" in caplog.text


@pytest.mark.slow
def test_the_manifest_is_the_same_in_another_folder_and_on_another_cpu(resume_mine):
    shutil.copytree("50 7 QKA", "elsewhere")
    flags = ("--plugin", "elsewhere/mine.py", "--deals", 200, "--out", "other")
    assert shell("simulate", "mine", *flags, env={"NUMBA_CPU_NAME": "generic"}).status == 0
    assert Path("other/run.json").read_bytes() == Path("run/run.json").read_bytes()


@pytest.mark.parametrize("bots", ["random", "heuristic"])
@pytest.mark.parametrize("is_old", [False, True])
def test_one_changed_figure_at_the_end_of_a_shard_is_caught(tmp_path, is_old, bots):
    (shard,) = make(tmp_path, counts=[3000], bots=bots)
    if is_old:
        as_the_first_release_wrote_it(tmp_path)
    pl.read_parquet(shard).with_columns(pl.col("score_0") + (pl.col("deal") == 2999)).write_parquet(shard)
    with pytest.raises(InputError, match="deal 2,999 comes out otherwise"):
        simcards.summarize(tmp_path)
    with pytest.raises(InputError, match="deal 2,999 now comes out otherwise"):
        make(tmp_path, counts=[3001], bots=bots)


def test_a_shard_that_is_cut_short_or_missing_is_refused_until_it_is_played_again(tmp_path):
    _, shard = make(tmp_path)
    whole = stored(tmp_path)
    pl.read_parquet(shard).head(50).write_parquet(shard)
    assert refused_by_both(tmp_path, "other games than its name says")
    shard.write_bytes(shard.read_bytes()[:-100])
    assert refused_by_both(tmp_path, f"{shard.name} is damaged")
    shard.unlink()
    with pytest.raises(InputError, match="the games 100 to 199 are missing"):
        simcards.summarize(tmp_path)
    make(tmp_path, counts=[200])
    assert stored(tmp_path).equals(whole)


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


@pytest.mark.parametrize(
    ("name", "game", "unit", "count", "means", "interval"),
    [
        ("euchre-run-1", "euchre", "deals", 50, [0.84, 0.7, 0.84, 0.7], [0.58776755303, 1.21365303167]),
        ("spades-matches-1", "spades", "matches", 5, [-145.2, -278, -145.2, -278], [-452.236976478, 161.836976478]),
        ("oh-hell-run-1", "oh-hell", "deals", 50, [3.6, 3.4, 3.0, 3.4], [2.68882963663, 5.19047942227]),
        ("run-1", "bugami", "deals", 50, [16.48, 16.16, 14.5, 19.68], [10.523911887, 34.363976842]),
    ],
)
def test_a_run_of_an_earlier_release_opens_and_extends(tmp_path, name, game, unit, count, means, interval):
    """The figures are those that the release printed. A plugin's run opens without its plugin."""
    run = shutil.copytree(DATA / name, tmp_path / "run")
    summary = simcards.summarize(run)
    assert (summary.count, summary.seats["mean"].to_list()) == (count, pytest.approx(means))
    assert summary.seats.select("low", "high").row(0) == pytest.approx(interval)
    flags = {unit: 2 * count, "plugins": DATA / "oh_hell_1.py" if game == "oh-hell" else None}
    resumed, unbroken = simcards.simulate(game, out=run, resume=True, **flags), simcards.simulate(game, **flags)
    assert resumed.to_dict() == unbroken.to_dict()
    assert unbroken.to_dict().items() <= simcards.summarize(run).to_dict().items()
    assert stored(run).equals(unbroken.rows)


def test_no_interval_rests_on_a_range_that_a_stored_score_broke(tmp_path):
    run = shutil.copytree(DATA / "oh-hell-run-1", tmp_path / "run")
    summaries = []
    for declared in ([0, 20], [0, 10], None):
        edit_manifest(run, score_range=declared)
        summaries.append(simcards.summarize(run, where="score_0 = 0").to_dict())
    assert summaries[0] != summaries[1] == summaries[2]
