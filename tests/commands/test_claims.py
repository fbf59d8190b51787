import shlex

import numpy as np
import pytest
from conftest import ROOT, TOYS

import simcards
from simcards.stats.estimates import Moments
from simcards.stats.sequential import ConfidenceSequence, looks


@pytest.fixture
def file(tmp_path):
    def write(*lines, game="hearts"):
        (tmp_path / "c.toml").write_text("\n".join(["[[claim]]", 'id = "mine"', f'game = "{game}"', *lines]))
        return tmp_path / "c.toml"

    return write


def verdicts(path, **flags):
    return simcards.claims(path, **{"deals": 4000, "plugins": TOYS, "threads": 1} | flags).to_dict()


@pytest.mark.parametrize("chance", [0.5, 0.01])
def test_the_confidence_sequence_holds_at_all_looks(chance):
    random, misses = np.random.default_rng(0), 0
    for _ in range(400):
        sequence, missed = ConfidenceSequence(0, 1, 0.05), False
        for batch in looks(range(100_000)):
            hits = int(random.binomial(len(batch), chance))
            sequence.add(Moments.summed(len(batch), hits, hits))
            missed |= not sequence.low <= chance <= sequence.high
        misses += missed
    assert misses <= 20
    assert sequence.high - sequence.low < 5 * 2 * (chance * (1 - chance) / 100_000) ** 0.5


@pytest.mark.parametrize(
    "lines",
    [
        ('hero = "bold"', 'expect = "no-edge"', "margin = 1"),
        ('hero = "bold"', 'expect = "edge"', "margin = 1"),
        ('mean = "score_0"', "above = 1"),
        ('mean = "score_0"', "below = 1", "range = [0, 4]", "vary = { mean = ['score_0', 'score_1', 'score_0 + 0'] }"),
    ],
)
def test_a_claim_right_at_its_margin_is_seldom_decided(file, lines):
    path = file(*lines, game="planted")
    found = [verdicts(path, deals=512, seed=seed)[0]["verdict"] for seed in range(200)]
    assert found.count("refuted") <= 10
    assert found.count("supported") <= 10


def test_a_planted_edge_is_found_and_not_inflated(file):
    path = file('hero = "bold"', 'expect = "no-edge"', "margin = 0.5", game="planted")
    found = [verdicts(path, deals=2000, seed=seed)[0] for seed in range(40)]
    assert {one["verdict"] for one in found} == {"refuted"}
    assert all(one["count"] < 2000 == one["estimate_count"] and one["bounds"]["low"] > 0.5 for one in found)
    assert np.mean([one["estimate"]["mean"] for one in found]) == pytest.approx(1, abs=0.015)


def test_no_edge_where_choices_cannot_matter(file):
    (found,) = verdicts(file('hero = "mc:10"', 'expect = "no-edge"', "margin = 0.1", game="idle"))
    assert (found["verdict"], found["estimate"]["mean"]) == ("supported", 0)
    assert "could not find" in found["sentence"]
    assert "no proof" in found["sentence"]


def test_a_worse_hero_shows_nothing(file):
    (found,) = verdicts(file('hero = "random"', 'field = "heuristic"', 'expect = "no-edge"', "margin = 1"))
    assert found["verdict"] == "undecided"
    assert "shows nothing" in found["sentence"]


def test_a_spent_budget_is_undecided(file):
    (found,) = verdicts(file('mean = "score_0 - score_1"', "between = [-0.01, 0.01]", "range = [-26, 26]"), deals=1000)
    assert (found["verdict"], found["count"]) == ("undecided", 1000)


def test_an_average_without_a_range_runs_its_whole_budget(file):
    (found,) = verdicts(file('mean = "score_0 / 3.0"', "above = 0"))
    assert (found["verdict"], found["count"]) == ("supported", 4000)
    assert found["estimate"]["mean"] == pytest.approx(
        simcards.simulate("hearts", deals=4000).seats["mean"][0] / 3, rel=1e-12
    )


def test_an_unseen_event_is_not_shown_to_be_very_rare(file):
    assert verdicts(file('mean = "score_0 > 99"', "below = 0.00001"))[0]["verdict"] == "undecided"


def test_a_counterexample_replays(file, cli):
    (found,) = verdicts(
        file(
            'always = "score_0 < 100"',
            "players = 5",
            "rules = { jokers = 1 }",
            "where = \"BID_1 = 'h'\"",
            game="bugami",
        ),
        seed=3,
    )
    shown = cli(*shlex.split(found["counterexample"])[1:], "--json").json
    assert (found["verdict"], shown["scores"][0] >= 100, shown["moves"][0]) == ("refuted", True, [1, "bid:H"])
    assert cli(*shlex.split(found["command"])[1:], "--json").json == [found]


def test_a_supported_always_gives_its_bound(file):
    (found,) = verdicts(file('always = "tricks_0 + tricks_1 + tricks_2 = 11"', game="gooseberry"))
    assert (found["verdict"], found["count"]) == ("supported", 4000)
    assert found["estimate"]["high"] == pytest.approx(1 - 0.05 ** (1 / 4000))
    assert "4,000 deals" in found["sentence"]
    assert "1 in 1,300" in found["sentence"]


