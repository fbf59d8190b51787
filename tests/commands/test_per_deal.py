"""`--per deal`: a row for each deal of some matches."""

import numpy as np
import polars as pl
import pytest

import simcards
from simcards.scheduler import play
from simcards.stats.estimates import SHARE, Moments
from simcards.support.errors import InputError

BAGS_BITE = "total_after_0 < total_0 + score_0"
MODEST = "random+bid:3"  # which collects bags


@pytest.fixture(scope="module")
def spades():
    return simcards.simulate("spades", bots=MODEST, matches=60, per="deal", by="deal > 1", mean=BAGS_BITE, threads=1)


def test_rows_are_the_deals_that_replay_shows(spades):
    rows = spades.rows
    records = simcards.replay("spades", bots=MODEST, matches=60).to_dict()
    deals = [(record["match"], *place) for record in records for place in enumerate(record["deals"])]
    assert rows.select("match", "deal", "dealer", "score_1").rows() == [
        (match, number, deal["dealer"], deal["scores"][1]) for match, number, deal in deals
    ]
    last = rows.filter(ends_match=1).select(pl.col("^total_after_.*$"))
    assert list(map(list, last.rows())) == [record["totals"] for record in records]
    before = rows.select(pl.col("total_after_1").shift(fill_value=0).over("match")).to_series()
    assert rows["total_1"].to_list() == before.to_list()
    spades_held = [sum(card[1] == "S" for card in deal["hands"][2]) for _, _, deal in deals]
    assert simcards.simulate("spades", bots=MODEST, matches=60, per="deal", mean="held(2, 'S') * score_0").means[
        "held(2, 'S') * score_0"
    ].mean == pytest.approx(np.mean(spades_held * rows["score_0"].to_numpy()))


def test_bags_bite_once_for_every_ten(spades):
    bites = spades.rows.group_by("match").agg(pl.col("overtricks_0").sum() // 10)["overtricks_0"].sum()
    assert bites > 0
    assert spades.means[BAGS_BITE].mean == pytest.approx(bites / spades.count)


def test_the_error_is_that_of_a_ratio_over_matches_even_where_groups_split_them(spades):
    by_match = spades.rows.group_by("match").agg(pl.col("score_0").sum(), pl.len())
    tops, bottoms = by_match["score_0"].to_numpy(), by_match["len"].to_numpy().astype(float)
    residuals, size = tops - tops.sum() / bottoms.sum() * bottoms, bottoms.sum() ** 2 / (bottoms @ bottoms)
    stderr = np.sqrt(residuals @ residuals * size / (size - 1)) / bottoms.sum()
    found = spades.to_dict()
    assert found["seats"][0]["stderr"] == pytest.approx(stderr)
    assert (found["per"], found["played"], found["count"]) == ("deal", 60, spades.rows.height)


def test_matches_that_outgrow_their_room_are_whole(spades, monkeypatch):
    monkeypatch.setattr(play, "typical_deals", lambda game: 1)
    monkeypatch.setattr(play, "SPARE_LENGTH", 1)
    assert simcards.simulate("spades", bots=MODEST, matches=60, per="deal").rows.equals(spades.rows)


def test_a_stored_run_resumes_and_gives_the_same_answers(spades, tmp_path):
    simcards.simulate("spades", bots=MODEST, matches=25, per="deal", out=tmp_path)
    with pytest.raises(InputError, match="a row for each deal"):
        simcards.simulate("spades", bots=MODEST, matches=60, out=tmp_path, resume=True)
    resumed = simcards.simulate("spades", bots=MODEST, matches=60, per="deal", out=tmp_path, resume=True)
    assert resumed.to_dict()["seats"] == spades.to_dict()["seats"]
    stored = simcards.summarize(tmp_path, by="deal > 1", mean=BAGS_BITE).to_dict()
    assert stored.items() >= spades.to_dict().items()
    assert simcards.summarize(tmp_path, where="held(0, 'S') > 13").count == 0


def test_it_needs_matches():
    with pytest.raises(InputError, match="--matches"):
        simcards.simulate("spades", deals=10, per="deal")


def test_a_comparison_has_the_figures_of_simulate_and_pairs_the_matches(spades):
    compared = simcards.compare("spades", vary="target=500,510", bots=MODEST, matches=60, per="deal", mean=BAGS_BITE)
    (first, second), alone = compared.to_dict()["variants"], spades.to_dict()
    assert all(first[key] == alone[key] for key in ("per", "count", "seats", "facts", "means"))
    change, mean = second["mean_changes"][BAGS_BITE], first["means"][BAGS_BITE]
    assert change["mean"] == pytest.approx(second["means"][BAGS_BITE]["mean"] - mean["mean"])
    assert change["low"] < 0 < change["high"]
    score, score_change = first["seats"][0], second["change"][0]
    assert score_change["high"] - score_change["low"] < score["high"] - score["low"]


@pytest.mark.parametrize("matches", [12, 100])
def test_intervals_cover_where_the_deals_of_a_match_are_alike(matches):
    """Half the matches have 2 deals with a chance of 0.05 each, and half have 18 with 0.5 each."""
    rng, truth, trials = np.random.default_rng(matches), (2 * 0.05 + 18 * 0.5) / 20, 300
    covered = naive = 0
    for _ in range(trials):
        lengths = rng.choice([2, 18], matches)
        chances = np.where(lengths == 2, 0.05, rng.choice([0.1, 0.9], matches))
        clusters = np.repeat(np.arange(matches), lengths)
        values = (rng.random(len(clusters)) < chances[clusters]).astype(np.int64)
        found, unclustered = (Moments.of(values, limits=SHARE, clusters=one).estimate() for one in (clusters, None))
        covered += found.low <= truth <= found.high
        naive += unclustered.low <= truth <= unclustered.high
    assert covered >= 0.94 * trials > 0.7 * trials > naive


def test_clustered_sums_are_exact_for_any_size_of_value():
    clusters, values = np.array([0, 0, 1, 2, 2, 2]), np.array([1, 2, 7, 0, 4, 4])
    plain = Moments.of(values, clusters=clusters)
    for factor in (2**40, 2.0**-600):
        assert Moments.of(values * factor, clusters=clusters).stderr == plain.stderr * factor
    assert Moments.of(values[:3], clusters=clusters[:3]) + Moments.of(values[3:], clusters=clusters[3:]) == plain


def test_a_claim_is_judged_on_whole_matches(spades):
    claim = {"game": "spades", "unit": "match", "per": "deal", "bots": MODEST, "budget": 60}
    rare, never, rule = simcards.claims(
        claim | {"mean": BAGS_BITE, "range": [0, 1], "below": 0.5},
        claim | {"always": f"NOT {BAGS_BITE}"},
        claim | {"always": "total_after_0 <= total_0 + score_0"},
    ).to_dict()
    assert [one["verdict"] for one in (rare, never, rule)] == ["supported", "refuted", "supported"]
    assert rare["estimate"] == spades.means[BAGS_BITE].to_dict()
    assert rule["estimate"]["high"] > 1 - 0.05 ** (1 / 60)  # as for 60 observations at most, not for each deal
    with pytest.raises(InputError, match="does not go with `hero`"):
        simcards.claims({"game": "spades", "unit": "match", "per": "deal", "hero": MODEST, "above": 0})
