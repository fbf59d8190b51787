"""What a game's set-up methods change outside `self` is refused where a rule reads it, and only there."""

import pytest
from harness import load

from simcards import InputError
from simcards.compiler import building, native
from simcards.compiler.context import Alarm
from simcards.compiler.memory import Seats, Struct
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
LINE = PLUGIN.count("\n")


def compile_score(change, read):
    """Compiles just that rule, as a kernel would."""
    game = load(PLUGIN.replace("CHANGE", change).replace("READ", read)).Mine

    def emit(context):
        _, state, settings = context.lanes.function.args
        struct = Struct(game, state, Seats(2, 2, 2), known=load_settings(context.lanes, settings, game))
        building.call_rule(context, game.score, [struct, 0])

    routine = building.Routine("score", 3, lambda lanes: Alarm(*[lanes.function.args[0]] * 2), emit)
    code = building.build([routine], native.target(False), game_place="rules.py:1", likely_words={})
    hold_constant(game, code.reads)
    return game, code


@pytest.mark.parametrize(
    ("change", "read", "name"),
    [
        ("PER = self.stake", "PER", "PER"),
        ("SETTINGS['per'] = self.stake", "SETTINGS['per']", "SETTINGS"),
        ("SETTINGS['per'] = self.stake", "per()", "SETTINGS"),
        ("SETTINGS['per'] = self.stake", "SETTINGS.get('per')", "SETTINGS"),
        ("SETTINGS['inner'][0] = self.stake", "INNER[self.turn]", "(SETTINGS|INNER)"),
        ("if self.stake > 5: WORTHS.append(3)", "len(WORTHS)", "WORTHS"),
        ("MEMO[3] = self.stake", "double(3)", "MEMO"),
        ("BOX.per = self.stake", "BOX.per", "BOX"),
        ("type(self).rate = self.stake", "Mine.rate", "rate"),
        ("setattr(Mine, 'rate', self.stake)", "self.rate", "rate"),
        ("self.table['per'] = self.stake", "self.table['per']", "table"),
        ("shared()['per'] = self.stake", "shared()['per']", "per"),
    ],
)
def test_a_rule_that_reads_what_the_set_up_changes_is_refused(change, read, name):
    with pytest.raises(InputError, match=f"^rules.py:{LINE}: the game's set-up changes `{name}`.*of `self`"):
        compile_score(change, read)


@pytest.mark.parametrize(
    ("change", "read"),
    [
        ("PER = 5; SETTINGS['inner'] = [players]", "PER + SETTINGS['inner'][0]"),
        ("PER += 1; SETTINGS['per'] = BOX.per = self.stake", "worth(self.turn) + BOX.fixed"),
        ("self.twice = double(self.stake)", "self.twice + double(3)"),
        ("Mine.rate = self.stake", "self.rate"),
    ],
)
def test_what_is_the_same_for_every_set_up_compiles(change, read):
    game, _ = compile_score(change, read)
    assert 7 in settings_of(game(2, {"stake": 7}))


def test_a_change_that_no_sample_makes_is_refused_when_it_is_made():
    game, _ = compile_score("if self.stake == 7: PER = 2", "PER")
    settings_of(game(2, {"stake": 6}))
    with pytest.raises(InputError, match=f"^rules.py:{LINE}: the game's set-up changes `PER`"):
        settings_of(game(2, {"stake": 7}))


def test_the_methods_of_the_game_are_not_kept_with_all_their_code():
    _, code = compile_score("PER += 1", "self.left(self.turn)")
    assert not any(isinstance(getattr(thing, "__self__", None), Struct) for thing, _ in code.reads.wholes.values())
