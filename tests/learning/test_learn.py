"""`learn` and the bot `learned`."""

import json
import signal
import threading
import zlib
from dataclasses import replace
from pathlib import Path

import kuhn_exact
import pytest
from conftest import ROOT

import simcards
from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import make_setup
from simcards.compiler.backend import native
from simcards.engine import parts
from simcards.learning import budget, library, policy_file, trainer
from simcards.learning.resources import Resources, training_setup
from simcards.learning.survey import feature_spec_of
from simcards.learning.trainer import Lesson, TrainingConfig, train, train_together
from simcards.runner.builds import Build
from simcards.scheduler.play import play

KUHN = {"game": "kuhn", "plugin": ROOT / "examples" / "kuhn.py"}
BIDDERS = ROOT / "tests" / "plugins" / "bidders.py"
STORED = ROOT / "tests" / "data" / "hearts.policy"
STORED_KUHN = STORED.with_name("kuhn.policy")
KUHN_OF_FORMAT_2 = STORED.with_name("kuhn-2.policy")


def kuhn_chances(bots, deals=6000):
    records = simcards.replay(**KUHN, bots=bots, deals=deals).records
    played = [([hand[0][0] for hand in one["hands"]], "".join(move[1][7] for move in one["moves"])) for one in records]
    return kuhn_exact.chances_in(played)


@pytest.fixture(scope="module")
def kuhn_policy(tmp_path_factory):
    """It has a thirtieth of the default training."""
    path = tmp_path_factory.mktemp("policies") / "kuhn+poker.policy"
    simcards.learn(**KUHN, deals=480_000, threads=1, out=path)
    return path


@pytest.mark.slow
def test_it_comes_near_the_best_play_of_kuhn_poker(kuhn_policy):
    chances = kuhn_chances(f"learned:{kuhn_policy}")
    assert kuhn_exact.exploitability(dict.fromkeys(chances, 0.5)) == pytest.approx(11 / 24)
    assert kuhn_exact.exploitability(chances) < 0.04
    assert kuhn_exact.mean_value(chances) == pytest.approx(kuhn_exact.GAME_VALUE, abs=0.02)
    assert 0.15 < chances["J", "p"] < 0.5  # it bluffs about one time in three


@pytest.mark.slow
def test_against_a_fixed_bot_it_finds_the_best_answer():
    always_bets = dict.fromkeys(kuhn_exact.chances_in([]), 1)
    edge = simcards.learn(**KUHN, against="random+action:bet", deals=20_000, threads=1).edge
    assert edge.low < kuhn_exact.exploitability(always_bets) < edge.high < edge.low + 0.04


@pytest.mark.slow
def test_its_curve_rises_and_it_says_so(cli, tmp_path):
    found = cli("learn", "hearts", "--json", "--plot", tmp_path / "curve.png").json
    assert [stage["deals"] for stage in found["curve"]][-1] == found["deals"] == 3000
    assert found["curve"][0]["edge"]["high"] < 1 < 3.5 < found["edge"]["low"]
    assert found["still_improving"]
    assert (tmp_path / "curve.png").stat().st_size > 10_000
    assert simcards.duel("hearts", hero="learned", deals=20_000).edge.to_dict() == found["edge"]


@pytest.mark.parametrize(("unit", "against"), [("deal", None), ("match", "heuristic")])
@pytest.mark.slow
def test_a_seed_gives_one_policy_on_any_threads(unit, against):
    def weights(threads, seed=0):
        config = TrainingConfig(training_setup(make_setup("hearts", unit=unit)), 500, seed, against)
        return train(Lesson(config), Resources(threads))[-1].weights

    assert weights(1) == weights(3) != weights(1, seed=1)


@pytest.mark.slow
def test_policies_come_out_the_same_side_by_side():
    lessons = [Lesson(TrainingConfig(training_setup(make_setup("hearts")), 1500, seed)) for seed in range(3)]
    together = [checkpoints[-1].weights for checkpoints in train_together(lessons, Resources(2))]
    assert together == [train(lesson, Resources(1))[-1].weights for lesson in lessons]


@pytest.mark.slow
def test_ctrl_c_stops_training_whichever_thread_it_reaches(monkeypatch):
    def interrupt(*_):
        monkeypatch.undo()
        signal.pthread_kill(threading.get_ident(), signal.SIGINT)

    monkeypatch.setattr(trainer._Learner, "_update", interrupt)
    with pytest.raises(KeyboardInterrupt):
        train(Lesson(TrainingConfig(training_setup(make_setup("hearts")), 10**9)), Resources(1))


