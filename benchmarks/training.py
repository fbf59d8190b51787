"""The speed of training, of `learned` and of `expert`, against the last release and `baseline.c`.

python benchmarks/training.py [first_use] [side_by_side] [plugins] [built_in] [expert]
"""

import itertools
import json
import math
from pathlib import Path

from cases import PLUGINS
from common import (
    GAMES,
    ROOT,
    SCRATCH,
    SHORT_TRAINING,
    as_copy,
    baseline,
    best_rates,
    command,
    head,
    judged,
    python,
    row,
    run_parts,
)
from trees import AVX2, LONG_RUNS, RELEASE, environment_of, release_tree, worker

FOLDER = Path(SCRATCH.name)
SERIALS = itertools.count()
ROUNDS = 5
TRAINED = ("hearts", "spades", "gooseberry", "bugami")
TRAININGS = [round(120_000 * 1.5**step, -3) for step in range(8)]  # in deals; the first that is as strong counts
JUDGED_ON = 20_000  # deals
SIDE_BY_SIDE_DEALS = 300_000  # for each policy
BUDGETS, SEARCHED_DEALS = ("expert:64", "expert:256", "expert:1024", "expert"), 300
SHORT = {"SIMCARDS_TRAINING_DEALS": str(SHORT_TRAINING)}
_CHOICES_A_SECOND = """
import sys, time, simcards
for _ in range(2):
    began = time.process_time()
    moves = simcards.replay(sys.argv[1], bots=sys.argv[2], deals=10, threads=1).moves
    seconds = time.process_time() - began
print((moves["choices"] > 1).sum() / seconds)
"""


def installed(tree, **variables):
    """The environment of a tree's package with an empty cache."""
    return environment_of(tree) | {"SIMCARDS_CACHE_DIR": str(FOLDER / f"cache{next(SERIALS)}"), **variables}


def seconds_to_train(game, environment):
    return command("simulate", game, "--bots", "learned", "--deals", 1, env=environment, cwd=FOLDER).seconds


def released(game):
    """The bot that plays by the release's default policy."""
    return f"learned:{ROOT / f'benchmarks/policies/{game}.policy'}"


def lead(game, hero, field, deals, environment):
    flags = "--hero", hero, "--field", field, "--deals", deals, "--json"
    return json.loads(command("duel", game, *flags, env=environment, cwd=FOLDER).output)["lead"]


def head_to_head(game, environment):
    """Half of `learned`'s lead among the release's policy, less half of that policy's among `learned`."""
    ours, theirs = (
        lead(game, *bots, JUDGED_ON, environment) for bots in itertools.permutations(("learned", released(game)))
    )
    return (ours["mean"] - theirs["mean"]) / 2


def as_strong(game):
    """The deals and the seconds of the shortest training that is level with the release's."""
    for deals in map(int, TRAININGS):
        environment = installed(ROOT, SIMCARDS_TRAINING_DEALS=str(deals))
        seconds = seconds_to_train(game, environment)
        if head_to_head(game, environment) >= 0:
            return f"{deals:,}", seconds
    return f"over {deals:,}", math.inf


def first_use():
    head("Compiling and training", RELEASE, "the default", "target", "as strong", "target", "its deals")
    for game in TRAINED:
        old, new = (seconds_to_train(game, installed(tree)) for tree in (release_tree(), ROOT))
        deals, seconds = as_strong(game)
        row(game, f"{old:.1f} s", *judged(new / old, 1, most=True), *judged(seconds / old, 0.33, most=True), deals)


def side_by_side():
    environment = installed(ROOT, SIMCARDS_TRAINING_DEALS=str(SIDE_BY_SIDE_DEALS))

    def seconds(threads):
        for policy in Path(environment["SIMCARDS_CACHE_DIR"]).glob("*.policy"):
            policy.unlink()
        flags = "--vary", "jokers=0,1,2", "--bots", "learned", "--deals", 100, "--threads", threads
        return command("compare", "bugami", *flags, env=environment, cwd=FOLDER).seconds

    _compiling, one, two = map(seconds, (2, 1, 2))
    head(f"Policies of {SIDE_BY_SIDE_DEALS:,} deals", "two threads against one", "target")
    row("`compare bugami --vary jokers=0,1,2`", *judged(one / two, 1.8))


def learned_in(simulate, **asked):
    """A measure of `learned` in every seat, with the code that a long run gets."""
    simulate(**asked, bots="learned", deals=LONG_RUNS["learned"])()
    return simulate(**asked, bots="learned", deals=40_000)


def plugins():
    with worker(release_tree(), SHORT) as old, worker(ROOT, SHORT) as new:
        head("`learned` in a plugin, with a short training", "moves a second", "target")
        for game, path in (PLUGINS | {"oh-hell": str(ROOT / "examples/oh_hell.py")}).items():
            best = best_rates({tree: learned_in(tree, game=game, plugins=path) for tree in (old, new)}, ROUNDS)
            row(f"{game}, against {RELEASE}", *judged(best[new] / best[old], 2))
        for game in ("hearts", "mismatch"):
            copy = learned_in(new, game="copy", plugins=str(as_copy(game)))
            best = best_rates({"copy": copy, "ours": learned_in(new, game=game)}, ROUNDS)
            row(f"{game}, against the same game built in", *judged(best["copy"] / best["ours"], 0.8))


def built_in():
    setups = {name: {"game": name} for name in (*GAMES[:-1], "spades", "euchre", "briscola", "crazy-eights")}
    setups |= {f"nogas {word}": {"game": "nogas", "rules": {"contract": word}} for word in ("kings", "fun")}
    for title, cpu, target in (("this CPU", {}, 0.1), ("AVX2", AVX2, 0.05)):
        with worker(ROOT, cpu | SHORT) as simulate:
            measures = {name: learned_in(simulate, **asked) for name, asked in setups.items()}
            best = best_rates({"baseline": baseline} | measures, ROUNDS)
        head(f"`learned`, with a short training, {title}", "against `baseline.c`", "target", "nanoseconds a move")
        for name in setups:
            ratio = best[name] / best["baseline"]
            row(name, f"{ratio:.3f}×", judged(ratio, target)[1], f"{1e9 / best[name]:.0f}")


def expert():
    """Strength is the lead among the release's policy. Its target is for the fastest bot that is at least as strong."""
    head("Among the release's `learned`", "bot", "lead", "choices a second", f"against {RELEASE}", "target")
    for game in TRAINED[:2]:
        old, new = installed(release_tree()), installed(ROOT)
        found = []
        for bot, environment in [("expert", old), *((bot, new) for bot in BUDGETS)]:
            strength = lead(game, bot, released(game), SEARCHED_DEALS, environment)
            speed = float(python("-c", _CHOICES_A_SECOND, game, bot, env=environment, cwd=FOLDER).output)
            found.append((strength["mean"], speed))
            ratio = judged(speed / found[0][1], 2) if strength["mean"] >= found[0][0] else ("weaker", "")
            shown = f"{strength['mean']:+.2f} ({strength['low']:+.2f} to {strength['high']:+.2f})", f"{speed:,.0f}"
            row(
                game,
                *((f"`{bot}` of {RELEASE}", *shown, "", "") if environment is old else (f"`{bot}`", *shown, *ratio)),
            )


if __name__ == "__main__":
    run_parts(first_use, side_by_side, plugins, built_in, expert)
