"""This module plays the variants of a comparison on common random numbers, and finds the one nearest to a goal."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

from simcards.analyses.balance.balance import BALANCE_CHUNK, NO_CHANGE, Balance, Balancing, Shift
from simcards.analyses.counts import FRESH
from simcards.analyses.simulate.questions import moments_of, values_of
from simcards.catalog.setup import Setup
from simcards.model.options import Value
from simcards.query import Expression
from simcards.scheduler.frames import as_frame
from simcards.scheduler.play import Batch, play
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import ALPHA, Estimate, Moments, Numbers, add_up, difference
from simcards.support.arrays import StopFlag
from simcards.support.errors import InputError, brief

Settings = dict[str, Value]  # what a variant sets: options, `players` and `bots`


@dataclass(frozen=True)
class Plan:
    """A plan is a variant to play."""

    settings: Settings
    setup: Setup  # for single deals, it lacks the varied options that only matches accept
    means: tuple[Expression, ...] = ()  # with the same texts in every variant

    @property
    def whole_setup(self) -> Setup:
        """This set-up has every varied option, for whatever plays matches."""
        rules = tuple((name, self.settings.get(name, value)) for name, value in self.setup.rules)
        return replace(self.setup, rules=rules)


@dataclass(frozen=True)
class Played:
    """These are exact sums about one variant. The means are keyed by their texts."""

    plan: Plan
    balance: Balance
    means: dict[str, Moments]
    changes: dict[str, Moments]  # from the first variant, game by game, where both have a value

    def __add__(self, other: "Played") -> "Played":
        means, changes = add_up([self.means, other.means]), add_up([self.changes, other.changes])
        return Played(self.plan, self.balance + other.balance, means, changes)

    def change(self, text: str, first: "Played") -> Estimate:
        """Gives the change in a mean. Games can be paired only if both variants have a value in the same ones."""
        ours, theirs, changes = self.means[text], first.means[text], self.changes[text]
        if ours.count and Shift(first.balance, self.balance).is_none:
            return NO_CHANGE
        if changes.count == ours.count == theirs.count:
            return replace(changes, limits=difference(ours.limits, theirs.limits)).estimate()
        return ours.estimate(ALPHA / 2).less(theirs.estimate(ALPHA / 2))


def _values(plan: Plan, first: int, batch: Batch) -> list[tuple[Expression, Numbers]]:
    if not plan.means:
        return []
    rows = as_frame(plan.setup, first, batch.rows)
    return [(mean, values_of(mean, rows)) for mean in plan.means]


@dataclass(frozen=True)
class _Playing:
    """This task gives a chunk's sums for each variant."""

    plans: tuple[Plan, ...]

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(plan.setup for plan in self.plans)

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> list[Played]:
        first_values: dict[str, Numbers] = {}
        sums, changes = ([dict[str, Moments]() for _ in self.plans] for _ in range(2))

        def batches() -> Iterator[Batch]:
            """Plays one variant at a time, so that only the first variant's rows are kept."""
            for place, plan in enumerate(self.plans):
                batch = play(plan.setup, first, count, stop, rows=True, facts=bool(plan.means))
                for mean, values in _values(plan, first, batch):
                    sums[place][mean.text] = moments_of(mean, values)
                    changes[place][mean.text] = moments_of(mean, values - first_values.setdefault(mean.text, values))
                yield batch

        balances = Balancing(self.setups).of_batches(first, batches())
        return list(map(Played, self.plans, balances, sums, changes))


def added(ours: list[Played], later: list[Played]) -> list[Played]:
    return list(map(add, ours, later))


def play_variants(plans: Sequence[Plan], numbers: range, schedule: Schedule) -> list[Played]:
    return reduce(added, schedule.results(_Playing(tuple(plans)), numbers, most=BALANCE_CHUNK))


@dataclass(frozen=True)
class Goal:
    """The mean of an expression should be the target."""

    text: str
    target: float

    def value(self, variant: Played) -> Estimate:
        return variant.means[self.text].estimate()

    def miss(self, variant: Played) -> Estimate:
        """The miss is above 0 if the mean is too high."""
        return self.value(variant).less(Estimate(self.target, self.target, self.target))


@dataclass(frozen=True)
class Nearest:
    """Variants are given by their places in the comparison."""

    goal: Goal
    ranking: tuple[int, ...]  # the nearest first
    fresh: Estimate  # the mean of the nearest, in games that had no part in choosing it
    unbeaten: tuple[int, ...]  # the variants than which those games did not show it to be nearer
    side: int  # 1 if every variant is surely above the target, -1 if every one is below, and otherwise 0

    @property
    def confirmed(self) -> bool:
        return not self.unbeaten


def _side(miss: Estimate) -> int:
    return (miss.low > 0) - (miss.high < 0)


def _is_farther(goal: Goal, rival: Played, best: Played) -> bool:
    """Where both miss on the same side, the change from game to game can tell more than the two intervals."""
    ours, theirs = goal.miss(best), goal.miss(rival)
    if _side(ours) and _side(ours) == _side(theirs) and (rival.change(goal.text, best) * _side(ours)).low > 0:
        return True
    return abs(theirs).low > abs(ours).high


def nearest(goal: Goal, played: list[Played], numbers: range, schedule: Schedule) -> Nearest:
    """Ranks the variants. To escape the winner's curse, the best is played again on fresh games, beside the runner-up
    and any other variant that these games could not tell from it."""
    distances = [abs(goal.miss(variant)) if variant.means[goal.text].count else None for variant in played]
    measured = {place: distance for place, distance in enumerate(distances) if distance}
    if not measured:
        raise InputError(f"--goal {brief(goal.text)} was null in every game, so no variant can be ranked.")
    ranking = sorted(range(len(played)), key=lambda place: measured[place].mean if place in measured else math.inf)
    best, runner_up, *others = ranking

    def as_near_as(distance: Estimate) -> list[int]:
        return [place for place in others if place in measured and measured[place].low <= distance.high]

    rivals, fresh_numbers = [runner_up, *as_near_as(measured[best])], range(numbers.start + FRESH, numbers.stop + FRESH)
    again, *against = play_variants([played[place].plan for place in (best, *rivals)], fresh_numbers, schedule)
    unbeaten = [place for place, rival in zip(rivals, against, strict=True) if not _is_farther(goal, rival, again)]
    unbeaten += [place for place in as_near_as(abs(goal.miss(again))) if place not in rivals]
    sides = {_side(goal.miss(played[place])) for place in measured}
    return Nearest(goal, tuple(ranking), goal.value(again), tuple(unbeaten), sides.pop() if len(sides) == 1 else 0)
