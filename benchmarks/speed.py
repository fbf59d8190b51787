"""Speed, as ratios within this run.

python benchmarks/speed.py [games] [classics] [avx2] [duels] [searches] [plugins] [big_pack]
    [others] [openspiel] [cluster]
"""

import itertools
import os
import re
from functools import partial
from pathlib import Path

# Every figure is for one thread, unless it says otherwise.
os.environ["POLARS_MAX_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

from common import GAMES, ROOT, SCRATCH, as_copy, as_plugin, baseline, best_rates, head, judged, rate, row, run_parts
from trees import AVX2, LONG_RUNS, worker

import simcards

CONTRACTS = ["kings", "queens", "hearts", "tricks", "fun"]
SETUPS = {game: (game, {}) for game in GAMES} | {f"nogas {word}": ("nogas", {"contract": word}) for word in CONTRACTS}
TARGETS = {"collusion": 3, "nogas": 1.2, "nogas fun": 1.2}  # 2 for the rest
AVX2_TARGETS = {"collusion": 0.7, "nogas": 0.28}  # 0.42 for the rest
ROUNDS = 15
DEALING_STRIDE = 37  # picks one fixed deal. OpenSpiel's ISMCTS crashes on some others
CLASSICS = {
    "hearts, passing left": {"game": "hearts", "rules": {"passing": "left"}},
    "spades": {"game": "spades"},
    "euchre": {"game": "euchre"},
    "briscola": {"game": "briscola"},
    "briscola, 4 players": {"game": "briscola", "players": 4},
    "crazy-eights": {"game": "crazy-eights"},
}
IN_OPENSPIEL = {
    "hearts(pass_cards=false)": {"game": "hearts"},
    "hearts": CLASSICS["hearts, passing left"],
    "spades": CLASSICS["spades"],
    "euchre": CLASSICS["euchre"],
}


def moves(game, path="auto", threads=1, **asked):
    """Whole games through the public function, with dealing, scoring and totals."""

    def work():
        os.environ["SIMCARDS_PATH"] = path
        result = simcards.simulate(game, threads=threads, **asked)
        del os.environ["SIMCARDS_PATH"]
        return result.moves * result.count

    return partial(rate, work)


def games():
    measures = {"baseline": baseline}
    for name, (game, rules) in SETUPS.items():
        simcards.simulate(game, rules=rules, bots="heuristic", deals=LONG_RUNS["heuristic"])
        measures[name, "random"] = moves(game, rules=rules, deals=500_000)
        measures[name, "heuristic"] = moves(game, rules=rules, deals=80_000, bots="heuristic")
        measures[name, "scalar"] = moves(game, "scalar", rules=rules, deals=50_000)
        if not rules:
            measures[name, "matches"] = moves(game, matches=50_000)
    best = best_rates(measures, ROUNDS)
    print(f"\nbaseline.c plays {best['baseline'] / 52e6:.2f}M deals a second.")
    head(
        "Moves a second against `baseline.c`",
        "`random`",
        "target",
        "`heuristic`",
        "target",
        "scalar `random`",
        "matches against deals",
        "target",
    )
    for name, (game, rules) in SETUPS.items():
        ratio = {kind: best[name, kind] / best["baseline"] for kind in ("random", "heuristic", "scalar")}
        matches = ("", "") if rules else judged(best[game, "matches"] / best[game, "random"], 0.7)
        row(
            name,
            *judged(ratio["random"], TARGETS.get(name, 2)),
            *judged(ratio["heuristic"], 0.4),
            f"{ratio['scalar']:.2f}×",
            *matches,
        )
    print(f"\nRandom Collusion: {best['collusion', 'random'] / 52e6:.1f}M deals a second.")


def classics():
    measures = {name: moves(**asked, deals=300_000) for name, asked in CLASSICS.items()}
    best = best_rates({"baseline": baseline} | measures, ROUNDS)
    head("Classics: moves a second against `baseline.c`", "`random`", "target")
    for name in CLASSICS:
        row(name, *judged(best[name] / best["baseline"], 0.5 if name == "crazy-eights" else 1))


def avx2():
    with worker(ROOT, AVX2) as lanes, worker(ROOT, AVX2 | {"SIMCARDS_PATH": "scalar"}) as alone:
        measures = {"baseline": baseline}
        for game in GAMES:
            lanes(game=game, bots="heuristic", deals=LONG_RUNS["heuristic"])()
            measures[game, "random"] = lanes(game=game, deals=200_000)
            measures[game, "heuristic"] = lanes(game=game, deals=30_000, bots="heuristic")
            measures[game, "scalar"] = alone(game=game, deals=20_000, bots="heuristic")
        best = best_rates(measures, ROUNDS // 2)
    head("With AVX2 alone", "`random`", "target", "`heuristic`", "target", "scalar `heuristic`")
    for game in GAMES:
        plain, heuristic, scalar = (best[game, kind] / best["baseline"] for kind in ("random", "heuristic", "scalar"))
        row(game, *judged(plain, AVX2_TARGETS.get(game, 0.42)), *judged(heuristic, 0.1), f"{scalar:.2f}×")


def duels():
    """A duel plays each deal with the hero in each of four seats, and once with the field's bot in all."""
    head("A duel's games a second, against `simulate` of its line-ups", "ratio", "target")
    for game, hero, field in (("hearts", "heuristic", "random"), ("bugami", "random", "heuristic")):
        asked = {"game": game, "deals": LONG_RUNS["heuristic"] // 4, "threads": 1}
        line_ups = [[hero if seat == place else field for seat in range(4)] for place in range(5)]
        work = {
            "duel": lambda asked=asked | {"hero": hero, "field": field}: simcards.duel(**asked).count,
            "simulate": lambda asked=asked, line_ups=line_ups: min(
                simcards.simulate(**asked, bots=bots).count for bots in line_ups
            ),
        }
        best = best_rates({name: partial(rate, one) for name, one in work.items()}, 3)
        row(f"`{hero}` among `{field}` in {game}", *judged(best["duel"] / best["simulate"], 0.8))


def real_choices(game, **asked):
    return (simcards.replay(game, **asked).moves["choices"] > 1).sum()


def searches():
    head(
        "Milliseconds a choice",
        "`mc:100`",
        "`peek:100`",
        "`ismcts:1000`",
        "`expert`",
        "`mc:100` against the scalar path",
        "target",
    )
    for game in GAMES:
        sizes = {"mc:100": 100, "peek:100": 100, "ismcts:1000": 5, "expert": 3}
        work = {
            bot: partial(rate, partial(real_choices, game, bots=bot, deals=deals, threads=1))
            for bot, deals in sizes.items()
        }
        work |= {path: moves(game, path, bots="mc:100", deals=100) for path in ("lanes", "scalar")}
        best = best_rates(work, 5)
        row(game, *(f"{1000 / best[bot]:.3f}" for bot in sizes), *judged(best["lanes"] / best["scalar"], 2))


def compare_plugin(title, ours, theirs, target=0.9):
    best = best_rates({"ours": moves(**ours), "plugin": moves(**theirs)}, ROUNDS // 2)
    row(title, *judged(best["plugin"] / best["ours"], target))


def compare_plugins_bot(title, ours, theirs):
    """A plugin earns specialised code later than a built-in game does."""
    simcards.simulate(**ours | {"deals": LONG_RUNS["heuristic"]})
    compare_plugin(f"{title}, short runs", ours, theirs)
    simcards.simulate(**theirs | {"deals": LONG_RUNS["with a plugin"]})
    compare_plugin(f"{title}, long runs", ours, theirs)


def plugins():
    head("A plugin against the same code built in", "ratio", "target")
    for game in ("hearts", "mismatch"):
        bot = {"plugins": as_plugin(f"{game}_bot", f"{game}_bots", renaming={'"heuristic"': '"copy"'})}
        copy = {"game": "copy", "plugins": as_copy(game)}
        plain, heuristic = {"game": game, "deals": 500_000}, {"game": game, "deals": 80_000, "bots": "heuristic"}
        compare_plugin(f"{game}: its bot is loaded, but does not play", plain, plain | bot)
        compare_plugins_bot(f"{game}: its bot in every seat", heuristic, heuristic | bot | {"bots": "copy"})
        compare_plugin(f"{game}: the game, `random`", plain, plain | copy)
        compare_plugins_bot(f"{game}: the game, `heuristic`", heuristic, heuristic | copy)
    for path, deals in (("lanes", 500_000), ("scalar", 50_000)):
        ours = {"game": "bugami", "path": path, "deals": deals}
        theirs = ours | {"game": "oh-hell", "plugins": ROOT / "examples/oh_hell.py"}
        compare_plugin(f"Oh Hell against Bugami, {path}", ours, theirs, 0.5)


def big_pack():
    """The shedding game of 108 cards, against the same rules with one copy of each card."""
    big, small = ROOT / "examples/switchback.py", Path(SCRATCH.name) / "switchback.py"
    single = 'ranks="0 1 2 3 4 5 6 7 8 9 Skip Back Two", extras="Wild Four",\n)'
    small.write_text(re.sub(r"ranks=.*?\n\)", lambda _: single, big.read_text("utf-8"), count=1, flags=re.S), "utf-8")
    head("108 cards against 54, in moves a second", "ratio", "target")
    for bots, deals in (("random", 300_000), ("heuristic", 100_000)):
        asked = {"game": "switchback", "path": "lanes", "bots": bots, "deals": deals}
        compare_plugin(f"Switchback in lanes, `{bots}`", asked | {"plugins": small}, asked | {"plugins": big}, 0.33)


def others():
    head("Measure", "ratio", "target")
    for game, bots, deals in (("collusion", "random", 10_000_000), ("hearts", "heuristic", LONG_RUNS["heuristic"])):
        best = best_rates({threads: moves(game, threads=threads, bots=bots, deals=deals) for threads in (1, 2)}, 5)
        row(f"two threads against one, `{bots}`", *judged(best[2] / best[1], 1.8))
    folders = (Path(SCRATCH.name) / str(number) for number in itertools.count())
    for game in GAMES:
        rows = simcards.simulate(game, deals=2**20).rows
        work = {
            "ours": lambda game=game: simcards.simulate(game, deals=2**20, threads=1, out=next(folders)).count,
            "polars": lambda rows=rows: rows.write_parquet(next(folders)) or rows.height,
        }
        best = best_rates({name: partial(rate, one) for name, one in work.items()}, 4)
        row(f"`--out` against Polars alone, {game}", *judged(best["ours"] / best["polars"], 0.5))
    best = best_rates({bot: moves("collusion", deals=50_000, bots=bot) for bot in ("pact", "learned")}, 10)
    row("`pact` against `learned`", f"{best['pact'] / best['learned']:.2f}×", "")


def openspiel_deals(pyspiel, name):
    """Random deals, played wholly in its C++."""
    game, bots = pyspiel.load_game(name), [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(4)]
    for seed in range(1000):
        pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)
    return 1000


def openspiel_choices(pyspiel):
    """One deal of Hearts, with its ISMCTS making every real choice."""
    evaluator, final = pyspiel.RandomRolloutEvaluator(1, 0), pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
    searcher = pyspiel.ISMCTSBot(0, evaluator, 2.0, 1000, -1, final, False, False)
    game = pyspiel.load_game("hearts(pass_cards=false)")
    state, choices = game.new_initial_state(), 0
    while not state.is_terminal():
        if state.is_chance_node():
            outcomes = state.chance_outcomes()
            state.apply_action(outcomes[len(state.history()) * DEALING_STRIDE % len(outcomes)][0])
        else:
            real = len(state.legal_actions()) > 1
            state.apply_action(searcher.step(state) if real else state.legal_actions()[0])
            choices += real
    return choices


def openspiel():
    try:
        import pyspiel
    except ImportError:
        print("\nOpenSpiel is not installed, so its rows are left out. Install the `bench` extra.")
        return

    def ratio(ours, theirs):
        best = best_rates({"ours": partial(rate, ours), "theirs": partial(rate, theirs)}, 4)
        return best["ours"] / best["theirs"]

    def our_deals(asked):
        return simcards.simulate(**asked, deals=1_000_000, threads=1).count

    head("Against OpenSpiel", "ratio", "target")
    for name, asked in IN_OPENSPIEL.items():
        found = ratio(partial(our_deals, asked), partial(openspiel_deals, pyspiel, name))
        row(f"random deals of `{name}`", *judged(found, 100))
    our_choices = partial(real_choices, "hearts", bots="ismcts:1000", deals=5, threads=1)
    row("`ismcts` in Hearts", *judged(ratio(our_choices, partial(openspiel_choices, pyspiel)), 10))


def cluster():
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as workers:
        long_run = partial(moves, "collusion", threads=2, deals=200_000_000)
        best = best_rates({"threads": long_run(), "workers": long_run(scheduler=workers.scheduler_address)}, 3)
    head("Cluster", "ratio", "target")
    row("two one-thread workers against two threads", *judged(best["workers"] / best["threads"], 0.85))


if __name__ == "__main__":
    run_parts(games, classics, avx2, duels, searches, plugins, big_pack, others, openspiel, cluster)
