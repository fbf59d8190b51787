"""What stays the same throughout a run: the players, the options, and whatever else a game's set-up methods set.

One kernel serves every set-up of a game, so these reach it as an array. What they can be is learned from sample games.
"""

import contextlib
import dis
import inspect
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import partial
from types import FunctionType

import numpy as np

from simcards.compiler.backend import ir
from simcards.compiler.backend.int128 import WideLanes, signed_limits
from simcards.compiler.backend.simd import Operand
from simcards.compiler.frontend import shapes
from simcards.compiler.frontend.constant_folding import ConstantFolder, SetUpGuard
from simcards.compiler.frontend.purity import fingerprint, is_from_library
from simcards.compiler.frontend.shapes import Blank, NumberForm, Shape
from simcards.compiler.frontend.source import place_of
from simcards.compiler.frontend.values import ANYTHING, ATOMS, DictOfValues, ListOfValues, Number, Unset, Value
from simcards.model.fields import by_class, layout
from simcards.model.game import Game, options_by_attribute, options_of
from simcards.model.options import Option
from simcards.model.options import Value as OptionValue
from simcards.model.roles import pack_of
from simcards.support.arrays import Int64s
from simcards.support.errors import InputError

_LONGEST_GROUP = 64  # a longer tuple, list or dictionary is taken to be one of the samples
_NOT_SET = Unset("the game has no `{}` with these options and players")
_UNSTEADY = Unset("`{}` comes out differently each time that the game is set up; for chance, use a `Decision`")
_UNFORESEEN = Unset(
    "a rule cannot read `{}` as the game's set-up leaves it; keep numbers, words or short tuples of those in `self`"
)
_UNSAMPLED = Unset(
    "the kind, length or text of `{}` depends on a numeric option or on several options, but only numbers may;"
    " give it one kind and length for all of them, or work it out in the rule"
)


@dataclass(frozen=True)
class _Setting:
    """An attribute of a game that compiled code reads from the array, and the shapes that it can have."""

    name: str
    shape: Shape
    kept: tuple[object, ...] = ()  # the samples that are not taken apart
    is_steady: bool = True

    def slots(self, game: Game) -> list[int]:
        value = _attribute(game, self.name, list(self.kept), may_keep=False) if self.is_steady else _UNSTEADY
        if not _fits(value, self.shape):
            value = _UNSAMPLED
        if not _fits(value, self.shape):
            raise InputError(f"{place_of(type(game))}: `{self.name}` cannot be {getattr(game, self.name, None)!r}")
        return shapes.numbers_of(value, self.shape)


def _choices(option: Option) -> tuple[OptionValue, ...]:
    if isinstance(option.default, bool):
        return False, True
    return option.choices or (option.low, option.high)


def _samples(game: type[Game]) -> Iterator[Game]:
    """Gives the game with each number of players, and with each option in turn at each of its choices or ends."""
    defaults = {name: option.default for name, option in options_of(game).items()}
    changes = [{name: value} for name, option in options_of(game).items() for value in _choices(option)]
    for players, in_match, change in itertools.product(game.player_counts, (False, True), [{}, *changes]):
        with contextlib.suppress(Exception):  # a game may refuse some set-ups
            yield game(players, defaults | change, in_match)


@by_class
def _guard(game: type[Game]) -> SetUpGuard | None:
    """Gives None for a game that is all ours. It must be asked for before any other samples are made."""
    return None if all(map(is_from_library, game.__mro__)) else SetUpGuard(game, partial(_samples, game))


def hold_constant(game: type[Game], folder: ConstantFolder) -> None:
    """Refuses the game, now or when it is next set up, if its set-up changes what compiled code takes for constant."""
    if guard := _guard(game):
        guard.protect(folder)


def _names_stored(game: type[Game]) -> set[str]:
    """Gives the attributes that a plugin's methods assign to, whether or not a sample gets there."""
    methods = [member for base in game.__mro__ for member in vars(base).values() if isinstance(member, FunctionType)]
    steps = (step for method in methods if not is_from_library(method) for step in dis.get_instructions(method))
    return {step.argval for step in steps if step.opname == "STORE_ATTR"}


def _is_plain(value: object) -> bool:
    """Says whether a value can stand for its equal in another instance of the game."""
    if isinstance(value, dict):
        return all(map(_is_plain, value.items()))
    if isinstance(value, tuple | list | set | frozenset):
        return all(map(_is_plain, value))
    if isinstance(value, FunctionType):
        return not value.__closure__ and _is_plain(value.__defaults__)
    is_frozen = getattr(getattr(value, "__dataclass_params__", None), "frozen", False)
    return (
        type(value) in ATOMS or isinstance(value, Enum) or (is_frozen and _is_plain(getattr(value, "__dict__", value)))
    )


def _as_value(given: object, kept: list[object], *, may_keep: bool) -> Value:
    """Gives an attribute in a form whose numbers can vary. Any other object must equal one of those `kept`."""
    if isinstance(given, int | str) or given is None:
        return given
    if isinstance(given, tuple | list | dict) and len(given) <= _LONGEST_GROUP:
        members = given.values() if isinstance(given, dict) else given
        values = [_as_value(member, kept, may_keep=may_keep) for member in members]
        if type(given) is dict:
            return DictOfValues(zip(given, values, strict=True))
        if type(given) is list:
            return ListOfValues(values)
        if type(given) is tuple or hasattr(given, "_fields"):
            return tuple.__new__(type(given), values)  # type: ignore[type-var]
    if not _is_plain(given):
        return _UNFORESEEN
    for sample in kept:
        if sample == given and fingerprint(sample) == fingerprint(given):
            return sample
    if not may_keep:
        return _UNSAMPLED
    kept.append(given)
    return given


