"""`--where`, `--by`, `--mean` and `--precision`, against the same sums made from rows."""

import json
from collections import Counter

import numpy as np
import polars as pl
import pytest

import simcards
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
        simcards.duel("hearts", hero="heuristic", deals=9, where="deal < 0", by="moon"),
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
        (["simulate", "--mean", "pow(10, 200)"], "can be averaged"),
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
    hero = "heuristic" if game == "hearts" else "mc:2"
    plain, kept = (simcards.duel(game, hero=hero, where=where, **flags) for where in (None, "moves > 0"))
    assert kept.edge.to_dict() == pytest.approx(plain.edge.to_dict())
    assert kept.lead.to_dict() == pytest.approx(plain.lead.to_dict())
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


def test_a_filter_on_the_outcome_gets_no_verdict(caplog):
    """A worse bot seems to gain in the deals where a better one did badly."""
    asked = {"hero": "random", "field": "heuristic", "deals": 2000}
    biased = simcards.duel("hearts", where="score_hero >= 20", **asked)
    assert biased.edge.low > 0 > simcards.duel("hearts", **asked).edge.high
    assert biased.to_dict()["swayed"]["where"] > 0
    assert "no verdict" in str(biased)
    assert "heuristic in every seat" in biased.to_dict()["notes"][0]
    assert "may bias" in caplog.text
    caplog.clear()
    fair = simcards.duel("nogas", hero="heuristic+contract=random", by="contract", deals=50)
    assert (fair.to_dict()["swayed"], caplog.text) == ({"by": 0}, "")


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
    assert [title.partition(":")[0] for title in titles if ":" in title] == ["Dealer's score"]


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
        (["compare", "bugami", "--vary", "jokers=0-4"], "--vary jokers=0..4"),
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
