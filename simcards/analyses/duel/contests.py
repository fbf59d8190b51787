"""Sets a hero against a baseline, by common random numbers.

Each game is played with both, on the same cards and the same random bits, as in duplicate bridge.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simcards.analyses import seating
from simcards.analyses.seating import common_size, mean_over
from simcards.catalog.callables import Spec
from simcards.catalog.description import Side
from simcards.catalog.setup import Setup, Stake
from simcards.catalog.specs import label
from simcards.engine.job import WHOLE_WIN
from simcards.model.sides import EXACT_SCALE, fixed_sides, has_sides
from simcards.present import text
from simcards.present.result import Plottable
from simcards.scheduler.play import Batch, Numbers, play
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import SHARE, UNLIMITED, Estimate, Limits, Moments, difference, finite
from simcards.support.arrays import Int64s
from simcards.support.errors import InputError
from simcards.support.json_types import JsonObject
from simcards.support.parsing import whole_number
from simcards.support.sums import add_up

DUEL_CHUNK = 1 << 15

GAIN = "gain"  # what the hero gains over the baseline in what the bots aim at, which is the set-up's `stake`
EDGE = "edge"  # and in its own result. In a match the two are the same.
LEAD = "lead"  # the hero's result less the mean of its rivals', in its own games
HARM = "harm"  # what its rivals lose by the hero, on average
SUCCESS = "success"  # without rivals, what the hero adds to the rate of success

# The key of a measured gain: one of those, or else a tuple of seats, for the edge when the hero takes those.
GainKey = str | Side
Figures = dict[GainKey, Estimate]  # the hero's gains, in which more is better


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
    """Maps a line-up to its `Batch.payoffs` in a chunk of games, in which more is better. Each is played once."""

    def __init__(self, numbers: Numbers) -> None:
        self.numbers = numbers

    def _play(self, setup: Setup) -> Batch:
        return play(setup, self.numbers, rows=setup.is_cooperative, facts=False, payoffs=True)

    def __missing__(self, setup: Setup) -> Int64s:
        """Keeps the payoffs. Without rivals, each seat's wins go between its results and its aims."""
        players, batch = setup.players, self._play(setup)
        payoffs = batch.payoffs
        if setup.is_cooperative:
            payoffs = np.vstack([payoffs[:players], batch.rows[players : 2 * players], payoffs[-players:]])
        return self.setdefault(setup, payoffs)

    def successes(self, setup: Setup) -> Int64s:
        """Gives each seat 1 for a game that succeeds, and otherwise 0."""
        return self[setup][setup.players : 2 * setup.players] // WHOLE_WIN

    def results(self, setup: Setup) -> Int64s:
        """Gives each seat's scores, or in matches its shares of the win, in parts of `WHOLE_WIN`."""
        return self[setup][: setup.players]

    def aims(self, setup: Setup) -> Int64s:
        """Gives what each seat got of the set-up's `stake`, times `aim_scale`."""
        return self[setup][-setup.players :]


def stakes(of_aim: bool, setup: Setup, numbers: range) -> Int64s:
    """Gives each seat's aim in each game, or else its result."""
    return Payoffs(numbers).aims(setup) if of_aim else Payoffs(numbers).results(setup)


def aim_scale(setup: Setup) -> int:
    return {Stake.LEAD: EXACT_SCALE, Stake.SHARED: EXACT_SCALE, Stake.MATCH: WHOLE_WIN}.get(setup.stake, 1)


def difference_limits(setup: Setup) -> Limits:
    """Returns how much one payoff could exceed another, in points or in win share."""
    least, most = SHARE if setup.in_match else setup.score_range()
    return least - most, most - least


def gain_limits(setup: Setup) -> Limits:
    """Returns how much one seat's aim could exceed another. A game does not declare the range of an aim of its own."""
    if setup.stake is Stake.ADVISED:
        return UNLIMITED
    limits = difference_limits(setup)
    return difference(limits, limits) if setup.stake is Stake.LEAD else limits


