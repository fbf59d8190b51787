"""What does it look like? The scores that come up, and who takes which trick."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from simcards.analyses.balance.balance import SCORE
from simcards.analyses.report.agreement import Agreement, sure_sign
from simcards.analyses.report.pilot import PILOT_DEALS
from simcards.analyses.report.ratios import ratio_of_sums
from simcards.analyses.report.samples import sample
from simcards.analyses.report.study import Study
from simcards.catalog.setup import Setup
from simcards.scheduler.logs import trick_takers
from simcards.stats.estimates import ALPHA, SHARE, Estimate, Moments, proportion
from simcards.support.arrays import StopFlag

MOST_MAPPED = 2000  # deals for a map of tricks, which settles its shares to about two points in a hundred
RARELY_REACHED = 20  # a trick that no more than one deal in so many reaches is not shown

Take = tuple[int, int]  # the number of a trick, from 1, and the seat that took it


@dataclass(frozen=True)
class ScoreCounts:
    """Of all the seats together."""

    counts: dict[str, dict[float, int]]  # by the bot in every seat, and by score
    mean: Estimate | None  # None if the scores of every deal had the same sum; this and the rest are the main bot's
    commonest: int
    commonest_share: Estimate
    middle_half: tuple[int, int]  # the quartiles
    constant: bool  # every deal shared out the same scores, whoever played


@dataclass(frozen=True)
class Takers:
    count: int
    shares: dict[Take, Estimate]  # of the deals that have that trick
    most_marked: Take | None  # the share that is surest to be far from an even one


@dataclass(frozen=True)
class TrickMap:
    main: Takers
    second: Takers
    even: float  # a seat's share of a trick, if all had the same

    @property
    def tried(self) -> Take | None:
        """The share on which the bots are compared: the main bot's most marked, or else the second's."""
        marked = self.main.most_marked or self.second.most_marked
        return marked if marked in self.main.shares and marked in self.second.shares else None

    @property
    def agreement(self) -> Agreement:
        """It holds if both bots' shares are off an even one the same way. Short of that, they may surely differ."""
        if self.tried is None:
            return "unsure" if self.main.most_marked or self.second.most_marked else "holds"
        ours, theirs = self.main.shares[self.tried], self.second.shares[self.tried]
        even = Estimate(self.even, self.even, self.even)
        if self.main.most_marked and sure_sign(ours.less(even)) == sure_sign(theirs.less(even)):
            return "holds"
        return "differs" if sure_sign(ours.less(theirs)) else "unsure"


@dataclass(frozen=True)
class Portrait:
    scores: dict[str, ScoreCounts]  # by part
    takers: dict[str, TrickMap]  # for the parts that have tricks


def _score_counts(study: Study, setup: Setup) -> ScoreCounts:
    counts = {}
    for bot in dict.fromkeys((*study.bots, "random")):
        values, times = np.unique(sample(study, setup, bot).scores, return_counts=True)
        counts[bot] = dict(zip(values.tolist(), times.tolist(), strict=True))
    scores = sample(study, setup, study.bots.main).scores
    limits = study.balance(setup, study.bots.main).limits(SCORE)
    sums = scores.sum(axis=0)
    mean = Moments.of(sums, setup.players, limits).estimate() if np.ptp(sums) else None
    commonest = int(max(counts[study.bots.main], key=counts[study.bots.main].__getitem__))
    seats = (scores == commonest).sum(axis=0)
    share = ratio_of_sums(seats, np.full_like(seats, setup.players), SHARE)
    in_order = np.sort(np.hstack([sample(study, setup, bot).scores for bot in counts]), axis=0)
    low, high = map(int, np.quantile(scores, (1 / 4, 3 / 4), method="inverted_cdf"))
    return ScoreCounts(counts, mean, commonest, share, (low, high), constant=not np.ptp(in_order, axis=1).any())


@dataclass(frozen=True)
class Taking:
    """A task that counts who takes each trick."""

    setups: tuple[Setup]

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Counter[Take]:
        (setup,) = self.setups
        tricks, seats = trick_takers(setup, first, count, stop)
        return Counter(zip(tricks.tolist(), seats.tolist(), strict=True))


def _takers(study: Study, setup: Setup, bot: str, most: int) -> Takers:
    count = min(study.count(setup, bot), most // min(len(study.parts), 2))
    task, seats = Taking((setup.with_bots([bot]),)), range(setup.players)
    takes = sum(study.schedule.results(task, study.numbers(count)), Counter[Take]())
    reached = {trick: sum(takes[trick, seat] for seat in seats) for trick in sorted({trick for trick, _ in takes})}
    cells = [(trick, seat) for trick, deals in reached.items() if RARELY_REACHED * deals > count for seat in seats]
    widened = {cell: proportion(takes[cell], reached[cell[0]], ALPHA / len(cells)) for cell in cells}
    gaps = {cell: max(share.low - 1 / setup.players, 1 / setup.players - share.high) for cell, share in widened.items()}
    marked = max((cell for cell in cells if gaps[cell] > 0), key=gaps.__getitem__, default=None)
    return Takers(count, {cell: proportion(takes[cell], reached[cell[0]]) for cell in cells}, marked)


def _trick_map(study: Study, setup: Setup) -> TrickMap | None:
    if not Taking((replace(setup.with_bots("random"), seed=0),))(0, PILOT_DEALS, None):
        return None
    main = _takers(study, setup, study.bots.main, MOST_MAPPED)
    if not main.shares:
        return None
    return TrickMap(main, _takers(study, setup, study.bots.second, MOST_MAPPED // 2), 1 / setup.players)


def measure_portrait(study: Study) -> Portrait:
    return Portrait(
        scores={part.name: _score_counts(study, part.setup) for part in study.parts},
        takers={part.name: found for part in study.parts if (found := _trick_map(study, part.setup))},
    )
