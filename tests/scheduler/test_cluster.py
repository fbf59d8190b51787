"""The cluster, as real processes on this machine."""

import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from conftest import COMMAND, OH_HELL, ROOT, shell, stored, until

import simcards
from simcards import InputError
from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import make_setup
from simcards.scheduler.frames import play_frame
from simcards.scheduler.schedule import Schedule

pytestmark = pytest.mark.slow

PLUGIN = """\
import simcards.plugin as sc
class Mine(sc.TrickGame):
    name = "mine"
    player_counts = (2,)
    def pack(self):
        from kit import ranks
        return sc.ranks(open("low.txt").read() + ranks.HIGH)
    def score_range(self):
        return 0, 26
    def score(self, seat):
        return self.tricks[seat]
"""


class Cluster:
    """Real processes, on loopback only."""

    def __init__(self, folder):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.address, self.folder, self.processes = f"tcp://127.0.0.1:{port}", folder, []
        self.start("scheduler", "--port", str(port), "--dashboard-address", "127.0.0.1:0")

    def start(self, *arguments, cwd=None):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        self.processes.append(
            subprocess.Popen(command, cwd=cwd or self.folder, env=environment, stderr=subprocess.DEVNULL)
        )
        return self.processes[-1]

    def worker(self, cwd=None):
        return self.start(
            "worker", self.address, "--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0", cwd=cwd
        )


@pytest.fixture
def cluster(tmp_path):
    from distributed import Client

    running = Cluster(tmp_path)
    try:
        with Client(running.address, timeout=90, set_as_default=False) as running.client:
            yield running
    finally:
        for process in running.processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_bytes(as_users_run_it, cluster, cli, tmp_path):
    victim, _ = cluster.worker(), cluster.worker()
    cluster.client.wait_for_workers(2, timeout=90)
    for command in (
        ["simulate", "oh-hell", "--plugin", OH_HELL, "--bots", "heuristic", "--matches", 500],
        ["duel", "hearts", "--hero", "mc:5", "--deals", 200],
        [
            "duel",
            "hearts",
            "--hero",
            "learned",
            "--field",
            f"learned:{ROOT / 'tests/data/hearts.policy'}",
            "--deals",
            200,
        ],
        ["tournament", "hearts", "--bots", "random,heuristic", "--deals", 500],
        ["compare", "mismatch", "--vary", "rank_pair=10,20", "--deals", 500],
        ["claims", "gooseberry-one-or-two", "--matches", 2000],
    ):
        local, remote = cli(*command), cli(*command, "--scheduler", cluster.address)
        assert (remote.status, remote.out) == (0, local.out)

    asked = {"bots": "heuristic", "deals": 3_000_000}
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(simcards.simulate, "hearts", out=tmp_path / "run", scheduler=cluster.address, **asked)
        until(lambda: list((tmp_path / "run").glob("*.parquet")))
        victim.kill()
        assert not run.done()
        assert run.result().to_json() == simcards.simulate("hearts", **asked).to_json()
    assert np.array_equal(stored(tmp_path / "run")["deal"], np.arange(3_000_000))


@pytest.mark.parametrize("address", ["http://127.0.0.1:1", "127.0.0.1", "tcp://127.0.0.1:port"])
def test_a_malformed_address(cli, address):
    assert cli("simulate", "hearts", "--scheduler", address).refused("takes an address like")


def install(folder, low):
    """A package whose game reads a module of its own. Gives the variables with which Python finds it."""
    files = {
        "mine-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: mine\nVersion: 1\n",
        "mine-1.dist-info/entry_points.txt": "[simcards.plugins]\nmine = kit.game\n",
        "kit/__init__.py": "",
        "kit/game.py": PLUGIN.replace('open("low.txt").read() + ', ""),
        "kit/ranks.py": f"HIGH = '{low}A'",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return {"PYTHONPATH": os.pathsep.join([str(ROOT), str(folder)]), "PYTHONDONTWRITEBYTECODE": "1"}


def test_an_installed_plugin_must_be_the_same_on_a_worker_and_on_resuming(cluster, tmp_path):
    environment, run = install(tmp_path, "K"), ["simulate", "mine", "--out", tmp_path / "run", "--resume", "--deals"]
    cluster.worker()  # which finds the package in its working folder
    assert shell(*run, 10, "--scheduler", cluster.address, env=environment).status == 0
    install(tmp_path, "Q")
    assert shell(*run, 20, env=environment).refused("kit/ranks.py (installed) has changed")
    remote = shell("simulate", "mine", "--deals", 10, "--scheduler", cluster.address, env=environment)
    assert remote.refused("mine has other rules on a worker")


def test_a_worker_of_another_version_is_refused(cluster, tmp_path):
    shutil.copytree(ROOT / "simcards", tmp_path / "old/simcards")
    start = tmp_path / "old/simcards/support/version.py"
    start.write_text(start.read_text().replace(simcards.__version__, "0.0.1"))
    cluster.worker(cwd=tmp_path / "old")
    cluster.client.wait_for_workers(1, timeout=90)
    with pytest.raises(InputError, match=r"a worker has simcards version 0\.0\.1"):
        simcards.simulate("hearts", scheduler=cluster.address)


def test_helpers_travel_and_other_files_must_agree(cluster, tmp_path, monkeypatch):
    here, there = tmp_path / "here", tmp_path / "there"
    for folder in (here / "kit", there):
        folder.mkdir(parents=True)
    for path, text in ((here / "mine.py", PLUGIN), (here / "low.txt", "Q"), (there / "low.txt", "Q")):
        path.write_text(text)
    monkeypatch.chdir(here)
    cluster.worker(cwd=there)

    def tricks(high):
        (here / "kit/ranks.py").write_text(f"HIGH = {high!r}")
        setup = make_setup("mine", plugins=read_plugins("mine.py"))
        (here / "kit/ranks.py").unlink()  # so that the worker has only what was sent
        return pl.concat(Schedule(scheduler=cluster.address).apply(play_frame, setup, range(10)))["moves"].mean() / 2

    assert [tricks("A"), tricks("KA")] == [4, 6]
    (here / "low.txt").write_text("J")
    with pytest.raises(InputError, match="mine has other rules on a worker"):
        tricks("A")

    command = [*COMMAND, "simulate", "hearts", "--deals", "1e12", "--out", "run", "--scheduler", cluster.address]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            until(lambda: list((here / "run").glob("*.parquet")))
            cluster.client.close()
            cluster.processes[0].kill()
            lines = process.communicate(timeout=90)[1].splitlines()
        finally:
            process.kill()
    assert (process.returncode, len(lines), "scheduler stopped answering" in lines[0]) == (1, 1, True), lines
