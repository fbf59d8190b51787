"""Tests that try claims as a user would, from files and from dictionaries."""

import re
import shlex
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import ROOT, TOYS

import simcards
from simcards.analyses.claims import judging, plans, sources
from simcards.analyses.claims.parsing import Context
from simcards.analyses.counts import FRESH
from simcards.catalog.callables import Callables

KINGS, PLACEBO = "heuristic+hold-king", "heuristic+hold-king+placebo"


@pytest.fixture
def file(tmp_path):
    def write(*lines, game="hearts"):
        (tmp_path / "c.toml").write_text("\n".join(["[[claim]]", 'id = "mine"', f'game = "{game}"', *lines]))
        return tmp_path / "c.toml"

    return write


def verdicts(path, **flags):
    return simcards.claims(path, **{"deals": 4000, "plugins": TOYS, "threads": 1} | flags).to_dict()


@pytest.mark.slow
def test_a_planted_edge_is_found_and_not_inflated(file):
    path = file('hero = "bold"', 'expect = "no-edge"', "margin = 0.5", game="planted")
    found = [verdicts(path, deals=2000, seed=seed)[0] for seed in range(20)]
    assert {one["verdict"] for one in found} == {"refuted"}
    assert all(one["count"] < 2000 == one["estimate_count"] and one["bounds"]["low"] > 0.5 for one in found)
    assert np.mean([one["estimate"]["mean"] for one in found]) == pytest.approx(1, abs=0.015)


@pytest.mark.slow
def test_no_edge_where_choices_cannot_matter(file):
    (found,) = verdicts(file('hero = "mc:10"', 'expect = "no-edge"', "margin = 0.1", game="idle"))
    assert (found["verdict"], found["estimate"]["mean"]) == ("supported", 0)
    assert "no proof" in found["sentence"]


NO_EDGE = {"expect": "no-edge", "margin": 0.1}
FUN = {"game": "nogas", "rules": {"contract": "fun"}}


@pytest.mark.parametrize(
    "entry",
    [
        {"hero": "heuristic", "field": "heuristic"} | NO_EDGE,
        {"game": "planted", "hero": "bold+call:bold", "field": "bold"} | NO_EDGE,
        {"game": "planted", "hero": "bold+call:bold", "field": "bold", "measure": "lead", "above": 0.1},
        {"game": "planted", "hero": "bold+call:bold", "baseline": "bold", "measure": "harm", "unit": "match"} | NO_EDGE,
        {"game": "nogas", "rules": {"contract": "kings"}, "hero": KINGS, "placebo": True} | NO_EDGE,
        {
            "game": "nogas",
            "rules": {"contract": "kings"},
            "bots": KINGS,
            "placebo": True,
            "mean": "win_0",
            "below": 0.1,
        },
        FUN | {"hero": KINGS, "field": "heuristic", "where": "held(hero, 'K') = 0"} | NO_EDGE,
        {"mean": "score_0", "versus": {"target": 50}, "between": [-1, 1]},
        {"mean": "score_0", "versus": {"target": 50}, "between": [-1, 1], "range": [0, 26]},
        {"mean": "score_0", "versus": {"target": 50}, "between": [-9, 9], "where": "moon = 0", "scale": "sd"},
        {"hero": "heuristic", "versus": {"target": 50}, "below": 1},
    ],
)
@pytest.mark.slow
def test_sides_that_always_played_alike_get_no_verdict(entry):
    with pytest.raises(simcards.InputError, match=r"claim 'mine': .* played exactly alike"):
        claim(200, **entry, budget=200)


def test_an_option_that_changes_only_other_columns_is_judged():
    found = claim(game="mismatch", mean="tricks_0", versus={"rank_pair": 20}, between=[-1, 1])["mine"]
    assert (found["verdict"], found["estimate"]["mean"]) == ("supported", 0)


@pytest.mark.parametrize(
    ("mean", "more"), [("score_0", {}), ("points_0", {}), ("score_0", {"range": [0, 30]}), ("moves", {})]
)
def test_scaling_an_average_scales_its_figures(mean, more):
    plain = claim(mean=mean, above=6, **more)["mine"]
    scaled = {key: [end * 1e-200 for end in ends] for key, ends in more.items()}
    tiny = claim(mean=f"{mean} / pow(10, 200)", above=6e-200, **scaled)["mine"]
    assert (tiny["verdict"], tiny["count"]) == (plain["verdict"], plain["count"])
    for key in ("figure", "estimate", "bounds"):
        assert [end * 1e200 for end in tiny[key].values()] == pytest.approx(list(plain[key].values()), rel=1e-6)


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


