"""How many games to play, and which: a usual number, or as many as a wanted precision takes.

A run that stopped as soon as its own intervals looked narrow would stop early just when luck had hidden the rarer
results. So the count is settled beforehand on a pilot sample, as in the two-stage procedure of Stein (1945). We depart
from it in leaving the pilot games uncounted, and in playing more if the intervals still come out too wide. No step
depends on chunks or threads.
"""

import logging
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from simcards.catalog.effort import effort
from simcards.catalog.setup import Setup
from simcards.engine import job as codes
from simcards.stats.estimates import Estimate, finite
from simcards.support.errors import InputError, RunError
from simcards.support.json_types import JsonObject
from simcards.support.sums import added

FRESH = 1 << 62  # added to a game's number for a sample that shares no game with the first

MAX_COUNT = 10**15  # of games that a user may ask for

FAST_BOTS_DEALS = 100_000
SEARCH_DEALS = 2000
LARGE_SEARCH_DEALS = 200
LARGE_SEARCH = 2000  # a budget above this many playouts
TREE_ITERATION_COST = 10  # in playouts
DEALS_IN_A_MATCH = 10  # roughly


def _largest_budget(setup: Setup) -> int:
    """Returns the most playouts that any seat spends on a move, or 0 if none searches."""
    searches = [chooser for player in setup.seated for chooser in player.choosers if chooser.searches]
    costs = [search.budget * (TREE_ITERATION_COST if search.bot == codes.ISMCTS else 1) for search in searches]
    return max(costs, default=0)


def usual_count(setups: Iterable[Setup], for_rules: int = FAST_BOTS_DEALS) -> int:
    """Returns how many games to play when the user does not say: fewer for slower bots, and for matches.

    `for_rules` is the number of deals where no bot searches or is in Python.
    """
    setups = list(setups)
    budget = max(map(_largest_budget, setups))
    if budget > LARGE_SEARCH:
        deals = LARGE_SEARCH_DEALS
    elif budget or any(setup.python_bots for setup in setups):
        deals = SEARCH_DEALS
    else:
        deals = for_rules
    return deals // DEALS_IN_A_MATCH if setups[0].in_match else deals


Sample = TypeVar("Sample")

TRIAL_START = 3 << 60  # the number of the first trial game, far from any that a run is likely to count
FEWEST_TRIALS = 16
TRIALS_IN_A_USUAL_RUN = 50  # the first trial is this much shorter than a run without a count
TRIALS_IN_THE_RUN = 8  # a trial doubles until the run that it calls for is no more than this many times as long
TRIAL_EFFORT = 1 << 26  # or until it would cost more random moves than this: a fraction of a second
MOST_EFFORT = 1 << 37  # of a run for which the user gave no count: some minutes on one core
SPARE = 1.15  # times the games that seem to be needed
MOST_GROWTH = 2  # the most by which one step lengthens a run that turns out too short
FINE_STEPS = 5  # halvings of the step in the search for that number, which finds it to 3%

log = logging.getLogger("simcards")


@dataclass(frozen=True)
class Precision:
    """How far from its mean an end of the main intervals was to be, and how far the farthest is."""

    wanted: float
    margin: float

    @property
    def reached(self) -> bool:
        return self.margin <= self.wanted


@dataclass(frozen=True)
class Size:
    """The games of a run: all the `numbers`, or as few of them as give the `precision`."""

    numbers: range
    precision: float | None = None
    is_given: bool = True  # the user set the numbers, so running out of them calls for a warning, and no refusal


