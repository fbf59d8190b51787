"""What expressions mean, and which are refused."""

import math
import pickle

import polars as pl
import pytest

from simcards.catalog.setup import make_setup
from simcards.query import ColumnType, Kind, frame_columns, parse_condition, parse_number, setup_columns
from simcards.support.errors import InputError

FRAME = pl.DataFrame(
    {
        "deal": [0, 1, 2, 2**62 + 1],
        "a": [-7, 7, 0, 5],
        "flag": [0, 1, 1, 0],
        "win_0": [1 / 3, 0.5, 0.0, 1.0],
        "contract": ["fun", "kings", None, "misere"],
        "bid": ["H", "3", "it's", "H"],
    }
)
COLUMNS = frame_columns(FRAME, {"contract": ("fun", "kings", "misere", "queens"), "bid": ("H", "3", "it's")})
COLUMNS |= {"a": ColumnType(Kind.WHOLE, limits=(-10, 20)), "flag": ColumnType(Kind.WHOLE, limits=(0, 1))}
NONE = None  # a null or a fault


def values(text):
    found = parse_number("`mean`", text, COLUMNS).numbers(FRAME).tolist()
    return [None if math.isnan(value) else value for value in found]


MEANINGS = {
    # Chains
    "0 <= a <= 5": [0, 0, 1, 1],
    "7 >= a > 0": [0, 1, 0, 1],
    "a = 7 = 6 + flag": [0, 1, 0, 0],
    "a > 0 = true": [0, 1, 0, 1],
    "(a > 0) = (flag > 0)": [1, 1, 0, 0],
    # Arithmetic is exact
    "(a > 0) + (flag > 0) - 1": [-1, 1, 0, 0],
    "pow(2, a + 70) > 0": [1, 1, 1, 1],
    "pow(2, a)": [1 / 128, 128, 1, 32],
    "deal < 999*999*999*999": [1, 1, 1, 0],
    "deal * deal * deal + 1 - deal * deal * deal": [1, 1, 1, 1],
    "deal + deal + deal > deal": [0, 1, 1, 1],
    "deal / 1 = 4611686018427387904.0": [0, 0, 0, 0],
    "0.1 + 0.2 = 0.3": [1, 1, 1, 1],
    "a / 49 * 49 = a": [1, 1, 1, 1],
    "a + 1e30 - 1e30": [-7, 7, 0, 5],
    "win_0 * 3 = 1 AND win_0 = 0.3333333333333333": [1, 0, 0, 0],
    "CAST(deal AS INT) > 2": [0, 0, 0, 1],
    "CAST(a AS REAL) / 3": [-7 / 3, 7 / 3, 0, 5 / 3],
    "sqrt(abs(a)) * sqrt(abs(a)) = abs(a)": [1, 1, 1, 1],
    "floor(ln(1000) / ln(10))": [3, 3, 3, 3],
    "pow(0.999, 5000) BETWEEN 0.00672 AND 0.00673": [1, 1, 1, 1],
    "a % 3": [-1, 1, 0, 2],
    "mod(a / 2, -2)": [-1.5, 1.5, 0, 0.5],
    "round(a / 2)": [-4, 4, 0, 2],
    "round(a / 4, 1)": [-1.8, 1.8, 0, 1.2],
    "(a / 2)::bigint": [-3, 3, 0, 2],
    "2 + 3 * -a % 4 - 1": [2, 0, 1, -2],
    # A fault is never a value
    "(a - a) / 0 > 1000": [NONE] * 4,
    "NOT 1 / a > 5": [1, 1, NONE, 1],
    "1 / (1 / a)": [-7, 7, NONE, 5],
    "coalesce(35 / a, 0)": [-5, 5, NONE, 7],
    "(1 / a) IS NULL": [0, 0, NONE, 0],
    "(1 / a > 0) IS NOT TRUE": [1, 0, NONE, 0],
    "CASE WHEN 1 / a > 0 THEN 1 ELSE 2 END": [2, 1, NONE, 1],
    "least(1 / a, -1)": [-1, -1, NONE, -1],
    "sqrt(a) >= 0": [NONE, 1, 1, 1],
    "ln(a) < 9": [NONE, 1, NONE, 1],
    "exp(1000 * a) > 0": [NONE, NONE, 1, NONE],
    "pow(9, pow(9, 9)) > 0": [NONE] * 4,
    "5 % a": [5, 5, NONE, 0],
    "CAST(bid AS INT)": [NONE, 3, NONE, NONE],
    # but it can be guarded against
    "a = 0 OR 1 / a < 1": [1, 1, 1, 1],
    "1 / a > 0 AND a <> 0": [0, 1, 0, 1],
    "if(a = 0, 0, 35 / a)": [-5, 5, 0, 7],
    "coalesce(35 / nullif(a, 0), 1)": [-5, 5, 1, 7],
    # Nulls are SQL's
    "a NOT IN (7, NULL)": [NONE, 0, NONE, NONE],
    "least(a, nullif(a, 0), 3)": [-7, 3, 0, 3],
    "CASE a WHEN 7 THEN 1 END": [NONE, 1, NONE, NONE],
    "contract IS NULL = true": [0, 0, 1, 0],
    "NULL": [NONE] * 4,
    # Words
    "upper(contract) <> 'FUN'": [0, 1, NONE, 1],
    "contract IN ('Misère', 'FUN')": [1, 0, NONE, 1],
    "BID = 'h'": [1, 0, 0, 1],
    "bid = 'it''s'": [0, 0, 1, 0],
    "contract LIKE '%n_s' OR contract ILIKE 'F%'": [1, 1, NONE, 0],
    "starts_with(contract, 'mis')": [0, 0, NONE, 1],
    "ifnull(contract, 'none') = 'none'": [0, 0, 1, 0],
    "contract < 'g'": [1, 0, NONE, 0],
    "bid + bid = 'HH'": [1, 0, 0, 1],
    "length(CAST(a AS VARCHAR(9)))": [2, 1, 1, 1],
    "CAST(a / 2 AS TEXT) = '3.5'": [0, 1, 0, 0],
    # Columns of 0 and 1 are truths
    "flag AND a > 0": [0, 1, 0, 0],
    "NOT flag": [1, 0, 0, 1],
    # Pasted text
    "“a” – 2 × flag ≥ −1\u200b": [0, 1, 0, 1],
    "a\xa0—\u202f1 ≠ 6 AND contract = ‘fun’": [1, 0, NONE, 0],
}


