"""How many games does it take for intervals as narrow as the user wants?

A run that stopped as soon as its own intervals looked narrow would stop early just when luck had hidden the rarer
results. So the count is settled beforehand, on trial games that are not counted, with some to spare. Only if the
intervals still come out too wide are more games played. No step depends on chunks or threads.
"""

import logging
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from simcards.analyses.counts import usual_count
from simcards.catalog.effort import effort
from simcards.catalog.setup import Setup
from simcards.stats.estimates import Estimate
from simcards.support.errors import InputError

Sample = TypeVar("Sample")

TRIAL_START = 3 << 60  # the number of the first trial game, far from any that a run is likely to count
FEWEST_TRIALS = 16
TRIALS_IN_A_USUAL_RUN = 50  # the first trial is this much shorter than a run without a count
TRIALS_IN_THE_RUN = 8  # a trial doubles until the run that it calls for is no more than this many times as long
TRIAL_EFFORT = 1 << 26  # or until it would cost more random moves than this: a fraction of a second
MOST_EFFORT = 1 << 37  # of a run for which the user gave no count: some minutes on one core
SPARE = 1.15  # times the games that seem to be needed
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
    """How many games a run is to play: all the `numbers`, or as few of them as give the `precision`."""

    numbers: range
    precision: float | None = None
    is_given: bool = True  # the user set the numbers, so running out of them calls for a warning, and no refusal


def most_games(setups: Iterable[Setup]) -> int:
    """That a precision may cost, unless the user allows more."""
    return max(MOST_EFFORT // sum(map(effort, setups)), FEWEST_TRIALS)


@dataclass(frozen=True)
class Sampling(Generic[Sample]):
    """An experiment whose results are sums over games."""

    setups: tuple[Setup, ...]
    play: Callable[[range], Sample]
    add: Callable[[Sample, Sample], Sample]
    main_estimates: Callable[[Sample], Iterable[Estimate]]

    def run(self, size: Size) -> tuple[range, Sample, Precision | None]:
        """The games that were counted, and their sums."""
        numbers, wanted = size.numbers, size.precision
        if wanted is None:
            return numbers, self.play(numbers), None
        count = self._planned(wanted, size)
        sample = self.play(numbers[:count])
        while (margin := self._margin(sample)) > wanted and count < len(numbers):
            growth = min(SPARE * (margin / wanted) ** 2, 2)
            more = numbers[count : math.ceil(count * growth)]
            sample, count = self.add(sample, self.play(more)), count + len(more)
        if margin > wanted:
            units = self.setups[0].units
            log.warning(f"The intervals are wider than ±{wanted:g} after {count:,} {units}. Allow more with --{units}.")
        return numbers[:count], sample, Precision(wanted, margin)

    def _margin(self, sample: Sample) -> float:
        margins = [max(one.high - one.mean, one.mean - one.low) for one in self.main_estimates(sample)]
        return max(margins) if margins and all(map(math.isfinite, margins)) else math.inf

    def _planned(self, wanted: float, size: Size) -> int:
        most, cost = len(size.numbers), sum(map(effort, self.setups))
        tried = max(usual_count(self.setups) // TRIALS_IN_A_USUAL_RUN, FEWEST_TRIALS)
        if most <= tried:
            return most
        trial = self.play(range(TRIAL_START, TRIAL_START + tried))
        needed = tried * self._repeats(trial, wanted, most / tried)
        while min(needed, most) > TRIALS_IN_THE_RUN * tried and 2 * tried * cost <= TRIAL_EFFORT:
            trial = self.add(trial, self.play(range(TRIAL_START + tried, TRIAL_START + 2 * tried)))
            tried *= 2
            needed = tried * self._repeats(trial, wanted, most / tried)
        if needed > most and not size.is_given:
            raise self._refusal(wanted, needed, tried, self._margin(trial))
        return math.ceil(min(SPARE * needed, most))

    def _repeats(self, trial: Sample, wanted: float, most: float) -> float:
        """How many times over the trial would have to be seen. Beyond `most`, that is only a rough figure."""
        doubled = [trial]
        while (margin := self._margin(doubled[-1])) > wanted:
            if 2 ** (len(doubled) - 1) > most:
                return 2 ** (len(doubled) - 1) * (margin / wanted) * (margin / wanted)
            doubled.append(self.add(doubled[-1], doubled[-1]))
        if len(doubled) == 1:
            return 1
        too_few, repeats = doubled[-2], 2 ** (len(doubled) - 2)
        step = repeats
        for part in doubled[-3::-1][:FINE_STEPS]:
            step //= 2
            more = self.add(too_few, part)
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
