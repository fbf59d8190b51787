import math
from itertools import product

import pytest
from scipy.special import betaincinv, stdtrit

from simcards.stats.bounds import beta_log_odds
from simcards.stats.estimates import critical

SHAPES = [0.1, 0.5, 1, 1.5, 20, 999, 1001, 1e5, 1e9, 1e12]


@pytest.mark.parametrize("tail", [0.4, 0.025, 1e-5])
def test_beta_quantiles_are_scipys(tail):
    for a, b in product(SHAPES, SHAPES[1:]):
        expected = math.log(betaincinv(a, b, tail) / betaincinv(b, a, 1 - tail))
        assert beta_log_odds(tail, a, b) == pytest.approx(expected, abs=1e-3 * math.sqrt(1 / a + 1 / b)), (a, b)


@pytest.mark.parametrize("count", [2, 3, 11, 301, 10**6, 10**15])
@pytest.mark.parametrize("alpha", [0.05, 1e-4])
def test_critical_values_are_scipys(count, alpha):
    assert critical(count, alpha) == pytest.approx(stdtrit(count - 1, 1 - alpha / 2), rel=1e-6)
