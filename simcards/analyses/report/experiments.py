"""The experiments that several sections share: duels, samples of deals, and a pilot run."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from simcards.analyses.balance import MATERIAL_DEVIATIONS, MATERIAL_SHARE, Scores, score_blocks, spread
from simcards.analyses.duel.contests import DUEL_CHUNK, GAIN, Contest, Payoffs, contest
from simcards.analyses.report.study import MOST_KEPT, Study, StudyPart, once
from simcards.analyses.seating import common_size, mean_over
from simcards.catalog.referee import Deal
from simcards.catalog.setup import Setup, Stake
from simcards.engine import job as codes
from simcards.scheduler.logs import LOG_ROOM, hand_entries, logged_games
from simcards.scheduler.play import play
from simcards.stats.estimates import ALPHA, Estimate, Moments, materiality
from simcards.support.arrays import Int64s, StopFlag

SAMPLING_CHUNK = 1 << 12
PILOT_DEALS = 64
RARELY_REACHED = 20  # a move or a trick that no more than one deal in so many reaches is not shown


def material_sign(estimate: Estimate, verdict: str) -> int | None:
    """Returns 0 for a difference whose `materiality` is negligible, and None for one that is not resolved."""
    return {"material": estimate.sign, "negligible": 0}.get(verdict)


class Duel(NamedTuple):
    gain: Moments  # in what the bots aim at
    leads: Int64s  # of the hero over the first rival on its left: a row for each of its sides, a column for each game


@dataclass(frozen=True)
class Duelling:
    """A task that plays a duel, and keeps the hero's lead in each game."""

    contest: Contest

    @property
    def setups(self) -> tuple[Setup, ...]:
        return self.contest.setups

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Duel:
        payoffs = Payoffs(first, count, stop)
        leads = []
        for (seat, *_partners), rivals, with_hero, _ in self.contest.pairs:
            left = next((rival for rival in rivals if rival > seat), rivals[0])
            leads.append(payoffs.results(with_hero)[seat] - payoffs.results(with_hero)[left])
        return Duel(self.contest.moments(payoffs, GAIN), np.array(leads))


@once
def duel(study: Study, setup: Setup, hero: str, field: str, baseline: str | None = None) -> Duel:
    """Plays the hero in place of the baseline, among the field's bots. Only the first games' leads are kept."""
    task = Duelling(contest(setup, hero, field, baseline))
    gain, leads = Moments(), []
    for chunk in study.schedule.results(task, study.numbers(study.count(setup, hero, field)), most=DUEL_CHUNK):
        if gain.count < MOST_KEPT:
            leads.append(chunk.leads[:, : MOST_KEPT - gain.count])
        gain += chunk.gain
    return Duel(gain, np.hstack(leads))


@dataclass(frozen=True)
class Gain:
    subject: str  # the bot that gains, or the kind of decision; "" where there is only one
    part: StudyPart
    estimate: Estimate  # in what the bots aim at
    count: int
    verdict: str  # of `materiality`

    @property
    def sign(self) -> int | None:
        """The sign of the gain: 0 if it is negligible, and None if it is not resolved."""
        return material_sign(self.estimate, self.verdict)


def deviation(study: Study, setup: Setup) -> Estimate:
    """Returns the standard deviation of a score among random players. A game's own aim has a unit of its own, so there
    it is that of the aim."""
    if setup.stake is not Stake.ADVISED:
        return study.balance(setup, "random").spread
    return spread(Scores(score_blocks(sample(study, setup, "random").aims, study.start), math.inf))


def judge(study: Study, measured: dict[tuple[str, StudyPart], Moments]) -> list[Gain]:
    """Judges some gains together, with Bonferroni's correction. They are keyed by subject and part."""
    gains = []
    for (subject, part), moments in measured.items():
        threshold = MATERIAL_SHARE if part.setup.in_match else MATERIAL_DEVIATIONS * deviation(study, part.setup).mean
        verdict = materiality(moments.estimate(ALPHA / len(measured)), threshold)
        gains.append(Gain(subject, part, moments.estimate(), moments.count, verdict))
    return gains


def foremost(gains: Iterable[Gain]) -> Gain:
    """Returns the gain that is surest to be large. It is negligible or a loss only if all of them are."""
    return max(gains, key=lambda gain: ((-1, 0, None, 1).index(gain.sign), gain.estimate.low))


class Sample(NamedTuple):
    """Some deals, held in memory. Each array has a column for each deal, and the first three a row for each seat."""

    hands: Int64s
    scores: Int64s
    aims: Int64s  # times `aim_scale`
    watched: Int64s  # the bit number of the move that was made at the place that was asked for


def _sample_chunk(place: int, setup: Setup, first: int, count: int, stop: StopFlag | None) -> Sample:
    batch = play(setup, first, count, stop, rows=True, facts=False, payoffs=True, log=LOG_ROOM)
    entries, moves = np.split(batch.logs.T[1:], [hand_entries(setup.new_game())])
    hands = np.array(setup.pack.from_int64s(list(entries.astype(object) if setup.pack.is_big else entries)))
    scores, aims = batch.rows[: setup.players].copy(), batch.payoffs[setup.players :]
    return Sample(hands, scores, aims, moves[place] & codes.MOVE_BITS)


def draw_sample(study: Study, setup: Setup, count: int, place: int = 0) -> Sample:
    chunks = study.play(partial(_sample_chunk, place), setup, count, SAMPLING_CHUNK)
    return Sample(*(np.concatenate(arrays, axis=-1) for arrays in zip(*chunks, strict=True)))


@once
def sample(study: Study, setup: Setup, bot: str) -> Sample:
    """Holds some deals in memory, with this bot in every seat."""
    return draw_sample(study, setup.with_bots([bot]), min(study.count(setup, bot), MOST_KEPT))


def leads(setup: Setup, scores: Int64s) -> tuple[Int64s, int]:
    """Tells by how much each seat did better than its rivals' mean, times the divisor that comes with it."""
    side_of = {seat: side for side in setup.sides for seat in side}
    seats = range(setup.players)
    rivals = [tuple(other for other in seats if other not in side_of[seat]) for seat in seats]
    divisor, sign = common_size(rivals), -1 if setup.definition.game.low_wins else 1
    ahead = [divisor * scores[seat] - mean_over(rivals[seat], scores, divisor) for seat in seats]
    return sign * np.array(ahead), divisor


@once
def pilot(study: Study, setup: Setup) -> list[Deal]:
    """Returns a few deals among random players, the same for every seed."""
    return [deal for (deal,) in logged_games(replace(setup.with_bots("random"), seed=0), 0, PILOT_DEALS)]


def leader(study: Study) -> int | None:
    """Returns the seat that plays the first card of a deal, if that is always the same one."""
    players = [[move.seat for move in deal.moves if move.decision == "play"] for deal in pilot(study, study.deals)]
    leaders = {seats[0] for seats in players if seats}
    return leaders.pop() if len(leaders) == 1 else None
