"""Duels within a study, and the judging of several gains at once."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simcards.experiments.balance import SCORE, WIN
from simcards.experiments.contests import DUEL_CHUNK, EDGE, Contest, Payoffs, contest
from simcards.experiments.report.presets import MOST_KEPT
from simcards.experiments.report.study import Part, Study, once
from simcards.run.setup import Setup
from simcards.stats.estimates import ALPHA, Estimate, Moments, materiality
from simcards.support.arrays import Int64s, StopFlag


class Duel(NamedTuple):
    edge: Moments
    leads: Int64s  # of the hero over the first rival on its left: a row for each of its sides, a column for each game


@dataclass(frozen=True)
class Duelling:
    """A task: a duel that keeps the hero's lead in each game."""

    contest: Contest

    @property
    def setups(self) -> tuple[Setup, ...]:
        return self.contest.setups

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Duel:
        payoffs = Payoffs(first, count, stop)
        leads = []
        for (seat, *_partners), rivals, with_hero, _ in self.contest.pairs:
            left = next((rival for rival in rivals if rival > seat), rivals[0])
            leads.append(payoffs[with_hero][seat] - payoffs[with_hero][left])
        edge = Moments.of(*self.contest.measures(payoffs)[EDGE], limits=self.contest.limits_in(payoffs))
        return Duel(edge, np.array(leads))


@once
def duel(study: Study, setup: Setup, hero: str, field: str, baseline: str | None = None) -> Duel:
    """The hero in place of the baseline, among the field's bots. Only the first games' leads are kept."""
    task = Duelling(contest(setup, hero, field, baseline))
    edge, leads = Moments(), []
    for chunk in study.schedule.results(task, study.numbers(study.count(setup, hero, field)), most=DUEL_CHUNK):
        if edge.count < MOST_KEPT:
            leads.append(chunk.leads[:, : MOST_KEPT - edge.count])
        edge += chunk.edge
    return Duel(edge, np.hstack(leads))


class Measured(NamedTuple):
    """A gain that is yet to be judged."""

    subject: str  # the bot that gains, or the kind of decision; "" where there is only one
    part: Part
    moments: Moments


@dataclass(frozen=True)
class Gain:
    subject: str
    part: str
    estimate: Estimate  # in points a deal, or in share of matches won
    count: int
    verdict: str  # of `materiality`, allowing for all the gains that were judged with it


@dataclass(frozen=True)
class Gains:
    """Gains that were judged together."""

    each: tuple[Gain, ...]
    material: Gain | None  # of the material gains, the one that is surest to be large
    positive: Gain | None  # the same, of those whose own interval lies above 0


def judge(study: Study, measured: list[Measured]) -> Gains:
    gains, material_floors = [], {}
    for subject, part, moments in measured:
        threshold = study.balance(part.setup, "random").threshold(WIN if part.setup.in_match else SCORE)
        widened = moments.estimate(ALPHA / len(measured))
        gain = Gain(subject, part.name, moments.estimate(), moments.count, materiality(widened, threshold))
        gains.append(gain)
        if gain.verdict == "material" and widened.low > 0:
            material_floors[gain] = widened.low
    positive = [gain for gain in gains if gain.estimate.low > 0]
    return Gains(
        tuple(gains),
        material=max(material_floors, key=material_floors.__getitem__, default=None),
        positive=max(positive, key=lambda gain: gain.estimate.low, default=None),
    )
