"""Sets each variant of a comparison against the first.

The fairest variant, and the one nearest to a goal, are played again on fresh games, to escape the winner's curse. If
`learned` is beaten in its audit, all are played again with the challenger.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat

from simcards.analyses.audit.challenge import Audit
from simcards.analyses.audit.options import Option, count_options
from simcards.analyses.audit.trust import affordable_count, audits_behind, challenger_of, with_challenger
from simcards.analyses.balance import NO_CHANGE, OUTCOMES, WIN, Balance, Outcome, Shift, judged
from simcards.analyses.compare.playing import Plan, Played, Sampler, Settings
from simcards.analyses.counts import DEALS_IN_A_MATCH, FRESH, Precision, Size
from simcards.analyses.matches import ENDLESS, excusing_endless_match, why_no_matches
from simcards.analyses.replicates import rests_on_learned, shares, train_policies, with_policy
from simcards.analyses.report.overview import Headline, measure_headlines
from simcards.analyses.report.study import DEFAULT, Study
from simcards.analyses.simulate.simulation import SeatOutcome, Simulation, from_sums
from simcards.catalog.description import Side, describe
from simcards.catalog.setup import Setup
from simcards.model.fields import Measure
from simcards.model.game import Game, hand_size_of
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import ALPHA, NOTHING, SHARE, Estimate, Moments
from simcards.stats.replicates import pooled
from simcards.support.errors import InputError, brief

DEALS_FOR_A_MATCH = 20  # when single deals are compared, one match is played for so many of them
FEWEST_MATCHES, MOST_MATCHES = 2, 20_000
OPTION_DEALS = 200  # of each policy, which are enough to see that one option has swallowed the others
STUDY_SPACING = 1 << 40  # game numbers between the variants' headline measures, which must be independent
UNTRAINED = "`learned` would need further training for them, which --matches asks for"


def balances(setups: Iterable[Setup], numbers: range, schedule: Schedule, policies: int = 1) -> list[Balance]:
    """Plays every set-up on the same games."""
    return [one.balance for one in Sampler(schedule, policies).play([Plan({}, setup) for setup in setups], numbers)]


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


def nearest(goal: Goal, played: list[Played], numbers: range, sampler: Sampler) -> Nearest:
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
    again, *against = sampler.play([played[place].plan for place in (best, *rivals)], fresh_numbers)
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
    options: dict[str, Option]  # by their moves
    dominant: list[str]  # those of them to which play collapses, with most policies

    @property
    def is_cooperative(self) -> bool:
        return self.simulation.about.is_cooperative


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
    variants: tuple[Variant, ...]


@dataclass(frozen=True)
class Comparison:
    setup: Setup  # of the first variant
    numbers: range
    variants: tuple[Variant, ...]
    thresholds: dict[Outcome, float]  # the least changes that are material; empty if no seats can be compared
    no_matches: str | None  # why there are no match lengths
    fairest: Fairest | None  # unless a variant has no rivals
    nearest: Nearest | None  # to the goal, if there is one
    precision: Precision | None
    policies: int
    audits: tuple[Audit, ...]
    retry: Retry | None


def _hand_sizes(game: Game) -> list[int]:
    """Returns those of the first deal."""
    return [hand_size_of(game, seat) for seat in game.seats]


def _same_cards(one: Setup, other: Setup) -> bool:
    ours, theirs = one.new_game(), other.new_game()
    return (ours.cards, _hand_sizes(ours)) == (theirs.cards, _hand_sizes(theirs))


def _unasked_matches(plans: list[Plan], numbers: range, schedule: Schedule) -> list[Balance] | str:
    """Plays the matches that give the match lengths when single deals are compared, or says why there are none."""
    setups = [plan.whole_setup for plan in plans]
    cause = UNTRAINED if rests_on_learned(*setups) else why_no_matches(setups)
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


def _studies(plans: list[Plan], start: int, schedule: Schedule, policies: int) -> list[Study]:
    preset = replace(DEFAULT, policies=policies, extra_policies=policies)
    return [
        Study(plan.whole_setup, schedule, preset, start + place * STUDY_SPACING) for place, plan in enumerate(plans)
    ]


def _headlines(studies: list[Study]) -> list[Headlines]:
    """Returns, for each variant, those of the report's headline measures that the first variant has too."""
    first, *others = (study.run(measure_headlines) for study in studies)
    compared = [{key: Compared(value, NO_CHANGE) for key, value in first.items()}]
    for measured in others:
        compared.append({key: Compared(one, one - first[key]) for key, one in measured.items() if key in first})
    return compared


