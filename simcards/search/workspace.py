"""The memory that a search works in, and where the engine's fields lie."""

from collections import namedtuple
from typing import Any

import numpy as np

from simcards.engine.job import Job, Lane
from simcards.model.fields import MAX_SEATS, layout
from simcards.model.game import Game

HOLDERS = MAX_SEATS + 1  # the last holds the undealt cards
MOVES = 64
BATCH = 32  # worlds that the expert plays between looks; every lane width divides it
JUST_SAMPLE = 0  # in place of a bot: leave one world in the workspace
NODE_WORDS = 8
MAX_CARDS = 56
MAX_WAYS = 9**7  # seven kinds of holder with eight cards each

SCALARS = (
    *("size", "keep", "settings", "sign", "tests_worlds", "infers", "guide", "exhaustive", "fault"),
    *("job", "seen", "game", "table", "enter", "step", "play_out", "weigh", "suggest"),  # one lane
    *("width", "wide_game", "wide_table", "wide_enter", "wide_step", "wide_play_out"),
    *("a", "b", "drawn", "asker", "hand", "groups", "states", "bound", "free", "ways", "nodes"),
)
ROWS = {
    **dict.fromkeys(("room", "lacks", "group", "group_room", "group_lacks", "stride", "spare", "group_spare"), HOLDERS),
    **dict.fromkeys(("world", "truth"), HOLDERS),
    **dict.fromkeys(("cards", "moves", "live", "tries", "sums", "points", "point_squares", "lane_moves"), MOVES),
    "products": MOVES * MOVES,
    "values": MOVES * BATCH,
    "worlds": BATCH * (HOLDERS + 2),
    "path": 2048,
}
WORK = np.dtype([*((name, np.int64) for name in SCALARS), *((name, np.int64, size) for name, size in ROWS.items())])


def _slots(record: type) -> Any:
    """As a named tuple, which numba treats as constants."""
    slots = layout(record).slots
    return namedtuple(f"{record.__name__}Slots", slots)(**slots)


# Fields of `Game` come first in every game, so these hold for all.
G, T, J = _slots(Game), _slots(Lane), _slots(Job)
