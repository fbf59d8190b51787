"""What the benchmarks share: timing, tables, processes, and the C baseline."""

import os
import re
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
GAMES = ["collusion", "hearts", "bugami", "mismatch", "gooseberry", "nogas"]
SHORT_TRAINING = 3000  # deals, for the rows that are not about training
MOST_MEMORY = 600  # MB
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


class Ran(NamedTuple):
    seconds: float
    megabytes: float  # at its peak
    output: str


class FailedError(Exception):
    """A process that was to be measured failed."""


def python(*arguments, env=None, cwd=None, typed=""):
    """Runs Python in a new process, with `typed` as its input."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        given.write(typed.encode())
        given.seek(0)
        line, began = [sys.executable, *map(str, arguments)], time.perf_counter()
        process = subprocess.Popen(
            line, cwd=cwd, env=os.environ | (env or {}), stdin=given, stdout=output, stderr=errors
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise FailedError(f"{' '.join(line)} failed:\n{errors.read().decode()}")
        return Ran(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), output.read().decode())


def command(*arguments, **options):
    return python("-m", "simcards", *arguments, **options)


def as_plugin(name, *modules, renaming):
    """A file with the source of some of the rulebook's modules."""
    source = "\n".join((ROOT / f"simcards/rulebook/{module}.py").read_text("utf-8") for module in modules)
    for module in modules:
        source = re.sub(f"from simcards.rulebook.{module} import .*", "", source)
    for old, new in renaming.items():
        source = source.replace(old, new)
    path = Path(SCRATCH.name) / f"{name}.py"
    path.write_text(source, "utf-8")
    return path


def as_copy(game):
    """A plugin with a built-in game and its bots, under the name `copy`."""
    renaming = {f'name = "{game}"': 'name = "copy"', 'title = "': 'title = "Copied '}
    return as_plugin(f"{game}_game", game, f"{game}_bots", renaming=renaming)


def run_parts(*parts):
    """Runs the parts that the command line names, or else all."""
    by_name = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or by_name:
        by_name[name]()
