"""The examples in the rules, every trick of Mismatch and Gooseberry, and agreement with the plain reference."""

import random
from itertools import permutations, product

import pytest
import reference
from conftest import sweep
from harness import compiled

import simcards
from simcards.catalog.setup import make_setup
from simcards.model import packs
from simcards.model.steps import score_deal, settle_deal
from simcards.rulebook.mismatch import Mismatch


def new(game, unit="deal", players=None, **rules):
    return make_setup(game, unit=unit, players=players, rules=rules).new_game()


def take(game, trick):
    """Plays one trick from seat 0, and gives the card that took it."""
    game.decision = "play"
    for name in trick:
        game.play(packs.card(name))
    return trick[game.turn]


def scores(game, **fields):
    vars(game).update(fields)
    score_deal(game)
    return game.scores


@pytest.mark.parametrize(
    ("trick", "goose"), [("JS 9S QS", "JS"), ("QH AD 7H", "AD"), ("JC 9S KH", "KH"), ("7C 8D 9D", "7C")]
)
def test_goose_examples(trick, goose):
    assert take(new("gooseberry"), trick.split()) == goose


@pytest.mark.slow
def test_every_gooseberry_trick():
    game = new("gooseberry")
    for trick in permutations(reference.pack("gooseberry", 3, {}), 3):
        game.clear()
        taker = take(game, trick)
        assert (taker, game.decision) == (("X1", "give") if "X1" in trick else (trick[reference.goose(trick)], "play"))


def test_gooseberry_score_example():
    assert scores(new("gooseberry"), tricks=[5, 4, 2]) == [9, 14, 20]


@pytest.mark.parametrize(
    ("winner", "totals", "seats"),
    [
        ("odd-out", [100, 90, 80], 0b001),
        ("odd-out", [100, 110, 80], 0b100),
        ("odd-out", [101, 110, 105], 0b100),
        ("middle", [100, 90, 80], 0b010),
        ("middle", [100, 90, 90], 0b001),
        ("middle", [100, 100, 100], 0b111),
    ],
)
def test_gooseberry_winners(winner, totals, seats):
    assert new("gooseberry", "match", winner=winner).winners_with(totals) == seats


def bugami(bids, tricks, taken=("", "", "", ""), **rules):
    game = new("bugami", **rules)
    game.start()
    for seat in (1, 2, 3, 0):
        game.play(1 << ["C", "D", "H", "S", "misere"].index(bids[seat]))
    return scores(game, tricks=tricks, taken=[packs.cards(held) for held in taken])


@pytest.mark.parametrize(("bugs", "score"), [("", 80), ("2C", 40), ("2C 3C", 20), ("2C 3C X1", 13)])
def test_bugami_four_tricks(bugs, score):
    assert bugami("CDHS", [4, 3, 3, 3], (bugs, "", "", ""), jokers=1)[0] == score


def test_bugami_special_scores():
    assert bugami(["misere", "misere", "H", "S"], [0, 1, 0, 12]) == [100, 0, 30, 240]
    assert bugami(["misere", "misere", "H", "S"], [13, 0, 0, 0]) == [0, 100, 0, 0]
    assert bugami("CCHS", [6, 7, 0, 0], shotgun=True) == [100, 100, 0, 0]
    assert bugami("CCCC", [6, 7, 0, 0], shotgun=True) == [100] * 4
    assert bugami("CCHS", [0, 4, 9, 0], ("", "2C 3C", "", ""), shotgun=True) == [20, 20, 180, 30]


@pytest.mark.parametrize(
    ("tricks", "expected"),
    [([4, 4, 3, 2], [14, 14, 3, 2]), ([6, 4, 2, 1], [6, 4, 2, 21]), ([3, 3, 4, 3], [3, 3, 34, 3])],
)
def test_collusion_bonuses(tricks, expected):
    assert scores(new("collusion"), tricks=tricks) == expected


@pytest.mark.parametrize(
    ("before", "tricks", "rules", "after", "winners"),
    [
        ([95, 0, 0, 0], [6, 4, 2, 1], {}, [89, 4, 2, 21], 0),
        ([90, 50, 0, 0], [4, 4, 3, 2], {}, [104, 100, 3, 2], 0b01),
        ([86, 50, 0, 0], [4, 4, 3, 2], {}, [100, 100, 3, 2], 0b01),
        ([90, 92, 0, 0], [4, 4, 3, 2], {}, [104, 106, 3, 2], 0b10),
        ([97, 10, 0, 0], [4, 4, 3, 2], {"pair_bonus": 0}, [101, 100, 3, 2], 0b01),
    ],
)
def test_collusion_match_end(before, tricks, rules, after, winners):
    game = new("collusion", "match", **rules)
    scores(game, tricks=tricks, totals=before)
    assert (settle_deal(game), game.totals) == (winners, after)


@pytest.mark.parametrize(
    ("trick", "taker", "penalty", "doubled"),
    [
        ("AS KH JD TC", "AS", 10, 10),
        ("KS AH 2D 7C", "AH", 2, 2),
        ("5S 9S KH 2D", "9S", 10, 10),
        ("5S 7H 6D KC", "6D", 30, 30),
        ("5S 7H 6D 8C", "8C", 40, 40),
        ("5S 6H 7D 7C", "7C", 40, 70),
        ("QS KH AD 2C", "AD", 30, 30),
        ("3H AH 2H 4H", "4H", 80, 80),
    ],
)
def test_mismatch_examples(trick, taker, penalty, doubled):
    for game, expected in ((new("mismatch"), penalty), (new("mismatch", double_runs=True), doubled)):
        assert (take(game, trick.split()), sum(game.penalties)) == (taker, expected)


