"""The table of what `calls.py` times: every public function, with a small and a large input.

Run as a program, this makes one case's input or times its function, with whichever simcards is on the path.
"""

import contextlib
import io
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

PLUGINS = {name: str(Path(__file__).resolve().parent / f"plugins/{name}.py") for name in ("knaves", "sevens")}
HEARTS, SPADES, BUGAMI = ("hearts", "sevens"), ("spades", "knaves"), ("bugami", "knaves")
RARE_HAND = "held(0, 'H') >= 8"
TYPED = "1\n" * 2000  # a player who always makes the first move on offer
REPEATED_FOR = 0.2  # seconds. After its first call, a function is called again for so long, and keeps its best time.


def plugin_of(game):
    return {"plugin": PLUGINS[game]} if game in PLUGINS else {}


# Inputs. Each takes the package, a game and a path to write to, and the size of the input as `made`.


def records(simcards, game, path, made):
    path.write_text(simcards.replay(game, deals=made, **plugin_of(game)).to_json(), "utf-8")


def stored_run(simcards, game, path, made):
    simcards.simulate(game, deals=made, out=path, **plugin_of(game))


def position(simcards, game, path, made):
    deal = simcards.deal(game, **plugin_of(game))
    while made > 0 or len(deal.legal_moves) == 1:
        deal.push(deal.legal_moves[0])
        made -= 1
    path.write_text(json.dumps(deal.record()), "utf-8")


def claims_file(simcards, game, path, made):
    claim = f'[[claim]]\nid = "skill"\ngame = "{game}"\nhero = "heuristic"\nfield = "random"\nabove = 0\n'
    path.write_text(f"{claim}sample = {made}\n", "utf-8")


# The uses of functions that are not commands. Each takes the function, and then the case's arguments.


def step_through(function, game, games, **flags):
    for number in range(games):
        state = function(game, start=number, **flags)
        while not state.over:
            state.push(state.legal_moves[0])


def step_batch(function, game, size, steps, **flags):
    env = function(game, size, seed=0, **flags)
    step = env.reset()
    for _ in range(steps):
        step = env.step(step.mask.argmax(axis=1))


def step_agents(function, game, games, **flags):
    env = function(game, seed=0, **flags)
    for _ in range(games):
        env.reset()
        for _ in env.agent_iter():
            observed, _, ended, _, _ = env.last()
            env.step(None if ended else observed["action_mask"].argmax())


class Case(NamedTuple):
    """The arguments of a small call, and what a large one changes. A large input takes a second or two."""

    small: dict
    large: dict | None = None
    games: tuple[str, ...] = HEARTS  # one that is built in, and a plugin's
    first_argument: Callable | bool = True  # what makes it, or else whether it is the game
    use: Callable | None = None  # for a function that is no command
    is_new: bool = False  # the release lacks it


# A name starts with that of its function.
CASES = {
    "games": Case({}, first_argument=False),
    "rules": Case({}),
    "bots": Case({}),
    "new": Case({}, games=("my-game",)),
    "simulate": Case({"deals": 1000}, {"deals": 4_000_000}),
    "simulate matches": Case({"matches": 100, "bots": "heuristic"}, {"matches": 60_000}, BUGAMI),
    "simulate learned": Case({"deals": 1000, "bots": "learned"}, {"deals": 150_000}, SPADES),
    "simulate where": Case({"deals": 1000, "bots": "learned", "where": RARE_HAND}, {"deals": 200_000}),
    "simulate out": Case({"deals": 1000, "out": "run"}, {"deals": 1_000_000}, BUGAMI),
    "simulate per": Case({"matches": 100, "per": "deal", "by": "deal > 2"}, {"matches": 60_000}, BUGAMI, is_new=True),
    "summarize records": Case({"made": 12}, {"made": 1500}, SPADES, records, is_new=True),
    "summarize beside": Case({"made": 12, "beside": "heuristic"}, {"made": 200}, HEARTS, records, is_new=True),
    "summarize": Case({"made": 1000, "by": "score_0 > 0"}, {"made": 2_000_000}, BUGAMI, stored_run),
    "replay": Case({"deals": 1}, {"deals": 1000, "json": True}),
    "check": Case({"made": 1}, {"made": 1500}, SPADES, records),
    "duel": Case({"hero": "heuristic", "deals": 1000}, {"deals": 200_000}),
    "tournament": Case({"bots": "random,heuristic,mc:20", "deals": 10}, {"deals": 300}, BUGAMI),
    "compare": Case({"vary": "bots=random,heuristic", "deals": 1000}, {"deals": 500_000}),
    "claims": Case({"made": 1000}, {"made": 200_000}, BUGAMI, claims_file),
    "advise": Case({"made": 6, "bot": "expert:64"}, {"bot": "expert:50000"}, SPADES, position),
    "play": Case({"bots": "heuristic", "seed": 1, "review": False}, {"matches": 1}, BUGAMI),
    "learn": Case({"deals": 1000}, {"deals": 30_000}),
    "strategy": Case({"deals": 1000}, {"deals": 100_000}, BUGAMI),
    "audit": Case({"deals": 20}, {"deals": 500}, is_new=True),
    "report": Case({"quick": True, "out": "report.html"}),
    "verify": Case({"deals": 2}, {"deals": 40}),
    "deal": Case({"games": 1}, {"games": 300}, SPADES, use=step_through),
    "match": Case({"games": 1}, {"games": 30}, use=step_through),
    "envs.batch": Case({"size": 8, "steps": 50}, {"size": 1024, "steps": 4000}, SPADES, use=step_batch),
    "envs.aec": Case({"games": 1}, {"games": 500}, use=step_agents),
}


class Call(NamedTuple):
    """A case on one game, at one size. Any input that has to be made is at `path`."""

    name: str
    game: str
    size: str
    path: str

    @property
    def flags(self):
        case = CASES[self.name]
        return case.small | (case.large if self.size == "large" else {})

    def arguments(self):
        """The function's name, its positional arguments and its keywords."""
        first = CASES[self.name].first_argument
        positional = [self.path] if callable(first) else [self.game] * first
        keywords = {name: value for name, value in self.flags.items() if name != "made"}
        return self.name.split()[0], positional, keywords | plugin_of(self.game)

    def command_line(self):
        function, words, keywords = self.arguments()
        for name, value in keywords.items():
            words += {"True": [f"--{name}"], "False": [f"--no-{name}"]}.get(str(value), [f"--{name}", str(value)])
        return [function, *words]


def make_input(call):
    import simcards

    CASES[call.name].first_argument(simcards, call.game, Path(call.path), call.flags["made"])


def call_once(call):
    """Calls the function in a new folder, and gives the seconds that it took."""
    import simcards

    name, positional, keywords = call.arguments()
    function = getattr(simcards.envs if "." in name else simcards, name.removeprefix("envs."))
    use, sys.stdin = CASES[call.name].use, io.StringIO(TYPED)
    os.chdir(tempfile.mkdtemp(dir=Path(call.path).parent))
    began = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        use(function, *positional, **keywords) if use else function(*positional, **keywords)
    return time.perf_counter() - began


def print_best_time(call):
    call_once(call)
    times = []
    while sum(times) < REPEATED_FOR:
        times.append(call_once(call))
    print(min(times))


if __name__ == "__main__":
    steps = {step.__name__: step for step in (make_input, call_once, print_best_time)}
    steps[sys.argv[1]](Call(*sys.argv[2:]))
