"""Does it stay exciting? How matches between competent players unfold."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np

from simcards.analyses.report import agreement
from simcards.analyses.report.agreement import Agreement
from simcards.analyses.report.presets import MOST_KEPT
from simcards.analyses.report.ratios import ratio_of_sums
from simcards.analyses.report.study import Study, once
from simcards.analyses.simulate.simulation import all_rows
from simcards.catalog.referee import Referee
from simcards.catalog.setup import Setup
from simcards.scheduler.logs import logged_games
from simcards.stats.estimates import SHARE, Estimate, Moments, proportion
from simcards.support.arrays import Int64s, StopFlag

STAGES = range(10, 101, 10)  # per cent of a match
HALFWAY = 50
ABOUT_HALF = (0.4, 0.6)  # of the matches
ALIKE = 0.05  # two shares that are this close tell the same story

Suspense = Literal["mostly", "half", "seldom"]  # how often a match is still open at halfway


@dataclass(frozen=True)
class Tally:
    """Something that is counted in each match."""

    mean: Estimate
    shares: dict[int, Estimate]  # of the matches, by that count
    constant: int | None  # the count, if every match had the same


@dataclass(frozen=True)
class Excitement:
    count: int
    length: Tally  # in deals
    lead_changes: Tally
    settled: Estimate  # the share of a match that has been played when its winner leads for good
    still_open: dict[int, Estimate]  # by stage: the share of matches whose winner does not yet lead for good
    comebacks: Estimate  # the share of matches that are won from last place
    won_last: Estimate  # and of those whose winner finishes alone on the worst total
    shared_wins: Estimate
    typical: int  # the number of a match of the median length

    @property
    def suspense(self) -> Suspense | None:
        """None if too few matches were played to say."""
        share, (least, most) = self.still_open[HALFWAY], ABOUT_HALF
        if share.high - share.low > most - least and share.low < most and share.high > least:
            return None
        if share.mean > most:
            return "mostly"
        return "seldom" if share.mean < least else "half"


@dataclass(frozen=True)
class Story:
    """One match."""

    number: int
    totals: list[list[int]]  # of each seat, before the first deal and after each
    winners: list[int]


@dataclass(frozen=True)
class Matches:
    by_bot: dict[str, Excitement]
    agreement: Agreement  # on the suspense
    story: Story


def _tally(values: Int64s, least: int) -> Tally:
    """`least` is the least possible count. The shares run from just below the least seen to just above the most."""
    seen = Counter(values.tolist())
    counts = range(max(min(seen) - 1, least), max(seen) + 2)
    return Tally(
        mean=Moments.of(values, limits=(least, math.inf)).estimate(),
        shares={count: proportion(seen[count], len(values)) for count in counts},
        constant=min(seen) if len(seen) == 1 else None,
    )


def _count_won_last(match: Setup, totals: Int64s, wins: Int64s) -> int:
    """Both have a row for each match and a column for each side."""
    last = totals == (totals.max if match.definition.game.low_wins else totals.min)(axis=1, keepdims=True)
    return int(np.count_nonzero((last.sum(axis=1) == 1) & (last & (wins > 0)).any(axis=1)))


@once
def excitement(study: Study, match: Setup, bot: str) -> Excitement:
    count = min(study.count(match, bot), MOST_KEPT)
    rows = all_rows(match.with_bots([bot]), study.numbers(count), study.schedule)
    lengths, decided = rows["deals"].to_numpy(), rows["decided_at"].to_numpy()
    totals, wins = (rows.select(f"{name}_{side[0]}" for side in match.sides).to_numpy() for name in ("score", "win"))
    return Excitement(
        count=count,
        length=_tally(lengths, least=1),
        lead_changes=_tally(rows["lead_changes"].to_numpy(), least=0),
        settled=ratio_of_sums(decided, lengths, SHARE),
        still_open={stage: proportion(int((100 * decided > stage * lengths).sum()), count) for stage in STAGES},
        comebacks=proportion(int(rows["comeback"].sum()), count),
        won_last=proportion(_count_won_last(match, totals, wins), count),
        shared_wins=proportion(int(rows["tied"].sum()), count),
        typical=study.start + int(np.argmax(lengths == np.sort(lengths)[count // 2])),
    )


@dataclass(frozen=True)
class Retelling:
    """A task that gives the story of a chunk's first match."""

    setups: tuple[Setup]

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Story:
        (match,) = self.setups
        (deals,) = logged_games(match, first, 1, stop)
        referee, totals = Referee(match.new_game()), [[0] * match.players]
        for deal in deals:
            referee.play_through(deal)
            totals.append([int(total) for total in referee.game.totals])
        return Story(first, totals, referee.winners)


def _agreement(first: Excitement, second: Excitement) -> Agreement:
    """Two bots that fall just either side of a line between answers do not disagree."""
    found = agreement.of_answers(first.suspense, second.suspense)
    apart = abs(first.still_open[HALFWAY] - second.still_open[HALFWAY])
    if found != "differs" or apart.low > ALIKE:
        return found
    return "holds" if apart.high <= ALIKE else "unsure"


def measure_excitement(study: Study) -> Matches | None:
    if not study.match:
        return None
    by_bot = {bot: excitement(study, study.match, bot) for bot in study.bots}
    task, number = Retelling((study.match.with_bots([study.bots.main]),)), by_bot[study.bots.main].typical
    (story,) = study.schedule.results(task, range(number, number + 1))
    return Matches(by_bot, _agreement(*by_bot.values()), story)
