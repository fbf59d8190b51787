"""Times every command and public function, on built-in games and plugins, against the last release.

python benchmarks/calls.py [NAME ...] [--jobs N] [--alone]

A NAME picks the cases of `cases.py` that have it as a word of their name or as a game. The cores are shared out among
`--jobs` rows that are measured at once, so by default each has one. `--alone` leaves the release out.
"""

import argparse
import os
import queue
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import CASES, PLUGINS, TYPED, Call
from common import MOST_MEMORY, ROOT, SCRATCH, SHORT_TRAINING, FailedError, head, python, row
from trees import RELEASE, environment_of, release_tree

CORES = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else list(range(os.cpu_count()))
COLUMNS = COLD, WARM, AGAIN, LARGE_FIRST, LARGE, MEMORY = (
    "small, empty cache",
    "small, warm",
    "small, as a function",
    "large, first time",
    "large, warm",
    "peak memory",
)
LEGEND = f"""Each figure has its ratio to {RELEASE} in brackets, so less is better. All are for a whole command in a new
process, but for the best of some calls of the function within one. The large input starts with the small one's cache.
The peak memory is that of any of the commands. `learned` has a short training, of {SHORT_TRAINING:,} deals."""


class Bench:
    """One case on one game, with a tree's package and a cache that starts empty."""

    def __init__(self, tree, name, game):
        self.name, self.game, self.case = name, game, CASES[name]
        self.folder = Path(tempfile.mkdtemp(dir=SCRATCH.name))
        self.environment = environment_of(tree) | {
            "SIMCARDS_CACHE_DIR": str(self.folder / "cache"),
            "SIMCARDS_TRAINING_DEALS": str(SHORT_TRAINING),
            "XDG_DATA_HOME": str(self.folder),
        }
        self.figures = {MEMORY: 0}

    def _call(self, size):
        return Call(self.name, self.game, size, str(self.folder / f"{size}.input"))

    def _run(self, *arguments, **variables):
        return python(*arguments, env=self.environment | variables, cwd=tempfile.mkdtemp(dir=self.folder), typed=TYPED)

    def _step(self, step, size, **variables):
        return self._run(ROOT / "benchmarks/cases.py", step, *self._call(size), **variables)

    def measure(self, column):
        size = "large" if column in (LARGE_FIRST, LARGE) else "small"
        if column in (COLD, LARGE_FIRST) and callable(self.case.first_argument):
            self._step("make_input", size, SIMCARDS_CACHE_DIR=str(Path(SCRATCH.name) / "cache-for-inputs"))
        if column == AGAIN:
            self.figures[column] = float(self._step("print_best_time", size).output)
            return
        if self.case.use:
            ran = self._step("call_once", size)
        else:
            ran = self._run("-m", "simcards", *self._call(size).command_line())
        self.figures |= {column: ran.seconds, MEMORY: max(ran.megabytes, self.figures[MEMORY])}


def cell(column, now, then):
    if now is None:
        return ""
    if column == MEMORY:
        figure = f"{now:.0f} MB{' MISSED' * (now > MOST_MEMORY)}"
    else:
        figure = f"{1000 * now:.2g} ms" if now < 0.01 else f"{1000 * now:.0f} ms" if now < 0.3 else f"{now:.2f} s"
    return f"{figure} ({now / then:.2f}×)" if then else figure


def cells_of(name, game, trees):
    """The trees take turns, so that a busy spell of the machine falls on both."""
    case = CASES[name]
    benches = [Bench(tree, name, game) for tree in (trees[:1] if case.is_new else trees)]
    for column in (COLD, WARM, AGAIN, *((LARGE_FIRST, LARGE) if case.large else ())):
        for bench in benches:
            bench.measure(column)
    for bench in benches:
        shutil.rmtree(bench.folder)
    now, then = benches[0].figures, benches[1].figures if len(benches) > 1 else {}
    return [cell(column, now.get(column), then.get(column)) for column in COLUMNS]


def main(names, jobs, alone):
    rows = [(name, game) for name, case in CASES.items() for game in case.games]
    rows = [(name, game) for name, game in rows if not names or {name, *name.split(), game} & set(names)]
    trees, shares, failures = [ROOT] if alone else [ROOT, release_tree()], queue.Queue(), []
    for tree in trees:  # so that no row pays for Python's bytecode
        python("-m", "compileall", "-q", tree / "simcards")
    for job in range(jobs):
        shares.put(CORES[job::jobs])

    def take_cores():
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, shares.get())  # of this thread, and so of the processes that it starts

    def measured(asked):
        try:
            return cells_of(*asked, trees)
        except FailedError as error:
            failures.append(str(error))
            return ["FAILED"]

    print(f"{LEGEND} A command has {len(CORES) // jobs} of {len(CORES)} cores.")
    head("Case", "game", *COLUMNS)
    with ThreadPoolExecutor(jobs, initializer=take_cores) as pool:
        for (name, game), cells in zip(rows, pool.map(measured, rows), strict=True):
            row(name, f"{game} (plugin)" if game in PLUGINS else game, *cells)
    return "\n".join(failures) or None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", choices=[[], *sorted({w for n, c in CASES.items() for w in (n, *n.split(), *c.games)})]
    )
    parser.add_argument("--jobs", type=int, default=len(CORES), choices=range(1, len(CORES) + 1))
    parser.add_argument("--alone", action="store_true")
    sys.exit(main(**vars(parser.parse_args())))
