"""Compiles the engine for one game: once for all its options, player counts, bots and habits."""

import ctypes
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir

from simcards.compiler import native
from simcards.compiler.lanes import I64, POINTER, Lanes, Target
from simcards.compiler.memory import Record, Seats
from simcards.compiler.statements import Checks, inline
from simcards.engine.job import Job, Lane
from simcards.engine.routines import routines_for
from simcards.model.fields import as_int64, layout
from simcards.model.game import Game, option_attribute, options_of
from simcards.model.strategy import Edition
from simcards.support import cache as disk
from simcards.support.arrays import Int64s

_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * 4)


def _setting_names(game: type[Game]) -> list[str]:
    return [
        "players",
        "in_match",
        "recording",
        "cards",
        "cards_each",
        *(option_attribute(game, name) for name in options_of(game)),
    ]


def settings_of(game: Game) -> Int64s:
    """What stays the same throughout a run, as every routine takes it for its last argument."""
    return np.array([as_int64(getattr(game, name)) for name in _setting_names(type(game))], dtype=np.int64)


def _emit(module: ir.Module, routine: Any, edition: Edition, target: Target, complaints: dict[int, str]) -> None:
    function = ir.Function(module, ir.FunctionType(I64, [POINTER] * 4), routine.__name__)
    function.attributes.add("noinline")
    for argument in function.args:
        argument.add_attribute("noalias")
    job, lane, state, settings = function.args
    lanes, game = Lanes(function, target), edition.game
    known = {
        name: lanes.builder.load(lanes.address(settings, place), typ=I64)
        for place, name in enumerate(_setting_names(game))
    }
    fewest, most = min(game.player_counts), max(game.player_counts)
    if fewest == most:
        known["players"] = most
    seats = Seats(fewest, most, known["players"])
    records = [
        Record(Job, job, seats, uniform=True),
        Record(Lane, lane, seats, known={"edition": edition}),
        Record(game, state, seats, known=known | {"seats": seats, "__class__": game}),
    ]
    inline(lanes, Checks(lanes.address(job, layout(Job).slots["complaint"]), complaints), routine, records, {})
    lanes.builder.ret(I64(0))


def _generate(edition: Edition, target: Target) -> tuple[str, dict[int, str]]:
    module, complaints = ir.Module(), dict[int, str]()
    for routine in routines_for(target.width):
        _emit(module, routine, edition, target, complaints)
    return str(module), complaints


@dataclass(frozen=True)
class Kernel:
    width: int
    library: native.Library
    routines: dict[str, Callable[..., int]]

    def allocate(self, record: type) -> Int64s:
        """Zeroed memory for a record: a row a slot, a column a lane, on a cache line's boundary."""
        size = layout(record).size * self.width
        memory = np.zeros(size + 8, dtype=np.int64)
        return memory[-memory.ctypes.data % 64 // 8 :][:size].reshape(-1, self.width)

    def call(self, routine: Callable[..., None], *memory: Any) -> None:
        """Runs a routine on a job, a lane, a game and its settings, with the interpreter's lock released."""
        self.routines[routine.__name__](*(block.ctypes.data for block in memory))

    def address(self, routine: Callable[..., None]) -> int:
        return self.library.address(routine.__name__)


@cache
def _kernel(edition: Edition, target: Target) -> Kernel:
    generate = cache(lambda: _generate(edition, target))
    if edition.built_in:
        key = repr((edition.game.name, target, disk.source_digest(*disk.GAME_SOURCES)))
    else:  # whatever a plugin imports or computes, this text says all that its code will do
        key = hashlib.sha256(repr(generate()).encode()).hexdigest()
    names = tuple(routine.__name__ for routine in routines_for(target.width))
    path = "scalar" if target.width == 1 else "lanes"
    library = native.load(key, f"{edition.game.name} ({path})", names, generate)
    return Kernel(target.width, library, {name: _SIGNATURE(library.address(name)) for name in names})


def kernel(edition: Edition, lanes: bool) -> Kernel:
    with native.lock:
        return _kernel(edition, native.target(lanes))
