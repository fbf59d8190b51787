"""Tests that make whole reports, mostly on toy games whose answers are known."""

import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from conftest import TOYS

import simcards
from simcards.analyses import matches
from simcards.analyses.report.document import Advice, Check, Document, Evidence, Figure, ReportFinding, Section, as_page
from simcards.commands import report as report_command
from simcards.present import drawing, text
from simcards.present.charts import Chart, Point
from simcards.stats.estimates import NOTHING, Estimate
from simcards.support.errors import InputError, RunError
from simcards.support.files import FileKind

pytestmark = pytest.mark.slow

ODDITIES = Path(TOYS).with_name("oddities.py")


def smallest(game, **arguments):
    return simcards.report(game, **{"plugins": ODDITIES, "quick": True, "deals": 20, "matches": 20, **arguments})


def figures(result):
    return {figure["key"]: figure for section in result["sections"] for figure in section["figures"]}


@pytest.fixture(scope="module")
def idle():
    return simcards.report("idle", plugins=TOYS, deals=400, matches=100)


def test_no_skill_is_found_where_choices_cannot_matter(idle):
    found = figures(idle.to_dict())
    assert idle.findings[2].startswith("Luck or skill? The cards decide much.")
    assert found["cards"]["title"].startswith("A good card to be dealt is any of the spades")
    skill = [
        value
        for key, figure in found.items()
        if key.startswith(("ladder", "peek", "best-move", "decisions"))
        for value in figure["values"]
    ]
    skill += [value for value in found["variance"]["values"] if value["label"] != "the deal"]
    assert len(skill) > 15
    assert all(value["low"] <= 0 <= value["high"] for value in skill)
    assert all(value["high"] is None for value in found["deals-to-tell"]["values"])


@pytest.fixture(scope="module")
def planted():
    return simcards.report("planted", plugins=TOYS, bots="bold", quick=True, deals=4000, matches=20)


def test_the_best_move_gains_what_was_planted(planted):
    (gain,) = figures(planted.to_dict())["best-move"]["values"]
    assert gain["low"] < 1 < gain["high"] < 1.2


@pytest.fixture(scope="module")
def hearts():
    return smallest("hearts", plugins=None)


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing takes most of a page's time, and `test_the_page` covers it."""
    monkeypatch.setattr(drawing, "picture", lambda *arguments, **keywords: b"")


def test_the_page(hearts):
    result, page = hearts.to_dict(), hearts.to_html()
    assert (len(result["findings"]), len(result["sections"])) == (5, 8)
    assert all(finding.partition("? ")[2].partition(".")[0] in page for finding in result["findings"])
    assert not re.search(r"\d\.\d*[1-9]\d{3}", " ".join(figure["title"] for figure in figures(result).values()))
    assert page.count("<img") + page.count('<span class="source">Bots') == len(figures(result))
    assert page.count("<img") == page.count("<table>") - 1 > 20  # one more table has the findings' figures
    assert all(figure["bots"] and figure["count"] and figure["reading"] for figure in figures(result).values())
    assert not re.search(r"<script|https?://", page)


def test_text_on_a_page_stays_text():
    hostile = "<b>$x$ & <script>"
    chart = Chart(hostile, hostile, (Point(hostile, Estimate(1, 0, 2)),))
    finding = ReportFinding(hostile, hostile, Check("holds", hostile), [Evidence(hostile, NOTHING, NOTHING, False)])
    section = Section(hostile, finding, [Figure("a", chart, hostile, {hostile: 1})], [Advice(hostile)])
    page = as_page(Document(hostile, hostile, [hostile], [section], [hostile] * 2), "--plugin caf\udce9.py")
    assert "&lt;b&gt;$x$ &amp; &lt;script&gt;" in page
    assert not re.search("<b>|<script", page)
    assert "--plugin caf\N{REPLACEMENT CHARACTER}.py" in page.encode().decode()


def test_the_findings_are_followed_by_the_figures_of_both_bots(planted):
    rungs = {one["label"]: one for one in figures(planted.to_dict())["ladder-deal-random"]["values"]}
    row = next(line for line in str(planted).splitlines() if line.startswith("gain over random play"))
    cells = [
        text.quoted(Estimate(*(rungs[bot][end] for end in ("mean", "low", "high")))) for bot in ("bold", "learned")
    ]
    assert re.split(r"\s{2,}", row)[1:] == cells


