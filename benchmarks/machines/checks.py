"""What every machine must get alike. `portability.py` runs this file on each, and reads its lines of JSON.

python benchmarks/machines/checks.py [--borrow-llvm] CHECK:BUILD …
"""

import base64
import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

import simcards
from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import Setup, make_setup
from simcards.compiler.backend import native
from simcards.engine import parts
from simcards.envs import batch
from simcards.learning.library import usual_policy
from simcards.learning.policy_file import as_file
from simcards.learning.resources import Resources, training_setup
from simcards.runner import builds

ROOT = Path(__file__).resolve().parents[2]
UNOPTIMISED, SCALAR, LANES = BUILDS = ("unoptimised", "scalar", "lanes")
TRAINING_DEALS = 2000
SAME_COMPILER = "same-compiler"
GOLDEN = {
    **json.loads((ROOT / "tests/data/golden.json").read_text("utf-8")),
    **json.loads((ROOT / "tests/data/golden-classics.json").read_text("utf-8")),
}
OH_HELL = {"game": "oh-hell", "plugins": [ROOT / "examples/oh_hell.py"]}
KUHN = {"game": "kuhn", "plugins": [ROOT / "examples/kuhn.py"]}

_compile_here = native.compile_text


@dataclass(frozen=True)
class Check:
    run: Callable[[], object]  # gives JSON
    builds: tuple[str, ...] = BUILDS  # the first is the one that this machine's own result comes from


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def moves_of(game: str, **flags: object) -> str:
    """A digest of whole games, as in the files of golden results."""
    records = simcards.replay(game, seed=7, threads=1, **flags).records
    kept = ("dealer", "hands", "undealt", "moves", "scores")
    deals = [{key: deal[key] for key in kept} for record in records for deal in record.get("deals", [record])]
    return digest(json.dumps(deals).encode())


def figures_of(game: str, **flags: object) -> object:
    result = simcards.simulate(game, seed=7, threads=2, **flags).to_dict()
    return {key: result[key] for key in ("seats", "facts")}


def golden(label: str, game: str, count: int, **flags: object) -> dict[str, str]:
    found = {f"{label} {unit}": moves_of(game, **{unit: count}, **flags) for unit in ("deals", "matches")}
    if wrong := [key for key in found if found[key] != GOLDEN[key]]:
        raise AssertionError(f"not the golden result: {', '.join(wrong)}")
    return found


def summed(game: str, **flags: object) -> object:
    """Random play that nobody watches has code of its own."""
    return {
        "random deals": figures_of(game, deals=1000, **flags),
        "random matches": figures_of(game, matches=100, **flags),
        "heuristic deals": figures_of(game, bots="heuristic", deals=300, **flags),
        "heuristic matches": moves_of(game, bots="heuristic", matches=3, **flags),
    }


def first_game(game: str) -> object:
    return golden(game, game, 20) | summed(game)


def classic(game: str, player_counts: tuple[int, ...], **rules: str) -> object:
    return [golden(f"{game} {players}", game, 5, players=players, rules=rules) for players in player_counts]


def searches() -> object:
    return {bot: moves_of("hearts", bots=bot, deals=3) for bot in ("mc:20", "ismcts:50", "peek:10")}


def setup_for(game: str, plugins: Iterable[Path] = ()) -> Setup:
    return training_setup(make_setup(game, plugins=read_plugins(plugins)))


def new_policy(setup: Setup) -> str:
    """Every byte of its file."""
    return digest(as_file(setup, usual_policy(setup, Resources(threads=2)), 0, None))


def stored_policy() -> object:
    return moves_of("hearts", bots=f"learned:{ROOT / 'tests/data/hearts.policy'}", deals=50)


def policies() -> object:
    return {
        "trained": new_policy(setup_for("hearts")),
        "expert": moves_of("hearts", bots="expert:200", deals=2),
    }


def tips() -> object:
    return {"trained": new_policy(setup_for(**KUHN)), "tips": moves_of(**KUHN, bots="tips", deals=200)}


def python_bot() -> object:
    plugins = [ROOT / "tests/plugins/pythonic.py"]
    return moves_of("hearts", bots="lowest,random,lowest,heuristic", deals=5, plugins=plugins)


def environment() -> object:
    games = batch("hearts", 4, seed=7)
    step, seen = games.reset(), []
    for _ in range(50):
        step = games.step(np.argmax(step.mask, axis=1))
        seen.append(digest(b"".join(array[:4].tobytes() for array in (step.observation, step.mask, step.turn))))
    for _ in range(2):
        step = games.step(np.argmax(step.mask, axis=1))
    return {"seen": digest("".join(seen).encode()), "rewards": step.reward[:4].tolist()}


def same_compiler() -> object:
    """The borrowed LLVM makes the very bytes that this machine's own would."""
    sample = parts.texts_of(setup_for(**KUHN).definition, parts.RANDOM, native.target(lanes=True))["deal"]
    borrowed, own = (
        compile_it(sample.text, ("deal",), sample.calls) for compile_it in (native.compile_text, _compile_here)
    )
    return borrowed == own


# Checks that share compiled code stand in one group, and run in one process. The slowest groups come first.
GROUPS = [
    {
        "hearts": Check(partial(first_game, "hearts")),
        "hearts-passing": Check(partial(classic, "hearts", (4,), passing="rotate")),
        "searches": Check(searches),
        "stored-policy": Check(stored_policy),
        "policies": Check(policies, (UNOPTIMISED, SCALAR)),
    },
    *({game: Check(partial(first_game, game))} for game in ("nogas", "collusion", "gooseberry", "bugami", "mismatch")),
    {"plugin": Check(partial(summed, **OH_HELL))},
    {"tips": Check(tips, (UNOPTIMISED,)), SAME_COMPILER: Check(same_compiler, (LANES,))},
    {"python-bot": Check(python_bot, (UNOPTIMISED, SCALAR)), "environment": Check(environment, (UNOPTIMISED, SCALAR))},
    {
        game: Check(partial(classic, game, player_counts), (UNOPTIMISED,))
        for game, player_counts in {"spades": (4,), "euchre": (4,), "briscola": (2, 4), "crazy-eights": (2, 4)}.items()
    },
]
CHECKS = {name: check for group in GROUPS for name, check in group.items()}


def choose(build: str) -> None:
    os.environ["SIMCARDS_BUILD"] = build
    target = builds.Build(make_setup("hearts"), games=10**9).target
    assert (target.is_unoptimised, target.width > 1) == (build == UNOPTIMISED, build == LANES), target


def say(**message: object) -> None:
    print(json.dumps(message), flush=True)


def _compile_or_borrow(
    text: str, exports: tuple[str, ...], imports: tuple[str, ...] = (), pipeline: native.Pipeline = native.FULL
):
    """Optimising takes fifteen times as long under emulation, so `portability.py` is asked to do it."""
    if pipeline == native.QUICK:
        return _compile_here(text, exports, imports, pipeline)
    say(compile=[text, exports, imports, pipeline])
    return base64.b64decode(sys.stdin.readline())


def main(arguments: list[str]) -> None:
    os.environ["SIMCARDS_TRAINING_DEALS"] = str(TRAINING_DEALS)
    for argument in arguments:
        if argument == "--borrow-llvm":
            native.compile_text = _compile_or_borrow
        else:
            name, build = argument.split(":")
            choose(build)
            say(check=name, build=build, result=CHECKS[name].run())


if __name__ == "__main__":
    main(sys.argv[1:])
