"""The five classics against their plain reference, move for move."""

import hashlib
import json

import classics
import pytest
from conftest import ROOT, sweep

import simcards

SEED, START = 2**62 + 5, 2**40
ONE_OF_EACH = [
    ("hearts", 4, {"passing": "rotate"}),
    ("spades", 4, {}),
    ("euchre", 4, {}),
    ("briscola", 2, {}),
    ("briscola", 4, {}),
    ("crazy-eights", 2, {}),
    ("crazy-eights", 4, {}),
]


def deals_of(record):
    return record.get("deals", [record])


def win_shares(game, players, winners):
    """Partners win together, so only sides share a win."""
    sides = {seat % 2 if game in ("spades", "euchre", "briscola") else seat for seat in winners}
    return [(seat in winners) / len(sides) for seat in range(players)]


def agree(game, players, rules, unit, count, bots="random"):
    """Gives the reference's records."""
    asked = {"players": players, "rules": rules, "seed": SEED, "start": START, "bots": bots, unit: count}
    rows, records = simcards.simulate(game, **asked).rows.rows(named=True), simcards.replay(game, **asked).records
    found = []
    for number, (record, row) in enumerate(zip(records, rows, strict=True), START):
        script = None if bots == "random" else [deal["moves"] for deal in deals_of(record)]
        expected = classics.play(game, players, rules, SEED, number, unit == "matches", script)
        found.append(dict(expected))
        facts, points = expected.pop("facts", {}), expected.get("totals") or expected["scores"]
        assert {key: record[key] for key in expected} == expected
        facts |= {"score": points, "moves": sum(len(deal["moves"]) for deal in deals_of(expected))}
        facts["win"] = pytest.approx(win_shares(game, players, classics.best_seats(game, points)))
        for name, value in facts.items():
            assert (row[name] if name in row else [row[f"{name}_{seat}"] for seat in range(players)]) == value, name
    return found


@pytest.mark.slow
@pytest.mark.parametrize(("game", "players", "rules"), classics.SETUPS)
def test_deals_and_matches_agree_with_the_reference(game, players, rules):
    agree(game, players, rules, "deals", 100)
    agree(game, players, rules, "matches", 8)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "players", "rules"), classics.SETUPS)
def test_every_build_gives_the_same_rows(game, players, rules, monkeypatch):
    def rows(path):
        monkeypatch.setenv("SIMCARDS_BUILD", path)
        sizes = ({"deals": 3000}, {"matches": 300})
        return [simcards.simulate(game, players=players, rules=rules, **size).rows.rows() for size in sizes]

    expected = rows("unoptimised")
    assert rows("lanes") == expected
    assert game not in sweep(["euchre"], ["hearts", "spades", "briscola", "crazy-eights"]) or rows("scalar") == expected


@pytest.mark.slow
def test_spades_that_is_played_well_collects_bags_and_reaches_its_target():
    """Random bids lose, so such matches end only at the floor."""
    matches = agree("spades", 4, {"target": 300}, "matches", 6, bots="mc:8")
    assert any(max(match["totals"]) >= 300 for match in matches)
    assert any(match["totals"][0] != sum(deal["scores"][0] for deal in match["deals"]) for match in matches)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "players", "rules", "rare"),
    [
        ("hearts", 4, {"passing": "left"}, {"moon": 1}),
        ("spades", 4, {}, {"bid_0": 0, "bid_2": 0}),
        ("spades", 4, {}, {"bid_1": 0, "no_trick_1": 1}),
        ("euchre", 4, {}, {"alone": 1, "result": "march"}),
        ("euchre", 4, {}, {"passes": 7}),
        ("euchre", 4, {"stick": False}, {"result": "no call"}),
        ("briscola", 4, {}, {"level": 1}),
        ("crazy-eights", 2, {}, {"blocked": 1}),
        ("crazy-eights", 5, {}, {"blocked": 1}),
    ],
)
def test_rare_endings_agree_with_the_reference(game, players, rules, rare):
    rows = simcards.simulate(game, players=players, rules=rules, deals=100_000).rows.filter(**rare).head(5)
    assert len(rows) == 5
    for row in rows.rows(named=True):
        expected = classics.play(game, players, rules, 0, row["deal"], match=False)
        assert [row[f"score_{seat}"] for seat in range(players)] == expected["scores"]
        assert row["moves"] == len(expected["moves"])
        shares = win_shares(game, players, classics.best_seats(game, expected["scores"]))
        assert [row[f"win_{seat}"] for seat in range(players)] == pytest.approx(shares)


