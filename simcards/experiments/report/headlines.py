"""The measures on which games, or the variants of one, are set side by side.

To add one, list it in `HEADLINES`, and give it words in `present/report/headlines.py`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from simcards.experiments.balance import NO_CHANGE, WIN
from simcards.experiments.report.choices import best_move_gain, branching
from simcards.experiments.report.excitement import excitement
from simcards.experiments.report.gains import duel
from simcards.experiments.report.luck import peeking_gain, split_variance
from simcards.experiments.report.presets import PROBE
from simcards.experiments.report.study import Study
from simcards.model.options import Unit
from simcards.run.setup import Setup
from simcards.stats.estimates import NOTHING, Estimate, Moments


@dataclass(frozen=True)
class Headline:
    unit: Unit  # what is played to measure it
    measure: Callable[[Study, Setup], Estimate]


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
    return study.balance(setup, study.sensible).gap(WIN)


def _sensible_edge(study: Study, setup: Setup) -> Estimate:
    return _in_deviations(study, setup, duel(study, setup, study.sensible, "random").edge)


def _search_edge(study: Study, setup: Setup) -> Estimate:
    return _in_deviations(study, setup, duel(study, setup, PROBE, "random").edge)


def _peeking(study: Study, setup: Setup) -> Estimate:
    return _in_deviations(study, setup, peeking_gain(study, setup))


def _best_move(study: Study, setup: Setup) -> Estimate:
    return _in_deviations(study, setup, best_move_gain(study, setup))


def _match_edge(study: Study, setup: Setup) -> Estimate:
    return duel(study, setup, study.sensible, "random").edge.estimate()


HEADLINES = {
    "deal_gap": Headline("deal", _win_gap),
    "sensible_edge": Headline("deal", _sensible_edge),
    "search_edge": Headline("deal", _search_edge),
    "deal_variance": Headline("deal", lambda study, setup: split_variance(study, setup).shares["deal"]),
    "bot_variance": Headline("deal", lambda study, setup: split_variance(study, setup).shares["bot"]),
    "peeking": Headline("deal", _peeking),
    "forced": Headline("deal", lambda study, setup: branching(study, setup).overall.forced),
    "best_move": Headline("deal", _best_move),
    "match_gap": Headline("match", _win_gap),
    "match_edge": Headline("match", _match_edge),
    "match_length": Headline("match", lambda study, setup: excitement(study, setup).length.mean),
    "lead_changes": Headline("match", lambda study, setup: excitement(study, setup).lead_changes.mean),
    "settled": Headline("match", lambda study, setup: excitement(study, setup).settled),
    "comebacks": Headline("match", lambda study, setup: excitement(study, setup).comebacks),
    "shared_wins": Headline("match", lambda study, setup: excitement(study, setup).shared_wins),
}


def measure_headlines(study: Study) -> dict[Key, Estimate]:
    found = {}
    for name, headline in HEADLINES.items():
        for part in study.parts_of(headline.unit):
            found[Key(name, part.name)] = headline.measure(study, part.setup)
    return found
