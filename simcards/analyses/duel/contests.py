"""A hero against a baseline. Each game is played with both, on the same cards and the same luck."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simcards.analyses.sides import common_size, mean_over
from simcards.catalog.callables import Spec
from simcards.catalog.description import Side
from simcards.catalog.setup import Setup
from simcards.engine.job import WHOLE_WIN
from simcards.scheduler.play import outcomes
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import SHARE, UNLIMITED, Limits, Moments, add_up
from simcards.support.arrays import Int64s, StopFlag
from simcards.support.errors import InputError
from simcards.support.parsing import whole_number

DUEL_CHUNK = 1 << 15

EDGE = "edge"  # what the hero gains over the baseline
LEAD = "lead"  # the hero's result less the mean of its rivals', in its own games
HARM = "harm"  # what its rivals lose by the hero, on average
Gain = str | Side  # one of those, or some seats for the edge in them

EXACTLY_ZERO: Limits = (0.0, 0.0)


class Scaled(NamedTuple):
    """A value for each game, times a divisor that keeps it whole."""

    values: Int64s
    divisor: int


class Pairing(NamedTuple):
    """Two line-ups that differ only in who sits in the hero's seats."""

    seats: Side
    rivals: Side  # the seats of all the other sides
    with_hero: Setup
    with_baseline: Setup


class Payoffs(dict[Setup, Int64s]):
    """What each seat gets in a chunk of games, signed so that more is better. Each line-up is played once.

    A deal pays its score, and a match the share of the win, in parts of `WHOLE_WIN`.
    """

    def __init__(self, first: int, count: int, stop: StopFlag | None) -> None:
        self.chunk = first, count, stop
        self.out_of_range: set[Setup] = set()  # the line-ups in which a score broke the game's `score_range`

    def outcomes(self, setup: Setup) -> tuple[Int64s, Int64s]:
        return outcomes(setup, *self.chunk)

    def __missing__(self, setup: Setup) -> Int64s:
        scores, wins = self.outcomes(setup)
        if setup.in_match:
            self[setup] = wins
            return wins
        least, most = setup.score_range()
        if scores.min() < least or scores.max() > most:
            self.out_of_range.add(setup)
        self[setup] = -scores if setup.definition.game.low_wins else scores
        return self[setup]


def difference_limits(setup: Setup) -> Limits:
    """How much one payoff could exceed another, in points or in win share. For deals this trusts the `score_range`."""
    least, most = SHARE if setup.in_match else setup.score_range()
    return least - most, most - least


