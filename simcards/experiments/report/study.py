"""One game under study: its set-ups, how many games each experiment plays, and the experiments that sections share."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import Concatenate, ParamSpec, TypeVar, cast

import numpy as np

from simcards.experiments.balance import Balance, balances
from simcards.experiments.report.moves import legal_counts
from simcards.experiments.report.presets import Preset
from simcards.experiments.simulation import Simulation, run_simulation
from simcards.experiments.unasked import excusing_endless_match, why_no_matches
from simcards.model.game import options_of
from simcards.model.options import Unit
from simcards.run.schedule import Schedule
from simcards.run.setup import Setup
from simcards.run.specs import sensible

USUAL_PLAYERS = 4  # with more, searches play fewer games
DUEL_DIVISOR = 4  # a duel plays each game in every seat, so fast bots play this fraction of their count
FEWEST_GAMES = 2
WIDE_BRANCHING = 6  # legal moves, on average; above it every search is slow
BRANCHING_DEALS = 256  # that are played to find that out

Arguments = ParamSpec("Arguments")
Found = TypeVar("Found")


@dataclass(frozen=True)
class Part:
    """Games that are studied on their own: the matches, all single deals, or the deals of one contract."""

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
    """The set-up for single deals, without the options that only matches may change."""
    rules = dict(setup.rules)
    for name, option in options_of(setup.edition.game).items():
        if option.strict and option.only == "match":
            rules[name] = option.default
    return replace(setup, unit="deal", rules=tuple(rules.items()))


def _split(deals: Setup) -> list[Part]:
    """A part for each choice of the game's `split_by` option, unless the user has chosen one."""
    name = deals.edition.game.split_by
    if not name or name in deals.changed_rules:
        return [Part("", deals)]
    option = options_of(deals.edition.game)[name]
    parts = []
    for choice in option.choices:
        if choice != option.default:
            rules = dict(deals.rules) | {name: choice}
            parts.append(Part(choice, replace(deals, rules=tuple(rules.items()))))
    return parts or [Part("", deals)]


class Study:
    def __init__(self, setup: Setup, schedule: Schedule, preset: Preset, start: int = 0) -> None:
        self.setup, self.schedule, self.preset, self.start = setup, schedule, preset, start
        self.game = setup.edition.game
        self.sensible = sensible(setup.edition)  # the bot that stands for ordinary good play
        self.deals = _single_deals(setup)
        self.parts = _split(self.deals)
        self.no_matches = why_no_matches([setup])
        self.memory: dict[Hashable, object] = {}

    @property
    def match(self) -> Setup | None:
        """The set-up for matches, unless they are left out."""
        return None if self.no_matches else replace(self.setup, unit="match")

    def run(self, measure: Callable[["Study"], Found]) -> Found:
        """Measures the game. If its matches turn out to have no end, that is done again without them."""
        with excusing_endless_match(self.setup):
            return measure(self)
        self.no_matches = "endless"
        return measure(self)

    def parts_of(self, unit: Unit) -> list[Part]:
        if unit == "deal":
            return self.parts
        return [Part("", self.match)] if self.match else []

    @property
    def units(self) -> tuple[Unit, ...]:
        """The units that are studied, starting with the one that the game is judged by."""
        if not self.match:
            return ("deal",)
        return ("match", "deal") if self.game.judged_by == "match" else ("deal", "match")

    def count(self, setup: Setup, *bots: str) -> int:
        """How many games to play with one bot in every seat, or in a duel of two. It never depends on the clock."""
        counts = self.preset.matches if setup.in_match else self.preset.deals
        if "expert" in bots:
            return self._slow_count(counts.expert)
        if any(setup.with_bots([bot]).searches for bot in bots):
            return self._slow_count(counts.search)
        if len(bots) > 1:
            return max(counts.fast // DUEL_DIVISOR, FEWEST_GAMES)
        return counts.fast

    def _slow_count(self, usual: int) -> int:
        if not usual:
            return 0
        count = usual * USUAL_PLAYERS // max(self.setup.players, USUAL_PLAYERS)
        if len(self.parts) > 1 or self._branches_widely:
            count //= 2
        return max(count, FEWEST_GAMES)

    @cached_property
    def _branches_widely(self) -> bool:
        choices = legal_counts(replace(self.deals.with_bots("random"), seed=0), 0, BRANCHING_DEALS)
        return bool(choices.sum() > WIDE_BRANCHING * np.count_nonzero(choices))

    def numbers(self, count: int) -> range:
        """The game numbers of an experiment."""
        return range(self.start, self.start + count)

    @once
    def balance(self, setup: Setup, bot: str) -> Balance:
        """With this bot in every seat."""
        return balances([setup.with_bots([bot])], self.numbers(self.count(setup, bot)), self.schedule)[0]

    @once
    def simulation(self, setup: Setup, bot: str) -> Simulation:
        """With this bot in every seat."""
        return run_simulation(setup.with_bots([bot]), self.numbers(self.count(setup, bot)), self.schedule)
