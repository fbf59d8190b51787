"""Sets each variant of a comparison against the first.

The fairest variant, and the one nearest to a goal, are played again on fresh games, to escape the winner's curse. If
`learned` is beaten in its audit, all are played again with the challenger.
"""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from simcards.analyses.audit.challenge import Audit
from simcards.analyses.audit.options import Option, options_over
from simcards.analyses.audit.trust import affordable_count, audits_behind, challenger_of, with_challenger
from simcards.analyses.balance import NO_CHANGE, OUTCOMES, SCORE, WIN, Balance, Outcome, Shift, judged
from simcards.analyses.compare.playing import Plan, Sampler, Settings
from simcards.analyses.counts import DEALS_IN_A_MATCH, FRESH, Precision, Size
from simcards.analyses.matches import ENDLESS, excusing_endless_match, why_no_matches
from simcards.analyses.replicates import Run, rests_on_learned, runs_of, train_policies
from simcards.analyses.report.overview import PERCENT, measure_headlines
from simcards.analyses.report.study import DEFAULT, Study
from simcards.analyses.simulate.simulation import SeatOutcome, Simulation, from_sums
from simcards.catalog.description import describe
from simcards.catalog.setup import Setup
from simcards.model.fields import Measure
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import ALPHA, NOTHING, Estimate, exactly
from simcards.stats.replicates import Replicated
from simcards.support.errors import InputError, brief

DEALS_FOR_A_MATCH = 20  # when single deals are compared, one match is played for so many of them
FEWEST_MATCHES, MOST_MATCHES = 2, 20_000
OPTION_DEALS = 200  # of each policy, which are enough to see that one option has swallowed the others
STUDY_SPACING = 1 << 40  # game numbers between the variants' headline measures, which must be independent
UNTRAINED = "`learned` would need further training for them, which --matches asks for"


@dataclass(frozen=True)
class Goal:
    """A target for the mean of an expression."""

    text: str
    target: float

    def miss(self, variant: Balance) -> Estimate:
        """Returns the variant's mean less the target."""
        return variant.means[self.text].estimate().less(exactly(self.target))


@dataclass(frozen=True)
class Nearest:
    """The variant that comes nearest to a goal. Variants are given by their places in the comparison."""

    goal: Goal
    ranking: list[int]  # the nearest first
    fresh: Estimate  # the mean of the nearest, in games that had no part in choosing it
    unbeaten: list[int]  # the variants than which those games did not show it to be nearer
    side: int  # 1 if every variant is surely above the target, -1 if every one is below, and otherwise 0


def _fresh(numbers: range) -> range:
    return range(numbers.start + FRESH, numbers.stop + FRESH)


def _is_farther(goal: Goal, rival: Balance, best: Balance) -> bool:
    """Tells whether the rival is surely farther from the goal.

    Where both miss on the same side, the change from game to game can tell more than the two intervals.
    """
    ours, theirs = goal.miss(best), goal.miss(rival)
    if ours.sign and ours.sign == theirs.sign and (Shift(best, rival).mean(goal.text) * ours.sign).low > 0:
        return True
    return abs(theirs).low > abs(ours).high


def nearest(goal: Goal, plans: list[Plan], played: list[Balance], numbers: range, sampler: Sampler) -> Nearest:
    """Ranks the variants. To escape the winner's curse, the best is played again on fresh games, beside the runner-up
    and any other variant that these games could not tell from it."""
    measured = {place: abs(goal.miss(one)) for place, one in enumerate(played) if one.means[goal.text].count}
    if not measured:
        raise InputError(f"--goal {brief(goal.text)} was null in every game, so no variant can be ranked.")
    ranking = sorted(range(len(played)), key=lambda place: measured[place].mean if place in measured else math.inf)
    best, runner_up, *others = ranking

    def as_near_as(distance: Estimate) -> list[int]:
        return [place for place in others if place in measured and measured[place].low <= distance.high]

    rivals = [runner_up, *as_near_as(measured[best])]
    again, *against = sampler.play([plans[place] for place in (best, *rivals)], _fresh(numbers))
    unbeaten = [place for place, rival in zip(rivals, against, strict=True) if not _is_farther(goal, rival, again)]
    unbeaten += [place for place in as_near_as(abs(goal.miss(again))) if place not in rivals]
    sides = {goal.miss(played[place]).sign for place in measured}
    return Nearest(goal, ranking, again.means[goal.text].estimate(), unbeaten, sides.pop() if len(sides) == 1 else 0)