@dataclass(frozen=True)
class Contest:
    """The hero against the baseline, in the same seats, among the set-up's bots. It is a task that gives `moments`."""

    setup: Setup
    hero: str
    baseline: str
    ally: str | None = None
    seat: int | None = None  # None: every side in turn

    @property
    def field(self) -> str:
        return self.setup.bots[0]

    @property
    def hero_seats(self) -> list[Side]:
        """The seats that the hero takes together, for each of its turns. Beside an ally it takes one at a time."""
        if self.seat is not None:
            return [(self.seat,)]
        return [(seat,) for seat in range(self.setup.players)] if self.ally else list(self.setup.sides)

    def side_of(self, seat: int) -> Side:
        return next(side for side in self.setup.sides if seat in side)

    def _allies(self, seat: int) -> list[dict[int, str]]:
        """Each way to seat the ally: as a partner of this seat, or anywhere else if it has none."""
        if not self.ally:
            return [{}]
        side = self.side_of(seat)
        open_seats = side if len(side) > 1 else range(self.setup.players)
        return [{other: self.ally} for other in open_seats if other != seat]

    @cached_property
    def pairs(self) -> list[Pairing]:
        """Every way to seat the hero, and its ally if it has one."""
        found = []
        for seats in self.hero_seats:
            rivals = tuple(seat for seat in range(self.setup.players) if seat not in self.side_of(seats[0]))
            for ally in self._allies(seats[0]):
                with_hero = self.setup.with_seats(ally | dict.fromkeys(seats, self.hero))
                with_baseline = self.setup.with_seats(ally | dict.fromkeys(seats, self.baseline))
                found.append(Pairing(seats, rivals, with_hero, with_baseline))
        return found

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(dict.fromkeys(setup for pair in self.pairs for setup in (pair.with_hero, pair.with_baseline)))

    def measures(self, payoffs: Payoffs, only: Side | None = None) -> dict[Gain, Scaled]:
        """Each gain, game by game, as a mean over the pairs. The result of several seats is their mean.
        `only` keeps the pairs in which the hero takes those seats."""
        own_size = common_size(pair.seats for pair in self.pairs)
        size = common_size(seats for pair in self.pairs for seats in (pair.seats, pair.rivals))
        terms: dict[Gain, list[Int64s]] = defaultdict(list)
        for seats, rivals, with_hero, with_baseline in (pair for pair in self.pairs if only in (None, pair.seats)):
            results = payoffs[with_hero]
            changes = results - payoffs[with_baseline]
            edge = mean_over(seats, changes, own_size)
            terms[EDGE].append(edge)
            terms[LEAD].append(mean_over(seats, results, size) - mean_over(rivals, results, size))
            terms[HARM].append(-mean_over(rivals, changes, size))
            terms[seats].append(edge)
        whole = WHOLE_WIN if self.setup.in_match else 1
        return {
            gain: Scaled(np.sum(parts, axis=0), len(parts) * whole * (size if gain in (LEAD, HARM) else own_size))
            for gain, parts in terms.items()
        }

    def limits(self, gain: Gain = EDGE) -> Limits:
        """What one game's gain could be, in points or in win share. For deals this trusts the `score_range`."""
        if self._cancels(gain):
            return EXACTLY_ZERO
        return self._share_limits(gain) if self.setup.in_match else difference_limits(self.setup)

    def _cancels(self, gain: Gain) -> bool:
        """Whether the gain sets each result against itself."""
        if gain == LEAD:
            return self._has_even_sides and self._fills_every_seat(self.hero)
        return self.hero == self.baseline

    @property
    def _has_even_sides(self) -> bool:
        return len(set(map(len, self.setup.sides))) == 1

    def _fills_every_seat(self, bot: str) -> bool:
        """Whether seating this bot on each side in turn gives the same game every time."""
        return self.seat is None and bot == self.field and self.ally in (None, bot)

    def _share_limits(self, gain: Gain) -> Limits:
        """The sides' shares of a win add up to 1. If the sides are of one size, that narrows the limits."""
        sides, (least, most) = len(self.setup.sides), difference_limits(self.setup)
        if not self._has_even_sides:
            return least, most
        if gain == LEAD:
            return -1 / (sides - 1), 1.0
        if gain in (EDGE, HARM) and self._fills_every_seat(self.baseline):
            least, most = -1 / sides, 1 - 1 / sides  # the baseline gets exactly an even share
        if gain == HARM:
            return least / (sides - 1), most / (sides - 1)
        return least, most

    def limits_in(self, payoffs: Payoffs, gain: Gain = EDGE) -> Limits:
        """The `limits`, unless these games showed that they rest on a wrong `score_range`."""
        if self._cancels(gain) or payoffs.out_of_range.isdisjoint(self.setups):
            return self.limits(gain)
        return UNLIMITED

    def moments(self, payoffs: Payoffs) -> dict[Gain, Moments]:
        """The `measures`, summed, with their limits."""
        measured = self.measures(payoffs)
        return {gain: Moments.of(*scaled, limits=self.limits_in(payoffs, gain)) for gain, scaled in measured.items()}

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> dict[Gain, Moments]:
        return self.moments(Payoffs(first, count, stop))

    def run(self, numbers: range, schedule: Schedule, label: str = "") -> dict[Gain, Moments]:
        return add_up(schedule.results(self, numbers, label, DUEL_CHUNK))


def contest(
    setup: Setup, hero: Spec, field: Spec, baseline: Spec | None = None, ally: Spec | None = None, seat: object = None
) -> Contest:
    """A contest from the names and the seat as a user gives them. Without a baseline, the field's bot is that."""
    if len(setup.sides) < 2:
        raise InputError(f"all {setup.players} seats of {setup.game} are on one side, so a hero has no rival.")
    return Contest(
        setup.with_bots([field]),
        setup.bot_name(hero),
        setup.bot_name(field if baseline is None else baseline),
        None if ally is None else setup.bot_name(ally),
        None if seat is None else whole_number("--seat", seat, 0, setup.players - 1),
    )
