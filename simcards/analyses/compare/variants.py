"""Plays the variants of a comparison on the same games, with the means that the user asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

from simcards.analyses.balance.balance import BALANCE_CHUNK, NO_CHANGE, Balance, Balancing, Shift
from simcards.analyses.simulate.questions import moments_of, trusted, values_of
from simcards.catalog.setup import Setup
from simcards.model.options import Value
from simcards.query import Expression
from simcards.scheduler.frames import as_frame
from simcards.scheduler.play import Batch, play
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import ALPHA, Estimate, Moments, Numbers, add_up
from simcards.stats.limits import difference
from simcards.support.arrays import StopFlag

Settings = dict[str, Value]  # what a variant sets: options, `players` and `bots`


@dataclass(frozen=True)
class Plan:
    """A variant to play."""

    settings: Settings
    setup: Setup  # for single deals, it lacks the varied options that only matches accept
    means: tuple[Expression, ...] = ()  # with the same texts in every variant

    @property
    def whole_setup(self) -> Setup:
        """With every varied option, for whatever plays matches."""
        rules = tuple((name, self.settings.get(name, value)) for name, value in self.setup.rules)
        return replace(self.setup, rules=rules)


@dataclass(frozen=True)
class Played:
    """Exact sums about one variant. The means are keyed by their texts."""

    plan: Plan
    balance: Balance
    sums: dict[str, Moments]
    changes: dict[str, Moments]  # from the first variant, game by game, where both have a value

    def __add__(self, other: "Played") -> "Played":
        sums, changes = add_up([self.sums, other.sums]), add_up([self.changes, other.changes])
        return Played(self.plan, self.balance + other.balance, sums, changes)

    @property
    def means(self) -> dict[str, Moments]:
        odd = self.balance.sums.out_of_range
        return {mean.text: trusted(mean, self.sums[mean.text], odd) for mean in self.plan.means}

    def change(self, text: str, first: "Played") -> Estimate:
        """Of a mean. Games can be paired only if both variants have a value in the same ones."""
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
    """A task that gives a chunk's sums for each variant."""

    plans: tuple[Plan, ...]

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(plan.setup for plan in self.plans)

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> list[Played]:
        first_values: dict[str, Numbers] = {}
        sums, changes = ([dict[str, Moments]() for _ in self.plans] for _ in range(2))

        def batches() -> Iterator[Batch]:
            """One at a time, so that only the first variant's rows are kept."""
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
