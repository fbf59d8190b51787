"""Runs one test until it is decided or its budget is spent. It finds the numbers; `wording` finds the words."""

import math
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

from simcards.engine.job import WHOLE_WIN
from simcards.experiments.claims.quantities import Difference, Expression, Quantity, Sample, Spread
from simcards.experiments.contests import DUEL_CHUNK
from simcards.experiments.counts import FRESH, usual_count
from simcards.formats.claims import Test
from simcards.run.schedule import Schedule
from simcards.stats.estimates import NOTHING, Estimate, proportion
from simcards.stats.sequential import ConfidenceSequence, looks
from simcards.support.errors import InputError

SUPPORTED, REFUTED, UNDECIDED = "supported", "refuted", "undecided"
FEWEST_ROWS = 100  # for judging an average with no range, whose interval rests on the normal approximation
SCALE_GAMES = range(FRESH + FRESH // 2, FRESH + FRESH // 2 + 200_000)


@dataclass(frozen=True)
class Finding:
    verdict: str
    estimate: Estimate
    bounds: Estimate
    count: int  # games played for the verdict
    sample: int  # and for the estimate
    rows: int  # of `count`, those that `where` kept
    nulls: int = 0
    counterexample: int | None = None
    hero_is_worse: bool = False
    sequential: bool = True


@dataclass(frozen=True)
class Trial:
    test: Test
    alpha: float
    schedule: Schedule
    start: int
    budget: int | None
    label: str

    def _sizes(self) -> tuple[range, range]:
        """The games for the verdict, and the fresh ones for the estimate."""
        setups = [setup for side in self.test.sides for setup in side.setups]
        usual = usual_count(setups)
        budget = self.budget or self.test.budget or 10 * usual
        sample = min(self.test.sample or usual, budget)
        return range(self.start, self.start + budget), range(self.start + FRESH, self.start + FRESH + sample)

    def _draw(self, quantity: Quantity, numbers: range) -> Sample:
        sample = reduce(add, self.schedule.results(quantity, numbers, self.label, DUEL_CHUNK))
        low, high = quantity.limits or (-math.inf, math.inf)
        if sample.moments.least < low or sample.moments.most > high:
            value = sample.moments.least if sample.moments.least < low else sample.moments.most
            source = "the game's `score_range`" if self.test.kind == "hero" else "its `range`"
            raise InputError(
                f"claim '{self.label}': a game gave {value:g}, but {source} allows only {low:g} to {high:g}. Widen it."
            )
        return sample

    def run(self) -> Finding:
        return self._every_game() if self.test.kind == "always" else self._average()

    def _every_game(self) -> Finding:
        (quantity,), (numbers, fresh), seen = self.test.sides, self._sizes(), Sample()
        for batch in looks(numbers):
            for first in range(0, len(batch), 1 << 20):
                seen += self._draw(quantity, batch[first : first + (1 << 20)])
                if seen.first_zero is not None:
                    again = self._draw(quantity, fresh).moments
                    rate, count = (
                        proportion(again.count - int(again.total), again.count),
                        seen.first_zero - self.start + 1,
                    )
                    return Finding(REFUTED, rate, NOTHING, count, len(fresh), again.count, seen.nulls, seen.first_zero)
        rows = seen.moments.count
        bound = Estimate(0.0, 0.0, -math.expm1(math.log(self.alpha) / rows)) if rows else NOTHING
        verdict = SUPPORTED if rows and not seen.nulls else UNDECIDED
        return Finding(verdict, bound, bound, len(numbers), len(numbers), rows, seen.nulls, sequential=False)

    def _parts(self) -> list[tuple[Quantity, float]]:
        """What to sample, each with its weight. Two sides that can be subtracted game by game are one."""
        test, weights = self.test, [1.0] * len(self.test.sides)
        if test.in_deviations:
            for place, side in enumerate(test.sides):
                table = replace(side.setups[0].with_bots("random"), seed=0)
                spread = reduce(add, self.schedule.results(Spread((table,)), SCALE_GAMES, self.label, DUEL_CHUNK))
                weights[place] = (WHOLE_WIN if table.in_match else 1) / (spread.deviation or 1)
        filtered = any(getattr(side, "where", None) for side in test.sides)
        if len(test.sides) == 2 and not (filtered or test.absolute or test.in_deviations):
            return [(Difference(*test.sides), 1.0)]
        return list(zip(test.sides, weights, strict=True))

    def _combine(self, intervals: list[Estimate], weights: list[float]) -> Estimate:
        sides = [
            (abs(one) if self.test.absolute else one) * weight for one, weight in zip(intervals, weights, strict=True)
        ]
        return reduce(Estimate.less, sides)

    def _judge(self, bounds: Estimate) -> str:
        if self.test.low < bounds.low and bounds.high < self.test.high:
            return SUPPORTED
        return REFUTED if bounds.high < self.test.low or bounds.low > self.test.high else UNDECIDED

    def _average(self) -> Finding:
        parts, (numbers, fresh) = self._parts(), self._sizes()
        quantities, weights = [quantity for quantity, _ in parts], [weight for _, weight in parts]
        alpha, limits = self.alpha / len(parts), [quantity.limits for quantity in quantities if quantity.limits]
        sequential = len(limits) == len(parts)
        if sequential:
            sequences, count, nulls = [ConfidenceSequence(*limit, alpha) for limit in limits], 0, 0
            for batch in looks(numbers):
                for quantity, sequence in zip(quantities, sequences, strict=True):
                    sample = self._draw(quantity, batch)
                    sequence.add(sample.moments)
                    nulls += sample.nulls
                count, bounds = count + len(batch), self._combine([sequence.bounds for sequence in sequences], weights)
                if nulls or self._judge(bounds) != UNDECIDED:
                    break
            rows, quoted = (
                min(sequence.seen.count for sequence in sequences),
                [self._draw(one, fresh) for one in quantities],
            )
            nulls += sum(sample.nulls for sample in quoted)
        else:
            quoted, count, fresh = [self._draw(quantity, numbers) for quantity in quantities], len(numbers), numbers
            rows, nulls = min(sample.moments.count for sample in quoted), sum(sample.nulls for sample in quoted)
            bounds = self._combine(
                [_once(one, sample, alpha) for one, sample in zip(quantities, quoted, strict=True)], weights
            )
        estimate = self._combine([sample.moments.estimate(0.05 / len(parts)) for sample in quoted], weights)
        plain_edge = (
            self.test.kind == "hero" and len(self.test.sides) == 1 and getattr(quantities[0], "measure", "") != "harm"
        )
        worse = plain_edge and (bounds.high < 0 or estimate.high < 0)
        verdict = self._judge(bounds)
        if nulls or (not sequential and rows < FEWEST_ROWS) or (self.test.no_edge and worse):
            verdict = UNDECIDED
        return Finding(verdict, estimate, bounds, count, len(fresh), rows, nulls, None, worse, sequential)


def _once(quantity: Quantity, sample: Sample, alpha: float) -> Estimate:
    """A fixed-size interval. One for a rate is exact, since a rare event's sample can show no variance at all."""
    moments = sample.moments
    if (
        isinstance(quantity, Expression)
        and moments.count
        and moments.total == moments.squares
        and 0 <= moments.least <= moments.most <= 1
    ):
        return proportion(int(moments.total), moments.count, alpha)
    return moments.estimate(alpha)
