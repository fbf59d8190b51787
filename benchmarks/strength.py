"""How strong the bots are among each other. No bot was tuned or trained on these games.

python benchmarks/strength.py [against_random] [learned] [tips]
"""

from common import head, row, run_parts

import simcards
from simcards.analyses.duel.contests import GAIN, contest
from simcards.catalog.setup import make_setup
from simcards.scheduler.schedule import Schedule
from simcards.support.environment import usable_cores

SEED = 1
CONTRACTS = ("kings", "queens", "hearts", "tricks", "fun")
WITH_HEURISTIC = {game: {"game": game} for game in ("gooseberry", "bugami", "collusion", "mismatch", "hearts")}
WITH_HEURISTIC |= {f"nogas {word}": {"game": "nogas", "rules": {"contract": word}} for word in CONTRACTS}
CLASSICS = {game: {"game": game} for game in ("spades", "euchre", "briscola", "crazy-eights")}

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
TIPS_SHARE = dict.fromkeys(("hearts", "nogas fun", "mismatch", "bugami"), 0.7)

# Deals: more where an edge is small beside the noise, or a deal is cheap.
MC_DEALS, USUAL_MC_DEALS = {"gooseberry": 2000, "nogas fun": 2000, "euchre": 3000, "crazy-eights": 3000}, 800


def gain(asked, hero, field, count, aim="lead"):
    setup = make_setup(**asked, aim=aim, seed=SEED)
    return contest(setup, hero, field).run(range(count), Schedule(usable_cores()))[GAIN]


def cell(found, target=0):
    """A mean with its standard error."""
    return f"{found.mean:+.2f} ± {found.stderr:.2f}{'' if found.mean > target else ' MISSED'}"


def against_random():
    head(
        "Among `random`, in own points", "`mc:100`, 2,000 deals", "reference", "`heuristic`, 200,000 deals", "reference"
    )
    for name, (searching, simple) in REFERENCES.items():
        asked = WITH_HEURISTIC[name]
        mc, thumb = gain(asked, "mc:100", "random", 2000, "own"), gain(asked, "heuristic", "random", 200_000, "own")
        row(name, cell(mc, 0.9 * searching), searching, cell(thumb, simple), simple)


def learned():
    head("`learned`", "among `random`", "among `heuristic`", "among `mc:100`", "deals there")
    for name, asked in (WITH_HEURISTIC | CLASSICS).items():
        deals = MC_DEALS.get(name, USUAL_MC_DEALS)
        among_random, among_mc = gain(asked, "learned", "random", 20_000), gain(asked, "learned", "mc:100", deals)
        among_heuristic = "" if name in CLASSICS else cell(gain(asked, "learned", "heuristic", 20_000))
        row(name, cell(among_random), among_heuristic, cell(among_mc), f"{deals:,}")


def tips():
    head("`tips`", "tips", "gain among `random`", "share of `learned`'s", "that share among `learned`")
    for name, target in TIPS_SHARE.items():
        found = simcards.strategy(**WITH_HEURISTIC[name], seed=SEED)
        share = f"{found.share.mean:.0%}{'' if found.share.mean >= target else ' MISSED'}"
        row(name, found.tips.height, f"{found.gain.mean:+.2f}", share, f"{found.among_learned.share.mean:.0%}")


if __name__ == "__main__":
    run_parts(against_random, learned, tips)
