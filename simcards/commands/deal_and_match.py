"""`deal` and `match` open a game to step through from Python."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any, TypeVar, Unpack, cast

from simcards.analyses.play.game_in_progress import Deal, Match, resumed
from simcards.catalog.callables import Spec
from simcards.catalog.importing import MAX_SOURCE_BYTES
from simcards.catalog.repeating import is_self_contained, memo_for
from simcards.catalog.setup import MAX_NUMBER, Setup, open_seats
from simcards.commands.request import (
    Flags,
    Number,
    PluginFlags,
    TableFlags,
    check_flags,
    either,
    looks_like_a_path,
    plugins_of,
    request,
    start_of,
)
from simcards.model.options import Unit
from simcards.records import reading
from simcards.records.reading import Record
from simcards.stepping.game_state import GameState
from simcards.stepping.tiering import Tiers
from simcards.support.errors import SOURCE, InputError
from simcards.support.files import PathLike
from simcards.support.parsing import whole_number

Seating = Spec | Sequence[Spec | None] | None  # None leaves a seat, or all of them, to the caller
Opened = TypeVar("Opened", Deal, Match)

WORK_OF_LOADING = 1000  # a plugin, as `Tiers` counts work


class SetupFlags(PluginFlags, TableFlags, total=False):
    aim: str | None
    seed: Number | None
    start: Number


def setup_from(game: str, unit: Unit, flags: SetupFlags) -> tuple[Setup, int]:
    """Returns the set-up, and the number of its first game."""
    check_flags(flags, SetupFlags)
    asked = request(game, cast(Flags, flags), default_unit=unit)
    return asked.setup, start_of(asked.flags, room=0)


def only_record(source: reading.Records) -> Record:
    (_, first), *more = islice(reading.read_records(source), 2)
    if more:
        raise InputError("there is more than one record here, and only one game can be taken up.")
    return reading.as_record(first)


def _recorded(source: PathLike | Record, unit: Unit, flags: SetupFlags) -> tuple[GameState, Record]:
    check_flags(flags, SetupFlags)
    if not isinstance(source, str | os.PathLike | Mapping | list):
        raise InputError(f"give the name of a game, a record or its file, not {type(source).__name__}.")
    if flags.get("players") or either(flags, "rules") or either(flags, "hands"):
        raise InputError("a record has its own players, rules and hands, so leave those out.")
    record = only_record(source)
    state = resumed(record, plugins_of(flags), flags.get("seed", 0), flags.get("start", 0), flags.get("aim"))
    if state.setup.unit != unit:
        raise InputError(f"this is the record of a {state.setup.unit}; open it with `simcards.{state.setup.unit}`.")
    return state, record


def _content(path: Any) -> object:
    """Gives a plugin's path and bytes, or else an object that no request is remembered by."""
    with contextlib.suppress(OSError, TypeError, ValueError):
        if 0 < os.path.getsize(name := os.fspath(path)) <= MAX_SOURCE_BYTES:  # a pipe has no size, and is left unread
            with open(name, "rb", buffering=0) as file:
                return name, file.read()
    return None if path is None else object()


def _memo(source: object, unit: Unit, bots: Seating, flags: SetupFlags) -> list[Tiers]:
    """Gives the memo of a request, whatever its seed and number."""
    others = {**flags, "seed": 0, "start": 0}
    for name in flags.keys() & ("plugins", "plugin"):
        paths = others[name]
        others[name] = [_content(path) for path in (paths if isinstance(paths, list | tuple) else [paths])]
    return memo_for((source, unit, bots, others))


def _opened(kind: type[Opened], source: PathLike | Record, unit: Unit, bots: Seating, flags: SetupFlags) -> Opened:
    """Opens a game. Checking a request takes longer than a compiled deal, so a repeated one is only looked up."""
    memo = _memo(source, unit, bots, flags) if isinstance(source, str) else []
    if memo:
        seed = whole_number("--seed", flags.get("seed", 0), 0, MAX_NUMBER)
        return kind(memo[0], seed, start_of(cast(Flags, flags), room=0))
    state, record = None, None
    if isinstance(source, str) and not looks_like_a_path(source):
        setup, number = setup_from(source, unit, flags)
    else:
        state, record = _recorded(source, unit, flags)
        setup, number = state.setup, state.number
    tiers = Tiers(*open_seats(setup, bots))
    tiers.count(WORK_OF_LOADING * len(setup.plugins))
    game = kind(tiers, setup.seed, number, state, record)
    # The memo is another one if a plugin has been edited meanwhile.
    if tiers.loaded and _is_repeatable(tiers.line_up) and memo is _memo(source, unit, bots, flags):
        memo.append(tiers)
    return game


def _is_repeatable(line_up: Setup) -> bool:
    """Says whether the same request, with plugins of the same text, is sure to give the same line-up again."""
    texts = [vars(module)[SOURCE] for plugin in line_up.plugins for module in plugin.load.modules]
    return not line_up.policies and not line_up.definition.python_bots and all(map(is_self_contained, texts))


def deal(game: PathLike | Record, *, bots: Seating = None, **flags: Unpack[SetupFlags]) -> Deal:
    """Returns the cards of deal `start` of `simulate`, or the deal of a record, to be played a move at a time."""
    return _opened(Deal, game, "deal", bots, flags)


def match(game: PathLike | Record, *, bots: Seating = None, **flags: Unpack[SetupFlags]) -> Match:
    """Returns a match, as `deal` gives a deal. Each deal is dealt when the last is over."""
    return _opened(Match, game, "match", bots, flags)
