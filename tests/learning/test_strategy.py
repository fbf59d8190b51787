"""`strategy` and the bot `tips`."""

import re

import numpy as np
import pytest
from conftest import ROOT, TOYS

import simcards
from simcards.catalog.referee import Referee
from simcards.catalog.setup import make_setup
from simcards.commands.request import plugins_of
from simcards.learning import library, tips
from simcards.learning.policy.observation import SHOWN, DecisionSpec, FeatureSpec, FieldSpec
from simcards.learning.resources import Resources, training_setup
from simcards.learning.survey import feature_spec_of
from simcards.learning.tip_survey import landmarks_of
from simcards.learning.tip_words import ENDLESS, card_noun, ranks_noun
from simcards.learning.tips import TipList, phrasebooks_of
from simcards.model.bits import each
from simcards.model.cards import SUIT_NAMES
from simcards.model.packs import STANDARD
from simcards.scheduler.logs import logged_games

BIDDERS, EXAMPLES = ROOT / "tests" / "plugins" / "bidders.py", ROOT / "examples"


def setup_of(game, plugin=None):
    return training_setup(make_setup(game, plugins=plugins_of({"plugin": plugin})))


@pytest.mark.slow
def test_the_list_is_the_bot_and_keeps_most_of_the_edge(cli):
    found = cli("strategy", "hearts", "--deals", 2000, "--json").json
    assert 1 <= len(found["tips"]) <= 8
    assert found["edge"] == simcards.duel("hearts", hero="tips", deals=2000).edge.to_dict()
    assert found["learned_edge"] == simcards.duel("hearts", hero="learned", deals=2000).edge.to_dict()
    assert found["share"]["mean"] == pytest.approx(found["gain"]["mean"] / found["learned_gain"]["mean"])
    assert 0.5 < found["share"]["low"] < found["share"]["high"]
    among_learned = simcards.duel("hearts", hero="tips", field="learned", baseline="random", deals=2000).gain
    assert among_learned.low < found["among_learned"]["gain"]["high"]
    assert among_learned.high > found["among_learned"]["gain"]["low"] > 0


@pytest.mark.slow
def test_a_planted_tip_is_found_with_its_worth():
    (tip,) = simcards.strategy("planted", plugin=TOYS, deals=4000).tips.rows(named=True)
    assert tip["text"] in ("Call: choose bold.", "Call: avoid plain.")
    assert tip["low"] < 1 < tip["high"]


@pytest.mark.slow
def test_it_says_so_when_no_list_helps():
    found = simcards.strategy("idle", plugin=TOYS, deals=500)
    assert "No short list of tips was shown to help." in str(found)
    assert (found.to_dict()["tips"], found.to_dict()["share"]["mean"]) == ([], None)


def test_a_tip_plays_as_it_reads():
    setup = training_setup(make_setup("hearts"))
    feature_spec = library.usual_policy(setup, Resources()).feature_spec
    tip = tips.Tip(0, tips.Wish(trait=0, way=tips.MOST), tips.Condition(0, 2, 2))
    listed = TipList(setup, feature_spec, (tip,))
    assert listed.sentences == ["When you cannot follow suit, play your highest card."]

    with library.providing({(setup, "tips"): listed}):
        deals = [deal for (deal,) in logged_games(setup.with_bots("tips"), range(40))]
    highest = {True: [], False: []}
    for deal in deals:
        referee = Referee(setup.new_game())
        referee.start(deal)
        for move in deal.moves:
            game, rank = referee.game, setup.pack.rank_of
            is_void = game.laid > 0 and not game.hands[game.turn] & game.led
            highest[is_void].append(rank(move.bit) == rank(setup.pack.highest_rank(referee.legal())))
            referee.play(move)
    assert all(highest[True])
    assert np.mean(highest[False]) < 0.6


@pytest.mark.parametrize("game", ["bugami", "gooseberry", "nogas", "spades", "euchre", "crazy-eights"])
@pytest.mark.slow
def test_every_phrase_makes_a_sentence(game):
    setup = training_setup(make_setup(game))
    books = phrasebooks_of(setup, feature_spec_of(setup))
    for kind, book in enumerate(books):
        wishes = [tips.Wish(number, tips.MOST) for number, trait in enumerate(book.traits) if trait.most]
        wishes += [tips.Wish(n, tips.SHUN, value) for n, trait in enumerate(book.traits) for value, _ in trait.values]
        sentences = [tips.sentence(tips.Tip(kind, wish), books) for wish in wishes]
        for number, circumstance in enumerate(book.circumstances):
            for low, high, *_ in circumstance.cases or [(-ENDLESS, 0), (1, ENDLESS)]:
                sentences.append(tips.sentence(tips.Tip(kind, wishes[0], tips.Condition(number, low, high)), books))
        assert not [text for text in sentences if set(text) & set("{}_") or not text[0].isupper()]
        named = {suit for suit in ("club", "diamond", "heart", "spade") if suit in " ".join(sentences)}
        assert named <= {"nogas": {"heart", "spade"}, "spades": {"spade"}}.get(game, set())