@dataclass(frozen=True)
class Contest:
    """A task that seats the hero, and then the baseline, among the set-up's bots, and sums what is `reported`."""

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
        """The seats that the hero takes together in each turn. Beside an ally it takes one at a time."""
        if self.seat is not None:
            return [(self.seat,)]
        return [(seat,) for seat in range(self.setup.players)] if self.ally else list(self.setup.sides)

    @property
    def overall(self) -> tuple[str, ...]:
        """The gains that a duel reports for all the hero's seats together."""
        return GAIN, EDGE, SUCCESS if self.setup.is_cooperative else LEAD

    @property
    def reported(self) -> list[GainKey]:
        """Lists the gains that a duel reports."""
        return [*self.overall, *self.hero_seats]

    def side_of(self, seat: int) -> Side:
        return next(side for side in self.setup.sides if seat in side)

    def _allies(self, seat: int) -> list[dict[int, str]]:
        """Lists each way to seat the ally: as a partner of this seat, or anywhere else if it has none."""
        if not self.ally:
            return [{}]
        side = self.side_of(seat)
        open_seats = side if len(side) > 1 else range(self.setup.players)
        return [{other: self.ally} for other in open_seats if other != seat]

    @cached_property
    def pairs(self) -> list[Pairing]:
        """Lists every way to seat the hero, and its ally if it has one."""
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

    def _terms(self, pair: Pairing, gain: GainKey) -> list[tuple[int, Setup, Side]]:
        """Defines each gain in one pair, as the mean payoffs that it adds or subtracts: a sign, a line-up and seats."""
        seats, rivals, with_hero, with_baseline = pair
        if gain == LEAD:
            return [(1, with_hero, seats), (-1, with_hero, rivals)]
        if gain == HARM:
            return [(1, with_baseline, rivals), (-1, with_hero, rivals)]
        return [(1, with_hero, seats), (-1, with_baseline, seats)]

    def measure(self, payoffs: Payoffs, gain: GainKey, only: Side | None = None) -> Scaled:
        """Returns a gain, game by game, as a mean over the pairs.

        `only` keeps the pairs in which the hero takes those seats.
        """
        kept = only if isinstance(gain, str) else gain
        pairs = [pair for pair in self.pairs if kept in (None, pair.seats)]
        size = common_size(seats for pair in self.pairs for _, _, seats in self._terms(pair, gain))
        read, scale = payoffs.results, WHOLE_WIN if self.setup.in_match else 1
        if gain == GAIN:
            read, scale = payoffs.aims, aim_scale(self.setup)
        elif gain == SUCCESS:
            read, scale = payoffs.successes, 1
        total = np.zeros_like(read(pairs[0].with_hero)[0])
        for pair in pairs:
            for sign, line_up, seats in self._terms(pair, gain):
                total += mean_over(seats, read(line_up), sign * size)
        return Scaled(total, len(pairs) * size * scale)

    def limits(self, gain: GainKey = EDGE) -> Limits:
        """Returns what one game's gain could be, in points or in win share."""
        sides, (least, most) = len(self.setup.sides), difference_limits(self.setup)
        are_even = len(set(map(len, self.setup.sides))) == 1
        lead_cancels = are_even and self._fills_every_seat(self.hero)  # the sides' leads in one game add up to 0
        is_always_zero = lead_cancels if gain == LEAD else self.hero == self.baseline
        if is_always_zero:
            return 0.0, 0.0
        if gain == SUCCESS:
            return difference(SHARE, SHARE)
        if gain == GAIN and not self.setup.in_match:
            has_level_baseline = self.setup.stake is Stake.LEAD and are_even and self._baselines_leads_cancel
            return (least, most) if has_level_baseline else gain_limits(self.setup)
        if not (self.setup.in_match and are_even and sides > 1):
            return least, most

        # The sides' shares of a win add up to 1, which narrows the limits.
        if gain == LEAD:
            return -1 / (sides - 1), 1.0
        if gain in (GAIN, EDGE, HARM) and self._fills_every_seat(self.baseline):
            least, most = -1 / sides, 1 - 1 / sides  # the baseline gets exactly an even share
        return (least / (sides - 1), most / (sides - 1)) if gain == HARM else (least, most)

    @property
    def _baselines_leads_cancel(self) -> bool:
        """Tells whether, with even sides, the baseline's leads add up to 0. Sides that change need not be even."""
        game = self.setup.definition.game
        return self._fills_every_seat(self.baseline) and has_sides(game) == bool(fixed_sides(game))

    def _fills_every_seat(self, bot: str) -> bool:
        """Tells whether seating this bot on each side in turn gives the same game every time."""
        return self.seat is None and bot == self.field and self.ally in (None, bot)

    def moments(self, payoffs: Payoffs, gain: GainKey) -> Moments:
        """Sums a `measure`, and gives it its limits."""
        return Moments.of(*self.measure(payoffs, gain), limits=self.limits(gain))

    def __call__(self, numbers: range) -> dict[GainKey, Moments]:
        payoffs = Payoffs(numbers)
        return {gain: self.moments(payoffs, gain) for gain in self.reported}

    def run(self, numbers: range, schedule: Schedule, label: str = "") -> dict[GainKey, Moments]:
        return add_up(schedule.results(self, numbers, label, DUEL_CHUNK))