def most_games(setups: Iterable[Setup]) -> int:
    """Returns the most games that a precision may cost, unless the user allows more."""
    return max(MOST_EFFORT // sum(map(effort, setups)), FEWEST_TRIALS)


@dataclass(frozen=True)
class Sampling(Generic[Sample]):
    """Runs an experiment whose results are sums over games, to a `Size`."""

    setups: tuple[Setup, ...]
    play: Callable[[range], Sample]
    main_estimates: Callable[[Sample], Iterable[Estimate]]

    def run(self, size: Size) -> tuple[range, Sample, Precision | None]:
        """Returns the games that were counted, their sums, and the precision if one was asked for."""
        numbers, wanted = size.numbers, size.precision
        if wanted is None:
            return numbers, self.play(numbers), None
        count = self._planned(wanted, size)
        sample = self.play(numbers[:count])
        while (margin := self._margin(sample)) > wanted and count < len(numbers):
            shortfall = min(margin / wanted, MOST_GROWTH)
            growth = min(SPARE * shortfall**2, MOST_GROWTH)
            more = numbers[count : math.ceil(count * growth)]
            sample, count = added(sample, self.play(more)), count + len(more)
        if margin > wanted:
            units = self.setups[0].units
            log.warning(f"The intervals are wider than ±{wanted:g} after {count:,} {units}. Allow more with --{units}.")
        return numbers[:count], sample, Precision(wanted, margin)

    def _margin(self, sample: Sample) -> float:
        margins = [estimate.margin for estimate in self.main_estimates(sample)]
        return max(margins) if margins and all(map(math.isfinite, margins)) else math.inf

    def _planned(self, wanted: float, size: Size) -> int:
        most, cost = len(size.numbers), sum(map(effort, self.setups))
        tried = max(usual_count(self.setups) // TRIALS_IN_A_USUAL_RUN, FEWEST_TRIALS)
        if most <= tried:
            return most
        trial = self.play(range(TRIAL_START, TRIAL_START + tried))
        while True:
            needed = tried * self._repeats(trial, wanted, most / tried)
            if min(needed, most) <= TRIALS_IN_THE_RUN * tried or 2 * tried * cost > TRIAL_EFFORT:
                break
            trial = added(trial, self.play(range(TRIAL_START + tried, TRIAL_START + 2 * tried)))
            tried *= 2
        if needed > most and not size.is_given:
            raise self._refusal(wanted, needed, tried, self._margin(trial))
        return math.ceil(min(SPARE * needed, most))

    def _repeats(self, trial: Sample, wanted: float, most: float) -> float:
        """Finds how many times over the trial would have to be seen, by doubling its sums and then bisecting.

        Beyond `most`, that is only a rough figure.
        """
        doubled = [trial]
        while (margin := self._margin(doubled[-1])) > wanted:
            if 2 ** (len(doubled) - 1) > most:
                return 2 ** (len(doubled) - 1) * (margin / wanted) * (margin / wanted)
            doubled.append(added(doubled[-1], doubled[-1]))
        if len(doubled) == 1:
            return 1
        too_few, repeats = doubled[-2], 2 ** (len(doubled) - 2)
        step = repeats
        for part in doubled[-3::-1][:FINE_STEPS]:
            step //= 2
            more = added(too_few, part)
            if self._margin(more) > wanted:
                too_few, repeats = more, repeats + step
        return repeats + step

    def _refusal(self, wanted: float, needed: float, tried: int, margin: float) -> InputError:
        units = self.setups[0].units
        if math.isinf(margin):
            cause = f"{tried:,} trial {units} had too few cases to give an interval"
        else:
            cause = f"it would take about {needed:.2g} {units}" if math.isfinite(needed) else "it is far too fine"
        return InputError(
            f"--precision {wanted:g} is out of reach: {cause}. Ask for less, or give --{units} N as the most to play."
        )


def precision_lines(precision: Precision | None, subject: str) -> list[str]:
    """Says whether the precision was reached, if one was asked for. `subject` names the main intervals."""
    if precision is None:
        return []
    outcome = "Played until" if precision.reached else "The games ran out before"
    return [f"{outcome} {subject} came within ±{precision.wanted:g}."]


def precision_json(precision: Precision | None) -> JsonObject:
    if precision is None:
        return {}
    return {"precision": {"wanted": precision.wanted, "margin": finite(precision.margin), "reached": precision.reached}}


def check_replayed(counted: object, replayed: object) -> None:
    """Refuses games that were played again for a finished result, unless they give exactly the figures that it has.

    A result keeps only sums, so whatever needs its games later plays them again, and must pass through this check.
    """
    if replayed != counted:
        raise RunError(
            "the games of this result come out otherwise when they are played again. A policy file or a plugin has "
            "changed since, or a Python bot has randomness or state of its own. Such a bot should draw on `view.rng`."
        )
