"""What a user waits for at full size, with the usual training: whole commands, each in a new process.

python benchmarks/waiting.py [edits] [memory] [progress] [answers] [reports]
"""

import contextlib
import itertools
import os
import pty
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

from common import GAMES, MOST_MEMORY, ROOT, SCRATCH, SHORT_TRAINING, command, head, judged, row, run_parts
from trees import RELEASE, environment_of, release_tree

FOLDER = Path(SCRATCH.name)
ROUNDS = 3
SERIALS = itertools.count(1)
TUTORIAL = ROOT / "examples/oh_hell.py"
BONUS = "return self.tricks[seat] + ("
EDITS = {  # each gives the tutorial's game a new text for any number
    "its score": lambda text, number: text.replace(BONUS, f"return {number} * (self.laid > 9) + self.tricks[seat] + ("),
    "its legal moves": lambda text, number: text.replace(
        "        return super().legal(hand)", f"        return super().legal(hand) * (self.deals < {1000 + number})"
    ),
}
AFTER_AN_EDIT = (
    "simulate oh-hell --deals 10000 --bots random",
    "simulate oh-hell --deals 10000 --bots heuristic",
    "verify oh-hell",
)
# Commands that take a count, with a large one. Each is also run with ten times that. Later ones read what others wrote.
LONG_RUNS = {
    "simulate bugami --deals {}": 5_000_000,
    "simulate bugami --deals {0} --out run{0}": 2_000_000,
    "summarize run{} --by bid_0": 2_000_000,
    "simulate hearts --deals {} --where \"held(0, 'H') >= 8\" --by score_0": 2_000_000,
    "replay nogas --deals {} --json": 3000,
    "check records{}": 3000,
    "duel hearts --hero heuristic --deals {}": 300_000,
    "tournament hearts --bots random,heuristic --deals {}": 200_000,
    "compare bugami --vary jokers=0,2 --deals {}": 200_000,
    "claims fun-no-strategy --deals {}": 2000,
    "learn euchre --deals {}": 20_000,
    "strategy euchre --deals {}": 100_000,
    "verify euchre --deals {}": 20,
}
SHORT = {"SIMCARDS_TRAINING_DEALS": str(SHORT_TRAINING)}
LONGEST_SILENCE = 2  # seconds
REPORTED = [*GAMES, "spades", "euchre", "briscola", "crazy-eights"]


def edited(edit):
    """A file with a game that has never been compiled."""
    text, plugin = TUTORIAL.read_text("utf-8"), FOLDER / "edited.py"
    assert edit(text, 1) != text
    plugin.write_text(edit(text, next(SERIALS)), "utf-8")
    return plugin


def edits():
    def seconds(tree, line, edit):
        environment = environment_of(tree) | {"SIMCARDS_CACHE_DIR": str(FOLDER / f"cache-{tree.name}")}
        return command(*line.split(), "--plugin", edited(edit), env=environment, cwd=FOLDER).seconds

    head("After an edit of Oh Hell", RELEASE, "now", "ratio", "target")
    for (name, edit), line in itertools.product(EDITS.items(), AFTER_AN_EDIT):
        times = [[seconds(tree, line, edit) for tree in (release_tree(), ROOT)] for _ in range(ROUNDS)]
        old, new = map(min, zip(*times, strict=True))
        row(f"{name}, `{line}`", f"{old:.1f} s", f"{new:.1f} s", *judged(new / old, 1, most=True))


def long_runs(*factors):
    """Gives each of LONG_RUNS with its arguments at these multiples of its count, in a folder that is ready for it."""
    folder = FOLDER / str(next(SERIALS))
    folder.mkdir()
    for count in (factor * LONG_RUNS["check records{}"] for factor in factors):
        (folder / f"records{count}").write_text(command("replay", "nogas", "--deals", count, "--json").output, "utf-8")
    for line, count in LONG_RUNS.items():
        yield f"`{line.format('N')}`", folder, [shlex.split(line.format(factor * count)) for factor in factors]
    shutil.rmtree(folder)


def memory():
    print("\nA run that has to compile or train takes some more memory, so the ratios are surer the second time.")
    head("Peak memory, with a short training", "a large run", "ten times that", "target", "ratio", "target")
    for name, folder, runs in long_runs(1, 10):
        small, large = (command(*arguments, env=SHORT, cwd=folder).megabytes for arguments in runs)
        row(name, f"{small:.0f} MB", *judged(large, MOST_MEMORY, " MB", True), *judged(large / small, 1.2, most=True))


def longest_silence(arguments, folder):
    """The most seconds for which a command writes nothing to its terminal. It starts with an empty cache."""
    environment = os.environ | SHORT | {"SIMCARDS_CACHE_DIR": str(FOLDER / str(next(SERIALS))), "TERM": "xterm"}
    ours, its = pty.openpty()
    line, times = [sys.executable, "-m", "simcards", *arguments], [time.perf_counter()]
    with subprocess.Popen(line, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=its) as process:
        os.close(its)
        with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):  # Linux's way to say that it ends
            while terminal.read(1 << 16):
                times.append(time.perf_counter())
    assert not process.returncode, arguments
    return max(later - earlier for earlier, later in itertools.pairwise([*times, time.perf_counter()]))


def progress():
    head("With an empty cache", "the longest silence", "target")
    for name, folder, (arguments,) in long_runs(5):
        row(name, *judged(longest_silence(arguments, folder), LONGEST_SILENCE, " s", True))


def answers():
    def seconds(*arguments):
        return command(*arguments).seconds

    for game in GAMES:
        command("simulate", game, "--deals", 1, "--bots", "mc:1")
    head("Once compiled and trained", "time", "target")
    for line in ("duel hearts --hero mc:100 --deals 1000", "claims fun-no-strategy"):
        _training, trained = seconds(*line.split()), seconds(*line.split())
        row(f"`{line}`", *judged(trained, 10, " s", True))


def reports():
    head("`report`", "empty cache", "target", "its memory", "target", "once trained", "target", "its memory")
    for game in REPORTED:
        environment = {"SIMCARDS_CACHE_DIR": str(FOLDER / f"cache-{game}")}
        first, again = (command("report", game, "--out", FOLDER / "report.html", env=environment) for _ in range(2))
        cold = judged(first.seconds, 240 if game == "nogas" else 120, " s", True)
        memory = judged(first.megabytes, MOST_MEMORY, " MB", True)
        row(game, *cold, *memory, *judged(again.seconds, 30, " s", True), f"{again.megabytes:.0f} MB")


if __name__ == "__main__":
    run_parts(edits, memory, progress, answers, reports)