@pytest.mark.parametrize(
    "lines",
    [
        ('always = "NULLIF(score_0, 0) > 0"',),
        ('always = "score_0 >= 0"', 'where = "score_0 > 99"'),
        ('mean = "1 / score_0"', "above = 0"),
        ('mean = "NULLIF(score_0, 0)"', "above = 0", "range = [0, 26]"),
        ('mean = "score_0"', "above = -1", "range = [0, 26]", 'where = "deal < 0"'),
        ('hero = "heuristic"', 'expect = "edge"', "margin = 1", 'where = "deal < 0"'),
    ],
)
def test_nulls_and_empty_samples_are_never_support(file, lines):
    assert verdicts(file(*lines))[0]["verdict"] == "undecided"


def test_parts_follow_their_claim_and_share_its_risk(file):
    lines = 'mean = "score_0"', "above = 71", "range = [0, 2000]"
    found = verdicts(file(*lines, "vary = { rank_pair = [0, 20] }", game="mismatch"), deals=100_000)
    assert [(one["id"], one["verdict"]) for one in found] == [
        ("mine", "refuted"),
        ("mine/rank_pair=0", "refuted"),
        ("mine/rank_pair=20", "supported"),
    ]
    shared, alone = (
        verdicts(file('mean = "score_0"', "above = 0", extra))[-1]["bounds"]
        for extra in ("vary = { target = [1, 2] }", "")
    )
    assert (shared["high"] - shared["low"]) / (alone["high"] - alone["low"]) == pytest.approx(2.2414 / 1.96, rel=1e-3)


def test_versus_is_a_difference(file):
    (found,) = verdicts(file('mean = "score_0"', "versus = { players = 3 }", "below = 100", game="bugami"))
    means = [simcards.simulate("bugami", players=players, deals=4000).seats["mean"][0] for players in (4, 3)]
    assert found["estimate"]["mean"] == pytest.approx(means[0] - means[1])


def test_threads_change_nothing(file):
    path = file('mean = "SQRT(score_0) / 7"', "above = 0.3", "range = [0, 1]")
    assert verdicts(path, deals=50_000) == verdicts(path, deals=50_000, threads=5)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (['alway = "1 = 1"'], "Did you mean 'always'"),
        (['always = "scor_0 > 1"'], "Did you mean 'score_0'"),
        (['always = "score_0 >"'], "not a valid SQL"),
        (['always = "score_0 > 1 score_1"'], "not a valid SQL"),
        (['always = "1 = 1) OR (1 = 1"'], "brackets"),
        (['always = "score_0"'], "true or false"),
        (['always = "SUM(score_0) > 1"'], "aggregates"),
        (['always = "score_0 > AVG(score_0) OVER ()"'], "aggregates"),
        (["always = \"score_0 IN (SELECT a FROM read_csv('x.csv'))\""], "subqueries"),
        (['always = "1 = 1; DROP TABLE x"'], "';'"),
        (['always = "1 = 1"', "margin = 1"], "does not go with"),
        (['mean = "score_0"'], "exactly one of"),
        (['mean = "score_0"', "between = [2, 1]"], "[low, high]"),
        (['mean = "score_0"', "above = nan"], "a number"),
        (['mean = "score_0"', "above = 1", "range = [0, 5]"], "allows only 0 to 5"),
        (['hero = "mc:100"', 'expect = "edge"'], "margin"),
        (['hero = "pact"', 'expect = "edge"', "margin = 1"], "unknown hearts bot"),
        (['always = "1 = 1"', "vary = { ace = [1] }"], "unknown key 'ace'"),
        ([], "exactly one of"),
    ],
)
def test_bad_claims(file, cli, lines, cause):
    assert cli("claims", file(*lines)).refused("claim 'mine'", cause)


def test_nothing_runs_before_all_is_checked(file, cli):
    path = file('always = "1 = 1"', "[[claim]]", 'id = "second"', 'game = "hearts"', 'always = "nope = 1"')
    assert cli("claims", path, "--deals", "1e14").refused("claim 'second'")
    assert cli("claims", "fun-no-stratgy").refused("Did you mean 'fun-no-strategy'")


def test_files_as_people_save_them(tmp_path):
    clean = ROOT / "tests/data/claims-1.toml"
    (tmp_path / "c.toml").write_text(clean.read_text().replace("game =", "Game ="), encoding="utf-16", newline="\r\n")
    found = [[one["verdict"] for one in verdicts(path, deals=2000)] for path in (clean, tmp_path / "c.toml")]
    assert found[0] == found[1] == ["refuted", "supported", "refuted"]


def test_all_built_in_claims_run(tmp_path):
    found = {one["id"]: one for one in simcards.claims(deals=64, matches=400, plot=tmp_path / "c.svg").to_dict()}
    assert sum("/" not in name for name in found) == 18
    known = {"gooseberry-sum": "supported", "gooseberry-no-ties": "supported", "gooseberry-one-or-two": "refuted"}
    known |= {
        "nogas-zero-sum/players=4": "supported",
        "nogas-zero-sum/players=3": "refuted",
        "mismatch-two-to-ten": "supported",
    }
    assert {name: found[name]["verdict"] for name in known} == known
    assert "by this measure" in found["bugami-cut-throat"]["sentence"]


def test_the_fun_round_has_strategy(cli):
    found = cli("claims", "fun-no-strategy", "--json").json
    assert [one["verdict"] for one in found] == ["refuted"] * 3
    assert found[0]["estimate"]["mean"] == pytest.approx(25.5, rel=0.1)
