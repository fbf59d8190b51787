"""`check` and `advise`, on records as programs write them and as people type them."""

import json
import tracemalloc

import pytest
import reference
from conftest import GAMES, OH_HELL, ROOT, shell

import simcards
from simcards import InputError
from simcards.catalog.views import decoder_of
from simcards.commands.replay import check_each
from simcards.records.positions import read_position
from simcards.records.reading import setup_of, whole_hand


def record(game, **asked):
    return simcards.replay(game, **asked).records[0]


def error_of(broken):
    (verdict,) = simcards.check(broken).to_dict()
    assert not verdict["legal"]
    return verdict["error"]


@pytest.mark.parametrize("game", GAMES)
def test_replays_pass(game):
    records = simcards.replay(game, deals=30).records + simcards.replay(game, matches=3).records
    assert simcards.check(records).legal
    bare = [
        {key: value for key, value in one.items() if key not in ("scores", "totals", "winners", "undealt", "rules")}
        for one in records
    ]
    assert simcards.check(bare).records["scores"].to_list() == [one.get("totals", one.get("scores")) for one in records]


def test_a_record_spells_its_moves_as_a_player_may():
    deal = record("spades")
    deal["moves"][:4] = [[1, "bid:0"], [2, "bid:0"], [3, "bid:4"], [0, "bid:3"]]
    deal["scores"] = None
    typed = deal | {"moves": [[1, "bid:nil"], [2, "Nil"], [3, "bid 4"], [0, "3"], *deal["moves"][4:]]}
    assert simcards.check(typed).legal
    assert simcards.check(typed).to_dict() == simcards.check(deal).to_dict()


def test_records_of_the_first_release_still_pass():
    assert simcards.check(ROOT / "tests/data/records-1.jsonl").records["legal"].to_list() == [True] * 7


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.slow
def test_every_illegal_card_is_caught_at_its_move(game):
    causes = set()
    for played in simcards.replay(
        game, deals=6 if game in ("nogas", "gooseberry") else 1, rules={"ace": "once"} if game == "nogas" else {}
    ).records:
        legal = []
        reference.play_deal(
            game,
            played["hands"],
            played["undealt"],
            0,
            played["rules"],
            None,
            lambda n, _, now, legal=legal, played=played: legal.append(now) or played["moves"][n][1],
        )
        for number, (seat, _) in enumerate(played["moves"]):
            for card in {*played["hands"][seat], played["hands"][seat - 1][0]} - set(legal[number]):
                error = error_of(played | {"moves": [*played["moves"][:number], [seat, card]]})
                assert error.startswith(f"move {number + 1}, {card} by seat {seat}: ")
                causes.add(error)
    rules = {
        "gooseberry": ["follow suit", "Joker must be played", "Joker may be led", "`give:` move is due"],
        "hearts": ["follow suit", "led with 2C", "heart may not be led"],
        "nogas": ["follow suit", "named rank", "holder of the named card"],
        "bugami": ["follow suit", "`bid:` move is due"],
    }
    for rule in [*rules.get(game, []), "does not hold", "has been played"]:
        assert any(rule in cause for cause in causes), rule
    assert not any("do not allow" in cause for cause in causes)


def test_broken_deals_and_matches():
    deal, match = record("hearts"), record("nogas", matches=1)
    assert "the score of seat 0 is" in error_of(deal | {"scores": [99, 0, 0, 0]})
    assert "unfinished" in error_of(deal | {"moves": deal["moves"][:-1]})
    assert "already over" in error_of(deal | {"moves": [*deal["moves"], [0, "2C"]]})
    assert "turn of seat" in error_of(deal | {"moves": deal["moves"][1:]})
    assert "the totals are" in error_of(match | {"totals": [0, 0, 0, 1]})
    assert "the winners are" in error_of(match | {"winners": [0, 1, 2, 3]})
    assert "unfinished" in error_of(match | {"deals": match["deals"][:-1]})
    assert "already over" in error_of(match | {"deals": [*match["deals"], match["deals"][0]]})
    assert "deal 2 of the match: move 1" in error_of(match | {"deals": [match["deals"][0]] * 2})
    assert "is the dealer" in error_of(match | {"deals": match["deals"][5:]})


