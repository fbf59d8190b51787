"""In a comparison every variant plays the same deals, and is set against the first."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from simcards.analyses.balance.balance import NO_CHANGE, OUTCOMES, SCORE, WIN, Balance, Outcome, Shift, balances
from simcards.analyses.balance.matches import ENDLESS, excusing_endless_match, why_no_matches
from simcards.analyses.compare.variants import Goal, Nearest, Plan, Played, Settings, added, nearest, play_variants
from simcards.analyses.counts import FRESH, Precision, Sampling, Size
from simcards.analyses.report.overview import Headline, measure_headlines
from simcards.analyses.report.study import DEFAULT, Study
from simcards.analyses.simulate.simulation import Simulation, from_sums
from simcards.catalog.description import Side, describe
from simcards.catalog.setup import Setup
from simcards.model.fields import Measure
from simcards.model.game import Game, hand_size_of
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import ALPHA, NOTHING, Estimate, Moments, materiality

DEALS_FOR_A_MATCH = 20  # when single deals are compared, one match is played for so many of them
FEWEST_MATCHES, MOST_MATCHES = 2, 20_000
STUDY_SPACING = 1 << 40  # game numbers between the variants' headline measures, which must be independent


@dataclass(frozen=True)
class Compared:
    """This is a figure of one variant, and its change from the first variant."""

    value: Estimate
    change: Estimate
    never_varied: bool = False  # from game to game


@dataclass(frozen=True)
class SeatChange:
    estimate: Estimate
    verdict: str  # of `materiality`, allowing for all the seat changes of the comparison


@dataclass(frozen=True)
class Variant:
    settings: Settings
    simulation: Simulation
    paired: bool  # it is dealt the same cards as the first variant
    same_results: bool  # all its sums are those of the first variant
    competitors: dict[Outcome, tuple[Side, ...]]  # the seats, with partners together if their figures are the same
    seats: dict[Outcome, tuple[Estimate, ...]]
    seat_changes: dict[Outcome, tuple[SeatChange, ...]]  # empty if the first variant has other seats
    spread: Compared
    gaps: dict[Outcome, Compared]
    match_length: Compared | None
    headlines: dict[tuple[Headline, str], Compared]
    facts: dict[Measure, Compared]  # those of the game's own measures that had any case
    means: dict[str, Compared]  # that the user asked for, by their texts
    mean_sums: dict[str, Moments]


@dataclass(frozen=True)
class Fairest:
    """The variant with the smallest gap in win share is played again beside the first on fresh games."""

    variant: Variant
    count: int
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
    """Gives those of the first deal."""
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


def _headlines(plans: list[Plan], start: int, schedule: Schedule) -> list[dict[tuple[Headline, str], Compared]]:
    """Gives, for each variant, those of the report's headline measures that the first variant has too."""
    first, *others = (
        Study(plan.whole_setup, schedule, DEFAULT, start + place * STUDY_SPACING).run(measure_headlines)
        for place, plan in enumerate(plans)
    )
    before = {key: value for key, (value, _) in first.items()}
    compared = [{key: Compared(value, NO_CHANGE) for key, value in before.items()}]
    for measured in others:
        compared.append({key: Compared(one, one - before[key]) for key, (one, _) in measured.items() if key in before})
    return compared


def _seat_changes(shift: Shift, outcome: Outcome, looks: int) -> tuple[SeatChange, ...]:
    threshold = shift.first.threshold(outcome)
    return tuple(
        SeatChange(shift.seat(outcome, seat), materiality(shift.seat(outcome, seat, ALPHA / looks), threshold))
        for seat in range(shift.other.setup.players)
    )


def _facts(simulation: Simulation, first: Simulation) -> dict[Measure, Compared]:
    """The engine sums these without pairing the games, so a change is given all the room of both intervals. The length
    of a match is left out, being a figure of its own."""
    before = {fact.measure: fact.estimate for fact in first.facts}
    return {
        fact.measure: Compared(fact.estimate, fact.estimate.less(before.get(fact.measure, NOTHING)), fact.never_varied)
        for fact in simulation.facts
        if not (first.about.unit == "match" and fact.measure.of == "deals")
    }