def golden_digest(game, players, rules, unit):
    kept = ("dealer", "hands", "undealt", "moves", "scores")
    records = simcards.replay(game, players=players, rules=rules, seed=7, **{unit: 5}).records
    deals = [{key: deal[key] for key in kept} for record in records for deal in deals_of(record)]
    return hashlib.sha256(json.dumps(deals).encode()).hexdigest()[:16]


@pytest.mark.parametrize("unit", ["deals", "matches"])
@pytest.mark.parametrize(("game", "players", "rules"), ONE_OF_EACH)
def test_golden_seeds_of_the_classics(game, players, rules, unit):
    """A released seed keeps its cards and its random play. Never update these."""
    golden = json.loads((ROOT / "tests/data/golden-classics.json").read_text())
    assert golden_digest(game, players, rules, unit) == golden[f"{game} {players} {unit}"]


RULES_NAMED = {
    "hearts": [
        "pass only cards that were dealt",
        "follow suit",
        "led with 2C",
        "heart may not be led",
        "first trick a",
    ],
    "spades": ["total at most 13", "follow suit", "spade may not be led"],
    "euchre": [
        *("one of the four", "only the suit of the turned card", "may not be called", "may not pass twice"),
        *("one of their dealt cards", "follow suit"),
    ],
    "briscola": ["not in the stock"],
    "crazy-eights": ["must be an eight, or", "no eight", "not in the stock"],
}
WORDS = {"bid": range(14), "call": [*"CDHS", "pass"], "go": [], "suit": []}


def illegal_moves(game, deal, seat, legal):
    """Every wrong word, and a wrong card from each suit of the seat's dealt hand, a neighbour's and the rest."""
    kind, colon, _ = legal[0].rpartition(":")
    if kind in WORDS:
        return {f"{kind}:{word}" for word in WORDS[kind]} - set(legal)
    held = (deal["hands"][seat], deal["hands"][seat - 1][:1], [card for card in deal["undealt"] if card[0] == "8"][:1])
    wrong = [[kind + colon + card for card in cards if kind + colon + card not in legal] for cards in held]
    return {move for moves in wrong for move in {move[-1]: move for move in moves}.values()}


@pytest.mark.slow
@pytest.mark.parametrize("game", RULES_NAMED)
def test_an_illegal_move_is_caught_with_the_rule_that_it_breaks(game):
    rules, causes = {"passing": "left"} if game == "hearts" else {}, set()
    deals = simcards.replay(game, rules=rules, deals=3).records
    if game == "euchre":
        stuck = simcards.simulate(game, deals=5000).rows.filter(passes=7)["deal"][0]
        deals += simcards.replay(game, start=stuck).records
    if game == "hearts":
        unsuited = (deal for deal in simcards.replay(game, rules=rules, deals=60).records)
        deals += [deal for deal in unsuited if any(move[1] != "C" for _, move in deal["moves"][12:16])][:1]
    for deal in deals:
        for made, legal in enumerate(classics.legal_moves(game, rules, deal)[:30]):
            seat = deal["moves"][made][0]
            for move in illegal_moves(game, deal, seat, legal):
                (verdict,) = simcards.check(deal | {"moves": [*deal["moves"][:made], [seat, move]]}).to_dict()
                assert verdict["error"].startswith(f"move {made + 1}, {move} by seat {seat}: ")
                causes.add(verdict["error"].partition(": ")[2])
    for rule in [*RULES_NAMED[game], "does not hold", "has been played"]:
        assert any(rule in cause for cause in causes), rule
    assert not any("do not allow" in cause for cause in causes)
