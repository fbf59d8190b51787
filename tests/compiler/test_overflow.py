"""At the very edges of 64 bits, a result is Python's if it fits, and fails a run-time check if it does not."""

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
