"""examples/gin_rummy.py. `benchmarks/referee.py` also checks it against OpenSpiel."""

import pytest
from conftest import ROOT

import simcards

GIN = ROOT / "examples" / "gin_rummy.py"
MELDED = "AH 2H 3H 7C 7D 7S JC QC KC"


def knock(upcard, other):
    """Seat 1 takes the upcard, and knocks with that and nine melded cards."""
    moves = [[1, move] for move in (f"stock:{upcard}", "draw:upcard", "KD", "end:knock")]
    record = {"game": "gin-rummy", "hands": [other.split(), [*MELDED.split(), "KD"]], "moves": moves}
    return simcards.check(record, plugins=GIN).to_dict()[0]


@pytest.mark.parametrize(
    ("upcard", "other", "scores"),
    [
        ("5S", "9C 9D 9H 9S TD TH TS QD QH 2S", [0, 17]),
        ("5S", "9C 9D 9H 9S 4H 5H 7H TC QD 2S", [0, 7]),  # four cards are laid off
        ("5S", "9C 9D 9H 9S 4H 5H 7H TC AD 2S", [27, 0]),  # an undercut
        ("5S", "9C 9D 9H 9S 4H 5H 7H TC 3D 2S", [0, 0]),
        ("4H", "9C 9D 9H 9S 5H 6H 8D TC 3D 2S", [0, 59]),  # nothing is laid off on gin
    ],
)
def test_a_knock(upcard, other, scores):
    assert knock(upcard, other)["scores"] == scores


def test_a_knock_needs_little_deadwood():
    record = simcards.replay("gin-rummy", plugins=GIN, bots="heuristic").records[0]
    first_end = next(made for made, (_, move) in enumerate(record["moves"]) if move == "end:turn")
    early = [*record["moves"][:first_end], [record["moves"][first_end][0], "end:knock"]]
    assert simcards.check(record, plugins=GIN).legal
    assert "end:knock by seat" in str(simcards.check(record | {"moves": early}, plugins=GIN))


def test_the_last_two_cards_stay_in_the_stock():
    records = simcards.replay("gin-rummy", plugins=GIN, deals=30).records
    assert max(sum(move.startswith("stock:") for _, move in record["moves"]) for record in records) == 30


@pytest.mark.slow
def test_a_policy_can_read_a_long_history_of_words():
    assert simcards.duel("gin-rummy", plugins=GIN, hero="learned", deals=200).gain.low > 0
