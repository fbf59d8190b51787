"""`--where`, `--by`, `--mean` and `--precision`, against the same sums made from rows."""

import json
import random
import shutil
from collections import Counter

import numpy as np
import polars as pl
import pytest
from conftest import ROOT, stored

import simcards
from simcards.analyses.simulate import runs
from simcards.stats.estimates import Moments

DEALS = 600
MISERE = "CASE WHEN bid_0 = 'misere' THEN score_0 END"


def aces(game, count):
    """A row for each seat."""
    records = simcards.replay(game, deals=count).records
    return np.array([[sum(card[0] == "A" for card in hand) for hand in record["hands"]] for record in records]).T


def margin(estimate):
    return max(estimate["high"] - estimate["mean"], estimate["mean"] - estimate["low"])


def test_simulate_keeps_groups_and_averages(cli, tmp_path):
    asked = ["--where", "tricks_0 > 2", "--by", "tricks_1 > tricks_2", "--mean", MISERE, "--mean", "win_0", "--json"]
    found = cli("simulate", "bugami", "--deals", DEALS, *asked).json
    rows = simcards.simulate("bugami", deals=DEALS).rows.filter(pl.col("tricks_0") > 2)
    assert (found["count"], found["played"]) == (rows.height, DEALS)
    assert [group["value"] for group in found["groups"]] == [False, True]
    for group in found["groups"]:
        own = rows.filter((pl.col("tricks_1") > pl.col("tricks_2")) == group["value"])
        miseres = own.filter(bid_0="misere")["score_0"]
        assert (group["count"], group["means"][MISERE]["count"]) == (own.height, len(miseres))
        assert group["seats"][1]["mean"] == pytest.approx(own["score_1"].mean())
        assert group["means"][MISERE]["mean"] == pytest.approx(miseres.mean())
    wins = found["seats"][0]
    assert [found["means"]["win_0"][end] for end in ("low", "high")] == pytest.approx(
        [wins["win_low"], wins["win_high"]]
    )
    assert found == cli("simulate", "bugami", "--deals", DEALS, *asked, "--threads", 3, "--out", tmp_path).json
    assert cli("summarize", tmp_path, *asked).json["groups"][0]["seats"] == found["groups"][0]["seats"]
    assert simcards.simulate("bugami", deals=DEALS, where="tricks_0 > 2").rows.equals(rows)


@pytest.mark.parametrize(
    ("by", "values"),
    [("nullif(deal % 3, 1)", [0, 2, None]), ("deal % 2 / 2", [0, 0.5]), ("'x'", ["x"]), ("NULL", [None])],
)
def test_a_group_may_be_of_any_kind(by, values):
    assert [group["value"] for group in simcards.simulate("hearts", deals=9, by=by).to_dict()["groups"]] == values
    found = simcards.duel("hearts", hero="heuristic", deals=9, by=by).to_dict()["groups"]
    assert [group["value"] for group in found] == values
    assert sum(group["count"] for group in found) == 9


def test_nothing_kept(tmp_path):
    for result in (
        simcards.simulate("hearts", deals=9, where="deal < 0", by="moon", mean="moon"),
        simcards.duel("hearts", hero="heuristic", deals=9, where="deal < 0", by="held(hero, 'A')"),
    ):
        assert (result.count, json.loads(result.to_json())["groups"], result.rows.height) == (0, [], 0)
        assert "matches." in str(result)
        assert "<img" not in result._repr_html_()
        with pytest.raises(simcards.InputError, match="nothing to plot"):
            result.plot(tmp_path / "a.png")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["simulate", "--mean", "1 / (deal - 3)"], "no value in deal 3"),
        (["simulate", "--mean", "pow(10, 305)"], "can be averaged"),
        (["simulate", "--mean", "score_0 / pow(10, 400)"], "too small for a float"),
        (["simulate", "--by", "score_0 / 3 * pow(10, 400)"], "too large"),
        (["simulate", "--by", "deal", "--deals", 3000, "--threads", 1], "1,000 groups"),
        (["simulate", "--precision", "0"], "above 0"),
        (["simulate", "--precision", "nan"], "must be a number"),
        (["simulate", "--where", "held(hero, 'A') = 1"], "hero"),
        (["duel", "--hero", "heuristic", "--by", "1 / (deal - 3)"], "no value in deal 3"),
        (["replay", "--where", "tricks_0"], "true or false"),
    ],
)
def test_refusals(cli, arguments, cause):
    assert cli(arguments[0], "hearts", "--deals", 9, *arguments[1:]).refused(cause)


