"""Splits the variance of a score between the deal, the bot, the two together, and the rest.

Each deal is played at four tables for each side: either of two bots plays that side, and either plays its rivals.
What the deal does is then what recurs between two tables that have no player in common. Playing a deal again with the
same bots would not show that, since a bot without luck of its own repeats every accident of the play.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import Literal

import numpy as np

from simcards.analyses.balance.spread import BLOCKS, Floats
from simcards.analyses.duel.contests import Payoffs
from simcards.catalog.description import Side
from simcards.catalog.setup import Setup
from simcards.stats.estimates import NOTHING, SHARE, Estimate, jackknife, proportion
from simcards.support.arrays import Int64s, StopFlag

Source = Literal["deal", "bot", "both", "rest"]
SOURCES: tuple[Source, ...] = ("deal", "bot", "both", "rest")
LARGE_SAMPLE = 1000  # deals, from which the scores seen are trusted to show how far scores reach
JACKPOT_REACH = 50  # unless the range is so many times as wide as they are, which is the mark of a rare prize
SHARE_DECIMALS = 9  # a share is rounded, so that one which is exactly 0 comes out so
PRODUCTS = 3  # the kinds of pair in `_mean_products`


@dataclass(frozen=True)
class Duplicating:
    """A task: what each side's first seat gets, by side, own bot, rivals' bot and deal."""

    setup: Setup
    bots: tuple[str, str]

    def _line_up(self, side: Side, own: str, rivals: str) -> Setup:
        return self.setup.with_bots([rivals]).with_seats(dict.fromkeys(side, own))

    @cached_property
    def _tables(self) -> dict[Setup, Setup]:
        """Each line-up with luck of its own, since shared luck would pass for the deal's doing."""
        line_ups = (self._line_up(*seated) for seated in product(self.setup.sides, self.bots, self.bots))
        return {line_up: replace(line_up, replica=replica) for replica, line_up in enumerate(dict.fromkeys(line_ups))}

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(self._tables.values())

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Int64s:
        payoffs, results = Payoffs(first, count, stop), []
        for side, own, rivals in product(self.setup.sides, self.bots, self.bots):
            results.append(payoffs[self._tables[self._line_up(side, own, rivals)]][side[0]])
        return np.array(results).reshape(-1, 2, 2, count)


def _mean_products(scores: Floats) -> Floats:
    """Of a score with itself, with that against the other rivals, and with that at the table of other players."""
    others = (scores, scores[:, :, ::-1], scores[:, ::-1, ::-1])
    return np.array([(scores * other).mean(axis=(0, 1, 2)) for other in others])


def _terms(results: Int64s) -> Floats:
    """What each deal adds to the sums that `_components` reads, as a column."""
    scores, deals = results.astype(float), results.shape[-1]
    return np.vstack([np.ones(deals), _mean_products(scores), scores.reshape(-1, deals)])


def _components(sums: Floats) -> Floats:
    """The variance due to each of `SOURCES`. That between seats is left out."""
    deals, products = sums[0], sums[1 : 1 + PRODUCTS]
    means = (sums[1 + PRODUCTS :] / deals).reshape(-1, 2, 2)
    variance, with_same_bot, with_none = (products - deals * _mean_products(means)) / (deals - 1)
    between_bots = means.mean(axis=2).var(axis=1).mean()
    between_rivals = means.var(axis=2).mean()
    return np.array([with_none, between_bots, with_same_bot - with_none, variance - with_same_bot + between_rivals])


def _share(place: int, sums: Floats) -> float:
    components = _components(sums)
    return float(np.round(components[place] / components.sum(), SHARE_DECIMALS))


def _telling_deals(results: Int64s) -> int:
    """How many deals the sample is worth. If a few of them hold most of the variance, it is worth about those few."""
    by_deal = ((results - results.mean()) ** 2).sum(axis=(0, 1, 2))
    return max(math.floor(by_deal.sum() ** 2 / (by_deal**2).sum()), 1)


def _possible(share: Estimate) -> Estimate:
    """Noise can put an unbiased component below zero, but no true share is there."""
    mean = min(max(share.mean, 0.0), 1.0)
    moved = mean - share.mean
    return Estimate(mean, share.low + min(moved, 0), share.high + max(moved, 0)).within(SHARE)


def _unseen_share(results: Int64s, width: float) -> float:
    """The share of the variance that could lie in deals too rare to have come up."""
    deals = results.shape[-1]
    seen_width = float(results.max() - results.min())
    may_hide_a_prize = deals < LARGE_SAMPLE or width > JACKPOT_REACH * seen_width
    if not (math.isfinite(width) and may_hide_a_prize):
        return 0.0
    unseen = proportion(0, deals).high * max(width, seen_width) ** 2
    return unseen / (unseen + float(results.var()))


def variance_shares(results: Int64s, width: float = math.inf) -> dict[Source, Estimate]:
    """From what `Duplicating` gives, for scores at most `width` apart. Each is `NOTHING` if no score ever varied."""
    if not np.ptp(results, axis=(1, 2, 3)).any():
        return dict.fromkeys(SOURCES, NOTHING)
    terms, deals, unseen = _terms(results), _telling_deals(results), _unseen_share(results, width)
    blocks = np.array([terms[:, block::BLOCKS].sum(axis=1) for block in range(min(BLOCKS, terms.shape[1]))])
    shares = {}
    for place, source in enumerate(SOURCES):
        seen = _possible(jackknife(blocks, partial(_share, place), games=deals))
        # The unseen variance could belong to this source wholly, or not at all.
        shares[source] = Estimate(seen.mean, seen.low * (1 - unseen), seen.high + unseen * (1 - seen.high))
    return shares
