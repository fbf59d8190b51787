"""Splits the variance of a score between the deal, the bot, the two together, and the rest."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from simcards.experiments.contests import Payoffs, seating
from simcards.experiments.spread import BLOCKS, Floats
from simcards.run.setup import Setup
from simcards.stats.estimates import NOTHING, SHARE, Estimate, jackknife, proportion
from simcards.support.arrays import Int64s, StopFlag

Source = Literal["deal", "bot", "both", "rest"]
SOURCES: tuple[Source, ...] = ("deal", "bot", "both", "rest")
REPLICATES = 2  # how often each bot plays each deal
LARGE_SAMPLE = 1000  # deals, from which the scores seen are trusted to show how far scores reach
JACKPOT_REACH = 50  # unless the range is so many times as wide as they are, which is the mark of a rare prize
SHARE_DECIMALS = 9  # a share is rounded, so that one which is exactly 0 comes out so


@dataclass(frozen=True)
class Replicating:
    """A task: what seat 0 gets, by bot, replicate and deal. The bot takes its side, and the others keep their own."""

    setup: Setup
    bots: tuple[str, ...]

    @property
    def setups(self) -> tuple[Setup, ...]:
        """Each has luck of its own, since shared luck would pass for the deal's doing."""
        seated = [bot for bot in self.bots for _ in range(REPLICATES)]
        line_ups = [seating(self.setup, dict.fromkeys(self.setup.sides[0], bot)) for bot in seated]
        return tuple(replace(line_up, replica=replica) for replica, line_up in enumerate(line_ups))

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Int64s:
        payoffs = Payoffs(first, count, stop)
        return np.array([payoffs[setup][0] for setup in self.setups]).reshape(len(self.bots), REPLICATES, count)


def _terms(results: Int64s) -> Floats:
    """What each deal adds to the sums that `_components` reads, as a column. A cell is one bot on one deal."""
    scores = results.astype(float)
    cells = scores.sum(axis=1)
    within_cells = ((scores[:, 0] - scores[:, 1]) ** 2).sum(axis=0)
    return np.vstack([np.ones(results.shape[2]), within_cells, cells.sum(axis=0) ** 2, (cells**2).sum(axis=0), cells])


def _components(sums: Floats) -> Floats:
    """The variance due to each of `SOURCES`, by a two-way analysis of variance with deals random and bots fixed."""
    (deals, within_cells, squared_deals, squared_cells), by_bot = sums[:4], sums[4:]
    bots = len(by_bot)
    correction = by_bot.sum() ** 2 / (REPLICATES * bots * deals)
    deal_squares = squared_deals / (REPLICATES * bots) - correction
    bot_squares = (by_bot**2).sum() / (REPLICATES * deals) - correction
    joint_squares = squared_cells / REPLICATES - correction - deal_squares - bot_squares

    rest = within_cells / (REPLICATES * bots * deals)
    joint_mean_square = joint_squares / ((deals - 1) * (bots - 1))
    deal = (deal_squares / (deals - 1) - rest) / (REPLICATES * bots)
    bot = (bot_squares / (bots - 1) - joint_mean_square) / (REPLICATES * deals) * (bots - 1) / bots
    both = (joint_mean_square - rest) / REPLICATES * (bots - 1) / bots
    return np.array([deal, bot, both, rest])


def _share(place: int, sums: Floats) -> float:
    components = _components(sums)
    return float(np.round(components[place] / components.sum(), SHARE_DECIMALS))


def _telling_deals(results: Int64s) -> int:
    """How many deals the sample is worth. If a few of them hold most of the variance, it is worth about those few."""
    by_deal = ((results - results.mean()) ** 2).sum(axis=(0, 1))
    return max(math.floor(by_deal.sum() ** 2 / (by_deal**2).sum()), 1)


def _possible(share: Estimate) -> Estimate:
    """Noise can put an unbiased component below zero, but no true share is there."""
    mean = min(max(share.mean, 0.0), 1.0)
    moved = mean - share.mean
    return Estimate(mean, share.low + min(moved, 0), share.high + max(moved, 0)).within(SHARE)


def _unseen_share(results: Int64s, width: float) -> float:
    """The share of the variance that could lie in deals too rare to have come up."""
    deals = results.shape[2]
    seen_width = float(results.max() - results.min())
    may_hide_a_prize = deals < LARGE_SAMPLE or width > JACKPOT_REACH * seen_width
    if not (math.isfinite(width) and may_hide_a_prize):
        return 0.0
    unseen = proportion(0, deals).high * max(width, seen_width) ** 2
    return unseen / (unseen + float(results.var()))


def variance_shares(results: Int64s, width: float = math.inf) -> dict[Source, Estimate]:
    """From what `Replicating` gives, for scores at most `width` apart. Each is `NOTHING` if the score never varied."""
    if results.min() == results.max():
        return dict.fromkeys(SOURCES, NOTHING)
    terms, deals, unseen = _terms(results), _telling_deals(results), _unseen_share(results, width)
    blocks = np.array([terms[:, block::BLOCKS].sum(axis=1) for block in range(min(BLOCKS, terms.shape[1]))])
    shares = {}
    for place, source in enumerate(SOURCES):
        seen = _possible(jackknife(blocks, partial(_share, place), games=deals))
        # The unseen variance could belong to this source wholly, or not at all.
        shares[source] = Estimate(seen.mean, seen.low * (1 - unseen), seen.high + unseen * (1 - seen.high))
    return shares
