"""The section "Luck or skill?", which finds how much of the variance of a score is due to chance.

Each shuffle is played at two tables of equally good players, as in duplicate bridge. What each player received
is valued first, since who draws a card depends on the play. Of what is left, chance gets all that recurs at the other
table, and half the squared difference between the tables is unexplained. The tables need different players, because a
bot without randomness of its own would repeat every accident of the play.
"""

import math
from dataclasses import replace
from functools import partial
from itertools import chain
from statistics import fmean
from typing import NamedTuple

import numpy as np

from simcards.analyses.balance import BLOCKS, Floats
from simcards.analyses.duel.contests import difference_limits
from simcards.analyses.replicates import Run
from simcards.analyses.report import wording
from simcards.analyses.report.document import Figure, Finding, Reading, Section
from simcards.analyses.report.draws import followed_moves, surprises, worth_of_draws
from simcards.analyses.report.experiments import draw_sample, mean_of_parts, pilot, pooled_by_key
from simcards.analyses.report.study import MOST_KEPT, Study, once
from simcards.analyses.report.yardstick import placing, scale_figure, yardstick
from simcards.catalog.setup import Setup
from simcards.model.game import has_chance
from simcards.present import text
from simcards.stats.estimates import NOTHING, SHARE, Estimate, jackknife, proportion

SOURCES = CHANCE, DRAWS, SHUFFLE, REST = (
    "all of chance",
    "· what each player receives",
    "· how it all falls together",
    "unexplained",
)
FOLLOWED_MOVES = 400_000  # at a table, in Python, where chance makes moves
STARTING_COST = 40  # of a deal, in such moves
FOLLOWING_CHUNK = 512
SLIGHT = 0.05  # of the variance: a smaller difference between two bots is none
LARGE_SAMPLE = 1000  # deals, from which the scores seen are trusted to show how far scores reach
JACKPOT_REACH = 50  # unless the range is so many times as wide as they are, which is the mark of a rare prize
SHARE_DECIMALS = 9  # a share is rounded, so that one which is exactly 0 comes out so


def _share(source: str, sums: Floats) -> float:
    """`sums` are of the squared scores, of the same without the draws, and of what is unexplained."""
    without_draws, rest = sums[1:] / sums[0]
    shares = {CHANCE: 1 - rest, SHUFFLE: without_draws - rest, DRAWS: 1 - without_draws, REST: rest}
    return float(np.round(shares[source], SHARE_DECIMALS))


def _possible(share: Estimate) -> Estimate:
    """Moves a share into the range from 0 to 1. Noise can put an estimate outside, but no true share is there."""
    mean = min(max(share.mean, 0.0), 1.0)
    moved = mean - share.mean
    return Estimate(mean, share.low + min(moved, 0), share.high + max(moved, 0)).within(SHARE)


def _unseen_share(scores: Floats, width: float) -> float:
    """Returns the share of the variance that could lie in deals too rare to have come up."""
    deals, seen_width = scores.shape[1], float(np.ptp(scores))
    if deals >= LARGE_SAMPLE and width <= JACKPOT_REACH * seen_width:
        return 0.0
    unseen = proportion(0, deals).high * max(width, seen_width) ** 2
    return unseen / (unseen + float(scores.var()))


def variance_shares(scores: Floats, draws: Floats, width: float) -> dict[str, Estimate]:
    """Splits the variance of scores that are at most `width` apart. All shares are `NOTHING` if none varied.

    Both arrays are by table, deal and seat. `draws` is what chance moves added, and each seat's scores are centred.
    """
    if not scores.any(axis=(1, 2)).all():
        return dict.fromkeys(SOURCES, NOTHING)
    scale = scores.std(axis=(1, 2), keepdims=True)  # of each table, whose bots may take other risks
    whole, left = scores / scale, (scores - draws) / scale
    terms = np.array([(part**2).mean(axis=(0, 2)) for part in (whole, left, left - left[::-1])]).T * (1, 1, 1 / 2)
    blocks = np.array([terms[block::BLOCKS].sum(axis=0) for block in range(min(BLOCKS, len(terms)))])
    deals = max(math.floor(terms[:, 0].sum() ** 2 / (terms[:, 0] ** 2).sum()), 1)  # Kish's effective sample size
    shares, unseen = {}, _unseen_share(scores, width)
    for source in SOURCES:
        seen = _possible(jackknife(blocks, partial(_share, source), games=deals))
        # The unseen variance could belong to this source wholly, or not at all.
        shares[source] = Estimate(seen.mean, seen.low * (1 - unseen), seen.high + unseen * (1 - seen.high))
    return shares