def test_threads_change_nothing(cli):
    command = ["report", "idle", "--plugin", TOYS, "--quick", "--deals", 100, "--matches", 20, "--json"]
    assert cli(*command, "--threads", 1).json == cli(*command, "--threads", 3).json


def test_an_unwritable_page_is_refused_first(cli, tmp_path):
    (tmp_path / "file").touch()
    assert cli("report", "hearts", "--thorough", "--out", tmp_path / "file" / "r.html").refused("cannot write")


def test_a_planted_skill_is_found_and_holds_with_both_bots(planted):
    """A competent bot calls bold with a red card, which gains 1 over a random call."""
    result = planted.to_dict()
    found = figures(result)
    rungs = found["ladder-deal-random"]["values"]
    assert all(rung["mean"] == pytest.approx(1, abs=0.2) and rung["verdict"] == "material" for rung in rungs)
    assert planted.findings[1].startswith("Does skill pay? Yes. Among random players, one bold player gains ")
    assert planted.findings[3].startswith("Do choices matter? Yes. A player that makes every “call” decision at random")
    assert (result["bot"], result["second_bot"]) == ("bold", "learned")
    assert [section["agreement"] for section in result["sections"][1:4]] == ["holds", "joint", "holds"]
    assert [value["mean"] for value in found["legal-moves"]["values"]] == [2, 2]
    assert [value["mean"] for value in found["forced-moves"]["values"]] == [0, 0]


def test_a_finding_that_rests_on_a_quirk_is_said_to():
    result = simcards.report("planted", plugins=TOYS, bots="bold+call:plain", quick=True, deals=1000, matches=20)
    skill = result.to_dict()["sections"][1]
    assert (skill["answer"], skill["agreement"]) == ("It depends on the bot.", "differs")
    assert "it does not hold with learned" in skill["finding"]


def test_how_to_play_finds_what_was_planted(planted):
    """The holder of a red card leads by 4 if the other seat has one of the 26 black cards among the other 51."""
    found = figures(planted.to_dict())
    for value in found["cards"]["values"]:
        truth = 4 * 26 / 51 * (1 if value["series"] in ("hearts", "diamonds") else -1)
        assert value["mean"] == pytest.approx(truth, abs=0.7)
    assert found["openings"]["title"] == "Of those tried, the best call is “bold” with every kind of hand"
    plain = [value["mean"] for value in found["openings"]["values"] if value["series"] == "plain"]
    assert plain and plain == pytest.approx([-2] * len(plain), abs=0.2)  # the lead over a bold rival
    assert [value["label"] for value in found["scores"]["values"] if value["series"] == "bold"] == ["0", "4"]
    (tips, _) = planted.to_dict()["sections"][5]["advice"]
    assert tips["tips"][0]["worth"]["mean"] == pytest.approx(1, abs=0.4)
    assert tips["tips"][0]["text"] in " ".join(str(planted).split())


def test_chosen_figures_are_plotted(planted, tmp_path):
    planted.figures("openings").plot(tmp_path / "p.svg")
    assert "very low cards" in (tmp_path / "p.svg").read_text()
    with pytest.raises(InputError, match="figure"):
        planted.figures("nothing")


def test_a_report_measures_one_bot(cli):
    assert cli("report", "hearts", "--bots", "heuristic,random").refused("just one")
    assert cli("report", "hearts", "--bots", "nobody").refused("nobody")


def test_matches_and_tricks_are_measured_as_simulate_plays_them(idle):
    found = figures(idle.to_dict())
    rows = simcards.simulate("idle", plugins=TOYS, bots="learned", matches=100).rows

    def means(key, series="learned"):
        return {value["label"]: value["mean"] for value in found[key]["values"] if value["series"] == series}

    settled, comebacks, shared = means("suspense").values()
    assert settled == pytest.approx(rows["decided_at"].sum() / rows["deals"].sum())
    assert (comebacks, shared) == pytest.approx((rows["comeback"].mean(), rows["tied"].mean()))
    assert means("unfolding")["50"] == pytest.approx((rows["decided_at"] > rows["deals"] / 2).mean())
    for deals, share in means("match-deals").items():
        assert share == pytest.approx((rows["deals"] == int(deals)).mean())
    story = rows.row(int(found["one-match"]["title"].split()[1]), named=True)
    assert means("one-match", "first dealer")[str(story["deals"])] == story["score_0"]
    tricks = simcards.simulate("idle", plugins=TOYS, bots="learned", deals=400).rows["tricks_1"].mean()
    assert sum(means("tricks", "leader").values()) == pytest.approx(tricks)
    assert "mc:8" in found["tricks"]["check"]


