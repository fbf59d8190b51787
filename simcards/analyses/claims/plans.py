"""What a checked claim says, and the plan of what to sample for each of its parts.

All planning ends before the first trial starts, so a biased `where`, or a threshold that no game could reach,
is refused at once.
"""

import contextlib
import logging
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from operator import add

from simcards.analyses.claims.quantities import Difference, Gain, Quantity, Term
from simcards.analyses.counts import FRESH
from simcards.analyses.duel.contests import DUEL_CHUNK, GAIN, HARM, SUCCESS, Payoffs, stakes
from simcards.analyses.duel.selection import Fairness
from simcards.catalog.setup import Setup, Stake
from simcards.engine.job import WHOLE_WIN
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import ALPHA, SHARE, Estimate, Limits, Moments
from simcards.support.errors import InputError, brief

SCALE_GAMES = range(FRESH + FRESH // 2, FRESH + FRESH // 2 + 200_000)  # that give `scale = "sd"` its unit
RETRY_LOOKS = (1 / 64, 1 / 8, 1)  # the shares of its games after which a challenger's trial may stop
PERCENT = 100
SUMMED_GAMES, FIXED_SHARE = 200, 0.9  # a sum is fixed if it is the same in this share of so many games
LIKELY_PERCENTAGE = 2  # an end of `between` this large is no loose way of writing a share of 1

log = logging.getLogger("simcards")


@dataclass(frozen=True)
class ClaimedRegion:
    """The open interval in which a mean is claimed to lie. One end may be infinite."""

    low: float
    high: float
    key: str  # the one that set it: "above", "below", "between" or "margin"

    @property
    def ends(self) -> tuple[float, ...]:
        """Those of `low` and `high` that are finite."""
        return tuple(end for end in (self.low, self.high) if math.isfinite(end))

    @property
    def denies_edge(self) -> bool:
        return self.key == "margin" and math.isfinite(self.high)


@dataclass(frozen=True)
class ClaimPart:
    """One statement, as one line-up plays it. A claim without parts has one, whose name is empty."""

    section: str  # the name of its [[claim.part]]
    statement: str  # that name with the choices of `vary`
    bot: str  # of `across`, or empty
    text: str
    terms: tuple[Term, ...]  # the second, if any, is subtracted
    region: ClaimedRegion | None  # None for a rule about every game
    absolute: bool
    in_deviations: bool
    budget: int | None
    sample: int | None
    aside: bool  # reported, but left out of the claim's verdict
    what: str  # the quantity as a player would say it
    versus: str  # how the second term differs, as KEY=VALUE
    challenger: str = ""  # that sits in the place of `learned`, where a verdict is tried again

    @property
    def name(self) -> str:
        return ",".join(filter(None, (self.statement, self.bot and f"bots={self.bot}")))

    @property
    def setup(self) -> Setup:
        return self.terms[0].setup

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(setup for term in self.terms for setup in term.setups)

    @property
    def is_about_hero(self) -> bool:
        return isinstance(self.terms[0], Gain)


@dataclass(frozen=True)
class Claim:
    id: str
    text: str
    source: str
    opinion: bool
    parts: tuple[ClaimPart, ...]
    file: str | None  # None for a built-in claim, and for a dictionary
    is_dictionary: bool

    def id_of(self, name: str) -> str:
        """Returns the full id of a part or a statement."""
        return f"{self.id}/{name}" if name else self.id


@contextlib.contextmanager
def naming(claim: str | int, file: str | None) -> Iterator[None]:
    """Adds to any refusal which claim it is about, by its id or else by its place in the file."""
    try:
        yield
    except InputError as error:
        name = brief(claim) if isinstance(claim, str) else f"number {claim}"
        raise InputError(f"claim {name}{f' in {file}' if file else ''}: {error}") from None


@dataclass(frozen=True)
class Plan:
    claim: Claim
    part: ClaimPart
    weights: tuple[float, ...]  # one for each term: 1, or 1 over a standard deviation

    @property
    def id(self) -> str:
        return self.claim.id_of(self.part.name)

    @property
    def alpha(self) -> float:
        """The part's chance of a wrong verdict, by Bonferroni's correction.

        The parts that count share the claim's chance, and the bots of an aside share another. A challenger can only
        take a verdict back, so its trial has a chance of its own, which its looks share. Only one side counts.
        """
        if self.part.challenger:
            return 2 * ALPHA / len(RETRY_LOOKS)
        if self.part.aside:
            return ALPHA / sum(part.statement == self.part.statement for part in self.claim.parts)
        return ALPHA / sum(not part.aside for part in self.claim.parts)

    @property
    def quantities(self) -> tuple[Quantity, ...]:
        """The quantities to sample. Two terms that can be subtracted game by game are one."""
        part = self.part
        apart = part.absolute or part.in_deviations or part.setup.per_deal or any(term.where for term in part.terms)
        return part.terms if apart or len(part.terms) == 1 else (Difference(*part.terms),)

    @property
    def measures_own_gain(self) -> bool:
        """Whether a figure below zero says that the hero does worse."""
        term, *others = self.part.terms
        return isinstance(term, Gain) and term.name != HARM and not others

    def combined(self, intervals: list[Estimate]) -> Estimate:
        """Returns the figure that the claim is about, from an interval for each of the `quantities`."""
        sizes = [abs(interval) if self.part.absolute else interval for interval in intervals]
        return reduce(Estimate.less, (size * weight for size, weight in zip(sizes, self.weights, strict=False)))


def _written(region: ClaimedRegion, divisor: int = 1) -> str:
    ends = ", ".join(f"{end / divisor:.12g}" for end in region.ends)
    return f"`{region.key} = [{ends}]`" if region.key == "between" else f"`{region.key} = {ends}`"


def _looks_like_percentage(region: ClaimedRegion, reach: Limits, *, is_certain: bool) -> bool:
    """Tells whether the thresholds for a share seem to be meant as per cent."""
    if reach == SHARE and region.low == 1:
        return True
    largest_stray = max((abs(end) for end in region.ends if not reach[0] <= end <= reach[1]), default=0)
    return largest_stray > 1 if is_certain else largest_stray >= LIKELY_PERCENTAGE


def _unit_hint(part: ClaimPart, region: ClaimedRegion, *, is_share: bool) -> str:
    if part.in_deviations:
        return 'With scale = "sd" it is in standard deviations, not points.'
    if is_share and 1 <= max(map(abs, region.ends)) <= PERCENT:
        return f"It is a share, not a percentage: if you mean per cent, write {_written(region, PERCENT)}."
    if part.setup.row_unit == "match":
        return "It is a mean for one match. Check its sign and its unit."
    return 'It is a mean for one deal. Check its sign and its unit, or for whole matches add unit = "match".'


def _check_reach(plan: Plan, region: ClaimedRegion) -> None:
    """Refuses a claim that could not be true, which nearly always has a threshold in the wrong unit.

    One that could not be false is refused too if it is about a gain, or looks like a percentage. Any other is true as
    it stands, and gets a notice.
    """
    part = plan.part
    possible = plan.combined([Estimate(0.0, *quantity.limits) for quantity in plan.quantities])
    reach = least, most = possible.low, possible.high
    is_share = not part.in_deviations and all(abs(end) <= 1 for term in part.terms for end in term.limits)
    is_impossible = region.low > most or region.high < least
    is_certain = region.low <= least and most <= region.high
    is_empty_gain = part.is_about_hero and (is_certain or region.low == most)
    extent = f"from {least:g} to {most:g}".replace("inf", "infinity")
    problem = f"{_written(region)} is out of reach, since the figure can only be {extent}."
    if is_impossible or is_empty_gain or (is_share and _looks_like_percentage(region, reach, is_certain=is_certain)):
        raise InputError(f"{problem} {_unit_hint(part, region, is_share=is_share)}")
    if is_certain and not any(end in reach for end in region.ends):
        log.warning("Claim %r cannot fail: %s", plan.id, problem)


def _has_fixed_sum(setup: Setup) -> bool:
    """Tells whether the seats' results nearly always come to the same total, as in Hearts but for a moon."""
    at_random = setup.pilot
    totals = Payoffs(SCALE_GAMES[:SUMMED_GAMES]).results(at_random).sum(axis=0)
    return max(Counter(totals.tolist()).values()) > FIXED_SHARE * SUMMED_GAMES


def _check_harm(part: ClaimPart) -> None:
    """Refuses to compare harm where a fixed sum would decide the verdict."""
    harmed = [term.setup for term in part.terms if term.name == HARM]
    if len(harmed) == 2 and _has_fixed_sum(harmed[0]) != _has_fixed_sum(harmed[1]):
        raise InputError(
            "the scores of only one of its set-ups have a fixed sum, where all that a hero gains is harm to its "
            'rivals, however it plays. Compare measure = "gain", or win shares, which have a fixed sum in both.'
        )


@dataclass
class Planner:
    schedule: Schedule
    deviations: dict[tuple[Setup, bool], float] = field(default_factory=dict)

    def plans(self, claim: Claim) -> list[Plan]:
        found = []
        for part in claim.parts:
            with naming(claim.id, claim.file):
                contested = [(term.contest, term.where) for term in part.terms if isinstance(term, Gain)]
                weights = tuple(self._weight(term) if part.in_deviations else 1.0 for term in part.terms)
                plan = Plan(claim, part, weights)
                if part.region:
                    _check_reach(plan, part.region)
                _check_harm(part)
                for contest, where in contested:
                    if where:
                        Fairness(contest, (where,)).probe(self.schedule)
            found.append(plan)
        return found

    def _weight(self, term: Term) -> float:
        setup = replace(term.setup, unit=term.setup.row_unit)
        if term.name == SUCCESS:
            raise InputError('a rate of success has a scale of its own, so leave out scale = "sd".')
        has_own_unit = term.name == GAIN and setup.stake is Stake.ADVISED
        at_random = setup.pilot, has_own_unit
        if at_random not in self.deviations:
            chunks = self.schedule.apply(partial(stakes, has_own_unit), at_random[0], SCALE_GAMES, "scale", DUEL_CHUNK)
            self.deviations[at_random] = reduce(add, (Moments.of(chunk.ravel()) for chunk in chunks)).deviation
        if not self.deviations[at_random]:
            raise InputError(f'random players of {setup.game} all get the same result, so scale = "sd" has no unit.')
        return (WHOLE_WIN if setup.in_match else 1) / self.deviations[at_random]
