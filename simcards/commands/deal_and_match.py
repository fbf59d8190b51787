"""`deal` and `match` open a game to step through from Python."""

import os
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import TypedDict, Unpack, cast

from simcards.analyses.play.game_in_progress import Deal, Match, resumed
from simcards.catalog.callables import Spec
from simcards.catalog.setup import Pairs, Setup
from simcards.commands.request import Flags, Number, Plugins, check_flags, either, plugins_of, request, start_of
from simcards.model.options import Unit
from simcards.records import reading
from simcards.records.reading import Record
from simcards.stepping.game_state import GameState
from simcards.support.errors import InputError
from simcards.support.files import PathLike

Seating = Spec | Sequence[Spec | None] | None  # None leaves a seat, or all of them, to the caller


class SetupFlags(TypedDict, total=False):
    aim: str | None
    seed: Number | None
    start: Number
    players: Number | None
    rules: Pairs
    rule: Pairs
    hands: Pairs
    hand: Pairs
    plugins: Plugins
    plugin: Plugins


def setup_from(game: str, unit: Unit, flags: SetupFlags) -> tuple[Setup, int]:
    """Returns the set-up, and the number of its first game."""
    check_flags(flags, SetupFlags)
    asked = request(game, cast(Flags, flags), default_unit=unit)
    return asked.setup, start_of(asked.flags, room=0)


def looks_like_a_path(name: str) -> bool:
    """Tells whether a name has a dot or a slash, as no game's has."""
    return any(mark in name for mark in (".", "/", os.sep))


def only_record(source: reading.Records) -> Record:
    (_, first), *more = islice(reading.read_records(source), 2)
    if more:
        raise InputError("there is more than one record here, and only one game can be taken up.")
    return reading.as_record(first)


def _opened(source: PathLike | Record, unit: Unit, flags: SetupFlags) -> tuple[GameState, Record | None]:
    if isinstance(source, str) and not looks_like_a_path(source):
        return GameState(*setup_from(source, unit, flags)), None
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


def deal(game: PathLike | Record, *, bots: Seating = None, **flags: Unpack[SetupFlags]) -> Deal:
    """Returns the cards of deal `start` of `simulate`, or the deal of a record, to be played a move at a time."""
    return Deal(*_opened(game, "deal", flags), bots)


def match(game: PathLike | Record, *, bots: Seating = None, **flags: Unpack[SetupFlags]) -> Match:
    """Returns a match, as `deal` gives a deal. Each deal is dealt when the last is over."""
    return Match(*_opened(game, "match", flags), bots)