@pytest.mark.parametrize(
    ("lines", "deals", "verdict", "remark"),
    [
        (['always = "0 <= score_0 <= 5"'], 200, "refuted", "breaks the rule"),
        (['always = "pow(2, score_0 + 10) > 0"'], 200, "supported", "no proof"),
        (['mean = "(score_0 > 0) + (score_1 > 0) - 1"', "above = 1"], 200, "refuted", "but the claim needs it above 1"),
        (['mean = "score_0"', "above = 2"], 30, "supported", "and the claim needs it above 2"),
        (['mean = "score_0"', "between = [4, 9]"], 200, "supported", "between 4 and 9"),
        (['mean = "score_0 * 1e-200"', "above = 5e-200"], 999, "supported", ""),
        (['mean = "score_0 * 1e-200"', "above = 5e-200", "range = [0, 3e-199]"], 999, "supported", "e-200"),
        (['mean = "score_0 + 1e17 + 8"', "below = 100000000000000014"], 999, "undecided", ""),
        (['mean = "points_0"', "above = 3"], 200, "supported", "presuming"),
        (['mean = "points_0"', "above = 9"], 200, "refuted", "presuming"),
        (['mean = "points_0"', "above = 3"], 99, "undecided", "without a `range`"),
        (['mean = "points_0 + points_1 + points_2 + points_3"', "between = [25, 27]"], 2000, "supported", ""),
        (['mean = "moves"', "between = [51, 53]"], 1000, "supported", ""),
        (['mean = "1 / (points_0 - 0.5)"', "below = 1"], 200, "supported", "presuming"),
        (['mean = "score_0"', "range = [0, 26]", 'where = "deal < 999"', "above = 1"], 999, "supported", ""),
    ],
)
def test_plain_verdicts(file, lines, deals, verdict, remark):
    (found,) = verdicts(file(*lines), deals=deals)
    assert (found["verdict"], bool(found["reason"])) == (verdict, verdict == "undecided")
    assert remark in found["sentence"]


def test_a_claim_that_cannot_fail_is_tried_with_a_warning(file, caplog):
    assert verdicts(file('mean = "score_0"', "below = 60"), deals=100)[0]["verdict"] == "supported"
    assert "cannot fail" in caplog.text


def test_scale_and_absolute(file):
    rows = simcards.simulate("hearts", deals=4000).rows
    lines = 'mean = "score_0 - 20"', "absolute = true", 'scale = "sd"', "above = 1"
    expected = (20 - rows["score_0"].mean()) / rows["score_0"].std()
    assert verdicts(file(*lines))[0]["estimate"]["mean"] == pytest.approx(expected, rel=0.03)


def test_ids_that_look_alike(tmp_path, cli):
    path = tmp_path / "c.toml"
    ids = ("A b", "a-b", "Only one", "-x", "Gooseberry Sum")
    path.write_text("".join(f'[[claim]]\nid = "{name}"\ngame = "hearts"\nalways = "true"\n' for name in ids))

    def ran(*names):
        return [one["id"] for one in simcards.claims(path, *names, deals=9).to_dict()]

    assert (ran("a-b"), ran("A b"), ran("only-one"), ran()) == (["a-b"], ["A b"], ["Only one"], list(ids))
    assert ran("gooseberry-sum")[len(ids)] == "gooseberry-sum"
    assert cli("claims", path, "a_b").refused("could mean 'A b'", "'a-b'")
    command = simcards.claims(path, "-x", deals=9).to_dict()[0]["command"]
    assert cli(*shlex.split(command)[1:]).out.startswith("-x: ")


def test_a_claims_text_cannot_steer_the_terminal(file):
    result = simcards.claims(file('always = "true"', r'text = "a\u001b[2Jb"'), deals=9)
    assert '"a [2Jb"' in str(result)
    assert result.verdicts["text"].to_list() == ["a\x1b[2Jb"]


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
    result = simcards.claims(file('always = "tricks_0 + tricks_1 + tricks_2 = 11"', game="gooseberry"), deals=4000)
    (found,) = result.to_dict()
    assert (found["verdict"], found["count"]) == ("supported", 4000)
    assert found["estimate"]["high"] == pytest.approx(1 - 0.05 ** (1 / 4000))
    assert re.search(r"rarer than 1 in 1,300\) .* 4,000 deals", str(result))


