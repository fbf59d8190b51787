"""Plays the variants of a comparison on common random numbers, and sets each against the first.

The fairest variant, and the one nearest to a goal, are played again on fresh games, to escape the winner's curse.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import repeat

from simcards.analyses.balance import (
    BALANCE_CHUNK,
    NO_CHANGE,
    OUTCOMES,
    SCORE,
    WIN,
    Balance,
    Outcome,
    Shift,
    balance_of,
)
from simcards.analyses.counts import FRESH, Precision, Sampling, Size
from simcards.analyses.matches import ENDLESS, excusing_endless_match, why_no_matches
from simcards.analyses.report.overview import Headline, measure_headlines
from simcards.analyses.report.study import DEFAULT, Study
from simcards.analyses.simulate.questions import moments_of, values_of
from simcards.analyses.simulate.simulation import SeatOutcome, Simulation, from_sums
from simcards.catalog.description import Side, describe
from simcards.catalog.setup import Setup
from simcards.model.fields import Measure
from simcards.model.game import Game, hand_size_of
from simcards.model.options import Value
from simcards.query import Expression
from simcards.scheduler.frames import as_frame
from simcards.scheduler.play import play
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import (
    ALPHA,
    NOTHING,
    Estimate,
    Moments,
    Numbers,
    add_each,
    add_up,
    difference,
    materiality,
)
from simcards.support.arrays import StopFlag
from simcards.support.errors import InputError, brief

Settings = dict[str, Value]  # what a variant sets: options, `players` and `bots`

DEALS_FOR_A_MATCH = 20  # when single deals are compared, one match is played for so many of them
FEWEST_MATCHES, MOST_MATCHES = 2, 20_000
STUDY_SPACING = 1 << 40  # game numbers between the variants' headline measures, which must be independent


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
        return replace(self.setup, rules=rules)


@dataclass(frozen=True)
class Played:
    """Exact sums about one variant. The means are keyed by their texts."""

    plan: Plan
    balance: Balance
    means: dict[str, Moments]
    changes: dict[str, Moments]  # from the first variant, game by game, where both have a value

    def __add__(self, other: "Played") -> "Played":
        means, changes = add_up([self.means, other.means]), add_up([self.changes, other.changes])
        return Played(self.plan, self.balance + other.balance, means, changes)

    def change(self, text: str, first: "Played") -> Estimate:
        """Returns the change in a mean. Games can be paired only if both variants have a value in the same ones."""
        ours, theirs, changes = self.means[text], first.means[text], self.changes[text]
        if ours.count and Shift(first.balance, self.balance).is_none:
            return NO_CHANGE
        if changes.count == ours.count == theirs.count:
            return replace(changes, limits=difference(ours.limits, theirs.limits)).estimate()
        return ours.estimate(ALPHA / 2).less(theirs.estimate(ALPHA / 2))


@dataclass(frozen=True)
class _Playing:
    """A task that returns a chunk's sums for each variant."""

    plans: tuple[Plan, ...]

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(plan.setup for plan in self.plans)

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> list[Played]:
        """Plays one variant at a time, so that only the first variant's rows are kept."""
        played, reference, first_values = [], None, dict[str, Numbers]()
        for plan in self.plans:
            batch = play(plan.setup, first, count, stop, rows=True, facts=bool(plan.means))
            reference = reference or (plan.setup, batch)
            means, changes = {}, {}
            if plan.means:
                rows = as_frame(plan.setup, first, batch.rows)
                for mean in plan.means:
                    values = values_of(mean, rows)
                    means[mean.text] = moments_of(mean, values)
                    changes[mean.text] = moments_of(mean, values - first_values.setdefault(mean.text, values))
            played.append(Played(plan, balance_of(plan.setup, first, batch, reference), means, changes))
        return played


def play_variants(plans: Sequence[Plan], numbers: range, schedule: Schedule) -> list[Played]:
    return reduce(add_each, schedule.results(_Playing(tuple(plans)), numbers, most=BALANCE_CHUNK))


def balances(setups: Iterable[Setup], numbers: range, schedule: Schedule) -> list[Balance]:
    """Plays every set-up on the same games."""
    return [played.balance for played in play_variants([Plan({}, setup) for setup in setups], numbers, schedule)]


@dataclass(frozen=True)
class Goal:
    """A target for the mean of an expression."""

    text: str
    target: float

    def value(self, variant: Played) -> Estimate:
        return variant.means[self.text].estimate()

    def miss(self, variant: Played) -> Estimate:
        """Returns the variant's mean less the target."""
        return self.value(variant).less(Estimate(self.target, self.target, self.target))


