"""Tests that make whole reports, mostly on toy games whose answers are known."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from conftest import ROOT, TOYS

import simcards
from simcards.analyses import matches
from simcards.analyses.report import study
from simcards.analyses.report.difficulty import hopeless_section, variants_section
from simcards.analyses.report.document import Advice, Document, Figure, Finding, Section, as_page
from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import make_setup
from simcards.commands import report as report_command
from simcards.present import drawing
from simcards.present.charts import Chart, Point
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import Estimate
from simcards.support.errors import InputError, RunError
from simcards.support.files import FileKind

pytestmark = pytest.mark.slow

ODDITIES = Path(TOYS).with_name("oddities.py")


def smallest(game, **arguments):
    return simcards.report(
        game, **{"plugins": ODDITIES, "quick": True, "deals": 20, "matches": 20, "policies": 1, **arguments}
    )


def figures(result):
    return {figure["key"]: figure for section in result["sections"] for figure in section["figures"]}


@pytest.fixture(scope="module")
def idle():
    return simcards.report("idle", plugins=TOYS, deals=400, matches=90)


@pytest.fixture(scope="module")
def planted():
    return simcards.report("planted", plugins=TOYS, bots="bold", quick=True, deals=4000, matches=20, policies=1)


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing takes most of a page's time, and `test_the_page` covers it."""
    monkeypatch.setattr(drawing, "picture", lambda *arguments, **keywords: b"")


def test_threads_change_nothing(cli):
    command = ["report", "idle", "--plugin", TOYS, "--quick", "--deals", 100, "--matches", 20, "--json"]
    assert cli(*command, "--threads", 1).json == cli(*command, "--threads", 3).json


def test_an_unwritable_page_is_refused_first(cli, tmp_path):
    (tmp_path / "file").touch()
    assert cli("report", "hearts", "--thorough", "--out", tmp_path / "file" / "r.html").refused("cannot write")


def test_chosen_figures_are_plotted(planted, tmp_path):
    planted.figures("openings").plot(tmp_path / "p.svg")
    assert "very low cards" in (tmp_path / "p.svg").read_text()
    with pytest.raises(InputError, match="figure"):
        planted.figures("nothing")


def test_a_report_measures_one_bot(cli):
    assert cli("report", "hearts", "--bots", "heuristic,random").refused("just one")
    assert cli("report", "hearts", "--bots", "nobody").refused("nobody")


@pytest.fixture(scope="module")
def constant():
    return smallest("series", rules={"fine": 0})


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
def test_a_report_outlives_a_failure_to_save_it(constant, monkeypatch, tmp_path):
    def fail(kind, path, data):
        raise RunError("the disk is full")

    monkeypatch.setattr(FileKind, "save", fail)
    monkeypatch.setattr(report_command, "report_on", lambda *arguments, **keywords: constant)
    with pytest.raises(RunError) as caught:
        smallest("series", rules={"fine": 0}, out=tmp_path / "r.html")
    assert caught.value.result is constant


def test_no_skill_is_found_where_choices_cannot_matter(idle):
    found = figures(idle.to_dict())
    assert idle.findings[2].startswith(
        "Luck or skill? More luck than in all 10 games on the scale. Chance explains 100%"
    )
    gains = [
        value for key in found if key.startswith(("ladder", "decisions", "allies")) for value in found[key]["values"]
    ]
    assert len(gains) > 10
    assert all(value["low"] <= 0 <= value["high"] for value in gains)
    assert all((value["mean"] > 0) == (value["series"] == "spades") for value in found["cards"]["values"])


def test_the_page(idle):
    result, page = idle.to_dict(), idle.to_html()
    assert [audit["unit"] for audit in result["audits"]] == ["deal", "match"]
    assert (result["policies"], len(result["findings"])) == (3, 7)
    assert all(section["answer"] in page for section in result["sections"])
    assert page.count("<table>") > page.count("<img") > 5
    assert not re.search(r"<script|https?://", page)


def test_text_on_a_page_stays_text():
    hostile = "<b>$x$ & <script>"
    chart = Chart(hostile, hostile, (Point(hostile, Estimate(1, 0, 2), hostile),))
    shown = [Figure("a", chart, hostile, {hostile: 1}, is_table=is_table) for is_table in (False, True)]
    section = Section(hostile, Finding(hostile, hostile, [(hostile, "holds")]), shown, [hostile], [Advice(hostile)])
    page = as_page(Document(hostile, [hostile], hostile, [section]), "--plugin caf\udce9.py")
    assert "&lt;b&gt;$x$ &amp; &lt;script&gt;" in page
    assert not re.search("<b>|<script", page)
    assert "--plugin caf\N{REPLACEMENT CHARACTER}.py" in page.encode().decode()


def test_a_planted_skill_is_found(planted):
    """A competent bot calls bold with a red card, which gains 1 over a random call."""
    result = planted.to_dict()
    rungs = figures(result)["ladder-deal-random"]["values"]
    assert all(rung["low"] - 0.05 < 1 < rung["high"] + 0.05 for rung in rungs)
    assert (result["bot"], result["second_bot"]) == ("bold", "learned")
    assert planted.findings[3].startswith("Do choices matter? Yes, but not all. A player that leaves “call” to chance")


