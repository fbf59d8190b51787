"""The section "Luck or skill?", which splits the variance of a score and measures what the hidden cards are worth.

The split is an analysis of variance components, on duplicate deals.
Each deal is played at four tables for each side: either of two bots plays that side, and either plays its rivals.
What the deal does is then what recurs between two tables that have no player in common. Playing a deal again with the
same bots would not show that, since a bot without randomness of its own repeats every accident of the play.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from simcards.analyses.balance import BLOCKS, Floats
from simcards.analyses.duel.contests import Payoffs, difference_limits
from simcards.analyses.report import wording
from simcards.analyses.report.document import Check, Evidence, Figure, ReportFinding, Section
from simcards.analyses.report.experiments import duel, foremost, judge
from simcards.analyses.report.study import MOST_KEPT, PEEKING_PROBE, PROBE, Study, once
from simcards.catalog.description import Side
from simcards.catalog.setup import Setup
from simcards.catalog.specs import label
from simcards.present.charts import Chart, Point
from simcards.stats.estimates import NOTHING, SHARE, Estimate, Moments, jackknife, proportion
from simcards.support.arrays import Int64s, StopFlag

Source = Literal["deal", "bot", "both", "rest"]
SOURCES: dict[Source, str] = {"deal": "the deal", "bot": "the bot", "both": "deal × bot", "rest": "the rest"}
# Each answer is for a share of the variance up to its key.
ANSWERS = {0.15: "The cards decide little.", 0.4: "The cards decide a fair part.", 1.0: "The cards decide much."}
TOO_VAGUE = 0.3  # an interval that is wider bears no answer
ILL_MATCHED = 1 / 3  # bots whose difference explains more of the variance are no table of equals
LARGE_SAMPLE = 1000  # deals, from which the scores seen are trusted to show how far scores reach
JACKPOT_REACH = 50  # unless the range is so many times as wide as they are, which is the mark of a rare prize
SHARE_DECIMALS = 9  # a share is rounded, so that one which is exactly 0 comes out so
PRODUCTS = 3  # the kinds of pair in `_mean_products`


@dataclass(frozen=True)
class Duplicating:
    """A task that returns what each side's first seat gets, by side, own bot, rivals' bot and deal."""

    setup: Setup
    bots: tuple[str, str]

    def _line_up(self, side: Side, own: str, rivals: str) -> Setup:
        return self.setup.with_bots([rivals]).with_seats(dict.fromkeys(side, own))

    @cached_property
    def _tables(self) -> dict[Setup, Setup]:
        """Each line-up with random bits of its own, since shared ones would pass for the deal's doing."""
        line_ups = (self._line_up(*seated) for seated in product(self.setup.sides, self.bots, self.bots))
        return {line_up: replace(line_up, replica=replica) for replica, line_up in enumerate(dict.fromkeys(line_ups))}

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(self._tables.values())

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Int64s:
        payoffs, results = Payoffs(first, count, stop), []
        for side, own, rivals in product(self.setup.sides, self.bots, self.bots):
            results.append(payoffs.results(self._tables[self._line_up(side, own, rivals)])[side[0]])
        return np.array(results).reshape(-1, 2, 2, count)


def _mean_products(scores: Floats) -> Floats:
    """Multiplies a score by itself, by that against the other rivals, and by that at the table of other players."""
    others = (scores, scores[:, :, ::-1], scores[:, ::-1, ::-1])
    return np.array([(scores * other).mean(axis=(0, 1, 2)) for other in others])


def _terms(results: Int64s) -> Floats:
    """Returns what each deal adds to the sums that `_components` reads, as a column."""
    scores, deals = results.astype(float), results.shape[-1]
    return np.vstack([np.ones(deals), _mean_products(scores), scores.reshape(-1, deals)])


def _components(sums: Floats) -> Floats:
    """Returns the variance due to each of `SOURCES`. That between seats is left out."""
    deals, products = sums[0], sums[1 : 1 + PRODUCTS]
    means = (sums[1 + PRODUCTS :] / deals).reshape(-1, 2, 2)
    variance, with_same_bot, with_none = (products - deals * _mean_products(means)) / (deals - 1)
    between_bots = means.mean(axis=2).var(axis=1).mean()
    between_rivals = means.var(axis=2).mean()
    return np.array([with_none, between_bots, with_same_bot - with_none, variance - with_same_bot + between_rivals])


def _share(place: int, sums: Floats) -> float:
    components = _components(sums)
    return float(np.round(components[place] / components.sum(), SHARE_DECIMALS))


def _effective_deals(results: Int64s) -> int:
    """Returns Kish's effective sample size. If a few deals hold most of the variance, it is about those few."""
    by_deal = ((results - results.mean()) ** 2).sum(axis=(0, 1, 2))
    return max(math.floor(by_deal.sum() ** 2 / (by_deal**2).sum()), 1)


def _possible(share: Estimate) -> Estimate:
    """Moves a share into the range from 0 to 1.

    Noise can put an unbiased component below zero, but no true share is there.
    """
    mean = min(max(share.mean, 0.0), 1.0)
    moved = mean - share.mean
    return Estimate(mean, share.low + min(moved, 0), share.high + max(moved, 0)).within(SHARE)


