"""Chooses the machine code that plays a set-up, by counting work. No result depends on the choice.

There is one rule. Each part of a game's code starts unoptimised, which is quick to compile. It is replaced by faster
code once the work that this process has asked of it, with the run that is about to start, reaches a threshold. Work is
counted in random moves, as `catalog.effort` estimates them.

SIMCARDS_BUILD pins the choice to one of BUILDS. SIMCARDS_PATH overrides it, and so does a set-up that asks for lanes.
"""

import os
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache, partial

from simcards.catalog import registry
from simcards.catalog.effort import RULES_OF_THUMB_COST, move_cost, moves_of_a_seat
from simcards.catalog.setup import Setup
from simcards.catalog.specs import Chooser
from simcards.compiler.backend import native
from simcards.compiler.backend.simd import Target
from simcards.engine import job as codes
from simcards.engine import parts
from simcards.engine.job import DEEP_SEARCHES, OneBot
from simcards.engine.kernel import Kernel
from simcards.engine.parts import Part
from simcards.engine.stepping import stepping_kernel
from simcards.model.game import Game, has_chance
from simcards.model.strategy import GameDefinition
from simcards.runner.jobs import choosers_of
from simcards.support.parsing import named

BUILDS = UNOPTIMISED, SCALAR, LANES, SPECIALISED = ("unoptimised", "scalar", "lanes", "specialised")
AUTO = "auto"  # in place of a build: the count of work decides

# The thresholds, for a built-in game and for a plugin. A plugin's next edit makes its code useless, so it waits longer.
# Unoptimised code plays about five million random moves a second.
OPTIMISED_FROM = 250_000, 7_500_000
ONE_BOT_FROM = 100_000_000, 500_000_000  # code for one bot of rules and one number of players
POLICY_FROM = 2_000_000, 2_000_000  # a policy in lanes

FITS_SHARE = 0.1  # what a game's own `fits` adds to the work of a flat search, roughly


@dataclass
class _Ledger:
    """The work asked of one part of one game's code. Threads may lose a count, which does no harm."""

    done: float = 0
    foreseen: float = 0  # by the end of the longest run so far, so that all its chunks get the same code


@lru_cache(maxsize=512)
def _ledger(definition: GameDefinition, part: Part) -> _Ledger:
    return _Ledger()


def _strategies_used(definition: GameDefinition, choosers: list[Chooser]) -> list[object]:
    """Lists the compiled strategies that have a part in these choosers' moves, with their numbers."""
    bots = [(number, bot) for number, bot in definition.numbered_bots if any(one.bot == number for one in choosers)]
    numbered_habits = enumerate(definition.habits, codes.HABIT_SHIFT)
    habits = [(bit, habit) for bit, habit in numbered_habits if any(one.habits >> bit & 1 for one in choosers)]
    return [bots, habits, definition.advisers, definition.features]


def _definition_to_compile(definition: GameDefinition, choosers: list[Chooser]) -> GameDefinition:
    """Gives the definition whose code will play. One of our games keeps its own code, which has no checks, as long as
    nothing of a plugin's takes part."""
    shipped = definition.checked and registry.as_shipped(definition.game)
    if shipped and _strategies_used(shipped, choosers) == _strategies_used(definition, choosers):
        return shipped
    return definition


def _general_part(setup: Setup, choosers: list[Chooser], is_watched: bool) -> Part:
    """Gives the part that can play any line-up of this kind. Searches, policies and Python bots sit in scalar code."""
    if not is_watched and not any(chooser.code for chooser in choosers):
        return parts.RANDOM
    is_scalar = setup.searches or setup.policies or setup.python_bots or setup.lanes is False
    return parts.ONE_BY_ONE if is_scalar else parts.BOTS


def _specialised_part(setup: Setup, choosers: list[Chooser], is_watched: bool) -> Part | None:
    """Gives a faster part that serves only line-ups like this one, if there is any.

    Lanes have room for one policy, and gain only if it makes most of the moves. A plugin's rules might fail as it
    tries a move, which would stop all lanes. A bot of rules must sit with `random` alone, without talk or habits.
    """
    if setup.lanes is False or setup.searches or setup.python_bots or not native.target(lanes=False).spare_lanes:
        return None
    policy_makes_most = 2 * sum(chooser.bot == codes.LEARNED for chooser in choosers) > len(choosers)
    if len(setup.policies) == 1 and policy_makes_most and registry.bare(setup.definition).built_in:
        return parts.POLICY
    seated = {chooser.code for chooser in choosers}
    for number, bot in setup.definition.numbered_bots:
        if seated - {codes.RANDOM} == {number} and not (bot.talk or is_watched) and setup.definition.game.round_start:
            return parts.for_one_bot(OneBot(number, setup.players, is_alone=codes.RANDOM not in seated))
    return None


