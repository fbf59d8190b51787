"""A game whose set-up methods change anything outside `self` is refused, with the line that does it."""

import pytest
from harness import load

from simcards import InputError
from simcards.compiler import driver
from simcards.compiler.backend import native
from simcards.compiler.frontend.context import Alarm
from simcards.compiler.frontend.structs import Seats, Struct
from simcards.engine.settings import hold_constant, load_settings, settings_of

PLUGIN = """\
import functools, types
import simcards.plugin as sc

PER, WORTHS, MEMO, BOX = 1, [1, 2], {}, types.SimpleNamespace(per=1, fixed=2)
SETTINGS = {"per": 1, "fixed": 2, "inner": [1]}
INNER = SETTINGS["inner"]

def per(): return SETTINGS["per"]
def worth(n): return n * SETTINGS["fixed"]
def double(n):
    if n not in MEMO: MEMO[n] = 2 * n
    return MEMO[n]
@functools.cache
def shared(): return {"per": 1}

class Mine(sc.TrickGame):
    name = "mine"
    player_counts = (2,)
    stake = sc.option(1, "for a trick", low=1, high=50)
    rate = 1
    table = {"per": 1}

    def __init__(self, players, rules, in_match=False):
        global PER
        super().__init__(players, rules, in_match)
        CHANGE

    def score(self, seat):
        return READ
"""
READ_LINE = PLUGIN.count("\n")
CHANGE_LINE = READ_LINE - 3


def compile_score(change, read):
    """Compiles just that rule, as a kernel would."""
    game = load(PLUGIN.replace("CHANGE", change).replace("READ", read)).Mine

    def emit(context):
        _, state, settings = context.lanes.function.args
        struct = Struct(game, state, Seats(2, 2, 2), known=load_settings(context.lanes, settings, game))
        driver.call_rule(context, game.score, [struct, 0])

    def alarm(lanes):
        return Alarm(*[lanes.function.args[0]] * 2)

    builder = driver.Builder("rules.py:1", likely_words={})
    builder.settle(lambda: builder.write("score", 3, alarm, emit, native.target(False)))
    hold_constant(game, builder.folder)
    return game


@pytest.mark.parametrize(
    ("change", "read", "name"),
    [
        ("PER = self.stake", "PER", "PER"),
        ("SETTINGS['per'] = self.stake", "SETTINGS['per']", "SETTINGS"),
        ("SETTINGS['per'] = self.stake", "per()", "SETTINGS"),
        ("SETTINGS['per'] = self.stake", "SETTINGS.get('per')", "SETTINGS"),
        ("SETTINGS['inner'][0] = self.stake", "INNER[self.turn]", "SETTINGS"),
        ("if self.stake > 5: WORTHS.append(3)", "len(WORTHS)", "WORTHS"),
        ("MEMO[3] = self.stake", "double(3)", "MEMO"),
        ("BOX.per = self.stake", "BOX.per", "BOX"),
        ("type(self).rate = self.stake", "Mine.rate", "rate"),
        ("setattr(Mine, 'rate', self.stake)", "self.rate", "rate"),
        ("self.table['per'] = self.stake", "self.table['per']", "table"),
        ("for key in vars(Mine).keys() & {'rate', 'x'}: setattr(Mine, key, self.stake)", "self.rate", "rate"),
        ("PER += 1", "0", "PER"),
    ],
)
def test_a_set_up_that_changes_anything_outside_self_is_refused(change, read, name):
    line = r"\d+" if "key" in change else CHANGE_LINE
    with pytest.raises(InputError, match=f"^rules.py:{line}: the game's set-up changes `{name}`.*of `self`"):
        compile_score(change, read)


@pytest.mark.parametrize("change", ["shared()['per'] = self.stake", "shared()['per'] = 1 + (self.stake == 1)"])
def test_a_set_up_that_changes_a_cached_result_is_refused(change):
    with pytest.raises(InputError, match=f"^rules.py:{READ_LINE}: `shared` rests on a cached result"):
        compile_score(change, "shared()['per']")


@pytest.mark.parametrize(
    ("change", "read"),
    [
        ("PER = 5; SETTINGS['inner'] = [players]", "PER + SETTINGS['inner'][0]"),
        ("self.twice = worth(self.stake) + shared()['per']", "self.twice + worth(self.turn) + shared()['per']"),
    ],
)
def test_what_is_the_same_for_every_set_up_compiles(change, read):
    game = compile_score(change, read)
    assert 7 in settings_of(game(2, {"stake": 7}))


def test_a_change_that_no_sample_makes_is_refused_when_it_is_made():
    game = compile_score("if self.stake == 7: PER = 2", "PER")
    settings_of(game(2, {"stake": 6}))
    with pytest.raises(InputError, match=f"^rules.py:{CHANGE_LINE}: the game's set-up changes `PER`"):
        settings_of(game(2, {"stake": 7}))