def _table(study: Study, runs: list[Run]) -> tuple[Floats, Floats]:
    """Returns the centred scores at one table, and what chance moves added to them."""
    scores = draw_sample(study, runs).scores.T.astype(float)
    scores -= scores.mean(axis=0)
    if not has_chance(study.game):
        return scores, np.zeros_like(scores)
    chunks = (chunk for run in runs for chunk in study.play(surprises, run, FOLLOWING_CHUNK))
    return scores, worth_of_draws(runs[0].setup, list(chain.from_iterable(chunks)), scores)


def _deals_to_follow(study: Study, setup: Setup) -> int:
    moves = fmean(len(followed_moves(study.game, deal)) for deal in pilot(study, setup))
    return int(FOLLOWED_MOVES / (moves + STARTING_COST)) if has_chance(study.game) else MOST_KEPT


class Variance(NamedTuple):
    shares: dict[str, Estimate]
    deals: int


def _has_twins(study: Study) -> bool:
    """Tells whether the main bot has several policies. Bots of two kinds have less in common, and so find less luck."""
    return len(study.table_runs(study.deals, study.bots.main)) > 1


@once
def split_variance(study: Study, setup: Setup, bot: str) -> Variance:
    """The other table has the next policy if the bot has several, and otherwise the other competent bot."""
    main, second = study.bots
    other = main if _has_twins(study) or bot != main else second
    count = min(study.count(setup, bot), study.count(setup, other), _deals_to_follow(study, setup))
    first, twins = study.table_runs(setup, bot, count), study.table_runs(setup, other, count)
    seated = twins[1:] + twins[:1]
    twins = [Run(replace(next_one.setup, replica=1), run.numbers) for run, next_one in zip(twins, seated, strict=True)]
    scores, draws = map(np.array, zip(_table(study, first), _table(study, twins), strict=True))
    places = (np.array(run.numbers) - study.start for run in max(first, twins, key=len))
    by_policy = [variance_shares(scores[:, own], draws[:, own], difference_limits(setup)[1]) for own in places]
    return Variance(pooled_by_key(by_policy, SHARE), count)


def luck(study: Study, bot: str, source: str = CHANCE) -> Estimate:
    return mean_of_parts([split_variance(study, setup, bot).shares[source] for setup in study.parts.values()])


def luck_section(study: Study) -> Section:
    main = study.bots.main
    shares = {bot: luck(study, bot) for bot in (main, study.challenger("deal") or main)}
    finding = Finding("Neither.", "Each seat scored the same in every deal, so there is no variance to account for")
    if not shares[main].is_known:
        return Section("Luck or skill?", finding)
    others = yardstick(study, "luck")
    bounds = shares if _has_twins(study) else {bot: replace(share, high=1) for bot, share in shares.items()}
    readings = {bot: Reading(placing(bounds[bot], others, "More luck"), shares[bot]) for bot in shares}
    explained = "at least " * (not _has_twins(study)) + text.rough(shares[main], percent=True)
    detail = f"Chance explains {explained} of how a score varies, and {1 - shares[main].mean:.0%} is unexplained"
    found = {(part, bot): split_variance(study, setup, bot) for part, setup in study.parts.items() for bot in shares}
    sources = SOURCES if has_chance(study.game) else (CHANCE, REST)
    cells = {
        (source + wording.in_part(part), bot): one.shares[source]
        for (part, bot), one in found.items()
        for source in sources
    }
    figure = Figure(
        key="variance",
        chart=wording.chart_of("share of the variance of a score", "% of the variance", cells, percent=True),
        reading="What is unexplained comes of the choices of equally good players, and of luck too subtle to count.",
        counts={bot: one.deals for (_, bot), one in found.items()},
        line_up="the bot at one table, and another policy or the other competent bot at the second",
        is_table=True,
    )
    finding = Finding.tried(readings, detail, SLIGHT, is_joint=True)
    return Section("Luck or skill?", finding, [figure, scale_figure(study, "luck", shares[main])])