def test_the_scores_are_summed_up_by_their_quartiles(idle):
    scores = simcards.simulate("idle", plugins=TOYS, deals=400).rows.select("^score_.$").to_numpy()
    low, high = np.quantile(scores, (0.25, 0.75), method="inverted_cdf")
    assert figures(idle.to_dict())["scores"]["title"].endswith(f"from {low} to {high}" if low < high else f"are {low}")


def test_a_small_report_stays_inside_what_is_possible(hearts):
    found = figures(hearts.to_dict())
    limits = {"deal-score": (0, 26), "legal-moves": (1, 13), "ladder-match-random": (-0.25, 0.75)}
    limits |= dict.fromkeys(["deal-win", "match-win", "variance", "forced-moves", "match-deals", "suspense"], (0, 1))
    for key, (least, most) in limits.items():
        for value in found[key]["values"]:
            assert least <= value["low"] <= value["mean"] <= value["high"] <= most, key
            assert value["low"] < value["high"], key
    assert found["deals-to-tell"]["values"][0]["high"] is None  # five deals cannot tell


@pytest.fixture(scope="module")
def constant():
    return smallest("series", rules={"fine": 0})


@pytest.mark.usefixtures("undrawn")
def test_a_game_with_constant_scores_and_no_choice(constant):
    titles = {key: figure["title"] for key, figure in figures(constant.to_dict()).items()}
    assert "no variance" in titles["variance"]
    assert titles["best-move"].startswith("No deal offered a choice")
    assert titles["match-deals"] == "The number of deals was 3 in every match"
    assert not re.search(r"\bnan\b|\binf\b|\?| - ", " ".join(titles.values()))
    assert constant.to_dict()["notes"] == []
    assert f"<p>{titles['match-deals']}. <span" in constant.to_html()  # and it is not drawn


@pytest.mark.usefixtures("undrawn")
def test_a_game_without_matches(monkeypatch):
    result = smallest("lottery")
    (note,) = result.to_dict()["notes"]
    assert note.startswith("Matches are left out")
    assert note in str(result).splitlines()
    assert note in result.to_html()
    assert not [key for key in figures(result.to_dict()) if "match" in key]
    monkeypatch.setattr(matches, "has_matches", lambda setup: True)  # as when the probe misses
    assert smallest("lottery").to_dict() == result.to_dict()


@pytest.mark.usefixtures("undrawn")
def test_the_overview_with_odd_games(tmp_path, monkeypatch):
    names = ["hearts", "lottery", "series"]  # each further game would cost two trainings
    monkeypatch.setattr(report_command, "registry", SimpleNamespace(definitions=lambda plugins: names))
    result = smallest(None, all=True, out=tmp_path / "all.html").to_dict()
    assert result["findings"][0].partition("? ")[2] in (tmp_path / "all.html").read_text("utf-8")
    assert result["notes"] == [
        "Matches of lottery are left out, because nothing in the rules makes sure that a match ends."
    ]
    found = figures(result)
    forced = {value["label"]: value["mean"] for value in found["forced moves"]["values"]}
    assert (set(forced), forced["series"]) == ({"Hearts", "lottery", "series"}, 1)
    assert len(found["deals in a match"]["values"]) == len(result["games"]) - 1
    assert "lottery" not in [value["label"] for value in found["deals in a match"]["values"]]
    assert "mc:8 (heuristic in Hearts)" in found["variance due to the deal"]["bots"]
    assert found["forced moves"]["bots"] == "learned in every seat"
    assert all(value["mean"] is not None for figure in found.values() for value in figure["values"])


@pytest.mark.usefixtures("undrawn")
def test_a_report_outlives_a_failure_to_save_it(constant, monkeypatch, tmp_path):
    def fail(kind, path, data):
        raise RunError("the disk is full")

    monkeypatch.setattr(FileKind, "save", fail)
    monkeypatch.setattr(report_command, "report_on", lambda *arguments, **keywords: constant)
    with pytest.raises(RunError) as caught:
        smallest("series", rules={"fine": 0}, out=tmp_path / "r.html")
    assert caught.value.result is constant


def test_random_play_is_not_set_against_itself():
    skill = smallest("planted", plugins=TOYS, bots="random").findings[1]
    assert "one learned player" in skill
    assert skill.endswith("with learned alone, since random play cannot be set against itself.")
