"""A hero against a baseline. Each deal is played with both, on the same cards and the same luck."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from simcards.engine.job import WHOLE_WIN
from simcards.run.play import outcomes
from simcards.run.schedule import Schedule
from simcards.run.setup import Setup
from simcards.stats.estimates import Moments, add_up
from simcards.support.arrays import Int64s, StopFlag
from simcards.support.parsing import whole_number

DUEL_CHUNK = 1 << 15
Scaled = tuple[Int64s, int]  # a value for each game, times a divisor that keeps it whole


class Payoffs(dict[Setup, Int64s]):
    """What each seat gets in a chunk of games, signed so that more is better. Each line-up is played once."""

    def __init__(self, first: int, count: int, stop: StopFlag | None) -> None:
        self.chunk = first, count, stop

    def __missing__(self, setup: Setup) -> Int64s:
        scores, wins = outcomes(setup, *self.chunk)
        self[setup] = wins if setup.in_match else -scores if setup.edition.game.low_wins else scores
        return self[setup]


@dataclass(frozen=True)
class Contest:
    """The hero against the baseline, in the same seats, at a table of the set-up's bots."""

    table: Setup
    hero: str
    baseline: str
    ally: str | None = None
    seat: int | None = None

    @cached_property
    def pairs(self) -> list[tuple[int, Setup, Setup]]:
        """The hero's seat, its game, and the baseline's."""
        found, seats = [], range(self.table.players)
        for seat in seats if self.seat is None else [self.seat]:
            for helper in [other for other in seats if other != seat] if self.ally else [None]:
                bots = [self.ally or bot if other == helper else bot for other, bot in enumerate(self.table.bots)]
                games = (
                    replace(self.table, bots=(*bots[:seat], bot, *bots[seat + 1 :]))
                    for bot in (self.hero, self.baseline)
                )
                found.append((seat, next(games), next(games)))
        return found

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(dict.fromkeys(setup for _, *games in self.pairs for setup in games))

    def measures(self, payoffs: Payoffs) -> dict[Any, Scaled]:
        """Game by game: `edge`, `lead`, `harm` (what the other seats lose by the hero), and the edge in each seat."""
        scale, others = WHOLE_WIN if self.table.in_match else 1, self.table.players - 1
        terms: dict[Any, list[Int64s]] = {"edge": [], "lead": [], "harm": []}
        for seat, with_hero, without in self.pairs:
            own, theirs = payoffs[with_hero][seat], payoffs[with_hero].sum(axis=0) - payoffs[with_hero][seat]
            gain = own - payoffs[without][seat]
            terms["edge"].append(gain)
            terms["lead"].append(others * own - theirs)
            terms["harm"].append(payoffs[without].sum(axis=0) - payoffs[without][seat] - theirs)
            terms.setdefault(seat, []).append(gain)
        per_other = {"lead": others, "harm": others}
        return {
            key: (np.sum(parts, axis=0), len(parts) * scale * per_other.get(key, 1)) for key, parts in terms.items()
        }

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> dict[Any, Moments]:
        return {key: Moments.of(*scaled) for key, scaled in self.measures(Payoffs(first, count, stop)).items()}

    def run(self, numbers: range, schedule: Schedule, label: str = "") -> dict[Any, Moments]:
        return add_up(schedule.results(self, numbers, label, DUEL_CHUNK))


def contest(
    setup: Setup, hero: str, field: str, baseline: str | None = None, ally: str | None = None, seat: object = None
) -> Contest:
    return Contest(
        setup.with_bots([field]),
        setup.bot_name(hero),
        setup.bot_name(field if baseline is None else baseline),
        None if ally is None else setup.bot_name(ally),
        None if seat is None else whole_number("--seat", seat, 0, setup.players - 1),
    )
