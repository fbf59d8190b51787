"""Speed against the last release, which is measured in turns with the working tree.

python benchmarks/release.py [playing] [avx2] [searches]

`heuristic` is not the same bot in both: most games' were rewritten after the release, to play better.
"""

import sys

from common import GAMES, ROOT, best_rates, head, judged, row
from trees import AVX2, LONG_RUNS, RELEASE, release_tree, worker

ROUNDS = 7
SETUPS = {game: {"game": game} for game in GAMES} | {"nogas fun": {"game": "nogas", "rules": {"contract": "fun"}}}
RANDOM, HEURISTIC = {"deals": 1_000_000}, {"deals": 160_000, "bots": "heuristic"}
RANDOM_TARGETS = {"gooseberry": 1.2, "mismatch": 1.2, "nogas fun": 1.2}  # the rest must only be no slower
SEARCHES = {
    "matches": {"matches": 30_000},
    "`mc:100`": {"deals": 40, "bots": "mc:100"},
    "`ismcts:200`": {"deals": 10, "bots": "ismcts:200"},
    "`expert:1000`": {"deals": 10, "bots": "expert:1000"},
}


def gain(old, new, **asked):
    best = best_rates({"old": old(**asked), "new": new(**asked)}, ROUNDS)
    return best["new"] / best["old"]


def compare_play(title, cpu, random_targets, heuristic_target):
    with worker(release_tree(), cpu) as old, worker(ROOT, cpu) as new:
        head(title, "`random`", "target", "`heuristic`", "target")
        for name, setup in SETUPS.items():
            new(**setup, bots="heuristic", deals=LONG_RUNS["heuristic"])()
            plain, heuristic = (gain(old, new, **setup, **bots) for bots in (RANDOM, HEURISTIC))
            row(name, *judged(plain, random_targets.get(name, 1)), *judged(heuristic, heuristic_target))


def playing():
    compare_play(f"Moves a second against {RELEASE}", None, RANDOM_TARGETS, 1.5)


def avx2():
    compare_play(f"With AVX2 alone, against {RELEASE}", AVX2, dict.fromkeys(SETUPS, 1.3), 2)


def searches():
    with worker(release_tree()) as old, worker(ROOT) as new:
        head(f"Moves a second against {RELEASE}", *SEARCHES)
        for game in GAMES:
            row(game, *(f"{gain(old, new, game=game, **asked):.2f}×" for asked in SEARCHES.values()))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (playing, avx2, searches)}
    for part in sys.argv[1:] or parts:
        parts[part]()