@dataclass(frozen=True)
class Compared:
    """A figure of one variant, and its change from the first variant."""

    value: Estimate
    change: Estimate
    never_varied: bool = False  # from game to game
    verdict: str = ""  # of `materiality`, on a seat's change; it allows for all such changes in the comparison


class Figure(NamedTuple):
    """Something that is measured in each variant."""

    label: str
    percent: bool = False
    key: str = ""  # in JSON


Figures = dict[Figure, Compared]
MISSING = Compared(NOTHING, NOTHING)

SPREAD = Figure("spread of a score (sd)", key="spread")
GAP = Figure("best less worst, net of noise: score", key="gap")
WIN_GAP = Figure("best less worst, net of noise: win share", True, "win_gap")
SUCCESS = Figure("rate of success", True, "success")
MATCH_LENGTH = Figure("match length, in deals", key="match_length")


def figure_of(measure: Measure) -> Figure:
    return Figure(f"{measure.section}: {measure.label}", measure.percent)


def _match_length(shift: Shift) -> Compared:
    lengths = shift.other.lengths
    return Compared(lengths.estimate(), shift.length(), lengths.least == lengths.most)


def _seat(shift: Shift, outcome: Outcome, seat: SeatOutcome, looks: int) -> Compared:
    value = (seat.wins if outcome == WIN else seat.score).estimate()
    if not shift.has_same_seats:
        is_success = outcome == WIN and shift.first.setup.is_cooperative and shift.other.setup.is_cooperative
        return Compared(value, value.less(shift.first.seat(WIN, 0)) if is_success else NOTHING)
    verdict = judged(partial(shift.seat, outcome, seat.seat), looks, shift.first.threshold(outcome))
    return Compared(value, shift.seat(outcome, seat.seat), verdict=verdict)


def _simulation(balance: Balance, numbers: range) -> Simulation:
    """Gives what `simulate` would, but with the luck of training in the seats' figures."""
    about = describe(balance.setup, numbers)
    whole, seats = from_sums(about, balance.sums), []
    if not rests_on_learned(balance.setup):
        return whole
    for same in zip(*(from_sums(about, part.sums).seats for part in balance.by_policy), strict=True):
        scores, wins = [one.score for one in same], [one.wins for one in same]
        seats.append(replace(same[0], score=Replicated.joining(scores), wins=Replicated.joining(wins)))
    return replace(whole, seats=tuple(seats))


def _options(setup: Setup, numbers: range, sampler: Sampler) -> list[Option]:
    runs = runs_of(setup, numbers, sampler.policies if rests_on_learned(setup) else 1)
    games = OPTION_DEALS // (DEALS_IN_A_MATCH if setup.in_match else 1)
    return options_over([Run(run.setup, run.numbers[:games]) for run in runs], sampler.schedule)


