"""The games in examples/, against their rules in plain Python."""

from collections import Counter

import pytest
from conftest import OH_HELL, ROOT

import simcards

PRESIDENT, ELEMENTS = (str(ROOT / "examples" / name) for name in ("president.py", "elements.py"))
FIRST_OH_HELL = str(ROOT / "tests" / "plugins" / "first_oh_hell.py")


@pytest.mark.parametrize(("game", "plugin", "players"), [("president", PRESIDENT, 5), ("elements", ELEMENTS, 4)])
def test_an_example_keeps_the_contract(game, plugin, players):
    verified = simcards.verify(game, plugins=plugin, players=players, deals=32)
    assert verified.passed, verified
    assert simcards.check(simcards.replay(game, plugins=plugin, matches=2).records, plugins=plugin).legal


def president_scores(record):
    hands, moves, order = [set(hand) for hand in record["hands"]], list(record["moves"]), "3456789TJQKA2"
    players = len(hands)
    scores, seat, last, table = [0] * players, 1, None, []
    while sum(map(bool, hands)) > 1:
        if seat == last:
            table = []
        if hands[seat]:
            cards = take_play(moves, seat, len(table))
            if cards:
                assert set(cards) <= hands[seat] and len({card[0] for card in cards}) == 1
                assert not table or (len(cards) == len(table) and order.find(cards[0][0]) > order.find(table[0][0]))
                hands[seat] -= set(cards)
                table, last = cards, seat
                scores[seat] = 0 if hands[seat] else sum(map(bool, hands))
            assert table
        seat = (seat + 1) % players
    assert not moves
    return scores


def take_play(moves, seat, size):
    """The cards of one series. A lead, which has no `size`, runs up to `stop`."""
    cards = []
    while not size or len(cards) < size:
        mover, move = moves.pop(0)
        assert mover == seat
        if move == "stop":
            break
        cards.append(move)
    return cards


@pytest.mark.parametrize(("players", "sizes"), [(4, [13] * 4), (5, [10, 11, 11, 10, 10]), (6, [8, 9, 9, 9, 9, 8])])
def test_president(players, sizes):
    for record in simcards.replay("president", plugins=PRESIDENT, players=players, deals=60).records:
        assert [len(hand) for hand in record["hands"]] == sizes
        assert record["scores"] == president_scores(record)
        assert sorted(record["scores"]) == list(range(players))


def test_president_offers_every_play_that_can_be_finished():
    hands = [[], ["5C", "5D"], ["4C", "4D", "2C", "2H", *(rank + "C" for rank in "6789TJQKA")], []]
    rest = [rank + suit for rank in "3456789TJQKA2" for suit in "CDHS" if rank + suit not in hands[1] + hands[2]]
    for hand in hands:
        hand += [rest.pop() for _ in range(13 - len(hand))]
    position = {"game": "president", "hands": hands, "moves": [[1, "5C"], [1, "5D"], [1, "stop"]]}
    advice = simcards.advise(position, plugins=PRESIDENT, bot="mc:8").to_dict()
    assert {move["move"] for move in advice["values"]} == {"2C", "2H", "stop"}


@pytest.mark.parametrize("players", [3, 5])
def test_elements(players):
    ring = "TFEMWT"
    for record in simcards.replay("elements", plugins=ELEMENTS, players=players, deals=60).records:
        hands, won, leader = [set(hand) for hand in record["hands"]], [[] for _ in range(players)], 1
        for first in range(0, 9 * players, players):
            trick = record["moves"][first : first + players]
            led = trick[0][1][1]
            assert [seat for seat, _ in trick] == [(leader + step) % players for step in range(players)]
            for seat, card in trick:
                assert card[1] == led or all(other[1] != led for other in hands[seat])
                hands[seat].remove(card)
            trumps = ring[ring.index(led) + 1]
            leader = max((card[1] == trumps, card[1] == led, card[0], seat) for seat, card in trick)[-1]
            won[leader] += [card[1] for _, card in trick]
        sets = [min(Counter(suits)[suit] for suit in ring) for suits in won]
        assert record["scores"] == [len(won[seat]) // players + 3 * sets[seat] for seat in range(players)]


def test_oh_hell_counts_down_from_ten():
    matches = simcards.replay("oh-hell", plugins=OH_HELL, matches=5, rules={"countdown": True}, bots="heuristic")
    assert simcards.check(matches.records, plugins=OH_HELL).legal
    for match in matches.records:
        for deal, size in zip(match["deals"], range(10, 0, -1), strict=True):
            bids = [int(move[4:]) for _, move in deal["moves"][1:5]]
            assert [len(hand) for hand in deal["hands"]] == [size] * 4
            assert max(bids) <= size != sum(bids)


def test_oh_hell_plays_as_the_tutorial_of_the_first_release_did():
    for flags in ({"deals": 300}, {"matches": 20}):
        now, then = (
            simcards.simulate("oh-hell", plugins=plugin, bots="heuristic,random,random,heuristic", **flags).rows
            for plugin in (OH_HELL, FIRST_OH_HELL)
        )
        assert now.equals(then)
    assert then["score_0"].sum() == 1857
