"""Speed against the last release, which is measured in turns with the working tree.

python benchmarks/release.py [playing] [avx2] [searches] [rare_hands]
"""

from cases import RARE_HAND
from common import GAMES, ROOT, SHORT_TRAINING, best_rates, head, judged, row, run_parts
from trees import AVX2, LONG_RUNS, RELEASE, release_tree, worker

ROUNDS = 7
SETUPS = {game: {"game": game} for game in GAMES} | {"nogas fun": {"game": "nogas", "rules": {"contract": "fun"}}}
RANDOM, HEURISTIC = {"deals": 1_000_000}, {"deals": 160_000, "bots": "heuristic"}
SEARCHES = {
    "matches": {"matches": 30_000},
    "`learned`": {"deals": 50_000, "bots": "learned"},
    "`mc:100`": {"deals": 40, "bots": "mc:100"},
    "`ismcts:200`": {"deals": 10, "bots": "ismcts:200"},
    "`expert:1000`": {"deals": 10, "bots": "expert:1000"},
}


def gain(old, new, **asked):
    best = best_rates({"old": old(**asked), "new": new(**asked)}, ROUNDS)
    return best["new"] / best["old"]


def compare_play(title, cpu):
    with worker(release_tree(), cpu) as old, worker(ROOT, cpu) as new:
        head(title, "`random`", "target", "`heuristic`", "target")
        for name, setup in SETUPS.items():
            for tree in (old, new):
                tree(**setup, bots="heuristic", deals=LONG_RUNS["heuristic"])()
            plain, heuristic = (gain(old, new, **setup, **bots) for bots in (RANDOM, HEURISTIC))
            row(name, *judged(plain, 1), *judged(heuristic, 1))


def playing():
    compare_play(f"Moves a second against {RELEASE}", None)


def avx2():
    compare_play(f"With AVX2 alone, against {RELEASE}", AVX2)


def searches():
    with worker(release_tree()) as old, worker(ROOT) as new:
        head(f"Moves a second against {RELEASE}", *SEARCHES)
        for game in GAMES:
            row(game, *(f"{gain(old, new, game=game, **asked):.2f}×" for asked in SEARCHES.values()))


def rare_hands():
    short = {"SIMCARDS_TRAINING_DEALS": str(SHORT_TRAINING)}
    with worker(release_tree(), short) as old, worker(ROOT, short) as new:
        head(f"`learned` in Hearts, with a short training, against {RELEASE}", "ratio", "target")
        for where in (RARE_HAND, f"{RARE_HAND} AND score_0 > 0"):
            row(
                f'`--where "{where}"`',
                *judged(gain(old, new, game="hearts", bots="learned", deals=200_000, where=where), 10),
            )


if __name__ == "__main__":
    run_parts(playing, avx2, searches, rare_hands)
