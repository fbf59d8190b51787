"""The contract suite, the sampler, strength, habits and talk."""

from collections import Counter
from itertools import combinations

import pytest
import reference
from conftest import GAMES, OH_HELL, TOYS, sweep
from scipy.stats import chisquare

import simcards
from simcards.catalog.referee import Referee
from simcards.catalog.setup import make_setup
from simcards.model import cards, packs
from simcards.records.positions import read_position
from simcards.scheduler.logs import logged_games
from simcards.stepping.bot_query import BotQuery


@pytest.mark.parametrize(("game", "plugins"), [*((game, None) for game in GAMES), ("oh-hell", OH_HELL), ("idle", TOYS)])
@pytest.mark.slow
def test_the_contract(game, plugins):
    """Among much else, this swaps the hidden cards and requires the same move of every honest bot."""
    result = simcards.verify(game, plugins=plugins, deals=100)
    assert result.passed, str(result)


@pytest.mark.slow
def test_peek_does_depend_on_hidden_cards():
    position = simcards.replay("hearts").records[0] | {"scores": None}
    position["moves"] = position["moves"][:8]
    seat = simcards.replay("hearts").records[0]["moves"][8][0]
    one, other = [s for s in range(4) if s != seat][:2]
    played = {move for _, move in position["moves"]}
    hands = [list(hand) for hand in position["hands"]]
    for suit in "HS":
        a, b = (
            max((card for card in hands[s] if card[1] == suit and card not in played), key=reference.rank)
            for s in (one, other)
        )
        hands[one][hands[one].index(a)], hands[other][hands[other].index(b)] = b, a
    for bot, same in (("mc:50", True), ("expert:500", True), ("peek:50", False)):
        answers = [
            simcards.advise(position | {"hands": held}, bot=bot).to_dict() for held in (position["hands"], hands)
        ]
        assert (answers[0] == answers[1]) == same


def worlds_that_fit(game, rules, record, made, seat):
    moves = record["moves"][:made]
    played = [
        [move for mover, move in moves if mover == s and move in record["hands"][s]]
        for s in range(len(record["hands"]))
    ]
    left = [[card for card in hand if card not in gone] for hand, gone in zip(record["hands"], played, strict=True)]
    pool = [card for s, hand in enumerate(left) if s != seat for card in hand] + record["undealt"]

    def deal(holder, rest):
        if holder == len(left):
            yield (), rest
            return
        for hand in [left[seat]] if holder == seat else combinations(rest, len(left[holder])):
            for others, undealt in deal(holder + 1, [card for card in rest if card not in hand]):
                yield (hand, *others), undealt

    if len(pool) > 7:
        return None, None
    every = list(deal(0, pool))
    whole = lambda hands: [[*hand, *gone] for hand, gone in zip(hands, played, strict=True)]  # noqa: E731
    fitting = {
        tuple(map(packs.cards, hands))
        for hands, undealt in every
        if reference.fits(game, rules, whole(hands), undealt, moves, seat)
    }
    return fitting, len(every)


@pytest.mark.parametrize(
    ("game", "players", "rules"),
    [
        ("collusion", 4, {}),
        ("hearts", 4, {}),
        ("gooseberry", 3, {}),
        ("bugami", 3, {"jokers": 1}),
        ("nogas", 4, {"contract": "fun"}),
        ("nogas", 3, {"contract": "fun", "ace": "once"}),
    ],
)
@pytest.mark.slow
def test_worlds_are_uniform_among_all_that_fit(game, players, rules):
    setup, tested = make_setup(game, players=players, rules=rules), 0
    query = BotQuery(setup)
    for record, (deal,) in zip(
        simcards.replay(game, players=players, rules=rules, deals=400).records,
        logged_games(setup, range(400)),
        strict=True,
    ):
        if game == "nogas" and not any(move == "stop" for _, move in record["moves"][:-7]):
            continue
        made = len(deal.moves) - (6 if game == "nogas" else 8)
        fitting, every = worlds_that_fit(game, rules, record, made, deal.moves[made].seat)
        if not fitting or not 3 <= len(fitting) < every:
            continue
        referee = Referee(setup.new_game())
        referee.start(deal)
        for move in deal.moves[:made]:
            referee.play(move)
        drawn = Counter(tuple(query.world(referee, luck).hands) for luck in range(25 * len(fitting)))
        assert set(drawn) == fitting
        assert chisquare(list(drawn.values())).pvalue > 1e-4
        if (tested := tested + 1) == 8:
            break
    assert tested == 8


