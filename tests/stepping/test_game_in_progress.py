"""`simcards.deal` and `simcards.match`."""

import copy
import json
import pickle
import random
import tracemalloc

import pytest
from conftest import ALL_GAMES, DICE, OH_HELL, ROOT

import simcards
from simcards import InputError

PLAYED = ("dealer", "hands", "undealt", "moves", "scores", "talk", "deals", "totals", "winners")


def as_played(record):
    return {key: record.get(key) for key in PLAYED}


def played_out(game):
    while not game.over:
        game.push(game.view().rng.choice(game.legal_moves))
    return game


@pytest.mark.parametrize("name", ALL_GAMES)
def test_the_cards_and_chance_moves_are_those_of_replay(name):
    for start, record in enumerate(simcards.replay(name, seed=3, start=7, deals=3).records, 7):
        deal, made = simcards.deal(name, seed=3, start=start), 0
        while not deal.over:
            made = len(deal.record()["moves"])
            assert deal.turn == record["moves"][made][0]
            deal.push(record["moves"][made][1])
        assert as_played(deal.record()) == as_played(record)
        assert deal.scores == record["scores"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "bots", "flags"),
    [
        ("hearts", "ismcts:20,learned,mc:5,expert:50", {}),
        ("hearts", "random,heuristic,mc:5,ismcts:20", {"rules": {"passing": "left"}}),
        ("bugami", "random,mc:5,heuristic,heuristic+bid:misere", {}),
        ("collusion", "pact,pact+mute,pact,double-cross", {}),
        ("nogas", "random+hold-king+placebo", {"rules": {"contract": "fun"}}),
        ("euchre", "random", {"hands": {1: "JC JS"}}),
    ],
)
def test_the_same_bots_give_the_game_of_replay(name, bots, flags):
    for start, record in enumerate(simcards.replay(name, bots=bots, seed=2, deals=2, **flags).records):
        assert simcards.deal(name, bots=bots, seed=2, start=start, **flags).record() == record
        advised = simcards.deal(name, seed=2, start=start, **flags)
        while not advised.over:
            advised.push(advised.advise(record["bots"][advised.turn]))
        assert as_played(advised.record()) == as_played(record)


@pytest.mark.parametrize(
    ("name", "bots", "flags"),
    [
        ("gooseberry", "heuristic,random,mc:5", {}),
        ("crazy-eights", "random", {"players": 2, "rules": {"target": 60}}),
        ("oh-hell", "random", {"plugins": OH_HELL}),
    ],
)
@pytest.mark.slow
def test_a_match_is_that_of_replay(name, bots, flags):
    (record,) = simcards.replay(name, bots=bots, matches=1, seed=1, start=4, **flags).records
    match = simcards.match(name, bots=bots, seed=1, start=4, **flags)
    assert match.record() == record
    assert (match.winners, match.totals) == (record["winners"], record["totals"])
    assert match.deal_scores == [deal["scores"] for deal in record["deals"]]
    assert simcards.match(record, plugins=flags.get("plugins")).record() == record


def test_pop_takes_back_chance_moves_and_whole_deals():
    match, records, moves = simcards.match("euchre", rules={"target": 3}), [], []
    while not match.over:
        records.append(match.record())
        moves.append(match.legal_moves[0])
        match.push(moves[-1])
    assert len(match.deal_scores) > 1
    while moves:
        assert (match.pop(), match.record()) == (moves.pop(), records.pop())
    with pytest.raises(InputError, match="no move to take back"):
        match.pop()


def test_a_copy_goes_its_own_way():
    deal = simcards.deal("crazy-eights", seed=1)
    before = deal.record()
    for twin in (deal.copy(), copy.deepcopy(deal)):
        assert simcards.check(played_out(twin).record()).legal
        assert deal.record() == before
    assert played_out(deal).record() == twin.record()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["python", "compiled"])
def test_a_long_match_keeps_little_of_each_deal(name, tier):
    tier(name)
    match = simcards.match("euchre", rules={"target": 100})
    tracemalloc.start()
    try:
        for _ in range(2):
            before, deals = tracemalloc.get_traced_memory()[0], len(match.deal_scores) + 10
            while len(match.deal_scores) < deals:
                match.push(match.legal_moves[0])
        assert tracemalloc.get_traced_memory()[0] - before < 10 * 20_000  # bytes; every state of a deal takes 200,000
    finally:
        tracemalloc.stop()


def test_seated_bots_move_by_themselves():
    deal = simcards.deal("hearts", bots=["heuristic", None, "random", "heuristic"])
    first, turns = deal.record(), []
    assert first["bots"] == ["heuristic", None, "random", "heuristic"]
    while not deal.over:
        turns.append(deal.turn)
        deal.push(deal.legal_moves[0])
    assert turns == [1] * 13
    for _ in turns:
        deal.pop()
    assert deal.record() == first


