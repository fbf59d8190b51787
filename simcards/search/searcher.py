"""Sets up the memory of a search for one game, and loads its code."""

import ctypes
from functools import cache
from importlib.metadata import version

import numpy as np

from simcards.compiler import native
from simcards.engine import searching
from simcards.engine.job import Job, Lane
from simcards.engine.kernel import kernel, settings_of
from simcards.model.fields import layout
from simcards.model.game import Game
from simcards.model.strategy import Edition
from simcards.search.layout import MAX_WAYS, NODE_WORDS, WORK, J
from simcards.support import cache as disk
from simcards.support.arrays import Int64s, StopFlag

_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * 3)


def _generate() -> tuple[str, None]:
    from simcards.search.search import llvm_text  # numba is imported only when there is something to compile

    return llvm_text()


@cache
def _library() -> native.Library:
    return native.load(
        repr((disk.source_digest(*disk.SEARCH_SOURCES), version("numba"))), "the search", ("search",), _generate
    )


def search_address() -> int:
    with native.lock:
        return _library().address("search")


class Searcher:
    """All that one thread needs to search in one game. It serves a job by `attach`."""

    def __init__(self, edition: Edition, game: Game, tree_size: int, stop: StopFlag) -> None:
        narrow, wide, shape = kernel(edition, False), kernel(edition, native.use_lanes()), layout(edition.game)
        keep = np.full(shape.size, -1, dtype=np.int64)
        for name, spec in shape.fields.items():
            keep[shape.span(name)] = 0 if spec.secret else -1
        self.job = np.zeros(layout(Job).size, dtype=np.int64)
        game.recording = False
        self._memory = memory = {
            "keep": keep,
            "settings": settings_of(game),
            "job": self.job,
            "seen": narrow.allocate(edition.game),
            "game": narrow.allocate(edition.game),
            "table": narrow.allocate(Lane),
            "wide_game": wide.allocate(edition.game),
            "wide_table": wide.allocate(Lane),
            "ways": np.empty(MAX_WAYS),
            "nodes": np.empty((tree_size + 1) * NODE_WORDS, dtype=np.int64),
        }
        self._stop = stop
        self.job[J.stop], self.job[J.view] = stop.ctypes.data, memory["seen"].ctypes.data
        for table in (memory["table"], memory["wide_table"]):
            table[layout(Lane).slots["active"]] = 1

        self.work = work = np.zeros((), dtype=WORK)
        for name, block in memory.items():
            work[name] = block.ctypes.data
        for routine in (searching.enter, searching.step, searching.play_out):
            work[routine.__name__], work[f"wide_{routine.__name__}"] = narrow.address(routine), wide.address(routine)
        work["weigh"], work["suggest"] = narrow.address(searching.weigh), narrow.address(searching.suggest)
        work["size"], work["width"], work["sign"] = shape.size, wide.width, -1 if game.low_wins else 1
        work["tests_worlds"] = edition.game.fits is not Game.fits
        work["infers"] = edition.adviser("plausibility") is not None
        work["guide"] = edition.bot_number("heuristic")

    def attach(self, job: Int64s) -> None:
        job[J.search], job[J.workspace] = search_address(), self.work.ctypes.data

    def ask(self, job: Int64s, table: Int64s, game: Int64s) -> int:
        """Runs the search that `table` asks for, outside any deal of the engine's."""
        return int(_SIGNATURE(search_address())(job.ctypes.data, table.ctypes.data, game.ctypes.data))