def test_a_stop_shows_a_card():
    """Whoever stops could have gone on, and whoever is skipped could not have played."""
    setup = make_setup("nogas", rules={"contract": "fun"})
    query = BotQuery(setup)
    record = {
        "hands": ["7C 8C 9C TC 7D 8D 9D KS", None, None, None],
        "moves": [[0, "contract:fun"], [0, "name:AS"], [1, "AS"], [1, "stop"]],
    }
    referee = read_position(setup, record | {"seat": 0})
    worlds = [query.world(referee, luck).hands for luck in range(200)]
    other_aces = packs.cards("AC AD AH")
    assert all(hands[1] & other_aces == other_aces for hands in worlds)  # seats 2 and 3 were skipped
    record["moves"] += [[2, "AC"], [2, "stop"], [3, "AD"], [3, "stop"]]
    referee = read_position(setup, record | {"seat": 0})
    for luck in range(200):
        hands = query.world(referee, luck).hands
        assert all(hands[seat] & packs.cards(could) for seat, could in ((1, "AH"), (2, "KC"), (3, "KD")))


STRENGTH = [
    ("gooseberry", {}, 2.8, 1.4),
    ("hearts", {}, 4.1, 3.6),
    ("nogas", {"contract": "kings"}, 6.6, 5.5),
    ("nogas", {"contract": "fun"}, 25.5, 20.1),
    ("bugami", {}, 36.5, 29.7),
    ("collusion", {}, 3.1, 1.0),
    ("mismatch", {}, 51.5, 53.3),
    ("nogas", {"contract": "queens"}, 6.0, 5.0),
    ("nogas", {"contract": "hearts"}, 5.1, 4.1),
    ("nogas", {"contract": "tricks"}, 4.7, 4.0),
]


@pytest.mark.parametrize(("game", "rules", "searching", "simple"), STRENGTH)
@pytest.mark.slow
def test_strength_against_random(game, rules, searching, simple):
    assert simcards.duel(game, rules=rules, hero="heuristic", deals=30_000).edge.low > simple
    assert simcards.duel(game, rules=rules, hero="ismcts:50", deals=200).edge.low > 0


@pytest.mark.parametrize(("game", "rules", "searching", "simple"), sweep(STRENGTH[:4], STRENGTH[4:]))
@pytest.mark.slow
def test_a_flat_search_is_as_strong_as_an_independent_one(game, rules, searching, simple, optimised):
    edge = simcards.duel(game, rules=rules, hero="mc:100", aim="own", deals=800).edge
    assert edge.mean == pytest.approx(searching, rel=0.1)


@pytest.mark.parametrize("hero", ["mc:20", "ismcts:60", "expert:32"])
@pytest.mark.parametrize(
    ("game", "rules"),
    [("hearts", {"passing": "left"}), ("spades", {}), ("euchre", {}), ("briscola", {}), ("crazy-eights", {})],
)
@pytest.mark.slow
def test_a_small_search_beats_random_play_in_every_classic(game, rules, hero):
    duel = simcards.duel(game, rules=rules, hero=hero, seat=1, deals=1000 if game == "crazy-eights" else 100)
    assert duel.edge.low > 0


@pytest.mark.parametrize("game", sweep(["collusion"], ["bugami", "gooseberry"]))
@pytest.mark.slow
def test_even_a_small_expert_beats_the_policy_that_guides_it(game, as_users_run_it):
    assert simcards.duel(game, hero="expert:1000", field="learned", deals=200).edge.low > 0


@pytest.mark.slow
def test_and_in_mismatch(as_users_run_it):
    """Its interval allows for huge scores that are almost never met, and takes thousands of deals to exclude 0. The
    bar here is about five standard errors."""
    assert simcards.duel("mismatch", hero="expert:256", field="heuristic", deals=75).edge.mean > 3


