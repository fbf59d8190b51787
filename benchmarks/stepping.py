"""Single games from Python: stepping against OpenSpiel, and `replay` and `check` against the last release.

python benchmarks/stepping.py [stepping] [records]

It needs the `bench` extra. Rates are in a thread's CPU time, once the process has taken up compiled code.
"""

import contextlib
import json
import os
import random
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from common import ROOT, SCRATCH, best_rates, head, judged, row
from trees import RELEASE, environment_of, release_tree

ROUNDS, SECONDS = 3, 0.2
WARM_UP = 1.5  # seconds of Python, after which even a plugin is compiled
PEERS = {
    "hearts": "hearts(pass_cards=false)",
    "spades": "spades",
    "euchre": "euchre",
    "crazy-eights": "crazy_eights(players=4)",
    "oh-hell": "oh_hell(players=4,num_tricks_fixed=10)",
    "kuhn": "kuhn_poker",
}
BUILT_IN = [
    "hearts", "spades", "euchre", "crazy-eights", "briscola", "bugami", "collusion", "gooseberry", "mismatch", "nogas",
]  # fmt: skip
PLUGINS = {name: f"examples/{name.replace('-', '_')}.py" for name in ("oh-hell", "president", "elements", "kuhn")}
# Answers each line, a task and its arguments, with what it does in a second: moves for `step`, and else games.
_WORKER = """
import itertools, json, random, sys, time, simcards
choose, numbers = random.Random(0).choice, itertools.count()

def step(name, unit, plugins):
    game, moves = getattr(simcards, unit)(name, start=next(numbers), plugins=plugins), 0
    while not game.over:
        game.push(choose(game.legal_moves))
        moves += 1
    return moves

def deals(name, unit, plugins):
    return step(name, unit, plugins) > 0

def replay(name, count, plugins, form):
    result = simcards.replay(name, threads=1, plugins=plugins, **count)
    return len(result.records if form == "records" else result.to_json().splitlines())

def check(path, plugins):
    return len(simcards.check(path, plugins=plugins).to_dict())

for line in sys.stdin:
    seconds, task, *arguments = json.loads(line)
    began, done = time.process_time(), 0
    while time.process_time() - began < seconds:
        done += sum(globals()[task](*arguments) for _ in range(1 if task in ("replay", "check") else 10))
    print(done / (time.process_time() - began), flush=True)
"""


@contextlib.contextmanager
def worker(tree):
    """Gives a function that takes seconds, a task and its arguments, and gives that tree's rate."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", _WORKER], cwd=tree, env=os.environ | environment_of(tree), **pipes
    ) as process:

        def rate(*asked):
            print(json.dumps(asked), file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield rate


def peer_rate(name):
    """OpenSpiel's deals a second. As in its own examples, the caller also draws the outcomes of chance."""
    import pyspiel

    game, choose = pyspiel.load_game(name), random.Random(0).choice
    began, deals = time.process_time(), 0
    while time.process_time() - began < SECONDS:
        for _ in range(10):
            state = game.new_initial_state()
            while not state.is_terminal():
                state.apply_action(choose(state.legal_actions()))
        deals += 10
    return deals / (time.process_time() - began)


def rates(old, new, *task, **others):
    new(WARM_UP, *task)
    return best_rates({"old": partial(old, SECONDS, *task), "new": partial(new, SECONDS, *task), **others}, ROUNDS)


def stepping(old, new):
    head("Stepping, the deal included", "deals a second", "OpenSpiel's", "against it", "target", f"against {RELEASE}")
    for name, peer in PEERS.items():
        best = rates(old, new, "deals", name, "deal", PLUGINS.get(name), peer=partial(peer_rate, peer))
        against_peer = judged(best["new"] / best["peer"], 0.5)
        row(name, f"{best['new']:,.0f}", f"{best['peer']:,.0f}", *against_peer, f"{best['new'] / best['old']:.0f}×")
    head("Stepping", "moves a second", f"against {RELEASE}")
    games = [(name, "deal") for name in (*BUILT_IN, *PLUGINS) if name not in PEERS]
    for name, unit in [*games, ("hearts", "match"), ("oh-hell", "match")]:
        best = rates(old, new, "step", name, unit, PLUGINS.get(name))
        row(f"{name} {unit}", f"{best['new']:,.0f}", f"{best['new'] / best['old']:.0f}×")


def records(old, new):
    head(f"Against {RELEASE}", "`records`", "target", "as JSON", "target", "`check` of a file", "target")
    path = Path(SCRATCH.name) / "records.jsonl"
    games = [(name, "deals", 1000) for name in ("hearts", "euchre", "crazy-eights", "nogas", "oh-hell", "president")]
    for name, units, count in [*games, ("hearts", "matches", 100)]:
        plugins, cells = PLUGINS.get(name), []
        flags = [f"--{units}", str(count), *["--plugin", plugins] * bool(plugins)]
        with path.open("w") as file:
            subprocess.run(
                [sys.executable, "-m", "simcards", "replay", name, "--json", *flags], stdout=file, cwd=ROOT, check=True
            )
        tasks = [(10, "replay", name, {units: count}, plugins, form) for form in ("records", "json")]
        for target, *task in [*tasks, (5, "check", str(path), plugins)]:
            best = rates(old, new, *task)
            cells += judged(best["new"] / best["old"], target)
        row(f"{name} {units}", *cells)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (stepping, records)}
    with worker(release_tree()) as released, worker(ROOT) as current:
        for part in sys.argv[1:] or parts:
            parts[part](released, current)
