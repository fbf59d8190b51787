"""Storing a run, breaking it off, and `summarize`."""

import os
import resource
import signal
import subprocess
from dataclasses import replace

import polars as pl
import pytest
from conftest import COMMAND, GAMES, shell, stored, until

import simcards
from simcards.store.manifest import read_manifest


@pytest.mark.parametrize("unit", ["deals", "matches"])
@pytest.mark.parametrize("game", GAMES)
def test_a_stored_run_summarizes_as_it_simulated(game, unit, tmp_path):
    plain, kept = (simcards.simulate(game, out=out, **{unit: 700}) for out in (None, tmp_path))
    assert plain.to_dict() == kept.to_dict()
    assert plain.to_dict().items() <= simcards.summarize(tmp_path).to_dict().items()
    assert stored(tmp_path).equals(plain.rows)


def test_nothing_is_overwritten_or_mixed(cli, tmp_path):
    run = ["simulate", "hearts", "--deals", 100, "--out", tmp_path / "run"]
    assert cli(*run).status == 0
    before = {path: path.read_bytes() for path in (tmp_path / "run").iterdir()}
    assert cli(*run).refused("already holds a run")
    for change in (["--seed", 1], ["--bots", "heuristic"], ["--rule", "target=5"], ["--start", 1], ["--hand", "0=AS"]):
        assert cli(*run, "--resume", *change).refused("different run")
    assert cli(*run, "--resume", "--deals", 50).refused("not shorten")
    assert before == {path: path.read_bytes() for path in (tmp_path / "run").iterdir()}
    assert cli("simulate", "hearts", "--out", tmp_path).refused("not empty")
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


@pytest.mark.slow
@pytest.mark.parametrize(("how", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_broken_off_run_resumes(how, status, cli, tmp_path, optimised):
    run = ["simulate", "bugami", "--deals", "400k", "--threads", "1"]
    expected = cli(*run)
    slowly = os.environ | {"SIMCARDS_BUILD": "unoptimised"}  # so that it is still running when it is stopped
    process = subprocess.Popen([*COMMAND, *run, "--out", tmp_path], stderr=subprocess.PIPE, text=True, env=slowly)
    until(lambda: list(tmp_path.glob("*.parquet")))
    process.send_signal(signal.SIGSTOP)
    assert cli(*run, "--out", tmp_path, "--resume").refused("another simcards is writing")
    process.send_signal(how)
    process.send_signal(signal.SIGCONT)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == status
    assert 0 < stored(tmp_path).height < 400_000
    assert not simcards.summarize(tmp_path).to_dict()["complete"]
    assert cli(*run, "--out", tmp_path, "--resume").out == expected.out
    assert stored(tmp_path).equals(simcards.simulate("bugami", deals="400k").rows)


@pytest.mark.slow
def test_a_full_disk_loses_nothing(cli, tmp_path):
    run = ["simulate", "hearts", "--out", tmp_path, "--resume", "--deals"]
    cli(*run, 1000)
    full = shell(*run, 200_000, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)))
    assert full.refused("could not write", "--resume", status=1)
    assert stored(tmp_path).height == 1000
    assert cli(*run, 200_000).out == cli("simulate", "hearts", "--deals", 200_000).out


@pytest.mark.slow
def test_summarize_where_by_and_csv(cli, tmp_path):
    rows = simcards.simulate("bugami", deals=140_000, out=tmp_path / "run").rows.filter(pl.col("tricks_0") > 3)
    files = ["--csv", tmp_path / "a.csv", "--rows-csv", tmp_path / "b.csv", "--plot", tmp_path / "c.png"]
    result = cli("summarize", tmp_path / "run", "--where", "Tricks_0 > 3", "--by", "BID_0", "--json", *files).json
    expected = dict(rows.group_by("bid_0").agg(pl.mean("score_0")).iter_rows())
    assert {group["value"]: group["seats"][0]["mean"] for group in result["groups"]} == pytest.approx(expected)
    assert dict(pl.read_csv(tmp_path / "a.csv").filter(seat=0).select("bid_0", "mean").iter_rows()) == pytest.approx(
        expected
    )
    assert pl.read_csv(tmp_path / "b.csv").equals(rows)
    assert "No row matches" in cli("summarize", tmp_path / "run", "--where", "deal < 0").out
    assert cli("summarize", tmp_path / "run", "--by", "deal").refused("1,000 groups")
    assert cli("summarize", tmp_path).refused("not a stored run")


def test_text_stays_text_in_a_csv(tmp_path):
    simcards.simulate("hearts", deals=10, out=tmp_path / "run")
    manifest = read_manifest(tmp_path / "run")
    about = replace(manifest.about, bots=("=1+1", "-x", "@y", "z"))
    (tmp_path / "run/run.json").write_bytes(replace(manifest, about=about).to_bytes())
    simcards.summarize(tmp_path / "run", csv=tmp_path / "a.csv")
    assert pl.read_csv(tmp_path / "a.csv")["bot"].to_list() == ["'=1+1", "'-x", "'@y", "z"]
