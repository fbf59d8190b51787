"""What Windows does otherwise, imitated. `make portability MACHINES=windows` runs the product under Wine."""

import errno
import os
import stat
from pathlib import Path

import pytest

from simcards import RunError
from simcards.support import environment, files
from simcards.support.environment import command_line

NEW = b'{"kind": "simcards policy"}'


@pytest.fixture(autouse=True)
def windows(monkeypatch):
    monkeypatch.setattr(environment, "IS_WINDOWS", True)


def unnumbered(kind):
    return os.stat_result((kind, *[0] * 9))


def test_commands_are_quoted_for_its_prompt():
    words = [r"C:\games\a.py", "my game.py", "score<0", "a,b", 'say "so"', "my folder\\", ""]
    assert command_line(words) == r'''C:\games\a.py "my game.py" "score<0" "a,b" "say \"so\"" "my folder\\" ""'''


def test_a_file_that_is_open_for_a_moment_is_still_replaced(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(errno.EACCES, "Access is denied")] * 2, Path.replace

    def reluctantly(new, old):
        if refusals:
            raise refusals.pop()
        replace(new, old)

    monkeypatch.setattr(Path, "replace", reluctantly)
    monkeypatch.setattr(files.time, "sleep", lambda seconds: None)
    files.POLICY.save(tmp_path / "a", NEW)
    refusals += [PermissionError(errno.EACCES, "Access is denied")] * 100
    with pytest.raises(RunError, match="denied"):
        files.POLICY.save(tmp_path / "a", b"newer")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [NEW]


def test_the_null_device_is_not_taken_for_standard_output(monkeypatch, capfd):
    with monkeypatch.context() as patch:
        patch.setattr(Path, "stat", lambda path: unnumbered(stat.S_IFCHR))
        patch.setattr(os, "fstat", lambda descriptor: unnumbered(stat.S_IFIFO))
        files.POLICY.save(os.devnull, b"unwanted")
    assert capfd.readouterr().out == ""


def test_a_closed_pipe_ends_a_command_in_silence(cli, monkeypatch):
    def refuse(text):
        raise OSError(errno.EINVAL, "Invalid argument")

    with monkeypatch.context() as patch:
        patch.setattr("sys.stdout.write", refuse)
        ran = cli("games")
    assert (ran.status, ran.err) == (1, "")
