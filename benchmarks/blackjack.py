"""Sets the bots of examples/blackjack.py against the exact best play, which may go by every card that it has seen.

python benchmarks/blackjack.py [HANDS]

The exact values are worked out apart from the example's rules. It exits with 1 if `heuristic` does not get its own
exact value, which checks those rules, or if `learned` is not surely within MARGIN of the best.
"""

import sys
from collections import Counter
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np

import simcards

PLUGIN = Path(__file__).resolve().parents[1] / "examples" / "blackjack.py"
HANDS, MARGIN = 10_000_000, 0.005
PACK = dict.fromkeys(range(1, 10), 4) | {10: 16}  # the number of cards of each value; an ace is 1
# FALLING[n, k] is the number of ways to draw k cards in order from n.
FALLING = np.array([[np.prod(np.arange(n, n - k, -1).clip(0), dtype=float) for k in range(13)] for n in range(53)])


def total(cards):
    return sum(cards) + 10 * (1 in cards and sum(cards) <= 11)


@cache
def endings(upcard):
    """Gives each way for the house to end: how many of each value it draws, in how many orders, and its total."""
    going, ended = Counter({(): 1}), Counter()
    while going:
        earlier, going = going, Counter()
        for (drawn, orders), card in product(earlier.items(), PACK):
            if drawn.count(card) < PACK[card]:
                (going if total((upcard, *drawn, card)) < 17 else ended)[tuple(sorted((*drawn, card)))] += orders
    counts = np.array([[drawn.count(card) for card in PACK] for drawn in ended])
    return counts, np.array(list(ended.values())), np.array([total((upcard, *drawn)) for drawn in ended])


def standing(hand, upcard, left):
    counts, orders, totals = endings(upcard)
    chances = orders * FALLING[left, counts].prod(axis=1) / FALLING[sum(left), counts.sum(axis=1)]
    return chances @ np.where(totals > 21, 1, np.sign(total(hand) - totals))


def exact_value(hits=None):
    """Gives the mean score of a way to play, `hits(hand, upcard)`, or without one that of the best."""

    @cache
    def value(hand, upcard):
        if total(hand) > 21:
            return -1
        left = [number - (*hand, upcard).count(card) for card, number in PACK.items()]

        def hitting():
            draws = ((card, number) for card, number in zip(PACK, left, strict=True) if number)
            return sum(number * value(tuple(sorted((*hand, card))), upcard) for card, number in draws) / sum(left)

        if len(hand) < 2 or (hits and hits(hand, upcard)):
            return hitting()
        return standing(hand, upcard, left) if hits else max(standing(hand, upcard, left), hitting())

    return sum(number * value((), upcard) for upcard, number in PACK.items()) / sum(PACK.values())


def basic_strategy(hand, upcard):
    if total(hand) > sum(hand):
        return total(hand) < (19 if upcard in (9, 10, 1) else 18)
    return total(hand) < (13 if upcard in (2, 3) else 12 if upcard in (4, 5, 6) else 17)


def main(hands):
    best, basic = exact_value(), exact_value(basic_strategy)
    print(f"Exactly, the best play gets {best:+.5f} a hand, and the basic strategy {basic:+.5f}.")
    means = {}
    for bot in ("heuristic", "learned"):
        means[bot] = found = simcards.simulate("blackjack", plugins=PLUGIN, bots=bot, deals=hands).to_dict()["seats"][0]
        print(f"{bot} gets {found['mean']:+.5f} ({found['low']:+.5f} to {found['high']:+.5f}) in {hands:,} hands.")
    if abs(means["heuristic"]["mean"] - basic) > 4 * means["heuristic"]["stderr"]:
        return "The example's rules do not give the basic strategy its exact value."
    return None if means["learned"]["low"] >= best - MARGIN else f"learned is not surely within {MARGIN} of the best."


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else HANDS))
