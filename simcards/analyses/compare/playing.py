"""Plays the variants of a comparison on common random numbers, which several policies may share among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add

from simcards.analyses.balance import BALANCE_CHUNK, SCORE, Balance, Shift, balance_of
from simcards.analyses.counts import Precision, Sampling, Size
from simcards.analyses.replicates import shares, with_policy
from simcards.analyses.simulate.questions import moments_of, values_of
from simcards.catalog.setup import Setup
from simcards.model.options import Value
from simcards.query import Expression
from simcards.scheduler.frames import clusters_of, frame_of, games_with, sums_of
from simcards.scheduler.play import play
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import Estimate, Numbers
from simcards.stats.paired import Pairing, Terms
from simcards.support.arrays import Int64s
from simcards.support.sums import added

Settings = dict[str, Value]  # what a variant sets: options, `players` and `bots`

NOISE_FACTOR = 3  # about the most by which the games' own noise widens an interval that rests on a few policies


@dataclass(frozen=True)
class Plan:
    """A variant to play."""

    settings: Settings
    setup: Setup  # for single deals, it lacks the varied options that only matches accept
    means: tuple[Expression, ...] = ()  # with the same texts in every variant

    @property
    def whole_setup(self) -> Setup:
        """The set-up with every varied option, for whatever plays matches."""
        rules = tuple((name, self.settings.get(name, value)) for name, value in self.setup.rules)
        return replace(self.setup, rules=rules, per=None)


@dataclass(frozen=True)
class _Playing:
    """A task that returns a chunk's sums for each variant."""

    plans: tuple[Plan, ...]

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(plan.setup for plan in self.plans)

    def __call__(self, numbers: range) -> list[Balance]:
        """Plays one variant at a time, so that only the first variant's rows are kept."""
        played, reference, first_values = [], None, dict[str, tuple[Numbers, Int64s]]()
        for plan in self.plans:
            setup, needs_facts = plan.setup, bool(plan.means) or plan.setup.per_deal
            batch = play(setup, numbers, rows=True, facts=needs_facts)
            reference = reference or (setup, batch)
            means, changes, pairings = {}, {}, {}
            if needs_facts:
                rows = frame_of(setup, numbers, batch)
            if setup.per_deal:
                batch = replace(batch, sums=sums_of(rows, setup.players, setup.definition.game.measures))
            for mean in plan.means:
                values, games = values_of(mean, rows), rows[setup.unit].to_numpy()
                means[mean.text] = moments_of(mean, values, clusters_of(rows))
                before = first_values.setdefault(mean.text, (values, games))
                if setup.per_deal:
                    pairings[mean.text] = Pairing.of(Terms.of_mean(values, games), Terms.of_mean(*before))
                else:
                    changes[mean.text] = moments_of(mean, values - before[0])
            balance = balance_of(setup, numbers.start, batch, reference)
            played.append(replace(balance, means=means, mean_changes=changes, mean_pairings=pairings))
        return played


Sample = dict[tuple[int, int], Balance]  # by a variant's place, and by the training seed


def _by_variant(sample: Sample) -> list[list[Balance]]:
    places = dict.fromkeys(place for place, _ in sample)
    return [[played for (own, _), played in sample.items() if own == place] for place in places]


def _main_estimates(played: list[Balance]) -> Iterator[Estimate]:
    """Returns the means that were asked for, or else the seats' scores and their changes."""
    for variant in played:
        yield from (mean.estimate() for mean in variant.means.values())
        shift = Shift(played[0], variant)
        for seat in range(0 if variant.means else variant.setup.players):
            yield variant.seat(SCORE, seat)
            if shift.has_same_seats:
                yield shift.seat(SCORE, seat)


@dataclass(frozen=True)
class Sampler:
    schedule: Schedule
    policies: int = 1

    def _sample(self, plans: Sequence[Plan], numbers: range) -> Sample:
        sample = Sample()
        for seed, share in shares(numbers, self.policies).items():
            task = _Playing(tuple(replace(plan, setup=with_policy(plan.setup, seed)) for plan in plans))
            variants = reduce(added, self.schedule.results(task, share, most=games_with(BALANCE_CHUNK, plans[0].setup)))
            sample |= {(place, seed): played for place, played in enumerate(variants)}
        return sample

    def play(self, plans: Sequence[Plan], numbers: range) -> list[Balance]:
        return list(map(Balance.of_policies, _by_variant(self._sample(plans, numbers))))

    def run(self, plans: Sequence[Plan], size: Size) -> tuple[range, list[Balance], Precision | None]:
        """Plays to a size. Games cannot lessen the luck of training, so a precision is sought without it, and then
        judged with it."""

        def of_games(sample: Sample) -> Iterator[Estimate]:
            estimates = _main_estimates([reduce(add, parts) for parts in _by_variant(sample)])
            return (estimate * (NOISE_FACTOR if self.policies > 1 else 1) for estimate in estimates)

        setups = tuple(plan.setup for plan in plans)
        sampling = Sampling(setups, partial(self._sample, plans), of_games)
        numbers, sample, precision = sampling.run(size)
        played = list(map(Balance.of_policies, _by_variant(sample)))
        if precision and self.policies > 1:
            precision = Precision(precision.wanted, max(estimate.margin for estimate in _main_estimates(played)))
        return numbers, played, precision
