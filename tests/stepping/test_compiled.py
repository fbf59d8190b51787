"""Compiled stepping, replaying and checking give just what plain Python does."""

import copy
import json
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ALL_GAMES, DICE, OH_HELL, ROOT

import simcards
from simcards import InputError
from simcards.catalog.referee import Referee
from simcards.catalog.repeating import is_self_contained
from simcards.stepping import tiering
from simcards.stepping.game_state import GameState

pytestmark = pytest.mark.slow

DEALS = [
    *((name, {}) for name in ALL_GAMES),
    ("hearts", {"rules": {"passing": "left"}, "hands": {1: "QS AS"}}),
    ("bugami", {"players": 7, "rules": {"jokers": 3}}),
    ("president", {"plugins": ROOT / "examples/president.py"}),
    ("juggle-twins", {"plugins": ROOT / "tests/plugins/juggle.py"}),
    ("dare", {"plugins": DICE}),
]
MATCHES = [
    ("euchre", {"rules": {"target": 3}}),
    ("oh-hell", {"plugins": OH_HELL, "rules": ["countdown=yes", "size=3"]}),
]
every_game = pytest.mark.parametrize(
    ("unit", "name", "flags"), [("deal", *one) for one in DEALS] + [("match", *one) for one in MATCHES]
)
GAME = """\
import simcards.plugin as sc

class Mine(sc.TrickGame):
    name = "mine"
    player_counts = (2,)
    def pack(self):
        return sc.ranks("QKA")
    def hand_size(self):
        return 2
    def score_range(self):
        return 0, 40
    def score(self, seat):
        return {}
"""


def outcome(call, *arguments, **flags):
    try:
        return call(*arguments, **flags)
    except InputError as error:
        return str(error)


def shown(game, seat):
    view = game.view(seat)
    of_a_match = [getattr(game, name, None) for name in ("totals", "deal_scores", "winners")]
    return game.turn, game.over, game.legal_moves, game.scores, of_a_match, view, view.rng.random()


def wander(game, with_mistakes):
    """Plays to the end by way of copies and moves that are taken back, and gives all that the game showed."""
    chance, story = random.Random(0), []
    while not game.over:
        story.append(shown(game, game.turn))
        twin, roll = copy.copy(game), chance.random()
        if with_mistakes and roll < 0.3:
            story.append(outcome(twin.push, chance.choice([*game.view().hand, "2C", "bid:1", "?", None, " 3h"])))
            story += [shown(twin, 0), outcome(twin.pop), shown(twin, 0)]
        game.push(chance.choice(game.legal_moves))
        if roll > 0.85 or game.over:
            twin = game.copy()
            story += [twin.pop(), shown(twin, 0)]
    return [*story, game.record(), game.scores, getattr(game, "winners", None)]


def played_out(game):
    chance = random.Random(1)
    while not game.over:
        game.push(chance.choice(game.legal_moves))
    return game


@every_game
def test_stepping(unit, name, flags, tier, monkeypatch):
    def stories():
        return wander(getattr(simcards, unit)(name, seed=4, start=9, **flags), with_mistakes=True)

    tier("python")
    expected = stories()
    tier("compiled")
    assert stories() == expected
    monkeypatch.setattr(GameState, "__init__", None)
    game = played_out(getattr(simcards, unit)(name, seed=4, start=9, **flags))
    assert game.pop() in game.legal_moves


@pytest.mark.parametrize(
    ("name", "bots"),
    [
        ("hearts", ["heuristic", None, "learned", "random"]),
        ("bugami", ["heuristic+bid:misere", "random", None, None]),
        ("collusion", [None, "pact", "pact+mute", "double-cross"]),
    ],
)
def test_stepping_among_bots(name, bots, tier):
    tier("python")
    expected = wander(simcards.deal(name, bots=bots), with_mistakes=True)
    tier("compiled")
    deal = simcards.deal(name, bots=bots)
    assert deal._cursor
    assert wander(deal, with_mistakes=True) == expected


def test_talk_advice_and_pickles(tier):
    def story():
        deal = simcards.deal("collusion", bots=[None, "pact", None, "pact"])
        deal.push(deal.legal_moves[0])
        deal = pickle.loads(pickle.dumps(deal))
        deal.push(deal.advise("heuristic"))
        deal.push(deal.legal_moves[0])
        deal.say("4 with 1")
        return played_out(copy.deepcopy(deal)).record()

    tier("python")
    expected = story()
    tier("compiled")
    assert story() == expected


def test_a_game_is_taken_up_half_way_and_its_branches_run_on_threads(tier, monkeypatch):
    tier("compiled")
    monkeypatch.setattr(tiering, "THRESHOLD", 50)
    monkeypatch.setattr(tiering, "CACHED_THRESHOLD", 50)
    deal = simcards.deal("crazy-eights")
    while not deal._cursor:
        deal.push(deal.legal_moves[0])
    expected = played_out(simcards.deal(deal.record())).record()  # a record is taken up in Python
    assert deal.record()["moves"][4:]
    with ThreadPoolExecutor(3) as pool:
        assert [twin.record() for twin in pool.map(played_out, [deal.copy() for _ in range(9)])] == [expected] * 9


