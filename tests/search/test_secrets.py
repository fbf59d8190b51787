"""Replayed worlds against enumeration: every past that a seat cannot tell from the true one, no other, and each
equally often. Then what searches, views and positions make of secrets."""

import random
from collections import Counter
from functools import cache
from itertools import combinations
from pathlib import Path

import juggling
import pytest
from conftest import ROOT
from scipy.stats import chisquare

import simcards
from simcards.catalog.referee import Deal, Move, parse_move
from simcards.catalog.setup import make_setup
from simcards.catalog.views import decoder_of
from simcards.commands.request import plugins_of
from simcards.engine.secrecy import is_replayed
from simcards.model.bits import each
from simcards.records import reading
from simcards.search.workspace import MOST_MISFITS
from simcards.stepping.bot_query import BotQuery

pytestmark = pytest.mark.slow

PLUGIN = Path(__file__).with_name("secret_games.py")
ANGLING = ROOT / "tests" / "plugins" / "angling.py"
HANDS = ["AC AD AH", "QD QH KS", "KD KH QS"]  # AS is undealt


@cache
def query_for(game, plugin, **rules):
    return BotQuery(make_setup(game, rules=rules, plugins=plugins_of({"plugins": plugin})))


def started(query, hands):
    referee = query.referee()
    referee.start(Deal(0, hands, referee.game.cards & ~sum(hands)))
    return referee


def after(referee, bit):
    twin = referee.twin()
    twin.force(Move(referee.game.turn, referee.game.decision, bit))
    return twin


def stages_of(query, hands, moves):
    stages = [started(query, [query.setup.pack.read_hand(hand, 0) for hand in hands])]
    for text in moves.split():
        bit = parse_move(query.setup.definition.game, text)[1]
        assert bit & stages[-1].legal()
        stages.append(after(stages[-1], bit))
    return stages


def deals_beside(hands, seat, rest):
    if not hands:
        yield []
        return
    choices = [hands[0]] if seat == 0 else map(sum, combinations(each(rest), hands[0].bit_count()))
    for hand in choices:
        for others in deals_beside(hands[1:], seat - 1, rest & ~hand):
            yield [hand, *others]


def pasts_that_fit(query, stages):
    """Plays every deal and every move, and keeps those in which the seat to move has had the same views."""
    seat, first, decoder = stages[-1].game.turn, stages[0].as_dealt, decoder_of(query.setup)

    def seen(referee):
        view = referee.view(decoder, seat, 0, 0)
        return view.moves, view.known, view.sizes, view.seen, view.fields | {"lacks": None}

    alive = [started(query, hands) for hands in deals_beside(first.hands, seat, first.cards & ~first.hands[seat])]
    for stage in stages[1:]:
        expected, following = seen(stage), (after(one, bit) for one in alive for bit in each(one.legal()))
        alive = [referee for referee in following if seen(referee) == expected]
    return {(*one.as_dealt.hands, *(move.bit for move in one.moves)) for one in alive}


def assert_exact(query, stages, walk_too=True):
    fitting, work = pasts_that_fit(query, stages), query.searcher().work
    assert 3 < len(fitting) < 200
    for walks in (False, True)[: 1 + walk_too]:
        work.set(most_misfits=0 if walks else 10**6)
        try:
            pasts = [query.world(stages[-1], sample).past for sample in range(10 * len(fitting))]
        finally:
            work.set(most_misfits=MOST_MISFITS)
        drawn = Counter((*past.hands, *(move.bit for move in past.moves)) for past in pasts)
        assert work["walks"] == walks
        assert set(drawn) == fitting
        assert chisquare(list(drawn.values())).pvalue > 1e-4


POSITIONS = {
    "tally": "QD KD AD AC",
    "partner": "QH KH",
    "bid": "bid:2 bid:0 bid:1 QD KD AD AC KS QS",
    "shown-bid": "bid:2 bid:0 bid:1 QD KD",
    "bid-total": "bid:2 bid:0 bid:1 QD KD AD AC KS QS",
    "pick": "QD KD AD pick:AC pick:KS",
    "longest": "QD KD",
    "told": "QD KD",
}


@pytest.mark.parametrize("kept", POSITIONS)
def test_worlds_with_secrets_are_uniform_among_all_that_fit(kept):
    query = query_for("secretive", PLUGIN, kept=kept)
    assert_exact(query, stages_of(query, HANDS, POSITIONS[kept]), walk_too=kept in ("bid-total", "longest"))


@pytest.mark.parametrize(
    "story",
    [
        "1 show, 2 play, 1 pass, 2 play, 0 draw",
        "2 play, 1 lacks-C, 1 draw, 1 play, 1 swap, 2 play",
    ],
)
def test_so_are_worlds_whose_cards_have_moved_unseen(story):
    query = query_for("juggle-replayed", juggling.PLUGIN)
    record = juggling.record_of(story, *juggling.tell(story, luck=0), "juggle-replayed")
    written = reading.written_deal(query.setup.new_game(), record)
    stages = [started(query, written.hands)]
    for move in written.moves:
        stages.append(after(stages[-1], move.bit))
    assert_exact(query, stages)


