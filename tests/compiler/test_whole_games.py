"""Plugins compiled together with the engine: what set-up methods leave in `self`, words, and run-time checks."""

from dataclasses import replace

import pytest

from simcards import InputError
from simcards.catalog import registry
from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import make_setup
from simcards.compiler.backend import native
from simcards.engine.parts import BOTS, TREES, texts_of
from simcards.scheduler import play

PLUGIN = """\
import random
import simcards.plugin as sc

BID = sc.Decision("bid", ("0", "1", "2"))

class Mine(sc.TrickGame):
    name = "mine"
    player_counts = (2, 3)
    decisions = (sc.PLAY, BID)
    stake = sc.option(2, "for a bid that is made")
    size = sc.option("10", "points for all", choices=("10", "30"))
    trap = sc.option("none", "a mistake", choices=("none", "zero", "object", "die", "nothing", "late"))
    per_trick = 1
    rare = 0
    bid = sc.by_seat()

    def __init__(self, players, rules, in_match=False):
        super().__init__(players, rules, in_match)
        self.per_trick = 5 * players
        self.prizes = {"made": (self.stake,) * players, "missed": [-self.stake]}
        self.odd_ones = frozenset(range(1, players, 2))
        self.thing, self.die = object(), random.random()
        self.late = 5 if self.stake == 7 else None
        if self.stake == 7:
            self.rare = 1000

    def pack(self):
        return sc.ranks("QKA")

    def score_range(self):
        return -10_000, 10_000

    def start(self):
        self.turn, self.decision = 0, "bid"

    def legal(self, hand):
        return BID.any if self.decision == "bid" else super().legal(hand)

    def play(self, move):
        if self.decision == "play":
            return super().play(move)
        self.bid[self.turn] = BID.word(move)
        self.turn = self.left(self.turn)
        self.decision = "bid" if self.turn else "play"

    def score(self, seat):
        if self.trap == "zero":
            return 12 // self.tricks[0]
        if self.trap == "late":
            return self.late or 3
        if self.trap == "object" or self.trap == "die":
            return bool(self.thing) if self.trap == "object" else self.die < 2
        if self.trap != "nothing":
            outcome = "made" if int(self.bid[seat]) == self.tricks[seat] else "missed"
            extra = int(self.size) + self.rare + (seat in self.odd_ones)
            return self.per_trick * self.tricks[seat] + sum(self.prizes[outcome]) + extra
"""
DEALS = 70


@pytest.fixture(scope="module")
def set_up(tmp_path_factory):
    path = tmp_path_factory.mktemp("plugin") / "mine.py"
    path.write_text(PLUGIN)
    plugins = read_plugins(path)
    return lambda lanes, players=3, **rules: replace(
        make_setup("mine", players=players, rules=rules, plugins=plugins), lanes=lanes
    )


def line_of(text):
    return PLUGIN[: PLUGIN.index(text)].count("\n") + 1


@pytest.mark.parametrize("lanes", [False, True])
@pytest.mark.parametrize(("players", "stake", "size"), [(2, 2, "10"), (3, 7, "30"), (3, 41, "10")])
def test_what_the_set_up_leaves_in_self_reaches_the_rules(set_up, lanes, players, stake, size):
    rows = play.play(set_up(lanes, players, stake=stake, size=size), range(DEALS), rows=True).rows
    prizes = set()
    for seat in range(players):
        plain = 5 * players * rows[-players + seat] + int(size) + 1000 * (stake == 7) + seat % 2
        prizes |= set((rows[seat] - plain).tolist())
    assert prizes == {stake * players, -stake}


@pytest.mark.parametrize("lanes", [False, True])
def test_a_failed_check_names_a_deal_that_shows_it(set_up, lanes):
    tricks = play.play(set_up(lanes), range(DEALS), rows=True).rows[-3].tolist()
    with pytest.raises(
        InputError, match=rf"mine.py:{line_of('12 //')}: division by zero \(in deal {tricks.index(0)}\b"
    ):
        play.play(set_up(lanes, trap="zero"), range(DEALS))


@pytest.mark.parametrize(
    ("trap", "text", "cause"),
    [
        ("object", "return bool(", "cannot read `thing`"),
        ("die", "return bool(", "`die` comes out differently"),
        ("nothing", "def score(", "`score` gives None"),
    ],
)
def test_what_cannot_be_compiled_fails_only_when_reached(set_up, trap, text, cause):
    with pytest.raises(InputError, match=f"mine.py:{line_of(text)}: .*{cause}"):
        play.play(set_up(False, trap=trap), range(DEALS))


def test_a_kind_that_depends_on_a_numeric_option_is_named_as_the_cause(set_up):
    with pytest.raises(InputError, match=f"mine.py:{line_of('self.late or')}: .*`late` depends on a numeric option"):
        play.play(set_up(False, trap="late", stake=7), range(DEALS))


@pytest.mark.slow
def test_a_refusal_holds_on_a_second_try(tmp_path):
    helper = "\nSEEN = set()\ndef mark():\n    SEEN.add(1)\n"
    (tmp_path / "mine.py").write_text(PLUGIN.replace("return 12 //", "return mark() or 12 //") + helper)
    definition = registry.definition("mine", read_plugins(tmp_path / "mine.py"))
    for lanes in (False, True):
        with pytest.raises(InputError, match=rf"mine.py:{line_of('12 //')}: `mark` changes `SEEN`"):
            texts_of(definition, BOTS, native.target(lanes))


def test_a_field_set_before_the_match_is_refused(tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN.replace("self.rare = 1000", "pass\n        self.totals[0] = 50"))
    setup = make_setup("mine", plugins=read_plugins(tmp_path / "mine.py"))
    with pytest.raises(InputError, match=r"mine\.py:6: the field `totals`"):
        texts_of(setup.definition, BOTS, native.target(False))


@pytest.mark.slow
@pytest.mark.parametrize("game", ["hearts", "nogas"])
def test_our_own_games_carry_no_checks(game):
    for part in (BOTS, TREES):
        assert not any(code.checks for code in texts_of(registry.definition(game), part, native.UNOPTIMISED).values())
