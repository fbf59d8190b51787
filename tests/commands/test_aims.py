"""What bots aim at, in every command that seats them, and the measures of skill that follow it."""

import io
import json
import sys

import pytest
from conftest import ROOT, stored

import simcards
from simcards.store.manifest import read_manifest

PLUGIN = str(ROOT / "tests" / "plugins" / "spite.py")
SPITE, ARSON = ({"game": name, "plugins": PLUGIN} for name in ("spite", "arson"))
BURNER, KEEPER, SEARCH = "random+act:burn", "random+act:keep", "mc:50"
CHOICES = [({}, "act:burn"), ({"aim": "lead"}, "act:burn"), ({"aim": "OWN"}, "act:keep")]


@pytest.mark.parametrize(
    ("unit", "totals"), [({"deals": 30}, (163, 218, 106, 345)), ({"matches": 2}, (105, 147, 92, 176))]
)
def test_searches_that_aim_at_their_own_score_play_as_in_the_release_that_had_no_other(unit, totals):
    rows = simcards.simulate("hearts", bots="mc:4,ismcts:20,peek:4,random", aim="own", **unit).rows
    assert rows.select(r"^score_\d$").sum().row(0) == totals


@pytest.mark.parametrize(("flags", "move"), CHOICES)
def test_every_way_to_seat_a_search_follows_the_aim(flags, move, monkeypatch):
    asked, aim = SPITE | flags, flags.get("aim", "lead").lower()
    replayed = simcards.replay(**asked, bots=SEARCH)
    assert (replayed.records[0]["moves"][0], replayed.records[0]["aim"]) == ([0, move], aim)
    played = simcards.simulate(**asked, bots=SEARCH, deals=1)
    assert played.to_dict()["aim"] == aim
    assert ("aim own" in str(played)) == ("aim own" in str(replayed)) == (aim == "own")
    assert simcards.deal(**asked, bots=[SEARCH, None]).record()["moves"] == [[0, move]]
    assert simcards.advise("spite", plugins=PLUGIN, hand="AS", bot=SEARCH, **flags).move == move
    monkeypatch.setattr(sys, "stdin", io.StringIO("keep"))
    assert simcards.play(**asked, seat=1, bots=SEARCH, review=False).record["moves"][0] == [0, move]


@pytest.mark.parametrize(
    "command",
    [
        *(f"{name} hearts" for name in ("simulate", "replay", "learn", "strategy", "play", "report", "verify")),
        "duel hearts --hero mc",
        "tournament hearts --bots mc,random",
        "compare hearts --vary bots=mc,random",
        "advise hearts --hand AS",
        "claims",
    ],
)
def test_another_aim_is_refused(cli, command):
    assert cli(*command.split(), "--aim", "win").refused("aim 'win'", "lead", "own")


def test_a_record_keeps_its_aim_and_one_of_an_earlier_release_was_played_for_the_own_score():
    def next_move(record, **flags):
        return simcards.deal(record, plugins=PLUGIN, bots=[SEARCH, None], **flags).record()["moves"][0][1]

    for flags, move in CHOICES:
        record = simcards.deal(**SPITE, **flags).record() | {"bots": [None, None]}
        assert next_move(record) == move
    del record["aim"]
    assert (next_move(record), next_move(record, aim="lead")) == ("act:keep", "act:burn")
    del record["bots"]
    assert next_move(record) == "act:burn"


def test_the_run_of_an_earlier_release_still_fits_its_mark():
    manifest = read_manifest(ROOT / "tests" / "data" / "euchre-run-1")
    assert (manifest.about.aim, manifest.mark) == ("own", manifest.own_mark())


def test_a_stored_run_keeps_its_aim(tmp_path):
    def run(deals, **flags):
        return simcards.simulate(**SPITE, bots=SEARCH, deals=deals, out=tmp_path, resume=True, **flags)

    run(2, aim="own")
    manifest = json.loads((tmp_path / "run.json").read_text())
    assert manifest.pop("aim") == "own"
    del manifest["checksum"]
    (tmp_path / "run.json").write_text(json.dumps(manifest))  # as an earlier release wrote it
    assert simcards.summarize(tmp_path, plugins=PLUGIN).to_dict()["aim"] == "own"
    with pytest.raises(simcards.InputError, match="its aim is own, not lead"):
        run(4, aim="lead")
    run(4)
    assert stored(tmp_path)["score_0"].to_list() == [1] * 4


@pytest.mark.parametrize("players", [2, 6])  # a mean over five rivals is no whole number of twelfths
def test_a_hero_that_gives_up_points_for_its_lead_does_better(players):
    asked = SPITE | {"hero": BURNER, "baseline": KEEPER, "players": players, "deals": 400}
    result = simcards.duel(**asked, by="held(hero, 'S')")
    assert (result.gain.mean, result.edge.mean) == (2, -1)
    assert set(result.rows["gain"]) == set(result.groups["gain"]) == {2}
    assert "the hero does better." in str(result)
    for_own = simcards.duel(**asked, aim="own")
    assert (for_own.gain, "the hero does worse." in str(for_own)) == (for_own.edge, True)


def test_a_tournament_ranks_by_the_aim():
    ranking = simcards.tournament(**SPITE, bots=[KEEPER, BURNER], deals=100).ranking
    assert ranking.select("bot", "gain", "mean").rows() == [(BURNER, 1, -0.5), (KEEPER, -1, 0.5)]
    assert simcards.tournament(**SPITE, bots=[BURNER, KEEPER], deals=100, aim="own").ranking["bot"][0] == KEEPER


def test_a_claim_has_an_aim_and_may_measure_the_gain():
    def tried(aim=None, **keys):
        claim = {"game": "spite", "hero": SEARCH, "expect": "edge", "margin": 0.25} | keys
        return simcards.claims(claim, plugins=PLUGIN, deals=2000, aim=aim).to_dict()[0]

    assert tried(measure="gain")["verdict"] == tried(aim="own")["verdict"] == "supported"
    by_edge = tried()
    assert (by_edge["verdict"], 'measure = "gain"' in by_edge["sentence"]) == ("refuted", True)
    claim = {"game": "spite", "bots": SEARCH, "always": "score_0 = 1", "vary": {"aim": ["own", "lead"]}}
    _, own, lead = simcards.claims(claim, plugins=PLUGIN, deals=2, aim="own").to_dict()
    assert (own["verdict"], lead["verdict"]) == ("supported", "refuted")
    assert (
        "--aim own" in simcards.claims(claim | {"always": "score_0 = 0"}, plugins=PLUGIN).to_dict()[1]["counterexample"]
    )


@pytest.mark.slow
def test_a_games_own_aim_is_what_is_measured():
    assert simcards.duel(**ARSON, hero=BURNER, field=KEEPER, deals=10, aim="own").gain.mean == 100
    claim = {"game": "arson", "hero": BURNER, "measure": "gain", "scale": "sd", "between": [0.8, 1.2]}
    assert simcards.claims(claim, plugins=PLUGIN, deals=4000).to_dict()[0]["verdict"] == "supported"


@pytest.mark.slow
@pytest.mark.parametrize(("aim", "word", "gain"), [("lead", "burn", 1), ("own", "keep", 0.5)])
def test_tips_are_chosen_and_measured_in_the_aim(aim, word, gain):
    found = simcards.strategy(**SPITE, aim=aim, deals=2000)
    assert simcards.replay(**SPITE, aim=aim, bots="tips").records[0]["moves"][0] == [0, f"act:{word}"]
    assert found.gain.low < gain < found.gain.high
    assert found.edge.sign == (1 if aim == "own" else -1)
