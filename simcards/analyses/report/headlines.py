"""The measures on which games, or the variants of one, are set side by side.

To add one, list it in `HEADLINES`, and give it words in `present/report/headlines.py`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from simcards.analyses.balance.balance import NO_CHANGE, WIN
from simcards.analyses.report.choices import best_move_gain, branching
from simcards.analyses.report.excitement import Excitement, excitement
from simcards.analyses.report.gains import duel
from simcards.analyses.report.luck import peeking_gain, split_variance
from simcards.analyses.report.presets import PROBE
from simcards.analyses.report.study import Study
from simcards.analyses.report.variance import Source
from simcards.catalog.setup import Setup
from simcards.model.options import Unit
from simcards.stats.estimates import NOTHING, Estimate, Moments


@dataclass(frozen=True)
class Headline:
    unit: Unit  # what is played to measure it
    measure: Callable[[Study, Setup], Estimate]
    count: Callable[[Study, Setup], int]  # of the games that it rests on


class Key(NamedTuple):
    headline: str  # its name in `HEADLINES`
    part: str


def _in_deviations(study: Study, setup: Setup, gain: Moments) -> Estimate:
    """In standard deviations of a score among random players, the yardstick that makes games comparable.

    The interval holds every quotient that the intervals of the gain and of the yardstick allow.
    """
    points, deviation = gain.estimate(), study.balance(setup, "random").spread
    if not (gain.count and deviation.mean > 0):
        return NOTHING
    shrunk = points * (1 / deviation.high) if math.isfinite(deviation.high) else NO_CHANGE
    stretched = points * (1 / deviation.low) if deviation.low else Estimate(0, -math.inf, math.inf)
    low = shrunk.low if points.low >= 0 else stretched.low
    high = shrunk.high if points.high <= 0 else stretched.high
    return Estimate(points.mean * (1 / deviation.mean), low, high)


def _win_gap(study: Study, setup: Setup) -> Estimate:
    return study.balance(setup, study.bots.main).gap(WIN)


def _sensible_edge(study: Study, setup: Setup) -> Estimate:
    return _in_deviations(study, setup, duel(study, setup, study.bots.main, "random").edge)


def _search_edge(study: Study, setup: Setup) -> Estimate:
    return _in_deviations(study, setup, duel(study, setup, PROBE, "random").edge)


def _peeking(study: Study, setup: Setup) -> Estimate:
    return _in_deviations(study, setup, peeking_gain(study, setup))


def _best_move(study: Study, setup: Setup) -> Estimate:
    return _in_deviations(study, setup, best_move_gain(study, setup))


def _match_edge(study: Study, setup: Setup) -> Estimate:
    return duel(study, setup, study.bots.main, "random").edge.estimate()


def _table_count(study: Study, setup: Setup) -> int:
    return study.count(setup, study.bots.main)


def _duel_count(study: Study, setup: Setup) -> int:
    return study.count(setup, study.bots.main, "random")


def _search_count(study: Study, setup: Setup) -> int:
    return study.count(setup, PROBE)


def _variance(source: Source) -> Headline:
    return Headline(
        "deal",
        lambda study, setup: split_variance(study, setup).shares[source],
        lambda study, setup: split_variance(study, setup).count,
    )


def _of_matches(pick: Callable[[Excitement], Estimate]) -> Headline:
    return Headline(
        "match",
        lambda study, setup: pick(excitement(study, setup, study.bots.main)),
        lambda study, setup: excitement(study, setup, study.bots.main).count,
    )


HEADLINES = {
    "deal_gap": Headline("deal", _win_gap, _table_count),
    "sensible_edge": Headline("deal", _sensible_edge, _duel_count),
    "search_edge": Headline("deal", _search_edge, _search_count),
    "deal_variance": _variance("deal"),
    "bot_variance": _variance("bot"),
    "peeking": Headline("deal", _peeking, _search_count),
    "forced": Headline(
        "deal",
        lambda study, setup: branching(study, setup).overall.forced,
        lambda study, setup: branching(study, setup).count,
    ),
    "best_move": Headline("deal", _best_move, _search_count),
    "match_gap": Headline("match", _win_gap, _table_count),
    "match_edge": Headline("match", _match_edge, _duel_count),
    "match_length": _of_matches(lambda found: found.length.mean),
    "lead_changes": _of_matches(lambda found: found.lead_changes.mean),
    "settled": _of_matches(lambda found: found.settled),
    "comebacks": _of_matches(lambda found: found.comebacks),
    "shared_wins": _of_matches(lambda found: found.shared_wins),
}


def measure_headlines(study: Study) -> dict[Key, Estimate]:
    found = {}
    for name, headline in HEADLINES.items():
        for part in study.parts_of(headline.unit):
            found[Key(name, part.name)] = headline.measure(study, part.setup)
    return found