def test_so_are_those_of_a_draft_whose_picks_stay_hidden():
    query = query_for("rounds", PLUGIN, choice="pick")
    moves = "pick:AD pick:KD pick:QD pick:QH pick:AH pick:KH"
    assert_exact(query, stages_of(query, ["AD AH AS", "KD KH KS", "QD QH QS"], moves))


def test_each_round_of_sealed_words_is_shown_as_it_ends_but_a_role_never_is():
    deal = simcards.deal("rounds", plugin=PLUGIN, rules={"choice": "bid"})
    for move in ("bid:2", "bid:1", "bid:0", "bid:1"):
        deal.push(move)
    assert [move for _, move in deal.view(1).moves] == ["bid:2", "bid:1", "bid:0", "bid:?"]
    roles = simcards.deal("rounds", plugin=PLUGIN, rules={"choice": "role"}).view(1).moves
    assert [move == "role:?" for _, move in roles] == [True, False, True] * 2


@pytest.mark.parametrize(
    ("file", "game", "expected"),
    [
        ("examples/oh_hell.py", "oh-hell", False),
        ("examples/president.py", "president", True),
        ("benchmarks/plugins/knaves.py", "knaves", False),
        ("tests/plugins/angling.py", "angling", False),
        ("tests/plugins/angling.py", "couples", True),
    ],
)
def test_only_games_whose_rules_can_tell_of_hidden_cards_are_replayed(file, game, expected):
    assert is_replayed(make_setup(game, plugins=plugins_of({"plugins": ROOT / file})).definition.game) == expected


def test_a_game_that_says_nothing_of_what_its_moves_show_gets_worlds_that_fit():
    """Late in some deals hardly any proposed world fits, so the walk must find one."""
    query, chance, walked = query_for("fishing", ANGLING), random.Random(0), 0
    for _ in range(6):
        cards = chance.sample(list(each(query.setup.pack.all)), 6)
        referee = started(query, [sum(cards[:3]), sum(cards[3:])])
        while not referee.game.over:
            if referee.game.decision == "ask":
                past = query.world(referee).past
                twin = started(query, past.hands)
                for move in past.moves:
                    twin.play(move)
                views = (one.view(decoder_of(query.setup), referee.game.turn, 0, 0) for one in (referee, twin))
                assert next(views) == next(views)
                assert query.world(twin).past == past  # so nothing of the true one was used
                walked += query.searcher().work["walks"]
            referee = after(referee, chance.choice(list(each(referee.legal()))))
    assert walked


def advice(kept, moves, seat=0, bot="mc:50"):
    flags = {"rule": f"kept={kept}", "hand": f"{seat}={HANDS[seat]}", "moves": moves}
    return simcards.advise("secretive", plugin=PLUGIN, bot=bot, **flags).values


@pytest.mark.parametrize("bot", ["mc:50", "ismcts:50", "expert:64"])
def test_a_search_counts_the_secret_tally_so_far(bot):
    assert advice("tally", "QD KD AD", bot=bot)["mean"].to_list() == [3, 3]


def test_a_search_remembers_its_own_secret_bid():
    assert advice("bid", "bid:? bid:? bid:2 QD KD AD")["mean"].to_list() == [3, 3]


def test_a_position_must_tell_all_that_everyone_can_see():
    for kept, field in (("shown-bid", "shown"), ("bid-total", "total")):
        with pytest.raises(simcards.InputError, match=f"can see `{field}`.* Name move 1, the `bid` of seat 1"):
            advice(kept, "bid:? bid:0 bid:2 QD KD AD")
    with pytest.raises(simcards.InputError, match=r"can see `total`.* Give the other hands"):
        advice("told", "QD KD AD")


@pytest.mark.parametrize(("kept", "first"), [("bid", "bid:?"), ("bid-total", "bid:?"), ("shown-bid", "bid:2")])
def test_a_view_has_only_the_sealed_words_that_the_rules_show(kept, first, tier):
    for name in ("python", "compiled"):
        tier(name)
        deal = simcards.deal("secretive", plugin=PLUGIN, rules={"kept": kept})
        for move in ("bid:2", "bid:1", "bid:0"):
            deal.push(move)
        assert deal.view(1).moves[0] == [1, "bid:2"]
        deal.push(deal.legal_moves[0])
        assert deal.view(2).moves[:2] == [[1, first], [2, "bid:1"]]


def test_a_secret_that_lasts_a_match_refuses_searches():
    with pytest.raises(simcards.InputError, match=r"secret_games.py:\d+: `points` is secret and lasts a match"):
        simcards.simulate("hoard", plugin=PLUGIN, bots="mc:4", matches=1)


@pytest.mark.parametrize(("early", "expected"), [(True, 2 / 3), (False, 1)])
def test_a_policy_knows_of_secret_sides_just_what_the_cards_show(early, expected, monkeypatch):
    """Before the play only the holder of the queen can be sure. Afterwards no field says who had it."""
    monkeypatch.setenv("SIMCARDS_TRAINING_DEALS", "20000")
    rows = simcards.simulate("unmask", plugin=PLUGIN, rules={"early": early}, bots="learned", deals=3000).rows
    assert rows["score_2"].mean() == pytest.approx(expected, abs=0.04)
