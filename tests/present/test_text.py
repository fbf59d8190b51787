import math

import pytest

from simcards.present import text
from simcards.present.blocks import Table
from simcards.stats.estimates import NOTHING, Estimate, proportion


@pytest.mark.parametrize(
    ("estimate", "style", "cells"),
    [
        (Estimate(6.4812, 6.4391, 6.5233), {}, ("6.481", "6.439 to 6.523")),
        (proportion(19, 20), {"percent": True}, ("95%", "75 to 100%")),
        (proportion(0, 20), {"percent": True}, ("0%", "0 to 17%")),
        (proportion(0, 10**10), {"percent": True}, ("0.000000000%", "0.000000000 to 0.000000037%")),
        (Estimate(0.9996, 0.8, 1), {"percent": True}, ("99.96%", "80.00 to 100.00%")),
        (Estimate(0.25, 0, 30), {}, ("0.2", "0.0 to 30.0")),
        (Estimate(0.6, -0.02, 1.2), {"signed": True}, ("+0.6", "-0.1 to +1.2")),
        (Estimate(-0.6, -1.2, 0.02), {"signed": True}, ("-0.6", "-1.2 to +0.1")),
        (Estimate(0, 0, 0), {"signed": True}, ("0", "exact")),
        (Estimate(-0.001, -0.4, 0.3), {"signed": True}, ("0.00", "-0.40 to +0.30")),
        (Estimate(20, 1, math.inf), {}, ("20", "1 or more")),
        (Estimate(-2.5, -math.inf, 0), {}, ("-2.50", "0.00 or less")),
        (Estimate(7, -math.inf, math.inf), {}, ("7", "unknown")),
        (NOTHING, {}, ("-", "")),
    ],
)
def test_in_a_table(estimate, style, cells):
    assert text.mean_and_range(estimate, **style) == cells


@pytest.mark.parametrize(
    ("estimate", "style", "phrase"),
    [
        (Estimate(25.91, 25.19, 26.61), {}, "25.9 (25.1 to 26.7)"),
        (Estimate(0.04, 0.01, 0.07), {"percent": True}, "4.0% (1.0 to 7.0%)"),
        (Estimate(-1 / 3, -1 / 3, 0.2), {"percent": True, "signed": True}, "-33% (-33 to +20%)"),
        (Estimate(0.9996, 0.9, 1), {"percent": True}, "99.96% (90.00 to 100.00%)"),
        (Estimate(0, 0, 0), {}, "0"),
        (Estimate(3, 0, math.inf), {}, "3 (0 or more)"),
        (NOTHING, {}, "-"),
    ],
)
def test_in_a_sentence(estimate, style, phrase):
    assert text.quoted(estimate, **style) == phrase


def test_columns_line_up_whatever_the_script():
    assert str(Table(["bot", "n"], [["紅心", 1], ["e\u0301", 10]])) == "bot    n\n紅心   1\ne\u0301     10"


def test_listing():
    assert [text.listing(list(items)) for items in ("", "a", "ab", "abc")] == ["", "a", "a and b", "a, b and c"]


@pytest.mark.parametrize(
    ("estimate", "quoted"),
    [
        (Estimate(1.5e-200, 1e-200, 2e-200), "1.5e-200 (1e-200 to 2e-200)"),
        (Estimate(1e90, 0.99994e90, 1.00006e90), "1e+90 (9.9994e+89 to 1.00006e+90)"),
        (Estimate(-1e90, -math.inf, 0), "-1e+90 (0 or less)"),
        (Estimate(1e-200, 1e-200, 1e-200), "1e-200"),
    ],
)
def test_a_figure_too_long_to_write_out_gets_an_exponent(estimate, quoted):
    assert text.quoted(estimate) == quoted


@pytest.mark.parametrize(
    ("estimate", "percent", "expected"),
    [
        (Estimate(4.0875, 4.082, 4.093), False, "4.1"),
        (Estimate(6.6, 1.24, 11.96), False, "7 (1 to 12)"),
        (Estimate(123.5, 123.1, 123.9), False, "124"),
        (Estimate(0.18443, 0.184, 0.1849), True, "18%"),
        (Estimate(0.9991, 0.999, 0.9992), True, "99.9%"),
        (Estimate(0.0, -0.001, 0.001), False, "0.000 (-0.001 to 0.001)"),
        (Estimate(20, 20, 20), False, "20"),
        (Estimate(2, 1, math.inf), False, "2.0 (1.0 or more)"),
    ],
)
def test_a_rough_figure_has_two_digits_and_an_interval_if_they_are_unsure(estimate, percent, expected):
    assert text.rough(estimate, percent) == expected