@pytest.mark.parametrize(
    "lines",
    [
        ('always = "NULLIF(score_0, 0) > 0"',),
        ('always = "score_0 >= 0"', 'where = "score_0 > 99"'),
        ('always = "(score_0 - score_0) / 0 > 1000"',),
        ('always = "true"', 'where = "1 / score_0 > 0"'),
        ('hero = "heuristic"', "above = -9", "where = \"NOT ln(held(0, 'A')) > 9\""),
        ('mean = "1 / score_0"', "above = 0"),
        ('mean = "NULLIF(score_0, 0)"', "above = 0", "range = [0, 26]"),
        ('mean = "score_0"', "above = -1", "range = [0, 26]", 'where = "deal < 0"'),
        ('hero = "heuristic"', 'expect = "edge"', "margin = 1", 'where = "deal < 0"'),
    ],
)
def test_nulls_and_empty_samples_are_never_support(file, lines):
    (found,) = verdicts(file(*lines))
    assert found["verdict"] == "undecided"
    assert "no value" in found["reason"] or "nothing to judge" in found["reason"]


@pytest.mark.slow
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


def claim(deals=2000, **entry):
    found = simcards.claims({"id": "mine", "game": "hearts"} | entry, deals=deals, plugins=TOYS, threads=1)
    return {one["id"]: one for one in found.to_dict()}


PLANTED = {"game": "planted", "mean": "score_0", "across": ["random", "bold"]}


@pytest.mark.parametrize(
    ("above", "verdicts", "reason"),
    [
        (0.1, ["supported", "supported", "supported"], None),
        (2.5, ["refuted", "refuted", "refuted"], None),
        (1.5, ["undecided", "refuted", "supported"], "refuted with random, and supported with bold"),
        (1, ["undecided", "undecided", "supported"], "with random players, the mean"),
    ],
)
def test_a_verdict_across_bots_needs_them_all(above, verdicts, reason):
    found = claim(**PLANTED, above=above)
    assert list(found) == ["mine", "mine/bots=random", "mine/bots=bold"]
    assert [one["verdict"] for one in found.values()] == verdicts
    assert found["mine"]["across"] == {"random": verdicts[1], "bold": verdicts[2]}
    assert reason in found["mine"]["reason"] if reason else found["mine"]["reason"] is None


def test_each_statement_is_tried_across_the_bots():
    found = claim(**PLANTED, vary={"above": [1.5, 2.5]})
    assert [found[name]["verdict"] for name in ("mine", "mine/above=1.5", "mine/above=2.5")] == [
        "refuted",
        "undecided",
        "refuted",
    ]
    assert found["mine"]["parts"] == list(found)[1:]
    assert found["mine/above=1.5"]["parts"] == ["mine/above=1.5,bots=random", "mine/above=1.5,bots=bold"]


@pytest.mark.parametrize(
    ("entry", "duel"),
    [
        ({"hero": "random"}, {"hero": "random"}),
        ({"hero": "{bot}", "field": "random"}, {"hero": "heuristic", "field": "random"}),
        (
            {"hero": "{bot}+hold-king", "placebo": True},
            {"hero": KINGS, "baseline": PLACEBO},
        ),
    ],
)
def test_who_sits_where(entry, duel):
    fun = {"game": "nogas", "rules": {"contract": "fun"}}
    found = claim(100, **fun, **entry, across=["heuristic"], above=1)["mine/bots=heuristic"]
    edge = simcards.duel(**fun, **{"field": "heuristic"} | duel, deals=100).edge
    assert found["bounds"]["mean"] == pytest.approx(edge.mean)


def test_an_average_against_a_placebo():
    fun, others = {"game": "nogas", "rules": {"contract": "fun"}}, ["random"] * 3
    found = claim(500, **fun, bots=[KINGS, *others], mean="score_0", placebo=True, above=1)["mine"]
    means = [simcards.simulate(**fun, bots=[bot, *others], deals=500).seats["mean"][0] for bot in (KINGS, PLACEBO)]
    assert found["estimate"]["mean"] == pytest.approx(means[0] - means[1])