def _seat(shift: Shift, outcome: Outcome, seat: SeatOutcome, looks: int) -> Compared:
    value = (seat.wins if outcome == WIN else seat.score).estimate()
    if not shift.has_same_seats:
        is_success = outcome == WIN and shift.first.setup.is_cooperative and shift.other.setup.is_cooperative
        return Compared(value, value.less(shift.first.seat(WIN, 0)) if is_success else NOTHING)
    verdict = judged(partial(shift.seat, outcome, seat.seat), looks, shift.first.threshold(outcome))
    return Compared(value, shift.seat(outcome, seat.seat), verdict=verdict)


def _simulation(played: Played, numbers: range) -> Simulation:
    about = describe(played.plan.setup, numbers)
    whole, parts = (
        from_sums(about, played.balance.sums),
        [from_sums(about, one.balance.sums) for one in played.by_policy],
    )
    seats = (
        replace(
            same[0], score=played.joined([one.score for one in same]), wins=played.joined([one.wins for one in same])
        )
        for same in zip(*(part.seats for part in parts), strict=True)
    )
    return replace(whole, seats=tuple(seats))


def _facts(simulation: Simulation, shift: Shift) -> dict[Measure, Compared]:
    """The engine sums the game's own measures without pairing the games, so a change has the room of both intervals."""
    first = from_sums(describe(shift.first.setup), shift.first.sums)
    before, found = {fact.measure: fact.estimate for fact in first.facts}, {}
    for fact in simulation.facts:
        change = fact.estimate.less(before.get(fact.measure, NOTHING))
        if fact.measure in before:
            change = shift.with_luck(change, shift.first.fact_means(fact.measure), shift.other.fact_means(fact.measure))
        found[fact.measure] = Compared(shift.other.fact_estimate(fact), change, fact.never_varied)
    return found


def _options(setup: Setup, numbers: range, sampler: Sampler) -> tuple[dict[str, Option], list[str]]:
    """Counts the options, and names those that are dominant."""
    games, options, dominant = OPTION_DEALS // (DEALS_IN_A_MATCH if setup.in_match else 1), {}, []
    seeds = shares(numbers, sampler.policies if rests_on_learned(setup) else 1).items()
    counted = (count_options(with_policy(setup, seed), share[:games], sampler.schedule) for seed, share in seeds)
    for same in zip(*counted, strict=True):
        options[same[0].move] = replace(same[0], taken=pooled([one.taken for one in same], limits=SHARE))
        if 2 * sum(one.is_dominant for one in same) > len(same):
            dominant.append(same[0].move)
    return options, dominant


