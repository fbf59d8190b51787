"""The section "Does it stay exciting?", which measures how matches between competent players unfold.

A side *leads* only while it is alone ahead, so a match that is level is open.
"""

import math
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from simcards.analyses.replicates import Run
from simcards.analyses.report import wording
from simcards.analyses.report.document import Figure, Finding, Reading, Section
from simcards.analyses.report.experiments import pooled_by_key
from simcards.analyses.report.study import Study, once
from simcards.catalog.plugins import blaming
from simcards.catalog.setup import Setup
from simcards.catalog.specs import label
from simcards.model.decisions import Seats
from simcards.model.sides import count_sides, take_sides, with_partners
from simcards.present import text
from simcards.present.charts import Histogram
from simcards.scheduler.frames import play_frame
from simcards.stats.estimates import SHARE, Estimate, Moments, RatioSums, proportion

QUESTION = "Does it stay exciting?"
MOST_FOLLOWED = 6000  # matches, whose leaders are found in Python
ABOUT_HALF = (0.4, 0.6)  # of the matches
SLIGHT = 0.05  # of the matches: a smaller difference between two bots is none

OPEN = "matches still open at halfway"
SETTLED = "share of a match played when its winner leads for good"
COMEBACKS, FROM_BEHIND = "matches won from last place", "matches won from behind"  # the second is for two sides
SHARED_WINS = "shared wins"
LENGTH, LEAD_CHANGES = "deals in a match", "lead changes in a match"


class Excitement(NamedTuple):
    shares: dict[str, Estimate]
    means: dict[str, Estimate]
    lengths: Counter[int]


def _leaders(study: Study, run: Run, winners: list[Seats]) -> list[list[Seats]]:
    """Returns who led after each deal of each match, by the game's own rule. The last are its winners."""
    game, found = run.setup.new_game(), [list[Seats]() for _ in run.numbers]
    rows = pl.concat(study.play(play_frame, Run(run.setup.with_rows_per("deal"), run.numbers))).filter(ends_match=0)
    with blaming():
        take_sides(game)
        for number, earlier, *totals in rows.select("match", "deal", r"^total_after_\d+$").iter_rows():
            game.deals, game.totals = earlier + 1, totals
            ahead = with_partners(game, game.leaders(), in_match=True)
            found[number - run.numbers.start].append(ahead if count_sides(game, ahead, in_match=True) == 1 else 0)
    return [[*leaders, last] for leaders, last in zip(found, winners, strict=True)]


def lead_history(leaders: list[Seats]) -> tuple[int, int]:
    """Returns the deal, from 1, since which the winner has led, and how often the lead changed hands."""
    last_open = max((deal for deal, ahead in enumerate(leaders, 1) if ahead != leaders[-1]), default=0)
    return last_open + 1, sum(not before & after for before, after in pairwise(filter(None, leaders)))


def _excitement(study: Study, run: Run) -> Excitement:
    rows, count = pl.concat(study.play(play_frame, run)), len(run.numbers)
    winners = (rows.select(r"^win_\d+$").to_numpy() > 0) @ (1 << np.arange(run.setup.players))
    decided, changes = np.array(list(map(lead_history, _leaders(study, run, winners.tolist())))).T
    lengths = rows["deals"].to_numpy()
    shares = {
        OPEN: proportion(int((2 * decided > lengths).sum()), count),
        SETTLED: RatioSums.of(decided, lengths).estimate(SHARE),
        COMEBACKS if len(run.setup.sides) > 2 else FROM_BEHIND: proportion(int(rows["comeback"].sum()), count),
        SHARED_WINS: proportion(int(rows["tied"].sum()), count),
    }
    means = {
        LENGTH: Moments.of(lengths, limits=(1, math.inf)).estimate(),
        LEAD_CHANGES: Moments.of(changes, limits=(0, math.inf)).estimate(),
    }
    return Excitement(shares, means, Counter(lengths.tolist()))


@once
def excitement(study: Study, match: Setup, bot: str) -> Excitement:
    by_policy = [_excitement(study, run) for run in study.table_runs(match, bot, MOST_FOLLOWED)]
    shares, means, lengths = zip(*by_policy, strict=True)
    return Excitement(
        pooled_by_key(shares, SHARE),
        pooled_by_key(means, (0, math.inf)),
        sum(lengths, Counter()),
    )


def _answer(share: Estimate) -> str:
    least, most = ABOUT_HALF
    if share.width > most - least and share.low < most and share.high > least:
        return wording.NOT_KNOWN
    if share.mean > most:
        return "Mostly."
    return "Often not." if share.mean < least else "About half the time."


def excitement_section(study: Study) -> Section:
    if study.no_matches:
        return Section(QUESTION, None)
    by_bot = {bot: excitement(study, study.parts_of("match")[""], bot) for bot in study.judges("match")}
    ours = by_bot[study.bots.main]
    if set(ours.lengths) == {1}:
        return Section(QUESTION, Finding(wording.NOT_KNOWN, "Every match was a single deal"))
    readings = {bot: Reading(_answer(found.shares[OPEN]), found.shares[OPEN]) for bot, found in by_bot.items()}
    share = text.rough(ours.shares[OPEN], percent=True)
    detail = f"In {share} of matches, the winner takes the lead for good only in the second half"

    def cells(field: str) -> wording.Cells:
        return {(name, bot): one for bot in by_bot for name, one in getattr(by_bot[bot], field).items()}

    lengths = {label(bot): found.lengths for bot, found in by_bot.items()}
    counts = {bot: found.lengths.total() for bot, found in by_bot.items()}
    reading = "A side leads only while it is alone ahead. Being last or behind counts from the second deal on."
    figures = [
        Figure(
            "suspense",
            wording.chart_of("", "%", cells("shares"), percent=True),
            reading,
            counts,
            "match",
            is_table=True,
        ),
        Figure("match-means", wording.chart_of("", "mean", cells("means")), "", counts, "match", is_table=True),
    ]
    if len(ours.lengths) > 1:
        figures.append(
            Figure("match-deals", Histogram("length of a match", "deals", lengths, "matches"), "", counts, "match")
        )
    return Section(QUESTION, Finding.tried(readings, detail, SLIGHT), figures)
