"""Whatever the streams, variables and folders are like, a command gives its result or names the cause."""

import errno
import io
import json
import os
import subprocess
from pathlib import Path

import pytest
from conftest import COMMAND, OH_HELL, shell

import simcards
from simcards.cli.main import prepare_streams

SIMULATE = ["simulate", "bugami", "--deals", "50"]


@pytest.fixture(scope="module")
def expected():
    return f"{simcards.simulate('bugami', deals=50)}\n"


@pytest.mark.slow
def test_odd_settings_change_nothing(expected, tmp_path):
    (tmp_path / "matplotlibrc").write_text("text.usetex: True\nfont.family: nowhere\n")
    odd = {"MPLBACKEND": "nonsense", "NUMBA_DISABLE_JIT": "1"}
    odd |= {"TMPDIR": str(tmp_path / "none"), "LC_ALL": "xx_YY.latin1", "PYTHONIOENCODING": "ascii"}
    odd |= {"NUMBA_CPU_FEATURES": "no sign", "SOURCE_DATE_EPOCH": "today"}
    ran = shell(*SIMULATE, "--out", "new", "--plot", "new/plots/p.png", env=odd, cwd=tmp_path, encoding="utf-8")
    assert (ran.status, ran.out, ran.err) == (0, expected, "")
    assert "misère" in expected
    assert (tmp_path / "new/plots/p.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
@pytest.mark.parametrize("descriptor", [0, 1, 2])
def test_a_closed_stream(expected, descriptor):
    ran = shell(*SIMULATE, preexec_fn=lambda: os.close(descriptor))
    assert (ran.status, ran.out) == (0, "" if descriptor == 1 else expected)


@pytest.mark.slow
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_stream_loses_no_result(expected):
    with open("/dev/full", "wb") as full:
        no_output = subprocess.run([*COMMAND, *SIMULATE], stdout=full, stderr=subprocess.PIPE, text=True)
        no_errors = subprocess.run([*COMMAND, *SIMULATE], stdout=subprocess.PIPE, stderr=full, text=True)
    assert (no_output.returncode, expected in no_output.stderr) == (1, True)
    assert no_output.stderr.endswith("Free some space, or send the output elsewhere.\n")
    assert (no_errors.returncode, no_errors.stdout) == (0, expected)


def test_a_terminal_with_few_characters_gets_them_spelled_out(monkeypatch):
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    terminal = Terminal()
    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(terminal, encoding="ascii"))
    monkeypatch.setattr("sys.stderr", io.StringIO())
    monkeypatch.setattr("sys.stdin", io.StringIO())
    prepare_streams()
    print("A♠ misère… 牌", flush=True)
    assert terminal.getvalue().strip() == b"AS misere... \\u724c"


@pytest.mark.slow
def test_a_result_outlives_a_plot_that_cannot_be_saved(cli, expected, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    simcards.simulate("bugami", deals=50, out=tmp_path / "run")
    monkeypatch.setattr(os, "fsync", full)
    ran = cli(*SIMULATE, "--plot", tmp_path / "p.svg")
    assert (ran.status, ran.out, "Free some space" in ran.err) == (1, expected, True)
    ran = cli("summarize", tmp_path / "run", "--csv", tmp_path / "a.csv", "--json")
    assert (ran.status, json.loads(ran.out)["count"]) == (1, 50)
    with pytest.raises(simcards.RunError) as raised:
        simcards.summarize(tmp_path / "run", rows_csv=tmp_path / "a.csv")
    assert raised.value.result.count == 50


@pytest.mark.slow
def test_an_export_can_go_to_redirected_output(tmp_path):
    simcards.simulate("bugami", deals=50, out=tmp_path / "run")
    with (tmp_path / "all.csv").open("wb") as file:
        subprocess.run([*COMMAND, "summarize", "run", "--csv", "all.csv"], stdout=file, cwd=tmp_path, check=True)
    text = (tmp_path / "all.csv").read_text("utf-8")
    assert (text.startswith("count,seat,"), "Bugami: 50 deals" in text) == (True, True)


def test_one_path_for_two_things(cli, tmp_path):
    simcards.simulate("bugami", deals=50, out=tmp_path / "run")
    (tmp_path / "link.csv").symlink_to(tmp_path / "run/run.json")
    assert cli(*SIMULATE, "--out", tmp_path / "a.png", "--plot", tmp_path / "a.png").refused("same file as --out")
    assert cli("summarize", tmp_path / "run", "--csv", tmp_path / "link.csv").refused("would be lost")
    (tmp_path / "mine.py").write_text(Path(OH_HELL).read_text())
    (tmp_path / "mine.svg").symlink_to(tmp_path / "mine.py")
    assert cli(*SIMULATE, "--plugin", tmp_path / "mine.py", "--plot", tmp_path / "mine.svg").refused("would be lost")
    assert cli("summarize", tmp_path / "run", "--csv", "").refused("empty")
    with pytest.raises(simcards.InputError, match="same file as --csv"):
        simcards.summarize(tmp_path / "run", csv=tmp_path / "a.csv", rows_csv=tmp_path / "run/../a.csv")
