"""Speed against the last release, which is unpacked from git and measured in turns with the working tree.

python benchmarks/release.py [GAME …]
"""

import io
import json
import os
import subprocess
import sys
import tarfile
from functools import partial
from pathlib import Path

from common import GAMES, ROOT, SCRATCH, best_rates, head, row

RELEASE = "0d8a9c9"
ROUNDS = 15
MEASURES = {
    "`random`": {"deals": 500_000},
    "`heuristic`": {"deals": 80_000, "bots": "heuristic"},
    "matches": {"matches": 30_000},
    "`mc:100`": {"deals": 40, "bots": "mc:100"},
    "`ismcts:200`": {"deals": 10, "bots": "ismcts:200"},
    "`expert:1000`": {"deals": 10, "bots": "expert:1000"},
}
# Answers each line of arguments with the moves that it played in a second of its own CPU time.
WORKER = """
import json, sys, time, simcards
for line in sys.stdin:
    began = time.process_time()
    result = simcards.simulate(threads=1, **json.loads(line))
    print(result.moves * result.count / (time.process_time() - began), flush=True)
"""


def unpacked_release():
    archive = subprocess.check_output(["git", "archive", RELEASE, "simcards"], cwd=ROOT)
    folder = Path(SCRATCH.name) / RELEASE
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder


def start_worker(tree):
    environment = os.environ | {"PYTHONPATH": str(tree), "OPENBLAS_NUM_THREADS": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", WORKER], cwd=tree, env=environment, **pipes)


def rate_in(worker, asked):
    print(json.dumps(asked), file=worker.stdin, flush=True)
    return float(worker.stdout.readline())


def main(games):
    with start_worker(unpacked_release()) as old, start_worker(ROOT) as new:
        head(f"Moves a second against {RELEASE}", *MEASURES)
        for game in games:
            ratios = []
            for asked in MEASURES.values():
                turns = {worker: partial(rate_in, worker, {"game": game, **asked}) for worker in (old, new)}
                best = best_rates(turns, ROUNDS)
                ratios.append(f"{best[new] / best[old]:.2f}×")
            row(game, *ratios)


if __name__ == "__main__":
    main(sys.argv[1:] or GAMES)
