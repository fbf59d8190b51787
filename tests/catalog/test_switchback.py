"""examples/switchback.py, against its rules on lists of names."""

from collections import Counter

import pytest
from conftest import SWITCHBACK

import simcards

WILDS, PENALTIES = ("Wild", "Four"), {"Two": 2, "Four": 4}
FACES = ["0", *[*"123456789", "Skip", "Back", "Two"] * 2]
PACK = Counter([face + colour for face in FACES for colour in "RGBY"] + [*WILDS] * 4)


def face_of(card):
    return card if card in WILDS else card[:-1]


def cost(card):
    return 50 if card in WILDS else int(face_of(card)) if face_of(card).isdigit() else 20


class Table:
    """Follows a record, and asserts that each of its moves is one that the rules call for."""

    def __init__(self, record):
        self.hands, self.moves = [list(hand) for hand in record["hands"]], list(record["moves"])
        self.stock, self.pile, self.restocks = list(record["undealt"]), [], 0
        self.seat, self.step = record["dealer"], 1
        assert Counter(self.stock + [card for hand in self.hands for card in hand]) == PACK
        assert {len(hand) for hand in self.hands} == {7}

    def take(self, kind=""):
        seat, move = self.moves.pop(0)
        assert (seat, move.rpartition(":")[0]) == (self.seat, kind)
        return move.rpartition(":")[2]

    def pass_turn(self):
        self.seat = (self.seat + self.step) % len(self.hands)

    def draw(self):
        if not self.stock:
            self.stock, self.pile, self.restocks = self.pile[:-1], self.pile[-1:], self.restocks + 1
        card = self.take("draw")
        self.stock.remove(card)
        self.hands[self.seat].append(card)
        return card

    def matches(self, card):
        return card in WILDS or card[-1] == self.colour or face_of(card) == face_of(self.pile[-1])

    def play_turn(self):
        hand = self.hands[self.seat]
        choices = list(filter(self.matches, hand)) or [*filter(self.matches, [self.draw()]), "stop"]
        card = self.take()
        assert card in choices
        if card == "stop":
            return self.pass_turn()
        hand.remove(card)
        self.pile.append(card)
        if not hand:
            return None
        self.colour = self.take("colour") if card in WILDS else card[-1]
        self.step *= -1 if face_of(card) == "Back" else 1
        self.pass_turn()
        for _ in range(PENALTIES.get(face_of(card), 0)):
            self.draw()
        return self.pass_turn() if face_of(card) in ("Skip", *PENALTIES) else None

    def play(self):
        self.pile.append(self.take("turn"))
        self.stock.remove(self.pile[0])
        assert face_of(self.pile[0]).isdigit()
        self.colour = self.pile[0][-1]
        self.pass_turn()
        while all(self.hands):
            self.play_turn()
        assert not self.moves
        return [sum(map(cost, hand)) for hand in self.hands]


@pytest.mark.slow
@pytest.mark.parametrize(("players", "bots"), [(2, "random"), (5, "heuristic"), (10, "random")])
def test_switchback_plays_as_its_rules_say(players, bots):
    asked = {"plugins": SWITCHBACK, "players": players, "bots": bots, "deals": 40}
    records, rows = simcards.replay("switchback", **asked).records, simcards.simulate("switchback", **asked).rows
    tables = list(map(Table, records))
    assert [table.play() for table in tables] == [record["scores"] for record in records]
    assert rows.select(r"^score_\d$").to_numpy().tolist() == [record["scores"] for record in records]
    assert rows["restocks"].to_list() == [table.restocks for table in tables]
    assert players < 10 or rows["restocks"].sum()


@pytest.mark.slow
def test_a_search_finds_worlds_at_a_full_table():
    """Too much is known of ten hands to count the worlds, and too few fit to find one by rejection."""
    assert simcards.simulate("switchback", plugins=SWITCHBACK, players=10, bots="mc:1", deals=5).count == 5
