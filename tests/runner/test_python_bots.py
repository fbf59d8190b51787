"""Bots in ordinary Python."""

import functools
import inspect
import pickle
import threading

import pytest
from conftest import OH_HELL, ROOT

import simcards
from simcards import InputError
from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import make_setup

PYTHONIC = ROOT / "tests" / "plugins" / "pythonic.py"


def first(view):
    return view.legal_moves[0]


def lucky(view):
    return view.rng.choice(view.legal_moves)


class Recorder:
    def __init__(self):
        self.views = []

    def __call__(self, view):
        self.views.append(view)
        return lucky(view)


def contents(view):
    names = ("seat", "turn", "hand", "legal_moves", "moves", "totals", "fields", "dealt", "seen", "known", "sizes")
    return {name: getattr(view, name) for name in names}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "others", "flags"),
    [
        ("hearts", ["heuristic", "mc:5", "learned"], {"rules": {"passing": "rotate", "target": 30}, "matches": 2}),
        ("bugami", ["random", "heuristic"], {"players": 3, "deals": 3}),
        ("oh-hell", ["random"] * 3, {"plugins": OH_HELL, "matches": 1}),
    ],
)
def test_it_sees_the_same_in_the_engine_as_in_a_game_in_progress(name, others, flags):
    compiled, by_hand = Recorder(), Recorder()
    records = simcards.replay(name, bots=[*others, compiled], seed=4, **flags).records
    opened = simcards.match if "matches" in flags else simcards.deal
    setup_flags = {key: value for key, value in flags.items() if key not in ("deals", "matches")}
    for start, record in enumerate(records):
        assert opened(name, bots=[*others, by_hand], seed=4, start=start, **setup_flags).record() == record
    assert len(by_hand.views) > 20
    assert compiled.views[-len(by_hand.views) :] == by_hand.views
    assert contents(compiled.views[-3]) == contents(by_hand.views[-3])


@pytest.mark.slow
def test_the_other_seats_play_as_ever():
    def forced(view):
        return "QS" if "QS" in view.legal_moves else first(view)

    python = simcards.simulate("hearts", bots=[forced, "heuristic", "random", "random"], deals=300, threads=2)
    records = simcards.replay("hearts", bots=[forced, "heuristic", "random", "random"], deals=300).records
    assert python.rows["score_0"].to_list() == [record["scores"][0] for record in records]
    assert python.seats["mean"][0] == pytest.approx(python.rows["score_0"].mean())
    assert python.seats["bot"][0] == "python:forced"


def test_it_is_called_in_order_from_the_callers_thread():
    threads = set()
    simcards.simulate(
        "hearts", bots=lambda view: threads.add(threading.get_ident()) or first(view), deals=50, threads=4
    )
    assert threads == {threading.get_ident()}


@pytest.mark.slow
def test_every_command_takes_a_callable():
    def highest(view):
        return max(view.legal_moves, key=lambda card: "23456789TJQKA".index(card[0]))

    def lowest(view):
        return min(view.legal_moves, key=lambda card: "23456789TJQKA".index(card[0]))

    edge = simcards.duel("hearts", hero=lowest, field="random", deals=200).edge
    assert edge == simcards.duel("hearts", hero="lowest", field="random", deals=200, plugins=PYTHONIC).edge
    assert edge.low < edge.high
    ranking = simcards.tournament("hearts", bots=[highest, "heuristic", lowest], deals=60).ranking["bot"].to_list()
    assert (ranking[0], set(ranking[1:])) == ("heuristic", {"python:lowest", "python:highest"})
    claim = {"game": "hearts", "hero": "heuristic", "field": highest, "expect": "edge", "margin": 0.1}
    assert simcards.claims(claim, deals=1000).verdicts["verdict"].to_list() == ["supported"]
    bots = [lambda view: lowest(view), lambda view: highest(view)]
    variants = simcards.compare("hearts", vary={"bots": bots}, deals=40).to_dict()["variants"]
    assert [variant["vary"]["bots"] for variant in variants] == ["python:lambda", "python:lambda-2"]
    assert variants[0]["seats"][0]["mean"] != variants[1]["seats"][0]["mean"]
    assert simcards.advise(ROOT / "examples/position.json", bot=first).move


def test_a_plugins_python_bot_leaves_the_game_built_in(cli):
    setup = make_setup("hearts", plugins=read_plugins(PYTHONIC))
    assert setup.definition.built_in
    assert "Plays its lowest card." in cli("bots", "hearts", "--plugin", PYTHONIC).out


def test_a_forced_move_and_a_decision_handed_over():
    flags = {"plugins": PYTHONIC, "rules": {"passing": "left"}, "hands": {0: "QS"}, "deals": 5}
    for record in simcards.replay("hearts", bots="random+pass=lowest+pass:QS", **flags).records:
        passed = [move[5:] for seat, move in record["moves"] if seat == 0 and move.startswith("pass:")]
        by_rank = sorted(record["hands"][0], key=lambda card: "23456789TJQKA".index(card[0]))
        assert passed == ["QS", *by_rank[:2]]


def test_an_exception_names_the_line_and_the_position(cli):
    line = next(number for number, text in enumerate(PYTHONIC.read_text().splitlines(), 1) if "the mistake" in text)
    ran = cli("simulate", "hearts", "--plugin", PYTHONIC, "--bots", "random,clumsy,random,random", "--start", 7)
    hand = " ".join(simcards.deal("hearts", start=7).view(1).hand)
    assert ran.refused(f"pythonic.py:{line}: the bot clumsy raised KeyError", "deal 7 of seed 0", f"Seat 1 held {hand}")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda view: view.hand[-1], "which is not legal: .*(2C|follow suit)"),
        (lambda view: None, "gave no move: a move is text"),
        (lambda view: "1Z", "'1Z' is not a card"),
        (lambda view: "pass:2C", "a card is due here"),
    ],
)
def test_an_illegal_move_names_the_bot_the_rule_and_the_position(answer, cause):
    for play in (functools.partial(simcards.simulate, deals=5), simcards.deal):
        with pytest.raises(InputError, match=cause) as raised:
            play("hearts", bots=answer)
        assert f"test_python_bots.py:{inspect.getsourcelines(answer)[1]}: the bot python:lambda" in str(raised.value)
        assert "in deal 0 of seed 0" in str(raised.value)


def test_a_stored_run_opens_but_is_not_resumed(tmp_path):
    means = simcards.simulate("hearts", bots=first, deals=40, out=tmp_path).seats["mean"]
    assert simcards.summarize(tmp_path).seats["mean"].to_list() == means.to_list()
    assert simcards.summarize(tmp_path, where="held(0, 'QS') = 1").count < 40
    with pytest.raises(InputError, match="cannot be resumed"):
        simcards.simulate("hearts", bots=first, deals=80, out=tmp_path, resume=True)
    with pytest.raises(InputError, match="given in Python"):
        simcards.simulate("hearts", bots="python:first", deals=1)


def test_a_local_function_can_travel_to_a_worker():
    setup = pickle.loads(pickle.dumps(make_setup("hearts", bots=lambda view: view + 1)))
    assert setup.python_bot("python:lambda")(1) == 2
    lock = threading.Lock()
    with pytest.raises(InputError, match="cannot be sent"):
        pickle.dumps(make_setup("hearts", bots=lambda view: lock))
