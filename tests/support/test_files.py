"""Paths, text as people save it, and outputs that lose nothing."""

import errno
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import ROOT

from simcards import InputError, RunError
from simcards.support import cache
from simcards.support.files import PLOT, POLICY, RECORD, REPORT, TABLE, as_path, check_distinct, read_text

ROWS = b"deal,score_0,score_1\n0,1,2\n"
SAMPLES = [
    (PLOT, (ROOT / "reports/bugami.png").read_bytes()),
    (PLOT, b'<?xml version="1.0"?>\n<!DOCTYPE svg>\n<svg/>'),
    (REPORT, (ROOT / "reports/bugami.html").read_bytes()),
    (TABLE, ROWS),
    (TABLE, b"\xef\xbb\xbfbid_0,count,seat,bot,mean\r\n"),
    (POLICY, (ROOT / "tests/data/kuhn.policy").read_bytes()),
    (RECORD, (ROOT / "tests/data/saved-game-1.json").read_bytes()),
    (None, (ROOT / "examples/oh_hell.py").read_bytes()),
    (None, (ROOT / "tests/data/claims-1.toml").read_bytes()),
    (None, (ROOT / "tests/data/run-1/run.json").read_bytes()),
    (None, b"card,points\nQS,13\n"),
    (None, b"<!doctype html><p>My own page"),
]


def failing(code):
    def fail(*arguments, **options):
        raise OSError(code, os.strerror(code))

    return fail


@pytest.mark.parametrize("kind", [PLOT, REPORT, TABLE, POLICY, RECORD], ids=lambda kind: kind.name)
def test_an_output_replaces_only_a_file_of_its_own_kind(tmp_path, kind):
    path = tmp_path / f"old{kind.suffixes[0] if kind.suffixes else ''}"
    for its_kind, old in [(kind, b""), *SAMPLES]:
        path.write_bytes(old)
        if its_kind is kind:
            kind.save(path, b"new")
        else:
            with pytest.raises(InputError, match=f"is not {kind.name}, so it would be lost"):
                kind.save(path, b"new")
        assert path.read_bytes() == (b"new" if its_kind is kind else old)


def test_a_tilde_is_the_home_folder_unless_it_follows_a_dot(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SIMCARDS_CACHE_DIR", "~/kept")
    monkeypatch.chdir(tmp_path)
    TABLE.save("~/new/a.csv", b"home")
    TABLE.save(as_path("./~/a.csv"), b"here")
    assert (read_text(Path("~/new/a.csv"), 9), (tmp_path / "~/a.csv").read_text()) == ("home", "here")
    assert cache.folder() == tmp_path / "home/kept"


@pytest.mark.parametrize(("name", "cause"), [("", "empty"), (" ", "empty"), ("a\0.csv", "not the"), (5, "not the")])
def test_what_is_no_name(name, cause):
    for use in (TABLE.check, lambda name: read_text(name, 9)):
        with pytest.raises(InputError, match=cause):
            use(name)


def test_checking_leaves_nothing_behind(tmp_path):
    TABLE.check(tmp_path / "new/deeper/a.csv")
    assert not list(tmp_path.iterdir())


def test_what_cannot_be_written_is_refused_at_once(tmp_path, monkeypatch):
    (tmp_path / "file.csv").touch()
    (tmp_path / "loop.csv").symlink_to("loop.csv")
    for name in ("file.csv/a.csv", "loop.csv", "x" * 300 + ".csv"):
        with pytest.raises(InputError, match="cannot write"):
            TABLE.check(tmp_path / name)
    monkeypatch.setattr(Path, "touch", failing(errno.EACCES))
    with pytest.raises(InputError, match="Permission denied"):
        TABLE.check(tmp_path / "file.csv")


def test_a_symbolic_link_and_a_mode_are_kept(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link.csv"
    real.write_bytes(ROWS)
    real.chmod(0o600)
    link.symlink_to(real)
    TABLE.save(link, b"new")
    assert (link.is_symlink(), real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (True, "new", 0o600)


def test_a_failure_leaves_the_old_file(tmp_path):
    (tmp_path / "a.csv").write_bytes(ROWS)
    with pytest.raises(KeyError), TABLE.writing(tmp_path / "a.csv") as file:
        file.write(b"half")
        raise KeyError
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [ROWS]


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(pipe.read_bytes)
        TABLE.save(pipe, b"rows")
        assert (received.result(10), pipe.is_fifo()) == (b"rows", True)


@pytest.mark.parametrize(("code", "is_full"), [(errno.ENOSPC, True), (errno.EDQUOT, True), (errno.EIO, False)])
def test_only_a_full_disk_is_called_full(tmp_path, monkeypatch, code, is_full):
    monkeypatch.setattr(os, "fsync", failing(code))
    with pytest.raises(RunError, match=os.strerror(code)) as raised:
        POLICY.save(tmp_path / "a", b"x")
    assert ("Free some space" in str(raised.value)) == is_full


def test_a_file_system_that_cannot_sync(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", failing(errno.EINVAL))
    POLICY.save(tmp_path / "a", b"x")
    assert (tmp_path / "a").read_bytes() == b"x"


def test_one_file_under_two_names(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "a")
    with pytest.raises(InputError, match=r"--second .* the same file as --first"):
        check_distinct({"--first": tmp_path / "a", "--second": tmp_path / "link"})
    with pytest.raises(InputError, match="the same file as the input"):
        check_distinct({"--first": tmp_path / "link"}, {"the input": tmp_path / "a"})
    check_distinct({"--first": os.devnull, "--second": os.devnull, "--third": None})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_text_as_people_save_it(tmp_path, encoding):
    (tmp_path / "a").write_bytes("Ab♠\r\nb".encode(encoding))
    assert read_text(tmp_path / "a", 5) == "Ab♠\nb"
    with pytest.raises(InputError, match="too long"):
        read_text(tmp_path / "a", 4)


def test_another_encoding_is_named_as_the_cause(tmp_path):
    (tmp_path / "a").write_bytes("misère".encode("cp1252"))
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read_text(tmp_path / "a", 9)


def test_a_deleted_working_folder(tmp_path, monkeypatch):
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir(tmp_path / "gone")
    (tmp_path / "gone").rmdir()
    TABLE.save(tmp_path / "a.csv", b"x")
    with pytest.raises(InputError, match=r"cannot write a\.csv: No such file"):
        TABLE.check("a.csv")
