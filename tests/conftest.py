import gc
import json
import math
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl
import pytest

ROOT = Path(__file__).resolve().parents[1]
OH_HELL = str(ROOT / "examples" / "oh_hell.py")
SWITCHBACK = str(ROOT / "examples" / "switchback.py")
TOYS = str(ROOT / "tests" / "plugins" / "toys.py")
DICE = str(ROOT / "tests" / "plugins" / "dice.py")
FIRST_RELEASE = str(ROOT / "tests" / "plugins" / "first_release.py")
GAMES = ["bugami", "collusion", "gooseberry", "hearts", "mismatch", "nogas"]
ALL_GAMES = sorted([*GAMES, "briscola", "crazy-eights", "euchre", "spades"])
COMMAND = [sys.executable, "-m", "simcards"]

os.environ["SIMCARDS_CACHE_DIR"] = str(ROOT / ".pytest_cache" / "kernels")
os.environ["XDG_DATA_HOME"] = str(ROOT / ".pytest_cache" / "data")
os.environ["SIMCARDS_BUILD"] = "unoptimised"  # the quickest to compile. A test of other code pins that instead.
os.environ["SIMCARDS_DEBUG"] = "1"
os.environ["SIMCARDS_TRAINING_DEALS"] = "3000"  # for `learned`, `tips` and `expert`
os.environ.pop("SIMCARDS_PATH", None)

# These only save time. Hundreds of short processes import NumPy, and compiling makes many short-lived objects.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
gc.set_threshold(100_000)

signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores Ctrl-C, which tests press


def pytest_runtest_setup(item):
    from simcards.support.stack import with_roomy_stack

    item.runtest = partial(with_roomy_stack, item.runtest)


def pytest_sessionfinish():
    gc.freeze()  # or pytest and Python take seconds to search the whole heap for garbage as they end


def sweep(usual, more):
    """Gives the cases of a costly test. Only `make thorough` has the further ones."""
    return [*usual, *more] if "SIMCARDS_EVERY_SETUP" in os.environ else list(usual)


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def refused(self, *words, status=2):
        """A short message that names the cause, and nothing on standard output."""
        lines = [line for line in self.err.splitlines() if not line.startswith(("Compiling", "Learning", "Finding"))]
        assert (self.status, self.out) == (status, ""), self.err
        assert 1 <= len(lines) <= 2, self.err
        for word in words:
            assert word in self.err
        return True


@pytest.fixture(autouse=True)
def same_tier_with_any_cache(monkeypatch):
    from simcards.stepping import tiering

    monkeypatch.setattr(tiering, "THRESHOLD", tiering.CACHED_THRESHOLD)


@pytest.fixture
def cli(capsys):
    """Runs a command line in this process."""
    from simcards.cli.main import run

    def call(*arguments):
        status = run(list(map(str, arguments)))
        return Ran(status, *capsys.readouterr())

    return call


@pytest.fixture
def optimised(monkeypatch):
    """Pins optimised code, for a test that plays enough to repay the wait."""
    monkeypatch.setenv("SIMCARDS_BUILD", "lanes")


@pytest.fixture
def as_users_run_it(monkeypatch):
    """Lets the amount of work choose the code. No result depends on that."""
    monkeypatch.setenv("SIMCARDS_BUILD", "auto")


@pytest.fixture
def briefly_measured(monkeypatch):
    """For a test that wants the policy from `learn`, and not the figures, which take far longer than its training."""
    monkeypatch.setattr("simcards.analyses.learn.learning.MEASURED_DEALS", 100)


@pytest.fixture
def briefly_audited(monkeypatch):
    """For a test that needs an audit to run, and not to decide. Its searches would take most of the time."""
    monkeypatch.setattr("simcards.analyses.audit.challenge.usual_count", lambda *_: 40)
    monkeypatch.setattr("simcards.analyses.audit.challenge.MOST_SEARCHED_DEALS", 0)


@pytest.fixture
def collect_garbage():
    """Gives `gc.collect`, which is quick since it leaves out all that is older than the test."""
    gc.freeze()
    yield gc.collect
    gc.unfreeze()


@pytest.fixture
def tier(monkeypatch):
    """Gives a function that has single games run "compiled" from now on, or in "python", or both "side by side"."""
    from simcards.catalog.repeating import memo_of
    from simcards.stepping import compiled_referee, tiering

    def forget():
        for cache in (tiering._ledger, compiled_referee._tiers, memo_of):
            cache.cache_clear()

    def choose(name):
        for threshold in ("CACHED_THRESHOLD", "THRESHOLD", "PLUGIN_THRESHOLD"):
            monkeypatch.setattr(tiering, threshold, math.inf if name == "python" else 0)
        monkeypatch.setattr(tiering, "PLUGIN_CHECKED", 100 if name == "side by side" else 0)
        forget()

    yield choose
    forget()


def stored(folder):
    return pl.scan_parquet(f"{folder}/*.parquet").collect()


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def shell(*arguments, env=None, **options):
    """Runs a command line in a process of its own."""
    environment = os.environ | {"SIMCARDS_DEBUG": ""} | (env or {})
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, env=environment, timeout=300, **options
    )
    return Ran(done.returncode, done.stdout, done.stderr)