def test_moves_as_people_type_them_and_illegal_ones():
    deal = simcards.deal("bugami", hands={1: "2C", 2: "3C TH"})
    for bid in ("misere", "bid:H", "hearts", "♠"):
        deal.push(bid)
    deal.push("2c")
    before = deal.record()
    mistakes = {"10h": "must follow suit", "2C": "has been played", "bid:C": "card is due", "?": "no move"}
    for move, cause in (mistakes | {"1Z": "not a card", None: "is text", 3: "is text"}).items():
        with pytest.raises(InputError, match=cause):
            deal.push(move)
    assert deal.record() == before
    assert [move for _, move in before["moves"]] == ["bid:misere", "bid:H", "bid:H", "bid:S", "2C"]
    with pytest.raises(InputError, match="is over"):
        played_out(deal).push("3C")
    assert (deal.turn, deal.legal_moves) == (None, [])
    spades = simcards.deal("spades")
    for bid in (3, "nil", "bid 4"):
        spades.push(bid)
    assert spades.record()["moves"] == [[1, "bid:3"], [2, "bid:0"], [3, "bid:4"]]


@pytest.mark.parametrize(("name", "bot"), [("briscola", "random"), ("collusion", "pact")])
def test_an_unfinished_record_is_taken_up_where_it_stops(name, bot, tmp_path):
    deal = simcards.deal(name, seed=5, start=2)
    for _ in range(14):
        deal.push(deal.advise(bot))
    assert "scores" not in deal.record()
    (tmp_path / "so-far.json").write_text(json.dumps(deal.record(), indent=1), "utf-16")
    again = simcards.deal(tmp_path / "so-far.json", bots=bot)
    assert as_played(again.record()) == as_played(simcards.replay(name, bots=bot, seed=5, start=2).records[0])


def test_a_typed_record_keeps_its_chance_moves_and_claims_no_seed():
    (record,) = simcards.replay("briscola", seed=9).records
    typed = {key: record[key] for key in ("game", "hands", "moves")}
    deal = simcards.deal(typed)
    for move in reversed([deal.pop() for _ in range(10)]):
        deal.push(move)
    assert as_played(deal.record()) == as_played(record)
    assert "seed" not in deal.record()


def test_the_records_of_the_first_release_open():
    for line in (ROOT / "tests/data/records-1.jsonl").read_text("utf-8").splitlines():
        record = json.loads(line)
        game = simcards.match(record) if "deals" in record else simcards.deal(record)
        assert game.scores == record.get("totals", record.get("scores"))


def test_bad_requests():
    (record,) = simcards.replay("hearts").records
    mistakes = [
        (lambda: simcards.match(record), "open it with `simcards.deal`"),
        (lambda: simcards.deal([record, record]), "more than one record"),
        (lambda: simcards.deal(record | {"moves": record["moves"][1:]}), "move 1, .* it is the turn of seat"),
        (lambda: simcards.deal(record | {"scores": [1, 1, 1, 1]}), "the score of seat 0"),
        (lambda: simcards.deal(record, players=4), "its own players"),
        (lambda: simcards.deal("herts"), "Did you mean 'hearts'"),
        (lambda: simcards.deal(None), "name of a game"),
        (lambda: simcards.deal("hearts").view(4), "from 0 to 3"),
        (lambda: simcards.deal("hearts", bots=[None, "random"]), "each of the 4"),
    ]
    for call, cause in mistakes:
        with pytest.raises(InputError, match=cause):
            call()


def test_advice_is_a_move_with_values():
    deal = simcards.deal("hearts", seed=1)
    for _ in range(9):
        deal.push(deal.legal_moves[0])
    advice = deal.advise("mc:20")
    assert advice == advice.move == advice.to_dict()["move"]
    assert sorted(advice.values["move"]) == sorted(deal.legal_moves)
    assert pickle.loads(pickle.dumps(advice)) == advice


def test_a_die_is_rolled_for_you():
    name = next(name for name in simcards.games(plugins=DICE).table["name"] if name not in ALL_GAMES)
    assert simcards.check(played_out(simcards.deal(name, plugins=DICE)).record(), plugins=DICE).legal


def test_the_luck_of_a_view():
    deal = simcards.deal("hearts")
    draws = [deal.view(seat).rng.random() for seat in (0, 0, 1)]
    assert draws[0] == draws[1] != draws[2]
    luck = deal.view(0).rng
    assert isinstance(luck, random.Random)
    assert pickle.loads(pickle.dumps(deal.view(0))).rng.gauss(0, 1) == copy.deepcopy(luck).gauss(0, 1)
    rolls = [luck.randrange(6) for _ in range(6000)]
    assert all(900 < rolls.count(face) < 1100 for face in range(6))
    assert 2**199 < max(luck.getrandbits(200) for _ in range(20)) < 2**200


def test_a_seat_talks_and_hears():
    deal = simcards.deal("collusion", bots=[None, "pact", "pact", "pact"])
    deal.say("4 with 2")
    deal.push(deal.legal_moves[0])
    assert any(seat == 0 and "eat 2" in sentence and "4 each" in sentence for seat, sentence in deal.talk)
    assert {seat for seat, _ in deal.talk} > {0}
    with pytest.raises(simcards.InputError, match="no table talk"):
        simcards.deal("hearts").say("4")
