"""How strong the bots are. Seeds and sample sizes are fixed here; the bots were tuned on seeds from 1001 up.

python benchmarks/strength.py [random] [expert] [matches]
"""

import sys

from common import head, row

import simcards

SEED = 1
# The edges of independent, plain bots against random players: mc:100, and simple rules of thumb.
# Then the deals for the expert: more where its edge is small beside the noise.
SETUPS = {
    "gooseberry": ("gooseberry", {}, 2.8, 1.4, 400),
    "bugami": ("bugami", {}, 36.5, 29.7, 400),
    "collusion": ("collusion", {}, 3.1, 1.0, 400),
    "mismatch": ("mismatch", {}, 51.5, 53.3, 300),
    "hearts": ("hearts", {}, 4.1, 3.6, 300),
    "nogas kings": ("nogas", {"contract": "kings"}, 6.6, 5.5, 1000),
    "nogas queens": ("nogas", {"contract": "queens"}, 6.0, 5.0, 600),
    "nogas hearts": ("nogas", {"contract": "hearts"}, 5.1, 4.1, 600),
    "nogas tricks": ("nogas", {"contract": "tricks"}, 4.7, 4.0, 600),
    "nogas fun": ("nogas", {"contract": "fun"}, 25.5, 20.1, 1000),
}
MATCHES = {"gooseberry": 120, "bugami": 80, "collusion": 50, "mismatch": 40, "hearts": 40, "nogas": 40}


def cell(edge, met, scale=1):
    return f"{edge.mean * scale:+.2f} ({edge.low * scale:+.2f} to {edge.high * scale:+.2f}){'' if met else ' MISSED'}"


def against_random():
    head("Against `random`", "`mc:100`, 2,000 deals", "reference", "`heuristic`, 200,000 deals", "reference")
    for name, (game, rules, searching, simple, _) in SETUPS.items():
        mc = simcards.duel(game, rules=rules, hero="mc:100", deals=2000, seed=SEED).edge
        thumb = simcards.duel(game, rules=rules, hero="heuristic", deals=200_000, seed=SEED).edge
        row(name, cell(mc, abs(mc.mean / searching - 1) <= 0.1), searching, cell(thumb, thumb.mean >= simple), simple)


def expert_in_deals():
    head("`expert`", "deals", "against `mc:100`", "against `heuristic`")
    for name, (game, rules, _, _, deals) in SETUPS.items():
        duels = (
            simcards.duel(game, rules=rules, hero="expert", field=field, deals=deals, seed=SEED)
            for field in ("mc:100", "heuristic")
        )
        row(name, f"{deals:,}", *(cell(duel.edge, duel.edge.low > 0) for duel in duels))


def expert_in_matches():
    head("`expert`", "matches", "against `heuristic`, in points of win share")
    for game, matches in MATCHES.items():
        edge = simcards.duel(game, hero="expert", field="heuristic", matches=matches, seed=SEED).edge
        row(game, matches, cell(edge, edge.mean >= 0, 100))


if __name__ == "__main__":
    parts = {"random": against_random, "expert": expert_in_deals, "matches": expert_in_matches}
    for part in sys.argv[1:] or parts:
        parts[part]()
