"""Which variant comes nearest to a designer's goal?"""

import math
from dataclasses import dataclass

from simcards.analyses.compare.variants import Played, play_variants
from simcards.analyses.counts import FRESH
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import Estimate
from simcards.support.errors import InputError, brief


@dataclass(frozen=True)
class Goal:
    """The mean of an expression should be the target."""

    text: str
    target: float

    def value(self, variant: Played) -> Estimate:
        return variant.means[self.text].estimate()

    def miss(self, variant: Played) -> Estimate:
        """Above 0 if the mean is too high."""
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
    """Picking the best of several flatters it. So it is played again on fresh games, beside the runner-up and any
    other variant that these games could not tell from it."""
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