def _work_of_a_move(game: Game, playing: Part, chooser: Chooser) -> tuple[Part, int]:
    """Gives the part that does it, and how much it is. A policy's or a Python bot's own code is in no part."""
    if chooser.searches:
        return parts.TREES if chooser.bot in DEEP_SEARCHES else parts.PLAYOUTS, move_cost(game, chooser)
    return playing, min(move_cost(game, chooser), RULES_OF_THUMB_COST)


@lru_cache(maxsize=256)
def _needs(setup: Setup, is_watched: bool) -> tuple[GameDefinition, Part, Part | None, dict[Part, float]]:
    """Gives what to compile, the general and the specialised part that could play, and each part's work in a game."""
    game, choosers = setup.new_game(), choosers_of(setup)
    general, specialised = _general_part(setup, choosers, is_watched), _specialised_part(setup, choosers, is_watched)
    work = defaultdict[Part, float](float)
    for player in setup.seated:
        part, cost = _work_of_a_move(game, general, max(player.choosers, key=partial(move_cost, game)))
        work[part] += cost * moves_of_a_seat(game)
    if type(game).fits is not Game.fits:
        work[parts.WORLDS] = FITS_SHARE * work[parts.PLAYOUTS]
    if specialised:  # where seats draw, much of the pack is played
        cards = game.cards.bit_count() if has_chance(type(game)) else game.players * game.cards_each
        work[specialised] = moves_of_a_seat(game) * cards / game.cards_each
    return _definition_to_compile(setup.definition, choosers), general, specialised, dict(work)


class Build:
    """The code with which to play so many games of a set-up next."""

    def __init__(self, setup: Setup, *, games: float, is_watched: bool = False) -> None:
        self.setup, self._games = setup, games
        self.definition, self.part, specialised, self._work = _needs(setup, is_watched)
        path = LANES if setup.lanes else native.chosen_path()
        pinned = named("SIMCARDS_BUILD", os.environ.get("SIMCARDS_BUILD") or AUTO, (AUTO, *BUILDS))
        if specialised and path != SCALAR and (self._is_due(specialised) if pinned == AUTO else pinned == SPECIALISED):
            self.part = specialised
        self._choice = pinned if path == AUTO else path
        self.target = self._target_for(self.part, may_use_lanes=setup.lanes is not False)

    def _is_due(self, part: Part) -> bool:
        """Says whether a part has earned faster code, counting the games that are to come."""
        ledger = _ledger(self.definition, part)
        ledger.foreseen = max(ledger.foreseen, ledger.done + self._games * self._work.get(part, 0))
        ours, plugins = POLICY_FROM if part is parts.POLICY else ONE_BOT_FROM if part.registers else OPTIMISED_FROM
        return ledger.foreseen >= (ours if self.definition.built_in else plugins)

    def _target_for(self, part: Part, may_use_lanes: bool = True) -> Target:
        if part.registers:
            return native.narrow_target(part.registers)
        if self._choice == UNOPTIMISED or (self._choice == AUTO and not self._is_due(part)):
            return native.UNOPTIMISED
        prefers_lanes = self._choice == LANES or (self._choice != SCALAR and native.use_lanes())
        return native.target(prefers_lanes and may_use_lanes and part.suits_lanes)

    def for_playing(self) -> Kernel:
        if self.setup.python_bots:
            return stepping_kernel(self.definition, self.target)
        return parts.kernel(self.definition, self.part, self.target)

    def for_one_move(self) -> Kernel:
        """Gives the code that asks a bot about one position. The set-up must not allow lanes."""
        return parts.kernel(self.definition, parts.ONE_MOVE, self.target)

    def for_searching(self, searches: frozenset[int]) -> tuple[Kernel, Kernel | None]:
        """Gives the code for one world at a time, and that for many if any of these searches is flat."""
        scalar = self._kernel(parts.WORLDS if searches.isdisjoint(DEEP_SEARCHES) else parts.TREES)
        return scalar, None if searches.issubset(DEEP_SEARCHES) else self._kernel(parts.PLAYOUTS)

    def _kernel(self, part: Part) -> Kernel:
        return parts.kernel(self.definition, part, self._target_for(part))

    def count_games(self, games: int) -> None:
        """Notes games that were played, since many short runs, as in a report, add up to a long one."""
        for part, work in self._work.items():
            _ledger(self.definition, part).done += games * work

    def count_move(self, game: Game, chooser: Chooser) -> None:
        """Notes a question to a bot about one position."""
        part, work = _work_of_a_move(game, self.part, chooser)
        _ledger(self.definition, part).done += work