class Variant:
    """One variant's figures, each with its change from the first variant."""

    def __init__(self, settings: Settings, shift: Shift, numbers: range, sampler: Sampler, looks: int) -> None:
        """`looks` is the number of seat changes in the whole comparison."""
        self.settings, self.shift, self.balance = settings, shift, shift.other
        balance, self.setup = self.balance, self.balance.setup
        self.simulation = _simulation(balance, numbers)
        self.seats = {one: [_seat(shift, one, seat, looks) for seat in self.simulation.seats] for one in OUTCOMES}
        self.means = {text: Compared(mean.estimate(), shift.mean(text)) for text, mean in balance.means.items()}
        self.facts = {
            measure: Compared(balance.fact_estimate(fact), shift.fact(measure), fact.never_varied)
            for measure, fact in balance.facts.items()
        }
        self.options = {one.move: one for one in _options(self.setup, numbers, sampler)}
        self.dominant = [move for move, option in self.options.items() if option.is_mostly_dominant]
        self.headlines: Figures = {}
        self.usual = {SPREAD: Compared(balance.spread, shift.spread())}
        if self.setup.is_cooperative:
            self.usual[SUCCESS] = self.seats[WIN][0]
        else:
            self.usual[GAP] = Compared(balance.gap(SCORE), shift.gap(SCORE))
            self.usual[WIN_GAP] = Compared(balance.gap(WIN), shift.gap(WIN))
        if self.setup.in_match:
            self.usual[MATCH_LENGTH] = _match_length(shift)

    @property
    def figures(self) -> Figures:
        """All but those of the seats, and the headlines."""
        means = {Figure(text): mean for text, mean in self.means.items()}
        return means | self.usual | {figure_of(measure): fact for measure, fact in self.facts.items()}


@dataclass(frozen=True)
class Fairest:
    """The variant with the smallest gap in win share, played again beside the first on fresh games."""

    variant: Variant
    gap: Estimate
    first_gap: Estimate
    change: Estimate
    is_smaller: bool  # surely, even for the number of sides
    collapses: list[str]  # to these options, which are not dominant in the first variant

    @property
    def confirmed(self) -> bool:
        return self.is_smaller and not self.collapses


@dataclass(frozen=True)
class Retry:
    """The variants with the challenger in the place of `learned`."""

    challenger: str
    count: int
    variants: list[Variant]


@dataclass(frozen=True)
class Comparison:
    setup: Setup  # of the first variant
    numbers: range
    variants: list[Variant]
    thresholds: dict[Outcome, float]  # the least changes that are material; empty if no seats can be compared
    no_matches: str | None  # why there are no match lengths
    fairest: Fairest | None  # unless a variant has no rivals
    nearest: Nearest | None  # to the goal, if there is one
    precision: Precision | None
    policies: int
    audits: tuple[Audit, ...]
    retry: Retry | None


def _variants(plans: list[Plan], played: list[Balance], numbers: range, sampler: Sampler) -> list[Variant]:
    shifts = [Shift(played[0], variant) for variant in played]
    comparable = [shift for shift in shifts[1:] if shift.has_same_seats]
    looks = max(sum(len(shift.competitors(outcome)) for shift in comparable for outcome in OUTCOMES), 1)
    return [Variant(plan.settings, shift, numbers, sampler, looks) for plan, shift in zip(plans, shifts, strict=True)]