@dataclass(frozen=True)
class Nearest:
    """The variant that comes nearest to a goal. Variants are given by their places in the comparison."""

    goal: Goal
    ranking: tuple[int, ...]  # the nearest first
    fresh: Estimate  # the mean of the nearest, in games that had no part in choosing it
    unbeaten: tuple[int, ...]  # the variants than which those games did not show it to be nearer
    side: int  # 1 if every variant is surely above the target, -1 if every one is below, and otherwise 0


def _is_farther(goal: Goal, rival: Played, best: Played) -> bool:
    """Tells whether the rival is surely farther from the goal.

    Where both miss on the same side, the change from game to game can tell more than the two intervals.
    """
    ours, theirs = goal.miss(best), goal.miss(rival)
    if ours.sign and ours.sign == theirs.sign and (rival.change(goal.text, best) * ours.sign).low > 0:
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
    sides = {goal.miss(played[place]).sign for place in measured}
    return Nearest(goal, tuple(ranking), goal.value(again), tuple(unbeaten), sides.pop() if len(sides) == 1 else 0)


@dataclass(frozen=True)
class Compared:
    """A figure of one variant, and its change from the first variant."""

    value: Estimate
    change: Estimate
    never_varied: bool = False  # from game to game
    verdict: str = ""  # of `materiality`, on a seat's change; it allows for all such changes in the comparison


Headlines = dict[tuple[Headline, str], Compared]  # by the measure and the part of the game


@dataclass(frozen=True)
class Variant:
    settings: Settings
    simulation: Simulation
    paired: bool  # it is dealt the same cards as the first variant
    same_results: bool  # all its sums are those of the first variant
    competitors: dict[Outcome, tuple[Side, ...]]  # the seats, with partners together if their figures are the same
    seats: dict[Outcome, list[Compared]]
    has_same_seats: bool  # as the first variant; if not, the seats' changes are unknown
    spread: Compared
    gaps: dict[Outcome, Compared]
    facts: dict[Measure, Compared]  # those of the game's own measures that had any case
    means: dict[str, Compared]  # that the user asked for, by their texts
    mean_sums: dict[str, Moments]
    match_length: Compared | None
    headlines: Headlines


@dataclass(frozen=True)
class Fairest:
    """The variant with the smallest gap in win share, played again beside the first on fresh games."""

    variant: Variant
    gap: Estimate
    first_gap: Estimate
    change: Estimate
    confirmed: bool


@dataclass(frozen=True)
class Comparison:
    setup: Setup  # of the first variant
    numbers: range
    variants: tuple[Variant, ...]
    thresholds: dict[Outcome, float]  # the least changes that are material; empty if no seats can be compared
    no_matches: str | None  # why there are no match lengths
    fairest: Fairest
    nearest: Nearest | None  # to the goal, if there is one
    precision: Precision | None


def _hand_sizes(game: Game) -> list[int]:
    """Returns those of the first deal."""
    return [hand_size_of(game, seat) for seat in game.seats]


def _same_cards(one: Setup, other: Setup) -> bool:
    ours, theirs = one.new_game(), other.new_game()
    return (ours.cards, _hand_sizes(ours)) == (theirs.cards, _hand_sizes(theirs))


