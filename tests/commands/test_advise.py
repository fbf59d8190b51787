"""`advise` by flags, and its line of reasons."""

import pytest
from conftest import OH_HELL, ROOT

import simcards
from simcards.stepping.bot_query import BotQuery

HAND = "0=4C 9C KC 2D 8D 5H 9H QH AH 3S 9S QS AS"
MOVES = "2C AC KC 10C 5S 9S JS 7S KD 6D JD"


def bare(view):
    """The moves that a seat has seen, without their seats or decisions."""
    return [move.rpartition(":")[2].lower() for _, move in view.moves]


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("hearts", {}),
        ("spades", {}),
        ("euchre", {}),
        ("briscola", {}),
        ("crazy-eights", {}),
        ("bugami", {}),
        ("collusion", {}),
        ("gooseberry", {}),
        ("mismatch", {}),
        ("nogas", {"contract": "queens"}),
        ("oh-hell", {}),
    ],
)
def test_the_seats_follow_from_the_rules(game, rules):
    plugins = OH_HELL if game == "oh-hell" else None
    deal = simcards.deal(game, rules=rules, seed=3, plugins=plugins)
    for turn in range(18):
        view = deal.view()
        if turn % 6 == 5:
            hand = {view.seat: view.dealt if turn == 11 else view.hand}
            typed = simcards.advise(
                game, hand=hand, moves=bare(view), rules=rules, bot="mc:2", plugins=plugins
            ).to_dict()
            assert typed.pop("position")["moves"] == view.moves
            assert typed == simcards.advise(deal.record(), bot="mc:2", plugins=plugins).to_dict()
        deal.push(view.legal_moves[turn % len(view.legal_moves)])


def test_flags_give_the_advice_of_the_file(cli):
    typed = cli("advise", "hearts", "--hand", HAND, "--moves", MOVES, "--bot", "mc:60")
    from_file = cli("advise", ROOT / "examples" / "position.json", "--bot", "mc:60")
    assert typed.out.startswith(from_file.out)
    assert "2:2C 3:AC 0:KC 1:TC 3:5S" in typed.out


def test_moves_may_come_in_several_flags(cli):
    whole, parts = ["--moves", MOVES], ["--moves", MOVES[:5], "--moves", MOVES[5:]]
    one, other = (
        cli("advise", "hearts", "--hand", HAND, *moves, "--bot", "mc:2", "--json") for moves in (whole, parts)
    )
    assert one.json == other.json


def position(game, **flags):
    return simcards.advise(game, bot="mc:2", **flags).to_dict()["position"]


def test_the_dealer_is_the_one_that_fits():
    assert position("spades", hand=HAND[2:], moves="3 4")["dealer"] == 1
    assert position("euchre", hand="JH JD AH 9S TC", seat=2, moves=["turn:9H"])["moves"] == [[1, "turn:9H"]]


@pytest.mark.parametrize("moves", ["nil 4", "bid nil, bid 4", "2:bid:zero 3:4", ["Nil", 4]])
def test_moves_are_typed_as_in_play(moves):
    assert position("spades", hand=HAND, moves=moves)["moves"] == [[2, "bid:0"], [3, "bid:4"]]


@pytest.mark.parametrize("hand", ["AQ93.AQ95.82.K94", "♠AQ93 ♥AQ95 ♦82 ♣K94", "SA SQ S9 S3 HA HQ H9 H5 D8 D2 CK C9 C4"])
def test_a_hand_may_be_written_suit_by_suit(hand):
    plain = simcards.advise("hearts", hand=HAND, moves=MOVES, bot="mc:2").to_dict()
    typed = simcards.advise("hearts", hand=hand, moves=MOVES, bot="mc:2").to_dict()
    assert typed["values"] == plain["values"]
    assert simcards.advise(typed["position"], bot="mc:2").to_dict()["values"] == plain["values"]


def test_cards_that_were_passed():
    moves = "? ? ? ? ? ? 2H 3H 4H QS AS AH 2C 3C"
    found = position("hearts", hand=HAND, moves=moves, rules={"passing": "left"})["moves"]
    assert found[8:] == [[3, "pass:4H"], [0, "pass:QS"], [0, "pass:AS"], [0, "pass:AH"], [2, "2C"], [3, "3C"]]


def test_a_match_so_far(cli):
    flags = ("--totals", "90,40,90,40", "--field", "bags=9,0,9,0", "--deals-played", 3, "--dealer", 3)
    found = cli("advise", "spades", "--hand", HAND, *flags, "--bot", "mc:2", "--json").json
    assert found["unit"] == "match" and found["position"]["totals"] == [90, 40, 90, 40]
    assert found["position"]["fields"] == {"bags": [9, 0, 9, 0]}


def test_a_card_is_placed_when_no_known_card_gives_anyone_the_turn():
    found = position(
        "nogas", hand="0=7C 8C 9C 7D 8D 9D 7H 8H", dealer=0, moves="fun KS 1:KS 2:QS 3:KH 1:QH 2:JH 3:TH 1:9H"
    )
    assert found["moves"][-1] == [1, "9H"]