def contest(
    setup: Setup, hero: Spec, field: Spec, baseline: Spec | None = None, ally: Spec | None = None, seat: object = None
) -> Contest:
    """Makes a contest from the names and the seat as a user gives them. The baseline defaults to the field's bot."""
    if ally is not None and setup.players == 1:
        raise InputError("a lone player has no seat for an ally.")
    return Contest(
        setup.with_bots([field]),
        setup.bot_name(hero),
        setup.bot_name(field if baseline is None else baseline),
        None if ally is None else setup.bot_name(ally),
        None if seat is None else whole_number("--seat", seat, 0, setup.players - 1),
    )


def figures_json(figures: Figures) -> JsonObject:
    """Gives the gains that have names, and so are for all the hero's seats together."""
    return {name: gain.to_dict() for name, gain in figures.items() if isinstance(name, str)}


# Phrases and headings


GAIN_UNITS = {
    Stake.POINTS: "points a deal",
    Stake.SHARED: "points a deal",
    Stake.LEAD: "points of lead a deal",
    Stake.ADVISED: "units of the game's own aim a deal",
    Stake.MATCH: "points of match win share",
}
AIM_NOTES = {  # for the stakes in which a gain is not the edge
    Stake.LEAD: "A gain is in what the bots aim at: their lead, which is their score less the mean of their rivals'.",
    Stake.ADVISED: "A gain is in the units of the game's own `aim`, which is what the bots play for.",
}


def gain_unit(setup: Setup) -> str:
    """Names the unit of GAIN."""
    return GAIN_UNITS[setup.stake]


def change_in_success(success: Estimate) -> str:
    return f"The rate of success changes by {text.quoted(success * 100, signed=True)} percentage points."


def edge_columns(figures: Figures) -> JsonObject:
    """Gives the cells of a frame's row. Those of the edge have the plain names."""
    gain = figures[GAIN]
    return {**figures[EDGE].to_dict(), GAIN: gain.mean, "gain_low": finite(gain.low), "gain_high": finite(gain.high)}


def line_up(contest: Contest) -> str:
    """Says who sits where."""
    phrase = f"{label(contest.hero)} in place of {label(contest.baseline)}"
    partnered = seating.has_partners(contest.side_of(seats[0]) for seats in contest.hero_seats)
    if contest.seat is not None:
        phrase += f" in seat {contest.seat}"
    elif contest.setup.is_cooperative and not contest.ally:
        return f"{phrase} in every seat" if partnered else phrase
    elif seating.has_partners(contest.hero_seats):
        phrase += " on a whole side"
    if partnered and (contest.ally or contest.seat is not None):
        phrase += f", with {label(contest.ally or contest.field)} as its partner"
    elif contest.ally:
        phrase += f", with one {label(contest.ally)} ally"
    if contest.ally or contest.baseline != contest.field:
        phrase += f", among {label(contest.field)} players"
    return phrase


def header(setup: Setup, numbers: range) -> JsonObject:
    return setup.header(len(numbers), numbers.start) | seating.sides_json(setup.sides)


def heading(setup: Setup, numbers: range) -> str:
    """Says what was played. A gain is good when it is positive, so this does not say whether low scores win."""
    return seating.with_sides(text.heading(setup.title, header(setup, numbers), low_wins=False), setup.sides)


class Measurement(Plottable):
    """A result whose gains were measured on these games of a set-up."""

    _setup: Setup
    _numbers: range

    def _caption(self) -> str:
        return heading(self._setup, self._numbers)
