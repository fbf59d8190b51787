"""Chooses the machine code that plays a set-up, by counting work. No result depends on the choice.

There is one rule. Each part of a game's code starts unoptimised, which is quick to compile. It earns a faster build
once the work that this process has asked of it, with the run that is about to start, reaches that build's entry in
THRESHOLDS. Work is counted in random moves, as `catalog.effort` estimates them. Code in lanes that an
earlier process has left in the cache costs nothing, and is used at once.

Two settings can overrule that. SIMCARDS_BUILD pins one of BUILDS. A *path*, which SIMCARDS_PATH or the set-up may
choose, says whether games are played one at a time or in lanes. It always gets optimised code, whatever is pinned.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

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
from simcards.engine.outside_moves import outside_moves_kernel
from simcards.engine.parts import CodePart
from simcards.engine.replaying import REPLAYS
from simcards.engine.secrecy import is_replayed
from simcards.model.game import Game, has_chance
from simcards.model.strategy import GameDefinition
from simcards.runner.jobs import choosers_of
from simcards.support.parsing import named

BUILDS = UNOPTIMISED, SCALAR, LANES, SPECIALISED = ("unoptimised", "scalar", "lanes", "specialised")
AUTO = "auto"  # in place of a build: the count of work decides
ANY_PATH, SCALAR_PATH, LANES_PATH = "auto", "scalar", "lanes"

# The work that earns each build. Unoptimised code plays about forty million random moves a second.
THRESHOLDS = {parts.OPTIMISED: 2_000_000, parts.FOR_A_POLICY: 2_000_000, parts.FOR_ONE_BOT: 100_000_000}
# A plugin's next edit makes its code useless, so it waits longer.
PLUGIN_THRESHOLDS = THRESHOLDS | {parts.OPTIMISED: 7_500_000, parts.FOR_ONE_BOT: 500_000_000}

FITS_SHARE = 0.1  # what a game's own `fits` adds to the work of a flat search, roughly
REPLAYS_SHARE = 10  # and what replays add to that of any search. It is from under 1 to over 100, as few worlds fit.


@dataclass
class _Ledger:
    """The work asked of one part of one game's code. Threads may lose a count, which does no harm."""

    done: float = 0
    foreseen: float = 0  # by the end of the longest run so far, so that all its chunks get the same code

    def expect(self, work: float) -> None:
        self.foreseen = max(self.foreseen, self.done + work)


@lru_cache(maxsize=512)
def _ledger(definition: GameDefinition, part: CodePart) -> _Ledger:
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


def _general_part(setup: Setup, choosers: list[Chooser], keeps_log: bool) -> CodePart:
    """Gives the part that can play any line-up of this kind. Searches, policies and Python bots sit in scalar code."""
    if not keeps_log and not any(chooser.code for chooser in choosers):
        return parts.RANDOM
    if setup.searches or setup.policies or setup.python_bots or setup.lanes is False:
        return parts.SCALAR_BOTS
    return parts.BOTS


def _specialised_part(setup: Setup, choosers: list[Chooser], keeps_log: bool) -> CodePart | None:
    """Gives a faster part that serves only line-ups like this one, if there is any.

    A rule-based bot must sit with `random` alone, without talk or habits.
    """
    if setup.lanes is False or setup.searches or setup.python_bots or not native.target(lanes=False).spare_lanes:
        return None
    if any(chooser.policy for chooser in choosers):
        return parts.POLICY
    if keeps_log or not setup.definition.game.round_start:
        return None
    seated = {chooser.code for chooser in choosers}
    for number, bot in setup.definition.numbered_bots:
        if seated - {codes.RANDOM} == {number} and not bot.talk:
            return parts.for_one_bot(OneBot(number, setup.players, is_alone=codes.RANDOM not in seated))
    return None


def _work_of_a_move(game: Game, playing: CodePart, chooser: Chooser) -> tuple[CodePart, int]:
    """Gives the part that does it, and how much it is. A policy's or a Python bot's own code is in no part."""
    if chooser.searches:
        searching = parts.TREES if chooser.bot in DEEP_SEARCHES else parts.PLAYOUTS
        return searching, move_cost(game, chooser)
    return playing, min(move_cost(game, chooser), RULES_OF_THUMB_COST)


class _Needs(NamedTuple):
    """The code that could play a set-up."""

    definition: GameDefinition  # to compile
    general: CodePart
    specialised: CodePart | None
    work: dict[CodePart, float]  # what one game adds to each part's count


@lru_cache(maxsize=256)
def _needs(setup: Setup, keeps_log: bool) -> _Needs:
    game, choosers = setup.new_game(), choosers_of(setup)
    general, specialised = _general_part(setup, choosers, keeps_log), _specialised_part(setup, choosers, keeps_log)
    work = defaultdict[CodePart, float](float)
    for player in setup.seated:
        part, cost = _work_of_a_move(game, general, max(player.choosers, key=partial(move_cost, game)))
        work[part] += cost * moves_of_a_seat(game)
    if type(game).fits is not Game.fits:
        work[parts.WORLDS] = FITS_SHARE * work[parts.PLAYOUTS]
    if is_replayed(type(game)):
        work[REPLAYS] = REPLAYS_SHARE * (work[parts.PLAYOUTS] + work[parts.TREES])
    if codes.EXPERT in setup.searches:
        work[parts.GUIDED] = work[parts.TREES]
    if specialised:
        # This part makes every move, so its work is the moves that one hand takes, times the hands' worth of cards
        # that are played. That is a hand for each seat, or about the whole pack where seats draw.
        cards_played = game.cards.bit_count() if has_chance(type(game)) else game.players * game.cards_each
        work[specialised] = moves_of_a_seat(game) * cards_played / game.cards_each
    return _Needs(_definition_to_compile(setup.definition, choosers), general, specialised, dict(work))


