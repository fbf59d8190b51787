"""The report's measures that need more than a duel or a simulation. docs/measures.md defines them."""

import math
from dataclasses import dataclass, replace
from functools import partial
from statistics import NormalDist
from typing import Any

import numpy as np

from simcards.engine import job as codes
from simcards.experiments.balance import BLOCKS
from simcards.experiments.contests import Contest, Payoffs
from simcards.model import rng
from simcards.run.consultant import Consultant
from simcards.run.logs import choice_counts, logged_games
from simcards.run.referee import Referee, decision_named
from simcards.run.setup import Setup
from simcards.run.specs import Chooser
from simcards.stats.estimates import Estimate, Moments, jackknife
from simcards.support.arrays import Int64s, StopFlag

THREE_IN_FOUR = 0.75
EXACT_UP_TO = 32  # deals; beyond, a sum of differences is taken to be normal
RESAMPLES = 200
COMPONENTS = ("the deal", "the bot", "deal × bot", "the rest")


@dataclass(frozen=True)
class Rung:
    """A task: the hero's edge in each game, and for each seat its lead there over the player on its left."""

    contest: Contest

    @property
    def setups(self) -> tuple[Setup, ...]:
        return self.contest.setups

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> tuple[Moments, Int64s]:
        payoffs, players = Payoffs(first, count, stop), self.contest.table.players
        leads = [payoffs[games][seat] - payoffs[games][(seat + 1) % players] for seat, games, _ in self.contest.pairs]
        return Moments.of(*self.contest.measures(payoffs)["edge"]), np.array(leads)


def _deals_needed(chances: Any, least: int) -> float:
    """For a lead of `least + i` with `chances[i]` in each deal: the fewest deals whose sum is positive 3 times in 4."""
    values = least + np.arange(len(chances))
    mean = float(chances @ values)
    if mean <= 1e-9:
        return math.inf
    normal = NormalDist().inv_cdf(THREE_IN_FOUR) ** 2 * float(chances @ (values - mean) ** 2) / mean**2
    size = 1 << (len(chances) * EXACT_UP_TO).bit_length()
    spectrum = np.fft.rfft(chances, size)
    power = np.ones_like(spectrum)
    for deals in range(1, EXACT_UP_TO + 1 if normal < 2 * EXACT_UP_TO else 0):
        power *= spectrum
        if np.fft.irfft(power)[max(1 - least * deals, 0) :].sum() >= THREE_IN_FOUR - 1e-9:
            return deals
    return max(math.ceil(normal), EXACT_UP_TO + 1)


def deals_to_tell(leads: Int64s) -> Estimate:
    """With an interval from resampling whole deals. Infinite where the hero does not lead."""
    leads = leads[:, :20_000] // max(int(np.gcd.reduce(leads.ravel())), 1)
    least, random = int(leads.min()), np.random.default_rng(0)

    def needed(sample: Int64s) -> float:
        return _deals_needed(np.bincount((sample - least).ravel()) / sample.size, least)

    again = sorted(needed(leads[:, random.integers(leads.shape[1], size=leads.shape[1])]) for _ in range(RESAMPLES))
    value = needed(leads)
    return Estimate(value, min(again[RESAMPLES // 40 - 1], value), max(again[-(RESAMPLES // 40)], value))


@dataclass(frozen=True)
class Replicating:
    """A task: what one seat gets, by bot, replicate and deal."""

    table: Setup
    bots: tuple[str, ...]
    seat: int = 0

    @property
    def setups(self) -> tuple[Setup, ...]:
        before, after = self.table.bots[: self.seat], self.table.bots[self.seat + 1 :]
        runs = enumerate(bot for bot in self.bots for _ in range(2))  # shared luck would pass for the deal's effect
        return tuple(replace(self.table, bots=(*before, bot, *after), replica=replica) for replica, bot in runs)

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Int64s:
        payoffs = Payoffs(first, count, stop)
        return np.array([payoffs[setup][self.seat] for setup in self.setups]).reshape(len(self.bots), 2, count)


def variance_shares(results: Int64s) -> dict[str, Estimate]:
    """Unbiased components, as shares of their sum, with deals random and bots fixed. They may come out negative."""
    bots, count = len(results), results.shape[2]
    cells = results.sum(axis=1)
    terms = np.vstack(
        [
            np.ones(count, np.int64),
            ((results[:, 0] - results[:, 1]) ** 2).sum(axis=0),
            cells.sum(axis=0) ** 2,
            (cells**2).sum(axis=0),
            cells,
        ]
    )
    blocks = np.array([terms[:, block::BLOCKS].sum(axis=1) for block in range(min(BLOCKS, count))], dtype=float)

    def share(place: int, sums: Any) -> float:
        (deals, within, by_deal, by_cell), by_bot = sums[:4], sums[4:]
        grand = by_bot.sum() ** 2 / (2 * bots * deals)
        deal_squares, bot_squares = by_deal / (2 * bots) - grand, (by_bot**2).sum() / (2 * deals) - grand
        rest = within / (2 * bots * deals)
        mixed = (by_cell / 2 - grand - deal_squares - bot_squares) / ((deals - 1) * (bots - 1))
        deal = (deal_squares / (deals - 1) - rest) / (2 * bots)
        bot = (bot_squares / (bots - 1) - mixed) / (2 * deals) * (bots - 1) / bots
        found = np.array([deal, bot, (mixed - rest) / 2 * (bots - 1) / bots, rest])
        return float(np.round(found[place] / found.sum(), 9))

    return {name: jackknife(blocks, partial(share, place)) for place, name in enumerate(COMPONENTS)}


@dataclass(frozen=True)
class Counting:
    """A task: how many moves were legal at each move of each deal; 0 once a deal is over."""

    setups: tuple[Setup]

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Int64s:
        return choice_counts(self.setups[0], first, count, stop)


@dataclass(frozen=True)
class Appraising:
    """A task: at one real choice of each deal, what the move that looks best gains on a fresh sample."""

    table: Setup
    worlds: int

    @property
    def setups(self) -> tuple[Setup, ...]:
        return self.table, self.table.with_bots(f"mc:{self.worlds}")

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Moments:
        consultant, chooser, gains = Consultant(self.table, stop), Chooser(codes.MC, self.worlds), []
        for number, (deal,) in enumerate(logged_games(self.table, first, count, stop), first):
            game = self.table.edition.game
            real = [
                made
                for made, move in enumerate(deal.moves)
                if move.choices > 1 and not decision_named(game, move.decision).chance
            ]
            if real:
                referee = Referee(self.table.new_game())
                referee.start(deal)
                for move in deal.moves[: real[rng.word(number, self.table.seed, 0) % 2**64 % len(real)]]:
                    referee.force(move)
                choosing, fresh = (
                    [found.value for found in consultant.values(referee, chooser, referee.legal(), luck)]
                    for luck in (2 * number, 2 * number + 1)
                )
                gains.append(
                    (len(fresh) * fresh[choosing.index(max(choosing))] - sum(fresh)) / (len(fresh) * self.worlds)
                )
        return Moments.of(np.array(gains))
