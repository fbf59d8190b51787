"""What a user waits for, and the memory it takes: whole commands, each in a new process.

python benchmarks/waiting.py [edits] [first_search] [verify] [quick_reports] [starts] [memory] [answers]

The first four set the working tree against the last release, on one thread.
"""

import itertools
import shutil
import subprocess
import sys
from pathlib import Path

from common import GAMES, ROOT, SCRATCH, command, head, judged, row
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


def in_tree(tree, *arguments, cache="warm"):
    """The seconds that a command takes with a tree's package, and a cache of that name."""
    folder = FOLDER / f"cache-{tree.name}-{cache}"
    return command(*arguments, env=environment_of(tree) | {"SIMCARDS_CACHE_DIR": str(folder)}, cwd=FOLDER)[0]


def against_release(name, seconds_in, rounds=ROUNDS):
    """The two trees take turns, and each keeps its best time."""
    times = [[seconds_in(tree) for tree in (release_tree(), ROOT)] for _ in range(rounds)]
    old, new = map(min, zip(*times, strict=True))
    row(name, f"{old:.1f} s", f"{new:.1f} s", *judged(new / old, 1, most=True))


def versus_head(title):
    head(title, RELEASE, "now", "ratio", "target")


def edited(edit):
    """A file with a game that has never been compiled."""
    text, plugin = TUTORIAL.read_text("utf-8"), FOLDER / "edited.py"
    assert edit(text, 1) != text
    plugin.write_text(edit(text, next(SERIALS)), "utf-8")
    return plugin


def edits():
    versus_head("From an edit of Oh Hell to 10,000 deals")
    for (name, edit), bots in itertools.product(EDITS.items(), ("random", "heuristic")):
        flags = "simulate", "oh-hell", "--deals", 10_000, "--bots", bots, "--threads", 1, "--plugin"
        against_release(f"{name}, `{bots}`", lambda tree, e=edit, f=flags: in_tree(tree, *f, edited(e)))


def first_search():
    versus_head("The first search after an install")
    for deals in (10, 2000):
        flags = "duel", "hearts", "--hero", "mc:100", "--deals", deals, "--threads", 1
        name = f"`duel hearts --hero mc:100`, {deals:,} deals"
        against_release(name, lambda tree, flags=flags: in_tree(tree, *flags, cache=next(SERIALS)), rounds=2)


def verify():
    versus_head("`verify` on Oh Hell")
    edit, flags = EDITS["its legal moves"], ("verify", "oh-hell", "--plugin")
    against_release("after an edit", lambda tree: in_tree(tree, *flags, edited(edit)))
    against_release("again", lambda tree: in_tree(tree, *flags, TUTORIAL))


def quick_reports():
    versus_head("`report --quick`, once compiled and trained")
    for game in GAMES:
        flags = "report", game, "--quick", "--threads", 1, "--out", FOLDER / "quick.html"
        against_release(game, lambda tree, flags=flags: in_tree(tree, *flags))


def starts():
    head("A small `simulate`", "first ever", "target", "later", "target", "first with `expert`", "target")
    for game in GAMES:
        cold = {"SIMCARDS_CACHE_DIR": str(FOLDER / game)}
        first, *later = (command("simulate", game, "--deals", 1000, env=cold)[0] for _ in range(4))
        search = command("simulate", game, "--deals", 1, "--bots", "expert", env=cold)[0]
        row(game, *judged(first, 15, " s", True), *judged(min(later), 1.5, " s", True), *judged(search, 60, " s", True))


def memory():
    head("Peak memory", "small run", "large run", "target", "ratio", "target")

    def compare(name, small, large):
        row(name, f"{small:.0f} MB", *judged(large, 600, " MB", True), *judged(large / small, 1.2, most=True))

    command("simulate", "bugami", "--deals", 1)
    compare(
        "`simulate bugami`, 10M and 100M deals",
        *(command("simulate", "bugami", "--deals", deals)[1] for deals in ("10M", "100M")),
    )
    compare(
        "the same with `--out`",
        *(command("simulate", "bugami", "--deals", deals, "--out", FOLDER / deals)[1] for deals in ("10M", "100M")),
    )
    compare("`summarize` of those", *(command("summarize", FOLDER / deals)[1] for deals in ("10M", "100M")))
    shutil.rmtree(FOLDER / "100M")
    thousand = subprocess.check_output(
        [sys.executable, "-m", "simcards", "replay", "nogas", "--deals", "1000", "--json"]
    )
    for copies in (1, 1000):
        with (FOLDER / f"{copies}.jsonl").open("wb") as file:
            file.writelines([thousand] * copies)
    compare("`check`, 1,000 and 1M records", *(command("check", FOLDER / f"{copies}.jsonl")[1] for copies in (1, 1000)))


def answers():
    for game in GAMES:
        command("simulate", game, "--deals", 1, "--bots", "mc:1")
    head("Once compiled", "time", "target")
    row(
        "`duel hearts --hero mc:100 --deals 1000`",
        *judged(command("duel", "hearts", "--hero", "mc:100", "--deals", 1000)[0], 10, " s", True),
    )
    row("`claims fun-no-strategy`", *judged(command("claims", "fun-no-strategy")[0], 10, " s", True))
    row("`claims`", *judged(command("claims")[0], 300, " s", True))
    head("`report`", "default", "target", "`--quick`", "target")
    for game in [*GAMES, "--all"]:
        usual, quick = (command("report", game, *flags, "--out", FOLDER / "r.html")[0] for flags in ([], ["--quick"]))
        row(game, *judged(usual, 60, " s", True), *judged(quick, 15, " s", True))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (edits, first_search, verify, quick_reports, starts, memory, answers)}
    for part in sys.argv[1:] or parts:
        parts[part]()
