"""`advise` where cards move out of sight, from positions that hold only what the asker saw."""

import classics
import juggling
import pytest
from conftest import ROOT

import simcards
from simcards import InputError
from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import make_setup
from simcards.records.positions import read_position
from simcards.stepping.bot_query import BotQuery

SETUPS = [
    ("hearts", 4, {"passing": "right"}),
    ("spades", 4, {}),
    ("euchre", 4, {}),
    ("briscola", 2, {}),
    ("briscola", 4, {}),
    ("crazy-eights", 2, {}),
    ("crazy-eights", 5, {}),
]
ONE_FOR_EACH_GAME = [*SETUPS[:4], SETUPS[5]]
SECRET = ("pass", "draw", "discard")
GIVER = {"left": -1, "right": 1, "across": 2}


def advice(position, bot="mc:3", **more):
    return simcards.advise(position, bot=bot, **more).to_dict()


def whole(deal, made):
    return deal | {"moves": deal["moves"][:made], "scores": None}


def giver_to(deal, seat):
    return (seat + GIVER[deal["rules"]["passing"]]) % 4 if deal["game"] == "hearts" else None


def hand_now(deal, made, seat):
    hand, turned = list(deal["hands"][seat]), deal["moves"][0][1][5:]
    for mover, move in deal["moves"][:made]:
        kind, _, card = move.rpartition(":")
        if mover == seat and kind == "draw":
            hand.append(card)
        elif mover == seat and kind in ("", "pass", "discard"):
            hand.remove(card) if card in hand else None
            hand += [turned] if kind == "discard" else []
        elif kind == "pass" and mover == giver_to(deal, seat) and made >= 12:
            hand.append(card)
    return [card for card in hand if [seat, card] not in deal["moves"][:made]]


def as_seen(deal, made, now=False, forgetful=False):
    """A `forgetful` asker names no card that it drew or was passed, so its hand must be given as it is `now`."""
    seat, moves = deal["moves"][made][0], []
    for mover, move in deal["moves"][:made]:
        kind = move.partition(":")[0]
        gained = (kind == "draw" and mover == seat) or (kind == "pass" and mover == giver_to(deal, seat) and made >= 12)
        missed = forgetful if gained else kind in SECRET and mover != seat
        moves.append([mover, f"{kind}:?" if missed else move])
    hands = [None] * deal["players"]
    hands[seat] = hand_now(deal, made, seat) if now else deal["hands"][seat]
    return {"game": deal["game"], "rules": deal["rules"], "dealer": deal["dealer"], "hands": hands, "moves": moves}


def turns(deal):
    return [made for made, (_, move) in enumerate(deal["moves"]) if not move.startswith(classics.CHANCE)]


def assert_same_advice(deal, made, legal, styles=((False, False), (True, False), (True, True))):
    expected = advice(whole(deal, made))
    assert sorted(value["move"] for value in expected["values"]) == sorted(legal)
    for now, forgetful in styles:
        assert advice(as_seen(deal, made, now, forgetful)) == expected, (made, now, forgetful)


@pytest.mark.parametrize(("game", "players", "rules"), SETUPS)
@pytest.mark.slow
def test_what_the_asker_saw_gives_the_same_advice_as_the_whole_record(game, players, rules):
    for deal in simcards.replay(game, players=players, rules=rules, deals=3 if game == "euchre" else 1).records:
        legal = classics.legal_moves(game, rules, deal)
        for made in turns(deal)[:: 2 if game == "euchre" else 7]:
            assert_same_advice(deal, made, legal[made])


