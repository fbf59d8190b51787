"""Which machine code plays a set-up. No result depends on it.

A short run is over before optimised code would be ready, so it gets a *draft*. Optimised code takes over when a run
looks long enough to repay the wait, or once the drafts of this process have run for that long. Each part of a kernel is
judged by itself, since a search spends nearly all its time in one. A long run may get a third kind of
code, which serves only line-ups like its own.
"""

import contextlib
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from simcards.catalog import registry
from simcards.catalog.effort import RULES_OF_THUMB_COST, effort
from simcards.catalog.setup import Setup
from simcards.catalog.specs import Chooser
from simcards.compiler import native
from simcards.compiler.lanes import Target
from simcards.engine import job as codes
from simcards.engine import parts, routines
from simcards.engine.kernel import Kernel
from simcards.engine.rounds import OneBot
from simcards.engine.routines import Part
from simcards.engine.stepping import stepping_kernel
from simcards.model.game import Game, has_chance
from simcards.model.strategy import GameDefinition
from simcards.search.searcher import DEEP_SEARCHES

DRAFT_MOVES_A_SECOND = 5_000_000  # random ones, roughly
DRAFT_SLOWNESS = 32  # against optimised lanes, roughly
SHARE_OF_TESTS = 0.1  # what a game's own test of each world adds to a search, roughly
# Seconds that a draft may run. A plugin's next edit will make its code useless, while ours is kept for good.
PLUGINS_PATIENCE, OUR_PATIENCE = 1.5, 0.2
# Moves, in one run or in all of this process, from which a line-up gets code of its own: for a policy, and for one
# bot of rules.
POLICYS_LONG_RUN, OUR_LONG_RUN, PLUGINS_LONG_RUN = 2_000_000, 100_000_000, 500_000_000


@dataclass
class _Account:
    """Of one part of one edition's kernel, in this process."""

    seconds: float = 0.0  # that its draft has run
    long_runs: float = 0.0  # for a `_special_part`: the games played so far, as a share of its `long_run`
    is_optimised: bool | None = None  # None until the cache has been asked


class _Special(NamedTuple):
    """A faster part that serves only some line-ups."""

    part: Part
    long_run: float  # the games from which it is worth the wait


_accounts: defaultdict[tuple[GameDefinition, Part], _Account] = defaultdict(_Account)
_lock = threading.Lock()


def _definition_to_compile(setup: Setup) -> GameDefinition:
    """One of our games keeps its own code, which has no checks, as long as nothing of a plugin's takes part."""
    definition = setup.definition
    shipped = definition if definition.built_in else registry.as_shipped(definition.game)
    if shipped is None or (shipped.advisers, shipped.features) != (definition.advisers, definition.features):
        return definition
    for chooser in (chooser for player in setup.seated for chooser in player.choosers):
        bots = [chooser.bot - 1] if codes.RANDOM < chooser.bot <= codes.MAX_BOTS else []
        habits = [place for place in range(len(definition.habits)) if chooser.habits >> codes.HABIT_SHIFT + place & 1]
        for places, given, ours in ((bots, definition.bots, shipped.bots), (habits, definition.habits, shipped.habits)):
            if any(place >= len(ours) or given[place] != ours[place] for place in places):
                return definition
    return shipped


def _playing_part(setup: Setup, is_watched: bool) -> Part:
    """Bots that search, have a mind or are in Python sit on the scalar path."""
    if not is_watched and not any(chooser.code for player in setup.seated for chooser in player.choosers):
        return routines.RANDOM
    is_scalar = setup.searches or setup.policies or setup.python_bots or setup.lanes is False
    return routines.ONE_BY_ONE if is_scalar else routines.BOTS


def _choosers(setup: Setup) -> list[Chooser]:
    return [chooser for player in setup.seated for chooser in player.choosers]


def _policy_suits_lanes(setup: Setup) -> bool:
    """They have room for one policy, and gain only if it makes most of the moves. A plugin's rules might fail as it
    tries a move, which would stop all lanes."""
    is_alone = len(setup.policies) == 1 and not (setup.searches or setup.python_bots)
    makes_most = 2 * sum(chooser.bot == codes.LEARNED for chooser in _choosers(setup)) > len(_choosers(setup))
    return is_alone and makes_most and registry.bare(setup.definition).built_in


def _only_bot(setup: Setup) -> int:
    """The number of the one bot that sits with `random`, if it neither talks nor has habits; or else 0."""
    seated = {chooser.code for chooser in _choosers(setup)} - {codes.RANDOM}
    return next((number for number, bot in setup.definition.numbered_bots if seated == {number} and not bot.talk), 0)


def _moves_in_a_game(setup: Setup) -> float:
    """Roughly. `effort` counts only the cards that are dealt, but where seats draw, much of the pack is played."""
    game, dealt_moves = setup.new_game(), effort(setup.with_bots(["random"]))
    draws = has_chance(type(game))
    return dealt_moves * (game.cards.bit_count() / (game.players * game.cards_each) if draws else 1)


@lru_cache(maxsize=1024)
def _special_part(setup: Setup, is_watched: bool) -> _Special | None:
    if setup.lanes is False:
        return None
    moves = _moves_in_a_game(setup)
    if _policy_suits_lanes(setup):
        return _Special(routines.POLICY, POLICYS_LONG_RUN / moves)
    if not is_watched and setup.definition.game.round_start and (bot := _only_bot(setup)):
        long_run = OUR_LONG_RUN if _definition_to_compile(setup).built_in else PLUGINS_LONG_RUN
        is_alone = all(chooser.code for chooser in _choosers(setup))
        return _Special(routines.for_one_bot(OneBot(bot, setup.players, is_alone)), long_run / moves)
    return None