@pytest.mark.parametrize("text", MEANINGS)
def test_meaning(text):
    assert values(text) == MEANINGS[text]


REFUSALS = {
    "0 < a > 5": "two ways",
    "a <> 1 <> 2": "two ways",
    "flag = a > 0": "two ways",
    "a BETWEEN 0 AND 5 = 3": "true or false",
    "a BETWEEN -1 AND -5": "smaller first",
    "a = 1 OR 2": "true or false",
    "a OR flag > 0": "true or false",
    "a": "true or false",
    "contract <> 'funn'": "Did you mean 'fun'?",
    "'funn' = contract": "Did you mean 'fun'?",
    "contract NOT IN ('fun', 'king')": "Did you mean 'kings'?",
    "upper(contract) <> 'fun'": "Did you mean 'FUN'?",
    "contract NOT LIKE 'Fu%'": "Did you mean 'fun'?",
    "NOT starts_with(lower(contract), 'qeen')": "Did you mean 'queens'?",
    "CASE contract WHEN 'kinks' THEN false ELSE true END": "Did you mean 'kings'?",
    "nullif(contract, 'fum') IS NULL": "Did you mean 'fun'?",
    "contract <> if(a > 0, 'fun', 'kigns')": "Did you mean 'kings'?",
    "contract <> 'H'": "It can be: fun, kings, misere, queens.",
    "contract <> bid": "never equals",
    "contract = fun": "single quotes: 'fun'",
    'contract = "fun"': "single quotes: 'fun'",
    "bid <> 3": "words with numbers",
    "a IN (1, '7')": "words with numbers",
    "if(a > 0, 'x', 1) = 1": "words with numbers",
    "bid * 2 > 0": "needs a number",
    "a LIKE '1%'": "needs a word",
    "a IN (1,000)": "without a comma",
    "win_0 > 5%": "0.05",
    "a ^ 2 > 1": "pow(x, 2)",
    "a² > 1": "pow(x, 2)",
    "a > 1 -- note": "no meaning",
    "contract = 'fun": "both ends",
    "a > 1e999999999": "digits",
    "abs(a, a) > 0": "takes 1 argument, not 2",
    "round(a, a) > 0": "decimal places",
    "sum(a) > 0": "aggregates",
    "a IN (SELECT 1)": "subqueries",
    "(" * 900 + "true" + ")" * 900: "nests too deeply",
    "(a > 0": "it ends where ')' should be",
    "a > 0)": "it has ')' where",
    "NOT " * 900 + "true": "nests too deeply",
    "a" + "%9" * 1900 + ">0": "nests too deeply",
    "(" * 30 + "a" + " IN (0, 1, 2))" * 30: "nests too deeply",
    "1" * 4001: "4,000 characters",
}


