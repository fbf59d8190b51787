"""Duels within a study, and the judging of several gains at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simcards.analyses.balance.balance import SCORE, WIN
from simcards.analyses.duel.contests import DUEL_CHUNK, EDGE, Contest, Payoffs, contest
from simcards.analyses.report.agreement import Agreement, material_sign, of_answers
from simcards.analyses.report.presets import MOST_KEPT
from simcards.analyses.report.study import Part, Study, once
from simcards.catalog.setup import Setup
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

    @property
    def sign(self) -> int | None:
        """0 if the gain is negligible, and None if it is not resolved."""
        return material_sign(self.estimate, self.verdict)


def judge(study: Study, measured: list[Measured]) -> tuple[Gain, ...]:
    gains = []
    for subject, part, moments in measured:
        threshold = study.balance(part.setup, "random").threshold(WIN if part.setup.in_match else SCORE)
        verdict = materiality(moments.estimate(ALPHA / len(measured)), threshold)
        gains.append(Gain(subject, part.name, moments.estimate(), moments.count, verdict))
    return tuple(gains)


def foremost(gains: Iterable[Gain]) -> Gain:
    """The one that is surest to be large. It is negligible or a loss only if all of them are."""
    return max(gains, key=lambda gain: ((-1, 0, None, 1).index(gain.sign), gain.estimate.low))


class Checked(NamedTuple):
    """The main bot's foremost gain, and the same gain of the second bot."""

    main: Gain
    second: Gain

    @property
    def agreement(self) -> Agreement:
        return of_answers(self.main.sign, self.second.sign)