@pytest.mark.skipif(not native.target(lanes=False).spare_lanes, reason="this CPU plays policies one game at a time")
@pytest.mark.slow
def test_training_and_the_expert_are_the_same_in_lanes(monkeypatch):
    """In this game, trying a move fails in some lanes and not in others."""
    setup = training_setup(make_setup("auction", plugins=read_plugins(BIDDERS)))

    def results(build):
        monkeypatch.setenv("SIMCARDS_BUILD", build)
        policy = train(Lesson(TrainingConfig(setup, 2000)), Resources(1))[-1]
        with library.providing({(setup, "learned"): policy}):
            return policy.weights, play(setup.with_bots("expert:200"), range(40), rows=True).rows.tolist()

    assert results("specialised") == results("unoptimised")


@pytest.mark.slow
def test_a_policy_for_matches_starts_as_that_for_deals():
    setup = training_setup(make_setup("hearts", unit="match"))
    for_deals = library.usual_policy(training_setup(make_setup("hearts")), Resources(1))

    def rows(policy):
        with library.providing({(setup, "learned"): policy}):
            return play(setup.with_bots("learned"), range(20), rows=True).rows.tolist()

    assert rows(for_deals.widened(setup, feature_spec_of(setup))) == rows(for_deals)


def test_a_stored_policy_plays_as_it_did_when_it_was_written():
    seats = simcards.simulate("hearts", bots=[f"learned:{STORED}", "random", "random", "random"], deals=2000).seats
    assert seats["mean"].to_list() == [4.902, 6.913, 7.5995, 7.2615]


@pytest.mark.skipif(not native.target(lanes=False).spare_lanes, reason="this CPU plays policies one game at a time")
@pytest.mark.parametrize(("game", "bot"), [("hearts", f"learned:{STORED}"), ("euchre", "learned")])
@pytest.mark.slow
def test_a_policy_plays_the_same_in_lanes(game, bot, monkeypatch):
    """Euchre has bids, which are made by chance, and cards to remember."""
    setup = make_setup(game).with_bots([bot]).with_seats({1: "random"})
    monkeypatch.setenv("SIMCARDS_BUILD", "specialised")
    assert Build(setup, games=301).part is parts.POLICY
    in_lanes = play(setup, range(301), rows=True).rows
    monkeypatch.setenv("SIMCARDS_BUILD", "unoptimised")
    assert (in_lanes == play(setup, range(301), rows=True).rows).all()


def test_the_variants_of_a_game_get_equal_training(monkeypatch):
    monkeypatch.delenv(budget.VARIABLE)
    variants = [make_setup("bugami", players=3), make_setup("bugami", players=7, rules={"jokers": 4})]
    assert len({budget.usual_deals(training_setup(setup)) for setup in variants}) == 1


@pytest.mark.slow
def test_it_bids_well_in_a_game_whose_rules_fail_without_the_hidden_cards():
    asked = {"game": "auction", "plugin": BIDDERS}
    assert simcards.duel(**asked, hero="learned", aim="own", deals=5000).edge.mean > 0.7
    assert simcards.simulate(**asked, bots="tips", deals=100).rows["price"].max() == 0  # the plugin's own bot


def test_a_plugins_stored_policy_plays_as_it_did_when_it_was_written():
    seats = simcards.simulate(**KUHN, bots=[f"learned:{STORED_KUHN}", "random"], deals=2000).seats
    assert seats["mean"].to_list() == [0.1675, -0.1675]


@pytest.mark.slow
def test_a_seed_gives_the_policy_that_it_gave_when_that_was_stored(tmp_path):
    result = simcards.learn(**KUHN, out=tmp_path / "p")
    assert "To play with it, use the bot named learned:" in " ".join(str(result).split())
    assert json.loads((tmp_path / "p").read_text())["checksum"] == json.loads(KUHN_OF_FORMAT_2.read_text())["checksum"]
    assert "Audit: the policy" in str(result)


@pytest.mark.slow
def test_a_fault_in_a_challenger_does_not_cost_the_policy(cli, tmp_path):
    broken = '@sc.bot(Kuhn, "broken")\ndef broken(view, hand, legal):\n    return 8\n'
    (tmp_path / "kuhn.py").write_text(KUHN["plugin"].read_text() + broken)
    ran = cli("learn", "kuhn", "--plugin", tmp_path / "kuhn.py", "--out", tmp_path / "p", "--json")
    assert ran.json["audit"] is None
    assert (tmp_path / "p").exists()


def changed(key, value):
    return lambda text: json.dumps(json.loads(text) | {key: value})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:5000], "cut short"),
        (lambda text: "\x80\x04 a pickle", "is not a policy"),
        (changed("schema", 3), "Upgrade"),
        (changed("weights", "AAAA"), "damaged"),
        (changed("mixes", False), "checksum"),
        (changed("sight", []), "damaged"),
        (changed("random_play", "0"), "other rules"),
    ],
)
def test_a_bad_file_is_refused(cli, tmp_path, change, cause):
    (tmp_path / "p").write_text(change(STORED.read_text()), "utf-8")
    assert cli("simulate", "hearts", "--bots", f"learned:{tmp_path / 'p'}").refused(cause)


