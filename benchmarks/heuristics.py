"""Does each kind of decision of each `heuristic` beat `random` making it, under all options and numbers of players?

python benchmarks/heuristics.py [GAME ...]

Each line is a duel of `heuristic` against `heuristic+DECISION=random`, once in each field. The exit status is 1 if any
interval fails to lie above 0. A duel whose interval holds 0 is played again on more
games, and fresh ones. A decision is left out where the options leave it nothing to gain.
"""

import sys
from itertools import product
from pathlib import Path
from typing import NamedTuple

from common import ROOT, SCRATCH, head, row

import simcards

SEED = 1
FIELDS = ("heuristic", "random")
COUNTS = {"deals": (600, 6000, 60_000), "matches": (100, 1000, 10_000)}  # at each try
TEMPLATE = Path(SCRATCH.name) / "template.py"  # what `simcards new` writes
PLUGINS = {"oh-hell": [ROOT / "examples/oh_hell.py"], "template": [TEMPLATE]}
TRICK_CONTRACTS = {"kings": "king", "queens": "queen", "hearts": "heart", "tricks": "trick"}  # and their prices


class Case(NamedTuple):
    decisions: str
    rules: str = ""
    players: int | None = None
    unit: str = "deals"


def both_units(decisions, rules="", players=None):
    return [Case(decisions, rules, players, unit) for unit in COUNTS]


def bugami():
    for players, jokers, shotgun in product(range(3, 8), (0, 1, 4), ("false", "true")):
        yield Case("bid play", f"jokers={jokers} shotgun={shotgun}", players)
    for players, rules in product((3, 4, 7), ("", "target=1", "jokers=2 shotgun=true")):
        yield Case("bid play", rules, players, "matches")


def collusion():
    for bonuses in ((10, 20, 30), (0, 0, 0), (100, 0, 0), (0, 100, 0), (0, 0, 100), (1, 2, 3), (1000, 1000, 1000)):
        yield from both_units("play", "pair_bonus={} fewest_bonus={} odd_bonus={}".format(*bonuses))
    for target in (1, 20, 300):
        yield Case("play", f"target={target}", unit="matches")


def gooseberry():
    for bonus in (0, 10, 100, 1000):
        yield Case("play give", f"bonus={bonus}")
    for winner, bonus, target in product(("odd-out", "middle"), (0, 10, 100), (1, 30, 100, 300)):
        yield Case("play give", f"winner={winner} bonus={bonus} target={target}", unit="matches")


def hearts():
    yield from both_units("play")
    for way in ("left", "right", "across", "rotate"):
        yield from both_units("play pass", f"passing={way}")
    yield Case("play pass", "passing=left target=1", unit="matches")


def mismatch():
    for rank_pair, double_runs in product((0, 10, 20, 1000), ("false", "true")):
        yield Case("play", f"rank_pair={rank_pair} double_runs={double_runs}")
    for rules in ("", "target=1", "match_deals=4", "rank_pair=1000"):
        yield Case("play", rules, unit="matches")


def nogas():
    for players in (3, 4):
        for contract, price in TRICK_CONTRACTS.items():
            for amount in (1, 1000):
                yield Case("play", f"contract={contract} {price}={amount}", players)
        for ace in ("chain", "once", "forced", "off"):
            yield Case("name play", f"contract=fun ace={ace}", players)
        for first, second in ((100, 0), (100, 100), (80, 100), (60, 100), (0, 100)):
            yield Case("name play", f"contract=fun first={first} second={second}", players)
        yield from both_units("contract name play", players=players)
        yield Case("name play", "order=fixed", players, "matches")
        yield from both_units("contract", "first=0 second=0", players)
        for rules in ("king=0 queen=0 heart=0 trick=0", "king=1000", "queen=250", "heart=125", "trick=125", "ace=off"):
            yield Case("contract play", rules, players, "matches")


def oh_hell():
    for players, size in product((3, 4), (2, 5, 10, 12)):
        yield Case("play", f"size={size} bonus=0", players)
        for bonus in (1, 10, 100):
            yield Case("bid play", f"size={size} bonus={bonus}", players)
    for players in (3, 4):
        yield Case("bid", "size=1", players)
        for countdown in ("false", "true"):
            yield Case("bid play", f"countdown={countdown}", players, "matches")


def template():
    simcards.new("template", out=TEMPLATE)
    for players, queen in product((3, 4, 5), (0, 2, 20)):
        yield from both_units("play", f"queen={queen}", players)


SURVEYS = {
    survey.__name__.replace("_", "-"): survey
    for survey in (bugami, collusion, gooseberry, hearts, mismatch, nogas, oh_hell, template)
}


def gain(game, case, decision, field):
    """What `heuristic` gains by making this kind of decision itself, in points a deal or points of win share."""
    flags = {"players": case.players, "rules": case.rules.split(), "plugins": PLUGINS.get(game), "threads": 1}
    flags |= {"hero": "heuristic", "baseline": f"heuristic+{decision}=random", "field": field, "seed": SEED}
    for count in COUNTS[case.unit]:
        edge = simcards.duel(game, **flags, **{case.unit: count}, start=count).edge
        if not edge.low <= 0 < edge.high:
            break
    scale = 100 if case.unit == "matches" else 1
    return edge.mean * scale, edge.low * scale, edge.high * scale


def survey(game):
    """Prints a game's table, and gives the number of duels that show no gain."""
    head(game, "players", "options", "decision", *(f"among `{field}`" for field in FIELDS))
    missed = 0
    for case in SURVEYS[game]():
        for decision in case.decisions.split():
            gains = [gain(game, case, decision, field) for field in FIELDS]
            cells = (f"{mean:+.2f} ({low:+.2f} to {high:+.2f}){' MISSED' * (low <= 0)}" for mean, low, high in gains)
            row(case.unit, case.players or "", case.rules, decision, *cells)
            missed += sum(low <= 0 for _, low, _ in gains)
    return missed


if __name__ == "__main__":
    games = sys.argv[1:] or list(SURVEYS)
    if unknown := set(games) - set(SURVEYS):
        sys.exit(f"no survey of {', '.join(sorted(unknown))}; choose from {', '.join(SURVEYS)}")
    misses = sum(map(survey, games))
    print(f"\n{misses} duels show no gain.")
    sys.exit(misses > 0)
