"""Tunes whole-number weights by simultaneous perturbation.

Each step nudges all of a stage's weights up or down at random, and plays the same games with those nudges and with
their opposites. The weights then move towards whichever did better. The result is their mean over the later steps.
"""

import math
import random
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import make_setup
from simcards.scheduler.play import play

SEED = 1001  # no benchmark or test measures a bot on this one
MEMORY = 0.9  # of the usual size of a table's differences
OUTLIER = 3  # no difference counts for more than so many of those
AVERAGED = 0.5  # the share of the steps


@dataclass(frozen=True)
class Table:
    """A set-up in which weights are tried. The hero takes each seat in turn."""

    field: str
    rules: str = ""
    players: int | None = None
    unit: str = "deal"


@dataclass(frozen=True)
class Stage:
    parts: str  # the weights that it tunes, as paths such as `misere.0`
    tables: tuple[Table, ...]
    steps: int
    games: int  # in each half of a step
    nudge: float = 0.25  # of a weight's first guess, and at least 1
    drift: float = 1.5  # the nudges by which luck alone would move a weight; more lets it leave a poor guess


def leaves(weights, path=""):
    """Each number of some nested tuples, by its path."""
    if isinstance(weights, int):
        return {path: weights}
    found = {}
    for name, part in zip(getattr(weights, "_fields", range(len(weights))), weights, strict=True):
        found |= leaves(part, f"{path}{name}.")
    return found


def rebuilt(weights, numbers):
    """The same tuples, with these numbers in place of their own."""
    if isinstance(weights, int):
        return next(numbers)
    parts = [rebuilt(part, numbers) for part in weights]
    return type(weights)(*parts) if hasattr(weights, "_fields") else tuple(parts)


@cache
def setup_for(game, table):
    plugins = read_plugins([Path(__file__).with_name("variants.py")])
    flags = {"unit": table.unit, "players": table.players, "rules": table.rules.split(), "seed": SEED}
    return make_setup(f"{game}-on-trial", plugins=plugins, **flags)


def payoff(game, table, turn, numbers, trial, usual):
    """What the hero gets in these games, at its `turn`-th visit to the table."""
    setup = setup_for(game, table)
    seat = turn % setup.players
    setup = setup.with_bots([table.field]).with_seats({seat: "heuristic"})
    setup = setup.with_rules({"heroes": 1 << seat, "trial": trial, "usual": usual})
    points = play(setup, numbers).sums.seats[seat][0]
    return -points if setup.definition.game.low_wins else points


def tuned(game, weights, stage, limits):
    """The weights after a stage. `limits` holds the least and the most for some of them, by their own names."""
    generator, guesses = random.Random(SEED), leaves(weights)
    parts = tuple(f"{part}." for part in stage.parts.split())
    now = {path: guess for path, guess in guesses.items() if path.startswith(parts)}

    def limited(path, value):
        least, most = limits.get(path.split(".")[-2], (-math.inf, math.inf))
        return min(max(value, least), most)

    def whole(values):
        changed = {path: limited(path, round(value)) for path, value in values.items()}
        return rebuilt(weights, iter((guesses | changed).values()))

    sizes = {path: max(stage.nudge * abs(guess), 1) for path, guess in now.items()}
    rate, usual_squares, history = stage.drift / math.sqrt(stage.steps), {}, []
    for step in range(stage.steps):
        turn, place = divmod(step, len(stage.tables))
        table, numbers = stage.tables[place], range(step * stage.games, (step + 1) * stage.games)
        nudges = {path: size if generator.random() < 0.5 else -size for path, size in sizes.items()}
        # The blur is there so that rounding favours no weight.
        blurred = {path: value + generator.random() - 0.5 for path, value in now.items()}
        trials = (whole({path: blurred[path] + way * nudges[path] for path in now}) for way in (1, -1))
        up, down = (payoff(game, table, turn, numbers, trial, whole(now)) for trial in trials)
        square = (up - down) * (up - down)
        usual_squares[table] = MEMORY * usual_squares.get(table, square) + (1 - MEMORY) * square
        difference = min(max((up - down) / math.sqrt(usual_squares[table] or 1), -OUTLIER), OUTLIER)
        now = {path: limited(path, value + rate * difference * nudges[path]) for path, value in now.items()}
        history.append(now)
    later = history[-math.ceil(AVERAGED * stage.steps) :]
    return whole({path: math.fsum(one[path] for one in later) / len(later) for path in now})