@pytest.mark.slow
def test_exit_statuses_and_standard_input():
    deal = record("hearts")
    assert shell("check", "-", "--json", input=json.dumps(deal)).json["scores"] == deal["scores"]
    ran = shell("check", "-", input=json.dumps(deal | {"scores": [1, 1, 1, 1]}) + "\n" + json.dumps(deal))
    assert (ran.status, "breaks a rule" in ran.out, "record 2 (hearts deal) is legal" in ran.out) == (1, True, True)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"game": "hurts"}, "Did you mean 'hearts'"),
        ({"schema": 2}, "Upgrade"),
        ({"players": 5}, "must be 4"),
        ({"rules": {"tarjet": 5}}, "target"),
        ({"rules": []}, "`rules` must be"),
        ({"hands": [["AS"]] * 4}, "AS is given twice"),
        ({"hands": [["AS"], ["KS"], ["QS"], ["X1"]]}, "not in the pack"),
        ({"hands": [["AS"], ["KS"], ["QS"], ["JS"]]}, "dealt 13"),
        ({"hands": None}, "`hands` is missing"),
        ({"moves": [[0, "1S"]]}, "not a card"),
        ({"moves": [[9, "AS"]]}, "from 0 to 3"),
        ({"moves": [[True, "AS"]]}, "from 0 to 3"),
        ({"moves": ["AS"]}, "must look like"),
        ({"scores": [1, 2]}, "list of 4"),
        ({"score": [1, 2, 3, 4]}, "Did you mean 'scores'"),
        ({"field": {"bags": [1] * 4}}, "Did you mean 'fields'"),
        ({"talk": [[0, 0]]}, "talk"),
    ],
)
def test_broken_records(cli, tmp_path, change, cause):
    (tmp_path / "r.json").write_text(json.dumps(record("hearts") | change))
    assert cli("check", tmp_path / "r.json").refused("record 1 (line 1)", cause)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no record"),
        (b'\n\n{"game": "hearts",}', "line 3 is not valid JSON"),
        ("{“game”: 1}".encode(), "straight"),
        (b'{"game": 1, "game": 2}', "twice"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"game": "' + b"x" * 17_000_000, "16,000,000"),
        (b'{"game": ' + b"9" * 9000 + b"}", "too long"),
        (b"\x80\x81\x82", "UTF-8"),
        (b"5", "JSON object"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_files(cli, tmp_path, content, cause):
    (tmp_path / "r.json").write_bytes(content)
    assert cli("check", tmp_path / "r.json").refused(cause)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(tmp_path, encoding, newline):
    deal = record("gooseberry")
    typed = {
        "Game": "Gooseberry Fool",
        "hands": [
            ", ".join(hand).replace("T", "10").replace("S", "♠").replace("H", "♥\ufe0f").lower()
            for hand in deal["hands"]
        ],
        "moves": [[str(seat), move.upper() if ":" in move else move.lower()] for seat, move in deal["moves"]],
        "comment": "a [bracket in a text",
        "field": "random",
    }
    text = "\n" + json.dumps(typed, indent=1, ensure_ascii=False) + "\n\n" + json.dumps(deal) + json.dumps([deal])
    (tmp_path / "r.json").write_text(text, encoding=encoding, newline=newline)
    assert simcards.check(tmp_path / "r.json").records["scores"].to_list() == [deal["scores"]] * 3


@pytest.mark.slow
def test_check_streams(tmp_path, tier):
    tier("compiled")

    def peak(copies):
        (tmp_path / "r.jsonl").write_text((json.dumps(record("gooseberry")) + "\n") * copies)
        tracemalloc.start()
        assert sum(result.legal for result in check_each(tmp_path / "r.jsonl", None)) == copies
        return tracemalloc.get_traced_memory()[1], tracemalloc.stop()

    peak(1)  # loads the code
    assert peak(330)[0] < peak(30)[0] + 65_000


def position(played, made):
    seat = played["moves"][made][0]
    hands = [hand if other == seat else None for other, hand in enumerate(played["hands"])]
    return {"game": played["game"], "rules": played["rules"], "hands": hands, "moves": played["moves"][:made]}


@pytest.mark.parametrize(
    ("game", "players", "rules"),
    [
        *((game, None, {}) for game in GAMES),
        ("bugami", 7, {"jokers": 3}),
        *(
            ("nogas", players, {"contract": "fun", "ace": ace})
            for players in (3, 4)
            for ace in ("chain", "once", "forced", "off")
        ),
    ],
)
def test_advice_in_every_position_covers_just_the_legal_moves(game, players, rules):
    """Every position is rebuilt, and one in 23 is searched."""
    for played in simcards.replay(game, players=players, rules=rules, deals=2 if game == "nogas" else 1).records:
        setup = setup_of(played, "deal", ())

        def choose(made, seat, legal, played=played, setup=setup):
            referee = read_position(setup, position(played, made))
            moves = decoder_of(setup).moves(referee.game.decision, referee.legal())
            assert (referee.game.turn, sorted(moves)) == (seat, sorted(legal))
            if made % 23 == 0:
                advice = simcards.advise(position(played, made), bot="mc:2")
                assert (advice.seat, sorted(advice.values["move"])) == (seat, sorted(legal))
            return played["moves"][made][1]

        reference.play_deal(game, played["hands"], played["undealt"], 0, played["rules"], None, choose)


@pytest.mark.parametrize("bot", ["expert", "mc:2000", "ismcts:300", "heuristic"])
def test_advice_finds_the_plain_move(bot):
    """Last to play, with the ace of spades led: the queen goes under it."""
    moves = [
        [1, "2C"],
        [2, "3C"],
        [3, "4C"],
        [0, "5C"],
        [0, "6C"],
        [1, "AC"],
        [2, "7C"],
        [3, "8C"],
        [1, "AS"],
        [2, "2S"],
        [3, "3S"],
    ]
    answer = simcards.advise(
        {"game": "hearts", "hands": ["5C 6C 9C 2D 3D 4D 2H 3H 4H 5H 4S QS 9D", None, None, None], "moves": moves},
        bot=bot,
    ).to_dict()
    assert (answer["move"], [value["move"] for value in answer["values"]], answer["within_noise"]) == (
        "QS",
        ["QS", "4S"],
        False,
    )
    assert answer["values"][0]["mean"] < answer["values"][1]["mean"]


@pytest.mark.slow
def test_equal_cards_are_within_noise():
    hand = "2C 3C 4C 5C 6C 7C 8C 9C TC JC QC KC AC"
    advice = simcards.advise({"game": "collusion", "hands": [None, hand, None, None], "moves": []}, bot="expert:2000")
    assert advice.within_noise
    assert "within noise" in str(advice)


def test_a_bid_depends_on_no_other_bid():
    asking = position(record("bugami"), 2)
    answers = [
        simcards.advise(asking | change, bot="mc:200").to_dict()
        for change in (
            {},
            {"moves": [], "seat": 3},
            {"moves": [[1, "bid:misere"], [2, "bid:♠"]]},
            {"moves": [[2, "bid:C"]]},
        )
    ]
    assert all(answer == answers[0] for answer in answers)
    assert answers[0]["seat"] == 3


def test_advice_in_a_match():
    asking = position(record("nogas"), 0) | {"totals": [10, 0, -20, 10], "open": ["Kings", "contract:tricks"]}
    values = simcards.advise(asking, bot="expert:1000").values
    assert sorted(values["move"]) == ["contract:kings", "contract:tricks"]
    assert values["win_chance"].is_sorted(descending=True)
    with pytest.raises(InputError, match="already over"):
        simcards.advise(position(record("hearts"), 5) | {"totals": [100, 0, 0, 0]})


@pytest.mark.slow
def test_the_expert_plays_for_the_match_and_not_the_points():
    """At the last gift, taking the most points would carry two players over the line, and lose."""
    for played in simcards.replay("gooseberry", deals=300).records:
        if played["moves"][-1][1].startswith("give"):
            asking, totals = position(played, len(played["moves"]) - 1), [86, 86, 86]
            seat, wins = played["moves"][-1][0], {}
            for gift in range(3):
                ended = played | {"moves": [*played["moves"][:-1], [seat, f"give:{gift}"]], "scores": None}
                scores = simcards.check(ended).to_dict()[0]["scores"]
                after = [total + score for total, score in zip(totals, scores, strict=True)]
                wins[f"give:{gift}"] = max(after) >= 100 and reference.gooseberry_winners(after, played["rules"]) == [
                    seat
                ]
            if any(wins.values()) and not wins[simcards.advise(asking, bot="expert:64").move]:
                assert wins[simcards.advise(asking | {"totals": totals}, bot="expert:64").move]
                assert wins[simcards.advise(asking | {"totals": totals}, bot="heuristic").move]
                return
    pytest.fail("no such ending was dealt")


@pytest.mark.parametrize(
    ("moves", "cause"),
    [
        (
            [[1, "2C"], [2, "3D"], [3, "4D"], [0, "5C"], [0, "6C"], [1, "5D"], [2, "6D"], [3, "7D"]],
            "no deal fits",
        ),  # nobody can hold 3C
        ([[1, "2C"], [2, "3D"], [3, "4C"], [0, "5C"], [0, "6C"], [1, "7C"], [2, "8C"]], "follow suit"),
        ([[1, "2C"], [2, "5C"]], "move 2, 5C by seat 2: seat 2 does not hold"),
        ([[1, "2C"], [2, "2C"]], "has been played"),
        ([[1, "2C"]], "turn of seat 2"),
        ([], "no deal fits"),
    ],
)
def test_histories_that_no_deal_fits(moves, cause):
    with pytest.raises(InputError, match=cause):
        simcards.advise(
            {"game": "hearts", "hands": ["5C 6C 9C 2D 8D 9D 2H 3H 4H 5H 4S QS AS", None, None, None], "moves": moves}
        )


def test_advice_for_a_plugin_with_a_turned_card():
    played = simcards.replay("oh-hell", plugins=OH_HELL).records[0]
    for made in (1, 3, 9, 30):
        assert (
            played["moves"][made][1]
            in simcards.advise(position(played, made), plugins=OH_HELL, bot="mc:20").values["move"]
        )


@pytest.mark.parametrize(("held", "phrase"), [(1, "has 1 card;"), (2, "has 2 cards;")])
def test_a_short_hand_is_counted_in_good_english(held, phrase):
    with pytest.raises(InputError, match=phrase):
        whole_hand(0, (1 << held) - 1, 13)