def test_a_filter_keeps_some_of_a_heros_games():
    found = claim(hero="heuristic", seat=0, where="held(0, 'QS') = 1", above=0.5)["mine"]
    assert found["rows"] == pytest.approx(found["count"] / 4, rel=0.3)
    assert "with heuristic in place of random in seat 0, when `held(0, 'QS') = 1`, the hero's edge" in found["sentence"]


@pytest.mark.parametrize("game", ["hearts", "spades"])
@pytest.mark.slow
def test_a_filter_may_name_the_hero(game):
    """Deal by deal, it is the duel's edge in the one seat whose turn it is."""
    asked = {"hero": "mc:1", "where": "held(hero, 'A') > 1"}
    term = claim(game=game, **asked, above=0, budget=200, deals=None)["mine"]
    edges = []
    for seat in range(4):
        fresh = {
            "deals": term["estimate_count"],
            "start": FRESH,
            "where": f"held({seat}, 'A') > 1 AND deal % 4 = {seat}",
        }
        edges += simcards.duel(game, **asked | fresh).rows[f"edge_{seat}"].to_list()
    assert term["estimate"]["mean"] == pytest.approx(np.mean(edges))


@pytest.mark.parametrize(
    "entry",
    [
        {"hero": "heuristic", "where": "score_hero > 10"},
        {"hero": "random", "field": "heuristic", "seat": 0, "where": "score_0 >= 13"},
        {"hero": "random", "baseline": "heuristic", "where": "tricks_1 > 3"},
        {"hero": "heuristic", "versus": {"where": "moon = 1"}},
    ],
)
def test_a_filter_that_the_play_changes_is_refused(entry):
    """Where the field's bot did badly, even a weaker one does better."""
    with pytest.raises(simcards.InputError, match=r"`where`.*held\("):
        claim(**entry, above=0.5)


def test_only_a_claim_with_a_hero_can_name_it():
    with pytest.raises(simcards.InputError, match="hero"):
        claim(mean="score_0", where="held(hero, 'A') > 1", above=0)


def test_harm_is_what_the_rivals_lose():
    found = claim(hero="heuristic", measure="harm", above=0.1)["mine"]
    assert "the hero's cost to each rival" in found["sentence"]
    edge = simcards.duel("hearts", hero="heuristic", deals=found["count"]).edge.mean
    assert found["bounds"]["mean"] == pytest.approx(edge / 3, rel=0.2)  # but for moons, the scores have a fixed sum


@pytest.mark.slow
@pytest.mark.parametrize(("hero", "warns"), [("mc:2", True), ("heuristic", False), ("double-cross", False)])
def test_an_edge_says_so_if_the_hero_plays_for_its_lead(hero, warns, briefly_audited):
    entry = {"game": "collusion", "hero": hero, "above": 0.1}
    (found,) = simcards.claims(entry, deals=16, policies=1).to_dict()
    assert ("does not play for" in found["sentence"]) == warns


def test_harm_is_not_compared_where_a_fixed_sum_would_decide():
    with pytest.raises(simcards.InputError, match="fixed sum"):
        claim(game="bugami", hero="heuristic", measure="harm", versus={"game": "hearts"}, above=0)


def test_a_notebook_shows_a_claim_as_text_with_a_table_of_its_parts():
    hostile = "<b>$x$ & y"
    entry = {"id": "a", "text": hostile, "game": "hearts", "always": "score_0 < 9", "across": ["random", "heuristic"]}
    page = simcards.claims(entry, deals=20)._repr_html_()
    (parts,) = map(ElementTree.fromstring, re.findall("<table.*?</table>", page))
    assert "&lt;b&gt;$x$ &amp; y&quot;: REFUTED</h4>" in page
    assert [row[0].text for row in parts.findall("tbody/tr")] == ["bots=random", "bots=heuristic"]


