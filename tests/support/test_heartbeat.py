"""A wait without a progress bar still shows that the command is at work."""

import io
import re
import time

import pytest
from conftest import until

from simcards.cli import main
from simcards.support import environment


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def quick_pulse(monkeypatch):
    monkeypatch.setattr(environment, "PULSE", 0.001)


def test_a_slow_command_counts_the_seconds_and_then_wipes_them(monkeypatch, capsys):
    def slow(**keywords):
        until(lambda: terminal.getvalue().count("Working") > 1)
        return "the result"

    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    monkeypatch.setattr(main, "public_function", lambda name: slow)
    assert (main.run(["games"]), capsys.readouterr().out) == (0, "the result\n")
    assert re.fullmatch(r"(Working: [\d.]+ s\r)+ +\r", terminal.getvalue())


def test_it_is_silent_in_a_file_and_beside_a_bar(monkeypatch, capsys):
    with environment.heartbeat():
        time.sleep(0.01)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    with environment.progress_bar("playing", 1, shown=True), environment.heartbeat():
        time.sleep(0.01)
    assert "Working" not in terminal.getvalue()