@pytest.mark.parametrize(
    ("game", "plugin", "idle"),
    [
        ("president", EXAMPLES / "president.py", True),
        ("kuhn", EXAMPLES / "kuhn.py", False),
        *((game, None, False) for game in ("mismatch", "gooseberry", "nogas", "crazy-eights")),
    ],
)
@pytest.mark.slow
def test_suits_are_idle_only_where_the_rules_make_nothing_of_them(game, plugin, idle):
    assert landmarks_of(setup_of(game, plugin)).suits_are_idle == idle


def test_no_phrase_speaks_of_suits_that_are_idle():
    setup = training_setup(make_setup("auction", plugins=plugins_of({"plugin": BIDDERS})))
    board = FieldSpec("price", SHOWN)
    decisions = tuple(DecisionSpec(name, (board,), False, False, False, True, False, False) for name in ("play", "bid"))
    books = phrasebooks_of(setup, FeatureSpec(2, decisions, 0, (0, 0), ()))
    phrases = " ".join(
        [one.amount for book in books for one in book.circumstances]
        + [one.most + one.least for book in books for one in book.traits]
    )
    assert "of the rank of the price card" in phrases
    assert not re.search("suit|hearts|spades", phrases)


def test_a_tip_after_a_sure_choice_says_otherwise():
    setup = training_setup(make_setup("spades"))
    bidding = (tips.Tip(1, tips.Wish(0, tips.SEEK, 3)), tips.Tip(1, tips.Wish(0, tips.LEAST)))
    sentences = TipList(setup, feature_spec_of(setup), bidding).sentences
    assert sentences == ["Bid: choose 3.", "Bid: otherwise, choose the lowest number."]


@pytest.mark.parametrize(
    ("game", "plugin", "suits", "cards", "bids"),
    [
        ("hearts", None, ["hearts", "spades"], ["the queen of spades"], set()),
        ("spades", None, ["spades"], [], {"bid"}),
        ("oh-hell", EXAMPLES / "oh_hell.py", [], [], {"bid"}),
        (
            "knaves",
            ROOT / "benchmarks" / "plugins" / "knaves.py",
            None,
            [f"the jack of {suit}" for suit in SUIT_NAMES],
            set(),
        ),
        *((game, None, [], [], set()) for game in ("briscola", "bugami", "euchre", "crazy-eights", "mismatch")),
    ],
)
def test_only_what_the_rules_single_out_is_named(game, plugin, suits, cards, bids):
    setup = setup_of(game, plugin)
    found = landmarks_of(setup)
    assert list(map(setup.pack.suit_name, found.suits)) == (list(SUIT_NAMES) if suits is None else suits)
    assert ([card_noun(setup.pack, card).a for card in found.cards], found.bids) == (cards, bids)


def test_cards_are_counted_as_a_person_would():
    ranks = [STANDARD.cards(rank) for rank in "23456789TJQKA"]
    aces, honours, low = (ranks_noun(STANDARD, ranks, size) for size in (1, 2, -5))
    assert [aces.counted(1, ENDLESS), aces.counted(-ENDLESS, 0)] == ["an ace", "no ace"]
    assert [honours.counted(-ENDLESS, 1), honours.counted(2, ENDLESS)] == [
        "at most one king or ace",
        "at least two kings or aces",
    ]
    assert low.counted(3, ENDLESS) == "at least three cards below the seven"


@pytest.mark.slow
def test_a_tip_can_count_the_tricks_that_a_side_still_needs():
    setup = setup_of("spades")
    feature_spec = feature_spec_of(setup)
    clause = "your side still needs tricks for its bid"
    circumstances = enumerate(phrasebooks_of(setup, feature_spec)[0].circumstances)
    (needs,) = [
        tips.Condition(number, *case[:2]) for number, one in circumstances for case in one.cases if case[2] == clause
    ]
    high_then_low = tips.Tip(0, tips.Wish(0, tips.MOST), needs), tips.Tip(0, tips.Wish(0, tips.LEAST))
    with library.providing({(setup, "tips"): TipList(setup, feature_spec, high_then_low)}):
        deals = [deal for (deal,) in logged_games(setup.with_bots("tips+bid:3"), range(10))]
    for deal in deals:
        referee = Referee(setup.new_game())
        referee.start(deal)
        for move in deal.moves:
            game, ranks = referee.game, list(map(setup.pack.rank_of, each(referee.legal())))
            if move.decision == "play":
                is_short = game.tricks[game.turn] + game.tricks[game.partner(game.turn)] < 6
                assert setup.pack.rank_of(move.bit) == (max if is_short else min)(ranks)
            referee.play(move)


def test_tips_on_bids_come_first():
    setup = training_setup(make_setup("bugami"))
    feature_spec = feature_spec_of(setup)
    mixed = tuple(tips.Tip(kind, tips.Wish(trait, tips.MOST)) for kind, trait in ((0, 1), (1, 2), (0, 0), (1, 1)))
    assert TipList(setup, feature_spec, mixed).by_decision().tips == (mixed[1], mixed[3], mixed[0], mixed[2])
