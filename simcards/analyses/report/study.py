"""The study of one game: its set-ups, how many games each experiment plays, and a memo of the results."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce, wraps
from operator import add
from typing import Concatenate, Generic, NamedTuple, ParamSpec, TypeVar, cast

import numpy as np

from simcards.analyses.balance import BALANCE_CHUNK, Balance, play_balance
from simcards.analyses.matches import ENDLESS, excusing_endless_match, why_no_matches
from simcards.catalog.setup import Setup
from simcards.catalog.specs import LEARNED, player, sensible
from simcards.engine import job as codes
from simcards.model.game import options_of
from simcards.model.options import Unit
from simcards.runner.runner import kernel_for
from simcards.scheduler.logs import choice_counts
from simcards.scheduler.schedule import MAX_CHUNK, Schedule
from simcards.support.arrays import StopFlag

PROBE_WORLDS = 64
PROBE = f"mc:{PROBE_WORLDS}"  # the search that stands for skill outside the ladder
PEEKING_PROBE = f"peek:{PROBE_WORLDS}"
SMALL_SEARCH = "mc:8"  # the second competent bot of a game that has no `heuristic`
MOST_KEPT = 20_000  # games, for the measures that hold every game in memory

USUAL_PLAYERS = 4  # with more, searches play fewer games
DUEL_DIVISOR = 4  # a duel plays each game in every seat, so fast bots play this fraction of their count
LEARNED_DUEL_DIVISOR = 10  # and `learned`, which is slower, this fraction of its own; so does any bot in matches
SMALL_SEARCH_FACTOR, SMALL_SEARCH_TABLE_FACTOR = 2, 6  # times the count of other searches
FEWEST_GAMES = 2
FEW_FOR_EXPERT = 100  # games, where a preset has none for `expert` but the user chose that bot
WIDE_BRANCHING = 6  # legal moves, on average; above it every search is slow
BRANCHING_DEALS = 256  # that are played to find that out

Arguments = ParamSpec("Arguments")
Found = TypeVar("Found")
Work = Callable[[Setup, int, int, StopFlag | None], Found]  # on a set-up, a first game's number and a count


@dataclass(frozen=True)
class Counts:
    """Counts of games, by the slowest bot that plays."""

    fast: int
    learned: int
    search: int
    expert: int

    def capped(self, count: int) -> "Counts":
        """Returns `count` games for the fast bots, and no more than that for the others."""
        return Counts(count, min(self.learned, count), min(self.search, count), min(self.expert, count))


@dataclass(frozen=True)
class Preset:
    name: str
    deals: Counts
    matches: Counts
    budgets: tuple[int, ...]  # the K of each `mc:K` in the ladder


QUICK = Preset(
    "quick",
    deals=Counts(fast=60_000, learned=20_000, search=500, expert=0),
    matches=Counts(fast=12_000, learned=4_000, search=60, expert=0),
    budgets=(4, 16),
)
DEFAULT = Preset(
    "default",
    deals=Counts(fast=200_000, learned=100_000, search=1_000, expert=0),
    matches=Counts(fast=120_000, learned=50_000, search=150, expert=0),
    budgets=(4, 16, PROBE_WORLDS),
)
THOROUGH = Preset(
    "thorough",
    deals=Counts(fast=2_000_000, learned=1_000_000, search=20_000, expert=2_000),
    matches=Counts(fast=1_000_000, learned=500_000, search=4_000, expert=300),
    budgets=(4, 16, PROBE_WORLDS, 256, 1024),
)


class Bots(NamedTuple):
    main: str  # whose play is measured
    second: str  # with which each finding is tried again


def competent_bots(setup: Setup, main: str) -> Bots:
    """Chooses the two bots of a report.

    The second bot is one that came by its play in another way. All bots that are taught share some quirks.
    """
    main = setup.bot_name(main)
    if not setup.with_bots([main]).policies:
        return Bots(main, LEARNED)
    return Bots(main, "heuristic" if setup.definition.bot_number("heuristic") else SMALL_SEARCH)


@dataclass(frozen=True)
class StudyPart:
    """What is studied on its own: the matches, all single deals, or the deals of one contract."""

    name: str  # the choice of the game's `split_by` option, or "" if the game is not split
    setup: Setup


def once(
    experiment: Callable[Concatenate["Study", Arguments], Found],
) -> Callable[Concatenate["Study", Arguments], Found]:
    """Makes a study remember what an experiment found, for each of its arguments."""

    @wraps(experiment)
    def remembered(study: "Study", /, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Found:
        key = (experiment, arguments, tuple(keywords.items()))
        if key not in study.memory:
            study.memory[key] = experiment(study, *arguments, **keywords)
        return cast(Found, study.memory[key])

    return remembered


def _single_deals(setup: Setup) -> Setup:
    """Returns the set-up for single deals, without the options that only matches may change."""
    options = options_of(setup.definition.game)
    defaults = {name: option.default for name, option in options.items() if option.strict and option.only == "match"}
    return replace(setup.with_rules(defaults), unit="deal")


def _split(deals: Setup) -> list[StudyPart]:
    """Returns a part for each choice of the game's `split_by` option, unless the user has chosen one."""
    name = deals.definition.game.split_by
    if not name or name in deals.changed_rules:
        return [StudyPart("", deals)]
    option = options_of(deals.definition.game)[name]
    parts = [StudyPart(one, deals.with_rules({name: one})) for one in option.choices if one != option.default]
    return parts or [StudyPart("", deals)]