def test_a_seat_that_the_rules_leave_open_is_not_guessed():
    asking = {"hand": "0=7C 8C 9D TD JH QH KS AS", "dealer": 0}
    with pytest.raises(simcards.InputError, match=r"move 3 could be \d:9S or \d:9S"):
        position("nogas", moves="fun 9S 9S", **asking)
    assert position("nogas", moves="fun 9S 2:9S", **asking)["moves"][-1] == [2, "9S"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["hearts"], "say which cards you hold"),
        (["harts", "--hand", HAND], "Did you mean 'hearts'"),
        ([ROOT / "examples" / "position.json", "--moves", "2C"], "--moves goes with the name of a game"),
        (["hearts", "--hand", "0=4C 9C", "--moves", "2C"], "has 2 cards"),
        (["hearts", "--hand", HAND, "--moves", "2C ZZ"], "move 2, 'ZZ': 'ZZ' is not a card"),
        (["hearts", "--hand", HAND, "--moves", "2C 3C 3C"], "move 3, 3C by seat 0: that card has been played"),
        (["hearts", "--hand", HAND, "--moves", "1:2C"], "it is the turn of seat 2, not of seat 0"),
        (["hearts", "--hand", HAND, "--moves", "1:2C 3:3C"], "move 2, 3C by seat 3: it is the turn of seat 2"),
        (["hearts", "--hand", HAND, "--moves", "1:2C 9C"], "seat 2 does not hold that card"),
        (["hearts", "--hand", HAND, "--moves", "9:2C"], "from 0 to 3"),
        (["hearts", "--hand", HAND, "--moves", MOVES.replace("KC", "2D")], "must follow suit"),
        (["spades", "--hand", HAND, "--moves", "3", "--dealer", "0"], "it is the turn of seat 2"),
        (["spades", "--hand", HAND, "--moves", "3 2C"], "move 2, '2C': a `bid` is due here"),
        (["euchre", "--hand", "JH JD AH 9S TC", "--moves", "H"], "a `turn` is due here: 'H' is not a card"),
        (["euchre", "--hand", "1=JH JD AH 9S TC", "--moves", "9H H AS"], "which seat 1 does not see"),
        (["hearts", "--rule", "passing=left", "--hand", HAND, "--moves", "2C 3C 5C"], "with ? for each"),
        (["bugami", "--hand", HAND, "--moves", "H S", "--dealer", "3"], "seat 0 has made its `bid`"),
        (["euchre", "--hand", "JH JD AH 9S TC"], "made by the shuffle"),
    ],
)
def test_an_impossible_position_is_refused(cli, arguments, cause):
    assert cli("advise", *arguments, "--bot", "mc:2").refused(cause)


def reasons(game, **flags):
    return simcards.advise(game, bot="mc:400", **flags).to_dict()


def test_the_last_card_of_a_trick_has_a_sure_fate_and_worth():
    found = reasons("hearts", hand=HAND, moves="2C AC KC 10C 5S 9S JS 7S KD 2H 3H")
    assert found["trick"] == {"chance": 0, "partner_chance": 0, "gain": -2, "tries": 400}
    assert "takes the trick in none of 400 tries; on average the trick costs its taker 2.0 points" in found["why"]


def test_the_chance_of_a_trick_is_that_of_the_unseen_cards():
    """Against a random card. Of the 36 unseen, 9 are trumps, and the Ace of the suit led is the only other winner."""
    found = reasons("briscola", hand="3C 3D 3S", moves="2H")
    assert found["trick"]["chance"] == pytest.approx(26 / 36, abs=0.07)
    assert found["trick"]["gain"] == pytest.approx(10 + 90 / 36, abs=0.6)


def test_what_a_game_lacks_is_left_out():
    bidding = reasons("spades", hand=HAND)
    assert bidding["trick"] is None and "trick" not in bidding["why"]
    playing = reasons("spades", hand=HAND, moves="3 3 3 3 5D AD 6D", dealer=0)
    assert playing["trick"] == {"chance": 0, "partner_chance": 1, "gain": None, "tries": 400}
    assert reasons("nogas", hand="7C 8C 9D TD JH QH KS AS", moves="fun 9S 3:9S", dealer=0)["trick"] is None


@pytest.mark.slow
def test_the_tip_is_the_first_that_bears_on_the_choice():
    tips = simcards.strategy("hearts", deals=100).tips["text"].to_list()
    asking = {"hand": HAND, "moves": "2C AC KC 10C 5S"}
    found = simcards.advise("hearts", bot="tips", **asking).to_dict()
    assert found["tip"]["followed"] and found["tip"]["text"] in found["why"]
    assert any(tip.lower().endswith(found["tip"]["text"].lower()) for tip in tips)


@pytest.mark.slow
def test_advice_says_when_its_worlds_are_correlated(monkeypatch):
    def advice():
        return simcards.advise(position, plugin=plugin, bot="mc:8")

    plugin = ROOT / "examples" / "sheepshead.py"
    deal = simcards.deal("sheepshead", plugin=plugin)
    position = deal.record()
    assert not advice().to_dict()["correlated"]
    values = BotQuery.values

    def by_walking(query, referee, chooser, moves):
        query.searcher(chooser.bot).work.set(most_misfits=0)
        return values(query, referee, chooser, moves)

    monkeypatch.setattr(BotQuery, "values", by_walking)
    assert "Markov chain" in str(advice())