def test_a_heading_stays_text_in_a_spreadsheet(tmp_path):
    simcards.simulate("hearts", deals=9, out=tmp_path / "run")
    simcards.summarize(tmp_path / "run", by="-tricks_0", csv=tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().startswith("'-tricks_0,count")


def test_replay_shows_the_games_that_are_kept(cli, caplog):
    kept = simcards.simulate("hearts", deals=60, where="score_2 = 0").rows["deal"].to_list()
    assert simcards.replay("hearts", deals=60, where="score_2 = 0").moves["number"].unique().sort().to_list() == kept
    (record,) = simcards.replay("hearts", where="held(1, 'A') = 4").records
    assert {"AC", "AD", "AH", "AS"} <= set(record["hands"][1])
    assert cli("replay", "hearts", "--deals", 5, "--where", "deal > 5").out == ""
    assert "keeps none of 5 deals" in caplog.text


@pytest.mark.parametrize(
    ("game", "flags"),
    [("hearts", {"deals": 99}), ("hearts", {"matches": 30, "ally": "heuristic"}), ("euchre", {"deals": 20})],
)
def test_a_duel_that_keeps_all_is_the_plain_one_and_so_are_its_rows(game, flags):
    hero, unit = "heuristic" if game == "hearts" else "mc:2", "deal" if "deals" in flags else "match"
    plain, kept = (
        simcards.duel(game, hero=hero, where=where, **flags)
        for where in (None, "moves > 0" if flags.get("deals") == 99 else f"{unit} >= 0")
    )
    assert (kept.edge, kept.lead) == (plain.edge, plain.lead)
    assert plain.rows.height == plain.rows["weight"].sum() == plain.count
    means = plain.rows.select("edge", "lead", "edge_3").mean().row(0)
    assert means == pytest.approx((plain.edge.mean, plain.lead.mean, plain.seats["mean"][3]))


def test_a_duel_by_the_hand_of_a_hero_that_moves():
    held, edges = aces("hearts", 30), simcards.duel("hearts", hero="heuristic", deals=30).rows
    edges = edges.select(f"edge_{seat}" for seat in range(4)).to_numpy().T
    result = simcards.duel("hearts", hero="heuristic", deals=30, by="held(hero, 'A')")
    assert result.groups.height >= 4
    for value, count, mean in result.groups.select("value", "count", "mean").iter_rows():
        assert (count, mean) == ((held == value).any(axis=0).sum(), pytest.approx(edges[held == value].mean()))
    kept = simcards.duel("hearts", hero="heuristic", deals=30, where="held(hero, 'A') = 1")
    assert kept.edge.to_dict() == result.to_dict()["groups"][1]["edge"]
    assert np.average(kept.rows["edge"], weights=kept.rows["weight"]) == pytest.approx(kept.edge.mean)

    fixed = simcards.duel("hearts", hero="heuristic", deals=30, seat=2, where="held(2, 'A') = 1")
    assert fixed.edge == Moments.of(edges[2][held[2] == 1].astype(int), limits=(-26, 26)).estimate()
    assert "held(hero" not in str(fixed)
    assert "held(hero" in str(simcards.duel("hearts", hero="heuristic", deals=9, by="held(0, 'A')"))


def test_a_bot_leads_itself_with_some_hands():
    """Over all seatings that lead is exactly 0, which must not be taken as a limit here."""
    lead = simcards.duel("hearts", hero="random", deals=DEALS, where="held(hero, 'A K Q') >= 5").lead
    assert lead.low < lead.mean < lead.high < 0


@pytest.mark.parametrize(
    ("asked", "column"),
    [
        ({"where": "score_hero >= 20", "deals": 2000}, "score_"),
        ({"where": "score_0 = 26 AND tricks_0 = 0", "deals": 1}, "score_0"),  # it is false in every game that is played
        ({"by": "moon", "deals": 1}, "moon"),  # it seldom differs
        ({"by": "win_1", "seat": 0, "matches": 1}, "win_1"),
        ({"by": "tricks_2", "deals": 1, "field": "random", "baseline": "heuristic"}, "tricks_2"),
    ],
)
def test_a_duel_refuses_a_question_that_the_play_changes(asked, column):
    """A worse bot would seem to gain in the deals where a better one did badly."""
    with pytest.raises(simcards.InputError, match=f"would bias the edge.*changes {column}") as refusal:
        simcards.duel("hearts", **{"hero": "random", "field": "heuristic"} | asked)
    fair = str(refusal.value).split('"')[-2]
    assert simcards.duel("hearts", hero="heuristic", deals=20, where=fair).count == 20


def test_a_duel_takes_a_question_that_is_settled_before_the_hero_differs(caplog):
    fair = simcards.duel("nogas", hero="heuristic+contract=random", by="contract", deals=50)
    assert (fair.groups["count"].sum(), caplog.text) == (50, "")
    assert "random in every seat" in fair.to_dict()["notes"][0]
    assert simcards.duel("bugami", hero="heuristic+bid=random", by="bid_hero", deals=50).groups.height > 1
    with pytest.raises(simcards.InputError, match="changes bid_0"):
        simcards.duel("bugami", hero="heuristic", by="bid_hero", deals=1)


@pytest.mark.parametrize("mean", ["score_0", "points_0", "points_0 - points_0 + 0 * moon"])
@pytest.mark.parametrize("exponent", [-295, -200, 200])
def test_the_interval_of_a_mean_scales(mean, exponent):
    scaled = f"({mean}) * pow(10, {exponent})"
    found = simcards.simulate("hearts", deals=30, mean=[mean, scaled]).means
    assert (found[scaled] * 10.0**-exponent).to_dict() == pytest.approx(found[mean].to_dict())


@pytest.mark.parametrize("asked", [{}, {"where": "deal > 2"}, {"by": "held(0, 'A')"}])
def test_rows_are_the_games_that_were_counted_or_an_error(asked):
    generator = random.Random(0)

    def erratic(view):
        return generator.choice(view.legal_moves)

    def steady(view):
        return view.rng.choice(view.legal_moves)

    for function, seat in ((simcards.simulate, "bots"), (simcards.duel, "hero")):
        result = function("hearts", deals=8, **{seat: steady}, **asked)
        assert result.rows.height == result.count
        result = function("hearts", deals=8, **{seat: erratic}, **asked)
        assert result._charts()
        with pytest.raises(simcards.RunError, match="come out otherwise"):
            _ = result.rows


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_plot_is_of_the_games_that_were_counted(monkeypatch, tmp_path, is_stored):
    """No game is played again for it, so a policy file or a plugin that is replaced cannot change it."""
    result = simcards.simulate("hearts", deals=DEALS, out=tmp_path if is_stored else None)
    scores = Counter(result.rows.select("^score_.$").to_numpy().ravel().tolist())
    monkeypatch.setattr(runs, "play", None)
    assert result._charts()[0].counts == {"": scores}


def test_the_plot_of_a_long_run_counts_the_same_scores_on_any_threads():
    one, other = (simcards.simulate("hearts", deals=110_000, threads=threads)._charts()[0] for threads in (1, 3))
    assert one == other
    assert sum(one.counts[""].values()) == 4 * runs.PLOTTED_GAMES


@pytest.mark.parametrize(
    ("command", "arguments", "wanted", "main"),
    [
        ("simulate", {}, 0.15, lambda found: found["seats"]),
        ("simulate", {"mean": "moon", "where": "held(0, 'QS') = 1"}, 0.006, lambda found: found["means"].values()),
        ("duel", {"hero": "heuristic", "seat": 1}, 0.25, lambda found: [found["edge"]]),
        ("compare", {"vary": "bots=random,heuristic"}, 0.3, lambda found: found["variants"][1]["change"]),
    ],
)
def test_a_precision_gives_the_plain_run_of_some_count(command, arguments, wanted, main):
    function = getattr(simcards, command)
    found = function("hearts", precision=wanted, threads=3, start=7, **arguments).to_dict()
    assert wanted / 2 < max(map(margin, main(found))) <= found.pop("precision")["margin"] <= wanted
    assert (
        found
        == function("hearts", deals=found.get("played", found["count"]), threads=1, start=7, **arguments).to_dict()
    )


@pytest.mark.parametrize("flags", [{}, {"where": "deal >= 0"}, {"bots": "mc:2", "deals": 10}])
def test_the_plot_counts_the_scores(flags):
    result = simcards.simulate("hearts", **{"deals": DEALS, "start": 3} | flags)
    drawn = sum(map(Counter, result._charts()[0].counts.values()), Counter())
    assert drawn == Counter(result.rows.select("^score_.$").to_numpy().ravel().tolist())


def test_a_plot_leaves_out_what_the_rules_fix():
    titles = [chart.title for chart in simcards.simulate("nogas", deals=DEALS)._charts()]
    assert [title for title in titles if title.endswith("'s score")] == ["Dealer's score"]


def test_a_repeated_filter_is_not_lost(cli):
    command = ["simulate", "hearts", "--deals", 500, "--json"]
    twice = cli(*command, "--where", "score_0 > 0 OR score_2 > 9", "--where", "score_1 > 0").json
    once = cli(*command, "--where", "(score_0 > 0 OR score_2 > 9) AND score_1 > 0").json
    assert (twice["count"], twice["seats"]) == (once["count"], once["seats"])


@pytest.mark.parametrize(
    ("command", "hint"),
    [
        (["simulate", "hearts", "--by", "score_0", "--by", "score_1"], "--by can be given only once"),
        (["simulate", "hearts", "--where", "held(0, QS) = 1"], "Cards go in single quotes"),
        (["duel", "bugami", "--hero", "random+bid=misere"], "write bid:misere"),
        (["duel", "bugami", "--hero", "random+bid:misere+placebo"], "a forced move has no placebo"),
    ],
)
def test_a_near_miss_is_shown_the_way(cli, command, hint):
    assert cli(*command).refused(hint)


def test_a_stored_run_gives_the_interval_of_the_run_itself(tmp_path):
    played = simcards.simulate("hearts", deals=3, mean="score_0", out=tmp_path / "run")
    assert simcards.summarize(tmp_path / "run", mean="score_0").to_dict()["means"] == played.to_dict()["means"]


def test_a_hero_that_never_differs_is_pointed_out():
    def printed(hero):
        return str(simcards.duel("bugami", hero=hero, baseline="heuristic", deals=100))

    assert "exactly nothing" in printed("heuristic+bid=heuristic")
    assert "exactly nothing" not in printed("heuristic+bid=random")


@pytest.mark.slow
def test_rows_notice_that_a_policy_file_was_replaced(tmp_path, briefly_measured):
    policy = tmp_path / "own.policy"
    simcards.learn("hearts", deals=200, out=policy)
    results = [
        simcards.simulate("hearts", bots=f"learned:{policy}", deals=20),
        simcards.duel("hearts", hero=f"learned:{policy}", deals=20),
    ]
    shutil.copy(ROOT / "tests/data/hearts.policy", policy)
    for result in results:
        with pytest.raises(simcards.RunError, match="A policy file or a plugin has changed"):
            _ = result.rows


def test_a_claim_scales_its_interval_too():
    def estimate(mean, above):
        claim = {"game": "hearts", "mean": mean, "above": above}
        return simcards.claims(claim, deals=200).to_dict()[0]["estimate"]

    scaled = {key: value * 1e200 for key, value in estimate("score_0 / pow(10, 200)", 1e-200).items()}
    assert scaled == pytest.approx(estimate("score_0", 1))


def erratic_bot():
    generator = random.Random(0)
    return lambda view: generator.choice(view.legal_moves)


def test_replay_shows_only_games_that_meet_the_condition_or_an_error():
    asked = {"deals": 12, "where": "score_0 > 6"}
    records = simcards.replay("hearts", bots=lambda view: view.rng.choice(view.legal_moves), **asked).records
    assert records and all(record["scores"][0] > 6 for record in records)
    with pytest.raises(simcards.RunError, match="come out otherwise"):
        simcards.replay("hearts", bots=erratic_bot(), **asked)


@pytest.mark.parametrize("asked", [{}, {"where": "score_0 > 3", "by": "held(0, 'A')", "mean": "score_1 / 3"}])
def test_the_rows_of_a_stored_run_are_read_where_a_python_bot_played(tmp_path, asked):
    result = simcards.simulate("hearts", bots=erratic_bot(), deals=12, out=tmp_path, **asked)
    assert result.rows.equals(stored(tmp_path).filter(pl.col("score_0") > 3 if asked else True))
