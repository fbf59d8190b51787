"""Numbers that are known to be small get other instructions. Those hold up to their edges, and are not used beyond."""

import itertools

import pytest
from harness import compiled, load

EDGES = sorted({sign * (2**bits + step) for bits in (0, 16, 31, 32, 33) for step in (-1, 0, 1) for sign in (1, -1)})
RANGES = {
    "16 bits": "{} % 2**16",
    "17 bits": "{} % 2**17",
    "32 bits": "{} % 2**32",
    "33 bits": "{} % 2**33",
    "32 bits with a sign": "{} % 2**32 - 2**31",
    "a step above those": "{} % 2**32 - (2**31 - 1)",
    "a step below those": "{} % 2**32 - (2**31 + 1)",
}
RULE = """
import simcards.plugin as sc

def rule(a, b, which):
    x, y, small = {x}, {y}, b % 2**20 - 2**19
    cards = sc.FULL_PACK & abs(a) * 0x0123_4567
    results = (
        x * small, x * (b % 2**20), x >> 7, x >> 40, x >> b % 128, min(x, y), max(x, y), max(x, small),
        (x * 0x0001_0001_0001_0001) & sc.FULL_PACK, sc.highest(abs(x) << b % 24),
        sc.count(cards & sc.suit_of(abs(y) << 13)), sc.count(sc.below(sc.lowest(abs(y) << 20)) & ~cards),
        (a % 2**23 - 2**22) // (b % 7 + 1), x % 2**23 // (y % 2**23 or 1), x % 2**25 // 3, small // (y % 2**20 or 1),
        min(sc.count(x & 0b1011), 2) * small,
    )
    return results[which]
"""
RESULTS = 17


@pytest.mark.parametrize("name", RANGES)
def test_lanes_agree_with_python(name):
    rule = load(RULE.format(x=RANGES[name].format("a"), y=RANGES[name].format("b"))).rule
    cases = list(itertools.product(EDGES, EDGES, range(RESULTS)))
    assert compiled(rule, lanes=True, width=8)(cases) == [rule(*case) for case in cases]