def test_a_dominant_option_and_a_dead_one_open_the_report(planted):
    dominant, dead = planted.warnings
    assert dominant.startswith("Dominant: bold chooses call:bold 100%")
    assert dead == "Dead: bold all but never chooses call:plain."
    assert str(planted).index(dead) < str(planted).index("Is it fair?")
    (score,) = (one for one in figures(planted.to_dict())["option-scores"]["values"] if one["label"] == "call:bold")
    assert score["mean"] == pytest.approx(2, abs=0.1)


def test_how_to_play_finds_what_was_planted(planted):
    """The holder of a red card leads by 4 if the other seat has one of the 26 black cards among the other 51."""
    found = figures(planted.to_dict())
    for value in found["cards"]["values"]:
        truth = 4 * 26 / 51 * (1 if value["series"] in ("hearts", "diamonds") else -1)
        assert value["mean"] == pytest.approx(truth, abs=0.7)
    plain = [value["mean"] for value in found["openings"]["values"] if value["series"] == "plain"]
    assert plain and plain == pytest.approx([-2] * len(plain), abs=0.4)  # the lead over a bold rival
    assert [value["label"] for value in found["scores"]["values"] if value["series"] == "bold"] == ["0", "4"]
    (tips, _) = next(section["advice"] for section in planted.to_dict()["sections"] if section["advice"])
    assert tips["tips"][0]["worth"]["mean"] == pytest.approx(1, abs=0.4)


def test_findings_are_tried_again_with_a_challenger_that_beats_learned(monkeypatch):
    monkeypatch.setattr(study, "challenger_of", lambda audits: "bold+call:plain")
    result = smallest("planted", plugins=TOYS, deals=2000).to_dict()
    fair, skill, _, choices, trust = result["sections"][:5]
    assert all("bold+call:plain" in section["checks"] for section in (fair, skill, choices))
    assert (skill["answer"], skill["agreement"]) == ("It depends on the bot.", "differs")
    assert "beaten by bold+call:plain in deals" in trust["finding"]


def test_intervals_allow_for_how_policies_differ(idle):
    rows = simcards.simulate("idle", plugins=TOYS, matches=90).rows  # no choice matters, so any bot will do
    by_policy = rows["deals"].to_numpy().reshape(3, 30).mean(axis=1)
    length = figures(idle.to_dict())["match-means"]["values"][0]
    assert length["mean"] == pytest.approx(by_policy.mean())
    assert length["high"] - length["mean"] >= 4.3 * by_policy.std(ddof=1) / 3**0.5


def test_a_small_report_stays_inside_what_is_possible(idle):
    found = figures(idle.to_dict())
    for key in ("deal-win", "match-win", "variance", "suspense", "tricks"):
        assert all(0 <= one["low"] <= one["mean"] <= one["high"] <= 1 for one in found[key]["values"]), key


@pytest.mark.usefixtures("undrawn")
def test_a_game_with_constant_scores_and_no_choice(constant):
    assert "no variance" in constant.findings[2]
    assert constant.findings[3] == "Do choices matter? No. No deal offered a choice."
    assert not re.search(r"\bnan\b|\binf\b", str(constant) + constant.to_html())


@pytest.mark.usefixtures("undrawn")
def test_the_overview_with_odd_games(tmp_path, monkeypatch):
    names = ["lottery", "series"]  # each further game would cost trainings
    monkeypatch.setattr(report_command, "registry", SimpleNamespace(definitions=lambda plugins: names))
    result = smallest(None, all=True, out=tmp_path / "all.html").to_dict()
    assert result["findings"][0].partition("? ")[2] in (tmp_path / "all.html").read_text("utf-8")
    assert result["notes"] == [
        "Matches of lottery are left out, because nothing in the rules makes sure that a match ends."
    ]
    found = figures(result)
    assert {value["label"]: value["mean"] for value in found["forced moves"]["values"]} == dict.fromkeys(names, 1)
    assert [(value["label"], value["mean"]) for value in found["deals in a match"]["values"]] == [("series", 3)]
    assert ("matches won from behind" in found, "matches won from last place" in found) == (True, False)


def test_a_cooperative_game_ranks_its_tasks_by_difficulty():
    preset = study.Preset("small", study.Counts(3000, 0, 6), study.Counts(20, 0, 2), ())
    setup = make_setup("errands", plugins=read_plugins(ROOT / "examples" / "errands.py"))
    errands = study.Study(setup, Schedule(), preset, bots=study.Bots("heuristic", "random"))
    by_tasks, by_players = variants_section(errands).figures
    rates = {point.label: point.estimate.mean for point in by_tasks.points if point.series == "heuristic"}
    assert sorted(rates, key=rates.get, reverse=True)[:4] == [f"tasks={tasks}" for tasks in range(1, 5)]
    assert (by_tasks.labels[0], len(by_tasks.labels), len(by_players.labels)) == ("tasks=1", 8, 3)
    assert hopeless_section(errands).figures[0].labels[0] == "any deal"


def test_a_solitaire_is_about_difficulty_and_needs_no_rival():
    result = smallest("blackjack", plugins=ROOT / "examples" / "blackjack.py", deals=300).to_dict()
    questions = [section["question"] for section in result["sections"]]
    assert questions[:3] == ["How hard is it?", "Which deals are hopeless?", "Luck or skill?"]
    assert not {"Is it fair?", "Does it stay exciting?", "Can two players gang up?"} & set(questions)
    found = figures(result)
    rates = {value["label"]: value["mean"] for value in found["success-deal"]["values"]}
    assert 0.2 < found["hopeless"]["values"][0]["mean"] < 1 - rates["heuristic"]