def test_claims_as_dictionaries(file):
    entry = {"game": "hearts", "mean": "score_0", "between": (4, np.float32(9)), "hands": {1: "QS"}, "where": None}
    from_file = verdicts(file('mean = "score_0"', "between = [4, 9]", 'hands = { 1 = "QS" }'), deals=200)
    for given in (entry | {"id": "mine"}, [entry | {"id": "mine"}], {"claim": [entry | {"id": "mine"}]}):
        assert verdicts(given, deals=200) == [from_file[0] | {"command": None}]
    mixed = simcards.claims(entry, "gooseberry-one-or-two", entry, deals=9, matches=9).verdicts["id"]
    assert mixed.to_list()[:3] == ["claim-1", "claim-2", "gooseberry-one-or-two"]
    endless = dict(entry)
    endless["versus"] = endless
    for bad, cause in (({}, "exactly one"), (entry | {"mean": print}, "must be text"), (endless, "nests"), (3, "dict")):
        with pytest.raises(simcards.InputError, match=cause):
            simcards.claims(bad)


def test_the_picture_has_each_verdict_and_keeps_text_as_text(tmp_path):
    odd = {"game": "hearts", "text": "<b>$x$\x00", "always": "score_0 < 9"}
    empty = {"game": "hearts", "mean": "score_0", "where": "deal < 0", "above": 1}
    simcards.claims(odd, empty, PLANTED | {"above": 0.1}, deals=200, plugins=TOYS, plot=tmp_path / "c.svg")
    words = {node.text for node in ElementTree.parse(tmp_path / "c.svg").iter()}
    assert {"REFUTED: <b>$x$\ufffd", "UNDECIDED: claim-2", "bots=bold: supported"} <= words


def test_versus_is_a_difference(file):
    (found,) = verdicts(file('mean = "score_0"', "versus = { players = 3 }", "below = 100", game="bugami"))
    means = [simcards.simulate("bugami", players=players, deals=4000).seats["mean"][0] for players in (4, 3)]
    assert found["estimate"]["mean"] == pytest.approx(means[0] - means[1])


@pytest.mark.parametrize("lines", [('mean = "SQRT(score_0) / 7"', "range = [0, 1]"), ('mean = "points_0 / 21"',)])
def test_threads_change_nothing(file, lines):
    path = file(*lines, "above = 0.3")
    assert verdicts(path, deals=50_000) == verdicts(path, deals=50_000, threads=5)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (['alway = "1 = 1"'], "Did you mean 'always'"),
        (['always = "scor_0 > 1"'], "Did you mean 'score_0'"),
        (['always = "score_0 >"'], "not a valid SQL"),
        (['always = "score_0 > 1 score_1"'], "not a valid SQL"),
        (['always = "1 = 1) OR (1 = 1"'], "')'"),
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
        (['mean = "score_0 * 1e160"', "above = 1"], "Scale it down"),
        (['mean = "win_0"', "above = 30"], "write `above = 0.3`"),
        (['mean = "win_0"', "above = 1"], "write `above = 0.01`"),
        (['mean = "score_0 = 26"', "below = 5"], "write `below = 0.05`"),
        (['mean = "moon"', "between = [0.5, 3]"], "write `between = [0.005, 0.03]`"),
        (['mean = "win_0"', "range = [0, 100]", "above = 30"], "percentage"),
        (['mean = "win_0"', 'versus = { bots = "heuristic" }', "above = -5"], "percentage"),
        (['mean = "score_0"', "above = 60"], 'unit = "match"'),
        (['mean = "tricks_0"', "between = [14, 20]"], "from 0 to 13"),
        (['mean = "score_0 - score_1"', "absolute = true", "below = -1"], "from 0 to 26"),
        (['hero = "heuristic"', 'unit = "match"', 'expect = "edge"', "margin = 5"], "write `margin = 0.05`"),
        (['hero = "heuristic"', 'unit = "match"', 'expect = "no-edge"', "margin = 1"], "write `margin = 0.01`"),
        (['hero = "heuristic"', 'expect = "no-edge"', "margin = 30"], "a mean for one deal"),
        (['hero = "heuristic"', 'scale = "sd"', "above = 5"], "standard deviations"),
        (['always = "true"', "hands = { 0 = 1979-05-27 }"], "date"),
        (['hero = "mc:100"', 'expect = "edge"'], "margin"),
        (['hero = "pact"', 'expect = "edge"', "margin = 1"], "unknown hearts bot"),
        (['always = "1 = 1"', "vary = { ace = [1] }"], "unknown key 'ace'"),
        (['always = "true"', 'across = "random"'], "a list of 1 to 20 bots"),
        (['always = "true"', "across = []"], "a list of 1 to 20 bots"),
        (['always = "true"', 'across = ["random,heuristic"]'], "a list of 1 to 20 bots"),
        (['always = "true"', 'across = ["random", "heurstic"]'], "Did you mean 'heuristic'"),
        (['always = "true"', 'across = ["mc", "mc:100"]'], "twice"),
        (['always = "true"', 'across = ["random"]', 'bots = "heuristic"'], "Leave `bots` out"),
        (['hero = "mc"', "above = 1", 'across = ["random"]', 'field = "heuristic"'], "Leave `field` out"),
        (['hero = "{bot}"', "above = 1"], "each bot of `across`"),
        (['hero = "heuristic"', "above = 1", "placebo = true"], "a bot with a habit"),
        (['hero = "heuristic"', "above = 1", "placebo = true", 'baseline = "random"'], "does not go with"),
        (['mean = "score_0"', "above = 1", "placebo = true", "versus = { target = 5 }"], "does not go with"),
        ([], "exactly one of"),
    ],
)
def test_bad_claims(file, cli, lines, cause):
    assert cli("claims", file(*lines)).refused("claim 'mine'", cause)


