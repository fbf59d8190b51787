"""How strong the bots are. Seeds and sample sizes are fixed here; no bot was tuned or trained on these games.

python benchmarks/strength.py [random] [learned] [tips] [expert] [matches]
"""

import sys

from common import head, row

import simcards
from simcards.analyses.duel.contests import EDGE, contest
from simcards.catalog.setup import make_setup
from simcards.scheduler.schedule import Schedule
from simcards.support.environment import usable_cores

SEED = 1
CONTRACTS = ("kings", "queens", "hearts", "tricks", "fun")
WITH_HEURISTIC = {game: {"game": game} for game in ("gooseberry", "bugami", "collusion", "mismatch", "hearts")}
WITH_HEURISTIC |= {f"nogas {word}": {"game": "nogas", "rules": {"contract": word}} for word in CONTRACTS}
CLASSICS = {game: {"game": game} for game in ("spades", "euchre", "briscola", "crazy-eights")}
BUGAMI_TABLES = {f"bugami, {players} players": {"game": "bugami", "players": players} for players in (3, 5, 6, 7)}

# The edges of independent, plain bots against random players: mc:100, and simple rules of thumb.
REFERENCES = {
    "gooseberry": (2.8, 1.4),
    "bugami": (36.5, 29.7),
    "collusion": (3.1, 1.0),
    "mismatch": (51.5, 53.3),
    "hearts": (4.1, 3.6),
    "nogas kings": (6.6, 5.5),
    "nogas queens": (6.0, 5.0),
    "nogas hearts": (5.1, 4.1),
    "nogas tricks": (4.7, 4.0),
    "nogas fun": (25.5, 20.1),
}
# Targets. Where there is none, an edge should be above 0.
LEARNED_AMONG_MC = {"hearts": 1.1, "nogas fun": 2.0, "mismatch": 14.5, "bugami": 10}
EXPERT_AMONG_LEARNED = {"hearts": 0.3, "nogas fun": 0.8, "mismatch": 0.8, "collusion": 0.6}
EXPERT_AMONG_MC = {"gooseberry": 0.35, "bugami": 13.37, "collusion": 0.96, "mismatch": 15.6, "hearts": 1.44}
EXPERT_AMONG_MC |= {"nogas fun": 2.71}  # these are the edges of the expert of release 0d8a9c9
TIPS_SHARE = dict.fromkeys(("hearts", "nogas fun", "mismatch", "bugami"), 0.7)

# Deals: more where an edge is small beside the noise, or a deal is cheap.
MC_DEALS, USUAL_MC_DEALS = {"gooseberry": 2000, "nogas fun": 2000, "euchre": 3000, "crazy-eights": 3000}, 800
EXPERT_DEALS, USUAL_EXPERT_DEALS = {"nogas fun": 500, "euchre": 400, "crazy-eights": 400, "gooseberry": 200}, 120
MATCHES = ("gooseberry", "bugami", "collusion", "mismatch", "hearts", "nogas")


def edge(asked, hero, field, count, unit="deal"):
    setup = make_setup(**asked, unit=unit, seed=SEED)
    return contest(setup, hero, field).run(range(count), Schedule(usable_cores()))[EDGE]


def cell(found, target=0, scale=1):
    """A mean with its standard error."""
    return f"{found.mean * scale:+.2f} ± {found.stderr * scale:.2f}{'' if found.mean > target else ' MISSED'}"


def against_random():
    head("Among `random`", "`mc:100`, 2,000 deals", "reference", "`heuristic`, 200,000 deals", "reference")
    for name, (searching, simple) in REFERENCES.items():
        asked = WITH_HEURISTIC[name]
        mc, thumb = edge(asked, "mc:100", "random", 2000), edge(asked, "heuristic", "random", 200_000)
        row(name, cell(mc, 0.9 * searching), searching, cell(thumb, simple), simple)


def learned():
    head("`learned`", "among `random`", "among `heuristic`", "among `mc:100`", "deals there")
    for name, asked in (WITH_HEURISTIC | CLASSICS | BUGAMI_TABLES).items():
        deals = MC_DEALS.get(name, USUAL_MC_DEALS)
        among_mc = (
            ""
            if name in BUGAMI_TABLES
            else cell(edge(asked, "learned", "mc:100", deals), LEARNED_AMONG_MC.get(name, 0))
        )
        among_heuristic = "" if name in CLASSICS else cell(edge(asked, "learned", "heuristic", 20_000))
        row(
            name,
            cell(edge(asked, "learned", "random", 20_000)),
            among_heuristic,
            among_mc,
            f"{deals:,}" if among_mc else "",
        )


def tips():
    head("`tips`", "tips", "edge among `random`", "share of `learned`'s")
    for name, target in TIPS_SHARE.items():
        found = simcards.strategy(**WITH_HEURISTIC[name], seed=SEED)
        share = f"{found.share.mean:.0%}{'' if found.share.mean >= target else ' MISSED'}"
        row(name, found.tips.height, f"{found.edge.mean:+.2f}", share)


def expert():
    head("`expert`", "deals", "among `learned`", "among `mc:100`")
    for name, asked in (WITH_HEURISTIC | CLASSICS).items():
        deals = EXPERT_DEALS.get(name, USUAL_EXPERT_DEALS)
        among_learned = cell(edge(asked, "expert", "learned", deals), EXPERT_AMONG_LEARNED.get(name, 0))
        among_mc = (
            cell(edge(asked, "expert", "mc:100", deals), EXPERT_AMONG_MC[name]) if name in EXPERT_AMONG_MC else ""
        )
        row(name, f"{deals:,}", among_learned, among_mc)


def matches():
    head("`learned`, 5,000 matches", "among `heuristic`, in points of win share")
    for game in MATCHES:
        row(game, cell(edge({"game": game}, "learned", "heuristic", 5000, "match"), scale=100))


if __name__ == "__main__":
    parts = {"random": against_random, "learned": learned, "tips": tips, "expert": expert, "matches": matches}
    for part in sys.argv[1:] or parts:
        parts[part]()
