"""Compiled rules give what Python gives, on both paths."""

import numpy as np
import pytest
from harness import compiled

import simcards.plugin as sc
from simcards import InputError
from simcards.model import bits, cards, rng

TABLE = tuple(n * n - 40 for n in range(100))


def arithmetic(a, b):
    return (a + b) * 3 - (a ^ b) + (a | ~b) - (-a & 77) + abs(a) + min(a, b, 3) * max(a, b) + (a < b) + (not a)


def division(a, b):
    return a // b * 1000 + a % b + a // 4 + a % 8 + a // -3 if b else 0


def big_division(a, b):
    return ((a << 55) + b) // (b or 7)


def shifts(a, b):
    return (a >> abs(b) * 2) + (1 << abs(b) * 2 & 0xFFFFFFFF)


def connectives(a, b):
    return (a & 3 or b & 1 or 9) + 10 * (a & 1 and b) + (0 < a <= b < 30) + (a in (1, 5, -7)) + (b not in (0, a))


def guarded_division(a, b):
    return b and a // b


def early_returns(a, b):
    if a > 20:
        if b > 0:
            return 1
        a -= 5
    elif a < -20:
        return b
    else:
        b += 100
    return a * b


def loops(a, b):
    total = 0
    for i in range(a):
        if i == b:
            continue
        for j in range(3):
            if i * j > 40:
                break
            total += j
        if total > 70:
            break
        if i - b == 30:
            return -i
    while b > 0:
        b //= 2
        total += 1000
    return total


def unrolled_return(a, b):
    for place, limit in enumerate((-10, 0, 10)):
        if a < limit:
            return place
    return b


def swap(low, high):
    if low > high:
        return high, low
    return low, high


def tuples(a, b):
    low, high = swap(a, high=b)
    word = "up" if a < b else "down"
    return (low, high, 5)[abs(a) % 3] + TABLE[abs(b)] + (word == "up")


def folds(a, b):
    i = 1000
    total = sum(i * a for i in range(b) if i & 1) + max((a, b, 0)) + min(x - y for x in (a, b) for y in (1, 2))
    return total + i + any(a == k for k in range(40)) + 2 * all(x > 0 for x in (a, b))


def members(a, b):
    found = 0
    for bit in bits.each(a & 0xFF):
        if bit > b:
            return found
        found += bits.position(bit)
    return -found


RULES = [
    arithmetic,
    division,
    big_division,
    shifts,
    connectives,
    guarded_division,
    early_returns,
    loops,
    unrolled_return,
    tuples,
    folds,
    members,
]


@pytest.mark.parametrize("lanes", [True, False])
@pytest.mark.parametrize("rule", RULES)
def test_like_python(rule, lanes):
    cases = np.random.default_rng(1).integers(-50, 51, size=(1000, 2)).tolist()
    assert compiled(rule, lanes)(cases) == [rule(*case) for case in cases]


def card_tricks(hand, luck):
    card = rng.pick(hand, luck)
    sets = cards.suit_of(hand) ^ cards.suits_with(hand, 3) ^ cards.lowest_rank(hand) ^ cards.highest_rank(hand)
    ends = cards.lowest_of_each_suit(hand) - cards.highest_of_each_suit(hand)
    return card + sets + ends + bits.highest(hand) + bits.count(hand) + rng.random_bits_at(hand, luck, 3) & 2**63 - 1


WAYS_TO_PICK = [(), ("has_gfni",), ("has_gfni", "fast_pdep")]


@pytest.mark.parametrize("lacking", WAYS_TO_PICK)
@pytest.mark.parametrize("lanes", [True, False])
def test_bit_tricks(lanes, lacking):
    first, second, luck, coin = np.random.default_rng(2).integers(2**63, size=(4, 2000))
    hands = first & np.where(coin & 1, second, -1) & (cards.FULL_PACK | cards.JOKERS) | 16
    cases = list(zip(hands.tolist(), luck.tolist(), strict=True))
    assert compiled(card_tricks, lanes, lacking=lacking)(cases) == [card_tricks(*case) for case in cases]


def member_at(members, index):
    return bits.nth(members, index)


@pytest.mark.parametrize("lacking", WAYS_TO_PICK)
def test_every_member_of_every_byte_is_found(lacking):
    sets = [(byte * 0x0101_0101_0101_0101 | full) & 2**63 - 1 for byte in range(256) for full in (0, 0xFF_0000)]
    cases = [(members, index) for members in sets for index in range(members.bit_count())]
    assert compiled(member_at, True, lacking=lacking)(cases) == [member_at(*case) for case in cases]


def test_ends_of_suits():
    hand = sc.cards("2C 9C AC 5H KS AS X1 X3")
    assert cards.lowest_of_each_suit(hand) == sc.cards("2C 5H KS")
    assert cards.highest_of_each_suit(hand) == sc.cards("AC 5H AS")


def divides(a, b):
    return a // b


def indexes(a, b):
    return TABLE[a]


def spins(a, b):
    while a < 0:
        b += 1
    return b


def forgets(a, b):
    if a > 0:
        return b


@pytest.mark.parametrize("lanes", [True, False])
@pytest.mark.parametrize(
    ("rule", "cause"),
    [(divides, "division by zero"), (indexes, "out of range"), (spins, "10,000 turns"), (forgets, "without a value")],
)
def test_mistakes_at_run_time_are_caught(rule, cause, lanes):
    mapped = compiled(rule, lanes)
    assert mapped([(1, 1)]) == [rule(1, 1)]
    with pytest.raises(InputError, match=rf"test_compiler.py:\d+: .*{cause}") as caught:
        mapped([(1, 1), (2, 1), (-1, 0), (3, 1)])
    assert caught.value.case == 2