def test_a_file_may_be_saved_again_by_an_editor(tmp_path):
    (tmp_path / "p").write_text(json.dumps(json.loads(STORED.read_text()), indent=2), "utf-16", newline="\r\n")
    one, other = (simcards.replay("hearts", bots=f"learned:{path}").moves for path in (STORED, tmp_path / "p"))
    assert one.equals(other)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["simulate", "collusion", "--bots", f"learned:{STORED}"], "not for collusion"),
        (["simulate", "hearts", "--rule", "passing=left", "--bots", f"learned:{STORED}"], "passing=none"),
        (["simulate", "hearts", "--bots", "learned:missing.policy"], "cannot read"),
        (["simulate", "hearts", "--bots", "learned:"], "name of a file"),
        (["simulate", "euchre", "--bots", "random+turn:9H"], "left to chance"),
        (["simulate", "bugami", "--bots", "random+bid:mizzer"], "misere"),
        (["learn", "hearts", "--against", "nobody"], "nobody"),
    ],
)
def test_bad_requests(cli, arguments, cause):
    assert cli(*arguments).refused(cause)


@pytest.mark.slow
def test_a_policy_for_edited_rules_is_refused(kuhn_policy, tmp_path):
    edited = tmp_path / "kuhn.py"
    edited.write_text(Path(KUHN["plugin"]).read_text().replace("stake = 2 if", "stake = 1 if"))
    with pytest.raises(simcards.InputError, match="other rules"):
        simcards.simulate("kuhn", plugin=edited, bots=f"learned:{kuhn_policy}")


@pytest.mark.parametrize("bot", ["random", "heuristic", "mc:2"])
@pytest.mark.slow
def test_a_forced_move_is_made_whenever_it_is_legal(bot):
    rows = simcards.simulate("bugami", bots=[f"{bot}+bid:Misere", bot, "random+bid:C+bid:D", bot], deals=200).rows
    assert set(rows["bid_0"]) == {"misere"}
    assert set(rows["bid_2"]) == {"C", "D"}
    assert len(set(rows["bid_1"])) > 3


def test_a_word_may_stand_for_its_move():
    assert simcards.simulate("bugami", bots="random+misere", deals=1).seats["bot"][0] == "random+bid:misere"


def test_a_stored_policy_can_make_one_kind_of_decision():
    alone, handed = (simcards.replay("hearts", bots=f"{bot}learned:{STORED}").moves for bot in ("", "random+play="))
    assert alone.equals(handed)


def test_it_does_not_overwrite_the_policy_that_it_learns_against(cli, tmp_path):
    path = tmp_path / "p"
    path.write_bytes(STORED.read_bytes())
    assert cli("learn", "hearts", "--against", f"learned:{path}", "--out", path).refused("--out")
    assert path.read_bytes() == STORED.read_bytes()


def test_it_replaces_no_file_but_a_policy(cli, tmp_path):
    (tmp_path / "helper.py").write_text("PRIZE = 3\n")
    assert cli("learn", "kuhn", "--plugin", KUHN["plugin"], "--out", tmp_path / "helper.py").refused("is not a policy")
    assert (tmp_path / "helper.py").read_text() == "PRIZE = 3\n"


def with_field(**changes):
    def change(policy):
        *others, last = policy.feature_spec.decisions
        last = replace(last, fields=(replace(last.fields[0], **changes), *last.fields[1:]))
        return replace(policy, feature_spec=replace(policy.feature_spec, decisions=(*others, last)))

    return change


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda policy: replace(policy, packed_weights=zlib.compress(policy.weights[:-64])), "weights do not fit"),
        (lambda policy: replace(policy, packed_weights=zlib.compress(policy.weights + b"0")), "weights do not fit"),
        (with_field(high=9), "weights do not fit"),
        (with_field(name="hands"), "public field 'hands'"),
        (with_field(place=10**6), "public field 'bet'"),
        (with_field(low=5), "damaged"),
        (with_field(high=1.0), "damaged"),
        (with_field(reading="choice", values=(1, 1)), "damaged"),
    ],
)
def test_a_file_of_the_wrong_shape_is_refused_even_with_a_right_checksum(tmp_path, change, cause):
    document = json.loads(STORED_KUHN.read_text())
    (tmp_path / "p").write_text(json.dumps(document | policy_file.as_json(change(policy_file.from_json(document)))))
    with pytest.raises(simcards.InputError, match=cause):
        simcards.simulate(**KUHN, bots=f"learned:{tmp_path / 'p'}", deals=1)


@pytest.mark.slow
def test_a_file_that_is_replaced_between_two_calls_is_read_again(tmp_path, kuhn_policy):
    def means(path):
        return simcards.simulate(**KUHN, bots=[f"learned:{path}", "random"], deals=500).seats["mean"].to_list()

    found = []
    for stored in (STORED_KUHN, kuhn_policy):
        (tmp_path / "p").write_bytes(stored.read_bytes())
        found.append(means(tmp_path / "p"))
    assert means(STORED_KUHN) == found[0] != found[1] == means(kuhn_policy)
