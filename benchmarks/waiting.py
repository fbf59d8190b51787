"""What a user waits for, and the memory it takes: whole commands, each in a new process.

python benchmarks/waiting.py [starts] [memory] [answers]
"""

import shutil
import subprocess
import sys
from pathlib import Path

from common import GAMES, SCRATCH, command, head, judged, row

FOLDER = Path(SCRATCH.name)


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
    parts = {part.__name__: part for part in (starts, memory, answers)}
    for part in sys.argv[1:] or parts:
        parts[part]()
