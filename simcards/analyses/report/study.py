"""The study of one game: its set-ups and bots, how many games each experiment plays, and a memo of the results."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import reduce, wraps
from operator import add
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar, cast

from simcards.analyses.audit.challenge import SEARCHES, Audit
from simcards.analyses.audit.trust import audit_learned, challenger_of
from simcards.analyses.balance import BALANCE_CHUNK, Balance, play_balance
from simcards.analyses.matches import ENDLESS, excusing_endless_match, why_no_matches
from simcards.analyses.replicates import USUAL_POLICIES, Run, rests_on_learned, runs_of, train_policies
from simcards.catalog.setup import Setup
from simcards.catalog.specs import LEARNED, RESPONSE, sensible
from simcards.engine import job as codes
from simcards.model.game import options_of
from simcards.model.options import Unit
from simcards.runner.runner import kernel_for
from simcards.scheduler.logs import choice_counts
from simcards.scheduler.play import play
from simcards.scheduler.schedule import MAX_CHUNK, Schedule

PROBE, PEEKING_PROBE = "mc:64", "peek:64"  # the search that stands for skill, and the same with sight of all the cards
SMALL_SEARCH = "mc:8"  # the second competent bot of a game that has no `heuristic`
GUIDED_SEARCH = SEARCHES[0]  # the challenger that looks ahead with `learned`
MOST_KEPT = 30_000  # games, for the measures that hold every game in memory
FEWEST_GAMES = 2

# The counts of a preset are for a game like Hearts. Slow bots play fewer games of one that takes more work.
USUAL_MOVES, USUAL_BRANCHING = {"deal": 64, "match": 640}, 5
USUAL_PLAYERS = 4
PILOT_GAMES = 64
SMALL_SEARCH_FACTOR = 4  # times the count of other searches
EXPERT_DIVISOR = 6  # even `expert:64` is far slower than the other searches, so it plays this fraction of their count

Arguments = ParamSpec("Arguments")
Found = TypeVar("Found")


class Counts(NamedTuple):
    """Counts of games, by the slowest bot that plays."""

    fast: int
    learned: int
    search: int

    def capped(self, count: int) -> "Counts":
        """Returns `count` games for the fast bots, and no more than that for the others."""
        return Counts(count, min(self.learned, count), min(self.search, count))


@dataclass(frozen=True)
class Preset:
    name: str
    deals: Counts
    matches: Counts
    searches: tuple[str, ...]  # on the ladder, the strongest last
    policies: int = USUAL_POLICIES
    extra_policies: int = 1  # for the allies, and for each part of a game that is studied in parts


QUICK = Preset("quick", Counts(60_000, 30_000, 300), Counts(12_000, 6_000, 30), ("mc:16",))
DEFAULT = Preset("default", Counts(300_000, 300_000, 1_000), Counts(90_000, 90_000, 100), ("mc:4", PROBE))
THOROUGH = Preset(
    "thorough",
    Counts(3_000_000, 3_000_000, 10_000),
    Counts(900_000, 900_000, 2_000),
    ("mc:4", "mc:16", PROBE, "mc:1024", "expert"),
    extra_policies=USUAL_POLICIES,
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
    return Bots(main, untrained_bot(setup))


def untrained_bot(setup: Setup) -> str:
    return "heuristic" if setup.definition.bot_number("heuristic") else SMALL_SEARCH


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


def _split(deals: Setup) -> dict[str, Setup]:
    """Returns a part for each word of the game's `split_by` option, unless the user has chosen one."""
    name = deals.definition.game.split_by
    if not name or name in deals.changed_rules or deals.is_cooperative:
        return {}
    option = options_of(deals.definition.game)[name]
    return {word: deals.with_rules({name: word}) for word in option.choices if word != option.default}


def with_change(bot: str, change: str) -> str:
    """Adds a change such as `bid=random` or `bid:misere` to a bot's spec, in place of its own to that decision."""

    def decision(part: str) -> str:
        return re.split("[=:]", part)[0]

    first, *changes = bot.split("+")
    return "+".join([first, *(own for own in changes if decision(own) != decision(change)), change])


