"""Runs the last release, which is unpacked from git, beside the working tree."""

import contextlib
import io
import json
import os
import subprocess
import sys
import tarfile
from functools import cache, partial
from pathlib import Path

from common import ROOT, SCRATCH

RELEASE = "9c79ee6"
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+bmi,+bmi2,+popcnt,+lzcnt"}
# Deals in a run that gets specialised code (see runner/builds.py). The process then keeps that for shorter runs.
LONG_RUNS = {"learned": 100_000, "heuristic": 3_200_000, "with a plugin": 10_000_000}
# Answers each line of arguments with the moves that it played in a second of its own CPU time.
_WORKER = """
import json, sys, time, simcards
for line in sys.stdin:
    began = time.process_time()
    result = simcards.simulate(threads=1, **json.loads(line))
    print(result.moves * result.count / (time.process_time() - began), flush=True)
"""


@cache
def release_tree():
    """A folder with the release's package and examples, laid out as in ROOT."""
    archive = subprocess.check_output(["git", "archive", RELEASE, "simcards", "examples"], cwd=ROOT)
    folder = Path(SCRATCH.name) / RELEASE
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder


def environment_of(tree):
    """What to add to the environment of a process that is to import a tree's package. It must also start in the tree,
    or in a folder without a package of that name. Python keeps its bytecode, as it does for an installed package."""
    return {"PYTHONPATH": str(tree), "OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": ""}


def _rate_in(process, asked):
    print(json.dumps(asked), file=process.stdin, flush=True)
    return float(process.stdout.readline())


@contextlib.contextmanager
def worker(tree, variables=None):
    """A process that simulates with a tree's package. Gives a function that takes the arguments of `simulate`, and
    makes a measure of moves a second for `best_rates`. `variables` may be AVX2."""
    environment = os.environ | environment_of(tree) | (variables or {})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", _WORKER], cwd=tree, env=environment, **pipes) as process:
        yield lambda **asked: partial(_rate_in, process, asked)
