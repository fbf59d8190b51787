"""The sampler against enumeration: every world that fits what a seat has seen, no other, and each equally often."""

from collections import Counter
from functools import cache

import juggling
import pytest
from scipy.stats import chisquare

from simcards.catalog.referee import Deal
from simcards.catalog.setup import make_setup
from simcards.commands.request import plugins_of
from simcards.records import reading
from simcards.stepping.bot_query import BotQuery

EXACT = {
    "a void": "1 lacks-C, 2 lacks-D, 1 play, 2 play",
    "a draw ends a void": "1 lacks-C, 1 draw, 2 play, 2 play",
    "nested limits": "1 lacks-C, 1 draw, 1 lacks-D, 1 draw, 2 play",
    "a play uses a limit up": "1 lacks-C, 1 draw, 1 lacks-D, 1 draw, 1 play, 2 play",
    "limits in two hands": "1 lacks-C, 1 draw, 2 lacks-D, 2 draw, 1 lacks-H, 1 draw, 2 lacks-C, 2 draw, 1 play",
    "passes to and from the asker": "0 pass, 2 pass, 1 lacks-H, 1 play",
    "a pass between the others": "2 lacks-C, 1 pass, 2 play, 0 draw",
    "a pass from a hand with a void": "1 lacks-C, 1 lacks-D, 2 lacks-C, 1 pass, 0 draw",
    "a passed card is passed on": "0 pass, 1 pass, 2 play, 0 draw",
    "a burial after a void": "1 lacks-C, 1 lacks-D, 1 bury, 2 play, 0 draw",
    "the asker buries": "0 bury, 1 bury, 2 play, 2 play, 0 draw",
    "a shown card may be buried": "1 show, 1 bury, 2 play, 0 draw",
    "a shown card and a draw": "1 show, 1 lacks-H, 1 draw, 1 play, 2 show",
    "a card seen in the stock may be drawn": "0 peek, 2 peek, 1 draw, 1 play, 2 play",
    "swapped hands keep their limits": "1 lacks-C, 1 draw, 2 show, 1 swap, 2 play",
    "the asker swaps": "1 lacks-D, 2 swap, 1 play",
    "a reshuffle into an empty stock": "0 draw, 0 draw, 0 draw, 1 draw, 0 play, 0 play, 0 play, 1 lacks-C, 0 reshuffle,"
    "1 draw, 2 draw",
    "a reshuffle into the stock": "0 play, 1 play, 2 play, 0 draw, 0 draw, 0 reshuffle, 1 lacks-D, 1 draw, 2 draw",
}


@cache
def query_for(game):
    return BotQuery(make_setup(game, plugins=plugins_of({"plugins": juggling.PLUGIN})))


def sampled(game, story, told, count):
    """How often each world is drawn."""
    query = query_for(game)
    referee, pack = query.referee(), query.setup.pack
    written = reading.written_deal(referee.game, juggling.record_of(story, *told, game))
    referee.start(Deal(0, written.hands, referee.game.cards & ~sum(written.hands)))
    for move in written.moves:
        referee.play(move)
    worlds = (query.world(referee, luck) for luck in range(count))
    drawn = Counter((*world.hands, world.undealt, *world.piles["buried"], referee.game.played) for world in worlds)
    named = Counter()
    for places, times in drawn.items():
        named[tuple(tuple(sorted(pack.names(cards))) for cards in places)] += times
    return named


def assert_exact(story, luck):
    told = juggling.tell(story, luck)
    fitting = juggling.worlds_that_fit(story, *told)
    drawn = sampled("juggle", story, told, 14 * len(fitting))
    assert set(drawn) == fitting
    assert len(fitting) == 1 or chisquare(list(drawn.values())).pvalue > 1e-4


@pytest.mark.parametrize("story", EXACT.values(), ids=EXACT)
@pytest.mark.slow
def test_worlds_are_uniform_among_all_that_fit_what_was_seen(story):
    assert_exact(story, luck=0)


@pytest.mark.parametrize("most_states", [12, 24])
def test_knowledge_that_is_too_much_to_count_is_still_obeyed(most_states):
    work = query_for("juggle").searcher().work
    usual = work["most_states"]
    work.set(most_states=most_states)
    try:
        assert_exact(EXACT["limits in two hands"], luck=1)
    finally:
        work.set(most_states=usual)
    assert work["swaps"]


@pytest.mark.slow
def test_no_world_that_fits_is_ever_ruled_out():
    """Some of these stories leave the sampler knowing less than it might, but never more."""
    tested = 0
    for luck in range(60):
        story = juggling.random_story(luck, length=9)
        told = juggling.tell(story, luck)
        if told and len(fitting := juggling.worlds_that_fit(story, *told)) <= 20:
            assert fitting <= set(sampled("juggle", story, told, 40 * len(fitting))), story
            tested += 1
    assert tested >= 10


@pytest.mark.slow
def test_copies_of_a_card_cannot_be_told_apart():
    """Seat 1 is passed a card and plays one of that name. It may or may not still have one."""
    story, tested = "2 play, 2 play, 0 pass, 1 play", 0
    for luck in range(60):
        told = _, happened = juggling.tell(story, luck, "juggle-twins")
        if happened[2][0] == happened[3][0]:
            fitting = juggling.worlds_that_fit(story, *told)
            assert set(sampled("juggle-twins", story, told, 300)) == fitting
            tested += happened[3][0] in happened[3][2][1]
    assert tested >= 2
