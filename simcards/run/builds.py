"""Which machine code plays a set-up. No result depends on it.

A short run is over before optimised code would be ready, so it gets a *draft*. Optimised code takes over when a run
looks long enough to repay the wait, or once the drafts of this process have run for that long.
"""

import contextlib
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from simcards.compiler import native
from simcards.compiler.lanes import Target
from simcards.engine import job as codes
from simcards.engine import parts, routines
from simcards.engine.kernel import Kernel
from simcards.engine.routines import Part
from simcards.engine.stepping import stepping_kernel
from simcards.model.strategy import Edition
from simcards.run import catalog
from simcards.run.effort import RULES_OF_THUMB_COST, effort
from simcards.run.setup import Setup

DRAFT_MOVES_A_SECOND = 5_000_000  # random ones, roughly
DRAFT_SLOWNESS = 32  # against optimised lanes, roughly
# Seconds that a draft may run. A plugin's next edit will make its code useless, while ours is kept for good.
PLUGINS_PATIENCE, OUR_PATIENCE = 1.5, 0.2


@dataclass
class _Account:
    """Of one part of one edition's kernel, in this process."""

    seconds: float = 0.0  # that its draft has run
    is_optimised: bool | None = None  # None until the cache has been asked


_accounts: defaultdict[tuple[Edition, Part], _Account] = defaultdict(_Account)
_lock = threading.Lock()


def _edition_to_compile(setup: Setup) -> Edition:
    """One of our games keeps its own code, which has no checks, as long as nothing of a plugin's takes part."""
    edition = setup.edition
    shipped = edition if edition.built_in else catalog.as_shipped(edition.game)
    if shipped is None or (shipped.advisers, shipped.features) != (edition.advisers, edition.features):
        return edition
    for chooser in (chooser for player in setup.seated for chooser in player.choosers):
        bots = [chooser.bot - 1] if codes.RANDOM < chooser.bot <= codes.MAX_BOTS else []
        habits = [place for place in range(len(edition.habits)) if chooser.habits >> codes.HABIT_SHIFT + place & 1]
        for places, given, ours in ((bots, edition.bots, shipped.bots), (habits, edition.habits, shipped.habits)):
            if any(place >= len(ours) or given[place] != ours[place] for place in places):
                return edition
    return shipped


def _playing_part(setup: Setup, is_watched: bool) -> Part:
    """Bots that search, have a mind or are in Python sit on the scalar path."""
    if not is_watched and not any(chooser.code for player in setup.seated for chooser in player.choosers):
        return routines.RANDOM
    is_scalar = setup.searches or setup.minds or setup.python_bots or setup.lanes is False
    return routines.ONE_BY_ONE if is_scalar else routines.BOTS


def _optimised_target(part: Part, lanes: bool | None) -> Target:
    is_scalar = part in (routines.ONE_BY_ONE, routines.TREES)
    return native.target(not is_scalar and (native.use_lanes() if lanes is None else lanes))


@lru_cache(maxsize=1024)
def _needs(setup: Setup, is_watched: bool) -> tuple[Edition, Part, float]:
    """Also the seconds that a draft takes over one game. A mind's own code is no part of that."""
    seconds = effort(setup, mind_cost=RULES_OF_THUMB_COST) / DRAFT_MOVES_A_SECOND
    return _edition_to_compile(setup), _playing_part(setup, is_watched), seconds


@dataclass(frozen=True)
class Build:
    edition: Edition
    part: Part  # that plays the games
    target: Target  # for that part
    account: _Account

    @staticmethod
    def of(setup: Setup, *, games: float, is_watched: bool = False) -> "Build":
        """For playing so many games next. Whoever asks for a path gets optimised code."""
        edition, part, seconds_a_game = _needs(setup, is_watched)
        busiest = routines.PLAYOUTS if setup.searches else part
        patience = OUR_PATIENCE if edition.built_in else PLUGINS_PATIENCE
        with _lock:
            account = _accounts[edition, busiest]
        if account.is_optimised is None:
            account.is_optimised = parts.is_cached(edition, busiest, _optimised_target(busiest, None))
        if account.seconds + games * seconds_a_game > patience:
            account.is_optimised = True
        is_optimised = account.is_optimised or setup.lanes or native.chosen_path() != "auto"
        return Build(edition, part, _optimised_target(part, setup.lanes) if is_optimised else native.DRAFT, account)

    @property
    def is_draft(self) -> bool:
        return self.target.is_draft

    def for_playing(self) -> Kernel:
        return parts.kernel(self.edition, self.part, self.target)

    def for_hosting(self) -> Kernel:
        """It stops wherever a Python bot must move."""
        return stepping_kernel(self.edition, self.target)

    def for_searching(self) -> tuple[Kernel, Kernel]:
        """For one world at a time, and for many."""
        scalar, wide = (
            parts.kernel(self.edition, part, native.DRAFT if self.is_draft else _optimised_target(part, None))
            for part in (routines.TREES, routines.PLAYOUTS)
        )
        return scalar, wide

    @contextlib.contextmanager
    def timed(self) -> Iterator[None]:
        """For each call of its code."""
        began = time.thread_time()
        yield
        if self.is_draft:
            self.account.seconds += time.thread_time() - began