def one_trick(game, first, second, third, fourth):
    game.turn = game.trick = game.laid = game.led = game.top = 0
    before = sum(game.penalties)
    for card in (first, second, third, fourth):
        game.play(card)
    return 4 * (sum(game.penalties) - before) + game.turn


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "ranks_tried"),
    sweep(
        [
            ({"rank_pair": 10, "double_runs": False}, (0, 1, 2, 3, 9, 10, 11, 12)),
            ({"rank_pair": 21, "double_runs": True}, range(6, 13)),
        ],
        [({"rank_pair": 10, "double_runs": False}, range(13))],
    ),
)
def test_every_mismatch_trick(rules, ranks_tried):
    """Suits matter only in which are equal, so each four ranks are tried with all 15 such patterns, in any suits."""
    pack, shuffler = reference.pack("mismatch", 4, {}), random.Random(0)
    patterns = {tuple(list(dict.fromkeys(four)).index(suit) for suit in four) for four in product(range(4), repeat=4)}
    tricks, orders = [], list(permutations(range(4)))
    for pattern, ranks in product(sorted(patterns), product(ranks_tried, repeat=4)):
        suits = shuffler.choice(orders)
        trick = [pack[13 * suits[suit] + rank] for suit, rank in zip(pattern, ranks, strict=True)]
        tricks += [trick] * (len(set(trick)) == 4)
    expected = [4 * penalty + taker for taker, penalty in (reference.mismatch_trick(trick, rules) for trick in tricks)]
    variant = type("Variant", (Mismatch,), rules | {"cards_each": 13})
    bits = {name: packs.card(name) for name in pack}
    found = compiled(one_trick, lanes=True, kind=variant)([[bits[name] for name in trick] for trick in tricks])
    assert found == expected
    assert 13 * (max(found) // 4) == new("mismatch", **rules).score_range()[1]


def test_hearts_moon():
    assert scores(new("hearts"), points=[0, 26, 0, 0]) == [26, 0, 26, 26]


SETUPS = [
    ("gooseberry", 3, {}),
    ("gooseberry", 3, {"bonus": 3, "winner": "middle", "target": 40}),
    ("gooseberry", 3, {"bonus": 0, "target": 7}),
    *(
        ("bugami", players, {"jokers": (players + shotgun * 2) % 5, "shotgun": shotgun, "target": 120})
        for players in range(3, 8)
        for shotgun in (False, True)
    ),
    ("bugami", 4, {}),
    ("collusion", 4, {}),
    ("collusion", 4, {"pair_bonus": 0, "fewest_bonus": 7, "odd_bonus": 1000, "target": 20}),
    ("collusion", 4, {"target": 3}),
    ("mismatch", 4, {}),
    ("mismatch", 4, {"rank_pair": 20, "double_runs": True, "match_deals": 5}),
    ("mismatch", 4, {"rank_pair": 0, "target": 1}),
    ("hearts", 4, {}),
    ("hearts", 4, {"target": 30}),
    *(("nogas", players, {"ace": ace}) for players in (3, 4) for ace in ("chain", "once", "forced", "off")),
    ("nogas", 3, {"king": 1, "queen": 20, "heart": 300, "trick": 7, "first": 0, "second": 9}),
]
FUN = [
    ("nogas", players, {"contract": "fun", "ace": ace})
    for players in (3, 4)
    for ace in ("chain", "once", "forced", "off")
]


def deals_of(record):
    return record.get("deals", [record])


def agree(game, players, rules, unit, count, bots):
    asked = {"players": players, "rules": rules, "seed": 2**62 + 5, "start": 2**40, "bots": bots, unit: count}
    rows = simcards.simulate(game, **asked).rows
    for number, (record, row) in enumerate(
        zip(simcards.replay(game, **asked).records, rows.iter_rows(named=True), strict=True), 2**40
    ):
        script = None if bots == "random" else [deal["moves"] for deal in deals_of(record)]
        expected = reference.play(game, players, rules, 2**62 + 5, number, unit == "matches", script)
        tricks = expected.pop("tricks", None)
        assert {key: record[key] for key in expected} == expected
        assert [row[f"score_{seat}"] for seat in range(players)] == expected.get("totals", expected.get("scores"))
        if tricks is None:
            assert [seat for seat in range(players) if row[f"win_{seat}"]] == expected["winners"]
            assert row["deals"] == len(expected["deals"])
        else:
            assert [row[f"tricks_{seat}"] for seat in range(players)] == tricks
        assert row["moves"] == sum(len(deal["moves"]) for deal in deals_of(expected))


@pytest.mark.slow
@pytest.mark.parametrize(("game", "players", "rules"), SETUPS + FUN)
def test_deals_agree_with_the_reference(game, players, rules):
    agree(game, players, rules, "deals", 100, "random")
    agree(game, players, rules, "deals", 25, "heuristic")


@pytest.mark.slow
@pytest.mark.parametrize(("game", "players", "rules"), [*SETUPS, ("nogas", 4, {"order": "fixed"})])
def test_matches_agree_with_the_reference(game, players, rules):
    agree(game, players, rules, "matches", 12 if game != "nogas" else 3, "random")
    agree(game, players, rules, "matches", 2, "heuristic")


def test_fixed_hands_agree_with_the_reference():
    fixed = {0: ["AS", "KS", "TH"], 4: ["X2"]}
    rules = {"jokers": 2}
    for number, record in enumerate(simcards.replay("bugami", players=5, rules=rules, hands=fixed, deals=40).records):
        expected = reference.play("bugami", 5, rules, 0, number, False, fixed=fixed)
        assert (record["hands"], record["undealt"], record["moves"]) == (
            expected["hands"],
            expected["undealt"],
            expected["moves"],
        )