def test_code_that_is_in_the_cache_is_taken_up_sooner(tier, monkeypatch):
    tier("compiled")
    assert simcards.deal("crazy-eights")._cursor
    tier("python")
    monkeypatch.setattr(tiering, "CACHED_THRESHOLD", 0)
    assert simcards.deal("crazy-eights")._cursor
    monkeypatch.setattr(tiering.parts, "is_compiled", lambda *_: False)
    assert not simcards.deal("spades")._cursor


def spoilt(record, chance):
    """Gives the record with one thing changed. It is then mostly illegal, and sometimes malformed."""
    record = copy.deepcopy(record)
    deal = chance.choice(record.get("deals", [record]))
    moves, hands = deal["moves"], deal["hands"]
    one, other = chance.choice(moves), chance.choice(moves)
    match chance.randrange(9):
        case 0:
            one[1], other[1] = other[1], one[1]
        case 1:
            one[0] = chance.choice([0, 1, True, 1.0, -1, "1"])
        case 2:
            moves.pop()
        case 3:
            moves.append(one)
        case 4:
            deal["scores"][0] += 1
        case 5:
            deal["dealer"] = 1 - bool(deal["dealer"])
        case 6:
            hands[0], hands[1] = hands[1], hands[0]
        case 7:
            hands[0] += hands[1][:1]
        case 8:
            record["winners"] = [0]
    return record


@every_game
def test_replaying_and_checking(unit, name, flags, tier, monkeypatch):
    plugins, count = flags.get("plugins"), {"deals" if unit == "deal" else "matches": 3}

    def replayed():
        return simcards.replay(name, seed=2, **count, **flags).to_json()

    def rulings(records):
        found = [outcome(simcards.check, record, plugins=plugins) for record in records]
        return list(map(str, found))

    tier("python")
    text, chance = replayed(), random.Random(0)
    records = list(map(json.loads, text.splitlines()))
    wrong = [spoilt(record, chance) for record in records * 5]
    right, refusals = rulings(records), rulings(wrong)
    assert any("breaks a rule" in refusal for refusal in refusals)
    tier("compiled")
    assert rulings(wrong) == refusals
    assert replayed() == text  # which a plugin's run also checks, once, with the referee
    monkeypatch.setattr(Referee, "play_through", None)
    assert rulings(records) == right


def test_a_record_is_written_without_the_referee_unless_it_has_talk(tier, monkeypatch):
    tier("python")
    talking, silent = (simcards.replay("collusion", bots=bot).records for bot in ("pact", "random"))
    tier("compiled")
    assert simcards.replay("collusion", bots="pact").records == talking
    monkeypatch.setattr(Referee, "force", None)
    assert simcards.replay("collusion").records == silent


@pytest.fixture
def plugin(tmp_path):
    def write(score):
        (tmp_path / "mine.py").write_text(GAME.format(score))
        return tmp_path / "mine.py"

    return write


def test_a_plugin_is_read_again_and_blamed_by_its_line(plugin, tier):
    tier("compiled")
    for score in (1, 1, 2):
        assert played_out(simcards.deal("mine", plugins=plugin(score))).scores == [score] * 2
    deal = simcards.deal("mine", plugins=plugin("1 // (self.tricks[0] + self.tricks[1] - 2)"))
    assert deal._cursor
    with pytest.raises(InputError, match=r"mine.py:13: .*ZeroDivisionError"):
        played_out(deal)
    assert len(deal.record()["moves"]) == 3


def test_the_rules_choose_the_dealers_of_a_checked_match(plugin, tier):
    rules = "    length = sc.match_deals(4)\n    def next_dealer(self): return self.dealer ^ self.tricks[0] & 1"
    path = plugin(f"self.tricks[seat]\n{rules}")
    tier("compiled")
    records = simcards.replay("mine", plugins=path, matches=6).records
    assert simcards.check(records, plugins=path).legal
    bare = [record | {"deals": [deal | {"dealer": None} for deal in record["deals"]]} for record in records]
    assert simcards.check(bare, plugins=path).to_dict() == simcards.check(records, plugins=path).to_dict()


def test_rules_that_cannot_be_compiled_stay_in_python(plugin, tier):
    tier("compiled")
    deal = simcards.deal("mine", plugins=plugin("len(str(self.tricks[seat] * 0.5))"))
    assert played_out(deal).scores == [3, 3]


def test_a_plugin_that_plays_otherwise_compiled_stays_in_python(plugin, tier, monkeypatch, caplog):
    path = plugin(1)
    tier("side by side")
    monkeypatch.setattr("simcards.catalog.referee.score_deal", lambda game: setattr(game, "scores", [7, 7]))
    deal = simcards.deal("mine", plugins=path)
    records = [played_out(deal.copy()).record() | {"scores": None} for _ in range(12)]
    assert played_out(deal).scores == [7, 7]
    assert [ruling["scores"] for ruling in simcards.check(records, plugins=path).to_dict()] == [[7, 7]] * 12
    assert caplog.text.count("mine plays differently compiled") == 2


@pytest.mark.parametrize("line", ["import os", "from . import util", "import simcards", "N = len(open('n').read())"])
def test_a_plugin_that_could_read_anything_is_not_self_contained(line):
    assert is_self_contained(GAME.format(1))
    assert not is_self_contained(GAME.format(1) + line)
