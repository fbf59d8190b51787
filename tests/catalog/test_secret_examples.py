"""The examples with a secret partner and with picks that are made at once, against their rules in plain Python."""

from collections import Counter

import pytest
from conftest import ROOT

import simcards

pytestmark = pytest.mark.slow

SHEEPSHEAD, MARKET = (str(ROOT / "examples" / name) for name in ("sheepshead.py", "market.py"))
TRUMPS = ["QC", "QS", "QH", "QD", "JC", "JS", "JH", "JD", "AD", "TD", "KD", "9D", "8D", "7D"]
POINTS = {"A": 11, "T": 10, "K": 4, "Q": 3, "J": 2}


def suit(card):
    return "trumps" if card in TRUMPS else card[1]


def strength(card, led):
    if card in TRUMPS:
        return 100 - TRUMPS.index(card)
    return "789KTA".index(card[0]) if card[1] == led else -1


def sheepshead_result(record):
    """The scores, and the picker's side."""
    hands, moves = [set(hand) for hand in record["hands"]], record["moves"]
    passes = next(number for number, (_, move) in enumerate(moves) if move == "call:pick")
    picker = (1 + passes) % 5
    assert passes < 5 and moves[: passes + 1] == [
        *([seat + 1, "call:pass"] for seat in range(passes)),
        [picker, "call:pick"],
    ]
    hands[picker] |= set(record["undealt"])
    won, tricks = [[] for _ in hands], [0] * 5
    for seat, move in moves[passes + 1 : passes + 3]:
        assert seat == picker
        won[picker].append(move.removeprefix("bury:"))
        hands[picker].remove(won[picker][-1])
    team, leader = {picker} | {seat for seat in range(5) if "JD" in hands[seat]}, 1
    for first in range(passes + 3, len(moves), 5):
        trick = moves[first : first + 5]
        led = suit(trick[0][1])
        assert [seat for seat, _ in trick] == [(leader + step) % 5 for step in range(5)]
        for seat, card in trick:
            assert suit(card) == led or led not in map(suit, hands[seat])
            hands[seat].remove(card)
        leader = max(trick, key=lambda move: strength(move[1], led))[0]
        won[leader] += [card for _, card in trick]
        tricks[leader] += 1
    assert not any(hands)
    points = sum(POINTS.get(card[0], 0) for seat in team for card in won[seat])
    by_points = 2 if points >= 90 else 1 if points >= 61 else -1 if points >= 31 else -2
    stake = {6: 3, 0: -3}.get(sum(tricks[seat] for seat in team), by_points)
    scores = [stake if seat in team else -stake for seat in range(5)]
    scores[picker] -= sum(scores)
    return scores, team


def test_sheepshead_and_its_wins_follow_the_secret_sides():
    records = simcards.replay("sheepshead", plugins=SHEEPSHEAD, deals=300).records
    rows = simcards.simulate("sheepshead", plugins=SHEEPSHEAD, deals=300).rows
    for record, row in zip(records, rows.iter_rows(named=True), strict=True):
        scores, team = sheepshead_result(record)
        assert record["scores"] == scores and row["alone"] == (len(team) == 1)
        assert [row[f"win_{seat}"] for seat in range(5)] == [score > 0 for score in scores]
    assert {abs(min(record["scores"], key=abs)) for record in records} == {1, 2, 3}


def test_advice_in_sheepshead_knows_the_partner_only_from_what_was_seen():
    """Seat 4 picked, and seat 0 must play to a trick that seat 4 is winning. The two hands differ only in a jack."""

    def best(jack):
        moves = "pass pass pass pick ? ? 7C 8C 9C QC"
        hand = f"0=AH 7H 7S 8S 8H {jack}"
        return simcards.advise("sheepshead", plugin=SHEEPSHEAD, hand=hand, moves=moves, bot="mc:3000").move

    assert best("JD") == "AH" != best("JH")


def market_scores(record, passes_left):
    hands, moves = [list(hand) for hand in record["hands"]], record["moves"]
    players, baskets = len(hands), [[] for _ in hands]
    for first in range(0, 7 * players, players):
        assert sorted(seat for seat, _ in moves[first : first + players]) == list(range(players))
        for seat, move in moves[first : first + players]:
            baskets[seat].append(move.removeprefix("pick:"))
            hands[seat].remove(baskets[seat][-1])
        hands = hands[-1:] + hands[:-1] if passes_left else hands[1:] + hands[:1]
    scores = [sum(alike * (alike - 1) for alike in Counter(card[0] for card in basket).values()) for basket in baskets]
    for good in "BCFHW":
        sums = [sum(int(card[0]) for card in basket if card[1] == good) for basket in baskets]
        for seat in range(players):
            scores[seat] += 6 // sums.count(max(sums)) if sums[seat] == max(sums) > 0 else 0
    return scores


@pytest.mark.parametrize("players", [3, 5])
def test_market(players):
    for match in simcards.replay("market", plugins=MARKET, players=players, matches=10).records:
        for number, deal in enumerate(match["deals"]):
            assert deal["scores"] == market_scores(deal, passes_left=number % 2 == 0)


def test_nobody_sees_a_pick_until_all_are_made():
    deal, picks = simcards.deal("market", plugins=MARKET, players=3), []
    for _ in range(3):
        for waiting in range(3):
            other = deal.copy()
            other.push(other.legal_moves[-1])
            picks.append([deal.turn, deal.legal_moves[0]])
            deal.push(deal.legal_moves[0])
            assert (deal.view(deal.turn) == other.view(deal.turn)) == (waiting < 2)
        assert deal.view(1).moves == picks
    assert "round 2   1:pick:" in str(simcards.replay("market", plugins=MARKET, players=3))


def test_any_seat_may_ask_for_advice_on_a_later_pick():
    """Seat 0 picks last, and in the second round it holds what seat 2 has left."""
    position = {"hand": "0=1B 2B 3B 4B 5B 6B 7B", "seen": "1C 2C 3C 4C 5C 8W", "moves": "1F 2F 7B", "players": 3}
    advice = simcards.advise("market", plugin=MARKET, bot="mc:50", **position)
    assert set(advice.values["move"]) == {f"pick:{card}" for card in position["seen"].split()}


@pytest.mark.parametrize(("game", "plugin"), [("sheepshead", SHEEPSHEAD), ("market", MARKET)])
def test_a_search_beats_random_play(game, plugin):
    assert simcards.duel(game, plugins=plugin, hero="mc:10", deals=250).gain.low > 0
