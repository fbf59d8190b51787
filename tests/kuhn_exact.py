"""The exact worth of any way of playing Kuhn poker, worked out apart from the product's rules."""

from collections import Counter
from itertools import permutations, product

CARDS = "JQK"
HISTORIES = {0: ("", "pb"), 1: ("p", "b")}  # at which each seat acts; p is a pass, and b a bet
ENDINGS = {"pp": 1, "bb": 2, "pbb": 2}  # what a showdown is for
GAME_VALUE = -1 / 18  # to the first seat


def value(chances, cards, history=""):
    """To the first seat. `chances[card, history]` is the chance of a bet."""
    if history in ENDINGS:
        return ENDINGS[history] * (1 if CARDS.index(cards[0]) > CARDS.index(cards[1]) else -1)
    if history.endswith("bp"):
        return 1 if history == "bp" else -1
    bet = chances[cards[len(history) % 2], history]
    return bet * value(chances, cards, history + "b") + (1 - bet) * value(chances, cards, history + "p")


def mean_value(chances):
    return sum(value(chances, cards) for cards in permutations(CARDS, 2)) / 6


def best_answer(chances, seat):
    """What a seat gets by the best of all its 64 pure strategies."""
    own = list(product(CARDS, HISTORIES[seat]))
    answers = (dict(zip(own, bets, strict=True)) for bets in product((0, 1), repeat=len(own)))
    return max((1 - 2 * seat) * mean_value(chances | answer) for answer in answers)


def exploitability(chances):
    """What the best answer gains, in each seat in turn."""
    return (best_answer(chances, 0) + best_answer(chances, 1)) / 2


def chances_in(deals):
    """From deals given as the two cards and the actions."""
    met, bets = Counter(), Counter()
    for cards, actions in deals:
        for made, action in enumerate(actions):
            met[cards[made % 2], actions[:made]] += 1
            bets[cards[made % 2], actions[:made]] += action == "b"
    everywhere = product(CARDS, (*HISTORIES[0], *HISTORIES[1]))
    return {place: bets[place] / max(met[place], 1) for place in everywhere}