def foresee(setups: Iterable[Setup], games: int) -> None:
    """Notes a run that plays each game in several line-ups, since their work adds up in the parts that they share."""
    coming = defaultdict[tuple[GameDefinition, CodePart], float](float)
    for setup in setups:
        needs = _needs(setup, False)
        for part, work in needs.work.items():
            coming[needs.definition, part] += games * work
    for key, work in coming.items():
        _ledger(*key).expect(work)


class Build:
    """The code with which to play so many games of a set-up next."""

    def __init__(self, setup: Setup, *, games: float, keeps_log: bool = False) -> None:
        self.setup, self._games = setup, games
        self.definition, general, specialised, self._work = _needs(setup, keeps_log)
        self._path = LANES_PATH if setup.lanes else native.chosen_path()
        self._pinned = named("SIMCARDS_BUILD", os.environ.get("SIMCARDS_BUILD") or AUTO, (AUTO, *BUILDS))
        self.part = specialised if specialised and self._may_specialise(specialised) else general
        self.target = self._target_for(self.part)

    def _is_due(self, part: CodePart) -> bool:
        """Says whether a part has earned its faster build, counting the games that are to come. This is the rule."""
        ledger = _ledger(self.definition, part)
        ledger.expect(self._games * self._work.get(part, 0))
        thresholds = THRESHOLDS if self.definition.built_in else PLUGIN_THRESHOLDS
        return ledger.foreseen >= thresholds[part.earns] or self._is_free(part)

    def _is_free(self, part: CodePart) -> bool:
        """Says whether the cache has the faster build. Other parts would bring further code to compile."""
        is_whole = part.suits_lanes or part.earns == parts.FOR_ONE_BOT
        return is_whole and parts.is_compiled(self.definition, part, self._faster_target(part))

    def _may_specialise(self, part: CodePart) -> bool:
        if self._path == SCALAR_PATH:
            return False
        return self._is_due(part) if self._pinned == AUTO else self._pinned == SPECIALISED

    def _may_optimise(self, part: CodePart) -> bool:
        if self._path != ANY_PATH:
            return True
        return self._is_due(part) if self._pinned == AUTO else self._pinned != UNOPTIMISED

    def _prefers_lanes(self) -> bool:
        if self._path != ANY_PATH:
            return self._path == LANES_PATH
        return self._pinned == LANES if self._pinned in (SCALAR, LANES) else native.use_lanes()

    def _faster_target(self, part: CodePart) -> Target:
        if part.is_specialised:
            return native.narrow_target(part.registers)
        may_use_lanes = self.setup.lanes is not False or part is parts.PLAYOUTS  # a path is for games, not worlds
        return native.target(self._prefers_lanes() and may_use_lanes and part.suits_lanes)

    def _target_for(self, part: CodePart) -> Target:
        return self._faster_target(part) if part.is_specialised or self._may_optimise(part) else native.UNOPTIMISED

    def for_playing(self) -> Kernel:
        if self.setup.python_bots:
            return outside_moves_kernel(self.definition, self.target)
        return parts.kernel(self.definition, self.part, self.target)

    def for_one_move(self) -> Kernel:
        """Gives the code that asks a bot about one position. The set-up must not allow lanes."""
        return parts.kernel(self.definition, parts.ONE_MOVE, self.target)

    def for_searching(self, bot: int) -> tuple[Kernel, Kernel | None, Kernel | None]:
        """Gives a search's code for one world at a time, and any that it has for many worlds, and for replays."""
        scalar, wide = self._kernel(parts.TREES if bot in DEEP_SEARCHES else parts.WORLDS), None
        if bot == codes.EXPERT:
            in_lanes = native.target(lanes=False).spare_lanes and self._may_specialise(parts.GUIDED)
            wide = self._kernel(parts.GUIDED) if in_lanes else scalar
        elif bot in (codes.MC, codes.PEEK):
            wide = self._kernel(parts.PLAYOUTS)
        return scalar, wide, self._kernel(REPLAYS) if is_replayed(self.definition.game) else None

    def _kernel(self, part: CodePart) -> Kernel:
        return parts.kernel(self.definition, part, self._target_for(part))

    def count_games(self, games: int) -> None:
        """Notes games that were played, since many short runs, as in a report, add up to a long one."""
        for part, work in self._work.items():
            _ledger(self.definition, part).done += games * work

    def count_move(self, game: Game, chooser: Chooser) -> None:
        """Notes a question to a bot about one position."""
        part, work = _work_of_a_move(game, self.part, chooser)
        for one in (part, parts.GUIDED) if chooser.bot == codes.EXPERT else (part,):
            _ledger(self.definition, one).done += work
        _ledger(self.definition, REPLAYS).done += REPLAYS_SHARE * work * chooser.searches