def _takes_over(definition: GameDefinition, part: Part, long_run: float, games: float) -> bool:
    """Whether to play with a `_special_part`. Once it is there, it serves short runs too."""
    if native.chosen_path() == "scalar" or not native.target(lanes=False).spare_lanes:
        return False
    with _lock:
        account = _accounts[definition, part]
    if account.is_optimised is None:
        account.is_optimised = part is not routines.POLICY and parts.is_cached(
            definition, part, _optimised_target(part, None)
        )
    account.is_optimised = account.is_optimised or account.long_runs + games / long_run >= 1
    return account.is_optimised


def _optimised_target(part: Part, lanes: bool | None) -> Target:
    if part.registers:
        return native.narrow_target(part.registers)
    is_scalar = part in (routines.ONE_BY_ONE, routines.WORLDS, routines.TREES)
    return native.target(not is_scalar and (native.use_lanes() if lanes is None else lanes))


def _part_for(search: int) -> Part:
    """Where a search spends its time."""
    return routines.TREES if search in DEEP_SEARCHES else routines.PLAYOUTS


@lru_cache(maxsize=1024)
def _needs(setup: Setup, is_watched: bool) -> tuple[GameDefinition, Part, dict[Part, float]]:
    """Also the seconds that the drafts of the searches' parts, and of the one that plays, take over one game. A mind's
    own code is no part of that."""
    playing = _playing_part(setup, is_watched)

    def seconds_in(part: Part) -> float:
        def counts(chooser: Chooser) -> bool:
            return part is (_part_for(chooser.bot) if chooser.searches else playing)

        return effort(setup, RULES_OF_THUMB_COST, counts) / DRAFT_MOVES_A_SECOND

    seconds = {part: seconds_in(part) for part in (playing, routines.PLAYOUTS, routines.TREES)}
    seconds[routines.WORLDS] = (
        seconds[routines.PLAYOUTS] * SHARE_OF_TESTS * (setup.definition.game.fits is not Game.fits)
    )
    return _definition_to_compile(setup), playing, seconds


def _is_optimised(definition: GameDefinition, part: Part, coming_seconds: float) -> bool:
    with _lock:
        account = _accounts[definition, part]
    if account.is_optimised is None:
        account.is_optimised = parts.is_cached(definition, part, _optimised_target(part, None))
    if account.seconds + coming_seconds > (OUR_PATIENCE if definition.built_in else PLUGINS_PATIENCE):
        account.is_optimised = True
    return account.is_optimised


@dataclass(frozen=True)
class Build:
    definition: GameDefinition
    part: Part  # that plays the games
    lanes: bool | None  # as the set-up asks
    seconds: Mapping[Part, float]  # that the draft of each part would take over the coming games
    special: _Special | None  # whether or not it is the one that plays

    @staticmethod
    def of(setup: Setup, *, games: float, is_watched: bool = False) -> "Build":
        """For playing so many games next."""
        definition, part, seconds_a_game = _needs(setup, is_watched)
        special = _special_part(setup, is_watched)
        if special and _takes_over(definition, *special, games):
            part, seconds_a_game = special.part, {special.part: seconds_a_game[part]}
        coming = {one: games * seconds for one, seconds in seconds_a_game.items()}
        return Build(definition, part, setup.lanes, coming, special)

    def count_played(self, games: int) -> None:
        """Many short runs, as in a report, add up to a long one."""
        if self.special:
            with _lock:
                _accounts[self.definition, self.special.part].long_runs += games / self.special.long_run

    def _target_for(self, part: Part) -> Target:
        """Whoever asks for a path gets optimised code."""
        is_asked_for = self.lanes or native.chosen_path() != "auto"
        if not (is_asked_for or _is_optimised(self.definition, part, self.seconds.get(part, 0))):
            return native.DRAFT
        return _optimised_target(part, self.lanes if part is self.part else None)

    @cached_property
    def _targets(self) -> dict[Part, Target]:
        """Of the parts that take time."""
        return {part: self._target_for(part) for part, seconds in self.seconds.items() if seconds}

    @property
    def target(self) -> Target:
        """For the part that plays."""
        return self._targets.get(self.part) or self._target_for(self.part)

    @cached_property
    def _expected_seconds(self) -> dict[Part, float]:
        return {part: self.seconds[part] / (1 if to.is_draft else DRAFT_SLOWNESS) for part, to in self._targets.items()}

    @property
    def slowness(self) -> float:
        """How many times as long it takes as optimised code would."""
        optimised = sum(self.seconds.values()) / DRAFT_SLOWNESS
        return sum(self._expected_seconds.values()) / optimised if optimised else 1

    def _kernel(self, part: Part) -> Kernel:
        return parts.kernel(self.definition, part, self._targets.get(part) or self._target_for(part))

    def for_playing(self) -> Kernel:
        return self._kernel(self.part)

    def for_hosting(self) -> Kernel:
        """It stops wherever a Python bot must move."""
        return stepping_kernel(self.definition, self.target)

    def for_searching(self, searches: Collection[int]) -> tuple[Kernel, Kernel | None]:
        """For one world at a time, and for many if any of these searches plays out so."""
        needed = set(map(_part_for, searches))
        scalar = self._kernel(routines.TREES if routines.TREES in needed else routines.WORLDS)
        return scalar, self._kernel(routines.PLAYOUTS) if routines.PLAYOUTS in needed else None

    @contextlib.contextmanager
    def timed(self, search: int | None = None) -> Iterator[None]:
        """For each call of its code. If that is for one `search` alone, it may be one that has no seat."""
        began = time.thread_time()
        yield
        taken, shares = time.thread_time() - began, self._expected_seconds if search is None else {_part_for(search): 1}
        for part, share in shares.items():
            with _lock:
                _accounts[self.definition, part].seconds += taken * share / sum(shares.values())