def _variant(played: Played, first: Played, numbers: range, looks: int) -> Variant:
    """`looks` is the number of seat changes in the whole comparison."""
    shift = Shift(first.balance, played.balance)
    balance, setup = shift.other, shift.other.setup
    comparable = OUTCOMES if setup.players == shift.first.setup.players else ()
    simulation = from_sums(describe(setup, numbers), balance.sums)
    return Variant(
        settings=played.plan.settings,
        simulation=simulation,
        paired=_same_cards(setup, shift.first.setup),
        same_results=balance.sums == shift.first.sums,
        competitors={outcome: (shift if comparable else balance).competitors(outcome) for outcome in OUTCOMES},
        seats={
            SCORE: tuple(seat.score.estimate() for seat in simulation.seats),
            WIN: tuple(seat.wins.estimate() for seat in simulation.seats),
        },
        seat_changes={outcome: _seat_changes(shift, outcome, looks) for outcome in comparable},
        spread=Compared(balance.spread, shift.spread()),
        gaps={outcome: Compared(balance.gap(outcome), shift.gap(outcome)) for outcome in OUTCOMES},
        match_length=None,
        headlines={},
        facts=_facts(simulation, from_sums(describe(first.plan.setup), first.balance.sums)),
        means={text: Compared(mean.estimate(), played.change(text, first)) for text, mean in played.means.items()},
        mean_sums=played.means,
    )


def _fairest(plans: list[Plan], variants: list[Variant], numbers: range, schedule: Schedule) -> Fairest:
    """The fairest variant is measured again, to escape the winner's curse."""
    place = min(range(len(variants)), key=lambda place: variants[place].gaps[WIN].value.mean)
    setups = list(dict.fromkeys([plans[0].setup, plans[place].setup]))
    again = balances(setups, range(numbers.start + FRESH, numbers.stop + FRESH), schedule)
    first, best = again[0], again[-1]
    change = Shift(first, best).gap(WIN)
    return Fairest(variants[place], len(numbers), best.gap(WIN), first.gap(WIN), change, confirmed=change.high < 0)


def _main_estimates(played: list[Played]) -> Iterator[Estimate]:
    """Gives the means that were asked for, or else the seats' scores and their changes."""
    for variant in played:
        yield from (mean.estimate() for mean in variant.means.values())
        shift, seats = Shift(played[0].balance, variant.balance), variant.plan.setup.players
        for seat in range(0 if variant.means else seats):
            yield variant.balance.seat(SCORE, seat)
            if seats == shift.first.setup.players:
                yield shift.seat(SCORE, seat)


def run_comparison(
    plans: list[Plan], size: Size, schedule: Schedule, *, with_headlines: bool, goal: Goal | None = None
) -> Comparison:
    setup, setups = plans[0].setup, tuple(plan.setup for plan in plans)
    sampling = Sampling(setups, lambda numbers: play_variants(plans, numbers, schedule), added, _main_estimates)
    numbers, played, precision = sampling.run(size)
    shifts = [Shift(played[0].balance, variant.balance) for variant in played]
    comparable = [shift for shift in shifts[1:] if shift.other.setup.players == setup.players]
    looks = max(sum(len(shift.competitors(outcome)) for shift in comparable for outcome in OUTCOMES), 1)
    variants = [_variant(variant, played[0], numbers, looks) for variant in played]

    matches = [variant.balance for variant in played] if setup.in_match else _unasked_matches(plans, numbers, schedule)
    lengths = _match_lengths(matches) if isinstance(matches, list) else []
    for place, length in enumerate(lengths):
        variants[place] = replace(variants[place], match_length=length)
    if with_headlines:
        for place, headlines in enumerate(_headlines(plans, numbers.start, schedule)):
            variants[place] = replace(variants[place], headlines=headlines)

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