@pytest.mark.parametrize(
    ("game", "kind", "unit"),
    [
        ("bugami", "bid", "deals"),
        ("gooseberry", "give", "deals"),
        ("nogas", "name", "deals"),
        ("nogas", "contract", "matches"),
    ],
)
def test_the_heuristic_makes_each_kind_of_decision_well(game, kind, unit):
    assert simcards.duel(game, hero="heuristic", field=f"heuristic+{kind}=random", **{unit: 4000}).edge.low > 0


def test_a_mixed_bot_changes_one_decision():
    def moves(bots):
        return [record["moves"] for record in simcards.replay("bugami", bots=bots, deals=20).records]

    for mixed, random, thumb in zip(moves("random+bid=heuristic"), moves("random"), moves("heuristic"), strict=True):
        assert (mixed[:4], mixed[4:]) == (thumb[:4], random[4:])


def fun_decisions(bot):
    """Each card decision of some deals: the move, the legal ones, the table, and the hands."""
    for record in simcards.replay("nogas", rules={"contract": "fun"}, bots=bot, deals=150).records:
        seen = []

        def choose(made, seat, legal, record=record, seen=seen):
            table = [move for _, move in record["moves"][2:made] if move != "stop"]
            seen.append((record["moves"][made][1], legal, table, [set(hand) - set(table) for hand in record["hands"]]))
            return seen[-1][0]

        reference.play_deal("nogas", record["hands"], [], 0, record["rules"], None, choose)
        yield from seen[3:]


@pytest.mark.parametrize("base", ["random", "heuristic", "mc:3"])
@pytest.mark.slow
def test_habits(base):
    def opens(move, legal, table, hands):
        new = [one for one in legal if one != "stop" and all(card[1] != one[1] for card in table)]
        return move in new and new != legal

    def early_king(move, legal, table, hands):
        allowed = all(one[0] == "K" for one in legal) or len({card[1] for card in table}) == 1 or 1 in map(len, hands)
        return move[0] == "K" and not allowed

    for habit, breaks in (
        ("delay-new-suit", opens),
        ("hold-king", early_king),
        ("never-stop", lambda move, *_: move == "stop"),
    ):
        assert not any(breaks(*decision) for decision in fun_decisions(f"{base}+{habit}"))
        assert any(breaks(*decision) for decision in fun_decisions("random"))


def test_block_next_leaves_fewer_choices():
    def left_open(bot):
        rows = simcards.simulate(
            "nogas", rules={"contract": "fun"}, bots=[bot, "random", "random", "random"], deals=5000
        ).rows
        return rows["left_open_0"].sum() / rows["turns_0"].sum()

    assert left_open("random+block-next") < left_open("random") - 0.05


def test_talk():
    records = simcards.replay("collusion", bots="pact", deals=30).records
    said = " ".join(words for record in records for _, _, words in record["talk"])
    assert all(words in said for words in ("shall we take", "Agreed", "Lead ", "on my own"))
    assert not set(said.replace(",", " ").replace(".", " ").split()) & set(packs.card_names(cards.FULL_PACK))
    assert "says:" in str(simcards.replay("collusion", bots="pact"))
    assert simcards.check(records).legal
    assert simcards.check([record | {"talk": []} for record in records]).legal


def test_the_mute_neither_talk_nor_listen():
    records = simcards.replay("collusion", bots="pact+mute,pact,pact+mute,pact+mute", deals=30).records
    assert {seat for record in records for _, seat, _ in record.get("talk", ())} == {1}
    silent = simcards.replay("collusion", bots="pact+mute", deals=30).records
    for heard, unheard in zip(records, silent, strict=True):
        changed = (
            seat for (seat, card), (_, other) in zip(heard["moves"], unheard["moves"], strict=True) if card != other
        )
        assert next(changed, 1) == 1  # only the talker's own play can be the first to differ


@pytest.mark.parametrize("game", ["gooseberry", "collusion"])
@pytest.mark.slow
def test_heuristics_know_the_totals(game):
    """The same cards, near the target and far from it."""
    near, far = (
        simcards.replay(game, bots="heuristic", matches=30, rules={"target": target}).records for target in (8, 300)
    )
    assert sum(a["deals"][0]["moves"] != b["deals"][0]["moves"] for a, b in zip(near, far, strict=True)) > 10
