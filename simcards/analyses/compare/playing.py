"""Plays the variants of a comparison on common random numbers, which several policies may share among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add

from simcards.analyses.balance import BALANCE_CHUNK, NO_CHANGE, SCORE, Balance, Shift, balance_of
from simcards.analyses.counts import Precision, Sampling, Size
from simcards.analyses.replicates import rests_on_learned, shares, with_policy
from simcards.analyses.simulate.questions import moments_of, values_of
from simcards.catalog.setup import Setup
from simcards.model.options import Value
from simcards.query import Expression
from simcards.scheduler.frames import clusters_of, frame_of, games_with, sums_of
from simcards.scheduler.play import play
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import ALPHA, Estimate, Moments, Numbers, add_each, add_up, difference
from simcards.stats.paired import Pairing, Terms
from simcards.stats.replicates import Replicated
from simcards.support.arrays import Int64s, StopFlag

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
class Played:
    """Exact sums about one variant. The means are keyed by their texts."""

    plan: Plan
    balance: Balance
    means: dict[str, Moments]
    changes: dict[str, Moments]  # from the first variant, game by game, where both have a value
    pairings: dict[str, Pairing]  # in their place, for the deals of matches
    by_policy: tuple["Played", ...] = ()

    @staticmethod
    def of_policies(parts: Sequence["Played"]) -> "Played":
        """Joins the games of several training seeds, so that every interval includes the luck of training."""
        whole, balance = reduce(add, parts), Balance.of_policies([part.balance for part in parts])
        means = {text: whole.joined([part.means[text] for part in parts]) for text in whole.means}
        return replace(whole, balance=balance, means=means, by_policy=tuple(parts))

    def joined(self, by_policy: list[Moments]) -> Moments:
        return Replicated.joining(by_policy) if rests_on_learned(self.plan.setup) else reduce(add, by_policy)

    def __add__(self, other: "Played") -> "Played":
        means, changes = add_up([self.means, other.means]), add_up([self.changes, other.changes])
        return Played(self.plan, self.balance + other.balance, means, changes, add_up([self.pairings, other.pairings]))

    def change(self, text: str, first: "Played") -> Estimate:
        """Returns the change in a mean. Rows can be paired only if both variants have a value in the same ones."""
        ours, theirs, changes = self.means[text], first.means[text], self.changes.get(text, Moments())
        shift, limits = Shift(first.balance, self.balance), difference(ours.limits, theirs.limits)
        if ours.count and shift.is_none:
            return NO_CHANGE
        if text in self.pairings:
            change = self.pairings[text].difference(ours.estimate(), theirs.estimate())
        elif changes.count and changes.count == ours.count == theirs.count:
            change = replace(changes, limits=limits).estimate()
        else:
            return ours.estimate(ALPHA / 2).less(theirs.estimate(ALPHA / 2))
        before, after = ([part.means[text].mean for part in one.by_policy] for one in (first, self))
        return shift.with_luck(change, before, after, limits=limits)


@dataclass(frozen=True)
class _Playing:
    """A task that returns a chunk's sums for each variant."""

    plans: tuple[Plan, ...]

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(plan.setup for plan in self.plans)

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> list[Played]:
        """Plays one variant at a time, so that only the first variant's rows are kept."""
        played, reference, first_values = [], None, dict[str, tuple[Numbers, Int64s]]()
        for plan in self.plans:
            setup, needs_facts = plan.setup, bool(plan.means) or plan.setup.per_deal
            batch = play(setup, first, count, stop, rows=True, facts=needs_facts)
            reference = reference or (setup, batch)
            means, changes, pairings = {}, {}, {}
            if needs_facts:
                rows = frame_of(setup, first, batch)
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
            played.append(Played(plan, balance_of(setup, first, batch, reference), means, changes, pairings))
        return played


Sample = dict[tuple[int, int], Played]  # by a variant's place, and by the training seed


def _by_variant(sample: Sample) -> list[list[Played]]:
    places = dict.fromkeys(place for place, _ in sample)
    return [[played for (own, _), played in sample.items() if own == place] for place in places]


def _main_estimates(played: list[Played]) -> Iterator[Estimate]:
    """Returns the means that were asked for, or else the seats' scores and their changes."""
    for variant in played:
        yield from (mean.estimate() for mean in variant.means.values())
        shift = Shift(played[0].balance, variant.balance)
        for seat in range(0 if variant.means else variant.plan.setup.players):
            yield variant.balance.seat(SCORE, seat)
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
            variants = reduce(
                add_each, self.schedule.results(task, share, most=games_with(BALANCE_CHUNK, plans[0].setup))
            )
            sample |= {(place, seed): played for place, played in enumerate(variants)}
        return sample

    def play(self, plans: Sequence[Plan], numbers: range) -> list[Played]:
        return list(map(Played.of_policies, _by_variant(self._sample(plans, numbers))))

    def run(self, plans: Sequence[Plan], size: Size) -> tuple[range, list[Played], Precision | None]:
        """Plays to a size. Games cannot lessen the luck of training, so a precision is sought without it, and then
        judged with it."""

        def of_games(sample: Sample) -> Iterator[Estimate]:
            estimates = _main_estimates([reduce(add, parts) for parts in _by_variant(sample)])
            return (estimate * (NOISE_FACTOR if self.policies > 1 else 1) for estimate in estimates)

        setups = tuple(plan.setup for plan in plans)
        sampling = Sampling(setups, partial(self._sample, plans), lambda *samples: add_up(samples), of_games)
        numbers, sample, precision = sampling.run(size)
        played = list(map(Played.of_policies, _by_variant(sample)))
        if precision and self.policies > 1:
            precision = Precision(precision.wanted, max(estimate.margin for estimate in _main_estimates(played)))
        return numbers, played, precision