@pytest.mark.parametrize(
    ("game", "players", "rules", "bot"),
    [*((*setup, "ismcts:40") for setup in SETUPS), *((*setup, "expert:64") for setup in ONE_FOR_EACH_GAME)],
)
@pytest.mark.slow
def test_no_search_depends_on_unseen_cards(game, players, rules, bot):
    deal = simcards.replay(game, players=players, rules=rules, seed=1).records[0]
    made = turns(deal)[len(turns(deal)) // 2]
    assert advice(as_seen(deal, made), bot) == advice(whole(deal, made), bot)


@pytest.mark.parametrize(("game", "players", "rules"), [SETUPS[0], SETUPS[2], SETUPS[5], SETUPS[6]])
def test_sampled_hands_can_be_reached_by_legal_moves(game, players, rules):
    setup = make_setup(game, players=players, rules=rules)
    query, deal = BotQuery(setup), simcards.replay(game, players=players, rules=rules, seed=2).records[0]
    made = turns(deal)[2 * len(turns(deal)) // 3]
    position = as_seen(deal, made, now=True)
    referee = read_position(setup, position)
    for luck in range(3):
        hands = query.world(referee, luck).hands
        assert read_position(setup, position | {"hands": list(map(setup.pack.names, hands))}).game.hands == hands


def test_the_cards_passed_to_the_asker_may_be_listed_in_seen():
    deal = simcards.replay("hearts", rules={"passing": "left"}).records[0]
    seat = deal["moves"][20][0]
    got = [move[5:] for mover, move in deal["moves"][:12] if mover == giver_to(deal, seat)]
    position = as_seen(deal, 20, forgetful=True)
    assert advice(position | {"seen": " ".join(got)}) == advice(whole(deal, 20))
    with pytest.raises(InputError, match=r"saw the card of move \d+, so name it"):
        advice(position)


def juggled(story, luck, game="juggle"):
    """The position as seat 0 saw it, the whole one, and the cards that came to seat 0 in swaps."""
    if not (told := juggling.tell(story, luck, game)):
        return None
    steps = zip(juggling.steps_of(story), told[1], strict=True)
    swapped = [card for step, (_, _, world) in steps if step in ((0, "swap"), (2, "swap")) for card in world[0]]
    return juggling.record_of(story, *told, game, hide=True), juggling.record_of(story, *told, game), swapped


def test_swapped_hands_are_given_in_seen():
    position, full, swapped = juggled("1 draw, 0 swap, 1 play, 0 play, 2 swap", 0)
    assert advice(position | {"seen": swapped}, plugins=juggling.PLUGIN) == advice(full, plugins=juggling.PLUGIN)
    with pytest.raises(InputError, match="in `seen`"):
        advice(position, plugins=juggling.PLUGIN)
    spare = next(card for card in juggling.PACKS["juggle"] if card not in swapped + position["hands"][0])
    with pytest.raises(InputError, match=f"`seen` has {spare}, but no move lets seat 0 see it"):
        advice(position | {"seen": [*swapped, spare]}, plugins=juggling.PLUGIN)


@pytest.mark.parametrize("luck", [38, 41, *range(1, 9)])
def test_cards_that_move_in_any_way(luck):
    """In the first two stories, an unseen move takes a card that the asker knew."""
    position, full, swapped = juggled(juggling.random_story(luck, 8), luck)
    assert advice(position | {"seen": swapped}, plugins=juggling.PLUGIN) == advice(full, plugins=juggling.PLUGIN)


@pytest.mark.parametrize("luck", range(6))
def test_unseen_draws_from_a_reshuffled_stock(luck):
    emptied = "0 draw, 0 draw, 0 draw, 0 draw, 0 play, 0 play, 0 play, 0 play, 0 play, 0 reshuffle"
    position, full, _ = juggled(
        f"{emptied}, 1 draw, 1 lacks-C, 2 draw, 1 draw, 2 lacks-D, 2 play, 1 play, 0 draw", luck
    )
    assert advice(position, plugins=juggling.PLUGIN) == advice(full, plugins=juggling.PLUGIN)


def test_positions_in_a_match():
    match = simcards.replay("hearts", rules={"passing": "rotate"}, matches=1).records[0]
    totals = [0] * 4
    for played, way in enumerate(["left", "right", "across"]):
        deal = match["deals"][played] | {"game": "hearts", "players": 4, "rules": {"passing": way}}
        position = as_seen(deal, 14) | {"rules": {"passing": "rotate"}}
        expected = advice(whole(deal, 14))["values"]
        assert advice(position | {"totals": totals})["values"] == expected
        assert advice(position | {"deals_played": played + 4})["values"] == expected
        totals = [total + score for total, score in zip(totals, deal["scores"], strict=True)]


@pytest.mark.slow
def test_level_seats_have_about_even_chances_of_the_match():
    players = 5
    deal = simcards.replay("bugami", players=players).records[0]
    position = as_seen(deal, 0) | {"totals": [0] * players, "rules": {"target": 2000}}
    assert advice(position, "expert:200")["values"][0]["win_chance"] == pytest.approx(1 / players, rel=0.3)


@pytest.mark.slow
def test_bags_change_the_chance_of_winning_at_spades():
    deal = simcards.replay("spades").records[0]
    deal["moves"][:4] = [[seat, "bid:1"] for seat in (1, 2, 3, 0)]
    position, seat = as_seen(deal, 20) | {"totals": [0] * 4}, deal["moves"][20][0]

    def chance(ours, theirs):
        bags = [ours if other % 2 == seat % 2 else theirs for other in range(4)]
        return advice(position | {"fields": {"bags": bags}}, "expert:200")["values"][0]["win_chance"]

    assert chance(9, 0) + 0.1 < chance(0, 0) < chance(0, 9) - 0.1


EIGHTS = {"game": "crazy-eights", "hands": ["2C 3C 4C 5H 6H 7S 9S", None]}
EUCHRE = {"game": "euchre", "hands": [None, "9C TC JC QC KC", None, None]}
ORDERED_UP = [[0, "turn:9H"], [1, "call:H"], [0, "discard:?"], [1, "go:together"]]
BRISCOLA = {"game": "briscola", "hands": [None, "2C 4C 5C"]}
FIRST_TRICK = [[0, "turn:7H"], [1, "2C"], [0, "AC"], [0, "draw:?"]]


@pytest.mark.parametrize(
    ("position", "moves", "cause"),
    [
        (EIGHTS, [], "made by the shuffle"),
        (EIGHTS, [[0, "turn:2C"]], "must be one of the stock"),
        (EIGHTS, [[0, "turn:KH"], [1, "QD"]], "must be an eight, or have the suit"),
        (EIGHTS, [[0, "turn:KH"], [1, "5H"]], "seat 1 does not hold that card"),
        (
            EIGHTS,
            [[0, "turn:KH"], [1, "draw:?"], [1, "QH"], [0, "5H"], [1, "JH"]],
            "JH by seat 1, contradicts move 2: seat 1 had to `draw` there, so it held no such card",
        ),
        (EIGHTS, [[0, "turn:KH"], [1, "QH"], [0, "draw:KS"]], "seat 0 has a card to play"),
        (EIGHTS | {"hands": ["2C 3C", None]}, [[0, "turn:KH"], [1, "QH"]], "is dealt 7, and holds 7"),
        (EUCHRE, [*ORDERED_UP, [1, "9C"], [2, "9H"]], "seat 2 does not hold that card"),
        (
            EUCHRE,
            [*ORDERED_UP, [1, "9C"], [2, "9D"], [3, "TD"], [0, "QD"], [1, "TC"], [2, "AC"]],
            "contradicts move 6, 9D by seat 2: a player must follow suit",
        ),
        (BRISCOLA, [*FIRST_TRICK, [1, "draw:?"], [0, "3C"]], "saw the card of move 5"),
        (BRISCOLA, [*FIRST_TRICK, [1, "draw:7H"]], "not in the stock"),
        (BRISCOLA, [*FIRST_TRICK, [1, "draw:KS"]], "turn of seat 0, not of seat 1"),
        (BRISCOLA | {"seen": ["8C"]}, FIRST_TRICK, "'8C' is not a card"),
    ],
)
def test_an_impossible_position_is_refused_with_its_cause(position, moves, cause):
    with pytest.raises(InputError, match=cause):
        advice(position | {"moves": moves})


def hands_found(game, hands, moves, seen=None):
    """Each seat's cards now, in the deal that is found. This compiles nothing."""
    setup = make_setup(game, plugins=read_plugins([ROOT / "tests" / "plugins" / "angling.py"]))
    referee = read_position(setup, {"hands": hands, "moves": moves, "seen": seen, "seat": 0})
    return [set(setup.pack.names(held)) for held in referee.game.hands]


@pytest.mark.parametrize("seen", [None, "3H", "2H 3H"])
def test_a_move_that_needs_another_unseen_card(seen):
    assert "3H" in hands_found("couples", ["4C 5C 6C", None], [[1, "2H"]], seen)[1]
    with pytest.raises(InputError, match="move 1, 2H by seat 1"):
        hands_found("couples", ["3H 5C 6C", None], [[1, "2H"]], seen)


@pytest.mark.parametrize("game", ["careless", "angling"])
def test_cards_that_a_rule_picks_out_of_a_hand_need_that_hand(game):
    moves = [[1, "ask:4"], [1, "draw:?"], [0, "ask:6"]]
    mine, theirs = hands_found(game, ["2S 5D 6S", "6D 6H 4C"], moves)
    assert mine == {"2S", "5D", "6S", "6D", "6H"}
    assert len(theirs) == 2 and "6C" not in theirs and "4C" in theirs
    for hand, seen in [("2S 5D 6S", "6D 6H"), ("2S 5D 6S 6D 6H", None)]:
        with pytest.raises(InputError, match="give that hand too"):
            hands_found(game, [hand, None], moves, seen)
