"""Single deals that are held in memory, with the cards that were dealt."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simcards.analyses.report.presets import MOST_KEPT
from simcards.analyses.report.study import Study, once
from simcards.analyses.sides import common_size, mean_over
from simcards.catalog.setup import Setup
from simcards.engine import job as codes
from simcards.scheduler.logs import LOG_ROOM
from simcards.scheduler.play import play
from simcards.support.arrays import Int64s, StopFlag

SAMPLING_CHUNK = 1 << 12


class Sample(NamedTuple):
    """Each array has a column for each deal, and the first two a row for each seat."""

    hands: Int64s
    scores: Int64s
    watched: Int64s  # the bit number of the move that was made at the place that was asked for


@dataclass(frozen=True)
class Sampling:
    """A task that gives a `Sample`."""

    setups: tuple[Setup]
    place: int = 0

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Sample:
        (setup,) = self.setups
        batch = play(setup, first, count, stop, rows=True, facts=False, log=LOG_ROOM)
        hands, moves = np.split(batch.logs.T[1:], [setup.players])
        return Sample(hands.copy(), batch.rows[: setup.players].copy(), moves[self.place] & codes.MOVE_BITS)


def draw_sample(study: Study, setup: Setup, count: int, place: int = 0) -> Sample:
    chunks = study.schedule.results(Sampling((setup,), place), study.numbers(count), most=SAMPLING_CHUNK)
    return Sample(*(np.concatenate(arrays, axis=-1) for arrays in zip(*chunks, strict=True)))


@once
def sample(study: Study, setup: Setup, bot: str) -> Sample:
    """With this bot in every seat."""
    return draw_sample(study, setup.with_bots([bot]), min(study.count(setup, bot), MOST_KEPT))


def leads(setup: Setup, scores: Int64s) -> tuple[Int64s, int]:
    """By how much each seat did better than its rivals' mean, times the divisor that comes with it."""
    side_of = {seat: side for side in setup.sides for seat in side}
    seats = range(setup.players)
    rivals = [tuple(other for other in seats if other not in side_of[seat]) for seat in seats]
    divisor, sign = common_size(rivals), -1 if setup.definition.game.low_wins else 1
    return sign * np.array(
        [divisor * scores[seat] - mean_over(rivals[seat], scores, divisor) for seat in seats]
    ), divisor