def _add_match_lengths(plans: list[Plan], variants: list[Variant], numbers: range, schedule: Schedule) -> str | None:
    """Plays some matches for their lengths when single deals are compared, or says why there are none."""
    setups = [plan.whole_setup for plan in plans]
    if cause := UNTRAINED if rests_on_learned(*setups) else why_no_matches(setups):
        return cause
    count = min(max(len(numbers) // DEALS_FOR_A_MATCH, FEWEST_MATCHES), MOST_MATCHES)
    with excusing_endless_match(setups[0]):
        matches = Sampler(schedule).play([Plan({}, replace(setup, unit="match")) for setup in setups], numbers[:count])
        for variant, own in zip(variants, matches, strict=True):
            variant.usual[MATCH_LENGTH] = _match_length(Shift(matches[0], own))
        return None
    return ENDLESS


def _add_headlines(
    plans: list[Plan], variants: list[Variant], start: int, schedule: Schedule, policies: int
) -> list[Audit]:
    """Measures those of the report's headlines that the first variant has too, and gives the audits behind them."""
    preset, audits = replace(DEFAULT, policies=policies, extra_policies=policies), []
    for place, variant in enumerate(variants):
        study = Study(plans[place].whole_setup, schedule, preset, start + place * STUDY_SPACING)
        for (headline, part), value in study.run(measure_headlines).items():
            name = headline.name + f" ({part})" * bool(part)
            figure = Figure(name, headline.scale == PERCENT, name)
            if not place:
                variant.headlines[figure] = Compared(value, NO_CHANGE)
            elif first := variants[0].headlines.get(figure):
                variant.headlines[figure] = Compared(value, value - first.value)
        audits += study.all_audits
    return audits


def _fairest(variants: list[Variant], numbers: range, sampler: Sampler) -> Fairest:
    """Measures the fairest variant again, on fresh games. The policies are not fresh, so Bonferroni's correction allows
    for choosing among them. More sides have smaller shares of the win, so their gap is scaled up to match."""
    fairest = min(variants, key=lambda variant: variant.usual[WIN_GAP].value.mean)
    setups = dict.fromkeys([variants[0].setup, fairest.setup])
    again = sampler.play([Plan({}, setup) for setup in setups], _fresh(numbers))
    first, best, alpha = again[0], again[-1], ALPHA / (len(variants) - 1 if rests_on_learned(*setups) else 1)
    scale = max(len(best.setup.sides) / len(first.setup.sides), 1)
    is_smaller = scale * best.gap(WIN, alpha / 2).high < first.gap(WIN, alpha / 2).low
    collapses = [move for move in fairest.dominant if move not in variants[0].dominant]
    return Fairest(fairest, best.gap(WIN), first.gap(WIN), Shift(first, best).gap(WIN), is_smaller, collapses)


def _retry(plans: list[Plan], challenger: str, numbers: range, sampler: Sampler) -> Retry | None:
    """Gives None if no seat has `learned` itself."""
    again = [replace(plan, setup=with_challenger(plan.setup, challenger)) for plan in plans]
    setups, challenged = ([plan.setup for plan in some] for some in (plans, again))
    if challenged == setups:
        return None
    numbers = numbers[: affordable_count(len(numbers), setups, challenged)]
    return Retry(challenger, len(numbers), _variants(again, sampler.play(again, numbers), numbers, sampler))


def run_comparison(
    plans: list[Plan],
    size: Size,
    schedule: Schedule,
    policies: int = 1,
    *,
    with_headlines: bool,
    goal: Goal | None = None,
) -> Comparison:
    setup, setups = plans[0].setup, [plan.setup for plan in plans]
    policies = min(policies, len(size.numbers))
    sampler = Sampler(schedule, policies if rests_on_learned(*setups) else 1)
    train_policies(setups, sampler.policies, schedule)
    numbers, played, precision = sampler.run(plans, size)
    variants = _variants(plans, played, numbers, sampler)
    no_matches = None if setup.in_match else _add_match_lengths(plans, variants, numbers, schedule)
    are_comparable = any(variant.shift.has_same_seats for variant in variants[1:])
    audits = audits_behind(setups, schedule)
    challenger = challenger_of(audits)
    if with_headlines:
        audits += tuple(_add_headlines(plans, variants, numbers.start, schedule, policies))
    return Comparison(
        setup=setup,
        numbers=numbers,
        variants=variants,
        thresholds={outcome: played[0].threshold(outcome) for outcome in OUTCOMES if are_comparable},
        no_matches=no_matches,
        fairest=None if any(one.is_cooperative for one in setups) else _fairest(variants, numbers, sampler),
        nearest=nearest(goal, plans, played, numbers, sampler) if goal else None,
        precision=precision,
        policies=policies if audits else 1,
        audits=tuple({audit.setup: audit for audit in audits}.values()),
        retry=_retry(plans, challenger, numbers, Sampler(schedule)) if challenger else None,
    )
