"""The experiments that several sections share: duels, samples of deals, and a pilot run."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from simcards.analyses.balance import MATERIAL_DEVIATIONS, MATERIAL_SHARE, Scores, score_blocks, spread
from simcards.analyses.duel.contests import GAIN, aim_scale, contest
from simcards.analyses.replicates import Run
from simcards.analyses.report.study import MOST_KEPT, PILOT_GAMES, Study, once
from simcards.catalog.referee import Deal
from simcards.catalog.setup import Setup
from simcards.engine import job as codes
from simcards.model.cards import Cards
from simcards.runner.hands import Dealing
from simcards.scheduler.logs import LOG_ROOM, logged_deals, move_entries
from simcards.scheduler.play import play
from simcards.stats.estimates import NOTHING, Estimate, Limits, Moments
from simcards.stats.replicates import Replicated, pooled
from simcards.support.arrays import Int64s

SAMPLING_CHUNK = 1 << 12

Key = TypeVar("Key")
Mask = NDArray[np.bool_]


def pooled_by_key(by_policy: Sequence[Mapping[Key, Estimate]], limits: Limits) -> dict[Key, Estimate]:
    """Pools each figure that all the policies have."""
    keys = [key for key in by_policy[0] if all(key in found for found in by_policy)]
    return {key: pooled([found[key] for found in by_policy], limits=limits) for key in keys}


def mean_of_parts(estimates: Collection[Estimate]) -> Estimate:
    """Averages a figure over the parts of a game that have it."""
    known = [(one.mean, one.low, one.high) for one in estimates if one.is_known]
    return Estimate(*map(fmean, zip(*known, strict=True))) if known else NOTHING


@once
def duel(study: Study, setup: Setup, hero: str, field: str, baseline: str | None = None) -> Moments:
    """Measures the hero's gain in place of the baseline, among the field's bots."""
    runs = study.runs(setup.with_bots([field]), study.count(setup, hero, field), hero)
    gains = [contest(run.setup, hero, field, baseline).run(run.numbers, study.schedule)[GAIN] for run in runs]
    return Replicated.joining(gains)


class Sample(NamedTuple):
    """Some single deals, held in memory. Each array has a column for each deal, and the first two a row for each
    seat."""

    runs: list[Run]
    scores: Int64s
    aims: Int64s  # times `aim_scale`
    watched: Int64s  # the bit number of the move that was made at the place that was asked for

    @property
    def numbers(self) -> Int64s:
        return np.arange(self.runs[0].numbers.start, self.runs[-1].numbers.stop)

    @property
    def by_policy(self) -> list[Mask]:
        return [(run.numbers.start <= self.numbers) & (self.numbers < run.numbers.stop) for run in self.runs]

    def held(self, cards: Cards) -> Int64s:
        """Counts how many of these cards each seat was dealt."""
        return Dealing.of(self.runs[0].setup).held(cards, self.numbers, np.zeros_like(self.numbers))

    def mean_aim(self, aims: Int64s, where: Mask) -> Estimate:
        """Estimates the mean of one aim from each of some deals."""
        scale = aim_scale(self.runs[0].setup)
        return Replicated.joining([Moments.of(aims[where & own], scale) for own in self.by_policy]).estimate()


def _sample_chunk(place: int | None, setup: Setup, numbers: range) -> list[Int64s]:
    batch = play(setup, numbers, rows=True, facts=False, payoffs=True, log=LOG_ROOM * (place is not None))
    watched = np.zeros(0, np.int64) if place is None else move_entries(setup, batch.logs)[:, place] & codes.MOVE_BITS
    return [batch.rows[: setup.players].copy(), batch.payoffs[setup.players :], watched]


def draw_sample(study: Study, runs: list[Run], place: int | None = None) -> Sample:
    chunks = (chunk for run in runs for chunk in study.play(partial(_sample_chunk, place), run, SAMPLING_CHUNK))
    return Sample(runs, *(np.concatenate(arrays, axis=-1) for arrays in zip(*chunks, strict=True)))


@once
def sample(study: Study, setup: Setup, bot: str) -> Sample:
    """Holds some deals in memory, with this bot in every seat."""
    return draw_sample(study, study.table_runs(setup, bot, MOST_KEPT))


@once
def deviation(study: Study, setup: Setup) -> Estimate:
    """Returns the standard deviation of what the bots aim at in a deal, among random players."""
    aims = sample(study, setup, "random").aims
    return spread(Scores(score_blocks(aims, study.start), math.inf)) * (1 / aim_scale(setup))


def negligible_gain(study: Study, setup: Setup) -> float:
    return MATERIAL_SHARE if setup.in_match else MATERIAL_DEVIATIONS * deviation(study, setup).mean


def in_deviations(study: Study, setup: Setup, gain: Moments) -> Estimate:
    """Divides a gain by the `deviation`, which makes games comparable.

    The interval holds every quotient that the two intervals allow.
    """
    points, unit = gain.estimate(), deviation(study, setup)
    if not unit.low > 0:
        return NOTHING
    ends = [end / divisor for end in (points.low, points.high) for divisor in (unit.low, unit.high)]
    return Estimate(points.mean / unit.mean, min(ends), max(ends))


@once
def pilot(study: Study, setup: Setup) -> list[Deal]:
    """Returns a few deals among random players, the same for every seed."""
    return logged_deals(setup.pilot, range(PILOT_GAMES))


def leader(study: Study) -> int | None:
    """Returns the seat that plays the first card of a deal, if that is always the same one."""
    players = [[move.seat for move in deal.moves if move.decision == "play"] for deal in pilot(study, study.deals)]
    leaders = {seats[0] for seats in players if seats}
    return leaders.pop() if len(leaders) == 1 else None