def _attribute(game: Game, name: str, kept: list[object], *, may_keep: bool) -> Value:
    value = _as_value(getattr(game, name), kept, may_keep=may_keep) if hasattr(game, name) else _NOT_SET
    has_gap = any(getattr(form, "value", None) is _UNFORESEEN for form in shapes.forms_in(shapes.shape_of(value)))
    return _UNFORESEEN if has_gap else value


def _fits(value: Value, shape: Shape) -> bool:
    return shapes.union(shape, shapes.shape_of(value)) == shape


def _shape_of_option(option: Option) -> Shape:
    shape: Shape = {}
    for choice in (option.default, *_choices(option)):
        shape = shapes.union(shape, shapes.shape_of(choice))
    return shape


@by_class
def _settings(game: type[Game]) -> tuple[_Setting, ...]:
    def numbers(low: int, high: int) -> Shape:
        return {Number: NumberForm(low, high)}

    truths: Shape = {Number: NumberForm(0, 1, is_truth=True)}
    declared = {
        "players": numbers(min(game.player_counts), max(game.player_counts)),
        "in_match": truths,
        "recording": truths,
        "cards": numbers(0, signed_limits(pack_of(game).bits)[1]),
        "cards_each": numbers(0, pack_of(game).bits),
        **{name: _shape_of_option(option) for name, option in options_by_attribute(game).items()},
    }
    if "cards_each" in layout(game).fields:  # the hands vary from deal to deal
        del declared["cards_each"]
    if _guard(game) is None:
        return tuple(_Setting(name, shape) for name, shape in declared.items())
    samples, repeats = list(_samples(game)), list(_samples(game))
    for sample in samples:
        _check_fields_start_at_zero(sample)
    stored = _names_stored(game)
    names = {*declared, *(name for sample in samples for name in vars(sample))}
    names |= {name for name in stored if _has_default(game, name)}
    found = []
    for name, shape in declared.items():
        holds = name not in stored and all(_fits(getattr(sample, name), shape) for sample in samples)
        if holds or name == "players":
            found.append(_Setting(name, shape))
    for name in sorted(names - {setting.name for setting in found} - {"seats", *layout(game).fields}):
        found.append(_sampled(name, samples, repeats))
    return tuple(found)


def _has_default(game: type[Game], name: str) -> bool:
    """Says whether the class has a plain value that an instance's attribute of this name would hide."""
    return hasattr(game, name) and not hasattr(inspect.getattr_static(game, name), "__get__")


def _sampled(name: str, samples: list[Game], repeats: list[Game]) -> _Setting:
    """Learns an attribute's shape from the samples. `repeats` are the same set-ups made again. An attribute that comes
    out otherwise there rests on chance."""
    for pair in zip(samples, repeats, strict=False):
        first, second = (getattr(sample, name, None) for sample in pair)
        if _is_plain(first) and fingerprint(first) != fingerprint(second):
            return _Setting(name, shapes.shape_of(_UNSTEADY), is_steady=False)
    kept: list[object] = []
    shape = shapes.union(shapes.shape_of(_UNFORESEEN), shapes.shape_of(_UNSAMPLED))
    for sample in samples:
        shape = shapes.union(shape, shapes.loosened(shapes.shape_of(_attribute(sample, name, kept, may_keep=True))))
    return _Setting(name, shape, tuple(kept))


def settings_of(game: Game) -> Int64s:
    """Gives the array that every routine takes for its last argument."""
    _check_nothing_is_missed(game)
    _check_fields_start_at_zero(game)
    if guard := _guard(type(game)):
        guard.check()
    return np.array([slot for setting in _settings(type(game)) for slot in setting.slots(game)], np.int64)


def _check_nothing_is_missed(game: Game) -> None:
    """Refuses a set-up that leaves something in `self` which compiled code would not see."""
    kind = type(game)
    known = {"seats", "watching", *layout(kind).fields, *(setting.name for setting in _settings(kind))}
    for name, value in vars(game).items():
        hides_another = (_has_default(kind, name) or callable(value)) and getattr(kind, name, value) is not value
        if name not in known and hides_another:
            raise InputError(f"{place_of(kind)}: `{name}` is set only for some options; set it for all in `__init__`")


def _check_fields_start_at_zero(game: Game) -> None:
    """Refuses a set-up that writes to a field which lasts a match, since compiled code would find it 0."""
    for name, spec in layout(type(game)).fields.items():
        if spec.lasts_match and getattr(game, name) != spec.blank(game.players):
            cause = f"the field `{name}` is set before the deal starts, but a field starts at 0; set it in `start`"
            raise InputError(f"{place_of(type(game))}: {cause}")


def load_settings(lanes: WideLanes, address: ir.Value, game: type[Game]) -> dict[str, Value]:
    """Gives the settings as compiled code sees them, given the address of their array."""
    slots = itertools.count()

    def load(blank: object) -> Operand:
        raw = lanes.load(lanes.address(address, next(slots)), ir.I64)
        return lanes.truth(raw) if blank is Blank.FLAG else raw

    loaded = {}
    for setting in _settings(game):
        leaves = [load(blank) for blank in shapes.leaves_of(ANYTHING, setting.shape, lanes)]
        loaded[setting.name] = shapes.build(setting.shape, iter(leaves))
    return loaded