@pytest.mark.parametrize("text", REFUSALS, ids=lambda text: text[:40])
def test_refusal(text):
    with pytest.raises(InputError) as refusal:
        parse_condition("--where", text, COLUMNS)
    assert str(refusal.value).startswith("--where ")
    assert REFUSALS[text] in str(refusal.value)


def test_the_longest_expressions_work_and_travel():
    for text, expected in (("+".join(["a"] * 2000), 14_000), ("abs(1+2*-" * 16 + "flag" + ")" * 16, 1)):
        expression = pickle.loads(pickle.dumps(parse_number("`mean`", text, COLUMNS)))
        assert expression.numbers(FRAME)[1] == expected
    assert values("abs(" * 32 + "a" + ")" * 32) == [7, 7, 0, 5]


def test_functions_of_many_small_numbers():
    rows = [(a, flag) for a in range(-10, 21, 3) for flag in (0, 1)] * 5
    frame = pl.DataFrame(rows, schema=["a", "flag"], orient="row")
    found = parse_number("`mean`", "pow(a, flag + 2) + pow(a / 2, 2) + exp(flag) + exp(a / 20)", COLUMNS).numbers(frame)
    assert found == pytest.approx([a ** (flag + 2) + a * a / 4 + math.exp(flag) + math.exp(a / 20) for a, flag in rows])


def test_like_does_not_backtrack():
    """Backtracking would take longer than the age of the universe."""
    assert values(f"'{'a' * 500}' LIKE '{'%a' * 200}%b'") == [0, 0, 0, 0]


def test_a_filter_drops_nulls_and_refuses_faults():
    assert parse_condition("--where", "contract <> 'fun'", COLUMNS).matching(FRAME)["a"].to_list() == [7, 5]
    assert parse_condition("--where", "1 / 0 > 1", COLUMNS).matching(FRAME.clear()).height == 0
    with pytest.raises(InputError, match="no value in deal 2"):
        parse_condition("--where", "1 / a > 0", COLUMNS).matching(FRAME)


def test_words_seen_so_far_respell_but_do_not_refuse():
    columns = frame_columns(FRAME, {"bid": ["H"]}, may_hold_others=True)
    assert parse_condition("--where", "bid IN ('h', '3')", columns).matching(FRAME).height == 3


@pytest.mark.parametrize(
    ("unit", "text", "limits"),
    [
        ("deal", "score_0 - 2 * score_1", (-52, 26)),
        ("deal", "100 * (moves > 3)", (0, 100)),
        ("deal", "(win_0 + moon + clean_3) / 4", (0, 0.75)),
        ("deal", "score_0 / tricks_0", (0, 26)),
        ("deal", "least(moves, 5)", (0, 5)),
        ("deal", "least(nullif(tricks_0, 1), score_0)", (0, 26)),
        ("deal", "CASE WHEN moon = 1 THEN -3 WHEN moves > 1 THEN tricks_0 END", (-3, 13)),
        ("deal", "pow(score_0 - 6, 2)", (0, 400)),
        ("deal", "points_0", (-math.inf, math.inf)),
        ("match", "score_0", (0, math.inf)),
        ("match", "tied - deals", (-math.inf, 0)),
    ],
)
def test_limits(unit, text, limits):
    assert parse_number("`mean`", text, setup_columns(make_setup("hearts", unit=unit))).limits() == limits