def _unasked_matches(plans: list[Plan], numbers: range, schedule: Schedule) -> list[Balance] | str:
    """Plays the matches that give the match lengths when single deals are compared, or says why there are none."""
    setups = [plan.whole_setup for plan in plans]
    cause = why_no_matches(setups)
    if cause:
        return cause
    count = min(max(len(numbers) // DEALS_FOR_A_MATCH, FEWEST_MATCHES), MOST_MATCHES)
    with excusing_endless_match(setups[0]):
        return balances([replace(setup, unit="match") for setup in setups], numbers[:count], schedule)
    return ENDLESS


def _match_lengths(matches: list[Balance]) -> list[Compared]:
    return [
        Compared(one.length, Shift(matches[0], one).length(), one.lengths.least == one.lengths.most) for one in matches
    ]


def _headlines(plans: list[Plan], start: int, schedule: Schedule) -> list[Headlines]:
    """Returns, for each variant, those of the report's headline measures that the first variant has too."""
    first, *others = (
        Study(plan.whole_setup, schedule, DEFAULT, start + place * STUDY_SPACING).run(measure_headlines)
        for place, plan in enumerate(plans)
    )
    before = {key: value for key, (value, _) in first.items()}
    compared = [{key: Compared(value, NO_CHANGE) for key, value in before.items()}]
    for measured in others:
        compared.append({key: Compared(one, one - before[key]) for key, (one, _) in measured.items() if key in before})
    return compared


def _seat(shift: Shift, outcome: Outcome, seat: SeatOutcome, looks: int) -> Compared:
    value = (seat.wins if outcome == WIN else seat.score).estimate()
    if not shift.has_same_seats:
        return Compared(value, NOTHING)
    verdict = materiality(shift.seat(outcome, seat.seat, ALPHA / looks), shift.first.threshold(outcome))
    return Compared(value, shift.seat(outcome, seat.seat), verdict=verdict)


def _facts(simulation: Simulation, first: Simulation) -> dict[Measure, Compared]:
    """Compares the game's own measures, but for the length of a match, which is a figure of its own.

    The engine sums them without pairing the games, so a change is given all the room of both intervals.
    """
    before = {fact.measure: fact.estimate for fact in first.facts}
    return {
        fact.measure: Compared(fact.estimate, fact.estimate.less(before.get(fact.measure, NOTHING)), fact.never_varied)
        for fact in simulation.facts
        if not (first.about.unit == "match" and fact.measure.of == "deals")
    }


def _variant(
    first: Played, numbers: range, looks: int, played: Played, match_length: Compared | None, headlines: Headlines
) -> Variant:
    """Sets a variant against the first. `looks` is the number of seat changes in the whole comparison."""
    shift = Shift(first.balance, played.balance)
    balance, setup = shift.other, shift.other.setup
    simulation = from_sums(describe(setup, numbers), balance.sums)
    return Variant(
        settings=played.plan.settings,
        simulation=simulation,
        paired=_same_cards(setup, shift.first.setup),
        same_results=balance.sums == shift.first.sums,
        competitors={outcome: shift.competitors(outcome) for outcome in OUTCOMES},
        seats={outcome: [_seat(shift, outcome, seat, looks) for seat in simulation.seats] for outcome in OUTCOMES},
        has_same_seats=shift.has_same_seats,
        spread=Compared(balance.spread, shift.spread()),
        gaps={outcome: Compared(balance.gap(outcome), shift.gap(outcome)) for outcome in OUTCOMES},
        facts=_facts(simulation, from_sums(describe(first.plan.setup), first.balance.sums)),
        means={text: Compared(mean.estimate(), played.change(text, first)) for text, mean in played.means.items()},
        mean_sums=played.means,
        match_length=match_length,
        headlines=headlines,
    )


def _fairest(plans: list[Plan], variants: list[Variant], numbers: range, schedule: Schedule) -> Fairest:
    """Measures the fairest variant again, on fresh games."""
    place = min(range(len(variants)), key=lambda place: variants[place].gaps[WIN].value.mean)
    setups = list(dict.fromkeys([plans[0].setup, plans[place].setup]))
    again = balances(setups, range(numbers.start + FRESH, numbers.stop + FRESH), schedule)
    first, best = again[0], again[-1]
    change = Shift(first, best).gap(WIN)
    return Fairest(variants[place], best.gap(WIN), first.gap(WIN), change, confirmed=change.high < 0)


def _main_estimates(played: list[Played]) -> Iterator[Estimate]:
    """Returns the means that were asked for, or else the seats' scores and their changes."""
    for variant in played:
        yield from (mean.estimate() for mean in variant.means.values())
        shift = Shift(played[0].balance, variant.balance)
        for seat in range(0 if variant.means else variant.plan.setup.players):
            yield variant.balance.seat(SCORE, seat)
            if shift.has_same_seats:
                yield shift.seat(SCORE, seat)


def run_comparison(
    plans: list[Plan], size: Size, schedule: Schedule, *, with_headlines: bool, goal: Goal | None = None
) -> Comparison:
    setup, setups = plans[0].setup, tuple(plan.setup for plan in plans)
    sampling = Sampling(setups, lambda numbers: play_variants(plans, numbers, schedule), add_each, _main_estimates)
    numbers, played, precision = sampling.run(size)
    shifts = [Shift(played[0].balance, variant.balance) for variant in played]
    comparable = [shift for shift in shifts[1:] if shift.has_same_seats]
    looks = max(sum(len(shift.competitors(outcome)) for shift in comparable for outcome in OUTCOMES), 1)
    matches = [variant.balance for variant in played] if setup.in_match else _unasked_matches(plans, numbers, schedule)
    lengths = _match_lengths(matches) if isinstance(matches, list) else repeat(None)
    headlines = _headlines(plans, numbers.start, schedule) if with_headlines else repeat(Headlines())
    variants = list(map(partial(_variant, played[0], numbers, looks), played, lengths, headlines))

    return Comparison(
        setup=setup,
        numbers=numbers,
        variants=tuple(variants),
        thresholds={outcome: played[0].balance.threshold(outcome) for outcome in OUTCOMES if comparable},
        no_matches=None if isinstance(matches, list) else matches,
        fairest=_fairest(plans, variants, numbers, schedule),
        nearest=nearest(goal, played, numbers, schedule) if goal else None,
        precision=precision,
    )
