"""The two sections that describe a game: its scores and tricks, and its own measures."""

from collections import Counter
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from simcards.analyses.replicates import Run
from simcards.analyses.report import wording
from simcards.analyses.report.document import Figure, Section
from simcards.analyses.report.experiments import pooled_by_key, sample
from simcards.analyses.report.study import Study
from simcards.analyses.simulate.answers import score_counts
from simcards.analyses.simulate.simulation import MeasureSums, fact_charts
from simcards.catalog.description import describe
from simcards.catalog.setup import Setup
from simcards.catalog.specs import label
from simcards.present.charts import HeatMap, Histogram
from simcards.runner.runner import Sums
from simcards.scheduler.logs import trick_takers
from simcards.stats.estimates import SHARE, Estimate, proportion

MOST_MAPPED = 6000  # deals for a map of tricks, which settles its shares to about a point in a hundred
MAPPING_CHUNK = 1 << 12
RARELY_REACHED = 20  # a trick that no more than one deal in so many reaches is not shown
MOST_OTHER_BOTS = 2  # of the game's own, besides the two competent ones

Take = tuple[int, int]  # the number of a trick, from 1, and the seat that took it


def _scores_figure(study: Study, part: str) -> Figure | None:
    """Charts how often each score comes up, unless the rules fix that: every deal shares out the same scores."""
    scores = {bot: sample(study, study.parts[part], bot).scores for bot in (*study.bots, "random")}
    if not np.ptp(np.sort(np.hstack(list(scores.values())), axis=0), axis=1).any():
        return None
    counts = {label(bot): score_counts(own) for bot, own in scores.items()}
    return Figure(
        key=wording.part_key("scores", part),
        chart=Histogram(f"scores{wording.in_part(part)}", wording.score_axis(study.deals), counts, counted="scores"),
        reading="All the seats are counted together. Near scores can share a bar.",
        counts={bot: own.shape[1] for bot, own in scores.items()},
    )


def _count_takes(setup: Setup, numbers: range) -> Counter[Take]:
    tricks, seats = trick_takers(setup, numbers)
    return Counter(zip(tricks.tolist(), seats.tolist(), strict=True))


def _takers(study: Study, run: Run) -> dict[Take, Estimate]:
    """Returns each seat's share of the deals that have each trick."""
    takes, seats = sum(study.play(_count_takes, run, MAPPING_CHUNK), Counter[Take]()), range(run.setup.players)
    reached = {trick: sum(takes[trick, seat] for seat in seats) for trick in sorted({trick for trick, _ in takes})}
    tricks = [trick for trick, deals in reached.items() if RARELY_REACHED * deals > len(run.numbers)]
    return {(trick, seat): proportion(takes[trick, seat], reached[trick]) for trick in tricks for seat in seats}


def _tricks_figure(study: Study, part: str) -> Figure | None:
    """Maps who takes which trick, unless the game has no tricks."""
    bot, even = study.bots.main, 1 / study.setup.players
    runs = study.table_runs(study.parts[part], bot, MOST_MAPPED)
    if not (shares := pooled_by_key([_takers(study, run) for run in runs], SHARE)):
        return None
    cells = {(str(trick), str(seat) + wording.role(study, (seat,))): share for (trick, seat), share in shares.items()}
    title = f"who takes which trick{wording.in_part(part)}"
    return Figure(
        key=wording.part_key("tricks", part),
        chart=HeatMap(
            title, f"% of deals, with {label(bot)}", cells, down="trick", across="seat", percent=True, reference=even
        ),
        reading=f"Orange is more than an even {even:.0%}, and purple is less.",
        counts={bot: sum(len(run.numbers) for run in runs)},
    )


def portrait_section(study: Study) -> Section:
    figures = [make(study, part) for make in (_scores_figure, _tricks_figure) for part in study.parts]
    return Section("What does a deal look like?", None, list(filter(None, figures)))


def _tells_nothing(study: Study, by_bot: list[Sums], number: int) -> bool:
    """Tells whether a measure had one value in every deal whoever played, or only repeats the mean score."""
    pooled = reduce(add, by_bot)
    sums = MeasureSums(*pooled.measures[number])
    has_every_score = study.game.measures[number].of == "scores" and sums.bottom == pooled.count * study.setup.players
    return sums.never_varied or has_every_score


def special_section(study: Study) -> Section:
    others = [bot.name for bot in study.setup.definition.bots if bot.name not in study.bots]
    bots = list(dict.fromkeys([*study.bots, "random", *others[:MOST_OTHER_BOTS]]))
    by_part = [[study.balance(part, bot).sums for bot in bots] for part in study.parts.values()]
    telling = [
        measure
        for number, measure in enumerate(study.game.measures)
        if not all(_tells_nothing(study, sums, number) for sums in by_part)
    ]
    facts, counts = {}, {}
    for bot in bots:
        whole = reduce(add, (study.balance(part, bot) for part in study.parts.values()))
        whole = replace(whole, setup=study.deals.with_bots([bot]))
        kept = (fact for fact in whole.facts.values() if fact.measure in telling)
        facts[label(bot)] = [replace(fact, estimate=whole.fact_estimate(fact)) for fact in kept]
        counts[bot] = whole.sums.count
    reading = "The game's own measures, for each kind of player."
    reading += f" Each {study.game.split_by} is played equally often." * (len(study.parts) > 1)
    charts = enumerate(fact_charts(describe(study.deals), facts), 1)
    return Section(
        "What is special here?", None, [Figure(f"facts-{place}", one, reading, counts) for place, one in charts]
    )
