"""Any change that bears on a policy or on tips leads to training, and no other change does."""

import logging
import weakref

import pytest

import simcards
from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import make_setup
from simcards.compiler.driver import without_collection
from simcards.learning import library, survey
from simcards.learning.policy_file import as_file
from simcards.learning.resources import Resources, training_setup

pytestmark = pytest.mark.slow

GAME = """
import simcards.plugin as sc

class Small(sc.TrickGame):
    name = "small"
    player_counts = (2,)
    kings = sc.by_seat()
    # fields

    def pack(self):
        return sc.ranks("QKA")

    def hand_size(self):
        return 3

    def score_range(self):
        return 0, 7

    def collect(self, seat):
        self.kings[seat] += sc.count(self.trick & sc.ranks("K"))
        # collecting

    def score(self, seat):
        return self.tricks[seat] + self.kings[seat]
"""
FEATURE = """
@sc.feature(Small, "left", values=4)
def left(view, hand, move):
    return sc.count(hand & ~move & sc.ranks("A"))
"""
SECOND = FEATURE.replace("left", "second")
AIM = """
@sc.adviser(Small, "aim")
def aim(view, seat):
    return view.scores[seat]
"""
BOT = """
@sc.bot(Small, "low")
def low(view, hand, legal):
    return sc.lowest(legal)
"""
EDITED = FEATURE.replace('"A"', '"Q"')
# The text before an edit, the text after it, and why a stored policy is then refused, if it is.
EDITS = {
    "a feature is added": (GAME, GAME + FEATURE, "other features"),
    "a feature is edited": (GAME + FEATURE + SECOND, GAME + EDITED + SECOND, "features that give other values"),
    "a feature is removed": (GAME + FEATURE, GAME, "other features"),
    "a field is renamed": (GAME, GAME.replace("kings", "crowns"), "public field 'kings'"),
    "a field is made secret": (GAME, GAME.replace("by_seat()", "by_seat(secret=True)"), "public field 'kings'"),
    "the aim is edited": (GAME + AIM, GAME + AIM.replace("return view", "return -view"), None),
    "a field is said to hold cards": (GAME, GAME.replace("kings =", "kings: list[sc.Cards] ="), None),
}


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    """One path for all the tests. Machine code names its file, so this lets them share what they compile."""
    return tmp_path_factory.mktemp("plugin") / "small.py"


@pytest.fixture
def play(plugin, monkeypatch):
    """Seats a bot in a text of the game, and gives the mean scores. A short training shows all that is tested here."""
    monkeypatch.setenv("SIMCARDS_TRAINING_DEALS", "200")

    def means(text, bot="learned"):
        plugin.write_text(text)
        result = simcards.simulate("small", plugin=plugin, bots=[bot, "random"], deals=300, threads=1)
        return result.seats["mean"].to_list()

    return means


@pytest.fixture
def trainings(monkeypatch, caplog):
    """Starts with no policy in the cache, and counts the trainings and the searches for tips."""
    read = library.disk.read
    monkeypatch.setattr(library, "_in_memory", {})
    monkeypatch.setattr(
        library.disk, "read", lambda key, *kind: None if library.disk.POLICY in kind else read(key, *kind)
    )
    monkeypatch.setattr(library.log, "propagate", True)
    caplog.set_level(logging.INFO, "simcards")
    return lambda: sum("This happens once" in message for message in caplog.messages)


@pytest.mark.parametrize(("before", "after", "cause"), EDITS.values(), ids=EDITS)
def test_an_edit_that_bears_on_the_policy_leads_to_training(play, plugin, trainings, tmp_path, before, after, cause):
    means, stored = play(before), f"learned:{tmp_path / 'p'}"
    if cause:
        setup = training_setup(make_setup("small", plugins=read_plugins(plugin)))
        (tmp_path / "p").write_bytes(as_file(setup, library.usual_policy(setup, Resources(1)), 0, None))
        assert play(before, stored) == means
        with pytest.raises(simcards.InputError, match=cause):
            play(after, stored)
    play(after)
    assert trainings() == 2


def test_an_edited_feature_leads_to_new_tips(play, trainings):
    for text in EDITS["a feature is edited"][:2]:
        play(text, "tips")
    assert trainings() == 4


def test_a_new_bot_or_comment_leads_to_no_training(play, trainings):
    assert play(GAME + FEATURE) == play("# A comment.\n" + GAME + BOT + FEATURE)
    assert trainings() == 1


def test_an_unread_field_that_lasts_a_match_leaves_single_deals_alone(play):
    counting = GAME.replace("# fields", "won = sc.by_seat(lasts_match=True)").replace(
        "# collecting", "self.won[seat] += 1"
    )
    assert play(counting) == play(GAME)


def test_too_many_features_are_refused(play):
    features = "".join(FEATURE.replace("left", f"left{number}") for number in range(60))
    with pytest.raises(simcards.InputError, match="has 60 features, and there is room for"):
        play(GAME + features)


def test_what_a_survey_collects_is_freed_without_the_garbage_collector():
    class Collector(list):
        def __call__(self, runner):
            self.append(runner.lanes["legal"])

    collector = Collector()
    kept = weakref.ref(collector)
    with without_collection():
        survey.watch(make_setup("hearts"), 10, collector)
        assert len(collector) >= 10
        del collector
        assert kept() is None
