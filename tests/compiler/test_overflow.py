"""At the very edges of 64 bits, or of a big pack's 128, a result is Python's if it fits, and else fails a check."""

import itertools

import pytest
from harness import FailedCheckError, compiled, load

SIZES = (0, 1, 2, 3, 5, 62, 63, 64, 2**31, 3037000499, 3037000500, 2**50, 2**63 // 3, 2**63 // 3 + 1, 2**62)
TOPS = (2**63 - 6, 2**63 - 5, 2**63 - 4, 2**63 - 1)
EDGES = sorted({-(2**63), *SIZES, *TOPS, *(-size for size in (*SIZES, *TOPS))})
EXPRESSIONS = [
    *("a + b", "a - b", "a * b", "a // (b or 1)", "a % (b or 1)", "a << b % 128", "a >> b % 128", "a + b % 8"),
    *("a + 5", "5 + a", "a - 5", "5 - a", "a * 3", "a * -3", "-a", "~a", "abs(a)", "3 << a % 128", "a % 3", "a // -1"),
]


@pytest.mark.parametrize("lanes", [False, True])
@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_a_result_fits_or_fails_a_check(expression, lanes):
    rule = load(f"def rule(a, b):\n    return {expression}\n").rule
    mapped, cases = compiled(rule, lanes, width=8, optimised=lanes), list(itertools.product(EDGES, EDGES))
    fitting = [case for case in cases if -(2**63) <= rule(*case) < 2**63]
    assert mapped(fitting) == [rule(*case) for case in fitting]
    for case in set(cases) - set(fitting):
        with pytest.raises(FailedCheckError, match="64 bits"):
            mapped([case])


WIDE_SIZES = (0, 1, 3, 63, 64, 65, 127, 2**63 - 1, 2**63, 2**64 - 1, 2**64, 2**64 + 5, 3 << 100, 2**126, 2**127 - 1)
WIDE_EDGES = sorted({-(2**127), *WIDE_SIZES, *(-size for size in WIDE_SIZES)})
WIDE_EXPRESSIONS = [
    *("a + b", "a - b", "a * b", "a // (b or 1)", "a % (b or 1)", "a << (b & 255)", "a >> (b & 255)", "1 << (b & 255)"),
    *(
        "-a",
        "~a",
        "abs(a)",
        "a & -a",
        "a & a - 1",
        "a & ~b | b ^ 1 << 70",
        "a << 26 & b & (1 << 120) - 1",
        "a // 2**70",
    ),
    *("(a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a >= b) + 16 * (not a)", "min(a, b)", "max(a, b & 255)"),
    *("sc.count(a)", "sc.position(a)", "sc.highest(a)", "(a & 255) * (b & 2**62 - 1)", "sum(sc.each(a & 2**127 - 1))"),
    *("sc.pick(a & 2**127 - 1, b & 2**63 - 1)", "sc.pick(a & 2**127 - 1, b >> 64)", "TABLE[b % 32] if a else a"),
]


@pytest.mark.parametrize("lanes", [False, True])
@pytest.mark.parametrize("expression", WIDE_EXPRESSIONS)
def test_a_wide_result_fits_or_fails_a_check(expression, lanes):
    prelude = "import simcards.plugin as sc\nTABLE = tuple(-3**n << 2 * n for n in range(32))\n"
    rule = load(f"{prelude}def rule(a, b):\n    return {expression}\n").rule
    mapped = compiled(rule, lanes, width=8, optimised=lanes, wide="ab")
    cases = list(itertools.product(WIDE_EDGES, WIDE_EDGES))
    fitting = [case for case in cases if -(2**127) <= rule(*case) < 2**127]
    assert mapped(fitting) == [rule(*case) for case in fitting]
    for case in set(cases) - set(fitting):
        with pytest.raises(FailedCheckError, match="128 bits"):
            mapped([case])