def _unseen_share(results: Int64s, width: float) -> float:
    """Returns the share of the variance that could lie in deals too rare to have come up."""
    deals = results.shape[-1]
    seen_width = float(results.max() - results.min())
    may_hide_a_prize = deals < LARGE_SAMPLE or width > JACKPOT_REACH * seen_width
    if not (math.isfinite(width) and may_hide_a_prize):
        return 0.0
    unseen = proportion(0, deals).high * max(width, seen_width) ** 2
    return unseen / (unseen + float(results.var()))


def variance_shares(results: Int64s, width: float = math.inf) -> dict[Source, Estimate]:
    """Splits what `Duplicating` gives, for scores at most `width` apart. All are `NOTHING` if no score varied."""
    if not np.ptp(results, axis=(1, 2, 3)).any():
        return dict.fromkeys(SOURCES, NOTHING)
    terms, deals, unseen = _terms(results), _effective_deals(results), _unseen_share(results, width)
    blocks = np.array([terms[:, block::BLOCKS].sum(axis=1) for block in range(min(BLOCKS, terms.shape[1]))])
    shares = {}
    for place, source in enumerate(SOURCES):
        seen = _possible(jackknife(blocks, partial(_share, place), games=deals))
        # The unseen variance could belong to this source wholly, or not at all.
        shares[source] = Estimate(seen.mean, seen.low * (1 - unseen), seen.high + unseen * (1 - seen.high))
    return shares


class Variance(NamedTuple):
    shares: dict[Source, Estimate]
    deals: int


@once
def split_variance(study: Study, setup: Setup) -> Variance:
    count = min(study.count(setup, *study.bots), MOST_KEPT)
    chunks = list(study.schedule.results(Duplicating(setup, study.bots), study.numbers(count)))
    _, width = difference_limits(setup)
    return Variance(variance_shares(np.concatenate(chunks, axis=-1), width), count)


def peeking_gain(study: Study, setup: Setup) -> Moments:
    """Measures what a search gains by looking at the true cards."""
    return duel(study, setup, PEEKING_PROBE, "random", baseline=PROBE).gain


def _finding(study: Study, variances: dict[str, Variance]) -> ReportFinding:
    shares = {part: one.shares["deal"] for part, one in variances.items() if one.shares["deal"].is_known}
    if not shares:
        return ReportFinding(
            "Neither.", "Each seat scored the same in every deal, so there is no variance to account for"
        )
    answers = {next(answer for most, answer in ANSWERS.items() if share.mean <= most) for share in shares.values()}
    answer = answers.pop() if len(answers) == 1 else f"It depends on the {study.game.split_by}."
    if any(share.width > TOO_VAGUE for share in shares.values()):
        answer = "Not known."
    check = Check.of(study.bots, "joint")
    if any(one.shares["bot"].mean > ILL_MATCHED for one in variances.values()):
        answer = "Not known."
        check = Check(
            "joint", "The two bots differ so much in strength that the cards would count for more among equals."
        )
    explained = wording.over_parts(shares, percent=True)
    return ReportFinding(
        answer,
        f"Of the ups and downs in a player's score from deal to deal, the cards dealt explain {explained}",
        check,
        [Evidence(f"variance due to the deal{wording.in_part(part)}", one, one, True) for part, one in shares.items()],
    )


def _peeking_figure(study: Study) -> Figure:
    gains = judge(study, {("", part): peeking_gain(study, part.setup) for part in study.parts})
    best, cheat = foremost(gains), label(PEEKING_PROBE)
    title = f"A search that sees the hidden cards {wording.gains(best)}"
    return Figure(
        key="peek",
        chart=wording.gain_chart(title, study.deals, "the cheat", ((one.part.name or cheat, "", one) for one in gains)),
        reading="It is set against the same search without that sight. A cleverer cheat could gain more.",
        counts={PEEKING_PROBE: best.count},
        line_up=f"{cheat} in place of {PROBE}, among random players",
        constant=len(gains) == 1,
    )


def luck_section(study: Study) -> Section:
    variances = {part.name: split_variance(study, part.setup) for part in study.parts}
    finding = _finding(study, variances)
    points = [
        Point(name, one.shares[source], part) for source, name in SOURCES.items() for part, one in variances.items()
    ]
    main, second = map(label, study.bots)
    figure = Figure(
        key="variance",
        chart=Chart(finding.detail, "% of the variance of a score", points, percent=True, reference=0),
        reading="The deal is what the cards bring whoever plays them. The bot is the difference in strength between "
        "the two, and deal × bot is what some cards offer to only one of them. The rest is how the play happens to go.",
        counts={part: one.deals for part, one in variances.items()},
        line_up=f"{main} or {second} for a {wording.competitor(study.setup)}, and either for its rivals",
        constant=not finding.evidence,
    )
    return Section("Luck or skill?", finding, [figure, _peeking_figure(study)])