def with_change(bot: str, change: str) -> str:
    """Adds a change such as `bid=random` or `bid:misere` to a bot's spec, in place of its own to that decision."""

    def decision(part: str) -> str:
        return re.split("[=:]", part)[0]

    first, *changes = bot.split("+")
    return "+".join([first, *(own for own in changes if decision(own) != decision(change)), change])


@dataclass(frozen=True)
class _Task(Generic[Found]):
    """A task that applies a function to each chunk of one set-up's games."""

    work: Work[Found]
    setups: tuple[Setup]

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Found:
        return self.work(self.setups[0], first, count, stop)


class Study:
    def __init__(
        self, setup: Setup, schedule: Schedule, preset: Preset, start: int = 0, bots: Bots | None = None
    ) -> None:
        """Without `bots`, takes two that need as little training as may be."""
        self.setup, self.schedule, self.preset, self.start = setup, schedule, preset, start
        self.game = setup.definition.game
        self.bots = bots or Bots(sensible(setup.definition), SMALL_SEARCH)
        self.deals = _single_deals(setup)
        self.parts = _split(self.deals)
        self.no_matches = why_no_matches([setup])
        self.memory: dict[Hashable, object] = {}

    @property
    def match(self) -> Setup | None:
        """The set-up for matches, unless they are left out."""
        return None if self.no_matches else replace(self.setup, unit="match")

    def prepare(self, schedule: Schedule) -> None:
        """Compiles and teaches what the study needs. Each shows its own progress, which must not break into ours."""
        kernel_for(self.setup.with_bots("mc"))
        for unit in self.units:
            with excusing_endless_match(self.setup):
                schedule.train(part.setup.with_bots([bot]) for part in self.parts_of(unit) for bot in self.bots)

    def run(self, measure: Callable[["Study"], Found]) -> Found:
        """Measures the game. If its matches turn out to have no end, that is done again without them."""
        with excusing_endless_match(self.setup):
            return measure(self)
        self.no_matches = ENDLESS
        return measure(self)

    @property
    def table_bots(self) -> tuple[str, ...]:
        """The bots that are each shown in every seat."""
        return tuple(dict.fromkeys((*self.bots, "random")))

    def parts_of(self, unit: Unit) -> list[StudyPart]:
        if unit == "deal":
            return self.parts
        return [StudyPart("", self.match)] if self.match else []

    @property
    def units(self) -> tuple[Unit, ...]:
        """The units that are studied, starting with the one that the game is judged by."""
        if not self.match:
            return ("deal",)
        return ("match", "deal") if self.game.judged_by == "match" else ("deal", "match")

    def count(self, setup: Setup, *bots: str) -> int:
        """Tells how many games to play with one bot in every seat, or in a duel of two."""
        counts = self.preset.matches if setup.in_match else self.preset.deals
        choosers = [chooser for bot in bots for chooser in player(setup.definition, bot).choosers]
        if any(chooser.bot == codes.EXPERT for chooser in choosers):
            return self._slow_count(counts.expert or min(counts.search, FEW_FOR_EXPERT))
        if any(chooser.searches for chooser in choosers):
            return min(self._slow_count(counts.search) * self._search_factor(setup, bots), counts.fast)
        count, duel_divisor = counts.fast, DUEL_DIVISOR
        is_long_duel = setup.in_match and len(bots) > 1
        if is_long_duel or any(chooser.policy for chooser in choosers):
            count, duel_divisor = counts.learned, LEARNED_DUEL_DIVISOR
            if not setup.in_match and len(self.parts) > 1:
                count //= 2
        return max(count // duel_divisor if len(bots) > 1 else count, FEWEST_GAMES)

    def _search_factor(self, setup: Setup, bots: tuple[str, ...]) -> int:
        """Returns how many times the usual count of games a search plays.

        The small search is cheap, and as one of the two competent bots it has more to show.
        """
        searches = {bot for bot in bots if (seated := setup.with_bots([bot])).searches or seated.python_bots}
        if searches != {SMALL_SEARCH}:
            return 1
        return SMALL_SEARCH_TABLE_FACTOR if len(bots) == 1 and not setup.in_match else SMALL_SEARCH_FACTOR

    def _slow_count(self, usual: int) -> int:
        count = usual * USUAL_PLAYERS // max(self.setup.players, USUAL_PLAYERS)
        if len(self.parts) > 1 or self._branches_widely:
            count //= 2
        return max(count, FEWEST_GAMES)

    @cached_property
    def _branches_widely(self) -> bool:
        choices = choice_counts(replace(self.deals.with_bots("random"), seed=0), 0, BRANCHING_DEALS)
        return bool(choices.sum() > WIDE_BRANCHING * np.count_nonzero(choices))

    def numbers(self, count: int) -> range:
        """Returns the game numbers of an experiment."""
        return range(self.start, self.start + count)

    def play(self, work: Work[Found], setup: Setup, count: int, most: int = MAX_CHUNK) -> Iterator[Found]:
        """Yields what `work` makes of each chunk of the study's first games. `most` caps a chunk."""
        return self.schedule.results(_Task(work, (setup,)), self.numbers(count), most=most)

    @once
    def balance(self, setup: Setup, bot: str) -> Balance:
        """Measures the seats with this bot in all of them."""
        return reduce(add, self.play(play_balance, setup.with_bots([bot]), self.count(setup, bot), BALANCE_CHUNK))
