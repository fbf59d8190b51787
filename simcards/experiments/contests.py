"""A hero against a baseline. Each game is played with both, on the same cards and the same luck."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simcards.engine.job import WHOLE_WIN
from simcards.run.play import outcomes
from simcards.run.schedule import Schedule
from simcards.run.setup import Setup
from simcards.stats.estimates import SHARE, UNLIMITED, Limits, Moments, add_up
from simcards.support.arrays import Int64s, StopFlag
from simcards.support.parsing import whole_number

DUEL_CHUNK = 1 << 15

EDGE = "edge"  # what the hero gains over the baseline
LEAD = "lead"  # the hero's result less the mean of the other seats, in its own games
HARM = "harm"  # what the other seats lose by the hero, on average
Gain = str | int  # one of those, or a seat's number for the edge in that seat

EXACTLY_ZERO: Limits = (0.0, 0.0)


class Scaled(NamedTuple):
    """A value for each game, times a divisor that keeps it whole."""

    values: Int64s
    divisor: int


class Pairing(NamedTuple):
    """Two line-ups that differ only in who sits in the hero's seat."""

    seat: int
    with_hero: Setup
    with_baseline: Setup


class Payoffs(dict[Setup, Int64s]):
    """What each seat gets in a chunk of games, signed so that more is better. Each line-up is played once.

    A deal pays its score, and a match the share of the win, in parts of `WHOLE_WIN`.
    """

    def __init__(self, first: int, count: int, stop: StopFlag | None) -> None:
        self.chunk = first, count, stop
        self.out_of_range: set[Setup] = set()  # the line-ups in which a score broke the game's `score_range`

    def __missing__(self, setup: Setup) -> Int64s:
        scores, wins = outcomes(setup, *self.chunk)
        if setup.in_match:
            self[setup] = wins
            return wins
        least, most = setup.score_range()
        if scores.min() < least or scores.max() > most:
            self.out_of_range.add(setup)
        self[setup] = -scores if setup.edition.game.low_wins else scores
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
    seat: int | None = None  # None: every seat in turn

    @property
    def table(self) -> Setup:
        """Another name for `setup`."""
        return self.setup

    @property
    def field(self) -> str:
        return self.setup.bots[0]

    @property
    def hero_seats(self) -> list[int]:
        return list(range(self.setup.players)) if self.seat is None else [self.seat]

    @cached_property
    def pairs(self) -> list[Pairing]:
        """Every way to seat the hero, and its ally if it has one."""
        seats = range(self.setup.players)
        found = []
        for seat in self.hero_seats:
            allies = [{other: self.ally} for other in seats if other != seat] if self.ally else [{}]
            for ally in allies:
                with_hero, with_baseline = ally | {seat: self.hero}, ally | {seat: self.baseline}
                found.append(Pairing(seat, self._seating(with_hero), self._seating(with_baseline)))
        return found

    def _seating(self, newcomers: dict[int, str]) -> Setup:
        return replace(self.setup, bots=tuple(newcomers.get(seat, bot) for seat, bot in enumerate(self.setup.bots)))

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(dict.fromkeys(setup for pair in self.pairs for setup in (pair.with_hero, pair.with_baseline)))

    def measures(self, payoffs: Payoffs) -> dict[Gain, Scaled]:
        """Each gain, game by game, as a mean over the pairs."""
        others = self.setup.players - 1
        terms: dict[Gain, list[Int64s]] = defaultdict(list)
        for seat, with_hero, with_baseline in self.pairs:
            hero, baseline = payoffs[with_hero][seat], payoffs[with_baseline][seat]
            around_hero = payoffs[with_hero].sum(axis=0) - hero
            around_baseline = payoffs[with_baseline].sum(axis=0) - baseline
            edge = hero - baseline
            terms[EDGE].append(edge)
            terms[LEAD].append(others * hero - around_hero)
            terms[HARM].append(around_baseline - around_hero)
            terms[seat].append(edge)
        whole = WHOLE_WIN if self.setup.in_match else 1
        return {
            gain: Scaled(np.sum(parts, axis=0), len(parts) * whole * (others if gain in (LEAD, HARM) else 1))
            for gain, parts in terms.items()
        }

    def limits(self, gain: Gain = EDGE) -> Limits:
        """What one game's gain could be, in points or in win share. For deals this trusts the `score_range`."""
        if self._cancels(gain):
            return EXACTLY_ZERO
        return self._share_limits(gain) if self.setup.in_match else difference_limits(self.setup)

    def _cancels(self, gain: Gain) -> bool:
        """Whether the gain sets each result against itself."""
        return self._fills_every_seat(self.hero) if gain == LEAD else self.hero == self.baseline

    def _fills_every_seat(self, bot: str) -> bool:
        """Whether seating this bot in each seat in turn gives the same game every time."""
        return self.seat is None and bot == self.field and self.ally in (None, bot)

    def _share_limits(self, gain: Gain) -> Limits:
        """The seats' shares of a win add up to 1."""
        players = self.setup.players
        if gain == LEAD:
            return -1 / (players - 1), 1.0
        least, most = difference_limits(self.setup)
        if gain in (EDGE, HARM) and self._fills_every_seat(self.baseline):
            least, most = -1 / players, 1 - 1 / players  # the baseline gets exactly an even share
        if gain == HARM:
            return least / (players - 1), most / (players - 1)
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
    setup: Setup, hero: str, field: str, baseline: str | None = None, ally: str | None = None, seat: object = None
) -> Contest:
    """A contest from the names and the seat as a user gives them. Without a baseline, the field's bot is that."""
    return Contest(
        setup.with_bots([field]),
        setup.bot_name(hero),
        setup.bot_name(field if baseline is None else baseline),
        None if ally is None else setup.bot_name(ally),
        None if seat is None else whole_number("--seat", seat, 0, setup.players - 1),
    )
