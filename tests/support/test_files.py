"""Paths, and files that stay what their owners made them."""

import errno
import io
import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from simcards import InputError, RunError
from simcards.support import cache
from simcards.support.files import check_writable, read_text, replacing, save
from simcards.support.paths import as_path, check_distinct


def failing(code):
    def fail(*arguments, **options):
        raise OSError(code, os.strerror(code))

    return fail


def test_a_tilde_is_the_home_folder_unless_it_follows_a_dot(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SIMCARDS_CACHE_DIR", "~/kept")
    monkeypatch.chdir(tmp_path)
    save("~/new/a.csv", b"home")
    save(as_path("./~/a.csv"), b"here")
    assert (read_text(Path("~/new/a.csv"), 9), (tmp_path / "~/a.csv").read_text()) == ("home", "here")
    assert cache.folder() == tmp_path / "home/kept"


@pytest.mark.parametrize(("name", "cause"), [("", "empty"), (" ", "empty"), ("a\0.csv", "character"), (5, "not the")])
def test_what_is_no_name(name, cause):
    for use in (lambda: check_writable(name, ".csv"), lambda: read_text(name, 9)):
        with pytest.raises(InputError, match=cause):
            use()


def test_checking_leaves_nothing_behind(tmp_path):
    check_writable(tmp_path / "new/deeper/a.csv", ".csv")
    assert not list(tmp_path.iterdir())


def test_what_cannot_be_written_is_refused_at_once(tmp_path, monkeypatch):
    (tmp_path / "file.csv").touch()
    (tmp_path / "loop.csv").symlink_to("loop.csv")
    for name in ("file.csv/a.csv", "loop.csv", "x" * 300 + ".csv"):
        with pytest.raises(InputError, match="cannot write"):
            check_writable(tmp_path / name, ".csv")
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    with pytest.raises(InputError, match="Permission denied"):
        check_writable(tmp_path / "file.csv", ".csv")


def test_links_and_modes_are_kept(tmp_path):
    real, soft, hard = (tmp_path / name for name in ("real", "soft", "hard"))
    real.write_text("old")
    real.chmod(0o600)
    soft.symlink_to(real)
    save(soft, b"first")
    assert (soft.is_symlink(), real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (True, "first", 0o600)
    hard.hardlink_to(real)
    save(hard, b"second")
    assert real.read_text() == "second"


@pytest.mark.parametrize("linked", [False, True])
def test_a_failure_leaves_the_old_file(tmp_path, linked):
    (tmp_path / "a").write_text("old")
    if linked:
        (tmp_path / "b").hardlink_to(tmp_path / "a")
    with pytest.raises(KeyError), replacing(tmp_path / "a") as file:
        file.write(b"half")
        raise KeyError
    assert {path.read_text() for path in tmp_path.iterdir()} == {"old"}


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    check_writable(pipe, ".csv")
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(pipe.read_bytes)
        save(pipe, b"rows")
        assert (received.result(10), pipe.is_fifo()) == (b"rows", True)


@pytest.mark.parametrize(("code", "is_full"), [(errno.ENOSPC, True), (errno.EDQUOT, True), (errno.EIO, False)])
def test_only_a_full_disk_is_called_full(tmp_path, monkeypatch, code, is_full):
    monkeypatch.setattr(os, "fsync", failing(code))
    with pytest.raises(RunError, match=os.strerror(code)) as raised:
        save(tmp_path / "a", b"x")
    assert ("Free some space" in str(raised.value)) == is_full


def test_a_file_system_that_cannot_sync(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", failing(errno.EINVAL))
    save(tmp_path / "a", b"x")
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
    (tmp_path / "a").write_bytes("A♠\r\nb".encode(encoding))
    assert read_text(tmp_path / "a", 4) == "A♠\nb"
    with pytest.raises(InputError, match="too long"):
        read_text(tmp_path / "a", 3)


def test_standard_input_that_is_closed_or_stood_in_for(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("A♠"))
    assert read_text("-", 9) == "A♠"
    monkeypatch.setattr(sys, "stdin", None)
    with pytest.raises(InputError, match="standard input is closed"):
        read_text("-", 9)


def test_a_deleted_working_folder(tmp_path, monkeypatch):
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir(tmp_path / "gone")
    (tmp_path / "gone").rmdir()
    save(tmp_path / "a", b"x")
    with pytest.raises(InputError, match="working folder no longer exists"):
        check_writable("a.csv", ".csv")
