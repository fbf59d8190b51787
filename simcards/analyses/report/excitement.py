"""The section "Does it stay exciting?", which measures how matches between competent players unfold."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from simcards.analyses.replay.replay import played_games
from simcards.analyses.report import wording
from simcards.analyses.report.document import Agreement, Check, Evidence, Figure, ReportFinding, Section, agreement_of
from simcards.analyses.report.study import MOST_KEPT, Study, once
from simcards.analyses.simulate.simulation import all_rows
from simcards.catalog.referee import Referee
from simcards.catalog.setup import Setup
from simcards.catalog.specs import LEARNED, label
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.stats.estimates import SHARE, Estimate, Moments, RatioSums, proportion
from simcards.support.arrays import Int64s

QUESTION = "Does it stay exciting?"
STAGES = range(10, 101, 10)  # per cent of a match
HALFWAY = 50
ABOUT_HALF = (0.4, 0.6)  # of the matches
ALIKE = 0.05  # two shares that are this close tell the same story

SETTLED = "share of a match played when its winner leads for good"
COMEBACKS = "matches won from last place"
WON_LAST = "matches won by finishing last"
SHARED_WINS = "shared wins"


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
    still_open: dict[int, Estimate]  # by stage: the share of matches whose winner does not yet lead for good
    shares: dict[str, Estimate]  # by the four names above
    typical: int  # the number of a match of the median length

    @property
    def answer(self) -> str | None:
        """How often a match is still open at halfway, in words, or None if too few were played to say."""
        share, (least, most) = self.still_open[HALFWAY], ABOUT_HALF
        if share.width > most - least and share.low < most and share.high > least:
            return None
        if share.mean > most:
            return "Mostly."
        return "Often not." if share.mean < least else "About half the time."


def _tally(values: Int64s, least: int) -> Tally:
    """Tallies a count.

    `least` is the least possible count. The shares run from just below the least seen to just above the most.
    """
    seen = Counter(values.tolist())
    counts = range(max(min(seen) - 1, least), max(seen) + 2)
    return Tally(
        mean=Moments.of(values, limits=(least, math.inf)).estimate(),
        shares={count: proportion(seen[count], len(values)) for count in counts},
        constant=min(seen) if len(seen) == 1 else None,
    )


def _count_won_last(match: Setup, totals: Int64s, wins: Int64s) -> int:
    """Counts the matches that were won by the side with the worst total.

    Both arrays have a row for each match and a column for each side.
    """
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
        still_open={stage: proportion(int((100 * decided > stage * lengths).sum()), count) for stage in STAGES},
        shares={
            SETTLED: RatioSums.of(decided, lengths).estimate(SHARE),
            COMEBACKS: proportion(int(rows["comeback"].sum()), count),
            WON_LAST: proportion(_count_won_last(match, totals, wins), count),
            SHARED_WINS: proportion(int(rows["tied"].sum()), count),
        },
        typical=study.start + int(np.argmax(lengths == np.sort(lengths)[count // 2])),
    )


def _story_figure(study: Study, match: Setup, number: int) -> Figure:
    (played,) = played_games(match.with_bots([study.bots.main]), range(number, number + 1), study.schedule)
    referee, totals = Referee(match.new_game()), [[0] * match.players]
    for deal in played.deals:
        referee.play_through(deal)
        totals.append([int(total) for total in referee.game.totals])
    names = wording.SeatNames.of(study, "match")
    points = [
        Point(str(deals), Estimate(*[so_far[side[0]]] * 3), names.name(side))
        for side in match.sides
        for deals, so_far in enumerate(totals)
    ]
    won_by = text.listing([names.subject(side) for side in match.sides if side[0] in referee.winners])
    axis = f"a {wording.competitor(match)}'s total of {wording.points(match)}"
    chart = Chart(f"Match {number} is won by {won_by}", axis, points, along="deals played")
    reading = "This is the first match of the median length, whatever happened in it."
    return Figure("one-match", chart, reading, {study.bots.main: 1}, "match")


def _agreement(first: Excitement, second: Excitement) -> Agreement:
    """Compares the answers of the two bots.

    Two bots that fall just either side of a line between answers do not disagree.
    """
    found = agreement_of(first.answer, second.answer)
    apart = abs(first.still_open[HALFWAY] - second.still_open[HALFWAY])
    if found != "differs" or apart.low > ALIKE:
        return found
    return "holds" if apart.high <= ALIKE else "unsure"


def excitement_section(study: Study) -> Section:
    if not study.match:
        return Section(QUESTION, None, [])
    ours, theirs = (excitement(study, study.match, bot) for bot in study.bots)
    counts = dict(zip(study.bots, (ours.count, theirs.count), strict=True))

    def curves(title: str, unit: str, along: str, *shares: dict[int, Estimate]) -> Chart:
        by_bot = zip(map(label, study.bots), shares, strict=True)
        points = [Point(str(value), share, bot) for bot, curve in by_bot for value, share in curve.items()]
        return Chart(title, unit, points, percent=True, along=along)

    def tally_figure(key: str, name: str, reading: str, main: Tally, second: Tally) -> Figure:
        title = f"A match has {text.rough(main.mean)} {name} on average"
        if main.constant is not None:
            title = f"The number of {name} was {main.constant} in every match"
        chart = curves(title, "% of matches", f"{name} in the match", main.shares, second.shares)
        is_constant = main.constant is not None and main.constant == second.constant
        return Figure(key, chart, reading, counts, "match", constant=is_constant)

    halfway, check = ours.still_open[HALFWAY], Check.of(study.bots, _agreement(ours, theirs))
    title = (
        f"In {text.rough(halfway, percent=True)} of matches, the winner takes the lead for good only in the second half"
    )
    evidence = Evidence("matches still open at halfway", halfway, theirs.still_open[HALFWAY], True)
    finding = ReportFinding(ours.answer or "Not known.", title, check, [evidence])
    is_one_deal = ours.length.constant == 1
    if is_one_deal:
        finding = ReportFinding("Not known.", "Every match was a single deal, and a lead is counted only between deals")
    reading = "A match is open until its winner has taken the lead for good, which happens at the end of a deal."
    if LEARNED in study.bots:
        reading += " In matches, learned is a policy that plays to win them."
    unfolding = curves(title, "% of matches still open", "% of the match played", ours.still_open, theirs.still_open)
    tied_lead = "A lead that is lost by way of a tie is not counted."
    return Section(
        QUESTION,
        finding,
        [
            Figure("unfolding", unfolding, reading, counts, "match", check=check, constant=is_one_deal),
            _story_figure(study, study.match, ours.typical),
            tally_figure("match-deals", "deals", "How long matches are.", ours.length, theirs.length),
            tally_figure("match-lead_changes", "lead changes", tied_lead, ours.lead_changes, theirs.lead_changes),
            _endings_figure(dict(zip(study.bots, (ours, theirs), strict=True))),
        ],
    )


def _endings_figure(by_bot: dict[str, Excitement]) -> Figure:
    ours, _ = by_bot.values()
    title = f"The winner comes back from last place in {text.rough(ours.shares[COMEBACKS], percent=True)} of matches"
    happened = [name for name in ours.shares if any(found.shares[name].mean for found in by_bot.values())]
    points = tuple(Point(name, found.shares[name], label(bot)) for name in happened for bot, found in by_bot.items())
    return Figure(
        key="suspense",
        chart=Chart(title, "%", points, percent=True, reference=0),
        reading="Last place counts from the second deal on. What never happened has no row.",
        counts={bot: found.count for bot, found in by_bot.items()},
        unit="match",
    )