def test_nothing_runs_before_all_is_checked(file, cli):
    path = file('always = "1 = 1"', "[[claim]]", 'id = "second"', 'game = "hearts"', 'always = "nope = 1"')
    assert cli("claims", path, "--deals", "1e14").refused("claim 'second'")
    path = file('always = "1 = 1"', "[[claim]]", 'id = "second"', 'game = "hearts"', 'mean = "win_0"', "above = 30")
    assert cli("claims", path, "--deals", "1e14").refused("claim 'second'")
    assert cli("claims", "fun-no-stratgy").refused("Did you mean 'fun-no-strategy'")


@pytest.mark.slow
def test_files_as_people_save_them(tmp_path):
    clean = ROOT / "tests/data/claims-1.toml"
    (tmp_path / "c.toml").write_text(clean.read_text().replace("game =", "Game ="), encoding="utf-16", newline="\r\n")
    assert [one["verdict"] for one in verdicts(tmp_path / "c.toml", deals=128)] == ["refuted", "supported", "undecided"]
    assert simcards.claims(clean, "leader-pays", deals=2000).to_dict()[0]["verdict"] == "refuted"


@pytest.mark.slow
def test_all_built_in_claims_run(tmp_path, monkeypatch):
    """Tiny searches stand in for large ones, and for `learned`, which would be trained for a dozen set-ups."""
    assert len(sources.choose_claims([], Context(0, (), Callables()))) == 18
    for path in sources.BUILT_IN.glob("*.toml"):
        cheaper = path.read_text("utf-8").replace('"learned"', '"mc:1"').replace("mc:100", "mc:2")
        cheaper = cheaper.replace("allied,", "random,").replace(",allied", ",random")
        (tmp_path / path.name).write_text(cheaper.replace("sample = 2000", "sample = 20"), "utf-8")
    monkeypatch.setattr(plans, "SCALE_GAMES", plans.SCALE_GAMES[:1000])
    monkeypatch.setattr(sources, "BUILT_IN", tmp_path)
    found = {one["id"]: one for one in simcards.claims(deals=16, matches=400).to_dict()}
    assert sum("/" not in name for name in found) == 18
    known = {"gooseberry-sum": "supported", "gooseberry-no-ties": "supported", "gooseberry-one-or-two": "refuted"}
    known |= {
        "nogas-zero-sum/players=4": "supported",
        "nogas-zero-sum/players=3": "refuted",
        "mismatch-two-to-ten": "supported",
    }
    assert {name: found[name]["verdict"] for name in known} == known
    assert "by this measure" in found["bugami-cut-throat"]["sentence"]
    assert all(one["reason"] for one in found.values() if one["verdict"] == "undecided")
    one_bot = [name for name, one in found.items() if "/" not in name and len(one.get("across", ())) < 2]
    assert one_bot == ["gooseberry-one-or-two"]  # which any one exception refutes


@pytest.mark.slow
def test_the_fun_round_has_strategy(cli, monkeypatch):
    monkeypatch.setattr(judging, "audits_behind", lambda *_: ())  # so short a training would only fail
    found = cli("claims", "fun-no-strategy", "--deals", 200, "--policies", 1, "--json").json
    assert [one["verdict"] for one in found[:4]] == ["refuted"] * 4
    assert found[0]["estimate"]["mean"] == pytest.approx(34, rel=0.1)
