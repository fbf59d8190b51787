"""The two sections that describe a game: its scores and tricks, and its own measures."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np

from simcards.analyses.report import wording
from simcards.analyses.report.document import Agreement, Check, Figure, Section
from simcards.analyses.report.experiments import PILOT_DEALS, RARELY_REACHED, sample
from simcards.analyses.report.study import Study, StudyPart
from simcards.analyses.simulate.answers import score_counts
from simcards.analyses.simulate.simulation import MeasureSums, fact_charts, from_sums
from simcards.catalog.description import describe
from simcards.catalog.setup import Setup
from simcards.catalog.specs import label
from simcards.present import text
from simcards.present.charts import HeatMap, Histogram
from simcards.runner.runner import Sums
from simcards.scheduler.logs import trick_takers
from simcards.stats.estimates import ALPHA, Estimate, proportion
from simcards.support.arrays import StopFlag

MOST_MAPPED = 2000  # deals for a map of tricks, which settles its shares to about two points in a hundred
MOST_OTHER_BOTS = 2  # of the game's own, besides the two competent ones
NO_CASES = MeasureSums(0, 0, 0, 0, 0)

Take = tuple[int, int]  # the number of a trick, from 1, and the seat that took it


def _scores_figure(study: Study, part: StudyPart) -> Figure:
    scores = {bot: sample(study, part.setup, bot).scores for bot in study.table_bots}
    counts = {label(bot): score_counts(own) for bot, own in scores.items()}
    low, high = map(int, np.quantile(scores[study.bots.main], (1 / 4, 3 / 4), method="inverted_cdf"))
    middle = f"the middle half of all scores run from {low:,} to" if low < high else "at least half of all scores are"
    title = f"With {label(study.bots.main)}{wording.in_part(part.name)}, {middle} {high:,}"
    in_order = np.sort(np.hstack(list(scores.values())), axis=0)
    return Figure(
        key=wording.part_key("scores", part.name),
        chart=Histogram(title, wording.score_axis(part.setup), counts, counted="scores"),
        reading="How often each score comes up, with all the seats together. Near scores can share a bar.",
        counts={bot: own.shape[1] for bot, own in scores.items()},
        constant=not np.ptp(in_order, axis=1).any(),  # every deal shared out the same scores, whoever played
    )


@dataclass(frozen=True)
class Takers:
    count: int
    shares: dict[Take, Estimate]  # of the deals that have that trick
    most_marked: Take | None  # the share that is surest to be far from an even one


def _count_takes(setup: Setup, first: int, count: int, stop: StopFlag | None) -> Counter[Take]:
    tricks, seats = trick_takers(setup, first, count, stop)
    return Counter(zip(tricks.tolist(), seats.tolist(), strict=True))


def _takers(study: Study, setup: Setup, bot: str, most: int) -> Takers:
    count = min(study.count(setup, bot), most // min(len(study.parts), 2))
    seats = range(setup.players)
    takes = sum(study.play(_count_takes, setup.with_bots([bot]), count), Counter[Take]())
    reached = {trick: sum(takes[trick, seat] for seat in seats) for trick in sorted({trick for trick, _ in takes})}
    cells = [(trick, seat) for trick, deals in reached.items() if RARELY_REACHED * deals > count for seat in seats]
    widened = {cell: proportion(takes[cell], reached[cell[0]], ALPHA / len(cells)) for cell in cells}
    gaps = {cell: max(share.low - 1 / setup.players, 1 / setup.players - share.high) for cell, share in widened.items()}
    marked = max((cell for cell in cells if gaps[cell] > 0), key=gaps.__getitem__, default=None)
    return Takers(count, {cell: proportion(takes[cell], reached[cell[0]]) for cell in cells}, marked)


def tricks_agreement(main: Takers, second: Takers, even: float) -> Agreement:
    """Compares the bots on the main one's most marked share, or else the second's.

    It holds if both bots' shares are off an even one the same way. Short of that, they may surely differ.
    """
    marked = main.most_marked or second.most_marked
    if marked is None:
        return "holds"
    if marked not in main.shares or marked not in second.shares:
        return "unsure"
    ours, theirs, level = main.shares[marked], second.shares[marked], Estimate(even, even, even)
    if main.most_marked and ours.less(level).sign == theirs.less(level).sign:
        return "holds"
    return "differs" if ours.less(theirs).sign else "unsure"


def _tricks_figure(study: Study, part: StudyPart) -> Figure | None:
    """Maps who takes which trick, unless the game has no tricks."""
    if not _count_takes(replace(part.setup.with_bots("random"), seed=0), 0, PILOT_DEALS, None):
        return None
    main = _takers(study, part.setup, study.bots.main, MOST_MAPPED)
    if not main.shares:
        return None
    second = _takers(study, part.setup, study.bots.second, MOST_MAPPED // 2)
    names, where, even = wording.SeatNames.of(study), wording.in_part(part.name), 1 / part.setup.players
    title = f"No seat is shown to take more or less than its share of any trick{where}"
    if main.most_marked:
        (trick, seat), share = main.most_marked, text.rough(main.shares[main.most_marked], percent=True)
        title = f"Trick {trick} goes to {names.subject((seat,))} in {share} of deals{where}"
    cells = {(str(trick), names.name((seat,))): share for (trick, seat), share in main.shares.items()}
    unit = f"% of deals, with {label(study.bots.main)}"
    return Figure(
        key=wording.part_key("tricks", part.name),
        chart=HeatMap(title, unit, cells, down="trick", percent=True, reference=even),
        reading=f"Who takes which trick. Orange is more than an even {even:.0%}, and purple is less.",
        counts={study.bots.main: main.count, study.bots.second: second.count},
        check=Check.of(study.bots, tricks_agreement(main, second, even)),
    )


def portrait_section(study: Study) -> Section:
    """Shows the scores and the tricks. A part of a game whose scores the rules fix is left out."""
    scores = [figure for part in study.parts if not (figure := _scores_figure(study, part)).constant or not part.name]
    tricks = [found for part in study.parts if (found := _tricks_figure(study, part))]
    return Section("What does a deal look like?", None, scores + tricks, early=True)


def _tells_nothing(study: Study, by_bot: list[Sums], number: int) -> bool:
    """Tells whether a measure had one value in every deal whoever played, or only repeats the mean score."""
    pooled = reduce(add, by_bot)
    sums = MeasureSums(*pooled.measures[number])
    has_every_score = study.game.measures[number].of == "scores" and sums.bottom == pooled.count * study.setup.players
    return sums.never_varied or has_every_score


def special_section(study: Study) -> Section:
    others = [bot.name for bot in study.setup.definition.bots if bot.name not in study.bots]
    bots = list(dict.fromkeys([*study.table_bots, *others[:MOST_OTHER_BOTS]]))
    by_part = [[study.balance(part.setup, bot).sums for bot in bots] for part in study.parts]
    idle = [all(_tells_nothing(study, sums, number) for sums in by_part) for number in range(len(study.game.measures))]
    runs = {}
    for bot, parts in zip(bots, zip(*by_part, strict=True), strict=True):
        run = from_sums(describe(study.deals.with_bots([bot])), reduce(add, parts))
        kept = tuple(NO_CASES if is_idle else sums for is_idle, sums in zip(idle, run.measure_sums, strict=False))
        runs[bot] = replace(run, measure_sums=kept)
    reading = "The game's own measures, for each kind of player."
    if len(study.parts) > 1:
        reading += f" Each {study.game.split_by} is played equally often."
    in_points = f" Points are a player's own, and {'fewer' if study.game.low_wins else 'more'} is better."
    counts = {bot: run.count for bot, run in runs.items()}
    figures = [
        Figure(f"facts-{place}", chart, reading + in_points * (chart.unit == "points"), counts)
        for place, chart in enumerate(fact_charts({label(bot): run for bot, run in runs.items()}), 1)
    ]
    return Section("What is special here?", None, figures)