class Study:
    def __init__(
        self, setup: Setup, schedule: Schedule, preset: Preset, start: int = 0, bots: Bots | None = None
    ) -> None:
        """Without `bots`, takes two that need as little training as may be."""
        self.setup, self.schedule, self.preset, self.start = setup, schedule, preset, start
        self.game = setup.definition.game
        self.bots = bots or Bots(sensible(setup.definition), SMALL_SEARCH)
        self.has_learned = rests_on_learned(*(setup.with_bots([bot]) for bot in self.bots))
        self.deals = _single_deals(setup)
        self.parts = _split(self.deals) or {"": self.deals}  # the single deals, by the name of their part
        self.no_matches = why_no_matches([setup])
        self.memory: dict[Hashable, object] = {}

    @property
    def units(self) -> tuple[Unit, ...]:
        """The units that are studied, starting with the one that the game is judged by."""
        if self.no_matches:
            return ("deal",)
        return ("match", "deal") if self.game.judged_by == "match" else ("deal", "match")

    def parts_of(self, unit: Unit) -> dict[str, Setup]:
        if unit == "deal":
            return self.parts
        return {} if self.no_matches else {"": replace(self.setup, unit="match")}

    def prepare(self, schedule: Schedule) -> None:
        """Compiles, trains and audits. Each shows its own progress, which must not break into ours."""
        kernel_for(self.setup.with_bots("mc"))
        for unit in self.units:
            with excusing_endless_match(self.setup):
                tables = [part.with_bots([bot]) for part in self.parts_of(unit).values() for bot in self.bots]
                train_policies(filter(rests_on_learned, tables), self.policies(tables[0]), schedule)
                self.audits(unit, schedule)

    def run(self, measure: Callable[["Study"], Found]) -> Found:
        """Measures the game. If its matches turn out to have no end, that is done again without them."""
        with excusing_endless_match(self.setup):
            return measure(self)
        self.no_matches = ENDLESS
        return measure(self)

    def audits(self, unit: Unit, schedule: Schedule | None = None) -> list[Audit]:
        """Audits `learned` in each part, if it is one of the bots. The library keeps the results."""
        return [
            audit_learned(part, schedule or self.schedule) for part in self.parts_of(unit).values() if self.has_learned
        ]

    @property
    def all_audits(self) -> list[Audit]:
        return [audit for unit in self.units for audit in self.audits(unit)]

    @once
    def challenger(self, unit: Unit) -> str | None:
        return challenger_of(self.audits(unit))

    def judges(self, unit: Unit) -> list[str]:
        """Lists the bots with which a finding is tried: the main one, the second, and any that beat `learned`."""
        return list(dict.fromkeys([*self.bots, self.challenger(unit) or self.bots.main]))

    def quick_judges(self, unit: Unit) -> list[str]:
        """Leaves out a challenger that searches, which has time only for the figures that findings quote."""
        return [bot for bot in self.judges(unit) if bot in self.bots or not self.setup.with_bots([bot]).searches]

    def policies(self, setup: Setup) -> int:
        return self.preset.extra_policies if len(self.parts) > 1 and not setup.in_match else self.preset.policies

    @once
    def _work(self, setup: Setup) -> tuple[float, float]:
        """Tells how many times the usual number of moves a game has, and how many times the usual choice at each."""
        pilot = setup.pilot
        choices = choice_counts(self.deals.pilot, range(PILOT_GAMES))
        moves = play(pilot, range(PILOT_GAMES)).sums.moves / PILOT_GAMES
        return moves / USUAL_MOVES[setup.unit], choices.sum() / max((choices > 0).sum(), 1) / USUAL_BRANCHING

    def count(self, setup: Setup, *bots: str) -> int:
        """Tells how many games to play with one bot in every seat, or in a duel of two."""
        counts = self.preset.matches if setup.in_match else self.preset.deals
        tables = {bot: setup.with_bots([bot]) for bot in bots}
        length, branching = self._work(setup)
        if slow := [bot for bot, table in tables.items() if table.searches or table.python_bots]:
            count: float = counts.search * (SMALL_SEARCH_FACTOR if slow == [SMALL_SEARCH] else 1)
            if any(codes.EXPERT in table.searches for table in tables.values()):
                count //= EXPERT_DIVISOR
            # Each move gets a search, each playout is as long as a deal, and worlds cost more with more hands to fill.
            crowding = max(setup.players / USUAL_PLAYERS, 1) ** 2
            count = min(count, counts.fast) / max(length * self._work(self.deals)[0] * max(branching, 1) * crowding, 1)
        else:
            count = counts.learned / max(length, 1) if any(one.policies for one in tables.values()) else counts.fast
            if len(bots) > 1:  # a duel plays each game with the hero on each side, and without it
                count /= 2 * len(setup.sides)
        return max(round(count / (1 if setup.in_match else len(self.parts))), FEWEST_GAMES)

    def runs(self, setup: Setup, count: int, *others: str) -> list[Run]:
        """Shares some games among the policies, if the set-up's bots or these others rest on `learned`.

        A challenger beat only the first policy, so that one plays all its games.
        """
        tables = [setup, *(setup.with_bots([bot]) for bot in others)]
        has_challenger = any(RESPONSE in table.policies or table.bots[0] == GUIDED_SEARCH for table in tables)
        is_shared = rests_on_learned(*tables) and not has_challenger
        return runs_of(setup, range(self.start, self.start + count), self.policies(setup) if is_shared else 1)

    def table_runs(self, setup: Setup, bot: str, most: float = float("inf")) -> list[Run]:
        """Returns the runs with this bot in every seat: its usual count of games, or `most` if that is fewer."""
        return self.runs(setup.with_bots([bot]), int(min(self.count(setup, bot), most)))

    def play(self, work: Callable[[Setup, range], Found], run: Run, most: int = MAX_CHUNK) -> Iterator[Found]:
        """Yields what `work` makes of each chunk of a run. `most` caps a chunk."""
        return self.schedule.apply(work, *run, most=most)

    @once
    def balance(self, setup: Setup, bot: str) -> Balance:
        """Measures the seats with this bot in all of them."""
        runs = self.table_runs(setup, bot)
        return Balance.of_policies([reduce(add, self.play(play_balance, run, BALANCE_CHUNK)) for run in runs])
