"""What the benchmarks share: timing, tables, and the C baseline."""

import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
GAMES = ["collusion", "hearts", "bugami", "mismatch", "gooseberry", "nogas"]
SCRATCH = tempfile.TemporaryDirectory()

sys.stdout.reconfigure(encoding="utf-8")  # on Windows, a file or a pipe would get an encoding without ≥


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def head(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def judged(value, target, unit="×", most=False):
    """A figure and its target, as two cells."""
    missed = value > target if most else value < target
    return f"{value:,.{2 if value < 20 else 0}f}{unit}", f"{'≤' if most else '≥'} {target:g}{unit}{' MISSED' * missed}"


def rate(work):
    """What `work` says that it did, per second."""
    began = time.perf_counter()
    return work() / (time.perf_counter() - began)


def best_rates(measures, rounds):
    """Each measure's best rate. They take turns, so that a busy spell of the machine falls on all alike."""
    best = dict.fromkeys(measures, 0.0)
    for _ in range(rounds):
        for name, measure in measures.items():
            best[name] = max(best[name], measure())
    return best


@cache
def _baseline_program():
    program = Path(SCRATCH.name) / "baseline"
    subprocess.run(["cc", "-O3", "-march=native", ROOT / "benchmarks/baseline.c", "-o", program], check=True)
    return program


def baseline():
    """Moves a second of baseline.c."""
    return 52 * float(subprocess.check_output([_baseline_program(), "200000"]).split()[0])


def command(*arguments, env=None, cwd=None):
    """Runs simcards, and gives its seconds and its peak memory in MB."""
    began, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen(
        [sys.executable, "-m", "simcards", *map(str, arguments)],
        cwd=cwd,
        stdout=quiet,
        stderr=quiet,
        env=os.environ | (env or {}),
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"simcards {arguments} failed")
    return time.perf_counter() - began, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
