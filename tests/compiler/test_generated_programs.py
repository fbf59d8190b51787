"""Random programs give the same results and the same final state in Python, on the scalar path and in lanes.

For a long run, with other programs each time: SIMCARDS_PROGRAMS=2000 pytest tests/compiler/test_generated_programs.py
"""

import os
import random

import pytest
from harness import FailedCheckError, compiled, in_python, load
from hypothesis import HealthCheck, Phase, given, note, seed, settings
from hypothesis import strategies as st
from programs import Writer

from simcards.compiler.frontend.arithmetic import TOO_LARGE

PROGRAMS = int(os.environ.get("SIMCARDS_PROGRAMS", "20"))
SEED = int(os.environ.get("SIMCARDS_PROGRAMS_SEED", PROGRAMS))
WIDTH = 8  # lanes; wider code takes LLVM longer, and the tests of the games cover it
LONGEST = 2500  # characters that a program may have after its prelude

_chance = random.Random(1)
CASES = [(_chance.randint(-9, 20), _chance.randint(-9, 20)) for _ in range(5 * WIDTH)]


def python_outcomes(module):
    """The outcomes of the cases that Python gets through, and the cases in which it raises."""
    outcomes, failures = {}, []
    for case in CASES:
        try:
            outcomes[case] = in_python(module.rule, case, module.State)
        except (ArithmeticError, AssertionError, LookupError, TypeError, ValueError):
            failures.append(case)
    return outcomes, failures


def may_fail(failure, text):
    """Compiled code may stop where Python goes on only at a limit that the docs state."""
    return TOO_LARGE in str(failure) or ("index out of range" in str(failure) and "SQUARES[" in text)


def check(text, is_wide):
    module = load(text)
    outcomes, failures = python_outcomes(module)
    stopped = []
    for lanes in (False, True):
        # A refusal fails the test.
        rule = compiled(module.rule, lanes, module.State, width=WIDTH, optimised=lanes, wide=() if is_wide else None)
        cases = list(outcomes)
        while True:
            try:
                assert rule.outcomes(cases) == [outcomes[case] for case in cases]
                break
            except FailedCheckError as failure:
                line = text.splitlines()[int(str(failure).split(":")[1]) - 1]
                assert may_fail(failure, line), (failure, cases[failure.case])
                del cases[failure.case]
        stopped.append(set(outcomes) - set(cases))
        for case in failures:
            with pytest.raises(FailedCheckError, match=r"^rules.py:\d+: "):
                rule.outcomes([case])
    assert stopped[0] == stopped[1]


@st.composite
def programs(draw, is_wide):
    chance = draw(st.randoms(use_true_random=True))
    while len((text := Writer(chance.randrange, is_wide).program()).partition("def twice")[2]) > LONGEST:
        pass
    return text


@pytest.mark.slow
@pytest.mark.parametrize(("is_wide", "count"), [(False, PROGRAMS), (True, PROGRAMS // 4)])
def test_python_and_both_paths_agree(is_wide, count):
    @seed(SEED)
    @settings(
        max_examples=count,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(programs(is_wide))
    def check_all(text):
        note(text)
        check(text, is_wide)

    check_all()
