"""How even the seats are, and how set-ups differ on the same deals."""

import math
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import permutations
from operator import add
from typing import Any

import numpy as np

from simcards.engine.job import WHOLE_WIN
from simcards.model.columns import columns
from simcards.run.play import Sums, play
from simcards.run.schedule import Schedule
from simcards.run.setup import Setup
from simcards.stats.estimates import ALPHA, NOTHING, Estimate, Moments, add_up, jackknife
from simcards.support.arrays import StopFlag

BLOCKS = 40  # game K is in block K % BLOCKS, for the jackknife
MATERIAL_SHARE, MATERIAL_DEVIATIONS = 0.01, 0.05
SCORE, WIN = "score", "win"


@dataclass(frozen=True)
class Balance:
    """Exact sums about one set-up. In a comparison they include its differences from the first, game by game."""

    setup: Setup
    sums: Sums
    moments: dict[Any, Moments]
    blocks: Any  # Python integers: for each block, its count, and each seat's scores and their squares

    def __add__(self, other: "Balance") -> "Balance":
        return Balance(
            self.setup, self.sums + other.sums, add_up([self.moments, other.moments]), self.blocks + other.blocks
        )

    def _spread(self, sums: Any) -> float:
        players = self.setup.players
        count, totals, squares = sums[0], sums[1 : 1 + players], sums[1 + players : 1 + 2 * players]
        return float(np.sqrt(np.maximum(np.mean((squares - totals**2 / count) / (count - 1)), 0)))

    @cached_property
    def _filled(self) -> Any:
        return self.blocks[self.blocks[:, 0] > 0].astype(float)

    @cached_property
    def spread(self) -> Estimate:
        """The standard deviation of a seat's score, pooled over the seats."""
        return jackknife(self._filled, self._spread)

    def spread_change(self, first: "Balance") -> Estimate:
        width = self.blocks.shape[1]
        both = np.hstack([self._filled, first._filled])
        return jackknife(both, lambda sums: self._spread(sums[:width]) - first._spread(sums[width:]))

    def threshold(self, measure: str) -> float:
        """The least difference that counts as material."""
        return MATERIAL_SHARE if measure == WIN else MATERIAL_DEVIATIONS * self.spread.mean

    def seat(self, measure: str, seat: int) -> Estimate:
        return self.moments[measure, seat].estimate()

    def advantage(self, measure: str, seat: int, alpha: float = ALPHA) -> Estimate:
        """A seat's mean less the table's."""
        return self.moments[measure, seat, "table"].estimate(alpha)

    def change(self, measure: str, seat: int, alpha: float = ALPHA) -> Estimate:
        return self.moments[measure, seat, "change"].estimate(alpha)

    def gap(self, measure: str, alpha: float = ALPHA) -> Estimate:
        """The best seat less the worst. Every pair's interval holds at once, so picking the widest pair biases
        nothing."""
        pairs = list(permutations(range(self.setup.players), 2))
        found = [self.moments[measure, min(pair), max(pair)].estimate(2 * alpha / len(pairs)) for pair in pairs]
        sizes = [abs(estimate) for estimate in found]
        if math.isnan(sizes[0].mean):
            return NOTHING
        return Estimate(
            max(size.mean for size in sizes), max(size.low for size in sizes), max(size.high for size in sizes)
        )


@dataclass(frozen=True)
class Balancing:
    setups: tuple[Setup, ...]

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> list[Balance]:
        found, reference = [], None
        block = (first % BLOCKS + np.arange(count)) % BLOCKS
        for setup in self.setups:
            batch, players = play(setup, first, count, stop, rows=True, facts=False), setup.players
            values = {SCORE: (batch.rows[:players], 1), WIN: (batch.rows[players : 2 * players], WHOLE_WIN)}
            reference = reference or values
            moments: dict[Any, Moments] = {}
            for measure, (seats, divisor) in values.items():
                table = seats.sum(axis=0)
                for seat, own in enumerate(seats):
                    moments[measure, seat] = Moments.of(own, divisor)
                    moments[measure, seat, "table"] = Moments.of(players * own - table, players * divisor)
                    moments |= {
                        (measure, other, seat): Moments.of(seats[other] - own, divisor) for other in range(seat)
                    }
                    if len(reference[measure][0]) == players:
                        moments[measure, seat, "change"] = Moments.of(own - reference[measure][0][seat], divisor)
            if setup.in_match:
                names = [column.name for column in columns(setup.edition.game, players, True)]
                values["deals"] = batch.rows[names.index("deals")], 1
                moments["deals"] = Moments.of(values["deals"][0])
                moments["deals", "change"] = Moments.of(values["deals"][0] - reference["deals"][0])
            scores = values[SCORE][0]
            blocks = np.zeros((1 + 2 * players, BLOCKS), dtype=np.int64)
            for sums, terms in zip(blocks, (np.ones(count, np.int64), *scores, *scores**2), strict=True):
                np.add.at(sums, block, terms)
            found.append(Balance(setup, batch.sums, moments, blocks.T.astype(object)))
        return found


def balances(setups: list[Setup], numbers: range, schedule: Schedule, label: str = "") -> list[Balance]:
    parts = schedule.results(Balancing(tuple(setups)), numbers, label, 1 << 15)
    return reduce(lambda total, part: list(map(add, total, part)), parts)