def _variants(
    played: list[Played], numbers: range, sampler: Sampler, matches: list[Balance] | str, headlines: Iterable[Headlines]
) -> tuple[Variant, ...]:
    """Sets each variant against the first."""
    first, shifts = played[0], [Shift(played[0].balance, variant.balance) for variant in played]
    comparable = [shift for shift in shifts[1:] if shift.has_same_seats]
    looks = max(sum(len(shift.competitors(outcome)) for shift in comparable for outcome in OUTCOMES), 1)

    def variant(played: Played, shift: Shift, match_length: Compared | None, headlines: Headlines) -> Variant:
        balance, simulation = shift.other, _simulation(played, numbers)
        options, dominant = _options(balance.setup, numbers, sampler)
        return Variant(
            settings=played.plan.settings,
            simulation=simulation,
            paired=_same_cards(balance.setup, shift.first.setup),
            same_results=balance.sums == shift.first.sums,
            competitors={outcome: shift.competitors(outcome) for outcome in OUTCOMES},
            seats={outcome: [_seat(shift, outcome, seat, looks) for seat in simulation.seats] for outcome in OUTCOMES},
            has_same_seats=shift.has_same_seats,
            spread=Compared(balance.spread, shift.spread()),
            gaps={outcome: Compared(balance.gap(outcome), shift.gap(outcome)) for outcome in OUTCOMES},
            facts=_facts(simulation, shift),
            means={text: Compared(mean.estimate(), played.change(text, first)) for text, mean in played.means.items()},
            mean_sums=played.means,
            match_length=match_length,
            headlines=headlines,
            options=options,
            dominant=dominant,
        )

    lengths = _match_lengths(matches) if isinstance(matches, list) else repeat(None)
    return tuple(map(variant, played, shifts, lengths, headlines))


def _fairest(plans: list[Plan], variants: tuple[Variant, ...], numbers: range, sampler: Sampler) -> Fairest:
    """Measures the fairest variant again, on fresh games. The policies are not fresh, so Bonferroni's correction allows
    for choosing among them. More sides have smaller shares of the win, so their gap is scaled up to match."""
    place = min(range(len(variants)), key=lambda place: variants[place].gaps[WIN].value.mean)
    setups = list(dict.fromkeys([plans[0].setup, plans[place].setup]))
    again = balances(setups, range(numbers.start + FRESH, numbers.stop + FRESH), sampler.schedule, sampler.policies)
    first, best, alpha = again[0], again[-1], ALPHA / (len(plans) - 1 if rests_on_learned(*setups) else 1)
    scale = max(len(best.setup.sides) / len(first.setup.sides), 1)
    is_smaller = scale * best.gap(WIN, alpha / 2).high < first.gap(WIN, alpha / 2).low
    collapses = [move for move in variants[place].dominant if move not in variants[0].dominant]
    return Fairest(variants[place], best.gap(WIN), first.gap(WIN), Shift(first, best).gap(WIN), is_smaller, collapses)


def _retry(plans: list[Plan], challenger: str, numbers: range, sampler: Sampler) -> Retry | None:
    """Gives None if no seat has `learned` itself."""
    again = [replace(plan, setup=with_challenger(plan.setup, challenger)) for plan in plans]
    setups, challenged = ([plan.setup for plan in some] for some in (plans, again))
    if challenged == setups:
        return None
    numbers = numbers[: affordable_count(len(numbers), setups, challenged)]
    played = sampler.play(again, numbers)
    matches = [variant.balance for variant in played] if setups[0].in_match else UNTRAINED
    return Retry(challenger, len(numbers), _variants(played, numbers, sampler, matches, repeat(Headlines())))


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
    matches = [variant.balance for variant in played] if setup.in_match else _unasked_matches(plans, numbers, schedule)
    studies = _studies(plans, numbers.start, schedule, policies) if with_headlines else []
    headlines = _headlines(studies) if studies else repeat(Headlines())
    variants = _variants(played, numbers, sampler, matches, headlines)
    are_comparable = any(variant.has_same_seats for variant in variants[1:])
    audits = audits_behind(setups, schedule)
    challenger = challenger_of(audits)
    audits += tuple(audit for study in studies for unit in study.units for audit in study.audits(unit))

    return Comparison(
        setup=setup,
        numbers=numbers,
        variants=variants,
        thresholds={outcome: played[0].balance.threshold(outcome) for outcome in OUTCOMES if are_comparable},
        no_matches=None if isinstance(matches, list) else matches,
        fairest=None if any(one.is_cooperative for one in setups) else _fairest(plans, variants, numbers, sampler),
        nearest=nearest(goal, played, numbers, sampler) if goal else None,
        precision=precision,
        policies=policies if audits else 1,
        audits=tuple({audit.setup: audit for audit in audits}.values()),
        retry=_retry(plans, challenger, numbers, Sampler(schedule)) if challenger else None,
    )
